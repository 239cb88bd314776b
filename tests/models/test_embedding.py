from dataclasses import replace

import pytest
import torch

from cdecr.data.collection import Collection
from cdecr.errors import ModelError
from cdecr.models import embedding
from cdecr.models.discourse.segmenter import Segmenter
from cdecr.models.embedder import SENTENCE, Embedder, compute_frozen_states
from cdecr.models.embedding import embed_collection
from cdecr.models.events.mention_encoder.model import MentionEncoder
from cdecr.models.state_regression import StateRegressor
from cdecr.models.trigger_detection import TriggerDetector
from cdecr.nn.layers import stack_vectors
from cdecr.nn.lora import select_lora_layers
from tests.helpers import make_config, make_document


def make_embedder(encoder):
    return Embedder(encoder, Segmenter(16, 8, 0).eval(), make_config("embeddings"))


@pytest.mark.parametrize("model_type", ["roberta", "longformer"])
def test_embed_sentence_longer_than_encoder_limit(make_tiny_encoder, model_type):
    document = make_document("The ferry [sank] " * 300 + "at last. Crews [came].")
    embedded = embed_collection(Collection.from_documents([document]), make_embedder(make_tiny_encoder(model_type, 66)))
    trigger_embeddings = stack_vectors(embedded.trigger_embeddings.to_frame().embedding)
    assert trigger_embeddings.shape == (301, 32)
    assert trigger_embeddings.isfinite().all()
    edu_texts = [document.text[edu.start : edu.end] for edu in embedded.edus.frame.itertuples()]
    assert " ".join(edu_texts).replace(" .", ".").split() == document.text.split()


def test_embeddings_are_independent_of_part_size(dev_collection, make_tiny_encoder, monkeypatch):
    collection, _ = dev_collection
    embedder = make_embedder(make_tiny_encoder())
    expected = embed_collection(collection, embedder)
    monkeypatch.setattr(embedding, "PART_CHARACTERS", 300)
    actual = embed_collection(collection, embedder)
    assert actual.edus.frame.equals(expected.edus.frame)
    for table_name in ("sentence_embeddings", "trigger_embeddings", "edus"):
        actual_embeddings = stack_vectors(getattr(actual, table_name).to_frame().embedding)
        expected_embeddings = stack_vectors(getattr(expected, table_name).to_frame().embedding)
        torch.testing.assert_close(actual_embeddings, expected_embeddings, atol=0.01, rtol=0)


def test_state_regressor_replaces_frozen_passes_on_raw_text_only(make_tiny_encoder, monkeypatch):
    encoder = make_tiny_encoder()
    top_layer, shapes = select_lora_layers(encoder, (0.25, 0.75))
    mention_encoder = MentionEncoder(16, top_layer, shapes, 2, 8, 64, 0).eval()
    regressor = StateRegressor(16, 4)
    regressor.biases[SENTENCE] = 100
    detector = TriggerDetector(16, 8, 0).eval()
    embedder = replace(
        make_embedder(encoder), trigger_detector=detector, mention_encoder=mention_encoder, state_regressor=regressor
    )
    frozen_doc_ids = []

    def record_frozen_pass(encoder, tokens, config):
        frozen_doc_ids.extend(tokens.collection.documents.doc_id)
        return compute_frozen_states(encoder, tokens, config)

    monkeypatch.setattr("cdecr.models.embedder.compute_frozen_states", record_frozen_pass)
    collection = Collection.from_documents([make_document("It [sank].", "given"), make_document("Crews came.", "raw")])
    embeddings = embed_collection(collection, embedder, {"raw"}).sentence_embeddings.vectors[:, :]
    assert frozen_doc_ids == ["given"]
    assert (embeddings.mean(1) > 90).tolist() == (collection.documents.doc_id == "raw").tolist()


def test_detection_without_trigger_detector_raises(make_tiny_encoder):
    collection = Collection.from_documents([make_document("It [sank].", "a"), make_document("Crews came.", "b")])
    embedder = make_embedder(make_tiny_encoder())
    with pytest.raises(ModelError, match=r"no trigger detector.*\"mentions\".*'b'.*trigger_detector\.enabled"):
        embed_collection(collection, embedder, unannotated_doc_ids={"b"})
    embedded = embed_collection(collection, embedder, unannotated_doc_ids={"absent"})
    assert embedded.collection.mentions.text.tolist() == ["sank"]
