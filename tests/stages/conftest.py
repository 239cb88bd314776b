import shutil
import sys

import pytest
from filelock import FileLock

from stages.common.locations import list_stages
from tests.stages.helpers import copy_project, list_executed_stages, run_command


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """A git repository of the project in which `dvc repro` has run. All test processes share it, and none edits it."""
    shared_directory = tmp_path_factory.getbasetemp()
    if worker_id != "master":
        shared_directory = shared_directory.parent
    project = shared_directory / "finished"
    with FileLock(shared_directory / "finished.lock"):
        if not project.exists():
            _reproduce_fixture(copy_project(project))
    assert (project / "dvc.lock").exists()
    return project


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """A copy of `finished`, which is the working directory."""
    project = shutil.copytree(finished, tmp_path / "project", symlinks=True)
    monkeypatch.chdir(project)
    return project


def _reproduce_fixture(project):
    (project / ".venv").symlink_to(sys.prefix)
    run_command(project, "git", "init", "--quiet")
    run_command(project, "git", "config", "user.name", "Test")
    run_command(project, "git", "config", "user.email", "test@example.invalid")
    executed = set(list_executed_stages(run_command(project, "dvc", "repro")))
    assert executed >= {name for kind in ("treebank", "events", "entities") for name in list_stages(kind)}
    run_command(project, "git", "add", "--all")
    run_command(project, "git", "commit", "--quiet", "--message", "Run the fixture")
