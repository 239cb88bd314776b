from dataclasses import replace

import pytest
import torch

from cdecr.data.schemas import LCA_DISTANCE_COLUMNS
from cdecr.models.entities.ranker import model as model_module
from cdecr.models.entities.ranker.model import predict_antecedent_scores


@pytest.fixture(scope="module")
def all_features_ranker(train_small_ranker):
    return train_small_ranker()


@pytest.mark.parametrize(
    ("columns", "config_changes"),
    [
        (LCA_DISTANCE_COLUMNS, {"trees": "none"}),
        (["type"], {"use_types": False}),
        (["sentence_distance"], {"use_sentence_distance": False}),
        (["same_head", "form"], {"use_handcrafted_features": False}),
    ],
)
def test_feature_affects_scores_unless_disabled(
    entity_dataset, train_small_ranker, all_features_ranker, columns, config_changes
):
    examples, _ = entity_dataset
    example = examples[0]
    ablated_ranker = train_small_ranker(**config_changes)
    for column in columns:
        field_name = "pairs" if column in example.pairs else "mentions"
        features = getattr(example, field_name)
        modified_example = replace(example, **{field_name: features | {column: features[column].flip(0)}})
        assert not torch.equal(all_features_ranker(example), all_features_ranker(modified_example)), column
        assert torch.equal(ablated_ranker(example), ablated_ranker(modified_example)), column


def test_scores_are_independent_of_pair_batch_size(entity_dataset, all_features_ranker, monkeypatch):
    examples, _ = entity_dataset
    expected = predict_antecedent_scores(all_features_ranker, examples).to_numpy()
    monkeypatch.setattr(model_module, "PAIR_BATCH_SIZE", 17)
    assert predict_antecedent_scores(all_features_ranker, examples).to_numpy() == pytest.approx(expected, abs=1e-4)
