"""A parser of CSV and TSV that detects the delimiter, the header row and the quoting."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from cdecr.errors import InputError
from cdecr.io.input_file import strip_gzip_suffix
from cdecr.io.tabular.headers import Header, count_nonempty_cells, detect_header, select_data_rows

logger = logging.getLogger(__name__)

_MAX_HEADER_SEARCH_CHARACTERS = 1_000_000
_DELIMITER_DIRECTIVE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)  # Excel's first line `sep=;`
_QUOTED_FIELD = re.compile(r'"(?:[^"]|"")*+"')


def parse_delimited(text: str, path: Path, expected_columns: Sequence[str]) -> tuple[list[str], dict[int, list[str]]]:
    """Parse delimited `text`.

    Args:
        path: The file that messages name. Its suffix selects the preferred delimiter.
        expected_columns: The names that identify the header and the delimiter. The first one is required: a row
            that ends before it is an error, and if the header lacks it, no rows are returned.

    Returns:
        The column names, and the non-empty data rows by 1-based row number, each as wide as the header.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiters = "\t,;|" if strip_gzip_suffix(path).suffix.lower() == ".tsv" else ",;\t|"
    if directive := _DELIMITER_DIRECTIVE.match(text):
        delimiters = directive[1]
        text = "\n" + text[directive.end() :]  # the empty line preserves the row numbers

    headers = _detect_header_by_delimiter(text, delimiters, expected_columns)
    if len(headers) < len(delimiters):  # one of them gives only empty rows, as in a blank sheet saved as `,,`
        return [], {}
    delimiter = max(headers, key=lambda candidate: headers[candidate].rank)
    header = headers[delimiter]
    required_index = header.find_column_index(expected_columns[0])
    if required_index is None:
        return header.column_names, {}

    unquoted_records = _split_unquoted_tsv(text, header) if delimiter == "\t" else None
    records = unquoted_records or _iterate_records(text, path, delimiter, header)
    nonempty_rows = {row_number: cells for row_number, cells in enumerate(records, 1) if count_nonempty_cells(cells)}
    rows = select_data_rows(nonempty_rows, header, path)
    _check_row_widths(rows, header, required_index, path, delimiter)

    column_count = len(header.cells)
    padding = [""] * column_count
    return header.column_names, {row_number: (cells + padding)[:column_count] for row_number, cells in rows.items()}


def _detect_header_by_delimiter(text: str, delimiters: str, expected_columns: Sequence[str]) -> dict[str, Header]:
    """Return the header that each of `delimiters` gives, unless it gives only empty rows."""
    prefix = text[:_MAX_HEADER_SEARCH_CHARACTERS]
    headers = {}
    for delimiter in delimiters:
        rows = csv.reader(io.StringIO(prefix, newline=""), delimiter=delimiter)
        if header := detect_header(enumerate(rows, 1), expected_columns):
            headers[delimiter] = header
    return headers


def _split_unquoted_tsv(text: str, header: Header) -> list[list[str]] | None:
    """Split `text` at tabs if every line from `header` on has the same number of fields, or else return None.

    Many programs write TSV without quoting, so in such a file a quote that does not enclose a field is literal.
    """
    records = [line.rstrip("\r\n").split("\t") for line in io.StringIO(text, newline="")]
    widths = {len(cells) for cells in records[header.row_number - 1 :] if count_nonempty_cells(cells)}
    if len(widths) != 1 or widths == {1}:
        return None
    return [[_strip_quotes(cell) for cell in cells] for cells in records]


def _strip_quotes(field: str) -> str:
    return field[1:-1].replace('""', '"') if _QUOTED_FIELD.fullmatch(field) else field


def _iterate_records(text: str, path: Path, delimiter: str, header: Header) -> Iterator[list[str]]:
    """Yield the cells of every row. Quoting is strict from `header` on, and lenient in the titles above it."""
    lines = io.StringIO(text, newline="")
    title_reader = csv.reader(lines, delimiter=delimiter)
    yield from islice(title_reader, header.row_number - 1)

    has_space_after_delimiter = len(header.cells) > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=has_space_after_delimiter, strict=True)
    row_number = header.row_number
    line_number = title_reader.line_num + 1
    try:
        for cells in reader:
            yield cells
            row_number += 1
            line_number = title_reader.line_num + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, row {row_number} (line {line_number}): unterminated quoted field. "
            'Add the closing quote, and write each " inside the field as "".'
        ) from error


def _check_row_widths(
    rows: Mapping[int, list[str]], header: Header, required_index: int, path: Path, delimiter: str
) -> None:
    """Reject rows that end before `required_index` or have extra fields, and warn about other short rows.

    Extra fields are accepted if they are empty and all rows are equally wide, as after a trailing delimiter.
    """
    column_names = header.column_names
    column_count = len(column_names)
    is_ragged = len({len(cells) for cells in rows.values()}) > 1
    for row_number, cells in rows.items():
        has_extra_fields = len(cells) > column_count and (is_ragged or count_nonempty_cells(cells[column_count:]) > 0)
        if len(cells) <= required_index or has_extra_fields:
            raise InputError(
                f"{path}, row {row_number}: the row has {len(cells)} field(s), and the header has {column_count}. "
                f"Put double quotes around a field that contains {delimiter!r} or a line break."
            )
    short_rows = [row_number for row_number, cells in rows.items() if count_nonempty_cells(column_names[len(cells) :])]
    if short_rows:
        logger.warning(
            "%s: %d row(s), such as row %d, have fewer fields than the header. The missing fields are empty.",
            path,
            len(short_rows),
            short_rows[0],
        )
