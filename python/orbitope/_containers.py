"""``tuplelist`` and ``tupledict``, whose keys can be matched by patterns such as ``(i, "*")``."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from numbers import Integral
from operator import itemgetter
from typing import Any, TypeVar

from ._arguments import (
    check_field_count,
    check_label_spelling,
    is_scalar,
    is_series,
    pair_by_position,
)
from ._core import LinExpr, quicksum
from ._errors import GurobiError

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Class = TypeVar("_Class", bound=type)
_INVALID_ARGUMENT = 10003
_SCALAR_TYPES = {int, float, str}


def _list_choices(field: Any) -> set[Any] | None:
    """The values that one field of a pattern matches, or None if it matches all."""
    if isinstance(field, slice) or field is Ellipsis:
        raise TypeError(f'a pattern takes values, collections of values and "*", not {field!r}')
    choices = {field} if is_scalar(field) else set(field)
    if isinstance(field, tuple | frozenset):
        # A key that was not made by `addVars` may have such a value as one field.
        choices.add(field)
    return None if "*" in choices else choices


class _Index:
    """Finds the positions of the keys that match a pattern.

    Programs match once for each row, so each choice of fixed fields gets a table, on first use.
    """

    def __init__(self, keys: Iterable[Any], values: Iterable[Any] = ()) -> None:
        self.keys, self.values = list(keys), list(values)
        self._tables: dict[tuple[int, ...], dict[Any, list[int]]] = {}
        self._tuples = self.keys
        if not set(map(type, self.keys)) <= {tuple}:
            self._tuples = [key if isinstance(key, tuple) else (key,) for key in self.keys]

    def match(self, pattern: tuple[Any, ...]) -> Sequence[int]:
        if _SCALAR_TYPES.issuperset(map(type, pattern)):
            fields = tuple([position for position, field in enumerate(pattern) if field != "*"])
            if fields:
                return self._get_table(fields).get(itemgetter(*fields)(pattern), ())
        all_choices = enumerate(map(_list_choices, pattern))
        choices = {position: values for position, values in all_choices if values is not None}
        if not choices:
            return range(len(self.keys))
        table, combinations = self._get_table(tuple(choices)), product(*choices.values())
        targets = combinations if len(choices) > 1 else (value for (value,) in combinations)
        return sorted(position for target in targets for position in table.get(target, ()))

    @functools.cached_property
    def is_permuted_range(self) -> bool:
        """Whether the keys are 0 to n - 1 out of order, so that key and position disagree."""
        positions = list(range(len(self.keys)))
        return self.keys != positions and set(self.keys) == set(positions)

    def _get_table(self, fields: tuple[int, ...]) -> dict[Any, list[int]]:
        if fields not in self._tables:
            table = defaultdict(list)
            try:
                for position, part in enumerate(map(itemgetter(*fields), self._tuples)):
                    table[part].append(position)
            except IndexError:
                raise KeyError("the pattern is longer than the keys") from None
            self._tables[fields] = table
        return self._tables[fields]


def _invalidate_index_on(*methods: str) -> Callable[[_Class], _Class]:
    """Makes each of a container's mutating methods drop its index."""

    def wrap_mutator(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def mutate(self: Any, /, *args: Any, **kwargs: Any) -> Any:
            self._index = None
            return method(self, *args, **kwargs)

        return mutate

    def decorate(container: _Class) -> _Class:
        for name in ("__setitem__", "__delitem__", "clear", "pop", *methods):
            setattr(container, name, wrap_mutator(getattr(container, name)))
        return container

    return decorate


@_invalidate_index_on(
    "__iadd__", "__imul__", "append", "extend", "insert", "remove", "reverse", "sort"
)
class tuplelist(list[_Key]):
    """A list of tuples that can be selected by pattern."""

    _index: _Index | None = None

    def select(self, *pattern: Any) -> tuplelist[_Key]:
        """The tuples that match. ``"*"`` matches anything, and a collection its members."""
        self._index = self._index or _Index(self)
        return tuplelist(map(self._index.keys.__getitem__, self._index.match(pattern)))

    def clean(self) -> None:
        self._index = None


@_invalidate_index_on("__ior__", "popitem", "setdefault", "update")
class tupledict(dict[_Key, _Value]):
    """A dictionary whose values can be selected and added up by a pattern of their keys."""

    _index: _Index | None = None

    def _get_index(self) -> _Index:
        self._index = self._index or _Index(self, dict.values(self))
        return self._index

    def select(self, *pattern: Any) -> list[_Value]:
        """The values that match. ``"*"`` matches anything, and a collection its members."""
        index = self._get_index()
        return list(map(index.values.__getitem__, index.match(pattern)))

    def sum(self, *pattern: Any) -> LinExpr:
        return quicksum(self.select(*pattern) if pattern else dict.values(self))

    def prod(self, coeff: Any, *pattern: Any) -> LinExpr:
        """The sum of the matching values times their coefficients.

        A dictionary or series gives coefficients by key, and a key that it lacks has no term.
        A sequence gives one for each key of the ``tupledict``, in order.
        """
        index = self._get_index()
        keys, values, positions = index.keys, index.values, index.match(pattern)
        if not (isinstance(coeff, Mapping) or is_series(coeff)):
            if index.is_permuted_range:
                message = "the keys are out of order, so a sequence is ambiguous; pass a dict"
                raise GurobiError(_INVALID_ARGUMENT, message)
            # A pattern is matched once for each row, which must not flatten all the values each time.
            factors = pair_by_position(coeff, keys, allow_nested=not pattern)
            return LinExpr(
                [factors[position] for position in positions],
                [values[position] for position in positions],
            )
        matched = [position for position in positions if keys[position] in coeff]
        if len(matched) < len(positions):
            _check_missing_keys(coeff, keys[positions[0]])
            # With a pattern, which is matched once for each row, all keys would take quadratic time.
            if not pattern:
                check_label_spelling(coeff, keys)
        return LinExpr(
            [coeff[keys[position]] for position in matched],
            [values[position] for position in matched],
        )

    def keys(self) -> tuplelist[_Key]:  # type: ignore[override]
        return tuplelist(self)

    def values(self) -> list[_Value]:  # type: ignore[override]
        return list(dict.values(self))

    def copy(self) -> tupledict[_Key, _Value]:
        return tupledict(self.items())

    def clean(self) -> None:
        self._index = None


def _check_missing_keys(coeff: Any, key: Any) -> None:
    """Rejects coefficients that lack some key because they are not labelled like ``key``."""
    check_field_count(coeff, key)
    if is_series(coeff) and isinstance(next(iter(coeff.keys()), None), Integral):
        message = (
            "the Series lacks some keys, and its labels may be row numbers; pass its .to_dict()"
            " to pair by label, or its .to_numpy() to pair by position"
        )
        raise GurobiError(_INVALID_ARGUMENT, message)


def multidict(data: Mapping[Any, Any] | Iterable[tuple[Any, Any]]) -> list[Any]:
    """Splits a dictionary of rows into its keys, followed by one dictionary for each column."""
    data = dict(data)
    rows = [row if isinstance(row, list | tuple) else [row] for row in data.values()]
    columns = zip(*rows, strict=True)
    return [tuplelist(data), *(tupledict(zip(data, column, strict=True)) for column in columns)]
