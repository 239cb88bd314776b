"""Scores from stored mention embeddings. Retrieval and clustering use them, so this module does not import torch."""

import numpy as np
lazy from scipy.special import expit
lazy from torch import Tensor

from cdecr.algorithms.arrays import Floats

LOGIT_SCALE = 18
LOGIT_OFFSET = 9
MIN_SALIENCE = 0.0  # the logit above which a word is a mention, whatever the trigger detector predicts


def compute_pair_logits[Products: (Tensor, Floats)](dot_products: Products) -> Products:
    """Map the `dot_products` of mention embeddings to logits of coreference."""
    return LOGIT_SCALE * dot_products - LOGIT_OFFSET


class CentroidEstimator:
    """A `ScoreEstimator` for average linkage, so that not all pairs of a large event need to be candidates.

    The mean dot product between two clusters is that of their centroids. `embeddings` is [item, embedding_size].
    """

    def __init__(self, embeddings: Floats) -> None:
        self.centroids = embeddings.astype(np.float32)
        self.sizes = np.ones(len(embeddings), np.float32)

    def merge_clusters(self, target: int, source: int) -> None:
        """Add the items of the cluster `source` to the centroid of the cluster `target`."""
        clusters = [target, source]
        self.centroids[target] = self.sizes[clusters] @ self.centroids[clusters] / self.sizes[clusters].sum()
        self.sizes[target] += self.sizes[source]

    def estimate_scores(self, cluster: int, other_clusters: list[int]) -> list[float]:
        """Return the probability that `cluster` corefers with each of `other_clusters`."""
        return expit(compute_pair_logits(self.centroids[other_clusters] @ self.centroids[cluster])).tolist()
