"""Small score tables and clustering params."""

import math

import pandas as pd
from scipy.special import logit

from cdecr.config import ClusteringParams
from cdecr.data import schemas
from cdecr.models.events.clustering.pair_scores import merge_pair_scores


def make_scores(rows):
    """Return a table of logits from `rows` of two mention indices and a probability."""
    table = pd.DataFrame(list(rows), columns=[*schemas.PAIR_COLUMNS, "logit"], dtype=float)
    return table[schemas.PAIR_COLUMNS].astype(int).assign(logit=logit(table.logit))


def make_pairs(collection, coarse_rows, cross_encoder_rows=(), subtopic_ids=(0, 0), topic_ids=(0, 0), **arguments):
    subtopics = pd.DataFrame({"topic": topic_ids, "subtopic": subtopic_ids})
    return merge_pair_scores(
        collection, subtopics, make_scores(coarse_rows), make_scores(cross_encoder_rows), **arguments
    )


def make_params(coarse_weight, method="average", threshold=0.5):
    return ClusteringParams(
        coarse_weight=coarse_weight,
        method=method,
        threshold=threshold,
        embedding_weight=0,
        subtopic_penalty=math.log(3),
        detected_penalty=math.log(4),
        unscored_weight=0.3,
        cross_encoder_pair_weight=1,
        detected_size_exponent=0,
    )
