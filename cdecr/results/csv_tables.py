"""Writing a table of a result as CSV for spreadsheets."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cdecr.data import schemas
from cdecr.data.schemas import Schema

BATCH_ROWS = 100_000

# `FORMULA_PATTERN` of the CSV reader for RE2, which has no lookahead, and whose \s matches only ASCII.
_FORMULA_PATTERN = r"^([\t\r]|[\pZ\t-\r\x1c-\x1f\x85]*[-=+@])"


def write_csv(table: pd.DataFrame, schema: Schema, path: Path) -> None:
    """Write the columns `schema` of `table` to `path` for Excel.

    Excel needs a byte-order mark to read UTF-8, and an apostrophe before text that starts like a formula. The cells
    are joined in Arrow, because `DataFrame.to_csv` is several times slower and Arrow's writer quotes all strings.
    """
    with path.open("wb") as file:
        file.write(f"\ufeff{','.join(schema.columns)}\r\n".encode())
        for batch in schema.to_arrow(table).to_batches(BATCH_ROWS):
            lines = pc.binary_join_element_wise(*map(_format_cells, batch.columns), ",", null_handling="replace")
            if len(lines):
                file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\r\n")[0].as_buffer())
                file.write(b"\r\n")


def _format_cells(values: pa.Array) -> pa.Array:
    if values.type != schemas.TEXT:
        return values.cast(pa.string())
    is_formula = pc.match_substring_regex(values, _FORMULA_PATTERN)
    if is_formula.true_count:
        values = pc.if_else(is_formula, pc.binary_join_element_wise("'", values, ""), values)
    needs_quotes = pc.match_substring_regex(values, r'[",\r\n]')
    if needs_quotes.true_count:
        quoted_values = pc.binary_join_element_wise('"', pc.replace_substring(values, '"', '""'), '"', "")
        values = pc.if_else(needs_quotes, quoted_values, values)
    return values
