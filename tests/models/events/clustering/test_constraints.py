from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.constraints import Constraints
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from tests.helpers import make_document, random_generators, to_partition
from tests.models.events.clustering.helpers import make_pairs, make_params

METHODS = ["average", "best-first"]


def make_constraints(must_link=(), cannot_link=(), ignored=(), retained=()):
    pairs = [np.array(pairs, int).reshape(-1, 2) for pairs in (must_link, cannot_link)]
    return Constraints(*pairs, np.array(ignored, int), np.array(retained, int))


def make_collection(mention_count):
    return Collection.from_documents([make_document("It [rose]. " * mention_count)])


def cluster_rows(mention_count, rows, constraints, method="average", **arguments):
    collection = make_collection(mention_count)
    params = make_params(1, method)
    return cluster_mentions(collection, make_pairs(collection, rows), params, constraints=constraints, **arguments)


def find_components(item_count, pairs):
    graph = nx.empty_graph(item_count)
    graph.add_edges_from(pairs)
    return set(map(frozenset, nx.connected_components(graph)))


def is_feasible(item_count, links, cannot_link):
    return not any(
        set(pair) <= component for pair, component in product(cannot_link, find_components(item_count, links))
    )


def sample_constraint_pairs(item_count, rng):
    must_link = [rng.choice(item_count, 2, replace=False).tolist() for _ in range(rng.integers(3))]
    cannot_link = [rng.choice(item_count, 2, replace=False).tolist() for _ in range(rng.integers(5))]
    return must_link, [pair for pair in cannot_link if is_feasible(item_count, must_link, [pair])]


def link_by_average(item_count, probabilities, is_allowed):
    def compute_mean(cluster_pair):
        pairs = [tuple(sorted(pair)) for pair in product(*cluster_pair)]
        return sum(probabilities.get(pair, 0) for pair in pairs) / sum(
            1 if pair in probabilities else 0.3 for pair in pairs
        )

    links = []
    while True:
        cluster_pairs = sorted(combinations(find_components(item_count, links), 2), key=compute_mean, reverse=True)
        candidates = [
            (min(first), min(second)) for first, second in cluster_pairs if compute_mean((first, second)) >= 0.5
        ]
        link = next((candidate for candidate in candidates if is_allowed([*links, candidate])), None)
        if link is None:
            return links
        links.append(link)


def link_best_first(probabilities, is_allowed):
    links = []
    for pair in sorted(probabilities, key=probabilities.get, reverse=True):
        if probabilities[pair] >= 0.5 and all(pair[1] != later for _, later in links) and is_allowed([*links, pair]):
            links.append(pair)
    return links


def link_to_sides(item_count, probabilities, links, must_link, cannot_link):
    """Map each unpaired item to its best anchor in the clusters that `links`, the unconstrained merges, give."""
    violated_items = {*pair for pair in cannot_link if not is_feasible(item_count, [*must_link, *links], [pair])}
    anchors = {*chain for chain in find_components(item_count, must_link) if chain & violated_items}
    side_links = {}
    for cluster in find_components(item_count, links):
        for item in cluster - {*pair for pair in [*must_link, *cannot_link]}:
            scores = {anchor: probabilities.get(tuple(sorted((item, anchor))), 0) for anchor in cluster & anchors}
            if any(scores.values()):
                side_links[item] = max(scores, key=scores.get)
    return side_links


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(mention_count=st.integers(3, 9), rng=random_generators)
def test_constrained_linkage_equals_brute_force(method, mention_count, rng):
    all_pairs = combinations(range(mention_count), 2)
    probabilities = {pair: rng.uniform(0.2, 0.99) for pair in all_pairs if rng.random() < 0.7}
    must_link, cannot_link = sample_constraint_pairs(mention_count, rng)

    def compute_links(is_allowed):
        if method == "average":
            return link_by_average(mention_count, probabilities, is_allowed)
        return link_best_first(probabilities, is_allowed)

    side_links = link_to_sides(mention_count, probabilities, compute_links(lambda _: True), must_link, cannot_link)
    links = compute_links(
        lambda links: is_feasible(mention_count, [*must_link, *side_links.items(), *links], cannot_link)
    )
    for cluster in find_components(mention_count, links):
        if cluster <= set(side_links):
            links.append((min(cluster), min(map(side_links.get, cluster))))
    rows = [(*pair, probability) for pair, probability in probabilities.items()]
    constraints = make_constraints(rng.permutation(must_link), rng.permutation(cannot_link))
    mentions = cluster_rows(mention_count, rows, constraints, method)
    assert to_partition(mentions.cluster_id) == find_components(mention_count, [*must_link, *links])


@settings(max_examples=50)
@given(st.integers(3, 10), random_generators)
def test_split_nodes_is_feasible_and_minimal(mention_count, rng):
    node_ids = rng.integers(3, size=mention_count)
    must_link, cannot_link = sample_constraint_pairs(mention_count, rng)
    split_ids = make_constraints(must_link, cannot_link).split_nodes(node_ids)
    pairs = list(combinations(range(mention_count), 2))
    links = [*must_link, *(pair for pair in pairs if split_ids[pair[0]] == split_ids[pair[1]])]
    assert is_feasible(mention_count, links, cannot_link)
    for first, second in pairs:
        if node_ids[first] != node_ids[second]:
            assert split_ids[first] != split_ids[second]
        elif split_ids[first] != split_ids[second]:
            assert not is_feasible(mention_count, [*links, (first, second)], cannot_link)
    reordered = make_constraints([pair[::-1] for pair in must_link[::-1]], cannot_link[::-1])
    assert reordered.split_nodes(node_ids).tolist() == split_ids.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_must_link_joins_whole_clusters(method):
    rows = [(0, 1, 0.6), (2, 3, 0.8), (0, 2, 0.01), (1, 3, 0.01), (0, 4, 0.4)]
    mentions = cluster_rows(6, rows, make_constraints(must_link=[(0, 3), (4, 3)]), method)
    assert mentions.cluster_id.tolist() == ["0", "0", "0", "0", "0", "1"]
    assert mentions.confidence.tolist() == pytest.approx([0.6, 0.6, 0.8, 0.8, 0.7, 1])


@pytest.mark.parametrize("method", METHODS)
def test_cannot_link_assigns_others_to_better_side(method):
    rows = [(0, 1, 0.99), (0, 2, 0.9), (1, 2, 0.7), (0, 3, 0.7), (1, 3, 0.9)]
    mentions = cluster_rows(4, rows, make_constraints(cannot_link=[(0, 1)]), method)
    assert mentions.cluster_id.tolist() == ["0", "1", "0", "1"]


def test_wrong_mention_does_not_take_members_that_prefer_other_anchor():
    rows = [(0, 1, 0.99), (0, 2, 0.8), (1, 2, 0.5), (2, 3, 0.7), (0, 3, 0.55), (1, 3, 0.55)]
    assert cluster_rows(4, rows, make_constraints(cannot_link=[(0, 3)])).cluster_id.tolist() == ["0", "0", "0", "1"]


def test_unscored_member_follows_embeddings():
    vectors = np.array([[1, 0], [0, 1], [0.8, 0.6], [0, 1]], np.float16)
    embeddings = pd.DataFrame({"embedding": list(vectors), "salience": 1.0})
    rows = [(0, 1, 0.99), (0, 2, 0.9), (2, 3, 0.95), (1, 2, 0.8)]
    mentions = cluster_rows(
        4, rows, make_constraints(cannot_link=[(0, 1)]), "best-first", mention_embeddings=embeddings
    )
    assert mentions.cluster_id.tolist() == ["0", "1", "0", "1"]


def test_ignored_mention_links_nothing():
    mentions = cluster_rows(3, [(0, 1, 0.9), (1, 2, 0.9)], make_constraints(ignored=[1]), "best-first")
    assert mentions.cluster_id.to_dict() == {0: "0", 2: "2"}


def test_cannot_link_separates_near_duplicates():
    collection = Collection.from_documents(make_document("It [burned].", doc_id) for doc_id in "abc")
    pairs = make_pairs(collection, [(0, 1, 0.99), (1, 2, 0.99)], subtopic_ids=(0, 0, 0), topic_ids=(0, 0, 0))
    mentions = cluster_mentions(collection, pairs, make_params(1), constraints=make_constraints(cannot_link=[(0, 1)]))
    assert mentions.cluster_id.tolist() == ["0", "1", "0"]


def test_constraints_override_trigger_filter():
    collection = Collection.from_documents([make_document("[It] [rose]. So did [this], [that] and [it].")])
    constraints = make_constraints(must_link=[(0, 1)], cannot_link=[(1, 3)], retained=[2])
    mentions = cluster_mentions(
        collection, make_pairs(collection, []), make_params(1), {"doc"}, constraints=constraints
    )
    assert mentions.cluster_id.to_dict() == {0: "0", 1: "0", 2: "1"}


def test_paired_mention_leaves_generic_cluster_alone():
    generic_mentions = pd.DataFrame({"mention_index": [1, 2, 3], "probability": 0.6})
    constraints = make_constraints(must_link=[(1, 4)])
    mentions = cluster_rows(5, [(0, 1, 0.9)], constraints, generic_mentions=generic_mentions)
    assert to_partition(mentions.cluster_id) == to_partition([0, 1, 2, 2, 1])


def test_select_mentions_renumbers_and_drops():
    constraints = make_constraints([(2, 9), (2, 3)], [(5, 2)], [9, 4], [5])
    selected = constraints.select_mentions(np.array([2, 5, 9]))
    assert constraints.mention_indices.tolist() == [2, 3, 4, 5, 9]
    assert [values.tolist() for values in vars(selected).values()] == [[[0, 2]], [[1, 0]], [2], [1]]
