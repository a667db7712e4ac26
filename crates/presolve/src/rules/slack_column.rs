//! A variable that is in one row only, and costs nothing, is a slack: the row's bounds widen by its
//! range and it is removed. In an equation it may have a cost, which the other variables then take
//! over.
//!
//! Undo: if the widened row is tight, so are the row and the variable. If not, one of them is
//! basic.

use orbitope_base::IndexVec;
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col, Row};

use crate::interval::{
    get_active_status, get_bound, has_far_end, scale_interval, scale_status, split_sum,
    subtract_intervals,
};
use crate::postsolve::{PostsolveStep, dot};
use crate::reducer::Reducer;
use crate::rules::free_column::can_solve_for;

/// The slack's entry must be at least this fraction of the largest in its row. Otherwise the
/// tolerance of the row would be a large error in the slack.
const MIN_PIVOT_FRACTION: f64 = 1e-3;
/// The undo step holds a copy of the row, so slacks are removed from a longer row only while it is
/// an equation.
const MAX_INEQUALITY_LEN: usize = 100;

pub(crate) fn apply(reducer: &mut Reducer, col: Col) -> bool {
    let (matrix, cost) = (reducer.matrix(), reducer.cost(col));
    let Some((row, entry)) = matrix.col(col).next().filter(|_| matrix.col_len(col) == 1) else {
        return false;
    };
    let is_slack = reducer.is_equation(row)
        || (cost == 0.0
            && reducer.allows_dual_reductions(col)
            && matrix.row_len(row) <= MAX_INEQUALITY_LEN);
    let is_free = reducer.row_bounds(row) == Bounds::FREE;
    if !is_slack
        || is_free
        || has_far_end(reducer.col_bounds(col))
        || has_far_end(reducer.row_bounds(row))
        || !can_solve_for(reducer, row, col, entry)
        || matrix.row(row).any(|(_, other)| MIN_PIVOT_FRACTION * other.abs() > entry.abs())
    {
        return false;
    }
    let terms: Box<[_]> = matrix.row(row).filter(|&(other, _)| other != col).collect();
    let (row_bounds, col_bounds) = (reducer.row_bounds(row), reducer.col_bounds(col));
    reducer.remove_col(col);
    reducer.set_row_bounds(row, subtract_intervals(row_bounds, scale_interval(col_bounds, entry)));
    if cost != 0.0 {
        reducer.add_to_objective(-cost / entry, &terms, row_bounds.lower);
    }
    reducer.push_undo_step(Slack { row, col, entry, cost, row_bounds, col_bounds, terms });
    true
}

struct Slack {
    row: Row,
    col: Col,
    entry: f64,
    cost: f64,
    row_bounds: Bounds,
    col_bounds: Bounds,
    /// The rest of the row.
    terms: Box<[(Col, f64)]>,
}

impl Slack {
    fn is_equation(&self) -> bool {
        self.row_bounds.lower == self.row_bounds.upper
    }

    /// Sets the slack's value, given the `status` of the widened row.
    /// Returns the statuses of the row and the slack.
    fn restore_slack(
        &self,
        values: &mut IndexVec<Col, f64>,
        status: BasisStatus,
    ) -> (BasisStatus, BasisStatus) {
        // The rest of the row is the row's activity plus the slack's negated term.
        let rest = dot(&self.terms, values);
        let (row_status, term_status) = match status {
            BasisStatus::Basic if self.is_equation() => (BasisStatus::AtLower, BasisStatus::Basic),
            BasisStatus::Basic => {
                split_sum(rest, self.row_bounds, scale_interval(self.col_bounds, -self.entry))
            }
            bound_status => (bound_status, bound_status),
        };
        let col_status = scale_status(term_status, -self.entry);
        values[self.col] = match col_status {
            BasisStatus::Basic => (get_bound(self.row_bounds, row_status) - rest) / self.entry,
            _ => get_bound(self.col_bounds, col_status),
        };
        (row_status, col_status)
    }
}

impl PostsolveStep for Slack {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        self.restore_slack(values, BasisStatus::Basic);
    }

    fn undo(&self, vertex: &mut BasicSolution) {
        let (row_status, col_status) =
            self.restore_slack(&mut vertex.values, vertex.basis.rows[self.row]);
        vertex.reduced_costs[self.col] = -self.entry * vertex.duals[self.row];
        vertex.duals[self.row] += self.cost / self.entry;
        vertex.basis.cols[self.col] = col_status;
        vertex.basis.rows[self.row] =
            if self.is_equation() { get_active_status(vertex.duals[self.row]) } else { row_status };
    }
}
