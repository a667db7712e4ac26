"""A newsvendor's order by Benders cuts, with a second model solved inside the callback.

Checked against every order size.
"""

import gurobipy as gp
from gurobipy import GRB

demands, COST, PRICE = [12, 31, 18, 25, 40, 7], 3, 5
gp.setParam("OutputFlag", 0)

day = gp.Model()
sold = day.addVars(len(demands), ub=demands, obj=PRICE / len(demands))
stock = day.addConstrs(sold[d] <= 0 for d in sold)
day.ModelSense = GRB.MAXIMIZE

master = gp.Model()
order, income = master.addVar(ub=50, vtype=GRB.INTEGER), master.addVar(ub=1000)
master.setObjective(income - COST * order, GRB.MAXIMIZE)
master.Params.LazyConstraints = 1


def add_cut(model, where):
    if where == GRB.Callback.MIPSOL:
        size, estimated_income = model.cbGetSolution([order, income])
        day.setAttr("RHS", stock.values(), size)
        day.optimize()
        if estimated_income > day.ObjVal + 1e-6:
            slope = sum(row.Pi for row in stock.values())
            model.cbLazy(income <= day.ObjVal + slope * (order - size))


master.optimize(add_cut)

profits = (PRICE * sum(min(n, d) for d in demands) / len(demands) - COST * n for n in range(51))
assert abs(master.ObjVal - max(profits)) < 1e-5
