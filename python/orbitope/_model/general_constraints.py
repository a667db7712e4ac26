"""The methods that add general constraints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from .._arguments import pair_with_keys
from .._constants import GRB
from .._core import GenConstr, TempConstr, Var, iterate_in_order
from .._errors import GurobiError
from .._functions import abs_, and_, max_, min_, or_
from .building import Building


def _pair_coordinates(x: Iterable[float], y: Iterable[float]) -> list[tuple[float, float]]:
    return list(zip(iterate_in_order(x), iterate_in_order(y), strict=True))


class GeneralConstraints(Building):
    def addGenConstrIndicator(
        self, binvar: Any, binval: Any, lhs: Any, sense: Any = None, rhs: Any = None, name: str = ""
    ) -> Any:
        """The row, a comparison or ``lhs, sense, rhs``, must hold if ``binvar`` is ``binval``."""
        row, name = (lhs, sense or name) if rhs is None else (TempConstr(lhs, sense, rhs), name)
        return self.addConstr((binvar == binval) >> row, name)

    def addGenConstrMax(
        self, resvar: Var, vars: Any, constant: float | None = None, name: str = ""
    ) -> Any:
        return self.addConstr(max_(vars, constant=constant) == resvar, name)

    def addGenConstrMin(
        self, resvar: Var, vars: Any, constant: float | None = None, name: str = ""
    ) -> Any:
        return self.addConstr(min_(vars, constant=constant) == resvar, name)

    def addGenConstrAbs(self, resvar: Var, argvar: Var, name: str = "") -> Any:
        return self.addConstr(abs_(argvar) == resvar, name)

    def addGenConstrAnd(self, resvar: Var, vars: Any, name: str = "") -> Any:
        return self.addConstr(and_(vars) == resvar, name)

    def addGenConstrOr(self, resvar: Var, vars: Any, name: str = "") -> Any:
        return self.addConstr(or_(vars) == resvar, name)

    def addGenConstrPWL(
        self, xvar: Var, yvar: Var, xpts: Iterable[float], ypts: Iterable[float], name: str = ""
    ) -> GenConstr:
        points = _pair_coordinates(xpts, ypts)
        return self._orbitope.state.add_piecewise(xvar, yvar, points, name)

    def setPWLObj(self, var: Var, x: Iterable[float], y: Iterable[float]) -> None:
        """Replaces a variable's cost by a piecewise-linear one."""
        self._orbitope.state.set_piecewise_cost(var, _pair_coordinates(x, y))

    def addSOS(
        self, type: int, vars: Iterable[Var], wts: Iterable[float] | None = None
    ) -> GenConstr:
        if isinstance(vars, Mapping):
            wts = None if wts is None else pair_with_keys(wts, list(vars))
            vars = vars.values()
        vars = list(iterate_in_order(vars))
        weights = range(1, len(vars) + 1) if wts is None else iterate_in_order(wts)
        return self._orbitope.state.add_sos(type, list(zip(vars, weights, strict=True)))

    def __nonlinear(self, *_: Any, **__: Any) -> NoReturn:
        message = "this term is quadratic or nonlinear; Orbitope solves linear models"
        raise GurobiError(GRB.Error.NOT_SUPPORTED, message)

    addGenConstrExp = addGenConstrExpA = addGenConstrLog = addGenConstrLogA = __nonlinear
    addGenConstrSin = addGenConstrCos = addGenConstrTan = addGenConstrLogistic = __nonlinear
    addGenConstrPow = addGenConstrPoly = addGenConstrNorm = addGenConstrNL = __nonlinear
    addMQConstr = __nonlinear
