"""Clustering of documents into stories by the main events that they share."""

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms.agglomerative import compute_average_linkage, cut_dendrogram
from cdecr.algorithms.arrays import Floats, Ints
from cdecr.algorithms.cosine_similarity import compute_paired_dot
from cdecr.algorithms.sparse_knn import find_neighbor_pairs
from cdecr.data.collection import Collection
from cdecr.models.subtopics import DocumentTfidf

MIN_SIMILARITY = 0.11
NEIGHBOR_COUNT = 50
LEAD_CHARACTERS = 400
LEAD_MENTION_WEIGHT = 1.5
BODY_MENTION_WEIGHT = 0.3
BACKGROUND_SALIENCE = 0.15
MAX_ROUNDS = 4
SAMPLE_SIZE = 8  # documents that represent a story after the first round


def find_stories(collection: Collection, document_tfidf: DocumentTfidf, clusters: pd.DataFrame) -> Ints:
    """Return the story index of each document, by average linkage over nearest neighbors.

    The similarity of two documents is the geometric mean of their event overlap and their TF-IDF cosine, so it is 0
    without a shared event. A story with more than `NEIGHBOR_COUNT` documents comes out of one round in parts, so
    further rounds cluster the stories of the previous one.

    Args:
        clusters: The `doc_index`, `start` and `cluster_id` of each mention.
    """
    salience = _build_salience_matrix(len(collection.documents), clusters)
    story_indices: Ints = np.arange(len(collection.documents))
    for _ in range(MAX_ROUNDS):
        averaging = _build_averaging_matrix(story_indices)
        merged_indices = _cluster_rows(averaging @ salience, averaging @ document_tfidf.combined)
        story_indices = merged_indices[story_indices]
        if averaging.shape[0] <= NEIGHBOR_COUNT or len(np.unique(merged_indices)) == len(merged_indices):
            break
    return story_indices


def compute_salience(mentions: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return a value in (0, 1] for each group of `mentions` by the columns `keys`, usually a document and an event.

    One mention whose `start` is below `LEAD_CHARACTERS` gives 0.65, as do five later ones. One later one gives 0.19.
    """
    weights = np.where(mentions.start < LEAD_CHARACTERS, LEAD_MENTION_WEIGHT, BODY_MENTION_WEIGHT)
    return 1 - 0.5 ** mentions[keys].assign(salience=weights).groupby(keys, sort=False).salience.sum()


def _build_salience_matrix(document_count: int, clusters: pd.DataFrame) -> sparse.csr_array:
    """Return a matrix [document, event] of the salience above `BACKGROUND_SALIENCE`, rescaled to (0, 1]."""
    table = compute_salience(clusters, ["doc_index", "cluster_id"]).reset_index()
    event_indices, events = pd.factorize(table.cluster_id)
    weights = (table.salience - BACKGROUND_SALIENCE) / (1 - BACKGROUND_SALIENCE)
    return sparse.csr_array((weights, (table.doc_index, event_indices)), shape=(document_count, max(len(events), 1)))


def _build_averaging_matrix(story_indices: Ints) -> sparse.csr_array:
    """Return a matrix [story, document] that averages the first `SAMPLE_SIZE` documents of each story."""
    doc_indices = np.flatnonzero(pd.Series(story_indices).groupby(story_indices).cumcount() < SAMPLE_SIZE)
    row_indices = story_indices[doc_indices]
    sample_sizes = np.bincount(row_indices)
    weights = 1 / sample_sizes[row_indices]
    return sparse.csr_array((weights, (row_indices, doc_indices)), shape=(len(sample_sizes), len(story_indices)))


def _cluster_rows(salience: sparse.csr_array, tfidf: sparse.csr_array) -> Ints:
    row_count = salience.shape[0]
    first_rows, second_rows, overlap = find_neighbor_pairs(salience, NEIGHBOR_COUNT)
    similarity: Floats = np.sqrt(np.minimum(overlap, 1) * compute_paired_dot(tfidf, first_rows, second_rows))
    merges = compute_average_linkage(row_count, first_rows, second_rows, similarity)
    return cut_dendrogram(row_count, merges, MIN_SIMILARITY)
