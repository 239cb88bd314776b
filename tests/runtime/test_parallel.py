import itertools
import sys
import threading

import pytest
import torch

from cdecr.errors import ConfigError
from cdecr.runtime.parallel import LOCAL_EXECUTOR, MAX_THREADS, create_executor, split_cores
from cdecr.runtime.progress import track_progress


def test_map_runs_every_item_with_bounded_prefetch():
    consumed_items = []

    def generate_items():
        for item in range(50):
            consumed_items.append(item)
            yield item

    outputs = LOCAL_EXECUTOR.map(pow, 2, generate_items(), 50, "")
    first_output = next(outputs)
    assert len(consumed_items) <= MAX_THREADS + 1
    assert dict([first_output, *outputs]) == {item: 2**item for item in range(50)}


@pytest.mark.parametrize(
    ("core_count", "expected"), [(1, (1, 1)), (2, (2, 1)), (6, (6, 1)), (10, (5, 2)), (16, (4, 4)), (64, (8, 8))]
)
def test_split_cores_uses_every_core(core_count, expected):
    assert split_cores(core_count) == expected


def test_nested_tasks_run_in_parent_thread():
    def collect_thread_ids(*_):
        subtask_outputs = LOCAL_EXECUTOR.map(lambda *_: threading.get_ident(), None, range(3), 3, "")
        return {threading.get_ident(), *dict(subtask_outputs).values()}

    outputs = LOCAL_EXECUTOR.map(collect_thread_ids, None, range(2), 2, "")
    assert [len(thread_ids) for _, thread_ids in outputs] == [1, 1]


def test_failure_cancels_other_tasks_and_restores_process_settings():
    def run_task(_, item):
        for _ in track_progress(itertools.count() if item else (), "Infinite loop"):
            pass
        raise KeyError(item)

    thread_count = torch.get_num_threads()
    switch_interval = sys.getswitchinterval()
    with pytest.raises(KeyError):
        list(LOCAL_EXECUTOR.map(run_task, None, range(3), 3, ""))
    assert torch.get_num_threads() == thread_count
    assert sys.getswitchinterval() == switch_interval


def test_scheduler_without_dask_names_missing_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "cdecr.runtime.dask_executor", raising=False)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ConfigError, match=r"\.\[dask\]"), create_executor("inproc://unused"):
        pass
