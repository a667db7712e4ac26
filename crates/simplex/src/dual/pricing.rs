//! Dual steepest edge: which infeasible basic variable leaves.
//!
//! A variable's score is its squared violation over its *weight*, the squared norm of its row of
//! `B⁻¹`. Weights are updated in each pivot by a recurrence that needs one more solve. They start
//! at 1, which is exact for a basis of logical variables. For any other basis, a weight is
//! recomputed when its row is chosen, and pricing is repeated if it was far too small.
//!
//! Source: Forrest and Goldfarb, "Steepest-edge simplex algorithms for linear programming" (1992).

use orbitope_base::SparseEntry;

use crate::max_score::MaxScoreTracker;
use crate::point::BasicValue;

/// The minimum weight. Cancellation in the recurrence can otherwise make a weight negative.
const MIN_WEIGHT: f64 = 1e-4;
/// A chosen row is accepted if its updated weight is at least this fraction of its exact weight.
const MIN_WEIGHT_RATIO: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub(crate) struct SteepestEdge {
    /// The weights, by position.
    weights: Vec<f64>,
    /// The weights by variable, saved while positions are renumbered.
    pub saved_weights: Vec<f64>,
    scores: MaxScoreTracker,
    tolerance: f64,
}

impl SteepestEdge {
    pub fn save_weights(&mut self, basic: &[usize]) {
        basic
            .iter()
            .zip(&self.weights)
            .for_each(|(&var, &weight)| self.saved_weights[var] = weight);
    }

    pub fn load_weights(&mut self, basic: &[usize]) {
        self.weights.clear();
        self.weights.extend(basic.iter().map(|&var| self.saved_weights[var]));
    }

    pub fn weight(&self, position: usize) -> f64 {
        self.weights[position]
    }

    pub fn set_weight(&mut self, position: usize, weight: f64) {
        self.weights[position] = weight.max(MIN_WEIGHT);
    }

    /// Scores every variable that violates its bounds by more than `tolerance`.
    pub fn score_all(&mut self, values: &[BasicValue], tolerance: f64) {
        self.tolerance = tolerance;
        self.scores.reset(values.len());
        values.iter().enumerate().for_each(|(position, value)| self.update_score(position, value));
    }

    #[inline]
    pub fn update_score(&mut self, position: usize, value: &BasicValue) {
        let violation = value.violation();
        let violation = if violation > self.tolerance { violation } else { 0.0 };
        self.scores.set(position, violation * violation / self.weights[position]);
    }

    /// Excludes `position` from pricing until its value changes.
    pub fn reject_candidate(&mut self, position: usize) {
        self.scores.set(position, 0.0);
    }

    pub fn select_best(&mut self) -> Option<usize> {
        self.scores.select_best()
    }

    /// The number of variables with a positive score.
    pub fn violation_count(&self) -> usize {
        self.scores.positive_count()
    }

    pub fn search_work(&self) -> u64 {
        self.scores.search_work()
    }

    /// Recomputes the weight at `position` from its `inverse_row`. Returns whether the row is
    /// accepted.
    pub fn recompute_weight(&mut self, position: usize, inverse_row: &[SparseEntry]) -> bool {
        let estimate = self.weights[position];
        self.set_weight(position, inverse_row.iter().map(|entry| entry.value * entry.value).sum());
        estimate >= MIN_WEIGHT_RATIO * self.weights[position] || self.weights[position].is_nan()
    }

    /// Updates the weight for the subtraction of `ratio` times the pivot row, whose weight is
    /// `pivot_weight`, from the row at `position`. `inner_product` is that of the two rows.
    #[inline]
    pub fn update_weight(
        &mut self,
        position: usize,
        ratio: f64,
        pivot_weight: f64,
        inner_product: f64,
    ) {
        let weight = self.weights[position] + ratio * (ratio * pivot_weight - 2.0 * inner_product);
        self.weights[position] = if weight > MIN_WEIGHT { weight } else { MIN_WEIGHT };
    }
}
