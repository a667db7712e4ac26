"""General-constraint functions, as in ``y == max_(...)``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._arguments import is_scalar
from ._core import iterate_in_order
from ._errors import GurobiError


@dataclass(eq=False)
class GenExpr:
    """A function of variables. Equate a variable with it to make a constraint."""

    function: str
    operands: list[Any]

    def __eq__(self, result: object) -> Definition:  # type: ignore[override]
        return Definition(result, self)


@dataclass(eq=False)
class Definition:
    """``result == function``, not yet added to a model."""

    result: Any
    function: GenExpr

    def __bool__(self) -> bool:
        raise GurobiError(10003, "a constraint has no truth value; add each side by itself")


def _build_gen_expr(
    function: str, arguments: tuple[Any, ...], constant: float | None = None
) -> GenExpr:
    operands: list[Any] = [] if constant is None else [constant]
    for argument in arguments:
        members = argument.values() if isinstance(argument, Mapping) else argument
        if is_scalar(members):
            operands.append(members)
        else:
            operands.extend(
                members if isinstance(members, set | frozenset) else iterate_in_order(members)
            )
    return GenExpr(function, operands)


def max_(*args: Any, constant: float | None = None) -> GenExpr:
    """The maximum of some variables and numbers, given singly or in collections."""
    return _build_gen_expr("max", args, constant)


def min_(*args: Any, constant: float | None = None) -> GenExpr:
    """The minimum of some variables and numbers, given singly or in collections."""
    return _build_gen_expr("min", args, constant)


def abs_(variable: Any) -> GenExpr:
    """A variable's absolute value."""
    return GenExpr("abs", [variable])


def and_(*args: Any) -> GenExpr:
    """1 if all the binary variables are, and otherwise 0."""
    return _build_gen_expr("and", args)


def or_(*args: Any) -> GenExpr:
    """1 if any of the binary variables is, and otherwise 0."""
    return _build_gen_expr("or", args)


all_, any_ = and_, or_
