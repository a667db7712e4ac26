"""Generators that are off or above a minimum load: semi-continuous. Checked over all subsets."""

import itertools

from gurobipy import *

units = [(30, 50, 2), (25, 45, 3), (10, 20, 7), (40, 42, 1), (5, 60, 9)]


def compute_min_cost(running, demand):
    left, total = demand - sum(u[0] for u in running), sum(u[0] * u[2] for u in running)
    for minimum, maximum, price in sorted(running, key=lambda unit: unit[2]):
        extra = max(0, min(left, maximum - minimum))
        left, total = left - extra, total + extra * price
    return total if left == 0 else GRB.INFINITY


with Env(params={"OutputFlag": 0}) as env, Model(env=env) as m:
    load = [m.addVar(minimum, maximum, price, GRB.SEMICONT) for minimum, maximum, price in units]
    balance = m.addLConstr(quicksum(load), GRB.EQUAL, 0)
    for balance.RHS in (8, 22, 53, 68, 95, 140):
        m.optimize()
        subsets = (s for size in range(6) for s in itertools.combinations(units, size))
        assert abs(m.ObjVal - min(compute_min_cost(s, balance.RHS) for s in subsets)) < 1e-6
