"""Checkpoints, estimates and Dask."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import orbitope as gp
from orbitope import GRB

HEARTS = str(Path(__file__).parents[2] / "examples/love_hearts.mod")


def read_hearts(rows, **parameters):
    model = gp.read(HEARTS, values={"n": rows})
    for name, value in {"OutputFlag": 0, **parameters}.items():
        model.setParam(name, value)
    return model


def test_a_new_model_resumes_from_the_checkpoint(tmp_path):
    path = tmp_path / "run"
    first = read_hearts(11, NodeLimit=200_000)
    first.optimize(checkpoint=path, checkpointEvery=0.01)
    assert first.Status == GRB.NODE_LIMIT
    second = read_hearts(11)
    assert second.estimate(path).seconds == 0
    second.optimize(checkpoint=path)
    assert (second.Status, second.ObjVal) == (GRB.OPTIMAL, 22)
    second.optimize(checkpoint=path)
    assert (second.Status, second.ObjVal, second.NodeCount) == (GRB.OPTIMAL, 22, 0)

    with pytest.raises(gp.GurobiError, match="another model"):
        read_hearts(10).optimize(checkpoint=path)
    with pytest.raises(gp.GurobiError, match="checkpointEvery"):
        second.optimize(checkpoint=path, checkpointEvery=0)
    with pytest.raises(gp.GurobiError, match="LazyConstraints"):
        read_hearts(11, LazyConstraints=1).optimize(checkpoint=path)


def test_a_failed_last_save_raises_and_keeps_the_solution(tmp_path):
    path, result_path = tmp_path / "run", tmp_path / "best.sol"
    model = read_hearts(6, ResultFile=str(result_path))
    with pytest.raises(gp.GurobiError, match="the search was not saved") as raised:
        model.optimize(lambda *_: path.mkdir(exist_ok=True), [GRB.Callback.MIPSOL], checkpoint=path)
    assert raised.value.errno == GRB.Error.FILE_WRITE
    assert (model.Status, model.ObjVal) == (GRB.OPTIMAL, 10)
    assert sum(var.X for var in model.getVars()) == 10
    assert result_path.exists()


def test_a_checkpoint_in_use_is_rejected(tmp_path):
    path = tmp_path / "run"
    with pytest.raises(gp.GurobiError, match="in use by another run"):
        read_hearts(6).optimize(
            lambda *_: read_hearts(6).optimize(checkpoint=path),
            [GRB.Callback.MIPSOL],
            checkpoint=path,
        )
    read_hearts(6).optimize(checkpoint=path)
    assert list(tmp_path.iterdir()) == [path]


def test_estimate_of_an_intractable_model():
    estimate = read_hearts(18, NodeLimit=3e6).estimate()
    assert 1 < estimate.coreHours < float("inf")
    assert estimate.objective < estimate.bound
    assert "on one core" in repr(estimate)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM")
def test_sigterm_saves_and_then_ends_the_program(tmp_path):
    program = f"""
import os, signal, orbitope as gp
model = gp.read({HEARTS!r}, values={{"n": 22}})
model.Params.TimeLimit = 120
end = lambda model, where: os.kill(os.getpid(), signal.SIGTERM)
model.optimize(end, [gp.GRB.Callback.MIPSOL], checkpoint="run")
"""
    process = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False)
    assert process.returncode == -signal.SIGTERM
    assert '"incumbent":[' in (tmp_path / "run").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM")
def test_a_failed_save_is_printed_before_sigterm_ends_the_program(tmp_path):
    program = f"""
import os, signal, orbitope as gp
model = gp.read({HEARTS!r}, values={{"n": 22}})
model.Params.TimeLimit, model.Params.OutputFlag = 120, 0
def terminate(model, where):
    os.makedirs("run", exist_ok=True)
    os.kill(os.getpid(), signal.SIGTERM)
model.optimize(terminate, [gp.GRB.Callback.MIPSOL], checkpoint="run")
"""
    process = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert process.returncode == -signal.SIGTERM
    assert "the search was not saved" in process.stderr


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_solve_resumes_with_a_new_driver_and_a_restarted_worker(client, tmp_path):
    path = tmp_path / "run"
    first = read_hearts(12, NodeLimit=50_000)
    first.optimize(checkpoint=path, client=client)
    assert first.Status == GRB.NODE_LIMIT

    restarted_worker = next(iter(client.nthreads()))
    restart = threading.Thread(target=client.restart_workers, args=([restarted_worker],))
    second = read_hearts(12)
    restart.start()
    second.optimize(checkpoint=path, client=client)
    restart.join()
    assert (second.Status, second.ObjVal) == (GRB.OPTIMAL, 25)


def test_the_command_takes_an_address(client):
    command = "import sys; from orbitope._command import main; sys.exit(main())"
    arguments = ["solve", HEARTS, "--scheduler", client.scheduler.address]
    process = subprocess.run(
        [sys.executable, "-c", command, *arguments], capture_output=True, text=True, check=True
    )
    assert "Threads in the cluster: 2" in process.stderr
    assert "Status:    optimal\nObjective: 22" in process.stdout
