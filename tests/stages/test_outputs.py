"""The tables, metrics and models that `dvc repro` writes for the fixture."""

import json
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

from cdecr.cli.explain import explain_pair
from cdecr.cli.main import main
from cdecr.cli.show import format_table
from cdecr.cli.stored_run import StoredRun
from cdecr.data.schemas import PAIR_COLUMNS
from cdecr.io.formats.conll2012 import parse_document_id
from tests.helpers import FIXTURE, ROOT, to_partition
from tests.stages.helpers import read_metrics, read_table

SPAN_COLUMNS = ["doc_id", "start", "end"]
PAIR_KEY = ["split", *PAIR_COLUMNS]

# In points of F1. Processors round differently, and on so small a corpus one link moves a score by 2 or 3.
# tests/released/test_regression.py compares intermediate values, with tight tolerances.
TOLERANCE = {"fixture": 5, "fixture-trees": 15, "fixture-entities": 10}


def run_cli(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def assert_resolve_matches(expected, input_path, output_directory, *options):
    run_cli("resolve", input_path, "--out", output_directory, "--no-cache", "--preset", "full", *options)
    actual = pd.read_parquet(output_directory / "mentions.parquet")
    merged = actual.merge(expected, "outer", SPAN_COLUMNS)
    assert len(actual) == len(expected) == len(merged) > 30
    assert to_partition(merged.cluster_id_x) == to_partition(merged.cluster_id_y)
    assert merged.confidence_x.tolist() == pytest.approx(merged.confidence_y.tolist(), abs=1e-3)


@pytest.mark.parametrize(
    ("corpus_name", "metric"),
    [
        *(("fixture", f"{view}.conll") for view in ("dev", "test", "lemma_baseline.test")),
        ("fixture", "detection.test.f1"),
        ("fixture-entities", "test.conll"),
        ("fixture-trees", "test.segmentation"),
        ("fixture-trees", "test.gold_edus.span"),
    ],
)
def test_metrics_match_committed(finished, corpus_name, metric):
    actual, expected = (pd.json_normalize(read_metrics(root, corpus_name)).iloc[0] for root in (finished, ROOT))
    assert list(actual.index) == list(expected.index)
    assert actual[metric] == pytest.approx(expected[metric], abs=TOLERANCE[corpus_name])


def test_clusters_cover_all_mentions(finished):
    texts = pd.read_parquet(finished / "data/runs/fixture/collection/test/documents.parquet").set_index("doc_id").text
    clusters = read_table(finished, "clusters")
    assert len(clusters) == len(read_table(finished, "labels"))
    assert all(texts[row.doc_id][row.start : row.end] == row.text for row in clusters.itertuples())
    assert clusters.confidence.between(0, 1).all()


def test_similar_stories_are_not_merged(finished):
    clusters = read_table(finished, "clusters")
    story_indices = (clusters.doc_id.str[3:].astype(int) - 1) // 3
    assert story_indices.groupby(clusters.cluster_id).nunique().max() == 1


def test_every_table_has_split_and_key(finished):
    paths = list((finished / "data/runs").rglob("*.parquet"))
    assert len(paths) > 70
    for path in paths:
        table = pd.read_parquet(path)
        assert set(table.split) <= {path.stem, path.parent.name}, path
        assert any(name == "doc_id" or name.endswith("_index") for name in table.columns), path
        if "first_mention_index" in table:
            assert (table.first_mention_index < table.second_mention_index).all(), path
        assert format_table(path, 2).endswith("rows. Pass --rows 0 for all.") or len(table) <= 2


def test_pair_tables_join_with_gold_labels(finished):
    """The joins of docs/tables.md."""
    directory = finished / "data/runs/fixture"
    scores = pd.read_parquet(directory / "cross_encoder_scores")
    pairs = scores.merge(pd.read_parquet(directory / "tree_features"), on=PAIR_KEY, validate="1:1")
    labels = pd.read_parquet(directory / "mention_labels").set_index(["split", "mention_index"])
    for side in ("first", "second"):
        pairs = pairs.join(labels.add_prefix(f"{side}_"), on=["split", f"{side}_mention_index"], how="inner")
    assert len(pairs) == len(scores)
    is_coreferent = pairs.first_gold_cluster_id == pairs.second_gold_cluster_id
    assert pairs.logit[is_coreferent].mean() > pairs.logit[~is_coreferent].mean()


def test_show_and_explain_read_the_run(finished):
    directory = finished / "data/runs/fixture"
    assert "doc28:m1 stole" in format_table(directory / "coarse_scores/test.parquet", None)
    explanation = explain_pair(StoredRun.from_directory(directory, "test"), "doc28:m1", "doc29:m2", None, None)
    for part in ("Cross-encoder", "Bridge from", "● A: Thieves [stole]", "● B: The [theft]"):
        assert part in explanation


def test_score_command_matches_metrics(finished):
    paths = (finished / f"data/runs/fixture/{name}/test.parquet" for name in ("labels", "clusters"))
    assert json.loads(run_cli("score", *paths, "--json")) == read_metrics(finished, "fixture")["test"]


@pytest.mark.parametrize("split", ["test", "test-detected"])
def test_resolve_matches_event_stages(finished, tmp_path, split):
    documents = pd.read_json(FIXTURE / "events/test.jsonl", lines=True, dtype=False)
    if split == "test-detected":
        documents = documents.drop(columns="mentions")
    documents.to_json(tmp_path / "input.jsonl", orient="records", lines=True)
    expected = read_table(finished, "clusters", split=split)
    model_directory = finished / "data/runs/fixture/model"
    assert_resolve_matches(expected, tmp_path / "input.jsonl", tmp_path / "result", "--model", model_directory)


def test_resolve_matches_entity_stages(finished, tmp_path):
    expected = read_table(finished, "clusters", "fixture-entities")
    expected = expected[~expected.doc_id.str.contains("diver")]  # `cdecr resolve` reads no speakers
    expected = expected.assign(doc_id=expected.doc_id.map(parse_document_id))
    shutil.copytree(FIXTURE / "entities/test", tmp_path / "input", ignore=shutil.ignore_patterns("*.dis", "*diver*"))
    model_directory = finished / "data/runs/fixture-entities/model"
    options = ["--entity-model", model_directory, "--model", finished / "data/runs/fixture/model"]
    assert_resolve_matches(expected, tmp_path / "input", tmp_path / "result", *options)
