"""Lazy rows, heuristic solutions and ``SolFiles``."""

from pathlib import Path

import pytest

from orbitope import GRB, GurobiError

MIPSOL, MIPNODE = GRB.Callback.MIPSOL, GRB.Callback.MIPNODE


def test_lazy_big_m_rows_keep_the_optimum(m):
    big_m, m.Params.LazyConstraints = 1e9, 1
    first, second = m.addVar(lb=12), m.addVar(lb=12, ub=200)
    lateness, swapped = m.addVar(obj=2.15), m.addVar(vtype="B")
    m.addConstr(first - lateness <= 3)

    def separate(model, _):
        a, b, is_swapped = model.cbGetSolution([first, second, swapped])
        if b - a + big_m * is_swapped > big_m - 3 + 1e-6:
            model.cbLazy(second - first + big_m * swapped <= big_m - 3)
        if a - b - big_m * is_swapped > -11 + 1e-6:
            model.cbLazy(first - second - big_m * swapped <= -11)

    m.optimize(separate, wheres=[MIPSOL])
    assert (m.Status, m.ObjVal) == (GRB.OPTIMAL, pytest.approx(19.35, abs=1e-6))


@pytest.mark.parametrize("callback", [None, lambda *_: None])
def test_lazy_constraints_leaves_a_linear_program_its_duals(m, callback):
    m.addConstr(m.addVar(obj=1, vtype="I") >= 1.5)
    m.Params.LazyConstraints = 1
    relaxed = m.relax()
    relaxed.optimize(callback)
    assert relaxed.Pi == [1]
    relaxed.UB = 1
    relaxed.optimize(callback)
    assert relaxed.FarkasDual[0] < 0


@pytest.mark.parametrize("upper_bound", [9, GRB.INFINITY])
def test_lazy_rows_hold_in_a_linear_program(m, upper_bound):
    x, m.Params.LazyConstraints = m.addVar(ub=upper_bound, obj=-1), 1
    m.optimize()
    assert (x.X if m.SolCount else x.UnbdRay) > 0
    m.optimize(lambda *_: m.cbGetSolution(x) > 4 and m.cbLazy(x <= 4), wheres=[MIPSOL])
    assert (m.Status, x.X) == (GRB.OPTIMAL, 4)


def solve_and_reset(m):
    """Returns the optimal values and objective, and leaves the next solve no heuristics."""
    m.optimize()
    optimum = m.X, m.ObjVal
    m.reset()
    m.Params.Heuristics = m.Params.ClauseLearning = 0
    return optimum


@pytest.mark.parametrize("given_count", [20, 15])
@pytest.mark.parametrize("is_lazy", [False, True])
def test_use_solution_evaluates_each_submission(m, knapsack, given_count, is_lazy):
    (values, optimum), returned, found = solve_and_reset(m), [], []
    m.Params.LazyConstraints = is_lazy

    def submit(model, where):
        if where == MIPSOL:
            found.append(model.cbGet(GRB.Callback.MIPSOL_OBJ))
        elif not returned:
            for solution in ([1] * 20, values[:given_count], [0] * 20):
                model.cbSetSolution(knapsack[: len(solution)], solution)
                returned.append(model.cbUseSolution())
            found.clear()
            model.terminate()

    m.optimize(submit, wheres=[MIPSOL, MIPNODE])
    assert returned == [GRB.INFINITY, optimum, GRB.INFINITY]
    assert m.ObjVal == optimum and optimum in found


def test_use_solution_asks_the_callback_for_lazy_rows(m, knapsack):
    (values, optimum), returned = solve_and_reset(m), []
    chosen = [var for var, value in zip(knapsack, values, strict=True) if value]
    m.Params.LazyConstraints = 1

    def submit(model, where):
        if where == MIPSOL and model.cbGetSolution(knapsack) == values:
            model.cbLazy(sum(chosen) <= len(chosen) - 1)
        elif where == MIPNODE and not returned:
            model.cbSetSolution(knapsack, values)
            returned.append(model.cbUseSolution())
            assert len(model.cbGetNodeRel(knapsack)) == 20

    m.optimize(submit)
    assert returned == [GRB.INFINITY] and m.ObjVal < optimum


def test_sol_files_holds_each_accepted_incumbent(m, knapsack):
    m.Params.SolFiles, m.Params.LazyConstraints = "best", 1
    m.optimize(lambda *_: m.cbLazy(sum(knapsack) <= 8), wheres=[MIPSOL])
    objectives = []
    for number in range(len(list(Path().glob("best_*.sol")))):
        header, *lines = Path(f"best_{number}.sol").read_text().splitlines()
        objectives.append(float(header.split()[-1]))
        assert len(lines) == 20 and sum(float(line.split()[1]) for line in lines) <= 8
    assert objectives == sorted(set(objectives)) and objectives[-1] == m.ObjVal


def test_sol_files_reports_a_missing_directory(m, knapsack):
    m.Params.SolFiles = "missing/best"
    with pytest.raises(GurobiError, match="best_0"):
        m.optimize()


def test_cb_get_rejects_a_code_of_another_location(m, knapsack):
    messages = []

    def read_message(model, _):
        messages.append(model.cbGet(GRB.Callback.MSG_STRING))
        with pytest.raises(GurobiError):
            model.cbGet(GRB.Callback.MIPSOL_OBJ)

    m.optimize(read_message, wheres=[GRB.Callback.MESSAGE])
    assert messages and all(message.endswith("\n") for message in messages)
