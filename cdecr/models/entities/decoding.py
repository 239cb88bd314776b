"""Decoding antecedent scores into entity clusters, and the grid search for its params.

`antecedent_scores` is always a table of `schemas.ANTECEDENT_SCORES`, sorted by anaphor.
"""

from itertools import product

import numpy as np
import pandas as pd

from cdecr.algorithms.agglomerative import Merge, compute_best_first_linkage, cut_dendrogram
from cdecr.algorithms.arrays import Floats, Ints
from cdecr.config import EntityClusteringConfig, EntityClusteringParams
from cdecr.data.collection import Collection
from cdecr.scoring.coreference import ABSENT, Scores, score_clusters

MAX_EXPONENT = 500  # `exp` of a score clipped to this magnitude is finite and positive in float64


def decode_clusters(mention_count: int, antecedent_scores: pd.DataFrame, params: EntityClusteringParams) -> Ints:
    """Return the cluster id of each of `mention_count` mentions, decoded from `antecedent_scores` with `params`."""
    antecedents = antecedent_scores.first_mention_index.to_numpy()
    anaphors = antecedent_scores.second_mention_index.to_numpy()
    scores = antecedent_scores.antecedent_score.to_numpy()
    logits = antecedent_scores.logit.to_numpy()
    if params.method == "best-first":
        merges = compute_best_first_linkage(mention_count, antecedents, anaphors, scores)
    else:
        merges = _rank_clusters(mention_count, antecedents, anaphors, scores, logits, params.threshold)
    cluster_ids = cut_dendrogram(mention_count, merges, params.threshold)
    if params.singletons:
        return cluster_ids
    return _merge_singletons(cluster_ids, antecedents, anaphors, scores + logits)


def _rank_clusters(
    mention_count: int, antecedents: Ints, anaphors: Ints, scores: Floats, logits: Floats, threshold: float
) -> list[Merge]:
    """Merge each anaphor, from left to right, into its best cluster if that cluster's score reaches `threshold`.

    A cluster scores `log Σ exp(scores) + mean(logits)` over the anaphor's candidates in it. The mean lets the other
    mentions of a cluster outweigh a pronoun in it that is compatible with the anaphor.
    """
    cluster_ids = np.arange(mention_count)
    odds = np.exp(scores.clip(-MAX_EXPONENT, MAX_EXPONENT), dtype=float)
    unique_anaphors, starts = np.unique(anaphors, return_index=True)
    ends = np.append(starts, len(anaphors))[1:]
    merges = []
    for anaphor, start, end in zip(unique_anaphors.tolist(), starts, ends, strict=True):
        candidate_clusters, group_ids = np.unique(cluster_ids[antecedents[start:end]], return_inverse=True)
        total_odds = np.bincount(group_ids, odds[start:end])
        mean_logits = np.bincount(group_ids, logits[start:end]) / np.bincount(group_ids)
        cluster_scores = np.log(total_odds) + mean_logits
        best_score = cluster_scores.max()
        if best_score >= threshold:
            cluster_ids[anaphor] = candidate_clusters[cluster_scores.argmax()]
            merges.append(Merge(best_score, int(cluster_ids[anaphor]), anaphor))
    return merges


def _merge_singletons(cluster_ids: Ints, antecedents: Ints, anaphors: Ints, scores: Floats) -> Ints:
    """Merge each singleton along its highest-scoring pair, in which it may be the antecedent or the anaphor.

    This suits corpora such as OntoNotes, which annotate only mentions that corefer.
    """
    cluster_ids = cluster_ids.copy()
    is_singleton = np.bincount(cluster_ids)[cluster_ids] == 1
    rows = np.flatnonzero(is_singleton[antecedents] | is_singleton[anaphors])
    for row in rows[np.argsort(-scores[rows], kind="stable")].tolist():
        source = antecedents[row]
        target = anaphors[row]
        if not is_singleton[source]:
            source, target = target, source
        if is_singleton[source]:
            cluster_ids[source] = cluster_ids[target]
            is_singleton[[source, target]] = False
    return pd.factorize(cluster_ids)[0]


def evaluate_clustering(gold_labels: Ints, antecedent_scores: pd.DataFrame, params: EntityClusteringParams) -> Scores:
    """Decode `antecedent_scores` with `params`, and score the clusters against `gold_labels`.

    `gold_labels` has the gold cluster id of each mention of the collection, or `ABSENT` for those of other splits.
    """
    is_labeled = gold_labels != ABSENT
    labeled_scores = antecedent_scores[is_labeled[antecedent_scores.second_mention_index]]
    cluster_ids = decode_clusters(len(gold_labels), labeled_scores, params)
    return score_clusters(gold_labels[is_labeled], cluster_ids[is_labeled])


def search_clustering_params(
    gold_labels: Ints, antecedent_scores: pd.DataFrame, config: EntityClusteringConfig
) -> EntityClusteringParams:
    """Return the point of the grid `config` with the highest CoNLL F1 against `gold_labels`. The first wins a tie."""
    grid = (
        EntityClusteringParams(method=method, threshold=threshold, singletons=singletons)
        for method, threshold, singletons in product(config.methods, config.thresholds, config.singletons)
    )
    return max(grid, key=lambda params: evaluate_clustering(gold_labels, antecedent_scores, params).conll)


def build_cluster_table(
    collection: Collection, antecedent_scores: pd.DataFrame, params: EntityClusteringParams
) -> pd.DataFrame:
    """Return the mentions of `collection` with the `cluster_id` and `confidence` that `antecedent_scores` give."""
    cluster_ids = decode_clusters(len(collection.mentions), antecedent_scores, params)
    confidences = _compute_confidences(cluster_ids, antecedent_scores)
    return collection.mentions.assign(cluster_id=cluster_ids.astype(str), confidence=confidences)


def _compute_confidences(cluster_ids: Ints, antecedent_scores: pd.DataFrame) -> Floats:
    """Return the ranker's probability that each mention's antecedent is in its cluster.

    For the first mention of a cluster, it is the probability of the null antecedent, whose odds are 1.
    """
    antecedents = antecedent_scores.first_mention_index.to_numpy(int)
    anaphors = antecedent_scores.second_mention_index.to_numpy(int)
    odds = np.exp(antecedent_scores.antecedent_score.to_numpy(float).clip(-MAX_EXPONENT, MAX_EXPONENT))
    is_same_cluster = cluster_ids[antecedents] == cluster_ids[anaphors]
    cluster_odds = np.bincount(anaphors, odds * is_same_cluster, len(cluster_ids))
    total_odds = np.bincount(anaphors, odds, len(cluster_ids))
    has_antecedent = pd.Series(cluster_ids).duplicated()
    return np.where(has_antecedent, cluster_odds, 1) / (1 + total_odds)
