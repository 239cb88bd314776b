"""The column parameters of the Python API."""

import datetime

import pandas as pd
import pytest

from cdecr.data.article import Article
from cdecr.errors import InputError
from cdecr.io.input_file import InputOptions
from cdecr.io.tabular.in_memory import parse_input
from tests.io.helpers import read_articles

RECORD = {"Key": "a", "Copy": "A fire.", "Head": "Fire", "Day": "4 March 2031", "Paper": "Herald", "Text": "Teaser"}
COLUMNS = {"id": "key", "text": "Copy", "title": "head", "date": "Day", "source": "paper"}


@pytest.mark.parametrize(
    "items",
    [[RECORD], pd.DataFrame([RECORD]), pd.DataFrame([RECORD]).set_index("Key")],
    ids=["records", "frame", "index"],
)
def test_columns_match_file_options(items, write_file):
    articles, spacy_docs = parse_input(items, InputOptions(**COLUMNS))
    date = datetime.date(2031, 3, 4)
    columns = {"Paper": "Herald", "Text": "Teaser"}
    assert articles == [Article(id="a", text="A fire.", title="Fire", date=date, source="Herald", columns=columns)]
    assert articles == read_articles(write_file("a.csv", pd.DataFrame([RECORD]).to_csv(index=False)), **COLUMNS)
    assert spacy_docs == [None]


def test_column_may_be_nested_key():
    [article], _ = parse_input([{"fields": {"copy": "A fire."}}], InputOptions(text="fields.copy"))
    assert article.text == "A fire."


@pytest.mark.parametrize("field", COLUMNS)
def test_missing_column_names_parameter(field):
    with pytest.raises(InputError, match=f"has no column 'absent'. Its columns are .*Copy.* with {field}_column"):
        parse_input([RECORD], InputOptions(**{field: "absent"}))


@pytest.mark.parametrize(
    ("items", "options", "message"),
    [
        ([RECORD], {"date": "Head"}, "item 1: .* select another column with date_column"),
        ([RECORD | {"Day": "1/2/2031"}], {"date": "Day"}, "Pass date_order='day' or date_order='month'"),
        ([RECORD | {"date": "13/2/2031"}], {"date_order": "month"}, "but date_order='month' was given"),
        ([RECORD], {"text": pd.Series(["A fire."])}, "text_column has type Series"),
        (["A fire."], {"date": "Day"}, "The input has no columns. .* omit date_column"),
    ],
    ids=["invalid-date", "ambiguous-date", "wrong-order", "not-a-name", "no-columns"],
)
def test_error_names_parameter(items, options, message):
    with pytest.raises(InputError, match=message):
        parse_input(items, InputOptions(**options))
