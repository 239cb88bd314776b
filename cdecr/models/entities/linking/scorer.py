"""The pair scorer of entity chains: the events' coarse scorer, trained on the features of entities."""

from typing import Any

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.config import CoarseScorerConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_frame, get_vectors
from cdecr.errors import InputError
from cdecr.models.entities.linking.pair_features import iterate_entity_pair_features
from cdecr.models.events.coarse_scorer.model import CoarseScorer, predict_coarse_scores
from cdecr.models.events.coarse_scorer.training import train_coarse_scorer
from cdecr.models.events.pair_sampling import compute_pair_targets
from cdecr.models.subtopics import DocumentTfidf
from cdecr.nn.layers import Standardize, stack_vectors
from cdecr.nn.serialization import SerializableModule

MIN_LOGIT = -3.0  # a pair with a lower logit is not stored, and counts as unscored


class EntityLinker(SerializableModule):
    """A `CoarseScorer` with `scorer_arguments`, and the statistics of entity embeddings that its features need."""

    def __init__(self, scorer_arguments: dict[str, Any]) -> None:
        super().__init__(scorer_arguments=scorer_arguments)
        self.standardize = Standardize(2 * scorer_arguments["embedding_size"])
        self.scorer = CoarseScorer(**scorer_arguments)


def build_entity_tables(
    entity_embeddings: EmbeddingTable,
    collection: Collection,
    document_tfidf: DocumentTfidf,
    subtopics: pd.DataFrame,
    linker: EntityLinker | None,
) -> dict[str, pd.DataFrame]:
    """Return the tables `entity_mentions` and `entity_scores` of `collection`. Without a `linker`, both are empty.

    Args:
        entity_embeddings: The table `entity_mentions`, with a shallow and a deep embedding for each row.
        subtopics: Only the chains of one topic are compared.
    """
    if linker is None or not len(entity_embeddings):
        return {schema.name: schema.build_frame() for schema in (schemas.ENTITY_MENTIONS, schemas.ENTITY_SCORES)}
    mentions = get_frame(entity_embeddings)[list(schemas.ENTITY_MENTIONS.columns)]
    pair_features = iterate_entity_pair_features(
        collection, mentions, get_vectors(entity_embeddings), document_tfidf, subtopics, linker.standardize
    )
    scores = predict_coarse_scores(pair_features, entity_embeddings, linker.scorer)
    scores = scores[scores.logit >= MIN_LOGIT].sort_values(schemas.PAIR_COLUMNS)
    scores = scores[[*schemas.PAIR_COLUMNS, "logit"]].set_axis(list(schemas.ENTITY_SCORES.columns), axis=1)
    return {"entity_mentions": mentions, "entity_scores": schemas.ENTITY_SCORES.conform_frame(scores)}


def train_entity_linker(
    entity_embeddings: pd.DataFrame,
    collection: Collection,
    document_tfidf: DocumentTfidf,
    subtopics: pd.DataFrame,
    gold_clusters: Ints,
    config: CoarseScorerConfig,
) -> EntityLinker:
    """Train a linker on the `gold_clusters` of the rows of `entity_embeddings`. See `build_entity_tables`."""
    vectors = stack_vectors(entity_embeddings.embedding)
    standardize = Standardize(vectors.shape[1])
    standardize.fit(vectors)
    tables = iterate_entity_pair_features(
        collection, entity_embeddings, vectors.numpy(), document_tfidf, subtopics, standardize
    )
    pair_features = pd.concat([schemas.PAIR_FEATURES.build_frame(), *tables], ignore_index=True)
    if len(np.unique(compute_pair_targets(pair_features, gold_clusters))) < 2:
        raise InputError(
            "The entity linker needs related training documents, with entities that they share and others that they "
            'do not. Give mentions of the same entity the same "cluster", or set entity_annotations.source to null.'
        )
    is_generic = np.zeros(len(gold_clusters), bool)
    scorer = train_coarse_scorer(pair_features, entity_embeddings, gold_clusters, is_generic, config)
    linker = EntityLinker(scorer.arguments)
    linker.standardize = standardize
    linker.scorer = scorer
    return linker.eval()
