"""Aligning the mentions of a key and a response by their exact spans."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.scoring.coreference import ABSENT, Scores, score_clusters

SPAN_COLUMNS = ["doc_id", "start", "end"]


def align_mentions(key: pd.DataFrame, response: pd.DataFrame) -> tuple[Ints, Ints, Ints]:
    """Return the key's cluster, the response's cluster and the document index of each span that either table has.

    `key` and `response` have `SPAN_COLUMNS` and `cluster_id`. A span that a table repeats counts once, in its first
    cluster, as in the reference scorer.
    """
    joined = pd.merge(_encode_clusters(key), _encode_clusters(response), "outer", SPAN_COLUMNS)
    gold, predicted = joined[["cluster_x", "cluster_y"]].fillna(ABSENT).to_numpy(np.int64).T
    return gold, predicted, pd.factorize(joined.doc_id)[0]


def score_mention_tables(key: pd.DataFrame, response: pd.DataFrame) -> Scores:
    """Score the table `response` against the table `key`, after `align_mentions`."""
    gold, predicted, _ = align_mentions(key, response)
    return score_clusters(gold, predicted)


def _encode_clusters(mentions: pd.DataFrame) -> pd.DataFrame:
    """Return the unique spans of `mentions`, with an integer `cluster` column."""
    # pandas cannot join two empty string columns.
    unique_mentions = mentions.drop_duplicates(SPAN_COLUMNS).astype({"doc_id": object})
    return unique_mentions[SPAN_COLUMNS].assign(cluster=pd.factorize(unique_mentions.cluster_id)[0])
