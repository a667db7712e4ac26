//! The main loop of a solve: the sequence of the methods, and the termination criteria.
//!
//! Each method may perturb the program to make progress: the dual its costs, the primal its bounds.
//! Removing the perturbation can leave small infeasibilities of the kind that the other method
//! removes. The methods therefore alternate, with decreasing perturbations, until the original
//! program is solved.

use orbitope_base::{Stop, StopReason};

use crate::Simplex;
use crate::primal::Phase;

/// A solve that needs more than `MAX_ROUNDS` alternations is assumed to cycle.
const MAX_ROUNDS: i32 = 12;
/// The relative size of perturbations in the first round, and its factor in each later round.
const PERTURBATION: f64 = 5e-7;
const PERTURBATION_DECAY: f64 = 0.2;
/// The number of degenerate iterations before the first perturbation, which costs a full pass.
const INITIAL_DEGENERATE_LIMIT: u32 = 10;
/// The number of consecutive degenerate iterations after which the program is perturbed again.
const MAX_CONSECUTIVE_DEGENERATE: u32 = 500;
/// A solve stalls after `BASE_FAILURE_LIMIT + √iterations` numerical failures. The limit is
/// sublinear, so a cycle of tiny pivots and basis repairs of any length reaches it.
const BASE_FAILURE_LIMIT: u64 = 100;
/// The work between two calls of the progress callback.
const POLL_INTERVAL_WORK: u64 = 200_000;
/// A solve with a callback refines a solution with a larger violation, to remove roundoff error.
const MAX_UNREFINED_VIOLATION: f64 = 1e-13;
/// The maximum relative difference between the row and column computations of a pivot. It is larger
/// directly after a factorisation, when refactoring cannot improve the accuracy.
const MAX_PIVOT_ERROR: f64 = 1e-7;
const MAX_PIVOT_ERROR_AFTER_REFACTOR: f64 = 1e-3;

/// The simplex method that a solve starts with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// The dual method, unless the starting basis is warm, primal feasible and not dual feasible.
    #[default]
    Dual,
    /// The primal method.
    Primal,
}

/// The conditions that end a solve early. The default sets no limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SimplexLimits {
    /// The maximum number of iterations in this solve.
    pub max_iterations: u64,
    /// The maximum number of work units in this solve.
    pub max_work: u64,
    /// The solve may end once the dual bound reaches this objective value.
    pub cutoff: Option<f64>,
    /// Whether to prove a [bound](Simplex::dual_bound). Heuristics can save that work, since no
    /// deduction depends on their `Optimal` or `Cutoff`.
    pub needs_dual_bound: bool,
}

impl Default for SimplexLimits {
    fn default() -> Self {
        Self { max_iterations: u64::MAX, max_work: u64::MAX, cutoff: None, needs_dual_bound: true }
    }
}

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LpStatus {
    /// The basis is optimal within the tolerances. [`Simplex::dual_bound`] bounds the error.
    Optimal,
    /// There is no solution. [`Simplex::compute_farkas_multipliers`] proves it.
    Infeasible,
    /// The point is feasible, and the objective is unbounded along [`Simplex::ray`].
    Unbounded,
    /// [`Simplex::dual_bound`] has reached the cutoff.
    Cutoff,
    /// The iteration limit or the work limit was reached. Another solve continues from the same
    /// basis.
    LimitReached,
    /// The [`Stop`] ended the solve.
    Stopped(StopReason),
    /// Numerical failures prevented the solve from finishing.
    NumericalFailure,
}

/// The counters of a [`Simplex`], summed over all its solves.
#[derive(Clone, Copy, Debug, Default)]
pub struct SimplexStatistics {
    /// The number of iterations.
    pub iterations: u64,
    /// The work spent. It is the same on every run; a unit is about one step of a sparse loop.
    pub work: u64,
    /// The number of basic variables that violate their bounds. Only
    /// [`Simplex::solve_with_callback`] counts them.
    pub violation_count: usize,
}

/// Receives the counters at regular intervals of work. An error ends the solve with that status.
pub type ProgressCallback<'a> = dyn FnMut(SimplexStatistics) -> Result<(), LpStatus> + 'a;

/// The state of one call of [`Simplex::solve`].
pub(crate) struct SolveState<'a> {
    callback: &'a mut ProgressCallback<'a>,
    first_iteration: u64,
    iteration_limit: u64,
    work_limit: u64,
    next_poll_work: u64,
    round: i32,
    has_user_callback: bool,
}

impl<'a> SolveState<'a> {
    pub fn new(
        simplex: &Simplex,
        limits: &SimplexLimits,
        callback: &'a mut ProgressCallback<'a>,
    ) -> Self {
        Self {
            callback,
            first_iteration: simplex.iterations,
            iteration_limit: simplex.iterations.saturating_add(limits.max_iterations),
            work_limit: simplex.statistics().work.saturating_add(limits.max_work),
            next_poll_work: 0,
            round: 0,
            has_user_callback: false,
        }
    }

    /// Returns an error if a limit is reached or the callback ends the solve.
    pub fn check_limits(&mut self, simplex: &Simplex) -> Result<(), LpStatus> {
        let work = simplex.statistics().work;
        if simplex.iterations >= self.iteration_limit || work >= self.work_limit {
            return Err(LpStatus::LimitReached);
        }
        let excess = simplex.numerical_failure_count.saturating_sub(BASE_FAILURE_LIMIT);
        if excess * excess > simplex.iterations - self.first_iteration {
            return Err(LpStatus::NumericalFailure);
        }
        if work >= self.next_poll_work {
            self.next_poll_work = work + POLL_INTERVAL_WORK;
            let violation_count =
                if self.has_user_callback { simplex.edges.violation_count() } else { 0 };
            (self.callback)(SimplexStatistics { violation_count, ..simplex.statistics() })?;
        }
        Ok(())
    }

    pub fn perturbation(&self) -> f64 {
        PERTURBATION * PERTURBATION_DECAY.powi(self.round)
    }
}

/// Counts degenerate iterations.
#[derive(Default)]
pub(crate) struct DegeneracyCounter {
    total_count: u32,
    consecutive_count: u32,
}

impl DegeneracyCounter {
    pub fn should_perturb(&mut self, is_degenerate: bool) -> bool {
        self.total_count = self.total_count.saturating_add(u32::from(is_degenerate));
        self.consecutive_count =
            if is_degenerate { self.consecutive_count % MAX_CONSECUTIVE_DEGENERATE + 1 } else { 0 };
        is_degenerate
            && (self.total_count == INITIAL_DEGENERATE_LIMIT
                || self.consecutive_count == MAX_CONSECUTIVE_DEGENERATE)
    }
}

/// Whether the pivot values from the tableau row and the tableau column agree.
pub(crate) fn pivots_agree(from_row: f64, from_column: f64, update_count: usize) -> bool {
    let tolerance =
        if update_count == 0 { MAX_PIVOT_ERROR_AFTER_REFACTOR } else { MAX_PIVOT_ERROR };
    (from_row - from_column).abs() < tolerance * from_column.abs()
}

impl Simplex {
    /// Solves the program, starting from the current basis.
    pub fn solve(&mut self, algorithm: Algorithm, limits: &SimplexLimits, stop: &Stop) -> LpStatus {
        let callback = &mut |_| stop.check().map_err(LpStatus::Stopped);
        self.run_with_stop(stop, |simplex| {
            simplex.run_solve(algorithm, limits, SolveState::new(simplex, limits, callback))
        })
    }

    /// Runs `action`, during which `stop` can abort a long factorisation and so reset the basis.
    /// The progress callback is not called during a factorisation.
    pub fn run_with_stop<T>(&mut self, stop: &Stop, action: impl FnOnce(&mut Self) -> T) -> T {
        self.stop = Some(stop.clone());
        let result = action(self);
        self.stop = None;
        result
    }

    /// Like [`solve`](Self::solve), but `callback` receives the progress and decides when to stop.
    /// An optimal solution is recomputed, so that a network with integer data has integer flows.
    pub fn solve_with_callback(
        &mut self,
        algorithm: Algorithm,
        limits: &SimplexLimits,
        callback: &mut ProgressCallback,
    ) -> LpStatus {
        let run = SolveState { has_user_callback: true, ..SolveState::new(self, limits, callback) };
        self.run_solve(algorithm, limits, run)
    }

    fn run_solve(
        &mut self,
        algorithm: Algorithm,
        limits: &SimplexLimits,
        mut run: SolveState,
    ) -> LpStatus {
        self.certificate.clear();
        (self.numerical_failure_count, self.dual_bound.value) = (0, f64::NEG_INFINITY);
        if self.program.has_edited_costs {
            self.program.update_min_costs();
        }
        self.apply_pending_edits();
        if self.program.has_empty_bounds() {
            return LpStatus::Infeasible;
        }
        let cutoff = limits.cutoff.map_or(f64::INFINITY, |cutoff| self.scale_objective(cutoff));
        loop {
            let mut status = self.run_methods(algorithm, cutoff, &mut run);
            if status == LpStatus::Optimal && run.has_user_callback {
                self.recompute_values();
                self.recompute_if_drifted();
                if !self.point.is_feasible(MAX_UNREFINED_VIOLATION) {
                    self.refine_basic_values();
                }
            }
            if limits.needs_dual_bound {
                status = self.certify_status(status, cutoff, &mut run);
            }
            if !self.enforce_far_bounds(status) {
                return status;
            }
        }
    }

    /// Solves within the tolerances and the working bounds.
    pub(crate) fn run_methods(
        &mut self,
        algorithm: Algorithm,
        cutoff: f64,
        run: &mut SolveState,
    ) -> LpStatus {
        let status = self.alternate_methods(algorithm, cutoff, run).unwrap_or_else(|status| status);
        self.restore_program();
        status
    }

    fn alternate_methods(
        &mut self,
        algorithm: Algorithm,
        cutoff: f64,
        run: &mut SolveState,
    ) -> Result<LpStatus, LpStatus> {
        let is_cold = self.iterations == 0 && self.has_unit_basis();
        if is_cold
            && algorithm == Algorithm::Dual
            && !(self.is_primal_feasible() && self.is_dual_feasible())
        {
            self.run_dual_boxed(run)?;
        }
        match algorithm {
            Algorithm::Dual if !self.needs_dual_phase_one() => self.run_dual(run, cutoff)?,
            Algorithm::Dual if !self.is_primal_feasible() => {
                self.run_dual_phase_one(run)?;
                self.run_dual(run, f64::INFINITY)?;
            }
            Algorithm::Primal if !self.is_primal_feasible() => self.run_primal_phase_one(run)?,
            _ => {}
        }
        let mut has_ray = false;
        for round in 0..MAX_ROUNDS {
            run.round = round;
            self.restore_program();
            self.recompute_if_drifted();
            match (self.is_primal_feasible(), self.is_dual_feasible()) {
                (true, _) if has_ray => return Ok(LpStatus::Unbounded),
                (true, true) => return Ok(LpStatus::Optimal),
                _ if cutoff.is_finite() && self.estimate_scaled_bound() >= cutoff => {
                    return Ok(LpStatus::Cutoff);
                }
                (true, false) => {}
                (false, _) => {
                    self.run_dual(run, f64::INFINITY)?;
                    self.restore_program();
                }
            }
            if !has_ray && !self.is_dual_feasible() {
                match self.run_primal(run, Phase::Optimality) {
                    Err(LpStatus::Unbounded) => has_ray = true,
                    result => result?,
                }
            }
        }
        Ok(LpStatus::NumericalFailure)
    }

    fn has_unit_basis(&self) -> bool {
        self.point.basic.iter().all(|&var| var >= self.program.column_count())
    }

    pub(crate) fn is_primal_feasible(&self) -> bool {
        self.point.is_feasible(self.tolerances.primal)
    }

    fn is_dual_feasible(&self) -> bool {
        self.find_dual_infeasible(0).is_none()
    }

    /// Returns the first dual infeasible variable with an index of at least `start`.
    pub(crate) fn find_dual_infeasible(&self, start: usize) -> Option<usize> {
        self.duals.find_dual_infeasible(
            start,
            self.point.all_move_directions(),
            self.tolerances.dual,
        )
    }

    pub(crate) fn iter_dual_infeasible(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.find_dual_infeasible(0), |var| {
            self.find_dual_infeasible(var + 1)
        })
    }

    /// Removes all perturbations of bounds and costs.
    fn restore_program(&mut self) {
        self.point.restore_bounds(&self.program);
        self.duals.restore_costs(&self.program);
        self.apply_pending_edits();
    }
}
