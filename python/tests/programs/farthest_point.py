"""The grid point furthest from its nearest site, with `abs_`, `max_` and `min_`. Checked by search."""

import itertools

import gurobipy as gp

sites = [(1, 2), (8, 1), (4, 7), (10, 9), (0, 11)]
m = gp.Model()
position = m.addVars(2, ub=12, vtype="I")
offset, size = m.addVars(5, 2, lb=-gp.GRB.INFINITY), m.addVars(5, 2)
distance, nearest = m.addVars(5), m.addVar(obj=-1)
m.addConstrs(offset[s, k] == position[k] - sites[s][k] for s, k in offset)
m.addConstrs(size[key] == gp.abs_(offset[key]) for key in offset)
m.addConstrs(distance[s] == gp.max_(size.select(s, "*")) for s in distance)
m.addConstr(nearest == gp.min_(distance, constant=100))
m.optimize()

points = itertools.product(range(13), repeat=2)
best = max(min(max(abs(x - a), abs(y - b)) for a, b in sites) for x, y in points)
assert abs(nearest.X - best) < 1e-6
