import json

import pandas as pd
import pytest
from click.testing import CliRunner

from cdecr.cli.main import main
from cdecr.data.article import Article
from cdecr.data.sources import find_sources
from cdecr.io.records import build_article_table
from cdecr.io.tabular.in_memory import parse_articles
from tests.io.helpers import assert_read_error, read_articles


def test_option_selects_source_and_keeps_columns(write_file):
    rows = [
        "id,text,Paper,source,url",
        "a,<p>A fire.</p><p>It spread.</p>,Herald,scraper,",
        "b,A flood.,,scraper,https://radio.example/b",
    ]
    documents = build_article_table(read_articles(write_file("a.csv", "\n".join(rows)), source="paper"))
    assert find_sources(documents).tolist() == ["Herald", "radio.example"]
    assert documents.input_source.tolist() == ["scraper", "scraper"]
    assert documents.Paper[0] == "Herald"


@pytest.mark.parametrize("column_name", ["meta.paper", "meta.paper.name"])
def test_convert_writes_nested_source(write_file, tmp_path, column_name):
    path = write_file("a.jsonl", json.dumps({"id": "a", "text": "A fire.", "meta": {"paper": {"name": "Herald"}}}))
    output_path = tmp_path / "out.jsonl"
    arguments = ["convert", str(path), "--source-column", column_name, "--out", str(output_path)]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert json.loads(output_path.read_bytes())["source"] == "Herald"


def test_missing_source_column_is_rejected(write_file):
    assert_read_error(write_file("a.csv", "id,text\na,A fire."), "no column 'paper'.*--source-column", source="paper")


def test_python_api_accepts_source():
    items = [Article(id="a", text="A fire.", source="Herald"), {"text": "A flood.", "source": "Radio"}, "A gale."]
    assert find_sources(build_article_table(parse_articles(items))).fillna("").tolist() == ["Herald", "Radio", ""]
    frame = pd.DataFrame({"text": ["A fire."], "publisher": ["Wire"]})
    assert find_sources(build_article_table(parse_articles(frame))).tolist() == ["Wire"]
