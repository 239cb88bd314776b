import datetime
import json
from pathlib import Path

import pytest

from cdecr.io.tabular.fields import MAX_KEY_DEPTH
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings

CASES = Path(__file__).parents[2] / "cases"
RECORDS = [{"id": "a", "text": "A fire."}, {"id": "b", "text": "A flood."}]


def test_api_response_case():
    articles, warnings = read_with_warnings(CASES / "api-response.json")
    assert [article.title for article in articles] == ["Fire closes Tolmar mill", "Blaze shuts paper mill"]
    assert articles[0].text.startswith("A fire closed")
    assert articles[0].date == datetime.date(2031, 3, 4)
    assert articles[0].columns == {"source": {"id": None, "name": "Herald"}}
    assert "'content' as the text, 'publishedAt' as the date" in warnings[1]


@pytest.mark.parametrize(
    "content",
    [
        {"response": {"docs": RECORDS}, "facets": [{"name": "fires"}], "errors": []},
        {"title": "Feed", "items": RECORDS},
        {"scraped": RECORDS},
        {"hits": {"hits": [{"_source": record} for record in RECORDS]}},
        {"a": {"text": "A fire."}, "b": {"text": "A flood."}},
    ],
)
def test_records_are_found_in_object(write_file, content):
    articles = read_articles(write_file("a.json", json.dumps(content)))
    assert [article.model_dump(exclude_defaults=True) for article in articles] == RECORDS


def test_one_object_per_file(write_file, tmp_path):
    write_file("a.json", json.dumps({"body": "A fire.", "comments": RECORDS}))
    write_file("b.json", json.dumps({"id": None, "body": "A flood."}))
    articles, warnings = read_with_warnings(tmp_path)
    assert [(article.id, article.text) for article in articles] == [("a.json", "A fire."), ("b.json", "A flood.")]
    assert not any(article.has_generated_id for article in articles)
    assert set(warnings) == {f"{tmp_path / '*.json'}: used the column 'body' as the text."}


@pytest.mark.parametrize(
    "content",
    [
        {"train": RECORDS, "test": RECORDS[:1]},
        {"text": "A query.", "results": RECORDS},
        {"title": "Fire", "paragraphs": RECORDS},
    ],
)
def test_ambiguous_object_needs_json_key(write_file, content):
    path = write_file("a.json", json.dumps(content))
    assert_read_error(path, "--json-key")
    assert_read_error(path, "no list of objects under 'other'", json_key="other")
    key = list(content)[-1]
    assert len(read_articles(path, json_key=key)) == len(content[key])


def test_empty_response_has_no_documents(write_file):
    assert read_articles(write_file("a.json", '{"status": "ok", "articles": []}')) == []


def test_key_depth_limit(write_file):
    content = RECORDS
    for _ in range(MAX_KEY_DEPTH):
        content = {"data": content}
    assert len(read_articles(write_file("a.json", json.dumps(content)))) == 2
    assert_read_error(write_file("a.json", json.dumps({"data": content})), "has no column 'text'")
