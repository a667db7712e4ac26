"""Reads paths of models, and prints for each a line of JSON: the solutions of HiGHS and SCIP."""

import json
import sys
from pathlib import Path

import pyscipopt
from peer import read_with_highs

TIME_LIMIT = 5.0


def solve_with_highs(model: Path) -> dict[str, float]:
    try:
        solver = read_with_highs(model)
    except RuntimeError:  # HiGHS has no indicators or special ordered sets.
        return {}
    solver.setOptionValue("time_limit", TIME_LIMIT)
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.setOptionValue("threads", 1)
    solver.run()
    return dict(zip(solver.getLp().col_names_, solver.getSolution().col_value, strict=False))


def solve_with_scip(model: Path) -> dict[str, float]:
    solver = pyscipopt.Model()
    solver.hideOutput()
    try:
        solver.readProblem(str(model))
        solver.setParam("limits/time", TIME_LIMIT)
        solver.optimize()
    except Exception:  # noqa: BLE001 (SCIP reports numerical trouble with a bare Exception)
        return {}
    return {var.name: solver.getVal(var) for var in solver.getVars() if solver.getNSols()}


if __name__ == "__main__":
    for line in sys.stdin:
        solutions = [solve(Path(line.strip())) for solve in (solve_with_highs, solve_with_scip)]
        print("\n" + json.dumps([values for values in solutions if values]), flush=True)
