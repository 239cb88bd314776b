"""Tree features of mention pairs: the lowest common ancestor (LCA), the path through it, and its coverage.

Chen et al. 2024 call the LCA the lowest common parent (LCP).
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from cdecr.algorithms.arrays import Floats, Ints
from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree
from cdecr.models.discourse.constants import NODE_EMBEDDING_SIZE
from cdecr.models.discourse.edu_index import EduIndex
from cdecr.models.discourse.lca_features import compute_lca_features, count_edu_words, find_lca_nodes
from cdecr.runtime.progress import track_progress

MAX_BRANCH_STEPS = 64  # of a path, on each side of the LCA. Trees of real texts are less than half as deep.

type _PathFeatures = tuple[int, Floats, str]


class PathIndex:
    """The parent pointers of `tree`, which give the path between any two of its EDUs."""

    def __init__(self, tree: Tree) -> None:
        self.nodes = tree.list_nodes()
        # For the (start, end) of each child: the index of its parent, and the path step of the edge between them.
        self.parents: dict[tuple[int, int], tuple[int, str]] = {}
        for node_index, (start, split, end, label) in enumerate(self.nodes):
            self.parents[start, split] = (node_index, f"L:{label}")
            self.parents[split, end] = (node_index, f"R:{label}")

    def format_path(self, first_edu: int, second_edu: int, lca_node: int) -> str:
        """Return the space-separated steps from `first_edu` up to `lca_node`, and from there down to `second_edu`.

        A step is a node's label, prefixed with L or R for the child that is on the path, or with T for the LCA.
        """
        first_branch = list(islice(self._iterate_steps(first_edu, lca_node), MAX_BRANCH_STEPS))
        second_branch = list(islice(self._iterate_steps(second_edu, lca_node), MAX_BRANCH_STEPS))
        return " ".join([*first_branch, f"T:{self.nodes[lca_node].label}", *reversed(second_branch)])

    def _iterate_steps(self, edu: int, lca_node: int) -> Iterator[str]:
        """Yield a step for each ancestor of `edu` below `lca_node`, bottom-up."""
        node_index, step = self.parents[edu, edu + 1]
        while node_index != lca_node:
            yield step
            node = self.nodes[node_index]
            node_index, step = self.parents[node.start, node.end]


def extract_tree_features(
    collection: Collection, edus: pd.DataFrame, trees: pd.DataFrame, pairs: pd.DataFrame
) -> pd.DataFrame:
    """Compute the features of each mention pair from the tree of its documents.

    Args:
        edus: The `EDUS` table of `collection`.
        trees: The `TREES` table, with one row for each pair of documents that `pairs` has.
        pairs: A table with `PAIR_COLUMNS`.

    Returns:
        The `TREE_FEATURES` table, sorted by the order of `trees` and then of `pairs`. `path` starts at the mention that
        comes first in the tree's text, and `dist_lca` at the other. `is_reversed` is true if the text has the second
        mention before the first.
    """
    edu_index = EduIndex(collection, edus)
    mention_edus = edu_index.find_mention_edus()
    mention_pairs = pairs[schemas.PAIR_COLUMNS].to_numpy(int)
    doc_pairs = collection.mentions.doc_index.to_numpy()[mention_pairs]
    pair_indices_by_docs = pairs.groupby([doc_pairs[:, 0], doc_pairs[:, 1]]).indices
    embedding_size = _infer_embedding_size(trees)
    edu_sentences = edus.sentence_index.to_numpy()
    word_counts = count_edu_words(collection, edus)

    pair_rows: list[tuple[int, int, bool]] = []
    path_rows: list[_PathFeatures] = []
    lca_tables = []
    for row in track_progress(trees.itertuples(), "Extracting tree features", len(trees)):
        tree = Tree(row.splits, row.labels)
        doc_indices = (row.first_doc_index, row.second_doc_index)
        tree_pairs = mention_pairs[pair_indices_by_docs[min(doc_indices), max(doc_indices)]]
        is_reversed = row.first_doc_index > row.second_doc_index
        text_order_pairs = tree_pairs[:, ::-1] if is_reversed else tree_pairs

        # Convert EDU indices to leaf indices. The text starts with the first document and ends with the second.
        text_edus = edu_index.get_edu_indices(*doc_indices, row.bridge)
        first_offset = edu_index.document_offsets[row.first_doc_index]
        second_offset = edu_index.document_offsets[row.second_doc_index + 1] - (len(row.splits) + 1)
        first_leaves = mention_edus[text_order_pairs[:, 0]] - first_offset
        second_leaves = mention_edus[text_order_pairs[:, 1]] - second_offset

        node_embeddings = row.embeddings.reshape(len(row.splits), embedding_size)
        path_rows += _compute_path_features(tree, node_embeddings, first_leaves, second_leaves)
        leaf_sentences = (np.diff(edu_sentences[text_edus], prepend=-1) != 0).cumsum()
        sentence_bounds = np.c_[leaf_sentences, leaf_sentences]
        lca_features = compute_lca_features(tree, sentence_bounds, word_counts[text_edus], first_leaves, second_leaves)
        lca_tables.append(lca_features)
        pair_rows += [(first, second, is_reversed) for first, second in tree_pairs.tolist()]
    if not pair_rows:
        return schemas.TREE_FEATURES.build_frame()
    pair_table = pd.DataFrame(pair_rows, columns=[*schemas.PAIR_COLUMNS, "is_reversed"])
    path_table = pd.DataFrame(path_rows, columns=["lca_edu_count", "lca_embedding", "path"])
    return pd.concat([pair_table, path_table, pd.concat(lca_tables, ignore_index=True)], axis=1)


def _infer_embedding_size(trees: pd.DataFrame) -> int:
    """Return the size of a node embedding in `trees`, or the parser's if every text is a single EDU."""
    sizes = (len(row.embeddings) // max(len(row.splits), 1) for row in trees.itertuples())
    return max(sizes, default=0) or NODE_EMBEDDING_SIZE


def _compute_path_features(
    tree: Tree, node_embeddings: Floats, first_leaves: Ints, second_leaves: Ints
) -> list[_PathFeatures]:
    """Return `lca_edu_count`, `lca_embedding` and `path` for each pair of leaves. Each distinct pair is walked once."""
    path_index = PathIndex(tree)
    lca_nodes = find_lca_nodes(tree, first_leaves, second_leaves)
    keys = list(zip(first_leaves.tolist(), second_leaves.tolist(), lca_nodes.tolist(), strict=True))
    features_by_key = {}
    for first_leaf, second_leaf, lca_node in set(keys):
        if first_leaf != second_leaf:
            node = path_index.nodes[lca_node]
            edu_count = node.end - node.start
            path = path_index.format_path(first_leaf, second_leaf, lca_node)
            features_by_key[first_leaf, second_leaf, lca_node] = (edu_count, node_embeddings[lca_node], path)
    same_edu_features = (1, np.zeros(node_embeddings.shape[1], np.float16), "")
    return [features_by_key.get(key, same_edu_features) for key in keys]
