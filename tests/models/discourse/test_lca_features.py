import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cdecr.data.rst_tree import Tree
from cdecr.models.discourse.lca_features import compute_lca_features
from tests.helpers import make_random_tree, random_generators


def compute_feature_rows(tree, sentence_indices, word_counts, edu_pairs):
    sentence_bounds = np.c_[sentence_indices, sentence_indices]
    features = compute_lca_features(tree, sentence_bounds, np.array(word_counts), *np.array(edu_pairs).T)
    assert list(features) == ["dist_lca", "leaf_coverage_lca", "word_coverage_lca"]
    return features.to_numpy().tolist()


def test_lca_features_match_literal_values():
    tree = Tree([2, 1, 3, 4], ["NN-joint"] * 4)  # ((0 1) (2 (3 4)))
    sentence_indices = [0, 0, 1, 2, 2]
    word_counts = [1, 2, 4, 8, 16]
    expected = {
        (0, 1): [1, 1, 3],  # siblings in one sentence
        (1, 2): [2, 3, 31],  # adjacent EDUs whose LCA is the root
        (0, 4): [3, 3, 31],  # dist_lca is measured from the anaphor,
        (4, 0): [2, 3, 31],  # and not from the antecedent
        (2, 3): [2, 2, 28],
        (3, 4): [1, 1, 24],
        (3, 3): [0, 1, 8],  # the LCA is the EDU itself
    }
    assert compute_feature_rows(tree, sentence_indices, word_counts, list(expected)) == list(expected.values())


def test_lca_features_of_single_edu_tree():
    assert compute_feature_rows(Tree([], []), [0], [5], [(0, 0)]) == [[0, 1, 5]]


def test_lca_features_of_deep_tree():
    edu_count = 20_000
    tree = Tree(range(1, edu_count), ["NN-joint"] * (edu_count - 1))
    rows = compute_feature_rows(tree, range(edu_count), [1] * edu_count, [(1, edu_count - 1)])
    assert rows == [[edu_count - 2, edu_count - 1, edu_count - 1]]


@given(st.integers(2, 20), random_generators)
def test_lca_features_match_brute_force(edu_count, rng):
    tree = make_random_tree(edu_count, rng)
    graph = nx.DiGraph()
    for start, split, end, _ in tree.list_nodes():
        graph.add_edges_from([((start, end), (start, split)), ((start, end), (split, end))])
    sentence_indices = rng.integers(0, 2, edu_count).cumsum()
    word_counts = rng.integers(1, 9, edu_count)
    edu_pairs = rng.integers(0, edu_count, (12, 2)).tolist()
    expected = []
    for antecedent, anaphor in edu_pairs:
        start, end = nx.lowest_common_ancestor(graph, (antecedent, antecedent + 1), (anaphor, anaphor + 1))
        distance = nx.shortest_path_length(graph, (start, end), (anaphor, anaphor + 1))
        expected.append([distance, len(set(sentence_indices[start:end])), word_counts[start:end].sum()])
    assert compute_feature_rows(tree, sentence_indices, word_counts, edu_pairs) == expected
