"""Event dates on ECB+ with gold mentions, against X-AMR's. docs/dates.md defines the match."""

import datetime
from collections.abc import Mapping
from pathlib import Path

import click
import pandas as pd

from cdecr.data.collection import Collection
from cdecr.data.labels import build_label_table
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.ecb import read_ecb
from cdecr.io.corpora.xamr import DateLabels, read_xamr_dates
from cdecr.models.events.dates.dating import find_publication_dates, infer_event_dates, infer_mention_dates
from cdecr.models.events.dates.expressions import find_expressions
from cdecr.models.events.dates.intervals import DateInterval
from cdecr.models.events.dates.resolution import Tense, resolve_expression
from cdecr.models.events.lemma_baseline import cluster_by_lemma, tune_lemma_baseline
from cdecr.models.subtopics import DocumentTfidf
from cdecr.runtime.files import write_json
from stages.common.locations import DOWNLOAD_DIRECTORY
from stages.common.params import read_corpus_params

MANIFEST_PATH = Path("data/corpora/xamr.json")
METRICS_PATH = Path("metrics/ecb-dates.json")
MISSING_LABELS = ("", "UNKNOWN", "NA")


@click.command()
def main() -> None:
    """Write the scores of dev and test to metrics/ecb-dates.json."""
    params = read_corpus_params("ecb")
    documents = read_ecb(CorpusDownloader(params.source, DOWNLOAD_DIRECTORY))
    labels = read_xamr_dates(CorpusDownloader(MANIFEST_PATH, DOWNLOAD_DIRECTORY))
    collections = {split: Collection.from_documents(documents[split]) for split in ("dev", "test")}
    dev_cluster_ids = collections["dev"].get_cluster_ids(build_label_table(documents["dev"]))
    config = tune_lemma_baseline(collections["dev"], dev_cluster_ids, params.subtopics, params.lemma_baseline)
    metrics = {}
    for split, collection in collections.items():
        clusters = cluster_by_lemma(collection, DocumentTfidf.from_collection(collection), config)
        metrics[split] = score_split(collection, clusters.cluster_id, labels[split])
    write_json(METRICS_PATH, metrics)
    print(f"Wrote {METRICS_PATH}.")


def score_split(collection: Collection, cluster_ids: pd.Series, labels: DateLabels) -> dict[str, object]:
    """Score the mentions that `labels` covers: with the dates of their events in `cluster_ids`, and with their own."""
    keys = zip(collection.mentions.doc_id, collection.mentions.mention_id, strict=True)
    gold_intervals = {index: parse_label(labels[key]) for index, key in enumerate(keys) if key in labels}
    event_intervals = infer_event_dates(collection, enumerate(cluster_ids))
    propagated_intervals = {
        index: event_intervals[event_id] for index, event_id in enumerate(cluster_ids) if event_id in event_intervals
    }
    publication_dates = find_publication_dates(collection, collection.documents.index.to_numpy())
    return {
        "documents": len(collection.documents),
        "documents_with_dateline": sum(date is not None for date in publication_dates.values()),
        "labeled_mentions": len(gold_intervals),
        "gold_dates": sum(interval is not None for interval in gold_intervals.values()),
        "events": score_intervals(propagated_intervals, gold_intervals),
        "mentions": score_intervals(infer_mention_dates(collection), gold_intervals),
    }


def parse_label(label: str) -> DateInterval | None:
    """Return the interval of an `argT` such as "9 May 2013" or "1972-1974", or None if `label` gives none.

    Raises:
        ValueError: If `label` is not one date or range with a year.
    """
    if label in MISSING_LABELS or label.startswith("AFTER "):
        return None
    if "/" in label:
        return DateInterval.from_day(datetime.date.strptime(label, "%m/%d/%Y"))
    parts = label.split("-")
    expressions = [*find_expressions(part) for part in parts]
    intervals = [resolve_expression(expression, None, Tense.UNKNOWN) for expression in expressions]
    if len(intervals) != len(parts) or intervals[0] is None or intervals[-1] is None:
        raise ValueError(f"argT={label!r} is not a date with a year, or a range of such dates")
    return intervals[0] if len(parts) == 1 else DateInterval(intervals[0].start, intervals[-1].end, "period")


def score_intervals(
    predicted: Mapping[int, DateInterval], gold: Mapping[int, DateInterval | None]
) -> dict[str, float | None]:
    """Return counts and percentages. Both arguments are by mention, and None in `gold` is a label without a date."""
    given_indices = [index for index in predicted if index in gold]
    pairs = [(predicted[index], expected) for index in given_indices if (expected := gold[index]) is not None]
    match_count = sum(is_match(actual, expected) for actual, expected in pairs)
    day_pairs = [(actual, expected) for actual, expected in pairs if actual.precision == expected.precision == "day"]
    day_errors = [abs(actual.start - expected.start) for actual, expected in day_pairs]
    gold_count = sum(interval is not None for interval in gold.values())
    return {
        "given": len(given_indices),
        "compared": len(pairs),
        "matched": match_count,
        "match_percent": _compute_percent(match_count, len(pairs)),
        "match_percent_of_given": _compute_percent(match_count, len(given_indices)),
        "coverage_percent": _compute_percent(len(pairs), gold_count),
        "compared_days": len(day_pairs),
        "same_day_percent": _compute_percent(day_errors.count(datetime.timedelta()), len(day_pairs)),
        "within_one_day_percent": _compute_percent(sum(error.days <= 1 for error in day_errors), len(day_pairs)),
    }


def is_match(actual: DateInterval, expected: DateInterval) -> bool:
    """Return whether `actual` and `expected` agree at the coarser one's precision: one contains the other."""
    return actual.contains(expected) or expected.contains(actual)


def _compute_percent(count: int, total_count: int) -> float | None:
    return round(100 * count / total_count, 2) if total_count else None


if __name__ == "__main__":
    main()
