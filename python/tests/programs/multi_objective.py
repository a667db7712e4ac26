"""A team chosen by ranked and blended objectives. Checked by sorting every team."""

import itertools
import random

import gurobipy as gp
from gurobipy import GRB

rng, people = random.Random(4), range(10)
skill, wage, travel = ([rng.randint(1, top) for _ in people] for top in (3, 9, 9))
m = gp.Model()
pick = m.addVars(people, vtype=GRB.BINARY)
m.addConstr(pick.sum() == 4)
m.ModelSense = GRB.MAXIMIZE
for index, (values, priority, weight) in enumerate([(skill, 2, 1), (wage, 1, -2), (travel, 1, -1)]):
    m.setObjectiveN(gp.quicksum(values[i] * pick[i] for i in people), index, priority, weight)
m.optimize()

found = [m.ObjNVal for m.params.ObjNumber in range(m.NumObj)]
teams = itertools.combinations(people, 4)
best = max((sum(skill[i] for i in t), -sum(2 * wage[i] + travel[i] for i in t)) for t in teams)
assert (found[0], -2 * found[1] - found[2]) == best
