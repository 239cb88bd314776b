"""Header detection, shared by delimited text and xlsx so that a sheet gives the same rows in both formats."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cdecr.io.column_names import get_usual_field, normalize_column_name

logger = logging.getLogger(__name__)

MAX_HEADER_SEARCH_ROWS = 30  # the header must be among this many non-empty rows
_MAX_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Header:
    """A row that was detected as the header of a sheet."""

    row_number: int  # 1-based
    cells: list[str]
    match_count: int  # the number of expected columns among the cells

    @property
    def column_names(self) -> list[str]:
        return [cell.strip().strip('"') for cell in self.cells]

    @property
    def rank(self) -> tuple[int, bool, int, int]:
        """The sort key of candidates: more matches, then several cells, then an earlier row, then more cells."""
        cell_count = count_nonempty_cells(self.cells)
        return self.match_count, cell_count > 1, -self.row_number, cell_count

    def has_column(self, name: str) -> bool:
        """Return whether a column matches `name` after normalization."""
        return normalize_column_name(name) in map(normalize_column_name, self.column_names)

    def find_column_index(self, name: str) -> int | None:
        """Return the index of the first column that matches `name`, or else has a usual name for it, or None."""
        get_key = normalize_column_name if self.has_column(name) else get_usual_field
        keys = [get_key(column_name) for column_name in self.column_names]
        normalized_name = normalize_column_name(name)
        return keys.index(normalized_name) if normalized_name in keys else None


def detect_header(numbered_rows: Iterable[tuple[int, list[str]]], expected_columns: Sequence[str]) -> Header | None:
    """Distinguish the header of a sheet from the title rows above it and the data rows below it.

    Args:
        numbered_rows: The 1-based number and the cells of each row, in order. Empty rows may be omitted.
        expected_columns: The column names to look for.

    Returns:
        The candidate with the highest `Header.rank`, or None if all rows are empty.
    """
    expected_names = set(map(normalize_column_name, expected_columns))
    nonempty_rows = ((row_number, cells) for row_number, cells in numbered_rows if count_nonempty_cells(cells))
    candidates = []
    max_cell_count = 0
    previous_row_number = 0
    for row_number, cells in islice(nonempty_rows, MAX_HEADER_SEARCH_ROWS):
        match_count = _count_matches(cells, expected_names)
        cell_count = count_nonempty_cells(cells)
        follows_empty_row = row_number > previous_row_number + 1
        # A data row may contain one expected name as a value, but then an equally wide row precedes it.
        if match_count > 1 or cell_count > max_cell_count or (follows_empty_row and cell_count > 1):
            candidates.append(Header(row_number, cells, match_count))
        max_cell_count = max(max_cell_count, cell_count)
        previous_row_number = row_number
    return max(candidates, key=lambda header: header.rank, default=None)


def _count_matches(cells: Sequence[str], expected_names: set[str]) -> int:
    """Return how many `expected_names` are among `cells`, literally or by a usual name such as `headline`."""
    names: set[str | None] = {normalize_column_name(cell.strip(' "')) for cell in cells}
    # A data row may have values such as `article` and `published`, but its text is longer than a column name.
    if all(len(cell) <= _MAX_NAME_CHARACTERS for cell in cells):
        names.update(map(get_usual_field, cells))
    return len(names & expected_names)


def select_data_rows[Cell](rows: Mapping[int, list[Cell]], header: Header, path: Path) -> dict[int, list[Cell]]:
    """Return the `rows` below `header`, except repetitions of it. Warn about each row above it, naming `path`."""
    for row_number in rows:
        if row_number < header.row_number:
            logger.warning("%s: skipped row %d, which is above the header.", path, row_number)
    header_cells = rows.get(header.row_number)
    return {
        row_number: cells
        for row_number, cells in rows.items()
        if row_number > header.row_number and cells != header_cells
    }


def count_nonempty_cells(cells: Sequence[str]) -> int:
    """Return the number of `cells` that contain more than whitespace."""
    return sum(bool(cell.strip()) for cell in cells)
