"""A sudoku whose answer is parsed from the variables' names. Checked against the rules."""

import gurobipy as gp

CLUES = "..9.6...1.2.8...7.7.....4...4..5.6.."
m = gp.Model("sudoku")
x = m.addVars(9, 9, range(1, 10), vtype=gp.GRB.BINARY, name="G")
given = {divmod(index, 9): int(clue) for index, clue in enumerate(CLUES) if clue != "."}
for (i, j), digit in given.items():
    x[i, j, digit].LB = 1
boxes = [[3 * band + k for k in range(3)] for band in range(3)]
m.addConstrs(x.sum(i, j, "*") == 1 for i in range(9) for j in range(9))
for d in range(1, 10):
    m.addConstrs(x.sum(i, "*", d) == 1 for i in range(9))
    m.addConstrs(x.sum("*", j, d) == 1 for j in range(9))
    m.addConstrs(x.sum(boxes[a], boxes[b], d) == 1 for a in range(3) for b in range(3))
m.optimize()

chosen = [map(int, v.varName[2:-1].split(",")) for v in m.getVars() if v.x > 0]
grid = {(i, j): digit for i, j, digit in chosen}
assert len(chosen) == 81 and given.items() <= grid.items()
for unit in (lambda i, _: i, lambda _, j: j, lambda i, j: (i // 3, j // 3)):
    assert len({(unit(*cell), digit) for cell, digit in grid.items()}) == 81
