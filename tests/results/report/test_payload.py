import base64
import json
from collections import defaultdict

import lxml.html
import numpy as np
import pandas as pd
import pytest

from cdecr.results.report.columns import BLOCK_ROWS, iterate_column_elements
from cdecr.results.report.payload import build_payload
from tests.results.report.helpers import make_date, make_large_result, make_news_result


def round_trip_tables(tables):
    html = "".join(iterate_column_elements(tables)).encode("ascii")
    decoded_tables = defaultdict(dict)
    for element in lxml.html.fromstring(b"<div>" + html + b"</div>"):
        if array_type := element.get("data-array"):
            values = np.frombuffer(base64.b64decode(element.text or ""), array_type.removesuffix("Array").lower())
            values = values.tolist()
        else:
            values = [value for line in element.text.split("\n") for value in json.loads(line)]
        decoded_tables[element.get("data-table")][element.get("data-column")] = values
    return decoded_tables


def load_payload(result):
    return round_trip_tables(build_payload(result))


@pytest.mark.parametrize("value", [127, 128, 32_767, 32_768, 2**31 - 1])
def test_integers_survive_narrowing(value):
    assert round_trip_tables({"table": {"column": np.array([-1, value])}}) == {"table": {"column": [-1, value]}}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.array([2**60 + 1, None, 0, 1], "Int64"), ["1152921504606846977", "", "0", "1"]),
        ([0.5, np.nan, np.inf, 0.0], ["0.5", "", "inf", "0.0"]),
        ([False, b"x", make_date(1), pd.NaT], ["False", "b'x'", "2031-09-01", ""]),
        ([["a"], {"k": 1}, np.arange(2000), None], ["['a']", "{'k': 1}", str(list(range(2000))), ""]),
        (pd.Categorical(["a", None, "a", "b"]), ["a", "", "a", "b"]),
        (pd.Series(["\ud83d", "😀", "", None], dtype=object), ["\ud83d", "😀", "", ""]),
    ],
)
def test_user_columns_are_converted_to_strings(values, expected):
    result = make_news_result()
    result.documents[7] = values
    assert load_payload(result)["articles"]["userColumns"] == [{"name": "7", "values": expected}]


def test_mentions_are_sorted_by_article_and_offset():
    mentions = load_payload(make_news_result())["mentions"]
    assert mentions["countByArticle"] == [2, 3, 3, 0]
    assert mentions["start"][-3:] == [2, 7, 34]


def test_missing_confidence_is_negative():
    result = make_news_result()
    result.mentions.loc[6, "confidence"] = np.nan
    assert load_payload(result)["mentions"]["confidencePercent"][:2] == [-1, 87]


def test_columns_span_several_blocks():
    result = make_large_result(BLOCK_ROWS + 1, 2)
    payload = load_payload(result)
    assert payload["mentions"]["start"] == result.mentions.start.tolist()
    assert payload["articles"]["id"] == result.documents.doc_id.tolist()
    assert payload["events"]["id"] == result.events.cluster_id.tolist()
