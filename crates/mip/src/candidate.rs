//! Turning a point of the relaxation into a checked solution.
//!
//! A binary at 10⁻⁷ counts as integral, yet times a big M it can carry a real flow. So the integers are
//! rounded, the rest is solved again, and the result is checked against the original problem. A node
//! whose candidate fails is branched on, never dropped.

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Bounds, Col, Problem, Status};
use orbitope_presolve::IndicatorBound;
use orbitope_search::{Goal, SubmitResult, TaskContext};
use orbitope_simplex::{Algorithm, LpStatus, SimplexLimits};

use crate::node_solver::{Exit, NodeSolver};
use crate::sub_mip::SubMip;

/// With lazy rows, a problem counts as unbounded if the callback accepts a solution this good.
const UNBOUNDED_OBJECTIVE: f64 = -1e9;

/// The next step for a node whose LP has no fractional variable, or no optimum.
pub(crate) enum NodeAction {
    SolveAgain,
    Branch(Col),
}

impl NodeSolver {
    /// Submits a point of the presolved problem without rounding it.
    pub fn submit_point(&mut self, point: &[f64], context: &mut TaskContext) -> SubmitResult {
        let values = self.presolved.postsolve_stack.restore_original_values(point);
        self.submit_original_values(values, context)
    }

    fn submit_original_values(
        &mut self,
        values: IndexVec<Col, f64>,
        context: &mut TaskContext,
    ) -> SubmitResult {
        self.other_work += context.model.check_work();
        self.flush_statistics(context);
        context.submit_solution(values)
    }

    /// Submits the best solution with the integers of `point`, rounded. The LP is left as it was.
    pub fn submit_integers(&mut self, point: &[f64], context: &mut TaskContext) -> SubmitResult {
        let mut point = point.to_vec();
        self.presolved
            .integers
            .iter()
            .for_each(|col| point[col.index()] = point[col.index()].round());
        if self.presolved.has_continuous() {
            let saved = self.lp.save_snapshot(&mut self.domain);
            let simplex = &mut self.lp.simplex;
            let presolved = &*self.presolved;
            for col in presolved.cols().filter(|&col| !presolved.is_integer(col)) {
                simplex.set_col_bounds(col, self.domain.global_bounds(col));
            }
            let integers = presolved.integers.iter().copied();
            for (col, bounds) in compute_fixings(&point, integers, &presolved.indicator_bounds) {
                simplex.set_col_bounds(col, bounds);
            }
            let limits = SimplexLimits {
                cutoff: Some(context.cutoff()).filter(|cutoff| cutoff.is_finite()),
                ..SimplexLimits::default()
            };
            let status = simplex.solve(Algorithm::Dual, &limits, context.stop);
            self.presolved
                .cols()
                .filter(|&col| !self.presolved.is_integer(col))
                .for_each(|col| point[col.index()] = simplex.value(col));
            self.lp.restore_snapshot(&saved);
            if status != LpStatus::Optimal {
                return SubmitResult::Infeasible;
            }
        }
        self.submit_point(&point, context)
    }

    /// Submits the LP solution, which must have no fractional variable.
    pub fn submit_lp_solution(&mut self, context: &mut TaskContext) -> SubmitResult {
        let point = self.lp.values.clone();
        if self.is_exactly_integral() {
            self.submit_point(&point, context)
        } else {
            self.submit_integers(&point, context)
        }
    }

    /// Handles a node whose LP solution has no fractional variable.
    pub fn process_integral_solution(
        &mut self,
        context: &mut TaskContext,
    ) -> Result<NodeAction, Exit> {
        let is_violated = |indicator: &&IndicatorBound| {
            indicator
                .inactive_literal
                .violation(&self.lp.values)
                .min(indicator.bound.violation(&self.lp.values))
                > self.presolved.problem.tolerances.feasibility
        };
        if let Some(col) =
            self.find_unfixed_indicator(self.presolved.indicator_bounds.iter().filter(is_violated))
        {
            return Ok(NodeAction::Branch(col));
        }
        let mut bound = self.lp.simplex.dual_bound();
        let result = self.submit_lp_solution(context);
        if self.sync_shared_state(context) {
            return Ok(NodeAction::SolveAgain);
        }
        // An integral LP solution closes its node only through the cutoff: its objective value can be
        // far above the proven bound if a large cost multiplies an error within the tolerances.
        if bound > context.cutoff() {
            return Err(Exit::Pruned("a solution"));
        }
        let is_pooled = result == SubmitResult::Feasible && context.request.goal != Goal::Optimize;
        let is_integral =
            self.find_most_fractional().is_none_or(|col| self.lp.value(col).fract() == 0.0);
        if is_pooled || !is_integral {
            return self.prune_or_branch(bound, is_pooled, context);
        }
        // Branching on variables that are exactly integral would not remove a rounding error.
        if result == SubmitResult::Feasible {
            return self.solve_node_from_scratch(&mut bound, context);
        }
        let is_assignment_solved = self.solve_integer_assignment(context);
        self.prune_or_branch(bound, is_assignment_solved, context)
    }

    /// Handles a node whose LP is unbounded, has stalled or has too weak a bound. The LP solver
    /// presolves and scales the node's problem, and verifies its result. May increase `bound`.
    pub fn solve_node_from_scratch(
        &mut self,
        bound: &mut f64,
        context: &mut TaskContext,
    ) -> Result<NodeAction, Exit> {
        let solved = self.run_lp_solver(&self.create_node_problem(context).problem, context);
        context.check_stop()?;
        let mut is_assignment_solved = false;
        match (solved.status, solved.basic_solution) {
            (Status::Infeasible, _) => return Err(Exit::Pruned("the LP solver")),
            (Status::Unbounded, _) => return self.process_unbounded_node(context),
            (Status::Optimal, Some(vertex)) => {
                *bound = bound.max(solved.dual_bound.unwrap_or(f64::NEG_INFINITY));
                self.lp.values.copy_from_slice(&vertex.values);
                is_assignment_solved = self.solve_integer_assignment(context);
            }
            _ => {}
        }
        self.prune_or_branch(*bound, is_assignment_solved, context)
    }

    /// Ends the work on a node that has no fractional LP solution. `is_assignment_solved` says that
    /// the best solution with the rounded integers of the LP solution, if any, has been submitted.
    fn prune_or_branch(
        &mut self,
        bound: f64,
        is_assignment_solved: bool,
        context: &mut TaskContext,
    ) -> Result<NodeAction, Exit> {
        let has_huge_integer = self.has_huge_integer();
        if has_huge_integer {
            self.submit_interior_point(context);
        }
        if self.sync_shared_state(context) {
            return Ok(NodeAction::SolveAgain);
        }
        if bound > context.cutoff() || (is_assignment_solved && self.are_integers_fixed()) {
            return Err(Exit::Pruned("a solution"));
        }
        let col = self.find_most_fractional().filter(|_| !has_huge_integer);
        col.map(NodeAction::Branch).ok_or_else(|| self.drop_unresolved_node(bound))
    }

    /// Handles a node whose LP is unbounded. Once all indicators are fixed, the ray can be scaled
    /// to integers, so the problem is unbounded if the node has any solution.
    fn process_unbounded_node(&mut self, context: &mut TaskContext) -> Result<NodeAction, Exit> {
        if let Some(col) = self.find_unfixed_indicator(self.presolved.indicator_bounds.iter()) {
            return Ok(NodeAction::Branch(col));
        }
        let mut subproblem = self.create_node_problem(context);
        let problem = &mut subproblem.problem;
        problem.objective_constant = 0.0;
        let objective: Vec<_> = self
            .presolved
            .cols()
            .map(|col| orbitope_model::Term {
                col,
                coefficient: std::mem::take(&mut problem.variable_mut(col).cost),
            })
            .collect();
        if context.request.has_lazy_rows {
            problem.add_row("", Bounds::at_most(UNBOUNDED_OBJECTIVE), objective);
        }
        self.flush_statistics(context);
        let sub_mip = SubMip {
            problem: subproblem,
            cutoff: f64::INFINITY,
            work_limit: None,
            warm_start: None,
        };
        let outcome = sub_mip.solve(&self.settings, context);
        let result = outcome.values.map(|values| self.submit_point(&values, context));
        context.check_stop()?;
        match (outcome.status, result) {
            (Status::NodeLimit | Status::WorkLimit | Status::IterationLimit, None) => {
                Err(outcome.status.into())
            }
            (Status::Infeasible, _) => Err(Exit::Pruned("the search for any solution")),
            (_, Some(SubmitResult::Feasible)) => Err(Status::Unbounded.into()),
            _ if self.sync_shared_state(context) => Ok(NodeAction::SolveAgain),
            _ => Err(self.drop_unresolved_node(f64::NEG_INFINITY)),
        }
    }

    /// Drops a node that cannot be resolved because of rounding errors. The solve then reports no
    /// proof, unless it finds a solution below `bound`.
    fn drop_unresolved_node(&mut self, bound: f64) -> Exit {
        self.unresolved_node_bound = self.unresolved_node_bound.min(bound);
        Exit::Pruned("numerical trouble")
    }

    /// Returns the unfixed integer variable whose LP value is furthest from an integer.
    fn find_most_fractional(&self) -> Option<Col> {
        let distance = |col: &Col| (self.lp.value(*col) - self.lp.value(*col).round()).abs();
        let unfixed = self.presolved.integers.iter().filter(|&&col| !self.domain.is_fixed(col));
        unfixed.copied().max_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn are_integers_fixed(&self) -> bool {
        self.presolved.integers.iter().all(|&col| self.domain.is_fixed(col))
    }

    pub fn run_lp_solver(
        &mut self,
        problem: &Problem,
        context: &TaskContext,
    ) -> orbitope_lp::Solution {
        let solved = orbitope_lp::solve_lp(problem, &Default::default(), context.stop, &mut |_| {});
        self.other_work += solved.statistics.work + 100 * self.presolved.pass_work();
        solved
    }

    fn is_exactly_integral(&self) -> bool {
        let is_integral = |value: f64| {
            value == value.round()
                || (!self.presolved.has_continuous() && (value - value.round()).abs() < 1e-11)
        };
        self.presolved.integers.iter().all(|&col| is_integral(self.lp.value(col)))
    }

    fn find_unfixed_indicator<'s>(
        &self,
        indicator_bounds: impl Iterator<Item = &'s IndicatorBound>,
    ) -> Option<Col> {
        indicator_bounds
            .map(|indicator| indicator.inactive_literal.view.col())
            .find(|&col| !self.domain.is_fixed(col))
    }

    /// Solves for the continuous variables in the unreduced problem, with presolve and
    /// verification.
    /// The integers are those of the LP solution, rounded. Returns whether that reached a verified result.
    fn solve_integer_assignment(&mut self, context: &mut TaskContext) -> bool {
        let presolved = Arc::clone(&self.presolved);
        let (stack, linearized) =
            (&presolved.postsolve_stack, &presolved.postsolve_stack.linearized);
        let (mut problem, point) =
            (linearized.problem.clone(), stack.restore_linearized_values(&self.lp.values));
        if problem.variables().iter().all(|variable| variable.kind.is_integer()) {
            self.submit_original_values(stack.extract_original_values(&point), context);
            return true;
        }
        let variables = linearized.problem.variables();
        let integers = variables.indices().filter(|&col| variables[col].kind.is_integer());
        for (col, bounds) in compute_fixings(&point, integers, &linearized.indicator_bounds) {
            problem.variable_mut(col).bounds = bounds;
        }
        problem.add_constraints(context.lazy_rows());
        let solved = self.run_lp_solver(&problem, context);
        match (solved.status, solved.basic_solution) {
            (Status::Infeasible, _) => true,
            (Status::Optimal, Some(vertex)) => {
                let values = stack.extract_original_values(&vertex.values);
                self.submit_original_values(values, context) == SubmitResult::Feasible
            }
            _ => false,
        }
    }
}

/// Returns the bounds that fix `integers` at their rounded values in `point`, followed by those that
/// fix the variable of each active indicator bound at zero.
fn compute_fixings(
    point: &[f64],
    integers: impl Iterator<Item = Col>,
    indicator_bounds: &[IndicatorBound],
) -> impl Iterator<Item = (Col, Bounds)> {
    let active = indicator_bounds
        .iter()
        .filter(|indicator| indicator.inactive_literal.violation(point) > 0.5);
    integers
        .map(|col| (col, point[col.index()].round()))
        .chain(active.map(|indicator| (indicator.bound.view.col(), 0.0)))
        .map(|(col, value)| (col, Bounds::exactly(value)))
}
