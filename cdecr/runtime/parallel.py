"""Parallel execution of tasks on local threads or on a Dask cluster."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any

lazy import torch

from cdecr.errors import ConfigError
from cdecr.runtime.cancellation import is_in_task, run_cancellable
from cdecr.runtime.pool import Pool, PoolFactory, Task
from cdecr.runtime.progress import track_progress

MIN_THREADS = 4  # if there are that many cores
MAX_THREADS = 8  # each holds the memory of a task, and they share the GIL
CORES_PER_THREAD = 4  # a batch is too small to occupy many more
SWITCH_INTERVAL_SECONDS = 5e-5  # by default, a thread would wait 5 ms for the GIL after each torch operation


def split_cores(core_count: int) -> tuple[int, int]:
    """Return the number of concurrent tasks for `core_count` cores, and the number of torch's threads for each."""
    target_count = min(max(core_count // CORES_PER_THREAD, MIN_THREADS), MAX_THREADS)
    cores_per_task = max(core_count // target_count, 1)
    return min(core_count // cores_per_task, MAX_THREADS), cores_per_task


@contextmanager
def _open_thread_pool(task: Task) -> Iterator[Pool]:
    """While one thread runs Python code, the others keep their cores or the GPU busy in the encoder."""
    core_count = torch.get_num_threads()
    thread_count, cores_per_task = split_cores(core_count)
    previous_interval = sys.getswitchinterval()
    cancel_event = threading.Event()
    caller_context = copy_context()  # so that the caller's `collect_warnings` receives the tasks' warnings

    def run_task(item: Any) -> Any:
        return caller_context.copy().run(run_cancellable, cancel_event, task, item)

    executor = ThreadPoolExecutor(thread_count, initializer=torch.set_num_threads, initargs=(cores_per_task,))
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    try:
        yield Pool(executor, run_task, max_pending=thread_count + 1)
    finally:
        cancel_event.set()
        executor.shutdown(cancel_futures=True)
        sys.setswitchinterval(previous_interval)
        torch.set_num_threads(core_count)


@dataclass(frozen=True)
class TaskExecutor:
    """Maps functions over items in the pools that `open_pool` creates."""

    open_pool: PoolFactory = _open_thread_pool

    def map[Shared, Item, Output](
        self,
        function: Callable[[Shared, Item], Output],
        shared: Shared,
        items: Iterable[Item],
        item_count: int,
        description: str,
    ) -> Iterator[tuple[int, Output]]:
        """Yield the index and `function(shared, item)` for each of `items`, in order of completion.

        A single item runs in the calling thread, so that its subtasks can run in parallel. The subtasks of a parallel
        task run in that task's thread.

        Args:
            function: The task. For a Dask cluster it must be picklable.
            shared: The first argument of every call, such as a model. Each Dask worker receives it once.
            items: The second argument of each call. Only a few are held in memory at a time.
            item_count: The number of `items`.
            description: The label of the progress bar.
        """
        task = partial(function, shared)
        if item_count < 2 or is_in_task():
            yield from enumerate(map(task, items))
        else:
            with self.open_pool(task) as pool:
                yield from track_progress(pool.map_unordered(items), description, item_count)


LOCAL_EXECUTOR = TaskExecutor()


@contextmanager
def create_executor(scheduler_address: str | None) -> Iterator[TaskExecutor]:
    """Yield an executor for the Dask scheduler at `scheduler_address`, or for local threads if it is `None`."""
    if scheduler_address is None:
        yield LOCAL_EXECUTOR
        return
    try:
        from cdecr.runtime.dask_executor import connect_to_scheduler
    except ModuleNotFoundError as error:
        raise ConfigError('A scheduler needs Dask. In the project directory, run pip install ".[dask]".') from error
    with connect_to_scheduler(scheduler_address) as open_pool:
        yield TaskExecutor(open_pool)
