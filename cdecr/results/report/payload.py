"""Conversion of a result to the tables that data.js reads. They refer to each other by row index, or by -1 for null."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cdecr.data import schemas
from cdecr.data.sources import find_sources, find_urls
from cdecr.results.report.columns import BlockedColumn, Table
from cdecr.results.result import Result


def build_payload(result: Result) -> dict[str, Table]:
    """Return the tables of the report. Stories, events and entities are sorted by descending document count."""
    documents = result.documents
    stories = _sort_by_coverage(result.stories)
    events = _sort_by_coverage(schemas.EVENTS.add_optional_columns(result.events))
    entities, entity_mentions = _select_entities(result)
    source_indices, source_names = pd.factorize(find_sources(documents), sort=True)
    date_indices, event_dates = _build_date_table(events)
    notes = events["note"].reset_index(drop=True).dropna()
    return {
        "stories": {
            "id": stories["story_id"],
            "label": stories["label"],
            "articleCount": stories["documents"].to_numpy(np.int64),
        },
        "sources": {"id": source_names.to_series()},
        "eventDates": event_dates,
        "events": _build_event_table(events, stories, entities) | {"dateIndex": date_indices},
        "eventNotes": {"eventIndex": notes.index.to_numpy(np.int64), "text": notes},
        "articles": _build_article_table(documents, stories) | {"sourceIndex": source_indices},
        "mentions": _build_mention_table(result.event_mentions, documents, events),
        "entities": _build_entity_table(entities),
        "entityMentions": _build_span_table(
            entity_mentions,
            documents,
            {"entityIndex": _find_row_indices(entity_mentions["entity_id"], entities["entity_id"])},
        ),
        "participants": _build_participant_table(result.participants, events, entities),
        "storyChanges": _build_change_table(result.changes, "story", stories["story_id"]),
        "eventChanges": _build_change_table(result.changes, "event", events["cluster_id"]),
        "entityChanges": _build_change_table(result.changes, "entity", entities["entity_id"]),
        "aliases": {
            "kind": result.aliases["kind"],
            "id": result.aliases["id"],
            "currentId": result.aliases["current_id"],
        },
        "appliedCorrections": _build_correction_table(result.applied_corrections),
    }


def _sort_by_coverage(table: pd.DataFrame) -> pd.DataFrame:
    if table["documents"].is_monotonic_decreasing:
        return table
    return table.sort_values("documents", ascending=False, kind="stable")


def _select_entities(result: Result) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the linked entities and their mentions, followed by the input entities that are linked to none."""
    input_mentions = schemas.RESULT_MENTIONS.add_optional_columns(result.mentions[result.mentions["kind"] == "entity"])
    unlinked_mentions = input_mentions[input_mentions["entity_id"].isna()]
    unlinked_mentions = unlinked_mentions.assign(entity_id=unlinked_mentions["cluster_id"])
    unlinked_entities = result.entities[result.entities["cluster_id"].isin(unlinked_mentions["cluster_id"])]
    unlinked_entities = unlinked_entities.assign(entity_id=unlinked_entities["cluster_id"], type="", documents=1)
    entity_columns = ["entity_id", "type", "label", "documents"]
    mention_columns = ["entity_id", "doc_id", "start", "end"]
    entities = pd.concat([result.linked_entities[entity_columns], unlinked_entities[entity_columns]])
    mentions = pd.concat([result.entity_mentions[mention_columns], unlinked_mentions[mention_columns]])
    return _sort_by_coverage(entities), mentions


def _build_event_table(events: pd.DataFrame, stories: pd.DataFrame, entities: pd.DataFrame) -> Table:
    return {
        "id": BlockedColumn(events["cluster_id"]),
        "label": BlockedColumn(events["label"]),
        "storyIndex": _find_row_indices(events["story_id"], stories["story_id"]),
        "locationIndex": _find_row_indices(events["location_id"], entities["entity_id"]),
        "articleCount": events["documents"].to_numpy(np.int64),
        **_encode_categories("trigger", events["trigger"]),
    }


def _build_date_table(events: pd.DataFrame) -> tuple[np.ndarray, Table]:
    """Return each event's index into the distinct dates, or -1, and those dates by ascending start and descending end.

    They come from the text alone. The publication dates `first_date` and `last_date` are no fallback.
    """
    dated_positions = np.flatnonzero(events["event_start"].notna())
    dates = events[["event_start", "event_end", "event_date_precision"]].iloc[dated_positions]
    distinct_dates = dates.drop_duplicates().sort_values(list(dates.columns), ascending=[True, False, True])
    date_indices = np.full(len(events), -1)
    date_indices[dated_positions] = pd.MultiIndex.from_frame(distinct_dates).get_indexer(
        pd.MultiIndex.from_frame(dates)
    )
    return date_indices, {
        "start": distinct_dates["event_start"],
        "end": distinct_dates["event_end"],
        "precision": distinct_dates["event_date_precision"],
    }


def _build_article_table(documents: pd.DataFrame, stories: pd.DataFrame) -> Table:
    user_columns: list[dict[str, object]] = [
        {"name": str(name), "values": [_format_value(value) for value in _to_objects(column)]}
        for name, column in documents.items()
        if name not in schemas.RESULT_DOCUMENTS.columns
    ]
    return {
        "id": documents["doc_id"],
        "storyIndex": _find_row_indices(documents["story_id"], stories["story_id"]),
        "title": documents["title"],
        "date": documents["date"],
        "url": find_urls(documents),
        "text": documents["text"],
        "userColumns": user_columns,
    }


def _build_mention_table(mentions: pd.DataFrame, documents: pd.DataFrame, events: pd.DataFrame) -> Table:
    confidence_percents = (mentions["confidence"] * 100).round().fillna(-1)
    columns = {
        "eventIndex": _find_row_indices(mentions["cluster_id"], events["cluster_id"]),
        "leftContextLength": (mentions["start"] - mentions["sentence_start"]).clip(lower=0).to_numpy(np.int64),
        "rightContextLength": (mentions["sentence_end"] - mentions["end"]).clip(lower=0).to_numpy(np.int64),
        "confidencePercent": confidence_percents.to_numpy(np.int64),
    }
    return _build_span_table(mentions, documents, columns)


def _build_span_table(mentions: pd.DataFrame, documents: pd.DataFrame, columns: dict[str, np.ndarray]) -> Table:
    """Return the spans of `mentions` and their further `columns`, sorted by article and offset."""
    article_indices = _find_row_indices(mentions["doc_id"], documents["doc_id"])
    starts = mentions["start"].to_numpy(np.int64)
    order = np.argsort((article_indices << 32) + starts, kind="stable")
    columns = {"start": starts, "length": mentions["end"].to_numpy(np.int64) - starts, **columns}
    table: Table = {name: values[order] for name, values in columns.items()}
    table["countByArticle"] = np.bincount(article_indices, minlength=len(documents))
    return table


def _build_entity_table(entities: pd.DataFrame) -> Table:
    return {
        "id": BlockedColumn(entities["entity_id"]),
        "label": BlockedColumn(entities["label"]),
        "articleCount": entities["documents"].to_numpy(np.int64),
        **_encode_categories("type", entities["type"]),
    }


def _build_participant_table(participants: pd.DataFrame, events: pd.DataFrame, entities: pd.DataFrame) -> Table:
    return {
        "eventIndex": _find_row_indices(participants["cluster_id"], events["cluster_id"]),
        "entityIndex": _find_row_indices(participants["entity_id"], entities["entity_id"]),
        **_encode_categories("role", participants["role"]),
    }


def _build_change_table(changes: pd.DataFrame, kind: str, current_ids: pd.Series) -> Table:
    """Return the `changes` of `kind`, without those that refer to an id that an edit has removed from `current_ids`.

    `rowIndex` is the changed row: the surviving one after a merge, and -1 after a removal. Only merged and removed
    ids have a `label`, because they have no row.
    """
    changes = changes[changes["kind"] == kind]
    is_merged = changes["change"] == "merged"
    is_removed = changes["change"] == "removed"
    changes = changes.assign(
        row_index=_find_row_indices(changes["id"].mask(is_merged, changes["other_id"]), current_ids),
        label=changes["label"].where(is_merged | is_removed),
    )
    changes = changes[(changes["row_index"] >= 0) | is_removed]
    return {
        "rowIndex": changes["row_index"].to_numpy(np.int64),
        "otherIndex": _find_row_indices(changes["other_id"], current_ids),
        "label": changes["label"],
        "previousArticleCount": changes["previous_documents"].fillna(0).to_numpy(np.int64),
        **_encode_categories("change", changes["change"]),
    }


def _build_correction_table(corrections: pd.DataFrame) -> Table:
    """Return every column of `corrections` as the strings that corrections.csv has."""
    return {
        name: corrections[name].astype("Int64") if data_type == schemas.INT else corrections[name]
        for name, data_type in schemas.APPLIED_CORRECTIONS.columns.items()
    }


def _encode_categories(name: str, values: pd.Series) -> Table:
    """Return the distinct `values` as the column `{name}Values`, and an index into them as `{name}Index`."""
    indices, distinct_values = pd.factorize(values.astype("str").fillna(""))
    return {f"{name}Index": indices, f"{name}Values": distinct_values.to_series()}


def _find_row_indices(foreign_keys: pd.Series, primary_keys: pd.Series) -> np.ndarray:
    """Return the index into `primary_keys` of each of `foreign_keys`, or -1."""
    if foreign_keys.isna().all():
        return np.full(len(foreign_keys), -1, np.int64)
    indices = pc.index_in(pa.array(foreign_keys.astype("str")), pa.array(primary_keys.astype("str")))
    return indices.fill_null(-1).to_numpy().astype(np.int64)


def _to_objects(column: pd.Series) -> list[object]:
    """Return `column` as Python objects, with None for every kind of missing value."""
    return column.astype(object).where(column.notna(), None).tolist()


def _format_value(value: object) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()  # NumPy's `str` omits the middle of a long array
    return "" if value is None else str(value)
