"""Run one other solver on an LP or MPS file, and print the result as one JSON object.

The keys are those of `orbitope solve --json`. `seconds` excludes reading the file. Each solver is
imported only when it is selected: HiGHS and OR-Tools cannot be loaded into one process.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# With fewer workers CP-SAT leaves out the strategies that prove bounds.
CP_SAT_WORKERS = 8
# A short run is repeated, up to MAX_RUNS times within REPEAT_SECONDS, and the median is used.
MAX_RUNS = 5
REPEAT_SECONDS = 0.25


@dataclass
class Task:
    model: Path
    threads: int
    time_limit: float
    gap: float
    temp_directory: Path


@dataclass
class Result:
    status: str
    objective: float | None
    bound: float | None
    seconds: float


def measure_time(action: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    value = action()
    return value, time.perf_counter() - started


def get_finite(value: float) -> float | None:
    """Returns ``value``, or ``None`` if its magnitude represents infinity."""
    return value if abs(value) < 1e20 else None


def read_with_highs(model: Path) -> Any:
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    if solver.readModel(str(model)) == highspy.HighsStatus.kError:
        raise RuntimeError(f"HiGHS cannot read {model}")
    return solver


def solve_with_highs(task: Task, method: str) -> Result:
    solver = read_with_highs(task.model)
    solver.setOptionValue("solver", method)
    solver.setOptionValue("threads", task.threads)
    solver.setOptionValue("parallel", "on" if task.threads > 1 else "off")
    solver.setOptionValue("time_limit", task.time_limit)
    solver.setOptionValue("mip_rel_gap", task.gap)
    _, seconds = measure_time(solver.run)
    status = {
        "kOptimal": "optimal",
        "kInfeasible": "infeasible",
        "kUnbounded": "unbounded",
        "kTimeLimit": "time_limit",
    }[solver.getModelStatus().name]
    info = solver.getInfo()
    feasible = 2
    objective = info.objective_function_value if info.primal_solution_status == feasible else None
    is_mip = info.mip_node_count >= 0
    return Result(status, objective, get_finite(info.mip_dual_bound) if is_mip else None, seconds)


def solve_with_scip(task: Task, concurrent: bool) -> Result:
    import pyscipopt

    solver = pyscipopt.Model()
    solver.hideOutput()
    solver.readProblem(str(task.model))
    solver.setParam("limits/time", task.time_limit)
    solver.setParam("limits/gap", task.gap)
    solver.setParam("parallel/maxnthreads", task.threads)
    _, seconds = measure_time(solver.solveConcurrent if concurrent else solver.optimize)
    status = solver.getStatus().replace("timelimit", "time_limit").replace("gaplimit", "optimal")
    objective = solver.getObjVal() if solver.getNSols() else None
    return Result(status, objective, get_finite(solver.getDualbound()), seconds)


def write_mps(model: Path, output: Path) -> None:
    read_with_highs(model).writeModel(str(output))


def solve_with_cp_sat(task: Task) -> Result:
    # OR-Tools reads another dialect of LP, so HiGHS translates, in a process of its own.
    mps = task.temp_directory / "model.mps"
    with ProcessPoolExecutor(1) as translator:
        translator.submit(write_mps, task.model, mps).result()

    from ortools.linear_solver.python import model_builder

    model = model_builder.Model()
    if not model.import_from_mps_file(str(mps)):
        raise RuntimeError(f"OR-Tools cannot read the translation of {task.model}")
    solver = model_builder.Solver("sat")
    solver.set_time_limit_in_seconds(task.time_limit)
    parameters = f"num_workers:{CP_SAT_WORKERS} relative_gap_limit:{task.gap}"
    solver.set_solver_specific_parameters(parameters)
    outcome, seconds = measure_time(lambda: solver.solve(model))
    status = {
        "OPTIMAL": "optimal",
        "INFEASIBLE": "infeasible",
        "FEASIBLE": "time_limit",
        "NOT_SOLVED": "time_limit",
        "UNKNOWN_STATUS": "time_limit",
    }[outcome.name]
    if outcome.name not in ("OPTIMAL", "FEASIBLE"):
        return Result(status, None, None, seconds)
    return Result(status, solver.objective_value, get_finite(solver.best_objective_bound), seconds)


def run_program(read_only: list[str], solve: list[str]) -> tuple[str, float]:
    """The log of `solve`, and its time less that of a run that only reads the model."""
    run = partial(subprocess.run, capture_output=True, text=True, check=True)
    _, read_seconds = measure_time(lambda: run(read_only))
    process, total = measure_time(lambda: run(solve))
    resolution = 0.0001
    return process.stdout, max(total - read_seconds, resolution)


def match_status(log: str, statuses: dict[str, str]) -> str:
    for pattern, status in statuses.items():
        if re.search(pattern, log):
            return status
    raise RuntimeError(f"no status in this log:\n{log}")


def solve_with_cbc(task: Task) -> Result:
    read = ["cbc", str(task.model)]
    solution = task.temp_directory / "solution"
    limits = f"timeMode elapsed seconds {task.time_limit} ratioGap {task.gap}"
    options = [*limits.split(), "threads", str(task.threads), "solve"]
    _, seconds = run_program([*read, "quit"], [*read, *options, "solution", str(solution)])
    status_line = solution.read_text().partition("\n")[0]
    status = match_status(
        status_line,
        {
            "^Optimal": "optimal",
            "[Ii]nfeasible": "infeasible",
            "^Unbounded": "unbounded",
            "^Stopped": "time_limit",
        },
    )
    objective = float(status_line.split()[-1]) if status == "optimal" else None
    return Result(status, objective, None, seconds)


def solve_with_clp(task: Task) -> Result:
    read = ["clp", str(task.model)]
    log, seconds = run_program([*read, "quit"], [*read, "seconds", str(task.time_limit), "solve"])
    status_line, objective = re.findall(r"(.*) objective (\S+) - \d+ iterations", log)[-1]
    status = match_status(
        status_line,
        {
            "^Optimal": "optimal",
            "^PrimalInfeasible": "infeasible",
            "^DualInfeasible": "unbounded",
            "^Stopped": "time_limit",
        },
    )
    return Result(status, float(objective) if status == "optimal" else None, None, seconds)


def solve_with_glpk(task: Task) -> Result:
    read = ["glpsol", "--lp" if task.model.suffix == ".lp" else "--freemps", str(task.model)]
    solution = task.temp_directory / "solution"
    options = ["--tmlim", str(math.ceil(task.time_limit)), "--write", str(solution)]
    options += ["--mipgap", str(task.gap)]
    log, seconds = run_program([*read, "--check"], [*read, *options])
    status = match_status(
        log,
        {
            "TIME LIMIT EXCEEDED": "time_limit",
            "HAS NO (PRIMAL |INTEGER )?FEASIBLE": "infeasible",
            "UNBOUNDED|HAS NO DUAL FEASIBLE": "unbounded",
            "OPTIMAL (LP )?SOLUTION FOUND|MIP GAP TOLERANCE REACHED": "optimal",
        },
    )
    summary = next(line for line in solution.read_text().splitlines() if line.startswith("s "))
    objective = float(summary.split()[-1]) if status == "optimal" else None
    return Result(status, objective, None, seconds)


PEERS: dict[str, Callable[[Task], Result]] = {
    "highs": partial(solve_with_highs, method="choose"),
    "highs-simplex": partial(solve_with_highs, method="simplex"),
    "highs-ipm": partial(solve_with_highs, method="ipm"),
    "scip": partial(solve_with_scip, concurrent=False),
    "scip-concurrent": partial(solve_with_scip, concurrent=True),
    "cp-sat": solve_with_cp_sat,
    "cbc": solve_with_cbc,
    "clp": solve_with_clp,
    "glpk": solve_with_glpk,
}


def measure_median(peer: Callable[[Task], Result], task: Task) -> Result:
    results = [peer(task)]
    while len(results) < MAX_RUNS and (len(results) + 1) * results[0].seconds < REPEAT_SECONDS:
        results.append(peer(task))
    return sorted(results, key=lambda result: result.seconds)[len(results) // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("model", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--time-limit", type=float, required=True)
    parser.add_argument("--gap", type=float, required=True)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temp_directory:
        limits = arguments.threads, arguments.time_limit, arguments.gap
        task = Task(arguments.model, *limits, Path(temp_directory))
        print(json.dumps(asdict(measure_median(PEERS[arguments.peer], task))))


if __name__ == "__main__":
    main()
