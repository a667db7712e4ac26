"""Every way to place seven queens, from the solution pool. Checked against all permutations."""

import itertools

import gurobipy as gp

N = 7
m = gp.Model()
q = m.addVars(N, N, vtype="B")
m.addConstrs(q.sum(i, "*") == 1 for i in range(N))
m.addConstrs(q.sum("*", j) == 1 for j in range(N))
for slope in (1, -1):
    m.addConstrs(sum(q[i, j] for i, j in q if i + slope * j == d) <= 1 for d in range(-N, 2 * N))
m.setParam("PoolSearchMode", 2)
m.setParam("PoolSolutions", 1000)
m.optimize()

found = []
for number in range(m.SolCount):
    m.setParam(gp.GRB.Param.SolutionNumber, number)
    found.append(tuple(j for (_, j), value in m.getAttr("Xn", q).items() if value == 1))
assert sorted(found) == [
    p
    for p in itertools.permutations(range(N))
    if all(abs(p[i] - p[j]) != j - i for i, j in itertools.combinations(range(N), 2))
]
