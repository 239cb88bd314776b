import subprocess
import sys
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.rst_tree import Tree
from cdecr.models.discourse.path_features import PathIndex, extract_tree_features
from tests.helpers import ROOT, make_document, make_random_tree, random_generators

EXTRACTION_SCRIPT = """
import sys

import numpy as np
import pandas as pd

from cdecr.data import schemas
from cdecr.data.collection import Collection
from cdecr.data.document import Document, DocumentMention
from cdecr.models.bridges.summaries import append_summaries, append_summary_edus
from cdecr.models.discourse.path_features import extract_tree_features

mentions = [DocumentMention("m1", 0, 4), DocumentMention("m2", 5, 9)]
collection = Collection.from_documents([Document("doc", "rose fell", [(0, 9)], mentions)])
edus = schemas.EDUS.build_frame([(0, 0, 0, 9, np.zeros(2, np.float16))])
summaries = schemas.SUMMARIES.build_frame([(0, "rose", 0, 4, np.zeros(2, np.float16))])
edus = append_summary_edus(collection, edus, summaries)
trees = schemas.TREES.build_frame([(0, 0, [], [], [], [])])
pairs = pd.DataFrame([(0, 1)], columns=schemas.PAIR_COLUMNS)
features = extract_tree_features(append_summaries(collection, summaries), edus, trees, pairs)
print(len(features.lca_embedding[0]), "torch" in sys.modules, "transformers" in sys.modules)
"""


def find_path_by_brute_force(tree, first_edu, second_edu):
    """Return the span of the LCA, and the path, from a graph whose nodes are spans."""
    graph = nx.DiGraph()
    labels = {}
    for start, split, end, label in tree.list_nodes():
        graph.add_edge((start, end), (start, split), step=f"L:{label}")
        graph.add_edge((start, end), (split, end), step=f"R:{label}")
        labels[start, end] = label
    leaves = (first_edu, first_edu + 1), (second_edu, second_edu + 1)
    lca = nx.lowest_common_ancestor(graph, *leaves)
    undirected_graph = graph.to_undirected()
    steps = []
    for source, target in pairwise(nx.shortest_path(undirected_graph, *leaves)):
        if source == lca:
            steps.append(f"T:{labels[lca]}")
        elif target != lca:
            steps.append(undirected_graph[source][target]["step"])
    return lca, " ".join(steps)


def build_tree_row(first_doc_index, second_doc_index, bridge, tree):
    """Return a row of the trees table, in which the embedding of a node is its (start, end)."""
    embeddings = np.array([(node.start, node.end) for node in tree.list_nodes()], np.float16).ravel()
    return first_doc_index, second_doc_index, bridge, tree.splits, tree.labels, embeddings


def test_format_path_matches_literal_values():
    path_index = PathIndex(Tree([2, 1, 3], ["NN-joint", "SN-attribution", "NS-purpose"]))
    assert path_index.format_path(1, 2, lca_node=0) == "R:SN-attribution T:NN-joint L:NS-purpose"
    assert path_index.format_path(2, 3, lca_node=2) == "T:NS-purpose"


def test_format_path_keeps_lowest_steps_of_long_branch():
    path_index = PathIndex(Tree(range(1, 5000), ["NN-joint"] * 4999))
    steps = path_index.format_path(0, 4998, lca_node=0).split()
    assert steps == ["T:NN-joint", *["R:NN-joint"] * 63, "L:NN-joint"]


@settings(max_examples=30)
@given(st.lists(st.integers(1, 4), min_size=3, max_size=3), st.integers(0, 2), st.booleans(), random_generators)
def test_tree_features_match_brute_force(sentence_counts, bridge_length, is_reversed, rng):
    collection = Collection.from_documents(
        make_document("It [rose] and [fell]. " * count, str(index)) for index, count in enumerate(sentence_counts)
    )
    edus = collection.sentences.assign(sentence_index=collection.sentences.index)  # one EDU for each sentence
    edus_by_doc = [edus.index[edus.doc_index == doc_index].tolist() for doc_index in range(3)]
    bridge = rng.permutation(edus_by_doc[1])[:bridge_length].tolist()
    first_doc, second_doc = (2, 0) if is_reversed else (0, 2)
    # Text 0 is documents 0 and 2 with a bridge. Text 1 is document 1.
    text_edus = [edus_by_doc[first_doc] + bridge + edus_by_doc[second_doc], edus_by_doc[1]]
    trees = [make_random_tree(len(edu_indices), rng) for edu_indices in text_edus]
    tree_rows = [build_tree_row(first_doc, second_doc, bridge, trees[0]), build_tree_row(1, 1, [], trees[1])]
    tree_table = pd.DataFrame(tree_rows, columns=list(schemas.TREES.columns))
    mention_docs = collection.mentions.doc_index.to_numpy()
    mention_edus = collection.mentions.sentence_index.to_numpy()
    all_pairs = list(combinations(range(len(mention_docs)), 2))
    cross_document_pairs = [pair for pair in all_pairs if mention_docs[list(pair)].tolist() == [0, 2]]
    within_document_pairs = [pair for pair in all_pairs if mention_docs[list(pair)].tolist() == [1, 1]]
    pairs = pd.DataFrame(within_document_pairs + cross_document_pairs, columns=schemas.PAIR_COLUMNS)

    features = extract_tree_features(collection, edus, tree_table, pairs)

    assert list(features) == list(schemas.TREE_FEATURES.columns)
    output_pairs = list(features[schemas.PAIR_COLUMNS].itertuples(index=False, name=None))
    assert output_pairs == cross_document_pairs + within_document_pairs
    for row, pair in zip(features.itertuples(), output_pairs, strict=True):
        text_index = int(mention_docs[row.first_mention_index] == 1)
        leaves = [text_edus[text_index].index(mention_edus[mention_index]) for mention_index in pair]
        assert row.is_reversed == (leaves[0] > leaves[1])
        if leaves[0] == leaves[1]:
            assert (tuple(row.lca_embedding), row.lca_edu_count, row.path, row.dist_lca) == ((0, 0), 1, "", 0)
        else:
            (start, end), path = find_path_by_brute_force(trees[text_index], *sorted(leaves))
            assert (tuple(row.lca_embedding), row.lca_edu_count, row.path) == ((start, end), end - start, path)
            assert row.dist_lca == len(path[path.find("T:") :].split())
        # Each EDU is a sentence of four words.
        assert (row.leaf_coverage_lca, row.word_coverage_lca) == (row.lca_edu_count, 4 * row.lca_edu_count)


def test_extraction_does_not_import_torch():
    command = [sys.executable, "-c", EXTRACTION_SCRIPT]
    process = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True)
    assert process.stdout.split() == ["48", "False", "False"]
