import pandas as pd
import pytest

from tests.io.helpers import assert_read_error, read_articles
from tests.io.samples import CSV, CSV_ARTICLES


def test_json_and_parquet_match_csv(write_file, tmp_path):
    frame = pd.read_csv(write_file("a.csv", CSV), dtype=str, na_filter=False)
    json_lines = "\ufeff" + frame.to_json(orient="records", lines=True).replace("\n", "\r\n")
    assert read_articles(write_file("a.jsonl", json_lines)) == CSV_ARTICLES
    assert read_articles(write_file("a.json", frame.to_json(orient="records"))) == CSV_ARTICLES
    frame.assign(date=pd.to_datetime(frame.date)).set_axis([5, 3]).to_parquet(tmp_path / "a.parquet")
    assert read_articles(tmp_path / "a.parquet") == CSV_ARTICLES


@pytest.mark.parametrize(
    ("name", "content", "pattern"),
    [
        ("a.csv", "text,text\na,b\n", "two columns are named 'text'"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"', "line 2: the line is not valid JSON"),
        ("a.jsonl", "[]", "line 1: the line is not a JSON object"),
        ("a.json", "[1]", "is not a JSON array of objects"),
        ("a.parquet", "Fire.", "is not Parquet"),
    ],
)
def test_malformed_table_error_has_location(write_file, name, content, pattern):
    assert_read_error(write_file(name, content), pattern)
