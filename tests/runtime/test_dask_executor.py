"""Failures of an in-process cluster."""

import importlib
import sys
from functools import partial

import pytest
from distributed import LocalCluster

from cdecr.errors import DaskError
from cdecr.runtime import dask_executor, pool
from tests.helpers import LOOPBACK


class UnloadableTask:
    def __reduce__(self):
        return importlib.import_module, ("missing_module",)


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setattr(pool, "CHECK_INTERVAL_SECONDS", 0.01)
    monkeypatch.setattr(dask_executor, "WORKER_TIMEOUT_SECONDS", 0.2)
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOOPBACK) as cluster:
        yield cluster


def run_tasks(cluster, task, items):
    with dask_executor.connect_to_scheduler(cluster.scheduler_address) as open_pool, open_pool(task) as task_pool:
        return dict(task_pool.map_unordered(items))


def test_loss_of_last_worker_raises_dask_error(cluster):
    def generate_items():
        cluster.sync(cluster.workers[0].close)
        yield 1

    with pytest.raises(DaskError, match="no running workers"):
        run_tasks(cluster, abs, generate_items())


def test_error_names_worker_without_cdecr(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, dask_executor.__name__, None)
    with pytest.raises(DaskError, match=f"worker {cluster.workers[0].address} cannot import cdecr"):
        run_tasks(cluster, abs, [1])


def test_unloadable_task_raises_dask_error_and_leaves_cluster_usable(cluster):
    with pytest.raises(DaskError, match=r"cannot load its task.*missing_module"):
        run_tasks(cluster, UnloadableTask(), [1])
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("cdecr")]
    assert run_tasks(cluster, partial(pow, 2), [3, 4]) == {0: 8, 1: 16}
