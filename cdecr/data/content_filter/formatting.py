"""Formatting of the document ids and example sentences in the filter's warnings."""

import textwrap
from collections.abc import Iterable

MAX_LISTED_IDS = 10
MAX_EXAMPLE_CHARACTERS = 80


def format_ids(doc_ids: Iterable[str]) -> str:
    """Return the first `MAX_LISTED_IDS` of the sorted `doc_ids`, and the count of the others."""
    ordered = sorted(doc_ids)
    listed = ", ".join(map(repr, ordered[:MAX_LISTED_IDS]))
    unlisted_count = len(ordered) - MAX_LISTED_IDS
    return f"{listed} and {unlisted_count:,} more" if unlisted_count > 0 else listed


def format_example(sentence: str) -> str:
    """Return `sentence` quoted, on one line, and truncated to `MAX_EXAMPLE_CHARACTERS`."""
    return repr(textwrap.shorten(sentence, MAX_EXAMPLE_CHARACTERS, placeholder="..."))
