"""Real PuLP and Pyomo, with our executable as their glpsol. ORBITOPE names the executable."""

import os
import random
from pathlib import Path

import pulp
import pyomo.environ as pyo
import pytest
from pyomo.opt import TerminationCondition as Condition

RELEASE_BINARY = Path(__file__).resolve().parents[3] / "target/release/orbitope"


@pytest.fixture(scope="module")
def glpsol(tmp_path_factory):
    link = tmp_path_factory.mktemp("bin") / "glpsol"
    link.symlink_to(Path(os.environ.get("ORBITOPE", RELEASE_BINARY)).resolve(strict=True))
    return str(link)


def generate_market_split():
    """The rows of a market split problem. No solver finishes 6 such rows in a second."""
    generator = random.Random(1)
    return [[generator.randrange(100) for _ in range(50)] for _ in range(6)]


def solve_pulp(problem, glpsol, **options):
    return pulp.LpStatus[problem.solve(pulp.GLPK_CMD(path=glpsol, msg=False, **options))]


def build_pulp_workshop(category, extra=None):
    problem = pulp.LpProblem("workshop", pulp.LpMaximize)
    x = problem.add_variable("tables_with_a_long_name", 0, cat=category)
    y = problem.add_variable("y", 0, cat=category)
    problem += 5 * x + 4 * y + 10
    if extra == "unbounded":
        problem += x - y <= 6
    else:
        problem += 6 * x + 4 * y <= 24, "wood_with_a_long_name"
        problem += x + 2 * y <= 6
    if extra == "infeasible":
        problem += x + y >= 5
    return problem, x, y


@pytest.mark.parametrize(
    ("category", "options", "values"),
    [
        ("Continuous", {}, (3, 1.5)),
        ("Continuous", {"options": ["--interior"]}, (3, 1.5)),
        ("Integer", {}, (4, 0)),
        ("Integer", {"mip": False}, (3, 1.5)),
    ],
)
def test_pulp_optimal(glpsol, category, options, values):
    problem, x, y = build_pulp_workshop(category)
    assert solve_pulp(problem, glpsol, **options) == "Optimal"
    assert (x.value(), y.value()) == pytest.approx(values)


# PuLP cannot read glpsol's UNBOUNDED, and by default glpsol calls a failed LP undefined.
@pytest.mark.parametrize(
    ("category", "extra", "options", "status"),
    [
        ("Continuous", "infeasible", [], "Undefined"),
        ("Continuous", "infeasible", ["--nopresol"], "Infeasible"),
        ("Continuous", "unbounded", [], "Undefined"),
        ("Integer", "infeasible", [], "Infeasible"),
        ("Integer", "unbounded", [], "Undefined"),
    ],
)
def test_pulp_without_an_optimum(glpsol, category, extra, options, status):
    assert solve_pulp(build_pulp_workshop(category, extra)[0], glpsol, options=options) == status


def test_pulp_lp_out_of_time(glpsol):
    problem = build_pulp_workshop("Continuous")[0]
    assert solve_pulp(problem, glpsol, options=["--tmlim", "0"]) == "Undefined"


def test_pulp_mip_out_of_time_keeps_its_solution(glpsol):
    problem, rows = pulp.LpProblem("split"), generate_market_split()
    x = [problem.add_variable(f"x{j}", cat="Binary") for j in range(len(rows[0]))]
    short = [problem.add_variable(f"short{i}", 0) for i in range(len(rows))]
    problem += pulp.lpSum(short)
    for row, slack in zip(rows, short, strict=True):
        problem += pulp.lpDot(row, x) + slack == sum(row) // 2
    # PuLP's status for INTEGER NON-OPTIMAL.
    assert solve_pulp(problem, glpsol, timeLimit=1) == "Optimal"
    assert problem.valid(1e-6)


def test_pulp_reads_large_integers(glpsol):
    problem = pulp.LpProblem("large", pulp.LpMaximize)
    x = problem.add_variable("x", 0, cat="Integer")
    problem += x
    problem += x <= 2e15
    assert (solve_pulp(problem, glpsol), x.value()) == ("Optimal", 2 * 10**15)


def solve_pyomo(model, glpsol, **options):
    solver = pyo.SolverFactory("glpk", executable=glpsol)
    results = solver.solve(model, load_solutions=False, options=options)
    if len(results.solution):
        model.solutions.load_from(results)
    return results.solver.termination_condition


def build_pyomo_workshop(domain, extra=None):
    model = pyo.ConcreteModel()
    x, y = model.x, model.y = pyo.Var(within=domain), pyo.Var(within=domain)
    model.gain = pyo.Objective(expr=5 * x + 4 * y + 10, sense=pyo.maximize)
    if extra == "unbounded":
        model.lead = pyo.Constraint(expr=x - y <= 6)
    else:
        model.wood = pyo.Constraint(expr=6 * x + 4 * y <= 24)
        model.time = pyo.Constraint(expr=(1, x + 2 * y, 6))
    if extra == "infeasible":
        model.order = pyo.Constraint(expr=x + y >= 5)
    return model


def test_pyomo_lp_with_duals(glpsol):
    model = build_pyomo_workshop(pyo.NonNegativeReals)
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    assert solve_pyomo(model, glpsol) == Condition.optimal
    assert (model.x(), model.y(), model.gain()) == pytest.approx((3, 1.5, 31))
    assert (model.dual[model.wood], model.dual[model.time]) == pytest.approx((0.75, 0.5))


def test_pyomo_mip(glpsol):
    model = build_pyomo_workshop(pyo.NonNegativeIntegers)
    assert solve_pyomo(model, glpsol, cuts="", mipgap=0) == Condition.optimal
    assert (model.x(), model.y(), model.gain()) == (4, 0, 30)


@pytest.mark.parametrize("domain", [pyo.NonNegativeReals, pyo.NonNegativeIntegers], ids=str)
@pytest.mark.parametrize("condition", ["infeasible", "unbounded"])
def test_pyomo_without_an_optimum(glpsol, domain, condition):
    assert solve_pyomo(build_pyomo_workshop(domain, condition), glpsol) == Condition[condition]


def test_pyomo_lp_out_of_time(glpsol):
    model = build_pyomo_workshop(pyo.NonNegativeReals)
    assert solve_pyomo(model, glpsol, tmlim=0) == Condition.maxTimeLimit


def test_pyomo_mip_out_of_time_keeps_its_solution(glpsol):
    model, rows = pyo.ConcreteModel(), generate_market_split()
    model.x = pyo.Var(range(len(rows[0])), within=pyo.Binary)
    model.short = pyo.Var(range(len(rows)), within=pyo.NonNegativeReals)
    model.total = pyo.Objective(expr=sum(model.short.values()))
    model.split = pyo.ConstraintList()
    for row, slack in zip(rows, model.short.values(), strict=True):
        taken = sum(weight * x for weight, x in zip(row, model.x.values(), strict=True))
        model.split.add(taken + slack == sum(row) // 2)
    assert solve_pyomo(model, glpsol, tmlim=1) == Condition.feasible
    assert [row() for row in model.split.values()] == pytest.approx([sum(r) // 2 for r in rows])
