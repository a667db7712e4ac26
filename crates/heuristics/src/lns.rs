//! Large-neighbourhood search as a subsolver: fix most integer variables, and solve the rest as a
//! sub-MIP.
//!
//! The size of each kind of neighbourhood adapts. It grows after one that was exhausted, and shrinks
//! after one that proved too hard. After each root, RENS runs once and RINS for as long as it succeeds.

use std::sync::Arc;

use orbitope_base::Rng;
use orbitope_model::{Engine, Outcome, Status};
use orbitope_search::{
    Acquisition, Demand, HeuristicCall, HeuristicRecord, HeuristicSchedule, InvalidSolution,
    LpSnapshot, LpStage, PresolvedProblem, SearchModel, SharedState, SolveRequest, SubMipSolver,
    Subsolver, SubsolverProgress, TaskContext, Unsupported, compute_call_budget,
};

use crate::neighborhood::{NeighborhoodBuilder, NeighborhoodKind};
use crate::{Role, WorkHistory, check_supported};

const KINDS: [NeighborhoodKind; 3] =
    [NeighborhoodKind::Rens, NeighborhoodKind::Rins, NeighborhoodKind::Mutation];
/// The factor by which the scale of a neighbourhood changes after a search.
const GROWTH_FACTOR: f64 = 1.5;
/// It gets this part of `SolveRequest::heuristic_fraction`.
const BUDGET_FRACTION: f64 = 0.7;
/// One call may spend a tree worker's work so far divided by this value.
const CALL_WORK_DIVISOR: u64 = 4;
const SPARE_WEIGHT: f64 = 0.5;

/// Large-neighbourhood search.
pub struct NeighborhoodSearch {
    history: WorkHistory,
    schedule: HeuristicSchedule,
    /// The totals and the scale of each of `KINDS`.
    records: [(HeuristicRecord, f64); KINDS.len()],
    rng: Rng,
    running_count: usize,
    /// The values of `SharedState::presolve_count` and `lp_snapshot_count` at the last scheduled call.
    presolve_count: u64,
    lp_snapshot_count: u64,
    /// The call that follows the last call at the root.
    next_root_kind: Option<NeighborhoodKind>,
    /// If it runs alone: a stand-in for the snapshots that no other subsolver publishes.
    own_snapshot: Option<Arc<LpSnapshot>>,
}

/// Why a call is made.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CallReason {
    Root,
    Schedule,
    SpareThread,
}

/// One task of [`NeighborhoodSearch`].
pub struct NeighborhoodTask {
    snapshot: Arc<LpSnapshot>,
    kind: NeighborhoodKind,
    reason: CallReason,
    /// The factor by which the task has changed `initial_scale`.
    initial_scale: f64,
    growth: f64,
    rng: Rng,
    call: HeuristicCall,
}

impl NeighborhoodSearch {
    /// Creates the subsolver. If it runs [alone](Role::Alone), it uses `solver` for its sub-MIPs, and
    /// only the neighbourhoods that need no LP solution.
    pub fn new(
        model: &SearchModel,
        request: &SolveRequest,
        role: Role,
        solver: Arc<dyn SubMipSolver>,
    ) -> Result<Self, Unsupported> {
        check_supported(model, request)?;
        let own_snapshot = (role == Role::Alone).then(|| LpSnapshot {
            presolved: Arc::new(PresolvedProblem::without_presolve(model.create_postsolve_stack())),
            stage: LpStage::Tree,
            is_hard: true,
            values: Vec::new(),
            reduced_costs: Vec::new(),
            fractional_count: 0,
            domain: model.linearize().create_domain(),
            work: 0,
            solver,
        });
        Ok(Self {
            history: WorkHistory::default(),
            schedule: HeuristicSchedule::default(),
            records: [(HeuristicRecord::default(), 1.0); KINDS.len()],
            rng: Rng::with_seed(request.seed),
            running_count: 0,
            presolve_count: 0,
            lp_snapshot_count: 0,
            next_root_kind: None,
            own_snapshot: own_snapshot.map(Arc::new),
        })
    }

    fn select_kind(&self, shared: &SharedState) -> NeighborhoodKind {
        match (&self.own_snapshot, shared.incumbent()) {
            (Some(_), _) => NeighborhoodKind::Mutation,
            (None, None) => NeighborhoodKind::Rens,
            (None, Some(_)) => {
                let best =
                    KINDS.into_iter().min_by_key(|&kind| self.records[kind as usize].0.cost());
                best.expect("there are kinds")
            }
        }
    }

    fn find_due_call(&self, shared: &SharedState) -> Option<(NeighborhoodKind, CallReason)> {
        let fraction = BUDGET_FRACTION * shared.request.heuristic_fraction;
        if shared.presolve_count > self.presolve_count {
            Some((NeighborhoodKind::Rens, CallReason::Root))
        } else if let Some(kind) = self.next_root_kind {
            Some((kind, CallReason::Root))
        } else {
            let is_due = self.presolve_count > 0
                && self.schedule.is_due(shared.reference.work, fraction, shared.bounds.cutoff());
            is_due.then(|| (self.select_kind(shared), CallReason::Schedule))
        }
    }

    fn has_new_snapshot(&self, shared: &SharedState) -> bool {
        shared.lp_snapshot_count > self.lp_snapshot_count
            && shared
                .lp_snapshot
                .as_ref()
                .is_some_and(|snapshot| snapshot.stage != LpStage::FirstLp)
    }
}

impl Subsolver for NeighborhoodSearch {
    type Worker = NeighborhoodTask;

    fn engine(&self) -> Engine {
        Engine::NeighborhoodSearch
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        let (is_due, has_new_snapshot) =
            (self.find_due_call(shared).is_some(), self.has_new_snapshot(shared));
        let deserves_spare_thread = self.history.deserves_spare_thread(self.running_count, shared);
        Demand {
            work: self.history.total,
            weight: if is_due && has_new_snapshot { f64::INFINITY } else { 0.0 },
            spare_weight: if deserves_spare_thread { SPARE_WEIGHT } else { 0.0 },
            needs_lp_snapshot: is_due && !has_new_snapshot,
        }
    }

    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        _: usize,
    ) -> Acquisition<NeighborhoodTask> {
        let snapshot = match &self.own_snapshot {
            Some(snapshot) => {
                Some(snapshot).filter(|_| !self.history.has_stalled(shared.model, Role::Alone))
            }
            None => shared.lp_snapshot.as_ref(),
        };
        let Some(snapshot) = snapshot.cloned() else { return Acquisition::NoWork };
        let due_call = self.find_due_call(shared).filter(|_| self.has_new_snapshot(shared));
        let (kind, reason) =
            due_call.unwrap_or_else(|| (self.select_kind(shared), CallReason::SpareThread));
        let tree_work =
            if self.own_snapshot.is_some() { self.history.total } else { snapshot.work };
        let budget =
            compute_call_budget(tree_work / CALL_WORK_DIVISOR, snapshot.presolved.pass_work());
        if reason != CallReason::SpareThread {
            (self.presolve_count, self.lp_snapshot_count) =
                (shared.presolve_count, shared.lp_snapshot_count);
            self.next_root_kind = None;
            self.schedule.record_start(shared.reference.work, budget / 2);
        }
        self.running_count += 1;
        let worker = NeighborhoodTask {
            snapshot,
            kind,
            reason,
            initial_scale: self.records[kind as usize].1,
            growth: 1.0,
            rng: self.rng.fork(),
            call: HeuristicCall { budget, ..HeuristicCall::default() },
        };
        Acquisition::Task { worker, thread_count: 1, expected_work: budget }
    }

    /// On a hard problem, a neighbourhood that is soon exhausted is followed by a larger one.
    fn run_task(task: &mut NeighborhoodTask, context: &mut TaskContext) {
        loop {
            let growth = task.search_neighborhood(context);
            task.growth *= growth;
            let has_budget = context.task_work() <= task.call.budget / 2;
            if !task.snapshot.is_hard || growth <= 1.0 || task.call.has_succeeded || !has_budget {
                break;
            }
        }
        context.add_work(task.snapshot.presolved.pass_work() + 1);
        task.call.work = context.task_work();
    }

    fn release_worker(
        &mut self,
        task: NeighborhoodTask,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.running_count -= 1;
        let (record, scale) = &mut self.records[task.kind as usize];
        record.record_call(task.call);
        *scale = task.initial_scale * task.growth;
        self.history.record_call(task.call.work, task.call.has_succeeded);
        if task.reason != CallReason::SpareThread {
            self.schedule.record_call(task.call, shared.bounds.cutoff());
        }
        let continues_at_root = task.reason == CallReason::Root
            && shared.incumbent().is_some()
            && (task.kind == NeighborhoodKind::Rens || task.call.has_succeeded);
        if continues_at_root {
            self.next_root_kind = Some(NeighborhoodKind::Rins);
        }
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        SubsolverProgress { work: self.history.total, ..SubsolverProgress::default() }
    }
}

impl NeighborhoodTask {
    /// Solves one sub-MIP, and returns the factor by which the next one's scale should differ.
    fn search_neighborhood(&mut self, context: &mut TaskContext) -> f64 {
        let (snapshot, budget) = (&*self.snapshot, self.call.budget);
        let mut builder = NeighborhoodBuilder { snapshot, rng: &mut self.rng, work_limit: budget };
        let scale = self.initial_scale * self.growth;
        let Some(neighborhood) = builder.create_neighborhood(self.kind, scale, context) else {
            return 1.0;
        };
        let outcome = snapshot.solver.solve_sub_mip(neighborhood.subproblem, budget, context);
        let growth = compute_growth(&outcome, outcome.work < budget / 4);
        if let Some(values) = outcome.values {
            let (cutoff, values) = (
                context.cutoff(),
                snapshot.presolved.postsolve_stack.restore_original_values(&values),
            );
            context.add_work(context.model.check_work());
            context.submit_solution(values);
            self.call.has_succeeded = context.cutoff() < cutoff;
        }
        let can_change = if growth > 1.0 { neighborhood.can_grow } else { neighborhood.can_shrink };
        if can_change { growth } else { 1.0 }
    }
}

fn compute_growth(outcome: &Outcome, was_quick: bool) -> f64 {
    GROWTH_FACTOR.powf(match outcome.status {
        Status::Cutoff | Status::Infeasible if was_quick => 2.0,
        Status::Cutoff | Status::Infeasible => 0.5,
        Status::Optimal if was_quick => 1.0,
        Status::Optimal => 0.0,
        _ if outcome.values.is_some() => -0.5,
        _ => -1.0,
    })
}
