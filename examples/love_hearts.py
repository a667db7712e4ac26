"""Love Hearts: Sunday Times Teaser 2161, by Hugh Bradley and Christopher Higgens.

Circles are packed into a triangle of n rows. Put red hearts in as many as possible so that no
three hearts are the corners of an equilateral triangle, however it is tilted.

    python examples/love_hearts.py 11 hearts.svg

For n = 9 to 14 the answers are 17, 20, 22, 25, 28 and 31 (OEIS A240114).
"""

import argparse
from collections.abc import Iterator
from itertools import combinations

import orbitope as gp

#: A circle is named by its row, from the top, and its position in that row, from the left.
Circle = tuple[int, int]


def find_triangles(circles: list[Circle]) -> Iterator[tuple[Circle, Circle, Circle]]:
    """Turning the step (down, across) anticlockwise by 60 degrees gives (down - across, down)."""
    board = set(circles)
    for first, second in combinations(circles, 2):
        down, across = second[0] - first[0], second[1] - first[1]
        third = (first[0] + down - across, first[1] + down)
        # Each triangle is listed once, from its first corner in reading order.
        if third in board and third > first:
            yield first, second, third


def build_model(rows: int) -> gp.Model:
    circles = [(row, position) for row in range(1, rows + 1) for position in range(1, row + 1)]
    model = gp.Model("love_hearts")
    heart = model.addVars(circles, vtype=gp.GRB.BINARY, name="heart")
    model.addConstrs(heart[a] + heart[b] + heart[c] <= 2 for a, b, c in find_triangles(circles))
    model.setObjective(heart.sum(), gp.GRB.MAXIMIZE)
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Solves Love Hearts and counts its layouts.")
    parser.add_argument("rows", type=int, nargs="?", default=11)
    parser.add_argument("picture", nargs="?", help="an .svg or .png file for all the layouts")
    arguments = parser.parse_args()

    model = build_model(arguments.rows)
    model.optimize()
    print(model.draw())
    census = model.listOptima(upToSymmetry=True, draw=True)
    if census.complete:
        print(f"{model.ObjVal:g} red hearts; {census.count} layouts up to symmetry")
    if arguments.picture and census.picture:
        census.picture.save(arguments.picture)
