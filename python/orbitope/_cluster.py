"""The adapter between the solver's cluster driver and Dask, which schedules and retries tasks.

Dask abandons a task with ``KilledWorker`` once a few workers have died while they held it. It
cannot tell whether the task crashed them. The adapter resubmits such a task, restricted to the
workers that are alive at that time. So the task finishes if one of those workers survives, and a
task that crashes every worker fails after finitely many attempts, even if workers are restarted.
"""

from __future__ import annotations

import functools
import math
import queue
import time
import uuid
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from ._core import run_task

try:
    from distributed import Client, KilledWorker, get_client
except ImportError as error:
    raise ImportError('Dask is not installed; run pip install ".[cluster]"') from error

#: The number of times that Dask reruns a task that raises an exception.
MAX_RETRIES = 2
#: The minimum number of seconds between two queries for the cluster's workers.
WORKER_POLL_INTERVAL = 0.5


@functools.lru_cache(maxsize=4)
def fetch_job_spec(dataset_name: str) -> str:
    """Returns the model and its parameters, which each worker fetches from the scheduler once.

    As a task argument, the job spec would make Dask schedule all tasks on the few workers that
    hold it. Broadcasting it fails if a worker dies during the broadcast.
    """
    job_spec: str = get_client().get_dataset(dataset_name)
    return job_spec


def run_worker_task(dataset_name: str, request: str) -> str:
    return run_task(fetch_job_spec(dataset_name), request)


@dataclass
class Task:
    task_id: int
    request: str
    #: The addresses of the workers that may run a resubmitted task. ``None`` allows all workers.
    allowed_workers: set[str] | None = None


class DaskCluster:
    """Implements the Rust trait ``Cluster``. With ``owns_client``, the solve closes ``client``."""

    def __init__(self, client: Client, *, owns_client: bool = False) -> None:
        self._client, self._owns_client = client, owns_client
        self._in_flight: dict[Future[str], tuple[Task, Executor]] = {}
        self._finished: queue.SimpleQueue[Future[str]] = queue.SimpleQueue()
        self._threads_by_worker: dict[str, int] = {}
        self._last_poll_time = -math.inf
        self._dataset_name = f"orbitope-{uuid.uuid4()}"

    def begin_solve(self, job_spec: str) -> None:
        self._client.publish_dataset(job_spec, name=self._dataset_name)

    def get_thread_count(self) -> int:
        if time.monotonic() > self._last_poll_time + WORKER_POLL_INTERVAL:
            self._poll_workers()
        return sum(self._threads_by_worker.values())

    def submit_task(self, task_id: int, request: str) -> None:
        self._start_task(Task(task_id, request))

    def wait_for_results(self, timeout: float) -> list[tuple[int, str]]:
        try:
            futures = [self._finished.get(timeout=timeout)]
        except queue.Empty:
            return []
        futures += [self._finished.get() for _ in range(self._finished.qsize())]
        results = []
        for future in futures:
            task, _ = self._in_flight.pop(future)
            try:
                results.append((task.task_id, future.result()))
            except KilledWorker as error:
                self._resubmit_task(task, error.last_worker.address)
        return results

    def end_solve(self) -> None:
        try:
            for _, executor in self._in_flight.values():
                executor.shutdown(wait=False)
            self._client.unpublish_dataset(self._dataset_name)
        finally:
            if self._owns_client:
                self._client.close()

    def _start_task(self, task: Task) -> None:
        # An executor fixes the worker restriction of its tasks, so each task has its own.
        executor = self._client.get_executor(
            pure=False, retries=MAX_RETRIES, workers=task.allowed_workers
        )
        future = executor.submit(run_worker_task, self._dataset_name, task.request)
        self._in_flight[future] = task, executor
        future.add_done_callback(self._finished.put)

    def _resubmit_task(self, task: Task, lost_worker: str) -> None:
        self._poll_workers()
        if task.allowed_workers is None:
            task.allowed_workers = set(self._threads_by_worker)
        # A worker with a fixed port restarts at the same address.
        task.allowed_workers.discard(lost_worker)
        self._require_live_worker(task)
        self._start_task(task)

    def _poll_workers(self) -> None:
        self._threads_by_worker = self._client.nthreads()
        self._last_poll_time = time.monotonic()
        for future, (task, _) in self._in_flight.items():
            if not future.done():
                self._require_live_worker(task)

    def _require_live_worker(self, task: Task) -> None:
        """Raises an error if no allowed worker is alive, in which case Dask would wait forever."""
        allowed_workers = task.allowed_workers
        if allowed_workers is not None and allowed_workers.isdisjoint(self._threads_by_worker):
            raise RuntimeError(
                f"every worker died before task {task.task_id} finished; "
                "the task may be crashing them, so check the workers' logs and memory limits"
            )


def connect(address: str) -> DaskCluster:
    """Returns the adapter for ``orbitope solve --scheduler``."""
    return DaskCluster(Client(address, set_as_default=False), owns_client=True)
