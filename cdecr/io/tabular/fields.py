"""Selection of the column, or the nested key, that holds each article field."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from cdecr.errors import InputError
from cdecr.io.column_names import find_column, get_usual_field
from cdecr.io.input_file import InputFile, InputOptions, NoDocumentsError
from cdecr.io.records import JSON_FIELDS, to_builtin
from cdecr.io.tabular.rows import Record, TableRows

logger = logging.getLogger(__name__)

MAX_KEY_DEPTH = 10  # the number of keys in a path such as `response.docs`

# A key that holds its parent's value, as in WordPress's `title.rendered` and MongoDB's `date.$date`.
_VALUE_KEYS = ("rendered", "main", "value", "$date", "$oid")
# An object that describes the article itself, unlike `source` or `image`, which may have their own id and title.
_CONTAINER_KEYS = ("_source", "article", "attributes", "data", "fields", "meta", "metadata")

type KeyPath = tuple[str, ...]


@dataclass(frozen=True)
class TableSource:
    """The origin of some rows: a file, or the Python API if `file` is None."""

    name: str  # the subject of warnings
    options: InputOptions
    file: InputFile | None = None
    is_single_object: bool = False

    @classmethod
    def from_file(cls, file: InputFile, is_single_object: bool = False) -> Self:
        """Describe `file`. Sibling files with `is_single_object` share a name, so that their warnings are equal."""
        path = file.path.with_name("*.json") if is_single_object and not file.is_only_input else file.path
        return cls(str(path), file.options, file, is_single_object)

    @property
    def requested_columns(self) -> dict[str, str | None]:
        """The column name that `options` sets for each article field, or None. The required field is first."""
        options = self.options
        names = {"text": options.text, "id": options.id, "title": options.title, "date": options.date}
        if options.source is not None:  # otherwise `find_sources` detects it among the user's columns
            names["source"] = options.source
        return names | dict.fromkeys(JSON_FIELDS)

    @property
    def location(self) -> str:
        """The subject of errors."""
        return self.name if self.file is None else str(self.file.path)

    def describe_selection(self, field: str) -> str:
        """Return the sentence that tells the user how to select the column of `field`."""
        return f"Select one with {field}_column." if self.file is None else f"Select one with --{field}-column."


def select_fields(rows: TableRows, source: TableSource) -> dict[str, KeyPath]:
    """Return the path of each article field that `rows` have, and warn about those that have another name.

    A field is the column that `source.options` names, or else the one with the field's name, or else the only one
    with a usual name.
    """
    records = rows.rows_by_location.values()
    paths = _list_paths(rows.column_names, records)
    paths_by_field: dict[str, KeyPath] = {}
    detections = []
    for field, requested_name in source.requested_columns.items():
        path = _find_named_path(paths, requested_name or field, source.location)
        if path and (field in (*JSON_FIELDS, "source") or not _has_objects(records, path)):
            paths_by_field[field] = path
            continue
        unused_paths = {name: other for name, other in paths.items() if other not in paths_by_field.values()}
        candidates = (
            [] if requested_name else _find_candidates(field, unused_paths, records, paths_by_field.get("text"))
        )
        if len(candidates) == 1:
            paths_by_field[field] = paths[candidates[0]]
            detections.append(f"{candidates[0]!r} as the {field}")
        elif candidates:
            cause = f"has several columns that may be the {field}: {_list_names(candidates)}"
            if field == "text":
                raise InputError(f"{source.location} {cause}. {source.describe_selection(field)}")
            logger.warning("%s %s. None is used. %s", source.name, cause, source.describe_selection(field))
        elif requested_name or field == "text":
            raise _make_missing_column_error(field, paths, source)
    if detections:
        logger.warning("%s: used the column %s.", source.name, ", ".join(detections))
    return paths_by_field


def find_text_paths(records: Collection[Record], requested_name: str | None) -> list[KeyPath]:
    """Return the paths in `records` that may be the text: `requested_name` if it is given, and else usual names."""
    paths = _list_paths([*record for record in records], records)
    if requested_name is None:
        return [paths[name] for name in _find_candidates("text", paths, records, None)]
    path = _find_named_path(paths, requested_name, "The JSON object")
    return [path] if path and not _has_objects(records, path) else []


def iterate_nested_values(record: Mapping[Any, object], parent: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    """Yield each value of `record` and of its nested objects down to `MAX_KEY_DEPTH`, with its path below `parent`."""
    for key, value in record.items():
        if not isinstance(key, str):
            continue
        path = (*parent, key)
        yield path, value
        if isinstance(value, dict) and len(path) < MAX_KEY_DEPTH and key not in JSON_FIELDS:
            yield from iterate_nested_values(value, path)


def get_cell(record: Record, path: KeyPath) -> object:
    """Return the value at `path` in `record`, or None if a key is missing."""
    value: object = record
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return to_builtin(value)


def remove_cell(record: Record, path: KeyPath) -> Record:
    """Return a copy of `record` without the value at `path`, and without any object that this leaves empty."""
    remainder = dict(record)
    value = record.get(path[0])
    if len(path) > 1 and not isinstance(value, dict):
        return remainder
    if len(path) > 1 and isinstance(value, dict) and (nested_remainder := remove_cell(value, path[1:])):
        remainder[path[0]] = nested_remainder
    else:
        remainder.pop(path[0], None)
    return remainder


def _list_paths(column_names: Sequence[str], records: Collection[Record]) -> dict[str, KeyPath]:
    """Return the paths of the columns and of their nested keys, by dotted name."""
    paths: dict[str, KeyPath] = {name: (name,) for name in column_names}
    for record in records:
        for path, _ in iterate_nested_values(record):
            if len(path) > 1:
                paths.setdefault(".".join(path), path)
    return paths


def _find_named_path(paths: Mapping[str, KeyPath], expected_name: str, location: str) -> KeyPath | None:
    name = find_column(list(paths), expected_name, location)
    return None if name is None else paths[name]


def _has_objects(records: Collection[Record], path: KeyPath) -> bool:
    """Return whether `path` holds an object in some of `records`, and no other value in any."""
    cells = (get_cell(record, path) for record in records)
    return {isinstance(cell, dict) for cell in cells if cell is not None} == {True}


def _find_candidates(
    field: str, paths: Mapping[str, KeyPath], records: Collection[Record], text_path: KeyPath | None
) -> list[str]:
    """Return the names in `paths` that fit `field`. Columns take precedence over nested keys, and text over HTML."""
    ranks = {}
    for name, path in paths.items():
        keys = path[:-1] if len(path) > 1 and path[-1] in _VALUE_KEYS else path
        if get_usual_field(keys[-1]) != field:
            continue
        parents = keys[:-1]
        is_beside_text = text_path is None or text_path[: len(parents)] == parents
        if not is_beside_text and not all(key in _CONTAINER_KEYS for key in parents):
            continue
        if not records or any(_is_plausible_value(field, get_cell(record, path)) for record in records):
            ranks[name] = bool(parents), "html" in keys[-1].casefold()
    best_rank = min(ranks.values(), default=None)
    return [name for name, rank in ranks.items() if rank == best_rank]


def _is_plausible_value(field: str, cell: object) -> bool:
    """Return whether `cell` could be the `field`, unlike `"published": true` or an article's number."""
    if isinstance(cell, list) and cell:
        cell = cell[0]
    if field in ("text", "title"):
        return isinstance(cell, str) and any(map(str.isalpha, cell))
    if cell is None or isinstance(cell, dict | list):
        return False
    return field == "id" or sum(map(str.isdecimal, str(cell))) > 1


def _make_missing_column_error(field: str, paths: Mapping[str, KeyPath], source: TableSource) -> InputError:
    requested_name = source.requested_columns[field]
    parent_paths = {path[:-1] for path in paths.values()}
    names = [name for name, path in paths.items() if path not in parent_paths]
    # An input directory may contain unrelated workbooks and JSON files, even if the user names a column.
    is_skippable = source.file is not None and (not requested_name or source.file.suffix in (".json", ".xlsx"))
    error_type = NoDocumentsError if is_skippable else InputError
    return error_type(
        f"{source.location} has no column {requested_name or field!r}. Its columns are {_list_names(names)}. "
        f"{source.describe_selection(field)}"
    )


def _list_names(names: Sequence[str]) -> str:
    return ", ".join(" ".join(name.split())[:40] for name in names[:40])
