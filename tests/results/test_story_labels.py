import pandas as pd
import pytest

from cdecr.results.story_labels import label_stories

EVENT_LABEL = "The ferry Ora sank off Tessel"


def label_story(titles, text="It was dark.", mention_count=1, event_label=EVENT_LABEL):
    documents = pd.DataFrame({"story_id": "s1", "title": pd.Series(titles, dtype=str), "text": text})
    mentions = pd.DataFrame({"story_id": "s1", "doc_id": range(mention_count), "cluster_id": "e1", "start": 0})
    return label_stories(documents, mentions, pd.Series({"e1": event_label}))["s1"]


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["Island shops stay shut", "Ferry Ora sinks off Tessel", "Ferry owner fined"], "Ferry Ora sinks off Tessel"),
        (["Why the ferry Ora sank off Tessel", "Island mourns crew"], "Island mourns crew"),
        (["Ferry sinks off Tessel island: what we know"], "Ferry sinks off Tessel island"),
        (["WHO sends doctors to Tessel"], "WHO sends doctors to Tessel"),
        (["Is any ferry safe?"], EVENT_LABEL),
        ([None], EVENT_LABEL),
        ([" "], EVENT_LABEL),
    ],
)
def test_label_prefers_informative_title(titles, expected):
    assert label_story(titles) == expected


def test_headline_counts_as_title():
    assert label_story([None], "Ferry lost in fog\n\nIt was dark.") == "Ferry lost in fog"


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [("Is any ferry safe?", "Fog.", "Is any ferry safe?"), (None, "It was dark.", "It was dark."), (None, "", "")],
)
def test_label_without_events(title, text, expected):
    assert label_story([title], text, mention_count=0) == expected


@pytest.mark.parametrize(("mention_count", "expected"), [(3, EVENT_LABEL), (2, "Island shops stay shut")])
def test_large_story_is_labeled_by_main_event(mention_count, expected):
    assert label_story(["Island shops stay shut"] * 5, mention_count=mention_count) == expected


@pytest.mark.parametrize(
    "event_label", ["Board the ferry at Tessel", "A ferry may sink off Tessel", "Marta Quill resigned as mayor"]
)
def test_teaser_is_preferred_to_stray_clause(event_label):
    assert label_story(["Is any ferry safe?"], event_label=event_label) == "Is any ferry safe?"
