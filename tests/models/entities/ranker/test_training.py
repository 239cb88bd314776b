from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cdecr.models.entities.decoding import evaluate_clustering
from cdecr.models.entities.ranker import training
from cdecr.models.entities.ranker.model import MentionRanker, predict_antecedent_scores
from tests.helpers import random_generators
from tests.models.entities.helpers import make_clustering_params


@pytest.mark.parametrize(("dtype", "ensemble_size"), [(torch.float32, 2), (torch.bfloat16, 1)])
def test_ranker_fits_training_set_and_round_trips(entity_dataset, train_small_ranker, tmp_path, dtype, ensemble_size):
    examples, gold_labels = entity_dataset
    model = train_small_ranker(dtype, epochs=20, early_stopping_epochs=20, ensemble_size=ensemble_size)
    model.save(tmp_path / "ranker")
    antecedent_scores = predict_antecedent_scores(MentionRanker.load(tmp_path / "ranker"), examples)
    assert antecedent_scores.equals(predict_antecedent_scores(model, examples))
    assert evaluate_clustering(gold_labels, antecedent_scores, make_clustering_params()).conll > 0.95


def test_early_stopping_restores_best_epoch(entity_dataset, train_small_ranker, monkeypatch):
    examples, _ = entity_dataset
    dev_scores = iter([0.1, 0.5, 0.4, 0.3, 0.9])
    predictions_by_epoch = []

    def record_evaluation(gold_labels, antecedent_scores, params):
        predictions_by_epoch.append(antecedent_scores)
        return SimpleNamespace(conll=next(dev_scores))

    monkeypatch.setattr(training, "evaluate_clustering", record_evaluation)
    model = train_small_ranker(epochs=5, early_stopping_epochs=2)
    assert len(predictions_by_epoch) == 4
    assert predict_antecedent_scores(model, examples).equals(predictions_by_epoch[1])


@given(st.integers(2, 8), random_generators)
def test_ranking_loss_matches_formula(mention_count, rng):
    anaphors = np.repeat(np.arange(mention_count), np.arange(mention_count))
    scores = 30 * rng.normal(size=len(anaphors))
    is_coreferent = rng.random(len(anaphors)) < 0.3
    expected = 0
    for mention_index in range(mention_count):
        odds = np.exp(scores[anaphors == mention_index])
        is_gold = is_coreferent[anaphors == mention_index]
        gold_odds = odds[is_gold].sum() if is_gold.any() else 1
        expected -= np.log(gold_odds / (1 + odds.sum()))
    loss = training.compute_ranking_loss(
        torch.tensor(scores).float(), torch.tensor(anaphors), torch.tensor(is_coreferent), mention_count
    )
    assert loss.item() == pytest.approx(expected, abs=1e-3)
