"""Agglomerative clustering from the scores of a sparse set of pairs.

A linkage function lists its merges once, by descending score, and `cut_dendrogram` gives the clusters at any threshold.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Floats, Ints, compute_offsets
from cdecr.algorithms.pair_graph import PairGraph, label_connected_components

# Receives an item of each of two clusters, and returns whether they merge. A refusal must hold for supersets too.
type MergeGuard = Callable[[int, int], bool]


class Merge(NamedTuple):
    """A merge of the cluster that contains `first_item` with the cluster that contains `second_item`."""

    score: float
    first_item: int
    second_item: int


class ScoreEstimator(Protocol):
    """Estimates the mean score of the unscored pairs between clusters. A cluster's id is one of its items."""

    def merge_clusters(self, target: int, source: int) -> None:
        """Record that the cluster `source` has become part of the cluster `target`."""

    def estimate_scores(self, cluster: int, other_clusters: list[int]) -> list[float]:
        """Return the estimate between `cluster` and each of `other_clusters`."""


def select_mergeable_pairs(item_count: int, first_items: Ints, second_items: Ints, is_strong: Bools) -> Bools:
    """Return whether a path of pairs with `is_strong` connects the two items of each pair.

    If `is_strong` marks the scores at or above a threshold, no mean between other items can reach the threshold.
    """
    component_ids = label_connected_components(item_count, first_items[is_strong], second_items[is_strong])
    return component_ids[first_items] == component_ids[second_items]


def compute_average_linkage(
    item_count: int,
    first_items: Ints,
    second_items: Ints,
    scores: Floats,
    unscored_weight: float = 1,
    *,
    weights: Floats | None = None,
    estimator: ScoreEstimator | None = None,
    min_score: float = -math.inf,
    support: Ints | None = None,
    support_exponent: float = 0,
    try_merge: MergeGuard | None = None,
) -> list[Merge]:
    """Repeatedly merge the two clusters with the highest weighted mean score, down to `min_score`.

    Args:
        item_count: The number of items.
        first_items: The first item of each scored pair.
        second_items: The second item of each scored pair.
        scores: The score of each scored pair.
        unscored_weight: The weight of a pair that is not listed.
        weights: The weight of each scored pair. The default is 1.
        estimator: Gives the score of the unscored pairs, which is capped at the mean of the scored ones.
            Without it, they score 0.
        min_score: No merge has a lower score.
        support: A count for each item, which is summed over a cluster.
        support_exponent: The odds of a mean score, taken as a probability, are multiplied by the smaller `support` of
            its two clusters to this power.
        try_merge: Can refuse a merge. Both clusters then remain candidates for other merges.

    Returns:
        The merges, with non-increasing scores.
    """
    if weights is None:
        weights = np.broadcast_to(1.0, len(scores))
    is_strong = scores >= min_score
    clusters = _Clusters(item_count, first_items, second_items, scores, weights)
    queue = _MergeQueue(item_count, first_items[is_strong], second_items[is_strong], scores[is_strong])
    supports: Ints = np.zeros(item_count, int) if support is None else support.astype(int)
    merges = []
    merge_score = math.inf
    while (merge := queue.pop_merge(try_merge)) is not None:
        score, target, source = merge
        # An estimate can raise a mean after a merge, but `cut_dendrogram` needs non-increasing scores.
        merge_score = min(merge_score, score)
        merges.append(Merge(merge_score, target, source))
        neighbors, sums = clusters.merge_clusters(target, source)
        supports[target] += supports[source]

        target_support = max(int(supports[target]), 1)
        min_mean: float = min_score / target_support**support_exponent  # no lower mean can reach `min_score`
        is_reachable = sums[0] >= min_mean * sums[1]
        neighbors = neighbors[is_reachable]
        if estimator is not None:
            estimator.merge_clusters(target, source)
        if not len(neighbors):
            continue
        estimates = [0.0] if estimator is None else estimator.estimate_scores(target, neighbors.tolist())
        pair_counts = clusters.sizes[neighbors] * int(clusters.sizes[target])
        means = _compute_means(sums[:, is_reachable], pair_counts, estimates, unscored_weight)
        if support_exponent:
            means = _scale_odds(means, supports[neighbors].clip(1, target_support), support_exponent)
        is_candidate = means >= min_score
        queue.push_candidates(target, neighbors[is_candidate], means[is_candidate])
    return merges


def _compute_means(sums: Floats, pair_counts: Ints, estimates: list[float], unscored_weight: float) -> Floats:
    """Return the mean score of `pair_counts` pairs. `sums`, from `merge_clusters`, covers the scored ones."""
    score_sums: Floats = sums[0]
    weight_sums: Floats = sums[1]
    scored_counts: Floats = sums[2]
    unscored_weights: Floats = unscored_weight * (pair_counts - scored_counts)
    scored_means: Floats = score_sums / weight_sums
    unscored_scores: Floats = np.minimum(estimates, scored_means.clip(0))
    return (score_sums + unscored_weights * unscored_scores) / (weight_sums + unscored_weights)


def _scale_odds(probabilities: Floats, supports: Ints, exponent: float) -> Floats:
    """Multiply the odds of `probabilities` by `supports` to the power of `exponent`."""
    factors: Floats = supports.astype(float) ** exponent
    return factors * probabilities / (1 + (factors - 1) * probabilities)


class _Clusters:
    """The members of each cluster, and its scored pairs with other clusters.

    A merge does not update the neighbors. They refer to a cluster by any of its items, until they merge themselves.
    """

    def __init__(self, item_count: int, first_items: Ints, second_items: Ints, scores: Floats, weights: Floats) -> None:
        self.sizes = np.ones(item_count, np.int64)
        self._graph = PairGraph.from_pairs(item_count, first_items, second_items)
        self._scores = scores
        self._weights = weights
        self._cluster_ids = np.arange(item_count, dtype=np.int32)
        self._merged: dict[int, tuple[Ints, Ints, Floats]] = {}  # members, neighbors and sums, except for singletons

    def merge_clusters(self, target: int, source: int) -> tuple[Ints, Floats]:
        """Add the cluster `source` to the cluster `target`.

        Returns:
            The ascending clusters that have scored pairs with it, and [3, cluster]: the weighted score sum, the weight
            sum and the count of those pairs.
        """
        target_members, target_neighbors, target_sums = self._pop_cluster(target)
        source_members, source_neighbors, source_sums = self._pop_cluster(source)
        self._cluster_ids[source_members] = target
        self.sizes[target] += self.sizes[source]

        neighbors = self._cluster_ids.take(np.concatenate([target_neighbors, source_neighbors]))
        order = neighbors.argsort(kind="stable")
        order = order[neighbors.take(order) != target]
        neighbors = neighbors.take(order)
        is_run_start = np.ones(len(neighbors), bool)
        is_run_start[1:] = neighbors[1:] != neighbors[:-1]
        run_starts = is_run_start.nonzero()[0]
        sums = np.add.reduceat(np.concatenate([target_sums, source_sums], 1).take(order, 1), run_starts, 1)
        neighbors = neighbors.take(run_starts)
        self._merged[target] = (np.concatenate([target_members, source_members]), neighbors, sums)
        return neighbors, sums

    def _pop_cluster(self, cluster: int) -> tuple[Ints, Ints, Floats]:
        if cluster in self._merged:
            return self._merged.pop(cluster)
        edges = slice(self._graph.offsets[cluster], self._graph.offsets[cluster + 1])
        pair_indices = self._graph.pair_indices[edges]
        sums = np.ones((3, len(pair_indices)))
        sums[1] = self._weights[pair_indices]
        sums[0] = self._scores[pair_indices] * sums[1]
        return np.array([cluster]), self._graph.neighbors[edges], sums


class _MergeQueue:
    """The candidate merges by descending score, and then by ascending ids.

    A candidate belongs to the newer of its two clusters, and becomes stale when either one merges. The heap has only
    the best candidate of each cluster.
    """

    def __init__(self, item_count: int, first_items: Ints, second_items: Ints, scores: Floats) -> None:
        self._step = 0
        self._merge_steps = np.zeros(item_count, np.int64)  # the step of each cluster's latest merge
        self._candidates: dict[int, tuple[Ints, Floats]] = {}
        self._heap: list[tuple[float, int, int, int]] = []  # negated score, the two clusters, and the step of the push
        order = np.lexsort((second_items, first_items))
        second_items = second_items[order]
        scores = scores[order]
        offsets = compute_offsets(np.bincount(first_items, minlength=item_count))
        for item in np.flatnonzero(np.diff(offsets)).tolist():
            pairs = slice(offsets[item], offsets[item + 1])
            self.push_candidates(item, second_items[pairs], scores[pairs])

    def push_candidates(self, cluster: int, neighbors: Ints, scores: Floats) -> None:
        """Set the candidates of `cluster` to the ascending `neighbors`, with their `scores`."""
        if len(neighbors):
            self._candidates[cluster] = (neighbors, scores)
            best = scores.argmax()
            heapq.heappush(self._heap, (-float(scores[best]), cluster, int(neighbors[best]), self._step))

    def pop_merge(self, try_merge: MergeGuard | None) -> Merge | None:
        """Return the best candidate that `try_merge` accepts, if any. All others of its clusters become stale."""
        while self._heap:
            negated_score, target, source, step = heapq.heappop(self._heap)
            if self._merge_steps[target] > step:
                continue
            neighbors, scores = self._candidates.pop(target)
            if self._merge_steps[source] <= step and (try_merge is None or try_merge(target, source)):
                self._step += 1
                self._merge_steps[target] = self._merge_steps[source] = self._step
                self._candidates.pop(source, None)
                return Merge(-negated_score, target, source)
            is_current = self._merge_steps.take(neighbors) <= step
            is_current &= neighbors != source
            self.push_candidates(target, neighbors[is_current], scores[is_current])
        return None


def compute_best_first_linkage(
    item_count: int, first_items: Ints, second_items: Ints, scores: Floats, try_merge: MergeGuard | None = None
) -> list[Merge]:
    """Link each item to the preceding item with which it has the highest score (Ng and Cardie 2002).

    The arguments and the result are those of `compute_average_linkage`. After a refusal, an item tries its next pair.
    """
    earlier_items = np.minimum(first_items, second_items)
    later_items = np.maximum(first_items, second_items)
    order = np.lexsort((earlier_items, -scores))
    if try_merge is None:
        _, first_occurrences = np.unique(later_items[order], return_index=True)
        best_pairs = order[np.sort(first_occurrences)]
    else:
        best_pairs = order[_select_accepted_pairs(earlier_items[order], later_items[order], try_merge)]
    columns = [column[best_pairs].tolist() for column in (scores, earlier_items, later_items)]
    return list(map(Merge, *columns, strict=True))


def _select_accepted_pairs(earlier_items: Ints, later_items: Ints, try_merge: MergeGuard) -> list[int]:
    """Return the ascending index of the first pair that `try_merge` accepts for each value of `later_items`."""
    pair_index_by_item: dict[int, int] = {}
    for pair_index, (earlier, later) in enumerate(zip(earlier_items.tolist(), later_items.tolist(), strict=True)):
        if later not in pair_index_by_item and try_merge(earlier, later):
            pair_index_by_item[later] = pair_index
    return list(pair_index_by_item.values())


def cut_dendrogram(item_count: int, merges: Sequence[Merge], threshold: float, max_size: int | None = None) -> Ints:
    """Apply the `merges` that score at least `threshold` and make no cluster larger than `max_size`.

    Returns:
        The cluster id of each of the `item_count` items. Ids ascend in order of first appearance.
    """
    parents = list(range(item_count))
    sizes = [1] * item_count

    def find_root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    for score, first, second in merges:
        if score < threshold:
            continue
        target = find_root(first)
        source = find_root(second)
        if target != source and (max_size is None or sizes[target] + sizes[source] <= max_size):
            parents[source] = target
            sizes[target] += sizes[source]
    return pd.factorize(np.array([find_root(item) for item in range(item_count)]))[0]
