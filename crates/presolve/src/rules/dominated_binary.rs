//! A binary variable is fixed to zero if another dominates it: the other costs no more, is at least
//! as good in every row, and some optimum does not have both at one.
//!
//! Source: Gamrath, Koch, Martin, Miltenberger and Weninger, "Progress in presolving for mixed
//! integer programming" (2015).

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{BasisStatus, Bounds, Col, Row};

use crate::parallel::{ParallelPair, find_parallel_pairs};
use crate::reducer::Reducer;
use crate::rules::fixed_column::fix_at_bound;

/// The number of candidates that the search for dominating variables tests for each matrix entry.
const CANDIDATES_PER_ENTRY: usize = 10;
/// Two variables exclude each other if together they violate a row by more than this value.
const MIN_CONFLICT_VIOLATION: f64 = 1e-4;

pub(crate) fn apply(reducer: &mut Reducer) {
    let mut cols = reducer.cols.list_active();
    cols.retain(|&col| {
        reducer.is_integer(col)
            && reducer.allows_dual_reductions(col)
            && reducer.col_bounds(col) == Bounds::new(0.0, 1.0)
    });
    let (row_count, column_count) = reducer.shape();
    let mut min_activities = IndexVec::from(vec![0.0; row_count]);
    reducer
        .rows
        .list_active()
        .into_iter()
        .for_each(|row| min_activities[row] = reducer.compute_activity(row).total_bounds().lower);

    // Equal columns are found by hashing, however long their rows are. The cheapest comes first.
    cols.sort_by(|&a, &b| reducer.cost(a).total_cmp(&reducer.cost(b)));
    for ParallelPair { first, second, .. } in
        find_parallel_pairs(&cols, row_count, |col| reducer.matrix().col(col))
    {
        if dominates(reducer, &min_activities, first, second) {
            fix_at_bound(reducer, second, BasisStatus::AtLower);
        }
    }

    cols.retain(|&col| reducer.cols.contains(col));
    let mut signatures = IndexVec::from(vec![None; column_count]);
    cols.iter().for_each(|&col| signatures[col] = Some(Signature::from_column(reducer, col)));
    let mut work_limit =
        CANDIDATES_PER_ENTRY * cols.iter().map(|&col| reducer.matrix().col_len(col)).sum::<usize>();
    for &col in cols.iter().rev() {
        let Some((signature, row)) = signatures[col].zip(select_candidate_row(reducer, col)) else {
            continue;
        };
        let Some(remaining_budget) = work_limit.checked_sub(reducer.matrix().row_len(row)) else {
            break;
        };
        work_limit = remaining_budget;
        let is_dominating = |(other, _): (Col, f64)| {
            other != col
                && signatures[other].is_some_and(|candidate| candidate.may_dominate(signature))
                && dominates(reducer, &min_activities, other, col)
        };
        if reducer.matrix().row(row).any(is_dominating) {
            fix_at_bound(reducer, col, BasisStatus::AtLower);
        }
    }
}

/// The rows in which a variable has a down-lock and an up-lock, hashed to one bit each.
#[derive(Clone, Copy, Default)]
struct Signature {
    down_locks: u64,
    up_locks: u64,
}

impl Signature {
    fn from_column(reducer: &Reducer, col: Col) -> Self {
        reducer.matrix().col(col).fold(
            Self::default(),
            |Self { down_locks, up_locks }, (row, entry)| Self {
                down_locks: down_locks
                    | u64::from(can_reduce_violation(reducer.row_bounds(row), entry))
                        << (row.index() % 64),
                up_locks: up_locks
                    | u64::from(can_reduce_violation(reducer.row_bounds(row), -entry))
                        << (row.index() % 64),
            },
        )
    }

    fn may_dominate(self, other: Self) -> bool {
        other.down_locks & !self.down_locks == 0 && self.up_locks & !other.up_locks == 0
    }
}

/// Whether adding `change` to a row's activity can reduce its violation.
fn can_reduce_violation(row_bounds: Bounds, change: f64) -> bool {
    (change > 0.0 && row_bounds.lower.is_finite()) || (change < 0.0 && row_bounds.upper.is_finite())
}

/// Returns a row that contains every variable that dominates `col`: the shortest in which `col` has
/// a down-lock. If there is none, it returns the shortest row as a heuristic.
fn select_candidate_row(reducer: &Reducer, col: Col) -> Option<Row> {
    let sort_key = |&(row, entry): &(Row, f64)| {
        (!can_reduce_violation(reducer.row_bounds(row), entry), reducer.matrix().row_len(row))
    };
    reducer.matrix().col(col).min_by_key(sort_key).map(|(row, _)| row)
}

/// `min_activities` holds a lower bound on each row's activity.
fn dominates(
    reducer: &Reducer,
    min_activities: &IndexVec<Row, f64>,
    candidate: Col,
    col: Col,
) -> bool {
    let matrix = reducer.matrix();
    let entry = |row, col| matrix.get(row, col).unwrap_or(0.0);
    let entry_pairs = || {
        matrix.col(col).map(|(row, col_entry)| {
            (row, reducer.row_bounds(row), col_entry, entry(row, candidate))
        })
    };
    let dominates_in_rows = || {
        entry_pairs().all(|(_, row_bounds, col_entry, candidate_entry)| {
            !can_reduce_violation(row_bounds, col_entry - candidate_entry)
        }) && matrix.col(candidate).all(|(row, candidate_entry)| {
            !can_reduce_violation(reducer.row_bounds(row), entry(row, col) - candidate_entry)
        })
    };
    let are_in_conflict = || {
        entry_pairs().any(|(row, row_bounds, col_entry, candidate_entry)| {
            min_activities[row] + col_entry.max(0.0) + candidate_entry.max(0.0)
                > row_bounds.upper + MIN_CONFLICT_VIOLATION * col_entry.abs().max(1.0)
        })
    };
    let makes_col_redundant = || {
        reducer.cost(col) >= 0.0
            && entry_pairs().all(|(row, row_bounds, col_entry, candidate_entry)| {
                !can_reduce_violation(row_bounds, col_entry)
                    || (col_entry > 0.0
                        && min_activities[row] + candidate_entry >= row_bounds.lower)
            })
    };
    reducer.cost(candidate) <= reducer.cost(col)
        && dominates_in_rows()
        && (are_in_conflict() || makes_col_redundant())
}
