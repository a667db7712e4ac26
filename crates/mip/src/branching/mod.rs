//! Reliability branching: selecting the fractional variable to branch on.
//!
//! The best variable raises the bound in both children. Pseudocosts predict that cheaply, once they
//! have enough observations. Until then both child LPs are solved for a few iterations, which is
//! called `strong` branching.
//!
//! Source: Achterberg, Koch and Martin, "Branching rules revisited" (2005).

mod pseudocosts;
mod strong;

use orbitope_base::IndexVec;
use orbitope_model::Col;
use orbitope_propagate::{Literal, View};

use crate::node_solver::{Exit, NodeSolver};
use orbitope_search::TaskContext;
pub(crate) use pseudocosts::{Observation, Pseudocosts};
pub(crate) use strong::StrongBranching;

/// The number of observations in each direction that makes a pseudocost reliable.
const RELIABILITY: u32 = 4;
/// Strong branching ends after `LOOKAHEAD` consecutive candidates that do not improve the score.
const LOOKAHEAD: usize = 8;
/// The strong-branching budget is `STRONG_FRACTION` of the node LPs' work, plus the work of
/// `STRONG_NODES` average nodes.
const STRONG_FRACTION: f64 = 0.5;
const STRONG_NODES: f64 = 400.0;
/// The weights of conflicts, failures and inferences in a score, beside 1 for the gain in the bound.
const CONFLICT_WEIGHT: f64 = 1e-2;
const FAILURE_WEIGHT: f64 = 1e-4;
const INFERENCE_WEIGHT: f64 = 1e-4;

/// The two children of a node in visiting order, with their dual bounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branching {
    pub literals: [Literal; 2],
    pub bounds: [f64; 2],
}

impl Branching {
    /// Splits the range of the unfixed variable `col` near its LP value, so that neither child is
    /// empty.
    pub fn split_range(solver: &NodeSolver, col: Col) -> Self {
        let (bounds, value) = (solver.domain.bounds(col), solver.lp.value(col));
        let floor = value.floor().clamp(bounds.lower, bounds.upper - 1.0);
        let (down, up) = (Literal::at_most(col, floor), Literal::at_least(col, floor + 1.0));
        let literals = if value > floor + 0.5 { [up, down] } else { [down, up] };
        Self { literals, bounds: [f64::NEG_INFINITY; 2] }
    }
}

#[derive(Clone)]
pub(crate) struct Brancher {
    pub pseudocosts: Pseudocosts,
    /// Variables of higher priority are branched on first.
    pub priorities: IndexVec<Col, i32>,
    pub strong: StrongBranching,
}

impl Brancher {
    pub fn new(pseudocosts: Pseudocosts, priorities: IndexVec<Col, i32>) -> Self {
        Self { pseudocosts, priorities, strong: StrongBranching::default() }
    }

    /// Returns `None` if a branch proved infeasible: the node is then tighter, and must be solved again.
    pub fn select_branching(
        &mut self,
        solver: &mut NodeSolver,
        may_strong_branch: bool,
        context: &mut TaskContext,
    ) -> Result<Option<Branching>, Exit> {
        let priorities = &self.priorities;
        let max_priority = solver.lp.fractional.iter().map(|&col| priorities[col]).max();
        let candidates =
            solver.lp.fractional.iter().filter(|&&col| Some(priorities[col]) == max_priority);
        let mut ranked: Vec<_> = candidates
            .map(|&col| {
                (
                    self.compute_score(
                        solver,
                        col,
                        self.pseudocosts.estimate_gains(col, solver.lp.value(col)),
                    ),
                    col,
                )
            })
            .collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        solver.other_work += 100 * ranked.len() as u64;

        let reliability = if may_strong_branch { self.compute_reliability(solver) } else { 0 };
        let (mut best, mut best_score) = ((ranked[0].1, [f64::NEG_INFINITY; 2]), f64::NEG_INFINITY);
        let (mut start, mut failure_count) = (None, 0);
        for &(mut score, col) in &ranked {
            let mut bounds = [f64::NEG_INFINITY; 2];
            if self.pseudocosts.count_observations(col) < reliability
                && failure_count < LOOKAHEAD
                && ranked.len() > 1
            {
                let start = start.get_or_insert_with(|| self.strong.save_node(solver, context));
                let Some(results) = self.strong.evaluate_candidate(
                    col,
                    start,
                    solver,
                    &mut self.pseudocosts,
                    context,
                )?
                else {
                    return Ok(None);
                };
                (score, bounds) = (
                    self.compute_score(solver, col, results.map(|result| result.gain)),
                    results.map(|result| result.bound),
                );
                // If neither child moves the bound, the LP is degenerate and further LPs are
                // wasted.
                let is_degenerate = results
                    .iter()
                    .all(|result| result.gain <= 1e-9 * solver.lp.objective.abs() + 1e-9);
                failure_count += if is_degenerate { LOOKAHEAD / 2 } else { 1 };
                self.strong.degenerate_count += f64::from(is_degenerate);
                self.strong.candidate_count += 1.0;
            } else if score < best_score && failure_count >= LOOKAHEAD {
                break;
            }
            if score > best_score {
                (best, best_score, failure_count) = ((col, bounds), score, 0);
            }
        }
        let (col, bounds) = best;
        let mut branching = Branching { literals: solver.create_branch_literals(col), bounds };
        if self.prefers_up(col) {
            branching.literals.reverse();
            branching.bounds.reverse();
        }
        Ok(Some(branching))
    }

    /// Prefers the direction with more inferences, which reaches a solution or a conflict sooner.
    fn prefers_up(&self, col: Col) -> bool {
        let [down, up] = [!View::from_col(col), View::from_col(col)]
            .map(|view| self.pseudocosts.inferences(view));
        up >= down
    }

    fn compute_reliability(&self, solver: &NodeSolver) -> u32 {
        let budget = STRONG_FRACTION * solver.node_statistics.work as f64
            + STRONG_NODES * solver.mean_node_work();
        let informative = 1.0 - self.strong.degenerate_count / (self.strong.candidate_count + 2.0);
        match self.strong.work as f64 / (budget * informative.powi(2)) {
            _ if solver.settings.has_warm_start => 0,
            _ if solver.settings.depth > 0 => 1,
            ..0.5 => RELIABILITY,
            ..1.0 => 1,
            _ => 0,
        }
    }

    /// Each term compares the product of both directions with its mean, on a scale from 0 to 1.
    fn compute_score(&self, solver: &NodeSolver, col: Col, gains: [f64; 2]) -> f64 {
        let views = [!View::from_col(col), View::from_col(col)];
        let compute_term = |[down, up]: [f64; 2], mean: f64| {
            let (mean, min_value) = (mean.max(1e-30), 1e-6 * mean.max(1e-30));
            let product = down.max(min_value) / mean * (up.max(min_value) / mean);
            product / (1.0 + product)
        };
        let (costs, mean) = (&self.pseudocosts, self.pseudocosts.mean());
        let conflict_term = solver.domain.conflict_scores().map_or(0.0, |scores| {
            compute_term(views.map(|view| scores.get_score(view)), scores.compute_mean())
        });
        compute_term(gains, mean.rate)
            + CONFLICT_WEIGHT * conflict_term
            + FAILURE_WEIGHT
                * compute_term(views.map(|view| costs.failure_rate(view)), mean.failure_rate)
            + INFERENCE_WEIGHT
                * compute_term(views.map(|view| costs.inferences(view)), mean.inferences)
    }
}
