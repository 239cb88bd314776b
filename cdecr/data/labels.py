"""Tables of gold labels, and their alignment with input mentions and detected mentions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import Document, Span

UNLABELED = -1


def build_label_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `labels`: the gold clusters of `documents`. A mention without a cluster is a singleton."""
    return schemas.LABELS.build_frame(
        (document.id, mention.id, mention.start, mention.end, mention.cluster or repr((document.id, mention.id)))
        for document in documents
        for mention in document.mentions
    )


def build_annotated_span_table(documents: Iterable[Document]) -> pd.DataFrame:
    """Return the table `annotated_spans`: the spans of `documents` in which every event is annotated."""
    return schemas.ANNOTATED_SPANS.build_frame(
        (document.id, start, end) for document in documents for start, end in _get_annotated_spans(document)
    )


def _get_annotated_spans(document: Document) -> Iterable[Span]:
    return [(0, len(document.text))] if document.annotated_spans is None else document.annotated_spans


def filter_rows_in_spans(table: pd.DataFrame, spans: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `table` (`doc_id`, `start`) that start in one of `spans` (`doc_id`, `start`, `end`)."""
    row_starts = table[["doc_id", "start"]].rename(columns={"start": "row_start"}).reset_index(names="row_index")
    pairs = row_starts.merge(spans, on="doc_id")
    is_in_span = pairs.row_start.between(pairs.start, pairs.end, "left")
    return table[table.index.isin(pairs.row_index[is_in_span])]


def find_covering_rows(collection: Collection, table: pd.DataFrame, spans: pd.DataFrame) -> Ints:
    """Return for each row of `spans` the first row of `table` that overlaps it, or UNLABELED.

    Both have the columns `doc_index`, `start` and `end`. The rows of `table` are in text order and do not overlap.
    """
    row_starts = np.append(collection.get_global_offsets(table), np.iinfo(np.int64).max)
    row_ends = collection.get_global_offsets(table, "end")
    row_indices = np.searchsorted(row_ends, collection.get_global_offsets(spans), "right")
    has_overlap = row_starts[row_indices] < collection.get_global_offsets(spans, "end")
    return np.where(has_overlap, row_indices, UNLABELED)


def align_labels(collection: Collection, labels: pd.DataFrame, groups: pd.DataFrame) -> Ints:
    """Return the gold cluster id of each mention of `collection`, or UNLABELED.

    An input mention has the row of `labels` with its id. In a document that `groups` marks as `needs_detection`, a
    mention has the row that it overlaps.
    """
    mentions = collection.mentions
    labels = labels.assign(
        doc_index=pd.Index(collection.documents.doc_id).get_indexer(labels.doc_id),
        cluster=pd.factorize(labels.cluster_id)[0],
    )
    needs_detection = groups.needs_detection.to_numpy()
    clusters_by_id = mentions.merge(labels, "left", ["doc_id", "mention_id"]).cluster.fillna(UNLABELED)
    spans = labels[needs_detection[labels.doc_index]].sort_values(["doc_index", "start"])
    clusters_by_overlap = np.append(spans.cluster, UNLABELED)[find_covering_rows(collection, spans, mentions)]
    return np.where(needs_detection[mentions.doc_index], clusters_by_overlap, clusters_by_id.to_numpy(int))


def assign_singleton_ids(cluster_ids: Ints) -> Ints:
    """Give each UNLABELED entry of `cluster_ids` a new cluster, and renumber all in order of first appearance."""
    singleton_ids = -1 - np.arange(len(cluster_ids))
    return pd.factorize(np.where(cluster_ids == UNLABELED, singleton_ids, cluster_ids))[0]
