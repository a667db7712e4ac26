//! A row whose bound equals its extreme activity forces each of its variables to a bound.
//!
//! Undo: the row's dual moves from zero just far enough to give every one of those variables a
//! reduced cost of the right sign. The variable that limits this move becomes basic instead of the
//! row.

use orbitope_model::{BasicSolution, BasisStatus, Col, Row};

use crate::interval::{get_bound, is_at_most, scale_status};
use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;
use crate::rules::fixed_column;

/// A variable is fixed only if the roundoff error of the row allows it to move by at most this
/// value, and the row's slack changes no other row by more.
const MAX_FIXING_ERROR: f64 = 1e-8;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) -> bool {
    let (activity, bounds) =
        (reducer.compute_activity(row).total_bounds(), reducer.row_bounds(row));
    let factor = reducer.tolerance_factor();
    let are_equal = |first: f64, second: f64| {
        first.is_finite() && is_at_most(first, second, factor) && is_at_most(second, first, factor)
    };
    let bound_status = if are_equal(activity.upper, bounds.lower) {
        BasisStatus::AtLower
    } else if are_equal(activity.lower, bounds.upper) {
        BasisStatus::AtUpper
    } else {
        return false;
    };
    let terms: Box<[_]> = reducer.matrix().row(row).collect();
    let (extreme_activity, limit) =
        (get_bound(activity, bound_status.negated()), get_bound(bounds, bound_status));
    let max_magnitude = terms.iter().map(|(_, entry)| entry.abs()).fold(limit.abs(), f64::max);
    let slack = (extreme_activity - limit).abs();
    let max_column_entry =
        |col| reducer.matrix().col(col).map(|(_, entry)| entry.abs()).fold(1.0, f64::max);
    let estimate_error = |col| {
        f64::EPSILON * max_magnitude + if slack > 0.0 { slack * max_column_entry(col) } else { 0.0 }
    };
    if terms
        .iter()
        .any(|&(col, entry)| estimate_error(col) > factor * MAX_FIXING_ERROR * entry.abs())
    {
        return false;
    }
    reducer.push_undo_step(ForcingRow { row, bound_status, terms: terms.clone() });
    reducer.remove_row(row);
    for (col, entry) in terms {
        let col_status = scale_status(bound_status.negated(), entry);
        fixed_column::fix_at_value(
            reducer,
            col,
            get_bound(reducer.col_bounds(col), col_status),
            Some(col_status),
        );
    }
    true
}

struct ForcingRow {
    row: Row,
    /// The row's bound that equals its extreme activity.
    bound_status: BasisStatus,
    terms: Box<[(Col, f64)]>,
}

impl PostsolveStep for ForcingRow {
    fn undo(&self, vertex: &mut BasicSolution) {
        let sign = if self.bound_status == BasisStatus::AtLower { 1.0 } else { -1.0 };
        let dual_steps =
            self.terms.iter().map(|&(col, entry)| (col, sign * vertex.reduced_costs[col] / entry));
        let max_step =
            dual_steps.filter(|&(_, dual_step)| dual_step > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((limiting_col, dual_step)) = max_step else { return };
        vertex.duals[self.row] = sign * dual_step;
        self.terms
            .iter()
            .for_each(|&(col, entry)| vertex.reduced_costs[col] -= entry * sign * dual_step);
        vertex.reduced_costs[limiting_col] = 0.0;
        vertex.basis.cols[limiting_col] = BasisStatus::Basic;
        vertex.basis.rows[self.row] = self.bound_status;
    }
}
