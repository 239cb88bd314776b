"""The inputs of the Python API: articles, records, strings, `Doc`s and DataFrames, read like a file's rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
lazy from spacy.tokens import Doc

from cdecr.data.article import Article
from cdecr.data.dates import DATE_ORDERS, DateOrder
from cdecr.errors import InputError
from cdecr.io.column_names import find_column
from cdecr.io.input_file import InputOptions
from cdecr.io.records import ARTICLE_FIELDS, check_unique_ids, make_article
from cdecr.io.spacy_docs import build_token_spans, is_spacy_doc
from cdecr.io.tabular.conversion import convert_rows
from cdecr.io.tabular.fields import TableSource
from cdecr.io.tabular.html_cells import extract_html_articles
from cdecr.io.tabular.rows import Record, TableRows

type ArticleInput = Iterable[Article | Mapping[str, object] | str | Doc] | pd.DataFrame

_COLUMN_OPTIONS = ("id", "text", "title", "date", "source")  # the fields of `InputOptions` that are column names


def parse_articles(items: ArticleInput, date_order: DateOrder | None = None) -> list[Article]:
    """Return the articles that `parse_input` finds in `items` with `date_order` and detected columns."""
    articles, _ = parse_input(items, InputOptions(date_order=date_order))
    return articles


def parse_input(items: ArticleInput, options: InputOptions) -> tuple[list[Article], list[Doc | None]]:
    """Convert `items` into articles with unique ids. An item without an id gets its 1-based position as the id.

    Args:
        items: A DataFrame, or an iterable of articles, records, strings and spaCy's `Doc`s.
        options: The column names and `date_order`.

    Returns:
        An article for each item, and the `Doc` that is that item or its text, or None.
    """
    if options.date_order is not None and options.date_order not in DATE_ORDERS:
        raise InputError(f"Unknown date_order {options.date_order!r}. Choose one of {', '.join(DATE_ORDERS)}.")
    for field in _COLUMN_OPTIONS:
        if not isinstance(name := getattr(options, field), str | None):
            raise InputError(f"{field}_column has type {type(name).__name__}. Pass the column's name as a str.")
    source = TableSource("The input", options)
    if isinstance(items, pd.DataFrame):
        return _parse_items(_convert_frame_to_records(items), "row", source)
    if isinstance(items, str | bytes | Mapping | Article) or is_spacy_doc(items) or not isinstance(items, Iterable):
        raise InputError(
            f"Got a single {type(items).__name__}. Pass a list of texts, records or articles, or a DataFrame."
        )
    return _parse_items(items, "item", source)


def _convert_frame_to_records(frame: pd.DataFrame) -> list[Record]:
    """Return the rows of `frame`. Its index is included if a level has a name that no column has."""
    if set(frame.index.names) - {None, *frame.columns}:
        frame = frame.reset_index(allow_duplicates=True)
    if frame.columns.has_duplicates:
        duplicate_name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are named {duplicate_name}. Rename one of them.")
    return frame.to_dict("records")


def _parse_items(
    items: Iterable[object], location_unit: str, source: TableSource
) -> tuple[list[Article], list[Doc | None]]:
    """Convert `items`. The records among them form one table, so that each date is evidence for the others."""
    spacy_docs: dict[str, Doc | None] = {}  # by location, for every item
    articles: dict[str, Article] = {}
    records: dict[str, Record] = {}
    default_ids = []
    for position, item in enumerate(items, 1):
        location = f"{location_unit} {position}"
        if isinstance(item, Mapping):
            record = _normalize_keys(item, location, source.options)
            text_key = find_column(list(record), source.options.text or "text", location)
            records[location], spacy_docs[location] = _extract_spacy_doc(record, text_key)
            default_ids.append(str(position))
        elif isinstance(item, str) or is_spacy_doc(item):
            fields, spacy_docs[location] = _extract_spacy_doc({"id": position, "text": item}, "text")
            articles[location] = make_article(location, fields | {"has_generated_id": True}, {})
        elif isinstance(item, Article):
            articles[location] = item
            spacy_docs[location] = None
        else:
            raise InputError(f"{location} has type {type(item).__name__}. Pass a str, a mapping, an Article or a Doc.")
    if records:
        articles.update(convert_rows(TableRows.from_records(records), default_ids, source))
    elif articles and (
        parameters := [f"{field}_column" for field in _COLUMN_OPTIONS if getattr(source.options, field)]
    ):
        raise InputError(f"The input has no columns. Pass records or a DataFrame, or omit {', '.join(parameters)}.")
    located_articles = extract_html_articles([(location, articles[location]) for location in spacy_docs], source.name)
    return check_unique_ids(located_articles), list(spacy_docs.values())


def _normalize_keys(item: Mapping[Any, object], location: str, options: InputOptions) -> Record:
    """Return `item` with string keys. Those of `ARTICLE_FIELDS` get one spelling, unless `options` names a column."""
    names = list(map(str, item))
    default_fields = [field for field in ARTICLE_FIELDS if not getattr(options, field, None)]
    fields_by_name = {find_column(names, field, location): field for field in default_fields}
    return {fields_by_name.get(str(key), str(key)): value for key, value in item.items()}


def _extract_spacy_doc(record: Record, text_key: str | None) -> tuple[Record, Doc | None]:
    """If `record[text_key]` is a `Doc`, return `record` with its text and tokens instead, and the `Doc`."""
    if text_key is None or not is_spacy_doc(doc := record[text_key]):
        return record, None
    return record | {text_key: doc.text, "token_spans": build_token_spans(doc)}, doc
