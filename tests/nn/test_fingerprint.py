import json
import pickle
import shutil

import pytest

from cdecr.errors import ModelError
from cdecr.nn.encoder import TransformerEncoder


@pytest.fixture(scope="module")
def encoder(make_tiny_encoder):
    return make_tiny_encoder()


def load_changed_copy(encoder, directory, file_name, changes):
    shutil.copytree(encoder.config.name, directory, dirs_exist_ok=True)
    path = directory / file_name
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return TransformerEncoder(encoder.config.model_copy(update={"name": str(directory)}))


def describe_difference(expected_encoder, actual_encoder):
    return expected_encoder.compute_fingerprint().describe_difference(actual_encoder.compute_fingerprint())


def test_fingerprint_depends_on_weights_but_not_precision(encoder, make_tiny_encoder):
    other_encoder = make_tiny_encoder(precision="bfloat16")
    assert encoder.compute_fingerprint() == other_encoder.compute_fingerprint()
    next(other_encoder.blocks.parameters()).add_(0.01)
    assert describe_difference(encoder, other_encoder) == "its weights or its vocabulary differ"


@pytest.mark.parametrize(
    ("file_name", "changes", "expected_key"),
    [
        ("config.json", {"layer_norm_eps": 0.1}, "layer_norm_eps"),
        ("config.json", {"num_attention_heads": 4}, "num_attention_heads"),
        ("config.json", {"is_decoder": True}, "is_decoder"),
        ("config.json", {"pad_token_id": 0}, "pad_token_id"),
        ("tokenizer_config.json", {"model_max_length": 64}, "max_tokens"),
        ("tokenizer.json", {"normalizer": {"type": "Lowercase"}}, "tokenized_sample"),
    ],
)
def test_config_that_changes_output_is_a_difference(encoder, tmp_path, file_name, changes, expected_key):
    changed_encoder = load_changed_copy(encoder, tmp_path, file_name, changes)
    assert describe_difference(encoder, changed_encoder).startswith(f"its {expected_key} is ")


def test_other_config_is_no_difference(encoder, tmp_path):
    changes = {"hidden_dropout_prob": 0.5, "architectures": ["Other"], "transformers_version": "4.0", "new_key": 1}
    changed_encoder = load_changed_copy(encoder, tmp_path, "config.json", changes)
    assert describe_difference(encoder, changed_encoder) is None
    assert describe_difference(changed_encoder, encoder) is None


def test_worker_verifies_its_encoder(encoder, tmp_path):
    assert describe_difference(encoder, pickle.loads(pickle.dumps(encoder))) is None
    pickled_encoder = pickle.dumps(load_changed_copy(encoder, tmp_path, "config.json", {}))
    load_changed_copy(encoder, tmp_path, "config.json", {"hidden_act": "relu"})
    with pytest.raises(ModelError, match=r"A worker has another .*hidden_act"):
        pickle.loads(pickled_encoder)
