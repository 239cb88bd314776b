from dataclasses import replace

from cdecr.data.collection import Collection
from cdecr.data.groups import build_group_table
from cdecr.data.labels import (
    UNLABELED,
    align_labels,
    build_annotated_span_table,
    build_label_table,
    filter_rows_in_spans,
)
from tests.helpers import make_document


def test_detected_mentions_get_overlapping_label():
    gold = make_document("The ferry ran [aground|a] and [sank|b] before the [storm|c].", "raw", needs_detection=True)
    detected_mentions = make_document("The [ferry] [ran aground] and [sank] before the storm.").mentions
    annotated = make_document("It [burned|d].", "annotated")
    collection = Collection.from_documents([replace(gold, mentions=detected_mentions), annotated])
    labels = build_label_table([gold, annotated])
    cluster_ids = align_labels(collection, labels, build_group_table(collection, [gold, annotated]))
    expected = {"ferry": UNLABELED, "ran aground": 0, "sank": 1, "burned": 3}
    assert dict(zip(collection.mentions.text, cluster_ids, strict=True)) == expected


def test_filter_rows_in_spans_keeps_annotated_mentions():
    documents = [
        make_document("It [burned]. It [sank].", "partial", annotated_spans=[(0, 14)]),
        make_document("It [rained].", "whole"),
        make_document("It [snowed].", "none", annotated_spans=()),
    ]
    labels = filter_rows_in_spans(build_label_table(documents), build_annotated_span_table(documents))
    assert labels[["doc_id", "start"]].to_numpy().tolist() == [["partial", 3], ["whole", 3]]
