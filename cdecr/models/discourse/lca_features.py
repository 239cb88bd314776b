"""The lowest common ancestor (LCA) of two EDUs, and the three distance features of Khosla et al. 2021."""

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Ints, compute_offsets
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree


def count_edu_words(collection: Collection, edus: pd.DataFrame) -> Ints:
    """Return the number of whitespace-separated words in each row of `edus`."""
    texts = collection.documents.text.tolist()
    spans = edus[["doc_index", "start", "end"]].to_numpy()
    return np.array(
        [len(texts[doc_index][start:end].split()) for doc_index, start, end in map(np.ndarray.tolist, spans)]
    )


def compute_lca_features(
    tree: Tree, sentence_bounds: Ints, word_counts: Ints, antecedent_edus: Ints, anaphor_edus: Ints
) -> pd.DataFrame:
    """Measure the LCA of each pair of EDUs in `tree`. The LCA of an EDU and itself is that EDU.

    Args:
        sentence_bounds: [EDU, 2], the indices of the first and the last sentence that each EDU overlaps.
        word_counts: [EDU].
        antecedent_edus: [pair], leaf indices of `tree`.
        anaphor_edus: [pair], likewise.

    Returns:
        For each pair, the number of edges from the anaphor up to the LCA (`dist_lca`), and the number of sentences
        (`leaf_coverage_lca`) and of words (`word_coverage_lca`) that the LCA covers.
    """
    nodes = np.array([(node.start, node.split, node.end) for node in tree.list_nodes()], int).reshape(-1, 3)
    node_starts, node_splits, node_ends = nodes.T
    edu_count = len(nodes) + 1
    # The nodes that cover an EDU are its ancestors.
    edu_depths = _count_covering_ranges(node_starts, node_ends, edu_count)
    # The nodes that cover a boundary between two EDUs are the node that splits there, and its ancestors.
    node_depths = _count_covering_ranges(node_starts + 1, node_ends, edu_count)[node_splits] - 1

    lca_starts = np.minimum(antecedent_edus, anaphor_edus)
    lca_ends = np.maximum(antecedent_edus, anaphor_edus) + 1
    distances = np.zeros_like(lca_starts)
    is_distinct = antecedent_edus != anaphor_edus
    lca_nodes = find_lca_nodes(tree, antecedent_edus[is_distinct], anaphor_edus[is_distinct])
    lca_starts[is_distinct] = node_starts[lca_nodes]
    lca_ends[is_distinct] = node_ends[lca_nodes]
    distances[is_distinct] = edu_depths[anaphor_edus[is_distinct]] - node_depths[lca_nodes]

    word_offsets = compute_offsets(word_counts)
    return pd.DataFrame(
        {
            "dist_lca": distances,
            "leaf_coverage_lca": sentence_bounds[lca_ends - 1, 1] - sentence_bounds[lca_starts, 0] + 1,
            "word_coverage_lca": word_offsets[lca_ends] - word_offsets[lca_starts],
        }
    )


def find_lca_nodes(tree: Tree, first_edus: Ints, second_edus: Ints) -> Ints:
    """Return the preorder index of the LCA of each `first_edus[i]` and `second_edus[i]`, or 0 if the two are equal.

    Of the nodes that split between two EDUs, their LCA is the first in preorder.
    """
    nodes_by_split = np.argsort(tree.splits)
    return _find_range_minima(nodes_by_split, np.minimum(first_edus, second_edus), np.maximum(first_edus, second_edus))


def _count_covering_ranges(starts: Ints, ends: Ints, max_index: int) -> Ints:
    """Return, for each index from 0 to `max_index`, the number of ranges with `start <= index < end`."""
    return (np.bincount(starts, minlength=max_index + 1) - np.bincount(ends, minlength=max_index + 1)).cumsum()


def _find_range_minima(values: Ints, starts: Ints, ends: Ints) -> Ints:
    """Return the minimum of each `values[start:end]`, from two overlapping windows whose size is a power of two."""
    minima = np.zeros_like(starts)
    window_minima = values
    window_size = 1
    while len(window_minima):
        is_matching = (ends - starts) // window_size == 1
        left_minima = window_minima[starts[is_matching]]
        right_minima = window_minima[ends[is_matching] - window_size]
        minima[is_matching] = np.minimum(left_minima, right_minima)
        window_minima = np.minimum(window_minima[:-window_size], window_minima[window_size:])
        window_size *= 2
    return minima
