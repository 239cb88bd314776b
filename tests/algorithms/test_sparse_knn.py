import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from cdecr.algorithms.sparse_knn import (
    MAX_POSTINGS,
    build_inverted_index,
    find_nearest_neighbors,
    find_neighbor_pairs,
    iterate_approximate_products,
)
from tests.helpers import random_generators


@given(random_generators, st.integers(1, 30), st.integers(1, 8))
def test_small_search_matches_brute_force(rng, row_count, k):
    vectors = sparse.random_array((row_count, 12), density=0.3, rng=rng, format="csr")
    all_products = (vectors @ vectors.T).toarray()
    expected = {
        (row, neighbor)
        for row, row_products in enumerate(all_products)
        for neighbor in np.argsort(-row_products)[:k]
        if row_products[neighbor] > 0
    }
    rows, neighbors, products = find_nearest_neighbors(vectors, k)
    assert set(zip(rows, neighbors, strict=True)) == expected
    assert products == pytest.approx(all_products[rows, neighbors])

    first, second, _ = find_neighbor_pairs(vectors, k)
    expected_pairs = sorted({tuple(sorted(pair)) for pair in expected if pair[0] != pair[1]})
    assert list(zip(first, second, strict=True)) == expected_pairs


def test_frequent_term_has_bounded_cost_and_exact_products():
    row_count = 4 * MAX_POSTINGS
    rare_terms = np.eye(row_count // 2).repeat(2, 0)
    vectors = sparse.csr_array(np.c_[np.full(row_count, 0.5), rare_terms])
    index = build_inverted_index(vectors, MAX_POSTINGS)
    product_count = sum(products.nnz for _, products in iterate_approximate_products(vectors, index))
    assert product_count <= row_count * (MAX_POSTINGS + 2)

    first, second, products = find_neighbor_pairs(vectors, 2)
    assert first.tolist() == list(range(0, row_count, 2))
    assert second.tolist() == list(range(1, row_count, 2))
    assert set(products) == {1.25}
