import numpy as np
import pytest
import scipy.sparse as sp

import orbitope as gp

A = np.array([[1.0, 0, 2], [0, 0, 0], [0, 3, -1], [4, 5, 6]])


@pytest.fixture
def make_fixed_vars(m):
    """Variables that are fixed, so that any expression can be compared with numpy's result."""

    def make(values):
        x = m.addMVar(values.shape, lb=values, ub=values)
        m.optimize()
        return x

    return make


@pytest.mark.parametrize("kind", [np.asarray, sp.csr_matrix, sp.csc_array, sp.coo_matrix])
@pytest.mark.parametrize("values", [np.arange(3.0), np.arange(6.0).reshape(3, 2)])
def test_products_with_matrices(make_fixed_vars, kind, values):
    x = make_fixed_vars(values)
    assert np.array_equal((kind(A) @ x).getValue(), A @ values)
    assert np.array_equal(((x.T + 1) @ kind(A.T)).getValue(), (values.T + 1) @ A.T)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: 2 * x - x[0] + A[:2],
        lambda x: A[0] * x / 2,
        lambda x: 1 - x.sum(axis=0),
        lambda x: -x[:, ::2].reshape(-1),
        lambda x: A[0] * x[1, 1] + x.sum(),
        lambda x: x[1, 2] + x[0],
        lambda x: A[3] @ x[1],
        lambda x: x @ A[3],
        lambda x: sum(x),
    ],
)
def test_arithmetic_follows_numpy(make_fixed_vars, formula):
    values = np.arange(6.0).reshape(2, 3)
    assert np.array_equal(formula(make_fixed_vars(values)).getValue(), formula(values))


def test_rows_and_attributes_are_arrays(m):
    x = m.addMVar(3, ub=[1, 2, 3], name="x")
    rows = m.addMConstr(sp.csr_matrix(A), x, np.array(["<", "=", ">", "<"]), [7, 0, 0, 99], "r")
    more = m.addConstr(np.ones(2) <= gp.hstack([x[:1], x[2:]]), name="s")
    x.Obj = -1
    m.optimize()
    assert (x.X.tolist(), rows.Slack.tolist(), more.RHS.tolist()) == (
        [1, 2, 3],
        [0, 0, -3, 67],
        [1, 1],
    )
    assert (x[2].VarName, rows[3].ConstrName, more[1].ConstrName) == ("x[2]", "r[3]", "s[1]")
    assert gp.quicksum(x[i : i + 2] for i in range(2)).getValue().tolist() == [3, 5]


def test_invalid_matrix_operations_are_rejected(m):
    x = m.addMVar(4)
    for invalid_operation in (lambda: A @ x, lambda: x @ x, lambda: 0 <= x <= 1):
        with pytest.raises(gp.GurobiError):
            invalid_operation()
