import json
import math
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from cdecr import Resolver
from cdecr.errors import ModelError
from cdecr.inference import model_directory
from cdecr.inference.event_model import OPTIONAL_WEIGHTS, REQUIRED_WEIGHTS, read_event_model, write_event_model
from cdecr.inference.model_directory import PRETRAINED_DIRECTORY
from cdecr.io.input_file import InputOptions
from cdecr.io.readers import read_inputs
from cdecr.migrations import FORMAT_VERSION
from tests.helpers import EXAMPLES


@pytest.fixture
def pretrained_copy(tmp_path):
    return shutil.copytree(PRETRAINED_DIRECTORY, tmp_path / "model", ignore=shutil.ignore_patterns("entities", "small"))


@pytest.fixture
def export_small_model(small_resolver, tmp_path):
    """Return a function that exports the small model with some changed settings, and returns its directory."""
    model = small_resolver.model

    def export_model(weight_names=(*REQUIRED_WEIGHTS, "trigger_detector"), clustering=model.clustering, **changes):
        weight_paths = {name: tmp_path / f"{name}.safetensors" for name in weight_names}
        for name, path in weight_paths.items():
            getattr(model, name).save(path)
        write_event_model(tmp_path / "model", weight_paths, model.settings.model_copy(update=changes), clustering)
        return tmp_path / "model"

    return export_model


@pytest.fixture
def loaded_encoder_names(monkeypatch):
    """The name of each encoder that is loaded."""
    names = []
    encoder_class = model_directory.TransformerEncoder

    def load_encoder(config, *arguments):
        names.append(config.name)
        return encoder_class(config, *arguments)

    monkeypatch.setattr(model_directory, "TransformerEncoder", load_encoder)
    return names


@pytest.mark.parametrize("model_name", [".", "small"])
def test_pretrained_model_is_small_and_float16(model_name):
    assert sum(path.stat().st_size for path in PRETRAINED_DIRECTORY.rglob("*.*")) < 50_000_000
    suffixes = {path.suffix for path in PRETRAINED_DIRECTORY.rglob("*") if path.is_file()}
    assert suffixes == {".safetensors", ".json", ".md"}
    for name in (*REQUIRED_WEIGHTS, *OPTIONAL_WEIGHTS):
        weights = load_file(PRETRAINED_DIRECTORY / model_name / f"{name}.safetensors")
        assert {tensor.dtype for tensor in weights.values()} == {torch.float16}


def test_fast_preset_loads_small_model():
    resolver = Resolver.load(preset="fast", cache=False)
    assert resolver.model.encoder.config.name == "sentence-transformers/all-MiniLM-L6-v2"
    result = resolver.resolve(read_inputs([EXAMPLES], InputOptions()))
    assert result.events.documents.max() >= 3


def test_fast_preset_loads_default_model_for_input_mentions(loaded_encoder_names):
    resolver = Resolver.load(preset="fast", cache=False)
    resolver.resolve(["A fire closed the mill."])
    assert loaded_encoder_names == ["sentence-transformers/all-MiniLM-L6-v2"]
    for _ in range(2):
        resolver.resolve([{"id": "a", "text": "It burned.", "mentions": [{"id": "m", "start": 3, "end": 9}]}])
    assert loaded_encoder_names[1:] == ["FacebookAI/roberta-base"]


def test_fast_preset_accepts_copy_of_default_encoder():
    model = Resolver.load(preset="fast", encoder="FacebookAI/roberta-base", cache=False).model
    assert model.settings.encoder.name == "FacebookAI/roberta-base"


@pytest.mark.parametrize("file_name", ["model.json", "small/model.json", "entities/entities.json"])
def test_pretrained_models_have_current_format(file_name):
    assert json.loads((PRETRAINED_DIRECTORY / file_name).read_bytes())["format_version"] == FORMAT_VERSION


def test_write_and_read_round_trip(small_resolver, export_small_model, loaded_encoder_names):
    settings = small_resolver.model.settings
    candidates = settings.candidates.model_copy(update={"min_retrieval_score": -math.inf})
    clustering = small_resolver.model.clustering.model_copy(update={"subtopic_penalty": math.inf})
    changes = {"candidates": candidates, "cross_encoder_backbone": settings.encoder.name}
    directory = export_small_model(clustering=clustering, **changes)
    assert loaded_encoder_names == [settings.encoder.name]
    model = read_event_model(directory)
    assert model.settings == settings.model_copy(update=changes)
    assert model.clustering == clustering
    assert model.cross_encoder_backbone is model.encoder


def test_separate_backbone_is_loaded_and_verified(export_small_model, make_tiny_encoder):
    backbone_directory = make_tiny_encoder().config.name
    directory = export_small_model(cross_encoder_backbone=backbone_directory)
    model = read_event_model(directory)
    assert (model.encoder.hidden_size, model.cross_encoder_backbone.hidden_size) == (384, 16)
    shutil.copytree(make_tiny_encoder("bert").config.name, backbone_directory, dirs_exist_ok=True)
    with pytest.raises(ModelError, match="is not the encoder that"):
        read_event_model(directory)


def test_model_without_trigger_detector_needs_input_mentions(export_small_model):
    resolver = Resolver.load(export_small_model(REQUIRED_WEIGHTS), cache=False)
    text = "A fire closed the mill."
    result = resolver.resolve([{"text": text, "mentions": [{"id": "m", "start": 2, "end": 6}]}])
    assert result.mentions.text.tolist() == ["fire"]
    with pytest.raises(ModelError, match="trigger detector"):
        resolver.resolve([text])


def test_summary_bridges_are_exported_but_not_loaded(small_resolver, export_small_model):
    bridges = small_resolver.model.settings.bridges.model_copy(update={"selection_method": "summary"})
    directory = export_small_model(bridges=bridges)
    with pytest.raises(ModelError, match=r"bridges\.selection_method 'summary'"):
        Resolver.load(directory)


@pytest.mark.parametrize("file_name", ["model.json", "clustering.json", "cross_encoder.safetensors"])
def test_error_names_truncated_or_missing_file(pretrained_copy, file_name):
    path = pretrained_copy / file_name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ModelError, match=f"{file_name}(: Invalid JSON| is corrupt)"):
        read_event_model(pretrained_copy)
    path.unlink()
    with pytest.raises(ModelError, match=f"{file_name}: No such file"):
        read_event_model(pretrained_copy)


def test_missing_tensor_is_rejected(pretrained_copy):
    path = pretrained_copy / "coarse_scorer.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
    weights.popitem()
    save_file(weights, path)
    with pytest.raises(ModelError, match=r"coarse_scorer\.safetensors is corrupt"):
        read_event_model(pretrained_copy)


def test_newer_format_version_is_rejected(tmp_path):
    (tmp_path / "model.json").write_text('{"format_version": 3}')
    with pytest.raises(ModelError, match="has format version 3, and this cdecr reads versions up to 2"):
        read_event_model(tmp_path)


def test_different_encoder_is_rejected(make_tiny_encoder):
    with pytest.raises(ModelError, match="is not the encoder that"):
        read_event_model(PRETRAINED_DIRECTORY, make_tiny_encoder().config.name)


def test_manifest_records_revision(small_resolver, export_small_model):
    manifest = json.loads((export_small_model() / "model.json").read_bytes())
    [fingerprint] = manifest["encoder_fingerprints"].values()
    assert fingerprint["revision"] == small_resolver.model.encoder.revision
    assert len(fingerprint["revision"]) == 40


def test_encoder_with_changed_config_is_rejected(export_small_model, make_tiny_encoder):
    backbone_directory = make_tiny_encoder().config.name
    directory = export_small_model(cross_encoder_backbone=backbone_directory)
    config_path = Path(backbone_directory, "config.json")
    config_path.write_text(json.dumps(json.loads(config_path.read_text()) | {"hidden_act": "relu"}))
    with pytest.raises(ModelError, match="its hidden_act is 'relu' instead of 'gelu'"):
        read_event_model(directory)
