import json

import pytest
from click.testing import CliRunner

from cdecr import Resolver, read_result
from cdecr.cli.main import main
from tests.inference.conftest import SMALL_MODELS

MODEL_OPTION = ["--model", str(SMALL_MODELS / "model")]


def run_command(*arguments):
    outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return outcome.exit_code, outcome.output


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "a.txt").write_text("A fire closed the Tolmar mill on Monday.")
    (tmp_path / "b.txt").write_text("The Tolmar mill was closed after a fire on Monday.")
    options = ["--out", tmp_path / "result", "--preset", "fast", "--export", "jsonl", *MODEL_OPTION]
    assert run_command("resolve", tmp_path / "a.txt", *options)[0] == 0
    (tmp_path / "a.txt").unlink()
    return tmp_path / "result"


def test_add_keeps_preset_and_exports(directory):
    assert run_command("add", directory, directory.parent / "b.txt", *MODEL_OPTION)[0] == 0
    exported_lines = (directory / "export.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in exported_lines] == ["a.txt", "b.txt"]
    assert read_result(directory, include_steps=True).steps["run_settings"].preset[0] == "fast"


def test_python_add_keeps_exports(directory):
    Resolver.load(SMALL_MODELS / "model").add(directory, ["Thieves stole a bell."])
    assert len((directory / "export.jsonl").read_text().splitlines()) == 2


def test_add_refuses_preset_without_input(tmp_path):
    exit_code, output = run_command("add", tmp_path, "--preset", "full")
    assert exit_code == 1
    assert "need an INPUT" in output


def test_add_refuses_pretrained_model_for_custom_result(directory):
    exit_code, output = run_command("add", directory, directory.parent / "b.txt")
    assert exit_code == 1
    assert "Pass its model with --model" in output


def test_corrections_need_no_model_and_outlast_resolve(directory, monkeypatch):
    corrections_path = directory / "corrections.csv"
    corrections_path.write_text("action,doc_id,text,value\nnote,a.txt,fire,Call the owner\n")
    with monkeypatch.context() as patch:
        patch.delattr(Resolver, "load")
        assert run_command("add", directory)[0] == 0
    assert read_result(directory).events.note.dropna().tolist() == ["Call the owner"]

    corrections_path.unlink()
    (directory.parent / "a.txt").write_text("On Monday, a fire closed the Tolmar mill.")
    assert run_command("resolve", directory.parent / "a.txt", "--out", directory, *MODEL_OPTION)[0] == 0
    assert read_result(directory).events.note.dropna().tolist() == ["Call the owner"]


def test_add_refuses_directory_without_result(tmp_path):
    exit_code, output = run_command("add", tmp_path)
    assert exit_code == 1
    assert "has no documents.parquet" in output
    assert not any(tmp_path.iterdir())
