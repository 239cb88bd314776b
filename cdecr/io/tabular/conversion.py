"""Conversion of rows into articles, shared by files and the Python API."""

import datetime
import logging
from collections.abc import Mapping, Sequence

from cdecr.data.dates import is_valid_date, parse_dates
from cdecr.data.sources import parse_source
from cdecr.errors import InputError
from cdecr.io.column_names import normalize_column_name
from cdecr.io.input_file import parse_json
from cdecr.io.records import JSON_FIELDS, LocatedArticle, convert_number_to_string, make_article
from cdecr.io.tabular.fields import KeyPath, TableSource, get_cell, remove_cell, select_fields
from cdecr.io.tabular.rows import Record, TableRows

logger = logging.getLogger(__name__)

_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


def convert_rows(rows: TableRows, default_ids: Sequence[str], source: TableSource) -> list[LocatedArticle]:
    """Convert each of `rows` into an article.

    Args:
        default_ids: For each row, the id that it gets if it has none.
        source: The options, and the name for messages.
    """
    records = rows.rows_by_location
    paths_by_field = select_fields(rows, source)
    source_path = paths_by_field.pop("source", None)  # its column is also kept among the user's
    id_cells = _get_column(records, paths_by_field.get("id"))
    ids = _assign_ids(id_cells, default_ids, source)
    dates: dict[str, datetime.date | None] = {}
    if date_path := paths_by_field.get("date"):
        date_cells = {location: _unwrap_list(cell) for location, cell in _get_column(records, date_path).items()}
        if source.options.date is None and normalize_column_name(".".join(date_path)) != "date":
            date_cells = _drop_invalid_dates(date_cells, ".".join(date_path))
        dates = parse_dates(date_cells, source.options.date_order, is_api=source.file is None)
        if len(dates) < len(records):
            del paths_by_field["date"]  # the cells that are not dates remain in the user's columns

    located_articles = []
    text_path = paths_by_field["text"]
    for (location, record), doc_id in zip(records.items(), ids, strict=True):
        if text_path[0] not in record:
            raise InputError(f"{location}: missing key {text_path[0]!r}. Add it, or remove the record.")
        fields = {field: get_cell(record, path) for field, path in paths_by_field.items()}
        fields |= {"id": doc_id, "date": dates.get(location), "title": _unwrap_list(fields.get("title"))}
        fields["has_generated_id"] = _is_blank(id_cells[location]) and not source.is_single_object
        if source_path:
            fields["source"] = parse_source(get_cell(record, source_path)) or ""
        for field in JSON_FIELDS:
            fields[field] = _parse_json_cell(fields.get(field), field, location)
        if all(fields[field] is None for field in JSON_FIELDS):
            fields["text"] = _join_paragraphs(fields["text"])
        other_columns = record
        for path in paths_by_field.values():
            other_columns = remove_cell(other_columns, path)
        located_articles.append((location, make_article(location, fields, other_columns)))
    return located_articles


def _get_column(records: Mapping[str, Record], path: KeyPath | None) -> dict[str, object]:
    """Return the cell at `path` of each of `records`, by location. If `path` is None, so are the cells."""
    return {location: get_cell(record, path) if path else None for location, record in records.items()}


def _assign_ids(id_cells: Mapping[str, object], default_ids: Sequence[str], source: TableSource) -> list[object]:
    """Return `id_cells`, with the missing ones replaced by their `default_ids`, and warn about those."""
    ids = {location: convert_number_to_string(cell) for location, cell in id_cells.items()}
    missing_locations = [location for location, doc_id in ids.items() if _is_blank(doc_id)]
    if not missing_locations:
        return list(ids.values())
    if len(missing_locations) == len(ids):
        if source.file is not None and not source.is_single_object:
            logger.warning(
                "%s has no ids in a column %r, so its documents are numbered. To use another column, pass --id-column.",
                source.name,
                source.options.id or "id",
            )
        return list(default_ids)
    if source.file is not None and source.file.suffix in _SPREADSHEET_SUFFIXES:
        raise InputError(f"{missing_locations[0]}: the id is empty. Set a non-empty id.")

    logger.warning(
        "%d document(s) have no id, so they are numbered. The first is at %s.",
        len(missing_locations),
        missing_locations[0],
    )
    explicit_ids = set(map(str, ids.values()))
    default_id_by_location = dict(zip(ids, default_ids, strict=True))
    for location in missing_locations:
        doc_id = default_id_by_location[location]
        while doc_id in explicit_ids:
            doc_id = f"row-{doc_id}"
        ids[location] = doc_id
    return list(ids.values())


def _is_blank(cell: object) -> bool:
    return cell is None or not str(cell).strip()


def _drop_invalid_dates(cells: Mapping[str, object], column_name: str) -> dict[str, object]:
    """Return the `cells` that are dates, and warn about the others. The user has not declared them to be dates."""
    valid_cells = {location: cell for location, cell in cells.items() if is_valid_date(cell)}
    if invalid_locations := [location for location in cells if location not in valid_cells]:
        logger.warning(
            "%s: %.40r in the column %r is not a date, so %d document(s) have no date.",
            invalid_locations[0],
            cells[invalid_locations[0]],
            column_name,
            len(invalid_locations),
        )
    return valid_cells


def _unwrap_list(cell: object) -> object:
    """Return the only item of a list, or None for an empty one. Scrapy's item loaders write each field as a list."""
    return next(iter(cell), None) if isinstance(cell, list) and len(cell) <= 1 else cell


def _join_paragraphs(cell: object) -> object:
    """Join a list of paragraphs with blank lines. Any other `cell`, such as a list of tokens, is returned unchanged."""
    if not (isinstance(cell, list) and all(isinstance(item, str) for item in cell)):
        return cell
    return "\n\n".join(cell) if not cell or any(" " in item for item in cell) else cell


def _parse_json_cell(cell: object, field: str, location: str) -> object:
    if field == "mentions":
        fix = 'Provide a list such as [{"id": "m1", "start": 0, "end": 4}], or rename the column.'
    else:
        fix = "Correct it, or rename the column."
    if isinstance(cell, str):
        cell = parse_json(cell, f"{location}: {field}", fix) if cell.strip() else None
    if field == "mentions" and not isinstance(cell, list | tuple | None):
        raise InputError(f"{location}: mentions is not a list. {fix}")
    return cell
