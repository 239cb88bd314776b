"""Pair features from the mention encoder. To add one, yield its name and values."""

import numpy as np
import pandas as pd
from scipy import sparse

from cdecr.algorithms.arrays import Floats, Ints, RowMatrix
from cdecr.algorithms.cosine_similarity import (
    build_neighbor_graph,
    build_smoothing_matrix,
    compute_blockwise_paired_dot,
    compute_mixed_cosines,
    compute_squared_norms,
)
from cdecr.algorithms.pair_graph import PairGraph, factorize_pairs
from cdecr.models.events.candidates.similarity_features import Features, compute_min_and_max
from cdecr.models.events.mention_encoder.embedding_scores import compute_pair_logits


def compute_embedding_features(
    mentions: pd.DataFrame, embeddings: RowMatrix, salience: Floats, first: Ints, second: Ints
) -> Features:
    """Yield the name and the values of each feature for the pairs of rows `first`, `second` of `mentions`.

    `embeddings`, [mention, embedding_size], and `salience`, [mention], are the outputs of the mention encoder.
    """
    mention_indices = np.arange(len(mentions))
    products = compute_blockwise_paired_dot(embeddings, first, second)
    norms = np.sqrt(compute_squared_norms(embeddings))
    yield "embedding_logit", compute_pair_logits(products)
    yield "embedding_cosine", products / (norms[first] * norms[second]).clip(1e-6)
    graph = PairGraph.from_pairs(len(mentions), first, second)
    margins = graph.compute_margins_to_best(products, mentions.doc_index.to_numpy())
    smoothing = build_smoothing_matrix(build_neighbor_graph(graph, products))
    del graph, products
    yield "embedding_cosine_smoothed", compute_mixed_cosines(embeddings, [smoothing.dot], first, second)[0]

    weights = norms**3  # so that specific events dominate a sentence or document
    for unit in ("sentence", "doc"):
        rows = mentions[f"{unit}_index"].to_numpy()
        membership = sparse.csr_array((weights, (rows, mention_indices)))
        first_rows, second_rows, inverse = factorize_pairs(rows[first], rows[second])
        [cosines] = compute_mixed_cosines(embeddings, [membership.dot], first_rows, second_rows)
        yield f"embedding_{unit}_cosine", cosines[inverse]

    yield from compute_min_and_max("embedding_norm", norms[first], norms[second])
    yield from compute_min_and_max("salience", salience[first], salience[second])
    yield from compute_min_and_max("embedding_margin", *margins)
