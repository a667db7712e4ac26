//! Devex pricing: which variable enters.
//!
//! A variable's score is its squared reduced cost over a weight. The weight estimates the squared
//! length of its edge, counting only the *reference* variables: those nonbasic at the last reset.
//!
//! Source: Harris, "Pivot selection methods of the Devex LP code" (1973).

use orbitope_base::SparseEntry;
use orbitope_model::BasisStatus;

use crate::max_score::MaxScoreTracker;
use crate::point::Point;
use crate::reduced_costs::compute_dual_infeasibility;

/// The weights are reset when one exceeds its exact value by this factor.
const MAX_WEIGHT_ERROR: f64 = 100.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Devex {
    weights: Vec<f64>,
    is_reference: Vec<bool>,
    scores: MaxScoreTracker,
    tolerance: f64,
}

impl Devex {
    pub fn reset(&mut self, point: &Point) {
        self.is_reference.clear();
        self.is_reference.extend(point.statuses.iter().map(|&status| status != BasisStatus::Basic));
        self.weights.clear();
        self.weights.resize(point.statuses.len(), 1.0);
    }

    /// Scores every variable whose dual infeasibility exceeds `tolerance`.
    pub fn score_all(&mut self, point: &Point, reduced_costs: &[f64], tolerance: f64) {
        self.tolerance = tolerance;
        self.scores.reset(reduced_costs.len());
        (0..reduced_costs.len()).for_each(|var| self.update_score(var, point, reduced_costs));
    }

    #[inline]
    pub fn update_score(&mut self, var: usize, point: &Point, reduced_costs: &[f64]) {
        let infeasibility =
            compute_dual_infeasibility(reduced_costs[var], point.all_move_directions()[var]);
        let infeasibility = if infeasibility > self.tolerance { infeasibility } else { 0.0 };
        self.scores.set(var, infeasibility * infeasibility / self.weights[var]);
    }

    /// Excludes `var` from pricing until its reduced cost changes.
    pub fn reject_candidate(&mut self, var: usize) {
        self.scores.set(var, 0.0);
    }

    pub fn select_best(&mut self) -> Option<usize> {
        self.scores.select_best()
    }

    pub fn search_work(&self) -> u64 {
        self.scores.search_work()
    }

    /// Updates the weights for a pivot on `entering` that is about to be made.
    /// Returns whether they are still accurate enough to keep.
    pub fn update_weights(
        &mut self,
        entering: SparseEntry,
        leaving: usize,
        row: &[SparseEntry],
        column: &[SparseEntry],
        point: &Point,
    ) -> bool {
        let reference_term =
            |var: usize, length: f64| f64::from(self.is_reference[var]) * length * length;
        let lengths =
            column.iter().map(|entry| reference_term(point.basic[entry.index()], entry.value));
        let weight = (reference_term(entering.index(), 1.0) + lengths.sum::<f64>()).max(1.0);
        let is_accurate = self.weights[entering.index()] <= MAX_WEIGHT_ERROR * weight;
        let scale = weight / (entering.value * entering.value);
        self.weights[leaving] = scale.max(1.0);
        for entry in row {
            let (old, new) = (self.weights[entry.index()], scale * entry.value * entry.value);
            self.weights[entry.index()] = if new > old { new } else { old };
        }
        is_accurate
    }
}
