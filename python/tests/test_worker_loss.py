"""Cluster solves that lose more workers than Dask allows for one task."""

import logging
import os
import signal
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster

import orbitope as gp
from orbitope import GRB, _cluster

HEARTS = str(Path(__file__).parents[2] / "examples/love_hearts.mod")


@contextmanager
def start_cluster(worker_count, *, processes):
    cluster = LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        processes=processes,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def model():
    model = gp.read(HEARTS, values={"n": 9})
    model.Params.OutputFlag, model.Params.TimeLimit = 0, 120
    return model


async def remove_workers_of_one_task(count, dask_scheduler):
    """Removes the worker that holds one task, `count` times. Returns the number removed."""
    task = next((task for task in dask_scheduler.tasks.values() if task.processing_on), None)
    removed_count = 0
    while task and task.processing_on and removed_count < count:
        await dask_scheduler.remove_worker(task.processing_on.address, stimulus_id="test")
        removed_count += 1
    return removed_count


def test_solve_finishes_on_the_last_of_five_workers(model, monkeypatch):
    # Tasks block until the workers are removed, so that no task finishes first.
    workers_removed, run_task = threading.Event(), _cluster.run_task

    def run_task_after_removal(*arguments):
        workers_removed.wait(120)
        return run_task(*arguments)

    def remove_workers(model, where):
        if not workers_removed.is_set() and client.run_on_scheduler(remove_workers_of_one_task, 4):
            workers_removed.set()

    monkeypatch.setattr(_cluster, "run_task", run_task_after_removal)
    # With queuing, the task might wait on the scheduler after a removal, and survive the others.
    with (
        dask.config.set({"distributed.scheduler.worker-saturation": float("inf")}),
        start_cluster(5, processes=False) as client,
    ):
        model.optimize(remove_workers, client=client)
        assert len(client.nthreads()) == 1
    assert (model.Status, model.ObjVal) == (GRB.OPTIMAL, 17)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
def test_task_that_crashes_every_restarted_worker_fails_the_solve(model, monkeypatch):
    monkeypatch.setattr(
        _cluster, "run_worker_task", lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    )
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        start_cluster(2, processes=True) as client,
        pytest.raises(gp.GurobiError, match=r"every worker died before task \d+ finished"),
    ):
        model.optimize(client=client)
