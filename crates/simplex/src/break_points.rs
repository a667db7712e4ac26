//! The break points at the ends of the ranges of `ranging.rs`: the limiting variable, and the
//! resulting value.
//!
//! The definitions are those of the sensitivity report in GLPK's reference manual. The bounds of
//! the moving variable are ignored, so only the other basic variables can block it.

use orbitope_base::Idx;
use orbitope_model::{Bounds, Col, Row};

use crate::Simplex;
use crate::ranging::restrict_step_range;

/// A variable, or the activity of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColOrRow {
    /// A variable.
    Col(Col),
    /// A row.
    Row(Row),
}

/// The point at which a growing change makes the basis stop being optimal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BreakPoint {
    /// The change in a basic member's cost, or in a nonbasic member's active bound.
    pub change: f64,
    /// The member's value there or, if it is basic, in the next basis.
    pub value: f64,
    /// The member that enters or leaves the basis there. There is none if the change is infinite.
    pub limiting_variable: Option<ColOrRow>,
}

/// A ratio test in both directions, which records the blocking variables.
struct StepRange {
    changes: Bounds,
    /// The blocking variable and its rate of change, for a decrease and for an increase.
    blockers: [Option<(usize, f64)>; 2],
}

impl StepRange {
    const UNLIMITED: Self = Self { changes: Bounds::FREE, blockers: [None; 2] };

    fn ends(&self) -> [f64; 2] {
        [self.changes.lower, self.changes.upper]
    }

    fn restrict_to_bounds(&mut self, var: usize, value: f64, rate: f64, bounds: Bounds) {
        let old_ends = self.ends();
        restrict_step_range(&mut self.changes, value, rate, bounds);
        for (direction, end) in self.ends().into_iter().enumerate() {
            if end != old_ends[direction] {
                self.blockers[direction] = Some((var, rate));
            }
        }
    }
}

impl Simplex {
    /// The break points of a decrease and of an increase. The current basis must be optimal.
    pub fn compute_break_points(&mut self, member: ColOrRow) -> [BreakPoint; 2] {
        self.apply_pending_edits();
        let var = match member {
            ColOrRow::Col(col) => col.index(),
            ColOrRow::Row(row) => self.program.logical(row),
        };
        let (value, unit) = (self.get_unscaled_value(var), self.program.units[var]);
        let Some(position) = self.point.position(var) else {
            let range = self.compute_value_range(var, None);
            return [0, 1].map(|direction| {
                let change = range.ends()[direction] * unit;
                BreakPoint {
                    change,
                    value: value + change,
                    limiting_variable: self.get_blocker(&range, direction),
                }
            });
        };
        let range = self.compute_cost_step_range(position);
        let cost_unit = (unit * self.program.cost_factor).recip();
        (if cost_unit > 0.0 { [0, 1] } else { [1, 0] }).map(|direction| {
            let value_change = range.blockers[direction].map_or(0.0, |(entering, rate)| {
                // The entering variable rises if its reduced cost is turning negative.
                let increases = (rate > 0.0) == (direction == 0);
                rate * self.compute_value_range(entering, Some(position)).ends()
                    [usize::from(increases)]
            });
            let (change, limit) =
                (range.ends()[direction] * cost_unit, self.get_blocker(&range, direction));
            BreakPoint { change, value: value + value_change * unit, limiting_variable: limit }
        })
    }

    /// Returns the range in which the nonbasic `var` can move, with the basic variable at `ignored`
    /// taken as free.
    fn compute_value_range(&mut self, var: usize, ignored: Option<usize>) -> StepRange {
        let mut range = StepRange::UNLIMITED;
        self.factor.solve_column(&self.program.columns[var], &mut self.column);
        for entry in self.column.iter().filter(|entry| Some(entry.index()) != ignored) {
            if entry.value.abs() > self.tolerances.pivot {
                let basic = self.point.basic_values[entry.index()];
                let blocker = self.point.basic[entry.index()];
                range.restrict_to_bounds(
                    blocker,
                    basic.value,
                    -entry.value,
                    self.program.bounds[blocker],
                );
            }
        }
        range
    }

    /// Returns the range in which the cost of the basic variable at `position` can move.
    fn compute_cost_step_range(&mut self, position: usize) -> StepRange {
        let mut range = StepRange::UNLIMITED;
        self.row.sync_with_basis(&self.program, &self.point);
        self.row.compute_multipliers(position, &mut self.factor);
        self.work += self.row.compute_entries(&self.program, &self.point);
        for entry in self.row.entries() {
            let (var, move_directions) =
                (entry.index(), self.point.all_move_directions()[entry.index()]);
            if entry.value.abs() > self.tolerances.pivot {
                let end = |sign: f64| {
                    if move_directions.allows(sign) { 0.0 } else { -sign * f64::INFINITY }
                };
                let dual_feasible_range = Bounds::new(end(1.0), end(-1.0));
                range.restrict_to_bounds(
                    var,
                    self.duals.values()[var],
                    -entry.value,
                    dual_feasible_range,
                );
            }
        }
        range
    }

    fn get_blocker(&self, range: &StepRange, direction: usize) -> Option<ColOrRow> {
        let (var, _) = range.blockers[direction]?;
        Some(match var.checked_sub(self.program.column_count()) {
            Some(row) => ColOrRow::Row(Row::new(row)),
            None => ColOrRow::Col(Col::new(var)),
        })
    }
}
