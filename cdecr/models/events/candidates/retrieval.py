"""Retrieving candidate pairs from the whole collection by their mention embeddings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints, RowMatrix, iterate_slices
from cdecr.algorithms.cosine_similarity import compute_squared_norms
from cdecr.algorithms.dense_knn import find_nearest_neighbors
from cdecr.algorithms.pair_graph import decode_pairs, encode_pairs
from cdecr.config import CandidatesConfig
from cdecr.models.events.mention_encoder.embedding_scores import LOGIT_OFFSET, LOGIT_SCALE

SAMPLE_STRIDE = 8
SAMPLE_NEIGHBOR_COUNT = 6
NORM_TOLERANCE = 1e-4  # for rounding errors
# Beyond this count of mentions, the remote half of the neighbors is dropped, which trades a little accuracy for memory.
LARGE_MENTION_COUNT = 200_000
LARGE_MIN_LOGIT = -3.0
QUERY_BATCH_SIZE = 16_384  # bounds the temporary arrays


def retrieve_candidates(embeddings: RowMatrix, config: CandidatesConfig) -> pd.DataFrame:
    """Return the sorted pairs of rows of `embeddings` that are near neighbors, with at least `config.min_logit`.

    In an event with hundreds of mentions, all nearest neighbors of a mention share its surface form. So each mention
    is also searched among every 8th, every 64th, ... mention, which connects the forms of an event of any size.
    With more than `LARGE_MENTION_COUNT` rows, the minimum logit is at least `LARGE_MIN_LOGIT`.
    """
    is_large = embeddings.shape[0] > LARGE_MENTION_COUNT
    min_logit = max(config.min_logit, LARGE_MIN_LOGIT) if is_large else config.min_logit
    min_product = (min_logit + LOGIT_OFFSET) / LOGIT_SCALE
    pair_keys = np.concatenate(
        [np.zeros(0, np.int64), *_iterate_pair_keys(embeddings, config.neighbor_count, min_product)]
    )
    pair_keys.sort()
    is_first_occurrence = np.ones(len(pair_keys), bool)
    is_first_occurrence[1:] = pair_keys[1:] != pair_keys[:-1]
    first, second = decode_pairs(pair_keys[is_first_occurrence])
    return pd.DataFrame({"first_mention_index": first, "second_mention_index": second}, copy=False)


def _iterate_pair_keys(embeddings: RowMatrix, neighbor_count: int, min_product: float) -> Iterator[Ints]:
    """Yield arrays of `encode_pairs` keys, with repetitions, for the pairs of distinct neighbors in every sample."""
    # By the Cauchy-Schwarz inequality, a short vector cannot reach `min_product`. In news, a third of them are short.
    norms = np.sqrt(compute_squared_norms(embeddings))
    query_indices = np.flatnonzero(norms * norms.max(initial=0) >= min_product - NORM_TOLERANCE)
    queries = embeddings[query_indices, :]
    stride = 1
    while stride == 1 or len(norms) / stride > SAMPLE_NEIGHBOR_COUNT:
        k = neighbor_count + 1 if stride == 1 else SAMPLE_NEIGHBOR_COUNT  # a mention also finds itself
        sample = slice(None) if stride == 1 else np.flatnonzero(query_indices % stride == 0)
        sample_neighbors, products = find_nearest_neighbors(queries, queries[sample], k, min_product)
        sample_indices = query_indices[sample]
        for rows in iterate_slices(len(queries), QUERY_BATCH_SIZE):
            is_found = np.isfinite(products[rows])
            sources = query_indices[rows].repeat(is_found.sum(1))
            targets = sample_indices[sample_neighbors[rows][is_found]]
            yield encode_pairs(np.minimum(sources, targets), np.maximum(sources, targets))[sources != targets]
        stride *= SAMPLE_STRIDE
