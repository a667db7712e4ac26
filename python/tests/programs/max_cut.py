"""A maximum cut, written with products of binaries. Checked by enumeration."""

import itertools
import random

import gurobipy as gp

rng, N = random.Random(6), 9
weight = {edge: rng.randint(-2, 9) for edge in itertools.combinations(range(N), 2)}


def cut(side):
    return sum(
        w * (side[i] * (1 - side[j]) + (1 - side[i]) * side[j]) for (i, j), w in weight.items()
    )


m = gp.Model()
x = m.addVars(N, vtype=gp.GRB.BINARY)
m.setObjective(gp.QuadExpr() + cut(x), gp.GRB.MAXIMIZE)
m.optimize()

assert m.ObjVal == cut(m.X) == max(map(cut, itertools.product((0, 1), repeat=N)))
