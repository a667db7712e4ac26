"""Adding, changing and removing variables, constraints and objectives."""

from __future__ import annotations

import contextlib
import gc
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._arguments import is_scalar, pair_with_keys
from .._columns import Column
from .._constants import GRB
from .._containers import tupledict
from .._core import Constr, GenConstr, LinExpr, State, TempConstr, Var, iterate_in_order
from .._errors import GurobiError
from .._functions import Definition
from .._keys import build_index_product, iterate_with_keys
from .._matrix import MConstr, MTempConstr, MVar, import_numpy, make_object_array, wrap_array
from .base import Base


@contextlib.contextmanager
def _pause_garbage_collector() -> Iterator[None]:
    """Python's cycle collector would rescan all handles repeatedly while more are created."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _expand_for_keys(value: Any, keys: list[Any], default: Any) -> Any:
    """An argument of ``addVars`` as one value for all the keys, or as a list with one for each."""
    if value is None:
        return default
    return value if is_scalar(value) else pair_with_keys(value, keys, default)


def _expand_for_shape(value: Any, shape: tuple[int, ...]) -> Any:
    if is_scalar(value):
        return value
    values = value if hasattr(value, "shape") else list(iterate_in_order(value))
    return import_numpy().broadcast_to(values, shape).ravel().tolist()


class Building(Base):
    def addVar(
        self,
        lb: float | None = 0.0,
        ub: float | None = math.inf,
        obj: float = 0.0,
        vtype: str = "C",
        name: str | None = "",
        column: Column | None = None,
    ) -> Var:
        domain = (0.0 if lb is None else lb, math.inf if ub is None else ub, obj)
        return self._orbitope.state.add_var(
            domain, vtype, name or "", column.terms if column else ()
        )

    def addVars(
        self,
        *indices: Any,
        lb: Any = 0.0,
        ub: Any = math.inf,
        obj: Any = 0.0,
        vtype: Any = "C",
        name: Any = "",
    ) -> tupledict[Any, Var]:
        """Adds a variable for each combination of the indices: numbers, or collections of keys."""
        with _pause_garbage_collector():
            keys = build_index_product(indices)
            if len(set(keys)) < len(keys):
                raise KeyError("Duplicate keys in Model.addVars()")
            given = zip((lb, ub, obj, vtype, name), (0.0, math.inf, 0.0, "C", ""), strict=True)
            lb, ub, obj, vtype, name = (
                _expand_for_keys(value, keys, default) for value, default in given
            )
            variables = self._orbitope.state.add_vars(keys, (lb, ub, obj), vtype, name)
            return tupledict(zip(keys, variables, strict=True))

    def addMVar(
        self,
        shape: Any,
        lb: Any = 0.0,
        ub: Any = math.inf,
        obj: Any = 0.0,
        vtype: Any = "C",
        name: Any = "",
    ) -> Any:
        """Adds an array of variables."""
        shape = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        lb, ub, obj, vtype, name = (
            _expand_for_shape(value, shape) for value in (lb, ub, obj, vtype, name)
        )
        if not shape:
            return self.addVar(lb, ub, obj, vtype, name)
        variables = self.addVars(*shape, lb=lb, ub=ub, obj=obj, vtype=vtype, name=name)
        return MVar(make_object_array(variables.values(), shape))

    def addConstr(
        self,
        lhs: Any = None,
        sense: Any = None,
        rhs: Any = None,
        name: Any = "",
        constr: Any = None,
    ) -> Any:
        """Takes ``(comparison, name)`` or ``(lhs, sense, rhs, name)``."""
        state = self._orbitope.state
        if constr is not None and lhs is not None:
            raise TypeError("addConstr takes one constraint, as either lhs or constr")
        if rhs is not None:
            return state.add_constr(TempConstr(lhs, sense, rhs), name or "")
        lhs, name = constr if lhs is None else lhs, sense or name or ""
        if type(lhs) is TempConstr:
            return state.add_constr(lhs, name)
        if isinstance(lhs, Definition):
            return state.add_function(
                lhs.function.function, lhs.result, lhs.function.operands, name
            )
        if isinstance(lhs, MTempConstr):
            names = [
                State.format_subscripted_name(name, key) for key in build_index_product(lhs.shape)
            ]
            rows = map(self.addConstr, lhs.items.flat, names)
            return wrap_array(make_object_array(rows, lhs.shape), MConstr)
        if type(lhs).__name__ in ("bool", "bool_"):
            # Both sides were numbers, as when `sum` has nothing to add up.
            return state.add_constr(TempConstr(0, "=", 0 if lhs else 1), name)
        raise GurobiError(GRB.Error.INVALID_ARGUMENT, f"{lhs!r} is not a constraint")

    addLConstr = addQConstr = addConstr

    def addConstrs(self, constrs: Iterable[Any], name: str | None = "") -> tupledict[Any, Any]:
        """Adds a generator's constraints, keyed and named by its loop variables."""
        add, prefix, format_subscripted_name = (
            self.addConstr,
            name or "",
            State.format_subscripted_name,
        )
        with _pause_garbage_collector():
            added = [
                (key, add(row, format_subscripted_name(prefix, key)))
                for key, row in iterate_with_keys(constrs)
            ]
            return tupledict(added)

    def addMConstr(self, A: Any, x: Any, sense: Any, b: Any, name: Any = "") -> Any:
        """Adds the rows of ``A @ x`` against ``b``. With no ``x``, it takes all the variables."""
        rows = self.__to_mvar(x).__rmatmul__(A)
        senses, rhs_values = (
            import_numpy().broadcast_to(part, rows.shape).tolist() for part in (sense, b)
        )
        if name is None or isinstance(name, str):
            name = [
                State.format_subscripted_name(name or "", position) for position in range(rows.size)
            ]
        name = pair_with_keys(name, list(range(rows.size)))
        return MConstr(
            make_object_array(map(self.addConstr, rows.items, senses, rhs_values, name), rows.shape)
        )

    def addRange(self, expr: Any, lower: float, upper: float, name: str = "") -> Any:
        return self.addConstr(TempConstr.range(expr, lower, upper), name)

    def chgCoeff(self, constr: Constr, var: Var, newvalue: float) -> None:
        self._orbitope.state.set_coefficient(constr, var, newvalue)

    def remove(self, items: Any) -> None:
        """Removes a variable or a constraint, or any collection of them."""
        if isinstance(items, Var | Constr | GenConstr):
            self._orbitope.state.remove(items)
        elif isinstance(items, str):
            raise TypeError("remove takes variables and constraints, not their names")
        else:
            for item in items.values() if isinstance(items, Mapping) else items:
                self.remove(item)

    def setObjective(self, expr: Any, sense: int | None = None) -> None:
        if sense not in (None, GRB.MINIMIZE, GRB.MAXIMIZE):
            message = f"sense must be GRB.MINIMIZE or GRB.MAXIMIZE, not {sense!r}"
            raise GurobiError(GRB.Error.INVALID_ARGUMENT, message)
        self._orbitope.state.set_objective(expr, 0, None)
        if sense is not None:
            self.ModelSense = sense

    def setMObjective(
        self,
        Q: Any,
        c: Any,
        constant: float,
        xQ_L: Any = None,
        xQ_R: Any = None,
        xc: Any = None,
        sense: int | None = None,
    ) -> None:
        """Sets the objective ``xQ_L @ Q @ xQ_R + c @ xc + constant``."""
        linear = 0 if c is None else self.__to_mvar(xc) @ c
        products = 0 if Q is None else self.__to_mvar(xQ_L) @ Q @ self.__to_mvar(xQ_R)
        self.setObjective(products + linear + constant, sense)

    def __to_mvar(self, variables: Any) -> MVar:
        if variables is None:
            self.update()
            variables = self.getVars()
        return variables if isinstance(variables, MVar) else MVar.fromlist(variables)

    def setObjectiveN(
        self,
        expr: Var | LinExpr | float,
        index: int,
        priority: int = 0,
        weight: float = 1.0,
        abstol: float = 0.0,
        reltol: float = 0.0,
        name: str = "",
    ) -> None:
        """Sets one of several objectives. Higher priorities come first; equal ones are blended."""
        if priority != int(priority):
            message = f"priority must be an integer, not {priority!r}"
            raise GurobiError(GRB.Error.INVALID_ARGUMENT, message)
        self._orbitope.state.set_objective(
            expr, index, (int(priority), weight, abstol, reltol, name)
        )
