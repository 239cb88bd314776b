import numpy as np
import pytest
import torch

from cdecr.data.collection import Collection
from cdecr.models.coherence.rgcn import CoherenceModel, NodeFeatures
from cdecr.models.coherence.training import compute_ranking_accuracy, sample_batches, train_coherence_model
from tests.helpers import make_config, make_document


@pytest.mark.parametrize(("instances", "allows_no_event"), [("event-related", False), ("all", True)])
def test_positive_and_negative_share_sub_order(instances, allows_no_event):
    texts = ["It [rained]. " + "So it goes. " * 8, "It [snowed]. That is all."]
    collection = Collection.from_documents(make_document(text, str(index)) for index, text in enumerate(texts))
    config = make_config("coherence", order_length=4, instances=instances)

    batches = list(sample_batches(collection, config, np.random.default_rng(0)))

    assert [batch.positives.shape[1] for batch in batches] == [2, 3, 4]
    pairs = [pair for batch in batches for pair in zip(batch.positives, batch.negatives, strict=True)]
    for positive, negative in pairs:
        assert (np.diff(positive) == 1).all()
        assert np.flatnonzero(positive != negative).tolist() in ([0], [len(positive) - 1])
        assert len({*positive, *negative}) == len(positive) + 1
        assert collection.sentences.doc_index[[*positive, *negative]].nunique() == 1
    has_event = [collection.is_event_sentence[[*positive, *negative]].any() for positive, negative in pairs]
    assert all(has_event) != allows_no_event


def test_model_outperforms_cosine_on_orthogonal_embeddings(tmp_path):
    documents = [make_document("It [ran]. " * 5 + f"In {index} ways.", str(index)) for index in range(10)]
    collection = Collection.from_documents(documents)
    node_features = NodeFeatures(torch.eye(6).repeat(10, 1), torch.zeros(10, 6), torch.ones(60, dtype=torch.bool))
    config = make_config("coherence", epochs=40, learning_rate=0.01, dropout=0)
    path = tmp_path / "coherence.safetensors"
    train_coherence_model(collection, node_features, config).save(path)
    accuracy = compute_ranking_accuracy(collection, node_features, CoherenceModel.load(path), config)
    assert accuracy["model"] > 95
    assert accuracy["cosine"] < 60
