import datetime

import numpy as np
import pandas as pd
import pytest

from cdecr.data.article import Article, Mention
from cdecr.errors import InputError
from cdecr.io.records import build_article_table
from cdecr.io.tabular.in_memory import parse_articles

DATE = datetime.date(2030, 1, 2)
MENTION = {"id": "m", "start": 2, "end": 6}
RECORD = {"id": "a", "text": "🔥 Fire. Ann fled.", "mentions": [MENTION]}


def test_parse_articles_accepts_mixed_items():
    record = {"id": 7, "text": " ", "date": "2030-01-02T23:00:00-05:00", "mentions": [], "source": "wire"}
    assert parse_articles(iter([record, "Fire.", Article(id="x", text="")])) == [
        Article(id="7", text=" ", date=DATE, mentions=[], columns={"source": "wire"}),
        Article(id="2", text="Fire.", mentions=None, has_generated_id=True),
        Article(id="x", text=""),
    ]


def test_parse_articles_accepts_frame_with_missing_values():
    frame = pd.DataFrame(
        {
            "ID": [7, 8],
            "Text": [RECORD["text"], None],
            "date": pd.to_datetime(["2030-01-02 10:30", None]),
            "mentions": [np.array([MENTION | {"id": 1, "kind": None}]), np.nan],
            "score": [0.5, np.nan],
        }
    )
    mentions = [Mention(id="1", start=2, end=6)]
    expected = [
        Article(id="7", text=RECORD["text"], date=DATE, mentions=mentions, columns={"score": 0.5}),
        Article(id="8", text="", columns={"score": None}),
    ]
    assert parse_articles(frame) == expected
    assert parse_articles(frame.set_index("ID")) == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "a"}, "duplicate id 'a', also at item 1"),
        ({"text": ["Fire"]}, "text: Input should be a valid string"),
        ({"text": "x" * 2_000_001}, "the text has 2,000,001 characters, and the limit is 2,000,000"),
        ({"text": "Fire \ud83d."}, "the text has the lone surrogate .* at offset 5"),
        ({"source": "\ud83d"}, "column 'source' has the lone surrogate"),
        ({"text": ""}, "mention 'm' has start=2, end=6; expected 0 <= start < end <= 0"),
        ({"text": " " * 9}, "mention 'm' has start=2, end=6, which is only whitespace"),
        ({"mentions": [MENTION | {"start": -1}]}, "mention 'm' has start=-1, end=6"),
        ({"mentions": [MENTION, MENTION]}, "2 mentions have the id 'm'"),
        ({"date": "01/02/2030"}, "the date '01/02/2030' is ambiguous.*date_order"),
    ],
)
def test_record_error_names_item(changes, message):
    with pytest.raises(InputError, match=f"^item 2: {message}"):
        parse_articles([RECORD, RECORD | {"id": "b"} | changes])


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ("Fire.", "Got a single str. Pass a list"),
        (RECORD, "Got a single dict"),
        (Article(id="a", text=""), "Got a single Article"),
        (None, "Got a single NoneType"),
        ([3], "item 1 has type int"),
        (pd.DataFrame({"copy": ["Fire."]}), "has no column 'text'. Its columns are copy. Select one with text_column"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "Two columns are named text"),
    ],
)
def test_parse_articles_rejects_invalid_container(items, message):
    with pytest.raises(InputError, match=message):
        parse_articles(items)


def test_article_table_prefixes_reserved_columns():
    columns = {"story_id": "s", "input_story_id": "t", "Text": "u", "views": 2**60 + 1}
    table = build_article_table([Article(id="a", text="Fire.", date=DATE, columns=columns), Article(id="b", text="")])
    fixed_columns = ["doc_id", "title", "date", "text"]
    assert list(table) == [*fixed_columns, "input_input_story_id", "input_story_id", "input_Text", "views"]
    assert table.iloc[0].tolist()[2:] == [DATE, "Fire.", "s", "t", "u", 2**60 + 1]
    assert table.title.isna().all()
    assert list(build_article_table([])) == fixed_columns
