"""Comparing each variant's clusters with those of the first variant."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Floats
from cdecr.data import schemas
from cdecr.data.labels import align_labels
from cdecr.data.run_layout import RunLayout
from cdecr.scoring.bootstrap import METRICS, bootstrap_difference_interval, compute_f1_scores, compute_group_counts
from stages.common.context import SCORED_SPLITS

Comparison = dict[str, dict[str, object]]  # by metric


def compare_variants(runs: Mapping[str, Sequence[RunLayout]]) -> dict[str, dict[str, Comparison]]:
    """Return the comparison by variant and split. `runs` has a run for each seed of each variant."""
    metrics: dict[str, dict[str, Comparison]] = {name: {} for name in runs}
    for split in SCORED_SPLITS:
        counts = {name: [_count_by_topic(run, split) for run in seed_runs] for name, seed_runs in runs.items()}
        reference_counts = next(iter(counts.values()))
        for name, variant_counts in counts.items():
            metrics[name][split] = _compare_counts(variant_counts, reference_counts)
    return metrics


def _count_by_topic(run: RunLayout, split: str) -> Floats:
    collection = run.read_collection(split)
    gold_clusters = align_labels(
        collection, run.read_table(schemas.LABELS, split), run.read_table(schemas.GROUPS, split)
    )
    clusters = collection.get_cluster_ids(run.read_table(schemas.CLUSTERS, split))
    mentions = collection.mentions.merge(run.read_table(schemas.GOLD_TOPICS, split), "left")
    topic_ids = pd.factorize(mentions.topic)[0]
    return compute_group_counts(gold_clusters, clusters, mentions.doc_index.to_numpy(), topic_ids)


def _compare_counts(counts: list[Floats], reference_counts: list[Floats]) -> Comparison:
    """Return for each metric its mean, each seed's value, and the difference from the reference with its interval."""
    scores = compute_f1_scores(np.sum(counts, axis=1))  # [seed, metric]
    columns = {"f1": scores.mean(0), "seeds": scores.T}
    if counts is not reference_counts:
        reference_scores = compute_f1_scores(np.sum(reference_counts, axis=1))
        columns["difference"] = scores.mean(0) - reference_scores.mean(0)
        columns["interval"] = bootstrap_difference_interval(counts, reference_counts)
    return {
        metric: {name: values[index].round(2).tolist() for name, values in columns.items()}
        for index, metric in enumerate(METRICS)
    }
