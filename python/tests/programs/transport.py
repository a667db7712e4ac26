"""Shipping at least cost, with `multidict` and patterns. Checked by its duals."""

import gurobipy as gp

plants, supply = gp.multidict({"Leeds": 35, "Derby": 50, "Bath": 40})
shops, demand = gp.multidict({"north": 45, "east": 20, "south": 30, "west": 25})
arcs = gp.tuplelist((p, s) for p in plants for s in shops if (p, s) != ("Bath", "north"))
cost = {arc: 3 + 7 * index % 11 for index, arc in enumerate(arcs)}

m = gp.Model("transport")
ship = m.addVars(arcs, name="ship")
leaves = m.addConstrs((ship.sum(p, "*") <= supply[p] for p in plants), "supply")
arrives = m.addConstrs((ship.sum("*", s) == demand[s] for s in shops), "demand")
m.setObjective(ship.prod(cost))
m.optimize()

flow = m.getAttr("x", ship)
assert all(sum(flow[arc] for arc in arcs.select(p, "*")) <= supply[p] for p in plants)
assert all(sum(flow.select("*", s)) == demand[s] for s in shops) and min(flow.values()) >= 0
assert all(ship[p, s].RC == cost[p, s] - leaves[p].Pi - arrives[s].Pi >= 0 for p, s in arcs)
assert all(row.Pi <= 0 for row in leaves.values())
assert m.ObjVal == sum(cost[a] * flow[a] for a in arcs) == sum(c.Pi * c.RHS for c in m.getConstrs())
