"""Pairing the values in an argument with the keys of a ``tupledict``.

Mappings and labelled series pair by key, and sequences by position. An argument that fits neither
rule, or both with different results, raises an error.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from ._core import iterate_in_order
from ._errors import GurobiError

_INVALID_ARGUMENT = 10003


def is_scalar(value: Any) -> bool:
    return (
        isinstance(value, str | bytes)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", None) == 0
    )


def is_series(value: Any) -> bool:
    """Whether ``value`` has labels and yet iterates over its values, like a pandas ``Series``."""
    kind = type(value)
    return hasattr(kind, "keys") and not hasattr(kind, "columns") and not isinstance(value, Mapping)


def _count_fields(key: Any) -> int:
    return len(key) if isinstance(key, tuple) else 1


def check_field_count(values: Any, key: Any) -> None:
    """Rejects a mapping or series in which no label has as many fields as ``key``."""
    labels, field_count = (
        values if isinstance(values, Mapping) else values.keys(),
        _count_fields(key),
    )
    if len(labels) and all(_count_fields(label) != field_count for label in labels):
        message = f"the values have keys like {next(iter(labels))!r}, but need keys like {key!r}"
        raise GurobiError(_INVALID_ARGUMENT, message)


def _normalize_key(key: Any) -> tuple[str, ...]:
    fields = key if isinstance(key, tuple) else (key,)
    return tuple(sorted(str(field).casefold() for field in fields))


def check_label_spelling(values: Any, keys: list[Any]) -> None:
    """Rejects labels of which none is a key, but one is up to type, case or the order of fields."""
    if any(key in values for key in keys):
        return
    normalized_keys = {_normalize_key(key): key for key in keys}
    for label in values if isinstance(values, Mapping) else values.keys():
        if (key := normalized_keys.get(_normalize_key(label))) is not None:
            message = f"no label of the values is a key: there is {label!r}, but the key is {key!r}"
            raise GurobiError(_INVALID_ARGUMENT, message)


def _flatten(values: Any) -> tuple[Sequence[Any], list[set[int]]]:
    """The scalars of nested sequences in row-major order, and the lengths found at each depth."""
    if hasattr(values, "ravel") and not is_series(values):
        return values.flat if values.ndim > 1 else values, [{length} for length in values.shape]
    flat = values if type(values) in (list, tuple) else list(iterate_in_order(values))
    lengths = [{len(flat)}]
    while flat and not is_scalar(flat[0]):
        rows = [list(iterate_in_order(row)) for row in flat]
        lengths.append(set(map(len, rows)))
        flat = [member for row in rows for member in row]
    return flat, lengths


def pair_by_position(values: Any, keys: list[Any], allow_nested: bool = True) -> Sequence[Any]:
    """One of ``values`` for each key. Nested values are taken in row-major order."""
    flat, lengths = _flatten(values)
    if len(flat) != len(keys):
        raise GurobiError(_INVALID_ARGUMENT, f"there are {len(flat)} values for {len(keys)} keys")
    if len(lengths) > 1:
        if not allow_nested:
            raise GurobiError(_INVALID_ARGUMENT, "expected a dict or a flat sequence of values")
        shape = _compute_shape(keys)
        is_grid = len(shape) == len(lengths) and math.prod(shape) == len(keys)
        if is_grid and lengths != [{length} for length in shape]:
            message = f"the nested values do not have the shape of the keys, {tuple(shape)}"
            raise GurobiError(_INVALID_ARGUMENT, message)
    return flat


def _compute_shape(keys: list[Any]) -> list[int]:
    """The number of distinct values in each field of the keys."""
    if not all(isinstance(key, tuple) for key in keys):
        return [len(keys)]
    return [len(set(field)) for field in zip(*keys, strict=False)]


def _pairs_by_label(series: Any, keys: list[Any]) -> bool:
    """Whether ``series`` pairs with ``keys`` by its labels, and not by position."""
    labels = list(series.keys())
    matched_count = len(set(labels).intersection(keys))
    if not all(isinstance(label, Integral) for label in labels):
        return matched_count > 0
    # Integer labels may be no more than row numbers.
    if matched_count == len(keys) == len(labels) and labels != keys:
        message = (
            "the Series has the keys as its labels, but in another order; pass its .to_dict()"
            " to pair by label, or its .to_numpy() to pair by position"
        )
        raise GurobiError(_INVALID_ARGUMENT, message)
    return matched_count == len(keys)


def pair_with_keys(values: Any, keys: list[Any], default: Any = None) -> list[Any]:
    """A value for each key. A key that ``values`` lacks gets ``default``, unless that is None."""
    if isinstance(values, Mapping) or is_series(values):
        check_label_spelling(values, keys)
    if not (isinstance(values, Mapping) or (is_series(values) and _pairs_by_label(values, keys))):
        return list(pair_by_position(values, keys))

    def get_value(key: Any) -> Any:
        try:
            return values[key]
        except KeyError:
            if default is None:
                raise
            check_field_count(values, key)
            return default

    return list(map(get_value, keys))
