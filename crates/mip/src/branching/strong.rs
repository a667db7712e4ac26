//! Strong branching: a few simplex iterations on each branch of a variable, to measure its gain.
//!
//! At the top of a tree this is most of the work, and there are too few nodes for all threads. So a
//! second thread solves the down branch, on a copy of the bounds and the LP.

use orbitope_base::Stop;
use orbitope_model::Col;
use orbitope_propagate::{Domain, Literal};
use orbitope_search::{Goal, PresolvedProblem, TaskContext};
use orbitope_simplex::{LpStatus, SimplexLimits};

use super::Pseudocosts;
use crate::node_solver::{Exit, NodeSolver};
use crate::relaxation::{Relaxation, RelaxationSnapshot};

/// A branch gets this fraction of the mean iterations of a node, within `ITERATION_RANGE`.
const ITERATION_FRACTION: f64 = 0.3;
const ITERATION_RANGE: (u64, u64) = (25, 100);
/// A second thread pays if a candidate takes `MIN_PARALLEL_WORK` plus `MIN_PARALLEL_PASSES` passes.
const MIN_PARALLEL_WORK: u64 = 500_000;
const MIN_PARALLEL_PASSES: u64 = 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct StrongBranching {
    pub work: u64,
    /// The number of candidates evaluated, and of those that moved the bound in neither branch.
    pub(super) candidate_count: f64,
    pub(super) degenerate_count: f64,
}

/// What the LP of one branch shows.
#[derive(Clone, Copy)]
pub(super) struct StrongBranchingResult {
    pub gain: f64,
    pub bound: f64,
    status: LpStatus,
    inference_count: usize,
}

impl StrongBranchingResult {
    fn is_pruned(&self) -> bool {
        matches!(self.status, LpStatus::Infeasible | LpStatus::Cutoff)
    }
}

/// The node that every branch starts from, and a copy of it for the second thread.
pub(super) struct SavedNode {
    saved: RelaxationSnapshot,
    copy: Option<StrongBranchingWorker>,
}

struct StrongBranchingWorker {
    domain: Domain,
    lp: Relaxation,
}

impl StrongBranchingWorker {
    fn work(&self) -> u64 {
        self.domain.work() + self.lp.work()
    }

    /// Returns `None` for a branch with an integral solution, which only the node solver can submit.
    fn solve_branch(
        &mut self,
        branch: Literal,
        limits: &SimplexLimits,
        stop: &Stop,
    ) -> Option<StrongBranchingResult> {
        let parent = BranchParent::new(&self.domain, &self.lp);
        let saved = self.lp.save_snapshot(&mut self.domain);
        let is_consistent = self.domain.decide_literal(branch).is_ok();
        let status = is_consistent.then(|| self.lp.solve(&mut self.domain, limits, stop));
        let is_integral = is_integral(status, &self.lp);
        let result = parent.leave_branch(status, &mut self.domain, &mut self.lp, &saved);
        (!is_integral).then_some(result)
    }
}

/// The state of a node before one of its branches is solved.
struct BranchParent {
    level: usize,
    objective: f64,
}

impl BranchParent {
    fn new(domain: &Domain, lp: &Relaxation) -> Self {
        Self { level: domain.level(), objective: lp.objective }
    }

    /// Reads the result of a branch, and returns to the node. `status` is `None` if propagation
    /// has refuted the branch.
    fn leave_branch(
        self,
        status: Option<LpStatus>,
        domain: &mut Domain,
        lp: &mut Relaxation,
        saved: &RelaxationSnapshot,
    ) -> StrongBranchingResult {
        let status = status.unwrap_or(LpStatus::Infeasible);
        let (objective, bound) = match status {
            LpStatus::Optimal => (lp.objective, lp.simplex.dual_bound()),
            _ => (lp.simplex.objective(), f64::NEG_INFINITY),
        };
        let inference_count = domain.current_level_changes().len();
        domain.backtrack(self.level);
        lp.restore_snapshot(saved);
        StrongBranchingResult { gain: objective - self.objective, bound, status, inference_count }
    }
}

fn is_integral(status: Option<LpStatus>, lp: &Relaxation) -> bool {
    status == Some(LpStatus::Optimal) && lp.fractional.is_empty()
}

impl StrongBranching {
    /// Whether the candidates so far have taken long enough to pay for a second thread.
    pub fn is_worth_two_threads(&self, presolved: &PresolvedProblem) -> bool {
        let min_work = MIN_PARALLEL_WORK + MIN_PARALLEL_PASSES * presolved.pass_work();
        self.work as f64 >= min_work as f64 * self.candidate_count
    }

    pub(super) fn save_node(&self, solver: &mut NodeSolver, context: &TaskContext) -> SavedNode {
        let saved = solver.lp.save_snapshot(&mut solver.domain);
        let copy =
            (context.thread_count > 1 && self.is_worth_two_threads(&solver.presolved)).then(|| {
                StrongBranchingWorker { domain: solver.domain.clone(), lp: solver.lp.clone() }
            });
        SavedNode { saved, copy }
    }

    /// Solves the down and the up branch of `col`. If one is pruned, it restricts the node to the
    /// other and returns `None`.
    pub(super) fn evaluate_candidate(
        &mut self,
        col: Col,
        SavedNode { saved, copy }: &mut SavedNode,
        solver: &mut NodeSolver,
        pseudocosts: &mut Pseudocosts,
        context: &mut TaskContext,
    ) -> Result<Option<[StrongBranchingResult; 2]>, Exit> {
        let ([down, up], start_work) = (solver.create_branch_literals(col), solver.work());
        let (up_result, parallel_result) = match copy {
            None => (solve_branch(up, saved, solver, context), None),
            Some(copy) => {
                let (limits, stop, request) =
                    (compute_limits(solver, context), context.stop, context.request);
                let copy_start_work = copy.work();
                let results = request.thread_pool.join(
                    || solve_branch(up, saved, solver, context),
                    || copy.solve_branch(down, &limits, stop),
                );
                let copy_work = copy.work() - copy_start_work;
                solver.overlapped_work += copy_work.min(solver.work() - start_work);
                solver.other_work += copy_work;
                results
            }
        };
        record_result(up, up_result, solver, pseudocosts, context.cutoff());
        let down_result = (!up_result.is_pruned()).then(|| {
            let result =
                parallel_result.unwrap_or_else(|| solve_branch(down, saved, solver, context));
            record_result(down, result, solver, pseudocosts, context.cutoff());
            result
        });
        self.work += solver.work() - start_work;
        solver.flush_statistics(context);
        context.check_stop()?;
        let remaining_branch = match down_result {
            None => down,
            Some(result) if result.is_pruned() => up,
            Some(result) => return Ok(Some([result, up_result])),
        };
        // The branch may be pruned only because the other has just lowered the cutoff.
        solver.sync_shared_state(context);
        solver.add_deductions(vec![remaining_branch], "strong branching").map(|()| None)
    }
}

fn compute_limits(solver: &NodeSolver, context: &TaskContext) -> SimplexLimits {
    let nodes = solver.node_statistics;
    let mean_iterations = nodes.iteration_count as f64 / nodes.node_count.max(1) as f64;
    SimplexLimits {
        max_iterations: ((ITERATION_FRACTION * mean_iterations) as u64)
            .clamp(ITERATION_RANGE.0, ITERATION_RANGE.1),
        cutoff: Some(context.cutoff()).filter(|cutoff| cutoff.is_finite()),
        ..SimplexLimits::default()
    }
}

fn solve_branch(
    branch: Literal,
    saved: &RelaxationSnapshot,
    solver: &mut NodeSolver,
    context: &mut TaskContext,
) -> StrongBranchingResult {
    let parent = BranchParent::new(&solver.domain, &solver.lp);
    let is_consistent = solver.try_literal(branch);
    let status = is_consistent.then(|| solver.solve_lp(compute_limits(solver, context), context));
    let solution = (is_integral(status, &solver.lp) && context.request.goal != Goal::Enumerate)
        .then(|| solver.lp.values.clone());
    let result = parent.leave_branch(status, &mut solver.domain, &mut solver.lp, saved);
    solution.map(|point| solver.submit_integers(&point, context));
    result
}

fn record_result(
    branch: Literal,
    result: StrongBranchingResult,
    solver: &NodeSolver,
    pseudocosts: &mut Pseudocosts,
    cutoff: f64,
) {
    let gain = if result.is_pruned() { cutoff - solver.lp.objective } else { result.gain };
    pseudocosts.record_inferences(branch.view, result.inference_count);
    pseudocosts.record_lp_result(
        branch.view,
        result.status,
        gain,
        branch.violation(&solver.lp.values),
    );
}
