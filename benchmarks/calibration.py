"""Fit the calibration of `confidence` on the labeled dev weeks. See docs/corrections.md."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import xlog1py, xlogy

from benchmarks.news import build_raw_records, read_weeks
from cdecr.algorithms.arrays import Floats
from cdecr.config import ClusteringParams
from cdecr.data.article import Article
from cdecr.data.collection import Collection
from cdecr.inference.event_model import CLUSTERING_NAME
from cdecr.inference.presets import PRESETS, Preset
from cdecr.inference.resolver import Resolver
from cdecr.models.events.clustering.confidence import scale_logits
from cdecr.models.events.clustering.near_duplicates import assign_duplicate_ids
from cdecr.results.result import Result
from cdecr.runtime.files import write_json
from cdecr.scoring.shared_events import MIN_DOCUMENT_COUNT

KINDS = ("linked", "singleton")
BIN_COUNT = 10
MIN_SLOPE = 0.05  # a positive slope preserves the order


@click.command()
@click.argument("model", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--preset", type=click.Choice(list(PRESETS)), default="default")
@click.option("--write", is_flag=True, help="Store the fit in the model's clustering.json.")
def main(model: Path, preset: Preset, write: bool) -> None:
    """Print the calibration errors of the MODEL directory on each dev week, and the fit on all of them."""
    resolver = Resolver.load(model, preset=preset, entities=False)
    fitted_fields = {name for name, field in ClusteringParams.model_fields.items() if not field.is_required()}
    raw_params = resolver.model.clustering.model_dump(mode="json", exclude=fitted_fields)
    resolver.model = replace(resolver.model, clustering=ClusteringParams(**raw_params))
    examples = pd.concat(
        build_examples(articles, resolver.resolve(build_raw_records(articles))).assign(week=week)
        for week, articles in read_weeks("dev").items()
    )
    click.echo(run_cross_validation(examples).to_string(index=False))
    calibration = {}
    for kind in KINDS:
        calibration[f"{kind}_slope"], calibration[f"{kind}_intercept"] = fit_scaling(examples[examples.kind == kind])
    click.echo(json.dumps(calibration))
    if write:
        write_json(model / CLUSTERING_NAME, raw_params | calibration)


def build_examples(articles: Sequence[Article], result: Result) -> pd.DataFrame:
    """Return the `kind`, `confidence` and `target` of those mentions of `result` that the labels can judge.

    The labels of `articles` are complete only for events in `MIN_DOCUMENT_COUNT` articles. So a linked example is in a
    predicted event of that size, and its target is the fraction of that event's mentions in other articles that have
    its label. A singleton's target is 1 if it has no label.
    """
    labels = pd.DataFrame(
        [
            (article.id, mention.start, mention.end, mention.cluster)
            for article in articles
            for mention in article.get_mentions("event")
        ],
        columns=["doc_id", "label_start", "label_end", "label"],
    )
    collection = Collection(result.steps["documents"], result.steps["sentences"], result.steps["mentions"])
    nodes = collection.mentions[["doc_id", "mention_id"]].assign(node_id=assign_duplicate_ids(collection))
    mentions = result.event_mentions.merge(nodes)
    pairs = mentions.reset_index().merge(labels, on="doc_id")
    overlaps = pairs[(pairs.start < pairs.label_end) & (pairs.label_start < pairs.end)]
    mentions = mentions.assign(label=overlaps.groupby("index").label.first())

    def count_mentions(*columns: str) -> pd.Series:
        return mentions.groupby(["cluster_id", *columns]).doc_id.transform("size").fillna(0)

    correct_counts = count_mentions("label") - count_mentions("label", "doc_id")
    peer_counts = count_mentions() - count_mentions("doc_id")
    distinct_counts = mentions.groupby("cluster_id")[["doc_id", "node_id"]].transform("nunique")
    is_linked = (distinct_counts.doc_id >= MIN_DOCUMENT_COUNT) & (distinct_counts.node_id > 1)
    linked = mentions.assign(kind="linked", target=correct_counts / peer_counts)[is_linked]
    singletons = mentions.assign(kind="singleton", target=mentions.label.isna().astype(float))[count_mentions() == 1]
    return pd.concat([linked, singletons])[["kind", "confidence", "target"]]


def fit_scaling(examples: pd.DataFrame) -> tuple[float, float]:
    """Return the slope and intercept of `scale_logits` that minimize the cross-entropy of `examples`."""
    confidences = examples.confidence.to_numpy(float)
    targets = examples.target.to_numpy(float)

    def compute_loss(parameters: Floats) -> float:
        probabilities = scale_logits(confidences, parameters[0], parameters[1]).clip(1e-12, 1 - 1e-12)
        return -float(np.mean(xlogy(targets, probabilities) + xlog1py(1 - targets, -probabilities)))

    slope, intercept = minimize(compute_loss, [0.5, 0], bounds=[(MIN_SLOPE, None), (None, None)]).x
    return round(float(slope), 3), round(float(intercept), 3)


def compute_calibration_error(confidences: Floats, targets: Floats) -> float:
    """Return the expected calibration error of `confidences` against `targets`, over `BIN_COUNT` equal-width bins."""
    bin_indices = np.minimum(confidences * BIN_COUNT, BIN_COUNT - 1).astype(int)
    return float(np.abs(np.bincount(bin_indices, confidences - targets)).sum() / len(targets))


def run_cross_validation(examples: pd.DataFrame) -> pd.DataFrame:
    """Return the calibration error for each `kind` and `week` of `examples`: raw, and fitted on the other weeks."""
    rows = []
    for (kind, week), held_out in examples.groupby(["kind", "week"]):
        slope, intercept = fit_scaling(examples[(examples.kind == kind) & (examples.week != week)])
        confidences = held_out.confidence.to_numpy(float)
        targets = held_out.target.to_numpy(float)
        raw_error = compute_calibration_error(confidences, targets)
        calibrated_error = compute_calibration_error(scale_logits(confidences, slope, intercept), targets)
        rows.append((kind, week, len(targets), raw_error, calibrated_error))
    return pd.DataFrame(rows, columns=["kind", "week", "mentions", "raw_error", "calibrated_error"]).round(3)


if __name__ == "__main__":
    main()
