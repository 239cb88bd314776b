"""Selecting a corpus in params.yaml for the duration of a DVC command."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from dvc.utils.serialize import modify_yaml
from filelock import FileLock, Timeout

from cdecr.errors import ConfigError
from cdecr.runtime.files import read_text, write_text
from cdecr.runtime.hashing import compute_hash
from stages.common.local_files import find_local_paths, find_unwatched_paths
from stages.common.params import PARAMS_PATH, SELECTORS, read_corpus_params, read_params

LOCK_PATH = Path(".dvc/tmp/selection.lock")


@contextmanager
def select_corpus(name: str) -> Iterator[None]:
    """Select the entry `name` with its treebank and watch their local files, and undo that after the block.

    `dvc repro` has no option that overrides a param, and `dvc exp run --set-param` needs git.
    """
    try:
        lock = FileLock(LOCK_PATH).acquire(timeout=0)
    except Timeout as error:
        raise ConfigError("Another make repro is running in this project. Wait for it.") from error
    with lock:
        original_text = read_text(PARAMS_PATH)
        params = read_params()
        changes = {key: value for key, value in build_selection(name, params).items() if value != params.get(key)}
        _update_params(changes)
        selected_text = read_text(PARAMS_PATH)
        try:
            yield
        finally:
            if read_text(PARAMS_PATH) != selected_text:  # keep what the user has edited meanwhile
                _update_params({key: params.get(key) for key in changes})
            elif changes:
                write_text(PARAMS_PATH, original_text)


def build_selection(name: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Return the top-level params that make DVC run the entry `name`."""
    corpus = read_corpus_params(name)
    if corpus.kind == "treebank":
        selection: dict[str, Any] = {"treebank": name}
    else:
        selection = dict(zip(SELECTORS[corpus.kind], (name, corpus.treebank), strict=True))
    local_paths = dict(params["local_paths"])
    for entry_name in selection.values():
        paths = chain.from_iterable(find_local_paths(entry_name, read_corpus_params(entry_name)).values())
        for path in find_unwatched_paths(paths, local_paths.values()):
            local_paths[f"path-{compute_hash(path.as_posix())[:8]}"] = path.resolve().as_posix()
    return selection | {"local_paths": local_paths}


def _update_params(values: Mapping[str, Any]) -> None:
    if values:
        with modify_yaml(PARAMS_PATH) as params:
            params.update(values)
