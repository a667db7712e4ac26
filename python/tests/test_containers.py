import gc

import pytest

import orbitope as gp


def get_names(expr):
    return [expr.getVar(i).VarName for i in range(expr.size())]


def test_add_vars_forms_the_product_of_its_indices(m):
    x = m.addVars(2, ["a"], [(1, 2.5), (3, "b c")], name="x")
    assert list(x) == [(0, "a", 1, 2.5), (0, "a", 3, "b c"), (1, "a", 1, 2.5), (1, "a", 3, "b c")]
    assert [var.VarName for var in x.values()[:2]] == ["x[0,a,1,2.5]", "x[0,a,3,b c]"]
    assert list(m.addVars({"p"})) == ["p"]
    with pytest.raises(KeyError):
        m.addVars([1, 1])


def test_add_vars_takes_values_by_key_or_in_order(m):
    x = m.addVars("ab", lb={"b": 2, "a": 1}, ub=[3, 4], obj=5, vtype=["I", "C"], name=["p", "q"])
    assert [(v.LB, v.UB, v.Obj, v.VType, v.VarName) for v in x.values()] == [
        (1, 3, 5, "I", "p"),
        (2, 4, 5, "C", "q"),
    ]
    assert m.addVars(2, 2, obj=[[1, 2], [3, 4]])[1, 0].Obj == 3
    with pytest.raises(gp.GurobiError):
        m.addVars(2, ub=[1, 2, 3])


def test_add_constrs_is_keyed_by_the_loop_variables(m):
    x = m.addVars(3, 3)
    # Only `i` is shared with the inner generator, and `k` belongs to a comprehension.
    rows = m.addConstrs(
        (
            gp.quicksum(x[i, k] for k in range(3)) + sum([k for k in range(2)]) <= j  # noqa: C416
            for i in (2, 0)
            for j in (7, 8)
            if j > 7 or i
        ),
        name="c",
    )
    assert {key: row.ConstrName for key, row in rows.items()} == {
        (2, 7): "c[2,7]",
        (2, 8): "c[2,8]",
        (0, 8): "c[0,8]",
    }
    assert list(m.addConstrs(x[i, j] <= 1 for i, j in [(1, 2)])) == [(1, 2)]
    assert list(m.addConstrs(x[arc] <= t for arc in [(1, 2)] for t in [5])) == [(1, 2, 5)]
    assert list(m.addConstrs(x[0, 0] <= len(name) for name in ["one"])) == ["one"]
    assert list(m.addConstrs([x[0, 0] <= 1, x[0, 1] <= 1])) == [0, 1]


def test_patterns(m):
    x = m.addVars(3, 2, name="x")
    assert isinstance(x, dict)
    assert get_names(x.sum("*", 1)) == ["x[0,1]", "x[1,1]", "x[2,1]"]
    assert get_names(x.sum([2, 0], 0)) == ["x[0,0]", "x[2,0]"]
    assert (x.sum().size(), x.sum(9, "*").size(), len(x.select(1))) == (6, 0, 2)
    assert str(x.prod({(0, 1): 2, (1, 1): 3, (1, 0): 4}, "*", 1)) == "2.0 x[0,1] + 3.0 x[1,1]"
    assert x.keys().select(2, "*") == [(2, 0), (2, 1)]
    assert gp.tupledict({"a": 1, "b": 2}).select(["b", "c"]) == [2]


def test_pattern_index_is_invalidated_by_mutation():
    pairs, table = gp.tuplelist([(1, 2)]), gp.tupledict({(1, 2): "old", (1, 3): "gone"})
    assert (pairs.select(1, "*"), table.select(1, "*")) == ([(1, 2)], ["old", "gone"])
    pairs += [(1, 5)]
    table[1, 2] = "new"
    del table[1, 3]
    assert (pairs.select(1, "*"), table.select(1, "*")) == ([(1, 2), (1, 5)], ["new"])


def test_multidict():
    assert gp.multidict({"a": [1, 2], "b": [3, 4]}) == [
        ["a", "b"],
        {"a": 1, "b": 3},
        {"a": 2, "b": 4},
    ]
    assert gp.multidict({"a": 1}) == [["a"], {"a": 1}]


def test_garbage_collector_is_enabled_again_after_a_generator_raises(m):
    x = m.addVars(2)
    with pytest.raises(KeyError):
        m.addConstrs(x[i] <= 1 for i in range(3))
    assert gc.isenabled()
