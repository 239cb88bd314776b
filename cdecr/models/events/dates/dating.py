"""The dates of the mentions of a collection, and of their events."""

import datetime
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import pairwise

import numpy as np

from cdecr.algorithms.arrays import Ints
from cdecr.data.collection import Collection
from cdecr.models.events.dates.attachment import SentenceDater
from cdecr.models.events.dates.datelines import find_publication_date
from cdecr.models.events.dates.expressions import find_expressions
from cdecr.models.events.dates.intervals import DateInterval
from cdecr.models.events.dates.voting import select_interval

MIN_SERIES_MENTIONS = 5


def infer_mention_dates(collection: Collection, mention_indices: Ints | None = None) -> dict[int, DateInterval]:
    """Return the interval of each mention of `collection` whose sentence dates it, by `mention_index`.

    Args:
        mention_indices: Only the sentences of these mentions are read. None stands for all mentions.
    """
    mentions = collection.mentions[["sentence_index", "start", "end"]]
    if mention_indices is not None:  # attachment depends on the other triggers of a sentence, so they are included
        mentions = mentions[mentions.sentence_index.isin(mentions.sentence_index.iloc[mention_indices])]
    spans = mentions[["start", "end"]].to_numpy()
    rows_by_sentence = mentions.groupby("sentence_index").indices
    sentences = collection.sentences.iloc[list(rows_by_sentence)]
    documents = collection.documents.iloc[np.unique(sentences.doc_index)]
    texts = documents.text.to_dict()
    publication_dates = find_publication_dates(collection, documents.index.to_numpy())
    sentence_rows = sentences[["doc_index", "start", "end"]].to_numpy().tolist()
    intervals = {}
    for rows, (doc_index, start, end) in zip(rows_by_sentence.values(), sentence_rows, strict=True):
        text = texts[doc_index][start:end]
        if expressions := find_expressions(text):
            dater = SentenceDater(text, (spans[rows] - start).tolist())
            trigger_intervals = dater.infer_trigger_dates(expressions, publication_dates[doc_index])
            for mention_index, interval in zip(mentions.index[rows].tolist(), trigger_intervals, strict=True):
                if interval is not None:
                    intervals[mention_index] = interval
    return intervals


def infer_event_dates[EventId: Hashable](
    collection: Collection, mention_events: Iterable[tuple[int, EventId]]
) -> dict[EventId, DateInterval]:
    """Return the interval of each event that has one. A document has one vote for each distinct interval that it gives.

    One vote for a day does not date a series, such as "protests", because it probably concerns only a part.

    Args:
        mention_events: Pairs of a `mention_index` of `collection` and the id of its event. Only the sentences of these
            mentions are read.
    """
    event_ids = dict(mention_events)
    mention_indices = np.fromiter(event_ids, int)
    mention_intervals = infer_mention_dates(collection, mention_indices)
    dated_event_ids = {event_ids[index] for index in mention_intervals if index in event_ids}
    mentions = collection.mentions.iloc[[index for index in event_ids if event_ids[index] in dated_event_ids]]
    triggers_by_event = defaultdict[EventId, list[str]](list)
    votes_by_event = defaultdict[EventId, set[tuple[int, DateInterval]]](set)
    for index, doc_index, trigger in zip(mentions.index, mentions.doc_index, mentions.text.tolist(), strict=True):
        triggers_by_event[event_ids[index]].append(trigger)
        if index in mention_intervals:
            votes_by_event[event_ids[index]].add((doc_index, mention_intervals[index]))

    intervals = {}
    for event_id, triggers in triggers_by_event.items():
        votes = votes_by_event[event_id]
        interval = select_interval(vote for _, vote in votes)
        if interval is not None and (len(votes) > 1 or interval.precision != "day" or not _is_series(triggers)):
            intervals[event_id] = interval
    return intervals


def find_publication_dates(collection: Collection, doc_indices: Ints) -> dict[int, datetime.date | None]:
    """Return for each of the ascending `doc_indices` its `date`, or else the date of its dateline, or else None."""
    documents = collection.documents.iloc[doc_indices]
    dates: dict[int, datetime.date | None] = dict(zip(doc_indices.tolist(), documents.date, strict=True))
    undated_indices = doc_indices[documents.date.isna()]
    undated = collection.select_documents(undated_indices)
    sentence_ranges = pairwise(undated.get_row_offsets(undated.sentences).tolist())
    for doc_index, (start, stop) in zip(undated_indices.tolist(), sentence_ranges, strict=True):
        dates[doc_index] = find_publication_date(undated.sentence_texts[start:stop])
    return dates


def _is_series(triggers: list[str]) -> bool:
    """Return whether an event has at least `MIN_SERIES_MENTIONS` `triggers`, of which most look like plurals."""
    plural_count = sum(trigger.endswith("s") for trigger in triggers)
    return len(triggers) >= MIN_SERIES_MENTIONS and 2 * plural_count > len(triggers)
