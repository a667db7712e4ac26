"""Limits, tolerances, the parameter Engine, and solving again after a limit."""

import random

import pytest

import orbitope as gp
from orbitope import GRB


def add_odd_cycle(m):
    """The maximum independent set of a cycle of 15 vertices has 7."""
    x = m.addVars(15, vtype="B", obj=-1)
    m.addConstrs(x[i] + x[(i + 1) % 15] <= 1 for i in x)
    m.Params.Threads = 1
    return x


@pytest.mark.parametrize("engine", [0, 1, 2])
def test_exact_engine_proves_the_optimum(m, engine):
    add_odd_cycle(m)
    m.Params.Engine = engine
    m.optimize()
    assert (m.Status, m.ObjVal) == (GRB.OPTIMAL, -7)


@pytest.mark.parametrize("engine", [3, 4])
def test_heuristic_engine_finds_a_solution_and_no_proof(m, engine):
    x = add_odd_cycle(m)
    m.Params.Engine = engine
    m.optimize()
    assert m.Status == GRB.SUBOPTIMAL and m.ObjBound <= -7 <= m.ObjVal
    assert all(x[i].X + x[(i + 1) % 15].X <= 1 for i in x)


def test_engine_that_rejects_the_model_is_named_in_the_error(m):
    x = add_odd_cycle(m)
    m.addConstr(0.3 * m.addVar(obj=-1) + 0.7 * m.addVar(obj=-1) + x[0] <= 2.5)
    m.Params.Engine = 1
    with pytest.raises(gp.GurobiError, match="the engine bitsearch cannot solve this model"):
        m.optimize()


@pytest.mark.parametrize("is_warm", [False, True])
def test_optimal_solution_meets_feasibility_tol(m, is_warm):
    x = m.addVars(2, ub=1, obj=-1)
    row = m.addConstr(0.5 * x[0] + 0.50000005 * x[1] <= 1)
    if is_warm:
        m.optimize()
    m.Params.FeasibilityTol = 1e-9
    m.optimize()
    assert m.Status == GRB.OPTIMAL and row.Slack >= -1e-9


def test_proof_with_a_selected_engine_and_tolerance(m, tmp_path):
    add_odd_cycle(m)
    m.Params.Engine, m.Params.FeasibilityTol = 0, 1e-9
    m.optimize()
    m.writeProof("cycle.pbp")
    assert "conclusion BOUNDS" in (tmp_path / "cycle.pbp").read_text()


@pytest.mark.parametrize(
    ("parameter", "attribute", "status"),
    [
        ("WorkLimit", "Work", GRB.WORK_LIMIT),
        ("IterationLimit", "IterCount", GRB.ITERATION_LIMIT),
        ("NodeLimit", "NodeCount", GRB.NODE_LIMIT),
        ("SolutionLimit", "SolCount", GRB.SOLUTION_LIMIT),
    ],
)
@pytest.mark.usefixtures("knapsack")
def test_optimize_continues_after_a_limit(m, parameter, attribute, status):
    m.optimize()
    optimum = m.ObjVal
    limit = 1 if parameter == "SolutionLimit" else m.getAttr(attribute) * 0.7
    m.reset()
    m.setParam(parameter, limit)
    m.optimize()
    assert m.Status == status and m.getAttr(attribute) >= int(limit)
    for _ in range(40):
        m.optimize()
        if m.Status != status:
            break
    assert (m.Status, m.ObjVal) == (GRB.OPTIMAL, optimum)


@pytest.mark.usefixtures("knapsack")
def test_work_limit_covers_all_scenarios(m):
    m.optimize()
    m.Params.WorkLimit = limit = 1.5 * m.Work
    m.reset()
    m.NumScenarios = 3
    m.optimize()
    assert m.Status == GRB.WORK_LIMIT and m.Work >= limit


def test_pool_search_with_semicontinuous_variables_ends(m):
    m.Params.PoolSearchMode, m.Params.PoolSolutions = 2, 2
    m.Params.Threads, m.Params.WorkLimit = 1, 1
    x = m.addVars(4, 5, lb=10, vtype=GRB.SEMICONT)
    m.addConstrs(x.sum(i, "*") <= 60 for i in range(4))
    m.addConstrs(x.sum("*", j) >= 31 + 3 * j for j in range(5))
    m.setObjective(gp.quicksum((1 + (7 * i + 3 * j * j) % 11 / 3) * x[i, j] for i, j in x))
    m.optimize()
    assert (m.Status, m.SolCount) == (GRB.OPTIMAL, 2)


def test_short_solve_of_an_unconstrained_quadratic_model_has_a_solution(m):
    rng, x = random.Random(1), m.addVars(200, vtype="B")
    pairs = [(i, j) for i in x for j in range(i) if rng.random() < 0.75]
    m.setObjective(gp.quicksum(rng.uniform(-1, 1) * x[i] * x[j] for i, j in pairs))
    m.Params.Threads, m.Params.WorkLimit = 1, 0.5
    m.optimize()
    assert m.SolCount > 0 and m.ObjVal < 0
