//! The primal ratio test: which basic variable blocks a move.
//!
//! The first pass finds the longest step that takes no variable more than the tolerance past a
//! bound. The second takes the largest pivot among the variables that reach a bound within it.
//!
//! Source: Harris, "Pivot selection methods of the Devex LP code" (1973).

use orbitope_base::SparseEntry;
use orbitope_model::BasisStatus;

use crate::point::BasicValue;
use crate::tolerances::Tolerances;

/// The basic variable that reaches a bound.
#[derive(Clone, Copy)]
pub(crate) struct Blocker {
    pub position: usize,
    pub bound_status: BasisStatus,
    /// Its entry in the tableau column.
    pub pivot: f64,
    /// How far the entering variable moves until then. It is negative if the bound is already
    /// passed.
    pub distance: f64,
}

/// Finds what blocks a variable with this tableau `column` from moving `max_step` in `direction`,
/// ±1.
pub(crate) fn find_blocker(
    column: &[SparseEntry],
    direction: f64,
    max_step: f64,
    values: &[BasicValue],
    tolerances: &Tolerances,
) -> Option<Blocker> {
    let slack = |entry: &SparseEntry| {
        let BasicValue { value, bounds } = values[entry.index()];
        if entry.value * direction > 0.0 { value - bounds.lower } else { bounds.upper - value }
    };
    let candidates = || column.iter().filter(|entry| entry.value.abs() > tolerances.pivot);
    let mut step_limit = f64::INFINITY;
    for entry in candidates() {
        let slack = slack(entry) + tolerances.primal;
        if slack < step_limit * entry.value.abs() {
            step_limit = slack.max(0.0) / entry.value.abs();
        }
    }
    if max_step <= step_limit {
        return None;
    }
    let step_limit = step_limit * (1.0 + 4.0 * f64::EPSILON);
    let reached = candidates().filter(|entry| slack(entry) <= step_limit * entry.value.abs());
    reached.max_by_key(|entry| entry.value.abs().to_bits()).map(|entry| Blocker {
        position: entry.index(),
        bound_status: if entry.value * direction > 0.0 {
            BasisStatus::AtLower
        } else {
            BasisStatus::AtUpper
        },
        pivot: entry.value,
        distance: slack(entry) / entry.value.abs(),
    })
}
