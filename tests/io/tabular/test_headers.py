"""One sheet must give the same articles, warnings and errors as CSV and as xlsx."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cdecr.errors import InputError
from cdecr.io.tabular.headers import MAX_HEADER_SEARCH_ROWS, detect_header
from tests.io.helpers import read_with_warnings
from tests.io.samples import build_workbook

HEADER = ["id", "text"]
DATA = ["a", "Fire."]
# The rows of each sheet, and the number of its header row.
SHEETS = {
    "no_title": ([HEADER, DATA], 1),
    "title": ([["News"], HEADER, DATA], 2),
    "wide_title": ([["News", "May", "2024"], HEADER, DATA], 2),
    "title_is_column_name": ([["text"], ["body", "text"], DATA], 2),
    "one_match_after_empty_row": ([["News", "May"], [], ["source", "text"], DATA], 3),
    "column_name_in_data": ([["type", "body"], ["text", "Fire."], ["photo", "Smoke."]], 1),
    "repeated_header": ([HEADER, DATA, HEADER, ["b", "Quake."]], 1),
    "many_empty_rows": ([[]] * 40 + [HEADER, DATA], 41),
    "too_many_titles": ([["News"]] * MAX_HEADER_SEARCH_ROWS + [HEADER, DATA], 1),
}
CELLS = st.sampled_from(["", "", "id", "text", " Text ", "title", "Fire.", "a", "b"])


def read_outcome(path):
    """Return the articles and warnings of `path`, or the cause of the error, without the path."""
    try:
        articles, warnings = read_with_warnings(path)
    except InputError as error:
        return str(error).replace(str(path), "").partition(" Its columns are")[0]
    return articles, [warning.replace(str(path), "") for warning in warnings]


def assert_csv_equals_xlsx(write_file, rows):
    column_count = max(map(len, rows))
    buffer = io.StringIO()
    csv.writer(buffer).writerows(row + [""] * (column_count - len(row)) for row in rows)  # padded, as Excel does
    csv_outcome = read_outcome(write_file("a.csv", buffer.getvalue()))
    xlsx_outcome = read_outcome(write_file("a.xlsx", build_workbook(News=rows)))
    if isinstance(xlsx_outcome, tuple):  # an empty cell is None in a workbook, and an empty string in CSV
        for article in xlsx_outcome[0]:
            article.columns.update({name: cell or "" for name, cell in article.columns.items()})
    assert xlsx_outcome == csv_outcome


@pytest.mark.parametrize("name", SHEETS)
def test_detect_header_finds_row(name):
    rows, expected_row_number = SHEETS[name]
    assert detect_header(enumerate(rows, 1), ["text", "id"]).row_number == expected_row_number


def test_detect_header_returns_none_for_empty_sheet():
    assert detect_header([(1, []), (2, ["", " "])], ["text"]) is None


@pytest.mark.parametrize("name", SHEETS)
def test_csv_and_xlsx_agree(write_file, name):
    rows, _ = SHEETS[name]
    assert_csv_equals_xlsx(write_file, rows)


def test_csv_and_xlsx_agree_on_blank_sheet(write_file):
    assert_csv_equals_xlsx(write_file, [["", ""]])


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(CELLS, min_size=1, max_size=3), min_size=1, max_size=5))
def test_csv_and_xlsx_agree_on_random_sheets(write_file, rows):
    assert_csv_equals_xlsx(write_file, rows)
