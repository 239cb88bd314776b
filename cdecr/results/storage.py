"""Reading and writing of a result directory.

A previous result in the directory is replaced as a whole or not at all. Files that its manifest does not list are
never modified. A replaced file keeps its permissions, and a new one gets none that a previous file lacks.
"""

import logging
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from cdecr.data import parquet, schemas
from cdecr.data.run_layout import INTERMEDIATE_DIRECTORY, RunLayout
from cdecr.data.schemas import Schema
from cdecr.errors import CdecrError, TableError
from cdecr.io.result_manifest import MANIFEST_NAME, ResultManifest, read_manifest
from cdecr.results.csv_tables import write_csv
from cdecr.results.id_history import ALIASES, IdCounters
from cdecr.results.linked_entities import prune_linked_entities
from cdecr.results.report.page import write_report
from cdecr.results.result import DERIVED_TABLE_SCHEMAS, TABLE_SCHEMAS, Result
from cdecr.results.stable_ids import carry_over_ids, count_renamed_clusters, find_highest_numbers
from cdecr.results.transaction import (
    STAGING_PREFIX,
    commit_files,
    create_staging_directory,
    lock_result_directory,
    read_consistently,
    recover_result_directory,
)
from cdecr.results.validation import check_result
from cdecr.runtime.files import find_existing_directory, wrap_write_errors

logger = logging.getLogger(__name__)

REPORT_NAME = "report.html"
MOVE_OR_CHANGE_OUTPUT = "Move it, or choose another --out."

# By the name of the attribute of `Result`. A table that is not required has no file while it is empty.
STORED_TABLE_SCHEMAS = TABLE_SCHEMAS | {
    "entity_mentions": schemas.RESULT_ENTITY_MENTIONS,
    "linked_entities": schemas.LINKED_ENTITIES,
    "participants": schemas.PARTICIPANTS,
    "changes": schemas.CHANGES,
    "aliases": ALIASES,
    "applied_corrections": schemas.APPLIED_CORRECTIONS,
}
_REQUIRED_TABLE_NAMES = ("documents", "mentions", "events", "stories")


def save_result(
    result: Result, folder: str | os.PathLike[str], exports: Mapping[str, str] | None = None, *, keep_ids: bool = True
) -> Result:
    """Write the tables and the report of `result` to the directory `folder`, as `cdecr resolve --out` does.

    Args:
        exports: The texts of further files, by their paths relative to `folder`.
        keep_ids: Whether a newly resolved `result` takes the ids of an earlier result in `folder`. One that
            `read_result` or this function returned is always written with its own ids, also after an edit.

    Returns:
        The result as it was written.

    Raises:
        TableError: The tables of `result` contradict each other, or the earlier result is corrupt. Nothing is written.
        CdecrError: `folder` is not writable, or a file that is no part of a previous result would be overwritten.
    """
    check_result(result)
    result = prune_linked_entities(result)
    directory = Path(folder)
    exports = exports or {}
    intermediate_schemas = [schema for schema in schemas.INTERMEDIATE_SCHEMAS if schema.name in result.steps]

    with lock_result_directory(directory), wrap_write_errors(directory):
        if keep_ids:
            result = _keep_directory_ids(result, directory)
        highest_numbers = find_highest_numbers(result, read_manifest(directory).highest_id_numbers)
        result = replace(result, id_counters=IdCounters(highest_numbers, inherited=None))
        table_names = [
            name for name in STORED_TABLE_SCHEMAS if name in _REQUIRED_TABLE_NAMES or len(getattr(result, name))
        ]
        relative_paths = _list_output_paths(table_names, intermediate_schemas, exports)
        _check_writable(directory, relative_paths)

        with create_staging_directory(directory) as staging_directory:
            _write_tables(result, table_names, intermediate_schemas, staging_directory)
            write_report(result, staging_directory / REPORT_NAME)
            for relative_path, text in exports.items():
                path = staging_directory / relative_path
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(text.encode())
            commit_files(relative_paths, staging_directory, directory, highest_numbers)
    return result


def read_result(folder: str | os.PathLike[str], *, include_steps: bool = False) -> Result:
    """Read the result in the directory `folder`, after rolling back an interrupted run. Its `notes` are empty.

    Args:
        include_steps: Whether to fill `steps` with the intermediate tables that the directory has.

    Raises:
        TableError: The directory is unreadable, or holds no complete result.
    """
    directory = Path(folder)
    try:
        return read_consistently(directory, lambda: _read_tables(directory, include_steps))
    except OSError as error:
        raise TableError(f"{directory}: {error.strerror}. Check the path and its permissions.") from error


def read_previous_result(directory: Path, *, include_steps: bool = False) -> Result | None:
    """Return the result whose ids a run into the locked `directory` keeps, or None if it never held one.

    If all tables were deleted, or an interrupted run left no backup, the returned result has no rows but still has the
    id counters, and a warning says so. `include_steps` is as for `read_result`.

    Raises:
        TableError: A table is corrupt or missing.
    """
    manifest = read_manifest(directory)
    if manifest.finished and not manifest.files:
        return None
    if manifest.finished and any((directory / f"{name}.parquet").exists() for name in _REQUIRED_TABLE_NAMES):
        try:
            return read_result(directory, include_steps=include_steps)
        except TableError as error:
            raise TableError(
                f"Cannot keep the ids of the earlier result: {error} To keep them, restore that file. "
                f"For new ids, delete the Parquet files in {directory}, or choose another --out."
            ) from error
    cause = "its tables were deleted" if manifest.finished else "it is incomplete and has no backup"
    logger.warning("Cannot keep the ids of the earlier result in %s: %s. All ids are new.", directory, cause)
    tables = {name: STORED_TABLE_SCHEMAS[name].build_frame() for name in _REQUIRED_TABLE_NAMES}
    return Result(**tables, id_counters=IdCounters(manifest.highest_id_numbers, inherited=None))


def read_result_table(directory: Path, name: str) -> pd.DataFrame:
    """Read one public table of the result in `directory`. `name` is its attribute of `Result`, such as "mentions"."""
    return parquet.read_table(STORED_TABLE_SCHEMAS[name], directory / f"{name}.parquet")


def check_output_directory(
    directory: Path,
    intermediate_schemas: Iterable[Schema] = (),
    has_entities: bool = False,
    export_paths: Iterable[str] = (),
) -> None:
    """Raise `CdecrError` if `directory` is not writable, or if a result could overwrite a user's file in it.

    The other parameters determine the files of the result. The check creates nothing that remains.
    """
    table_names = [name for name in STORED_TABLE_SCHEMAS if has_entities or name != "entities"]
    with wrap_write_errors(directory):
        recover_result_directory(directory)
        _check_writable(directory, _list_output_paths(table_names, intermediate_schemas, export_paths))


def _keep_directory_ids(result: Result, directory: Path) -> Result:
    """Carry the ids of `directory` over to `result`, unless its ids are final or continue those of `directory`."""
    inherited_numbers = result.id_counters.inherited
    if inherited_numbers is None:
        return result
    stored_numbers = read_manifest(directory).highest_id_numbers
    if stored_numbers and not _has_higher_number(stored_numbers, inherited_numbers):
        return result
    previous = read_previous_result(directory)
    if previous is None or not _has_higher_number(previous.id_counters.highest, inherited_numbers):
        return result
    renamed_result = carry_over_ids(result, previous)
    if renamed_count := count_renamed_clusters(result, renamed_result):
        logger.warning(
            "%d id(s) were changed to continue those of the earlier result in %s. "
            "Use the result that save_result returns, or pass keep_ids=False.",
            renamed_count,
            directory,
        )
    return renamed_result


def _has_higher_number(numbers: Mapping[str, int], other_numbers: Mapping[str, int]) -> bool:
    return any(number > other_numbers.get(prefix, 0) for prefix, number in numbers.items())


def _read_tables(directory: Path, include_steps: bool) -> Result:
    manifest = read_manifest(directory)
    if not manifest.finished:
        raise TableError(
            f"Result directory {directory} is incomplete: {MANIFEST_NAME} has finished=false, and there is no backup. "
            "Rerun cdecr resolve."
        )
    tables = {}
    for name in STORED_TABLE_SCHEMAS:
        file_name = f"{name}.parquet"
        if name not in _REQUIRED_TABLE_NAMES and not _is_part_of_result(file_name, manifest, directory):
            continue
        if (directory / file_name).is_file():
            tables[name] = read_result_table(directory, name)
        elif name != "changes":  # no other table and no later run depends on it
            raise TableError(f"{directory} has no {file_name}. Pass a complete --out directory of cdecr resolve.")
    result = Result(**tables, steps=_read_steps(directory, manifest) if include_steps else {})
    highest_numbers = find_highest_numbers(result, manifest.highest_id_numbers)
    return replace(result, id_counters=IdCounters(highest_numbers, inherited=None))


def _read_steps(directory: Path, manifest: ResultManifest) -> dict[str, pd.DataFrame]:
    layout = RunLayout(Path())
    steps = {}
    for schema in schemas.INTERMEDIATE_SCHEMAS:
        for path in (layout.get_table_path(schema, None), layout.get_version_1_table_path(schema)):
            if _is_part_of_result(path.as_posix(), manifest, directory):
                steps[schema.name] = parquet.read_table(schema, directory / path)
                break
    return steps


def _is_part_of_result(relative_path: str, manifest: ResultManifest, directory: Path) -> bool:
    """A copy of a result may lack the hidden manifest. Then each file with a known name counts."""
    return relative_path in manifest.files if manifest.files else (directory / relative_path).is_file()


def _check_writable(directory: Path, relative_paths: Iterable[str]) -> None:
    for path in (directory, directory / INTERMEDIATE_DIRECTORY):
        TemporaryDirectory(prefix=STAGING_PREFIX, dir=find_existing_directory(path)).cleanup()
    manifest = read_manifest(directory)
    for relative_path in relative_paths:
        path = directory / relative_path
        if not os.path.lexists(path) or manifest.is_unmodified(directory, relative_path):
            continue
        if relative_path not in manifest.files:
            raise CdecrError(f"{path} is not a result of cdecr, and would be overwritten. {MOVE_OR_CHANGE_OUTPUT}")
        message = f"{path} has changed since cdecr wrote it, and would be overwritten."
        if path.suffix == ".csv":
            raise CdecrError(
                f"{message} Move it out of the directory, and run again. To keep labels, notes and fixes through "
                f"later runs, put them in {directory / 'corrections.csv'}."
            )
        raise CdecrError(f"{message} {MOVE_OR_CHANGE_OUTPUT}")


def _list_output_paths(
    table_names: Collection[str], intermediate_schemas: Iterable[Schema], export_paths: Iterable[str]
) -> list[str]:
    """Return the path of each file of a result, relative to its directory, as the manifest lists it."""
    all_names = [*table_names, *DERIVED_TABLE_SCHEMAS]
    relative_layout = RunLayout(Path())
    return [
        *(f"{name}.parquet" for name in all_names),
        *(f"{name}.csv" for name in all_names if name != "documents"),
        REPORT_NAME,
        *(relative_layout.get_table_path(schema, None).as_posix() for schema in intermediate_schemas),
        *export_paths,
    ]


def _write_tables(
    result: Result, table_names: Iterable[str], intermediate_schemas: Iterable[Schema], directory: Path
) -> None:
    table_schemas = {name: STORED_TABLE_SCHEMAS[name] for name in table_names} | DERIVED_TABLE_SCHEMAS
    for name, schema in table_schemas.items():
        table = schema.add_optional_columns(getattr(result, name))
        parquet.write_table(table, schema, directory / f"{name}.parquet")
        if name != "documents":
            write_csv(table, schema, directory / f"{name}.csv")
    layout = RunLayout(directory)
    for schema in intermediate_schemas:
        parquet.write_table(result.steps[schema.name], schema, layout.get_table_path(schema, None))
