"""The table `pair_features`: the candidate pairs of a collection, with the inputs of the coarse scorer.

Every feature that `similarity_features` or `embedding_features` yields becomes a column, and the coarse scorer
trains on every column. So a new feature needs an edit only in the module that computes it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import iterate_slices
from cdecr.config import CandidatesConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_frame, get_vectors
from cdecr.models.events.candidates.embedding_features import compute_embedding_features
from cdecr.models.events.candidates.lexical_retrieval import retrieve_lexical_candidates
from cdecr.models.events.candidates.representations import MentionRepresentations
from cdecr.models.events.candidates.retrieval import retrieve_candidates
from cdecr.models.events.candidates.similarity_features import Features, compute_similarity_features
from cdecr.runtime.progress import track_progress
from cdecr.runtime.spill import SpillFile

CHUNK_SIZE = 2**16  # rows

# The column order assigns the seeded initial weights to the features, so training is reproducible only if it is fixed.
# A feature need not be listed: unlisted ones follow in the order of their computation.
_COLUMN_ORDER = """
    trigger_shallow trigger_deep trigger_lemmas trigger_trigrams words_before words_after words_around
    sentence_embedding sentence_words sentence_names sentence_numbers
    document_tfidf document_names document_numbers document_events day_distance has_dates
    same_document same_sentence sentence_distance same_text same_lemma
    trigger_shallow_smoothed trigger_deep_smoothed words_around_smoothed document_tfidf_smoothed document_names_smoothed
    lemma_document_fraction_min lemma_document_fraction_max lemma_count_min lemma_count_max
    sentence_index_min sentence_index_max word_count_min word_count_max
    margin_to_best_in_sentence_min margin_to_best_in_sentence_max margin_to_best_in_doc_min margin_to_best_in_doc_max
    neighbor_similarity_min neighbor_similarity_max
    sentence_bigrams same_topic same_subtopic trigger_context_tfidf year_agrees weekday_agrees number_agrees
    lemma_frequency_min lemma_frequency_max doc_mention_count_min doc_mention_count_max
    trigger_names trigger_names_missing_min trigger_names_missing_max
    nearby_names nearby_names_missing_min nearby_names_missing_max
    lemma_sentence_cooccurrence lemma_document_cooccurrence
    other_lemma_cooccurrence_min other_lemma_cooccurrence_max trigger_cooccurrence
"""
COLUMN_ORDER = _COLUMN_ORDER.split()


def extract_pair_features(
    collection: Collection,
    representations: MentionRepresentations,
    mention_embeddings: EmbeddingTable,
    config: CandidatesConfig,
) -> pd.DataFrame:
    """Return the mention indices and the float32 features of each candidate pair of `collection`.

    Without any candidate, the table has no feature columns.

    Args:
        mention_embeddings: The table of that name. It is empty for a model without a mention encoder, whose
            candidates come from topics and rare terms.
    """
    candidates = _retrieve_pairs(representations, mention_embeddings, config)
    if candidates.empty:
        return schemas.PAIR_FEATURES.build_frame()
    features = _compute_features(collection, representations, mention_embeddings, candidates)
    feature_columns = {name: values.astype(np.float32, copy=False) for name, values in features}
    listed_columns = {name: feature_columns[name] for name in COLUMN_ORDER if name in feature_columns}
    return pd.DataFrame(dict(candidates) | listed_columns | feature_columns, copy=False)


def iterate_pair_features(
    collection: Collection,
    representations: MentionRepresentations,
    mention_embeddings: EmbeddingTable,
    config: CandidatesConfig,
) -> Iterator[pd.DataFrame]:
    """Yield the table of `extract_pair_features` in chunks of `CHUNK_SIZE` rows, with the features in any order.

    Many features depend on all pairs. So each column is computed whole, and spilled to disk.
    """
    candidates = _retrieve_pairs(representations, mention_embeddings, config)
    if candidates.empty:
        return
    file = SpillFile()
    features = _compute_features(collection, representations, mention_embeddings, candidates)
    offsets = {name: file.write_array(values.astype(np.float32, copy=False)) for name, values in features}
    for rows in iterate_slices(len(candidates), CHUNK_SIZE):
        columns = {name: file.read_array(offset, np.dtype(np.float32), rows) for name, offset in offsets.items()}
        yield pd.DataFrame(dict(candidates[rows]) | columns, copy=False)


def _retrieve_pairs(
    representations: MentionRepresentations, mention_embeddings: EmbeddingTable, config: CandidatesConfig
) -> pd.DataFrame:
    if len(mention_embeddings):
        return retrieve_candidates(get_vectors(mention_embeddings), config)
    return retrieve_lexical_candidates(representations, config)


def _compute_features(
    collection: Collection,
    representations: MentionRepresentations,
    mention_embeddings: EmbeddingTable,
    candidates: pd.DataFrame,
) -> Features:
    first = candidates.first_mention_index.to_numpy()
    second = candidates.second_mention_index.to_numpy()
    similarity_features = compute_similarity_features(collection, representations, first, second)
    yield from track_progress(similarity_features, "Comparing mentions", len(COLUMN_ORDER))
    if len(mention_embeddings):
        salience = get_frame(mention_embeddings).salience.to_numpy()
        embeddings = get_vectors(mention_embeddings)
        yield from compute_embedding_features(collection.mentions, embeddings, salience, first, second)
