"""Format-independent rows of CSV, TSV, xlsx, JSON Lines and Parquet files."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from cdecr.data.parquet import read_any_rows
from cdecr.errors import InputError
from cdecr.io.input_file import InputFile, parse_json
from cdecr.io.tabular.delimited import parse_delimited
from cdecr.io.tabular.xlsx import read_workbook

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".parquet")

type Record = dict[str, object]


@dataclass(frozen=True)
class TableRows:
    """Rows by location, such as `news.csv, row 2`. A row from JSON may lack some of the `column_names`."""

    column_names: list[str]
    rows_by_location: dict[str, Record]
    is_single_object: bool = False  # whether the file is one JSON object, which is the only row

    @classmethod
    def from_records(cls, records_by_location: dict[str, Record]) -> Self:
        """Create rows whose columns are all keys in `records_by_location`'s records, in order of first occurrence."""
        column_names = list(dict.fromkeys(*record for record in records_by_location.values()))
        return cls(column_names, records_by_location)


def read_rows(file: InputFile, expected_columns: Sequence[str]) -> TableRows:
    """Read `file`, which has one of `TABLE_SUFFIXES`.

    `expected_columns` identify the header of a CSV, TSV or xlsx file. The first of them is the required one.
    """
    match file.suffix:
        case ".parquet":
            return _read_parquet_rows(file)
        case ".xlsx":
            return _build_rows(file, *read_workbook(file, expected_columns))
        case ".csv" | ".tsv":
            return _build_rows(file, *parse_delimited(file.read_text(), file.path, expected_columns))
        case _:
            return read_jsonl_rows(file)


def read_jsonl_rows(file: InputFile) -> TableRows:
    """Read the JSON object on each non-blank line of `file`."""
    fix = 'Write one document per line, such as {"id": "a", "text": "..."}.'
    records_by_location = {}
    for line_number, line in enumerate(io.StringIO(file.read_text(), newline=""), 1):
        if not line.strip():
            continue
        location = f"{file.path}, line {line_number}"
        record = parse_json(line, f"{location}: the line", fix)
        if not isinstance(record, dict):
            raise InputError(f"{location}: the line is not a JSON object. {fix}")
        records_by_location[location] = record
    return TableRows.from_records(records_by_location)


def _read_parquet_rows(file: InputFile) -> TableRows:
    column_names, rows = read_any_rows(file.path)
    nonempty_rows = {
        row_number: cells for row_number, cells in enumerate(rows, 1) if any(cell is not None for cell in cells)
    }
    return _build_rows(file, column_names, nonempty_rows)


def _build_rows(file: InputFile, column_names: Sequence[str], rows: Mapping[int, Sequence[object]]) -> TableRows:
    """Key the cells of `rows` by column name. An unnamed column becomes `column_N`, or is dropped if it is empty."""
    column_indices: dict[str, int] = {}
    for column_index, column_name in enumerate(column_names):
        if not column_name and not any(cells[column_index] for cells in rows.values()):
            continue
        name = column_name or f"column_{column_index + 1}"
        if name in column_indices:
            raise InputError(f"{file.path}: two columns are named {name!r}. Rename one of them.")
        column_indices[name] = column_index
    rows_by_location = {
        f"{file.path}, row {row_number}": {name: cells[index] for name, index in column_indices.items()}
        for row_number, cells in rows.items()
    }
    return TableRows(list(column_indices), rows_by_location)
