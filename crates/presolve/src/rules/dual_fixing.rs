//! Dual fixing. A variable with no locks in the direction that its cost favours is fixed at that
//! bound.
//!
//! If the bound is infinite and the cost zero, the variable can satisfy all its rows whatever the
//! others do, so they are removed with it. Undo: it moves just far enough to satisfy them. The last
//! row to be satisfied is tight, and the variable is basic instead of it.

use orbitope_base::IndexVec;
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col, Row};

use crate::interval::{
    choose_nonbasic_status, divide_interval, get_bound, has_far_end, scale_status,
};
use crate::postsolve::{PostsolveStep, dot};
use crate::reducer::Reducer;
use crate::rules::fixed_column::fix_at_bound;

pub(crate) fn apply(reducer: &mut Reducer, col: Col) -> bool {
    if !reducer.allows_dual_reductions(col) {
        return false;
    }
    let cost = reducer.cost(col);
    let (mut may_decrease, mut may_increase) = (cost >= 0.0, cost <= 0.0);
    for (row, entry) in reducer.matrix().col(col) {
        let Bounds { lower, upper } = reducer.row_bounds(row);
        let (below, above) = if entry > 0.0 { (lower, upper) } else { (upper, lower) };
        may_decrease &= below.is_infinite();
        may_increase &= above.is_infinite();
        if !may_decrease && !may_increase {
            return false;
        }
    }
    let bound_status = match (may_decrease, may_increase) {
        (true, true) => choose_nonbasic_status(reducer.col_bounds(col)),
        (true, false) => BasisStatus::AtLower,
        (false, _) => BasisStatus::AtUpper,
    };
    if fix_at_bound(reducer, col, bound_status) {
        return true;
    }
    let is_unbounded = cost == 0.0
        && reducer.is_unprotected_continuous(col)
        && !has_far_end(reducer.col_bounds(col));
    if is_unbounded {
        remove_with_rows(reducer, col, bound_status);
    }
    is_unbounded
}

fn remove_with_rows(reducer: &mut Reducer, col: Col, direction: BasisStatus) {
    let mut rows = Vec::new();
    for (row, entry) in reducer.matrix().col(col).collect::<Vec<_>>() {
        let others = reducer.matrix().row(row).filter(|&(other, _)| other != col).collect();
        rows.push(SatisfiedRow { row, entry, bounds: reducer.row_bounds(row), others });
        reducer.remove_row(row);
    }
    reducer.push_undo_step(UnlockedColumn {
        col,
        direction,
        bounds: reducer.col_bounds(col),
        rows,
    });
    reducer.remove_col(col);
}

struct SatisfiedRow {
    row: Row,
    entry: f64,
    bounds: Bounds,
    others: Box<[(Col, f64)]>,
}

struct UnlockedColumn {
    col: Col,
    /// The direction in which the variable is unbounded.
    direction: BasisStatus,
    bounds: Bounds,
    rows: Vec<SatisfiedRow>,
}

impl UnlockedColumn {
    /// Sets the variable's value, and returns the row that is then tight.
    fn satisfy_rows(&self, values: &mut IndexVec<Col, f64>) -> Option<&SatisfiedRow> {
        let (mut value, mut tight) =
            (get_bound(self.bounds, choose_nonbasic_status(self.bounds)), None);
        let sign = if self.direction == BasisStatus::AtUpper { 1.0 } else { -1.0 };
        for row in &self.rows {
            let rest = dot(&row.others, values);
            let allowed = divide_interval(
                Bounds::new(row.bounds.lower - rest, row.bounds.upper - rest),
                row.entry,
            );
            let required_value = get_bound(allowed, self.direction.negated());
            if sign * required_value > sign * value {
                (value, tight) = (required_value, Some(row));
            }
        }
        values[self.col] = value;
        tight
    }
}

impl PostsolveStep for UnlockedColumn {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        self.satisfy_rows(values);
    }

    fn undo(&self, vertex: &mut BasicSolution) {
        let tight = self.satisfy_rows(&mut vertex.values);
        vertex.basis.cols[self.col] =
            if tight.is_some() { BasisStatus::Basic } else { choose_nonbasic_status(self.bounds) };
        if let Some(row) = tight {
            vertex.basis.rows[row.row] = scale_status(self.direction.negated(), row.entry);
        }
    }
}
