"""Warehouse location with a partial start and a progress callback. Checked over all subsets."""

import itertools
import random

import gurobipy as gp
from gurobipy import GRB

rng, sites, clients = random.Random(7), range(8), range(20)
rent = [rng.randint(40, 90) for _ in sites]
haul = {(s, c): rng.randint(1, 60) for s in sites for c in clients}
m = gp.Model()
is_open, serves = m.addVars(sites, vtype=GRB.BINARY, obj=rent), m.addVars(haul, obj=haul)
m.addConstrs(serves.sum("*", c) == 1 for c in clients)
m.addConstrs(serves[s, c] <= is_open[s] for s, c in haul)
m.setAttr("Start", is_open, dict.fromkeys(sites, 1))
is_open[0].BranchPriority = 5
objectives = []


def record_objective(model, where):
    if where == GRB.Callback.MIPSOL:
        objectives.append(model.cbGet(GRB.Callback.MIPSOL_OBJ))


m.optimize(record_objective)

subsets = (chosen for size in range(1, 9) for chosen in itertools.combinations(sites, size))
best = min(
    sum(rent[s] for s in chosen) + sum(min(haul[s, c] for s in chosen) for c in clients)
    for chosen in subsets
)
assert abs(m.ObjVal - best) < 1e-6 and abs(min(objectives) - best) < 1e-6
assert m.relax().NumIntVars == 0 and m.ObjBound == m.ObjVal
