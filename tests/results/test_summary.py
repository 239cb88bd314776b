from dataclasses import replace

import pandas as pd
from lxml import html

from cdecr.data import schemas
from cdecr.results.summary import MAX_EVENTS
from tests.results.helpers import RESULT

MARKUP = "<script>alert(1)</script> cost $5 & $6"
TOTALS = "1 document, 1 story, 1 mention. Of 1 event, 0 are in more than one document."


def test_repr_has_only_totals():
    assert repr(RESULT) == f"<Result: {TOTALS}>"


def test_html_without_shared_events_has_only_totals():
    assert html.fromstring(RESULT._repr_html_()).text_content() == TOTALS


def test_html_lists_main_events():
    rows = RESULT.events.loc[[0] * 30].reset_index(drop=True)
    events = rows.assign(cluster_id=[f"e{index}" for index in range(30)], documents=range(30))
    events.loc[29, "event_date"] = None
    page = html.fromstring(replace(RESULT, events=events)._repr_html_())
    header, *body = ([cell.text_content() for cell in row] for row in page.iter("tr"))
    assert header == ["cluster_id", "label", "event_date", "documents", "mentions"]
    assert body[:2] == [["e29", "Zoë, -1", "", "29", "1"], ["e28", "Zoë, -1", "2030-01-02", "28", "1"]]
    assert len(body) == MAX_EVENTS


def test_html_escapes_text():
    result = replace(
        RESULT,
        events=RESULT.events.assign(label=MARKUP, location=MARKUP, documents=2),
        linked_entities=pd.DataFrame({"label": [MARKUP], "documents": [2]}),
        notes=[MARKUP] * 7,
    )
    page = html.fromstring(result._repr_html_())
    assert not page.xpath("//script")
    assert page.text_content().count(MARKUP) == 2 + 1 + 5
    assert page.text_content().endswith("Result.notes has 2 more.")


def test_totals_count_entities_changes_and_corrections():
    changes = [
        ("entity", "x1", "grew", None),
        ("event", "e1", "split", "e2"),
        ("event", "e1", "split", "e3"),
        ("event", "e4", "new", None),
        ("event", "e5", "new", None),
    ]
    result = replace(
        RESULT,
        entities=schemas.ENTITIES.build_frame([("n1", "007", "Ann", 3)]),
        linked_entities=pd.DataFrame({"documents": [1, 2]}),
        changes=pd.DataFrame(changes, columns=["kind", "id", "change", "other_id"]),
        applied_corrections=pd.DataFrame({"status": ["unmatched", "applied", "applied"]}),
    )
    assert result.summarize().totals == [
        TOTALS,
        "Of 2 entities, 1 is in more than one document.",
        "The input has 3 entity mentions, of 1 entity within documents.",
        "Changed events: 2 new, 1 split.",
        "Changed entities: 1 grew.",
        "Corrections: 2 applied, 1 unmatched.",
    ]
