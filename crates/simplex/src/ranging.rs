//! Sensitivity analysis: how far one cost or bound can move before the basis stops being optimal.
//!
//! Moving a basic variable's cost moves the reduced costs along its row of the tableau, and moving
//! an active bound moves the basic values along its column. Each range is thus a pair of ratio
//! tests.

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{BasisStatus, Bounds, Col, Row};

use crate::Simplex;

/// The ranges over which an optimal basis stays optimal, with one number changed at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensitivity {
    /// The range of each variable's objective coefficient.
    pub costs: IndexVec<Col, Bounds>,
    /// The range of each variable's active bound, or of its nearer one if it is basic.
    pub col_bounds: IndexVec<Col, Bounds>,
    /// The range of each row's active or nearer bound. The two bounds of an equation move together.
    pub row_bounds: IndexVec<Row, Bounds>,
}

impl Simplex {
    /// Analyses the current basis, which must be optimal.
    pub fn compute_sensitivity(&mut self) -> Sensitivity {
        self.apply_pending_edits();
        self.row.sync_with_basis(&self.program, &self.point);
        let (column_count, count) = (self.program.column_count(), self.program.variable_count());
        Sensitivity {
            costs: (0..column_count).map(|var| self.compute_cost_range(Col::new(var))).collect(),
            col_bounds: (0..column_count).map(|var| self.compute_bound_range(var)).collect(),
            row_bounds: (column_count..count).map(|var| self.compute_bound_range(var)).collect(),
        }
    }

    fn compute_cost_range(&mut self, col: Col) -> Bounds {
        let (var, mut changes) = (col.index(), Bounds::FREE);
        let mut keep_dual_feasible = |other: usize, rate: f64| {
            let move_directions = self.point.all_move_directions()[other];
            let lower = if move_directions.allows(1.0) { 0.0 } else { f64::NEG_INFINITY };
            let upper = if move_directions.allows(-1.0) { 0.0 } else { f64::INFINITY };
            restrict_step_range(
                &mut changes,
                self.duals.values()[other],
                rate,
                Bounds::new(lower, upper),
            );
        };
        match self.point.position(var) {
            None => keep_dual_feasible(var, 1.0),
            Some(position) => {
                self.row.compute_multipliers(position, &mut self.factor);
                self.work += self.row.compute_entries(&self.program, &self.point);
                let entries = self
                    .row
                    .entries()
                    .iter()
                    .filter(|entry| entry.value.abs() > self.tolerances.pivot);
                entries.for_each(|entry| keep_dual_feasible(entry.index(), -entry.value));
            }
        }
        let unit = (self.program.units[var] * self.program.cost_factor).recip();
        unscale_range(self.program.costs[var], changes, unit)
    }

    fn compute_bound_range(&mut self, var: usize) -> Bounds {
        let (value, bounds, mut changes) =
            (self.point.value(var), self.program.bounds[var], Bounds::FREE);
        let is_fixed = bounds.lower == bounds.upper;
        match self.point.statuses[var] {
            _ if bounds == Bounds::FREE => {}
            BasisStatus::Basic if is_fixed => changes = Bounds::exactly(0.0),
            BasisStatus::Basic
                if self.point.find_nearest_bound(var, value) == BasisStatus::AtLower =>
            {
                changes.upper = 0.0
            }
            BasisStatus::Basic => changes.lower = 0.0,
            status => {
                match status {
                    _ if is_fixed => {}
                    BasisStatus::AtLower => changes.upper = bounds.upper - value,
                    _ => changes.lower = bounds.lower - value,
                }
                self.factor.solve_column(&self.program.columns[var], &mut self.column);
                for entry in
                    self.column.iter().filter(|entry| entry.value.abs() > self.tolerances.pivot)
                {
                    let basic = self.point.basic[entry.index()];
                    let (value, bounds) = (self.point.value(basic), self.program.bounds[basic]);
                    restrict_step_range(&mut changes, value, -entry.value, bounds);
                }
            }
        }
        unscale_range(value, changes, self.program.units[var])
    }
}

/// Keeps the changes `t` for which `value + t·rate` is within `bounds`. Zero is always kept.
pub(crate) fn restrict_step_range(changes: &mut Bounds, value: f64, rate: f64, bounds: Bounds) {
    let (down, up) =
        ((bounds.lower - value).min(0.0) / rate, (bounds.upper - value).max(0.0) / rate);
    changes.lower = changes.lower.max(down.min(up));
    changes.upper = changes.upper.min(down.max(up));
}

fn unscale_range(value: f64, changes: Bounds, unit: f64) -> Bounds {
    let (first_end, second_end) = ((value + changes.lower) * unit, (value + changes.upper) * unit);
    Bounds::new(first_end.min(second_end), first_end.max(second_end))
}
