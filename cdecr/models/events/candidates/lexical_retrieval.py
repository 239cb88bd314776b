"""Candidate pairs for a model without a mention encoder: within topics, and across topics by rare terms.

The retrieval score of a pair is a weighted sum of four cosines.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cdecr.algorithms.cosine_similarity import (
    compute_cosine_matrix,
    compute_paired_dot,
    compute_unique_paired_dot,
    select_top_k_by_row,
)
from cdecr.algorithms.sparse_knn import ScoredPairs
from cdecr.config import CandidatesConfig
from cdecr.data import schemas
from cdecr.models.events.candidates.representations import MentionRepresentations
from cdecr.runtime.progress import track_progress

QUERY_BATCH_SIZE = 1024
TRIGGER_WEIGHT = 1.0
CONTEXT_WEIGHT = 0.8
SENTENCE_WEIGHT = 0.6
DOCUMENT_WEIGHT = 0.6
MIN_RARE_TERM_SIMILARITY = 0.05


def retrieve_lexical_candidates(representations: MentionRepresentations, config: CandidatesConfig) -> pd.DataFrame:
    """Return the sorted pairs in which one mention is among the other's `config.neighbor_count` best neighbors.

    A pair also needs a retrieval score of at least `config.min_retrieval_score`.
    """
    batches = [*_search_within_topics(representations, config), *_search_across_topics(representations, config)]
    if not batches:
        return schemas.PAIR_FEATURES.build_frame()
    queries, neighbors, scores = map(np.concatenate, zip(*batches, strict=True))
    selected = select_top_k_by_row(queries, scores, config.neighbor_count)
    selected = selected[scores[selected] >= config.min_retrieval_score]
    mention_count = len(representations.mentions)
    pair_keys = np.minimum(queries, neighbors)[selected] * mention_count + np.maximum(queries, neighbors)[selected]
    first, second = np.divmod(np.unique(pair_keys), mention_count)
    return pd.DataFrame({"first_mention_index": first, "second_mention_index": second}, dtype=np.int32)


def _search_within_topics(representations: MentionRepresentations, config: CandidatesConfig) -> Iterator[ScoredPairs]:
    """Score all pairs within each `config.scope`, and yield the best neighbors of each mention."""
    mentions = representations.mentions
    for rows in track_progress(mentions.groupby(config.scope).indices.values(), "Finding candidates"):
        sentence_indices, sentence_rows = np.unique(mentions.sentence_index.to_numpy()[rows], return_inverse=True)
        doc_indices, doc_rows = np.unique(mentions.doc_index.to_numpy()[rows], return_inverse=True)
        triggers = representations.deep_embeddings[rows, :]
        contexts = representations.trigger_context_tfidf[rows]
        sentences = representations.sentence_tfidf[sentence_indices]
        document_cosines = compute_cosine_matrix(representations.document_tfidf.combined[doc_indices])
        k = min(config.neighbor_count, len(rows) - 1)
        for start in range(0, len(rows), QUERY_BATCH_SIZE):
            batch = slice(start, start + QUERY_BATCH_SIZE)
            trigger_cosines = compute_cosine_matrix(triggers[batch], triggers)
            context_cosines = compute_cosine_matrix(contexts[batch], contexts)
            sentence_cosines = compute_cosine_matrix(sentences[sentence_rows[batch]], sentences)
            scores = TRIGGER_WEIGHT * trigger_cosines + CONTEXT_WEIGHT * context_cosines  # [query, mention]
            scores += (SENTENCE_WEIGHT * sentence_cosines)[:, sentence_rows]
            scores += (DOCUMENT_WEIGHT * document_cosines[doc_rows[batch]])[:, doc_rows]
            np.fill_diagonal(scores[:, batch], -np.inf)
            top_columns = np.argpartition(-scores, k, axis=1)[:, :k]
            yield rows[batch].repeat(k), rows[top_columns].ravel(), np.take_along_axis(scores, top_columns, 1).ravel()


def _search_across_topics(representations: MentionRepresentations, config: CandidatesConfig) -> Iterator[ScoredPairs]:
    """Yield the neighbors in other topics that share rare terms. An article may mention an event of another topic."""
    topic_ids = representations.mentions.topic.to_numpy()
    sentence_indices = representations.mentions.sentence_index.to_numpy()
    doc_indices = representations.mentions.doc_index.to_numpy()
    deep_embeddings = representations.deep_embeddings[:, :]
    contexts = representations.trigger_context_tfidf
    is_rare_term = np.bincount(contexts.indices, minlength=1) <= config.max_term_mentions
    rare_term_tfidf = contexts[:, is_rare_term]
    inverted_index = rare_term_tfidf.T.tocsr()
    for start in range(0, len(topic_ids), QUERY_BATCH_SIZE):
        similarities = (rare_term_tfidf[start : start + QUERY_BATCH_SIZE] @ inverted_index).tocoo()
        queries = similarities.row.astype(np.int64) + start
        neighbors = similarities.col
        is_cross_topic = topic_ids[queries] != topic_ids[neighbors]
        selected = np.flatnonzero(is_cross_topic & (similarities.data >= MIN_RARE_TERM_SIMILARITY))
        selected = selected[select_top_k_by_row(queries[selected], similarities.data[selected], config.neighbor_count)]
        queries = queries[selected]
        neighbors = neighbors[selected]

        scores = TRIGGER_WEIGHT * compute_paired_dot(deep_embeddings, queries, neighbors)
        scores += CONTEXT_WEIGHT * compute_paired_dot(contexts, queries, neighbors)
        scores += SENTENCE_WEIGHT * compute_paired_dot(
            representations.sentence_tfidf, sentence_indices[queries], sentence_indices[neighbors]
        )
        scores += DOCUMENT_WEIGHT * compute_unique_paired_dot(
            representations.document_tfidf.combined, doc_indices[queries], doc_indices[neighbors]
        )
        yield queries, neighbors, scores
