//! The cutoff and the dual bound of a search.

use orbitope_model::Problem;

use crate::solution_pool::SolutionPool;
use crate::{Goal, ObjectiveGranularity, SolveRequest};

/// The range of objective values that a search has still to examine.
#[derive(Clone, Copy, Debug)]
pub struct ObjectiveBounds {
    pub(crate) granularity: ObjectiveGranularity,
    /// The cutoff that the request imposes. Solutions above it are ignored.
    pub(crate) objective_limit: f64,
    cutoff: f64,
    /// The cutoff without the gap and `objective_limit`.
    pub(crate) exact_cutoff: f64,
    /// The best of the subsolvers' dual bounds.
    pub(crate) dual_bound: f64,
    /// The minimum bound of the nodes that were dropped for numerical reasons.
    pub(crate) unresolved_node_bound: f64,
}

impl ObjectiveBounds {
    pub(crate) fn new(problem: &Problem, request: &SolveRequest) -> Self {
        let granularity = ObjectiveGranularity::from_problem(problem);
        let cutoff = request.limits.cutoff.map(|cutoff| problem.sense.sign() * cutoff);
        let objective_limit = match (cutoff, request.purpose) {
            // The outer search has applied its own granularity.
            (Some(cutoff), crate::Purpose::SubMip) => cutoff,
            (Some(cutoff), _) => granularity.compute_tie_cutoff(cutoff),
            (None, _) => f64::INFINITY,
        };
        // A cutoff within the LP's tolerance of a tie would bind, and move that solution beyond the limit.
        let margin =
            if request.goal == Goal::Optimize { 0.0 } else { granularity.objective_tolerance };
        Self {
            granularity,
            objective_limit,
            cutoff: objective_limit + margin,
            exact_cutoff: f64::INFINITY,
            dual_bound: f64::NEG_INFINITY,
            unresolved_node_bound: f64::INFINITY,
        }
    }

    /// A node whose bound exceeds the cutoff can be pruned. The cutoff never increases.
    pub fn cutoff(&self) -> f64 {
        self.cutoff
    }

    /// No solution that is not in the pool has a lower objective value.
    pub fn dual_bound(&self) -> f64 {
        self.dual_bound
    }

    /// Returns the dual bound of a tree whose open nodes have the minimum bound `open_node_bound`.
    pub fn compute_tree_bound(&self, open_node_bound: f64) -> f64 {
        let open_bound = self.granularity.round_up(open_node_bound.min(self.unresolved_node_bound));
        // Pruned nodes are only known to lie above the cutoff.
        open_bound.min(self.granularity.find_next_value(self.cutoff))
    }

    /// Records that a node with this `bound` was dropped for numerical reasons. Unless the cutoff
    /// falls below `bound`, the search will not claim a proof.
    pub fn record_unresolved_node(&mut self, bound: f64) {
        self.unresolved_node_bound = self.unresolved_node_bound.min(bound);
    }

    /// Whether the dual bound shows that no solution within the cutoff is left.
    pub(crate) fn is_gap_closed(&self) -> bool {
        self.is_closed_by(self.dual_bound)
    }

    /// Whether `dual_bound` would close the gap.
    pub(crate) fn is_closed_by(&self, dual_bound: f64) -> bool {
        dual_bound > self.cutoff || dual_bound == f64::INFINITY
    }

    /// Returns the minimum objective value that beats the incumbent and that only a gap or
    /// `objective_limit` excludes.
    pub(crate) fn compute_gap_pruned_bound(&self) -> f64 {
        if self.cutoff >= self.exact_cutoff {
            f64::INFINITY
        } else {
            self.granularity.find_next_value(self.cutoff)
        }
    }

    pub(crate) fn update_cutoff(&mut self, pool: &SolutionPool, request: &SolveRequest) {
        let (granularity, limits, best) = (self.granularity, request.limits, pool.get_objective(0));
        let improving_cutoff = granularity.compute_improving_cutoff(best);
        let cutoff = if request.goal != Goal::Optimize {
            let worst = pool.get_objective(request.pool.size - 1);
            let pool_limit =
                self.compute_pool_limit(best, request) + granularity.objective_tolerance;
            granularity.compute_improving_cutoff(worst).min(pool_limit)
        } else {
            match limits.absolute_gap.max(limits.relative_gap * best.abs()) {
                gap if gap > 0.0 && best.is_finite() => improving_cutoff
                    .min(granularity.compute_improving_cutoff(best - gap).max(best - gap)),
                _ => improving_cutoff.min(best),
            }
        };
        self.cutoff = self.cutoff.min(cutoff);
        self.exact_cutoff = self.exact_cutoff.min(improving_cutoff).min(best);
    }

    /// Returns the worst objective value that the pool keeps beside a solution of value `best`.
    pub(crate) fn compute_pool_limit(&self, best: f64, request: &SolveRequest) -> f64 {
        let pool = request.pool;
        let relative_limit = if pool.relative_gap.is_finite() && best.is_finite() {
            pool.relative_gap * best.abs()
        } else {
            f64::INFINITY
        };
        self.granularity.compute_tie_cutoff(best + relative_limit.min(pool.absolute_gap)).max(best)
    }
}
