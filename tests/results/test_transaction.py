import errno
import itertools
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from cdecr.errors import CdecrError
from cdecr.io.result_manifest import MANIFEST_NAME, read_manifest
from cdecr.results.transaction import (
    LOCK_NAME,
    STAGING_PREFIX,
    commit_files,
    create_staging_directory,
    lock_result_directory,
    read_consistently,
    recover_result_directory,
)

ROOT = Path(__file__).parents[2]  # the killed processes start faster without tests.helpers
OLD_FILES = {"changed": "old", "same": "same", "steps/changed": "old", "obsolete": "old"}
NEW_FILES = {"changed": "new", "same": "same", "steps/changed": "new", "brat/added": "new"}
USER_FILES = {"corrections.csv": "user"}

# Copies the directory argv[1] to 0, 1, ... beside it. In copy N, a child gets SIGKILL before its Nth file operation.
KILL_AT_EACH_STEP_SCRIPT = """
import itertools, os, shutil, signal, sys
from pathlib import Path
from tests.results import test_transaction

source_directory = Path(sys.argv[1])
for kill_index in itertools.count():
    directory = shutil.copytree(source_directory, source_directory.with_name(str(kill_index)))
    if os.fork() == 0:
        operation_indices = itertools.count()
        def kill_at_operation(event, _):
            is_operation = event in ("os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir")
            if is_operation and next(operation_indices) == kill_index:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill_at_operation)
        getattr(test_transaction, sys.argv[2])(directory)
        os._exit(0)
    exit_code = os.waitstatus_to_exitcode(os.wait()[1])
    if exit_code != -signal.SIGKILL:
        sys.exit(exit_code)
"""


def commit_texts(directory, texts=NEW_FILES):
    with lock_result_directory(directory), create_staging_directory(directory) as staging_directory:
        for name, text in texts.items():
            (staging_directory / name).parent.mkdir(exist_ok=True)
            (staging_directory / name).write_text(text)
        commit_files(list(texts), staging_directory, directory, {"e": len(texts)})


def read_texts(directory):
    paths = [path for path in directory.rglob("*") if path.is_file() and path.name not in (LOCK_NAME, MANIFEST_NAME)]
    return {path.relative_to(directory).as_posix(): path.read_text() for path in paths}


def run_with_kills(directory, function_name):
    subprocess.run([sys.executable, "-c", KILL_AT_EACH_STEP_SCRIPT, directory, function_name], check=True, cwd=ROOT)
    return sorted(directory.parent.glob("[0-9]*"), key=lambda path: int(path.name))


def interrupt_commit(directory, monkeypatch):
    """Leave a commit unfinished before its final manifest: each later rename fails, also those of the rollback."""
    original_replace = Path.replace

    def replace_or_fail(path, target):
        if path.name == ".final-manifest" or ".backup" in path.parts:
            raise OSError(errno.EIO, "I/O error")
        return original_replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_or_fail)
        with pytest.raises(OSError, match="I/O error"):
            commit_texts(directory)


@pytest.fixture
def directory(tmp_path):
    commit_texts(tmp_path / "out", OLD_FILES)
    (tmp_path / "out" / "corrections.csv").write_text("user")
    return tmp_path / "out"


def test_sigkill_at_each_step_of_commit(directory):
    states = []
    unfinished_count = 0
    for killed_directory in run_with_kills(directory, "commit_texts"):
        unfinished_count += not read_manifest(killed_directory).finished
        with lock_result_directory(killed_directory):
            states.append(read_texts(killed_directory))
        manifest = read_manifest(killed_directory)
        assert manifest.finished
        assert all(manifest.is_unmodified(killed_directory, name) for name in manifest.files)
    assert [state for state, _ in itertools.groupby(states)] == [OLD_FILES | USER_FILES, NEW_FILES | USER_FILES]
    assert unfinished_count > len(NEW_FILES)


def test_sigkill_at_each_step_of_recovery(directory, monkeypatch):
    interrupt_commit(directory, monkeypatch)
    killed_directories = run_with_kills(directory, "recover_result_directory")
    assert len(killed_directories) > len(OLD_FILES)
    for killed_directory in killed_directories:
        with lock_result_directory(killed_directory):
            assert read_texts(killed_directory) == OLD_FILES | USER_FILES


@pytest.mark.parametrize("function_name", ["fsync", "replace"])
def test_enospc_at_each_step_of_commit(directory, monkeypatch, function_name):
    original_function = getattr(os, function_name)
    for failing_index in itertools.count():
        outcomes = iter([False] * failing_index + [True])

        def call_or_fail(*arguments, outcomes=outcomes):
            if next(outcomes, False):
                raise OSError(errno.ENOSPC, "full")
            return original_function(*arguments)

        monkeypatch.setattr(os, function_name, call_or_fail)
        with suppress(OSError):
            commit_texts(directory)
        assert read_manifest(directory).finished
        if read_texts(directory) != OLD_FILES | USER_FILES:
            break
    assert failing_index > len(NEW_FILES)
    assert read_texts(directory) == NEW_FILES | USER_FILES


def test_recovery_without_hard_links(directory, monkeypatch):
    def refuse_link(*_):
        raise OSError(errno.EPERM, "unsupported")

    monkeypatch.setattr(Path, "hardlink_to", refuse_link)
    interrupt_commit(directory, monkeypatch)
    recover_result_directory(directory)
    assert read_texts(directory) == OLD_FILES | USER_FILES


def test_expiry_spares_backup_and_recent_directories(directory, monkeypatch, caplog):
    interrupt_commit(directory, monkeypatch)
    (directory / f"{STAGING_PREFIX}expired").mkdir()
    for staging_directory in directory.glob(f"{STAGING_PREFIX}*"):
        os.utime(staging_directory, (0, 0))
    (directory / f"{STAGING_PREFIX}recent").mkdir()
    assert read_consistently(directory, lambda: read_texts(directory)) == OLD_FILES | USER_FILES
    assert [path.name for path in directory.glob(f"{STAGING_PREFIX}*")] == [f"{STAGING_PREFIX}recent"]
    assert "The earlier result is restored" in caplog.text


def test_recovery_keeps_file_edited_since(directory, monkeypatch):
    interrupt_commit(directory, monkeypatch)
    assert not read_manifest(directory).finished
    (directory / "changed").write_text("edited")
    recover_result_directory(directory)
    assert read_texts(directory) == OLD_FILES | USER_FILES | {"changed": "edited"}


def test_interrupted_first_commit_leaves_no_result(tmp_path, monkeypatch):
    interrupt_commit(tmp_path, monkeypatch)
    assert read_texts(tmp_path) == {}
    assert not (tmp_path / MANIFEST_NAME).exists()


def test_read_is_repeated_after_overlapping_commit(directory):
    def read_two_files():
        first_text = (directory / "changed").read_text()
        if first_text == "old":
            commit_texts(directory)
        return first_text, (directory / "steps" / "changed").read_text()

    assert read_consistently(directory, read_two_files) == ("new", "new")


def test_reader_takes_no_lock(directory):
    (directory / LOCK_NAME).unlink()
    assert read_consistently(directory, lambda: read_texts(directory)) == OLD_FILES | USER_FILES
    assert not (directory / LOCK_NAME).exists()


def test_lock_is_reentrant_and_excludes_other_threads(directory, tmp_path):
    (tmp_path / "link").symlink_to(directory)
    thread = threading.Thread(target=commit_texts, args=[directory])
    with lock_result_directory(directory):
        thread.start()
        commit_texts(tmp_path / "link", {"changed": "nested"})
        thread.join(timeout=0.1)
        assert read_texts(directory) == {"changed": "nested"} | USER_FILES
    thread.join()
    assert read_texts(directory) == NEW_FILES | USER_FILES


def test_lock_names_path_that_is_no_directory(directory):
    with pytest.raises(CdecrError, match="changed is not a directory"), lock_result_directory(directory / "changed"):
        pass
