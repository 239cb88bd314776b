import pytest

from cdecr.errors import InputError
from cdecr.io.tabular import xlsx
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import DATE, SHEET_NUMBER_FORMATS, SHEET_ROWS, build_workbook, build_zip


def test_read_selects_sheet_with_text_column(write_file):
    path = write_file("a.xlsx", build_workbook(SHEET_NUMBER_FORMATS, Notes=[["By Ann"]], News=SHEET_ROWS))
    articles, warnings = read_with_warnings(path)
    assert [(article.id, article.date, article.text) for article in articles] == [
        ("007", DATE, "Fire\r\nspread."),
        ("NA", DATE, "Quake."),
    ]
    assert warnings == [f"{path}: skipped the sheet 'Notes'.", f"{path}: skipped row 1, which is above the header."]


def test_several_matching_sheets_need_option(write_file):
    path = write_file("a.xlsx", build_workbook(May=[["text"], ["Flood."]], June=SHEET_ROWS))
    assert_read_error(path, r"\['May', 'June'\] all have a column 'text'. .*--sheet")
    assert_read_error(path, "has no sheet 'July'", sheet="July")
    assert [article.text for article in read_articles(path, sheet="June")] == ["Fire\r\nspread.", "Quake."]


def test_read_rejects_oversized_workbook(write_file, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_UNCOMPRESSED_BYTES", 100)
    with pytest.raises(InputError, match="exceeds the limit of 100 uncompressed bytes"):
        read_articles(write_file("a.xlsx", build_workbook(News=SHEET_ROWS)))


def test_read_rejects_other_zip_archive(write_file):
    assert_read_error(write_file("a.xlsx", build_zip({"a": "Fire."})), "is corrupt, encrypted or not an xlsx")
