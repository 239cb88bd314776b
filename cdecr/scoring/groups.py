"""Scoring a split whose groups are separate collections."""

import pandas as pd

from cdecr.data.collection import Collection
from cdecr.scoring.coreference import Scores
from cdecr.scoring.mention_alignment import score_mention_tables
from cdecr.scoring.shared_events import score_shared_events


def score_groups(
    collection: Collection, groups: pd.DataFrame, key: pd.DataFrame, response: pd.DataFrame
) -> dict[str, Scores]:
    """Score `response` against `key` within each of the `groups` of `collection`, and return the scores by group name.

    A group whose mentions are detected has labels for shared events only, and gets `score_shared_events`.
    """
    scores = {}
    for name, group in groups.groupby("name"):
        doc_ids = collection.documents.doc_id[group.doc_index]
        group_key = key[key.doc_id.isin(doc_ids)]
        group_response = response[response.doc_id.isin(doc_ids)]
        if group.needs_detection.all():
            scores[str(name)] = score_shared_events(group_key, group_response)
        else:
            scores[str(name)] = score_mention_tables(group_key, group_response)
    return scores


def average_scores(scores: list[Scores]) -> dict[str, object]:
    """Return the mean over `scores` of each value of `Scores.to_percentages`."""
    rows = [pd.json_normalize(group_scores.to_percentages()).iloc[0] for group_scores in scores]
    means = pd.DataFrame(rows).mean().round(4)
    metrics: dict[str, object] = {
        metric: {measure: float(means[f"{metric}.{measure}"]) for measure in ("precision", "recall", "f1")}
        for metric in vars(scores[0])
    }
    return metrics | {"conll": float(means["conll"])}
