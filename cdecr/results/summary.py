"""The summary of a result, which the command line prints and a notebook displays."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

MAX_EVENTS = 10
MAX_STORIES = 5
MAX_ENTITIES = 5
MAX_NOTES = 5

_PLURALS = {"story": "stories", "entity": "entities"}
_CHANGE_KINDS = ("event", "story", "entity")
_CHANGES = ("new", "grew", "shrank", "merged", "split", "removed")
_EVENT_COLUMNS = ["cluster_id", "label", "event_date", "location", "documents", "mentions"]


@dataclass(frozen=True)
class Summary:
    """The totals of a result, and the rows of its tables that have the most documents, if they have several.

    Attributes:
        totals: Sentences that contain no text of the user's.
    """

    totals: Sequence[str]
    events: pd.DataFrame
    stories: pd.DataFrame
    linked_entities: pd.DataFrame

    def to_html(self, notes: Sequence[str]) -> str:
        """Return the totals, a table of the events, the entities and the first `notes`, with all text escaped."""
        blocks = [_format_paragraph(self.totals)]
        if len(self.events):
            table = self.events.reindex(columns=_EVENT_COLUMNS).dropna(axis="columns", how="all")
            blocks.append(table.astype("str").fillna("").to_html(index=False, border=0))
        if len(self.linked_entities):
            entities = [f"{row.label} ({row.documents:,})" for row in self.linked_entities.itertuples()]
            blocks.append(_format_paragraph([f"Main entities, by number of documents: {', '.join(entities)}"]))
        if notes:
            lines = [f"Note: {note}" for note in notes[:MAX_NOTES]]
            if len(notes) > MAX_NOTES:
                lines.append(f"Result.notes has {len(notes) - MAX_NOTES:,} more.")
            blocks.append(_format_paragraph(lines))
        # Without these classes, MathJax would typeset the text between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def select_main_rows(table: pd.DataFrame, max_rows: int) -> pd.DataFrame:
    """Return up to `max_rows` rows of `table` whose `documents` is above 1, in descending order of it."""
    return table[table.documents > 1].sort_values("documents", ascending=False, kind="stable").head(max_rows)


def format_count(count: int, noun: str) -> str:
    """Return `count` with `noun`, which is pluralized unless `count` is 1."""
    return f"{count:,} {noun if count == 1 else _pluralize(noun)}"


def describe_shared_rows(table: pd.DataFrame, noun: str) -> str:
    """Return a sentence with the number of rows of `table`, each one `noun`, and of those in several documents."""
    shared_count = int((table.documents > 1).sum())
    verb = "is" if shared_count == 1 else "are"
    return f"Of {format_count(len(table), noun)}, {shared_count:,} {verb} in more than one document."


def describe_changes(changes: pd.DataFrame) -> list[str]:
    """Return a sentence for each `kind` in `changes`, with its number of ids for each `change`."""
    id_counts = changes.groupby(["kind", "change"])["id"].nunique().to_dict()
    sentences = []
    for kind in _CHANGE_KINDS:
        if counts := [f"{id_counts[kind, change]:,} {change}" for change in _CHANGES if (kind, change) in id_counts]:
            sentences.append(f"Changed {_pluralize(kind)}: {', '.join(counts)}.")
    return sentences


def describe_corrections(applied_corrections: pd.DataFrame) -> list[str]:
    """Return a sentence with the number of `applied_corrections` of each `status`, or nothing if there are none."""
    status_counts = applied_corrections.groupby("status").size()
    counts = [f"{count:,} {status}" for status, count in status_counts.items()]
    return [f"Corrections: {', '.join(counts)}."] if counts else []


def _pluralize(noun: str) -> str:
    return _PLURALS.get(noun, f"{noun}s")


def _format_paragraph(lines: Sequence[str]) -> str:
    return f"<p>{'<br>'.join(map(html.escape, lines))}</p>"
