"""Checks that the public tables of a result agree with each other, which matters once a user has edited them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from cdecr.data import schemas
from cdecr.data.schemas import EVENT_DATE_COLUMNS, Schema
from cdecr.errors import TableError
from cdecr.results.result import Result

_SCHEMAS = {
    "documents": schemas.RESULT_DOCUMENTS,
    "mentions": schemas.RESULT_MENTIONS,
    "events": schemas.EVENTS,
    "stories": schemas.STORIES,
    "entities": schemas.ENTITIES,
    "entity_mentions": schemas.RESULT_ENTITY_MENTIONS,
    "linked_entities": schemas.LINKED_ENTITIES,
    "participants": schemas.PARTICIPANTS,
    "changes": schemas.CHANGES,
    "applied_corrections": schemas.APPLIED_CORRECTIONS,
}
_KEY_COLUMNS = {  # the other tables have no key
    "documents": ["doc_id"],
    "mentions": ["doc_id", "mention_id"],
    "events": ["cluster_id"],
    "stories": ["story_id"],
    "entities": ["cluster_id"],
    "entity_mentions": ["doc_id", "mention_id"],
    "linked_entities": ["entity_id"],
    "participants": ["cluster_id", "entity_id", "role"],
}
_OFFSET_COLUMNS = ["sentence_start", "start", "end", "sentence_end"]  # in ascending order of their values
_OFFSETS_CAUSE = (
    "it has sentence_start={sentence_start}, start={start}, end={end}, sentence_end={sentence_end}; "
    "expected 0 <= sentence_start <= start <= end <= sentence_end"
)
_KINDS = ("event", "entity")
_PARTICIPANT_ROLES = ("agent", "patient")
_DATE_PRECISIONS = ("day", "week", "month", "year", "period")


@dataclass(frozen=True)
class _Table:
    """Some rows of the attribute `name` of a `Result`. The index of `rows` has their positions in the whole table."""

    name: str
    rows: pd.DataFrame

    def reject_rows(self, is_invalid: pd.Series | Sequence[bool], cause: str, **values: pd.Series) -> None:
        """Raise `TableError` for the first row where `is_invalid` holds.

        Args:
            is_invalid: A flag for each of `rows`.
            cause: A format string, whose fields are the columns of `rows` and the keys of `values`.
            values: Further columns, with the index of `rows`.
        """
        invalid_indices = np.flatnonzero(is_invalid)
        if len(invalid_indices) == 0:
            return
        first_row = self.rows.assign(**values).iloc[invalid_indices[:1]]
        [record] = first_row.to_dict("records")
        key = ", ".join(f"{column}={record[column]!r}" for column in _KEY_COLUMNS[self.name])
        raise TableError(
            f"Result.{self.name}, row {first_row.index[0]} ({key}): {cause.format_map(record)}. "
            "Edit the tables so that they agree, and save again."
        )

    def check_not_null(self, columns: Sequence[str]) -> None:
        """Reject a row that lacks a value in one of `columns`."""
        for column in columns:
            self.reject_rows(self.rows[column].isna(), f"{column} is null")

    def check_references(self, column: str, target: _Table) -> None:
        """Reject a row whose value of `column` is not null and is absent from that column of `target`."""
        ids = self.rows[column]
        is_unknown = ids.notna() & _is_absent(ids, target.rows[column])
        self.reject_rows(is_unknown, f"{column} {{{column}!r}} is not in Result.{target.name}")

    def check_aggregates(self, expected: pd.DataFrame, source_name: str) -> None:
        """Compare the non-null values with `expected`, which aggregates the table `source_name` by this table's key."""
        [key_column] = _KEY_COLUMNS[self.name]
        keys = self.rows[key_column]
        self.reject_rows(_is_absent(keys, expected.index), f"no row of Result.{source_name} refers to it")
        expected = expected.reindex(keys).set_axis(self.rows.index)
        for column in expected.columns:
            actual_values = self.rows[column]
            expected_values = expected[column]
            if pd.api.types.is_datetime64_any_dtype(expected_values):
                expected_values = expected_values.dt.date.astype(object)
            is_different = actual_values.notna() & (actual_values != expected_values)
            cause = f"{column} is {{{column}}}, but the other tables give {{expected}}"
            self.reject_rows(is_different, cause, expected=expected_values)


def check_result(result: Result) -> None:
    """Check the columns, keys, references, offsets, counts and date ranges of the public tables of `result`.

    Labels, triggers, confidences, the order of the rows and `result.steps` are not checked. Neither are the
    references of the linked entities to documents and events, which `prune_linked_entities` repairs.

    Raises:
        TableError: For the first contradiction. It names the table and the row's position, which counts from 0.
    """
    tables = {name: _load_table(name, getattr(result, name), schema) for name, schema in _SCHEMAS.items()}
    documents = tables["documents"]
    mentions = tables["mentions"]
    documents.check_references("story_id", tables["stories"])
    tables["events"].check_references("story_id", tables["stories"])
    mentions.check_references("doc_id", documents)
    mentions.reject_rows(~mentions.rows.kind.isin(_KINDS), "kind is {kind!r}; expected 'event' or 'entity'")
    mentions.check_not_null(["cluster_id", *_OFFSET_COLUMNS])
    _check_spans(mentions, documents)

    event_mentions, entity_mentions = (_Table("mentions", mentions.rows[mentions.rows.kind == kind]) for kind in _KINDS)
    _check_entities(tables["entities"], entity_mentions)
    event_mentions.check_references("cluster_id", tables["events"])
    _check_coverage(tables["events"], tables["stories"], event_mentions, documents)
    _check_event_dates(tables["events"])
    _check_linked_entities(tables["linked_entities"], tables["entity_mentions"], tables["participants"])


def _is_absent(ids: pd.Series, unique_keys: pd.Series | pd.Index) -> pd.Series:
    """Return whether each of `ids` is absent from `unique_keys`. `Series.isin` converts each string key in Python."""
    return pd.Series(pd.Index(unique_keys).get_indexer(ids) < 0, index=ids.index)


def _load_table(name: str, frame: pd.DataFrame, schema: Schema) -> _Table:
    """Return the columns of `schema` with their stored types, after checking that each row has a unique key."""
    frame = schema.add_optional_columns(frame)
    arrays = {}
    for column, data_type in schema.columns.items():
        column_count = list(frame.columns).count(column)
        if column_count != 1:
            raise TableError(f"Result.{name} has {column_count} columns named {column!r}; expected 1.")
        try:
            arrays[column] = pa.array(frame[column], data_type, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError, ValueError) as error:
            raise TableError(f"Result.{name}: column {column!r} must have the type {data_type}: {error}.") from error
    table = _Table(name, pa.table(arrays).to_pandas())
    if key_columns := _KEY_COLUMNS.get(name):
        table.check_not_null(key_columns)
        table.reject_rows(table.rows.duplicated(key_columns), "it duplicates the key of an earlier row")
    return table


def _check_spans(mentions: _Table, documents: _Table) -> None:
    text_by_doc_id = dict(zip(documents.rows.doc_id, documents.rows.text.fillna(""), strict=True))
    rows = mentions.rows
    document_texts = [text_by_doc_id[doc_id] for doc_id in rows.doc_id.tolist()]
    lengths = pd.Series(list(map(len, document_texts)), dtype=int)
    offsets = np.column_stack([np.zeros(len(rows)), rows[_OFFSET_COLUMNS], lengths])
    cause = _OFFSETS_CAUSE + " <= {length} (the text length)"
    mentions.reject_rows((np.diff(offsets) < 0).any(axis=1), cause, length=lengths)
    spans = zip(document_texts, rows.start, rows.end, strict=True)
    expected_texts = pd.Series([text[start:end] for text, start, end in spans], dtype=str)
    cause = "text is {text!r}, but document[{start}:{end}] is {expected!r}"
    mentions.reject_rows(rows.text != expected_texts, cause, expected=expected_texts)


def _check_entities(entities: _Table, mentions: _Table) -> None:
    mentions.check_references("cluster_id", entities)
    entity_doc_ids = mentions.rows.cluster_id.map(entities.rows.set_index("cluster_id").doc_id)
    cause = "its entity {cluster_id!r} has doc_id {expected!r} in Result.entities"
    mentions.reject_rows(mentions.rows.doc_id != entity_doc_ids, cause, expected=entity_doc_ids)
    entities.check_not_null(["mentions"])
    entities.check_aggregates(mentions.rows.groupby("cluster_id").agg(mentions=("doc_id", "size")), "mentions")


def _check_linked_entities(entities: _Table, mentions: _Table, participants: _Table) -> None:
    mentions.check_not_null(["entity_id", *_OFFSET_COLUMNS])
    mentions.check_references("entity_id", entities)
    mentions.reject_rows((np.diff(mentions.rows[_OFFSET_COLUMNS], prepend=0) < 0).any(axis=1), _OFFSETS_CAUSE)
    participants.check_references("entity_id", entities)
    cause = "role is {role!r}; expected 'agent' or 'patient'"
    participants.reject_rows(~participants.rows.role.isin(_PARTICIPANT_ROLES), cause)


def _check_event_dates(events: _Table) -> None:
    """Check that an event has all of `EVENT_DATE_COLUMNS` or none, a known precision, and an ordered range."""
    dated_events = _Table(events.name, events.rows.dropna(how="all", subset=list(EVENT_DATE_COLUMNS)))
    dated_events.check_not_null(list(EVENT_DATE_COLUMNS))
    rows = dated_events.rows
    cause = f"event_date_precision is {{event_date_precision!r}}; expected one of {', '.join(_DATE_PRECISIONS)}"
    dated_events.reject_rows(~rows.event_date_precision.isin(_DATE_PRECISIONS), cause)
    cause = "it has event_start={event_start}, event_end={event_end}; expected event_start <= event_end"
    dated_events.reject_rows(rows.event_start > rows.event_end, cause)


def _check_coverage(events: _Table, stories: _Table, event_mentions: _Table, documents: _Table) -> None:
    """Check the counts and the date ranges of `events` and `stories`."""
    coverage = {
        "documents": ("doc_id", "nunique"),
        "first_date": ("timestamp", "min"),
        "last_date": ("timestamp", "max"),
    }
    document_rows = documents.rows[["doc_id", "story_id"]].assign(timestamp=pd.to_datetime(documents.rows.date))
    mention_rows = event_mentions.rows.merge(document_rows, on="doc_id")
    events.check_not_null(["mentions", "documents"])
    events.check_aggregates(mention_rows.groupby("cluster_id").agg(mentions=("doc_id", "size"), **coverage), "mentions")

    expected = document_rows.groupby("story_id").agg(**coverage)
    is_shared = mention_rows.groupby(["story_id", "cluster_id"]).doc_id.nunique() > 1
    expected["shared_events"] = is_shared.groupby("story_id").sum().reindex(expected.index, fill_value=0)
    stories.check_not_null(["documents", "shared_events"])
    stories.check_aggregates(expected, "documents")
