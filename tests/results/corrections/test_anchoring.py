from dataclasses import replace

import pandas as pd
import pytest

from tests.results.corrections.helpers import COLLECTION, MENTION_INDICES, anchor_rows


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"text": "the plant. Workers"}, []),
        ({"text": "The blaze"}, ["blaze"]),
        ({"text": "[opened an inquiry]"}, ["inquiry", "opened"]),
        ({"doc_id": "copy", "start": 0, "end": 5}, ["fire"]),
    ],
    ids=["none", "quotation", "two", "overlap-in-duplicate"],
)
def test_ignore_selects_overlapping_mentions(row, expected):
    anchored = anchor_rows([{"action": "ignore", **row}])
    assert COLLECTION.mentions.text[anchored.constraints.ignored_mentions].tolist() == expected
    assert anchored.outcomes[0].status == "applied"


def test_same_selects_largest_overlap():
    pairs = anchor_rows([("same", "[opened an inquiry]", "shut")]).constraints.must_link_pairs
    assert pairs.tolist() == [[MENTION_INDICES["inquiry"], MENTION_INDICES["shut"]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fire closed", "2 mentions overlap"),
        ("into it and left the town", "Put the mention in [brackets]"),
        ("[mill. Police]", "spans several sentences"),
        ("high", "Add it to the input mentions"),
    ],
)
def test_unmatched_row_inserts_nothing(text, cause):
    anchored = anchor_rows([("same", "Workers [left]", text)], unannotated_ids=["a", "b"])
    assert anchored.outcomes[0].status == "unmatched"
    assert cause in anchored.outcomes[0].cause
    assert anchored.missing_spans.empty
    assert not len(anchored.constraints.mention_indices)


def test_missing_spans_match_after_insertion():
    rows = [("same", "Workers [left]", "fire"), ("note", "Workers left", "x"), ("different", "plant", "fire")]
    missing_spans = anchor_rows(rows).missing_spans
    assert missing_spans.text.tolist() == ["Workers left"]
    mentions = pd.concat([COLLECTION.mentions, missing_spans], ignore_index=True)
    anchored = anchor_rows(rows, replace(COLLECTION, mentions=mentions))
    assert anchored.missing_spans.empty
    assert [outcome.status for outcome in anchored.outcomes] == ["applied"] * 3
    assert anchored.constraints.must_link_pairs.tolist() == [[len(mentions) - 1, MENTION_INDICES["fire"]]]
