"""The priority of a mention pair for the cross-encoder: how much its score would reveal about a pair of events."""

import numpy as np
import pandas as pd

from cdecr.algorithms.agglomerative import compute_average_linkage, cut_dendrogram, select_mergeable_pairs
from cdecr.algorithms.arrays import Floats, Ints, concatenate_ranges
from cdecr.algorithms.pair_graph import factorize_pairs

UNSCORED_WEIGHT = 0.1  # in the linkage of the confident clusters, of a pair that is no candidate
CLUSTER_SIZE_EXPONENT = 0.75  # of the smaller cluster's size


def compute_pair_priorities(pairs: pd.DataFrame, mention_count: int, merge_threshold: float | None) -> Floats:
    """Return the priority of each row of `pairs`, which has two mention indices and the coarse `probability`.

    Mentions are first merged by average linkage down to `merge_threshold`, or not at all if it is None. A pair of
    the resulting clusters with the mean probability p has the uncertainty p(1 - p). That counts more for large
    clusters, and less for those with many likely partners. Its n-th most typical pair of mentions gets 1/n² of it,
    so a few representatives decide for two events of any size.
    """
    first = pairs.first_mention_index.to_numpy(np.int32)
    second = pairs.second_mention_index.to_numpy(np.int32)
    probabilities = pairs.probability.to_numpy()
    cluster_ids = _merge_mentions(mention_count, first, second, probabilities, merge_threshold).astype(np.int32)
    first_clusters, second_clusters, cluster_pair_ids = factorize_pairs(
        np.minimum(cluster_ids[first], cluster_ids[second]), np.maximum(cluster_ids[first], cluster_ids[second])
    )
    pair_counts = np.bincount(cluster_pair_ids)
    means = np.bincount(cluster_pair_ids, probabilities) / pair_counts
    uncertainties = _weight_cluster_pairs(np.bincount(cluster_ids), first_clusters, second_clusters, means)
    uncertainties *= means * (1 - means)
    del first_clusters, second_clusters

    # Two pairs are equally far from their mean. Rounding lets their order decide, and not a floating-point error.
    order = np.lexsort((np.abs(probabilities - means[cluster_pair_ids]).round(12), cluster_pair_ids))
    del means
    ranks = np.empty(len(order))
    ranks[order] = concatenate_ranges(np.ones_like(pair_counts), pair_counts + 1)
    return uncertainties[cluster_pair_ids] / ranks**2


def _merge_mentions(
    mention_count: int, first: Ints, second: Ints, probabilities: Floats, threshold: float | None
) -> Ints:
    """Return the cluster id of each mention after average linkage down to `threshold`, or without it for None."""
    if threshold is None:
        return np.arange(mention_count)
    is_needed = select_mergeable_pairs(mention_count, first, second, probabilities >= threshold)
    merges = compute_average_linkage(
        mention_count,
        first[is_needed],
        second[is_needed],
        probabilities[is_needed],
        UNSCORED_WEIGHT,
        min_score=threshold,
    )
    return cut_dendrogram(mention_count, merges, threshold)


def _weight_cluster_pairs(cluster_sizes: Ints, first_clusters: Ints, second_clusters: Ints, means: Floats) -> Floats:
    """Return a weight for each distinct pair of clusters, from their sizes and their expected numbers of partners."""
    is_cross_cluster = first_clusters != second_clusters
    partner_counts = np.ones(len(cluster_sizes))
    for clusters in (first_clusters, second_clusters):
        partner_counts += np.bincount(clusters, means * is_cross_cluster, len(cluster_sizes))
    size_weights = cluster_sizes**CLUSTER_SIZE_EXPONENT
    weights = np.where(is_cross_cluster, np.minimum(size_weights[first_clusters], size_weights[second_clusters]), 1)
    weights /= np.sqrt(partner_counts[first_clusters] * partner_counts[second_clusters])
    return weights
