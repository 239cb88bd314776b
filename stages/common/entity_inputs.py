"""The tables of `entity_annotations`, which are in the directory `entities` of a run of events."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.run_layout import RunLayout
from cdecr.models.entities.chains import resolve_chains
from cdecr.models.entities.detection import EntityDetector
from cdecr.models.entities.mention_spans import build_entity_mention_table, trim_mentions
from cdecr.models.entities.ranker.model import MentionRanker
from cdecr.nn.layers import compute_span_means, stack_vectors
from cdecr.nn.tokenization import TokenizedCollection
from stages.common.context import StageContext
from stages.common.entity_layout import open_entity_layout


@dataclass(frozen=True)
class EntitySplit:
    """One split with the frozen states of its tokens. The mentions of its collection are events.

    Attributes:
        discourse_states: [token, hidden_size].
        span_states: [token, 2 * hidden_size], the shallow and the deep layer of `embeddings.trigger_layer_fractions`.
    """

    layout: RunLayout
    name: str
    tokens: TokenizedCollection
    discourse_states: Tensor
    span_states: Tensor

    @property
    def collection(self) -> Collection:
        return self.tokens.collection

    @property
    def entity_mentions(self) -> pd.DataFrame:
        """The gold table `entity_mentions`, with the cross-document `cluster_id`."""
        labels = self.layout.read_table(schemas.ENTITY_LABELS, self.name)[["doc_id", "mention_id", "cluster_id"]]
        return self.layout.read_table(schemas.ENTITY_MENTIONS, self.name).merge(labels, "left")

    def pool_spans(self, spans: pd.DataFrame) -> Tensor:
        """Return [row, 2 * hidden_size]: the mean of `span_states` over each row of `spans`."""
        return compute_span_means(self.span_states, *self.tokens.find_token_spans(spans)).half()


def read_entity_split(context: StageContext, split: str) -> EntitySplit:
    """Read `split` with the output of `cache_entity_states`."""
    layout = open_entity_layout(context)
    token_table = layout.read_table(schemas.TOKEN_EMBEDDINGS, split)
    tokens = TokenizedCollection.from_table(layout.read_input_collection(split), token_table)
    states = stack_vectors(token_table.embedding)
    discourse_states, span_states = torch.tensor_split(states, [states.shape[1] // 3], 1)
    return EntitySplit(layout, split, tokens, discourse_states, span_states)


def predict_entity_mentions(
    context: StageContext, split: EntitySplit, input_mentions: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Return the table `entity_mentions` of `split`, with an `embedding`, by the trained detector and ranker.

    `input_mentions` replaces detection. Its types and chains are predicted.
    """
    detector = EntityDetector.load(context.get_weights_path("entity_detector"))
    ranker = MentionRanker.load(context.get_weights_path("entity_ranker"))
    input_spans = schemas.SPANS.build_frame() if input_mentions is None else input_mentions
    spans = detector.detect_mentions(split.tokens, split.discourse_states, input_spans)
    if input_mentions is not None:
        spans = spans[spans.doc_index.isin(input_mentions.doc_index)].reset_index(drop=True)
    spans["chain_index"] = resolve_chains(split.tokens, split.discourse_states, spans, ranker)
    embeddings = np.asarray(split.pool_spans(trim_mentions(split.collection, spans)))
    return build_entity_mention_table(split.collection, spans).assign(embedding=list(embeddings))
