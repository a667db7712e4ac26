//! The root node: the first LP, rounds of cuts, the first heuristics, and whether to restart.
//!
//! It is a state machine, so that other subsolvers can run between any two of its steps.

use orbitope_model::{Event, LogEntry, Status};
use orbitope_search::{LpStage, SharedState, TaskContext};
use orbitope_simplex::{LpStatus, SimplexLimits};

use crate::heuristics::round_with_propagation;
use crate::node_solver::Exit;
use crate::tree::{ESCALATION_WORK, MAX_SEPARATION_LEVEL};
use crate::worker::{TaskOptions, Worker};

/// A first LP that takes more work than this goes to the LP solver, which has a barrier method.
/// Other LPs at the root advance the work clock at this interval.
const SIMPLEX_WORK: u64 = 50_000_000;
/// Rounding with propagation runs once in this many rounds of cuts.
const ROUNDING_PERIOD: u32 = 5;

/// Termination criteria of the separation loop.
#[derive(Clone, Copy)]
struct SeparationLimits {
    max_rounds: u32,
    /// The loop stops after `max_stall_rounds` consecutive stalled rounds.
    max_stall_rounds: u32,
    /// A round stalls if it improves the LP bound by less than this fraction of the total improvement
    /// since the first LP, and does not reduce the number of fractional variables by 20%.
    min_relative_improvement: f64,
    /// The work limit of the loop is the work of the solve before the loop, plus `extra_work`.
    extra_work: u64,
}

const SUB_MIP_LIMITS: SeparationLimits = SeparationLimits {
    max_rounds: 5,
    max_stall_rounds: 2,
    min_relative_improvement: 0.05,
    extra_work: 10_000_000,
};
const WARM_SUB_MIP_LIMITS: SeparationLimits = SeparationLimits { max_rounds: 2, ..SUB_MIP_LIMITS };
const QUICK_LIMITS: SeparationLimits = SeparationLimits {
    max_rounds: 50,
    max_stall_rounds: 3,
    min_relative_improvement: 0.03,
    extra_work: 200_000_000,
};
const THOROUGH_LIMITS: SeparationLimits = SeparationLimits {
    max_rounds: 200,
    max_stall_rounds: 10,
    min_relative_improvement: 0.005,
    extra_work: 200_000_000,
};

/// The state of the separation loop.
#[derive(Clone, Copy)]
struct SeparationLoop {
    limits: SeparationLimits,
    round: u32,
    stall_count: u32,
    min_fractional_count: usize,
    initial_bound: f64,
    /// The value of the node solver's work at which the loop ends.
    end_work: u64,
}

#[derive(Clone, Copy)]
enum RootPhase {
    FirstLp,
    LpSolver,
    Rounding,
    FirstDive,
    CutRounds(SeparationLoop),
    Heuristics,
    /// Other subsolvers get LP snapshots for as long as they ask for them.
    Snapshots,
    Conclusion,
}

/// How a task at the root ends, if it leaves the problem open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RootResult {
    Unfinished,
    Branch,
    Restart,
}

pub(crate) struct RootSearch {
    pub worker: Box<Worker>,
    /// The best bound of any LP so far, and the objective value of the first.
    pub dual_bound: f64,
    pub first_lp_bound: f64,
    phase: RootPhase,
    /// The work of branch-and-cut before this root.
    earlier_work: u64,
}

impl RootSearch {
    pub fn new(worker: Box<Worker>, earlier_work: u64) -> Self {
        let (dual_bound, first_lp_bound) = (f64::NEG_INFINITY, f64::INFINITY);
        Self { worker, dual_bound, first_lp_bound, phase: RootPhase::FirstLp, earlier_work }
    }

    /// The LP solver runs two methods concurrently, unless that would take the only other thread
    /// from the search for a first solution.
    pub fn request_thread_count(&self, shared: &SharedState) -> usize {
        let spare_count = shared.request.thread_pool.thread_count() - 1;
        let is_concurrent = spare_count > usize::from(shared.incumbent().is_none());
        1 + usize::from(matches!(self.phase, RootPhase::LpSolver) && is_concurrent)
    }

    /// Runs steps until the budget is spent, or the scheduler has something to decide.
    pub fn run(
        &mut self,
        options: TaskOptions,
        context: &mut TaskContext,
    ) -> Result<RootResult, Exit> {
        let end_work = self.worker.solver.work() + options.work_budget;
        let result = loop {
            let result = self.run_step(options, context);
            let must_yield = self.worker.solver.work() >= end_work
                || self.worker.lp_snapshot.is_some()
                || matches!(self.phase, RootPhase::LpSolver);
            if result != Ok(RootResult::Unfinished) || must_yield {
                break result;
            }
        };
        if let Err(Exit::Pruned(step)) = result {
            self.worker.solver.check_pruning(step, context);
        }
        self.worker.finish_task(context);
        result
    }

    fn run_step(
        &mut self,
        options: TaskOptions,
        context: &mut TaskContext,
    ) -> Result<RootResult, Exit> {
        self.phase = match self.phase {
            RootPhase::FirstLp => self.solve_first_lp(context)?,
            RootPhase::LpSolver => self.run_lp_solver(context),
            RootPhase::Rounding => self.round_first_solution(context)?,
            RootPhase::FirstDive => self.run_first_dive(context)?,
            RootPhase::CutRounds(state) => self.run_cut_round(state, context)?,
            RootPhase::Heuristics => self.run_heuristic(context)?,
            RootPhase::Snapshots => self.take_snapshot(options, context)?,
            RootPhase::Conclusion => return self.conclude(context),
        };
        self.worker.solver.check_limits(context)?;
        Ok(RootResult::Unfinished)
    }

    fn solve_first_lp(&mut self, context: &mut TaskContext) -> Result<RootPhase, Exit> {
        // A resumed tree is never restarted, so a hard one starts with thorough separation.
        if context.request.get_resumed_subproblems().is_some_and(|it| it.work > ESCALATION_WORK) {
            self.worker.separation_level = MAX_SEPARATION_LEVEL;
        }
        let solver = &mut self.worker.solver;
        solver.sync_shared_state(context);
        solver.add_deductions(Vec::new(), "propagation")?;
        solver.check_limits(context)?;
        let status = solver.solve_lp(compute_lp_limits(context), context);
        // Cuts come with a basis that is near the optimum, which the LP solver could not use.
        let has_only_model_rows = solver.lp.cuts().len() == 0;
        let is_hard =
            status == LpStatus::LimitReached && solver.settings.depth == 0 && has_only_model_rows;
        Ok(if is_hard { RootPhase::LpSolver } else { RootPhase::Rounding })
    }

    fn run_lp_solver(&mut self, context: &mut TaskContext) -> RootPhase {
        self.worker.solver.replace_basis_by_lp_solver(context);
        RootPhase::Rounding
    }

    fn round_first_solution(&mut self, context: &mut TaskContext) -> Result<RootPhase, Exit> {
        if !self.resolve_lp(context)? {
            return Ok(RootPhase::Conclusion);
        }
        let Worker { solver, heuristics, .. } = &mut *self.worker;
        self.first_lp_bound = solver.lp.objective;
        let bound = context.model.to_original_sense(self.first_lp_bound);
        context.emit_event(|| Event::Log(LogEntry::RootLp { bound, cut_count: None }));
        heuristics.rounding.run(solver, context);
        round_with_propagation(solver, context);
        let has_spare_threads = context.request.thread_pool.thread_count() > 1;
        let has_readers = solver.settings.depth == 0 && context.request.heuristic_fraction > 0.0;
        if has_readers && (context.cutoff().is_infinite() || has_spare_threads) {
            self.worker.take_lp_snapshot(LpStage::FirstLp);
        }
        Ok(RootPhase::FirstDive)
    }

    /// A good solution this early may fix enough variables to restart before any work goes into cuts.
    fn run_first_dive(&mut self, context: &mut TaskContext) -> Result<RootPhase, Exit> {
        let Worker { solver, heuristics, brancher, separation_level, .. } = &mut *self.worker;
        heuristics.run_first_dive(solver, &brancher.pseudocosts, context);
        let limits = match (solver.settings.depth, *separation_level) {
            _ if !solver.settings.cuts => return Ok(RootPhase::Heuristics),
            _ if solver.settings.has_warm_start => WARM_SUB_MIP_LIMITS,
            (1.., _) => SUB_MIP_LIMITS,
            (0, 0) => QUICK_LIMITS,
            (0, 1..) => THOROUGH_LIMITS,
        };
        Ok(RootPhase::CutRounds(SeparationLoop {
            limits,
            round: 0,
            stall_count: 0,
            min_fractional_count: usize::MAX,
            initial_bound: solver.lp.objective,
            end_work: 2 * solver.work() + self.earlier_work + limits.extra_work,
        }))
    }

    fn run_cut_round(
        &mut self,
        mut state: SeparationLoop,
        context: &mut TaskContext,
    ) -> Result<RootPhase, Exit> {
        let (limits, previous_bound) = (state.limits, self.worker.solver.lp.objective);
        let has_added_cuts = state.round < limits.max_rounds
            && state.stall_count < limits.max_stall_rounds
            && self.worker.solver.work() < state.end_work
            && self.is_fractional_and_current(context)?
            && self.worker.separation.run_root_round(&mut self.worker.solver, context);
        if !has_added_cuts || !self.resolve_lp(context)? {
            self.resolve_lp(context)?;
            let Worker { solver, separation, .. } = &mut *self.worker;
            separation.drop_unprofitable_cuts(solver, state.initial_bound, context.cutoff());
            let (count, bound) =
                (solver.lp.cuts().len(), context.model.to_original_sense(solver.lp.objective));
            context.emit_event(|| Event::Log(LogEntry::RootLp { bound, cut_count: Some(count) }));
            return Ok(RootPhase::Heuristics);
        }
        let Worker { solver, heuristics, .. } = &mut *self.worker;
        let (bound, fractional_count) = (solver.lp.objective, solver.lp.fractional.len());
        let min_improvement = limits.min_relative_improvement * (bound - state.initial_bound);
        let has_progressed = bound - previous_bound > min_improvement + 1e-9 * previous_bound.abs()
            || (state.round > 0
                && (fractional_count as f64) < 0.8 * state.min_fractional_count as f64);
        state.min_fractional_count = state.min_fractional_count.min(fractional_count);
        state.stall_count = if has_progressed { 0 } else { state.stall_count + 1 };
        state.round += 1;
        heuristics.rounding.run(solver, context);
        if state.round.is_multiple_of(ROUNDING_PERIOD) {
            round_with_propagation(solver, context);
        }
        Ok(RootPhase::CutRounds(state))
    }

    fn run_heuristic(&mut self, context: &mut TaskContext) -> Result<RootPhase, Exit> {
        if !self.is_fractional_and_current(context)? {
            return Ok(RootPhase::Conclusion);
        }
        let Worker { solver, heuristics, brancher, .. } = &mut *self.worker;
        let has_run = heuristics.run_next_at_root(solver, &brancher.pseudocosts, context);
        Ok(if has_run { RootPhase::Heuristics } else { RootPhase::Snapshots })
    }

    fn take_snapshot(
        &mut self,
        options: TaskOptions,
        context: &mut TaskContext,
    ) -> Result<RootPhase, Exit> {
        if !options.publishes_lp_snapshot || !self.is_fractional_and_current(context)? {
            return Ok(RootPhase::Conclusion);
        }
        self.worker.take_lp_snapshot(LpStage::Root);
        Ok(RootPhase::Snapshots)
    }

    fn conclude(&mut self, context: &mut TaskContext) -> Result<RootResult, Exit> {
        self.resolve_lp(context)?;
        let Worker { solver, symmetry, .. } = &mut *self.worker;
        if solver.is_restart_due(context.request) {
            return Ok(RootResult::Restart);
        }
        symmetry.detect_symmetries(solver, context);
        Ok(RootResult::Branch)
    }

    /// Like [`Self::resolve_lp`], but returns `false` at once if a restart is due.
    fn is_fractional_and_current(&mut self, context: &mut TaskContext) -> Result<bool, Exit> {
        Ok(!self.worker.solver.is_restart_due(context.request) && self.resolve_lp(context)?)
    }

    /// Brings the global bounds and the LP up to date with each other. Returns whether the LP has a
    /// fractional optimum; anything else is left to the tree.
    fn resolve_lp(&mut self, context: &mut TaskContext) -> Result<bool, Exit> {
        let solver = &mut self.worker.solver;
        loop {
            solver.sync_shared_state(context);
            solver.add_deductions(Vec::new(), "propagation at the root")?;
            match solver.solve_lp(compute_lp_limits(context), context) {
                LpStatus::Optimal => {}
                LpStatus::Infeasible | LpStatus::Cutoff => return Err(Exit::Pruned("the root LP")),
                LpStatus::Stopped(reason) => return Err(Status::from(reason).into()),
                LpStatus::LimitReached => {
                    solver.check_limits(context)?;
                    continue;
                }
                LpStatus::Unbounded | LpStatus::NumericalFailure => return Ok(false),
            }
            self.dual_bound = self.dual_bound.max(solver.lp.simplex.dual_bound());
            solver.check_limits(context)?;
            solver.apply_root_reduced_costs(context.cutoff());
            solver.add_deductions(Vec::new(), "reduced-cost fixing at the root")?;
            if solver.is_lp_current() {
                return Ok(!solver.lp.fractional.is_empty());
            }
        }
    }
}

fn compute_lp_limits(context: &TaskContext) -> SimplexLimits {
    let (limits, spent) = (context.request.limits, context.total_statistics());
    SimplexLimits {
        max_work: limits.work.saturating_sub(spent.work).min(SIMPLEX_WORK),
        max_iterations: limits.iteration_count.saturating_sub(spent.iteration_count),
        ..SimplexLimits::default()
    }
}
