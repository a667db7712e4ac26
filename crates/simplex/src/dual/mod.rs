//! The dual simplex method.
//!
//! The method maintains dual feasibility. In each iteration, one basic variable that violates a
//! bound leaves the basis at that bound. The objective increases until the basis is primal
//! feasible.
//!
//! Source: Koberstein, "The dual simplex method, techniques for a fast and stable implementation"
//! (2005).

mod feasibility;
mod pricing;
mod ratio_test;

use orbitope_base::SparseEntry;
use orbitope_model::BasisStatus;

use crate::control::{DegeneracyCounter, SolveState, pivots_agree};
use crate::{LpStatus, Simplex};
pub(crate) use pricing::SteepestEdge;
pub(crate) use ratio_test::RatioTest;

/// The work for each entry of the pivot row and of the pivot column.
const ROW_ENTRY_WORK: u64 = 4;
const COLUMN_ENTRY_WORK: u64 = 6;

/// The data for updating one position of the basis in a pivot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PositionUpdate {
    position: usize,
    /// The entry of the entering variable's tableau column.
    entry: f64,
    /// The inner product of this row of `B⁻¹` with the pivot's.
    inner_product: f64,
    /// The decrease of the basic value that the bound flips cause.
    flip_decrease: f64,
}

/// The basic variable that is to leave.
#[derive(Clone, Copy)]
struct LeavingVariable {
    position: usize,
    bound_status: BasisStatus,
    /// Its value minus the bound that it violates.
    excess: f64,
}

impl Simplex {
    /// Iterates until no basic variable violates its working bounds, or the scaled objective
    /// reaches `target`.
    pub(crate) fn run_dual(&mut self, run: &mut SolveState, target: f64) -> Result<(), LpStatus> {
        let mut degeneracy = DegeneracyCounter::default();
        self.resume_dual();
        let mut objective =
            if target.is_finite() { self.point.objective(self.duals.costs()) } else { 0.0 };
        while objective < target {
            run.check_limits(self)?;
            if self.needs_refactoring() {
                self.refactor();
                self.resume_dual();
            }
            let Some(leaving) = self.choose_leaving() else { break };
            let Some(entering) = self.choose_entering(leaving) else {
                if self.certify_infeasibility(leaving.position, leaving.excess) {
                    return Err(LpStatus::Infeasible);
                }
                self.recover_dual(leaving);
                continue;
            };
            let is_degenerate = self.duals.values()[entering.index()].abs() <= self.tolerances.dual;
            match self.pivot_dual(leaving, entering) {
                Some(gain) => objective += gain,
                None => self.recover_dual(leaving),
            }
            if degeneracy.should_perturb(is_degenerate) {
                self.perturb_costs(run.perturbation());
            }
        }
        Ok(())
    }

    fn resume_dual(&mut self) {
        self.force_dual_feasibility();
        self.row.sync_with_basis(&self.program, &self.point);
        self.edges.score_all(&self.point.basic_values, self.tolerances.primal);
    }

    /// Chooses the leaving variable, and computes its row of the tableau.
    fn choose_leaving(&mut self) -> Option<LeavingVariable> {
        loop {
            self.work += self.edges.search_work();
            let position = self.edges.select_best()?;
            let basic = self.point.basic_values[position];
            self.row.compute_multipliers(position, &mut self.factor);
            if self.edges.recompute_weight(position, self.row.multipliers()) {
                self.work += self.row.compute_entries(&self.program, &self.point);
                let (bound_status, bound) = if basic.value < basic.bounds.lower {
                    (BasisStatus::AtLower, basic.bounds.lower)
                } else {
                    (BasisStatus::AtUpper, basic.bounds.upper)
                };
                return Some(LeavingVariable {
                    position,
                    bound_status,
                    excess: basic.value - bound,
                });
            }
            self.edges.update_score(position, &basic);
        }
    }

    fn choose_entering(&mut self, leaving: LeavingVariable) -> Option<SparseEntry> {
        let Self { ratio_test, row, point, duals, tolerances, work, .. } = self;
        *work += ROW_ENTRY_WORK * row.entries().len() as u64;
        ratio_test.choose_entering(row.entries(), leaving.excess, point, duals.values(), tolerances)
    }

    /// Performs the pivot and returns the objective increase, or `None` if the pivot is inaccurate.
    fn pivot_dual(&mut self, leaving: LeavingVariable, entering: SparseEntry) -> Option<f64> {
        let var = entering.index();
        let flip_count = self.ratio_test.flipped_variables().len();
        let pivot = match flip_count {
            0 => self.compute_position_updates::<2>(leaving.position, var),
            _ => self.compute_position_updates::<3>(leaving.position, var),
        };
        if !pivots_agree(entering.value, pivot.entry, self.factor.update_count()) {
            return None;
        }
        let mut gain = 0.0;
        for flipped in self.ratio_test.flipped_variables() {
            let opposite_status = self.point.statuses[flipped].negated();
            gain += self.duals.values()[flipped] * self.point.set_status(flipped, opposite_status);
        }
        // The tolerance in the ratio test admits a reduced cost of the wrong sign. Pivoting on that
        // would step backwards, so it is made zero.
        let reduced_cost = self.duals.values()[var];
        if reduced_cost * entering.value * leaving.excess < 0.0 {
            self.duals.shift_cost(var, -reduced_cost);
        }
        let step = (leaving.excess - pivot.flip_decrease) / pivot.entry;
        gain += self.duals.values()[var] * step;

        self.drift += f64::EPSILON * pivot.flip_decrease.abs();
        self.apply_position_updates(pivot, step);
        self.apply_pivot(leaving.position, entering, pivot.entry, step, leaving.bound_status);
        self.edges.update_score(leaving.position, &self.point.basic_values[leaving.position]);
        Some(gain)
    }

    /// Performs the iteration's two or three forward solves together. Returns the update at
    /// `pivot_position`.
    fn compute_position_updates<const LANES: usize>(
        &mut self,
        pivot_position: usize,
        entering: usize,
    ) -> PositionUpdate {
        let Self { factor, program, point, position_updates, .. } = self;
        let mut forward = factor.begin_forward_solve::<LANES>();
        forward.add(0, &program.columns[entering], 1.0);
        forward.add(1, self.row.multipliers(), 1.0);
        for var in self.ratio_test.flipped_variables() {
            let sign = if point.statuses[var] == BasisStatus::AtLower { 1.0 } else { -1.0 };
            forward.add(2, &program.columns[var], sign * point.range(var));
        }
        let mut pivot = PositionUpdate::default();
        position_updates.clear();
        forward.solve(|position, lanes| {
            let flip_decrease = lanes.get(2).copied().unwrap_or(0.0);
            let update = PositionUpdate {
                position,
                entry: lanes[0],
                inner_product: lanes[1],
                flip_decrease,
            };
            if position == pivot_position {
                pivot = update;
            } else {
                position_updates.push(update);
            }
        });
        pivot
    }

    /// Updates the other basic variables' values, weights and scores.
    fn apply_position_updates(&mut self, pivot: PositionUpdate, step: f64) {
        let (weight, inverse) = (self.edges.weight(pivot.position), pivot.entry.recip());
        for update in &self.position_updates {
            let basic = &mut self.point.basic_values[update.position];
            basic.value -= update.flip_decrease + step * update.entry;
            self.edges.update_weight(
                update.position,
                update.entry * inverse,
                weight,
                update.inner_product,
            );
            self.edges.update_score(update.position, basic);
        }
        self.work += COLUMN_ENTRY_WORK * self.position_updates.len() as u64;
    }

    /// After a failed iteration, refactors or else rejects the chosen variable.
    fn recover_dual(&mut self, leaving: LeavingVariable) {
        if self.refactor_after_failure() {
            self.resume_dual();
        } else {
            self.edges.reject_candidate(leaving.position);
        }
    }
}
