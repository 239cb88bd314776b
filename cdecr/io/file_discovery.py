"""Expansion of the user's paths into a list of input files."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from cdecr.errors import InputError
from cdecr.io.documents.web_page import HTML_SUFFIXES
from cdecr.io.file_names import ID_MAP_NAME
from cdecr.io.input_file import strip_gzip_suffix
from cdecr.io.result_manifest import MANIFEST_NAME, read_manifest

logger = logging.getLogger(__name__)

_SIDECAR_NAMES = (ID_MAP_NAME, "annotation.conf")  # these describe their sibling files, so they cause no warning
_MAX_LISTED_PATHS = 5
# A browser saves the resources of NAME.html in NAME_files, with a suffix in the language of its user interface.
_PAGE_RESOURCE_DIRECTORY = re.compile(
    r"(?P<page_stem>.+)[_.-](?:files?|Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|filer|pliki|soubory)"
)

type _PathsByReason = dict[str, list[Path]]


def list_files(paths: Sequence[Path], suffixes: Sequence[str]) -> dict[str, Path]:
    """List the files with one of `suffixes` among `paths`, recursively, and warn about all skipped paths.

    Returns:
        The files by name. A name is the path relative to the input directory, or the full path if names collide.
    """
    named_files: dict[Path, tuple[str, Path]] = {}  # by canonical path
    skipped_paths: _PathsByReason = defaultdict(list)
    for input_path in paths:
        try:
            for name, path in _iterate_files(input_path, suffixes, skipped_paths):
                canonical_path = path.parent.resolve() / path.name
                if canonical_path in named_files:
                    skipped_paths["duplicate input file(s)"].append(path)
                else:
                    named_files[canonical_path] = name, path
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check the path and its permissions.") from error
    _warn_about_skipped_paths(skipped_paths)

    paths_by_name = dict(named_files.values())
    if len(paths_by_name) < len(named_files):
        logger.warning("Files in different inputs have the same name, so ids contain the full path.")
        return {path.as_posix(): path for _, path in named_files.values()}
    return paths_by_name


def get_format_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path`, with `.csv` for `.csv.gz` and `.conll` for OntoNotes' `.v4_gold_conll`."""
    suffix = strip_gzip_suffix(path).suffix.lower()
    return ".conll" if suffix.endswith("conll") else suffix


def _iterate_files(
    input_path: Path, suffixes: Sequence[str], skipped_paths: _PathsByReason
) -> Iterator[tuple[str, Path]]:
    """Yield the name and path of each supported file, depth first in name order. Add others to `skipped_paths`."""
    if not input_path.is_dir():
        input_path.stat()  # raises OSError for a missing path
        if get_format_suffix(input_path) not in suffixes:
            raise InputError(f"{input_path} has an unsupported file type. Save it as one of {', '.join(suffixes)}.")
        yield input_path.name, input_path
        return

    result_paths = {input_path / name for name in read_manifest(input_path).files}
    visited_directories = {input_path.resolve()}
    stack = sorted(input_path.iterdir(), reverse=True)
    while stack:
        path = stack.pop()
        if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
            skipped_paths["hidden path(s)"].append(path)
        elif path in result_paths or (path / MANIFEST_NAME).exists():
            skipped_paths["earlier result(s) of cdecr"].append(path)
        elif _is_page_resource_directory(path):
            skipped_paths["resource directory path(s) of saved web pages"].append(path)
        elif path.is_dir() and path.resolve() in visited_directories:
            skipped_paths["directory path(s) already visited through a symbolic link"].append(path)
        elif path.is_dir():
            visited_directories.add(path.resolve())
            stack += sorted(path.iterdir(), reverse=True)
        elif not path.is_file():
            skipped_paths["broken link(s) or special file(s)"].append(path)
        elif get_format_suffix(path) in suffixes:
            yield path.relative_to(input_path).as_posix(), path
        elif path.name not in _SIDECAR_NAMES:
            skipped_paths["file(s) of an unsupported type"].append(path)


def _is_page_resource_directory(path: Path) -> bool:
    match = _PAGE_RESOURCE_DIRECTORY.fullmatch(path.name)
    if match is None or not path.is_dir():
        return False
    return any(path.with_name(match["page_stem"] + suffix).is_file() for suffix in HTML_SUFFIXES)


def _warn_about_skipped_paths(skipped_paths: _PathsByReason) -> None:
    for reason, paths in skipped_paths.items():
        listing = ", ".join(map(str, paths[:_MAX_LISTED_PATHS]))
        terminator = ", ..." if len(paths) > _MAX_LISTED_PATHS else "."
        logger.warning("Skipped %d %s: %s%s", len(paths), reason, listing, terminator)
