import itertools
import math

import pytest

import orbitope as gp
from orbitope import GRB, _constants


def test_edits_are_pending_until_update(m):
    x = m.addVar(name="x")
    assert (m.NumVars, m.getVars(), str(x)) == (0, [], "<gurobi.Var *Awaiting Model Update*>")
    m.update()
    x.UB, m.ModelSense = 4, GRB.MAXIMIZE
    assert (x.UB, m.ModelSense, str(x)) == (math.inf, 1, "<gurobi.Var x>")
    x.Obj = 1
    m.optimize()
    assert (x.UB, m.ModelSense, str(x)) == (4, -1, "<gurobi.Var x (value 4.0)>")


def test_the_old_solution_lasts_until_the_next_update(m, workshop):
    tables, chairs, wood, _ = workshop
    m.optimize()
    m.addConstr(tables <= tables.X - 1)
    m.addVar(column=gp.Column(1, wood))
    m.remove(chairs)
    assert (chairs.X, wood.Pi, wood.Slack, m.Status) == (8, 2, 0, GRB.OPTIMAL)
    m.update()
    assert (m.Status, chairs.index, hasattr(tables, "X")) == (GRB.LOADED, -2, False)


def test_defaults_and_positional_arguments(m):
    created = (
        m.addVar(),
        m.addVar(vtype="I"),
        m.addVar(vtype=GRB.BINARY),
        m.addVar(1, 2, 3, "I", "n"),
    )
    assert [(v.LB, v.UB, v.Obj, v.VType, v.VarName) for v in created] == [
        (0, math.inf, 0, "C", "C0"),
        (0, math.inf, 0, "I", "C1"),
        (0, 1, 0, "B", "C2"),
        (1, 2, 3, "I", "n"),
    ]
    assert m.addVar(-GRB.INFINITY).LB == m.addVar(-math.inf).LB == -math.inf


def test_both_forms_of_adding_a_row(m):
    x = m.addVar()
    rows = [
        m.addLConstr(x, GRB.LESS_EQUAL, 0, "a"),
        m.addLConstr(x >= 1, "b"),
        m.addConstr(2, "=", x, name="c"),
        m.addConstr(x <= GRB.INFINITY),
    ]
    assert [(row.ConstrName, row.Sense, row.RHS) for row in rows] == [
        ("a", "<", 0),
        ("b", ">", 1),
        ("c", "=", -2),
        ("R3", "<", math.inf),
    ]


def test_set_objective_replaces_costs_and_keeps_the_sense(m, workshop):
    m.setObjective(workshop[1] + 1)
    m.addVar(ub=1, obj=100)
    m.optimize()
    assert (m.ObjVal, m.ObjCon, m.getObjective().getValue()) == (117, 1, 117)
    m.setObjective(5)
    m.optimize()
    assert m.objVal == 5


def test_names_ignore_case_and_underscores_are_the_users(m):
    x = m.addVar(name="x")
    m._vars = x._note = [1]
    m.params.time_limit = 5
    m.optimize()
    assert x.varname == x.getAttr(GRB.Attr.VarName) == m.getAttr("VARNAME", [x])[0] == "x"
    assert (m._vars, x._note, m.Params.TimeLimit, GRB.Param.MIPGap) == ([1], [1], 5, "MIPGap")
    assert m.status == GRB.status.OPTIMAL == GRB.Status.OPTIMAL == 2
    for owner in (m, x):
        with pytest.raises(AttributeError):
            owner.colour = "red"
    with pytest.raises(gp.GurobiError):
        m.setParam("Colour", 1)


def test_every_listed_attribute_exists(m, workshop):
    m.optimize()
    attributes_by_owner = [
        (workshop[0], _constants.VAR_ATTRIBUTES),
        (workshop[2], _constants.CONSTR_ATTRIBUTES),
    ]
    for owner, attributes in attributes_by_owner:
        for name in attributes:
            try:
                owner.getAttr(name)
            except gp.GurobiError as error:
                assert error.errno == GRB.ERROR_DATA_NOT_AVAILABLE, name


def test_reading_a_missing_solution_raises_both_error_types(m):
    x = m.addVar(vtype="I", obj=-1)
    m.optimize()
    assert m.Status == GRB.UNBOUNDED
    m.addConstr(2 * x == 1)
    m.optimize()
    assert (m.Status, m.SolCount) == (3, 0)
    with pytest.raises(AttributeError):
        _ = x.X
    with pytest.raises(gp.GurobiError) as raised:
        m.getAttr("ObjVal")
    assert (raised.value.errno, "ObjVal" in raised.value.message) == (10005, True)


def test_the_gap_is_zero_and_integers_are_exact(m):
    x = m.addVars(3, lb=-9, ub=9, vtype="I")
    m.addConstr(0.1 * x[0] + 0.7 * x[1] == 1)
    m.addConstr(-x[2] == 0)
    m.setObjective(1e6 + x[0])
    m.optimize()
    assert (m.Params.MIPGap, m.MIPGap, list(map(repr, m.X))) == (0, 0, ["-4.0", "2.0", "0.0"])


def test_duals_ranges_and_bases(m, workshop):
    tables, chairs, wood, labour = workshop
    stools = m.addVar(obj=1, column=gp.Column([1, 1], [wood, labour]))
    slack = m.addConstr(chairs >= 3)
    m.optimize()
    assert (m.Pi, stools.RC, slack.Slack) == ([2, 1, 0], -2, -5)
    assert (tables.SAObjLow, tables.SAObjUp, stools.SAObjUp) == pytest.approx((3, 12, 3))
    assert (wood.SARHSLow, wood.SARHSUp, stools.SALBUp) == pytest.approx((16, 55, 5))
    assert (m.VBasis, m.CBasis) == ([0, 0, -1], [-1, -1, 0])
    copy = m.copy()
    copy.VBasis, copy.CBasis = m.VBasis, m.CBasis
    copy.optimize()
    assert (copy.ObjVal, copy.IterCount) == (96, 0)


def test_relax_and_fixed_make_new_models(m, workshop):
    tables, _, wood, _ = workshop
    tables.VType, wood.RHS = "I", 40.5
    relaxed = m.relax()
    for model in (m, relaxed):
        model.optimize()
    fixed = m.fixed()
    fixed.optimize()
    assert (m.ObjVal, relaxed.ObjVal, fixed.ObjVal, *fixed.Pi) == pytest.approx((96, 97, 96, 0, 3))
    assert not hasattr(wood, "Pi")


def test_rays_certify_unboundedness_and_infeasibility(m):
    x, y = m.addVar(obj=-1), m.addVar()
    m.addConstr(x - y == 1)
    m.optimize()
    assert x.UnbdRay == y.UnbdRay > 0
    m.addConstr(x <= 0.5)
    m.optimize()
    first, second = m.FarkasDual
    assert first + second >= 0 and -first >= 0 and first + 0.5 * second < 0


def test_names_and_coefficients_can_be_changed_and_looked_up(m, workshop):
    tables, chairs, wood, labour = workshop
    m.update()
    assert m.getVarByName("chairs").sameAs(chairs) and m.getConstrByName("wood") == wood
    chairs.VarName, labour.Sense = "seats", ">"
    m.chgCoeff(wood, tables, 2)
    m.remove(tables)
    m.update()
    assert (m.getVarByName("chairs"), m.getVarByName("seats").index) == (None, 0)
    assert (m.getCoeff(wood, chairs), m.getCol(chairs).size(), m.NumNZs) == (1, 2, 2)
    m.optimize()
    assert m.ObjVal == 120


def test_the_log_goes_to_pythons_stdout_and_names_ignored_parameters_once(capsys, tmp_path):
    with gp.Env(empty=True) as env, gp.Model(env=env.start()) as m:
        m.Params.MIPFocus, m.Params.WLSSecret, m.Params.LogFile = 1, "hush", "run.log"
        m.addVar(ub=3, obj=-1)
        m.optimize()
        m.optimize()
        log = capsys.readouterr().out
        assert log.count("MIPFocus has no effect") == 1 and "Best objective -3" in log
        assert "hush" not in log and (tmp_path / "run.log").read_text() == log
        m.setParam("OutputFlag", False)
        m.optimize()
        m.printAttr("X")
    assert capsys.readouterr().out.split() == ["Variable", "X", "-" * 25, "C0", "3"]


def test_parameters_are_inherited_and_clamped():
    gp.setParam("OutputFlag", 0)
    m = gp.Model()
    m.setParam("PoolSol*", GRB.INFINITY)
    assert (m.Params.OutputFlag, m.copy().Params.PoolSolutions) == (0, GRB.MAXINT)
    m.resetParams()
    assert m.getParamInfo("poolsolutions") == ("PoolSolutions", int, 10, 1, GRB.MAXINT, 10)


def test_the_star_import_has_the_usual_names():
    scope = {}
    exec("from orbitope import *", scope)  # noqa: S102
    assert {"Model", "GRB", "quicksum", "tupledict", "or_", "read", "GurobiError"} <= set(scope)


@pytest.mark.parametrize("is_updated", [False, True])
@pytest.mark.parametrize(
    "edits", list(itertools.permutations([("UB", 5), ("LB", -2), ("VType", "I")]))
)
def test_bounds_and_type_can_be_set_in_any_order(m, edits, is_updated):
    x = m.addVar(vtype="B", obj=-1)
    for name, value in edits:
        x.setAttr(name, value)
        if is_updated:
            m.update()
    m.optimize()
    assert (x.X, x.LB) == (5, -2)
    x.VType = "B"
    relaxed = m.relax()
    m.optimize()
    assert (x.X, relaxed.LB, relaxed.UB) == (1, [0], [1])


def test_a_wide_range_keeps_its_small_bound(m):
    x = m.addVar(lb=-9, obj=1)
    m.addRange(x, 1, 1e18)
    m.optimize()
    assert x.X == 1


def test_a_copy_keeps_hints_and_reset_can_clear_them(m, workshop):
    workshop[0].VarHintVal, workshop[2].Lazy = 3, 1
    for model in (m.copy(), m.relax()):
        assert (model.Lazy, model.VarHintVal) == ([1, 0], [3, GRB.UNDEFINED])
    m.reset(1)
    assert m.Lazy == [0, 0]


def test_a_wildcard_must_match_one_parameter(m):
    with pytest.raises(gp.GurobiError, match="MIPGap, MIPGapAbs"):
        m.setParam("MIPGap*", 0.5)
    assert (m.Params.MIPGap, m.Params.MIPGapAbs) == (0, 0)


@pytest.mark.parametrize("names", [("MemLimit", "SoftMemLimit"), ("SoftMemLimit", "MemLimit")])
def test_the_smaller_memory_limit_applies(m, names):
    m.setParam(names[0], 2)
    m.setParam(names[1], 3)
    assert [getattr(m.Params, name) for name in names] == [2, 3]
    assert ("MemLimit", 2) in m._orbitope.settings.to_solve_settings()[0]


def test_a_disposed_model_cannot_be_solved(m, workshop):
    m.dispose()
    m.dispose()
    with pytest.raises(gp.GurobiError, match="disposed"):
        m.optimize()


def test_update_removes_the_dependants_of_a_removed_variable(m):
    a, b, c, *_ = m.addVars(9, vtype="B").values()
    product, general = a * b, m.addConstr(c == gp.or_(a, b))
    m.setObjective(product - b)
    m.remove(a)
    m.update()
    assert (m.NumGenConstrs, general.index, str(m.getObjective())) == (0, -2, "-1.0 C1")
    with pytest.raises(gp.GurobiError, match="removed"):
        m.addConstr(product <= 1)
    m.write("m.lp")
    assert gp.read("m.lp").NumVars == 8


def test_columns_and_removals_scale_to_a_large_model(m):
    count = 10_000
    x = m.addVars(count, name="x")
    rows = m.addConstrs(x[i] + x[(i + 1) % count] >= 1 for i in x)
    m.update()
    for i in x:
        var = m.getVarByName(f"x[{i}]")
        assert (var.index, m.NumConstrs, m.getCol(var).size()) == (0, count - i, 1 if i else 2)
        m.remove([var, rows[i]])
        m.update()
