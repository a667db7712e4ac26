"""Times model building and re-solving from Python, beside highspy, PySCIPOpt and PuLP.

    python crates/bench/python_api.py [JOB]...

Each measurement has a process of its own. A peer that is not installed is left out.
"""

import importlib
import importlib.util
import random
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import product
from typing import Any

Timed = Callable[[], float]
PEERS = ("highspy", "pyscipopt", "pulp")
ROUNDS = 1000


def get_peer_interface(name: str) -> tuple[Callable[[Any], Any], Callable[[Any], Any], Any, Any]:
    """A peer's own ways to add keyed variables, add rows, add up terms and set the objective."""
    peer = importlib.import_module(name)
    if name == "highspy":
        h = peer.Highs()
        h.silent()
        return h.addVariables, h.addConstrs, h.qsum, h.setObjective
    if name == "pyscipopt":
        m = peer.Model()
        return (
            lambda keys: {key: m.addVar() for key in keys},
            lambda rows: [m.addCons(row) for row in rows],
            peer.quicksum,
            m.setObjective,
        )
    p = peer.LpProblem()
    return (
        lambda keys: {key: p.add_variable(f"x{index}", 0) for index, key in enumerate(keys)},
        lambda rows: [p.addConstraint(row) for row in rows],
        peer.lpSum,
        p.setObjective,
    )


def prepare_build(name: str, build: Callable[..., None]) -> Timed:
    if name == "orbitope":
        gp = importlib.import_module(name)
        m = gp.Model()
        interface, finish = (m.addVars, m.addConstrs, gp.quicksum, m.setObjective), m.update
    else:
        interface, finish = get_peer_interface(name), lambda: None

    def run_build() -> float:
        build(*interface)
        finish()
        return 0

    return run_build


def prepare_weighted_rows(name: str) -> Timed:
    """10,000 variables in 20,000 rows of 50 weighted terms."""
    rng, count = random.Random(1), 10_000
    rows = [[(j, rng.random()) for j in rng.sample(range(count), 50)] for _ in range(20_000)]

    def build(add_vars: Any, add_rows: Any, total: Any, set_objective: Any) -> None:
        x = add_vars(list(range(count)))
        add_rows(total(a * x[j] for j, a in rows[i]) <= 1 for i in range(len(rows)))
        set_objective(total(x[j] for j in range(count)))

    return prepare_build(name, build)


def prepare_assignment(name: str) -> Timed:
    """An assignment of 708 items: half a million variables, each in two rows."""
    items = range(708)

    def build(add_vars: Any, add_rows: Any, total: Any, set_objective: Any) -> None:
        x = add_vars(list(product(items, items)))
        add_rows(total(x[i, j] for j in items) == 1 for i in items)
        add_rows(total(x[i, j] for i in items) == 1 for j in items)
        set_objective(total((i * j % 97 + 1) * x[i, j] for i in items for j in items))

    return prepare_build(name, build)


def prepare_resolves(name: str) -> Timed:
    """1,000 rounds on 50 variables and 30 rows: change a bound and a cost, solve, read a value."""
    rng, library = random.Random(2), importlib.import_module(name)
    rows = [[(j, rng.randint(1, 9)) for j in rng.sample(range(50), 10)] for _ in range(30)]
    edits = [(rng.randrange(50), rng.randint(1, 9), -rng.randint(1, 9)) for _ in range(ROUNDS)]
    if name == "orbitope":
        m = library.Model(env=library.Env(params={"OutputFlag": 0}))
        x, add_row = [m.addVar(ub=5, obj=-1) for _ in range(50)], m.addConstr

        def solve(j: int, upper: float, cost: float) -> Any:
            x[j].UB, x[j].Obj = upper, cost
            m.optimize()
            return m.ObjVal + 0 * x[j].X
    else:
        h = library.Highs()
        h.silent()
        x, add_row = [h.addVariable(ub=5, obj=-1) for _ in range(50)], h.addConstr

        def solve(j: int, upper: float, cost: float) -> Any:
            h.changeColBounds(j, 0, upper)
            h.changeColCost(j, cost)
            h.run()
            return h.getObjectiveValue() + 0 * h.val(x[j])

    for row in rows:
        add_row(sum(a * x[j] for j, a in row) <= 60)
    return lambda: float(sum(solve(*edit) for edit in edits))


def prepare_sum(length: int) -> Callable[[str], Timed]:
    """Prepares a `sum` of `length` weighted variables."""

    def prepare(name: str) -> Timed:
        x = importlib.import_module(name).Model().addVars(length).values()
        return lambda: float(sum((2 * var for var in x[1:]), 2 * x[0]).size())

    return prepare


JOBS: dict[str, tuple[Callable[[str], Timed], tuple[str, ...]]] = {
    "rows": (prepare_weighted_rows, PEERS),
    "assignment": (prepare_assignment, PEERS),
    "resolve": (prepare_resolves, ("highspy",)),
    "sum-100k": (prepare_sum(100_000), ()),
    "sum-1m": (prepare_sum(1_000_000), ()),
}


def measure_job(job: str, name: str) -> tuple[float, float]:
    """The seconds taken, and a result that must be the same for all."""
    command = [sys.executable, __file__, "--one", job, name]
    seconds, result = subprocess.check_output(command).split()[-2:]
    return float(seconds), float(result)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--one"]:
        run_build = JOBS[arguments[1]][0](arguments[2])
        start = time.perf_counter()
        result = run_build()
        print(time.perf_counter() - start, result)
        return
    for job in arguments or JOBS:
        orbitope_seconds, expected = measure_job(job, "orbitope")
        print(f"{job:<12}orbitope   {orbitope_seconds:8.4f} s")
        for peer in filter(importlib.util.find_spec, JOBS[job][1]):
            seconds, result = measure_job(job, peer)
            if abs(result - expected) > 1e-6 * abs(expected):
                raise SystemExit(f"{peer} got {result}, and Orbitope {expected}")
            print(
                f"{'':<12}{peer:<11}{seconds:8.4f} s {seconds / orbitope_seconds:6.1f} times as long"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
