//! A row that holds for all values within the variables' bounds is dropped. So are empty rows and
//! free ones. There is nothing to undo: the row is basic and its dual is zero.
//!
//! If only one bound of a ranged row always holds, that bound is dropped.

use orbitope_model::{Bounds, Row};

use crate::interval::is_at_most;
use crate::reducer::Reducer;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) -> bool {
    let (activity, bounds) =
        (reducer.compute_activity(row).total_bounds(), reducer.row_bounds(row));
    let factor = reducer.tolerance_factor();
    match (
        is_at_most(bounds.lower, activity.lower, factor),
        is_at_most(activity.upper, bounds.upper, factor),
    ) {
        (true, true) => reducer.remove_row(row),
        _ if reducer.is_equation(row) => {}
        (true, false) if bounds.lower.is_finite() => {
            reducer.set_row_bounds(row, Bounds::at_most(bounds.upper))
        }
        (false, true) if bounds.upper.is_finite() => {
            reducer.set_row_bounds(row, Bounds::at_least(bounds.lower))
        }
        _ => {}
    }
    !reducer.rows.contains(row)
}
