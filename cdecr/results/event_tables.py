"""The event and story tables of a result, built from clustered mentions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.models.events.dates.dating import infer_event_dates
from cdecr.results.event_labels import label_events
from cdecr.results.result import Result
from cdecr.results.story_labels import label_stories

_DESCRIPTION_COLUMNS = ["label", *schemas.EVENT_DATE_COLUMNS]


def build_result(
    documents: pd.DataFrame,
    story_indices: Ints,
    mentions: pd.DataFrame,
    intermediate_tables: Mapping[str, pd.DataFrame],
    known_events: pd.DataFrame | None = None,
) -> Result:
    """Return the result with ranked and labeled events and stories, and without entities.

    Args:
        documents: The columns of `DOCUMENTS` and the user's columns, in input order.
        story_indices: The story of each row of `documents`, numbered from 0 without gaps.
        mentions: The columns of `CLUSTERS`, with a `mention_index` and a `sentence_index` into `intermediate_tables`.
            Duplicates of a document repeat its values of `mention_index`.
        intermediate_tables: Becomes `Result.steps`. It has at least `documents`, `sentences` and `mentions`.
        known_events: Rows of an earlier table `events`, indexed by the `cluster_id` in `mentions` of the events that
            have not changed. Their labels and dates are not computed again.
    """
    collection = Collection(
        intermediate_tables["documents"], intermediate_tables["sentences"], intermediate_tables["mentions"]
    )
    story_ids = assign_ranked_ids("s", story_indices, np.bincount(story_indices))
    story_documents = documents[["doc_id", "title", "text"]].assign(
        story_id=story_ids, timestamp=pd.to_datetime(documents.date)
    )

    sentence_spans = collection.sentences[["start", "end"]].to_numpy()[mentions.sentence_index]
    mentions = mentions.assign(
        kind="event",
        sentence_start=np.minimum(sentence_spans[:, 0], mentions.start),
        sentence_end=np.maximum(sentence_spans[:, 1], mentions.end),
    )
    mentions = mentions.merge(story_documents[["doc_id", "story_id", "timestamp"]], how="left", on="doc_id")
    mentions = mentions.assign(cluster_id=_assign_event_ids(mentions), input_cluster_id=mentions.cluster_id)

    sorted_mentions = mentions.sort_values("mention_index", kind="stable")
    events = _build_event_table(collection, sorted_mentions, known_events)
    stories = _build_story_table(story_documents, sorted_mentions, events)
    document_columns = list(dict.fromkeys([*schemas.RESULT_DOCUMENTS.columns, *documents.columns]))
    return Result(
        documents=documents.assign(story_id=story_ids)[document_columns],
        mentions=schemas.RESULT_MENTIONS.conform_frame(mentions),
        events=schemas.EVENTS.conform_frame(events),
        stories=schemas.STORIES.conform_frame(stories),
        steps=intermediate_tables,
    )


def assign_ranked_ids(prefix: str, group_indices: Ints, sizes: Floats | Ints) -> pd.Series:
    """Return an id for each of `group_indices`: `prefix` and the group's rank by descending `sizes`, from 1."""
    ranks = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return prefix + pd.Series(ranks[group_indices]).astype(str)


def sort_by_ranked_id(table: pd.DataFrame) -> pd.DataFrame:
    """Sort `table`, whose index has ids of `assign_ranked_ids` with a prefix of one letter, by their ranks."""
    return table.sort_index(key=lambda ids: ids.str[1:].astype(int))


def _assign_event_ids(mentions: pd.DataFrame) -> pd.Series:
    """Rank the clusters by document count, then by summed confidence, or by mention count if in one document."""
    _, cluster_indices = np.unique(mentions.cluster_id.to_numpy(int), return_inverse=True)
    document_counts = mentions.groupby(cluster_indices).doc_id.nunique().to_numpy()
    weights = np.where(document_counts[cluster_indices] > 1, mentions.confidence.to_numpy(float), 1)
    mention_fractions = np.bincount(cluster_indices, weights).round(2) / (len(cluster_indices) + 1)
    return assign_ranked_ids("e", cluster_indices, document_counts + mention_fractions)


def _build_event_table(
    collection: Collection, mentions: pd.DataFrame, known_events: pd.DataFrame | None
) -> pd.DataFrame:
    """`mentions` is sorted by `mention_index`. A repeated `mention_index` counts once for the labels."""
    distinct_mentions = mentions.drop_duplicates("mention_index")
    descriptions = []
    if known_events is not None:
        event_ids = distinct_mentions.groupby("input_cluster_id").cluster_id.first()
        descriptions.append(known_events[_DESCRIPTION_COLUMNS].set_axis(event_ids[known_events.index]))
        distinct_mentions = distinct_mentions[~distinct_mentions.input_cluster_id.isin(known_events.index)]
    descriptions.append(_describe_events(collection, distinct_mentions))
    groups = mentions.groupby("cluster_id")
    events = _compute_coverage(groups).assign(
        story_id=_compute_mode_by_group(mentions.cluster_id, mentions.story_id),
        trigger=_compute_mode_by_group(mentions.cluster_id, mentions.text.str.lower()),
        mentions=groups.size(),
    )
    return events.join(pd.concat(descriptions)).reset_index(names="cluster_id")


def _describe_events(collection: Collection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `_DESCRIPTION_COLUMNS` for the events of `mentions`, indexed by `cluster_id`."""
    event_indices, cluster_ids = pd.factorize(mentions.cluster_id)
    mention_indices = mentions.mention_index.to_numpy(int)
    labels = label_events(collection, mention_indices, event_indices, mentions.confidence.to_numpy(float))
    return pd.DataFrame({"label": labels}, cluster_ids, dtype=str).join(_build_date_columns(collection, mentions))


def _build_date_columns(collection: Collection, mentions: pd.DataFrame) -> pd.DataFrame:
    """Return `EVENT_DATE_COLUMNS`, indexed by `cluster_id`, for the events that `mentions` date."""
    intervals = infer_event_dates(collection, zip(mentions.mention_index, mentions.cluster_id, strict=True))
    rows = [
        (interval.format_iso(), interval.start, interval.end, interval.precision) for interval in intervals.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(intervals), dtype=str), list(schemas.EVENT_DATE_COLUMNS), dtype=object)


def _build_story_table(documents: pd.DataFrame, mentions: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    documents = documents.sort_values(["timestamp", "text", "title"])
    stories = _compute_coverage(documents.groupby("story_id"))
    document_counts = mentions.groupby(["story_id", "cluster_id"]).doc_id.nunique()
    shared_event_counts = (document_counts > 1).groupby("story_id").sum()
    stories = stories.assign(
        label=label_stories(documents, mentions, events.set_index("cluster_id").label),
        shared_events=shared_event_counts.reindex(stories.index, fill_value=0),
    )
    return stories.reset_index()


def _compute_coverage(groups: pd.api.typing.DataFrameGroupBy) -> pd.DataFrame:
    """Return the document count and the date range of each group, whose key is a ranked id, in the order of rank."""
    coverage = groups.agg(
        documents=("doc_id", "nunique"), first_date=("timestamp", "min"), last_date=("timestamp", "max")
    )
    return sort_by_ranked_id(coverage)


def _compute_mode_by_group(group_ids: pd.Series, values: pd.Series) -> pd.Series:
    """Return the most frequent of `values` for each group, indexed by its id. The first wins a tie."""
    counts = values.groupby([group_ids, values]).transform("size")
    modes = values[counts.groupby(group_ids).idxmax()]
    return modes.set_axis(group_ids.drop_duplicates().sort_values())
