"""Conversion between articles and the cells of a table."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from cdecr.data.article import Article
from cdecr.data.dates import parse_date
from cdecr.errors import InputError, format_validation_error

# A text cell stores these as JSON.
JSON_FIELDS = ("mentions", "token_spans", "discourse_tree", "sentence_annotations")
ARTICLE_FIELDS = ("id", "text", "title", "date", *JSON_FIELDS)
_RESERVED_COLUMNS = ("doc_id", "story_id", "title", "date", "text")

type LocatedArticle = tuple[str, Article]  # the location in the input, such as `news.csv, row 2`, and the article


def make_article(location: str, fields: Mapping[str, object], columns: Mapping[str, object]) -> Article:
    """Build an article from table cells, which may have numbers as ids, timestamps as dates and NaN as None.

    Args:
        location: The prefix of error messages, such as `news.csv, row 2`.
        fields: The values of `ARTICLE_FIELDS`, and any `source` and `has_generated_id`, by name.
        columns: The values of all other columns, by name.
    """
    values = {name: to_builtin(value) for name, value in fields.items()}
    for name in ("id", "text", "title"):
        values[name] = convert_number_to_string(values.get(name))
    if values["id"] is None or not str(values["id"]).strip():
        raise InputError(f"{location}: the id is empty. Set a non-empty id.")
    if values["text"] is None:
        values["text"] = ""
    values["title"] = values["title"] or None
    try:
        values["date"] = parse_date(values.get("date"))
    except ValueError as error:
        raise InputError(f"{location}: {error}.") from error
    if isinstance(values.get("mentions"), list):
        values["mentions"] = [_normalize_mention_record(mention) for mention in values["mentions"]]
    try:
        return Article(**values, columns={name: to_builtin(value) for name, value in columns.items()})
    except ValidationError as error:
        cause = " ".join(format_validation_error(error).split())[:300]
        raise InputError(f"{location}: {cause}. Correct it.") from error


def check_unique_ids(located_articles: Iterable[LocatedArticle]) -> list[Article]:
    """Return the articles of `located_articles`. A duplicate id raises an `InputError` with both locations."""
    articles = []
    locations_by_id: dict[str, str] = {}
    for location, article in located_articles:
        if article.id in locations_by_id:
            raise InputError(
                f"{location}: duplicate id {article.id!r}, also at {locations_by_id[article.id]}. Change one of them."
            )
        locations_by_id[article.id] = location
        articles.append(article)
    return articles


def build_article_table(articles: Sequence[Article]) -> pd.DataFrame:
    """Return a table of `articles` with `doc_id`, `title`, `date`, `text` and the user's columns.

    A user's column whose name is reserved gets the prefix `input_`, repeatedly until the name is unique.
    """
    table = {
        "doc_id": pd.Series([article.id for article in articles], dtype="str"),
        "title": pd.Series([article.title for article in articles], dtype="str"),
        "date": pd.Series([article.date for article in articles], dtype=object),
        "text": pd.Series([article.text for article in articles], dtype="str"),
    }
    user_rows = [article.get_columns() for article in articles]
    input_names = dict.fromkeys(*row for row in user_rows)
    for input_name in input_names:
        output_name = input_name
        while (
            output_name.casefold() in _RESERVED_COLUMNS
            or output_name in table
            or (output_name != input_name and output_name in input_names)
        ):
            output_name = f"input_{output_name}"
        cells = pd.Series([row.get(input_name) for row in user_rows], dtype=object)
        # With a missing value, dtype inference would convert integers to floats.
        table[output_name] = cells if cells.isna().any() else cells.infer_objects()
    return pd.DataFrame(table)


def to_builtin(value: object) -> Any:
    """Convert a NumPy value to its built-in type, and a missing value (NaN, NaT, NA) to None."""
    if isinstance(value, np.ndarray | np.number | np.bool_):
        value = value.tolist()
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value


def convert_number_to_string(value: object) -> object:
    """Return a number as a string, with 7.0 as `7`. Any other `value` is returned unchanged."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Number) and not isinstance(value, bool):
        return str(value)
    return value


def _normalize_mention_record(record: object) -> object:
    """Drop the missing values of a mention's `record`, and convert a numeric `id` or `cluster` to a string."""
    if not isinstance(record, Mapping):
        return record
    normalized_record = {}
    for name, cell in record.items():
        value = to_builtin(cell)
        if value is not None:
            normalized_record[name] = convert_number_to_string(value) if name in ("id", "cluster") else value
    return normalized_record
