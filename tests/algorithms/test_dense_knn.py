import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.algorithms import dense_knn
from cdecr.algorithms.dense_knn import find_nearest_neighbors
from tests.helpers import random_generators


@given(st.integers(1, 40), st.integers(1, 50), random_generators)
def test_exact_search_matches_brute_force(vector_count, k, rng):
    vectors = rng.normal(size=(vector_count, 6)).astype(np.float32)
    queries = rng.normal(size=(7, 6)).astype(np.float32)
    indices, products = find_nearest_neighbors(queries, vectors, k)
    expected = queries @ vectors.T
    np.testing.assert_allclose(products, -np.sort(-expected)[:, :k], atol=1e-5)
    np.testing.assert_allclose(products, np.take_along_axis(expected, indices, 1), atol=1e-5)


def test_approximate_search_has_high_recall_and_is_deterministic(monkeypatch):
    rng = np.random.default_rng(0)
    centers = rng.normal(size=(60, 32))
    vectors = (centers[rng.integers(60, size=2000)] + rng.normal(0, 0.4, (2000, 32))).astype(np.float32)
    vectors *= rng.uniform(0.5, 1, (2000, 1)) / np.linalg.norm(vectors, axis=1, keepdims=True)
    expected, _ = find_nearest_neighbors(vectors, vectors, 10)
    monkeypatch.setattr(dense_knn, "MAX_EXACT_PRODUCTS", 0)
    indices, products = find_nearest_neighbors(vectors, vectors, 10)
    assert (indices[:, :, None] == expected[:, None]).any(2).mean() > 0.95
    np.testing.assert_allclose(products, np.vecdot(vectors[:, None], vectors[indices]), atol=1e-4)
    np.testing.assert_array_equal(indices, find_nearest_neighbors(vectors, vectors, 10)[0])


@pytest.mark.parametrize("max_exact_products", [0, 10**9], ids=["index", "exact"])
def test_neighbors_below_min_product_are_masked(monkeypatch, max_exact_products):
    monkeypatch.setattr(dense_knn, "MAX_EXACT_PRODUCTS", max_exact_products)
    vectors = np.eye(100, dtype=np.float16).repeat(3, 0)
    indices, products = find_nearest_neighbors(vectors, vectors, 5, 0.5)
    assert (products == [1, 1, 1, -np.inf, -np.inf]).all()
    assert (indices[:, :3] // 3 == np.arange(300)[:, None] // 3).all()


def test_index_finds_neighbors_of_identical_vectors(monkeypatch):
    monkeypatch.setattr(dense_knn, "MAX_EXACT_PRODUCTS", 0)
    vectors = np.ones((1000, 4), np.float32)
    indices, products = find_nearest_neighbors(vectors, vectors, 5)
    assert (products == 4).all()
    assert (np.diff(np.sort(indices)) > 0).all()
