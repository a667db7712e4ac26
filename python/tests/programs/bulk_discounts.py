"""Buying under piecewise-linear prices that are not convex. Checked against all integer amounts."""

import itertools

import gurobipy as gp

corners, prices = [0, 4, 9, 12], [[0, 20, 30, 33], [0, 12, 37, 40], [0, 16, 26, 50]]
m = gp.Model()
amount, cost = m.addVars(3, ub=12), m.addVars(2, obj=1)
for i in cost:
    m.addGenConstrPWL(amount[i], cost[i], corners, prices[i])
m.setPWLObj(amount[2], corners, prices[2])
m.addConstr(amount.sum() == 23)
m.optimize()


def compute_price(i, x):
    k = max(k for k in range(3) if corners[k] <= x)
    fraction = (x - corners[k]) / (corners[k + 1] - corners[k])
    return prices[i][k] + fraction * (prices[i][k + 1] - prices[i][k])


splits = (xs for xs in itertools.product(range(13), repeat=3) if sum(xs) == 23)
assert abs(m.ObjVal - min(sum(map(compute_price, range(3), xs)) for xs in splits)) < 1e-6
