"""Selecting the sentences that join two documents."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch

from cdecr.algorithms.arrays import Bools, Floats, Ints, normalize_rows
from cdecr.algorithms.cosine_similarity import compute_cosine_matrix
from cdecr.algorithms.lexical import extract_content_lemmas
from cdecr.algorithms.tfidf import compute_tfidf
from cdecr.config import BridgesConfig
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.errors import ConfigError
from cdecr.models.bridges.search import search_bridges
from cdecr.models.coherence.rgcn import CoherenceModel, NodeFeatures
from cdecr.runtime.progress import track_progress

WHOLE_TOPIC = -1  # instead of a subtopic id

type BridgeRow = tuple[int, int, list[int], float | None]  # a row of `schemas.BRIDGES`


def build_document_pairs(collection: Collection, subtopics: pd.DataFrame, selected_pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the distinct `first_doc_index` and `second_doc_index` of the mention pairs in `selected_pairs`.

    The column `needs_bridge` is true for two different documents of one topic in `subtopics`.
    """
    mention_pairs = selected_pairs[schemas.PAIR_COLUMNS].to_numpy(int)
    first_docs, second_docs = np.unique(collection.mentions.doc_index.to_numpy()[mention_pairs], axis=0).T
    topic_ids = subtopics.topic.to_numpy()
    needs_bridge = (first_docs != second_docs) & (topic_ids[first_docs] == topic_ids[second_docs])
    return pd.DataFrame({"first_doc_index": first_docs, "second_doc_index": second_docs, "needs_bridge": needs_bridge})


@torch.no_grad()
def select_bridges(
    collection: Collection,
    subtopics: pd.DataFrame,
    selected_pairs: pd.DataFrame,
    node_features: NodeFeatures,
    model: CoherenceModel,
    config: BridgesConfig,
) -> pd.DataFrame:
    """Select a bridge from the sentences of `collection` for each pair of documents in `selected_pairs`.

    Returns:
        The `BRIDGES` table, in which two documents are in their more coherent order. The bridge is empty for a single
        document, for documents of two topics, and where too few sentences are eligible.
    """
    if config.selection_method == "summary":
        raise ConfigError(
            "bridges.selection_method is 'summary', which only the pipeline stage select_bridge_sentences supports. "
            "Use a model that was trained with 'coherence' or 'random'."
        )
    rng = np.random.default_rng(config.seed)
    document_pairs = build_document_pairs(collection, subtopics, selected_pairs)
    doc_pairs = document_pairs[["first_doc_index", "second_doc_index"]].to_numpy()
    rows: list[BridgeRow] = [(first_doc, second_doc, [], None) for first_doc, second_doc in doc_pairs.tolist()]
    if config.sentence_count == 0:
        return schemas.BRIDGES.build_frame(rows)

    # The pairs of one subtopic, or else of one topic, share a pool of sentences.
    topic_ids = subtopics.topic.to_numpy()
    subtopic_ids = subtopics.subtopic.to_numpy()
    first_subtopics, second_subtopics = subtopic_ids[doc_pairs].T
    uses_subtopic = (first_subtopics == second_subtopics) & (config.candidate_scope == "subtopic")
    pool_keys = document_pairs.assign(
        topic=topic_ids[doc_pairs[:, 0]], subtopic=np.where(uses_subtopic, first_subtopics, WHOLE_TOPIC)
    )
    pairs_by_pool = pool_keys[pool_keys.needs_bridge].groupby(["topic", "subtopic"])
    sentences = collection.sentences.assign(text=collection.sentence_texts, has_event=collection.is_event_sentence)
    sentences_by_topic = sentences.groupby(topic_ids[sentences.doc_index])

    for (topic_id, subtopic_id), pairs in track_progress(pairs_by_pool, "Selecting bridges"):
        pool = sentences_by_topic.get_group(topic_id)
        if subtopic_id != WHOLE_TOPIC:
            pool = pool[subtopic_ids[pool.doc_index] == subtopic_id]
        candidates = _select_candidates(pool, node_features, model, config)
        if len(candidates) < config.sentence_count:
            continue
        if config.selection_method == "random":
            bridges = _sample_random_bridges(doc_pairs[pairs.index], candidates, config.sentence_count, rng)
        else:
            bridges = _find_coherent_bridges(doc_pairs[pairs.index], pool, candidates, node_features, model, config)
        for pair_index, bridge in zip(pairs.index, bridges, strict=True):
            if bridge is not None:
                rows[pair_index] = bridge
    return schemas.BRIDGES.build_frame(rows)


def _select_candidates(
    pool: pd.DataFrame, node_features: NodeFeatures, model: CoherenceModel, config: BridgesConfig
) -> pd.DataFrame:
    """Return at most `config.max_candidates` sentences of `pool`, round-robin over its documents.

    Within a document, event sentences come first, and then those that are nearest to the pool's centroid.
    """
    embeddings = node_features.sentence_embeddings[pool.index.to_numpy(copy=True)]
    unit_embeddings = normalize_rows(model.standardize(embeddings).numpy())
    candidates = pool.assign(centrality=unit_embeddings @ unit_embeddings.mean(0))
    has_enough_words = candidates.text.str.split().str.len() >= config.min_words
    is_short_enough = candidates.text.str.len() <= config.max_characters
    candidates = candidates[has_enough_words & is_short_enough].drop_duplicates("text")
    candidates = candidates.sort_values(["has_event", "centrality"], ascending=False)
    candidates = candidates.assign(rank_in_document=candidates.groupby("doc_index").cumcount())
    return candidates.sort_values("rank_in_document", kind="stable").head(config.max_candidates)


def _sample_random_bridges(
    doc_pairs: Ints, candidates: pd.DataFrame, sentence_count: int, rng: np.random.Generator
) -> Iterator[BridgeRow | None]:
    for first_doc, second_doc in rng.permuted(doc_pairs, axis=1).tolist():
        yield first_doc, second_doc, rng.choice(candidates.index, sentence_count, replace=False).tolist(), None


def _find_coherent_bridges(
    doc_pairs: Ints,
    pool: pd.DataFrame,
    candidates: pd.DataFrame,
    node_features: NodeFeatures,
    model: CoherenceModel,
    config: BridgesConfig,
) -> Iterator[BridgeRow | None]:
    """Yield the best bridge in either direction for each row of `doc_pairs`, or None if every bridge is excluded."""
    doc_indices, local_pairs = np.unique(doc_pairs, return_inverse=True)
    score_matrices = _compute_score_matrices(doc_indices, pool, candidates, node_features, model, config)
    scores, bridges = search_bridges(*score_matrices, config.sentence_count)
    for first, second in local_pairs:
        if scores[second, first] > scores[first, second]:
            first, second = second, first
        score = scores[first, second]
        bridge = candidates.index[bridges[first, second]].tolist()
        yield (doc_indices[first], doc_indices[second], bridge, score) if np.isfinite(score) else None


def _compute_score_matrices(
    doc_indices: Ints,
    pool: pd.DataFrame,
    candidates: pd.DataFrame,
    node_features: NodeFeatures,
    model: CoherenceModel,
    config: BridgesConfig,
) -> tuple[Floats, Floats, Floats]:
    """Return the arguments of `search_bridges`: Coh([D, s]), Coh([s, t]) and Coh([t, D]).

    A candidate scores -inf next to a document or another candidate that contains it or a near-duplicate of it.
    """
    sentence_indices = candidates.index.to_numpy()
    candidate_count = len(candidates)
    context_length = model.order_length - 1
    pool_positions = pool.index.get_indexer(sentence_indices)
    is_duplicate = _find_near_duplicates(pool, pool_positions, config.max_overlap)

    start_scores, end_scores = np.zeros((2, len(doc_indices), candidate_count))
    for row, doc_index in enumerate(doc_indices):
        is_in_document = (pool.doc_index == doc_index).to_numpy()
        document_sentences = np.tile(pool.index[is_in_document], (candidate_count, 1))
        start_orders = np.c_[document_sentences[:, -context_length:], sentence_indices]
        end_orders = np.c_[sentence_indices, document_sentences[:, :context_length]]
        scores = model(node_features, np.vstack([start_orders, end_orders]), np.full(2 * candidate_count, doc_index))
        is_excluded = is_duplicate[:, is_in_document].any(1)
        start_scores[row], end_scores[row] = np.where(is_excluded, -np.inf, scores.numpy().reshape(2, candidate_count))

    orders = np.c_[sentence_indices.repeat(candidate_count), np.tile(sentence_indices, candidate_count)]
    order_docs = candidates.doc_index.to_numpy().repeat(candidate_count)
    transition_scores = model(node_features, orders, order_docs).numpy().reshape(candidate_count, candidate_count)
    transition_scores = np.where(is_duplicate[:, pool_positions], -np.inf, transition_scores)
    return start_scores, transition_scores, end_scores.T


def _find_near_duplicates(pool: pd.DataFrame, pool_positions: Ints, max_overlap: float) -> Bools:
    """Return [candidate, pool sentence]: whether the two are identical, or have a TF-IDF cosine over `max_overlap`."""
    is_identical = pool_positions[:, None] == np.arange(len(pool))
    if max_overlap == 1:
        return is_identical
    tfidf = compute_tfidf(map(extract_content_lemmas, pool.text))
    return is_identical | (compute_cosine_matrix(tfidf[pool_positions], tfidf) > max_overlap)
