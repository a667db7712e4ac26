import operator
import random
from fractions import Fraction

import numpy as np
import pytest

import orbitope as gp


def get_terms(expr):
    return [(expr.getVar(i).VarName, expr.getCoeff(i)) for i in range(expr.size())]


def test_expressions_that_share_terms_never_change_each_other(m):
    rng, x = random.Random(1), m.addVars(4)
    created = [(x[i] + 0, [(f"C{i}", 1)]) for i in x]
    for _ in range(2000):
        (a, a_terms), (b, b_terms) = rng.choices(
            [pair for pair in created if len(pair[1]) < 30], k=2
        )
        match rng.randrange(3):
            case 0:
                created.append((a + b, a_terms + b_terms))
            case 1:
                created.append((a - b, a_terms + [(name, -factor) for name, factor in b_terms]))
            case 2:
                a = a.copy()
                a += b
                created.append((a, a_terms + b_terms))
    assert all(get_terms(expr) == expected for expr, expected in created)


def test_an_expression_is_changed_in_place(m):
    x, y = m.addVars(2).values()
    expr = alias = gp.LinExpr(0)
    expr += x
    expr.add(y, 2)
    expr.addTerms([3, 4], [x, y])
    expr.addTerms(5, x)
    expr -= 1
    expr += expr
    expr *= 0.5
    assert alias is expr
    assert str(gp.LinExpr([1, 2], [x, y]) + 3) == "C0 + 2.0 C1 + 3.0"
    row = m.addConstr(expr <= 0)
    assert (get_terms(m.getRow(row)), row.RHS) == ([("C0", 9), ("C1", 6)], 1)


def test_long_sums_grow_at_either_end(m):
    x = m.addVars(100_000).values()
    backward = 0
    for var in x:
        backward = var + backward
    assert (sum(x).size(), backward.size(), backward.getVar(0).VarName) == (
        100_000,
        100_000,
        "C99999",
    )


@pytest.mark.parametrize(
    "two", [np.float64(2), np.float32(2), np.int64(2), np.array(2), Fraction(2)]
)
def test_any_scalar_type_is_a_left_or_right_operand(m, two):
    x = m.addVar()
    for expr in (two * x + two, two + x * two, x / two * 4 + 2, 4 - (two - two * x)):
        assert (get_terms(expr), expr.getConstant()) == ([("C0", 2)], 2)
    rows = [m.addConstr(row) for row in (two <= x, x >= two, two == x)]
    assert [(row.Sense, row.RHS) for row in rows] == [(">", 2), (">", 2), ("=", 2)]


def test_variables_are_hashable_but_comparisons_have_no_truth_value(m):
    x, y = m.addVars(2).values()
    m.update()
    assert [{x: "x", y: "y"}[var] for var in m.getVars()] == ["x", "y"]
    assert x not in (None, "x")
    for compare in (lambda: 0 <= x <= 1, lambda: x == y == 1, lambda: x < 1, lambda: x != y):
        with pytest.raises(gp.GurobiError):
            compare()


def test_a_range_has_a_variable_of_its_own(m):
    x = m.addVar(obj=1)
    m.addConstr(x + 1 == [3, 5], "r")
    m.optimize()
    assert (x.X, m.VarName) == (2, ["C0", "Rgr"])


def test_rows_without_variables_are_legal(m):
    m.addConstr(gp.quicksum([]) <= 1)
    m.addConstr(sum([]) <= 1)
    m.optimize()
    assert (m.Status, m.NumConstrs) == (gp.GRB.OPTIMAL, 2)
    m.addConstr(sum([]) >= 1)
    m.optimize()
    assert m.Status == gp.GRB.INFEASIBLE


def test_products_of_binaries_use_hidden_auxiliary_variables(m):
    a, b, c = m.addVars(3, vtype="B").values()
    m.setObjective((a + 1) * (b - 2) + 4 * a * b * c + c**2, gp.GRB.MAXIMIZE)
    late = m.addVar(ub=0)
    m.optimize()
    assert (m.ObjVal, m.NumVars, len(m.getVars()), late.index) == (3, 4, 4, 3)
    assert (2 * b * c).getValue() == 2


@pytest.mark.parametrize(
    "term",
    [operator.mul, operator.truediv, lambda x, _: x**2, lambda x, _: 2**x, lambda x, _: abs(x)],
)
def test_other_nonlinear_terms_raise(m, term):
    with pytest.raises(gp.GurobiError, match=r"quadratic|nonlinear"):
        term(m.addVar(), m.addVar(vtype="B"))


def test_a_factor_must_stay_binary(m):
    a, b = m.addVars(2, vtype="B").values()
    m.setObjective(a * b)
    a.VType = "C"
    with pytest.raises(gp.GurobiError, match="quadratic"):
        m.optimize()


def test_invalid_rows_are_rejected(m):
    x, removed, foreign = m.addVar(), m.addVar(), gp.Model().addVar()
    m.remove(removed)
    m.update()
    nan = gp.LinExpr(float("nan"))
    for row in (x * nan <= 1, x <= nan, removed <= 1, foreign <= 1, "x <= 1"):
        with pytest.raises(gp.GurobiError):
            m.addConstr(row)
    with pytest.raises(gp.GurobiError, match="different models"):
        x + foreign
    m.update()
    assert m.NumConstrs == 0
