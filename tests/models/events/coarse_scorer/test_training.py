import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cdecr.data import parquet, schemas
from cdecr.errors import InputError, ModelError
from cdecr.models.events.candidates import similarity_features
from cdecr.models.events.coarse_scorer.model import CoarseScorer, predict_coarse_scores, predict_generic_mentions
from cdecr.models.events.coarse_scorer.training import train_coarse_scorer
from tests.helpers import make_config
from tests.models.events.helpers import extract_all_pair_features, make_trigger_embeddings


@pytest.fixture(scope="module")
def features(dev_collection):
    return extract_all_pair_features(dev_collection[0])


@pytest.fixture(scope="module")
def embeddings(dev_collection):
    return make_trigger_embeddings(dev_collection[0])


@pytest.fixture(scope="module")
def gold_clusters(dev_collection):
    return dev_collection[1]


@pytest.fixture
def train_and_reload(gold_clusters, tmp_path):
    def train(features, embeddings, is_generic=None, **config_changes):
        if is_generic is None:
            is_generic = np.zeros(len(gold_clusters), bool)
        config = make_config("coarse_scorer", **config_changes)
        train_coarse_scorer(features, embeddings, gold_clusters, is_generic, config).save(tmp_path / "model")
        return CoarseScorer.load(tmp_path / "model")

    return train


@pytest.mark.parametrize("projection_size", [0, 4])
def test_fits_training_set(features, embeddings, gold_clusters, train_and_reload, projection_size):
    assert np.isfinite(features).all(axis=None)
    model = train_and_reload(features, embeddings, gold_clusters == 0, epochs=100, projection_size=projection_size)
    scores = predict_coarse_scores([features[:9], features[9:]], embeddings, model)
    targets = gold_clusters[scores.first_mention_index] == gold_clusters[scores.second_mention_index]
    assert roc_auc_score(targets, scores.logit) > 0.99


def test_training_without_coreferent_pairs_raises(features, embeddings):
    singleton_clusters = np.arange(len(embeddings))
    is_generic = np.zeros(len(embeddings), bool)
    with pytest.raises(InputError, match="needs both coreferent and non-coreferent candidate pairs"):
        train_coarse_scorer(features, embeddings, singleton_clusters, is_generic, make_config("coarse_scorer"))


@pytest.mark.parametrize("generic_fraction", [0, 0.3])
def test_predicts_generic_mentions(features, embeddings, train_and_reload, generic_fraction):
    is_generic = np.arange(len(embeddings)) < generic_fraction * len(embeddings)
    shifted_embeddings = pd.DataFrame({"embedding": list(np.stack(embeddings.embedding) + 9 * is_generic[:, None])})
    model = train_and_reload(features, shifted_embeddings, is_generic)
    predicted = predict_generic_mentions(shifted_embeddings, model)
    assert predicted.mention_index.tolist() == np.flatnonzero(is_generic).tolist()


def test_new_feature_is_stored_and_trained_on(dev_collection, embeddings, train_and_reload, monkeypatch, tmp_path):
    compute_trigger_features = similarity_features._compute_trigger_features

    def compute_extended_features(representations, first, second):
        yield from compute_trigger_features(representations, first, second)
        yield "mention_distance", second - first

    monkeypatch.setattr(similarity_features, "_compute_trigger_features", compute_extended_features)
    path = tmp_path / "pair_features.parquet"
    parquet.write_table(extract_all_pair_features(dev_collection[0]), schemas.PAIR_FEATURES, path, split="train")
    features = parquet.read_table(schemas.PAIR_FEATURES, path)
    model = train_and_reload(features, embeddings)
    assert model.feature_names[-1] == "mention_distance"
    scores = predict_coarse_scores([features], embeddings, model)
    changed_scores = predict_coarse_scores([features.assign(mention_distance=np.float32(0))], embeddings, model)
    assert not np.allclose(scores.logit, changed_scores.logit)


def test_stored_scorer_selects_features_by_name(features, embeddings, train_and_reload):
    model = train_and_reload(features, embeddings)
    reordered_features = features.assign(unused_feature=np.nan).iloc[:, ::-1]
    pd.testing.assert_frame_equal(
        predict_coarse_scores([reordered_features], embeddings, model),
        predict_coarse_scores([features], embeddings, model),
    )
    with pytest.raises(ModelError, match=r"lacks: day_distance, same_lemma\. Train it again"):
        predict_coarse_scores([features.drop(columns=["same_lemma", "day_distance"])], embeddings, model)
    assert predict_coarse_scores([schemas.PAIR_FEATURES.build_frame()], embeddings, model).empty
