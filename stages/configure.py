"""Validate the params of a corpus, and write a fingerprint for each of its stages.

A fingerprint has the params that the stage reads, the hashes of the local files that they name, and a hash of the code
that it can run. It is the stage's only dependency beside its input tables.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from cdecr.errors import ConfigError
from cdecr.runtime.files import write_json, write_text
from cdecr.runtime.hashing import compute_hash
from stages.common.code_graph import CodeGraph, Definition, Symbol
from stages.common.local_files import compute_path_hash, find_local_paths, find_unwatched_paths
from stages.common.locations import PROJECT_DIRECTORY, get_config_path, list_stages
from stages.common.params import (
    PARAMS_PATH,
    SECTION_CLASSES,
    SELECTORS,
    CorpusParams,
    read_corpus_params,
    read_params,
    resolve_entry,
)

# They compute no value of an output. The first two only validate params, whose values are in the fingerprint.
IGNORED_MODULES = ("cdecr.config", "stages.common.params", "cdecr.errors", "cdecr.runtime.progress")


def main(name: str) -> None:
    """Write data/runs/`name`/config."""
    all_params = read_params()
    params = read_corpus_params(name)
    _check_selection(name, params, all_params)
    path_hashes = _hash_local_paths(name, params, all_params["local_paths"].values())
    write_text(get_config_path(name, "params"), params.model_dump_json(indent=2) + "\n")

    values = params.model_dump(mode="json", exclude={"scheduler": True, "encoder": {"device"}})
    graph = CodeGraph(PROJECT_DIRECTORY, IGNORED_MODULES)
    for stage_name, module_name in list_stages(params.kind).items():
        code = graph.find_reachable((module_name, "main"))
        used_values = _select_used_values(_flatten_sections(values), code)
        fingerprint = {
            "params": used_values,
            "files": {key: path_hash for key, path_hash in path_hashes.items() if key in used_values},
            "code": compute_hash(*((symbol, code[symbol].source) for symbol in sorted(code))),
        }
        write_json(get_config_path(name, stage_name), fingerprint)

    overrides = [key for key in _flatten_sections(resolve_entry(all_params["corpora"], name)) if "." in key]
    if overrides:
        print(f"corpora.{name} takes precedence over the top-level sections for {', '.join(overrides)}.")


def _check_selection(name: str, params: CorpusParams, all_params: Mapping[str, Any]) -> None:
    """Refuse a corpus that a selector of another kind names, or that is selected with another treebank."""
    for kind, (corpus_key, treebank_key) in SELECTORS.items():
        if all_params.get(treebank_key) == name and params.kind != "treebank":
            raise ConfigError(f"{PARAMS_PATH}: {treebank_key} is {name}, whose format {params.format} has no trees.")
        if all_params.get(corpus_key) != name:
            continue
        if params.kind != kind:
            raise ConfigError(f"{PARAMS_PATH}: {corpus_key} is {name}; expected a corpus of {kind}.")
        if all_params.get(treebank_key) != params.treebank:
            raise ConfigError(
                f"{PARAMS_PATH}: {corpus_key} is {name}, which needs the treebank {params.treebank}. "
                f"Set {treebank_key}={params.treebank} too."
            )


def _hash_local_paths(name: str, params: CorpusParams, watched_paths: Iterable[str]) -> dict[str, str]:
    hashes = {}
    for key, paths in find_local_paths(name, params).items():
        if unwatched := find_unwatched_paths(paths, watched_paths):
            raise ConfigError(
                f"{PARAMS_PATH}: {key} of {name} reads {unwatched[0]}, and DVC would not notice a change there. "
                f"Add that path to local_paths, or run make repro CORPUS={name}."
            )
        hashes[key] = compute_hash(*map(compute_path_hash, paths))
    return hashes


def _flatten_sections(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` with a key such as `parser.epochs` for each value of a section."""
    flat_values: dict[str, Any] = {}
    for name, value in values.items():
        if name in SECTION_CLASSES:
            flat_values |= {f"{name}.{key}": item for key, item in value.items()}
        else:
            flat_values[name] = value
    return flat_values


def _select_used_values(values: Mapping[str, Any], code: Mapping[Symbol, Definition]) -> dict[str, Any]:
    """Return the flat `values` that stage `code` reads as `params.SECTION.KEY`, `params.SECTION` or `params`."""
    used_keys = set()
    for (module_name, _), definition in code.items():
        for reference in definition.references if module_name.startswith("stages.") else ():
            if "params" in reference[1:] and reference != ("", "params"):
                path = reference[reference.index("params", 1) + 1 :]
                used_keys |= _match_keys(values, path[:2]) or _match_keys(values, path[:1])
    return {key: value for key, value in values.items() if key in used_keys}


def _match_keys(values: Mapping[str, Any], prefix: tuple[str, ...]) -> set[str]:
    return {key for key in values if tuple(key.split(".")[: len(prefix)]) == prefix}
