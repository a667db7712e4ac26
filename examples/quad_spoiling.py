"""Quad Spoiling: New Scientist Enigma 82, by Stephen Ainley.

Matches form a triangular grid of n rows. Remove as few as possible so that no quadrilateral
keeps its whole outline. Quadrilaterals that cross themselves do not count.

    python examples/quad_spoiling.py 6 quads.svg

The puzzle is n = 6. For n = 4 to 9 the answers are 9, 14, 20, 27, 35 and 44.
"""

import argparse
from collections.abc import Iterator
from itertools import combinations, product

import orbitope as gp

#: A grid point has three coordinates: its distances from sides 0, 1 and 2. They add up to n.
#: Match (s, line, k) is where coordinate s equals `line`, and the next goes from k to k + 1.
Match = tuple[int, int, int]


def list_segment_matches(side: int, line: int, one_end: int, other_end: int) -> list[Match]:
    return [(side % 3, line, k) for k in range(min(one_end, other_end), max(one_end, other_end))]


def find_outlines(n: int) -> Iterator[list[Match]]:
    """A quadrilateral has two edges parallel to some side s, where coordinate s is u1 and u2."""
    for s, (u1, u2) in product(range(3), combinations(range(n + 1), 2)):
        lines = range(n - u2 + 1)
        legs = [list_segment_matches(s + 1, v, n - v - u2, n - v - u1) for v in lines]
        for v1, v2 in combinations(lines, 2):
            yield (
                list_segment_matches(s, u1, v1, v2)
                + list_segment_matches(s, u2, v1, v2)
                + legs[v1]
                + legs[v2]
            )
        for v, w in product(lines, lines):
            # If a trapezium's legs met between its parallel edges, it would cross itself.
            if not u1 <= n - v - w <= u2:
                edges = list_segment_matches(s, u1, v, n - u1 - w) + list_segment_matches(
                    s, u2, v, n - u2 - w
                )
                yield edges + legs[v] + list_segment_matches(s + 2, w, u1, u2)


def build_model(n: int) -> gp.Model:
    matches = [(s, line, k) for s in range(3) for line in range(n) for k in range(n - line)]
    model = gp.Model("quad_spoiling")
    removed = model.addVars(matches, vtype=gp.GRB.BINARY, obj=1, name="removed")
    for outline in find_outlines(n):
        model.addConstr(gp.quicksum(removed[match] for match in outline) >= 1)
    return model


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Solves Quad Spoiling.")
    parser.add_argument("rows", type=int, nargs="?", default=6)
    parser.add_argument("picture", nargs="?", help="an .svg or .png file")
    arguments = parser.parse_args()

    model = build_model(arguments.rows)
    model.optimize()
    picture = model.draw()
    print(picture)
    print(f"{model.ObjVal:g} matches spoil all {model.NumConstrs} quadrilaterals")
    if arguments.picture:
        picture.save(arguments.picture)
