"""Operations on lists of pairs of items, with little temporary memory for each pair."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
lazy from scipy import sparse
lazy from scipy.sparse.csgraph import connected_components

from cdecr.algorithms.arrays import Floats, Ints

EDGE_CHUNK_SIZE = 2**18


@dataclass(frozen=True)
class PairGraph:
    """The adjacency lists of distinct pairs of distinct items. Each pair is an edge in both directions.

    Attributes:
        offsets: Item `i` has the edges `offsets[i]:offsets[i + 1]`.
        neighbors: The target of each edge, ascending within an item.
        pair_indices: The pair of each edge.
    """

    offsets: Ints
    neighbors: Ints
    pair_indices: Ints

    @classmethod
    def from_pairs(cls, item_count: int, first_items: Ints, second_items: Ints) -> PairGraph:
        """Index the pairs of `first_items` and `second_items`, which are below `item_count`."""
        sources = np.concatenate([first_items, second_items], dtype=np.int32)
        targets = np.concatenate([second_items, first_items], dtype=np.int32)
        pair_indices = np.tile(np.arange(len(first_items), dtype=np.int32), 2)
        matrix = sparse.csr_array((pair_indices, (sources, targets)), shape=(item_count, item_count))
        return cls(matrix.indptr, matrix.indices, matrix.data)

    def iterate_edges(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Yield the sources, targets and pair indices of about `EDGE_CHUNK_SIZE` edges, with all edges of a source."""
        chunk_starts = np.searchsorted(self.offsets, np.arange(0, len(self.neighbors), EDGE_CHUNK_SIZE), "right") - 1
        for start, end in pairwise([*np.unique(chunk_starts), len(self.offsets) - 1]):
            sources = np.arange(start, end).repeat(np.diff(self.offsets[start : end + 1]))
            edges = slice(self.offsets[start], self.offsets[end])
            yield sources, self.neighbors[edges], self.pair_indices[edges]

    def compute_margins_to_best(self, scores: Floats, group_ids: Ints) -> tuple[Floats, Floats]:
        """Return how far each pair's score is below an item's best score with any item of its partner's group.

        Args:
            scores: The score of each pair.
            group_ids: The group of each item. The items of a group must be consecutive.

        Returns:
            The margins of the lower item of each pair, and those of the higher item.
        """
        margins = np.zeros((2, len(scores)), scores.dtype)
        for sources, targets, pair_indices in self.iterate_edges():
            is_run_start = (np.diff(sources, prepend=-1) != 0) | (np.diff(group_ids[targets], prepend=-1) != 0)
            edge_scores = scores[pair_indices]
            maxima = np.maximum.reduceat(edge_scores, np.flatnonzero(is_run_start))
            margins[(sources > targets).astype(int), pair_indices] = maxima[is_run_start.cumsum() - 1] - edge_scores
        return margins[0], margins[1]


def encode_pairs(first_items: Ints, second_items: Ints) -> Ints:
    """Return an int64 key for each pair of `first_items` and `second_items`. Keys sort like the pairs."""
    keys = first_items.astype(np.int64)
    keys <<= 32
    keys |= second_items
    return keys


def decode_pairs(keys: Ints) -> tuple[Ints, Ints]:
    """Return the first and the second items of `keys`, which are from `encode_pairs`, as int32."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def factorize_pairs(first_items: Ints, second_items: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the first and second items of the sorted distinct pairs, and the index of each pair among those."""
    keys = encode_pairs(first_items, second_items)
    order = np.argsort(keys)
    keys = keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = keys[1:] != keys[:-1]
    inverse = np.empty(len(keys), np.int32)
    inverse[order] = is_new.cumsum(dtype=np.int32) - 1
    del order
    return *decode_pairs(keys[is_new]), inverse


def find_pair_rows(pairs: pd.DataFrame, other_pairs: pd.DataFrame) -> Ints:
    """Return for each row of `pairs` the row of `other_pairs` with the same two mention indices, or -1."""
    keys, other_keys = (
        encode_pairs(table.first_mention_index.to_numpy(np.int32), table.second_mention_index.to_numpy(np.int32))
        for table in (pairs, other_pairs)
    )
    return pd.Index(other_keys).get_indexer(keys)


def label_connected_components(node_count: int, first_nodes: Ints, second_nodes: Ints) -> Ints:
    """Return the component id of each node of the undirected graph with the edges (`first_nodes`, `second_nodes`)."""
    edge_values = np.ones(len(first_nodes), bool)
    graph = sparse.coo_array((edge_values, (first_nodes, second_nodes)), shape=(node_count, node_count))
    return connected_components(graph, directed=False)[1]
