import datetime
from dataclasses import replace

import pandas as pd
import pytest

from cdecr.data import schemas
from cdecr.results.linked_entities import add_linked_entities, prune_linked_entities
from cdecr.results.result import Result
from cdecr.results.validation import check_result

MONDAY = datetime.date(2030, 1, 7)
TUESDAY = datetime.date(2030, 1, 8)
TEXTS = {"a": "Police arrested Joris Malk in Tolmar on Monday.", "b": "Malk was held. It ended in the rain."}
TABLE_NAMES = ["mentions", "events", "entity_mentions", "linked_entities", "participants"]


def find_span(doc_id, text):
    start = TEXTS[doc_id].index(text)
    return doc_id, text, start, start + len(text)


BASE_RESULT = Result(
    schemas.RESULT_DOCUMENTS.build_frame(
        [("a", "s1", None, MONDAY, TEXTS["a"]), ("b", "s1", None, TUESDAY, TEXTS["b"])]
    ),
    schemas.RESULT_MENTIONS.build_frame(
        (*find_span(doc_id, text), cluster_id, text, 0.9, 0, len(TEXTS[doc_id]), "event")
        for doc_id, text, cluster_id in [("a", "arrested", "e1"), ("b", "held", "e1"), ("b", "ended", "e2")]
    ),
    schemas.EVENTS.build_frame(
        [
            ("e1", "s1", "arrested", "Arrest", 2, MONDAY, TUESDAY, 2),
            ("e2", "s1", "ended", "End", 1, TUESDAY, TUESDAY, 1),
        ]
    ),
    schemas.STORIES.build_frame([("s1", "Arrest", 2, MONDAY, TUESDAY, 1)]),
)
ENTITY_MENTIONS = pd.DataFrame(
    [
        (*find_span(doc_id, text), text, entity_type, 0, len(TEXTS[doc_id]), cluster_id)
        for doc_id, text, entity_type, cluster_id in [
            ("b", "Malk", "person", 7),
            ("b", "It", "other", 8),
            ("b", "the rain", "other", 9),
            ("a", "Police", "organization", 1),
            ("a", "Joris Malk", "person", 7),
            ("a", "Tolmar", "location", 2),
            ("a", "Monday", "time", 3),
        ]
    ],
    columns=["doc_id", "mention_id", "start", "end", "text", "type", "sentence_start", "sentence_end", "cluster_id"],
)
ARGUMENTS = pd.DataFrame(
    [
        ("a", "arrested", "Police", "agent", 0.9),
        ("a", "arrested", "Joris Malk", "patient", 0.9),
        ("a", "arrested", "Tolmar", "location", 0.9),
        ("b", "held", "Malk", "patient", 0.9),
        ("b", "ended", "It", "patient", 0.9),
        ("b", "ended", "Malk", "location", 0.9),
        ("b", "ignored", "Malk", "agent", 0.9),
    ],
    columns=["doc_id", "mention_id", "entity_mention_id", "role", "probability"],
)


@pytest.fixture(scope="module")
def result():
    return add_linked_entities(BASE_RESULT, ENTITY_MENTIONS, ARGUMENTS)


def test_tables_link_events_to_entities(result):
    check_result(result)
    assert result.linked_entities.to_numpy().tolist() == [
        ["x1", "person", "Joris Malk", 2, MONDAY, TUESDAY, 2, 1],
        ["x2", "organization", "Police", 1, MONDAY, MONDAY, 1, 1],
        ["x3", "location", "Tolmar", 1, MONDAY, MONDAY, 1, 1],
    ]
    assert result.participants.to_numpy().tolist() == [
        ["e1", "x2", "agent", "Police", 1],
        ["e1", "x1", "patient", "Joris Malk", 2],
    ]
    assert result.entity_mentions.entity_id.tolist() == ["x2", "x1", "x3", "x1"]
    assert result.events[["location_id", "location"]].fillna("").to_numpy().tolist() == [["x3", "Tolmar"], ["", ""]]


def test_input_time_mention_gets_entity_id():
    row = (*find_span("a", "Monday"), "n1", "Monday", 0.9, 0, len(TEXTS["a"]), "entity")
    mentions = pd.concat([BASE_RESULT.mentions, schemas.RESULT_MENTIONS.build_frame([row])], ignore_index=True)
    result = add_linked_entities(replace(BASE_RESULT, mentions=mentions), ENTITY_MENTIONS, ARGUMENTS)
    assert result.mentions.entity_id.fillna("").tolist() == ["", "", "", "x4"]
    assert result.linked_entities.label.iloc[3] == "Monday"


@pytest.mark.parametrize(("mention_count", "entity_count"), [(0, 0), (7, 3)])
def test_no_arguments_give_no_participants(mention_count, entity_count):
    result = add_linked_entities(BASE_RESULT, ENTITY_MENTIONS[:mention_count], ARGUMENTS[:0])
    result = prune_linked_entities(result)
    check_result(result)
    assert len(result.linked_entities) == entity_count
    assert result.participants.empty
    assert result.events.location.isna().all()


@pytest.mark.parametrize("name", TABLE_NAMES)
def test_pruning_keeps_unedited_table(result, name):
    pd.testing.assert_frame_equal(getattr(prune_linked_entities(result), name), getattr(result, name))


def test_pruning_follows_removed_document(result):
    edited = replace(result, documents=result.documents[1:], mentions=result.mentions[1:])
    pruned = prune_linked_entities(edited)
    assert pruned.linked_entities.to_numpy().tolist() == [["x1", "person", "Joris Malk", 1, TUESDAY, TUESDAY, 1, 1]]
    assert pruned.participants.entity_id.tolist() == ["x1"]
    assert pruned.events[["location_id", "location"]].isna().all(axis=None)


def test_pruning_follows_removed_event(result):
    pruned = prune_linked_entities(replace(result, events=result.events[1:], mentions=result.mentions[2:]))
    assert pruned.participants.empty
    assert pruned.linked_entities.events.tolist() == [0, 0, 0]


def test_pruning_drops_redacted_mention(result, caplog):
    documents = result.documents.assign(text=result.documents.text.str.replace("Tolmar", "XXXXXX"))
    pruned = prune_linked_entities(replace(result, documents=documents))
    assert pruned.linked_entities.entity_id.tolist() == ["x1", "x2"]
    assert pruned.events.location.isna().all()
    assert "Dropped 1 entity mention(s)" in caplog.text
