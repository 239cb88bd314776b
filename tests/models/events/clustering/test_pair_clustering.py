from itertools import combinations, product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cdecr.data.collection import Collection
from cdecr.models.events.clustering.pair_clustering import cluster_mentions
from tests.helpers import make_document, random_generators, to_partition
from tests.models.events.clustering.helpers import make_pairs, make_params


@pytest.mark.parametrize(
    ("method", "expected_cluster_ids", "expected_confidences"),
    [("average", ["0", "0", "1"], [0.9, 0.9, 0.3]), ("best-first", ["0", "0", "0"], [0.5, 0.8, 0.4])],
)
def test_cluster_ids_and_confidences(method, expected_cluster_ids, expected_confidences):
    collection = Collection.from_documents([make_document("The [fire], the [blaze] and the [flames].")])
    pairs = make_pairs(collection, [(0, 1, 0.9), (1, 2, 0.7), (0, 2, 0.1)])
    mentions = cluster_mentions(collection, pairs, make_params(0.5, method))
    assert mentions.cluster_id.tolist() == expected_cluster_ids
    assert mentions.confidence.tolist() == pytest.approx(expected_confidences)


def test_near_duplicates_corefer_without_scores():
    collection = Collection.from_documents(make_document("It [burned] and [fell].", doc_id) for doc_id in "ab")
    mentions = cluster_mentions(collection, make_pairs(collection, []), make_params(0.5))
    assert mentions.cluster_id.tolist() == ["0", "1", "0", "1"]


def test_generic_mentions_form_one_cluster():
    collection = Collection.from_documents([make_document("A [fire] like other [fires]. Such [blazes] can [spread].")])
    generic_mentions = pd.DataFrame({"mention_index": [1, 2], "probability": [0.6, 0.7]})
    pairs = make_pairs(collection, [(0, 1, 0.9)])
    mentions = cluster_mentions(collection, pairs, make_params(0.5), generic_mentions=generic_mentions)
    assert to_partition(mentions.cluster_id) == to_partition([0, 1, 1, 2])
    assert mentions.confidence[1:3].tolist() == [0.6, 0.7]


def test_trigger_filter_applies_only_to_detected_mentions():
    collection = Collection.from_documents([make_document("[It] [rose].", "a"), make_document("[It] [grew].", "b")])
    pairs = make_pairs(collection, [(0, 1, 0.5), (1, 3, 0.5)], unannotated_doc_ids={"a"})
    mentions = cluster_mentions(collection, pairs, make_params(1), {"a"})
    assert sorted(mentions.doc_id + " " + mentions.text) == ["a rose", "b It", "b grew"]


@settings(max_examples=25)
@given(st.integers(2, 12), st.floats(0.1, 0.9), random_generators)
def test_average_linkage_equals_brute_force(mention_count, threshold, rng):
    params = make_params(1, threshold=threshold)
    all_pairs = combinations(range(mention_count), 2)
    probabilities = {pair: rng.uniform(0.01, 0.99) for pair in all_pairs if rng.random() < 0.5}

    def compute_mean(cluster_pair):
        pairs = [tuple(sorted(pair)) for pair in product(*cluster_pair)]
        total_weight = sum(1 if pair in probabilities else params.unscored_weight for pair in pairs)
        return sum(probabilities.get(pair, 0) for pair in pairs) / total_weight

    expected_clusters = {frozenset([mention_index]) for mention_index in range(mention_count)}
    while len(expected_clusters) > 1:
        first, second = max(combinations(expected_clusters, 2), key=compute_mean)
        if compute_mean((first, second)) < threshold:
            break
        expected_clusters = (expected_clusters - {first, second}) | {first | second}

    collection = Collection.from_documents([make_document("It [rose]. " * mention_count)])
    pairs = make_pairs(collection, [(*pair, probability) for pair, probability in probabilities.items()])
    assert to_partition(cluster_mentions(collection, pairs, params).cluster_id) == expected_clusters
