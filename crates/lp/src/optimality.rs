//! Checking a solution against the original, unscaled problem.
//!
//! Optimality is measured in the objective: it must be near a dual bound that holds despite
//! rounding.
//!
//! An error is *acceptable* if it is within the documented tolerances, and *negligible* if it is
//! also small relative to the terms that it came from. The second test catches a model whose
//! numbers are all tiny.

use orbitope_base::{CompensatedSum, IndexVec, TrackedSum};
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Col, Problem, Row, Tolerances};
use orbitope_simplex::LagrangianBound;

/// The absolute violation that is allowed at the default `FeasibilityTol`, and the violation
/// relative to the terms. Both are slightly below those of `orbitope_check`.
const ABSOLUTE_TOLERANCE: f64 = 9e-7;
const RELATIVE_TOLERANCE: f64 = 8e-15;
/// A negligible violation, relative to the terms and the largest coefficient. It is far below the
/// tolerance, since nearly parallel rows can turn a small violation into a large objective error.
const NEGLIGIBLE_VIOLATION: f64 = 1e-12;
/// The gap between objective and dual bound, relative to the objective or the smallest nonzero
/// cost.
const NEGLIGIBLE_GAP: f64 = 1e-8;
const ACCEPTABLE_GAP: f64 = 9e-7;

/// The size of the errors of a vertex, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ErrorLevel {
    Negligible,
    Acceptable,
    Excessive,
}

impl ErrorLevel {
    fn from_error(error: f64, negligible: f64, acceptable: f64) -> Self {
        match (error <= negligible, error <= acceptable) {
            (true, true) => Self::Negligible,
            (false, true) => Self::Acceptable,
            (_, false) => Self::Excessive,
        }
    }
}

/// A variable's value or a row's activity, with its bounds.
struct BoundedValue {
    value: f64,
    bounds: Bounds,
    /// The sum of the magnitudes of its terms.
    magnitude: f64,
    /// The maximum absolute coefficient, capped at 1. Tolerances are proportional to it.
    scale: f64,
}

impl BoundedValue {
    fn classify_errors(&self, feasibility: f64) -> ErrorLevel {
        let violation = (self.bounds.lower - self.value).max(self.value - self.bounds.upper);
        let negligible = NEGLIGIBLE_VIOLATION * (self.scale + self.magnitude);
        if self.value.is_finite() {
            ErrorLevel::from_error(
                violation,
                negligible,
                feasibility * self.scale + RELATIVE_TOLERANCE * self.magnitude,
            )
        } else {
            ErrorLevel::Excessive
        }
    }
}

/// Checks only that `values` are feasible.
pub(crate) fn classify_primal_errors(problem: &Problem, values: &IndexVec<Col, f64>) -> ErrorLevel {
    let cols = problem.variables().indices().map(|col| evaluate_column(problem, values, col));
    let rows = problem.row_bounds().indices().map(|row| evaluate_row(problem, values, row));
    // A looser tolerance is not used: it could report a provably infeasible problem as optimal.
    let factor = (problem.tolerances.feasibility / Tolerances::DEFAULT.feasibility).min(1.0);
    cols.chain(rows)
        .map(|bounded_value| bounded_value.classify_errors(factor * ABSOLUTE_TOLERANCE))
        .fold(ErrorLevel::Negligible, ErrorLevel::max)
}

/// Checks that `vertex` is feasible, and that its objective value is near `dual_bound`. If
/// `OptimalityTol` is below its default, it also checks each reduced cost.
pub(crate) fn classify_errors(
    problem: &Problem,
    vertex: &BasicSolution,
    dual_bound: f64,
) -> ErrorLevel {
    if problem.tolerances.optimality < Tolerances::DEFAULT.optimality
        && !is_dual_feasible(problem, vertex)
    {
        return ErrorLevel::Excessive;
    }
    let (values, constant) = (&vertex.values, problem.objective_constant);
    let (mut objective, mut violation_cost) = (CompensatedSum::new(constant), 0.0);
    for (variable, &value) in problem.variables().iter().zip(values.iter()) {
        if variable.cost != 0.0 {
            objective.add_product(variable.cost, value);
            violation_cost += (variable.cost * (value - variable.bounds.clamp(value))).abs();
        }
    }
    let gap = (objective.value() - dual_bound).abs() + violation_cost
        - TrackedSum::new(constant).error_bound();
    let scale = objective.value().abs().max(problem.find_min_cost().unwrap_or(1.0));
    ErrorLevel::from_error(gap, NEGLIGIBLE_GAP * scale, ACCEPTABLE_GAP * scale)
        .max(classify_primal_errors(problem, values))
}

/// Sets to zero the values that are only roundoff error, if a huge cost makes them worsen the
/// objective significantly. Returns the change in the objective.
///
/// Such a value is exact for the doubles of a problem, but not for the decimals that they stand for.
pub fn remove_costly_roundoff(problem: &Problem, values: &mut IndexVec<Col, f64>) -> f64 {
    let max_value = values.iter().fold(0.0, |max, value| value.abs().max(max));
    let max_roundoff = 4.0 * f64::EPSILON * max_value.min(1.0);
    let (mut objective, mut change, mut cols) = (problem.objective_constant, 0.0, Vec::new());
    for (col, variable) in problem.variables().enumerated() {
        let term = variable.cost * values[col];
        objective += term;
        if problem.sense.sign() * term > 0.0 && values[col].abs() <= max_roundoff {
            change -= term;
            cols.push(col);
        }
    }
    let compute_scale = || objective.abs().max(problem.find_min_cost().unwrap_or(1.0));
    if cols.is_empty() || change.abs() <= NEGLIGIBLE_GAP * compute_scale() {
        return 0.0;
    }
    let mut rounded_values = values.clone();
    cols.into_iter().for_each(|col| rounded_values[col] = 0.0);
    if classify_primal_errors(problem, &rounded_values) > ErrorLevel::Negligible {
        return 0.0;
    }
    *values = rounded_values;
    change
}

/// Whether the sign of each reduced cost and dual matches its basis status, within `OptimalityTol`
/// plus roundoff error.
fn is_dual_feasible(problem: &Problem, vertex: &BasicSolution) -> bool {
    let has_valid_sign = |dual: f64, magnitude: f64, status, bounds: Bounds| {
        let violation = match status {
            BasisStatus::AtLower => -problem.sense.sign() * dual,
            BasisStatus::AtUpper => problem.sense.sign() * dual,
            BasisStatus::Basic | BasisStatus::Free => dual.abs(),
        };
        bounds.lower == bounds.upper
            || violation <= problem.tolerances.optimality + RELATIVE_TOLERANCE * magnitude
    };
    let mut magnitudes: IndexVec<Col, f64> =
        problem.variables().iter().map(|variable| variable.cost.abs()).collect();
    for (row, dual) in vertex.duals.enumerated() {
        for term in problem.row_terms(row) {
            magnitudes[term.col] += (dual * term.coefficient).abs();
        }
    }
    let max_dual = vertex.duals.iter().fold(0.0, |max, dual| dual.abs().max(max));
    problem.variables().enumerated().all(|(col, variable)| {
        has_valid_sign(
            vertex.reduced_costs[col],
            magnitudes[col],
            vertex.basis.cols[col],
            variable.bounds,
        )
    }) && problem.row_bounds().enumerated().all(|(row, &bounds)| {
        has_valid_sign(vertex.duals[row], max_dual, vertex.basis.rows[row], bounds)
    })
}

/// Returns the bound on the objective that the duals of `vertex` prove, in the problem's own sense.
pub(crate) fn compute_dual_bound(problem: &Problem, vertex: &BasicSolution) -> f64 {
    let (sign, variables) = (problem.sense.sign(), problem.variables());
    let max_value = vertex.values.iter().fold(0.0, |max, value| value.abs().max(max));
    let bound = LagrangianBound::new(problem.find_min_cost().unwrap_or(0.0), max_value);
    let costs = variables.iter().map(|variable| sign * variable.cost);
    let (mut bound, reduced_costs) =
        add_rows(problem, bound, costs, vertex.duals.iter().map(|dual| sign * dual));
    for (col, &reduced_cost) in reduced_costs.enumerated() {
        bound.add_variable(reduced_cost, variables[col].bounds, || vertex.values[col]);
    }
    sign * bound.value() + problem.objective_constant
}

/// Adds to `bound` the term of each row whose multiplier has a finite bound to act on. Returns it
/// with the reduced costs for those multipliers.
pub(crate) fn add_rows(
    problem: &Problem,
    mut bound: LagrangianBound,
    costs: impl Iterator<Item = f64>,
    multipliers: impl Iterator<Item = f64>,
) -> (LagrangianBound, IndexVec<Col, TrackedSum>) {
    let mut reduced_costs: IndexVec<Col, _> = costs.map(TrackedSum::new).collect();
    for ((row, &bounds), multiplier) in problem.row_bounds().enumerated().zip(multipliers) {
        let active_bound = if multiplier > 0.0 { bounds.lower } else { bounds.upper };
        if multiplier != 0.0 && active_bound.is_finite() {
            bound.add_variable(TrackedSum::new(multiplier), bounds, || active_bound);
            for term in problem.row_terms(row) {
                reduced_costs[term.col].add(-multiplier * term.coefficient);
            }
        }
    }
    (bound, reduced_costs)
}

fn evaluate_column(problem: &Problem, values: &IndexVec<Col, f64>, col: Col) -> BoundedValue {
    BoundedValue {
        value: values[col],
        bounds: problem.variables()[col].bounds,
        magnitude: values[col].abs(),
        scale: 1.0,
    }
}

fn evaluate_row(problem: &Problem, values: &IndexVec<Col, f64>, row: Row) -> BoundedValue {
    let (mut value, mut magnitude, mut max_coefficient) = (0.0, 0.0, 0.0);
    for term in problem.row_terms(row) {
        value += term.coefficient * values[term.col];
        magnitude += (term.coefficient * values[term.col]).abs();
        max_coefficient = term.coefficient.abs().max(max_coefficient);
    }
    let scale = if max_coefficient == 0.0 { 1.0 } else { max_coefficient.min(1.0) };
    BoundedValue { value, bounds: problem.row_bounds()[row], magnitude, scale }
}
