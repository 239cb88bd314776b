"""Reading text files, and writing files atomically."""

import errno
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from cdecr.errors import CdecrError, InputError
from cdecr.runtime.permissions import copy_permissions


def read_text(path: Path) -> str:
    """Read the UTF-8 file at `path`, with or without a byte-order mark, or raise an `InputError`."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8.") from error


def enumerate_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each line of `text` with its 1-based number. Unlike `str.splitlines`, split only at LF, CRLF and CR."""
    return enumerate(re.split(r"\r\n?|\n", text), 1)


@contextmanager
def open_atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which is renamed to `path` if the block finishes and is deleted otherwise.

    If `path` exists, the temporary file is private until it gets the permissions of `path`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    previous_status = path.stat() if path.is_file() else None
    try:
        if previous_status is not None:
            temporary_path.touch(0o600, exist_ok=False)
        yield temporary_path
        if previous_status is not None:
            copy_permissions(previous_status, temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def find_existing_directory(output_directory: Path) -> Path:
    """Return `output_directory` or its nearest existing ancestor. Raise `CdecrError` if that is not a directory."""
    candidates = (output_directory, *output_directory.absolute().parents)
    existing_path = next(path for path in candidates if os.path.lexists(path))
    if not existing_path.is_dir():
        raise CdecrError(f"{existing_path} is not a directory. Move it, or choose another --out.")
    return existing_path


def sync_to_disk(paths: Iterable[Path]) -> None:
    """Flush the files and directories `paths`, so that they survive a power failure.

    Paths that cannot be opened for that, such as a directory on Windows, and file systems without fsync are skipped.
    """
    for path in paths:
        try:
            descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EINVAL, errno.ENOTSUP):
                raise


@contextmanager
def wrap_write_errors(output_path: Path) -> Iterator[None]:
    """Convert an `OSError` in the block to a one-line `CdecrError` that names `output_path`."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else " ".join(str(error).split())
        raise CdecrError(f"Cannot write to {output_path}: {cause}. Fix the cause, or choose another --out.") from error


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, as UTF-8."""
    with open_atomic_path(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    """Write `value` to `path` atomically, as indented JSON."""
    write_text(path, json.dumps(value, indent=2) + "\n")
