import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from cdecr.algorithms.arrays import normalize_rows
from cdecr.algorithms.cosine_similarity import (
    NEIGHBOR_COUNT,
    add_neighbors,
    build_neighbor_graph,
    compute_cosine_matrix,
    compute_long_paired_dot,
    compute_mixed_cosines,
    compute_paired_dot,
    compute_unique_paired_dot,
    smooth_cosine_matrix,
)
from cdecr.algorithms.pair_graph import PairGraph
from tests.helpers import random_generators


@given(st.integers(1, 12), random_generators)
def test_smooth_cosine_matrix_matches_smoothed_vectors(vector_count, rng):
    vectors = normalize_rows(rng.normal(size=(vector_count, 4)))
    cosines = compute_cosine_matrix(vectors)
    smoothed_vectors = [
        sum(max(row[neighbor], 0) * vectors[neighbor] for neighbor in np.argsort(-row)[: NEIGHBOR_COUNT + 1])
        for row in cosines
    ]
    expected = compute_cosine_matrix(normalize_rows(np.array(smoothed_vectors)))
    np.testing.assert_allclose(smooth_cosine_matrix(cosines, cosines), expected, atol=1e-9)


@given(st.integers(2, 40), st.sampled_from([np.asarray, sparse.csr_array]), random_generators)
def test_listed_pairs_match_full_matrix(vector_count, to_matrix, rng):
    vectors = normalize_rows(rng.normal(size=(vector_count, 4)))
    first, second = np.triu_indices(vector_count, 1)
    cosines = compute_cosine_matrix(vectors)

    repeated = compute_unique_paired_dot(to_matrix(vectors), np.tile(first, 2), np.tile(second, 2))
    np.testing.assert_allclose(repeated, np.tile(cosines[first, second], 2), atol=1e-6)

    neighbor_graph = build_neighbor_graph(PairGraph.from_pairs(vector_count, first, second), cosines[first, second])
    smoothed = compute_paired_dot(add_neighbors(sparse.csr_array(vectors), neighbor_graph), first, second)
    np.testing.assert_allclose(smoothed, smooth_cosine_matrix(cosines, cosines)[first, second], atol=1e-6)


@given(st.integers(1, 12), st.integers(1, 500), random_generators)
def test_mixed_cosines_match_dense_product(vector_count, vector_size, rng):
    vectors = rng.normal(size=(vector_count, vector_size)).astype(np.float32)
    mixing_matrix = rng.normal(size=(vector_count, vector_count)).astype(np.float32)
    first, second = rng.integers(vector_count, size=(2, 20))
    unit_vectors = normalize_rows(mixing_matrix @ vectors)
    [actual] = compute_mixed_cosines(vectors, [mixing_matrix.dot], first, second)
    np.testing.assert_allclose(actual, np.vecdot(unit_vectors[first], unit_vectors[second]), atol=1e-4)


@pytest.mark.parametrize("pair_count", [0, 3, 2000])
def test_long_paired_dot_matches_dense_product(pair_count):
    rng = np.random.default_rng(0)
    vectors = rng.random((60, 900)) * (rng.random((60, 900)) < rng.random(900) ** 4)
    first = np.sort(rng.integers(60, size=pair_count))
    second = rng.integers(60, size=pair_count)
    actual = compute_long_paired_dot(sparse.csr_array(vectors), first, second)
    np.testing.assert_allclose(actual, (vectors @ vectors.T)[first, second], rtol=1e-5)
