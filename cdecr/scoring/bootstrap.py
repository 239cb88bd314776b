"""A paired bootstrap of the difference between two systems, over groups of documents and over seeds.

Each metric's numerators and denominators are distributed over the mentions and summed by group. So a resample costs one
matrix product, and a cluster that crosses groups still counts.
"""

from collections.abc import Sequence

import numpy as np

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.scoring.coreference import match_response_clusters

METRICS = ("muc", "b3", "ceafe", "cross_document_pairs", "conll")
RESAMPLE_COUNT = 10_000
CONFIDENCE_LEVEL = 0.95


def compute_group_counts(key: Ints, response: Ints, doc_indices: Ints, group_ids: Ints) -> Floats:
    """Return [group, metric, 4]: the numerator and denominator of recall, then those of precision.

    `key`, `response`, `doc_indices` and `group_ids` have one value for each mention, and no mention is `ABSENT`.
    """
    overlap_sizes = _count_equal_rows(key, response)
    key_sizes = _count_equal_rows(key)
    response_sizes = _count_equal_rows(response)
    is_aligned = match_response_clusters(key, response) == response
    ceaf_similarities = is_aligned * 2 / (key_sizes + response_sizes)
    correct_links = overlap_sizes - _count_equal_rows(key, response, doc_indices)
    key_links = key_sizes - _count_equal_rows(key, doc_indices)
    response_links = response_sizes - _count_equal_rows(response, doc_indices)
    ones = np.ones(len(key))
    contributions = np.array(  # [metric, 4, mention]
        [
            [1 - 1 / overlap_sizes, 1 - 1 / key_sizes, 1 - 1 / overlap_sizes, 1 - 1 / response_sizes],
            [overlap_sizes / key_sizes, ones, overlap_sizes / response_sizes, ones],
            [ceaf_similarities, 1 / key_sizes, ceaf_similarities, 1 / response_sizes],
            [correct_links, key_links, correct_links, response_links],
        ]
    )
    counts = np.zeros((group_ids.max() + 1, 4, 4))
    np.add.at(counts, group_ids, np.moveaxis(contributions, 2, 0))
    return counts


def _count_equal_rows(*columns: Ints) -> Ints:
    """Return for each row the number of rows, including itself, that equal it in all `columns`."""
    _, inverse, counts = np.unique(np.stack(columns, 1), axis=0, return_inverse=True, return_counts=True)
    return counts[inverse.ravel()]


def compute_f1_scores(counts: Floats) -> Floats:
    """Map `counts` [..., metric, 4], summed over groups, to the F1 in percent of each of `METRICS`."""
    recall, precision = np.moveaxis(counts[..., ::2] / counts[..., 1::2].clip(1e-12), -1, 0)
    scores = 200 * recall * precision / (recall + precision).clip(1e-12)
    conll = scores[..., :3].mean(-1, keepdims=True)
    return np.concatenate([scores, conll], -1)


def bootstrap_difference_interval(first_counts: Sequence[Floats], second_counts: Sequence[Floats]) -> Floats:
    """Return the confidence interval [metric, 2] of the first system's mean F1 minus the second's.

    `first_counts` and `second_counts` hold the `compute_group_counts` of each seed. A resample takes the same groups
    for both systems, and the seeds of each system independently.
    """
    rng = np.random.default_rng(0)
    group_count = len(first_counts[0])
    group_weights = rng.multinomial(group_count, np.full(group_count, 1 / group_count), RESAMPLE_COUNT)

    def sample_mean_scores(seed_counts: Sequence[Floats]) -> Floats:
        scores = np.array([compute_f1_scores(np.tensordot(group_weights, counts, 1)) for counts in seed_counts])
        sampled_seeds = rng.integers(len(seed_counts), size=(len(seed_counts), RESAMPLE_COUNT))
        return scores[sampled_seeds, np.arange(RESAMPLE_COUNT)].mean(0)

    differences = sample_mean_scores(first_counts) - sample_mean_scores(second_counts)
    return np.quantile(differences, [(1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2], axis=0).T
