"""A random sparse linear program through the matrix interface. Checked against SciPy's solver."""

import gurobipy as gp
import numpy as np
import scipy.optimize
import scipy.sparse

rng = np.random.default_rng(5)
A = scipy.sparse.csr_matrix(rng.normal(size=(40, 60)) * (rng.random((40, 60)) < 0.2))
b, c = rng.random(40), rng.normal(size=60)
m = gp.Model()
x = m.addMVar(shape=60, ub=5.0, name="x")
m.setObjective(c @ x)
rows = m.addConstr(A @ x <= b, name="rows")
m.optimize()

expected = scipy.optimize.linprog(c, A, b, bounds=(0, 5))
assert np.isclose(m.ObjVal, expected.fun) and np.allclose(x.X, expected.x, atol=1e-6)
assert np.allclose(rows.Pi, expected.ineqlin.marginals, atol=1e-6)
