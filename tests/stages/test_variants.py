"""The stages on changed inputs and params. They run in the test's process, which spares their start-up."""

import json
import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

from benchmarks import entity_tables
from cdecr import CdecrError, Resolver
from cdecr.data import parquet
from cdecr.io.corpora.jsonl import read_jsonl_corpus
from cdecr.nn.serialization import SerializableModule
from stages import configure
from stages.common.context import StageContext, run_stage
from stages.common.locations import list_stages
from stages.events import ingest_events
from tests.helpers import LOOPBACK, to_partition
from tests.stages.helpers import (
    DVC_STAGES,
    list_stages_from,
    read_metrics,
    read_table,
    run_in_process,
    set_params,
)

EVENT_DIRECTORY = Path("data/corpora/fixture/events")
SPAN_COLUMNS = ["doc_id", "start", "end"]
SMALL_GRID = {"clustering.threshold_step": 0.2, "clustering.coarse_weights": [0.25]}
SELECTION = {
    "corpus": "fixture",
    "entity_corpus": "fixture-entities",
    "treebank": "fixture-trees",
    "entity_treebank": "fixture-trees",
}


def read_records(split):
    return [json.loads(line) for line in (EVENT_DIRECTORY / f"{split}.jsonl").read_text().splitlines()]


def write_records(split, records):
    (EVENT_DIRECTORY / f"{split}.jsonl").write_text("\n".join(map(json.dumps, records)))


def assert_resolver_matches_stages(resolver):
    actual = resolver.resolve(read_records("test")).mentions
    merged = actual.merge(read_table(Path(), "clusters"), "outer", SPAN_COLUMNS)
    assert to_partition(merged.cluster_id_x) == to_partition(merged.cluster_id_y)
    assert merged.confidence_x.tolist() == pytest.approx(merged.confidence_y.tolist(), abs=1e-3)


@pytest.fixture
def run_checking_dependencies(monkeypatch):
    """Like `run_in_process`, and assert that each stage reads only tables and weights that dvc.yaml declares."""
    read_paths = []
    open_file = parquet._open_file
    load = SerializableModule.load.__func__
    monkeypatch.setattr(parquet, "_open_file", lambda path: read_paths.append(path) or open_file(path))
    monkeypatch.setattr(
        SerializableModule, "load", classmethod(lambda cls, path: read_paths.append(path) or load(cls, path))
    )

    def run_stages(corpus_name):
        configure.main(corpus_name)
        stage_names = list_stages(StageContext.from_name(corpus_name).params.kind)
        for name in filter(stage_names.__contains__, DVC_STAGES):
            read_paths.clear()
            run_stage(name, corpus_name)
            dependencies = [
                re.sub(r"\$\{(\w+)}", lambda match: SELECTION[match[1]], d) for d in DVC_STAGES[name]["deps"]
            ]
            assert [path for path in read_paths if not any(map(path.is_relative_to, dependencies))] == [], name

    return run_stages


def test_event_labels_and_ids_do_not_affect_prediction(finished, project, run_checking_dependencies):
    records = read_records("test")
    random.Random(0).shuffle(records)
    original_ids = {str(index): record["id"] for index, record in enumerate(records)}
    for index, record in enumerate(records):
        record["id"] = str(index)
        record["mentions"] = [
            {"id": f"x{position}", "start": mention["start"], "end": mention["end"]}
            for position, mention in enumerate(reversed(record["mentions"]))
        ]
    write_records("test", records)
    run_checking_dependencies("fixture")
    assert read_table(project, "labels").cluster_id.is_unique
    actual = read_table(project, "clusters").drop(columns="mention_id")
    expected = read_table(finished, "clusters").drop(columns="mention_id")
    pd.testing.assert_frame_equal(actual.assign(doc_id=actual.doc_id.map(original_ids)), expected)


def test_entity_labels_and_ids_do_not_affect_prediction(finished, project, run_checking_dependencies):
    for path in Path("data/corpora/fixture/entities/test").glob("*.conll"):
        text = re.sub(r"(?m)\S+$", lambda column: re.sub(r"\d+", "1", column[0]), path.read_text())
        path.write_text(text.replace("#begin document (", "#begin document (renamed-"))
    run_checking_dependencies("fixture-entities")
    actual = read_table(project, "clusters", "fixture-entities")
    assert read_table(project, "labels", "fixture-entities").cluster_id.nunique() == 4
    assert actual.doc_id.str.contains("renamed").all()
    expected = read_table(finished, "clusters", "fixture-entities")
    assert to_partition(actual.cluster_id) == to_partition(expected.cluster_id)


def test_literal_setting_on_non_exhaustive_corpus(project):
    """Such a corpus cannot train a trigger detector."""
    for split in ("train", "dev", "test"):
        write_records(split, [record | {"exhaustive": False} for record in read_records(split)])
    fixture = StageContext.from_name("fixture").params
    entry = {
        "extends": "ecb-paper",
        **fixture.model_dump(mode="json", include={"format", "source", "treebank", "encoder"}),
        "cross_encoder": {"max_training_tokens": 2000},
        "passages": {"max_tokens": 256},
    }
    set_params(project, {"corpora.fixture": entry})
    shutil.rmtree("data/runs/fixture")
    run_in_process("fixture")
    metrics = read_metrics(project, "fixture")
    assert metrics["clustering"].items() >= {"method": "best-first", "coarse_weight": 0}.items()
    assert "detection" not in metrics
    assert len(read_table(project, "cross_encoder_scores")) == len(read_table(project, "coarse_scores"))
    resolver = Resolver.load("data/runs/fixture/model", preset="full", cache=False)
    assert_resolver_matches_stages(resolver)
    with pytest.raises(CdecrError, match="no trigger detector"):
        resolver.resolve(["A fire closed the mill."])


def test_news_setting_with_pretrained_modules(finished, project, monkeypatch):
    """Like the entry `news`: raw text in several groups, with a pretrained trigger detector and cross-encoder."""
    names = ("trigger_detector", "cross_encoder")
    for name in names:
        Path(f"data/runs/fixture/{name}/weights.safetensors").rename(f"data/corpora/{name}.safetensors")
        set_params(project, {f"{name}.pretrained": f"data/corpora/{name}.safetensors"})
    set_params(project, SMALL_GRID | {"corpora.fixture.mention_encoder.epochs": 1})
    shutil.rmtree("data/runs/fixture")
    splits = {
        split: [
            replace(document, needs_detection=True, annotated_spans=(), group=f"week-{index * 2 // len(documents)}")
            for index, document in enumerate(documents)
        ]
        for split, documents in read_jsonl_corpus(EVENT_DIRECTORY).items()
    }
    monkeypatch.setattr(ingest_events, "read_event_corpus", lambda *_: splits)
    context = run_in_process("fixture")

    for path in map(context.get_weights_path, names):
        assert path.read_bytes() == (finished / path).read_bytes()
    metrics = read_metrics(project, "fixture")
    week_scores = [metrics[f"week-{index}"]["test"]["conll"] for index in range(2)]
    assert max(week_scores) > 50
    assert metrics["test"]["conll"] == pytest.approx(sum(week_scores) / 2, abs=0.01)
    assert "detection" not in metrics


def test_cross_encoder_with_separate_backbone(project, make_tiny_encoder):
    name = make_tiny_encoder().config.name
    set_params(project, {"cross_encoder.encoder": name, "cross_encoder.epochs": 1, "local_paths.encoder": name})
    set_params(project, SMALL_GRID)
    run_in_process("fixture", list_stages_from("select_pairs"))
    resolver = Resolver.load("data/runs/fixture/model", preset="full", cache=False)
    assert (resolver.model.encoder.hidden_size, resolver.model.cross_encoder_backbone.hidden_size) == (384, 16)
    assert_resolver_matches_stages(resolver)


def test_entity_tables_resume(project, monkeypatch, capsys):
    set_params(project, {"corpora.fixture-entities.ranker": {"epochs": 1, "lstm_hidden_size": 4, "projection_size": 8}})
    monkeypatch.setattr(entity_tables, "SEED_COUNT", 2)
    monkeypatch.setattr(entity_tables, "MAX_WORKERS", 1)
    configure.main("fixture-entities")
    context = StageContext.from_name("fixture-entities")
    entity_tables.write_tables(context)
    expected = read_metrics(project, "fixture-entities-tables")
    assert list(expected) == list(entity_tables.ROWS)
    assert expected["+ disc(gt)"] != expected["+ disc"]
    next((context.directory / "tables").iterdir()).unlink()
    entity_tables.write_tables(context)
    assert re.findall(r"(\d+) of 16 runs are done", capsys.readouterr().out) == ["0", "15"]
    assert read_metrics(project, "fixture-entities-tables") == expected


def test_dask_cluster_gives_same_scores(finished, project):
    with LocalCluster(n_workers=1, threads_per_worker=2, memory_limit=0, **LOOPBACK) as cluster:
        set_params(project, {"scheduler": cluster.scheduler_address})
        run_in_process("fixture", ["predict_pair_scores"])
        assert cluster.scheduler.n_tasks > 2
    actual, expected = (read_table(root, "cross_encoder_scores") for root in (project, finished))
    pd.testing.assert_frame_equal(actual, expected, atol=0.01)


@pytest.mark.parametrize(
    "texts",
    [["Fire"], ["Fire.", "Fire."], ["Fire\u200b 🔥 " + "and smoke " * 600, "Fire and smoke.\n\n\x07"]],
    ids=["one mention", "duplicates", "no full stop"],
)
def test_degenerate_collection_passes_every_stage(project, monkeypatch, texts):
    mentions = [{"id": "m", "start": 0, "end": 4, "cluster": "fire"}]
    write_records("test", [{"id": str(index), "text": text, "mentions": mentions} for index, text in enumerate(texts)])
    monkeypatch.setattr(StageContext, "resolved_splits", ("test", "test-detected"))  # the others are unchanged
    monkeypatch.setattr(StageContext, "all_splits", ("test", "test-detected"))
    set_params(project, SMALL_GRID)
    skipped = ("train_trigger_detector", "train_mention_encoder", "train_coherence", "train_cross_encoder")
    run_in_process("fixture", [name for name in list_stages("events") if name not in skipped])
    clusters = read_table(project, "clusters")
    assert clusters.text.tolist() == ["Fire"] * len(texts)
    assert clusters.confidence.between(0, 1).all()
