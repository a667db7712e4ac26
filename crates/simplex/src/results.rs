//! Reading the current basic solution, in the problem's own units and sense.
//!
//! What these methods return is meaningful after a solve, until the next edit.

use orbitope_base::{Idx, IndexVec, TrackedSum, snap_to_decimal};
use orbitope_model::{BasicSolution, Basis, Bounds, Col, Row};

use crate::tolerances::NEGLIGIBLE;
use crate::{Simplex, SimplexStatistics};

/// The terms that a value was computed from are assumed to exceed it by this factor.
const TYPICAL_CANCELLATION: f64 = 4.0;

impl Simplex {
    /// A variable's value.
    pub fn value(&self, col: Col) -> f64 {
        self.get_unscaled_value(col.index())
    }

    /// A row's activity.
    pub fn activity(&self, row: Row) -> f64 {
        self.get_unscaled_value(self.program.logical(row))
    }

    /// A variable's reduced cost.
    pub fn reduced_cost(&self, col: Col) -> f64 {
        self.get_unscaled_reduced_cost(col.index())
    }

    /// A row's dual.
    pub fn dual(&self, row: Row) -> f64 {
        self.get_unscaled_reduced_cost(self.program.logical(row))
    }

    /// The objective value of the current point.
    pub fn objective(&self) -> f64 {
        self.unscale_objective(self.point.objective(&self.program.costs))
    }

    /// A dual bound on the objective that is valid whatever the rounding errors and tolerances.
    /// It is infinite unless the last solve proved one and ended as `Optimal` or `Cutoff`.
    pub fn dual_bound(&self) -> f64 {
        self.unscale_objective(self.dual_bound.value)
    }

    /// Returns the reduced cost that belongs to [`dual_bound`](Self::dual_bound), rounded towards zero:
    /// moving the variable from the bound that its sign selects worsens that bound at this rate or
    /// more.
    pub fn get_safe_reduced_cost(&self, col: Col) -> f64 {
        let sum = self.dual_bound.reduced_costs[col.index()];
        let size = sum.value.abs() - TrackedSum::MAX_CANCELLED_RATIO * sum.magnitude;
        let Bounds { lower, upper } = self.point.bounds(col.index());
        if size <= 0.0 || if sum.value > 0.0 { lower } else { upper }.is_infinite() {
            return 0.0;
        }
        size.copysign(sum.value) / (self.program.units[col.index()] * self.program.cost_factor)
    }

    /// The current basis.
    pub fn basis(&self) -> Basis {
        let (cols, rows) = self.point.statuses.split_at(self.program.column_count());
        Basis { cols: cols.to_vec().into(), rows: rows.to_vec().into() }
    }

    /// The full basic solution.
    pub fn extract_basic_solution(&self) -> BasicSolution {
        let cols = || (0..self.program.column_count()).map(Col::new);
        let rows = (0..self.program.row_count()).map(Row::new);
        // A value of 8 should not be reported as 7.999999999999999.
        let remove_roundoff =
            |value: f64| snap_to_decimal(value, TYPICAL_CANCELLATION * value.abs());
        BasicSolution {
            values: cols().map(|col| remove_roundoff(self.value(col))).collect(),
            duals: rows.map(|row| remove_roundoff(self.dual(row))).collect(),
            reduced_costs: cols().map(|col| self.reduced_cost(col)).collect(),
            basis: self.basis(),
        }
    }

    /// After [`Infeasible`](crate::LpStatus::Infeasible): multipliers `y` such that the rows' bounds
    /// hold `yᵀ·A·x` above its maximum over the variables' bounds. They are all zero if some
    /// variable or row has crossed bounds.
    pub fn compute_farkas_multipliers(&self) -> IndexVec<Row, f64> {
        let row_units = &self.program.units[self.program.column_count()..];
        let mut multipliers = vec![0.0; row_units.len()];
        for entry in &self.certificate {
            multipliers[entry.index()] = entry.value / row_units[entry.index()];
        }
        multipliers.into()
    }

    /// After [`Unbounded`](crate::LpStatus::Unbounded): a direction that improves the objective and
    /// never reaches a bound.
    pub fn ray(&self) -> IndexVec<Col, f64> {
        let mut ray = vec![0.0; self.program.column_count()];
        for entry in
            self.certificate.iter().filter(|entry| entry.index() < self.program.column_count())
        {
            ray[entry.index()] = entry.value * self.program.units[entry.index()];
        }
        ray.into()
    }

    /// The multipliers of the rows whose sum is a basic variable's row of the tableau, in which
    /// that variable has coefficient 1 and the other basic ones 0. They are empty if it is not
    /// basic.
    pub fn compute_tableau_multipliers(&mut self, col: Col) -> impl Iterator<Item = (Row, f64)> {
        self.apply_pending_edits();
        let position = self.point.position(col.index());
        position.inspect(|&position| self.row.compute_multipliers(position, &mut self.factor));
        let (units, column_count) = (&self.program.units, self.program.column_count());
        position.map_or(&[][..], |_| self.row.multipliers()).iter().map(move |entry| {
            (
                Row::new(entry.index()),
                entry.value * units[col.index()] / units[column_count + entry.index()],
            )
        })
    }

    /// The iterations and the work of all solves so far.
    pub fn statistics(&self) -> SimplexStatistics {
        SimplexStatistics {
            iterations: self.iterations,
            work: self.work + self.factor.work(),
            violation_count: 0,
        }
    }

    pub(crate) fn get_unscaled_value(&self, var: usize) -> f64 {
        self.point.value(var) * self.program.units[var]
    }

    fn get_unscaled_reduced_cost(&self, var: usize) -> f64 {
        let scaled = match self.point.position(var) {
            Some(_) => 0.0,
            None if var >= self.program.column_count()
                || self.point.all_move_directions()[var].any() =>
            {
                self.duals.values()[var]
            }
            None => self.duals.price_variable(&self.program, var),
        };
        scaled / (self.program.units[var] * self.program.cost_factor) + 0.0
    }

    fn unscale_objective(&self, scaled: f64) -> f64 {
        scaled / self.program.cost_factor + self.program.constant
    }

    pub(crate) fn scale_objective(&self, objective: f64) -> f64 {
        (objective - self.program.constant) * self.program.cost_factor
    }

    /// The objective is `Σ reduced cost·x` everywhere, so it can decrease only by the gains of the
    /// dual infeasible variables over their ranges.
    pub(crate) fn estimate_scaled_bound(&self) -> f64 {
        let gains = self.iter_strictly_dual_infeasible().map(|var| {
            let (rate, range) = (self.duals.values()[var].abs(), self.point.range(var));
            if range.is_infinite() && rate <= self.tolerances.dual { 0.0 } else { rate * range }
        });
        self.point.objective(&self.program.costs) - gains.sum::<f64>()
    }

    /// The variables with any dual infeasibility above roundoff error.
    fn iter_strictly_dual_infeasible(&self) -> impl Iterator<Item = usize> {
        let next = |start| {
            self.duals.find_dual_infeasible(start, self.point.all_move_directions(), NEGLIGIBLE)
        };
        std::iter::successors(next(0), move |var| next(var + 1))
    }
}
