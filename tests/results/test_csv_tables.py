import csv
import re
import sys

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from cdecr.data import schemas
from cdecr.io.tabular.articles import FORMULA_PATTERN
from cdecr.results import csv_tables

SCHEMA = schemas.Schema("example", {"text": schemas.TEXT, "number": schemas.INT})


def check_round_trip(texts, path):
    csv_tables.write_csv(pd.DataFrame({"text": texts, "number": range(len(texts))}, dtype=object), SCHEMA, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    expected_rows = [[re.sub(FORMULA_PATTERN, "'", text or ""), str(index)] for index, text in enumerate(texts)]
    assert rows == [["text", "number"], *expected_rows]


@given(st.lists(st.none() | st.text("a=+-@\"', \t\r\né\0", max_size=4)))
def test_cells_round_trip(tmp_path_factory, texts):
    check_round_trip(texts, tmp_path_factory.getbasetemp() / "cells.csv")


def test_formula_after_any_whitespace_is_escaped(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_tables, "BATCH_ROWS", 7)
    spaces = re.findall(r"\s", "".join(map(chr, range(sys.maxunicode))))
    check_round_trip([f"{space}=1" for space in [*spaces, "\u200b"]], tmp_path / "spaces.csv")
