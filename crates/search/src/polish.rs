//! Removing roundoff error from the incumbent.
//!
//! Cuts and deduced bounds are relaxed slightly for safety, so a vertex that rests on them is slightly
//! off: a cost of 3982.9999999994, or a flow of 5e-11 through a closed arc. That is within every
//! tolerance, but users compare and truncate such numbers. So at the end the continuous variables are
//! optimised once more, on the original rows.
//!
//! The same LP corrects a solution that owes a significant part of its objective value to violations
//! within the tolerances. Its cutoff could otherwise prune the true optimum.

use orbitope_base::{IndexVec, Interrupt, Stop, StopReason};
use orbitope_check::check;
use orbitope_model::{Bounds, Col, Problem, Status, Variable};
use orbitope_presolve::snap_to_domain;
use rustc_hash::FxHashSet;

use crate::solution_pool::Fingerprint;
use crate::{Purpose, SharedState, Solution, Termination};

/// A solve that has timed out or been interrupted gets this many seconds more.
const GRACE_SECONDS: f64 = 0.05;
/// A violation of this fraction of a row's terms, plus 1, is roundoff error.
const MAX_ROUNDOFF_VIOLATION: f64 = 1e-12;
/// Violations may improve the objective by this fraction of itself or of the smallest nonzero cost.
const MAX_RELATIVE_GAIN: f64 = 4e-7;
/// The work of setting up and checking the LP, for each nonzero.
const WORK_PER_NONZERO: u64 = 100;
/// The work that solving it may well take for each nonzero, and an amount that nobody would notice.
const EXPECTED_WORK_PER_NONZERO: u64 = 2000;
const NEGLIGIBLE_WORK: u64 = 100_000_000;

impl SharedState<'_> {
    /// Whether the final LP would not greatly prolong a search that a limit has ended.
    pub(crate) fn is_polish_affordable(&self, termination: Termination) -> bool {
        let expected_work = EXPECTED_WORK_PER_NONZERO * self.model.nonzero_count as u64;
        matches!(termination, Termination::Exhausted | Termination::Stopped(Status::Optimal))
            || expected_work <= self.statistics.work.max(NEGLIGIBLE_WORK)
    }

    /// It must come after the last snapshot, whose cutoff rests on the unpolished objective value.
    pub(crate) fn polish_incumbent(&mut self, stop: &Stop) {
        let is_integral =
            self.model.original.variables().iter().all(|variable| variable.kind.is_integer());
        // Another vertex might violate a lazy row that the callback has had no reason to add.
        if is_integral || self.request.has_lazy_rows {
            return;
        }
        self.polish_until(stop);
        if matches!(stop.check(), Err(StopReason::TimeLimit | StopReason::Interrupted)) {
            self.polish_until(&Stop::new(GRACE_SECONDS, Interrupt::default()));
        }
    }

    /// Returns `solution`, or the exact one with its discrete choices if that is significantly worse.
    pub(crate) fn remove_gain_from_violations(&mut self, solution: Solution) -> Solution {
        let problem = self.model.original;
        if self.request.purpose == Purpose::SubMip
            || solution.objective > self.bounds.cutoff()
            || problem.variables().iter().all(|variable| variable.kind.is_integer())
            || !has_real_violation(problem, &solution.values)
        {
            return solution;
        }
        let mut fixed_lp = fix_discrete_values(problem, &solution.values);
        fixed_lp.add_constraints(self.lazy_rows.iter().map(|row| &**row));
        self.statistics.work += WORK_PER_NONZERO * problem.nonzero_count() as u64;
        let scale = solution.objective.abs().max(problem.find_min_cost().unwrap_or(1.0));
        solve_continuous_part(problem, &fixed_lp, self.stop)
            .filter(|exact| exact.objective > solution.objective + MAX_RELATIVE_GAIN * scale)
            .filter(|exact| !self.violates_lazy_rows(&exact.values, 0))
            .unwrap_or(solution)
    }

    /// A polished solution can fall behind an equal unpolished one, which is then polished too.
    fn polish_until(&mut self, stop: &Stop) {
        let mut tried = FxHashSet::default();
        while let Some(best) = self.pool.best()
            && stop.check().is_ok()
            && tried.insert(Fingerprint::from_discrete_values(self.model.original, &best.values))
            && let fixed_lp = fix_discrete_values(self.model.original, &best.values)
            && let Some(solution) = solve_continuous_part(self.model.original, &fixed_lp, stop)
        {
            self.replace_incumbent(solution);
        }
    }

    /// Takes a checked solution with the incumbent's integers, unless it is worse. The callback does
    /// not see it if the two objective values differ only by roundoff error.
    fn replace_incumbent(&mut self, solution: Solution) {
        let (granularity, best) = (self.bounds.granularity, self.pool.get_objective(0));
        let max_objective = granularity.compute_tie_cutoff(best).min(self.bounds.objective_limit);
        if solution.objective < granularity.compute_improving_cutoff(best) {
            self.submit_solution(solution.values);
        } else if solution.objective <= max_objective {
            let fingerprint =
                Fingerprint::from_discrete_values(self.model.original, &solution.values);
            self.pool.insert(fingerprint, solution, self.request.pool.size);
        }
    }
}

/// Whether `values` violate a row by more than roundoff error, but within the tolerance. A row with
/// a larger violation has an inactive indicator.
fn has_real_violation(problem: &Problem, values: &IndexVec<Col, f64>) -> bool {
    problem.row_bounds().enumerated().any(|(row, bounds)| {
        let terms = problem.row_terms(row).iter().map(|term| term.coefficient * values[term.col]);
        let (activity, size) =
            terms.fold((0.0, 1.0), |(sum, size), term| (sum + term, size + term.abs()));
        let violation = (activity - bounds.clamp(activity)).abs();
        violation > MAX_ROUNDOFF_VIOLATION * size
            && violation <= 2.0 * problem.tolerances.feasibility
    })
}

/// Returns the optimum of `fixed_lp`, if it is found and passes the check of `problem`.
fn solve_continuous_part(problem: &Problem, fixed_lp: &Problem, stop: &Stop) -> Option<Solution> {
    let solved = orbitope_lp::solve_lp(fixed_lp, &Default::default(), stop, &mut |_| {});
    let vertex = solved.basic_solution.filter(|_| solved.status == Status::Optimal)?;
    let pairs = fixed_lp.variables().iter().zip(vertex.values.iter());
    let values: IndexVec<_, _> =
        pairs.map(|(variable, &value)| snap_to_domain(variable, value)).collect();
    let report = check(problem, &values);
    let objective = problem.sense.sign() * report.objective;
    report.violations.is_empty().then_some(Solution { objective, values })
}

/// Returns the LP that is left once every discrete choice is made as in `values`.
fn fix_discrete_values(problem: &Problem, values: &IndexVec<Col, f64>) -> Problem {
    let mut fixed_lp = problem.clone_without_names();
    let is_zero = |col: Col| values[col].abs() <= problem.tolerances.feasibility;
    for (col, &Variable { bounds, cost, kind }) in problem.variables().enumerated() {
        let bounds = match kind {
            _ if kind.is_integer() => Bounds::exactly(values[col]),
            _ if kind.is_semi() && is_zero(col) => Bounds::exactly(0.0),
            _ => bounds,
        };
        *fixed_lp.variable_mut(col) = Variable::continuous(bounds, cost);
    }
    for &(col, _) in problem.sos.iter().flat_map(|set| &set.members) {
        if is_zero(col) {
            fixed_lp.variable_mut(col).bounds = Bounds::exactly(0.0);
        }
    }
    problem.indicators.iter().for_each(|it| fixed_lp.set_row_bounds(it.row, Bounds::FREE));
    for indicator in &problem.indicators {
        let trigger = values[indicator.trigger].round();
        fixed_lp.variable_mut(indicator.trigger).bounds = Bounds::exactly(trigger);
        if (trigger == 1.0) == indicator.when_one {
            fixed_lp.set_row_bounds(indicator.row, problem.row_bounds()[indicator.row]);
        }
    }
    fixed_lp
}
