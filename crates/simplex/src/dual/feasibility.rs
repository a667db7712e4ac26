//! Dual phase 1, cost shifting and cost perturbation.
//!
//! A variable with two bounds is made dual feasible by a bound flip. For the other variables, phase
//! 1 solves the same program with every right-hand side zero and every variable in a small box. Its
//! optimum minimises the sum of the dual infeasibilities. Remaining infeasibilities, and those from
//! later roundoff error, are removed by cost shifting and finally corrected by the primal method at
//! the end.
//!
//! Source: Koberstein and Suhl, "Progress in the dual simplex method for large scale LP problems:
//! practical dual phase 1 algorithms" (2007).

use orbitope_model::{BasisStatus, Bounds};

use crate::control::SolveState;
use crate::implied_bounds::compute_implied_bounds;
use crate::{LpStatus, Simplex};

/// The bound of a free variable in phase 1. It is large, so that such variables become basic early.
const FREE_VARIABLE_BOUND: f64 = 1000.0;

impl Simplex {
    /// Whether some variable that cannot flip has a reduced cost of the wrong sign.
    pub(crate) fn needs_dual_phase_one(&self) -> bool {
        self.iter_dual_infeasible().any(|var| self.point.range(var).is_infinite())
    }

    /// Solves with implied bounds in place of missing ones, so the caller must confirm the result.
    pub(crate) fn run_dual_boxed(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        let completed = compute_implied_bounds(&self.program, self.point.all_bounds());
        for (var, bounds) in completed.into_iter().enumerate() {
            self.point.modify_bounds(var, bounds);
        }
        self.apply_pending_moves();
        let result =
            if self.needs_dual_phase_one() { self.run_dual_phase_one(run) } else { Ok(()) };
        let result = result.and_then(|()| self.run_dual(run, f64::INFINITY));
        self.point.restore_bounds(&self.program);
        self.apply_pending_moves();
        // A proof of infeasibility may depend on an implied bound, so it is repeated without them.
        if result == Err(LpStatus::Infeasible) { self.run_dual(run, f64::INFINITY) } else { result }
    }

    pub(crate) fn run_dual_phase_one(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        let saved: Vec<_> =
            (0..self.program.variable_count()).map(|var| self.point.bounds(var)).collect();
        for (var, bounds) in saved.iter().enumerate() {
            let (lower, upper) = match (bounds.lower.is_finite(), bounds.upper.is_finite()) {
                (true, true) => (0.0, 0.0),
                (true, false) => (0.0, 1.0),
                (false, true) => (-1.0, 0.0),
                (false, false) => (-FREE_VARIABLE_BOUND, FREE_VARIABLE_BOUND),
            };
            self.point.modify_bounds(var, Bounds::new(lower, upper));
        }
        self.recompute_values();
        let result = self.run_dual(run, f64::INFINITY);
        saved
            .into_iter()
            .enumerate()
            .for_each(|(var, bounds)| self.point.modify_bounds(var, bounds));
        self.recompute_values();
        self.recompute_duals();
        // Zero solves the boxed program, so it can seem infeasible only through rounding.
        if result == Err(LpStatus::Infeasible) { Ok(()) } else { result }
    }

    /// Flips each variable whose reduced cost has the wrong sign or, if it cannot, shifts its cost.
    pub(super) fn force_dual_feasibility(&mut self) {
        let tolerance = self.tolerances.dual;
        let mut start = 0;
        while let Some(var) = self.find_dual_infeasible(start) {
            let reduced_cost = self.duals.values()[var];
            start = var + 1;
            if self.point.range(var).is_finite() {
                self.point.queue_status_change(var, self.point.statuses[var].negated());
            } else {
                let margin = self.feasible_sign(var) * tolerance * (1.0 + self.rng.f64());
                self.duals.shift_cost(var, margin - reduced_cost);
            }
        }
        self.apply_pending_moves();
        self.work += self.program.variable_count() as u64;
    }

    /// Moves every reduced cost away from zero by a random amount, which breaks the ties that
    /// make the method stall.
    pub(super) fn perturb_costs(&mut self, size: f64) {
        for var in 0..self.program.variable_count() {
            if self.point.all_move_directions()[var].any() {
                let sign = self.feasible_sign(var);
                let amount = size * (1.0 + self.program.costs[var].abs()) * (1.0 + self.rng.f64());
                self.duals.shift_cost(var, sign * amount);
            }
        }
        self.work += 4 * self.program.variable_count() as u64;
    }

    /// The sign that a variable's reduced cost may have.
    fn feasible_sign(&self, var: usize) -> f64 {
        match self.point.statuses[var] {
            BasisStatus::AtLower => 1.0,
            BasisStatus::AtUpper => -1.0,
            BasisStatus::Basic | BasisStatus::Free => 0.0,
        }
    }
}
