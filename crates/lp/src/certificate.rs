//! Proofs that a problem has no optimum, and their verification on the original problem.

use orbitope_base::{Idx, IndexVec, TrackedSum};
use orbitope_model::{Bounds, Col, Problem, Row};
use orbitope_simplex::LagrangianBound;

use crate::optimality::add_rows;

/// A row's rate of change along a ray is zero if it is this small relative to its terms.
const RAY_CANCELLATION: f64 = 1e-12;
/// A ray must improve the objective by this fraction of the terms, or it may be rounding error.
const RAY_MARGIN: f64 = 1e-14;
/// A coefficient that has cancelled is not multiplied by bounds beyond this distance.
const MAX_BOUND_DISTANCE: f64 = 1e6;
/// Roundoff error can invalidate a computed certificate. It is therefore tested once for each of
/// these thresholds, without the entries below that fraction of its largest entry.
const DROP_THRESHOLDS: [f64; 5] = [0.0, 1e-15, 1e-13, 1e-11, 1e-9];

/// A proof that a problem has no optimum.
#[derive(Clone, Debug, PartialEq)]
pub enum Certificate {
    /// Infeasible: no number lies within this variable's bounds.
    EmptyCol(Col),
    /// Infeasible: no number lies within this row's bounds.
    EmptyRow(Row),
    /// Infeasible: multipliers `y` for the rows, such that their bounds hold `yᵀ·A·x` above its
    /// maximum over the variables' bounds.
    Farkas(IndexVec<Row, f64>),
    /// Unbounded: a direction that improves the objective and never reaches a bound.
    Ray(IndexVec<Col, f64>),
}

impl Certificate {
    pub(crate) fn from_empty_bounds(problem: &Problem) -> Option<Self> {
        let col = problem.variables().iter().position(|variable| variable.bounds.is_empty());
        let row = problem.row_bounds().iter().position(|bounds| bounds.is_empty());
        col.map(|col| Self::EmptyCol(Col::new(col)))
            .or(row.map(|row| Self::EmptyRow(Row::new(row))))
    }

    pub(crate) fn from_multipliers(problem: &Problem, multipliers: &[f64]) -> Option<Self> {
        let usable = |(&multiplier, &bounds)| {
            if minimize_product(multiplier, bounds).is_finite() { multiplier } else { 0.0 }
        };
        let multipliers: Vec<_> =
            multipliers.iter().zip(problem.row_bounds().iter()).map(usable).collect();
        drop_small_entries(&multipliers)
            .find(|multipliers| proves_infeasible(problem, multipliers))
            .map(Self::Farkas)
    }

    pub(crate) fn from_ray(problem: &Problem, ray: &[f64]) -> Option<Self> {
        let variables = problem.variables().iter();
        let usable = ray.iter().zip(variables).map(|(&rate, variable)| {
            if is_unbounded_direction(rate, variable.bounds) { rate } else { 0.0 }
        });
        drop_small_entries(&Vec::from_iter(usable))
            .find(|ray| proves_unbounded(problem, ray))
            .map(Self::Ray)
    }
}

/// `yᵀ·activities − yᵀ·A·x` is zero at every solution. This shows it positive within the bounds.
fn proves_infeasible(problem: &Problem, multipliers: &IndexVec<Row, f64>) -> bool {
    let costs = problem.variables().iter().map(|_| 0.0);
    let (mut bound, coefficients) =
        add_rows(problem, LagrangianBound::new(0.0, 0.0), costs, multipliers.iter().copied());
    for (&coefficient, variable) in coefficients.iter().zip(problem.variables().iter()) {
        let origin = variable.bounds.clamp(0.0);
        let max_distance = if coefficient.has_cancelled() { MAX_BOUND_DISTANCE } else { f64::MAX };
        bound.add_variable(
            coefficient,
            variable.bounds.relax_far_ends(origin, max_distance),
            || origin,
        );
    }
    bound.value() > 0.0
}

fn proves_unbounded(problem: &Problem, ray: &IndexVec<Col, f64>) -> bool {
    let gain: TrackedSum = problem
        .variables()
        .iter()
        .zip(ray.iter())
        .map(|(variable, rate)| -problem.sense.sign() * variable.cost * rate)
        .filter(|&term| term != 0.0)
        .collect();
    gain.value > RAY_MARGIN * gain.magnitude
        && problem.row_bounds().enumerated().all(|(row, &bounds)| {
            let terms = problem.row_terms(row).iter();
            let rate: TrackedSum = terms.map(|term| term.coefficient * ray[term.col]).collect();
            rate.value.abs() <= RAY_CANCELLATION * rate.magnitude
                || is_unbounded_direction(rate.value, bounds)
        })
}

/// Returns the minimum of `factor·x` for `x` within `bounds`.
fn minimize_product(factor: f64, bounds: Bounds) -> f64 {
    if factor == 0.0 {
        0.0
    } else {
        factor * if factor > 0.0 { bounds.lower } else { bounds.upper }
    }
}

/// Whether `bounds` is infinite in the direction of `rate`.
fn is_unbounded_direction(rate: f64, bounds: Bounds) -> bool {
    minimize_product(-rate, bounds).is_infinite()
}

fn drop_small_entries<I>(values: &[f64]) -> impl Iterator<Item = IndexVec<I, f64>> {
    let max_magnitude =
        values.iter().fold(0.0, |max_magnitude, value| value.abs().max(max_magnitude));
    let cleaned = move |threshold: f64| {
        values
            .iter()
            .map(|&value| if value.abs() > threshold * max_magnitude { value } else { 0.0 })
            .collect()
    };
    DROP_THRESHOLDS.into_iter().map(cleaned)
}
