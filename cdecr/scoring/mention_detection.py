"""Scoring detected mentions within the spans where the key annotates every event."""

import pandas as pd

from cdecr.data.labels import filter_rows_in_spans
from cdecr.scoring.coreference import Score
from cdecr.scoring.mention_alignment import SPAN_COLUMNS


def score_detection(key: pd.DataFrame, response: pd.DataFrame, annotated_spans: pd.DataFrame) -> Score:
    """Return the precision and recall of the exact spans of `response` against `key`, within `annotated_spans`."""
    gold = filter_rows_in_spans(key, annotated_spans)[SPAN_COLUMNS].drop_duplicates()
    predicted = filter_rows_in_spans(response, annotated_spans)[SPAN_COLUMNS].drop_duplicates()
    correct_count = len(gold.merge(predicted))
    return Score(precision=correct_count / max(len(predicted), 1), recall=correct_count / max(len(gold), 1))
