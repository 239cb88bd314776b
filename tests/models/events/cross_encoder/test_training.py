import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score

from cdecr.data.schemas import LCA_DISTANCE_COLUMNS
from cdecr.models.events.cross_encoder.model import CrossEncoder, predict_pair_scores
from cdecr.models.events.cross_encoder.training import train_cross_encoder
from cdecr.nn.checkpoint import Checkpoint
from tests.helpers import make_config
from tests.models.events.cross_encoder.helpers import (
    COLLECTION,
    GOLD_CLUSTERS,
    TREE_FEATURES,
    make_auxiliary_labels,
    make_bridges,
    make_inputs,
    make_passages,
    make_tree_features,
)

OTHER_TREE_FEATURES = make_tree_features(seed=1)


def train(encoder, checkpoint=None, **config_changes):
    passages = make_passages(encoder)
    pairs, sequences = make_inputs(passages)
    config = make_config("cross_encoder", **config_changes)
    labels = make_auxiliary_labels(passages)
    return train_cross_encoder(pairs, sequences, GOLD_CLUSTERS, labels, encoder, config, checkpoint)


def predict(encoder, model, **input_changes):
    pairs, sequences = make_inputs(make_passages(encoder), **input_changes)
    return predict_pair_scores(pairs, sequences, encoder, model)


def has_equal_weights(model, other_model):
    return all(map(torch.equal, model.state_dict().values(), other_model.state_dict().values(), strict=True))


@pytest.fixture(scope="module", params=[("roberta", "symmetric"), ("longformer", "concatenation")], ids="-".join)
def encoder_and_model(request, make_tiny_encoder, tmp_path_factory):
    model_type, head = request.param
    encoder = make_tiny_encoder(model_type)
    model = train(
        encoder,
        head=head,
        epochs=30,
        learning_rate=0.005,
        dropout=0,
        token_mask_probability=0.05,
        cluster_size_exponent=0.3,
        max_mention_repeats=np.inf,
        use_tree_distances=True,
    )
    path = tmp_path_factory.mktemp("cross_encoder") / "model"
    model.save(path)
    return encoder, CrossEncoder.load(path)


@pytest.fixture(scope="module")
def scores(encoder_and_model):
    return predict(*encoder_and_model)


def test_fits_training_set(scores):
    assert len(scores) == 28
    assert (scores.first_mention_index < scores.second_mention_index).all()
    targets = GOLD_CLUSTERS[scores.first_mention_index] == GOLD_CLUSTERS[scores.second_mention_index]
    assert roc_auc_score(targets, scores.logit) == 1


def test_bridges_change_only_cross_document_scores(encoder_and_model, scores):
    other_scores = predict(*encoder_and_model, bridges=make_bridges((6, 0)))
    is_changed = (scores.logit - other_scores.logit).abs() > 1e-4
    doc_indices = COLLECTION.mentions.doc_index.to_numpy()
    is_cross_document = doc_indices[scores.first_mention_index] != doc_indices[scores.second_mention_index]
    assert is_changed.tolist() == is_cross_document.tolist()


@pytest.mark.parametrize("column", ["lca_embedding", "lca_edu_count", "path", *LCA_DISTANCE_COLUMNS])
def test_each_tree_feature_changes_scores(encoder_and_model, scores, column):
    tree_features = TREE_FEATURES.assign(**{column: OTHER_TREE_FEATURES[column]})
    other_scores = predict(*encoder_and_model, tree_features=tree_features)
    assert (scores.logit - other_scores.logit).abs().max() > 1e-3


def test_use_trees_false_ignores_tree_features(encoder):
    model = train(encoder, use_trees=False)
    pd.testing.assert_frame_equal(predict(encoder, model), predict(encoder, model, tree_features=OTHER_TREE_FEATURES))


@pytest.mark.parametrize("weight_name", ["event_type_loss_weight", "entity_loss_weight"])
def test_each_auxiliary_loss_updates_adapter(encoder, weight_name):
    model_without_loss = train(encoder, **{weight_name: 0})
    model_with_loss = train(encoder, **{weight_name: 1})
    assert not has_equal_weights(model_without_loss.adapter, model_with_loss.adapter)


def test_interrupted_training_resumes_to_same_weights(encoder, tmp_path):
    step_counts = []

    class InterruptingCheckpoint(Checkpoint):
        def save_if_due(self, step_count, *state):
            super().save_if_due(step_count, *state)
            step_counts.append(step_count)
            if step_counts == [1, 2]:
                raise KeyboardInterrupt

    path = tmp_path / "checkpoint"
    config_changes = {"epochs": 4, "token_mask_probability": 0.1}
    with pytest.raises(KeyboardInterrupt):
        train(encoder, InterruptingCheckpoint(path, "key", interval_seconds=0), **config_changes)
    expected_model = train(encoder, **config_changes)
    resumed_model = train(encoder, InterruptingCheckpoint(path, "key"), **config_changes)
    restarted_model = train(encoder, InterruptingCheckpoint(path, "other key"), **config_changes)
    assert has_equal_weights(resumed_model, expected_model)
    assert has_equal_weights(restarted_model, expected_model)
    assert step_counts == [1, 2, 3, 4, 1, 2, 3, 4]
