"""A model's attributes, parameters and contents."""

from __future__ import annotations

import fnmatch
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

from .._arguments import is_scalar, pair_with_keys
from .._columns import Column
from .._constants import CONSTR_ATTRIBUTES, GRB, VAR_ATTRIBUTES
from .._containers import tupledict
from .._core import Constr, Context, GenConstr, LinExpr, State, Var, iterate_in_order
from .._errors import GurobiError
from .._matrix import Array, import_numpy
from .._settings import DEFAULTS, Settings, get_canonical_name, get_range

_VAR_ATTRIBUTE_KEYS = {name.lower() for name in VAR_ATTRIBUTES}
_CONSTR_ATTRIBUTE_KEYS = {name.lower() for name in CONSTR_ATTRIBUTES}
_SELECTORS = ("SolutionNumber", "ObjNumber", "ScenarioNumber")
_NOT_GIVEN: Any = object()


@dataclass
class ModelData:
    """A model's internal data, in one attribute: all other underscore attributes belong to the
    user.
    """

    state: State
    settings: Settings
    #: The context of the running callback.
    context: Context | None = None

    def apply_selection(self) -> None:
        self.state.set_selection(*(self.settings[name] for name in _SELECTORS))


def map_handles(handles: Any, read: Callable[[Any], Any]) -> Any:
    """Applies ``read`` to a handle, or to each handle of a list, dictionary or matrix object."""
    if isinstance(handles, Var | Constr | GenConstr):
        return read(handles)
    if isinstance(handles, Array):
        return handles.map(read)
    if isinstance(handles, Mapping):
        return tupledict((key, map_handles(handle, read)) for key, handle in handles.items())
    _check_collection(handles)
    return [map_handles(handle, read) for handle in handles]


def _check_collection(handles: Any) -> None:
    if is_scalar(handles):
        raise TypeError(f"expected variables or constraints, not {type(handles).__name__}")


def pair_handles(handles: Any, values: Any) -> list[tuple[Any, Any]]:
    """Pairs each handle with its value. ``values`` is a scalar or has the shape of ``handles``."""
    if isinstance(handles, Var | Constr | GenConstr):
        return [(handles, values)]
    _check_collection(handles)
    if isinstance(handles, Array):
        values = import_numpy().broadcast_to(values, handles.shape).ravel().tolist()
        return list(zip(handles.items.flat, values, strict=True))
    members = handles.values() if isinstance(handles, Mapping) else handles
    if is_scalar(values):
        pairs: Iterable[tuple[Any, Any]] = ((member, values) for member in members)
    elif isinstance(handles, Mapping) and _is_flat(members):
        pairs = zip(members, pair_with_keys(values, list(handles)), strict=True)
    elif isinstance(handles, Mapping) and isinstance(values, Mapping):
        pairs = ((member, values[key]) for key, member in handles.items())
    else:
        pairs = zip(iterate_in_order(members), iterate_in_order(values), strict=True)
    return [pair for member, value in pairs for pair in pair_handles(member, value)]


def _is_flat(handles: Iterable[Any]) -> bool:
    return all(isinstance(handle, Var | Constr | GenConstr) for handle in handles)


class Params:
    """A model's parameters, as attributes."""

    _model: Base

    def __init__(self, model: Base) -> None:
        object.__setattr__(self, "_model", model)

    def __getattr__(self, name: str) -> Any:
        name = get_canonical_name(name)
        return self._model._orbitope.settings[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self._model.setParam(name, value)


class Base:
    _orbitope: ModelData

    def __getattr__(self, name: str) -> Any:
        if name == "_orbitope":
            raise GurobiError(GRB.Error.NULL_ARGUMENT, "the model has been disposed of")
        if name.startswith("_"):
            raise AttributeError(f"'Model' object has no attribute '{name}'")
        return self.getAttr(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            object.__setattr__(self, name, value)
        else:
            self.setAttr(name, value)

    def __get_attribute_owners(self, attrname: str) -> list[Any] | None:
        """Returns all variables or all constraints if ``attrname`` is their attribute, else
        ``None``.
        """
        if attrname.lower() in _VAR_ATTRIBUTE_KEYS:
            return self.getVars()
        return self.getConstrs() if attrname.lower() in _CONSTR_ATTRIBUTE_KEYS else None

    def getAttr(self, attrname: str, objs: Any = None) -> Any:
        objs = self.__get_attribute_owners(attrname) if objs is None else objs
        if objs is None:
            return self._orbitope.state.get_model_attr(attrname)
        return map_handles(objs, methodcaller("getAttr", attrname))

    def setAttr(self, attrname: str, arg1: Any, arg2: Any = _NOT_GIVEN) -> None:
        """Sets a model attribute to ``arg1``, or the attribute of the handles ``arg1`` to
        ``arg2``.
        """
        objs, values = (
            (self.__get_attribute_owners(attrname), arg1) if arg2 is _NOT_GIVEN else (arg1, arg2)
        )
        if objs is None:
            self._orbitope.state.set_model_attr(attrname, values)
        else:
            for handle, value in pair_handles(objs, values):
                handle.setAttr(attrname, value)

    def printAttr(self, attrs: str | Iterable[str], filter: str = "*") -> None:
        """Prints attributes of the variables or constraints for which any of them is not zero."""
        attrs = [attrs] if isinstance(attrs, str) else list(attrs)
        is_var_attribute = attrs[0].lower() in _VAR_ATTRIBUTE_KEYS
        names = self.getAttr("VarName" if is_var_attribute else "ConstrName")
        rows = list(zip(names, *map(self.getAttr, attrs), strict=True))
        heading = "".join(
            f"{cell:>12} " for cell in ("Variable" if is_var_attribute else "Constraint", *attrs)
        )
        print(f"\n{heading}\n{'-' * (len(heading) - 1)}")
        for row in rows:
            if any(row[1:]) and fnmatch.fnmatchcase(row[0], filter.replace("[", "[[]")):
                print("".join(f"{cell:>12{'' if isinstance(cell, str) else 'g'}} " for cell in row))

    @property
    def Params(self) -> Params:
        return Params(self)

    params = Params

    def setParam(self, paramname: str, newval: Any) -> None:
        inner = self._orbitope
        previous = dict(inner.settings.given)
        name = inner.settings.set(paramname, newval)
        if name == "LogFile" and inner.settings[name]:
            try:
                inner.state.check_output(inner.settings[name])
            except GurobiError:
                inner.settings.given = previous
                raise
        inner.settings.log_change(name)
        if name in _SELECTORS:
            inner.apply_selection()

    def getParamInfo(self, paramname: str) -> tuple[str, type, Any, Any, Any, Any]:
        """A parameter's name, type, value, minimum, maximum, and default."""
        name = get_canonical_name(paramname)
        default = DEFAULTS[name]
        return name, type(default), self._orbitope.settings[name], *get_range(name), default

    def resetParams(self) -> None:
        self._orbitope.settings.given.clear()
        self._orbitope.apply_selection()

    def message(self, msg: str) -> None:
        self._orbitope.settings.log(msg)

    def update(self) -> None:
        """Applies the pending edits. ``optimize`` and ``write`` do so too."""
        self._orbitope.state.update()

    def getVars(self) -> list[Var]:
        return self._orbitope.state.get_vars()

    def getConstrs(self) -> list[Constr]:
        return self._orbitope.state.get_constrs()

    def getGenConstrs(self) -> list[GenConstr]:
        return self._orbitope.state.get_generals(False)

    def getSOSs(self) -> list[GenConstr]:
        return self._orbitope.state.get_generals(True)

    def getQConstrs(self) -> list[Any]:
        return []

    def getVarByName(self, name: str) -> Var | None:
        return self._orbitope.state.find_var(name)

    def getConstrByName(self, name: str) -> Constr | None:
        return self._orbitope.state.find_constr(name)

    def getObjective(self, index: int | None = None) -> LinExpr:
        return self._orbitope.state.get_objective(index or 0)

    def getRow(self, constr: Constr) -> LinExpr:
        return self._orbitope.state.get_row(constr)

    def getCoeff(self, constr: Constr, var: Var) -> float:
        return self._orbitope.state.get_coefficient(constr, var)

    def getCol(self, var: Var) -> Column:
        return Column(*zip(*self._orbitope.state.get_column(var), strict=True))

    def printStats(self) -> None:
        self.message(
            f"{self.NumConstrs} rows, {self.NumVars} columns ({self.NumIntVars} integer)"
            f" and {self.NumNZs} nonzeros"
        )
