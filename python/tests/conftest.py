import random

import pytest

import orbitope as gp


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    gp.resetParams()


@pytest.fixture
def m():
    return gp.Model(env=gp.Env(params={"OutputFlag": 0, "TimeLimit": 60}))


@pytest.fixture
def workshop(m):
    """Maximise 9 t + 3 c with 4 t + c <= 40 and t + c <= 16: t = c = 8, with duals 2 and 1."""
    tables, chairs = m.addVar(obj=9, name="tables"), m.addVar(obj=3, name="chairs")
    wood = m.addConstr(4 * tables + chairs <= 40, "wood")
    labour = m.addConstr(tables + chairs <= 16, "labour")
    m.ModelSense = gp.GRB.MAXIMIZE
    return tables, chairs, wood, labour


@pytest.fixture
def knapsack(m):
    """The 20 variables of a knapsack with 3 rows, whose root LP is fractional."""
    rng, x = random.Random(1), m.addVars(20, vtype="B")
    weights = [[rng.randint(100, 999) for _ in x] for _ in range(3)]
    m.addConstrs(x.prod(row) <= sum(row) // 2 for row in weights)
    profits = [sum(column) // 3 + rng.randint(0, 50) for column in zip(*weights, strict=True)]
    m.setObjective(x.prod(profits), gp.GRB.MAXIMIZE)
    m.Params.Threads = 1
    return x.values()
