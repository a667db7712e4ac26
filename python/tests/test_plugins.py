"""Each plug-in, through the real library, on the `workshop` model and its variants."""

import random

import cvxpy as cp
import pulp
import pyomo.environ as pyo
import pytest
from pyomo.gdp import Disjunct
from pyomo.network import Arc, Port

import orbitope.cvxpy
import orbitope.pulp
import orbitope.pyomo


def build_pulp_workshop(category, wood):
    problem = pulp.LpProblem("workshop", pulp.LpMaximize)
    tables, chairs = (problem.add_variable(name, 0, cat=category) for name in ("tables", "chairs"))
    problem += 9 * tables + 3 * chairs + 1
    problem += 4 * tables + chairs <= wood
    problem += tables + chairs <= 16
    return problem, tables


def solve_for_status(problem, **options):
    result = problem.solve(orbitope.pulp.Orbitope(msg=False, **options))
    return getattr(result, "status", result)


def test_pulp():
    problem, tables = build_pulp_workshop("Continuous", 40)
    assert solve_for_status(problem, threads=1, gapRel=0, Seed=3) == 1
    assert (problem.objective.value(), tables.varValue, tables.dj) == (97, 8, 0)
    assert [row.pi for row in problem.constraints()] == [2, 1]

    problem, tables = build_pulp_workshop("Integer", 41)
    assert (solve_for_status(problem, mip=False), problem.objective.value()) == (
        1,
        pytest.approx(99),
    )
    assert (solve_for_status(problem, warmStart=True), problem.objective.value()) == (1, 97)
    assert solve_for_status(build_pulp_workshop("Integer", -1)[0]) == -1
    assert solve_for_status(build_pulp_workshop("Continuous", 40)[0], timeLimit=0) != 1


def build_pyomo_workshop(domain, wood):
    model = pyo.ConcreteModel()
    model.tables, model.chairs = pyo.Var(domain=domain), pyo.Var(domain=domain)
    model.profit = pyo.Objective(expr=9 * model.tables + 3 * model.chairs + 1, sense=pyo.maximize)
    model.wood = pyo.Constraint(expr=4 * model.tables + model.chairs <= wood)
    model.labour = pyo.Constraint(expr=(1, model.tables + model.chairs, 16))
    return model


def test_pyomo():
    solver, model = pyo.SolverFactory("orbitope"), build_pyomo_workshop(pyo.NonNegativeReals, 40)
    model.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    solver.options["Threads"] = 1
    assert pyo.check_optimal_termination(solver.solve(model))
    assert (pyo.value(model.profit), model.dual[model.wood], model.dual[model.labour]) == (97, 2, 1)

    model = build_pyomo_workshop(pyo.NonNegativeIntegers, 40.5)
    results = solver.solve(model, load_solutions=False)
    assert (model.tables.value, results.problem.upper_bound) == (None, 97)
    model.solutions.load_from(results)
    assert model.tables.value == 8
    model.tables.fix(20)
    assert solver.solve(model).solver.termination_condition == "infeasible"


def test_pyomo_sets_and_nonlinear_terms():
    solver, model = pyo.SolverFactory("orbitope"), pyo.ConcreteModel()
    model.x = pyo.Var([1, 2, 3], bounds=(0, 1))
    model.neighbours = pyo.SOSConstraint(var=model.x, sos=2)
    model.total = pyo.Objective(expr=-3 * model.x[1] - model.x[2] - 2 * model.x[3])
    solver.solve(model)
    assert pyo.value(model.total) == -4
    model.curved = pyo.Constraint(expr=pyo.exp(model.x[1]) <= 2)
    with pytest.raises(orbitope.GurobiError, match="curved is nonlinear"):
        solver.solve(model)


@pytest.mark.parametrize(("integer", "optimum"), [(False, 99), (True, 97)])
def test_cvxpy(integer, optimum):
    x, slack = cp.Variable(2, integer=integer), cp.Variable(bounds=[0, 100])
    rows = [4 * x[0] + x[1] <= 41, cp.sum(x) + slack == 16, x >= 0]
    problem = cp.Problem(cp.Maximize(9 * x[0] + 3 * x[1] + 1), rows)
    assert problem.solve(solver=orbitope.cvxpy.Orbitope(), TimeLimit=60) == pytest.approx(optimum)
    if not integer:
        assert [row.dual_value for row in rows[:2]] == pytest.approx([2, 1])


def test_cvxpy_norms_booleans_and_failures():
    solver, pick, x = orbitope.cvxpy.Orbitope(), cp.Variable(3, boolean=True), cp.Variable()
    assert cp.Problem(cp.Minimize(cp.norm1(pick - [0.25, 3, 0.75]))).solve(solver=solver) == 2.5
    for rows, status in [([x <= 1], "unbounded"), ([x <= 1, x >= 2], "infeasible")]:
        problem = cp.Problem(cp.Minimize(x), rows)
        problem.solve(solver=solver)
        assert problem.status == status


@pytest.mark.parametrize(
    "options",
    [
        {"options": [("TimeLimit", 7)]},
        {"options": ["TimeLimit=7"]},
        {"options": ["TimeLimit 7"]},
        {"options": {"TimeLimit": 7}},
        {"TimeLimit": 7},
        {"timeLimit": 7},
    ],
)
def test_pulp_options_reach_the_solver_and_its_copy(options):
    problem, _ = build_pulp_workshop("Integer", 40)
    problem.solve(orbitope.pulp.Orbitope(msg=False, **options).copy())
    assert problem.solverModel.Params.TimeLimit == 7


def test_pulp_honours_or_rejects_each_argument():
    (problem, tables), solver = (
        build_pulp_workshop("Integer", 40),
        orbitope.pulp.Orbitope(msg=False),
    )
    tables.cat, locations = "Binary", []
    problem.solve(solver, callback=lambda _, where: locations.append(where))
    assert tables.varValue == 1 and orbitope.GRB.Callback.MIPSOL in locations
    with pytest.raises(TypeError):
        problem.solve(solver, timeLimit=1)
    with pytest.raises(pulp.PulpError, match="a name and a value"):
        solve_for_status(problem, options=["--nomip"])
    tables.cat = "binary"
    with pytest.raises(pulp.PulpError, match="cat='binary'"):
        problem.solve(solver)


def build_knapsack(x):
    """The objective and rows of a knapsack whose search reaches a gap of 5% before its end."""
    rng = random.Random(1)
    weights = [[rng.randint(100, 999) for _ in range(24)] for _ in range(3)]
    loads = [sum(weight * x[i] for i, weight in enumerate(row)) for row in weights]
    return sum(loads), [load <= sum(row) // 2 for load, row in zip(loads, weights, strict=True)]


def test_pulp_status_at_the_requested_gap():
    problem = pulp.LpProblem("knapsack", pulp.LpMaximize)
    x = [problem.add_variable(f"x{i}", cat="Binary") for i in range(24)]
    objective, rows = build_knapsack(x)
    for part in (objective, *rows):
        problem += part
    statuses = getattr(pulp, "LpSolveStatus", None)
    assert solve_for_status(problem, gapRel=0.05) == (statuses.GapLimit if statuses else 1)
    assert problem.solverModel.MIPGap > 0


def test_pyomo_status_at_the_requested_gap():
    model = pyo.ConcreteModel()
    model.x, model.rows = pyo.Var(range(24), domain=pyo.Binary), pyo.ConstraintList()
    objective, rows = build_knapsack(model.x)
    model.profit = pyo.Objective(expr=objective, sense=pyo.maximize)
    for row in rows:
        model.rows.add(row)
    results = pyo.SolverFactory("orbitope").solve(model, options_string="MIPGap=0.05")
    assert pyo.check_optimal_termination(results)
    assert results.problem.lower_bound < results.problem.upper_bound


def test_cvxpy_status_at_the_requested_gap():
    objective, rows = build_knapsack(cp.Variable(24, boolean=True))
    problem = cp.Problem(cp.Maximize(objective), rows)
    problem.solve(solver=orbitope.cvxpy.Orbitope(), MIPGap=0.05)
    assert problem.status == "optimal" and problem.solver_stats.extra_stats.MIPGap > 0


def test_pyomo_honours_or_rejects_each_keyword():
    solver, model = pyo.SolverFactory("orbitope"), build_pyomo_workshop(pyo.NonNegativeIntegers, 40)
    assert not pyo.check_optimal_termination(solver.solve(model, options_string="Cutoff=98"))
    assert pyo.check_optimal_termination(solver.solve(model, keepfiles=True, suffixes=["dual"]))
    for keywords in ({"time_limit": 5}, {"suffixes": ["iis"]}, {"options_string": "Cutoff"}):
        with pytest.raises(ValueError):
            solver.solve(model, **keywords)


def add_arc(model):
    model.source = Port(initialize={"flow": model.tables})
    model.sink = Port(initialize={"flow": model.chairs})
    model.pipe = Arc(source=model.source, destination=model.sink)


def add_disjunct(model):
    model.choice = Disjunct()
    model.choice.row = pyo.Constraint(expr=model.tables <= 1)


def add_logical_constraint(model):
    model.flag = pyo.BooleanVar()
    model.rule = pyo.LogicalConstraint(expr=model.flag)


@pytest.mark.parametrize("edit", [add_arc, add_disjunct, add_logical_constraint])
def test_pyomo_rejects_components_that_it_would_drop(edit):
    model = build_pyomo_workshop(pyo.NonNegativeReals, 40)
    edit(model)
    with pytest.raises(ValueError, match="transform"):
        pyo.SolverFactory("orbitope").solve(model)


def test_pyomo_solves_transformed_and_piecewise_components():
    model = build_pyomo_workshop(pyo.NonNegativeReals, 40)
    add_arc(model)
    pyo.TransformationFactory("network.expand_arcs").apply_to(model)
    model.chairs.setub(10)
    model.cost = pyo.Var(bounds=(0, 5))
    model.curve = pyo.Piecewise(
        model.cost, model.chairs, pw_pts=[0, 4, 10], f_rule=[0, 4, 7], pw_constr_type="EQ"
    )
    pyo.SolverFactory("orbitope").solve(model)
    assert (model.tables.value, model.chairs.value) == pytest.approx((6, 6))


def test_pyomo_rejects_an_abstract_model_and_a_fractional_domain():
    model = pyo.AbstractModel()
    model.x = pyo.Var(domain=pyo.Set(initialize=[0.5, 1.5, 2.5]))
    model.cost = pyo.Objective(rule=lambda model: model.x)
    with pytest.raises(RuntimeError, match="create_instance"):
        pyo.SolverFactory("orbitope").solve(model)
    with pytest.raises(ValueError, match="domain of x"):
        pyo.SolverFactory("orbitope").solve(model.create_instance())


@pytest.mark.parametrize(
    ("parameter", "limit", "pulp_status", "pyomo_condition"),
    [
        ("WorkLimit", 0.002, "TimeLimit", "maxTimeLimit"),
        ("IterationLimit", 100, "IterationLimit", "maxIterations"),
    ],
)
def test_status_at_a_work_or_iteration_limit(parameter, limit, pulp_status, pyomo_condition):
    options = {parameter: limit, "Threads": 1}
    problem = pulp.LpProblem("knapsack", pulp.LpMaximize)
    x = [problem.add_variable(f"x{i}", cat="Binary") for i in range(24)]
    objective, rows = build_knapsack(x)
    for part in (objective, *rows):
        problem += part
    statuses = getattr(pulp, "LpSolveStatus", None)
    assert solve_for_status(problem, **options) == (statuses[pulp_status] if statuses else 0)

    model = pyo.ConcreteModel()
    model.x, model.rows = pyo.Var(range(24), domain=pyo.Binary), pyo.ConstraintList()
    objective, rows = build_knapsack(model.x)
    model.profit = pyo.Objective(expr=objective, sense=pyo.maximize)
    for row in rows:
        model.rows.add(row)
    results = pyo.SolverFactory("orbitope").solve(model, options=options)
    assert results.solver.termination_condition == pyomo_condition

    objective, rows = build_knapsack(cp.Variable(24, boolean=True))
    problem = cp.Problem(cp.Maximize(objective), rows)
    with pytest.warns(UserWarning, match="inaccurate"):
        problem.solve(solver=orbitope.cvxpy.Orbitope(), **options)
    assert problem.status == "user_limit"
