//! The primal simplex method.
//!
//! The method maintains primal feasibility. In each iteration, one dual infeasible variable moves
//! until some variable reaches a bound. The objective decreases until the basis is dual feasible.
//!
//! In phase 1, each variable that violates a bound is restricted to the infeasible side of it, and
//! its violation is its cost. When it reaches the bound, its original bounds are restored.
//! Violations from later roundoff error are removed by bound shifting, and finally corrected by the
//! dual method.
//!
//! Source: Maros, "Computational techniques of the simplex method" (2003), chapter 9.

mod pricing;
mod ratio_test;

use orbitope_base::SparseEntry;
use orbitope_model::{BasisStatus, Bounds};

use crate::control::{DegeneracyCounter, SolveState, pivots_agree};
use crate::point::BasicValue;
use crate::{LpStatus, Simplex};
pub(crate) use pricing::Devex;
pub(crate) use ratio_test::{Blocker, find_blocker};

/// The work for each entry of the pivot row and of the pivot column.
const ROW_ENTRY_WORK: u64 = 6;
const COLUMN_ENTRY_WORK: u64 = 6;

/// The objective that the working costs represent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Feasibility,
    Optimality,
}

impl Simplex {
    pub(crate) fn run_primal_phase_one(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        let Self { point, duals, tolerances, .. } = self;
        duals.replace_costs((0..self.program.variable_count()).map(|var| {
            let (value, Bounds { lower, upper }) = (point.value(var), point.bounds(var));
            if value < lower - tolerances.primal {
                point.modify_bounds(var, Bounds::at_most(lower));
                -1.0
            } else if value > upper + tolerances.primal {
                point.modify_bounds(var, Bounds::at_least(upper));
                1.0
            } else {
                0.0
            }
        }));
        self.recompute_duals();
        self.run_primal(run, Phase::Feasibility)
    }

    /// Iterates until the basis is dual feasible. Fails with [`LpStatus::Unbounded`] on finding a
    /// ray, whether or not the point is within its true bounds.
    pub(crate) fn run_primal(
        &mut self,
        run: &mut SolveState,
        phase: Phase,
    ) -> Result<(), LpStatus> {
        let mut degeneracy = DegeneracyCounter::default();
        self.devex.reset(&self.point);
        self.resume_primal();
        while let Some(var) = self.devex.select_best() {
            run.check_limits(self)?;
            if self.needs_refactoring() {
                self.refactor();
                self.resume_primal();
                continue;
            }
            let direction = -self.duals.values()[var].signum();
            let max_step = self.point.range(var);
            match self.choose_blocker(var, direction, max_step) {
                Some(blocker) => {
                    self.pivot_primal(var, direction, blocker, phase);
                    let progress = blocker.distance * blocker.pivot.abs();
                    if degeneracy.should_perturb(progress <= self.tolerances.primal) {
                        self.perturb_bounds(run.perturbation());
                    }
                }
                None if max_step.is_finite() => self.flip_bound(var),
                None if phase == Phase::Optimality && self.factor.update_count() == 0 => {
                    self.record_ray(var, direction);
                    return Err(LpStatus::Unbounded);
                }
                None => self.recover_primal(var),
            }
            self.work += self.devex.search_work();
        }
        Ok(())
    }

    /// Computes a variable's tableau column, and finds what blocks it from moving `max_step`.
    pub(crate) fn choose_blocker(
        &mut self,
        var: usize,
        direction: f64,
        max_step: f64,
    ) -> Option<Blocker> {
        self.factor.solve_column(&self.program.columns[var], &mut self.column);
        self.work += COLUMN_ENTRY_WORK * self.column.len() as u64;
        find_blocker(&self.column, direction, max_step, &self.point.basic_values, &self.tolerances)
    }

    fn resume_primal(&mut self) {
        for position in 0..self.point.basic.len() {
            if self.point.basic_values[position].violation() > self.tolerances.primal {
                let margin = self.tolerances.primal * (1.0 + self.rng.f64());
                self.shift_violated_bound(position, margin);
            }
        }
        self.row.sync_with_basis(&self.program, &self.point);
        self.devex.score_all(&self.point, self.duals.values(), self.tolerances.dual);
        self.work += 2 * self.program.variable_count() as u64;
    }

    fn flip_bound(&mut self, var: usize) {
        let step = self.point.set_status(var, self.point.statuses[var].negated());
        self.point.apply_step(&self.column, step);
        self.add_drift(f64::EPSILON * step.abs());
        self.devex.reject_candidate(var);
        self.iterations += 1;
    }

    fn pivot_primal(&mut self, var: usize, direction: f64, blocker: Blocker, phase: Phase) {
        let Blocker { position, bound_status, pivot, distance } = blocker;
        self.row.compute_multipliers(position, &mut self.factor);
        self.work += self.row.compute_entries(&self.program, &self.point)
            + ROW_ENTRY_WORK * self.row.entries().len() as u64;
        let entering = SparseEntry::new(var, self.row.entry(var));
        if !pivots_agree(entering.value, pivot, self.factor.update_count()) {
            return self.recover_primal(var);
        }
        if distance < 0.0 {
            self.shift_violated_bound(position, 0.0);
        }
        let (leaving, step) = (self.point.basic[position], direction * distance.max(0.0));
        let is_accurate = self.devex.update_weights(
            entering,
            leaving,
            self.row.entries(),
            &self.column,
            &self.point,
        );
        self.point.apply_step(&self.column, step);
        self.edges.recompute_weight(position, self.row.multipliers());
        self.apply_pivot(position, entering, pivot, step, bound_status);

        if phase == Phase::Feasibility && self.duals.cost(leaving) != 0.0 {
            self.restore_original_bounds(leaving, bound_status.negated());
        }
        if is_accurate {
            self.devex.update_score(leaving, &self.point, self.duals.values());
            for entry in self.row.entries() {
                self.devex.update_score(entry.index(), &self.point, self.duals.values());
            }
        } else {
            self.devex.reset(&self.point);
            self.resume_primal();
        }
    }

    /// Restores the original bounds and the zero cost of a variable that phase 1 has made feasible.
    fn restore_original_bounds(&mut self, var: usize, bound_status: BasisStatus) {
        self.point.set_bounds(var, self.program.bounds[var]);
        self.point.queue_status_change(var, bound_status);
        self.apply_pending_moves();
        self.duals.shift_cost(var, -self.duals.cost(var));
    }

    /// Moves the bound that a basic variable violates to `margin` beyond its value.
    fn shift_violated_bound(&mut self, position: usize, margin: f64) {
        let BasicValue { value, mut bounds } = self.point.basic_values[position];
        if value < bounds.lower {
            bounds.lower = value - margin;
        } else {
            bounds.upper = value + margin;
        }
        self.point.modify_bounds(self.point.basic[position], bounds);
    }

    /// Widens the bounds of the basic variables by random amounts, which breaks the ties that make
    /// the method stall.
    fn perturb_bounds(&mut self, size: f64) {
        for position in 0..self.point.basic.len() {
            let Bounds { lower, upper } = self.point.basic_values[position].bounds;
            let mut amount = |bound: f64| size * (1.0 + bound.abs()) * (1.0 + self.rng.f64());
            if lower < upper {
                let widened = Bounds::new(lower - amount(lower), upper + amount(upper));
                self.point.modify_bounds(self.point.basic[position], widened);
            }
        }
        self.work += 4 * self.point.basic.len() as u64;
    }

    fn record_ray(&mut self, var: usize, direction: f64) {
        let moved = |entry: &SparseEntry| {
            SparseEntry::new(self.point.basic[entry.index()], -direction * entry.value)
        };
        self.certificate.clear();
        self.certificate
            .extend(self.column.iter().map(moved).chain([SparseEntry::new(var, direction)]));
    }

    /// After a failed iteration, refactors or else rejects the chosen variable.
    fn recover_primal(&mut self, var: usize) {
        if self.refactor_after_failure() {
            self.resume_primal();
        } else {
            self.devex.reject_candidate(var);
        }
    }
}
