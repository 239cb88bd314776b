import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from cdecr.data.collection import Collection
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.models.entities.decoding import build_cluster_table, decode_clusters, search_clustering_params
from tests.helpers import ROOT, make_config, make_document, random_generators, to_partition
from tests.models.entities.helpers import make_clustering_params


def make_score_table(*rows):
    table = pd.DataFrame(rows, columns=[*PAIR_COLUMNS, "antecedent_score", "logit"])
    return table.astype({"antecedent_score": float, "logit": float})


# "Ann", "she", "Bea": the pronoun is compatible with both names, which are incompatible with each other.
CONFLICTING_SCORES = make_score_table((0, 1, 3, 3), (0, 2, -9, -9), (1, 2, 1, 1))


def test_cluster_ranking_rejects_merge_that_best_first_accepts():
    assert decode_clusters(3, CONFLICTING_SCORES, make_clustering_params("best-first")).tolist() == [0, 0, 0]
    assert decode_clusters(3, CONFLICTING_SCORES, make_clustering_params("cluster-ranking")).tolist() == [0, 0, 1]


def test_singleton_merges_along_best_pair_in_either_direction():
    scores = make_score_table((0, 1, -5, -5), (0, 2, -1, -1), (1, 2, -4, -4), (1, 3, 4, 4), (2, 3, -3, -3))
    assert decode_clusters(5, scores, make_clustering_params(singletons=True)).tolist() == [0, 1, 2, 1, 3]
    assert decode_clusters(5, scores, make_clustering_params(singletons=False)).tolist() == [0, 1, 0, 1, 2]


@pytest.mark.parametrize(
    ("gold_labels", "expected_method"), [([0, 0, 1, -1, -1], "cluster-ranking"), ([0, 0, 0, -1, -1], "best-first")]
)
def test_grid_search_scores_only_labeled_mentions(gold_labels, expected_method):
    scores = pd.concat([CONFLICTING_SCORES, make_score_table((3, 4, 5, 5))])
    config = make_config("entity_clustering", methods=["best-first", "cluster-ranking"], thresholds=[0])
    assert search_clustering_params(np.array(gold_labels), scores, config) == make_clustering_params(expected_method)


def test_confidence_is_probability_of_assignment():
    collection = Collection.from_documents([make_document("[Ann] said [she] met [Bea].")])
    expected = [1, np.exp(3) / (1 + np.exp(3)), 1 / (1 + np.exp(1) + np.exp(-9))]
    table = build_cluster_table(collection, CONFLICTING_SCORES, make_clustering_params())
    assert table.confidence.tolist() == pytest.approx(expected)


@given(st.integers(2, 12), st.floats(-1, 1), random_generators)
def test_cluster_ranking_matches_brute_force(mention_count, threshold, rng):
    pairs = [pair for pair in combinations(range(mention_count), 2) if rng.random() < 0.7 or pair == (0, 1)]
    scores_by_pair = {pair: rng.normal(size=2) for pair in pairs}
    expected_clusters = []
    for anaphor in range(mention_count):
        scored_clusters = []
        for cluster in expected_clusters:
            rows = [scores_by_pair[index, anaphor] for index in cluster if (index, anaphor) in scores_by_pair]
            if rows:
                antecedent_scores, logits = np.transpose(rows)
                scored_clusters.append((logsumexp(antecedent_scores) + logits.mean(), cluster))
        best_score, best_cluster = max(scored_clusters, default=(-np.inf, None))
        if best_score >= threshold:
            best_cluster.append(anaphor)
        else:
            expected_clusters.append([anaphor])

    table = make_score_table(*((*pair, *scores) for pair, scores in scores_by_pair.items()))
    table = table.sort_values(["second_mention_index", "first_mention_index"])
    cluster_ids = decode_clusters(mention_count, table, make_clustering_params(threshold=threshold))
    assert to_partition(cluster_ids) == set(map(frozenset, expected_clusters))


def test_decoding_and_tree_statistics_do_not_import_torch():
    code = (
        "import sys\n"
        "from cdecr.models.entities import decoding, distance_statistics\n"
        "from cdecr.models.entities.features import tree_features\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
