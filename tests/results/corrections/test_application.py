import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.results.corrections.helpers import anchor_rows, resolve_rows

words = st.sampled_from(["fire", "blaze", "inquiry", "shut"])
correction_rows = st.one_of(
    st.tuples(st.sampled_from(["same", "different"]), words, words),
    st.tuples(st.sampled_from(["label", "note"]), words, st.sampled_from(["x", "y"])),
    st.tuples(st.just("ignore"), words),
)


def get_events_by_word(result):
    return result.mentions.merge(result.events, on="cluster_id").set_index("text")


def test_labels_and_notes(caplog):
    rows = [
        ("label", "fire", "Mill fire"),
        ("label", "blaze", "big fire"),
        ("note", "blaze", "b"),
        ("note", "fire", "a"),
    ]
    result = resolve_rows(rows)
    events = get_events_by_word(result)
    assert events.label[["fire", "shut"]].tolist() == ["big fire", "predicted"]
    assert events.note.dropna().to_dict() == {"fire": "a\nb", "blaze": "a\nb"}
    assert result.applied_corrections.status.tolist() == ["contradicted", "applied", "applied", "applied"]
    assert caplog.messages == [
        "corrections, row 1: 'label' is not applied. Its event has the label 'big fire' by row 2."
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("different", "fire", "shut"), ("same", "fire", "inquiry"), ("same", "inquiry", "shut")], "by row 2, row 3"),
        ([("different", "fire", "A [fire]")], "one mention"),
        ([("same", "fire", "shut"), ("ignore", "shut")], "ignored by row 2"),
        ([("note", "flood", "x")], "does not contain 'flood'"),
    ],
    ids=["chain", "one-mention", "ignored", "unmatched"],
)
def test_rejected_row_is_named(caplog, rows, cause):
    table = resolve_rows(rows).applied_corrections
    [message] = caplog.messages
    assert message.startswith("corrections, row 1: ")
    assert cause in message
    assert cause in table.cause[0]
    assert (table.status != "applied").tolist() == [True] + [False] * (len(rows) - 1)


def test_nearest_of_several_occurrences_is_named(caplog):
    result = resolve_rows([{"action": "ignore", "doc_id": "c", "start": 6, "end": 12, "text": "flames"}])
    assert "flames" not in result.mentions.text.tolist()
    [message] = caplog.messages
    assert "row 1: 'ignore' is applied. 'flames' has moved from offset 6 to 4. That is the nearest of 2" in message


def test_applied_corrections_are_valid_input():
    rows = [{"action": "ignore", "doc_id": "a", "start": 2, "end": 6}, ("note", "flood", "=x")]
    table = resolve_rows(rows).applied_corrections
    assert anchor_rows(table.to_dict("records")).corrections.equals(anchor_rows(rows).corrections)


@settings(max_examples=10)
@given(st.lists(correction_rows, min_size=2, max_size=7), st.data())
def test_applied_rows_hold_in_any_order(rows, data):
    order = data.draw(st.permutations(range(len(rows))))
    result = resolve_rows(rows)
    permuted = resolve_rows([rows[index] for index in order])
    pd.testing.assert_frame_equal(permuted.mentions, result.mentions)
    pd.testing.assert_frame_equal(permuted.events, result.events)
    statuses = result.applied_corrections.status
    assert permuted.applied_corrections.status.tolist() == statuses[order].tolist()

    events = get_events_by_word(result)
    for (action, word, *other), status in zip(rows, statuses, strict=True):
        is_present = word in events.index
        if action == "ignore":
            is_satisfied = not is_present
        elif action in ("label", "note"):
            is_satisfied = is_present and other[0] in events[action][word].splitlines()
        else:
            is_same = is_present and events.cluster_id[word] == events.cluster_id.get(other[0])
            is_satisfied = is_same == (action == "same")
        assert is_satisfied == (status == "applied")
