//! Of two rows that are multiples of each other, one inherits the other's bounds.
//!
//! Undo: if the kept row is at an inherited bound, the other row is the tight one.

use orbitope_model::{BasicSolution, BasisStatus, Row};

use crate::interval::{TightenedEnds, divide_interval, intersect_intervals, scale_status};
use crate::parallel::{ParallelPair, find_parallel_pairs};
use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;

pub(crate) fn apply(reducer: &mut Reducer) {
    let (_, column_count) = reducer.shape();
    for pair in find_parallel_pairs(&reducer.rows.list_active(), column_count, |row| {
        reducer.matrix().row(row)
    }) {
        let imposed = divide_interval(reducer.row_bounds(pair.second), pair.ratio);
        if let Some((bounds, tightened)) =
            intersect_intervals(reducer.row_bounds(pair.first), imposed, reducer.tolerance_factor())
        {
            reducer.remove_row(pair.second);
            reducer.set_row_bounds(pair.first, bounds);
            reducer.push_undo_step(MergedRows { pair, tightened });
        }
    }
}

struct MergedRows {
    pair: ParallelPair<Row>,
    tightened: TightenedEnds,
}

impl PostsolveStep for MergedRows {
    fn undo(&self, vertex: &mut BasicSolution) {
        let ParallelPair { first, second, ratio } = self.pair;
        let bound_status = vertex.basis.rows[first];
        if self.tightened.is_tightened_at(bound_status) {
            vertex.duals[second] = std::mem::take(&mut vertex.duals[first]) / ratio;
            vertex.basis.rows[second] = scale_status(bound_status, ratio);
            vertex.basis.rows[first] = BasisStatus::Basic;
        }
    }
}
