from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.special import expit

from cdecr.algorithms.agglomerative import Merge, compute_average_linkage, compute_best_first_linkage, cut_dendrogram
from cdecr.models.events.mention_encoder.embedding_scores import CentroidEstimator, compute_pair_logits
from tests.helpers import random_generators, to_partition

item_counts = st.integers(2, 25)
thresholds = st.floats(0.05, 0.95)


def sample_pair_scores(item_count, rng):
    """Return all pairs with random scores, of which about 40% are 0."""
    first, second = np.triu_indices(item_count, 1)
    return first, second, rng.random(len(first)) * (rng.random(len(first)) < 0.6)


def drop_zero_scores(first, second, scores):
    is_scored = scores > 0
    return first[is_scored], second[is_scored], scores[is_scored]


@given(item_counts, thresholds, random_generators)
def test_average_linkage_matches_scipy(item_count, threshold, rng):
    first, second, scores = sample_pair_scores(item_count, rng)
    merges = compute_average_linkage(item_count, *drop_zero_scores(first, second, scores))
    expected = fcluster(linkage(1 - scores, "average"), 1 - threshold, "distance")
    assert to_partition(cut_dendrogram(item_count, merges, threshold)) == to_partition(expected)


@given(item_counts, thresholds, random_generators)
def test_best_first_linkage_selects_best_antecedent(item_count, threshold, rng):
    first, second, scores = sample_pair_scores(item_count, rng)
    graph = nx.empty_graph(item_count)
    for item in range(1, item_count):
        score, antecedent = max(zip(scores[second == item], first[second == item], strict=True))
        if score >= threshold:
            graph.add_edge(item, antecedent)
    merges = compute_best_first_linkage(item_count, first, second, scores)
    cluster_ids = cut_dendrogram(item_count, merges, threshold)
    assert to_partition(cluster_ids) == set(map(frozenset, nx.connected_components(graph)))


@given(st.integers(2, 9), thresholds, random_generators)
def test_weighted_linkage_with_estimator_matches_brute_force(item_count, threshold, rng):
    first, second, scores = drop_zero_scores(*sample_pair_scores(item_count, rng))
    weights = rng.choice([1.0, 4.0], len(scores))
    embeddings = rng.normal(0.35, 0.1, (item_count, 4))

    def compute_mean(cluster_pair):
        left, right = map(list, cluster_pair)
        is_between = np.isin(first, left) & np.isin(second, right) | np.isin(first, right) & np.isin(second, left)
        if not is_between.any():
            return 0
        scored_mean = np.average(scores[is_between], weights=weights[is_between])
        estimate = expit(compute_pair_logits((embeddings[left] @ embeddings[right].T).mean()))
        scored_weight = weights[is_between].sum()
        unscored_weight = 0.3 * (len(left) * len(right) - is_between.sum())
        return np.average([scored_mean, min(estimate, scored_mean)], weights=[scored_weight, unscored_weight])

    expected = {frozenset([item]) for item in range(item_count)}
    while len(expected) > 1:
        best_pair = max(combinations(expected, 2), key=compute_mean)
        if compute_mean(best_pair) < threshold:
            break
        expected = expected - set(best_pair) | {best_pair[0] | best_pair[1]}
    estimator = CentroidEstimator(embeddings)
    merges = compute_average_linkage(
        item_count, first, second, scores, 0.3, weights=weights, estimator=estimator, min_score=threshold
    )
    assert to_partition(cut_dendrogram(item_count, merges, threshold)) == expected


def test_cut_dendrogram_skips_merges_above_max_size():
    assert cut_dendrogram(3, [Merge(0.9, 0, 1), Merge(0.8, 0, 2)], 0.5, max_size=2).tolist() == [0, 0, 1]
