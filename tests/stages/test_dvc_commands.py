"""DVC's own commands and `make repro`, on the fixture."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

from tests.helpers import ROOT
from tests.stages.helpers import (
    ENVIRONMENT,
    list_executed_stages,
    read_metrics,
    read_table,
    replace_text,
    run_command,
    set_params,
)

MAKE_REPRO = ["make", "--old-file=setup", "repro"]


def test_finished_project_is_clean(project):
    assert list_executed_stages(run_command(project, *MAKE_REPRO)) == []
    assert json.loads(run_command(project, "dvc", "status", "--json")) == {}
    assert run_command(project, "git", "status", "--porcelain") == ""
    run_command(project, "dvc", "plots", "show")
    page = (project / "dvc_plots" / "index.html").read_text()
    assert all(text in page for text in ("CoNLL F1 on dev by threshold", "DistLCA by kind of mention pair", "PRP-N"))


def test_experiment_applies_override(project):
    replace_text(project / "cdecr/data/rst_tree.py", '"""', '# A comment reruns no stage.\n"""')
    override = "+corpora.fixture.clustering.min_threshold=0.95"
    output = run_command(project, "dvc", "exp", "run", "--name", "strict", "--set-param", override)
    executed = set(list_executed_stages(output))
    assert executed == {"configure", "cluster_events", "score_events", "export_event_model"}
    assert read_metrics(project, "fixture")["clustering"]["threshold"] >= 0.95
    assert run_command(project, "git", "diff", "--numstat", "params.yaml").split()[:2] == ["2", "0"]

    params_diff = json.loads(run_command(project, "dvc", "params", "diff", "--json"))
    assert list(params_diff["params.yaml"]) == ["corpora.fixture.clustering.min_threshold"]
    metrics_diff = json.loads(run_command(project, "dvc", "metrics", "diff", "--json"))
    assert list(metrics_diff) == ["metrics/fixture.json"]
    assert metrics_diff["metrics/fixture.json"]["clustering.threshold"]["diff"] > 0
    table = run_command(project, "dvc", "exp", "show", "--only-changed", "--csv")
    assert all(text in table for text in ("strict", "test.conll", "clustering.min_threshold"))


def test_killed_stage_reruns(finished, project):
    """The stage blocks after it has written its first table."""
    stage_path = project / "stages/events/cluster_subtopics.py"
    stage_path.write_text(
        stage_path.read_text() + "        while __import__('os').path.exists('blocked'):\n            pass\n"
    )
    (project / "blocked").touch()
    output_directory = project / "data/runs/fixture/subtopics"
    shutil.rmtree(output_directory)
    command = ["dvc", "repro", "cluster_subtopics"]
    with subprocess.Popen(command, cwd=project, env=ENVIRONMENT, start_new_session=True) as process:
        while process.poll() is None and not (output_directory / "train.parquet").exists():
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    assert [path.name for path in output_directory.iterdir()] == ["train.parquet"]
    (project / "blocked").unlink()
    assert list_executed_stages(run_command(project, *command)) == ["cluster_subtopics"]
    assert read_table(project, "subtopics").equals(read_table(finished, "subtopics"))


def test_make_repro_runs_external_corpus_without_git(project, tmp_path):
    shutil.rmtree(project / ".git")
    source = shutil.copytree(ROOT / "data/corpora/fixture/trees", tmp_path / "my trees")
    entry = {"extends": "fixture-trees", "source": str(source), "segmenter": {"epochs": 1}, "parser": {"epochs": 1}}
    set_params(project, {"corpora.mine": entry})
    params_text = (project / "params.yaml").read_text()
    assert "train_parser" in list_executed_stages(run_command(project, *MAKE_REPRO, "CORPUS=mine"))
    assert (project / "params.yaml").read_text() == params_text
    assert read_metrics(project, "mine")["test"]["segmentation"] > 0

    (source / "notes.txt").write_text("This changes the source, but not the ingested tables.")
    executed = list_executed_stages(run_command(project, *MAKE_REPRO, "CORPUS=mine"))
    assert executed == ["hash_local_files", "configure", "ingest_treebank"]


def test_stage_error_is_one_line(project):
    shutil.copy(project / "data/runs/fixture/labels/dev.parquet", project / "data/runs/fixture/cross_encoder_scores")
    command = [sys.executable, "-m", "stages", "cluster_events", "fixture"]
    process = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    assert (process.returncode, process.stderr.count("\n")) == (1, 1)
    assert "cross_encoder_scores/dev.parquet is not a cross_encoder_scores table" in process.stderr
