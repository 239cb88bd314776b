"""`cdecr show`: any Parquet table as text, with its indices resolved to ids and texts."""

from pathlib import Path

import numpy as np
import pandas as pd

from cdecr.cli.stored_run import StoredRun
from cdecr.cli.terminal import sanitize_line
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.parquet import read_any_table
from cdecr.models.bridges.summaries import append_summaries

MAX_CELL_WIDTH = 70
MAX_LINE_WIDTH = 160

_COLUMN_SEPARATOR = "  "
_DOC_INDEX_COLUMNS = ("doc_index", "first_doc_index", "second_doc_index")


def format_table(path: Path, max_rows: int | None) -> str:
    """Return the first `max_rows` rows of the table at `path`, or all for None, followed by the row count.

    The rows form a grid if it fits in `MAX_LINE_WIDTH`. Otherwise each row is a block with one line for each column.
    """
    table = read_any_table(path)
    head = table.iloc[:max_rows]
    run = StoredRun.from_table_path(path)
    if run is not None:
        head = _resolve_indices(head, run)
    hint = ". Pass --rows 0 for all" if len(head) < len(table) else ""
    return "\n".join([*_format_rows(head), f"{len(head):,} of {len(table):,} rows{hint}."])


def _resolve_indices(table: pd.DataFrame, run: StoredRun) -> pd.DataFrame:
    """Replace the indices of documents, mentions and bridge sentences, and add the text of a span or a sentence."""
    collection = run.collection
    doc_ids = collection.documents.doc_id.to_numpy()
    columns = {name: doc_ids[table[name]] for name in _DOC_INDEX_COLUMNS if name in table}
    if "mention_id" not in table:
        for name in ("mention_index", *schemas.PAIR_COLUMNS):
            if name in table:
                columns[name] = _format_mentions(collection, table[name])
    if "text" not in table:
        if {"doc_index", "start", "end"} <= set(table.columns):
            texts = collection.documents.text
            columns["text"] = [texts[row.doc_index][row.start : row.end] for row in table.itertuples()]
        elif "sentence_index" in table:
            columns["text"] = [collection.sentence_texts[index] for index in table.sentence_index]
    if "bridge" in table:
        columns |= _build_bridge_columns(append_summaries(collection, run.read_summaries()), table.bridge)

    redundant_columns = ["bridge", "doc_index"] if "doc_id" in table else ["bridge"]
    return table.assign(**columns).drop(columns=redundant_columns, errors="ignore")


def _format_mentions(collection: Collection, mention_indices: pd.Series) -> list[str]:
    mentions = collection.mentions.iloc[mention_indices]
    return [f"{mention.doc_id}:{mention.mention_id} {mention.text}" for mention in mentions.itertuples()]


def _build_bridge_columns(collection: Collection, bridges: pd.Series) -> dict[str, list[str | None]]:
    """Return the columns `bridge_1`, `bridge_2`, ... with the texts of the sentence indices in `bridges`."""
    texts = collection.sentence_texts
    max_length = max(map(len, bridges), default=0)
    return {
        f"bridge_{position + 1}": [texts[bridge[position]] if position < len(bridge) else None for bridge in bridges]
        for position in range(max_length)
    }


def _format_rows(table: pd.DataFrame) -> list[str]:
    header = [sanitize_line(name) for name in table.columns]
    rows = [[_format_cell(value) for value in row] for row in table.itertuples(index=False)]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    grid_width = sum(widths) + len(_COLUMN_SEPARATOR) * len(widths)
    if grid_width <= MAX_LINE_WIDTH or not rows:
        return [_COLUMN_SEPARATOR.join(map(str.ljust, row, widths, strict=True)).rstrip() for row in (header, *rows)]
    name_width = max(map(len, header))
    return [
        "".join(f"{name:{name_width}}{_COLUMN_SEPARATOR}{cell}\n" for name, cell in zip(header, row, strict=True))
        for row in rows
    ]


def _format_cell(value: object) -> str:
    if isinstance(value, np.ndarray):
        if value.dtype.kind == "f":
            return f"{len(value)} numbers"
        return sanitize_line(" ".join(map(str, value)), MAX_CELL_WIDTH)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:.3f}"
    return sanitize_line(value, MAX_CELL_WIDTH)
