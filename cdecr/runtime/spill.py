"""Arrays in temporary files, for intermediate results that would not fit in memory.

A file is readable only by its owner and has no directory entry, so no error, interrupt or kill leaves it behind.
It is read explicitly, because the pages of a memory map would count as resident memory.
"""

import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import pairwise
from typing import IO

import numpy as np

from cdecr.algorithms.arrays import Floats, Ints, compute_offsets
from cdecr.errors import CdecrError

MAX_MEMORY_BYTES = 16 * 2**20  # smaller content stays in memory
DISK_DIRECTORY = "/var/tmp"  # unlike /tmp, it is not a tmpfs


def get_spill_directory() -> str:
    """Return `$TMPDIR` if it is set, else `DISK_DIRECTORY` if it is writable, else Python's temporary directory."""
    if directory := os.environ.get("TMPDIR"):
        return directory
    return DISK_DIRECTORY if os.access(DISK_DIRECTORY, os.W_OK) else tempfile.gettempdir()


class SpillFile:
    """A temporary file of arrays, which is closed when this object is garbage-collected. It is not thread-safe.

    Its methods raise a `CdecrError` if the file cannot be created, or the disk is full.
    """

    def __init__(self) -> None:
        self._directory = get_spill_directory()
        self._file = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES, prefix="cdecr-", dir=self._directory)  # noqa: SIM115
        weakref.finalize(self, _close_file, self._file)

    def write_array(self, array: Floats) -> int:
        """Append the elements of `array` in row-major order, and return their byte offset."""
        with self._wrap_os_errors():
            byte_offset = self._file.seek(0, os.SEEK_END)
            if byte_offset + array.nbytes > MAX_MEMORY_BYTES:
                self._file.rollover()
            self._file.write(np.ascontiguousarray(array).data)
            self._file.flush()
        return byte_offset

    def read_array(self, byte_offset: int, dtype: np.dtype, elements: slice) -> Floats:
        """Return the range `elements` of the flattened array of `dtype` at `byte_offset`. The result is read-only."""
        with self._wrap_os_errors():
            self._file.seek(byte_offset + elements.start * dtype.itemsize)
            return np.frombuffer(self._file.read((elements.stop - elements.start) * dtype.itemsize), dtype)

    @contextmanager
    def _wrap_os_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CdecrError(
                f"Cannot use a temporary file in {self._directory}: {error.strerror or error}. "
                "Set TMPDIR to a writable directory with about 2 MB of free disk space for each article."
            ) from error


class SpilledMatrix:
    """A `RowMatrix` in a `SpillFile`, of `segment_count` segments of consecutive rows.

    A segment is stored in column-major order, so a range of its columns takes one read. The segments are written in
    any order, before the first read.
    """

    def __init__(self, segment_count: int) -> None:
        self._file = SpillFile()
        self._byte_offsets = np.zeros(segment_count, np.int64)
        self._row_counts = np.zeros(segment_count, np.int64)
        self._column_count = 0
        self._dtype: np.dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        return int(self._row_counts.sum()), self._column_count

    def write_segment(self, segment_index: int, rows: Floats) -> None:
        """Store `rows` as the segment `segment_index`. All non-empty segments must have the same width and dtype."""
        if not len(rows):
            return
        self._row_counts[segment_index] = len(rows)
        self._column_count = rows.shape[1]
        self._dtype = rows.dtype
        self._byte_offsets[segment_index] = self._file.write_array(rows.T)

    def __getitem__(self, key: tuple[slice | Ints, slice], /) -> Floats:
        """Return a copy of the rows and the contiguous range of columns in `key`. Ascending rows are fastest."""
        row_key, column_key = key
        row_offsets = self._row_offsets
        rows = np.arange(*row_key.indices(row_offsets[-1])) if isinstance(row_key, slice) else row_key
        columns = range(self._column_count)[column_key]
        output = np.empty((len(rows), len(columns)), self._dtype)
        segment_indices = np.searchsorted(row_offsets, rows, "right") - 1
        run_starts = np.flatnonzero(np.diff(segment_indices, prepend=-1)).tolist()
        for start, end in pairwise([*run_starts, len(rows)]):
            segment_index = segment_indices[start]
            segment = self._read_segment(segment_index, columns)
            output[start:end] = segment[rows[start:end] - row_offsets[segment_index]]
        return output

    @cached_property
    def _row_offsets(self) -> Ints:
        return compute_offsets(self._row_counts)

    def _read_segment(self, segment_index: int, columns: range) -> Floats:
        row_count = int(self._row_counts[segment_index])
        elements = slice(columns.start * row_count, columns.stop * row_count)
        values = self._file.read_array(int(self._byte_offsets[segment_index]), self._dtype, elements)
        return values.reshape(len(columns), row_count).T


def _close_file(file: IO[bytes]) -> None:
    with suppress(OSError):  # after a failed write, flushing the buffer fails again
        file.close()
