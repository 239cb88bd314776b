import datetime
from dataclasses import replace

import pandas as pd
import pytest

from cdecr.data import schemas
from cdecr.errors import TableError
from cdecr.results.result import Result
from cdecr.results.storage import read_result, save_result
from cdecr.results.validation import check_result
from tests.helpers import ROOT

MONDAY = datetime.date(2030, 1, 7)
TUESDAY = datetime.date(2030, 1, 8)
RESULT = Result(
    documents=schemas.RESULT_DOCUMENTS.build_frame(
        [("a", "s1", None, MONDAY, "A fire hit Tolmar."), ("b", "s1", None, TUESDAY, "The blaze ended.")]
    ),
    mentions=schemas.RESULT_MENTIONS.build_frame(
        [
            ("a", "m1", 2, 6, "e1", "fire", 0.9, 0, 18, "event"),
            ("a", "m2", 11, 17, "n1", "Tolmar", 0.9, 0, 18, "entity"),
            ("b", "m1", 4, 9, "e1", "blaze", 0.9, 0, 16, "event"),
            ("b", "m2", 10, 15, "e2", "ended", 0.9, 0, 16, "event"),
        ]
    ),
    events=schemas.EVENTS.build_frame(
        [
            ("e1", "s1", "fire", "A fire", 2, MONDAY, TUESDAY, 2, "2030-01-07", MONDAY, MONDAY, "day", *[None] * 3),
            ("e2", "s1", "ended", "End", 1, TUESDAY, TUESDAY, 1),
        ]
    ),
    stories=schemas.STORIES.build_frame([("s1", "A fire", 2, MONDAY, TUESDAY, 1)]),
    entities=schemas.ENTITIES.build_frame([("n1", "a", "Tolmar", 1)]),
    entity_mentions=schemas.RESULT_ENTITY_MENTIONS.build_frame([("a", "m2", 11, 17, "x1", "Tolmar", 0, 18)]),
    linked_entities=schemas.LINKED_ENTITIES.build_frame([("x1", "location", "Tolmar", 1, MONDAY, MONDAY, 1, 1)]),
    participants=schemas.PARTICIPANTS.build_frame([("e1", "x1", "patient", "Tolmar", 1)]),
)


@pytest.mark.parametrize(
    ("name", "row", "column", "value", "message"),
    [
        ("documents", 1, "story_id", "s9", "story_id 's9' is not in Result.stories"),
        ("documents", 1, "doc_id", None, "doc_id is null"),
        ("mentions", 2, "doc_id", "c", "doc_id 'c' is not in Result.documents"),
        ("mentions", 3, "cluster_id", "n1", "cluster_id 'n1' is not in Result.events"),
        ("mentions", 1, "cluster_id", "e1", "cluster_id 'e1' is not in Result.entities"),
        ("mentions", 2, "cluster_id", None, "cluster_id is null"),
        ("mentions", 2, "kind", "other", "kind is 'other'"),
        ("mentions", 2, "text", "{fire}", "text is '{fire}', but document[4:9] is 'blaze'"),
        ("mentions", 2, "start", -12, "start=-12"),
        ("mentions", 2, "sentence_end", 17, "sentence_end <= 16"),
        ("events", 1, "story_id", "s9", "story_id 's9' is not in Result.stories"),
        ("events", 1, "mentions", 5, "mentions is 5, but the other tables give 1"),
        ("events", 0, "documents", 1, "documents is 1, but the other tables give 2"),
        ("events", 1, "first_date", MONDAY, "first_date is 2030-01-07, but the other tables give 2030-01-08"),
        ("events", 0, "event_start", TUESDAY, "expected event_start <= event_end"),
        ("events", 0, "event_date_precision", "hour", "event_date_precision is 'hour'"),
        ("events", 1, "event_date", "2030", "event_start is null"),
        ("stories", 0, "documents", 3, "documents is 3"),
        ("stories", 0, "shared_events", 0, "shared_events is 0"),
        ("entities", 0, "mentions", 2, "mentions is 2"),
        ("entity_mentions", 0, "entity_id", "x9", "entity_id 'x9' is not in Result.linked_entities"),
        ("entity_mentions", 0, "end", 19, "end=19, sentence_end=18"),
        ("participants", 0, "entity_id", "x9", "entity_id 'x9' is not in Result.linked_entities"),
        ("participants", 0, "role", "victim", "role is 'victim'"),
    ],
)
def test_error_names_table_and_row(name, row, column, value, message):
    table = getattr(RESULT, name).copy()
    table.loc[row, column] = value
    with pytest.raises(TableError, match=rf"^Result\.{name}, row {row} ") as error:
        check_result(replace(RESULT, **{name: table}))
    assert message in str(error.value)


@pytest.mark.parametrize(
    "name",
    ["documents", "mentions", "events", "stories", "entities", "entity_mentions", "linked_entities", "participants"],
)
def test_duplicate_row_is_rejected(name):
    table = getattr(RESULT, name)
    with pytest.raises(TableError, match=rf"Result\.{name}, row {len(table)} .*duplicates"):
        check_result(replace(RESULT, **{name: pd.concat([table, table[:1]])}))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mentions": RESULT.mentions[:3]}, r"events, row 1 \(cluster_id='e2'\): no row of Result.mentions"),
        ({"entities": RESULT.entities.assign(doc_id="b")}, r"mentions, row 1 .*has doc_id 'b' in Result.entities"),
        ({"documents": RESULT.documents.assign(date=None)}, "events, row 0 .*first_date is 2030-01-07"),
        ({"events": RESULT.events.drop(columns="label")}, "events has 0 columns named 'label'"),
        ({"events": RESULT.events.assign(mentions="many")}, "events: column 'mentions' must have the type int"),
    ],
)
def test_changed_table_is_rejected(changes, message):
    with pytest.raises(TableError, match=message):
        check_result(replace(RESULT, **changes))


def test_consistent_edit_is_saved(tmp_path):
    edited_result = replace(
        RESULT,
        documents=RESULT.documents[1:],
        mentions=RESULT.mentions[3:],
        events=RESULT.events[1:].assign(label="The end of the fire"),
        stories=RESULT.stories.assign(documents=1, first_date=TUESDAY, shared_events=0),
        entities=RESULT.entities[:0],
    )
    save_result(edited_result, tmp_path)
    assert read_result(tmp_path).events.label.tolist() == ["The end of the fire"]


@pytest.mark.parametrize("release", ["version-1", "0.5.0"])
def test_released_result_is_consistent(release):
    check_result(read_result(ROOT / "tests" / "released" / release / "result"))
