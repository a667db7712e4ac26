"""Orbitope, a linear and mixed-integer solver with gurobipy's interface.

Use it as ``import orbitope as gp``, or run a gurobipy program unchanged with
``python -m orbitope program.py``.
"""

from ._columns import Column
from ._constants import GRB
from ._containers import multidict, tupledict, tuplelist
from ._core import Constr, GenConstr, LinExpr, TempConstr, Var, quicksum
from ._core import Estimate as Estimate
from ._core import Optimum as Optimum
from ._core import Picture as Picture
from ._core import __version__ as __version__
from ._errors import GurobiError
from ._functions import GenExpr, abs_, all_, and_, any_, max_, min_, or_
from ._matrix import MConstr, MLinExpr, MVar, concatenate, hstack, vstack
from ._model import Model, read
from ._model.analysis import Census as Census
from ._settings import Env, disposeDefaultEnv, resetParams, setParam
from ._sweep import Sweep as Sweep

# A product of binaries is an auxiliary variable, so no expression is ever quadratic.
QuadExpr = LinExpr
SOS = GenConstr


class gurobi:
    """The version of gurobipy whose interface this package follows."""

    @staticmethod
    def version() -> tuple[int, int, int]:
        return GRB.VERSION_MAJOR, GRB.VERSION_MINOR, GRB.VERSION_TECHNICAL


# Only gurobipy's names, so that a star import hides none of a program's own.
__all__ = [
    "GRB",
    "SOS",
    "Column",
    "Constr",
    "Env",
    "GenConstr",
    "GenExpr",
    "GurobiError",
    "LinExpr",
    "MConstr",
    "MLinExpr",
    "MVar",
    "Model",
    "QuadExpr",
    "TempConstr",
    "Var",
    "abs_",
    "all_",
    "and_",
    "any_",
    "concatenate",
    "disposeDefaultEnv",
    "gurobi",
    "hstack",
    "max_",
    "min_",
    "multidict",
    "or_",
    "quicksum",
    "read",
    "resetParams",
    "setParam",
    "tupledict",
    "tuplelist",
    "vstack",
]
