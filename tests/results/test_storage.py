import errno
import itertools
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.data.run_layout import RunLayout
from cdecr.errors import CdecrError, TableError
from cdecr.io.readers import InputOptions, read_inputs
from cdecr.io.records import build_article_table
from cdecr.io.result_manifest import MANIFEST_NAME, ResultManifest
from cdecr.results.result import Result
from cdecr.results.stable_ids import carry_over_ids
from cdecr.results.storage import check_output_directory, read_result, save_result
from cdecr.results.transaction import STAGING_PREFIX, lock_result_directory
from tests.helpers import ROOT
from tests.results.cluster_results import build_result, get_clusters
from tests.results.helpers import RESULT

TABLE_NAMES = ("documents", "mentions", "events", "stories")
EMPTY_RESULT = Result(*(getattr(RESULT, name)[:0] for name in TABLE_NAMES))
VERSION_1_RESULT = ROOT / "tests" / "released" / "version-1" / "result"
RELEASED_RESULT = ROOT / "tests" / "released" / "0.5.0" / "result"

KILL_DURING_COMMIT_SCRIPT = """
import os, signal, sys
from cdecr import save_result
from tests.results.cluster_results import build_result
def kill_at_rename(event, arguments):
    if event == "os.rename" and arguments[1] == os.path.join(sys.argv[1], "events.parquet"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill_at_rename)
save_result(build_result(["a0"]), sys.argv[1])
"""

ADD_EVENT_SCRIPT = """
import sys
from pathlib import Path
from cdecr import read_result, save_result
from cdecr.results.transaction import lock_result_directory
from tests.results.cluster_results import build_result
with lock_result_directory(Path(sys.argv[1])):
    save_result(build_result(["c0", *read_result(sys.argv[1]).mentions.mention_id]), sys.argv[1])
"""


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture
def result_directory(tmp_path):
    directory = tmp_path / "new" / "out"
    save_result(RESULT, directory)
    return directory


def test_result_round_trip(result_directory):
    result = read_result(result_directory)
    for name in TABLE_NAMES:
        pd.testing.assert_frame_equal(getattr(result, name), getattr(RESULT, name))
    assert len(RunLayout(result_directory).read_table(schemas.SUBTOPICS, None)) == 1
    assert "Zo\\u00eb" in (result_directory / "report.html").read_text("utf-8")


def test_read_result_without_kind_column():
    assert "kind" not in pq.read_schema(VERSION_1_RESULT / "mentions.parquet").names
    result = read_result(VERSION_1_RESULT)
    assert list(result.mentions.columns) == list(schemas.RESULT_MENTIONS.columns)
    assert set(result.mentions.kind) == {"event"}
    assert result.entities.empty


def test_csv_has_bom_and_escapes_formulas(result_directory):
    mention_lines = (result_directory / "mentions.csv").read_bytes().decode().split("\r\n")
    event_lines = (result_directory / "events.csv").read_bytes().decode().split("\r\n")
    assert mention_lines[0].startswith("\ufeffdoc_id,")
    assert mention_lines[1] == "007,m,0,8,e1,'=SUM(A1),0.9,0,8,event,"
    assert event_lines[1] == 'e1,s1,\'@sum,"Zoë, -1",1,2030-01-02,,1,2030-01-02,2030-01-02,2030-01-02,day,,,'


def test_events_without_date_columns_are_saved(tmp_path):
    save_result(replace(RESULT, events=RESULT.events.drop(columns=list(schemas.EVENT_DATE_COLUMNS))), tmp_path)
    assert read_result(tmp_path).events.event_date.isna().all()


def test_event_sources_are_written(tmp_path):
    save_result(replace(RESULT, documents=RESULT.documents.assign(source="=Herald")), tmp_path)
    assert pd.read_parquet(tmp_path / "event_sources.parquet").source.tolist() == ["=Herald"]
    assert (tmp_path / "event_sources.csv").read_text("utf-8-sig").splitlines() == [
        "cluster_id,source,documents,mentions,first_date,last_date",
        "e1,'=Herald,1,1,2030-01-02,2030-01-02",
    ]


def save_user_columns(columns, directory):
    articles = [
        Article(id=str(index), text="", columns={name: values[index] for name, values in columns.items()})
        for index in range(2)
    ]
    documents = build_article_table(articles).assign(story_id=None)
    save_result(replace(EMPTY_RESULT, documents=documents), directory)


def test_user_columns_keep_type_or_become_json(tmp_path):
    columns = {"n": [2**60 + 1, None], "tags": [["a"], []], "mixed": [1, "é"], "huge": [2**70, None], "none": [{}, {}]}
    json_columns = {"mixed": ["1", "é"], "huge": [str(2**70), None], "none": ["{}", "{}"]}
    save_user_columns(columns, tmp_path)
    table = pq.read_table(tmp_path / "documents.parquet")
    assert table.column_names == [*schemas.RESULT_DOCUMENTS.columns, *columns]
    assert table.select(list(columns)).to_pydict() == columns | json_columns
    assert read_result(tmp_path).documents.n.tolist() == columns["n"]


def test_user_columns_may_have_internal_names(tmp_path):
    columns = {"split": ["train", "test"], "doc_index": [7, 3]}
    save_user_columns(columns, tmp_path)
    assert read_result(tmp_path).documents[list(columns)].to_dict("list") == columns


def test_save_replaces_previous_result_and_keeps_user_files(result_directory):
    (result_directory / "notes.txt").write_text("User data.")
    save_result(EMPTY_RESULT, result_directory)
    assert read_result(result_directory).mentions.empty
    assert not (result_directory / "steps" / "subtopics.parquet").exists()
    assert [article.text for article in read_inputs([result_directory], InputOptions())] == ["User data."]


def test_save_removes_files_of_version_1(tmp_path):
    directory = VERSION_1_RESULT.copy(tmp_path / "result")
    save_result(RESULT, directory)
    assert [path.name for path in (directory / "steps").iterdir()] == ["subtopics.parquet"]


def test_user_files_are_never_overwritten(result_directory, tmp_path):
    for directory in (result_directory, tmp_path):
        (directory / "events.csv").write_text("User data.")
    with pytest.raises(CdecrError, match=r"events.csv is not a result of cdecr.*--out"):
        check_output_directory(tmp_path)
    with pytest.raises(CdecrError, match=r"events.csv has changed since.*corrections.csv"):
        save_result(RESULT, result_directory)
    with pytest.raises(CdecrError, match=r"events.csv is not a directory"):
        check_output_directory(tmp_path / "events.csv" / "out")
    assert (result_directory / "events.csv").read_text() == "User data."


def test_check_output_directory_creates_nothing(tmp_path):
    check_output_directory(tmp_path / "a" / "b")
    assert not list(tmp_path.iterdir())


def test_enospc_keeps_previous_result(result_directory, monkeypatch):
    def raise_enospc(*_, **__):
        raise OSError(errno.ENOSPC, "full")

    expected_files = read_files(result_directory)
    monkeypatch.setattr(pq, "write_table", raise_enospc)
    with pytest.raises(CdecrError, match=r"Cannot write to .*out: No space left on device"):
        save_result(EMPTY_RESULT, result_directory)
    assert read_files(result_directory) == expected_files


@pytest.mark.parametrize("failing_call_index", [0, 4, 9])
def test_interrupted_commit_is_rolled_back(result_directory, monkeypatch, failing_call_index):
    expected_files = read_files(result_directory)
    call_indices = itertools.count()
    original_replace = Path.replace

    def replace_or_interrupt(path, target):
        if target.parent == result_directory and next(call_indices) == failing_call_index:
            raise KeyboardInterrupt
        return original_replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        save_result(EMPTY_RESULT, result_directory)
    assert read_files(result_directory) == expected_files


def test_reader_restores_result_after_sigkill(result_directory):
    expected_files = read_files(result_directory)
    process = subprocess.run([sys.executable, "-c", KILL_DURING_COMMIT_SCRIPT, result_directory], check=False, cwd=ROOT)
    assert process.returncode == -signal.SIGKILL
    assert (result_directory / "mentions.parquet").read_bytes() not in expected_files.values()
    pd.testing.assert_frame_equal(read_result(result_directory).mentions, RESULT.mentions)
    assert read_files(result_directory) == expected_files


def test_second_process_waits_and_both_additions_are_kept(tmp_path):
    save_result(build_result(["a0"]), tmp_path)
    with lock_result_directory(tmp_path):
        command = [sys.executable, "-c", ADD_EVENT_SCRIPT, tmp_path]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=ROOT)
        first_message = process.stderr.readline()
        save_result(build_result(["b0", "a0"]), tmp_path)
    process.communicate()
    assert first_message.startswith("Waiting for another process")
    assert get_clusters(read_result(tmp_path)) == {"e1": {"a0"}, "e2": {"b0"}, "e3": {"c0"}}


def read_modes(directory):
    return {path.relative_to(directory).as_posix(): path.stat().st_mode & 0o777 for path in directory.rglob("*")}


def test_replaced_files_keep_their_modes_throughout(result_directory, monkeypatch):
    for name, mode in {"documents.parquet": 0o600, "report.html": 0o664, MANIFEST_NAME: 0o640}.items():
        (result_directory / name).chmod(mode)
    expected_modes = read_modes(result_directory)
    original_replace = Path.replace

    def replace_and_check_modes(path, target):
        original_replace(path, target)
        modes = read_modes(result_directory)
        assert {name: modes[name] for name in expected_modes} == expected_modes
        assert [mode for name, mode in modes.items() if Path(name).name.startswith(STAGING_PREFIX)] == [0o700]

    monkeypatch.setattr(Path, "replace", replace_and_check_modes)
    save_result(RESULT, result_directory)
    assert read_modes(result_directory) == expected_modes


def test_new_files_of_private_result_are_private(result_directory):
    (result_directory / "documents.parquet").chmod(0o600)
    save_result(RESULT, result_directory, {"brat/007.txt": "Text"})
    modes = read_modes(result_directory)
    assert (modes["brat"], modes["brat/007.txt"]) == (0o700, 0o600)


def test_inconsistent_result_is_not_written(tmp_path):
    with pytest.raises(TableError, match=r"Result\.mentions, row 0"):
        save_result(replace(RESULT, events=RESULT.events[:0]), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_read_result_names_missing_table(tmp_path):
    with pytest.raises(TableError, match=r"has no documents.parquet"):
        read_result(tmp_path)


def test_read_result_rejects_unfinished_manifest(result_directory):
    (result_directory / MANIFEST_NAME).write_text(ResultManifest(finished=False).model_dump_json())
    with pytest.raises(TableError, match="finished=false"):
        read_result(result_directory)


def test_optional_tables_have_files_only_while_used(result_directory):
    row = ("label", "007", 0, 8, "=SUM(A1)", None, None, None, None, "Sum", "applied", None)
    corrections = schemas.APPLIED_CORRECTIONS.build_frame([row])
    (result_directory / "corrections.csv").write_text("User data.")
    expected_paths = read_files(result_directory).keys()
    save_result(replace(RESULT, applied_corrections=corrections), result_directory)
    added_names = {path.name for path in read_files(result_directory).keys() - expected_paths}
    assert added_names == {"applied_corrections.csv", "applied_corrections.parquet"}
    assert read_result(result_directory).applied_corrections.value.tolist() == ["Sum"]
    save_result(RESULT, result_directory)
    assert read_files(result_directory).keys() == expected_paths
    assert (result_directory / "corrections.csv").read_text() == "User data."


def test_released_result_is_read_with_steps_and_keeps_ids(tmp_path):
    directory = RELEASED_RESULT.copy(tmp_path / "result")
    previous = read_result(directory, include_steps=True)
    assert len(previous.steps) == len(list((directory / "steps").iterdir()))
    assert list(previous.steps["coarse_scores"].columns) == list(schemas.COARSE_SCORES.columns)
    assert len(previous.entities) > 0

    new_result = Result(
        previous.documents,
        previous.mentions.assign(cluster_id=previous.mentions.cluster_id + "0"),
        previous.events.assign(cluster_id=previous.events.cluster_id + "0"),
        previous.stories,
        entities=previous.entities.assign(cluster_id=previous.entities.cluster_id + "0"),
    )
    saved_result = save_result(new_result, directory)
    pd.testing.assert_series_equal(saved_result.mentions.cluster_id, previous.mentions.cluster_id)
    assert saved_result.changes.empty


def test_new_result_takes_ids_of_directory(tmp_path, caplog):
    save_result(build_result(["a0 b0", "a1"]), tmp_path)
    saved_result = save_result(build_result(["c0", "a0 b0 a1"]), tmp_path)
    assert saved_result.events.cluster_id.tolist() == ["e3", "e1"]
    assert "keep_ids=False" in caplog.text
    stored_result = read_result(tmp_path)
    for name in ("events", "changes", "aliases"):
        pd.testing.assert_frame_equal(getattr(stored_result, name), getattr(saved_result, name))


def test_keep_ids_false_writes_ids_unchanged(tmp_path):
    save_result(build_result(["a0", "b0"]), tmp_path)
    save_result(build_result(["b0"]), tmp_path, keep_ids=False)
    assert get_clusters(read_result(tmp_path)) == {"e1": {"b0"}}


def test_edited_result_keeps_own_ids_and_counters(tmp_path):
    save_result(build_result(["a0", "a1", "a2"]), tmp_path / "first")
    edited_tables = build_result(["a1"])
    result = replace(read_result(tmp_path / "first"), events=edited_tables.events, mentions=edited_tables.mentions)
    for directory in (tmp_path / "first", tmp_path / "second"):
        save_result(result, directory)
        assert get_clusters(read_result(directory)) == {"e1": {"a1"}}
    assert get_clusters(carry_over_ids(build_result(["b0"]), read_result(tmp_path / "second"))) == {"e4": {"b0"}}


def test_two_results_from_one_previous_result_share_no_new_id(tmp_path):
    previous = save_result(build_result(["a0"]), tmp_path)
    save_result(carry_over_ids(build_result(["a0", "b0"]), previous), tmp_path)
    save_result(carry_over_ids(build_result(["a0", "c0"]), previous), tmp_path)
    assert get_clusters(read_result(tmp_path)) == {"e1": {"a0"}, "e3": {"c0"}}


@pytest.mark.parametrize("damage_file", [Path.unlink, lambda path: path.write_text("x")], ids=["missing", "corrupt"])
def test_damaged_result_does_not_restart_ids(result_directory, damage_file):
    damage_file(result_directory / "mentions.parquet")
    with pytest.raises(TableError, match=r"Cannot keep the ids.*mentions.parquet"):
        save_result(RESULT, result_directory)


def test_changes_may_be_deleted(tmp_path):
    save_result(build_result(["a0"]), tmp_path)
    save_result(build_result(["b0"]), tmp_path)
    (tmp_path / "changes.parquet").unlink()
    assert read_result(tmp_path).changes.empty


def test_numbers_continue_after_all_tables_are_deleted(result_directory, caplog):
    for path in result_directory.glob("*.parquet"):
        path.unlink()
    assert save_result(RESULT, result_directory).events.cluster_id.tolist() == ["e2"]
    assert "its tables were deleted" in caplog.text
