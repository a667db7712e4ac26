"""Parameters, the log that they control, and environments, which hold nothing else."""

from __future__ import annotations

import fnmatch
import math
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._core import get_parameter_table
from ._errors import AttributeFailure, GurobiError
from ._parameter_names import IGNORED, INTERFACE, Value

if TYPE_CHECKING:
    from typing_extensions import Self

_INVALID_ARGUMENT, _UNKNOWN_PARAMETER = 10003, 10007
_INFINITY = 1e100

_SOLVER_RANGES = {
    name: (minimum, maximum, is_integer)
    for name, _, minimum, maximum, is_integer in get_parameter_table()
}
DEFAULTS: dict[str, Value] = {
    **IGNORED,
    **INTERFACE,
    **{
        name: int(value) if is_integer else value
        for name, value, _, _, is_integer in get_parameter_table()
    },
}
_SPELLINGS = {name.lower(): name for name in DEFAULTS}


def get_canonical_name(name: str) -> str:
    """Returns the canonical spelling of ``name``, ignoring case and underscores."""
    try:
        return _SPELLINGS[name.replace("_", "").lower()]
    except KeyError:
        raise AttributeFailure(_UNKNOWN_PARAMETER, f"Unknown parameter '{name}'") from None


def get_range(name: str) -> tuple[float, float]:
    """Returns the minimum and maximum of the parameter ``name``."""
    if name == "SoftMemLimit":
        return get_range("MemLimit")
    if name in _SOLVER_RANGES:
        return _SOLVER_RANGES[name][:2]
    return (0, 2e9) if name in INTERFACE else (-math.inf, math.inf)


def _convert_value(name: str, value: Any) -> Value:
    """Converts ``value`` to the type of ``name``. As in Gurobi, a number is clamped to its
    range.
    """
    if isinstance(value, str) and value.lower() == "default":
        return DEFAULTS[name]
    if isinstance(DEFAULTS[name], str):
        if name in INTERFACE and not isinstance(value, str | os.PathLike):
            raise GurobiError(_INVALID_ARGUMENT, f"{name} must be a file name, not {value!r}")
        return str(value)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if math.isnan(number):
        raise GurobiError(_INVALID_ARGUMENT, f"{name} must be a number, not {value!r}")
    if name not in _SOLVER_RANGES and name not in INTERFACE:
        return value if isinstance(value, int) else number
    minimum, maximum = get_range(name)
    number = min(max(number * math.inf if abs(number) >= _INFINITY else number, minimum), maximum)
    return int(number) if isinstance(DEFAULTS[name], int) else number


class Settings:
    """The parameters of one model or environment."""

    def __init__(self, inherited: Settings | None = None) -> None:
        self.given: dict[str, Value] = dict(inherited.given) if inherited else {}
        self._reported_ignored: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name, DEFAULTS[name])

    def set(self, pattern: str, value: Any) -> str:
        """Sets the one parameter that matches a name, which may hold wildcards, and returns it."""
        has_wildcard = "*" in pattern or "?" in pattern
        key = pattern.replace("_", "").lower()
        matches = fnmatch.filter(_SPELLINGS, key) if has_wildcard else []
        if len(matches) > 1:
            names = ", ".join(map(get_canonical_name, matches))
            raise GurobiError(
                _UNKNOWN_PARAMETER, f"'{pattern}' matches several parameters: {names}"
            )
        name = get_canonical_name(matches[0] if matches else pattern)
        self.given[name] = _convert_value(name, value)
        return name

    def log_change(self, name: str) -> None:
        """Logs a new value. Those of ignored parameters are left out, as some are passwords."""
        if name in _SOLVER_RANGES:
            self.log(f"Set parameter {name} to value {self[name]}")

    def log_ignored_parameters(self) -> None:
        for name in self.given:
            if (
                name not in _SOLVER_RANGES
                and name not in INTERFACE
                and name not in self._reported_ignored
            ):
                self._reported_ignored.add(name)
                self.log(f"Parameter {name} has no effect in Orbitope")

    def to_solve_settings(self, **overrides: float) -> tuple[list[tuple[str, float]], bool]:
        """Returns the solver parameters that are set, and whether this is the main thread."""
        # Either limit ends the solve with its best solution, so the smaller one applies.
        memory_limit = min(self["MemLimit"], self["SoftMemLimit"])
        values = {**self.given, "MemLimit": memory_limit, **overrides}
        given = [(name, float(value)) for name, value in values.items() if name in _SOLVER_RANGES]
        return given, threading.current_thread() is threading.main_thread()

    @property
    def is_logging(self) -> bool:
        return bool(self["OutputFlag"] and (self["LogToConsole"] or self["LogFile"]))

    def log(self, line: str) -> None:
        if not self["OutputFlag"]:
            return
        if self["LogToConsole"]:
            print(line, flush=True)
        if self["LogFile"]:
            with Path(self["LogFile"]).open("a", encoding="utf-8") as file:
                print(line, file=file)


class Env:
    """Parameters for the models that are made with it. There is no licence to check."""

    def __init__(
        self, logfilename: str = "", empty: bool = False, params: Mapping[str, Any] | None = None
    ) -> None:
        self.settings = Settings()
        for name, value in {"LogFile": logfilename or "", **(params or {})}.items():
            self.setParam(name, value)

    def setParam(self, paramname: str, newvalue: Any) -> None:
        self.settings.set(paramname, newvalue)

    def getParam(self, paramname: str) -> Any:
        return self.settings[get_canonical_name(paramname)]

    def resetParams(self) -> None:
        self.settings.given.clear()

    def start(self) -> Env:
        return self

    def dispose(self) -> None:
        """There is nothing to free."""

    close = dispose

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.dispose()


DEFAULT_ENV = Env()


def setParam(paramname: str, newvalue: Any) -> None:
    """Sets a parameter for the models that are made from now on without an ``Env``."""
    DEFAULT_ENV.setParam(paramname, newvalue)


def resetParams() -> None:
    """Undoes every call of ``setParam``."""
    DEFAULT_ENV.resetParams()


disposeDefaultEnv = resetParams
