//! What a subsolver with an LP publishes for the primal heuristics that have none.

use std::sync::Arc;

use orbitope_model::Outcome;
use orbitope_presolve::LinearizedProblem;
use orbitope_propagate::Domain;

use crate::{PresolvedProblem, TaskContext};

/// Where in a search an LP was solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LpStage {
    /// At the root, before any cuts.
    FirstLp,
    /// At the root, after the cuts.
    Root,
    /// At a node of the tree.
    Tree,
}

/// An optimal LP solution with fractional integer variables.
pub struct LpSnapshot {
    /// The problem. It changes at each restart.
    pub presolved: Arc<PresolvedProblem>,
    /// Where the LP was solved.
    pub stage: LpStage,
    /// Whether the problem has proved hard enough for a heuristic to use its full budget.
    pub is_hard: bool,
    /// The value of each variable.
    pub values: Vec<f64>,
    /// The reduced cost of each variable.
    pub reduced_costs: Vec<f64>,
    /// The number of integer variables with fractional values.
    pub fractional_count: usize,
    /// The global bounds and the learned clauses.
    pub domain: Domain,
    /// The work of the publishing thread since the last restart. Budgets are relative to it.
    pub work: u64,
    /// Solves subproblems, warm-started with this LP's basis, cuts and pseudocosts.
    pub solver: Arc<dyn SubMipSolver>,
}

/// Solves restrictions of a presolved problem on the calling thread, and counts the work in `context`.
pub trait SubMipSolver: Send + Sync {
    /// Searches `subproblem` for solutions within `context.cutoff()`.
    fn solve_sub_mip(
        &self,
        subproblem: LinearizedProblem,
        work_limit: u64,
        context: &mut TaskContext,
    ) -> Outcome;

    /// Rounds variables of `snapshot` and solves the LP again, until at most `max_fractional_count`
    /// are fractional. Returns the last LP solution.
    fn run_dive(
        &self,
        snapshot: &LpSnapshot,
        max_fractional_count: usize,
        work_limit: u64,
        context: &mut TaskContext,
    ) -> Vec<f64>;
}
