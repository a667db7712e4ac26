//! Checks the feasibility of one row.

use orbitope_base::Idx;
use orbitope_model::{Bounds, Problem, Term};

use crate::exact::ExactSum;
use crate::{ViolationKind, tolerance};

/// Checks `Σ terms` at `values` against `bounds`, as for a row of `problem`.
pub fn check_row(
    problem: &Problem,
    terms: &[Term],
    bounds: Bounds,
    values: &[f64],
) -> Option<ViolationKind> {
    let (mut estimate, mut magnitude, mut max_coefficient) = (0.0, 0.0, 0.0_f64);
    for term in terms {
        let product = term.coefficient * values[term.col.index()];
        estimate += product;
        magnitude += product.abs();
        max_coefficient = max_coefficient.max(term.coefficient.abs());
    }
    let mut max_violation = tolerance::compute_row_tolerance(problem, max_coefficient);

    // Twice the classical bound on the error of a dot product; the last term covers underflow.
    let error = (terms.len() + 2) as f64 * f64::EPSILON * magnitude + f64::MIN_POSITIVE;
    let is_provably_satisfied = |violation: f64| violation + error <= 0.5 * max_violation;
    if is_provably_satisfied(bounds.lower - estimate)
        && is_provably_satisfied(estimate - bounds.upper)
    {
        return None;
    }

    let is_integral = |term: &Term| {
        problem.variables()[term.col].kind.is_integer() && tolerance::is_integral(term.coefficient)
    };
    if !terms.iter().all(is_integral) {
        max_violation += tolerance::compute_roundoff_tolerance(magnitude);
    }
    let mut activity = ExactSum::default();
    for term in terms {
        activity.add_product(term.coefficient, values[term.col.index()]);
    }
    let above = |bound: f64| {
        let mut difference = activity.clone();
        difference.add_product(bound, -1.0);
        difference.round_to_f64()
    };
    ViolationKind::from_distances(bounds, -above(bounds.lower), above(bounds.upper), max_violation)
}
