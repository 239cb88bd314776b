"""The summary that `cdecr resolve` and `cdecr add` print when they finish."""

import pandas as pd

from cdecr.cli.terminal import sanitize_line
from cdecr.results.result import Result

LABEL_WIDTH = 100


def format_summary(result: Result) -> str:
    """Return the totals of `result`, then its events, stories and entities that have the most documents."""
    summary = result.summarize()
    lines = [
        *summary.totals,
        *_format_section("Main events", summary.events, summary.events.event_date),
        *_format_section("Largest stories", summary.stories),
        *_format_section("Main entities", summary.linked_entities),
    ]
    return "\n".join([*lines, ""])


def _format_section(heading: str, table: pd.DataFrame, dates: pd.Series | None = None) -> list[str]:
    """Return a line with `documents` and `label` for each row of `table` under `heading`, or nothing if it is empty.

    A non-null value of `dates`, which has the index of `table`, ends its line.
    """
    suffixes = {} if dates is None else {index: f" ({date})" for index, date in dates.dropna().items()}
    lines = [
        f"{row.documents:6,}  {sanitize_line(row.label, LABEL_WIDTH)}{suffixes.get(row.Index, '')}"
        for row in table.itertuples()
    ]
    return ["", f"{heading}, by number of documents", *lines] if lines else []
