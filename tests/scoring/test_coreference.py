from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scorch import scores as scorch

from cdecr.scoring.coreference import ABSENT, Score, score_clusters, score_cross_document_pairs
from tests.helpers import to_partition


def make_column_strategy(column_count, min_value):
    rows = st.lists(st.tuples(*[st.integers(min_value, 4)] * column_count), min_size=1, max_size=20)
    return rows.map(lambda rows: np.array(rows).T)


def to_clusters(cluster_ids):
    return [set(members) for members in to_partition(cluster_ids) if cluster_ids[min(members)] != ABSENT]


def test_scores_match_pradhan_et_al_example():
    # Key {a b c} {d e f g}; response {a b} {c d} {f g h i}.
    scores = score_clusters(np.array([0, 0, 0, 1, 1, 1, 1, -1, -1]), np.array([0, 0, 1, 1, -1, 2, 2, 2, 2]))
    assert (scores.muc.recall, scores.muc.precision) == pytest.approx((2 / 5, 2 / 5))
    assert (scores.b3.recall, scores.b3.precision) == pytest.approx((35 / 84, 1 / 2))
    assert (scores.ceafe.recall, scores.ceafe.precision) == pytest.approx((1.3 / 2, 1.3 / 3))
    assert (scores.lea.recall, scores.lea.precision) == pytest.approx((5 / 21, 1 / 3))


@given(make_column_strategy(2, ABSENT).filter(lambda columns: (columns.max(1) > ABSENT).all()))
def test_scores_match_scorch(columns):
    scores = score_clusters(*columns)
    for actual, reference in ((scores.muc, scorch.muc), (scores.b3, scorch.b_cubed), (scores.ceafe, scorch.ceaf_e)):
        assert (actual.recall, actual.precision, actual.f1) == pytest.approx(reference(*map(to_clusters, columns)))


@given(make_column_strategy(2, ABSENT))
def test_lea_matches_brute_force(columns):
    def get_links(members):
        return set(combinations(sorted(members), 2)) or {tuple(members)}

    key, response = map(to_clusters, columns)
    predicted_links = set().union(*map(get_links, response))
    resolved = sum(
        len(members) * len(get_links(members) & predicted_links) / len(get_links(members)) for members in key
    )
    assert score_clusters(*columns).lea.recall == pytest.approx(resolved / max(sum(map(len, key)), 1))


@given(make_column_strategy(3, 0))
def test_cross_document_pairs_match_brute_force(columns):
    key, response, doc_indices = columns

    def get_links(cluster_ids):
        return {
            (first, second)
            for first, second in combinations(range(len(doc_indices)), 2)
            if cluster_ids[first] == cluster_ids[second] and doc_indices[first] != doc_indices[second]
        }

    gold = get_links(key)
    predicted = get_links(response)
    correct_count = len(gold & predicted)
    expected = Score(correct_count / max(len(predicted), 1), correct_count / max(len(gold), 1))
    assert score_cross_document_pairs(key, response, doc_indices) == expected


def test_no_clusters_score_zero():
    assert score_clusters(np.array([0, 1]), np.array([0, 1]), singletons=False).conll == 0
    assert score_clusters(np.array([], int), np.array([], int)).conll == 0
