"""A model's scores on the labeled news weeks, through `cdecr resolve` on raw text. See docs/results.md."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click
import pandas as pd

from benchmarks.processes import Record, build_model_options, resolve_records
from cdecr.data.article import Article
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.news import read_news_articles
from cdecr.scoring.shared_events import score_shared_events
from stages.common.locations import DOWNLOAD_DIRECTORY
from stages.common.params import read_corpus_params


@click.command()
@click.option("--model", help="A model directory.  [default: the pretrained model]")
@click.option("--preset", default="default")
@click.option("--threshold", type=float, help="Passed to cdecr resolve.")
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option(
    "--background",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="JSON Lines of further articles, which are resolved with each week and are not scored.",
)
@click.argument("names", nargs=-1)
def main(
    model: str | None, preset: str, threshold: float | None, split: str, background: Path | None, names: tuple[str, ...]
) -> None:
    """Print a line of JSON for each week of the split, or for the weeks NAMES."""
    options = build_model_options(model, preset)
    if threshold is not None:
        options += ["--threshold", str(threshold)]
    background_records = []
    if background:
        background_records = [json.loads(line) for line in background.read_text(encoding="utf-8").splitlines()]
    for week_name, articles in read_weeks(split).items():
        if names and week_name not in names:
            continue
        mentions, usage = resolve_records([*build_raw_records(articles), *background_records], *options)
        print(json.dumps({"week": week_name, **score_week(articles, mentions), **asdict(usage)}), flush=True)


def read_weeks(split: str) -> dict[str, list[Article]]:
    """Return the labeled articles of each week of `split`, by its name."""
    return read_news_articles(CorpusDownloader(read_corpus_params("news").source, DOWNLOAD_DIRECTORY))[split]


def build_raw_records(articles: Sequence[Article]) -> list[Record]:
    """Return `articles` as input records without their mentions."""
    return [article.model_dump(include={"id", "text", "title", "date"}) for article in articles]


def score_week(articles: Sequence[Article], mentions: pd.DataFrame) -> dict[str, float]:
    """Score the predicted `mentions` that are in the labeled `articles`. All values are in percent."""
    rows = [
        (article.id, mention.start, mention.end, mention.cluster)
        for article in articles
        for mention in article.get_mentions("event")
    ]
    key = pd.DataFrame(rows, columns=["doc_id", "start", "end", "cluster_id"])
    response = mentions[mentions.doc_id.isin([article.id for article in articles])]
    scores = score_shared_events(key, response)
    fractions = {
        "conll": scores.conll,
        "b3_recall": scores.b3.recall,
        "b3_precision": scores.b3.precision,
        "two_article_conll": score_shared_events(key, response, (2, 2)).conll,
        "largest_event_coverage": _compute_largest_event_coverage(key, response),
    }
    return {name: round(100 * float(value), 2) for name, value in fractions.items()}


def _compute_largest_event_coverage(key: pd.DataFrame, response: pd.DataFrame) -> float:
    """Return the highest fraction of the documents of the largest event in `key` that one `response` cluster covers."""
    largest_event = key[key.cluster_id == key.groupby("cluster_id").doc_id.nunique().idxmax()]
    pairs = largest_event.merge(response, on="doc_id", suffixes=("_key", ""))
    overlapping_pairs = pairs[(pairs.start < pairs.end_key) & (pairs.start_key < pairs.end)]
    return overlapping_pairs.groupby("cluster_id").doc_id.nunique().max() / largest_event.doc_id.nunique()


if __name__ == "__main__":
    main()
