import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cdecr.algorithms.arrays import argmax_by_group, batch_by_length, concatenate_ranges


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4))))
def test_concatenate_ranges_matches_builtin_range(segments):
    starts, lengths = np.array(segments, int).reshape(-1, 2).T
    expected = [index for start, length in segments for index in range(start, start + length)]
    assert concatenate_ranges(starts, starts + lengths).tolist() == expected


@given(st.lists(st.lists(st.integers(0, 3), min_size=1), min_size=1))
def test_argmax_by_group_returns_first_maximum(groups):
    group_ids = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    expected = [sum(map(len, groups[:index])) + group.index(max(group)) for index, group in enumerate(groups)]
    assert argmax_by_group(group_ids, np.concatenate(groups)).tolist() == expected


@given(st.lists(st.integers(1, 30)), st.booleans())
def test_batch_by_length_partitions_items_within_size_limit(lengths, should_shuffle):
    lengths = np.array(lengths, int)
    batches = batch_by_length(lengths, 24, np.random.default_rng(0) if should_shuffle else None)
    assert sorted(item for batch in batches for item in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * lengths[batch].max() <= 24 for batch in batches)
