//! The 0/1 search as a subsolver.
//!
//! It and branch-and-cut each estimate the total work that they need, and the one that expects to
//! need less gets more.

use std::sync::Arc;

use orbitope_base::Stop;
use orbitope_bitsearch::{self as bitsearch, Reformulation, Search};
use orbitope_model::{Engine, Event, LogEntry, OpenSubproblems, Status};
use orbitope_search::{
    Acquisition, Demand, Goal, InvalidSolution, Purpose, SearchModel, SearchStatistics,
    SharedState, Solution, SolveRequest, SubmitResult, SubproblemExport, Subsolver,
    SubsolverProgress, TaskContext, Unsupported,
};

use super::are_costs_uniform;
use crate::Parameters;
use crate::settings::create_bitsearch_settings;

const MIN_WEIGHT: f64 = 1.0 / 16.0;
const MAX_WEIGHT: f64 = 40.0;
/// The work that branch-and-cut is assumed to need until it has a bound. An LP bound is weaker
/// where all costs are equal.
const INITIAL_TREE_WORK: f64 = 1e10;
const INITIAL_COUNTING_TREE_WORK: f64 = 1e11;
/// Its tree is assumed to grow by this factor for each mean cost between its bound and the incumbent.
const TREE_GROWTH_FACTOR: f64 = 8.0;
/// The work for each thread of a task that runs beside others. Alone, a task is one round.
const CONCURRENT_TASK_WORK: u64 = 1_000_000;
/// A search that ends during such a task loses at most its work divided by this value.
const EXPORT_INTERVAL_DIVISOR: u64 = 16;

/// The problem as the 0/1 search sees it.
pub(super) struct PackingModel {
    reformulation: Reformulation,
    settings: bitsearch::Settings,
}

/// Why there is no [`PackingModel`].
pub(super) enum PackingError {
    Unsupported(Unsupported),
    /// The reformulation has shown that the problem is infeasible, or a limit has ended it.
    Ended(Status),
}

impl PackingModel {
    pub fn new(
        model: &SearchModel,
        request: &SolveRequest,
        parameters: &Parameters,
        stop: &Stop,
    ) -> Result<Self, PackingError> {
        if request.has_lazy_rows {
            return Err(PackingError::Unsupported(Unsupported::Request("LazyConstraints")));
        } else if request.goal != Goal::Optimize {
            return Err(PackingError::Unsupported(Unsupported::Request(
                if request.goal == Goal::Enumerate { "enumeration" } else { "PoolSearchMode" },
            )));
        }
        // If a node was dropped for numerical reasons, the open subproblems may hold no optimum.
        let reformulation = if request.start.unresolved_node_bound.is_finite() {
            Reformulation::new(model.original, stop)
        } else {
            Reformulation::from_open_subproblems(
                model.original,
                &request.start.open_subproblems,
                stop,
            )
        };
        let reformulation = reformulation
            .map_err(|cause| match stop.check() {
                Ok(()) => PackingError::Unsupported(Unsupported::Structure(cause.to_string())),
                Err(reason) => PackingError::Ended(reason.into()),
            })?
            .ok_or(PackingError::Ended(Status::Infeasible))?;
        let settings = bitsearch::Settings {
            is_estimation_run: request.purpose == Purpose::Estimate,
            ..create_bitsearch_settings(parameters, request.thread_pool.clone())
        };
        Ok(Self { reformulation, settings })
    }

    pub fn describe(&self) -> LogEntry {
        LogEntry::PackingRecognized {
            instruction_set: self.settings.vector_path.name(),
            summary: self.reformulation.format_summary(),
        }
    }
}

pub(super) struct PackingSubsolver<'a> {
    /// `None` while a task runs.
    search: Option<Box<Search<'a>>>,
    sign: f64,
    mean_cost: f64,
    initial_tree_work: f64,
    progress: SubsolverProgress,
    estimated_total_work: f64,
    /// An export for a search that ends while a task runs, and the work at which to renew it.
    earlier_subproblems: Option<OpenSubproblems>,
    next_export_work: u64,
    is_finished: bool,
}

pub(super) struct PackingTask<'a> {
    search: Box<Search<'a>>,
    /// An incumbent that is better than the search's own.
    incumbent: Option<Arc<Solution>>,
    work_budget: u64,
    has_ended: bool,
}

impl<'a> PackingSubsolver<'a> {
    pub fn new(packing_model: &'a PackingModel, model: &SearchModel, stop: &'a Stop) -> Self {
        let costs = model.original.variables().iter().map(|variable| variable.cost.abs());
        let cost_count = costs.clone().filter(|&cost| cost > 0.0).count();
        let search = Search::new(&packing_model.reformulation, &packing_model.settings, stop);
        Self {
            estimated_total_work: search.estimate_remaining_work(),
            search: Some(Box::new(search)),
            sign: model.original.sense.sign(),
            mean_cost: costs.clone().sum::<f64>() / cost_count.max(1) as f64,
            initial_tree_work: if are_costs_uniform(costs) {
                INITIAL_COUNTING_TREE_WORK
            } else {
                INITIAL_TREE_WORK
            },
            progress: SubsolverProgress { is_favored: true, ..SubsolverProgress::default() },
            earlier_subproblems: None,
            next_export_work: 0,
            is_finished: false,
        }
    }

    /// Returns the weight that the two estimates of the total work call for.
    fn estimate_weight(&self, shared: &SharedState) -> f64 {
        let tree = shared.reference;
        let tree_work =
            match shared.incumbent().map(|best| (best.objective - tree.dual_bound).abs()) {
                Some(gap) if gap.is_finite() => {
                    let growth = TREE_GROWTH_FACTOR.powf(gap / self.mean_cost);
                    tree.work.max(1) as f64 * growth.min(tree.fraction_done.recip())
                }
                _ => self.initial_tree_work,
            };
        (tree_work / self.estimated_total_work.max(1.0)).sqrt().clamp(MIN_WEIGHT, MAX_WEIGHT)
    }

    fn compute_own_objective(&self, search: &Search) -> f64 {
        search.progress().incumbent.map_or(f64::INFINITY, |incumbent| self.sign * incumbent)
    }
}

impl<'a> Subsolver for PackingSubsolver<'a> {
    type Worker = PackingTask<'a>;

    fn engine(&self) -> Engine {
        Engine::BitSearch
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        // Early estimates are poor, so the search is not starved until both have done some work.
        let start_work = shared.model.estimate_first_lp_work() as f64;
        let min_weight = start_work / (start_work + shared.reference.work as f64);
        let weight =
            if self.is_finished { 0.0 } else { self.estimate_weight(shared).max(min_weight) };
        Demand { work: self.progress.work, weight, spare_weight: weight, needs_lp_snapshot: false }
    }

    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<PackingTask<'a>> {
        if self.is_finished {
            return Acquisition::NoWork;
        }
        let Some(search) = self.search.take() else { return Acquisition::ReserveThreads };
        self.progress.is_favored =
            self.estimate_weight(shared) > 1.0 || shared.reference.dual_bound.is_infinite();
        let incumbent =
            shared.incumbent().filter(|best| best.objective < self.compute_own_objective(&search));
        let is_alone = free_thread_count == shared.request.thread_pool.thread_count();
        if !is_alone && shared.request.takes_snapshots && search.work() >= self.next_export_work {
            self.earlier_subproblems = search.export_subproblems();
            self.next_export_work = search.work() + search.work() / EXPORT_INTERVAL_DIVISOR;
        }
        let work_budget =
            if is_alone { 1 } else { CONCURRENT_TASK_WORK * free_thread_count as u64 };
        let worker =
            PackingTask { search, incumbent: incumbent.cloned(), work_budget, has_ended: false };
        Acquisition::Task { worker, thread_count: free_thread_count, expected_work: work_budget }
    }

    fn run_task(task: &mut PackingTask<'a>, context: &mut TaskContext) {
        let search = &mut task.search;
        let (node_count, work, critical_path) =
            (search.progress().node_count, search.work(), search.critical_path());
        task.incumbent.iter().for_each(|incumbent| search.import_solution(&incumbent.values));
        search.set_thread_count(context.thread_count);
        task.has_ended = search.advance_search(task.work_budget, &mut |event| {
            if !matches!(event, Event::Progress(_)) {
                context.emit_event(|| event);
            }
        });
        let statistics = SearchStatistics {
            node_count: search.progress().node_count.saturating_sub(node_count),
            iteration_count: 0,
            work: search.work() - work,
        };
        context.add_statistics(statistics, search.critical_path() - critical_path);
    }

    fn release_worker(
        &mut self,
        task: PackingTask<'a>,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        let (progress, objective) =
            (task.search.progress(), self.compute_own_objective(&task.search));
        let search = self.search.insert(task.search);
        self.is_finished = task.has_ended;
        self.estimated_total_work = search.work() as f64 + search.estimate_remaining_work();
        self.progress = SubsolverProgress {
            work: search.work(),
            dual_bound: self.sign * progress.bound,
            fraction_done: progress.fraction_done,
            ..self.progress
        };
        let is_improving =
            objective < shared.incumbent().map_or(f64::INFINITY, |best| best.objective);
        match is_improving
            .then(|| search.build_outcome().values)
            .flatten()
            .map(|it| shared.submit_solution(it))
        {
            Some(SubmitResult::Infeasible) => Err(InvalidSolution),
            _ => Ok(()),
        }
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.progress
    }

    fn export_subproblems(&self) -> SubproblemExport {
        match &self.search {
            Some(search) => search
                .export_subproblems()
                .map_or(SubproblemExport::Unavailable, SubproblemExport::Exact),
            None => SubproblemExport::Busy(self.earlier_subproblems.clone()),
        }
    }
}
