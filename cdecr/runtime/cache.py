"""A disk cache of arrays, keyed by a hash of everything that they were computed from."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
lazy from importlib.metadata import version

import numpy as np
lazy import platformdirs

from cdecr.algorithms.arrays import Ints
from cdecr.errors import ConfigError
from cdecr.runtime.files import open_atomic_path
from cdecr.runtime.hashing import compute_code_hash, compute_hash

DEFAULT_GIGABYTES = 10
LIBRARIES = ("lemminflect", "numpy", "pandas", "scipy", "syntok", "tokenizers", "torch", "transformers", "wordfreq")

type Arrays = dict[str, np.ndarray]


@cache
def _compute_software_hash() -> str:
    return compute_hash(compute_code_hash(), *map(version, LIBRARIES))


@dataclass
class _WriteCounter:
    """The bytes written since the last pruning. All namespaces of a cache share one counter."""

    byte_count: int = 0


@dataclass(frozen=True)
class Cache:
    """A cache that never changes a result: an entry that is corrupt or cannot be written is recomputed.

    Attributes:
        directory: The location of the entries. `None` disables the cache.
        max_bytes: The total size to which `prune` reduces the entries.
        namespace: A hash that is part of every key.
    """

    directory: Path | None = None
    max_bytes: float = DEFAULT_GIGABYTES * 1e9
    namespace: str = ""
    _writes: _WriteCounter = field(default_factory=_WriteCounter)

    @classmethod
    def from_directory(cls, directory: str | os.PathLike[str] | None = None) -> Cache:
        """Return a cache of `$CDECR_CACHE_GB` in `directory`, else in `$CDECR_CACHE`, else in the user's cache."""
        gigabytes = os.environ.get("CDECR_CACHE_GB") or DEFAULT_GIGABYTES
        try:
            max_bytes = float(gigabytes) * 1e9
        except ValueError as error:
            raise ConfigError(f"CDECR_CACHE_GB is {gigabytes!r}. Set it to a number of gigabytes.") from error
        root = directory or os.environ.get("CDECR_CACHE") or platformdirs.user_cache_path("cdecr")
        return cls(Path(root, "entries").expanduser().absolute(), max_bytes)

    def with_namespace(self, *dependencies: object) -> Cache:
        """Return a view of this cache whose keys also depend on `dependencies`."""
        return replace(self, namespace=compute_hash(self.namespace, *dependencies))

    def get_or_compute(
        self, keys: Sequence[str], compute: Callable[[Ints], Iterable[tuple[int, Arrays]]]
    ) -> Iterator[tuple[int, Arrays]]:
        """Yield the index and the entry of each of `keys`, in any order.

        Args:
            keys: The key of each entry within the namespace.
            compute: Takes the indices of the missing keys, if there are any, and yields each index with its entry.
        """
        missing_indices = []
        for index, key in enumerate(keys):
            entry = self._read_entry(key)
            if entry is None:
                missing_indices.append(index)
            else:
                yield index, entry
        if not missing_indices:
            return
        for index, entry in compute(np.array(missing_indices)):
            self._write_entry(keys[index], entry)
            yield index, entry

    def prune(self) -> None:
        """If anything was written, delete the least recently used entries until the rest fit in `max_bytes`."""
        if self.directory is None or not self._writes.byte_count:
            return
        self._writes.byte_count = 0
        entries = []
        for path in self.directory.glob("??/*.cdecr*"):
            with suppress(OSError):  # another process may be pruning too
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
        remaining_bytes = self.max_bytes
        for _, size, path in sorted(entries, reverse=True):
            remaining_bytes -= size
            if remaining_bytes < 0:
                with suppress(OSError):
                    path.unlink()

    def _get_entry_path(self, directory: Path, key: str) -> Path:
        name = compute_hash(_compute_software_hash(), self.namespace, key)
        return directory / name[:2] / f"{name}.cdecr"

    def _read_entry(self, key: str) -> Arrays | None:
        if self.directory is None:
            return None
        path = self._get_entry_path(self.directory, key)
        with suppress(OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile):
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                entry = dict(archive)
            names_hash = entry.pop("names").item()
            if names_hash == compute_hash(sorted(entry)):
                with suppress(OSError):  # the cache may be read-only
                    os.utime(path)
                return entry
        return None

    def _write_entry(self, key: str, entry: Arrays) -> None:
        if self.directory is None:
            return
        with suppress(OSError):
            self.directory.mkdir(0o700, parents=True, exist_ok=True)
            path = self._get_entry_path(self.directory, key)
            with open_atomic_path(path) as temporary_path, temporary_path.open("wb") as file:
                np.savez(file, allow_pickle=False, names=compute_hash(sorted(entry)), **entry)
                self._writes.byte_count += file.tell()
        if self._writes.byte_count > self.max_bytes / 10:
            self.prune()


NO_CACHE = Cache()
