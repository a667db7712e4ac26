"""Measures checkpoints, estimates and clusters. It needs the package installed with [cluster].

python crates/bench/long_runs.py kills examples/love_hearts.mod -D n=14
python crates/bench/long_runs.py cost examples/love_hearts.mod -D n=14
python crates/bench/long_runs.py estimates examples/love_hearts.mod -D n=14
python crates/bench/long_runs.py dask examples/love_hearts.mod -D n=13
python crates/bench/long_runs.py simulate examples/love_hearts.mod -D n=15 --workers 256
"""

from __future__ import annotations

import argparse
import heapq
import json
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import orbitope as gp
from orbitope._core import run_task

COMMAND = [sys.executable, "-c", "import sys; from orbitope._command import main; sys.exit(main())"]
KILL_COUNT = 10


def load_model(options: argparse.Namespace, **parameters: float) -> gp.Model:
    values = dict(setting.split("=") for setting in options.D)
    model = gp.read(options.model, values=values)
    for name, value in {"OutputFlag": 0, "Threads": 1, **parameters}.items():
        model.setParam(name, value)
    return model


def solve_model(options: argparse.Namespace, **arguments: Any) -> gp.Model:
    model = load_model(options)
    model.optimize(**arguments)
    assert model.Status == gp.GRB.OPTIMAL
    return model


def start_command(options: argparse.Namespace, *arguments: object) -> subprocess.Popen[bytes]:
    """Starts the command, and returns once it has read the model."""
    settings = [f"-D{setting}" for setting in options.D]
    command = [*COMMAND, "solve", options.model, "--json", *settings, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    next(line for line in process.stderr or () if line.startswith(b"Read "))
    return process


def measure_kills(options: argparse.Namespace, path: Path) -> None:
    """Kills a solve at random moments, and reports the time since its last save."""
    baseline, losses = solve_model(options), []
    saving = ["--checkpoint", path, "--checkpoint-every", options.every]
    for _ in range(KILL_COUNT):
        process, started = (
            start_command(options, *saving, "--threads", random.randint(1, 2)),
            time.time(),
        )
        time.sleep(options.every + random.random() * baseline.Runtime / KILL_COUNT / 2)
        assert process.poll() is None, "the model is too easy for this interval"
        killed = time.time()
        process.kill()
        process.communicate()
        losses.append(killed - max(started, path.stat().st_mtime if path.exists() else 0))
    result = json.loads(start_command(options, *saving, "--threads", 1).communicate()[0])
    assert result["status"] == "optimal" and math.isclose(result["objective"], baseline.ObjVal)
    total = json.loads(path.read_text().splitlines()[1])["seconds"]
    print(f"{result['engine']}: optimum {baseline.ObjVal:g} after {KILL_COUNT} kills")
    print(f"maximum loss {max(losses):.3f} s at an interval of {options.every} s")
    print(
        f"{total:.2f} s kept in all, against {baseline.Runtime:.2f} s uninterrupted on one thread"
    )


def measure_checkpoint_cost(options: argparse.Namespace, path: Path) -> None:
    """Compares the best times with and without a checkpoint."""
    baseline, saving = [], []
    for _ in range(options.repeats):
        baseline.append(solve_model(options).Runtime)
        saving.append(solve_model(options, checkpoint=path, checkpointEvery=options.every).Runtime)
        path.unlink()
    print(f"{min(baseline):.3f} s without a checkpoint, {min(saving):.3f} s with a checkpoint")
    print(f"cost {min(saving) / min(baseline) - 1:+.1%}")


def measure_estimates(options: argparse.Namespace, _: Path) -> None:
    """Compares estimates after a twentieth of the run with the actual time."""
    for seed in range(options.repeats):
        model = load_model(options, Seed=seed)
        model.optimize()
        trial = model.Runtime / 20
        estimate = load_model(options, Seed=seed, TimeLimit=trial).estimate()
        ratio = estimate.seconds / (model.Runtime - trial)
        print(f"seed {seed}: {model.Runtime:.2f} s; estimate over actual time {ratio:.2f}")


def measure_dask(options: argparse.Namespace, path: Path) -> None:
    """Times two worker processes beside one thread, and then injects faults."""
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        optimum = solve_model(options, client=client).ObjVal
        pairs = [
            (solve_model(options), solve_model(options, client=client))
            for _ in range(options.repeats)
        ]
        serial_seconds, parallel_seconds = (
            statistics.median(pair[index].Runtime for pair in pairs) for index in (0, 1)
        )
        print(
            f"{serial_seconds:.3f} s on one thread, {parallel_seconds:.3f} s on two workers: {serial_seconds / parallel_seconds:.2f}"
        )

        arguments = ["--scheduler", cluster.scheduler_address, "--checkpoint", path]
        for fault in ("a worker is killed", "the driver is restarted", "a worker joins"):
            if fault == "a worker joins":
                cluster.scale(1)
                while len(client.nthreads()) > 1:
                    time.sleep(0.1)
            workers = list(client.run(os.getpid).values())
            process = start_command(
                options, *arguments, "--checkpoint-every", parallel_seconds / 10
            )
            if fault == "a worker joins":
                cluster.scale(2)
            time.sleep(parallel_seconds / 2)
            assert process.poll() is None, "the model is too easy"
            if fault == "a worker is killed":
                os.kill(workers[0], signal.SIGKILL)
            elif fault == "the driver is restarted":
                process.kill()
                process.communicate()
                process = start_command(options, *arguments)
            stdout, log = process.communicate()
            result = json.loads(stdout)
            assert (result["status"], result["objective"]) == ("optimal", optimum), result
            messages = [
                line for line in log.decode().splitlines() if line[:7] in "Threads Resuming"
            ]
            print(f"{fault}: optimum {optimum:g}; {'; '.join(messages)}")
            client.wait_for_workers(2)
            path.unlink()


class SimulatedCluster:
    """Runs the real driver's tasks here, and schedules their measured times on simulated workers."""

    def __init__(self, workers: int, latency: float, handling: float) -> None:
        self.latency, self.handling = latency, handling
        self.now, self.busy, self.tasks = 0.0, 0.0, 0
        self.free_at = [0.0] * workers
        self.arrivals: list[tuple[float, int, str]] = []

    def begin_solve(self, job_spec: str) -> None:
        self.job_spec = job_spec

    def get_thread_count(self) -> int:
        return len(self.free_at)

    def submit_task(self, task_id: int, task: str) -> None:
        started = time.thread_time()
        result = run_task(self.job_spec, task)
        seconds = time.thread_time() - started
        self.now += self.handling
        finish = max(self.free_at[0], self.now + self.latency) + seconds
        heapq.heapreplace(self.free_at, finish)
        heapq.heappush(self.arrivals, (finish + self.latency, task_id, result))
        self.busy, self.tasks = self.busy + seconds, self.tasks + 1

    def wait_for_results(self, _: float) -> list[tuple[int, str]]:
        self.now, results = max(self.now, self.arrivals[0][0]), []
        while self.arrivals and self.arrivals[0][0] <= self.now:
            results.append(heapq.heappop(self.arrivals)[1:])
        return results

    def end_solve(self) -> None:
        pass


def simulate_cluster(options: argparse.Namespace, _: Path) -> None:
    """A simulation of many workers. Efficiency is one thread's time over all the workers' time."""
    started = time.thread_time()
    serial_seconds = options.alone or (solve_model(options) and time.thread_time() - started)
    cluster, model = (
        SimulatedCluster(options.workers, options.latency, options.handling),
        load_model(options),
    )
    inner = model._orbitope
    inner.state.optimize(
        inner.settings.to_solve_settings(), (None, None, [], ""), (None, None, cluster)
    )
    assert model.Status == gp.GRB.OPTIMAL
    print(
        f"optimum {model.ObjVal:g}; {cluster.tasks} tasks took {cluster.busy:.1f} s, alone {serial_seconds:.1f} s"
    )
    efficiency = serial_seconds / (options.workers * cluster.now)
    print(
        f"simulated: {cluster.now:.2f} s on {options.workers} workers, efficiency {efficiency:.0%}"
    )


def main() -> None:
    trials = {
        "kills": measure_kills,
        "cost": measure_checkpoint_cost,
        "estimates": measure_estimates,
        "dask": measure_dask,
        "simulate": simulate_cluster,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("model")
    parser.add_argument("-D", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--every", type=float, help="seconds between saves; kills needs it")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--workers", type=int, default=256)
    parser.add_argument("--alone", type=float, help="one thread's seconds, if they are known")
    parser.add_argument("--latency", type=float, default=0.0, help="seconds each way")
    parser.add_argument("--handling", type=float, default=0.0, help="driver's seconds a task")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        trials[options.trial](options, Path(directory, "run.checkpoint"))


if __name__ == "__main__":
    main()
