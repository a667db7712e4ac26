"""The plug-in for PuLP 3.3 and 4: ``problem.solve(orbitope.pulp.Orbitope())``."""

from __future__ import annotations

import copy
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pulp

from . import GRB, Env, LinExpr, Model

_PARAMETERS = {
    "gapRel": "MIPGap",
    "gapAbs": "MIPGapAbs",
    "maxNodes": "NodeLimit",
    "logPath": "LogFile",
}
_TYPES = {pulp.LpContinuous: "C", pulp.LpInteger: "I", pulp.LpBinary: "B"}
_SENSES = {pulp.LpConstraintLE: "<", pulp.LpConstraintGE: ">", pulp.LpConstraintEQ: "="}
#: Names in PuLP 4's `LpSolveStatus`. PuLP 3 has only the first three, and "not solved".
_STATUSES = {
    GRB.OPTIMAL: "Optimal",
    GRB.INFEASIBLE: "Infeasible",
    GRB.UNBOUNDED: "Unbounded",
    GRB.TIME_LIMIT: "TimeLimit",
    GRB.WORK_LIMIT: "TimeLimit",
    GRB.NODE_LIMIT: "NodeLimit",
    GRB.ITERATION_LIMIT: "IterationLimit",
    GRB.MEM_LIMIT: "MemoryLimit",
    GRB.SOLUTION_LIMIT: "SolutionLimit",
    GRB.INTERRUPTED: "Interrupted",
}
_IS_PULP_3 = not hasattr(pulp, "LpSolveStatus")


def _iterate_sos(problem: Any) -> Iterator[tuple[int, Any]]:
    """Each special ordered set's type, and its members with their weights."""
    # PuLP 4 has no public way to read them.
    sets_by_type = (problem.sos1, problem.sos2) if _IS_PULP_3 else problem._sos_dicts_for_xpress()
    return (
        (kind, members) for kind, sets in enumerate(sets_by_type, 1) for members in sets.values()
    )


def _parse_options(options: Any) -> Iterator[tuple[str, Any]]:
    """PuLP's ``options``: pairs of a name and a value, or texts ``"name=value"`` or ``"name value"``."""
    for option in options.items() if isinstance(options, Mapping) else options:
        parts = (
            re.split(r"[\s=]+", option.strip(), maxsplit=1) if isinstance(option, str) else option
        )
        if len(parts) != 2:
            raise pulp.PulpError(f"an option needs a name and a value, unlike {option!r}")
        yield parts[0], parts[1]


def _get_type(variable: Any) -> str:
    """PuLP itself takes any unknown ``cat``, such as a misspelt "binary", for continuous."""
    if variable.cat in (None, pulp.LpContinuous.lower()):
        return "C"
    if variable.cat not in _TYPES:
        raise pulp.PulpError(f"{variable.name} has cat={variable.cat!r}, not one of {list(_TYPES)}")
    return _TYPES[variable.cat]


class Orbitope(pulp.LpSolver):  # type: ignore[misc]
    """Takes PuLP's usual options, and any of Orbitope's parameters by name.

    After a solve, ``problem.solverModel`` is the ``orbitope.Model``.
    """

    name = "Orbitope"

    def __init__(
        self, mip: bool = True, msg: bool = True, timeLimit: float | None = None, **options: Any
    ) -> None:
        super().__init__(mip=mip, msg=msg, timeLimit=timeLimit, **options)

    def available(self) -> bool:
        return True

    def copy(self) -> Orbitope:
        """PuLP's own method drops ``timeLimit`` and the named options."""
        return copy.deepcopy(self)

    def actualSolve(self, lp: Any, callback: Callable[[Model, int], object] | None = None) -> Any:
        start = None if _IS_PULP_3 else pulp.apis.core.clocks()
        model = lp.solverModel = Model(lp.name, self._create_env())
        columns, rows = self._build_model(lp, model)
        model.optimize(callback)
        has_duals = model.Status == GRB.OPTIMAL and not model.IsMIP
        if model.SolCount:
            for variable, var in columns:
                variable.varValue, variable.dj = var.X, var.RC if has_duals else None
            for constraint, constr in rows:
                constraint.slack, constraint.pi = constr.Slack, constr.Pi if has_duals else None

        status = _STATUSES.get(model.Status, "Stopped")
        if _IS_PULP_3:
            code = getattr(pulp, f"LpStatus{status}", pulp.LpStatusNotSolved)
            is_unproven = model.SolCount and code == pulp.LpStatusNotSolved
            lp.assignStatus(code, pulp.LpSolutionIntegerFeasible if is_unproven else None)
            return code
        bound = model.ObjBound if math.isfinite(model.ObjBound) else None
        code = pulp.LpSolveStatus["GapLimit" if status == "Optimal" and model.MIPGap else status]
        return self.buildStats(lp, code, model.SolCount > 0, start=start, best_bound=bound)

    def _create_env(self) -> Env:
        options = [
            ("LogToConsole", self.msg),
            *_parse_options(self.options),
            *self.optionsDict.items(),
            ("TimeLimit", self.timeLimit),
        ]
        env = Env()
        for name, value in options:
            if name != "warmStart" and value is not None:
                env.setParam(_PARAMETERS.get(name, name), value)
        return env

    def _build_model(self, lp: Any, model: Model) -> tuple[list[Any], list[Any]]:
        columns, by_name = [], {}
        for variable in lp.variables():
            lower = -math.inf if variable.lowBound is None else variable.lowBound
            kind = _get_type(variable)
            if variable.name in by_name:
                raise pulp.PulpError(f"two variables are called {variable.name}")
            var = by_name[variable.name] = model.addVar(
                lower, variable.upBound, 0, kind, variable.name
            )
            if not self.mip:
                var.VType = "C"
            if self.optionsDict.get("warmStart") and variable.varValue is not None:
                var.Start = variable.varValue
            columns.append((variable, var))

        def to_lin_expr(expression: Any) -> LinExpr:
            terms = [(factor, by_name[variable.name]) for variable, factor in expression.items()]
            return LinExpr(terms) + float(expression.constant)

        if lp.objective is not None:
            model.setObjective(to_lin_expr(lp.objective), lp.sense)
        rows = [
            (row, model.addLConstr(to_lin_expr(row), _SENSES[row.sense], 0, row.name))
            for row in lp.constraints()
        ]
        for level, members in _iterate_sos(lp):
            model.addSOS(level, [by_name[variable.name] for variable in members], members.values())
        return columns, rows
