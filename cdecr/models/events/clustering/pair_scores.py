"""The probability of each candidate pair, from the logits of the scorers."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
lazy from scipy.special import expit

from cdecr.algorithms.pair_graph import find_pair_rows
from cdecr.config import ClusteringParams
from cdecr.data import schemas
from cdecr.data.collection import Collection


def merge_pair_scores(
    collection: Collection,
    subtopics: pd.DataFrame,
    coarse_scores: pd.DataFrame,
    cross_encoder_scores: pd.DataFrame,
    unannotated_doc_ids: Iterable[str] = (),
    conflicts: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Join the tables `coarse_scores`, `cross_encoder_scores` and `conflicts`, and flag the pairs that get a penalty.

    Args:
        unannotated_doc_ids: The documents whose mentions are detected.

    Returns:
        The rows of `coarse_scores`, with its `logit` as `coarse_logit`, and four more columns. `cross_encoder_logit`
        and `conflict` are null where their tables lack the pair. `is_cross_subtopic` marks a pair from two subtopics
        of one topic, and `is_detected_link` a cross-document pair with a detected mention.
    """
    if conflicts is None:
        conflicts = schemas.CONFLICTS.build_frame()
    pairs = coarse_scores.rename(columns={"logit": "coarse_logit"})
    pairs = pairs.reset_index(drop=True).assign(
        cross_encoder_logit=cross_encoder_scores.logit.array.take(
            find_pair_rows(pairs, cross_encoder_scores), allow_fill=True
        ),
        conflict=conflicts.kind.array.take(find_pair_rows(pairs, conflicts), allow_fill=True),
    )

    first = pairs.first_mention_index.to_numpy(np.int32)
    second = pairs.second_mention_index.to_numpy(np.int32)
    doc_indices = collection.mentions.doc_index.to_numpy()
    topic_ids = subtopics.topic.to_numpy(np.int32)[doc_indices]
    subtopic_ids = subtopics.subtopic.to_numpy(np.int32)[doc_indices]
    is_detected = collection.mentions.doc_id.isin(unannotated_doc_ids).to_numpy()
    return pairs.assign(
        is_cross_subtopic=(topic_ids[first] == topic_ids[second]) & (subtopic_ids[first] != subtopic_ids[second]),
        is_detected_link=(doc_indices[first] != doc_indices[second]) & (is_detected[first] | is_detected[second]),
    )


def interpolate_logits(pairs: pd.DataFrame, params: ClusteringParams) -> pd.DataFrame:
    """Return the mention indices, `probability` and linkage `weight` of `pairs`, a result of `merge_pair_scores`.

    The coarse logit replaces a missing cross-encoder logit. A pair with a conflict has the probability 0.
    A cross-subtopic pair is penalized rather than excluded, because some documents are in the wrong subtopic.
    A detected link is penalized because detected mentions include vague and generic ones.
    """
    cross_encoder_logits = pairs.cross_encoder_logit.fillna(pairs.coarse_logit)
    logits = params.coarse_weight * pairs.coarse_logit + (1 - params.coarse_weight) * cross_encoder_logits
    if params.embedding_weight:
        logits += params.embedding_weight * pairs.is_detected_link * (pairs.embedding_logit - logits).fillna(0)
    subtopic_penalties = np.where(pairs.is_cross_subtopic, params.subtopic_penalty, 0)
    detected_penalties = np.where(pairs.is_detected_link, params.detected_penalty, 0)
    probabilities = expit(logits.to_numpy(float) - (subtopic_penalties + detected_penalties))
    return pairs[schemas.PAIR_COLUMNS].assign(
        probability=probabilities * pairs.conflict.isna(),
        weight=np.where(pairs.cross_encoder_logit.isna(), 1, params.cross_encoder_pair_weight),
    )
