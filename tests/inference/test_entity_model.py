import shutil

import pytest

from cdecr import Resolver
from cdecr.errors import ModelError
from cdecr.inference import resolver as resolver_module
from cdecr.inference.entity_model import PRETRAINED_ENTITY_DIRECTORY, read_entity_model, write_entity_model
from cdecr.models.entities.ranker.model import MentionRanker
from tests.helpers import make_config
from tests.inference.conftest import SMALL_MODELS


def test_pretrained_model_is_small():
    assert sum(path.stat().st_size for path in PRETRAINED_ENTITY_DIRECTORY.iterdir()) < 15_000_000


@pytest.mark.parametrize("argument_name", ["entity_model", "model"])
def test_corrupt_ranker_is_rejected(small_resolver, tmp_path, monkeypatch, argument_name):
    monkeypatch.setattr(resolver_module, "read_event_model", lambda *_: small_resolver.model)
    directory = shutil.copytree(PRETRAINED_ENTITY_DIRECTORY, tmp_path / "model")
    (directory / "ranker.safetensors").write_bytes(b"")
    with pytest.raises(ModelError, match=r"ranker\.safetensors is corrupt"):
        Resolver.load(**{argument_name: directory})


@pytest.mark.parametrize(
    ("trees", "expected_names"), [("predicted", {"ranker", "segmenter", "parser"}), ("none", {"ranker"})]
)
def test_parser_is_stored_only_for_ranker_with_trees(small_resolver, tmp_path, trees, expected_names):
    _, segmenter, parser = small_resolver.entity_model.discourse_modules
    ranker_config = make_config("ranker", trees=trees, projection_size=8, lstm_hidden_size=4, ensemble_size=1)
    modules = {"ranker": MentionRanker(16, 12, ranker_config.model_dump()), "segmenter": segmenter, "parser": parser}
    weight_paths = {name: tmp_path / f"{name}.safetensors" for name in modules}
    for name, module in modules.items():
        module.save(weight_paths[name])
    settings = small_resolver.entity_model.settings

    write_entity_model(tmp_path / "model", weight_paths, settings)

    assert {path.stem for path in (tmp_path / "model").glob("*.safetensors")} == expected_names
    model = read_entity_model(tmp_path / "model")
    assert model.settings == settings
    assert (model.discourse_modules is None) == (trees == "none")


def test_device_applies_to_event_and_entity_models():
    resolver = Resolver.load(SMALL_MODELS / "model", entity_model=SMALL_MODELS / "entity_model", device="cpu")
    assert resolver.model.encoder.config.device == "cpu"
    assert resolver.entity_model.encoder.config.device == "cpu"
