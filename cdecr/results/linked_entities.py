"""The tables of the entities across documents, and their links to events."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.data import schemas
from cdecr.models.events.arguments.voting import LOCATION, ROLES, select_arguments
from cdecr.results.entity_labels import NAME, PRONOUN, label_entities
from cdecr.results.mention_alignment import find_row_indices
from cdecr.results.result import Result

logger = logging.getLogger(__name__)

_MENTION_KEY = ["doc_id", "mention_id"]
_COUNT_COLUMNS = ["documents", "first_date", "last_date", "mentions", "events"]


def add_linked_entities(result: Result, entity_mentions: pd.DataFrame, arguments: pd.DataFrame) -> Result:
    """Return `result` with `entity_mentions`, `linked_entities`, `participants`, and the columns that refer to them.

    A cluster without an input mention is omitted if it is a time or has only pronouns, or if it is of the type
    "other" and has neither a name nor an event.

    Args:
        result: Its `mentions` include the input entity mentions, if there are any.
        entity_mentions: The columns of `RESULT_ENTITY_MENTIONS`, with a `type`, and with an integer `cluster_id`
            instead of `entity_id`. The lower `cluster_id` wins ties.
        arguments: `doc_id`, `mention_id`, `entity_mention_id`, `role` and `probability`. A row is ignored if one of
            its mentions is absent.
    """
    entity_indices, _ = pd.factorize(entity_mentions.cluster_id, sort=True)
    doc_indices = find_row_indices(entity_mentions.doc_id, result.documents.doc_id)
    is_input = (result.mentions.kind == "entity").to_numpy()
    input_indices = _find_mention_indices(result.mentions[is_input], entity_mentions)
    input_entity_indices = entity_indices[input_indices[input_indices >= 0]]

    entities = label_entities(entity_indices, doc_indices, entity_mentions.text)
    entities["type"] = _select_types(entity_indices, entity_mentions.type)
    is_eligible = ((entities.form != PRONOUN) & (entities.type != "time")).to_numpy()
    votes = _build_votes(result, entity_mentions.assign(entity_index=entity_indices), arguments)
    is_person_location = (votes.role_index == LOCATION) & (entities.type == "person").to_numpy()[votes.entity_index]
    votes = votes[is_eligible[votes.entity_index] & ~is_person_location]
    links = select_arguments(votes, result.events.mentions.to_numpy(int))
    links = links.join(entities.label, on="entity_index").drop_duplicates(["event_index", "role_index", "label"])
    is_kept = is_eligible & ((entities.form == NAME) | (entities.type != "other")).to_numpy()
    is_kept[links.entity_index] = True
    is_kept[input_entity_indices] = True

    entities = entities.join(_compute_coverage(result, entity_indices, doc_indices, links))
    entities = entities[is_kept].sort_values(["documents", "mentions"], ascending=False, kind="stable")
    entities["entity_id"] = "x" + pd.Series(np.arange(1, len(entities) + 1), entities.index).astype(str)

    order = np.lexsort((entity_mentions.end, entity_mentions.start, doc_indices))
    kept_mentions = entity_mentions.assign(entity_id=_get_values(entities.entity_id, entity_indices))
    kept_mentions = kept_mentions.iloc[order[is_kept[entity_indices[order]]]]
    mention_entity_indices = np.full(len(is_input), -1)
    mention_entity_indices[np.flatnonzero(is_input)[input_indices >= 0]] = input_entity_indices

    links = links.join(entities.entity_id, on="entity_index")
    locations = links[links.role_index == LOCATION].set_index("event_index").reindex(range(len(result.events)))
    participants = links[links.role_index != LOCATION]
    participants = participants.assign(
        cluster_id=result.events.cluster_id.array.take(participants.event_index),
        role=pd.array(ROLES, "str").take(participants.role_index),
    )
    return replace(
        result,
        mentions=result.mentions.assign(entity_id=_get_values(entities.entity_id, mention_entity_indices)),
        events=result.events.assign(location_id=locations.entity_id.array, location=locations.label.array),
        entity_mentions=schemas.RESULT_ENTITY_MENTIONS.conform_frame(kept_mentions),
        linked_entities=schemas.LINKED_ENTITIES.conform_frame(entities),
        participants=schemas.PARTICIPANTS.conform_frame(participants),
    )


def prune_linked_entities(result: Result) -> Result:
    """Return `result` without the entity rows that edits of `documents`, `mentions` or `events` have made obsolete.

    An entity mention needs its text at its offsets, and an entity needs a mention. A participant or a location needs
    a document that mentions both it and its event. The counts and dates of `linked_entities` are recomputed.

    Args:
        result: Has passed `check_result`.
    """
    events = schemas.EVENTS.add_optional_columns(result.events)
    mentions = schemas.RESULT_MENTIONS.add_optional_columns(result.mentions)
    entity_ids = result.linked_entities.entity_id
    doc_indices = find_row_indices(result.entity_mentions.doc_id, result.documents.doc_id)
    is_current = _match_document_texts(result, doc_indices)
    entity_mentions = result.entity_mentions[is_current].reset_index(drop=True)
    doc_indices = doc_indices[is_current]
    entity_indices = find_row_indices(entity_mentions.entity_id, entity_ids)

    links = pd.DataFrame(
        {
            "event_index": np.r_[find_row_indices(result.participants.cluster_id, events.cluster_id), 0 : len(events)],
            "entity_index": np.r_[
                find_row_indices(result.participants.entity_id, entity_ids),
                find_row_indices(events.location_id, entity_ids),
            ],
        }
    )
    is_supported = _has_shared_document(result, links, entity_indices, doc_indices)
    is_participant, is_location = np.split(is_supported, [len(result.participants)])
    has_obsolete_location = events.location_id.notna() & ~is_location
    locations = {name: events[name].mask(has_obsolete_location) for name in ("location_id", "location")}

    coverage = _compute_coverage(result, entity_indices, doc_indices, links[is_supported])
    entities = result.linked_entities.reset_index(drop=True).drop(columns=_COUNT_COLUMNS).join(coverage, how="inner")
    has_entity = find_row_indices(mentions.entity_id, entities.entity_id) >= 0
    return replace(
        result,
        mentions=mentions.assign(entity_id=mentions.entity_id.where(has_entity)),
        events=events.assign(**locations),
        entity_mentions=entity_mentions,
        linked_entities=schemas.LINKED_ENTITIES.conform_frame(entities),
        participants=result.participants[is_participant].reset_index(drop=True),
    )


def _find_mention_indices(keys: pd.DataFrame, mentions: pd.DataFrame) -> Ints:
    """Return the index into `mentions` of each row of `keys`, by `_MENTION_KEY`, or -1."""
    indexed_keys = mentions[_MENTION_KEY].astype(str).assign(row_index=np.arange(len(mentions)))
    matches = keys[_MENTION_KEY].astype(str).merge(indexed_keys, "left", _MENTION_KEY)
    return matches.row_index.fillna(-1).to_numpy(int)


def _get_values(values: pd.Series, keys: Ints) -> pd.api.extensions.ExtensionArray:
    """Return the element of `values` whose index label is each of `keys`, or null."""
    return values.reindex(keys).array


def _select_types(entity_indices: Ints, types: pd.Series) -> pd.Series:
    """Return the most frequent of `types` by entity index. The first in alphabetical order wins a tie."""
    type_indices, type_names = pd.factorize(types.fillna("other"), sort=True)
    counts = np.zeros((entity_indices.max(initial=-1) + 1, len(type_names) + 1), int)
    np.add.at(counts, (entity_indices, type_indices), 1)
    return pd.Series(type_names.take(counts.argmax(1)), dtype=str)


def _build_votes(result: Result, entity_mentions: pd.DataFrame, arguments: pd.DataFrame) -> pd.DataFrame:
    """Return `arguments` as `select_arguments` takes them. `entity_mentions` has a column `entity_index`."""
    event_mentions = result.event_mentions
    event_rows = _find_mention_indices(arguments, event_mentions)
    entity_rows = _find_mention_indices(arguments.assign(mention_id=arguments.entity_mention_id), entity_mentions)
    is_complete = (event_rows >= 0) & (entity_rows >= 0)
    event_indices = find_row_indices(event_mentions.cluster_id, result.events.cluster_id)
    columns = {
        "event_index": event_indices[event_rows[is_complete]],
        "role_index": find_row_indices(arguments.role, pd.Series(ROLES))[is_complete],
        "entity_index": entity_mentions.entity_index.to_numpy()[entity_rows[is_complete]],
        "probability": arguments.probability.to_numpy(float)[is_complete],
    }
    return pd.DataFrame(columns)


def _compute_coverage(result: Result, entity_indices: Ints, doc_indices: Ints, links: pd.DataFrame) -> pd.DataFrame:
    """Return `_COUNT_COLUMNS` by entity index, from the indices of the mentions and from `links` to events."""
    timestamps = pd.to_datetime(result.documents.date).to_numpy()
    mentions = pd.DataFrame({"doc_index": doc_indices, "timestamp": timestamps[doc_indices]})
    coverage = mentions.groupby(entity_indices).agg(
        documents=("doc_index", "nunique"),
        first_date=("timestamp", "min"),
        last_date=("timestamp", "max"),
        mentions=("doc_index", "size"),
    )
    event_counts = links.groupby("entity_index").event_index.nunique()
    return coverage.assign(events=event_counts.reindex(coverage.index, fill_value=0))


def _match_document_texts(result: Result, doc_indices: Ints) -> Bools:
    """Return whether each row of `result.entity_mentions` is a span of the document at its index in `doc_indices`."""
    mentions = result.entity_mentions
    document_texts = [*result.documents.text.fillna("").tolist(), ""]  # the last is for the index -1
    spans = zip(doc_indices.tolist(), mentions.start.tolist(), mentions.end.tolist(), strict=True)
    expected_texts = pd.Series([document_texts[index][start:end] for index, start, end in spans], mentions.index, str)
    is_match = (mentions.text == expected_texts).to_numpy(bool) & (doc_indices >= 0)
    if mismatch_count := np.count_nonzero(~is_match & (doc_indices >= 0)):
        logger.warning("Dropped %d entity mention(s) whose text is not document[start:end].", mismatch_count)
    return is_match


def _has_shared_document(result: Result, links: pd.DataFrame, entity_indices: Ints, doc_indices: Ints) -> Bools:
    """Return for each row of `links` whether a document mentions both its `event_index` and its `entity_index`."""
    event_mentions = result.event_mentions
    event_documents = pd.DataFrame(
        {
            "event_index": find_row_indices(event_mentions.cluster_id, result.events.cluster_id),
            "doc_index": find_row_indices(event_mentions.doc_id, result.documents.doc_id),
        }
    )
    entity_documents = pd.DataFrame({"entity_index": entity_indices, "doc_index": doc_indices})
    matches = links.reset_index(names="link_index").merge(event_documents.drop_duplicates())
    matches = matches.merge(entity_documents.drop_duplicates())
    return np.isin(links.index, matches.link_index)
