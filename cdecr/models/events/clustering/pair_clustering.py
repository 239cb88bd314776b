"""Agglomerative clustering of event mentions from the probabilities of their pairs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from cdecr.algorithms.agglomerative import (
    Merge,
    compute_average_linkage,
    compute_best_first_linkage,
    cut_dendrogram,
    select_mergeable_pairs,
)
from cdecr.algorithms.arrays import Bools, Floats, Ints, RowMatrix, iterate_slices
from cdecr.algorithms.link_constraints import LinkConstraints
from cdecr.algorithms.pair_graph import factorize_pairs
from cdecr.config import ClusteringParams
from cdecr.data.collection import Collection
from cdecr.data.embedding_table import EmbeddingTable, get_frame, get_vectors
from cdecr.data.schemas import GENERIC_MENTIONS, PAIR_COLUMNS
from cdecr.models.events.clustering.confidence import compute_confidences
from cdecr.models.events.clustering.constraints import Constraints
from cdecr.models.events.clustering.near_duplicates import assign_duplicate_ids
from cdecr.models.events.clustering.pair_scores import interpolate_logits
from cdecr.models.events.clustering.refinement import refine_clusters
from cdecr.models.events.clustering.trigger_filter import filter_triggers
from cdecr.models.events.mention_encoder.embedding_scores import MIN_SALIENCE, CentroidEstimator

PAIR_CHUNK_SIZE = 2**18  # bounds the temporary arrays


@dataclass(frozen=True)
class MentionGraph:
    """The input of clustering, as far as it does not depend on `ClusteringParams`.

    Near-duplicate mentions share a node, so they corefer, and a republished text counts as one report.
    Node ids are below the mention count, which is therefore the size of the arrays over nodes.

    Attributes:
        node_ids: The node of each mention.
        is_detected: Whether each mention is detected, and not an input mention.
        keep_mask: Whether each mention is an input mention or passes the trigger filter.
        pairs: A result of `merge_pair_scores`. Only pairs of two mentions in `keep_mask` become edges.
        mention_embeddings: [mention, embedding_size], or None for a model without a mention encoder.
    """

    collection: Collection
    node_ids: Ints
    is_detected: Bools
    keep_mask: Bools
    pairs: pd.DataFrame
    mention_embeddings: RowMatrix | None

    @classmethod
    def from_pairs(
        cls,
        collection: Collection,
        pairs: pd.DataFrame,
        unannotated_doc_ids: Iterable[str],
        mention_embeddings: EmbeddingTable | None,
    ) -> MentionGraph:
        """Select the mentions of `collection` to cluster. `cluster_mentions` describes the parameters."""
        node_ids = assign_duplicate_ids(collection)
        is_detected = collection.mentions.doc_id.isin(unannotated_doc_ids).to_numpy()
        is_salient = None
        vectors = None
        if mention_embeddings is not None and len(mention_embeddings):
            is_salient = get_frame(mention_embeddings).salience.to_numpy() > MIN_SALIENCE
            vectors = get_vectors(mention_embeddings)
        keep_mask = filter_triggers(collection, is_salient) | ~is_detected
        return cls(collection, node_ids.astype(np.int32), is_detected, keep_mask, pairs, vectors)

    @property
    def node_count(self) -> int:
        return len(self.node_ids)

    @property
    def has_detected_mention(self) -> Bools:
        """Whether each node has a detected mention."""
        return np.bincount(self.node_ids, self.is_detected, self.node_count) > 0

    @cached_property
    def first_mention_indices(self) -> Ints:
        """The first mention of each node that has any."""
        return np.unique(self.node_ids, return_index=True)[1]

    def apply_constraints(self, constraints: Constraints) -> MentionGraph:
        """Return the graph in which `constraints` override the trigger filter and the nodes of near-duplicates."""
        keep_mask = self.keep_mask.copy()
        keep_mask[constraints.must_link_pairs] = True
        keep_mask[constraints.retained_mentions] = True
        keep_mask[constraints.ignored_mentions] = False
        return replace(self, node_ids=constraints.split_nodes(self.node_ids), keep_mask=keep_mask)

    def build_edges(self, params: ClusteringParams) -> pd.DataFrame:
        """Return the edges `first_node < second_node`, with the mean `probability` and `weight` under `params`."""
        first_nodes, second_nodes, probabilities, weights = map(
            np.concatenate, zip(*self._score_pairs(params), strict=True)
        )
        first_nodes, second_nodes, edge_indices = factorize_pairs(first_nodes, second_nodes)
        pair_counts = np.bincount(edge_indices)
        probabilities = np.bincount(edge_indices, probabilities) / pair_counts
        weights = np.bincount(edge_indices, weights) / pair_counts
        columns = {
            "first_node": first_nodes,
            "second_node": second_nodes,
            "probability": probabilities,
            "weight": weights,
        }
        return pd.DataFrame(columns, copy=False)

    def _score_pairs(self, params: ClusteringParams) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """Yield the lower node, higher node, probability and weight for at least one chunk of the eligible `pairs`."""
        for rows in iterate_slices(max(len(self.pairs), 1), PAIR_CHUNK_SIZE):
            scored_pairs = interpolate_logits(self.pairs[rows], params)
            first, second = scored_pairs[PAIR_COLUMNS].to_numpy(int).T
            first_nodes = self.node_ids[first]
            second_nodes = self.node_ids[second]
            is_edge = self.keep_mask[first] & self.keep_mask[second] & (first_nodes != second_nodes)
            yield (
                np.minimum(first_nodes, second_nodes)[is_edge],
                np.maximum(first_nodes, second_nodes)[is_edge],
                scored_pairs.probability.to_numpy(float)[is_edge],
                scored_pairs.weight.to_numpy(float)[is_edge],
            )

    def compute_merges(
        self, edges: pd.DataFrame, params: ClusteringParams, links: LinkConstraints | None = None
    ) -> list[Merge]:
        """Return the merges of `params.method` over `edges` that `links` allows, down to `params.threshold`."""
        first_nodes = edges.first_node.to_numpy()
        second_nodes = edges.second_node.to_numpy()
        probabilities = edges.probability.to_numpy()
        is_needed = select_mergeable_pairs(
            self.node_count, first_nodes, second_nodes, probabilities >= params.threshold
        )
        first_nodes = first_nodes[is_needed]
        second_nodes = second_nodes[is_needed]
        probabilities = probabilities[is_needed]
        if params.method == "best-first":
            try_merge = None if links is None else links.try_merge
            return compute_best_first_linkage(self.node_count, first_nodes, second_nodes, probabilities, try_merge)

        # The linkage gets only the nodes that have an edge, because its estimator holds an embedding for each.
        has_edge = np.zeros(self.node_count, bool)
        has_edge[first_nodes] = has_edge[second_nodes] = True
        nodes = np.flatnonzero(has_edge)
        item_ids = has_edge.cumsum(dtype=np.int32) - 1
        first_nodes = item_ids[first_nodes]
        second_nodes = item_ids[second_nodes]
        estimator = None
        if self.mention_embeddings is not None:
            estimator = CentroidEstimator(self.mention_embeddings[self.first_mention_indices[nodes], :])
        node_by_item = nodes.tolist()

        def try_merge_items(first: int, second: int) -> bool:
            return links is None or links.try_merge(node_by_item[first], node_by_item[second])

        merges = compute_average_linkage(
            len(nodes),
            first_nodes,
            second_nodes,
            probabilities,
            params.unscored_weight,
            weights=edges.weight.to_numpy()[is_needed],
            estimator=estimator,
            min_score=params.threshold,
            support=self.has_detected_mention[nodes].astype(int),
            support_exponent=params.detected_size_exponent,
            try_merge=None if links is None else try_merge_items,
        )
        return [Merge(score, node_by_item[first], node_by_item[second]) for score, first, second in merges]

    def find_best_anchors(self, edges: pd.DataFrame, cluster_ids: Ints, anchors: Ints) -> Ints:
        """Return for each node the one of `anchors` in its cluster with which it has the highest probability, or -1.

        A pair that is not in `edges` has the mention encoder's probability, or else 0, which selects no anchor.
        """
        edges = edges[edges.first_node.isin(anchors) | edges.second_node.isin(anchors)]
        edge_nodes = edges[["first_node", "second_node"]].to_numpy()
        best_anchors = np.full(self.node_count, -1)
        best_probabilities = np.zeros(self.node_count)
        for anchor in anchors.tolist():
            members = np.flatnonzero(cluster_ids == cluster_ids[anchor])
            probabilities = np.zeros(self.node_count)
            if self.mention_embeddings is not None:
                estimator = CentroidEstimator(self.mention_embeddings[self.first_mention_indices[members], :])
                anchor_position = int(np.searchsorted(members, anchor))
                probabilities[members] = estimator.estimate_scores(anchor_position, list(range(len(members))))
            rows, columns = np.nonzero(edge_nodes == anchor)
            probabilities[edge_nodes[rows, 1 - columns]] = edges.probability.to_numpy()[rows]
            improved = members[probabilities[members] > best_probabilities[members]]
            best_anchors[improved] = anchor
            best_probabilities[improved] = probabilities[improved]
        return best_anchors


def cluster_mentions(
    collection: Collection,
    pairs: pd.DataFrame,
    params: ClusteringParams,
    unannotated_doc_ids: Iterable[str] = (),
    generic_mentions: pd.DataFrame | None = None,
    mention_embeddings: EmbeddingTable | None = None,
    constraints: Constraints | None = None,
) -> pd.DataFrame:
    """Return the mentions of `collection` with a `cluster_id` and a `confidence`.

    Args:
        pairs: A result of `merge_pair_scores`.
        unannotated_doc_ids: The documents whose mentions are detected. Such a mention is dropped if it fails the
            trigger filter.
        generic_mentions: The table of that name. Its mentions move to one separate cluster.
        mention_embeddings: The table of that name. With it, a pair that is no candidate has the mention encoder's
            score instead of 0.
        constraints: They override the scores, the trigger filter, near-duplicates and `generic_mentions`.
    """
    graph = MentionGraph.from_pairs(collection, pairs, unannotated_doc_ids, mention_embeddings)
    if generic_mentions is None:
        generic_mentions = GENERIC_MENTIONS.build_frame()
    if constraints is None or not len(constraints.mention_indices):
        edges = graph.build_edges(params)
        cluster_ids = _cluster_nodes(graph, edges, params)
        confidences = compute_confidences(edges, cluster_ids, graph.has_detected_mention, params)
    else:
        graph = graph.apply_constraints(constraints)
        generic_nodes = graph.node_ids[generic_mentions.mention_index]
        is_paired = np.isin(generic_nodes, graph.node_ids[constraints.paired_mentions])
        generic_mentions = generic_mentions[~is_paired]
        # A node that leaves the generic cluster must not bring along a cluster that it was never reported in.
        edges = graph.build_edges(params)
        edges = edges[~edges[["first_node", "second_node"]].isin(generic_nodes[is_paired]).any(axis=1)]
        cluster_ids, confidences = _cluster_constrained_nodes(graph, edges, params, constraints)
    generic_nodes = graph.node_ids[generic_mentions.mention_index]
    cluster_ids[generic_nodes] = graph.node_count  # an unused id
    confidences[generic_nodes] = generic_mentions.probability
    mentions = collection.mentions.assign(
        cluster_id=cluster_ids[graph.node_ids].astype(str), confidence=confidences[graph.node_ids]
    )
    return mentions[graph.keep_mask]


def _cluster_nodes(
    graph: MentionGraph, edges: pd.DataFrame, params: ClusteringParams, links: LinkConstraints | None = None
) -> Ints:
    """Return the cluster id of each node of `graph`."""
    cluster_ids = cut_dendrogram(graph.node_count, graph.compute_merges(edges, params, links), params.threshold)
    is_eligible = graph.is_detected & graph.keep_mask
    return refine_clusters(graph.collection, graph.node_ids, is_eligible, edges, cluster_ids, params.threshold, links)


def _cluster_constrained_nodes(
    graph: MentionGraph, edges: pd.DataFrame, params: ClusteringParams, constraints: Constraints
) -> tuple[Ints, Floats]:
    """Return the cluster id and the confidence of each node of `graph`, under `constraints`.

    Must-link pairs are merged last. Merged first, they would mix the scores of two events, and neither might stay
    whole. If the clusters then violate a cannot-link pair, the linkage is repeated under all pairs.
    """
    cluster_ids = _cluster_nodes(graph, edges, params)
    joined_ids = constraints.join_clusters(graph.node_ids, cluster_ids)
    paired_nodes = graph.node_ids[constraints.paired_mentions]
    if len(anchors := constraints.find_conflicting_nodes(graph.node_ids, joined_ids)):
        sides = graph.find_best_anchors(edges, cluster_ids, anchors)
        sides[paired_nodes] = -1
        cluster_ids = _cluster_by_sides(graph, edges, params, constraints.build_link_constraints(graph.node_ids), sides)
        joined_ids = constraints.join_clusters(graph.node_ids, cluster_ids)

    # The scores do not describe a singleton that the user has corrected. It gets its new cluster's mean, or else 1.
    confidences = compute_confidences(edges, cluster_ids, graph.has_detected_mention, params)
    is_singleton = np.bincount(cluster_ids)[cluster_ids[paired_nodes]] == 1
    confidences[paired_nodes[is_singleton]] = np.nan
    cluster_means = pd.Series(confidences).groupby(joined_ids).transform("mean").fillna(1)
    return pd.factorize(joined_ids)[0], np.where(np.isnan(confidences), cluster_means, confidences)


def _cluster_by_sides(
    graph: MentionGraph, edges: pd.DataFrame, params: ClusteringParams, links: LinkConstraints, sides: Ints
) -> Ints:
    """Like `_cluster_nodes`, where each node has the constraints of its entry in `sides`, an anchor node or -1.

    Under `links` alone, one wrong mention can take half of a large event with it, and the rest can fall apart. So a
    cluster whose nodes all have a side also joins its anchor.
    """
    for node in np.flatnonzero(sides >= 0).tolist():
        links.try_merge(int(sides[node]), node)
    cluster_ids = _cluster_nodes(graph, edges, params, links)
    anchors = pd.Series(sides).groupby(cluster_ids).transform("min").to_numpy()
    return np.where(anchors >= 0, cluster_ids[anchors], cluster_ids)
