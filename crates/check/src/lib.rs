//! Checks a solution against the original model in exact arithmetic.
//!
//! No result depends on roundoff error: floating-point arithmetic only accepts a row whose distance
//! from the tolerance exceeds a proven bound on its error, and every other row is summed exactly.

mod exact;
mod rows;
mod tolerance;
mod violation;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Col, Problem, Row, Sos, SosKind, Variable};

use crate::exact::ExactSum;
pub use crate::rows::check_row;
pub use crate::violation::{Violation, ViolationKind};

/// The objective value of a solution, and its violations.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The exact objective value with its constant, correctly rounded.
    /// It is NaN if a value is missing or not finite.
    pub objective: f64,
    /// The violated constraints. The solution is feasible if this is empty.
    pub violations: Vec<Violation>,
}

/// Checks `values`, one for each variable, against every requirement of `problem`.
pub fn check(problem: &Problem, values: &[f64]) -> Report {
    let variables = problem.variables();
    if values.len() != variables.len() {
        let violation_kind =
            ViolationKind::WrongLength { expected: variables.len(), found: values.len() };
        let violations =
            vec![Violation { subject: "the solution".to_owned(), kind: violation_kind }];
        return Report { objective: f64::NAN, violations };
    }
    let mut violations = Vec::new();
    let mut report = |kind: &str, name: &str, position: usize, violation_kind| {
        violations.push(Violation::new(kind, name, position, violation_kind));
    };
    for (col, variable) in variables.enumerated() {
        if let Some(violation_kind) = check_variable(problem, variable, values[col.index()]) {
            report("variable", problem.variable_name(col), col.index(), violation_kind);
        }
    }
    if !values.iter().all(|value| value.is_finite()) {
        return Report { objective: f64::NAN, violations };
    }
    for (row, _) in
        find_active_rows(problem, values).enumerated().filter(|(_, is_active)| **is_active)
    {
        let (terms, bounds) = (problem.row_terms(row), problem.row_bounds()[row]);
        if let Some(violation_kind) = check_row(problem, terms, bounds, values) {
            report("row", problem.row_name(row), row.index(), violation_kind);
        }
    }
    for (position, set) in problem.sos.iter().enumerate() {
        if let Some(violation_kind) = check_sos(problem, set, values) {
            report("special ordered set", &set.name, position, violation_kind);
        }
    }
    let mut objective = ExactSum::default();
    objective.add_product(problem.objective_constant, 1.0);
    for (variable, &value) in variables.iter().zip(values) {
        objective.add_product(variable.cost, value);
    }
    Report { objective: objective.round_to_f64(), violations }
}

fn check_variable(problem: &Problem, variable: &Variable, value: f64) -> Option<ViolationKind> {
    let Variable { bounds, kind, .. } = *variable;
    let max_violation = tolerance::compute_bound_tolerance(problem, value, kind);
    if !value.is_finite() {
        Some(ViolationKind::NotFinite)
    } else if kind.is_integer() && !tolerance::is_integral(value) {
        Some(ViolationKind::Fractional { value })
    } else if kind.is_semi() && tolerance::is_zero(problem, value) {
        None
    } else {
        // One subtraction is correctly rounded, just as an exact sum is.
        ViolationKind::from_distances(
            bounds,
            bounds.lower - value,
            value - bounds.upper,
            max_violation,
        )
    }
}

/// A conditional row is active only while an indicator triggers it.
fn find_active_rows(problem: &Problem, values: &[f64]) -> IndexVec<Row, bool> {
    let mut is_active = IndexVec::from(vec![true; problem.row_bounds().len()]);
    for indicator in &problem.indicators {
        is_active[indicator.row] = false;
    }
    for indicator in &problem.indicators {
        let is_one = !tolerance::is_zero(problem, values[indicator.trigger.index()]);
        is_active[indicator.row] |= is_one == indicator.when_one;
    }
    is_active
}

fn check_sos(problem: &Problem, set: &Sos, values: &[f64]) -> Option<ViolationKind> {
    let is_nonzero = |&(col, _): &(Col, f64)| !tolerance::is_zero(problem, values[col.index()]);
    let first = set.members.iter().position(is_nonzero)?;
    let last = set.members.iter().rposition(is_nonzero)?;
    let max_nonzero_count = match set.kind {
        SosKind::One => 1,
        SosKind::Two => 2,
    };
    let member = |position: usize| {
        let (col, _) = set.members[position];
        (problem.variable_name(col).to_owned(), values[col.index()])
    };
    (last - first >= max_nonzero_count)
        .then(|| ViolationKind::BothNonzero(Box::new([member(first), member(last)])))
}
