"""The user's corrections as constraints on the clustering of mentions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints
from cdecr.algorithms.link_constraints import LinkConstraints
from cdecr.algorithms.pair_graph import label_connected_components


@dataclass(frozen=True)
class Constraints:
    """Constraints on mention indices. They must not contradict each other, and their order has no effect.

    Attributes:
        must_link_pairs: [pair, 2]. The two clusters of each pair become one.
        cannot_link_pairs: [pair, 2]. The two mentions of each pair are in different clusters.
        ignored_mentions: The mentions that are dropped.
        retained_mentions: Mentions that the trigger filter does not drop. Nor does it drop those of `must_link_pairs`.
    """

    must_link_pairs: Ints
    cannot_link_pairs: Ints
    ignored_mentions: Ints
    retained_mentions: Ints

    @property
    def paired_mentions(self) -> Ints:
        """The ascending mentions of the must-link and cannot-link pairs."""
        return np.union1d(self.must_link_pairs, self.cannot_link_pairs)

    @property
    def mention_indices(self) -> Ints:
        """The ascending mentions of all constraints."""
        return np.unique(np.concatenate([self.paired_mentions, self.ignored_mentions, self.retained_mentions]))

    def select_mentions(self, mention_indices: Ints) -> Constraints:
        """Return the constraints within the distinct `mention_indices`, with each mention's position among them."""
        index = pd.Index(mention_indices)

        def select_rows(rows: Ints) -> Ints:
            positions = index.get_indexer(pd.Index(rows.ravel())).reshape(rows.shape)
            return positions[(positions >= 0).all(1)]

        return Constraints(
            select_rows(self.must_link_pairs),
            select_rows(self.cannot_link_pairs),
            select_rows(self.ignored_mentions[:, None]).ravel(),
            select_rows(self.retained_mentions[:, None]).ravel(),
        )

    def build_link_constraints(self, node_ids: Ints) -> LinkConstraints:
        """Return the must-link and cannot-link pairs as constraints on the `node_ids` of their mentions."""
        return LinkConstraints(node_ids[self.must_link_pairs].tolist(), node_ids[self.cannot_link_pairs].tolist())

    def join_clusters(self, node_ids: Ints, cluster_ids: Ints) -> Ints:
        """Return `cluster_ids`, the cluster of each node, with one id for the clusters that must-link pairs connect."""
        first_clusters, second_clusters = cluster_ids[node_ids[self.must_link_pairs]].T
        return label_connected_components(len(cluster_ids), first_clusters, second_clusters)[cluster_ids]

    def find_conflicting_nodes(self, node_ids: Ints, cluster_ids: Ints) -> Ints:
        """Return the nodes of the cannot-link pairs that `cluster_ids` violates, and of their must-link chains."""
        pairs = node_ids[self.cannot_link_pairs]
        violated_pairs = pairs[cluster_ids[pairs[:, 0]] == cluster_ids[pairs[:, 1]]]
        chain_ids = self.join_clusters(node_ids, np.arange(len(cluster_ids)))
        return np.flatnonzero(np.isin(chain_ids, chain_ids[violated_pairs]))

    def split_nodes(self, node_ids: Ints) -> Ints:
        """Return `node_ids`, the node of each mention, with a new node wherever sharing one violates a constraint.

        The mentions without a constraint stay with the first one that has any. Ids ascend in order of first appearance.
        """
        links = self.build_link_constraints(np.arange(len(node_ids)))
        split_ids = node_ids.astype(int)
        representatives_by_node: dict[int, list[int]] = {}  # the first mention of each part
        for mention in self.paired_mentions.tolist():
            representatives = representatives_by_node.setdefault(int(node_ids[mention]), [mention])
            representative = next((other for other in representatives if links.try_merge(other, mention)), None)
            if representative is None:
                representatives.append(mention)
                split_ids[mention] = len(node_ids) + mention  # an unused id
            else:
                split_ids[mention] = split_ids[representative]
        return pd.factorize(split_ids)[0].astype(np.int32)
