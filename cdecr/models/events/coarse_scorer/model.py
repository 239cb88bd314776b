"""The coarse scorer, which runs no transformer.

Its scores select the pairs for the cross-encoder, and are interpolated with the cross-encoder's scores
(coarse-to-fine scoring, Lee et al. 2018).
"""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from cdecr.algorithms.arrays import Ints, iterate_slices
from cdecr.data import schemas
from cdecr.data.embedding_table import EmbeddingTable, get_vectors
from cdecr.errors import ModelError
from cdecr.models.events.coarse_scorer.generic_classifier import GenericMentionClassifier
from cdecr.nn.layers import Standardize, build_mlp, stack_vectors
from cdecr.nn.serialization import SerializableModule

PREDICTION_BATCH_SIZE = 4096
DIMENSION_DROPOUT = 0.6
NOISE_STD = 1.5
PAIR_DROPOUT = 0.3


class TriggerProjection(nn.Module):
    """`[u+v, u∘v]` of low-dimensional projections of two triggers.

    They encode the type of a trigger, such as a name, a reporting verb or a generic use. Heavy noise and dropout in
    training keep them from memorizing the training topics.
    """

    def __init__(self, embedding_size: int, projection_size: int) -> None:
        super().__init__()
        self.standardize = Standardize(embedding_size)
        self.linear = nn.Linear(embedding_size, projection_size)

    def project_triggers(self, embeddings: Tensor) -> Tensor:
        """Map `embeddings`, [mention, embedding_size], to [mention, projection_size]. All share one dropout mask."""
        dropout_mask = nn.functional.dropout(torch.ones(embeddings.shape[1]), DIMENSION_DROPOUT, self.training)
        return 0.5 * self.linear(self.standardize(embeddings).clamp(-4, 4) * dropout_mask)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """Map the projections `first` and `second`, [pair, projection_size], to [pair, 2 * projection_size]."""
        features = torch.cat([first + second, first * second], 1)
        if self.training:
            features = features + NOISE_STD * torch.randn_like(features)
            features = features * (torch.rand(len(features), 1) > PAIR_DROPOUT)
        return features.tanh()


class CoarseScorer(SerializableModule):
    """An MLP on the pair features and the projected trigger embeddings.

    Args:
        feature_names: The columns of the table `pair_features` that it reads.
        embedding_size: Of a deep trigger embedding, which is half of a row of the table `trigger_embeddings`.
        projection_size: Of each trigger. With 0, it reads only the pair features.
        generic_threshold: The probability above which a mention is generic. With 1, there is no generic classifier.
    """

    def __init__(
        self,
        feature_names: list[str],
        hidden_size: int,
        dropout: float,
        embedding_size: int,
        projection_size: int,
        generic_threshold: float,
    ) -> None:
        super().__init__(
            feature_names=feature_names,
            hidden_size=hidden_size,
            dropout=dropout,
            embedding_size=embedding_size,
            projection_size=projection_size,
            generic_threshold=generic_threshold,
        )
        self.feature_names = feature_names
        self.generic_threshold = generic_threshold
        self.standardize = Standardize(len(feature_names))
        self.trigger_projection = TriggerProjection(embedding_size, projection_size) if projection_size else None
        self.layers = nn.Sequential(
            nn.Linear(len(feature_names) + 2 * projection_size, hidden_size),
            nn.GELU(),
            build_mlp(hidden_size, hidden_size, 1, dropout),
        )
        self.generic_classifier = GenericMentionClassifier(2 * embedding_size) if generic_threshold < 1 else None

    def select_features(self, pair_features: pd.DataFrame) -> Tensor:
        """Return the columns `feature_names` of `pair_features` as [pair, feature]. A missing one is a ModelError."""
        if missing_names := [name for name in self.feature_names if name not in pair_features]:
            raise ModelError(
                f"The coarse scorer was trained with pair features that the table pair_features lacks: "
                f"{', '.join(missing_names)}. Train it again."
            )
        return torch.from_numpy(pair_features[self.feature_names].to_numpy(copy=True)).contiguous()

    def forward(self, features: Tensor, deep_embeddings: Tensor, first: Ints, second: Ints) -> Tensor:
        """Return the logit of each pair of the mention indices `first` and `second`.

        Args:
            features: [pair, feature], from `select_features`.
            deep_embeddings: [mention, embedding_size] for all mentions, from `stack_deep_embeddings`.
        """
        if self.trigger_projection is None:
            return self.score_pairs(features, None)
        mention_indices, inverse_indices = np.unique([first, second], return_inverse=True)
        projections = self.trigger_projection.project_triggers(deep_embeddings[torch.from_numpy(mention_indices)])
        return self.score_pairs(features, projections[inverse_indices])

    def score_pairs(self, features: Tensor, projections: Tensor | None) -> Tensor:
        """Return the logit of each row of `features`. `projections` is [2, pair, projection_size], if it is not 0."""
        inputs = [self.standardize(features)]
        if self.trigger_projection is not None and projections is not None:
            inputs.append(self.trigger_projection(*projections))
        return self.layers(torch.cat(inputs, 1))[:, 0]


def stack_deep_embeddings(trigger_embeddings: pd.DataFrame) -> Tensor:
    """Return the deep layer's half of each row of `trigger_embeddings`, as [mention, embedding_size]."""
    return stack_vectors(embedding[len(embedding) // 2 :] for embedding in trigger_embeddings.embedding)


@torch.no_grad()
def predict_coarse_scores(
    pair_features: Iterable[pd.DataFrame], trigger_embeddings: EmbeddingTable, model: CoarseScorer
) -> pd.DataFrame:
    """Return the table `coarse_scores` of `model`. `pair_features` yields the table of that name in chunks of rows."""
    projections = None
    tables = [schemas.COARSE_SCORES.build_frame()]
    for chunk in filter(len, pair_features):
        if projections is None and model.trigger_projection is not None:
            deep_columns = slice(-model.trigger_projection.linear.in_features, None)
            projections = _map_embeddings(model.trigger_projection.project_triggers, trigger_embeddings, deep_columns)
        features = model.select_features(chunk)
        pairs = torch.from_numpy(chunk[schemas.PAIR_COLUMNS].to_numpy(int, copy=True).T)
        logits = [
            model.score_pairs(features[rows], None if projections is None else projections[pairs[:, rows]])
            for rows in iterate_slices(len(chunk), PREDICTION_BATCH_SIZE)
        ]
        embedding_logits = np.array(chunk.get("embedding_logit", np.nan), np.float32)
        table = chunk[schemas.PAIR_COLUMNS].astype(np.int32)
        tables.append(table.assign(logit=torch.cat(logits).numpy(), embedding_logit=embedding_logits))
    return pd.concat(tables, ignore_index=True)


@torch.no_grad()
def predict_generic_mentions(trigger_embeddings: EmbeddingTable, model: CoarseScorer) -> pd.DataFrame:
    """Return the table `generic_mentions`: the rows of `trigger_embeddings` above `model.generic_threshold`."""
    if model.generic_classifier is None or not len(trigger_embeddings):
        return schemas.GENERIC_MENTIONS.build_frame()
    logits = _map_embeddings(model.generic_classifier, trigger_embeddings, slice(None))
    predictions = pd.DataFrame({"probability": logits.sigmoid().numpy()})
    return predictions[predictions.probability > model.generic_threshold].reset_index(names="mention_index")


def _map_embeddings(function: Callable[[Tensor], Tensor], table: EmbeddingTable, columns: slice) -> Tensor:
    """Apply `function` to batches of the `columns` of the embeddings in `table`, and concatenate the results."""
    vectors = get_vectors(table)
    batches = iterate_slices(len(table), PREDICTION_BATCH_SIZE)
    return torch.cat([function(torch.from_numpy(vectors[rows, columns])) for rows in batches])
