"""TO + GO = OUT, with general integers read through `int`. Checked by trying every digit."""

import itertools

from gurobipy import *

try:
    m = Model("letters")
    t, o, g, u = digits = [m.addVar(0, 9, vtype=GRB.INTEGER, name=name) for name in "TOGU"]
    is_digit = m.addVars(4, 10, vtype=GRB.BINARY)
    for i, letter in enumerate(digits):
        m.addConstr(is_digit.sum(i, "*"), GRB.EQUAL, 1)
        m.addConstr(letter == quicksum(d * is_digit[i, d] for d in range(10)))
    m.addConstrs(is_digit.sum("*", d) <= 1 for d in range(10))
    m.addRange(o, 1, 9)
    m.addConstr(10 * t + o + 10 * g + o == 100 * o + 10 * u + t)
    m.optimize()
    found = tuple(int(m.getVarByName(name).x) for name in "TOGU")
except GurobiError as error:
    raise SystemExit(f"Error code {error.errno}: {error}") from error

assert [found] == [
    (t, o, g, u)
    for t, o, g, u in itertools.permutations(range(10), 4)
    if o and 10 * t + o + 10 * g + o == 100 * o + 10 * u + t
]
