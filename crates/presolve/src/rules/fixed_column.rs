//! A variable whose bounds are equal is a constant. Other rules also end by fixing a variable.

use orbitope_base::IndexVec;
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col, Row};

use crate::interval::{get_active_status, get_bound, relax_far_ends};
use crate::postsolve::{PostsolveStep, dot};
use crate::reducer::Reducer;

pub(crate) fn apply(reducer: &mut Reducer, col: Col) -> bool {
    let bounds = reducer.col_bounds(col);
    if bounds.lower == bounds.upper {
        fix_at_value(reducer, col, bounds.lower, None);
    }
    bounds.lower == bounds.upper
}

/// Fixes a variable at one of its bounds, unless that bound is infinite or far.
pub(crate) fn fix_at_bound(reducer: &mut Reducer, col: Col, bound_status: BasisStatus) -> bool {
    let value = get_bound(relax_far_ends(reducer.col_bounds(col)), bound_status);
    if value.is_finite() {
        fix_at_value(reducer, col, value, Some(bound_status));
    }
    value.is_finite()
}

/// Fixes a variable at `value`. `bound_status` is the bound that this is, if the bounds differ.
pub(crate) fn fix_at_value(
    reducer: &mut Reducer,
    col: Col,
    value: f64,
    bound_status: Option<BasisStatus>,
) {
    if reducer.is_protected(col) {
        return reducer.set_col_bounds(col, Bounds::exactly(value));
    }
    // The entries serve only to restore a reduced cost, which a problem with integers does not
    // have.
    let entries =
        if reducer.has_integers() { [].into() } else { reducer.matrix().col(col).collect() };
    reducer.push_undo_step(FixedColumn {
        col,
        value,
        bound_status,
        cost: reducer.cost(col),
        entries,
    });
    reducer.fix_col(col, value);
}

struct FixedColumn {
    col: Col,
    value: f64,
    /// The bound that it was fixed at, if they differed.
    bound_status: Option<BasisStatus>,
    cost: f64,
    entries: Box<[(Row, f64)]>,
}

impl PostsolveStep for FixedColumn {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        values[self.col] = self.value;
    }

    fn undo(&self, vertex: &mut BasicSolution) {
        let reduced_cost = self.cost - dot(&self.entries, &vertex.duals);
        self.undo_values(&mut vertex.values);
        vertex.reduced_costs[self.col] = reduced_cost;
        vertex.basis.cols[self.col] = self.bound_status.unwrap_or(get_active_status(reduced_cost));
    }
}
