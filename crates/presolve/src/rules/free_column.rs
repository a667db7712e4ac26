//! A variable whose bounds follow from its rows is implied free. An equation that holds it can be
//! solved for it, and both disappear. If it is in one row only, its cost says which bound of that
//! row is active, so an inequality suffices.
//!
//! Undo: the variable is basic. The equation gives its value, and its zero reduced cost gives the
//! equation's dual.

use orbitope_base::IndexVec;
use orbitope_model::{BasicSolution, BasisStatus, Col, Row};

use crate::interval::{
    divide_interval, get_active_status, get_bound, is_at_most, scale_interval, subtract_intervals,
};
use crate::postsolve::{PostsolveStep, dot};
use crate::reducer::Reducer;
use crate::rules::implied_integer::is_integral_at_row_bounds;

/// A pivot must be at least this fraction of the largest entry in its row or in its column.
const MIN_PIVOT_FRACTION: f64 = 0.01;
/// Branch-and-cut does not correct errors of the reduced problem, and an equation magnifies
/// rounding errors by the ratio of its entries. So there it is added to other rows only if that
/// ratio is at most `MAX_ENTRY_RATIO`.
const MAX_ENTRY_RATIO: f64 = 1e3;
/// The maximum increase of the number of entries in a substitution.
const MAX_FILL: usize = 4;
/// The maximum number of entries that a substitution may change.
const MAX_CHANGES: usize = 400;
/// The maximum length of a row whose activity is recomputed to find implied bounds.
const MAX_SUMMED_LEN: usize = 100;

pub(crate) fn apply(reducer: &mut Reducer, col: Col) -> bool {
    let is_usable = |reducer: &Reducer, row: Row| {
        let matrix = reducer.matrix();
        (reducer.is_equation(row)
            || (matrix.col_len(col) == 1
                && reducer.cost(col) != 0.0
                && reducer.allows_dual_reductions(col)))
            && (matrix.row_len(row) - 1) * (matrix.col_len(col) - 1) <= MAX_CHANGES
    };
    if !reducer.matrix().col(col).any(|(row, _)| is_usable(reducer, row)) {
        return false;
    }
    // The tests below read a singleton's entire row, which may hold every variable.
    if reducer.matrix().col_len(col) == 1 && !is_implied_free(reducer, col) {
        return false;
    }
    let matrix = reducer.matrix();
    let shortest = matrix.col(col).filter(|&(row, entry)| {
        is_usable(reducer, row)
            && is_stable(reducer, row, col, entry)
            && can_solve_for(reducer, row, col, entry)
    });
    let Some((row, entry)) = shortest.min_by_key(|&(row, _)| matrix.row_len(row)) else {
        return false;
    };
    let rhs = get_bound(reducer.row_bounds(row), get_active_status(reducer.cost(col) / entry));
    let is_possible =
        rhs.is_finite() && is_implied_free(reducer, col) && keeps_sparsity(reducer, row, col);
    if is_possible {
        substitute_column(reducer, row, col, entry, rhs);
    }
    is_possible
}

/// Whether a variable that is computed from a tight row is accurate, and integral if it must be.
pub(crate) fn can_solve_for(reducer: &Reducer, row: Row, col: Col, entry: f64) -> bool {
    let keeps_integrality = reducer.is_unprotected_continuous(col)
        || (!reducer.is_protected(col) && is_integral_at_row_bounds(reducer, row, col, entry));
    keeps_integrality
        && (!reducer.has_integers()
            || (keeps_scale(reducer, row, col)
                && reducer.can_eliminate(
                    col,
                    entry,
                    reducer.matrix().row(row),
                    reducer.row_bounds(row).clamp(0.0),
                )))
}

/// Eliminates `col`, ignoring its bounds, by setting `row` equal to `rhs`.
pub(crate) fn substitute_column(reducer: &mut Reducer, row: Row, col: Col, pivot: f64, rhs: f64) {
    let terms: Box<[_]> = reducer.matrix().row(row).filter(|&(other, _)| other != col).collect();
    reducer.remove_row(row);
    let (entries, cost): (Box<[_]>, _) = (reducer.matrix().col(col).collect(), reducer.cost(col));
    reducer.eliminate_column(col, pivot, &terms, rhs);
    reducer.push_undo_step(Substituted { row, col, pivot, rhs, cost, terms, entries });
}

fn is_stable(reducer: &Reducer, row: Row, col: Col, pivot: f64) -> bool {
    let is_in_scale = |entry: f64| MIN_PIVOT_FRACTION * entry.abs() <= pivot.abs();
    reducer.matrix().col(col).all(|(_, entry)| is_in_scale(entry))
        || reducer.matrix().row(row).all(|(_, entry)| is_in_scale(entry))
}

fn keeps_scale(reducer: &Reducer, row: Row, col: Col) -> bool {
    let matrix = reducer.matrix();
    matrix.col_len(col) == 1 || {
        let sizes = matrix.row(row).map(|(_, entry)| entry.abs());
        let (min_entry, max_entry) = sizes
            .fold((f64::INFINITY, 0.0), |(min_entry, max_entry), size| {
                (size.min(min_entry), size.max(max_entry))
            });
        max_entry <= MAX_ENTRY_RATIO * min_entry
    }
}

fn is_implied_free(reducer: &mut Reducer, col: Col) -> bool {
    let bounds = reducer.col_bounds(col);
    let (mut has_lower, mut has_upper) = (bounds.lower.is_infinite(), bounds.upper.is_infinite());
    for offset in 0..reducer.matrix().col_len(col) {
        let next = reducer.matrix().col(col).nth(offset);
        let Some((row, entry)) = next.filter(|_| !(has_lower && has_upper)) else { break };
        if reducer.cached_activity(row).is_some() || reducer.matrix().row_len(row) <= MAX_SUMMED_LEN
        {
            let others = reducer.compute_activity(row).exclude_term(scale_interval(bounds, entry));
            let implied =
                divide_interval(subtract_intervals(reducer.row_bounds(row), others), entry);
            has_lower |= is_at_most(bounds.lower, implied.lower, reducer.tolerance_factor());
            has_upper |= is_at_most(implied.upper, bounds.upper, reducer.tolerance_factor());
        }
    }
    has_lower && has_upper
}

fn keeps_sparsity(reducer: &Reducer, row: Row, col: Col) -> bool {
    let matrix = reducer.matrix();
    let max_new_entries = matrix.row_len(row) + matrix.col_len(col) - 1 + MAX_FILL;
    let others = matrix.col(col).filter(|&(other, _)| other != row);
    let changed = others.flat_map(|(other, _)| matrix.row(row).map(move |(col, _)| (other, col)));
    (matrix.row_len(row) - 1) * (matrix.col_len(col) - 1) <= max_new_entries
        || changed
            .filter(|&(row, col)| matrix.get(row, col).is_none())
            .nth(max_new_entries)
            .is_none()
}

struct Substituted {
    row: Row,
    col: Col,
    pivot: f64,
    rhs: f64,
    cost: f64,
    /// The rest of the row, and of the column.
    terms: Box<[(Col, f64)]>,
    entries: Box<[(Row, f64)]>,
}

impl PostsolveStep for Substituted {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        values[self.col] = (self.rhs - dot(&self.terms, values)) / self.pivot;
    }

    fn undo(&self, vertex: &mut BasicSolution) {
        let dual = (self.cost - dot(&self.entries, &vertex.duals)) / self.pivot;
        self.undo_values(&mut vertex.values);
        vertex.duals[self.row] = dual;
        vertex.basis.cols[self.col] = BasisStatus::Basic;
        vertex.basis.rows[self.row] = get_active_status(dual);
    }
}
