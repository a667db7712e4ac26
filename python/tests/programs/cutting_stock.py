"""Column generation for cutting stock. Checked by duality, against every pattern."""

import itertools
import math

from gurobipy import *

ROLL, widths, demands = 100, [45, 36, 31, 14], [97, 610, 395, 211]
setParam("OutputFlag", 0)

master = Model("master")
rows = [master.addConstr(LinExpr() >= demand) for demand in demands]
for row, width in zip(rows, widths, strict=True):
    master.addVar(obj=1, column=Column(ROLL // width, row))

pricing = Model("pricing")
cut = pricing.addVars(len(widths), vtype=GRB.INTEGER)
pricing.addConstr(cut.prod(dict(enumerate(widths))) <= ROLL)
while True:
    master.optimize()
    prices = master.getAttr("Pi", rows)
    pricing.setObjective(LinExpr(prices, cut.values()), GRB.MAXIMIZE)
    pricing.optimize()
    if pricing.ObjVal < 1 + 1e-9:
        break
    master.addVar(obj=1, column=Column([v.X for v in cut.values()], rows))


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


patterns = [p for p in itertools.product(range(8), repeat=4) if dot(p, widths) <= ROLL]
assert min(prices) >= 0 and all(dot(p, prices) <= 1 + 1e-9 for p in patterns)
assert all(master.getRow(row).getValue() >= row.RHS - 1e-6 for row in rows)
assert math.isclose(master.ObjVal, dot(prices, demands)) and master.NumVars > 4
