//! Branching statistics of each variable.
//!
//! A view's *pseudocost* is the mean increase in the LP bound per unit increase of the view.
//!
//! Source: Bénichou et al., "Experiments in mixed-integer linear programming" (1971).

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Col, Pseudocost};
use orbitope_presolve::PostsolveStack;
use orbitope_propagate::{Literal, View};
use orbitope_simplex::LpStatus;

/// Sums of observations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BranchingStatistics {
    rate_sum: f64,
    rate_count: u32,
    failures: u32,
    inference_sum: f64,
    branchings: u32,
}

impl BranchingStatistics {
    fn add(&mut self, other: &Self) {
        self.rate_sum += other.rate_sum;
        self.rate_count = self.rate_count.saturating_add(other.rate_count);
        self.failures = self.failures.saturating_add(other.failures);
        self.inference_sum += other.inference_sum;
        self.branchings = self.branchings.saturating_add(other.branchings);
    }

    /// Returns the means with the weight of at most one observation, for a modified problem.
    fn with_unit_weight(&self) -> Self {
        let (rate_count, branchings) = (self.rate_count.min(1), self.branchings.min(1));
        Self {
            rate_sum: self.rate_sum / f64::from(self.rate_count.max(1)),
            inference_sum: self.inference_sum / f64::from(self.branchings.max(1)),
            failures: 0,
            rate_count,
            branchings,
        }
    }
}

/// An observation of one view.
pub(crate) type Observation = (View, BranchingStatistics);

/// The means over all views.
pub(crate) struct MeanStatistics {
    pub rate: f64,
    pub failure_rate: f64,
    pub inferences: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Pseudocosts {
    view_statistics: IndexVec<View, BranchingStatistics>,
    total: BranchingStatistics,
    /// The observations not yet exported to other threads, if there are other threads.
    journal: Option<Vec<Observation>>,
}

impl Pseudocosts {
    pub fn new(column_count: usize) -> Self {
        Self {
            view_statistics: vec![BranchingStatistics::default(); 2 * column_count].into(),
            total: BranchingStatistics::default(),
            journal: None,
        }
    }

    /// Returns initial pseudocosts for the subproblem that has only `cols`.
    pub fn restrict_to_columns(&self, cols: &[Col]) -> Self {
        let views = cols.iter().flat_map(|&col| [View::from_col(col), !View::from_col(col)]);
        let view_statistics: IndexVec<View, _> =
            views.map(|view| self.view_statistics[view].with_unit_weight()).collect();
        let mut total = BranchingStatistics::default();
        view_statistics.iter().for_each(|statistics| total.add(statistics));
        Self { view_statistics, total, journal: None }
    }

    /// Records the LP's `status` and objective `gain` after `view` was increased by `distance`.
    pub fn record_lp_result(&mut self, view: View, status: LpStatus, gain: f64, distance: f64) {
        let failures = u32::from(matches!(status, LpStatus::Infeasible | LpStatus::Cutoff));
        let is_measured = gain.is_finite()
            && matches!(status, LpStatus::Optimal | LpStatus::Cutoff | LpStatus::LimitReached);
        let rate_sum = if is_measured { gain.max(0.0) / distance.max(1e-3) } else { 0.0 };
        self.record_observation(
            view,
            BranchingStatistics {
                rate_sum,
                rate_count: is_measured.into(),
                failures,
                ..BranchingStatistics::default()
            },
        );
    }

    /// Records that propagation changed `count` bounds after branching up on `view`.
    pub fn record_inferences(&mut self, view: View, count: usize) {
        self.record_observation(
            view,
            BranchingStatistics {
                inference_sum: count as f64,
                branchings: 1,
                ..BranchingStatistics::default()
            },
        );
    }

    /// Returns the minimum of the observation counts of both directions of `col`.
    pub fn count_observations(&self, col: Col) -> u32 {
        let count = |view: View| {
            self.view_statistics[view]
                .rate_count
                .saturating_add(self.view_statistics[view].failures / 2)
        };
        count(View::from_col(col)).min(count(!View::from_col(col)))
    }

    pub fn rate(&self, view: View) -> f64 {
        let statistics = if self.view_statistics[view].rate_count > 0 {
            &self.view_statistics[view]
        } else {
            &self.total
        };
        statistics.rate_sum / f64::from(statistics.rate_count.max(1))
    }

    /// The predicted rises in the bound for rounding `value` down and up.
    pub fn estimate_gains(&self, col: Col, value: f64) -> [f64; 2] {
        let fraction = value - value.floor();
        [
            fraction * self.rate(!View::from_col(col)),
            (1.0 - fraction) * self.rate(View::from_col(col)),
        ]
    }

    pub fn failure_rate(&self, view: View) -> f64 {
        f64::from(self.view_statistics[view].failures)
            / f64::from(self.view_statistics[view].branchings.max(1))
    }

    pub fn inferences(&self, view: View) -> f64 {
        self.view_statistics[view].inference_sum
            / f64::from(self.view_statistics[view].branchings.max(1))
    }

    pub fn mean(&self) -> MeanStatistics {
        let BranchingStatistics { rate_sum, rate_count, failures, inference_sum, branchings } =
            self.total;
        let branchings = f64::from(branchings.max(1));
        MeanStatistics {
            rate: rate_sum / f64::from(rate_count.max(1)),
            failure_rate: f64::from(failures) / branchings,
            inferences: inference_sum / branchings,
        }
    }

    /// Returns the measured rates of the variables that presolve has left unchanged.
    pub fn export_to_original(&self, stack: &PostsolveStack) -> Arc<[Pseudocost]> {
        let export_col = |col: Col| {
            let (views, origin) =
                ([!View::from_col(col), View::from_col(col)], stack.find_origin(col));
            let counts = views.map(|view| self.view_statistics[view].rate_count);
            let is_exported = counts != [0, 0]
                && origin.index() < stack.original_column_count
                && stack.presolve_literal(Literal::at_least(origin, 0.0)).is_some();
            is_exported.then(|| Pseudocost {
                col: origin,
                rates: views.map(|view| self.rate(view)),
                counts,
            })
        };
        (0..self.view_statistics.len() / 2).map(Col::new).filter_map(export_col).collect()
    }

    /// Adds the result of [`Self::export_to_original`] for the same original problem.
    pub fn import_from_original(&mut self, pseudocosts: &[Pseudocost], stack: &PostsolveStack) {
        for &Pseudocost { col, rates, counts } in pseudocosts {
            let Some(Literal { view, .. }) = stack.presolve_literal(Literal::at_least(col, 0.0))
            else {
                continue;
            };
            for (view, rate, rate_count) in
                [(!view, rates[0], counts[0]), (view, rates[1], counts[1])]
            {
                let rate_sum = rate * f64::from(rate_count);
                self.add_observations(&[(
                    view,
                    BranchingStatistics { rate_sum, rate_count, ..BranchingStatistics::default() },
                )]);
            }
        }
    }

    pub fn start_journal(&mut self) {
        self.journal.get_or_insert_default();
    }

    pub fn take_journal(&mut self) -> Vec<Observation> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Adds another thread's observations.
    pub fn add_observations(&mut self, journal: &[Observation]) {
        for (view, statistics) in journal {
            self.view_statistics[*view].add(statistics);
            self.total.add(statistics);
        }
    }

    fn record_observation(&mut self, view: View, statistics: BranchingStatistics) {
        self.add_observations(&[(view, statistics)]);
        if let Some(journal) = &mut self.journal {
            journal.push((view, statistics));
        }
    }
}
