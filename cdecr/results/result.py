"""The return value of `Resolver.resolve`. docs/resolve.md describes the columns of its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from cdecr.data import schemas
from cdecr.data.sources import find_sources
from cdecr.results import summary
from cdecr.results.id_history import ALIASES, IdCounters
from cdecr.results.source_tables import build_event_source_table

# By the name of the attribute of `Result`, which is also the stem of the file name.
TABLE_SCHEMAS = {
    "documents": schemas.RESULT_DOCUMENTS,
    "mentions": schemas.RESULT_MENTIONS,
    "events": schemas.EVENTS,
    "stories": schemas.STORIES,
    "entities": schemas.ENTITIES,
}
# Properties of `Result`. They are written with the other tables, and are computed instead of read.
DERIVED_TABLE_SCHEMAS = {"event_sources": schemas.EVENT_SOURCES}


@dataclass(frozen=True, repr=False)
class Result:
    """The tables that describe one resolved collection.

    `documents` and `mentions` are in input order. `events` and `stories` are sorted by descending document count,
    and `entities` by descending mention count.

    Attributes:
        notes: The warnings about input that was skipped.
        steps: The intermediate tables that `cdecr explain` reads, by the names of their schemas.
        aliases: The current id for each id that was merged in this or an earlier run.
        id_counters: The id numbers that are taken, so that a later run reuses none.
    """

    documents: pd.DataFrame
    mentions: pd.DataFrame
    events: pd.DataFrame
    stories: pd.DataFrame
    notes: Sequence[str] = ()
    steps: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    entities: pd.DataFrame = field(default_factory=schemas.ENTITIES.build_frame)
    entity_mentions: pd.DataFrame = field(default_factory=schemas.RESULT_ENTITY_MENTIONS.build_frame)
    linked_entities: pd.DataFrame = field(default_factory=schemas.LINKED_ENTITIES.build_frame)
    participants: pd.DataFrame = field(default_factory=schemas.PARTICIPANTS.build_frame)
    changes: pd.DataFrame = field(default_factory=schemas.CHANGES.build_frame)
    applied_corrections: pd.DataFrame = field(default_factory=schemas.APPLIED_CORRECTIONS.build_frame)
    aliases: pd.DataFrame = field(default_factory=ALIASES.build_frame)
    id_counters: IdCounters = field(default_factory=IdCounters)

    @property
    def event_mentions(self) -> pd.DataFrame:
        """The rows of `mentions` whose `kind` is "event"."""
        return self.mentions[self.mentions.kind == "event"]

    @property
    def document_sources(self) -> pd.Series:
        """The source of each row of `documents`, which is missing where its columns give none."""
        return find_sources(self.documents)

    @property
    def event_sources(self) -> pd.DataFrame:
        """A row for each event and each source that mentions it. Each access computes it, so it reflects edits."""
        return build_event_source_table(self.documents, self.mentions, self.events)

    def summarize(self) -> summary.Summary:
        """Return the totals, and the events, stories and linked entities that have the most documents."""
        totals = [f"{self._format_counts()}. {summary.describe_shared_rows(self.events, 'event')}"]
        if len(self.linked_entities):
            totals.append(summary.describe_shared_rows(self.linked_entities, "entity"))
        if len(self.entities):
            mention_count = summary.format_count(int(self.entities.mentions.sum()), "entity mention")
            entity_count = summary.format_count(len(self.entities), "entity")
            totals.append(f"The input has {mention_count}, of {entity_count} within documents.")
        totals += summary.describe_changes(self.changes)
        totals += summary.describe_corrections(self.applied_corrections)
        return summary.Summary(
            totals,
            summary.select_main_rows(self.events, summary.MAX_EVENTS),
            summary.select_main_rows(self.stories, summary.MAX_STORIES),
            summary.select_main_rows(self.linked_entities, summary.MAX_ENTITIES),
        )

    def _format_counts(self) -> str:
        counts = {"document": len(self.documents), "story": len(self.stories), "mention": len(self.event_mentions)}
        return ", ".join(summary.format_count(count, noun) for noun, count in counts.items())

    def __repr__(self) -> str:
        return f"<Result: {' '.join(self.summarize().totals)}>"

    def _repr_html_(self) -> str:
        return self.summarize().to_html(self.notes)
