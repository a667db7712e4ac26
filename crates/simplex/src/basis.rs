//! Keeps the factorisation, the values and the reduced costs consistent with the basis.

use orbitope_base::SparseEntry;
use orbitope_model::BasisStatus;

use crate::Simplex;
use crate::factor::{PivotThresholds, RankDeficiency};

/// The thresholds that a simplex starts with.
pub(crate) const INITIAL_THRESHOLDS: PivotThresholds =
    PivotThresholds { relative: 0.1, absolute: 1e-10, allows_inverse: true };
/// A failure within `EARLY_FAILURE_UPDATES` updates makes the pivot thresholds stricter.
const EARLY_FAILURE_UPDATES: usize = 5;
const MAX_RELATIVE_THRESHOLD: f64 = 0.8;
/// The relative residual above which an updated factorisation is rebuilt.
const RESIDUAL_LIMIT: f64 = 1e-9;
/// Values are recomputed once `drift` reaches `MAX_DRIFT_FRACTION` of the tolerance, and at the
/// latest after `MAX_UNCHECKED_CHANGES` changes.
const MAX_DRIFT_FRACTION: f64 = 1e-4;
const MAX_UNCHECKED_CHANGES: f64 = 64.0;
/// The work that accompanies a refactorisation, in passes over the program.
const PASSES_PER_REBUILD: u64 = 3;
/// The work of an iteration that is independent of the sizes of its vectors.
const ITERATION_WORK: u64 = 200;

impl Simplex {
    /// Applies the edits made since the last solve.
    pub(crate) fn apply_pending_edits(&mut self) {
        if !self.is_factored {
            self.point.rebuild(&self.program);
            self.duals.reset(&self.program);
            self.edges.load_weights(&self.point.basic);
            self.refactor();
        }
        self.apply_pending_moves();
        if self.duals.is_stale() {
            self.recompute_duals();
        }
    }

    /// Applies the moves of nonbasic variables to the basic ones.
    pub(crate) fn apply_pending_moves(&mut self) {
        if let Some(size) = self.point.apply_pending_moves(&self.program, &mut self.factor) {
            self.add_drift(f64::EPSILON * size);
        }
    }

    /// Records a change to the values or reduced costs with an estimated `error`.
    pub(crate) fn add_drift(&mut self, error: f64) {
        self.drift += error + self.max_drift() / MAX_UNCHECKED_CHANGES;
    }

    fn max_drift(&self) -> f64 {
        MAX_DRIFT_FRACTION * self.tolerances.primal.min(self.tolerances.dual)
    }

    /// Discards the factorisation, before an edit that renumbers or replaces basic variables.
    pub(crate) fn discard_factors(&mut self) {
        if std::mem::take(&mut self.is_factored) {
            self.edges.save_weights(&self.point.basic);
        }
    }

    pub(crate) fn needs_refactoring(&self) -> bool {
        self.factor.should_refactor(PASSES_PER_REBUILD * self.program.pass_work())
    }

    /// Refactors the basis, and recomputes the values and reduced costs.
    pub(crate) fn refactor(&mut self) {
        self.factor_with_repairs(self.thresholds);
        self.recompute_values();
        self.recompute_duals();
    }

    /// Factors the basis, and repairs it if it is singular. Returns whether it was repaired.
    pub(crate) fn factor_with_repairs(&mut self, mut thresholds: PivotThresholds) -> bool {
        let (row_count, mut is_repaired) = (self.program.row_count(), false);
        while let Err(deficiency) = self.factor.build(
            &self.program.columns,
            &self.point.basic,
            row_count,
            thresholds,
            self.stop.as_ref(),
        ) {
            self.repair_basis(&deficiency);
            self.numerical_failure_count += 1;
            (thresholds, is_repaired) = (self.thresholds, true);
        }
        self.is_factored = true;
        is_repaired
    }

    /// Refactors if updates or the dense inverse may have caused a failure. Returns whether it did.
    pub(crate) fn refactor_after_failure(&mut self) -> bool {
        let update_count = self.factor.update_count();
        let was_inverted = self.factor.is_inverted();
        if was_inverted {
            self.thresholds.allows_inverse = update_count >= EARLY_FAILURE_UPDATES;
        } else if (1..EARLY_FAILURE_UPDATES).contains(&update_count) {
            self.thresholds.relative = (2.0 * self.thresholds.relative).min(MAX_RELATIVE_THRESHOLD);
        }
        if update_count > 0 || was_inverted {
            self.numerical_failure_count += 1;
            self.refactor();
        }
        update_count > 0 || was_inverted
    }

    fn repair_basis(&mut self, deficiency: &RankDeficiency) {
        self.edges.save_weights(&self.point.basic);
        for &position in &deficiency.dependent_positions {
            let var = self.point.basic[position];
            self.point.set_status(var, self.point.find_nearest_bound(var, self.point.value(var)));
        }
        for row in &deficiency.uncovered_rows {
            self.point.set_status(self.program.column_count() + row, BasisStatus::Basic);
        }
        self.point.renumber_basic_variables();
        self.edges.load_weights(&self.point.basic);
    }

    pub(crate) fn recompute_values(&mut self) {
        self.point.basic_values.iter_mut().for_each(|basic| basic.value = 0.0);
        self.refine_values();
        self.drift = f64::INFINITY;
    }

    fn refine_values(&mut self) -> f64 {
        self.work += self.program.pass_work();
        self.point.refine_values(&self.program, &mut self.factor)
    }

    pub(crate) fn recompute_duals(&mut self) -> f64 {
        self.work += self.program.pass_work();
        self.duals.recompute_values_from_basis(&self.program, &self.point.basic, &mut self.factor)
    }

    /// Recomputes the updated values and reduced costs before they determine the status. That costs
    /// as much as several iterations, so it is skipped while `drift` is small.
    pub(crate) fn recompute_if_drifted(&mut self) {
        if self.drift >= self.max_drift() {
            let residual = self.refine_values().max(self.recompute_duals());
            if residual > RESIDUAL_LIMIT && self.refactor_after_failure() {
                self.refine_values();
            }
            self.drift = 0.0;
        }
    }

    /// Completes a pivot: `entering` moves by `step` and takes `position`, whose variable leaves
    /// for `bound_status`. The other basic values must have moved already, and the tableau row and
    /// the last forward solve must be this pivot's. `entering` is an entry of the one, `pivot` of
    /// the other.
    pub(crate) fn apply_pivot(
        &mut self,
        position: usize,
        entering: SparseEntry,
        pivot: f64,
        step: f64,
        bound_status: BasisStatus,
    ) {
        let leaving = self.point.basic[position];
        let dual_step = self.duals.apply_pivot(self.row.entries(), entering, leaving);
        let error = f64::EPSILON + (entering.value - pivot).abs();
        self.add_drift(error * (1.0 + step.abs() + dual_step.abs()) / pivot.abs().min(1.0));
        self.change_basis(position, entering.index(), pivot, step, bound_status);
        self.iterations += 1;
    }

    /// The part of [`apply_pivot`](Self::apply_pivot) that does not update the reduced costs.
    pub(crate) fn change_basis(
        &mut self,
        position: usize,
        entering: usize,
        pivot: f64,
        step: f64,
        bound_status: BasisStatus,
    ) {
        let leaving = self.point.basic[position];
        self.point.apply_pivot(position, entering, step, bound_status);
        self.row.apply_pivot(&self.program, &self.point, entering, leaving);
        self.edges.set_weight(position, self.edges.weight(position) / (pivot * pivot));
        self.factor.update(position, &self.program.columns[entering], pivot);
        self.work += ITERATION_WORK;
    }
}
