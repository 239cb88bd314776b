"""Nearest neighbors among sparse vectors, through an inverted index with truncated posting lists.

A row is compared only with the rows in which one of its terms has the highest weights. So the time is linear in the
number of rows, however many of them share a term.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
lazy from scipy import sparse

from cdecr.algorithms.arrays import Floats, Ints

QUERY_BATCH_SIZE = 256
MAX_POSTINGS = 256  # the search is exact for up to this many rows

type ScoredPairs = tuple[Ints, Ints, Floats]  # rows, their neighbors, and the dot products


def build_inverted_index(vectors: sparse.csr_array, max_postings: int) -> sparse.csr_array:
    """Return the transpose [term, row] of `vectors`, with only the `max_postings` highest weights of each term."""
    index = vectors.T.tocsr()
    for term in np.flatnonzero(np.diff(index.indptr) > max_postings):
        weights = index.data[index.indptr[term] : index.indptr[term + 1]]
        weights[np.argsort(-weights, kind="stable")[max_postings:]] = 0
    index.eliminate_zeros()
    return index


def iterate_approximate_products(
    vectors: sparse.csr_array, index: sparse.csr_array
) -> Iterator[tuple[int, sparse.csr_array]]:
    """Yield the start row of each batch of `vectors`, and the batch's product with the inverted `index`."""
    for start_row in range(0, vectors.shape[0], QUERY_BATCH_SIZE):
        yield start_row, vectors[start_row : start_row + QUERY_BATCH_SIZE] @ index


def find_nearest_neighbors(
    vectors: sparse.csr_array, k: int, other_vectors: sparse.csr_array | None = None
) -> ScoredPairs:
    """For each row of `vectors`, find the `k` rows of `other_vectors` with the highest positive dot products.

    `other_vectors` defaults to `vectors`, and a row can then be its own neighbor.
    """
    if other_vectors is None:
        other_vectors = vectors
    index = build_inverted_index(other_vectors, MAX_POSTINGS)
    dense_query = np.zeros(vectors.shape[1], other_vectors.dtype)
    row_results = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
    for start_row, approximate in iterate_approximate_products(vectors, index):
        for row, (start, end) in enumerate(pairwise(approximate.indptr), start_row):
            approximate_order = np.argsort(-approximate.data[start:end], kind="stable")
            candidates = np.sort(approximate.indices[start:end][approximate_order[: 2 * k]])

            entries = slice(*vectors.indptr[row : row + 2])
            dense_query[vectors.indices[entries]] = vectors.data[entries]
            products = other_vectors[candidates] @ dense_query
            dense_query[vectors.indices[entries]] = 0

            top_k = np.argsort(-products, kind="stable")[:k]
            row_results.append((np.full(len(top_k), row), candidates[top_k], products[top_k]))
    rows, neighbors, products = map(np.concatenate, zip(*row_results, strict=True))
    return rows, neighbors, products


def find_neighbor_pairs(vectors: sparse.csr_array, k: int) -> ScoredPairs:
    """Return each pair `first < second` of rows of `vectors` in which one is among the other's `k` nearest."""
    row_count = vectors.shape[0]
    rows, neighbors, products = find_nearest_neighbors(vectors, k)
    pair_keys = np.minimum(rows, neighbors) * row_count + np.maximum(rows, neighbors)
    unique_keys, first_occurrences = np.unique(pair_keys, return_index=True)
    first_rows, second_rows = np.divmod(unique_keys, row_count)
    is_distinct = first_rows < second_rows
    return first_rows[is_distinct], second_rows[is_distinct], products[first_occurrences][is_distinct]
