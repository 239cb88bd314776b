"""Loading BERT and RoBERTa without transformers. test_encoder.py compares the forward passes."""

import json
from pathlib import Path

import pytest
import transformers
from safetensors.torch import load_file, save_file

from cdecr.errors import ModelError
from cdecr.nn import fingerprint, pretrained
from cdecr.nn.bert import BertModel
from cdecr.nn.encoder import TransformerEncoder
from cdecr.nn.lora import select_lora_layers
from cdecr.nn.tokenizer import EncoderTokenizer


@pytest.mark.parametrize("model_type", ["bert", "roberta", "xlm-roberta"])
def test_fingerprint_and_module_names_match_transformers(make_tiny_encoder, monkeypatch, model_type):
    encoder = make_tiny_encoder(model_type)
    monkeypatch.setattr(pretrained, "read_bert_config", lambda _: None)
    reference = TransformerEncoder(encoder.config)
    assert isinstance(encoder.model, BertModel)
    assert isinstance(reference.model, transformers.PreTrainedModel)
    assert encoder.fingerprint.weights_hash == reference.fingerprint.weights_hash
    assert encoder.fingerprint.config.items() <= reference.fingerprint.config.items()
    shapes, expected_shapes = (select_lora_layers(model, (0, 1))[1] for model in (encoder, reference))
    assert list(shapes.items()) == list(expected_shapes.items())


def test_loading_does_not_use_transformers(make_tiny_encoder, monkeypatch):
    encoder = make_tiny_encoder()
    monkeypatch.setattr(pretrained, "transformers", None)
    monkeypatch.setattr(fingerprint, "transformers", None)
    assert TransformerEncoder(encoder.config).fingerprint == encoder.fingerprint


def test_tokenizer_from_transformers_keeps_bert_model(make_tiny_encoder, monkeypatch):
    encoder = make_tiny_encoder()
    monkeypatch.setattr(EncoderTokenizer, "from_directory", lambda *_: None)
    other_encoder = TransformerEncoder(encoder.config)
    assert isinstance(other_encoder.model, BertModel)
    assert other_encoder.fingerprint == encoder.fingerprint


def test_legacy_weight_names_load(make_tiny_encoder):
    encoder = make_tiny_encoder("bert")
    expected = encoder.fingerprint
    path = Path(encoder.config.name, "model.safetensors")
    weights = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight.clone()
        for name, weight in load_file(path).items()
    }
    save_file(weights, path)
    assert TransformerEncoder(encoder.config).fingerprint == expected


def test_shape_mismatch_raises_model_error(make_tiny_encoder):
    config = make_tiny_encoder().config
    path = Path(config.name, "config.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"intermediate_size": 8}))
    with pytest.raises(ModelError, match=r"intermediate.dense.weight has the shape \[32, 16\].*\[8, 16\]"):
        TransformerEncoder(config)
