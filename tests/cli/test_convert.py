"""Output formats, through the commands convert, resolve --export and score."""

import errno
import json
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from cdecr import Mention, Resolver
from cdecr.data.rst_tree import Tree
from cdecr.io.writers import FORMATS
from tests.cli.helpers import compute_scores, run_command
from tests.helpers import FIXTURE
from tests.io.helpers import collect_clusters, read_articles
from tests.io.samples import CONLLU, RS3

DOCUMENT_COUNT = 6


@pytest.fixture(scope="module")
def key_path(tmp_path_factory):
    """A JSON Lines file with the first documents of the fixture corpus's test split, and one wrong gold cluster."""
    lines = (FIXTURE / "events" / "test.jsonl").read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines[:DOCUMENT_COUNT]]
    records[0]["mentions"][0]["cluster"] = "wrong"  # a perfect score would hide a mix-up of key and response
    path = tmp_path_factory.mktemp("key") / "test.jsonl"
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def _reuse_resolver(resolver):
    """Make the commands use the session's resolver instead of loading the same model again."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Resolver, "load", lambda *_, **__: resolver)
        yield


@pytest.fixture(scope="module")
def result_directory(key_path, _reuse_resolver, tmp_path_factory):
    directory = tmp_path_factory.mktemp("result")
    run_command("resolve", key_path, "--out", directory, *(f"--export={name}" for name in FORMATS))
    return directory


@pytest.mark.parametrize("format_name", ["jsonl", "csv", "conll", "conllu", "brat"])
def test_score_is_independent_of_format(key_path, result_directory, tmp_path, format_name):
    converted_key = tmp_path / f"key.{format_name}"
    converted_response = tmp_path / f"response.{format_name}"
    exported_response = result_directory / ("brat" if format_name == "brat" else f"export.{format_name}")
    run_command("convert", key_path, "--out", converted_key)
    run_command("convert", result_directory, "--out", converted_response)

    expected = compute_scores(key_path, result_directory / "mentions.csv")["conll"]
    assert 50 < expected < 100
    for paths in [
        (converted_key, converted_response),
        (converted_key, exported_response),
        (key_path, converted_response),
        (converted_key, result_directory),
    ]:
        assert compute_scores(*paths)["conll"] == expected


def test_rs3_export_has_tree_for_each_document(result_directory):
    articles = read_articles(result_directory / "rs3")
    assert len(articles) == DOCUMENT_COUNT
    assert all(len(article.discourse_tree.splits) > 1 for article in articles)


def test_graphml_export_has_node_for_each_event(result_directory):
    events = pd.read_parquet(result_directory / "events.parquet")
    nodes = nx.read_graphml(result_directory / "export.graphml").nodes.values()
    document_counts = {node["cluster_id"]: node["documents"] for node in nodes if node["kind"] == "event"}
    assert document_counts == dict(zip(events.cluster_id, events.documents, strict=True))


@pytest.mark.usefixtures("_reuse_resolver")
def test_input_tokens_and_mention_parts_round_trip(tmp_path):
    input_path = tmp_path / "in.conllu"
    output_directory = tmp_path / "out"
    converted_path = tmp_path / "out.conllu"
    input_path.write_text(CONLLU)
    run_command("resolve", input_path, "--kind", "event", "--out", output_directory, "--export", "brat")
    run_command("convert", output_directory, "--out", converted_path)
    expected = read_articles(input_path, kind="event")
    actual = read_articles(converted_path, kind="event")
    assert [article.token_spans for article in actual] == [article.token_spans for article in expected]
    assert set().union(*collect_clusters(actual)) == set().union(*collect_clusters(expected))

    run_command("resolve", input_path, "--kind", "event", "--out", output_directory)
    assert not list(output_directory.rglob("*.ann"))


def test_input_tree_replaces_parser_output(resolver, tmp_path):
    (tmp_path / "a.rs3").write_text(RS3)
    [article] = read_articles(tmp_path / "a.rs3")
    mentions = [Mention(id=str(start), start=start, end=start + 3) for start in (18, 26)]
    settings = resolver.model.settings
    pair_selection = settings.pair_selection.model_copy(update={"min_coarse_probability": 0})
    model = replace(resolver.model, settings=settings.model_copy(update={"pair_selection": pair_selection}))
    tables = Resolver(model).resolve([article.model_copy(update={"mentions": mentions})]).steps
    assert tables["edus"].start.tolist() == [0, 12, 22, 30]
    [tree] = tables["trees"].itertuples()
    assert Tree(list(tree.splits), list(tree.labels)) == Tree([1, 2, 3], ["SN-cause", "NN-list", "NN-list"])


@pytest.mark.usefixtures("_reuse_resolver")
def test_single_text_converts_to_single_rs3_file(tmp_path):
    (tmp_path / "a.txt").write_text("Because the dam had burst, the police closed the road that leads to Harnby.")
    run_command("convert", tmp_path / "a.txt", "--out", tmp_path / "a.rs3")
    assert (tmp_path / "a.rs3").read_text().count("<segment") >= 2


def test_existing_files_are_not_overwritten(key_path, tmp_path):
    user_path = tmp_path / "export.csv"
    user_path.write_text("User data.")
    for output_path in (user_path, tmp_path):
        error = run_command("convert", key_path, "--out", output_path, "--to", "brat", exit_code=1).stderr
        assert "exists, and would be overwritten" in error
    error = run_command("resolve", key_path, "--out", tmp_path, "--export", "csv", exit_code=1).stderr
    assert "not a result of cdecr" in error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["User data."]


def test_unknown_output_suffix_is_rejected(key_path, tmp_path):
    assert "Cannot infer a format" in run_command("convert", key_path, "--out", tmp_path / "a.pdf", exit_code=1).stderr
    assert not list(tmp_path.iterdir())


def test_enospc_leaves_no_partial_output(key_path, tmp_path, monkeypatch):
    def raise_enospc(*_):
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(Path, "write_bytes", raise_enospc)
    error = run_command("convert", key_path, "--out", tmp_path / "new", "--to", "brat", exit_code=1).stderr
    assert "No space left" in error
    assert not list(tmp_path.iterdir())


def test_convert_warns_about_unsupported_fields(result_directory, tmp_path):
    assert "the titles, dates, other" in run_command("convert", result_directory, "--out", tmp_path / "a.conll").stderr


def test_score_rejects_different_texts(key_path, tmp_path):
    response_path = tmp_path / "response.jsonl"
    response_path.write_text(key_path.read_text().replace("Thieves", "Robbers"))
    assert "differs from" in run_command("score", key_path, response_path, exit_code=1).stderr
