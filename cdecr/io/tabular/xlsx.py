"""A reader of Excel workbooks."""

import io
import logging
import re
import warnings
import zipfile
from collections.abc import Sequence
from itertools import islice
from typing import Any

lazy import openpyxl  # the import takes 0.1 seconds
lazy from openpyxl.utils.escape import unescape

from cdecr.errors import InputError
from cdecr.io.input_file import InputFile
from cdecr.io.tabular.headers import Header, detect_header, select_data_rows

logger = logging.getLogger(__name__)

MAX_UNCOMPRESSED_BYTES = 2_000_000_000
MAX_ROWS = 1_048_576
MAX_COLUMNS = 1_000
EXCEL_MAX_CELL_LENGTH = 32_767  # Excel truncates longer texts

type SheetRows = dict[int, list[object]]  # the non-empty rows by 1-based row number


def read_workbook(file: InputFile, expected_columns: Sequence[str]) -> tuple[list[str], SheetRows]:
    """Read the sheet `file.options.sheet`, or else the only sheet that has the first of `expected_columns`.

    Returns:
        The column names and the data rows, all equally wide. If no sheet has the required column, the column names
        of the first sheet and no rows.
    """
    sheets = _read_sheets(file)
    requested_sheet = file.options.sheet
    if requested_sheet is not None:
        if requested_sheet not in sheets:
            raise InputError(f"{file.path} has no sheet {requested_sheet!r}. Pass one of {list(sheets)} as --sheet.")
        sheets = {requested_sheet: sheets[requested_sheet]}
    headers = {
        name: header for name, rows in sheets.items() if (header := _detect_sheet_header(rows, expected_columns))
    }
    if not headers:
        return [], {}

    required_column = expected_columns[0]
    matching_sheets = [name for name, header in headers.items() if header.has_column(required_column)] or [
        name for name, header in headers.items() if header.find_column_index(required_column) is not None
    ]
    if len(matching_sheets) > 1:
        raise InputError(
            f"{file.path}: the sheets {matching_sheets} all have a column {required_column!r}. Select one with --sheet."
        )
    if not matching_sheets:
        return next(iter(headers.values())).column_names, {}

    sheet_name = matching_sheets[0]
    for other_name in headers:
        if other_name != sheet_name:
            logger.warning("%s: skipped the sheet %r.", file.path, other_name)
    header = headers[sheet_name]
    column_count = max(map(len, sheets[sheet_name].values()))
    rows = {number: cells + [None] * (column_count - len(cells)) for number, cells in sheets[sheet_name].items()}
    column_names = header.column_names + [""] * (column_count - len(header.cells))
    data_rows = select_data_rows(rows, header, file.path)
    _warn_about_truncated_cells(rows, file)
    return column_names, data_rows


def _detect_sheet_header(rows: SheetRows, expected_columns: Sequence[str]) -> Header | None:
    text_rows = (
        (row_number, ["" if cell is None else str(cell) for cell in cells]) for row_number, cells in rows.items()
    )
    return detect_header(text_rows, expected_columns)


def _warn_about_truncated_cells(rows: SheetRows, file: InputFile) -> None:
    row_numbers = [
        row_number
        for row_number, cells in rows.items()
        if any(isinstance(cell, str) and len(cell) == EXCEL_MAX_CELL_LENGTH for cell in cells)
    ]
    if row_numbers:
        logger.warning(
            "%s: Excel has probably truncated %d text(s), such as in row %d.",
            file.path,
            len(row_numbers),
            row_numbers[0],
        )


def _read_sheets(file: InputFile) -> dict[str, SheetRows]:
    content = io.BytesIO(file.read_bytes())
    try:
        uncompressed_size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        if uncompressed_size > MAX_UNCOMPRESSED_BYTES:
            raise InputError(
                f"{file.path} exceeds the limit of {MAX_UNCOMPRESSED_BYTES:,} uncompressed bytes. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about unsupported styles and charts
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
            return {sheet.title: _read_sheet_rows(sheet, file) for sheet in workbook.worksheets}
    except InputError:
        raise
    except Exception as error:  # openpyxl propagates the errors of zipfile, the XML parser and its own validation
        raise InputError(
            f"{file.path} is corrupt, encrypted or not an xlsx workbook. Save it again, or save it as CSV."
        ) from error


def _read_sheet_rows(sheet: Any, file: InputFile) -> SheetRows:
    """Return the non-empty rows of `sheet` without their trailing empty cells."""
    sheet.reset_dimensions()  # the stored dimensions may be wrong
    rows = {}
    for row_number, cells in enumerate(islice(sheet.rows, MAX_ROWS), 1):
        values = [_get_cell_value(cell) for cell in cells]
        while values and values[-1] is None:
            values.pop()
        if len(values) > MAX_COLUMNS:
            cause = f"the row exceeds the limit of {MAX_COLUMNS:,} columns"
            raise file.make_error(f"row {row_number}", cause, "Clear the cells outside the table.")
        if values:
            rows[row_number] = values
    return rows


def _get_cell_value(cell: Any) -> object:
    """Return the value of `cell`, or None if it is blank. The integer 7 in the number format `000` becomes `007`."""
    if isinstance(cell.value, str):
        return unescape(cell.value) if cell.value.strip() else None
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value
