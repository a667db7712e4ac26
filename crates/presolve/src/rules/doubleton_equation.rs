//! An equation in two variables defines one by the other. The kept variable inherits the bounds of
//! the removed variable, which is then [free and substituted](super::free_column).
//!
//! Undo: if the kept variable is at an inherited bound, the two swap roles.

use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col, Row};

use crate::interval::{
    TightenedEnds, get_active_status, get_bound, intersect_intervals, scale_interval, scale_status,
    subtract_intervals,
};
use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;
use crate::rules::free_column;

/// The variable with the shorter column is removed, unless its entry is below this fraction of the
/// other entry.
const MIN_PIVOT_FRACTION: f64 = 1e-3;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) -> bool {
    let matrix = reducer.matrix();
    if matrix.row_len(row) != 2 || !reducer.is_equation(row) {
        return false;
    }
    let mut pair = [(Col::default(), 0.0); 2];
    pair.iter_mut().zip(matrix.row(row)).for_each(|(slot, term)| *slot = term);
    pair.sort_by_key(|&(col, _)| matrix.col_len(col));
    let can_remove = |&[(removed, entry), (_, other_entry)]: &[(Col, f64); 2]| {
        entry.abs() >= MIN_PIVOT_FRACTION * other_entry.abs()
            && free_column::can_solve_for(reducer, row, removed, entry)
    };
    let Some([(removed, removed_entry), (kept, kept_entry)]) =
        [pair, [pair[1], pair[0]]].into_iter().find(can_remove)
    else {
        return false;
    };
    let (rhs, removed_bounds) = (reducer.row_bounds(row), reducer.col_bounds(removed));
    let imposed = reducer.compute_implied_bounds(
        kept,
        kept_entry,
        subtract_intervals(rhs, scale_interval(removed_bounds, removed_entry)),
    );
    let Some((bounds, tightened)) =
        intersect_intervals(reducer.col_bounds(kept), imposed, reducer.tolerance_factor())
    else {
        return false;
    };
    reducer.push_undo_step(InheritedBounds {
        row,
        removed,
        removed_entry,
        removed_bounds,
        kept,
        kept_entry,
        tightened,
    });
    reducer.set_col_bounds(kept, bounds);
    free_column::substitute_column(reducer, row, removed, removed_entry, rhs.lower);
    true
}

struct InheritedBounds {
    row: Row,
    removed: Col,
    removed_entry: f64,
    removed_bounds: Bounds,
    kept: Col,
    kept_entry: f64,
    tightened: TightenedEnds,
}

impl PostsolveStep for InheritedBounds {
    fn undo(&self, vertex: &mut BasicSolution) {
        let bound_status = vertex.basis.cols[self.kept];
        if self.tightened.is_tightened_at(bound_status) {
            let change = std::mem::take(&mut vertex.reduced_costs[self.kept]) / self.kept_entry;
            let removed_status = scale_status(bound_status, -self.kept_entry / self.removed_entry);
            vertex.duals[self.row] += change;
            vertex.reduced_costs[self.removed] = -self.removed_entry * change;
            vertex.values[self.removed] = get_bound(self.removed_bounds, removed_status);
            vertex.basis.rows[self.row] = get_active_status(vertex.duals[self.row]);
            vertex.basis.cols[self.removed] = removed_status;
            vertex.basis.cols[self.kept] = BasisStatus::Basic;
        }
    }
}
