//! Estimating the completed fraction of a tree search.
//!
//! A closed node of depth `d` stands for `2^−d` of the tree. That weight grows fast at first, since
//! the shallow nodes that close early are the easy ones. So the forecast extends the rate at which it
//! has grown over the later half of the work.
//!
//! Source: Hendel, Anderson, Le Bodic and Pfetsch, "Estimating the size of branch-and-bound trees" (2021).

use std::collections::VecDeque;

#[derive(Default)]
pub(super) struct ProgressEstimator {
    /// Earlier samples of the work and the closed tree weight.
    history: VecDeque<(f64, f64)>,
}

impl ProgressEstimator {
    /// Returns the estimated fraction of the work that is done, given the closed tree `weight`.
    pub fn estimate_completed_fraction(&mut self, work: u64, weight: f64) -> f64 {
        let work = work as f64;
        while self.history.get(1).is_some_and(|&(earlier_work, _)| 2.0 * earlier_work <= work) {
            self.history.pop_front();
        }
        let (earlier_work, earlier_weight) = self.history.front().copied().unwrap_or_default();
        if self.history.back().is_none_or(|&(last, _)| work > 1.05 * last) {
            self.history.push_back((work, weight));
        }
        if weight <= earlier_weight && weight < 1.0 {
            return 0.0;
        }
        let work_left =
            ((1.0 - weight) * (work - earlier_work) / (weight - earlier_weight)).max(0.0);
        work / (work + work_left).max(1.0)
    }
}
