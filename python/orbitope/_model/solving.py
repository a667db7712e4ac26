"""Solving a model, and the methods that a callback can call."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._constants import GRB, STATUS_NAMES
from .._core import Context, Estimate, TempConstr, __version__
from .._errors import GurobiError
from .._matrix import MTempConstr
from .base import Base, map_handles, pair_handles

if TYPE_CHECKING:
    from distributed import Client

_Callback = GRB.Callback
_ALL_LOCATIONS = [_Callback.MIP, _Callback.MIPSOL, _Callback.MIPNODE, _Callback.MESSAGE]
#: The field of ``Context.statistics`` for each ``what`` of ``cbGet``.
_FIELDS = {
    **dict.fromkeys(
        (_Callback.MIP_OBJBST, _Callback.MIPSOL_OBJBST, _Callback.MIPNODE_OBJBST), "incumbent"
    ),
    **dict.fromkeys(
        (_Callback.MIP_OBJBND, _Callback.MIPSOL_OBJBND, _Callback.MIPNODE_OBJBND), "bound"
    ),
    **dict.fromkeys(
        (_Callback.MIP_NODCNT, _Callback.MIPSOL_NODCNT, _Callback.MIPNODE_NODCNT), "nodes"
    ),
    **dict.fromkeys(
        (_Callback.MIP_SOLCNT, _Callback.MIPSOL_SOLCNT, _Callback.MIPNODE_SOLCNT), "solution_count"
    ),
    _Callback.MIPSOL_OBJ: "objective",
    _Callback.RUNTIME: "seconds",
}


def _check_distinct_outputs(*outputs: str | os.PathLike[str] | None) -> None:
    paths = [Path(output).resolve() for output in outputs if output]
    if len(set(paths)) < len(paths):
        message = "two of LogFile, ResultFile and checkpoint name the same file"
        raise GurobiError(GRB.Error.FILE_WRITE, message)


class Solving(Base):
    def optimize(
        self,
        callback: Callable[[Any, int], object] | None = None,
        wheres: Iterable[int] | None = None,
        *,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpointEvery: float | None = None,
        client: Client | None = None,
    ) -> None:
        """Solves the model. Ctrl-C ends the solve as INTERRUPTED, and keeps the best solution.

        The search is saved to the file ``checkpoint``, and resumes from that file if it exists.
        With a Dask ``client`` it runs on that cluster's workers.
        """
        if checkpointEvery is not None and (checkpoint is None or not checkpointEvery > 0):
            message = "checkpointEvery needs a checkpoint, and a number of seconds above 0"
            raise GurobiError(GRB.Error.INVALID_ARGUMENT, message)
        cluster = None
        if client is not None:
            from .._cluster import DaskCluster

            cluster = DaskCluster(client)
        inner = self._orbitope
        settings, log, invoke_callback = inner.settings, None, None
        _check_distinct_outputs(settings["LogFile"], settings["ResultFile"], checkpoint)
        if settings.is_logging:
            log = settings.log
            self.__log_start()
        if callback is not None:

            def invoke_callback(context: Context) -> None:
                # `cbUseSolution` calls the callback again while it runs.
                outer_context, inner.context = inner.context, context
                try:
                    callback(self, context.location)
                finally:
                    inner.context = outer_context

        locations = _ALL_LOCATIONS if wheres is None else list(wheres)
        run_options = (checkpoint, checkpointEvery, cluster)
        # Without a callback no row can be added, and a linear program keeps its basis and rays.
        inner.state.update()
        is_lazy = settings["LazyConstraints"] and (callback is not None or self.IsMIP)
        solve_settings = settings.to_solve_settings(LazyConstraints=bool(is_lazy))
        try:
            inner.state.optimize(
                solve_settings, (log, invoke_callback, locations, settings["SolFiles"]), run_options
            )
        except GurobiError as error:
            # A failed last save of the checkpoint leaves the results intact.
            if error.errno == GRB.Error.FILE_WRITE and settings["ResultFile"]:
                self.__write_result(settings["ResultFile"])
            raise
        if log:
            self.__log_result()
        if settings["ResultFile"]:
            self.__write_result(settings["ResultFile"])

    def estimate(self, checkpoint: str | os.PathLike[str] | None = None) -> Estimate:
        """Estimates the solve time from a trial of ``TimeLimit`` seconds, or ten by default.

        With a ``checkpoint``, it estimates the remaining time. The file is not changed.
        """
        inner = self._orbitope
        return inner.state.estimate(inner.settings.to_solve_settings(), (checkpoint, None, None))

    def __log_start(self) -> None:
        self.update()
        self.message(f"Orbitope {__version__}")
        self._orbitope.settings.log_ignored_parameters()
        self.printStats()

    def __log_result(self) -> None:
        self.message(
            f"Explored {self.NodeCount:.0f} nodes ({self.IterCount:.0f} simplex iterations)"
            f" in {self.Runtime:.3f} seconds"
        )
        status_text = STATUS_NAMES[self.Status].replace("_", " ").lower()
        if self.Status == GRB.OPTIMAL:
            status_text = "within the requested gap" if self.MIPGap else status_text
        self.message(f"Status: {status_text}")
        if self.SolCount:
            self.message(f"Best objective {self.ObjVal:.12g}, best bound {self.ObjBound:.12g}")

    def __write_result(self, filename: str) -> None:
        try:
            if ".ilp" in filename and self.Status == GRB.INFEASIBLE:
                self.computeIIS()
            self.write(filename)
        except GurobiError as error:
            if error.errno != GRB.Error.DATA_NOT_AVAILABLE:
                raise
            self.message(f"Nothing was written to {filename}: {error}")

    def computeIIS(self) -> None:
        """Computes an irreducible infeasible subsystem of constraints and bounds."""
        size = self._orbitope.state.compute_iis(self._orbitope.settings.to_solve_settings())
        qualifier = "" if self.IISMinimal else ", not all proven to be needed"
        self.message(f"IIS computed: {size} constraints and bounds{qualifier}")

    def reset(self, clearall: int = 0) -> None:
        """Discards the solution, and with ``clearall`` also starts and priorities."""
        self._orbitope.state.reset(bool(clearall))

    def terminate(self) -> None:
        """Ends the running solve, from its callback or from another thread."""
        self._orbitope.state.terminate()

    def tune(self) -> None:
        """Orbitope has no tuner, so ``TuneResultCount`` stays 0."""
        self.message("tune has no effect in Orbitope")

    def __require_context(self, *locations: int) -> Context:
        context = self._orbitope.context
        if context is None or (locations and context.location not in locations):
            message = "this method requires a running callback with a `where` that supports it"
            raise GurobiError(GRB.Error.CALLBACK, message)
        return context

    def cbGet(self, what: int) -> Any:
        if what == _Callback.MIPNODE_STATUS:
            self.__require_context(_Callback.MIPNODE)
            return GRB.OPTIMAL
        if what == _Callback.MSG_STRING:
            return self.__require_context(_Callback.MESSAGE).message
        if what not in _FIELDS:
            raise GurobiError(GRB.Error.NOT_SUPPORTED, f"Orbitope does not support cbGet({what})")
        context = (
            self.__require_context(_Callback.MIPSOL)
            if what == _Callback.MIPSOL_OBJ
            else self.__require_context()
        )
        return getattr(context.statistics, _FIELDS[what])

    def cbGetSolution(self, vars: Any) -> Any:
        return map_handles(vars, self.__require_context(_Callback.MIPSOL).get_value)

    def cbGetNodeRel(self, vars: Any) -> Any:
        return map_handles(vars, self.__require_context(_Callback.MIPNODE).get_value)

    def cbLazy(self, lhs: Any, sense: str | None = None, rhs: Any = None) -> None:
        """Adds a row that every solution must satisfy. It needs ``LazyConstraints`` set to 1."""
        context = self.__require_context(_Callback.MIPSOL, _Callback.MIPNODE)
        if not self._orbitope.settings["LazyConstraints"]:
            raise GurobiError(GRB.Error.CALLBACK, "set LazyConstraints to 1 before using cbLazy")
        row = lhs if sense is None else TempConstr(lhs, sense, rhs)
        for part in row.items.flat if isinstance(row, MTempConstr) else [row]:
            context.add_row(part)

    def cbCut(self, lhs: Any, sense: str | None = None, rhs: Any = None) -> None:
        """Adds a cut that every solution satisfies. It is used only with ``LazyConstraints`` set."""
        self.__require_context(_Callback.MIPNODE)
        if self._orbitope.settings["LazyConstraints"]:
            self.cbLazy(lhs, sense, rhs)

    def cbSetSolution(self, vars: Any, solution: Any) -> None:
        """Adds values to a solution, which ends at ``cbUseSolution`` or with the callback."""
        context = self.__require_context(_Callback.MIP, _Callback.MIPSOL, _Callback.MIPNODE)
        for var, value in pair_handles(vars, solution):
            if value != GRB.UNDEFINED:
                context.set_solution_value(var, value)

    def cbUseSolution(self) -> float:
        """Submits the solution. At MIPNODE it returns its objective value if it is an incumbent.

        Otherwise it returns ``GRB.INFINITY``.
        """
        objective = self.__require_context().use_solution()
        return GRB.INFINITY if objective is None else objective
