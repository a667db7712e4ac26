"""The matrix interface: numpy arrays of the ordinary variables, expressions and constraints.

numpy supplies indexing and broadcasting, and is imported only once it is needed. An array without
dimensions is never wrapped, so ``x[0]`` is a ``Var`` and ``c @ x`` a ``LinExpr``.
"""

from __future__ import annotations

import importlib
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ._core import (
    Constr,
    GenConstr,
    LinExpr,
    TempConstr,
    Var,
    iterate_in_order,
    multiply_matrix,
    quicksum,
)
from ._errors import GurobiError


def import_numpy() -> Any:
    return importlib.import_module("numpy")


def make_object_array(items: Iterable[Any], shape: tuple[int, ...]) -> Any:
    """An array of objects, built without numpy's check for nested sequences."""
    return import_numpy().fromiter(items, dtype=object).reshape(shape)


def _copy_if_mutable(item: Any) -> Any:
    """A copy of a ``LinExpr``, so that ``+=`` outside an array changes none of its elements."""
    return item.copy() if isinstance(item, LinExpr) else item


def wrap_array(items: Any, kind: type[Array] | None = None) -> Any:
    """Wraps ``items`` in the class ``kind``, or else in the class for their element type."""
    if not isinstance(items, import_numpy().ndarray):
        return _copy_if_mutable(items)
    if items.ndim == 0:
        return _copy_if_mutable(items.item())
    return (kind or _KINDS.get(type(next(items.flat, None)), MLinExpr))(items)


def _unwrap_array(operand: Any) -> Any:
    if isinstance(operand, Array):
        return operand.items
    if isinstance(operand, Var | LinExpr | TempConstr):
        return make_object_array([_copy_if_mutable(operand)], ())
    return import_numpy().asarray(operand.toarray() if hasattr(operand, "toarray") else operand)


def broadcast(name: str, left: Any, right: Any) -> Any:
    """Applies the function of this name in ``operator`` to each pair of elements."""
    apply = import_numpy().frompyfunc(getattr(operator, name), 2, 1)
    kind = MTempConstr if name in ("le", "ge", "eq", "rshift") else MLinExpr
    return wrap_array(apply(_unwrap_array(left), _unwrap_array(right)), kind)


def _to_csr_bytes(matrix: Any) -> tuple[bytes, bytes, bytes]:
    np = import_numpy()
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr()
        ends, columns, entries = rows.indptr[1:], rows.indices, rows.data
    else:
        nonzeros = np.nonzero(matrix)
        ends, columns, entries = (
            np.count_nonzero(matrix, axis=1).cumsum(),
            nonzeros[1],
            matrix[nonzeros],
        )
    ends, columns = (np.asarray(part, dtype=np.int64).tobytes() for part in (ends, columns))
    return ends, columns, np.asarray(entries, dtype=np.float64).tobytes()


def _multiply_objects(matrix: Any, items: Any) -> Any:
    """``matrix @ items``, for a dense or sparse matrix of numbers and an array of objects."""
    if matrix.ndim not in (1, 2) or items.ndim not in (1, 2) or matrix.shape[-1] != len(items):
        raise GurobiError(10003, f"the shapes {matrix.shape} and {items.shape} do not multiply")
    rows = _to_csr_bytes(matrix if matrix.ndim == 2 else matrix.reshape(1, -1))
    vectors = items.T if items.ndim == 2 else [items]
    products = (expr for vector in vectors for expr in multiply_matrix(*rows, vector.tolist()))
    return make_object_array(products, (*items.shape[1:], *matrix.shape[:-1])).T


def _to_numeric_matrix(matrix: Any) -> Any:
    return matrix if hasattr(matrix, "tocsr") else import_numpy().asarray(matrix, dtype=float)


class Array:
    """The base of matrix objects. With ``__len__``, numpy and scipy would iterate over it instead
    of deferring to its operators.
    """

    __array_ufunc__ = None
    items: Any

    def __init__(self, items: Any) -> None:
        object.__setattr__(self, "items", items)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.items.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return int(self.items.size)

    @property
    def T(self) -> Any:
        return self.transpose()

    def transpose(self) -> Any:
        return type(self)(self.items.T)

    def reshape(self, *shape: Any, order: str = "C") -> Any:
        return wrap_array(self.items.reshape(*shape, order=order), type(self))

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
        return type(self)(self.items.diagonal(offset, axis1, axis2))

    def copy(self) -> Any:
        return type(self)(self.items.copy())

    def item(self) -> Any:
        return _copy_if_mutable(self.items.item())

    def tolist(self) -> list[Any]:
        return list(self.items.tolist())

    def map(self, function: Callable[[Any], Any]) -> Any:
        """A numpy array of the function's value for each element."""
        return (
            import_numpy().array([function(item) for item in self.items.flat]).reshape(self.shape)
        )

    def __getitem__(self, index: Any) -> Any:
        return wrap_array(self.items[index], type(self))

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(self.shape[0]))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.shape}>"


def _make_elementwise(name: str, reflected: bool = False) -> Callable[[Any, Any], Any]:
    if reflected:
        return lambda self, other: broadcast(name, other, self)
    return lambda self, other: broadcast(name, self, other)


def _make_in_place(name: str) -> Callable[[Any, Any], Any]:
    """An operator whose result is seen through every reference to its left operand."""

    def apply(self: Any, other: Any) -> Any:
        self.items = broadcast(name, self, other).items
        return self

    return apply


class _Linear(Array):
    __add__, __radd__ = _make_elementwise("add"), _make_elementwise("add", reflected=True)
    __sub__, __rsub__ = _make_elementwise("sub"), _make_elementwise("sub", reflected=True)
    __mul__, __rmul__ = _make_elementwise("mul"), _make_elementwise("mul", reflected=True)
    __truediv__, __pow__ = _make_elementwise("truediv"), _make_elementwise("pow")
    __le__, __ge__, __eq__ = (
        _make_elementwise("le"),
        _make_elementwise("ge"),
        _make_elementwise("eq"),
    )

    def __hash__(self) -> int:
        return id(self)

    def __neg__(self) -> Any:
        return self * -1

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Array):
            return wrap_array(self.items @ other.items, MLinExpr)
        return wrap_array(_multiply_objects(_to_numeric_matrix(other).T, self.items.T).T, MLinExpr)

    def __rmatmul__(self, other: Any) -> Any:
        return wrap_array(_multiply_objects(_to_numeric_matrix(other), self.items), MLinExpr)

    def sum(self, axis: Any = None) -> Any:
        if axis is None:
            return quicksum(self.items.flat)
        return wrap_array(self.items.sum(axis, initial=0.0), MLinExpr)


class _Handles(Array):
    def getAttr(self, attrname: str) -> Any:
        return self.map(operator.methodcaller("getAttr", attrname))

    def setAttr(self, attrname: str, newvalue: Any) -> None:
        values = import_numpy().broadcast_to(newvalue, self.shape).ravel().tolist()
        for handle, value in zip(self.items.flat, values, strict=True):
            handle.setAttr(attrname, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "items":
            raise AttributeError(name)
        return self.getAttr(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            object.__setattr__(self, name, value)
        else:
            self.setAttr(name, value)


class MVar(_Linear, _Handles):
    """An array of variables. Its attributes are numpy arrays."""

    def __init__(self, items: Any) -> None:
        is_array = isinstance(items, import_numpy().ndarray)
        super().__init__(items if is_array else self.fromlist(items).items)

    @classmethod
    def fromlist(cls, varlist: Iterable[Any]) -> MVar:
        items = import_numpy().array(list(iterate_in_order(varlist)), dtype=object)
        for item in items.flat:
            if not isinstance(item, Var):
                raise TypeError(f"expected variables, not {type(item).__name__}")
        return cls(items)


class MConstr(_Handles):
    """An array of constraints. Its attributes are numpy arrays."""


class MLinExpr(_Linear):
    """An array of linear expressions."""

    @classmethod
    def zeros(cls, shape: Any) -> MLinExpr:
        return cls(import_numpy().full(shape, 0.0, dtype=object))

    def tolist(self) -> list[Any]:
        return list(make_object_array(map(_copy_if_mutable, self.items.flat), self.shape).tolist())

    def getValue(self) -> Any:
        return self.map(lambda item: LinExpr(item).getValue())

    def __setitem__(self, index: Any, value: Any) -> None:
        self.items[index] = (
            _copy_if_mutable(value) if isinstance(value, Var | LinExpr) else _unwrap_array(value)
        )

    __iadd__, __isub__ = _make_in_place("add"), _make_in_place("sub")
    __imul__, __itruediv__ = _make_in_place("mul"), _make_in_place("truediv")


class MTempConstr(Array):
    """An array of comparisons that have not yet been added to a model."""

    __rshift__, __rrshift__ = (
        _make_elementwise("rshift"),
        _make_elementwise("rshift", reflected=True),
    )

    def __bool__(self) -> bool:
        raise GurobiError(10003, "a constraint has no truth value; add each side by itself")


_KINDS: dict[type, type[Array]] = {Var: MVar, Constr: MConstr, GenConstr: MConstr}


def _join_arrays(join: Callable[[list[Any]], Any], parts: Iterable[Any]) -> Any:
    items = join([_unwrap_array(part) for part in parts]).astype(object)
    is_uniform = len(set(map(type, items.flat))) == 1
    return wrap_array(items, None if is_uniform else MLinExpr)


def concatenate(tup: Iterable[Any], axis: int = 0) -> Any:
    """As numpy's, for matrix objects."""
    return _join_arrays(lambda parts: import_numpy().concatenate(parts, axis), tup)


def hstack(tup: Iterable[Any]) -> Any:
    """As numpy's, for matrix objects."""
    return _join_arrays(import_numpy().hstack, tup)


def vstack(tup: Iterable[Any]) -> Any:
    """As numpy's, for matrix objects."""
    return _join_arrays(import_numpy().vstack, tup)
