"""The conversions that the files in tests/released do not reach, and the errors for malformed input."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest

from cdecr import migrations
from cdecr.data import schemas
from cdecr.errors import ModelError
from cdecr.inference.event_model import EventSettings, read_event_model
from cdecr.inference.model_directory import PRETRAINED_DIRECTORY
from cdecr.models.events.coarse_scorer.model import CoarseScorer
from tests.helpers import ROOT

VERSION_1_MODEL = ROOT / "tests" / "released" / "version-1" / "model"


@pytest.fixture
def manifest():
    """The model.json of release 0.2.0, which has the fewest keys."""
    return json.loads((VERSION_1_MODEL / "model.json").read_bytes())


def make_version_1_table(table_name, **columns):
    return pa.table(columns, metadata={"cdecr.table": table_name, "cdecr.version": "1"})


def migrate_settings(manifest):
    return EventSettings.model_validate(migrations.migrate_model_json("model.json", manifest, 1)["settings"])


def test_import_loads_no_heavy_library():
    code = "import sys, cdecr.migrations; print(*{'torch', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == ""


@pytest.mark.parametrize("version", [2, 3])
def test_weights_of_other_versions_are_unchanged(version):
    header = {"model": "Detector", "version": version, "arguments": {"width": 8}}
    assert migrations.migrate_weights(header, {"project.bias": 0}) == (header, {"project.bias": 0})


def test_paper_head_becomes_concatenation():
    header = {"model": "JointScorer", "version": 1, "arguments": {"head": "paper", "trees": False}}
    new_header, _ = migrations.migrate_weights(header, {})
    assert new_header["arguments"] == {"head": "concatenation", "use_trees": False, "use_tree_distances": False}


def test_coarse_scorer_of_first_release_gets_default_arguments():
    arguments = {"features": ["days_apart", "same_lemma"], "width": 4, "dropout": 0}
    header, _ = migrations.migrate_weights({"model": "CheapScorer", "version": 1, "arguments": arguments}, {})
    assert CoarseScorer(**header["arguments"]).arguments == {
        "feature_names": ["day_distance", "same_lemma"],
        "hidden_size": 4,
        "dropout": 0,
        "embedding_size": 0,
        "projection_size": 0,
        "generic_threshold": 1,
    }


def test_generic_classifier_keys_are_renamed():
    arguments = {"features": ["dated"], "width": 4, "dropout": 0, "inputs": 8, "rank": 2, "generic_threshold": 0.3}
    keys = ["generic.standardise.mean", "generic.standardise.scale", "generic.logit.weight", "generic.logit.bias"]
    header = {"model": "CheapScorer", "version": 1, "arguments": arguments}
    new_header, weights = migrations.migrate_weights(header, dict.fromkeys(keys))
    assert len(weights.keys() & CoarseScorer(**new_header["arguments"]).state_dict().keys()) == len(keys)


def test_missing_manifest_keys_get_training_time_defaults(manifest):
    settings = migrate_settings(manifest)
    assert (settings.candidates.scope, settings.candidates.min_logit) == ("topic", -5)
    assert not settings.conflicts.enabled
    assert (settings.bridges.sentence_count, settings.bridges.selection_method) == (2, "coherence")
    assert (settings.bridges.candidate_scope, settings.bridges.max_overlap) == ("topic", 1)
    assert settings.passages.bridge_fraction == 0.125
    assert settings.pair_selection.merge_threshold is None
    assert settings.cross_encoder_backbone is None


def test_later_manifest_keys_are_kept(manifest):
    manifest["settings"]["candidates"] |= {"check_conflicts": True, "min_logit": -5.5, "min_score": "-Infinity"}
    manifest["settings"]["joint"] |= {"encoder": "large", "merge_threshold": 0.8, "budget": "Infinity"}
    manifest["joint_encoder_fingerprint"] = "abc"
    settings = migrate_settings(manifest)
    assert settings.conflicts.enabled
    assert (settings.candidates.min_logit, settings.candidates.min_retrieval_score) == (-5.5, float("-inf"))
    assert (settings.pair_selection.merge_threshold, settings.pair_selection.token_budget_ratio) == (0.8, float("inf"))
    assert settings.cross_encoder_backbone == "large"
    fingerprints = migrations.migrate_model_json("model.json", manifest, 1)["encoder_fingerprints"]
    assert fingerprints == {
        settings.encoder.name: {"revision": None, "weights_hash": manifest["encoder_fingerprint"], "config": {}},
        "large": {"revision": None, "weights_hash": "abc", "config": {}},
    }


def test_default_encoder_gets_revision_of_pretrained_model(manifest):
    [expected] = json.loads((PRETRAINED_DIRECTORY / "model.json").read_bytes())["encoder_fingerprints"].values()
    manifest["encoder_fingerprint"] = expected["weights_hash"]
    [fingerprint] = migrations.migrate_model_json("model.json", manifest, 1)["encoder_fingerprints"].values()
    assert fingerprint["revision"] == expected["revision"] is not None


@pytest.mark.parametrize(
    ("changed_sections", "message"),
    [
        ({"joint": {}}, "the key 'context' is missing"),
        ({"vectors": None}, "is malformed: expected a JSON object"),
        ({"subtopics": {}}, r"settings\.subtopics\.threshold: Field required"),
    ],
)
def test_malformed_manifest_is_rejected(manifest, tmp_path, changed_sections, message):
    manifest["settings"] |= changed_sections
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=rf"model\.json.*{message}"):
        read_event_model(tmp_path)


def test_table_gets_current_columns_and_metadata():
    table = migrations.migrate_any_table(make_version_1_table("cheap_scores", a=[0], b=[1], logit=[0.5]))
    assert table.to_pylist() == [
        {"first_mention_index": 0, "second_mention_index": 1, "logit": 0.5, "embedding_logit": None}
    ]
    assert table.schema.metadata == schemas.COARSE_SCORES.arrow.metadata


def test_stored_column_is_not_replaced_by_default():
    table = make_version_1_table("choice", joint_pair_weight=[3.0], embedding_weight=[0.3])
    assert migrations.migrate_table(table, "clustering_params").to_pylist() == [
        {"cross_encoder_pair_weight": 3.0, "embedding_weight": 0.3, "detected_size_exponent": 0.0}
    ]


@pytest.mark.parametrize("metadata", [None, {"cdecr.version": "2"}, {"cdecr.version": "3"}])
def test_tables_of_other_versions_are_unchanged(metadata):
    table = pa.table({"a": [0]}, metadata=metadata)
    assert migrations.migrate_any_table(table) is table
