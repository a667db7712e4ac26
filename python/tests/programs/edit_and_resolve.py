"""A fractional knapsack, edited and solved again 300 times. Checked by the greedy rule."""

import math
import random

import gurobipy as gp

rng, m = random.Random(2), gp.Model()
m.Params.OutputFlag, m.ModelSense = 0, -1
capacity, items = m.addConstr(gp.LinExpr() <= 50), {}
for _ in range(300):
    action = rng.randrange(5) if len(items) > 3 else 0
    x = rng.choice(list(items)) if items else None
    if action == 0:
        weight = rng.randint(1, 20)
        items[m.addVar(ub=1, obj=rng.randint(1, 30), column=gp.Column(weight, capacity))] = weight
    elif action == 1:
        m.remove(x)
        del items[x]
    elif action == 2:
        x.ub, x.obj = rng.randint(0, 3), rng.randint(1, 30)
    elif action == 3:
        items[x] = rng.randint(1, 20)
        m.chgCoeff(capacity, x, items[x])
    else:
        capacity.rhs = rng.randint(0, 80)
    m.optimize()

    left, profit = capacity.rhs, 0
    for x in sorted(items, key=lambda x: -x.obj / items[x]):
        taken = min(x.ub, left / items[x])
        left, profit = left - taken * items[x], profit + taken * x.obj
    assert math.isclose(m.objVal, profit, abs_tol=1e-9)
