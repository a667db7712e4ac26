//! A continuous variable is an implied integer if an equation makes it an integer combination of
//! integer variables, or if each of its bounds and rows does so when it is active.
//!
//! There is nothing to undo.

use orbitope_model::{Col, Row};

use crate::interval::is_integral;
use crate::reducer::Reducer;

pub(crate) fn apply(reducer: &mut Reducer) {
    for col in reducer.cols.list_active() {
        if !reducer.is_integer(col)
            && !reducer.is_protected(col)
            && is_implied_integer(reducer, col)
        {
            reducer.make_integer(col);
        }
    }
}

fn is_implied_integer(reducer: &Reducer, col: Col) -> bool {
    let mut entries = reducer.matrix().col(col);
    let bounds = reducer.col_bounds(col);
    let is_integral_in = |(row, entry)| is_integral_at_row_bounds(reducer, row, col, entry);
    entries.clone().filter(|&(row, _)| reducer.is_equation(row)).any(is_integral_in)
        || (!reducer.keeps_all_solutions()
            && is_integral(bounds.lower)
            && is_integral(bounds.upper)
            && entries.all(is_integral_in))
}

/// Whether `col` is integral whenever `row` is active and its integer variables are integral.
pub(crate) fn is_integral_at_row_bounds(reducer: &Reducer, row: Row, col: Col, entry: f64) -> bool {
    let row_bounds = reducer.row_bounds(row);
    let mut others = reducer.matrix().row(row).filter(|&(other, _)| other != col);
    is_integral(row_bounds.lower / entry)
        && is_integral(row_bounds.upper / entry)
        && others.all(|(other, value)| reducer.is_integer(other) && is_integral(value / entry))
}
