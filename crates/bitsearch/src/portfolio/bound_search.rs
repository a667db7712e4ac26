//! Lowers the upper bound of a search that is far from its end.
//!
//! A depth-first search says little about its bound until it is nearly done. But a tree shrinks
//! exponentially as its threshold rises. So a second tree proves that no solution is heavier than a
//! threshold well above the incumbent, and is then run again with a lower one.

use crate::cover::{CoverTree, Subproblem};
use crate::frontier::{Frontier, SearchStatistics};
use crate::packing::{Solution, Weight};
use crate::rounds::{RoundExecutor, Work};

/// Each threshold lies below the last by the gap to the incumbent divided by this value.
const STEP_DIVISOR: Weight = 8;
/// It gets `WORK_FRACTION` of the work, once that exceeds `MIN_COMPLETED_WORK`, while at least
/// `MIN_REMAINING_FACTOR` times as much is left.
const WORK_FRACTION: f64 = 0.05;
const MIN_COMPLETED_WORK: f64 = 2e8;
const MIN_REMAINING_FACTOR: f64 = 30.0;

#[derive(Default)]
pub(super) struct BoundSearch {
    frontier: Option<Frontier<Subproblem>>,
    /// The weight of `statistics.best` is the threshold.
    pub statistics: SearchStatistics,
}

impl BoundSearch {
    pub fn is_due(&self, completed_work: f64, remaining_work: f64, gap: Weight) -> bool {
        gap > 1
            && completed_work > MIN_COMPLETED_WORK
            && remaining_work > MIN_REMAINING_FACTOR * completed_work
            && (self.statistics.work as f64) < WORK_FRACTION * completed_work
    }

    /// Runs one round. It may improve `incumbent`, and lower `bound`.
    pub fn run_round(
        &mut self,
        tree: &CoverTree,
        executor: &mut RoundExecutor,
        budget: Work,
        (incumbent, bound): (&mut Solution, &mut Weight),
    ) {
        let unfinished = self.frontier.take().filter(|_| self.statistics.best.weight < *bound);
        let mut frontier = unfinished.unwrap_or_else(|| {
            let weight = *bound - ((*bound - incumbent.weight) / STEP_DIVISOR).max(1);
            self.statistics.best = Solution { items: Vec::new(), weight };
            Frontier::new(tree.root())
        });
        let threshold = self.statistics.best.weight;
        frontier.run_round(tree, executor, budget, &mut self.statistics);
        if self.statistics.best.weight > threshold {
            incumbent.update_if_better(&self.statistics.best);
        }
        if frontier.is_empty() {
            *bound = self.statistics.best.weight.min(*bound);
        } else {
            self.frontier = Some(frontier);
        }
    }
}
