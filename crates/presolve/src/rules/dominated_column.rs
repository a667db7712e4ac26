//! Bounds on the duals determine the signs of some reduced costs, and of some duals.
//!
//! A row's infinite bound limits its dual by zero. A variable's missing bound limits the sign of
//! its reduced cost, and that bounds the duals of its rows in turn. A variable whose reduced cost
//! then has a known sign is fixed, and a row whose dual cannot be zero is an equation.
//!
//! There is nothing particular to undo: the variables that gave the bounds stay in the program, so
//! its duals obey them.

use orbitope_base::IndexVec;
use orbitope_model::{BasisStatus, Bounds, Col, Row};

use crate::interval::{IntervalSum, divide_interval, scale_interval, subtract_intervals};
use crate::reducer::Reducer;
use crate::rules::fixed_column::fix_at_bound;

/// A dual whose bounds are at least this far from zero counts as nonzero.
const MIN_NONZERO_DUAL: f64 = 1e-6;

pub(crate) fn apply(reducer: &mut Reducer) {
    let (row_count, column_count) = reducer.shape();
    let (rows, cols) = (reducer.rows.list_active(), reducer.cols.list_active());
    let mut duals = IndexVec::from(vec![Bounds::FREE; row_count]);
    rows.iter().for_each(|&row| duals[row] = compute_dual_bounds(reducer.row_bounds(row)));

    // Singletons give the most useful bounds, and the other columns build on them.
    let mut is_source = IndexVec::from(vec![false; column_count]);
    let (singletons, others): (Vec<Col>, Vec<Col>) =
        cols.iter().partition(|&&col| reducer.matrix().col_len(col) == 1);
    singletons.into_iter().for_each(|col| is_source[col] = tighten_duals(reducer, col, &mut duals));
    // An equation's dual has no sign, so equations must not come from bounds that depend on signs.
    rows.iter().for_each(|&row| make_equation_if_tight(reducer, row, duals[row]));
    others.into_iter().for_each(|col| is_source[col] = tighten_duals(reducer, col, &mut duals));
    if rows.iter().any(|&row| duals[row].is_empty()) {
        return;
    }
    for col in cols.into_iter().filter(|&col| !is_source[col]) {
        if !reducer.allows_dual_reductions(col) {
            continue;
        }
        let reduced_cost = subtract_intervals(
            Bounds::exactly(reducer.cost(col)),
            sum_dual_terms(reducer, col, &duals).total_bounds(),
        );
        if reduced_cost.lower >= 0.0 {
            fix_at_bound(reducer, col, BasisStatus::AtLower);
        } else if reduced_cost.upper <= 0.0 {
            fix_at_bound(reducer, col, BasisStatus::AtUpper);
        }
    }
}

fn make_equation_if_tight(reducer: &mut Reducer, row: Row, dual: Bounds) {
    let Bounds { lower, upper } = reducer.row_bounds(row);
    if lower < upper && !dual.is_empty() {
        if dual.lower > MIN_NONZERO_DUAL {
            reducer.set_row_bounds(row, Bounds::exactly(lower));
        } else if dual.upper < -MIN_NONZERO_DUAL {
            reducer.set_row_bounds(row, Bounds::exactly(upper));
        }
    }
}

/// The values that the dual of a row, or the reduced cost of a variable, can have at an optimum.
fn compute_dual_bounds(bounds: Bounds) -> Bounds {
    Bounds::new(
        if bounds.upper.is_finite() { f64::NEG_INFINITY } else { 0.0 },
        if bounds.lower.is_finite() { f64::INFINITY } else { 0.0 },
    )
}

/// The range of `Σ entry·dual` over a column.
fn sum_dual_terms(reducer: &Reducer, col: Col, duals: &IndexVec<Row, Bounds>) -> IntervalSum {
    IntervalSum::from_terms(
        reducer.matrix().col(col).map(|(row, entry)| scale_interval(duals[row], entry)),
    )
}

/// Tightens the duals by what a column implies, and returns whether any changed.
fn tighten_duals(reducer: &Reducer, col: Col, duals: &mut IndexVec<Row, Bounds>) -> bool {
    let allowed = subtract_intervals(
        Bounds::exactly(reducer.cost(col)),
        compute_dual_bounds(reducer.col_bounds(col)),
    );
    // Sums of duals as large as a penalty would round away the small costs.
    if allowed == Bounds::FREE
        || !reducer.is_unprotected_continuous(col)
        || reducer.has_penalty_cost(col)
    {
        return false;
    }
    let (total, mut has_changed) = (sum_dual_terms(reducer, col, duals), false);
    if total.implies_no_bounds(allowed) {
        return false;
    }
    for (row, entry) in reducer.matrix().col(col) {
        let old = duals[row];
        let implied = divide_interval(
            subtract_intervals(allowed, total.exclude_term(scale_interval(old, entry))),
            entry,
        );
        duals[row] = Bounds::new(old.lower.max(implied.lower), old.upper.min(implied.upper));
        has_changed |= duals[row] != old;
    }
    has_changed
}
