from pathlib import Path

import highspy
import pulp
import pytest

import orbitope as gp
from orbitope import GRB

CASES = Path(__file__).parents[2] / "tests" / "cases"
EXPECTED = [line.split("\t")[:3] for line in (CASES / "expected.tsv").read_text().splitlines()[1:]]


@pytest.mark.parametrize(("name", "status", "value"), EXPECTED, ids=[row[0] for row in EXPECTED])
def test_each_case_has_its_expected_result(name, status, value):
    if status == "error":
        with pytest.raises(gp.GurobiError, match=f"{name}:{value}:"):
            gp.read(CASES / name)
        return
    model = gp.read(CASES / name)
    model.optimize()
    assert model.Status == getattr(GRB, status.upper())
    if value:
        assert model.ObjVal == pytest.approx(float(value), rel=1e-9, abs=0)


@pytest.mark.parametrize("name", ["model.lp", "model.mps"])
def test_a_maximisation_written_by_pulp_is_maximised(name):
    problem = pulp.LpProblem("p", pulp.LpMaximize)
    x = problem.add_variable("x", 0)
    problem += 2 * x
    problem += x <= 2
    (problem.writeLP if name.endswith(".lp") else problem.writeMPS)(name)
    model = gp.read(name)
    model.optimize()
    assert model.ObjVal == 4


@pytest.mark.parametrize("name", ["model.lp", "model.mps", "model.mps.gz", "model.lp.bz2"])
def test_names_with_special_characters_round_trip(m, workshop, name):
    workshop[0].VarName, workshop[0].VType, workshop[2].RHS = "a[1, 2]", "I", 41
    m.write(name)
    copy = gp.read(name)
    copy.optimize()
    assert (copy.ObjVal, copy.VarName, copy.Sense) == (96, ["a[1, 2]", "chairs"], ["<", "<"])


def test_highs_reads_the_same_optimum(m, workshop):
    workshop[2].ConstrName = "a[(1, 1),(2, 1)]"
    m.write("model.mps")
    highs = highspy.Highs()
    highs.readModel("model.mps")
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(96)


@pytest.mark.parametrize("name", ["model.lp", "model.mps"])
def test_general_constraints_read_back(m, name):
    x = m.addVar(-5, 3, name="x")
    size, high, low, curve = (m.addVar(-100, obj=-1) for _ in range(4))
    a, b, both, either = (m.addVar(vtype="B", obj=cost) for cost in (1, 1, 0, -3))
    m.addGenConstrAbs(size, x, "size")
    m.addGenConstrMax(high, [x, size], 6, "high")
    m.addGenConstrMin(low, [x], name="low")
    m.addGenConstrPWL(x, curve, [-1, 0, 1], [3, 0, 1], "curve")
    m.addGenConstrAnd(both, [a, b], "both")
    m.addGenConstrOr(either, [a, b], "either")
    m.write(name)
    copy = gp.read(name)
    copy.optimize()
    assert (copy.ObjVal, copy.NumVars, copy.NumConstrs) == (pytest.approx(-23), 9, 0)
    names = [constraint.GenConstrName for constraint in copy.getGenConstrs()]
    assert names == ["size", "high", "low", "curve", "both", "either"]


@pytest.mark.parametrize("name", ["model.lp", "model.mps"])
def test_piecewise_linear_costs_and_products_read_back(m, name):
    x, (a, b) = m.addVar(0, 4), m.addVars(2, vtype="B").values()
    m.setObjective(a + b - 3 * a * b)
    m.setPWLObj(x, [0, 2, 4], [0, -5, 1])
    m.write(name)
    copy = gp.read(name)
    copy.optimize()
    assert copy.ObjVal == pytest.approx(-6)


@pytest.mark.parametrize("name", ["model.lp", "model.mps"])
def test_multiple_objectives_read_back(m, name):
    x, y = m.addVar(ub=6, vtype="I"), m.addVar(ub=6, vtype="I")
    m.addConstr(x + y <= 8)
    m.ModelSense = GRB.MAXIMIZE
    m.setObjectiveN(x + 1, 0, priority=1, name="first one")
    m.setObjectiveN(10 - y, 1, priority=2, weight=-1, abstol=1, reltol=0.125, name="second")
    m.write(name)
    copy = gp.read(name)
    copy.optimize()
    assert (copy.NumObj, copy.ObjNName, copy.ObjVal, copy.X) == (2, "first one", 4, [3, 5])
    copy.Params.ObjNumber = 1
    assert (copy.ObjNName, copy.ObjNPriority, copy.ObjNWeight) == ("second", 2, -1)
    assert (copy.ObjNAbsTol, copy.ObjNRelTol, copy.ObjNVal) == (1, 0.125, 5)


def test_a_solution_with_non_utf8_names_reads_back():
    model = gp.read(CASES / "file_latin1_names.lp")
    model.optimize()
    model.write("best.sol")
    assert b"rugbr\xf8d 3" in Path("best.sol").read_bytes()
    model.read("best.sol")
    assert model.Start == [3, 4]


def test_a_solution_reads_back_as_a_start(m, workshop):
    m.Params.ResultFile = "best.sol"
    m.optimize()
    assert Path("best.sol").read_text() == "# Objective value = 96\ntables 8\nchairs 8\n"
    m.read("best.sol")
    assert m.Start == [8, 8]


def test_mathprog_with_data_and_values(capsys):
    Path("m.mod").write_text(
        "set S; param n default 1; var x{s in S} <= n * s; maximize z: sum{s in S} x[s];"
        'printf "hi"; end;'
    )
    Path("m.dat").write_text("set S := 1 2; end;")
    m = gp.read("m.mod", data="m.dat", values={"n": 5})
    assert capsys.readouterr().out == "hi"
    m.optimize()
    assert (m.ObjVal, m.getVarByName("x[2]").X) == (15, 10)


def test_errors_name_their_cause(m):
    Path("bad.lp").write_text("Minimize\n x\nSubject To\n x y >= 1\nEnd\n")
    with pytest.raises(gp.GurobiError, match=r"bad\.lp:4"):
        gp.read("bad.lp")
    for name, expected_message in [
        ("a.sol", "no solution"),
        ("a.ilp", "computeIIS"),
        ("a.txt", ".lp or .mps"),
    ]:
        with pytest.raises(gp.GurobiError, match=expected_message):
            m.write(name)
        assert not Path(name).exists()
