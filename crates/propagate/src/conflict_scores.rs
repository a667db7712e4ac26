//! How often, and how recently, each bound took part in a conflict. Branch-and-cut branches by it.
//!
//! Source: Achterberg, "Conflict analysis in mixed integer programming" (2007).

use orbitope_base::IndexVec;

use crate::View;

/// The factor by which the increment grows after each conflict.
const GROWTH: f64 = 1.02;
const RESCALE_THRESHOLD: f64 = 1e50;

/// A decaying count of conflicts for an increase in each view's bound.
#[derive(Clone, Debug)]
pub struct ConflictScores {
    scores: IndexVec<View, f64>,
    sum: f64,
    increment: f64,
}

impl ConflictScores {
    pub(crate) fn new() -> Self {
        Self { scores: IndexVec::default(), sum: 0.0, increment: 1.0 }
    }

    /// The score of `view`.
    pub fn get_score(&self, view: View) -> f64 {
        self.scores[view]
    }

    /// The mean score of all views.
    pub fn compute_mean(&self) -> f64 {
        self.sum / self.scores.len().max(1) as f64
    }

    pub(crate) fn add_view(&mut self) {
        self.scores.push(0.0);
    }

    pub(crate) fn bump_views(&mut self, views: &[View]) {
        for &view in views {
            self.scores[view] += self.increment;
            self.sum += self.increment;
        }
    }

    pub(crate) fn decay_scores(&mut self) {
        self.increment *= GROWTH;
        if self.increment > RESCALE_THRESHOLD {
            self.scores.iter_mut().for_each(|score| *score /= RESCALE_THRESHOLD);
            self.sum /= RESCALE_THRESHOLD;
            self.increment /= RESCALE_THRESHOLD;
        }
    }
}
