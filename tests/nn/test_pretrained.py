from pathlib import Path

import pytest
from safetensors.torch import load_file, save_file

from cdecr.errors import ModelError
from cdecr.nn.pretrained import load_pretrained
from tests.helpers import make_config


@pytest.fixture
def config(make_tiny_encoder):
    return make_tiny_encoder().config


def test_model_is_frozen(config):
    model = load_pretrained(config.name, config, "encoder").model
    assert not model.training
    assert not any(parameter.requires_grad for parameter in model.parameters())


def test_missing_weight_raises_model_error(config):
    path = Path(config.name, "model.safetensors")
    save_file({name: weight.clone() for name, weight in load_file(path).items() if "layer.1.output" not in name}, path)
    with pytest.raises(ModelError, match=r"lacks the weight encoder.layer.1.output"):
        load_pretrained(config.name, config, "encoder")


def test_missing_vocabulary_raises_model_error(config):
    for path in Path(config.name).glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ModelError, match="vocabulary is missing"):
        load_pretrained(config.name, config, "encoder")


def test_ner_task_rejects_model_without_classifier(config):
    with pytest.raises(ModelError, match="not trained to tag named entities"):
        load_pretrained(config.name, config, "ner")


def test_empty_directory_raises_model_error(tmp_path):
    with pytest.raises(ModelError, match=r"set encoder.name or --encoder to a directory"):
        load_pretrained(str(tmp_path), make_config("encoder"), "encoder")
