"""Which stages a change reruns: those whose fingerprint differs."""

import shutil
from pathlib import Path

import pytest

from cdecr.errors import ConfigError
from stages import configure
from tests.stages.helpers import copy_project, replace_text, set_params

ENTITY_LINKING_STAGES = {"train_entity_linker", "score_entity_links", "score_event_arguments"}


def read_fingerprints():
    configure.main("fixture")
    return {path.stem: path.read_text() for path in Path("data/runs/fixture/config").iterdir() if path.stem != "params"}


def find_changed_stages(previous):
    return {name for name, fingerprint in read_fingerprints().items() if fingerprint != previous[name]}


@pytest.fixture(scope="module")
def configured_project(tmp_path_factory):
    directory = copy_project(tmp_path_factory.mktemp("configured"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        return directory, read_fingerprints()


@pytest.fixture
def fingerprints(configured_project, tmp_path, monkeypatch):
    """The fingerprints of an unchanged copy of the project, which is the working directory."""
    directory, fingerprints = configured_project
    monkeypatch.chdir(shutil.copytree(directory, tmp_path / "project", ignore=shutil.ignore_patterns("__pycache__")))
    return fingerprints


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"encoder.device": "cpu", "scheduler": "tcp://127.0.0.1:1", "corpora.ecb.coherence.epochs": 2}, set()),
        ({"cross_encoder.learning_rate": 0.5}, {"train_cross_encoder"}),
        ({"mention_encoder.dropout": 0.5}, {"train_mention_encoder"}),
        ({"mention_encoder.holdout_fraction": 0.5}, {"ingest_events", "train_mention_encoder"}),
        (
            {"corpora.fixture.subtopics.threshold": 0.9},
            {"cluster_subtopics", "run_lemma_baseline", "export_event_model", *ENTITY_LINKING_STAGES},
        ),
    ],
)
def test_param_reruns_its_readers(fingerprints, values, expected):
    set_params(Path(), values)
    assert find_changed_stages(fingerprints) == expected


def test_comments_and_docstrings_rerun_nothing(fingerprints):
    for path in [*Path("cdecr").rglob("*.py"), *Path("stages").rglob("*.py")]:
        replace_text(path, '"""', '# A comment.\n"""More words. ')
    assert find_changed_stages(fingerprints) == set()


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (
            "models/bridges/selection.py",
            "def select_bridges(",
            "@cache\ndef select_bridges(",
            {"select_bridge_sentences"},
        ),
        (
            "algorithms/agglomerative.py",
            "def compute_best_first",
            "@cache\ndef compute_best_first",
            {"cluster_events", "cache_embeddings", "train_entity_ranker", *ENTITY_LINKING_STAGES},
        ),
        (
            "data/schemas.py",
            '"pair_features"',
            '"features"',
            {"extract_pair_features", "train_coarse_scorer", "train_entity_linker"},
        ),
        (
            "models/events/candidates/pair_features.py",
            "def extract_",
            "@cache\ndef extract_",
            {"extract_pair_features"},
        ),
    ],
)
def test_code_change_reruns_its_users(fingerprints, path, old, new, expected):
    replace_text(Path("cdecr", path), old, new)
    assert find_changed_stages(fingerprints) == expected


def test_source_change_reruns_ingestion(fingerprints):
    source = shutil.copytree("data/corpora/fixture/events", Path("data/corpora/other"))
    set_params(Path(), {"corpora.fixture.source": str(source)})
    assert find_changed_stages(fingerprints) == {"ingest_events"}
    fingerprints = read_fingerprints()
    replace_text(source / "test.jsonl", "doc", "document")
    assert find_changed_stages(fingerprints) == {"ingest_events"}


def test_local_encoder_change_reruns_its_readers(fingerprints):
    weights_path = Path("encoders/mine/model.safetensors")
    weights_path.parent.mkdir(parents=True)
    weights_path.write_text("weights")
    set_params(Path(), {f"corpora.{name}.encoder.name": "encoders/mine" for name in ("fixture", "fixture-trees")})
    with pytest.raises(
        ConfigError, match=r"encoder\.name of fixture reads encoders/mine.*Add that path to local_paths"
    ):
        read_fingerprints()
    set_params(Path(), {"local_paths.encoders": "encoders"})
    fingerprints = read_fingerprints()
    weights_path.write_text("other weights")
    changed = find_changed_stages(fingerprints)
    assert {"cache_embeddings", "train_cross_encoder", "export_event_model"} <= changed
    assert "cluster_subtopics" not in changed


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"treebank": "gum"}, "needs the treebank fixture-trees. Set treebank=fixture-trees"),
        ({"entity_corpus": "fixture"}, "entity_corpus is fixture; expected a corpus of entities"),
        ({"entity_treebank": "fixture"}, "entity_treebank is fixture, whose format jsonl has no trees"),
        ({"corpora.fixture.source": "nowhere"}, "corpora.fixture.source, nowhere, does not exist"),
    ],
)
def test_invalid_selection_is_refused(fingerprints, values, message):
    set_params(Path(), values)
    with pytest.raises(ConfigError, match=message):
        read_fingerprints()
