"""Models and results that earlier releases wrote in format version 1. These files must never be regenerated.

version-1/ is from release 0.2.0: the fixture's model with narrow layers, and its result on the first six test
documents. 0.5.0/ is from that release: a narrow event model, an entity model that uses trees, and their result on
its input.jsonl, which has input and detected events, entities, tokens and user columns. Both used `--preset full`.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from cdecr import Resolver, read_result, save_result
from cdecr.cli.main import main
from cdecr.data import schemas
from cdecr.data.run_layout import RunLayout
from cdecr.errors import ModelError, TableError
from cdecr.runtime.hashing import compute_file_hash
from tests.helpers import FIXTURE, to_partition

RELEASE_0_2 = Path(__file__).with_name("version-1")
RELEASE_0_5 = Path(__file__).with_name("0.5.0")
INPUTS = {RELEASE_0_2: (FIXTURE / "events" / "test.jsonl", 6), RELEASE_0_5: (RELEASE_0_5 / "input.jsonl", 7)}


def run_cli(*arguments):
    invocation = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert invocation.exit_code == 0, invocation.output
    return invocation.output


def read_records(release):
    path, document_count = INPUTS[release]
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()[:document_count]]


def hash_files(directory):
    return {path.relative_to(directory): compute_file_hash(path) for path in directory.rglob("*") if path.is_file()}


@pytest.fixture(scope="module", params=[RELEASE_0_2, RELEASE_0_5], ids=["0.2.0", "0.5.0"])
def release(request):
    """The directory of one release, whose files no test may change."""
    hashes = hash_files(request.param)
    yield request.param
    assert hash_files(request.param) == hashes


@pytest.fixture(scope="module")
def new_result(release):
    """The result of the stored models on the stored result's input."""
    entity_model = release / "entity_model" if release == RELEASE_0_5 else None
    resolver = Resolver.load(release / "model", entity_model=entity_model, preset="full", cache=False)
    return resolver.resolve(read_records(release))


def test_read_result_returns_every_stored_column(release):
    result = read_result(release / "result")
    paths = sorted((release / "result").glob("*.parquet"))
    assert len(paths) >= 4
    for path in paths:
        stored = pd.read_parquet(path)
        assert len(stored) > 0
        pd.testing.assert_frame_equal(getattr(result, path.stem)[stored.columns], stored)


def test_entities_and_user_columns_are_kept():
    """`doc` and `first` are also names of version 1 that the intermediate tables no longer have."""
    result = read_result(RELEASE_0_5 / "result")
    assert result.documents.columns[-3:].tolist() == ["outlet", "doc", "first"]
    assert result.entities.mentions.sum() == (result.mentions.kind == "entity").sum() == 10


def test_show_prints_every_table(release):
    for path in (release / "result").rglob("*.parquet"):
        assert run_cli("show", path)
    assert "doc28:m1 stole" in run_cli("show", release / "result" / "steps" / "cheap_scores.parquet", "--rows", 0)


def test_explain_prints_stored_scores(release):
    explanation = run_cli("explain", release / "result", "doc28:m1", "doc29:m2")
    assert "Coarse scorer" in explanation
    assert "Cross-encoder" in explanation


def test_convert_writes_every_document(release, tmp_path):
    output = run_cli("convert", release / "result", "--out", tmp_path / "result.conllu")
    assert f"Converted {len(read_records(release))} document(s)" in output


def test_convert_keeps_input_tokens_and_user_columns(tmp_path):
    run_cli("convert", RELEASE_0_5 / "result", "--out", tmp_path / "result.jsonl")
    converted = json.loads((tmp_path / "result.jsonl").read_text(encoding="utf-8").splitlines()[-1])
    expected = read_records(RELEASE_0_5)[-1]
    for key in ("token_spans", "outlet", "doc"):
        assert converted[key] == expected[key]


def test_score_accepts_result(release):
    output = run_cli("score", release / "result", release / "result" / "mentions.csv", "--json")
    assert json.loads(output)["conll"] == 100


def test_models_reproduce_stored_clusters(release, new_result):
    expected = read_result(release / "result").mentions
    span_columns = ["doc_id", "mention_id", "start", "end", "kind"]
    pd.testing.assert_frame_equal(new_result.mentions[span_columns], expected[span_columns])
    assert to_partition(new_result.mentions.cluster_id) == to_partition(expected.cluster_id)
    assert new_result.mentions.confidence.tolist() == pytest.approx(expected.confidence.tolist(), abs=0.01)


@pytest.mark.parametrize(
    "schema", [schemas.COARSE_SCORES, schemas.CROSS_ENCODER_SCORES], ids=lambda schema: schema.name
)
def test_models_reproduce_stored_logits(release, new_result, schema):
    expected = RunLayout(release / "result").read_table(schema, None).set_index(schemas.PAIR_COLUMNS).logit
    logits = new_result.steps[schema.name].set_index(schemas.PAIR_COLUMNS).logit
    assert len(expected) > 0
    assert logits.to_dict() == pytest.approx(expected.to_dict(), abs=0.05)


def test_save_result_replaces_stored_result(release, new_result, tmp_path):
    replaced_directory = shutil.copytree(release / "result", tmp_path / "replaced")
    save_result(new_result, replaced_directory, keep_ids=False)
    save_result(new_result, tmp_path / "new")
    manifest = {Path(".cdecr-result.json"): None}  # it also has the highest ids of the replaced result
    assert hash_files(replaced_directory) | manifest == hash_files(tmp_path / "new") | manifest


@pytest.mark.parametrize(("name", "manifest_name"), [("model", "model.json"), ("entity_model", "entities.json")])
def test_model_of_newer_version_is_rejected(tmp_path, name, manifest_name):
    manifest_path = shutil.copytree(RELEASE_0_5 / name, tmp_path / name) / manifest_name
    manifest_path.write_text(json.dumps(json.loads(manifest_path.read_bytes()) | {"format_version": 3}))
    with pytest.raises(ModelError, match=r"has format version 3.*Update cdecr"):
        Resolver.load(**{"model": RELEASE_0_5 / "model", name: tmp_path / name})


def test_result_of_newer_version_is_rejected(tmp_path):
    path = shutil.copytree(RELEASE_0_5 / "result", tmp_path / "result") / "events.parquet"
    pq.write_table(pq.read_table(path).replace_schema_metadata({"cdecr.version": "3"}), path)
    with pytest.raises(TableError, match="has format version 3"):
        read_result(tmp_path / "result")
