"""A reader of the user's corrections. docs/corrections.md describes the format."""

import codecs
import logging
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cdecr.data import schemas
from cdecr.errors import InputError
from cdecr.io.column_names import find_column
from cdecr.io.input_file import InputFile, InputOptions
from cdecr.io.records import convert_number_to_string
from cdecr.io.tabular.articles import FORMULA_PATTERN
from cdecr.io.tabular.rows import TABLE_SUFFIXES, TableRows, read_rows

logger = logging.getLogger(__name__)

type CorrectionSource = str | PathLike[str] | pd.DataFrame

OUTCOME_COLUMNS = ("status", "cause")  # of `applied_corrections`, which is valid input too
CORRECTION_COLUMNS = [name for name in schemas.APPLIED_CORRECTIONS.columns if name not in OUTCOME_COLUMNS]
PAIR_ACTIONS = ("same", "different")
VALUE_ACTIONS = ("label", "note")
ACTIONS = (*PAIR_ACTIONS, "ignore", *VALUE_ACTIONS)

_OFFSET = re.compile(r"([0-9]{1,9})(?:\.0*)?")  # pandas writes an integer column with empty cells as floats


class Anchor(NamedTuple):
    """The user's reference to a text span. It has `text`, or `doc_id` with both offsets, or all four."""

    doc_id: str | None
    start: int | None
    end: int | None
    text: str | None


class Correction(NamedTuple):
    """A valid row, with two `anchors` for `PAIR_ACTIONS` and else one. `location` is like `fixes.csv, row 2`."""

    location: str
    action: str
    anchors: tuple[Anchor, ...]
    value: str | None


def read_corrections(source: CorrectionSource) -> pd.DataFrame:
    """Read and validate `source`, the path of a table or a DataFrame.

    Returns:
        The `CORRECTION_COLUMNS` as Python objects, with None for an empty cell. The index has each row's location.

    Raises:
        InputError: If the file is unreadable or a row is malformed.
    """
    if isinstance(source, pd.DataFrame):
        source_name = "corrections"
        rows = _convert_frame(source)
    elif isinstance(source, str | PathLike):
        source_name = str(source)
        rows = _read_file(Path(source))
    else:
        raise InputError(f"corrections has type {type(source).__name__}. Pass a path or a DataFrame.")
    source_columns = _find_columns(rows.column_names, source_name)
    records = {}
    for location, row in rows.rows_by_location.items():
        cells = {name: _parse_cell(row.get(source_columns.get(name, ""))) for name in CORRECTION_COLUMNS}
        if any(cells.values()):
            records[location] = _parse_row(cells, location)
    return pd.DataFrame(list(records.values()), list(records), CORRECTION_COLUMNS, dtype=object)


def list_corrections(corrections: pd.DataFrame) -> list[Correction]:
    """Return the rows of `corrections`, a result of `read_corrections`."""
    rows = []
    for location, action, *cells, value in corrections.itertuples():
        anchors = (Anchor(*cells[:4]), Anchor(*cells[4:]))
        rows.append(Correction(location, action, anchors if action in PAIR_ACTIONS else anchors[:1], value))
    return rows


def _convert_frame(frame: pd.DataFrame) -> TableRows:
    if frame.columns.has_duplicates:
        duplicate_name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"corrections: two columns are named {duplicate_name!r}. Rename one of them.")
    column_names = list(map(str, frame.columns))
    records = {
        f"corrections, row {row_number}": dict(zip(column_names, cells, strict=True))
        for row_number, cells in enumerate(frame.itertuples(index=False), 1)
    }
    return TableRows(column_names, records)


def _read_file(path: Path) -> TableRows:
    """Return the rows of `path`, without the apostrophes that escape formulas."""
    file = InputFile.from_path(path)
    if file.suffix not in TABLE_SUFFIXES:
        raise InputError(f"{path}: corrections must be a file with one of the suffixes {', '.join(TABLE_SUFFIXES)}.")
    if file.suffix in (".csv", ".tsv"):
        file = InputFile.from_path(path, InputOptions(encoding=_detect_encoding(file)))
    rows = read_rows(file, CORRECTION_COLUMNS)
    for row in rows.rows_by_location.values():
        for name, cell in row.items():
            if isinstance(cell, str) and cell.startswith("'") and re.match(FORMULA_PATTERN, cell[1:]):
                row[name] = cell[1:]
    return rows


def _detect_encoding(file: InputFile) -> str:
    """Return which of the encodings that Excel writes `file` has. The option --encoding is for articles."""
    content = file.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        content.decode()
    except UnicodeDecodeError:
        logger.warning("%s is not UTF-8, so it is read as cp1252. Save it as CSV UTF-8.", file.path)
        return "cp1252"
    return "utf-8"


def _find_columns(column_names: list[str], source_name: str) -> dict[str, str]:
    """Map each known column to its spelling in `column_names`, and warn about the unknown ones."""
    source_columns = {
        name: source_column
        for name in schemas.APPLIED_CORRECTIONS.columns
        if (source_column := find_column(column_names, name, source_name))
    }
    if column_names and "action" not in source_columns:
        raise InputError(f"{source_name} has no column 'action'. Use the header {','.join(CORRECTION_COLUMNS)}.")
    if unknown_columns := [name for name in column_names if name not in source_columns.values()]:
        logger.warning("%s: skipped the unknown column(s) %s.", source_name, ", ".join(map(repr, unknown_columns)))
    return source_columns


def _parse_cell(cell: object) -> str | None:
    """Return `cell` as stripped text, or None if it is blank or missing."""
    if cell is None or cell is pd.NA or cell != cell:  # NaN and NaT differ from themselves
        return None
    return str(convert_number_to_string(cell)).strip() or None


def _parse_row(cells: Mapping[str, str | None], location: str) -> list[object]:
    """Return the values of `CORRECTION_COLUMNS` for `cells`, or raise an `InputError` that starts with `location`."""
    action = (cells["action"] or "").casefold()
    if action not in ACTIONS:
        raise InputError(f"{location}: action is {cells['action'] or ''!r:.40}; expected one of {', '.join(ACTIONS)}.")
    unused_columns = [] if action in PAIR_ACTIONS else [f"other_{name}" for name in Anchor._fields]
    if action not in VALUE_ACTIONS:
        unused_columns.append("value")
    for name in unused_columns:
        if cells[name]:
            raise InputError(f"{location}: {name} is {cells[name]!r:.40}, but {action!r} takes none. Clear the cell.")
    if action in VALUE_ACTIONS and not cells["value"]:
        raise InputError(f"{location}: value is empty. Write the {action} there, or delete the row.")
    anchor = _parse_anchor(cells, "", location)
    other_anchor = _parse_anchor(cells, "other_", location) if action in PAIR_ACTIONS else (None,) * len(anchor)
    return [action, *anchor, *other_anchor, cells["value"]]


def _parse_anchor(cells: Mapping[str, str | None], prefix: str, location: str) -> Anchor:
    """Return the anchor in those `cells` whose names are `prefix` and a field of `Anchor`."""
    doc_id = cells[f"{prefix}doc_id"]
    text = cells[f"{prefix}text"]
    start = _parse_offset(cells, f"{prefix}start", location)
    end = _parse_offset(cells, f"{prefix}end", location)
    if start is None and end is None:
        if text is None:
            raise InputError(f"{location}: {prefix}text is empty. Quote the mention, or give its document and offsets.")
    elif start is None or end is None:
        raise InputError(f"{location}: only one of {prefix}start and {prefix}end is given. Give both or neither.")
    elif start >= end:
        raise InputError(f"{location}: {prefix}start={start} and {prefix}end={end}; expected start < end.")
    elif doc_id is None:
        raise InputError(f"{location}: {prefix}doc_id is empty. Give it, or clear {prefix}start and {prefix}end.")
    return Anchor(doc_id, start, end, text)


def _parse_offset(cells: Mapping[str, str | None], name: str, location: str) -> int | None:
    cell = cells[name]
    if cell is None:
        return None
    if match := _OFFSET.fullmatch(cell):
        return int(match[1])
    raise InputError(f"{location}: {name} is {cell!r:.40}; expected a character offset from 0 to 999999999.")
