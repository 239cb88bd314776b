"""Files and the Python API select columns, ids, dates and HTML by the same rules."""

import datetime
import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from cdecr.cli.main import main
from cdecr.data.article import Article
from cdecr.errors import InputError
from cdecr.io.tabular.in_memory import parse_articles
from cdecr.runtime.warning_log import collect_warnings
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import build_workbook

CASES = Path(__file__).parents[2] / "cases"
DATE = datetime.date(2031, 3, 4)
HTML = "<h1>Mill fire</h1><script>track()</script><p>A fire closed the mill.</p>"


@pytest.fixture(params=["file", "records", "frame"])
def read_records(request, write_file):
    """Return a function that reads records through one entry point, and returns the articles and the warnings."""

    def read(*records):
        with collect_warnings() as warnings:
            if request.param == "file":
                articles = read_articles(write_file("a.jsonl", "\n".join(map(json.dumps, records))))
            else:
                articles = parse_articles(pd.DataFrame(records) if request.param == "frame" else records)
        return articles, " ".join(warnings)

    return read


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("one-odd-date.csv", ["2031-03-04", "2031-03-04"]),
        ("odd-dates.csv", ["1965-03-15", "2024-03-15"]),
        ("published-column.csv", ["2031-03-04"]),
    ],
)
def test_date_cases(name, expected):
    articles = read_articles(CASES / name)
    assert [str(article.date) for article in articles] == expected
    assert parse_articles(pd.read_csv(CASES / name)) == articles


def test_two_digit_years_case(tmp_path):
    path = CASES / "two-digit-years.csv"
    arguments = ["convert", str(path), "--out", str(tmp_path / "a.jsonl")]
    assert "is ambiguous: it may be 2015-03-24 or 2024-03-15" in CliRunner().invoke(main, arguments).output
    assert CliRunner().invoke(main, [*arguments, "--year-first"]).exit_code == 0
    articles = read_articles(tmp_path / "a.jsonl")
    assert [str(article.date) for article in articles] == ["2024-03-15", "2024-03-16", "2024-04-02"]
    assert parse_articles(pd.read_csv(path), "year") == articles


def test_published_column_case():
    [article], [warning] = read_with_warnings(CASES / "published-column.csv")
    assert article.title == "Fire"
    assert "'headline' as the title, 'published' as the date" in warning


def test_null_id_case():
    articles, [warning] = read_with_warnings(CASES / "null-id.jsonl")
    assert [article.id for article in articles] == ["1", "2"]
    assert "numbered" in warning


def test_generated_id_avoids_explicit_ids(read_records):
    articles, warnings = read_records({"id": 2, "text": "a"}, {"id": None, "text": "b"}, {"text": "c"})
    assert [article.id for article in articles] == ["2", "row-2", "3"]
    assert [article.has_generated_id for article in articles] == [False, True, True]
    assert "2 document(s) have no id" in warnings


def test_date_order_comes_from_column(read_records):
    articles, _ = read_records({"text": "a", "date": "04/03/2031"}, {"text": "b", "date": "13/03/2031"})
    assert articles[0].date == DATE


@pytest.mark.parametrize(
    "record",
    [
        {"Body": "A fire.", "headline": "Fire", "published_at": "4 March 2031"},
        {"content": {"rendered": "A fire."}, "title": {"rendered": "Fire"}, "date": {"$date": "2031-03-04"}},
        {"fields": {"bodyText": "A fire.", "headline": "Fire"}, "meta": {"published": "2031-03-04"}},
        {"text": ["A fire."], "title": ["Fire"], "date": ["2031-03-04"]},
    ],
)
def test_usual_names_are_detected(read_records, record):
    articles, _ = read_records(record)
    assert articles == [Article(id="1", text="A fire.", title="Fire", date=DATE, has_generated_id=True)]


def test_unrelated_columns_are_not_detected(read_records):
    columns = {"source": {"id": "h", "title": "Herald"}, "published": True, "article": 7, "html": "<p>A fire.</p>"}
    articles, _ = read_records({"body": "A fire."} | columns)
    assert articles == [Article(id="1", text="A fire.", columns=columns, has_generated_id=True)]


def test_several_text_columns_raise(read_records):
    with pytest.raises(InputError, match="several columns that may be the text: content, body"):
        read_records({"content": "A fire.", "body": "A flood."})


def test_several_date_columns_log_warning(read_records):
    [article], warnings = read_records({"text": "A fire.", "published": "2031-03-04", "pubDate": "2031-03-05"})
    assert article.date is None
    assert "several columns that may be the date: published, pubDate" in warnings


def test_invalid_date_in_detected_column_logs_warning(read_records):
    articles, warnings = read_records({"text": "a", "published": "2031-03-04"}, {"text": "b", "published": "today"})
    assert [article.date for article in articles] == [DATE, None]
    assert articles[1].columns == {"published": "today"}
    assert "'today' in the column 'published' is not a date" in warnings


def test_option_selects_nested_key(write_file):
    path = write_file("a.jsonl", json.dumps({"text": "A fire.", "source": {"name": "Herald", "city": "Harnby"}}))
    [article] = read_articles(path, title="source.name")
    assert (article.title, article.columns) == ("Herald", {"source": {"city": "Harnby"}})
    assert_read_error(path, "Its columns are text, source.name, source.city", title="source")


def test_usual_names_identify_header_and_sheet(write_file):
    rows = [["News", "May", "2031"], ["headline", "content"], ["Fire", "A fire."]]
    expected = [Article(id="1", text="A fire.", title="Fire", has_generated_id=True)]
    assert read_articles(write_file("a.csv", "\n".join(map(";".join, rows)))) == expected
    assert read_articles(write_file("a.xlsx", build_workbook(Sums=[["a"], [1]], News=rows))) == expected
    workbook = build_workbook(Index=rows, News=[["text"], ["A flood."]])
    assert read_articles(write_file("b.xlsx", workbook)) == [Article(id="1", text="A flood.", has_generated_id=True)]


def test_html_cell_is_replaced_by_article(read_records):
    articles, warnings = read_records({"text": HTML}, {"text": HTML, "title": "Own", "date": "2031-03-04"})
    assert [(article.title, article.date) for article in articles] == [("Mill fire", None), ("Own", DATE)]
    assert articles[0].text == "Mill fire\n\nA fire closed the mill."
    assert "Offsets refer to the text in documents.parquet" in warnings
    assert parse_articles([HTML]) == parse_articles([Article(id="1", text=HTML, has_generated_id=True)]) == articles[:1]


@pytest.mark.parametrize(
    "record",
    [
        {"text": HTML, "mentions": [{"id": "m", "start": 9, "end": 13}]},
        {"text": "<div><script>track()</script></div>"},
        {"text": "He said <inaudible>, and a < b."},
    ],
)
def test_text_is_kept_if_not_extractable(read_records, record):
    [article], warnings = read_records(record)
    assert article.text == record["text"]
    assert "HTML" not in warnings
