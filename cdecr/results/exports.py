"""The files of `--export`, which a result directory holds beside its tables."""

from collections.abc import Callable, Iterable
from pathlib import Path

from cdecr.data import schemas
from cdecr.data.article import Article
from cdecr.io.result_manifest import read_manifest
from cdecr.io.writers import FORMATS, serialize_articles
from cdecr.results.result import Result
from cdecr.results.to_articles import convert_to_articles

_DIRECTORY_FORMATS = ("brat", "rs3")  # they have a file for each document


def list_stored_formats(directory: Path) -> list[str]:
    """Return the formats in which the result in `directory` was exported."""
    stored_names = {path.partition("/")[0] for path in read_manifest(directory).files}
    return [name for name in FORMATS if _get_export_name(name) in stored_names]


def list_export_files(format_names: Iterable[str]) -> list[str]:
    """Return the file name in a result directory for each of `format_names` that is written as a single file."""
    return [_get_export_name(name) for name in format_names if name not in _DIRECTORY_FORMATS]


def serialize_exports(
    result: Result, format_names: Iterable[str], parse_articles: Callable[[list[Article]], list[Article]]
) -> dict[str, str]:
    """Return the texts of `result` in `format_names`, by their paths relative to the result directory.

    `parse_articles` adds the discourse trees that rs3 needs.
    """
    texts_by_path = {}
    for format_name in dict.fromkeys(format_names):
        articles = convert_to_articles(result, result.steps[schemas.INPUT_ANNOTATIONS.name])
        if format_name == "rs3":
            articles = parse_articles(articles)
        content = serialize_articles(articles, format_name, result)
        export_name = _get_export_name(format_name)
        if isinstance(content, str):
            texts_by_path[export_name] = content
        else:
            texts_by_path |= {f"{export_name}/{file_name}": text for file_name, text in content.items()}
    return texts_by_path


def _get_export_name(format_name: str) -> str:
    return format_name if format_name in _DIRECTORY_FORMATS else f"export.{format_name}"
