//! Two variables whose columns are multiples of each other can replace each other.
//!
//! If their costs are in the same ratio, they merge into one. Otherwise one is the cheaper, and if
//! it has no bound to stop it, the other is not needed.
//!
//! Undo of a merge: if the sum is at a bound, so are both parts. If not, one of them is basic.

use orbitope_base::IndexVec;
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col};

use crate::interval::{
    add_intervals, add_without_roundoff, choose_nonbasic_status, get_active_status, get_bound,
    has_far_end, scale_interval, scale_status, split_sum,
};
use crate::parallel::{ParallelPair, find_parallel_pairs};
use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;
use crate::rules::fixed_column::fix_at_bound;

pub(crate) fn apply(reducer: &mut Reducer) {
    let (row_count, _) = reducer.shape();
    let mut cols = reducer.cols.list_active();
    cols.retain(|&col| reducer.is_unprotected_continuous(col));
    for pair in find_parallel_pairs(&cols, row_count, |col| reducer.matrix().col(col)) {
        if reducer.cols.contains(pair.first) {
            match add_without_roundoff(
                reducer.cost(pair.second),
                -pair.ratio * reducer.cost(pair.first),
            ) {
                0.0 => merge_columns(reducer, pair),
                extra_cost => fix_dominated(reducer, &pair, extra_cost),
            }
        }
    }
}

/// `extra_cost` is the cost of increasing the second variable by 1 while the first compensates.
fn fix_dominated(
    reducer: &mut Reducer,
    &ParallelPair { first, second, ratio }: &ParallelPair<Col>,
    extra_cost: f64,
) {
    let second_status = get_active_status(extra_cost);
    let first_status = scale_status(second_status, -ratio);
    if get_bound(reducer.col_bounds(first), first_status).is_infinite() {
        fix_at_bound(reducer, second, second_status);
    } else if get_bound(reducer.col_bounds(second), second_status).is_infinite() {
        fix_at_bound(reducer, first, first_status);
    }
}

fn merge_columns(reducer: &mut Reducer, pair: ParallelPair<Col>) {
    let (first_bounds, second_bounds) =
        (reducer.col_bounds(pair.first), reducer.col_bounds(pair.second));
    if has_far_end(first_bounds) || has_far_end(second_bounds) {
        return;
    }
    let merged = add_intervals(first_bounds, scale_interval(second_bounds, pair.ratio));
    // A free sum may be nonbasic at zero, and then both parts must be able to.
    let is_nonbasic_at_zero = |bounds| get_bound(bounds, choose_nonbasic_status(bounds)) == 0.0;
    if merged != Bounds::FREE
        || (is_nonbasic_at_zero(first_bounds) && is_nonbasic_at_zero(second_bounds))
    {
        reducer.remove_col(pair.second);
        reducer.mark_transformed(pair.first);
        reducer.set_col_bounds(pair.first, merged);
        reducer.push_undo_step(MergedColumns { pair, first_bounds, second_bounds });
    }
}

struct MergedColumns {
    pair: ParallelPair<Col>,
    first_bounds: Bounds,
    second_bounds: Bounds,
}

impl MergedColumns {
    /// Splits the merged variable's value, given its `status`, and returns those of the parts.
    fn split_value(
        &self,
        values: &mut IndexVec<Col, f64>,
        status: BasisStatus,
    ) -> (BasisStatus, BasisStatus) {
        let Self { pair: ParallelPair { first, second, ratio }, first_bounds, second_bounds } =
            *self;
        let (total, term_bounds) = (values[first], scale_interval(second_bounds, ratio));
        let (first_status, term_status) = match status {
            BasisStatus::Basic => split_sum(total, first_bounds, term_bounds),
            BasisStatus::Free => (
                choose_nonbasic_status(first_bounds),
                scale_status(choose_nonbasic_status(second_bounds), ratio),
            ),
            bound_status => (bound_status, bound_status),
        };
        let second_status = scale_status(term_status, ratio);
        let (first_value, second_value) =
            (get_bound(first_bounds, first_status), get_bound(second_bounds, second_status));
        (values[first], values[second]) = match (first_status, second_status) {
            (BasisStatus::Basic, _) => (total - ratio * second_value, second_value),
            (_, BasisStatus::Basic) => (first_value, (total - first_value) / ratio),
            _ => (first_value, second_value),
        };
        (first_status, second_status)
    }
}

impl PostsolveStep for MergedColumns {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        self.split_value(values, BasisStatus::Basic);
    }

    fn undo(&self, vertex: &mut BasicSolution) {
        let ParallelPair { first, second, ratio } = self.pair;
        (vertex.basis.cols[first], vertex.basis.cols[second]) =
            self.split_value(&mut vertex.values, vertex.basis.cols[first]);
        vertex.reduced_costs[second] = ratio * vertex.reduced_costs[first];
    }
}
