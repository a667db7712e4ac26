"""The plug-in for Pyomo. Importing it makes ``SolverFactory("orbitope")`` work."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from pyomo import opt
from pyomo.common.collections import Bunch, ComponentMap
from pyomo.core import Block, Constraint, Objective, SOSConstraint, Suffix, SymbolMap, value
from pyomo.core.base.label import NumericLabeler
from pyomo.repn import generate_standard_repn
from pyomo.repn.util import categorize_valid_components

from . import GRB, Env, GurobiError, LinExpr, Model, Var, __version__, quicksum

if TYPE_CHECKING:
    from typing_extensions import Self

_Condition = opt.TerminationCondition
_CONDITIONS = {
    GRB.OPTIMAL: _Condition.optimal,
    GRB.INFEASIBLE: _Condition.infeasible,
    GRB.UNBOUNDED: _Condition.unbounded,
    GRB.TIME_LIMIT: _Condition.maxTimeLimit,
    GRB.NODE_LIMIT: _Condition.maxEvaluations,
    GRB.WORK_LIMIT: _Condition.maxTimeLimit,
    GRB.ITERATION_LIMIT: _Condition.maxIterations,
    GRB.SUBOPTIMAL: _Condition.other,
    GRB.SOLUTION_LIMIT: _Condition.maxEvaluations,
    GRB.CUTOFF: _Condition.minFunctionValue,
    GRB.USER_OBJ_LIMIT: _Condition.minFunctionValue,
    GRB.INTERRUPTED: _Condition.userInterrupt,
    GRB.MEM_LIMIT: _Condition.resourceInterrupt,
}
#: The keywords of ``solve`` that concern only a model file or a subprocess, of which there is none.
_FILE_KEYWORDS = {
    "file_determinism",
    "keepfiles",
    "output_fixed_variable_bounds",
    "skip_trivial_constraints",
    "symbolic_solver_labels",
    "use_signal_handling",
}


def _check_components(source: Any) -> None:
    """Rejects a model that has components which the translation would leave out."""
    if not source.is_constructed():
        raise RuntimeError(f"the model {source.name} is not constructed; call create_instance")
    supported = {Block, Constraint, Objective, SOSConstraint, Suffix}
    _, unsupported = categorize_valid_components(source, active=True, valid=supported)
    for kind, components in unsupported.items():
        raise ValueError(
            f"transform the model's {kind.__name__} components first, such as {components[0].name}"
        )


class _Translation:
    """An Orbitope model of a Pyomo model's active components."""

    def __init__(self, source: Any, env: Env, warmstart: bool) -> None:
        self.model, self.warmstart = Model(source.name, env), warmstart
        self.vars: Any = ComponentMap()
        self.rows: Any = ComponentMap()
        _check_components(source)
        objectives = list(source.component_data_objects(Objective, active=True))
        if len(objectives) > 1:
            raise ValueError("the model has more than one active objective")
        for objective in objectives:
            self.model.setObjective(
                self._to_lin_expr(objective.expr, objective), int(objective.sense)
            )
        for row in source.component_data_objects(Constraint, active=True):
            lower = -math.inf if row.lb is None else row.lb
            upper = math.inf if row.ub is None else row.ub
            body = self._to_lin_expr(row.body, row)
            self.rows[row] = self.model.addConstr(
                body == (lower if lower == upper else [lower, upper])
            )
        for members in source.component_data_objects(SOSConstraint, active=True):
            variables, weights = zip(*members.get_items(), strict=True)
            self.model.addSOS(members.level, map(self._get_var, variables), map(value, weights))

    def _get_var(self, variable: Any) -> Var:
        if variable not in self.vars:
            start, _, step = variable.domain.get_interval()
            if step not in (0, 1) or (step == 1 and start is not None and start % 1):
                raise ValueError(
                    f"the domain of {variable.name} is not a range of reals or integers"
                )
            lower, upper = (variable.value,) * 2 if variable.fixed else variable.bounds
            kind = "C" if variable.is_continuous() else "I"
            var = self.model.addVar(-math.inf if lower is None else lower, upper, 0, kind)
            if self.warmstart and variable.value is not None:
                var.Start = variable.value
            self.vars[variable] = var
        found: Var = self.vars[variable]
        return found

    def _to_lin_expr(self, expression: Any, component: Any) -> LinExpr:
        form = generate_standard_repn(expression)
        if form.nonlinear_expr is not None:
            message = f"{component.name} is nonlinear; Orbitope solves linear models"
            raise GurobiError(GRB.Error.NOT_SUPPORTED, message)
        pairs = zip(form.quadratic_coefs, form.quadratic_vars, strict=True)
        products = quicksum(
            factor * self._get_var(x) * self._get_var(y) for factor, (x, y) in pairs
        )
        linear = LinExpr(form.linear_coefs, map(self._get_var, form.linear_vars))
        return linear + products + float(form.constant)

    def build_results(self) -> Any:
        model, results = self.model, opt.SolverResults()
        condition = _CONDITIONS.get(model.Status, _Condition.error)
        results.solver.name = f"Orbitope {__version__}"
        results.solver.termination_condition = condition
        results.solver.status = _Condition.to_solver_status(condition)
        results.solver.wallclock_time = model.Runtime
        best = model.ObjVal if model.SolCount else model.ModelSense * math.inf
        bounds = sorted((best, model.ObjBound))
        results.problem.lower_bound, results.problem.upper_bound = bounds
        results.problem.number_of_variables = len(self.vars)
        results.problem.number_of_constraints = len(self.rows)
        if model.SolCount:
            results._smap = SymbolMap(NumericLabeler("x"))
            results.solution.insert(
                self._build_solution(results._smap, condition == _Condition.optimal)
            )
        return results

    def _build_solution(self, symbols: Any, is_optimal: bool) -> Any:
        solution, has_duals = opt.Solution(), is_optimal and not self.model.IsMIP
        solution.status = opt.SolutionStatus.optimal if is_optimal else opt.SolutionStatus.feasible
        for variable, var in self.vars.items():
            if not variable.fixed:
                entry = {"Value": var.X, "Rc": var.RC} if has_duals else {"Value": var.X}
                solution.variable[symbols.getSymbol(variable)] = entry
        for row, constr in self.rows.items() if has_duals else ():
            solution.constraint[symbols.getSymbol(row)] = {"Dual": constr.Pi}
        return solution


class Orbitope:
    """``options`` holds Orbitope's parameters, by name."""

    name = "orbitope"

    def __init__(
        self, options: Mapping[str, Any] | None = None, solver_io: str | None = None
    ) -> None:
        """There is one interface, in this process, whatever ``solver_io`` asks for."""
        self.options = Bunch(**(options or {}))

    def solve(
        self,
        model: Any,
        *,
        tee: bool = False,
        timelimit: float | None = None,
        options: Mapping[str, Any] | None = None,
        logfile: str | None = None,
        load_solutions: bool = True,
        warmstart: bool = False,
        options_string: str = "",
        suffixes: Iterable[str] = (),
        report_timing: bool = False,
        **keywords: Any,
    ) -> Any:
        """Solves a concrete model. Keywords that concern temporary files have no effect."""
        if unknown := keywords.keys() - _FILE_KEYWORDS:
            raise ValueError(f"solve has no keyword {', '.join(sorted(unknown))}")
        if unknown := set(suffixes) - {"dual", "rc"}:
            raise ValueError(f"the suffixes are dual and rc, not {', '.join(sorted(unknown))}")
        parameters = {
            "LogToConsole": tee,
            **self.options,
            **(options or {}),
            **opt.OptSolver._options_string_to_dict(options_string),
            **({} if timelimit is None else {"TimeLimit": timelimit}),
        }
        translation = _Translation(model, Env(logfile or "", params=parameters), warmstart)
        translation.model.optimize()
        if report_timing:
            print(f"{translation.model.Runtime:12.2f} seconds required for solver")
        results = translation.build_results()
        if load_solutions and len(results.solution):
            model.solutions.load_from(results)
            results.solution.clear()
        return results

    def available(self, exception_flag: bool = True) -> bool:
        return True

    def license_is_valid(self) -> bool:
        return True

    def warm_start_capable(self) -> bool:
        return True

    def version(self) -> tuple[int, ...]:
        return tuple(int(part) for part in __version__.split(".") if part.isdigit())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """There is nothing to free."""


opt.SolverFactory.register("orbitope", doc="The Orbitope LP and MIP solver")(Orbitope)
