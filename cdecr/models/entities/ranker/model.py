"""The mention-ranking model of Lee et al. 2017, with the tree features and mention types of Khosla et al. 2021."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.config import RankerConfig
from cdecr.data.schemas import LCA_DISTANCE_COLUMNS, PAIR_COLUMNS
from cdecr.models.entities.features.pair_features import CATEGORICAL_FEATURES, COUNT_FEATURES
from cdecr.models.entities.ranker.dataset import DocumentExample
from cdecr.models.entities.ranker.encoders import FeatureEncoder, SimilarityEncoder, SpanEncoder
from cdecr.nn.serialization import SerializableModule

PAIR_BATCH_SIZE = 16_384

_BASELINE_PAIR_FEATURES = ("mention_distance", "sentence_distance", "nesting", "speaker_match")


class AntecedentScorer(nn.Module):
    """The feed-forward scorer `F([m_i; m_j; m_i∘m_j; features])` of two span embeddings.

    Its first layer is split by input, so that each mention is projected once and not once for each pair.
    """

    def __init__(self, input_size: int, attention_size: int, config: RankerConfig) -> None:
        super().__init__()
        hidden_size = config.hidden_size
        self.span_encoder = SpanEncoder(input_size, config)
        self.feature_encoder = FeatureEncoder(_select_pair_features(config), config.feature_embedding_size)
        self.mention_projection = nn.Linear(config.projection_size, 2 * hidden_size)  # as antecedent and as anaphor
        self.product_projection = nn.Linear(config.projection_size, hidden_size, bias=False)
        self.feature_projection = nn.Linear(self.feature_encoder.output_size, hidden_size, bias=False)
        self.similarity_encoder: SimilarityEncoder | None = None
        if config.use_handcrafted_features:
            self.similarity_encoder = SimilarityEncoder(attention_size, hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Sequential(nn.Linear(hidden_size, hidden_size), nn.ReLU(), nn.Linear(hidden_size, 2))
        self.new_entity_scorer = nn.Linear(config.projection_size, 1)

    def fit(self, examples: list[DocumentExample]) -> None:
        """Fit the standardization layers to a sample of the tokens and pairs of `examples`."""
        self.span_encoder.standardize.fit(torch.cat([example.token_embeddings[::4] for example in examples]))
        if self.similarity_encoder is not None:
            self.similarity_encoder.fit(examples)

    def forward(self, example: DocumentExample) -> Tensor:
        """Return [pair, 2]: the antecedent score, relative to the null antecedent, and the coreference logit."""
        spans = self.span_encoder(example)
        antecedent_states, anaphor_states = self.mention_projection(spans).chunk(2, 1)
        null_scores = nn.functional.pad(self.new_entity_scorer(spans).float(), (0, 1))  # [mention, 2]; 0 for the logit
        dropout_masks = self.dropout(torch.ones_like(anaphor_states))  # all pairs of an anaphor share one mask
        scores = []
        for start in range(0, len(example.pairs["first_mention_index"]), PAIR_BATCH_SIZE):
            pairs = {name: column[start : start + PAIR_BATCH_SIZE] for name, column in example.pairs.items()}
            antecedents = pairs["first_mention_index"].long()
            anaphors = pairs["second_mention_index"].long()
            features = pairs | {"type": example.mentions["type"][anaphors]}
            hidden = antecedent_states.index_select(0, antecedents) + anaphor_states.index_select(0, anaphors)
            hidden += self.product_projection(spans.index_select(0, antecedents) * spans.index_select(0, anaphors))
            hidden += self.feature_projection(self.feature_encoder(features))
            if self.similarity_encoder is not None:
                hidden += self.similarity_encoder(example, pairs)
            hidden = hidden.relu() * dropout_masks.index_select(0, anaphors)
            scores.append(self.output(hidden).float() - null_scores.index_select(0, anaphors))
        return torch.cat(scores)


def _select_pair_features(config: RankerConfig) -> list[str]:
    """Return the names of the discrete pair features that `config` enables. `type` is the anaphor's."""
    names = list(COUNT_FEATURES + CATEGORICAL_FEATURES if config.use_handcrafted_features else _BASELINE_PAIR_FEATURES)
    if not config.use_sentence_distance:
        names.remove("sentence_distance")
    if config.trees != "none":
        names.extend(LCA_DISTANCE_COLUMNS)
    if config.use_types:
        names.append("type")
    return names


class MentionRanker(SerializableModule):
    """An ensemble that averages independently trained `AntecedentScorer`s.

    Args:
        input_size: The size of a token embedding.
        attention_size: The attention values of one mention pair: two for each attention head.
        config: The fields of a `RankerConfig`.
    """

    def __init__(self, input_size: int, attention_size: int, config: dict[str, Any]) -> None:
        super().__init__(input_size=input_size, attention_size=attention_size, config=config)
        self.config = RankerConfig(**config)
        self.members = nn.ModuleList(
            AntecedentScorer(input_size, attention_size, self.config) for _ in range(self.config.ensemble_size)
        )

    def forward(self, example: DocumentExample) -> Tensor:
        """Return [pair, 2], the mean of the members' outputs."""
        return torch.stack([member(example) for member in self.members]).mean(0)


@torch.no_grad()
def predict_antecedent_scores(model: nn.Module, examples: Iterable[DocumentExample]) -> pd.DataFrame:
    """Score the pairs of `examples` with `model`, a `MentionRanker` or one of its members.

    Returns:
        The collection's two mention indices, the `antecedent_score` and the `logit` of each pair.
    """
    pair_batches = [np.empty((0, 2), int)]
    score_batches = [np.empty((0, 2), np.float32)]
    for example in examples:
        document_pairs = np.column_stack([example.pairs[name].numpy() for name in PAIR_COLUMNS])
        pair_batches.append(document_pairs + example.mention_indices.start)
        score_batches.append(model(example).numpy())
    pairs = pd.DataFrame(np.concatenate(pair_batches), columns=PAIR_COLUMNS)
    scores = np.concatenate(score_batches)
    return pairs.assign(antecedent_score=scores[:, 0], logit=scores[:, 1])
