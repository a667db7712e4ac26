//! Feasibility jump as a subsolver.
//!
//! On a large problem it starts before presolve, so that a solution does not wait for the root LP.
//! It moves to the presolved problem, and then starts from LP solutions, as those are published.

use std::sync::Arc;

use orbitope_base::{Idx, Rng};
use orbitope_model::{Bounds, Col, Engine, Variable};
use orbitope_propagate::View;
use orbitope_search::{
    Acquisition, Demand, HeuristicCall, HeuristicSchedule, InvalidSolution, LpSnapshot, LpStage,
    PresolvedProblem, SearchModel, SharedState, SolveRequest, Subsolver, SubsolverProgress,
    TaskContext, Unsupported, compute_call_budget,
};

use crate::walk::Walk;
use crate::{Role, THREADS_PER_SPARE_TASK, WorkHistory, check_supported};

/// It starts before the first LP if that seems to be this much work away.
const EARLY_START_WORK: u64 = 22_000_000;
/// Its scheduling weights until then: while it makes progress towards a first solution, and otherwise.
const LEADING_WEIGHT: f64 = 4.0;
const EARLY_WEIGHT: f64 = 0.1;
/// Replaces `LEADING_WEIGHT` without an objective. The rows are then usually too tight for local search.
const FEASIBILITY_LEADING_WEIGHT: f64 = 0.5;
/// A task makes progress if it reduces the minimum number or size of the violations by `MIN_PROGRESS`,
/// as a fraction. The search has stalled after `MIN_STALLED_TASKS` tasks without progress, plus one
/// for each `PROGRESS_PER_STALLED_TASK` tasks with progress.
const MIN_STALLED_TASKS: u32 = 2;
const PROGRESS_PER_STALLED_TASK: u32 = 3;
const MIN_PROGRESS: f64 = 0.005;
/// The length of a task, in passes over the problem.
const TASK_PASSES: u64 = 15;
const MIN_TASK_WORK: u64 = 2_000_000;
/// The call after the first LP gets this many passes, plus a quarter of the work so far.
const FIRST_LP_PASSES: u64 = 100;
/// In the tree, it gets this part of `SolveRequest::heuristic_fraction`.
const BUDGET_FRACTION: f64 = 0.05;
/// Its weights for spare threads, without and with an incumbent.
const SPARE_WEIGHTS: [f64; 2] = [0.9, 0.05];

/// Feasibility jump. It does not see lazy rows or indicator bounds, so the check may reject its points.
pub struct FeasibilityJump {
    role: Role,
    leading_weight: f64,
    history: WorkHistory,
    schedule: HeuristicSchedule,
    rng: Rng,
    /// The walks that can be continued, and the number of running tasks.
    idle_walks: Vec<Walk>,
    running_count: usize,
    /// The values of `SharedState::presolve_count` and `lp_snapshot_count` at the last task.
    source_version: (u64, u64),
    /// Whether a point that satisfies all rows has failed to become the incumbent.
    has_been_rejected: bool,
    /// The minima of [`Walk::measure_infeasibility`], and the number of tasks since one last fell.
    min_infeasibility: [f64; 2],
    stalled_task_count: u32,
    progress_count: u32,
}

/// One task of [`FeasibilityJump`].
pub struct JumpTask {
    walk: Option<Walk>,
    presolved: Option<Arc<PresolvedProblem>>,
    lp_snapshot: Option<Arc<LpSnapshot>>,
    is_first: bool,
    infeasibility: [f64; 2],
    rng: Rng,
    call: HeuristicCall,
}

impl FeasibilityJump {
    /// Creates the subsolver. It does no work before its first task.
    pub fn new(
        model: &SearchModel,
        request: &SolveRequest,
        role: Role,
    ) -> Result<Self, Unsupported> {
        check_supported(model, request)?;
        let has_objective = model.original.find_min_cost().is_some();
        Ok(Self {
            role,
            leading_weight: if has_objective { LEADING_WEIGHT } else { FEASIBILITY_LEADING_WEIGHT },
            history: WorkHistory::default(),
            schedule: HeuristicSchedule::default(),
            rng: Rng::with_seed(request.seed),
            idle_walks: Vec::new(),
            running_count: 0,
            source_version: (0, 0),
            has_been_rejected: false,
            min_infeasibility: [f64::INFINITY; 2],
            stalled_task_count: 0,
            progress_count: 0,
        })
    }

    fn is_reducing_violations(&self) -> bool {
        self.stalled_task_count
            < MIN_STALLED_TASKS + self.progress_count / PROGRESS_PER_STALLED_TASK
    }

    /// Whether the first LP solution is too far away to wait for.
    fn is_early(&self, shared: &SharedState) -> bool {
        !self.has_been_rejected
            && shared.lp_snapshot_count == 0
            && shared.model.estimate_first_lp_work().max(shared.reference.work) > EARLY_START_WORK
    }

    fn is_nearing_first_solution(&self, shared: &SharedState) -> bool {
        self.is_early(shared) && shared.incumbent().is_none() && self.is_reducing_violations()
    }

    /// Returns the budget of the call that the latest LP snapshot makes due, if it does.
    fn compute_due_budget(&self, shared: &SharedState) -> Option<u64> {
        let snapshot = shared.lp_snapshot.as_ref()?;
        let (pass_work, cutoff) = (snapshot.presolved.pass_work(), shared.bounds.cutoff());
        let fraction = BUDGET_FRACTION * shared.request.heuristic_fraction;
        let is_new = shared.lp_snapshot_count > self.source_version.1;
        match snapshot.stage {
            LpStage::FirstLp if is_new && cutoff.is_infinite() => {
                Some(FIRST_LP_PASSES * pass_work + snapshot.work / 4)
            }
            LpStage::Tree if self.schedule.is_due(shared.reference.work, fraction, cutoff) => {
                Some(compute_call_budget(snapshot.work / 2, pass_work) / 4)
            }
            _ => None,
        }
    }
}

impl Subsolver for FeasibilityJump {
    type Worker = JumpTask;

    fn engine(&self) -> Engine {
        Engine::FeasibilityJump
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        let has_incumbent = shared.incumbent().is_some();
        let weight = match self.compute_due_budget(shared) {
            Some(_) => f64::INFINITY,
            None if self.is_nearing_first_solution(shared) => self.leading_weight,
            None if self.is_early(shared) => EARLY_WEIGHT,
            None => 0.0,
        };
        let spare_weight = SPARE_WEIGHTS[usize::from(has_incumbent || self.has_been_rejected)];
        let deserves_spare_thread = self.history.deserves_spare_thread(self.running_count, shared);
        let spare_weight = if deserves_spare_thread { spare_weight } else { 0.0 };
        let work = self.history.total.max(compute_task_work(shared.model));
        Demand { work, weight, spare_weight, needs_lp_snapshot: false }
    }

    fn acquire_worker(&mut self, shared: &mut SharedState, _: usize) -> Acquisition<JumpTask> {
        let thread_count = shared.request.thread_pool.thread_count();
        let has_work = match self.role {
            Role::Supporting => self.running_count < thread_count.div_ceil(THREADS_PER_SPARE_TASK),
            Role::Alone => !self.history.has_stalled(shared.model, Role::Alone),
        };
        if !has_work {
            // A presolve that started now would block its messages: presolve advances its clock rarely.
            let is_leading = self.role == Role::Supporting
                && shared.reference.work == 0
                && self.is_nearing_first_solution(shared);
            return if is_leading { Acquisition::ReserveThreads } else { Acquisition::NoWork };
        }
        let due_budget = self.compute_due_budget(shared);
        let source_version = (shared.presolve_count.min(1), shared.lp_snapshot_count);
        if std::mem::replace(&mut self.source_version, source_version) != source_version
            && !self.is_reducing_violations()
        {
            self.idle_walks.clear();
        }
        self.running_count += 1;
        let budget = due_budget.unwrap_or_else(|| compute_task_work(shared.model));
        self.schedule.record_start(shared.reference.work, budget);
        let worker = JumpTask {
            walk: self.idle_walks.pop().filter(|_| due_budget.is_none()),
            presolved: shared.presolved.clone(),
            lp_snapshot: shared.lp_snapshot.clone(),
            is_first: self.history.total == 0 && self.running_count == 1,
            infeasibility: [0.0; 2],
            rng: self.rng.fork(),
            call: HeuristicCall { budget, ..HeuristicCall::default() },
        };
        Acquisition::Task { worker, thread_count: 1, expected_work: budget }
    }

    fn run_task(task: &mut JumpTask, context: &mut TaskContext) {
        let initial_cutoff = context.cutoff();
        let mut walk = task.walk.take().unwrap_or_else(|| task.create_walk(context));
        let (mut last_solution, mut is_rejected) = (None, false);
        while !is_rejected && walk.search(task.call.budget, &mut task.rng, context) {
            let cutoff = context.cutoff();
            context.add_work(context.model.check_work());
            context.submit_solution(
                walk.presolved.postsolve_stack.restore_original_values(&walk.point),
            );
            is_rejected = context.cutoff() >= cutoff;
            last_solution = Some(walk.point.clone());
        }
        if let (Some(point), Some(snapshot)) = (last_solution, &task.lp_snapshot)
            && Arc::ptr_eq(&snapshot.presolved, &walk.presolved)
        {
            optimize_continuous(&point, snapshot, task.call.budget, context);
        }
        task.infeasibility = walk.measure_infeasibility();
        task.walk = (!is_rejected).then_some(walk);
        (task.call.work, task.call.has_succeeded) =
            (context.task_work(), context.cutoff() < initial_cutoff);
    }

    fn release_worker(
        &mut self,
        task: JumpTask,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.running_count -= 1;
        self.history.record_call(task.call.work, task.call.has_succeeded);
        // Its improvements are small, so a success does not earn another call at once.
        self.schedule.record_call(
            HeuristicCall { has_succeeded: false, ..task.call },
            shared.bounds.cutoff(),
        );
        self.stalled_task_count += 1;
        for (min_value, value) in self.min_infeasibility.iter_mut().zip(task.infeasibility) {
            if value < (1.0 - MIN_PROGRESS) * *min_value {
                (*min_value, self.stalled_task_count) = (value, 0);
            }
        }
        self.progress_count += u32::from(self.stalled_task_count == 0);
        self.has_been_rejected |= task.walk.is_none();
        // A walk is rarely continued once there are both an incumbent and LP solutions.
        let is_worth_memory = shared.lp_snapshot_count == 0 || shared.incumbent().is_none();
        self.idle_walks.extend(task.walk.filter(|_| is_worth_memory));
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        SubsolverProgress { work: self.history.total, ..SubsolverProgress::default() }
    }
}

impl JumpTask {
    /// Starts from the LP solution or else from zero or the locks, and half of the time from the incumbent's integers.
    fn create_walk(&mut self, context: &mut TaskContext) -> Walk {
        let snapshot = self.lp_snapshot.as_deref();
        let presolved = snapshot.map(|it| &it.presolved).or(self.presolved.as_ref()).cloned();
        let presolved = presolved.unwrap_or_else(|| {
            Arc::new(PresolvedProblem::without_presolve(context.model.create_postsolve_stack()))
        });
        let get_bounds = |col: Col| match snapshot {
            Some(snapshot) => snapshot.domain.global_bounds(col),
            None => presolved.problem.variables()[col].bounds,
        };
        let mut start = match snapshot {
            Some(snapshot) => snapshot.values.clone(),
            None if self.is_first || self.rng.bool() => round_by_locks(&presolved),
            None => vec![0.0; presolved.column_count()],
        };
        if let Some(incumbent) = context.incumbent().filter(|_| self.rng.bool()) {
            let guide = presolved.project_solution(&incumbent.values, get_bounds);
            for index in presolved.integers.iter().map(|col| col.index()) {
                start[index] = guide[index].unwrap_or(start[index]);
            }
        }
        context.add_work(5 * presolved.pass_work());
        let bounds = presolved.cols().map(get_bounds).collect();
        let mut walk = Walk::new(presolved, bounds, &start);
        // Without an LP solution to start from, the walk is far from any optimum.
        if snapshot.is_none() {
            walk.require_large_improvements();
        }
        walk
    }
}

/// Returns a point in which each binary variable has the value that fewer rows object to.
fn round_by_locks(presolved: &PresolvedProblem) -> Vec<f64> {
    let select_value = |(col, variable): (Col, &Variable)| {
        let is_binary =
            variable.kind.is_integer() && variable.bounds.upper - variable.bounds.lower == 1.0;
        let prefers_upper =
            presolved.locks[View::from_col(col)] < presolved.locks[!View::from_col(col)];
        if is_binary && prefers_upper { variable.bounds.upper } else { 0.0 }
    };
    presolved.problem.variables().enumerated().map(select_value).collect()
}

fn compute_task_work(model: &SearchModel) -> u64 {
    (TASK_PASSES * (model.nonzero_count + model.original.variables().len()) as u64)
        .max(MIN_TASK_WORK)
}

/// Submits the best solution with the integer values of `point`.
fn optimize_continuous(
    point: &[f64],
    snapshot: &LpSnapshot,
    work_limit: u64,
    context: &mut TaskContext,
) {
    let presolved = &snapshot.presolved;
    if !presolved.has_continuous() {
        return;
    }
    let get_bounds = |col: Col| match presolved.is_integer(col) {
        true => Bounds::exactly(point[col.index()]),
        false => snapshot.domain.global_bounds(col),
    };
    let subproblem = presolved.create_subproblem(get_bounds, context.lazy_rows());
    let work_limit = compute_call_budget(work_limit, presolved.pass_work());
    if let Some(values) = snapshot.solver.solve_sub_mip(subproblem, work_limit, context).values {
        context.submit_solution(presolved.postsolve_stack.restore_original_values(&values));
    }
}
