"""Running one DVC experiment, and fetching its tables."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dvc.api import DVCFileSystem
from dvc.repo import Repo

from benchmarks.ablations.variants import Overrides
from cdecr.data.run_layout import RunLayout
from cdecr.errors import CdecrError
from stages.common.locations import DOWNLOAD_DIRECTORY, RUN_DIRECTORY
from stages.common.params import read_params
from stages.common.selection import build_selection

FETCHED_TABLES = ("collection", "mentions", "labels", "gold_topics", "clusters")


def run_experiment(corpus_name: str, experiment_name: str, overrides: Overrides) -> None:
    """Run the corpus with `overrides` up to its scores, in a temporary copy of the workspace.

    An experiment of the same name is replaced. DVC's run cache restores every stage whose inputs it has seen.
    """
    with Repo() as repo:
        if experiment_name in {name for names in repo.experiments.ls().values() for name, _ in names}:
            repo.experiments.remove([experiment_name])
    values: dict[str, Any] = build_selection(corpus_name, read_params()) | {"corpora": {corpus_name: overrides}}
    command = [sys.executable, "-m", "dvc", "exp", "run", "--temp", "--name", experiment_name]
    command += [f"--set-param={assignment}" for assignment in _format_assignments(values)]
    command += [f"--copy-paths={path}" for path in _list_untracked_inputs(values["local_paths"])]
    if subprocess.call([*command, f"score_events@{corpus_name}"]):
        raise CdecrError(f"The experiment {experiment_name} failed. DVC's output above has the cause.")


def fetch_tables(corpus_name: str, experiment_name: str, directory: Path) -> RunLayout:
    """Copy the experiment's FETCHED_TABLES from DVC's cache into `directory`."""
    file_system = DVCFileSystem(rev=experiment_name)
    for name in FETCHED_TABLES:
        file_system.get((RUN_DIRECTORY / corpus_name / name).as_posix(), str(directory / name), recursive=True)
    return RunLayout(directory)


def _format_assignments(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield the nested `values` in the syntax of `--set-param`, where `++` adds or replaces a key."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _format_assignments(value, f"{prefix}{key}.")
        else:
            yield f"++{prefix}{key}={'null' if value is None else repr(value)}"


def _list_untracked_inputs(local_paths: Mapping[str, str]) -> list[str]:
    """Return the corpora and models in the project that git does not track, and so DVC would not copy."""
    paths = [path for path in (*local_paths.values(), DOWNLOAD_DIRECTORY.as_posix()) if not Path(path).is_absolute()]
    paths = [path for path in paths if Path(path).resolve().is_relative_to(Path.cwd())]
    listing = subprocess.check_output(["git", "ls-files", "-z", "--others", "--directory", "--", *paths], text=True)
    return [path.rstrip("/") for path in listing.split("\0") if path]
