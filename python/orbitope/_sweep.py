"""Solving a MathProg model for each value of a parameter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _core
from ._model import File, normalize_mathprog_inputs
from ._settings import DEFAULT_ENV, Env


class SweepRow(NamedTuple):
    """The result for one value. ``optimum`` is ``None`` unless it is proven."""

    value: int
    optimum: float | None
    status: str
    lower: float
    upper: float
    #: The numbers of variables and of constraints, unless the row stopped before it had them.
    size: tuple[int, int] | None
    seconds: float


class Sweep:
    """Iterating over it solves one row after another. Ctrl-C makes the current row the last.

    Each row gets the full ``TimeLimit`` of ``env``. ``data`` and ``values`` are as for ``read``.
    """

    def __init__(
        self,
        filename: File,
        parameter: str,
        over: Iterable[int],
        env: Env | None = None,
        *,
        data: File | Iterable[File] = (),
        values: Mapping[str, Any] | None = None,
    ) -> None:
        self._settings, self._remaining_values = (env or DEFAULT_ENV).settings, iter(over)
        files, overrides = normalize_mathprog_inputs(data, values)
        self._sweep = _core.Sweep(
            filename, files, overrides, parameter, self._settings.to_solve_settings()
        )
        self.rows: list[SweepRow] = []

    def __iter__(self) -> Iterator[SweepRow]:
        yield from list(self.rows)
        for value in self._remaining_values:
            row = SweepRow(value, *self._sweep.solve(value, self._settings.to_solve_settings()))
            self.rows.append(row)
            if row.status == "interrupted":
                self._remaining_values = iter(())
                yield row
                return
            yield row

    def writeCSV(self, filename: File) -> None:
        """Writes the rows solved so far."""
        self._sweep.write_file(filename, True)

    def writeBFile(self, filename: File) -> None:
        """Writes the first proven terms, as a b-file for the OEIS."""
        self._sweep.write_file(filename, False)
