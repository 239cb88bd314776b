"""The confidence of each clustered mention, and its calibration."""

import numpy as np
import pandas as pd
lazy from scipy.special import expit, logit

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.config import ClusteringParams

MIN_PROBABILITY = 1e-4  # bounds the logit of a raw confidence of 0 or 1


def compute_confidences(edges: pd.DataFrame, cluster_ids: Ints, is_detected: Bools, params: ClusteringParams) -> Floats:
    """Return each node's mean probability with the rest of its cluster, or for a singleton 1 minus its maximum.

    Args:
        edges: A result of `MentionGraph.build_edges`.
        cluster_ids: The cluster of each node.
        is_detected: Whether each node has a detected mention. The calibration in `params` is fitted on such nodes, and
            applies only to them.
    """
    node_count = len(cluster_ids)
    first_nodes = edges.first_node.to_numpy()
    second_nodes = edges.second_node.to_numpy()
    probabilities = edges.probability.to_numpy()
    is_within_cluster = cluster_ids[first_nodes] == cluster_ids[second_nodes]
    probability_sums = np.zeros(node_count)
    scored_counts = np.zeros(node_count)
    max_probabilities = np.zeros(node_count)
    for nodes in (first_nodes, second_nodes):
        probability_sums += np.bincount(nodes[is_within_cluster], probabilities[is_within_cluster], node_count)
        scored_counts += np.bincount(nodes[is_within_cluster], minlength=node_count)
        np.maximum.at(max_probabilities, nodes, probabilities)
    peer_counts = np.bincount(cluster_ids)[cluster_ids] - 1
    total_weights = scored_counts + params.unscored_weight * (peer_counts - scored_counts)
    confidences = np.where(peer_counts > 0, probability_sums / total_weights.clip(1), 1 - max_probabilities)

    is_linked = is_detected & (peer_counts > 0)
    is_singleton = is_detected & (peer_counts == 0)
    confidences[is_linked] = scale_logits(confidences[is_linked], params.linked_slope, params.linked_intercept)
    confidences[is_singleton] = scale_logits(
        confidences[is_singleton], params.singleton_slope, params.singleton_intercept
    )
    return confidences


def scale_logits(probabilities: Floats, slope: float, intercept: float) -> Floats:
    """Return `expit(slope * logit(probabilities) + intercept)` (Platt scaling). The identity is exact."""
    if (slope, intercept) == (1, 0):
        return probabilities
    logits: Floats = logit(probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY))
    return expit(slope * logits + intercept)
