"""Updating a result with new articles, corrections or another threshold."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.errors import ConfigError
from cdecr.inference.assembly import assemble_result
from cdecr.inference.incremental.new_articles import assign_article_ids
from cdecr.inference.incremental.restoration import has_reusable_scores, restore_articles, restore_scored_collection
from cdecr.inference.scored_collection import ScoredCollection
from cdecr.io.corrections import read_corrections
from cdecr.io.result_manifest import read_manifest
from cdecr.results.result import Result
from cdecr.results.storage import read_result
from cdecr.results.transaction import lock_result_directory
from cdecr.runtime.warning_log import collect_warnings

CORRECTIONS_NAME = "corrections.csv"

type CorrectionsInput = str | PathLike[str] | pd.DataFrame | None
# Takes the stored scores if they are reusable, the stored articles and the new ones. Returns the scores of all those
# articles, and whether they extend the stored scores.
type ArticleScorer = Callable[
    [ScoredCollection | None, Sequence[Article], Sequence[Article]], tuple[ScoredCollection, bool]
]


@contextmanager
def open_stored_result(directory: Path) -> Iterator[Result]:
    """Yield the result in `directory` with its `steps`, and hold the lock of `directory` meanwhile."""
    if not read_manifest(directory).files:
        read_result(directory)  # without a result, this fails before a lock file is created
    with lock_result_directory(directory):
        yield read_result(directory, include_steps=True)


def update_result(
    previous: Result,
    articles: Sequence[Article],
    score_articles: ArticleScorer,
    corrections: pd.DataFrame,
    threshold: float | None,
) -> tuple[Result, list[str]]:
    """Return `previous` with `articles` added, and the id of each of them in it.

    Args:
        previous: A result with its `steps`, if it has any.
        score_articles: Is called only if an article is new, or if the scores of `previous` are not reusable.
        threshold: None keeps that of `previous`, unless all articles are scored again.
    """
    check_threshold(threshold)
    with collect_warnings() as warnings:
        stored = restore_scored_collection(previous) if has_reusable_scores(previous) else None
        stored_articles = restore_articles(previous) if stored is None else stored.articles
        articles = assign_article_ids(stored_articles, articles)
        stored_ids = {article.id for article in stored_articles}
        new_articles = [article for article in articles if article.id not in stored_ids]
        if stored is None or new_articles:
            scored, is_extension = score_articles(stored, stored_articles, new_articles)
        else:
            scored, is_extension = stored, True
        result = assemble_result(scored, corrections, threshold, previous, extends_previous=is_extension)
    return replace(result, notes=warnings), [article.id for article in articles]


def select_corrections(corrections: CorrectionsInput, previous: Result | None, directory: Path | None) -> pd.DataFrame:
    """Read `corrections`. The default is the file `CORRECTIONS_NAME` in `directory`, or else those of `previous`."""
    if corrections is not None:
        return read_corrections(corrections)
    if directory is not None and (directory / CORRECTIONS_NAME).exists():
        return read_corrections(directory / CORRECTIONS_NAME)
    empty_corrections = schemas.APPLIED_CORRECTIONS.build_frame()
    return read_corrections(empty_corrections if previous is None else previous.applied_corrections)


def check_threshold(threshold: float | None) -> None:
    """Raise `ConfigError` unless `threshold` is None or a probability."""
    if threshold is not None and not 0 < threshold < 1:
        raise ConfigError(f"threshold is {threshold}; expected 0 < threshold < 1.")
