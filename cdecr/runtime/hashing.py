"""SHA-256 hashes of values, of files and of the package's source code."""

import hashlib
from functools import cache
from pathlib import Path

lazy import numpy as np

PACKAGE_DIRECTORY = Path(__file__).parents[1]


def compute_hash(*parts: object) -> str:
    """Return the hex digest of `parts`. Each is an integer array, or a value that its `ascii` fully describes."""
    hasher = hashlib.sha256()
    for part in parts:
        data = np.ascontiguousarray(part, np.int64).tobytes() if isinstance(part, np.ndarray) else ascii(part).encode()
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()


def compute_file_hash(path: Path) -> str:
    """Return the hex digest of the bytes of the file at `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def compute_code_hash() -> str:
    """Return the hex digest of all Python files of the `cdecr` package."""
    source_paths = sorted(PACKAGE_DIRECTORY.rglob("*.py"))
    return compute_hash(*(path.read_text(encoding="utf-8") for path in source_paths))
