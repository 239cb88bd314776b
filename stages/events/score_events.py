"""Score dev and test, and join the gold labels to the mention indices. No other stage reads the events' test labels."""

import json
from collections import defaultdict
from typing import Any

import pandas as pd

from cdecr.data import schemas
from cdecr.data.labels import filter_rows_in_spans
from cdecr.data.run_layout import DETECTED_SPLIT
from cdecr.runtime.files import read_text, write_text
from cdecr.scoring.event_metrics import compute_event_metrics
from cdecr.scoring.groups import average_scores, score_groups
from cdecr.scoring.mention_alignment import score_mention_tables
from cdecr.scoring.mention_detection import score_detection
from stages.common.context import SCORED_SPLITS, StageContext
from stages.common.event_inputs import read_gold_clusters
from stages.common.metrics import write_metrics

Metrics = dict[str, dict[str, Any]]


def main(context: StageContext) -> None:
    metrics: Metrics = defaultdict(dict)
    for split in SCORED_SPLITS:
        for view, scores in _score_split(context, split).items():
            metrics[view][split] = scores
    if context.has_collection(DETECTED_SPLIT):
        metrics |= _score_detected_mentions(context)
    bars = [
        {"measure": f"{split} {view}", "f1": scores.get("conll", scores.get("f1"))}
        for view, scores_by_split in metrics.items()
        for split, scores in scores_by_split.items()
    ]
    write_text(context.directory / "scores.csv", pd.DataFrame(bars).to_csv(index=False))

    metrics["coherence_accuracy"]["dev"] = json.loads(read_text(context.directory / "coherence_scores.json"))
    clustering = json.loads(read_text(context.clustering_path))
    metrics["clustering"] = {name: clustering[name] for name in ("coarse_weight", "method", "threshold")}
    for file_name in ("entity_scores.json", "argument_scores.json"):
        metrics |= json.loads(read_text(context.directory / file_name))
    headline = metrics.pop("headline")
    write_metrics(context, headline | metrics)
    for split in context.all_splits:
        _write_mention_labels(context, split)


def _score_split(context: StageContext, split: str) -> Metrics:
    """Return the scores by view. A split of several groups has a view for each, and their mean as its headline."""
    key = context.read_table(schemas.LABELS, split)
    response = context.read_table(schemas.CLUSTERS, split)
    baseline = context.read_table(schemas.BASELINE_CLUSTERS, split)
    collection = context.read_collection(split)
    groups = context.read_table(schemas.GROUPS, split)
    if not (groups.group.any() or groups.needs_detection.any()):
        topics = collection.mentions.merge(context.read_table(schemas.SUBTOPICS, split))
        topic_clusters = topics.rename(columns={"topic": "cluster_id"})
        return compute_event_metrics(key, response, baseline, topic_clusters, context.params.generic_cluster)
    group_scores = score_groups(collection, groups, key, response)
    baseline_scores = score_groups(collection, groups, key, baseline)
    return {
        "headline": average_scores(list(group_scores.values())),
        "lemma_baseline": average_scores(list(baseline_scores.values())),
        **{name: scores.to_percentages() for name, scores in group_scores.items()},
    }


def _score_detected_mentions(context: StageContext) -> Metrics:
    """Score detection and coreference of detected mentions, within the spans in which every event is annotated."""
    key = context.read_table(schemas.LABELS, "test")
    response = context.read_table(schemas.CLUSTERS, DETECTED_SPLIT)
    spans = context.read_table(schemas.ANNOTATED_SPANS, "test")
    coreference = score_mention_tables(filter_rows_in_spans(key, spans), filter_rows_in_spans(response, spans))
    return {
        "detected_mentions": {"test": coreference.to_percentages()},
        "detection": {
            "dev": json.loads(read_text(context.directory / "detection_scores.json")),
            "test": score_detection(key, response, spans).to_percentages(),
        },
    }


def _write_mention_labels(context: StageContext, split: str) -> None:
    cluster_ids = pd.Series(context.read_table(schemas.LABELS, split).cluster_id.unique())
    gold_cluster_ids = cluster_ids.reindex(read_gold_clusters(context, split)).array  # null where unlabeled
    mentions = context.read_table(schemas.MENTIONS, split)
    context.write_table(schemas.MENTION_LABELS, split, mentions.assign(gold_cluster_id=gold_cluster_ids))
