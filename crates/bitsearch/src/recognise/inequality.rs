//! One bound of a row, as `Σ coefficient·x ≤ limit`.

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Col, Problem, Row, Term};

use super::compute_rounding_tolerance;

#[derive(Clone, Copy)]
pub(super) struct Inequality<'a> {
    pub row: Row,
    terms: &'a [Term],
    /// -1 for the row's lower bound, and 1 for its upper bound.
    sign: f64,
    limit: f64,
    tolerance: f64,
}

impl<'a> Inequality<'a> {
    /// Returns one inequality for each finite row bound of `problem`.
    pub fn collect_from_problem(problem: &'a Problem) -> Vec<Self> {
        let tolerance = compute_rounding_tolerance(problem);
        let inequalities = problem.row_bounds().enumerated().flat_map(|(row, bounds)| {
            let terms = problem.row_terms(row);
            [(1.0, bounds.upper), (-1.0, -bounds.lower)].map(|(sign, limit)| Self {
                row,
                terms,
                sign,
                limit,
                tolerance,
            })
        });
        inequalities.filter(|inequality| inequality.limit < f64::INFINITY).collect()
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (Col, f64)> + Clone + use<'a> {
        let sign = self.sign;
        self.terms.iter().map(move |term| (term.col, sign * term.coefficient))
    }

    /// How far below the limit the sum is when each term takes the value that `term_value` picks
    /// from its minimum and maximum. Negative only when the row is truly violated.
    pub fn compute_slack(
        &self,
        domains: &IndexVec<Col, Bounds>,
        term_value: impl Fn(f64, f64) -> f64,
    ) -> f64 {
        let (mut slack, mut magnitude, mut max_coefficient) =
            (self.limit, self.limit.abs(), 0.0f64);
        let mut is_integral = self.limit.fract() == 0.0;
        for (col, coefficient) in self.terms() {
            let (min_value, max_value) = compute_term_range(coefficient, domains[col]);
            let value = term_value(min_value, max_value);
            slack -= value;
            magnitude += value.abs();
            max_coefficient = max_coefficient.max(coefficient.abs());
            is_integral &= value.fract() == 0.0 && coefficient.fract() == 0.0;
        }
        // Sums of integers are exact until they outgrow the mantissa.
        if !slack.is_finite() || is_integral && magnitude < 1.0 / f64::EPSILON {
            return slack;
        }
        slack + self.tolerance * max_coefficient.min(1.0) + 4.0 * f64::EPSILON * magnitude
    }

    /// The slack when every term is at its minimum.
    pub fn compute_max_slack(&self, domains: &IndexVec<Col, Bounds>) -> f64 {
        self.compute_slack(domains, |min_value, _| min_value)
    }

    /// The slack when every term is at its maximum.
    pub fn compute_min_slack(&self, domains: &IndexVec<Col, Bounds>) -> f64 {
        self.compute_slack(domains, |_, max_value| max_value)
    }
}

/// The minimum and maximum value of `coefficient·x`.
pub(super) fn compute_term_range(coefficient: f64, domain: Bounds) -> (f64, f64) {
    let (at_lower, at_upper) = (coefficient * domain.lower, coefficient * domain.upper);
    if coefficient > 0.0 { (at_lower, at_upper) } else { (at_upper, at_lower) }
}
