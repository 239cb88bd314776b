import numpy as np
import pandas as pd
import pytest

from cdecr.algorithms import pair_graph
from cdecr.algorithms.pair_graph import PairGraph, factorize_pairs, find_pair_rows


@pytest.mark.parametrize("chunk_size", [1, 7, 1000])
def test_margins_match_brute_force(monkeypatch, chunk_size):
    monkeypatch.setattr(pair_graph, "EDGE_CHUNK_SIZE", chunk_size)
    rng = np.random.default_rng(0)
    first, second = np.nonzero(np.triu(rng.random((30, 30)) < 0.15, 1))
    scores = rng.normal(size=len(first))
    group_ids = np.arange(30) // 4
    matrix = np.full((30, 30), -np.inf)
    matrix[first, second] = matrix[second, first] = scores
    expected = [
        [matrix[item, group_ids == group_ids[partner]].max() for item, partner in zip(*pairs, strict=True)] - scores
        for pairs in ((first, second), (second, first))
    ]
    actual = PairGraph.from_pairs(30, first, second).compute_margins_to_best(scores, group_ids)
    np.testing.assert_array_equal(actual, expected)


def test_factorize_pairs_accepts_largest_int32():
    items = np.array([2**31 - 1, 0, 2**31 - 1], np.int32)
    first, second, inverse = factorize_pairs(items, items)
    assert first.tolist() == second.tolist() == [0, 2**31 - 1]
    assert inverse.tolist() == [1, 0, 1]


def test_find_pair_rows_marks_absent_pairs():
    pairs = pd.DataFrame({"first_mention_index": [0, 0, 1], "second_mention_index": [1, 2, 2]})
    assert find_pair_rows(pairs, pairs.iloc[[2, 0]]).tolist() == [1, -1, 0]
    assert find_pair_rows(pairs, pairs[:0]).tolist() == [-1, -1, -1]
