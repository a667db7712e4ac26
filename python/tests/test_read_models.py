"""Types, ranges and starts that come from files."""

import subprocess
import sys
from pathlib import Path

import pytest

import orbitope as gp
from orbitope import GRB


def read_model_text(name, text):
    Path(name).write_text(text)
    return gp.read(name, gp.Env(params={"OutputFlag": 0}))


def read_range_model(marker=""):
    """Minimise x subject to 6 <= x <= 10. With a marker, x is an integer."""
    columns = f"{marker} x obj 1 c 1\n{marker.replace('ORG', 'END')}"
    sections = "RHS\n rhs c 10\nRANGES\n rng c 4\nBOUNDS\n UP b x 99\nENDATA\n"
    return read_model_text("m.mps", f"NAME t\nROWS\n N obj\n L c\nCOLUMNS\n{columns}{sections}")


INTEGER_MARKER = " M 'MARKER' 'INTORG'\n"


@pytest.mark.parametrize("bound", ["x = 0", "x <= 1"])
@pytest.mark.parametrize(("section", "expected"), [("Generals", (5, "I")), ("Binaries", (1, "B"))])
def test_an_lp_file_determines_the_type(bound, section, expected):
    m = read_model_text(
        "m.lp", f"Maximize\n x\nSubject To\n c: x <= 7\nBounds\n {bound}\n{section}\n x\nEnd\n"
    )
    (x,) = m.getVars()
    x.UB = 5
    m.optimize()
    assert (m.ObjVal, x.VType) == expected


def test_a_bound_beyond_an_inferred_binary_needs_a_type():
    m = read_model_text("m.mod", "var x integer >= 0, <= 1; maximize z: x; end;")
    (x,) = m.getVars()
    x.UB = 5
    with pytest.raises(gp.GurobiError, match="set its VType"):
        m.optimize()
    x.VType = "I"
    m.optimize()
    assert m.ObjVal == 5


@pytest.mark.parametrize("marker", ["", INTEGER_MARKER])
def test_a_ranged_row_can_be_copied_and_edited(marker):
    m = read_range_model(marker)
    (row,) = m.getConstrs()
    m.optimize()
    assert (m.VarName, m.X, row.Sense, row.Slack) == (["x", "Rgc"], [6, 4], "=", 0)
    assert m.getRow(row).getValue() == row.RHS
    for edit, expected in [
        (lambda: row.setAttr("RHS", 11), 7),
        (lambda: row.setAttr("RHS", 10), 6),
        (lambda: m.addLConstr(m.getRow(row), row.Sense, row.RHS), 6),
        (lambda: m.remove(row), 6),
    ]:
        edit()
        m.optimize()
        assert m.ObjVal == expected


@pytest.mark.parametrize(
    "limit_slack",
    [
        lambda m, slack: slack.setAttr("UB", 1),
        lambda m, slack: m.addConstr(slack <= 1),
        lambda m, slack: m.addConstr((m.addVar(1, 1, vtype="B") == 1) >> (slack <= 1)),
    ],
)
def test_the_variable_of_a_range_can_be_constrained(limit_slack):
    m = read_range_model(INTEGER_MARKER)
    limit_slack(m, m.getVarByName("Rgc"))
    m.optimize()
    assert m.ObjVal == 9


def test_a_callback_can_use_the_variable_of_a_range():
    m = read_range_model(INTEGER_MARKER)
    slack, m.Params.LazyConstraints = m.getVarByName("Rgc"), 1
    newer = m.addVar(3, 3)

    def limit_slack(model, _):
        assert model.cbGetSolution(newer) == 3
        if model.cbGetSolution(slack) > 1:
            model.cbLazy(slack <= 1)

    m.optimize(limit_slack, wheres=[GRB.Callback.MIPSOL])
    assert m.X == [9, 1, 3]


def test_a_range_leaves_the_problem_of_a_checkpoint_and_an_enumeration_unchanged():
    m = read_model_text("m.mod", "var x{1..3} binary; s.t. c: 1 <= sum{i in 1..3} x[i] <= 2; end;")
    m.optimize(checkpoint="m.checkpoint")
    assert m.estimate("m.checkpoint").seconds == 0
    command = [sys.executable, "-c", "from orbitope._command import main; main()"]
    subprocess.run([*command, "solve", "m.mod", "--checkpoint", "m.checkpoint"], check=True)
    sums = [sum(solution[var] for var in m.getVars()) for solution in m.listOptima().solutions]
    assert sums == [2] * 6


def test_a_start_file_sets_only_the_variables_that_it_lists(m):
    x = m.addVars(3, vtype="B", name="x")
    x[2].Start = 1
    Path("s.mst").write_text("x[0] 0\nx[0] 1\n")
    m.read("s.mst")
    assert m.Start == [1, GRB.UNDEFINED, 1]


def test_a_solution_file_lists_only_the_users_variables(m):
    a, b, top = m.addVars(3, vtype="B", name=["a", "b", "top"]).values()
    m.addConstr(top == gp.max_(a, b))
    m.setObjective(-a * b)
    m.setPWLObj(top, [0, 1], [0, 0.5])
    m.optimize()
    m.write("s.sol")
    assert Path("s.sol").read_text() == "# Objective value = -0.5\na 1\nb 1\ntop 1\n"
    Path("full.sol").write_text("a 1\na*b 0\ntop_cost 0.5\nGC0_choice0 1\ntop_cost_weight1 1\n")
    m.read("full.sol")
    assert m.Start == [1, 0, 0]
