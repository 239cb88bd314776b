"""The score on real news: coreference metrics over the events that several articles mention."""

import numpy as np
import pandas as pd

from cdecr.scoring.coreference import ABSENT, Scores, score_clusters
from cdecr.scoring.mention_alignment import SPAN_COLUMNS

MIN_DOCUMENT_COUNT = 3


def score_shared_events(
    key: pd.DataFrame, response: pd.DataFrame, document_counts: tuple[int, float] = (MIN_DOCUMENT_COUNT, np.inf)
) -> Scores:
    """Score `response` against `key`, two tables with the columns `doc_id`, `start`, `end` and `cluster_id`.

    Each side keeps the clusters whose number of documents is within `document_counts`, inclusive. Each key mention
    matches the first unmatched response mention that it overlaps.
    """
    key = _select_clusters(key, document_counts)
    response = _select_clusters(response, document_counts)
    pairs = key.merge(response, on="doc_id", suffixes=("_key", ""))
    is_overlapping = (pairs.start < pairs.end_key) & (pairs.start_key < pairs.end)
    pairs = pairs[is_overlapping].sort_values(["row_key", "row"])

    matched_rows = np.full(len(key), ABSENT)
    is_matched = np.zeros(len(response), bool)
    for key_row, response_row in zip(pairs.row_key, pairs.row, strict=True):
        if matched_rows[key_row] == ABSENT and not is_matched[response_row]:
            matched_rows[key_row] = response_row
            is_matched[response_row] = True

    response_clusters = response.cluster.to_numpy()
    matched_clusters = np.append(response_clusters, ABSENT)[matched_rows]  # the row ABSENT is the appended element
    gold = np.r_[key.cluster, np.full((~is_matched).sum(), ABSENT)]
    predicted = np.r_[matched_clusters, response_clusters[~is_matched]]
    return score_clusters(gold, predicted)


def _select_clusters(mentions: pd.DataFrame, document_counts: tuple[int, float]) -> pd.DataFrame:
    cluster_document_counts = mentions.groupby("cluster_id").doc_id.transform("nunique")
    selected = mentions[cluster_document_counts.between(*document_counts)]
    spans = selected[SPAN_COLUMNS].astype({"doc_id": object})
    return spans.assign(row=np.arange(len(selected)), cluster=pd.factorize(selected.cluster_id)[0])
