//! Coefficient tightening. If one step of an integer variable is more than enough to satisfy an
//! inequality whatever the others do, its entry shrinks to the smallest sufficient value. The
//! integer solutions are unchanged and the relaxation is tighter, which reduces big-M coefficients.
//!
//! There is nothing to undo.

use orbitope_base::{CompensatedSum, snap_to_decimal};
use orbitope_model::{Bounds, Row};

use crate::interval::{add_without_roundoff, has_far_end, scale_interval};
use crate::reducer::Reducer;

/// An entry must shrink by the fraction `MIN_RELATIVE_CHANGE`, and remain at least
/// `MIN_ENTRY_FRACTION · min(1, |entry|)`.
const MIN_RELATIVE_CHANGE: f64 = 1e-6;
const MIN_ENTRY_FRACTION: f64 = 1e-4;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) {
    let bounds = reducer.row_bounds(row);
    let sign = match (bounds.lower.is_finite(), bounds.upper.is_finite()) {
        (false, true) => 1.0,
        (true, false) => -1.0,
        _ => return,
    };
    let limit = scale_interval(bounds, sign).upper;
    let excess = add_without_roundoff(
        scale_interval(reducer.compute_activity(row).total_bounds(), sign).upper,
        -limit,
    );
    let can_tighten = |&(col, entry): &(_, f64)| {
        reducer.is_integer(col)
            && can_shrink(entry, excess)
            && !has_far_end(reducer.col_bounds(col))
    };
    if !reducer.matrix().row(row).any(|term| can_tighten(&term)) {
        return;
    }
    // `excess` has the rounding error of the big M's, so it is computed again with them on the
    // right.
    let (tightened_terms, others): (Vec<_>, Vec<_>) =
        reducer.matrix().row(row).partition(can_tighten);
    let max_term =
        |&(col, entry): &(_, f64)| scale_interval(reducer.col_bounds(col), sign * entry).upper;
    let mut limit = tightened_terms
        .iter()
        .fold(limit, |limit, term| add_without_roundoff(limit, -max_term(term)));
    let mut excess = CompensatedSum::new(-limit);
    others.iter().for_each(|term| excess.add(max_term(term)));
    let excess = snap_to_decimal(excess.value(), limit.abs());
    if !tightened_terms.iter().all(|&(_, entry)| can_shrink(entry, excess)) {
        return;
    }
    for &(col, entry) in &tightened_terms {
        limit = add_without_roundoff(
            limit,
            excess * scale_interval(reducer.col_bounds(col), sign * entry.signum()).upper,
        );
        reducer.set_entry(row, col, excess.copysign(entry));
    }
    reducer.set_row_bounds(row, scale_interval(Bounds::at_most(limit), sign));
}

fn can_shrink(entry: f64, excess: f64) -> bool {
    excess < (1.0 - MIN_RELATIVE_CHANGE) * entry.abs()
        && excess >= MIN_ENTRY_FRACTION * entry.abs().min(1.0)
}
