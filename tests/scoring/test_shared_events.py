import pandas as pd
import pytest

from cdecr.scoring.shared_events import score_shared_events


def build_mentions(clusters):
    """`clusters` maps a cluster's span to the ids of the documents that have it, one letter each."""
    rows = [(doc_id, *span, str(span)) for span, doc_ids in clusters.items() for doc_id in doc_ids]
    return pd.DataFrame(rows, columns=["doc_id", "start", "end", "cluster_id"])


KEY = build_mentions({(0, 5): "abcd", (10, 15): "ab"})


def test_overlapping_spans_match_and_small_events_are_ignored():
    assert score_shared_events(KEY, build_mentions({(3, 9): "abcd", (20, 25): "cd"})).conll == 1


def test_unmatched_mentions_lower_precision_and_recall():
    scores = score_shared_events(KEY, build_mentions({(0, 5): "abc", (5, 9): "abc"}))
    assert (scores.b3.precision, scores.b3.recall) == pytest.approx((1 / 2, 9 / 16))


def test_document_counts_select_events_of_two_articles():
    assert score_shared_events(KEY, build_mentions({(10, 15): "ab"}), (2, 2)).conll == 1


def test_empty_response_scores_zero():
    assert score_shared_events(KEY, build_mentions({(0, 5): "a"})).conll == 0
