"""Task pools on a Dask cluster. Dask is optional, so only a run with a scheduler imports this module."""

import pkgutil
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from cdecr.errors import DaskError
from cdecr.runtime.cancellation import run_cancellable
from cdecr.runtime.hashing import compute_code_hash
from cdecr.runtime.pool import Pool, PoolFactory, Task

CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 60  # without a running worker, at the start or later

# Resolving this name imports cdecr, through a function that a process without cdecr can unpickle.
_IMPORT_PROBE = f"{__name__}:__name__"


class _TaskPlugin(WorkerPlugin):
    """Holds the task with its model. The scheduler sends a plugin to every worker, even one that (re)starts later."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.code_hash = compute_code_hash()


def _run_on_worker(plugin_name: str, item: Any) -> Any:
    worker = get_worker()
    plugin = worker.plugins[plugin_name]
    assert isinstance(plugin, _TaskPlugin)
    if plugin.code_hash != compute_code_hash():
        raise DaskError(f"The worker {worker.address} has another version of cdecr. Install this version there.")
    return run_cancellable(threading.Event(), plugin.task, item)


@contextmanager
def connect_to_scheduler(address: str) -> Iterator[PoolFactory]:
    """Yield a factory of pools on the cluster at `address`. A failure of the cluster raises a `DaskError`."""
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DaskError(f"Cannot connect to a Dask scheduler at {address}. Start one, or fix the address.") from error
    with client:
        _wait_for_worker(client, address)
        _check_imports(client, address)
        try:
            yield partial(_open_dask_pool, client, address)
        except (KilledWorker, CancelledError) as error:
            raise DaskError(
                f"The cluster at {address} lost a task, because its scheduler stopped or its workers died repeatedly. "
                "Check their logs, give each worker 3 GB of memory, and rerun to resume."
            ) from error


def _wait_for_worker(client: Client, address: str) -> None:
    """Raise `DaskError` unless the scheduler at `address` has a running worker within `WORKER_TIMEOUT_SECONDS`."""
    try:
        client.wait_for_workers(1, WORKER_TIMEOUT_SECONDS)
    except TimeoutError as error:
        raise DaskError(
            f"The scheduler at {address} has had no running workers for {WORKER_TIMEOUT_SECONDS} seconds. "
            "Start some with dask worker, or check their logs and memory, and rerun to resume."
        ) from error
    except Exception as error:  # the type depends on how far the client has closed
        raise DaskError(
            f"Lost the connection to the scheduler at {address}. Restart it, and rerun to resume."
        ) from error


def _check_imports(client: Client, address: str) -> None:
    """Raise `DaskError` if a worker, or the scheduler at `address`, cannot import cdecr."""
    fix = "Install this version of cdecr there."
    for worker_address, outcome in client.run(pkgutil.resolve_name, _IMPORT_PROBE, on_error="return").items():
        if isinstance(outcome, ImportError | SyntaxError):
            raise DaskError(f"The worker {worker_address} cannot import cdecr: {outcome}. {fix}") from outcome
    try:
        client.run_on_scheduler(pkgutil.resolve_name, _IMPORT_PROBE)
    except (ImportError, SyntaxError) as error:
        raise DaskError(f"The scheduler at {address} cannot import cdecr: {error}. {fix}") from error


def _register_task(client: Client, address: str, task: Task, plugin_name: str) -> None:
    try:
        client.register_plugin(_TaskPlugin(task), plugin_name)
    except Exception as error:  # Dask reports a worker's failure to unpickle as a bare `Exception`
        cause = " ".join(str(error).split())
        raise DaskError(
            f"A worker of the cluster at {address} cannot load its task: {cause}. "
            "Give each worker this version of cdecr and the model's encoder."
        ) from error


@contextmanager
def _open_dask_pool(client: Client, address: str, task: Task) -> Iterator[Pool]:
    plugin_name = f"cdecr-{uuid4()}"
    executor = client.get_executor(pure=False)
    try:
        _register_task(client, address, task, plugin_name)
        thread_count = sum(client.nthreads().values())
        yield Pool(
            executor,
            partial(_run_on_worker, plugin_name),
            max_pending=2 * thread_count + 2,
            check_workers=partial(_wait_for_worker, client, address),
        )
    finally:
        if client.status == "running":
            with suppress(Exception):  # a worker that died or lacks the plugin must not hide the run's outcome
                executor.shutdown(wait=False)
                client.unregister_worker_plugin(plugin_name)
