import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from cdecr.errors import ModelError
from cdecr.nn.sequence_tagger import DilatedCnnTagger
from cdecr.nn.serialization import METADATA_KEY, SerializableModule


class OtherModel(SerializableModule):
    pass


def read_metadata(path):
    with safe_open(path, "pt") as file:
        return file.metadata()


def read_weights(path):
    return {name: weight.clone() for name, weight in load_file(path).items()}


@pytest.fixture
def model():
    return DilatedCnnTagger(input_size=3, hidden_size=4, dropout=0.0)


@pytest.fixture
def path(model, tmp_path):
    path = tmp_path / "model.safetensors"
    model.save(path)
    return path


def test_loaded_model_equals_saved_model(model, path):
    loaded_model = DilatedCnnTagger.load(path)
    assert loaded_model.arguments == model.arguments
    torch.testing.assert_close(loaded_model.state_dict(), model.state_dict(), atol=0, rtol=0)


def test_load_rejects_missing_weight(path):
    weights = read_weights(path)
    del weights["standardize.mean"]
    save_file(weights, path, read_metadata(path))
    with pytest.raises(ModelError, match=r"Missing key.*standardize.mean"):
        DilatedCnnTagger.load(path)


def test_load_rejects_other_class(path):
    with pytest.raises(ModelError, match="holds a DilatedCnnTagger"):
        OtherModel.load(path)


def test_load_rejects_unknown_version(path):
    header = json.loads(read_metadata(path)[METADATA_KEY]) | {"version": 99}
    save_file(read_weights(path), path, {METADATA_KEY: json.dumps(header)})
    with pytest.raises(ModelError, match="format version 99"):
        DilatedCnnTagger.load(path)


def test_load_rejects_truncated_file(path):
    path.write_bytes(path.read_bytes()[:-4])
    with pytest.raises(ModelError, match="Train it again"):
        DilatedCnnTagger.load(path)
