"""``Model``, assembled from one mixin class for each group of methods."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .. import _core
from .._constants import GRB
from .._errors import GurobiError
from .._settings import DEFAULT_ENV, Env, Settings
from .analysis import Analysis
from .base import ModelData
from .general_constraints import GeneralConstraints

if TYPE_CHECKING:
    from typing_extensions import Self

File = str | os.PathLike[str]


def _get_suffix(filename: File) -> str:
    name = os.fspath(filename).lower().removesuffix(".gz").removesuffix(".bz2")
    return name.rpartition(".")[2]


class Model(GeneralConstraints, Analysis):
    """A linear or mixed-integer model, with the methods and attributes of gurobipy's."""

    def __init__(self, name: str = "", env: Env | None = None) -> None:
        self._orbitope = ModelData(_core.State(name), Settings((env or DEFAULT_ENV).settings))

    def copy(self, env: Env | None = None) -> Model:
        return _wrap_state(self._orbitope.state.copy(False), (env or self._orbitope).settings)

    def __copy__(self) -> Model:
        return self.copy()

    def __deepcopy__(self, _: object) -> Model:
        return self.copy()

    def relax(self) -> Model:
        """A copy in which every variable is continuous and general constraints are removed."""
        return _wrap_state(self._orbitope.state.copy(True), self._orbitope.settings)

    def fixed(self) -> Model:
        """The relaxation, with the integer variables fixed at their values in the solution."""
        if self.NumGenConstrs or self.NumSOS or {"S", "N"} & set(self.VType):
            raise GurobiError(
                GRB.Error.NOT_SUPPORTED,
                "fixed does not support general constraints, SOS or semi-continuous variables",
            )
        fixed = self.relax()
        for var, copy in zip(self.getVars(), fixed.getVars(), strict=True):
            if var.VType != GRB.CONTINUOUS:
                copy.LB = copy.UB = var.X
        fixed.update()
        return fixed

    def write(self, filename: File) -> None:
        """Writes the model (.lp, .mps), its solution (.sol, .mst) or its IIS (.ilp)."""
        state, suffix = self._orbitope.state, _get_suffix(filename)
        state.compact()
        if suffix in ("sol", "mst"):
            state.write_solution(filename)
        elif suffix == "ilp":
            state.write_iis(filename)
        else:
            state.write_model(filename)
            if self.NumScenarios:
                self.message(f"Warning: {filename} holds only the base model, and no scenarios")

    def read(self, filename: File) -> None:
        """Sets ``Start``: of all variables from a .sol file, or of those that a .mst file lists."""
        if _get_suffix(filename) not in ("sol", "mst"):
            raise GurobiError(GRB.Error.FILE_READ, f"{filename}: the name must end in .sol or .mst")
        self._orbitope.state.read_start(filename, _get_suffix(filename) == "mst")

    def dispose(self) -> None:
        """Frees the model's memory at once. Any later use of it raises an error."""
        if "_orbitope" in vars(self):
            self._orbitope.state.dispose()
            del self._orbitope

    close = dispose

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.dispose()

    def __repr__(self) -> str:
        if "_orbitope" not in vars(self):
            return "<gurobi.Model (disposed)>"
        kind = "MIP" if self.IsMIP else "Continuous"
        size = f"{self.NumConstrs} constrs, {self.NumVars} vars"
        return f"<gurobi.Model {kind} instance {self.ModelName or 'Unnamed'}: {size}>"


def _wrap_state(state: _core.State, settings: Settings) -> Model:
    model = Model()
    model._orbitope = ModelData(state, Settings(settings))
    model._orbitope.apply_selection()
    return model


def normalize_mathprog_inputs(
    data: File | Iterable[File], values: Mapping[str, Any] | None
) -> tuple[list[File], list[tuple[str, str]]]:
    files = [data] if isinstance(data, str | os.PathLike) else list(data)
    return files, [(name, str(value)) for name, value in (values or {}).items()]


def read(
    filename: File,
    env: Env | None = None,
    *,
    data: File | Iterable[File] = (),
    values: Mapping[str, Any] | None = None,
) -> Model:
    """Reads an LP, MPS or MathProg file.

    A MathProg model may come with ``data`` files, and with ``values`` for its scalar parameters.
    """
    settings = (env or DEFAULT_ENV).settings
    files, overrides = normalize_mathprog_inputs(data, values)
    state, model_output, warnings = _core.read(
        filename, files, overrides, Settings().to_solve_settings()
    )
    sys.stdout.write(model_output)
    for warning in warnings:
        settings.log(warning)
    return _wrap_state(state, settings)
