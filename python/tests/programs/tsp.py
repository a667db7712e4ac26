"""A travelling salesman's tour, with subtours cut off lazily. Checked by Held and Karp's method."""

import functools
import itertools
import math
import random

import gurobipy as gp
from gurobipy import GRB

N, rng = 12, random.Random(1)
cities = [(rng.randrange(100) + 200 * (i % 3), rng.randrange(100)) for i in range(N)]
length = {(i, j): math.dist(cities[i], cities[j]) for i, j in itertools.combinations(range(N), 2)}


def cut_subtours(model, where):
    if where == GRB.Callback.MIPSOL:
        used = [edge for edge, value in model.cbGetSolution(model._x).items() if value > 0.5]
        reached = {0}
        for _ in range(N):
            reached |= {end for edge in used if reached & set(edge) for end in edge}
        if len(reached) < N:
            inside = itertools.combinations(sorted(reached), 2)
            model.cbLazy(gp.quicksum(model._x[edge] for edge in inside) <= len(reached) - 1)
            model._cuts += 1


m = gp.Model()
m._x = x = m.addVars(length.keys(), obj=length, vtype=GRB.BINARY, name="e")
m.addConstrs(x.sum(i, "*") + x.sum("*", i) == 2 for i in range(N))
m._cuts, m.Params.lazyConstraints = 0, 1
m.optimize(cut_subtours)


@functools.cache
def compute_shortest_path(here, left):
    steps = (
        math.dist(cities[here], cities[to]) + compute_shortest_path(to, left - {to}) for to in left
    )
    return min(steps, default=math.dist(cities[here], cities[0]))


assert m._cuts > 0 and math.isclose(m.objVal, compute_shortest_path(0, frozenset(range(1, N))))
