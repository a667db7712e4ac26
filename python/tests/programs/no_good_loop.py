"""Subsets with a given sum, each ruled out in turn until none is left. Checked by enumeration."""

import itertools

from gurobipy import *

numbers, target = [2, 3, 5, 7, 11, 13, 17, 19, 23], 43
m = Model()
m.params.LogToConsole = 0
x = {n: m.addVar(vtype="B") for n in numbers}
m.addConstr(sum(n * x[n] for n in numbers) == target)
found = []
m.optimize()
while m.status != 3:
    found.append(tuple(n for n in numbers if int(x[n].x)))
    m.addConstr(quicksum(1 - v if v.x == 1 else v for v in x.values()) >= 1)
    m.optimize()

subsets = (s for size in range(10) for s in itertools.combinations(numbers, size))
assert sorted(found) == sorted(s for s in subsets if sum(s) == target)
