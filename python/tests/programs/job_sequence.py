"""Jobs on one machine, kept apart by indicators and no big-M. Checked against all orders."""

import itertools

import gurobipy as gp

release, duration, weight = [0, 4, 1, 9, 3], [6, 2, 4, 3, 5], [1, 5, 2, 4, 3]
m = gp.Model()
start = m.addVars(5, lb=release, obj=weight)
for i, j in itertools.combinations(range(5), 2):
    first = m.addVar(vtype=gp.GRB.BINARY)
    m.addConstr((first == 1) >> (start[i] + duration[i] <= start[j]))
    m.addGenConstrIndicator(first, 0, start[j] + duration[j] <= start[i])
m.optimize()


def cost(order):
    now = total = 0
    for job in order:
        now = max(now, release[job])
        total, now = total + weight[job] * now, now + duration[job]
    return total


assert abs(m.ObjVal - min(map(cost, itertools.permutations(range(5))))) < 1e-6
