import subprocess
import sys
from pathlib import Path

import pytest

import orbitope as gp

EXAMPLES = Path(__file__).parents[2] / "examples"


def read_hearts(rows):
    return gp.read(EXAMPLES / "love_hearts.mod", values={"n": rows})


def test_every_optimum_is_enumerated():
    m = read_hearts(6)
    census = m.listOptima()
    layouts = {tuple(solution[var] for var in m.getVars()) for solution in census.solutions}
    assert (census.complete, census.count, len(layouts)) == (True, 15, 15)
    assert set(map(sum, layouts)) == {10}


def test_classes_are_streamed_and_drawn():
    orbits = []
    census = read_hearts(6).listOptima(
        lambda one: orbits.append(one.orbit), upToSymmetry=True, draw=True
    )
    assert (census.count, sum(orbits), census.groupOrder, census.solutions) == (3, 15, 6, [])
    assert "3 solutions up to symmetry" in census._repr_svg_()
    with pytest.raises(ZeroDivisionError):
        read_hearts(6).listOptima(lambda _: 1 / 0)


def test_enumeration_rejects_lazy_constraints():
    m = read_hearts(4)
    m.Params.LazyConstraints = 1
    with pytest.raises(gp.GurobiError, match="lazy"):
        m.listOptima()


def test_a_picture_is_shown_saved_and_printed():
    m = read_hearts(4)
    with pytest.raises(gp.GurobiError, match="optimize"):
        m.draw()
    m.optimize()
    picture = m.draw("heart", layout="triangle")
    picture.save("hearts.svg")
    assert Path("hearts.svg").read_text(encoding="utf-8") == picture._repr_svg_()
    assert "hearts = 6" in str(picture)


def test_write_proof_also_writes_the_model():
    read_hearts(5).writeProof("five.pbp")
    assert "conclusion BOUNDS" in Path("five.pbp").read_text() and Path("five.opb").exists()


def test_a_sweep_yields_rows_and_writes_tables():
    sweep = gp.Sweep(EXAMPLES / "love_hearts.mod", "n", range(3, 6))
    assert [(row.value, row.optimum, row.size[0]) for row in sweep] == [
        (3, 4, 6),
        (4, 6, 10),
        (5, 8, 15),
    ]
    sweep.writeBFile("b.txt")
    sweep.writeCSV("table.csv")
    assert Path("b.txt").read_text() == "3 4\n4 6\n5 8\n"
    assert Path("table.csv").read_text().splitlines()[1].startswith("3,4,optimal")


@pytest.mark.parametrize(
    ("program", "rows", "expected_output"),
    [
        ("love_hearts.py", "8", "14 red hearts; 129 layouts"),
        ("quad_spoiling.py", "6", "20 matches spoil all 492"),
    ],
)
def test_the_examples(program, rows, expected_output):
    command = [sys.executable, "-X", "utf8", EXAMPLES / program, rows, "picture.svg"]
    assert expected_output in subprocess.check_output(command, encoding="utf-8")
    assert Path("picture.svg").exists()
