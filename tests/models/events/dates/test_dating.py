import datetime

from cdecr.data.collection import Collection
from cdecr.models.events.dates.dating import infer_event_dates
from tests.helpers import make_document
from tests.models.events.dates.helpers import WEDNESDAY, format_mention_dates


def test_dateline_replaces_only_missing_date():
    marked_text = "Published May 13, 2020\n\nThe mill [closed] on Monday."
    assert format_mention_dates(marked_text, None) == ["2020-05-11"]
    assert format_mention_dates(marked_text) == ["2020-05-25"]


def test_document_votes_once_per_interval():
    texts = ["It [closed] on Friday. " * 3, "It [closed] on Monday.", "The mill [closed] yesterday."]
    dates = [WEDNESDAY, WEDNESDAY, datetime.date(2020, 5, 26)]
    documents = [make_document(text, str(index), date=dates[index]) for index, text in enumerate(texts)]
    collection = Collection.from_documents(documents)
    intervals = infer_event_dates(collection, [(index, "e1") for index in collection.mentions.index])
    assert intervals["e1"].format_iso() == "2020-05-25"


def test_one_vote_does_not_date_series():
    marked_text = "Ames [spoke] at [protests] on Monday. " + "The [protests] continue. " * 4
    collection = Collection.from_documents([make_document(marked_text, date=WEDNESDAY)])
    mention_events = list(collection.mentions.text.items())
    assert list(infer_event_dates(collection, mention_events[:2])) == ["spoke", "protests"]
    assert list(infer_event_dates(collection, mention_events)) == ["spoke"]


def test_date_events_of_empty_collection():
    assert infer_event_dates(Collection.from_documents([]), []) == {}


def test_subset_of_events_has_same_dates():
    texts = [
        "Ames [condemned] the [attack] on Monday.",
        "May 13, 2020\n\nThe mill [closed] on Monday.",
        "It [sank] in 1992.",
    ]
    documents = [make_document(text, str(index), date=None if index else WEDNESDAY) for index, text in enumerate(texts)]
    collection = Collection.from_documents(documents)
    mention_events = list(collection.mentions.text.items())
    intervals = infer_event_dates(collection, mention_events)
    assert set(intervals) == {"closed", "sank"}
    for mention_index, trigger in mention_events:
        assert infer_event_dates(collection, [(mention_index, trigger)]).get(trigger) == intervals.get(trigger)
