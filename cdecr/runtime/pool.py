"""The interface that local threads and a Dask cluster share."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

CHECK_INTERVAL_SECONDS = 2

type Task = Callable[[Any], Any]
type PoolFactory = Callable[[Task], AbstractContextManager[Pool]]


@dataclass(frozen=True)
class Pool:
    """An executor that is set up for one task function.

    Attributes:
        executor: Runs the tasks.
        run_task: The task function, in the form that `executor` needs.
        max_pending: The maximum number of items that are submitted and not yet collected.
        check_workers: Is called after each `CHECK_INTERVAL_SECONDS` without an output. It raises an error if the
            pending tasks cannot finish.
    """

    executor: Executor
    run_task: Task
    max_pending: int
    check_workers: Callable[[], None] | None = None

    def map_unordered(self, items: Iterable[Any]) -> Iterator[tuple[int, Any]]:
        """Yield the index and the task's output for each of `items`, in order of completion."""
        pending: dict[Future[Any], int] = {}

        def collect_outputs(max_remaining: int) -> Iterator[tuple[int, Any]]:
            while len(pending) > max_remaining:
                done_futures = wait(pending, CHECK_INTERVAL_SECONDS, FIRST_COMPLETED).done
                if not done_futures and self.check_workers is not None:
                    self.check_workers()
                for future in done_futures:
                    yield pending.pop(future), future.result()

        for index, item in enumerate(items):
            pending[self.executor.submit(self.run_task, item)] = index
            yield from collect_outputs(self.max_pending - 1)
        yield from collect_outputs(0)
