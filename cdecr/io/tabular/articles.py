"""Readers and writers of tables with one article per row."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cdecr.data.article import Article
from cdecr.errors import InputError
from cdecr.io.column_names import find_column, normalize_column_name
from cdecr.io.input_file import InputFile
from cdecr.io.records import ARTICLE_FIELDS, LocatedArticle, check_unique_ids
from cdecr.io.tabular.conversion import convert_rows
from cdecr.io.tabular.fields import TableSource
from cdecr.io.tabular.html_cells import extract_html_articles
from cdecr.io.tabular.rows import Record, TableRows, read_jsonl_rows, read_rows

# Matches at the start of a cell that a spreadsheet would evaluate as a formula, unless an apostrophe escapes it.
FORMULA_PATTERN = r"\A(?=[\t\r]|\s*[-=+@])"
# The column of an exported CSV that lists the 1-based positions of the escaped cells, for an exact round trip.
ESCAPED_CELLS_COLUMN = "cells_with_apostrophe"


def read_article_table(file: InputFile) -> Iterator[LocatedArticle]:
    """Read one article from each row of `file`, which has one of `TABLE_SUFFIXES`."""
    requested_columns = TableSource.from_file(file).requested_columns
    expected_columns = [name or field for field, name in requested_columns.items()]
    return parse_article_rows(file, read_rows(file, expected_columns))


def read_located_jsonl(path: Path) -> list[LocatedArticle]:
    """Read the JSON Lines file at `path`, in which every record needs a `text` and a unique `id`.

    Returns:
        Each article with its location, `PATH, line N`. Keys that are not article fields are in `Article.columns`.
    """
    file = InputFile.from_path(path)
    rows = read_jsonl_rows(file)
    for location, record in rows.rows_by_location.items():
        for field in ("id", "text"):
            name = find_column(list(record), field, location)
            if name is None or (field == "id" and record[name] is None):
                raise InputError(f"{location}: missing key {field!r}. Add it, or remove the line.")
    located_articles = list(parse_article_rows(file, rows))
    check_unique_ids(located_articles)
    return located_articles


def parse_article_rows(file: InputFile, rows: TableRows) -> Iterator[LocatedArticle]:
    """Convert the `rows` of `file` into articles. The id of a row without one is its 1-based position."""
    if not rows.column_names and not rows.rows_by_location:
        return
    source = TableSource.from_file(file, rows.is_single_object)
    records = {location: _restore_escaped_cells(row) for location, row in rows.rows_by_location.items()}
    default_ids = [f"{file.id_prefix}{position}" for position in range(1, len(records) + 1)]
    if rows.is_single_object:
        default_ids = [file.name]
    located_articles = convert_rows(TableRows(rows.column_names, records), default_ids, source)
    yield from extract_html_articles(located_articles, source.name)


def serialize_jsonl(articles: Sequence[Article]) -> str:
    """Return `articles` as JSON Lines."""
    return "".join(f"{_dump_json(_to_record(article))}\n" for article in articles)


def serialize_csv(articles: Sequence[Article]) -> str:
    """Return `articles` as CSV with escaped formulas, and with the byte-order mark that Excel needs for UTF-8."""
    records = [_to_record(article) for article in articles]
    column_names = list(dict.fromkeys(["id", "text", *(*record for record in records)]))
    rows = [[_format_cell(record.get(name)) for name in column_names] for record in records]
    escaped_positions = [
        " ".join(str(position) for position, cell in enumerate(row, 1) if re.match(FORMULA_PATTERN, cell))
        for row in rows
    ]
    if any(escaped_positions):
        column_names.append(ESCAPED_CELLS_COLUMN)
        for row, positions in zip(rows, escaped_positions, strict=True):
            row.append(positions)

    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in (column_names, *rows):
        writer.writerow(re.sub(FORMULA_PATTERN, "'", cell) for cell in row)
    return f"\ufeff{buffer.getvalue()}"


def _restore_escaped_cells(escaped_row: Record) -> Record:
    """Remove `ESCAPED_CELLS_COLUMN` from `escaped_row`, and the apostrophe from each cell that it lists."""
    row = dict(escaped_row)
    escaped_positions = str(row.pop(ESCAPED_CELLS_COLUMN, "")).split()
    return {
        name: str(cell).removeprefix("'") if str(position) in escaped_positions else cell
        for position, (name, cell) in enumerate(row.items(), 1)
    }


def _to_record(article: Article) -> Record:
    """Flatten `article`. A user's column whose name is reserved gets the prefix `input_`."""
    record = article.model_dump(mode="json", exclude_none=True, exclude={"columns", "source"})
    for name, cell in article.get_columns().items():
        while normalize_column_name(name) in (*ARTICLE_FIELDS, ESCAPED_CELLS_COLUMN) or name in record:
            name = f"input_{name}"
        record[name] = cell
    return record


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    return _dump_json(value) if isinstance(value, list | dict) else str(value)


def _dump_json(value: object) -> str:
    """Return `value` as JSON. A lone surrogate, which a nested value of a user's column may contain, is escaped."""
    return json.dumps(value, ensure_ascii=False, default=str).encode(errors="backslashreplace").decode()
