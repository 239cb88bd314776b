"""Targets, weights and sampling of training pairs. These read gold labels, so they never apply to test data.

In this module, `gold_clusters` has the gold cluster id of each mention, or `UNLABELED`.
"""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Floats, Ints
from cdecr.algorithms.lexical import extract_content_lemmas, get_head_lemma
from cdecr.data.collection import Collection
from cdecr.data.labels import UNLABELED, assign_singleton_ids
from cdecr.data.schemas import PAIR_COLUMNS

MIN_SENTENCE_JACCARD = 0.05
UNLABELED_PAIR_WEIGHT = 0.5  # of two unlabeled mentions as a negative, since the labels may have missed their event


def compute_pair_targets(pairs: pd.DataFrame, gold_clusters: Ints) -> Bools:
    """Return whether the mentions of each row of `pairs` have the same labeled cluster in `gold_clusters`."""
    first_clusters = gold_clusters[pairs.first_mention_index]
    second_clusters = gold_clusters[pairs.second_mention_index]
    return (first_clusters == second_clusters) & (first_clusters != UNLABELED)


def compute_pair_weights(pairs: pd.DataFrame, gold_clusters: Ints, cluster_size_exponent: float) -> Floats:
    """Return the loss weight of each row of `pairs`. The weights have the mean 1.

    A weight is proportional to the product of the two cluster sizes to the power `-cluster_size_exponent`, because
    a large cluster contributes most of the pairs but counts as only one event.
    """
    first = pairs.first_mention_index.to_numpy()
    second = pairs.second_mention_index.to_numpy()
    cluster_ids = assign_singleton_ids(gold_clusters)
    cluster_sizes = np.bincount(cluster_ids)[cluster_ids].astype(np.float32)
    weights = (cluster_sizes[first] * cluster_sizes[second]) ** -cluster_size_exponent
    is_unlabeled = gold_clusters == UNLABELED
    weights[is_unlabeled[first] & is_unlabeled[second]] *= UNLABELED_PAIR_WEIGHT
    return weights / weights.mean()


def sample_pairs_by_lemma(collection: Collection, pairs: pd.DataFrame, gold_clusters: Ints) -> pd.DataFrame:
    """Return the rows of `pairs` that the lemma heuristic of Ahmed et al. 2023 accepts, coreferent or not.

    The two head lemmas must be equal, or corefer in some row of `pairs`. The content lemmas of the two sentences
    must have a Jaccard similarity above `MIN_SENTENCE_JACCARD`.
    """
    lemma_ids = pd.factorize(collection.mentions.text.map(get_head_lemma))[0]
    first_lemmas = lemma_ids[pairs.first_mention_index]
    second_lemmas = lemma_ids[pairs.second_mention_index]
    lemma_pair_ids = np.minimum(first_lemmas, second_lemmas) * len(lemma_ids) + np.maximum(first_lemmas, second_lemmas)
    coreferent_lemma_pair_ids = lemma_pair_ids[compute_pair_targets(pairs, gold_clusters)]
    matching_pairs = pairs[(first_lemmas == second_lemmas) | np.isin(lemma_pair_ids, coreferent_lemma_pair_ids)]

    sentence_texts = collection.sentence_texts
    words = [set(extract_content_lemmas(sentence_texts[index])) for index in collection.mentions.sentence_index]
    similarities = [
        len(words[first] & words[second]) / max(len(words[first] | words[second]), 1)
        for first, second in matching_pairs[PAIR_COLUMNS].to_numpy().tolist()
    ]
    return matching_pairs[np.array(similarities) > MIN_SENTENCE_JACCARD].reset_index(drop=True)
