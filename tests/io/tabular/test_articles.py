import datetime
import json

import pandas as pd
import pytest

from cdecr.data.article import Article, Mention
from cdecr.errors import InputError
from cdecr.io.tabular.articles import read_located_jsonl
from tests.io.helpers import assert_read_error, read_articles
from tests.io.samples import CSV, JSONL

MENTIONS = [{"id": "m", "start": 2, "end": 7}]
OVERLAPPING_MENTIONS = [{"id": str(index), "start": 0, "end": 4} for index in range(101)]


def test_mentions_and_integer_ids_in_each_format(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "text": "A quake.", "mentions": [MENTIONS, [], None]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.assign(mentions=[json.dumps(MENTIONS), "[]", ""]).to_csv(tmp_path / "a.csv", index=False)
    for name in ("a.parquet", "a.jsonl", "a.csv"):
        actual = [(article.id, article.mentions) for article in read_articles(tmp_path / name)]
        assert actual == [("1", [Mention(**MENTIONS[0])]), ("2", []), ("3", None)]


def test_options_select_columns_and_encoding(write_file):
    path = write_file("a.csv", "Web Link;id;Body;Head;Seen\nu;1;Café fire.;Fire;01/02/2024\n".encode("cp1252"))
    options = {"id": "web link", "text": "body", "title": "Head", "date": "seen"}
    expected = Article(id="u", text="Café fire.", title="Fire", date=datetime.date(2024, 2, 1), columns={"id": "1"})
    assert read_articles(path, encoding="cp1252", date_order="day", **options) == [expected]


def test_missing_id_column_numbers_rows(write_file):
    csv_path = write_file("a.csv", "News, 2024\n\nsource,text\nx,Fire.\n\ny,\n")
    jsonl_path = write_file("b.jsonl", '{"text": "Quake."}')
    assert [(article.id, article.text) for article in read_articles(csv_path)] == [("1", "Fire."), ("2", "")]
    assert [article.id for article in read_articles(jsonl_path, csv_path)] == ["b.jsonl:1", "a.csv:1", "a.csv:2"]


@pytest.mark.parametrize(
    ("content", "options", "pattern"),
    [
        ("ID,copy\n1,Fire.\n", {}, "has no column 'text'. Its columns are ID, copy. .* --text-column"),
        ("type,copy\ntext,Fire.\nphoto,\n", {}, "Its columns are type, copy"),
        (CSV, {"title": "head"}, "has no column 'head'.* --title-column"),
        ("id,Text,TEXT\n1,a,b\n", {}, "both 'Text' and 'TEXT'"),
        (CSV.replace("NA", "007"), {}, "row 3: duplicate id '007', also at .*row 2"),
        (CSV.replace("NA", ""), {}, "row 3: the id is empty"),
        (CSV.replace("2024-01-02", "1/2/2024"), {}, "row 3: .*--day-first or --month-first"),
        ("text,mentions\nFire.,@ann\n", {}, "row 2: mentions is not valid JSON .* rename the column"),
        ("text,mentions\nFire.,3\n", {}, "row 2: mentions is not a list"),
    ],
)
def test_invalid_csv_error_has_location(write_file, content, options, pattern):
    assert_read_error(write_file("a.csv", content), pattern, **options)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ('{"text": "a"}\n{"body": "b"}', "line 2: missing key 'text'"),
        (r'{"text": "\ud83d"}', "line 1: the text has the lone surrogate"),
        (json.dumps({"text": "Fire", "mentions": MENTIONS}), "line 1: mention 'm' has start=2, end=7"),
        ('{"text": "", "more": ' + "[" * 101 + "]" * 101 + "}", "line 1: .* nested more than 100 deep"),
        (json.dumps({"text": "Fire", "mentions": OVERLAPPING_MENTIONS}), "more than 100 mentions overlap at offset 0"),
        (JSONL.replace("[2, 7]", "[2, 6]"), "line 1: token_spans must"),
        (JSONL.replace("[0, 2]", "[2, 0]"), "line 1: the starts of discourse_tree must"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_jsonl_error_has_location(write_file, content, pattern):
    assert_read_error(write_file("a.jsonl", content), pattern)


def test_read_located_jsonl_matches_read_inputs(write_file):
    path = write_file("a.jsonl", '\n{"id": 1, "date": "4 March 2031", "text": "Fire.", "exhaustive": false}\n')
    expected = Article(id="1", text="Fire.", date=datetime.date(2031, 3, 4), columns={"exhaustive": False})
    assert read_located_jsonl(path) == [(f"{path}, line 2", expected)]
    assert read_articles(path) == [expected]


@pytest.mark.parametrize(
    ("record", "pattern"),
    [
        ({"text": "Quake."}, "missing key 'id'"),
        ({"id": None, "text": "Quake."}, "missing key 'id'"),
        ({"id": "b"}, "missing key 'text'"),
        ({"id": "a", "text": "Quake."}, "duplicate id 'a', also at .*line 1"),
    ],
)
def test_read_located_jsonl_requires_text_and_unique_id(write_file, record, pattern):
    path = write_file("a.jsonl", '{"id": "a", "text": "Fire."}\n' + json.dumps(record))
    with pytest.raises(InputError, match=f"a.jsonl, line 2: {pattern}"):
        read_located_jsonl(path)
