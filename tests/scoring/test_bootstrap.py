import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdecr.scoring.bootstrap import bootstrap_difference_interval, compute_f1_scores, compute_group_counts
from cdecr.scoring.coreference import score_clusters, score_cross_document_pairs
from tests.helpers import random_generators

# 60 mentions, each in a separate document, in clusters of 3 and groups of 6.
MENTIONS = np.arange(60)
KEY = MENTIONS // 3
GROUP_IDS = MENTIONS // 6


def compute_reference_scores(key, response, doc_indices):
    scores = score_clusters(key, response)
    metrics = (scores.muc, scores.b3, scores.ceafe, score_cross_document_pairs(key, response, doc_indices))
    return 100 * np.array([*(metric.f1 for metric in metrics), scores.conll])


def count_response(response):
    return compute_group_counts(KEY, response, MENTIONS, GROUP_IDS)


@given(st.integers(1, 30), random_generators)
def test_summed_group_counts_match_reference_scores(mention_count, rng):
    key, response, doc_indices, group_ids = rng.integers(0, [[6], [9], [5], [3]], (4, mention_count))
    counts = compute_group_counts(key, response, doc_indices, group_ids)
    assert compute_f1_scores(counts.sum(0)) == pytest.approx(compute_reference_scores(key, response, doc_indices))


@given(random_generators)
def test_resample_matches_scores_of_copied_groups(rng):
    group_ids = np.arange(24) % 3
    sampled_groups = rng.integers(3, size=3)
    columns = rng.integers(4, size=(3, 24))  # key, response and document
    copies = np.hstack([columns[:, group_ids == group] + 4 * index for index, group in enumerate(sampled_groups)])
    counts = compute_group_counts(*(columns + 4 * group_ids), group_ids)
    assert compute_f1_scores(counts[sampled_groups].sum(0)) == pytest.approx(compute_reference_scores(*copies))


def test_interval_distinguishes_consistent_gain_from_single_group_gain():
    perfect = [count_response(KEY)]
    singletons = [count_response(MENTIONS)]
    first_group_merged = [count_response(np.where(GROUP_IDS, KEY, 99))]
    assert not bootstrap_difference_interval(first_group_merged, first_group_merged).any()
    assert bootstrap_difference_interval(perfect, singletons)[-1, 0] > 50
    lower, upper = bootstrap_difference_interval(perfect, first_group_merged)[-1]
    assert lower == pytest.approx(0)
    assert upper > 1


def test_seed_variance_widens_interval():
    seed_counts = [count_response(KEY), count_response(MENTIONS)]
    lower, upper = bootstrap_difference_interval(seed_counts, seed_counts)[-1]
    assert lower < -30 < 30 < upper
