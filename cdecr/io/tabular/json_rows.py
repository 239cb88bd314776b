"""Location of the articles in a JSON file: a list, a list under a key, an object keyed by id, or one object."""

import logging
from typing import TypeGuard

from cdecr.errors import InputError
from cdecr.io.column_names import get_usual_field
from cdecr.io.input_file import InputFile, NoDocumentsError, parse_json
from cdecr.io.tabular.fields import MAX_KEY_DEPTH, find_text_paths, iterate_nested_values
from cdecr.io.tabular.rows import Record, TableRows

logger = logging.getLogger(__name__)

# These keys name a list of articles, unlike `paragraphs` or `comments`, which are parts of one.
_COLLECTION_KEYS = (
    *("articles", "data", "docs", "documents", "entries", "hits", "items"),
    *("news", "posts", "records", "results", "rows", "stories"),
)


def read_json_rows(file: InputFile) -> TableRows:
    """Read the objects in `file` that are its documents. Raises `NoDocumentsError` if it has none."""
    fix = "Fix the syntax. If the file has one object per line, change its suffix to .jsonl."
    content = parse_json(file.read_text(), str(file.path), fix)
    if _is_record_list(content):
        return _build_rows(file, content)
    if not isinstance(content, dict) or not content:
        raise NoDocumentsError(
            f"{file.path} is not a JSON array of objects or an object with articles. Provide documents or WEC mentions."
        )

    lists_by_name = {".".join(path): value for path, value in iterate_nested_values(content) if _is_record_list(value)}
    if (requested_key := file.options.json_key) is not None:
        if requested_key not in lists_by_name:
            raise NoDocumentsError(
                f"{file.path} has no list of objects under {requested_key!r}, within {MAX_KEY_DEPTH} levels. "
                f"Pass one of {list(lists_by_name)[:40]} as --json-key."
            )
        return _build_rows(file, lists_by_name[requested_key])
    if _is_keyed_by_id(content, file):
        return TableRows.from_records(
            {f"{file.path}, key {key!r}": {"id": key} | record for key, record in content.items()}
        )
    if (name := _select_list(content, lists_by_name, file)) is not None:
        if lists_by_name[name]:
            logger.warning("%s: read the list %r, and skipped any other keys.", file.path, name)
        return _build_rows(file, lists_by_name[name])
    return TableRows(list(content), {str(file.path): content}, is_single_object=True)


def _is_record_list(value: object) -> TypeGuard[list[Record]]:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_keyed_by_id(content: Record, file: InputFile) -> bool:
    """Return whether `content` has several values, and each is an object with a text."""
    return len(content) > 1 and all(
        isinstance(value, dict) and find_text_paths([value], file.options.text) for value in content.values()
    )


def _select_list(content: Record, lists_by_name: dict[str, list[Record]], file: InputFile) -> str | None:
    """Return the name of the list in `lists_by_name` that has the articles, or None if `content` is one article."""
    names = [name for name, records in lists_by_name.items() if find_text_paths(records, file.options.text) and records]
    collection_names = [name for name in names if _is_collection_name(name)]
    own_text_paths = find_text_paths([content], file.options.text)
    if own_text_paths and not collection_names:
        return None
    if not names:
        # The list is empty, or lacks a text column, which a later error reports with the list's columns.
        return next(filter(_is_collection_name, lists_by_name), None)
    if len(names) > 1:
        raise InputError(f"{file.path}: the lists {names[:40]} all have texts. Select one with --json-key.")

    has_own_text = any(len(path) == 1 for path in own_text_paths)
    has_own_title = any(get_usual_field(key) == "title" for key in content)
    if has_own_text or (has_own_title and not collection_names):
        raise InputError(
            f"{file.path} may be one article, or have its articles in the list {names[0]!r}. "
            f"Pass --json-key {names[0]}, or write the article, with its whole text under one key, in a JSON array."
        )
    return names[0]


def _is_collection_name(name: str) -> bool:
    return name.rpartition(".")[2].casefold() in _COLLECTION_KEYS


def _build_rows(file: InputFile, items: list[Record]) -> TableRows:
    return TableRows.from_records({f"{file.path}, item {position}": item for position, item in enumerate(items, 1)})
