//! A row of integer variables takes only multiples of its entries' common unit. It is divided by
//! that unit, and its bounds are rounded inwards. There is nothing to undo.

use orbitope_base::find_common_unit;
use orbitope_model::Row;

use crate::interval::{divide_interval, round_inwards};
use crate::reducer::Reducer;
use crate::rules::congruence;

/// The maximum absolute entry of a row after it is scaled up.
const MAX_ENTRY: f64 = 1e6;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) {
    let Some(unit) = find_row_unit(reducer, row) else { return };
    let terms = reducer.matrix().row(row);
    let changed: Vec<_> = terms.filter(|&(_, entry)| entry != (entry / unit).round()).collect();
    changed
        .into_iter()
        .for_each(|(col, entry)| reducer.set_entry(row, col, (entry / unit).round()));
    let bounds = round_inwards(
        divide_interval(reducer.row_bounds(row), unit),
        unit,
        reducer.tolerance_factor(),
    );
    if bounds != reducer.row_bounds(row) {
        reducer.set_row_bounds(row, bounds);
    }
    if reducer.is_equation(row) {
        congruence::apply(reducer, row);
    }
}

fn find_row_unit(reducer: &Reducer, row: Row) -> Option<f64> {
    if !reducer.matrix().row(row).all(|(col, _)| reducer.is_integer(col)) {
        return None;
    }
    let mut entries = reducer.matrix().row(row).map(|(_, entry)| entry);
    find_common_unit(entries.clone())
        .filter(|&unit| unit >= 1.0 || entries.all(|entry| entry.abs() <= MAX_ENTRY * unit))
}
