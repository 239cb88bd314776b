"""Clustering the mentions of `Scores`: all of them, or only those of the events that a change touches."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Bools, Ints
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import to_frame
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.inference.scored_collection import Scores
from cdecr.models.events.clustering.constraints import Constraints
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from cdecr.models.events.clustering.pair_scores import interpolate_logits, merge_pair_scores

CLUSTER_COLUMNS = ["cluster_id", "confidence"]

_PAIR_TABLES = ("coarse_scores", "cross_encoder_scores", "conflicts")


def cluster_all_mentions(scores: Scores, constraints: Constraints) -> pd.DataFrame:
    """Return `CLUSTER_COLUMNS`, indexed by `mention_index`, for the mentions that are kept. The ids are integers."""
    if scores.collection.mentions.empty:
        return pd.DataFrame({"cluster_id": np.zeros(0, int), "confidence": np.zeros(0)})
    clusters = cluster_mentions(
        scores.collection,
        _merge_pair_scores(scores),
        scores.clustering_params,
        scores.unannotated_ids,
        scores.tables["generic_mentions"],
        scores.mention_embeddings,
        constraints,
    )
    return clusters[CLUSTER_COLUMNS].astype({"cluster_id": int})


def find_touched_mentions(scores: Scores, previous_clusters: pd.DataFrame, changed_indices: Ints) -> Bools:
    """Return whether each mention must be clustered again.

    Those are the mentions at `changed_indices` with their events, and the events of their partners: of each pair that
    reaches the threshold, and of each mention's best pair, which its confidence depends on.

    Args:
        previous_clusters: The `cluster_id` of the mentions of the previous result, indexed by `mention_index`.
    """

    def add_whole_events(is_selected: Bools) -> Bools:
        cluster_ids = previous_clusters.cluster_id
        selected_ids = cluster_ids[is_selected[cluster_ids.index]].unique()
        is_selected[cluster_ids.index[cluster_ids.isin(selected_ids)]] = True
        return is_selected

    is_touched = np.zeros(len(scores.collection.mentions), bool)
    is_touched[changed_indices] = True
    is_touched = add_whole_events(is_touched)
    pair_tables = {
        name: scores.tables[name][is_touched[scores.tables[name][PAIR_COLUMNS].to_numpy(int)].any(axis=1)]
        for name in _PAIR_TABLES
    }
    nearby_scores = Scores(scores.tables | pair_tables, scores.mention_embeddings)
    pairs = interpolate_logits(_merge_pair_scores(nearby_scores), scores.clustering_params)
    pair_indices = pairs[PAIR_COLUMNS].to_numpy(int)
    best_probabilities = np.zeros(len(is_touched))
    np.maximum.at(best_probabilities, pair_indices, pairs[["probability"]].to_numpy())
    min_probabilities = np.where(is_touched, best_probabilities.clip(max=scores.clustering_params.threshold), np.inf)
    is_partner = pairs.probability.to_numpy() >= min_probabilities[pair_indices].min(axis=1)
    is_touched[pair_indices[is_partner]] = True
    return add_whole_events(is_touched)


def recluster_mentions(
    scores: Scores, constraints: Constraints, previous_clusters: pd.DataFrame, is_touched: Bools
) -> pd.DataFrame:
    """Like `cluster_all_mentions`, where the mentions that are not `is_touched` keep their `previous_clusters`."""
    mention_indices = np.flatnonzero(is_touched)
    clusters = cluster_all_mentions(_select_mentions(scores, is_touched), constraints.select_mentions(mention_indices))
    clusters = clusters.set_axis(mention_indices[clusters.index])
    clusters["cluster_id"] += previous_clusters.cluster_id.to_numpy().max(initial=-1) + 1
    untouched_clusters = previous_clusters.loc[~is_touched[previous_clusters.index], CLUSTER_COLUMNS]
    return pd.concat([untouched_clusters, clusters]).sort_index()


def _merge_pair_scores(scores: Scores) -> pd.DataFrame:
    tables = scores.tables
    return merge_pair_scores(
        scores.collection,
        tables["subtopics"],
        tables["coarse_scores"],
        tables["cross_encoder_scores"],
        scores.unannotated_ids,
        tables["conflicts"],
    )


def _select_mentions(scores: Scores, is_selected: Bools) -> Scores:
    """Return the tables that clustering reads, for the mentions that are `is_selected` and for their documents."""
    documents, sentences, mentions = (scores.tables[name] for name in ("documents", "sentences", "mentions"))
    doc_indices = mentions.doc_index[is_selected].unique()
    collection = Collection(documents, sentences, mentions[is_selected]).select_documents(doc_indices)
    tables = scores.tables | {
        "documents": collection.documents,
        "sentences": collection.sentences,
        "mentions": collection.mentions,
        "subtopics": scores.tables["subtopics"].iloc[doc_indices],
    }
    new_indices = is_selected.cumsum() - 1
    for name in (*_PAIR_TABLES, "generic_mentions"):
        columns = PAIR_COLUMNS if name in _PAIR_TABLES else ["mention_index"]
        table = tables[name][is_selected[tables[name][columns].to_numpy(int)].all(axis=1)]
        tables[name] = table.assign(**{column: new_indices[table[column].to_numpy(int)] for column in columns})
    embeddings = to_frame(scores.mention_embeddings)
    return Scores(tables, embeddings[is_selected[: len(embeddings)]])
