//! Crossover: from an optimal point inside the optimal face to an optimal basis.
//!
//! The point is first made exactly complementary: each variable is either at a bound, or *interior*
//! with a reduced cost of zero. The starting basis holds as many interior variables as are
//! independent. Two kinds of *push* then remove what keeps the point from being basic:
//!
//! - a dual push brings a basic variable's reduced cost to zero;
//! - a primal push brings a nonbasic interior variable to a bound.
//!
//! A push that is blocked ends in a pivot, which also removes the violation. Neither kind changes
//! the objective. The point was only nearly optimal, so the basis may need a few simplex iterations
//! afterwards.
//!
//! Sources: Megiddo, "On finding primal- and dual-optimal bases" (1991); Bixby and Saltzman,
//! "Recovering an optimal LP basis from an interior point solution" (1994).

use orbitope_base::SparseEntry;
use orbitope_model::{BasisStatus, Bounds};

use crate::control::{ProgressCallback, SimplexLimits, SolveState, pivots_agree};
use crate::factor::PivotThresholds;
use crate::{LpStatus, Simplex, Tolerances};

/// The starting basis excludes columns that are even nearly dependent.
const STARTING_THRESHOLDS: PivotThresholds =
    PivotThresholds { relative: 0.3, absolute: 1e-3, allows_inverse: false };
/// The minimum pivot of a push. The error of ignoring smaller entries is cheaper to repair than an
/// ill-conditioned basis.
const MIN_PIVOT: f64 = 1e-5;
/// The work for each entry of a tableau row.
const ROW_ENTRY_WORK: u64 = 4;

impl Simplex {
    /// Replaces the basis by one that is optimal, or nearly so, given nearly optimal `values` of
    /// the variables and `duals` of the rows. Call [`solve`](Self::solve) next.
    pub fn run_crossover(
        &mut self,
        values: &[f64],
        duals: &[f64],
        limits: &SimplexLimits,
        callback: &mut ProgressCallback,
    ) -> Result<(), LpStatus> {
        let mut run = SolveState::new(self, limits, callback);
        self.numerical_failure_count = 0;
        let tolerances = self.tolerances;
        self.tolerances = Tolerances { pivot: MIN_PIVOT, ..tolerances };
        let (values, reduced_costs) = self.compute_complementary_point(values, duals);
        let active_bounds = values.iter().zip(&reduced_costs).filter(|(_, cost)| **cost != 0.0);
        self.keep_bounds_within(active_bounds.map(|(bound, _)| bound.abs()).fold(0.0, f64::max));
        self.load_starting_basis(&values, reduced_costs);
        let result = self.push_duals(&mut run).and_then(|()| self.push_values(&mut run));
        self.tolerances = tolerances;
        self.discard_factors();
        self.apply_pending_edits();
        result
    }

    /// Scaled values and reduced costs of all variables, made complementary: the smaller of each
    /// pair is zero.
    fn compute_complementary_point(&self, values: &[f64], duals: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let program = &self.program;
        let mut values: Vec<_> =
            values.iter().zip(&program.units).map(|(value, unit)| value / unit).collect();
        let mut reduced_costs = program.costs.clone();
        for (row, (entries, dual)) in program.rows.iter().zip(duals).enumerate() {
            let logical = program.column_count() + row;
            let dual = dual * program.units[logical] * program.cost_factor;
            values.push(entries.iter().map(|entry| entry.value * values[entry.index()]).sum());
            entries.iter().for_each(|entry| reduced_costs[entry.index()] -= dual * entry.value);
            reduced_costs[logical] = dual;
        }
        for ((value, reduced_cost), bounds) in
            values.iter_mut().zip(&mut reduced_costs).zip(&program.bounds)
        {
            let active_bound = if *reduced_cost > 0.0 { bounds.lower } else { bounds.upper };
            *value = value.max(bounds.lower).min(bounds.upper);
            if (*value - active_bound).abs() <= reduced_cost.abs() {
                *value = active_bound;
            } else {
                *reduced_cost = 0.0;
            }
        }
        (values, reduced_costs)
    }

    fn load_starting_basis(&mut self, values: &[f64], reduced_costs: Vec<f64>) {
        self.discard_factors();
        for (var, (&value, bounds)) in values.iter().zip(&self.program.bounds).enumerate() {
            self.point.statuses[var] = match value {
                _ if reduced_costs[var] == 0.0 && bounds.lower < bounds.upper => BasisStatus::Basic,
                _ if value == bounds.lower => BasisStatus::AtLower,
                _ => BasisStatus::AtUpper,
            };
        }
        self.point.rebuild(&self.program);
        self.edges.load_weights(&self.point.basic);
        self.duals.load_values(reduced_costs);
        self.factor_with_repairs(STARTING_THRESHOLDS);
        self.point.load_values(values);
        self.row.sync_with_basis(&self.program, &self.point);
    }

    fn push_duals(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        for var in self.point.basic.clone() {
            if self.duals.values()[var] != 0.0 {
                self.prepare_push(run)?;
                self.push_dual(var);
            }
        }
        Ok(())
    }

    fn push_values(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        for var in 0..self.program.variable_count() {
            if self.point.is_superbasic(var) {
                self.prepare_push(run)?;
                self.push_value(var);
            }
        }
        Ok(())
    }

    /// The point is not basic, so it cannot be recomputed from new factors, and is copied instead.
    fn prepare_push(&mut self, run: &mut SolveState) -> Result<(), LpStatus> {
        if self.needs_refactoring() {
            let values: Vec<_> =
                (0..self.program.variable_count()).map(|var| self.point.value(var)).collect();
            if self.factor_with_repairs(self.thresholds) {
                self.point.load_values(&values);
                self.row.sync_with_basis(&self.program, &self.point);
            }
        }
        run.check_limits(self)
    }

    fn push_dual(&mut self, var: usize) {
        let Some(position) = self.point.position(var) else { return };
        let full_step = self.duals.values()[var];
        self.row.compute_multipliers(position, &mut self.factor);
        self.work += self.row.compute_entries(&self.program, &self.point)
            + ROW_ENTRY_WORK * self.row.entries().len() as u64;
        // With a negligible violation, the ratio test flips nothing.
        let excess = f64::MIN_POSITIVE.copysign(full_step);
        let Self { ratio_test, row, point, duals, tolerances, .. } = self;
        let blocker =
            ratio_test.choose_entering(row.entries(), excess, point, duals.values(), tolerances);
        let step_fraction =
            |entry: SparseEntry| duals.values()[entry.index()] / entry.value / full_step;
        let blocker = blocker.filter(|&entry| step_fraction(entry) < 1.0);
        let step = full_step * blocker.map_or(1.0, step_fraction).max(0.0);
        duals.apply_step(row.entries(), step);
        duals.set(var, full_step - step);

        let Some(entering) = blocker else { return };
        self.factor.solve_column(&self.program.columns[entering.index()], &mut self.column);
        let pivot = self
            .column
            .iter()
            .find(|entry| entry.index() == position)
            .map_or(0.0, |entry| entry.value);
        if pivots_agree(entering.value, pivot, 0) {
            let status = self.point.find_nearest_bound(var, self.point.value(var));
            self.change_basis(position, entering.index(), pivot, 0.0, status);
            self.iterations += 1;
        }
    }

    fn push_value(&mut self, var: usize) {
        let value = self.point.value(var);
        let status = self.point.find_nearest_bound(var, value);
        let target = match (status, self.point.bounds(var)) {
            (_, Bounds::FREE) => 0.0,
            (BasisStatus::AtUpper, bounds) => bounds.upper,
            (_, bounds) => bounds.lower,
        };
        let direction = (target - value).signum();
        match self.choose_blocker(var, direction, (target - value).abs()) {
            Some(blocker) => {
                let step = direction * blocker.distance.max(0.0);
                self.point.apply_step(&self.column, step);
                self.row.compute_multipliers(blocker.position, &mut self.factor);
                self.change_basis(blocker.position, var, blocker.pivot, step, blocker.bound_status);
                self.iterations += 1;
            }
            None => {
                let step = self.point.set_status(var, status);
                self.point.apply_step(&self.column, step);
            }
        }
    }
}
