"""Cosine similarities of unit vectors: between all members of a small group, or for listed pairs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
lazy from scipy import sparse

from cdecr.algorithms.arrays import Floats, Ints, RowMatrix, iterate_slices
from cdecr.algorithms.pair_graph import PairGraph, factorize_pairs

NEIGHBOR_COUNT = 5
COLUMN_BLOCK_SIZE = 64  # of a matrix that is not held in memory as a whole
CHUNK_ELEMENTS = 2**16  # of the dense rows that are gathered at a time, such that they fit in the CPU cache
SPARSE_CHUNK_ELEMENTS = 2**19
MIN_DENSE_FRACTION = 1 / 12  # of the rows, in which a column is nonzero that is processed as dense

type Matrix = Floats | sparse.csr_array


def compute_cosine_matrix(vectors: Matrix, other_vectors: Matrix | None = None) -> Floats:
    """Return the dense matrix of dot products of `vectors` with `other_vectors`, or with themselves."""
    if other_vectors is None:
        other_vectors = vectors
    products = vectors @ other_vectors.T
    return products if isinstance(products, np.ndarray) else products.toarray()


def smooth_cosine_matrix(cosines: Floats, similarities: Floats) -> Floats:
    """Return what `cosines` would be if each vector had its nearest neighbors added to it.

    `similarities` selects and weights the neighbors. Both arguments and the result are [item, item].
    """
    cutoffs = np.sort(similarities, axis=1)[:, -NEIGHBOR_COUNT - 1 :][:, :1]
    weights = sparse.csr_array(np.where(similarities >= cutoffs, similarities.clip(0), 0))
    products = weights @ (weights @ cosines).T
    norms = np.sqrt(products.diagonal().clip(1e-9))
    return products / np.outer(norms, norms)


def compute_paired_dot(
    vectors: Matrix, first_rows: Ints, second_rows: Ints, other_vectors: Matrix | None = None
) -> Floats:
    """Return the dot product of `vectors[first_rows[i]]` with `other_vectors[second_rows[i]]` for each `i`.

    `other_vectors` defaults to `vectors`.
    """
    if other_vectors is None:
        other_vectors = vectors
    products = np.zeros(len(first_rows), np.float32)
    if isinstance(vectors, np.ndarray):
        for chunk in iterate_slices(len(first_rows), CHUNK_ELEMENTS // max(vectors.shape[1], 1) + 1):
            products[chunk] = np.vecdot(vectors.take(first_rows[chunk], 0), other_vectors.take(second_rows[chunk], 0))
        return products
    mean_row_size = max(vectors.nnz // max(vectors.shape[0], 1), 8)
    for chunk in iterate_slices(len(first_rows), SPARSE_CHUNK_ELEMENTS // mean_row_size + 1):
        products[chunk] = (vectors[first_rows[chunk]] * other_vectors[second_rows[chunk]]).sum(1)
    return products


def compute_long_paired_dot(vectors: sparse.csr_array, first_rows: Ints, second_rows: Ints) -> Floats:
    """Return `compute_paired_dot` for `vectors` with long rows, such as documents. `first_rows` must ascend.

    Frequent columns are multiplied as dense blocks. For the others, a batch of rows that is in many pairs is multiplied
    with an inverted index, which visits only the columns that two rows share.
    """
    row_count, column_count = vectors.shape
    frequencies = np.bincount(vectors.indices, minlength=column_count)
    is_frequent = frequencies > MIN_DENSE_FRACTION * row_count
    products = np.zeros(len(first_rows), np.float32)
    frequent_vectors = vectors[:, is_frequent].tocsc()
    for columns in iterate_slices(frequent_vectors.shape[1], 4 * COLUMN_BLOCK_SIZE):
        products += compute_paired_dot(frequent_vectors[:, columns].toarray("C"), first_rows, second_rows)
    del frequent_vectors

    rare_vectors = vectors[:, ~is_frequent]
    rare_frequencies = frequencies[~is_frequent]
    inverted_index = rare_vectors.T.tocsr()
    for rows in iterate_slices(row_count, SPARSE_CHUNK_ELEMENTS // row_count + 1):
        pairs = slice(*np.searchsorted(first_rows, [rows.start, rows.stop]))
        batch = rare_vectors[rows]
        gathered_count = 2 * len(first_rows[pairs]) * rare_vectors.nnz / row_count
        if rare_frequencies[batch.indices].sum() < gathered_count:
            products[pairs] += (batch @ inverted_index).toarray()[first_rows[pairs] - rows.start, second_rows[pairs]]
        else:
            products[pairs] += compute_paired_dot(rare_vectors, first_rows[pairs], second_rows[pairs])
    return products


def compute_unique_paired_dot(vectors: Matrix, first_rows: Ints, second_rows: Ints) -> Floats:
    """Return `compute_paired_dot(vectors, first_rows, second_rows)`, computing a repeated pair only once."""
    unique_first_rows, unique_second_rows, inverse = factorize_pairs(first_rows, second_rows)
    return compute_paired_dot(vectors, unique_first_rows, unique_second_rows)[inverse]


def iterate_column_blocks(vectors: RowMatrix) -> Iterator[Floats]:
    """Yield all rows of each `COLUMN_BLOCK_SIZE` columns of `vectors`, as float32."""
    for columns in iterate_slices(vectors.shape[1], COLUMN_BLOCK_SIZE):
        yield np.ascontiguousarray(vectors[:, columns], np.float32)


def compute_squared_norms(vectors: RowMatrix) -> Floats:
    """Return the squared L2 norm of each row of `vectors`, reading one block of columns at a time."""
    squared_norms = np.zeros(vectors.shape[0], np.float32)
    for block in iterate_column_blocks(vectors):
        squared_norms += np.vecdot(block, block)
    return squared_norms


def compute_blockwise_paired_dot(vectors: RowMatrix, first_rows: Ints, second_rows: Ints) -> Floats:
    """Return `compute_paired_dot(vectors, first_rows, second_rows)`, reading one block of columns at a time."""
    products = np.zeros(len(first_rows), np.float32)
    for block in iterate_column_blocks(vectors):
        products += compute_paired_dot(block, first_rows, second_rows)
    return products


def select_top_k_by_row(row_ids: Ints, scores: Floats, k: int) -> Ints:
    """Return the indices into `scores` of the `k` highest scores for each value of `row_ids`."""
    order = np.argsort(-scores, kind="stable")
    ranks = pd.Series(order).groupby(row_ids[order]).cumcount().to_numpy()
    return order[ranks < k]


def build_neighbor_graph(graph: PairGraph, similarities: Floats) -> sparse.csr_array:
    """Return [item, item] with each item's `NEIGHBOR_COUNT` highest `similarities`, clipped at 0.

    `similarities` has a value for each pair of `graph`. In a tie, an item prefers the items that follow it.
    """
    item_count = len(graph.offsets) - 1
    chunks: list[tuple[Floats, Ints, Ints]] = [(np.zeros(0, np.float32), np.zeros(0, np.int32), np.zeros(0, np.int32))]
    for sources, targets, pair_indices in graph.iterate_edges():
        order = np.argsort(targets < sources, kind="stable")
        weights = similarities[pair_indices].clip(0)
        selected = order[select_top_k_by_row(sources[order], weights[order], NEIGHBOR_COUNT)]
        chunks.append((weights[selected], sources[selected].astype(np.int32), targets[selected]))
    weights, rows, columns = map(np.concatenate, zip(*chunks, strict=True))
    return sparse.csr_array((weights, (rows, columns)), shape=(item_count, item_count))


def add_neighbors(vectors: sparse.csr_array, neighbor_graph: sparse.csr_array) -> sparse.csr_array:
    """Add to each of `vectors` its neighbors, weighted by `neighbor_graph`, and scale the sum to unit norm."""
    sums = build_smoothing_matrix(neighbor_graph) @ vectors
    sums.sort_indices()
    squares = sparse.csr_array((sums.data**2, sums.indices, sums.indptr), sums.shape)
    sums.data /= np.sqrt(squares.sum(1)).clip(1e-9).repeat(np.diff(sums.indptr))
    return sums


def build_smoothing_matrix(neighbor_graph: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix whose product with vectors adds to each its neighbors in `neighbor_graph`."""
    return neighbor_graph + sparse.eye_array(neighbor_graph.shape[0], dtype=neighbor_graph.dtype, format="csr")


def compute_mixed_cosines(
    vectors: RowMatrix, mixers: Sequence[Callable[[Floats], Floats]], first_rows: Ints, second_rows: Ints
) -> Floats:
    """Return [mixer, pair]: the cosine of rows `first_rows[i]` and `second_rows[i]` of `mixer(vectors)`.

    Each of `mixers` is applied to one block of columns at a time, so it must treat each column independently.
    """
    products = np.zeros((len(mixers), len(first_rows)), np.float32)
    squared_norms: list[Floats] = [np.zeros(1, np.float32) for _ in mixers]
    for block in iterate_column_blocks(vectors):
        for index, mixer in enumerate(mixers):
            mixed_block = mixer(block)
            products[index] += compute_paired_dot(mixed_block, first_rows, second_rows)
            squared_norms[index] = squared_norms[index] + np.vecdot(mixed_block, mixed_block)
            del mixed_block
    for mixer_products, mixer_squared_norms in zip(products, squared_norms, strict=True):
        norms = np.sqrt(mixer_squared_norms).clip(1e-9)
        mixer_products /= norms[first_rows] * norms[second_rows]
    return products
