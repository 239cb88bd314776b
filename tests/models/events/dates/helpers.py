import datetime

from cdecr.data.collection import Collection
from cdecr.models.events.dates.dating import infer_mention_dates
from tests.helpers import make_document

WEDNESDAY = datetime.date(2020, 5, 27)


def format_mention_dates(marked_text, date=WEDNESDAY):
    """Return the ISO text, or None, for each `[trigger]` of a document that was published on `date`."""
    collection = Collection.from_documents([make_document(marked_text, date=date)])
    intervals = infer_mention_dates(collection)
    return [intervals[index].format_iso() if index in intervals else None for index in collection.mentions.index]
