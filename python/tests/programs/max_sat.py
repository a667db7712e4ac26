"""As many clauses as can be satisfied, with `or_` and `and_`. Checked by enumeration."""

import itertools
import random

from gurobipy import *

rng, N = random.Random(3), 8
clauses = [[(i, rng.randrange(2)) for i in rng.sample(range(N), 2)] for _ in range(40)]
m = Model()
literal = m.addVars(N, 2, ub=1, vtype=GRB.INTEGER)
m.addConstrs(literal.sum(i, "*") == 1 for i in range(N))
holds, bonus = m.addVars(len(clauses), vtype=GRB.INTEGER), m.addVar()
m.addConstrs(holds[c] == or_([literal[key] for key in clauses[c]]) for c in holds)
m.addGenConstrAnd(bonus, [holds[c] for c in range(5)])
m.setObjective(holds.sum() + 3 * bonus, GRB.MAXIMIZE)
m.optimize()


def compute_score(bits):
    true = [any(bits[i] == sign for i, sign in clause) for clause in clauses]
    return sum(true) + 3 * all(true[:5])


assert m.ObjVal == max(map(compute_score, itertools.product((0, 1), repeat=N)))
