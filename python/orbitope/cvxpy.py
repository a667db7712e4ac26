"""The plug-in for CVXPY: ``problem.solve(solver=orbitope.cvxpy.Orbitope())``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from cvxpy import settings
from cvxpy.reductions.solution import Solution, failure_solution
from cvxpy.reductions.solvers import utilities
from cvxpy.reductions.solvers.conic_solvers.conic_solver import ConicSolver

from . import GRB, Env, Model, MVar

_STATUSES = {
    GRB.OPTIMAL: settings.OPTIMAL,
    GRB.INFEASIBLE: settings.INFEASIBLE,
    GRB.UNBOUNDED: settings.UNBOUNDED,
}


class Orbitope(ConicSolver):  # type: ignore[misc]
    """Further arguments of ``solve`` are Orbitope's parameters, by name."""

    MIP_CAPABLE = True
    BOUNDED_VARIABLES = True
    MI_SUPPORTED_CONSTRAINTS = ConicSolver.SUPPORTED_CONSTRAINTS

    def name(self) -> str:
        return "ORBITOPE"

    def import_solver(self) -> None:
        """Does nothing, since Orbitope is already imported."""

    def cite(self, data: Any) -> str:
        return "@misc{orbitope, title = {Orbitope, a linear and mixed-integer solver}}"

    def apply(self, problem: Any) -> tuple[Any, Any]:
        data, inverse_data = super().apply(problem)
        data[settings.BOOL_IDX] = [int(index[0]) for index in problem.x.boolean_idx]
        data[settings.INT_IDX] = [int(index[0]) for index in problem.x.integer_idx]
        return data, inverse_data

    def solve_via_data(
        self, data: Any, warm_start: bool, verbose: bool, solver_opts: Any, solver_cache: Any = None
    ) -> tuple[Model, MVar]:
        """Minimises ``c @ x`` with ``A @ x`` equal to ``b`` in the first rows, and below it after."""
        options = {name: value for name, value in solver_opts.items() if name != "use_quad_obj"}
        model = Model(env=Env(params={"LogToConsole": verbose, **options}))
        costs, rhs = data[settings.C], data[settings.B]
        kinds = np.full(len(costs), "C")
        kinds[data[settings.INT_IDX]], kinds[data[settings.BOOL_IDX]] = "I", "B"
        lower, upper = data.get(settings.LOWER_BOUNDS), data.get(settings.UPPER_BOUNDS)
        x = model.addMVar(len(costs), -math.inf if lower is None else lower, upper, costs, kinds)
        if len(rhs):
            senses = np.where(np.arange(len(rhs)) < data[self.DIMS].zero, "=", "<")
            model.addMConstr(data[settings.A], x, senses, rhs)
        model.optimize()
        return model, x

    def invert(self, solution: tuple[Model, MVar], inverse_data: Any) -> Any:
        model, x = solution
        statistics = {
            settings.SOLVE_TIME: model.Runtime,
            settings.NUM_ITERS: int(model.IterCount),
            settings.EXTRA_STATS: model,
        }
        if not model.SolCount:
            return failure_solution(_STATUSES.get(model.Status, settings.SOLVER_ERROR), statistics)
        status = _STATUSES.get(model.Status, settings.USER_LIMIT)
        duals = None
        if not model.IsMIP:
            constraints = inverse_data[self.EQ_CONSTR] + inverse_data[self.NEQ_CONSTR]
            extract = utilities.extract_dual_value
            duals = utilities.get_dual_values(-np.array(model.Pi), extract, constraints)
        objective = model.ObjVal + inverse_data[settings.OFFSET]
        return Solution(status, objective, {inverse_data[self.VAR_ID]: x.X}, duals, statistics)
