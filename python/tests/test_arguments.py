"""Each kind of container, given to each method that takes one: it is honoured or it raises."""

import math
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import orbitope as gp
from orbitope import GRB

NAN = math.nan
ERRORS = (gp.GurobiError, TypeError, ValueError, KeyError)
#: Each holds its argument's values in order.
SEQUENCES = [
    list,
    tuple,
    iter,
    np.array,
    pd.Series,
    lambda values: dict(enumerate(values)).values(),
]
#: Iterating over each yields something other than its argument's values in order.
NON_SEQUENCES = [
    set,
    lambda values: dict(enumerate(values)),
    lambda values: gp.tupledict(enumerate(values)),
    lambda values: pd.DataFrame([values]),
]


def get_terms(expr):
    return [(expr.getVar(i).VarName, expr.getCoeff(i)) for i in range(expr.size())]


def get_coefficients(expr):
    return [coefficient for _, coefficient in get_terms(expr)]


def test_quicksum_of_a_tupledict_sums_its_values(m):
    x = m.addVars(4, vtype="B")
    m.addConstr(x[0] + x[1] <= 1)
    m.setObjective(gp.quicksum(x), GRB.MAXIMIZE)
    m.optimize()
    assert m.ObjVal == 3
    assert gp.quicksum(m.addVars(2, 2)).size() == 4


@pytest.mark.parametrize("container", [*SEQUENCES, set, dict.fromkeys, gp.MVar])
def test_quicksum_takes_any_collection_of_variables(m, container):
    total = gp.quicksum(container(m.addVars(2).values()))
    assert (sorted(get_terms(total)), total.getConstant()) == ([("C0", 1), ("C1", 1)], 0)


@pytest.mark.parametrize("container", [dict, lambda x: pd.DataFrame([x.values()])])
def test_quicksum_never_sums_labels(m, container):
    with pytest.raises(TypeError):
        gp.quicksum(container(m.addVars(2)))


@pytest.mark.parametrize("container", [*SEQUENCES, lambda values: dict(enumerate(values))])
def test_prod_pairs_each_variable_with_its_coefficient(m, container):
    x = m.addVars(3, vtype="B")
    m.addConstr(x.prod(container([5, 6, 7])) <= 12)
    m.setObjective(x.prod(container([10, 20, 30])), GRB.MAXIMIZE)
    m.optimize()
    assert m.ObjVal == 40


def test_prod_with_labels_matrices_and_patterns(m):
    x, grid = m.addVars("ab", name="x"), m.addVars(2, 3)
    assert get_terms(x.prod(pd.Series({"b": 2, "a": 1}))) == [("x[a]", 1), ("x[b]", 2)]
    assert get_terms(x.prod(pd.Series({"b": 2}))) == [("x[b]", 2)]
    for matrix in ([[1, 2, 3], [4, 5, 6]], np.arange(1, 7).reshape(2, 3)):
        assert get_coefficients(grid.prod(matrix)) == [1, 2, 3, 4, 5, 6]
    assert get_coefficients(grid.prod([1, 2, 3, 4, 5, 6], "*", 1)) == [2, 5]


def test_prod_takes_the_variables_on_either_side(m):
    x = m.addVars(2, lb=1)
    m.setObjective(gp.tupledict({0: 3, 1: 4}).prod(x))
    m.optimize()
    assert m.ObjVal == 7


@pytest.mark.parametrize(
    ("indices", "coefficients"),
    [
        ([3], [1, 2]),
        ([3], [1, 2, 3, 4]),
        ([3], {1, 2, 3}),
        ([3], 5),
        ([[2, 0, 1]], [1, 2, 3]),
        ([[1, 2, 3]], pd.Series([1, 2, 3])),
        (["abc"], pd.Series([1, 2, 3])),
        ([2, 3], np.ones((3, 2))),
        ([2, 2], pd.DataFrame(np.ones((2, 2)))),
        ([2, 2], {0: {0: 1, 1: 2}, 1: {0: 3, 1: 4}}),
    ],
)
def test_prod_rejects_coefficients_that_do_not_fit_the_keys(m, indices, coefficients):
    with pytest.raises(ERRORS):
        m.addVars(*indices).prod(coefficients)


@pytest.mark.parametrize("container", [*SEQUENCES, set, dict.fromkeys])
def test_a_pattern_field_may_be_any_collection(m, container):
    x = m.addVars(3, 3)
    assert x.sum(container([0, 1]), "*").size() == 6
    assert x.keys().select(container([2, 0]), np.int64(1)) == [(0, 1), (2, 1)]


def test_patterns_with_nested_keys_and_slices():
    table = gp.tupledict({((0, 1), "a"): 1, (0, "a"): 2, (2, "b"): 3})
    assert table.select((0, 1), "*") == [1, 2]
    assert table.select(["*"], "b") == [3]
    with pytest.raises(TypeError):
        table.select(slice(None), "a")


@pytest.mark.parametrize("container", SEQUENCES)
def test_sequences_pair_by_position(m, container):
    x = m.addVars("ab", ub=container([3, 4])).values()
    y = m.addMVar(2, ub=container([5, 6]))
    rows = [m.addConstr(gp.LinExpr(container([1, 2]), container(x)) <= 9), m.addConstr(x[0] >= 0)]
    z = m.addVar(column=gp.Column(container([7, 8]), rows))
    m.setAttr("Obj", x, container([-1, -5]))
    m.addSOS(1, container(x), container([2, 1]))
    m.setPWLObj(z, container([0, 1]), container([2, 3]))
    m.optimize()
    assert (m.getAttr("UB", x), y.UB.tolist()) == ([3, 4], [5, 6])
    assert [get_coefficients(m.getRow(row)) for row in rows] == [[1, 2, 7], [1, 8]]
    assert m.ObjVal == -18


@pytest.mark.parametrize("container", NON_SEQUENCES)
@pytest.mark.parametrize(
    "call",
    [
        lambda m, x, container: gp.LinExpr(container([5, 6]), x),
        lambda m, x, container: gp.LinExpr([5, 6], container(x)),
        lambda m, x, container: gp.LinExpr().addTerms(container([5, 6]), x),
        lambda m, x, container: gp.Column(container([5, 6]), [m.addConstr(v >= 0) for v in x]),
        lambda m, x, container: m.setAttr("UB", x, container([5, 6])),
        lambda m, x, container: m.addSOS(2, x, container([5, 6])),
        lambda m, x, container: m.setPWLObj(x[0], [0, 1], container([5, 6])),
        lambda m, x, container: m.addGenConstrPWL(*x, container([5, 6]), [0, 1]),
        lambda m, x, container: m.addMConstr(np.eye(2), container(x), "<", 1),
        lambda m, x, container: m.addMVar(2, ub=container([5, 6])),
    ],
)
def test_keys_are_never_used_as_values(m, call, container):
    with pytest.raises(ERRORS):
        call(m, m.addVars(2).values(), container)


def test_add_vars_gives_a_missing_key_the_default(m):
    x = m.addVars("ab", lb={"b": 1}, ub={"a": 3}, obj=defaultdict(lambda: 7), vtype={"a": "I"})
    assert [(v.LB, v.UB, v.Obj, v.VType) for v in x.values()] == [
        (0, 3, 7, "I"),
        (1, math.inf, 7, "C"),
    ]


@pytest.mark.parametrize(
    ("keys", "labels", "expected"),
    [
        ("ab", ["b", "a"], [2, 1]),
        ("ab", ["b", "c"], [math.inf, 1]),
        ("ab", [0, 1], [1, 2]),
        ([0, 1], ["b", "a"], [1, 2]),
        ([1, 2], [0, 1], [1, 2]),
        ([7], [3, 7], [2]),
        ([(0, 1), (1, 0)], pd.MultiIndex.from_tuples([(1, 0), (0, 1)]), [2, 1]),
    ],
)
def test_add_vars_reads_a_series_by_label_if_its_labels_are_keys(m, keys, labels, expected):
    x = m.addVars(keys, ub=pd.Series([1, 2], index=labels))
    assert m.getAttr("UB", x).values() == expected


@pytest.mark.parametrize(
    ("indices", "values"),
    [
        ([2], [1, NAN]),
        ([2], [1, None]),
        ([2], {1, 2}),
        ([2], pd.Series([1, 2], index=[1, 0])),
        ([2, 3], np.ones((3, 2))),
        ([2, 2], [[1], [2, 3, 4]]),
        ([2, 2], [{0: 1, 1: 2}, {0: 3, 1: 4}]),
        ([2, 2], {0: 1, 1: 2}),
        ([2, 1], pd.DataFrame([[1, 2]])),
    ],
)
def test_add_vars_adds_nothing_if_its_values_do_not_fit(m, indices, values):
    with pytest.raises(ERRORS):
        m.addVars(*indices, ub=values)
    m.update()
    assert m.NumVars == 0


def test_set_attr_pairs_by_key_and_broadcasts_like_numpy(m):
    x, grid = m.addVars("ab"), m.addMVar((2, 2))
    m.setAttr("UB", x, pd.Series({"b": 2, "a": 1}))
    m.setAttr("UB", grid, [3, 4])
    for values in ([9], [9, 9, 9], {"a": 9}):
        with pytest.raises(ERRORS):
            m.setAttr("UB", x, values)
    m.update()
    assert m.UB == [1, 2, 3, 4, 3, 4]


def test_add_sos_pairs_dictionaries_by_key(m):
    x = m.addVars("abc", ub=1, obj=[-3, -2, -1])
    m.addSOS(2, x, {"a": 1, "c": 2, "b": 3})
    m.optimize()
    assert m.X == [1, 0, 1]


def test_max_and_min_ignore_a_neutral_infinite_constant(m):
    x, high, low = m.addVar(2, 2), m.addVar(), m.addVar()
    m.addConstr(high == gp.max_(x, constant=-GRB.INFINITY))
    m.addGenConstrMin(low, [x], math.inf)
    m.optimize()
    assert m.X == [2, 2, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda m, x: m.addConstr(x == None),
        lambda m, x: m.addConstr(x == "1"),
        lambda m, x: m.addConstr(x == [1, 2, 3]),
        lambda m, x: m.addConstr(x == {"a": 1}),
        lambda m, x: m.addConstr(x <= 1, constr=x >= 0),
        lambda m, x: m.addConstr(x == gp.max_(x, 1) == m.addVar()),
        lambda m, x: m.addConstr(x == gp.max_(x, GRB.INFINITY)),
        lambda m, x: m.addConstr(x == gp.max_(pd.DataFrame([[x]]))),
        lambda m, x: m.addMConstr(np.ones((2, 1)), [x], "<", 1, name=["one"]),
        lambda m, x: m.addRange(x, math.inf, 1),
        lambda m, x: m.setObjective(x, 0),
        lambda m, x: m.setObjectiveN(x, 0, priority=1.5),
        lambda m, x: m.setObjectiveN(x, 0, weight=NAN),
        lambda m, x: m.setObjectiveN(x, 0, abstol=-1),
        lambda m, x: m.setAttr("ModelSense", 1.5),
        lambda m, x: m.setAttr("ObjNPriority", 1.5),
        lambda m, x: m.getAttr("X", "x"),
        lambda m, x: m.setParam("LogFile", None),
        lambda m, x: x.setAttr("Start", NAN),
        lambda m, x: x.setAttr("VBasis", NAN),
        lambda m, x: x.setAttr("VarHintVal", "high"),
        lambda m, x: (x + 1).remove(gp.Model().addVar()),
    ],
)
def test_an_invalid_argument_raises_and_changes_nothing(m, call):
    x = m.addVar()
    with pytest.raises(ERRORS):
        call(m, x)
    m.update()
    assert (m.NumConstrs, m.NumGenConstrs, m.IsMultiObj, x.Obj) == (0, 0, 0, 0)


def test_matrix_expressions_share_no_elements(m):
    x, shared = m.addMVar(2), gp.LinExpr()
    original = x + 0
    copy = alias = original.copy()
    copy[0] += x[1]
    copy += x
    original.tolist()[0] += x[1]
    assert [original[0].size(), alias[0].size()] == [1, 3]
    copy[:] = shared
    copy[0] += x[0]
    assert [copy[0].size(), copy[1].size(), shared.size()] == [1, 0, 0]


def test_multidict_takes_pairs():
    assert gp.multidict([("a", [1, 2])]) == [["a"], {"a": 1}, {"a": 2}]


@pytest.mark.parametrize("container", [dict, pd.Series])
@pytest.mark.parametrize(
    ("keys", "labels"),
    [([1, 2], ["2", "1"]), (["a", "b"], ["A", "B"]), ([("p", "a")], [("a", "p")])],
)
def test_labels_that_only_resemble_the_keys_raise(container, keys, labels):
    model, values = gp.Model(), container(dict.fromkeys(labels, 5.0))
    with pytest.raises(gp.GurobiError, match="no label"):
        model.addVars(keys, obj=values)
    with pytest.raises(gp.GurobiError, match="no label"):
        model.addVars(keys).prod(values)
