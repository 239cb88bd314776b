"""Array type aliases, and vectorized operations on segments of consecutive items."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


class RowMatrix(Protocol):
    """A two-dimensional array, or a matrix that is read or computed in blocks."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, key: tuple[slice | Ints, slice], /) -> Floats:
        """Return the rows and the contiguous range of columns in `key`."""


def iterate_slices(length: int, slice_size: int) -> Iterator[slice]:
    """Yield consecutive slices of at most `slice_size` that cover `range(length)`."""
    for start in range(0, length, slice_size):
        yield slice(start, min(start + slice_size, length))


def compute_offsets(lengths: ArrayLike) -> Ints:
    """Return the start of each of consecutive segments with these `lengths`, followed by the end of the last."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def concatenate_ranges(starts: Ints, ends: Ints) -> Ints:
    """Return the concatenation of `range(start, end)` for each element of `starts` and `ends`."""
    lengths = ends - starts
    shifts = starts - compute_offsets(lengths)[:-1]
    return np.arange(lengths.sum()) + np.repeat(shifts, lengths)


def argmax_by_group(group_ids: Ints, scores: Floats | Ints) -> Ints:
    """Return the index into `scores` of each group's first maximum. `group_ids` ascends from 0 without gaps."""
    group_starts = np.flatnonzero(np.diff(group_ids, prepend=-1))
    group_maxima = np.maximum.reduceat(scores, group_starts)
    maximum_indices = np.flatnonzero(scores == group_maxima[group_ids])
    return maximum_indices[np.searchsorted(maximum_indices, group_starts)]


def batch_by_length(lengths: Ints, max_padded_size: int, rng: np.random.Generator | None = None) -> list[Ints]:
    """Group items of similar length into batches.

    Args:
        lengths: The length of each item.
        max_padded_size: The limit on a batch's item count times its greatest length. A longer item is its own batch.
        rng: If given, the grouping is perturbed and the batches are shuffled.

    Returns:
        The item indices of each batch.
    """
    jitter = 1 if rng is None else rng.uniform(0.92, 1.08, len(lengths))
    order = np.argsort(lengths * jitter, kind="stable")
    batches = list(_split_into_batches(order, lengths, max_padded_size))
    if rng is None:
        return batches
    return [batches[index] for index in rng.permutation(len(batches))]


def _split_into_batches(order: Ints, lengths: Ints, max_padded_size: int) -> Iterator[Ints]:
    batch_start = 0
    max_length = 0
    for position, length in enumerate(lengths[order].tolist()):
        max_length = max(max_length, length)
        padded_size = max_length * (position - batch_start + 1)
        if position > batch_start and padded_size > max_padded_size:
            yield order[batch_start:position]
            batch_start = position
            max_length = length
    if len(order):
        yield order[batch_start:]


def normalize_rows(vectors: Floats) -> Floats:
    """Scale each row of `vectors` to unit L2 norm. A zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
