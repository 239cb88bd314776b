import numpy as np
import pytest

from cdecr.algorithms.agglomerative import compute_average_linkage, cut_dendrogram
from cdecr.algorithms.arrays import normalize_rows
from cdecr.models.events.candidates import retrieval
from cdecr.models.events.candidates.retrieval import retrieve_candidates
from cdecr.models.events.mention_encoder.embedding_scores import CentroidEstimator, compute_pair_logits
from tests.helpers import make_config, to_partition


def test_large_event_with_several_surface_forms_is_one_cluster():
    mention_count = 600
    rng = np.random.default_rng(0)
    event_ids = rng.integers(2, size=mention_count)
    form_ids = 3 * event_ids + rng.integers(3, size=mention_count)
    vectors = np.c_[2 * np.eye(2)[event_ids], np.eye(6)[form_ids], rng.normal(0, 0.1, (mention_count, 16))]
    embeddings = normalize_rows(vectors).astype(np.float32)

    pairs = retrieve_candidates(embeddings, make_config("candidates", neighbor_count=8))
    first, second = pairs.to_numpy().T
    assert len(pairs) < 25 * mention_count
    assert (first < second).all()
    scores = np.full(len(pairs), 0.9)
    merges = compute_average_linkage(mention_count, first, second, scores, 0.3, estimator=CentroidEstimator(embeddings))
    assert to_partition(cut_dendrogram(mention_count, merges, 0.5)) == to_partition(event_ids)


@pytest.mark.parametrize("mention_count", [1, 20])
def test_dissimilar_mentions_have_no_candidates(mention_count):
    assert retrieve_candidates(np.eye(mention_count, dtype=np.float32), make_config("candidates")).empty


def test_candidates_match_brute_force_with_short_vectors():
    rng = np.random.default_rng(0)
    embeddings = (normalize_rows(rng.normal(size=(80, 4))) * rng.random((80, 1))).astype(np.float32)
    config = make_config("candidates", neighbor_count=80)
    expected = np.argwhere(np.triu(compute_pair_logits(embeddings @ embeddings.T) >= config.min_logit, 1))
    np.testing.assert_array_equal(retrieve_candidates(embeddings, config), expected)


def test_large_collection_has_higher_minimum_logit(monkeypatch):
    monkeypatch.setattr(retrieval, "LARGE_MENTION_COUNT", 79)
    embeddings = normalize_rows(np.random.default_rng(0).normal(size=(80, 4))).astype(np.float32)
    expected = np.argwhere(np.triu(compute_pair_logits(embeddings @ embeddings.T) >= retrieval.LARGE_MIN_LOGIT, 1))
    pairs = retrieve_candidates(embeddings, make_config("candidates", neighbor_count=80))
    np.testing.assert_array_equal(pairs, expected)
