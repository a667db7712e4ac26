"""A map that two colours cannot paint. Its IIS must be an odd cycle, and reads back as infeasible."""

import collections

import gurobipy as gp

borders = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (4, 5), (5, 6), (6, 0), (2, 7), (7, 8)]
m = gp.Model()
dark = m.addVars(9, vtype="B", name="dark")
differ = m.addConstrs((dark[a] + dark[b] == 1 for a, b in borders), name="differ")
m.optimize()
assert m.status == gp.GRB.INFEASIBLE
m.computeIIS()
m.write("why.ilp")

cycle = [border for border, row in differ.items() if row.IISConstr]
assert len(cycle) % 2 == 1 and set(collections.Counter(sum(cycle, ())).values()) == {2}
core = gp.read("why.ilp")
core.optimize()
assert (core.Status, core.NumConstrs, m.IISMinimal) == (gp.GRB.INFEASIBLE, len(cycle), 1)
