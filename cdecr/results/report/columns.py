"""Serialization of tables to HTML. Each column is one inert script element, which columns.js decodes lazily."""

import base64
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

BLOCK_ROWS = 2000


@dataclass(frozen=True)
class BlockedColumn:
    """Strings that the page parses `BLOCK_ROWS` at a time, because they are many and a view reads few."""

    values: pd.Series


type Column = np.ndarray | pd.Series | BlockedColumn | list[dict[str, object]]
type Table = dict[str, Column]


def iterate_column_elements(tables: Mapping[str, Table]) -> Iterator[str]:
    """Yield the HTML of `tables` in chunks."""
    for table_name, table in tables.items():
        for column_name, column in table.items():
            yield f'<script type="text/plain" data-table="{table_name}" data-column="{column_name}"'
            yield from _iterate_column_chunks(column)
            yield "</script>\n"


def _iterate_column_chunks(column: Column) -> Iterator[str]:
    """Yield the rest of the start tag of `column`, and its content: base64 for integers, and otherwise JSON."""
    match column:
        case np.ndarray():
            yield _encode_integers(column)
        case BlockedColumn():
            yield f' data-block-rows="{BLOCK_ROWS}">['
            yield from _iterate_string_blocks(column.values, separator="]\n[")
            yield "]"
        case list():
            yield f">{_dump_json(column)}"
        case _:
            yield ">["
            yield from _iterate_string_blocks(column, separator=",")
            yield "]"


def _encode_integers(values: np.ndarray) -> str:
    """Return the end of the start tag, and the content. The element type is the narrowest that holds `values`."""
    magnitude = int(np.abs(values).max(initial=0))
    bit_count = next(bit_count for bit_count in (8, 16, 32) if magnitude < 2 ** (bit_count - 1))
    content = base64.b64encode(values.astype(f"<i{bit_count // 8}").tobytes()).decode()
    return f' data-array="Int{bit_count}Array">{content}'


def _iterate_string_blocks(column: pd.Series, separator: str) -> Iterator[str]:
    """Yield `column` as JSON strings, with `separator` between blocks. A missing value becomes the empty string."""
    strings = column.astype("str").fillna("").array
    for start in range(0, len(strings), BLOCK_ROWS):
        block = strings[start : start + BLOCK_ROWS].to_numpy(object).tolist()
        yield (separator if start else "") + _dump_json(block)[1:-1]


def _dump_json(value: object) -> str:
    """Return ASCII without `<`. It cannot end a script element, and it can represent a lone surrogate."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
