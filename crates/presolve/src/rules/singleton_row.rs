//! A row with one entry is a bound on its variable.
//!
//! Undo: if the variable is at a bound that came from the row, then it is really the row that is
//! tight. The row takes over the reduced cost, and the variable becomes basic.

use orbitope_model::{BasicSolution, BasisStatus, Col, Row};

use crate::interval::{TightenedEnds, intersect_intervals, scale_status};
use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;

pub(crate) fn apply(reducer: &mut Reducer, row: Row) -> bool {
    let mut entries = reducer.matrix().row(row);
    let (Some((col, entry)), None) = (entries.next(), entries.next()) else { return false };
    drop(entries);
    let imposed = reducer.compute_implied_bounds(col, entry, reducer.row_bounds(row));
    let Some((bounds, tightened)) =
        intersect_intervals(reducer.col_bounds(col), imposed, reducer.tolerance_factor())
    else {
        return false;
    };
    reducer.push_undo_step(SingletonRow { row, col, entry, tightened });
    reducer.remove_row(row);
    reducer.set_col_bounds(col, bounds);
    true
}

struct SingletonRow {
    row: Row,
    col: Col,
    entry: f64,
    tightened: TightenedEnds,
}

impl PostsolveStep for SingletonRow {
    fn undo(&self, vertex: &mut BasicSolution) {
        let bound_status = vertex.basis.cols[self.col];
        if self.tightened.is_tightened_at(bound_status) {
            vertex.duals[self.row] =
                std::mem::take(&mut vertex.reduced_costs[self.col]) / self.entry;
            vertex.basis.rows[self.row] = scale_status(bound_status, self.entry);
            vertex.basis.cols[self.col] = BasisStatus::Basic;
        }
    }
}
