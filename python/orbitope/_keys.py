"""The keys of the dictionaries that ``addVars`` and ``addConstrs`` return."""

import dis
import functools
from collections.abc import Iterable, Iterator
from itertools import product
from numbers import Integral
from types import CodeType
from typing import Any


def _flatten_key(parts: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(
        [leaf for part in parts for leaf in (part if isinstance(part, tuple) else (part,))]
    )


def build_index_product(indices: tuple[Any, ...]) -> list[Any]:
    """Every combination of the indices, where a number stands for a range."""
    lists = [list(range(index) if isinstance(index, Integral) else index) for index in indices]
    if len(lists) == 1:
        return lists[0]
    if any(isinstance(member, tuple) for members in lists for member in members):
        return list(map(_flatten_key, product(*lists)))
    return list(product(*lists))


@functools.lru_cache(maxsize=256)
def _find_assigned_names(code: CodeType) -> tuple[str, ...]:
    """The names that a generator expression binds, in order.

    A code object lists cell variables separately, so only its bytecode gives the order.
    """
    names: list[str] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("STORE_FAST", "STORE_DEREF"):
            names.append(instruction.argval)
        elif instruction.opname == "STORE_FAST_STORE_FAST":
            names.extend(instruction.argval)
        elif instruction.opname == "STORE_FAST_LOAD_FAST":
            names.append(instruction.argval[0])
    return tuple(name for name in dict.fromkeys(names) if name not in code.co_freevars)


def iterate_with_keys(rows: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Each row with the values of the generator's loop variables, or else with its position."""
    frame = getattr(rows, "gi_frame", None)
    if frame is None or frame.f_code.co_name != "<genexpr>":
        yield from enumerate(rows)
        return
    names = _find_assigned_names(frame.f_code)
    for position, row in enumerate(rows):
        local_values = frame.f_locals
        # The variables of a comprehension inside the generator are unbound again by now.
        parts = [local_values[name] for name in names if name in local_values]
        key = parts[0] if len(parts) == 1 else tuple(parts)
        if len(parts) > 1 and tuple in map(type, parts):
            key = _flatten_key(parts)
        try:
            hash(key)
        except TypeError:
            key = position
        yield key, row
