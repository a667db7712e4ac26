import itertools
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import orbitope as gp
from orbitope import GRB


def add_progression_free_model(m, n):
    """The most numbers below n with no three evenly spaced. For 200 that takes hours to prove."""
    x = m.addVars(n, vtype="B", obj=-1)
    m.addConstrs(x[i] + x[i + d] + x[i + 2 * d] <= 2 for d in range(1, n) for i in range(n - 2 * d))
    return x


def make_first_solution_callback(action):
    """A callback that runs `act` once, on another thread, which shows that the GIL is free."""
    timer = threading.Timer(0.05, action)

    def callback(model, where):
        if where == GRB.Callback.MIPSOL and timer.ident is None:
            timer.start()

    return callback


@pytest.fixture
def default_sigint_handler():
    """A background job inherits an ignored SIGINT, which a solve leaves ignored."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.skipif(os.name == "nt", reason="a process cannot send itself Ctrl-C")
@pytest.mark.usefixtures("default_sigint_handler")
def test_ctrl_c_keeps_the_incumbent_and_then_works_as_before(m):
    x = add_progression_free_model(m, 200)
    m.optimize(make_first_solution_callback(lambda: os.kill(os.getpid(), signal.SIGINT)))
    assert (m.Status, m.ObjVal) == (GRB.INTERRUPTED, -x.sum().getValue())
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_another_thread_can_end_a_solve(m):
    add_progression_free_model(m, 200)
    m.optimize(make_first_solution_callback(m.terminate))
    assert m.Status == GRB.INTERRUPTED and m.ObjBound < m.ObjVal and m.MIPGap > 0


def test_a_time_limit_raises_no_error(m):
    add_progression_free_model(m, 200)
    m.Params.TimeLimit = 0.05
    m.optimize()
    assert m.Status == GRB.TIME_LIMIT


def test_separate_models_solve_concurrently():
    barrier = threading.Barrier(2, timeout=60)

    def solve(n):
        m, pending_waits = gp.Model(), [barrier.wait]
        add_progression_free_model(m, n)
        m.optimize(lambda *_: pending_waits and pending_waits.pop()())
        return -m.ObjVal

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(solve, [14, 20])) == [8, 9]


@pytest.mark.parametrize("lazy", [0, 1])
def test_a_callbacks_exception_propagates(m, lazy):
    add_progression_free_model(m, 200)
    m.Params.LazyConstraints = lazy
    with pytest.raises(ZeroDivisionError):
        m.optimize(lambda _, where: 1 / (where - GRB.Callback.MIPSOL))
    # With lazy rows, a solution that the callback has not accepted is discarded.
    assert (m.SolCount == 0) == bool(lazy)


def test_a_callback_reads_the_model_but_cannot_change_it(m):
    x, observed = add_progression_free_model(m, 14), []

    def callback(model, where):
        if where == GRB.Callback.MIPSOL:
            by_key, in_order = model.cbGetSolution(x), model.cbGetSolution(model.getVars())
            assert by_key.values() == in_order and model.cbGetSolution(x[3]) == in_order[3]
            observed.append((model.cbGet(GRB.Callback.MIPSOL_OBJ), -sum(in_order)))
            for invalid_call in (model.addVar, model.optimize, lambda: model.cbLazy(x[0] <= 0)):
                with pytest.raises(gp.GurobiError):
                    invalid_call()

    m.optimize(callback)
    assert min(observed) == (-8, -8) and all(
        reported == computed for reported, computed in observed
    )


def test_progress_is_reported(m):
    add_progression_free_model(m, 200)

    def callback(model, where):
        if where == GRB.Callback.MIP and model.cbGet(GRB.Callback.MIP_OBJBST) < 0:
            assert model.cbGet(GRB.Callback.MIP_OBJBND) <= model.cbGet(GRB.Callback.MIP_OBJBST)
            assert model.cbGet(GRB.Callback.RUNTIME) > 0
            model.terminate()

    m.optimize(callback)
    assert m.Status == GRB.INTERRUPTED


def test_lazy_rows_may_break_the_visible_symmetry(m):
    x = m.addVars(6, vtype="B", obj=-1)
    m.addConstr(x.sum() <= 1)
    m.Params.LazyConstraints = 1

    def allow_only_fourth(model, where):
        if where == GRB.Callback.MIPSOL:
            for i, value in model.cbGetSolution(x).items():
                if value and i != 3:
                    model.cbLazy(x[i], "<", 0)

    m.optimize(allow_only_fourth)
    assert m.X == [0, 0, 0, 1, 0, 0]


def test_the_pool_is_best_first_and_keeps_symmetric_copies(m):
    x = m.addVars(3, vtype="B", obj=1)
    m.addVar(ub=1)
    m.addConstr(x.sum() >= 1)
    m.Params.PoolSearchMode = 2
    m.optimize()
    found = []
    for number in range(m.SolCount):
        m.Params.SolutionNumber = number
        assert x[0].Xn == x[0].PoolNX and m.PoolObjVal == m.PoolNObjVal
        found.append((m.PoolObjVal, tuple(var.Xn for var in x.values())))
    expected = [(sum(bits), bits) for bits in itertools.product((0, 1), repeat=3) if any(bits)]
    assert sorted(found) == sorted(expected) and [value for value, _ in found] == [
        1,
        1,
        1,
        2,
        2,
        2,
        3,
    ]
    m.Params.PoolGap = 0.5
    m.optimize()
    assert m.SolCount == 3


def test_a_start_is_used(m):
    x = add_progression_free_model(m, 41)
    for i in x:
        x[i].Start = "2" not in (str(i // 3**digit % 3) for digit in range(4))
    m.Params.SolutionLimit = 1
    m.optimize()
    assert m.ObjVal == -16


def test_a_trigger_is_made_binary_and_needs_no_bounds(m):
    z, x = m.addVar(vtype="I", obj=-1), m.addVar(obj=1e-9)
    m.addConstr((z == 1) >> (x >= 1e8))
    m.addGenConstrIndicator(z, False, x, "=", 0)
    m.optimize()
    assert (z.X, x.X, m.NumGenConstrs) == (1, 1e8, 2)


def test_scenarios_are_each_solved(m, workshop):
    tables, _, wood, _ = workshop
    m.NumScenarios = 3
    m.Params.ScenarioNumber = 1
    wood.ScenNRHS = 43
    m.Params.ScenarioNumber = 2
    tables.ScenNLB = 11
    m.optimize()
    found = [m.ScenNObjVal for m.Params.ScenarioNumber in range(3)]
    assert found == pytest.approx([96, 102, -float("inf")], rel=1e-12)
    assert (m.ObjVal, wood.RHS) == (found[1], 40)


@pytest.mark.parametrize("has_maximum", [False, True])
def test_pool_solutions_differ_in_their_nonzero_set_members(m, has_maximum):
    x = m.addVars(3, ub=1, obj=[1, 2, 3])
    m.addConstr(x.sum() == 1)
    m.addSOS(GRB.SOS_TYPE1, x.values())
    if has_maximum:
        m.addConstr(m.addVar() == gp.max_(x, constant=1))
    m.Params.PoolSearchMode = 2
    m.optimize()
    assert [m.PoolObjVal for m.Params.SolutionNumber in range(m.SolCount)] == [1, 2, 3]
