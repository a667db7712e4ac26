//! The allowed violation of each kind of constraint.
//!
//! Doubles only approximate decimals such as 0.1 and fractions such as 1/3, so a correct solution
//! can have small violations.

use orbitope_model::{Problem, VariableKind};

/// About 45 rounding errors: enough for an LP solution, while a violation of 1 is still detected
/// in a row of magnitude 1e13.
const RELATIVE_TOLERANCE: f64 = 1e-14;

/// Whether `value` counts as zero for an SOS, an indicator or a semi-continuous variable.
pub(crate) fn is_zero(problem: &Problem, value: f64) -> bool {
    value.abs() <= problem.tolerances.feasibility
}

pub(crate) fn is_integral(value: f64) -> bool {
    // Casts are single instructions on every processor, which `trunc` is not.
    value.abs() >= 1.0 / f64::EPSILON || value as i64 as f64 == value
}

/// Returns the allowed violation of the bounds of a variable that has `kind` and `value`.
pub(crate) fn compute_bound_tolerance(problem: &Problem, value: f64, kind: VariableKind) -> f64 {
    let roundoff = if kind.is_integer() { 0.0 } else { RELATIVE_TOLERANCE * value.abs() };
    problem.tolerances.feasibility + roundoff
}

/// Returns the allowed violation of any row. It is proportional to a `max_coefficient` below 1,
/// since a row that is scaled down would otherwise constrain nothing.
pub(crate) fn compute_row_tolerance(problem: &Problem, max_coefficient: f64) -> f64 {
    let scale = if max_coefficient == 0.0 { 1.0 } else { max_coefficient.min(1.0) };
    problem.tolerances.feasibility * scale
}

/// Returns the additional allowed violation of a row with non-integral terms, whose absolute
/// values sum to `magnitude`.
pub(crate) fn compute_roundoff_tolerance(magnitude: f64) -> f64 {
    if magnitude.is_finite() { RELATIVE_TOLERANCE * magnitude } else { 0.0 }
}
