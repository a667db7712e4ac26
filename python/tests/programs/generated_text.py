"""Queens that guard a board, stated as text for `exec`. Checked by trying every smaller set."""

import itertools

from gurobipy import *

N = 5
squares = list(itertools.product(range(N), repeat=2))


def attacks(a, b):
    return a[0] == b[0] or a[1] == b[1] or abs(a[0] - b[0]) == abs(a[1] - b[1])


m = Model("ip")
for i, j in squares:
    exec(f"x_{i}_{j} = m.addVar(lb=0, ub=1, vtype=GRB.INTEGER, name='x_{i}_{j}')")
exec("m.setObjective(" + "+".join(f"x_{i}_{j}" for i, j in squares) + ", GRB.MINIMIZE)")
for a in squares:
    exec(
        "m.addLConstr(" + "+".join(f"x_{i}_{j}" for i, j in squares if attacks(a, (i, j))) + ">=1)"
    )
m.optimize()


def dominates(queens):
    return all(any(attacks(a, queen) for queen in queens) for a in squares)


queens = [a for a, v in zip(squares, m.getVars(), strict=True) if "(value 1.0)" in str(v)]
assert dominates(queens) and len(queens) == m.objVal
assert not any(map(dominates, itertools.combinations(squares, len(queens) - 1)))
