//! Clause learning as a subsolver.
//!
//! It cannot estimate its remaining work, so its weight follows from its bound. An LP that proves no
//! more than propagation is not worth its cost, and one that proves much more is indispensable.

use std::sync::Arc;

use orbitope_base::IndexVec;
use orbitope_cdcl::{self as cdcl, Search};
use orbitope_model::{Col, Engine, Event, Feature, LogEntry, Problem};
use orbitope_propagate::Literal;
use orbitope_search::{
    Acquisition, ClauseLog, ClauseReader, Demand, InvalidSolution, PresolvedProblem, SearchModel,
    SearchStatistics, SharedClause, SharedState, SolveRequest, SubmitResult, Subsolver,
    SubsolverProgress, TaskContext, Unsupported,
};
use orbitope_symmetry::detect_problem_symmetries;

use super::are_costs_uniform;

const MIN_WEIGHT: f64 = 1.0 / 40.0;
const MAX_WEIGHT: f64 = 12.0;
/// Even this weight leaves branch-and-cut some work, since an LP resolves wide ranges at once.
const DOMINANT_WEIGHT: f64 = 100.0;
/// The weight where its gap equals that of branch-and-cut. It varies with `GAP_POWER` of their ratio.
const EQUAL_GAP_WEIGHT: f64 = 4.0;
const GAP_POWER: i32 = 8;
/// The weight before there are gaps, if all costs are equal.
const COUNTING_WEIGHT: f64 = 0.5;
/// The minimum weight if there is no solution after `NO_INCUMBENT_THRESHOLD`.
const NO_INCUMBENT_WEIGHT: f64 = 0.25;
const NO_INCUMBENT_THRESHOLD: WorkThreshold = WorkThreshold { work: 200_000_000, setup_count: 200 };
/// Further threads start after `THREADS_THRESHOLD`, and symmetry detection after `SYMMETRY_THRESHOLD`.
const THREADS_THRESHOLD: WorkThreshold = WorkThreshold { work: 500_000, setup_count: 2 };
const SYMMETRY_THRESHOLD: WorkThreshold = WorkThreshold { work: 20_000_000, setup_count: 30 };
/// Its threads search the same space and each needs a copy of the problem, so they gain less than
/// those of a tree. With a weight below `COUNTING_WEIGHT` it uses at most `BASE_THREAD_LIMIT`. Below
/// `MAX_WEIGHT` it may also use the pool's threads divided by `THREAD_DIVISOR`, if that is more.
const BASE_THREAD_LIMIT: usize = 4;
const THREAD_DIVISOR: usize = 6;
/// Each thread of a task does the work so far divided by `TASK_WORK_DIVISOR`, within these limits.
const TASK_WORK_DIVISOR: u64 = 16;
const MIN_TASK_WORK: u64 = 100_000;
const MAX_TASK_WORK: u64 = 10_000_000;
/// Beside the 0/1 search, the end of each task idles its thread until that search can take it back.
const MIN_LOW_PRIORITY_TASK_WORK: u64 = 2_500_000;
/// A search whose setup takes more work than this is not worth its memory if it is far behind. So
/// it first gets as much work again, and is then kept or dropped.
const LARGE_SETUP_WORK: u64 = 30_000_000;
/// The work that a lazy-row callback is assumed to spend on a solution.
const CALLBACK_WORK: u64 = 200_000;
const NOT_INTEGRAL_REASON: &str =
    "its numbers or continuous variables cannot be stated in integers";

/// An amount of work, plus a multiple of the work of setting up.
struct WorkThreshold {
    work: u64,
    setup_count: u64,
}

/// How the weight of clause learning is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SchedulingPriority {
    /// From the progress so far.
    Adaptive,
    /// The same, but lower, since the 0/1 search is made for this problem.
    Low,
    /// At least the weight of branch-and-cut.
    Equal,
    /// `MAX_WEIGHT`.
    High,
    /// `DOMINANT_WEIGHT`.
    Dominant,
}

pub(super) struct CdclSubsolver {
    /// `None` while a task runs, and once the search has been dropped.
    worker: Option<Box<CdclWorker>>,
    priority: SchedulingPriority,
    /// The weight until there are bounds to compare.
    initial_weight: f64,
    setup_work: u64,
    progress: SubsolverProgress,
    has_started: bool,
    has_flows: bool,
    is_finished: bool,
    clause_reader: ClauseReader,
}

#[derive(Default)]
pub(super) struct CdclWorker {
    /// It is set up in the first task, which many solves never reach.
    search: Option<Search>,
    /// The problem that `search` works on, if that is not the linearized one.
    presolved: Option<Arc<PresolvedProblem>>,
    /// The inputs of the next task.
    work_budget: u64,
    is_symmetry_due: bool,
    promises_work: bool,
    has_sought_symmetry: bool,
    lazy_row_count: usize,
    /// The objective value of the solution that guides the search.
    guide_objective: Option<f64>,
    task_work: u64,
    has_invalid_solution: bool,
}

impl CdclSubsolver {
    pub fn new(model: &SearchModel, priority: SchedulingPriority) -> Result<Self, Unsupported> {
        model.check_linearizable()?;
        Ok(Self {
            worker: Some(Box::default()),
            priority,
            initial_weight: compute_initial_weight(
                model.original.variables().iter().map(|it| it.cost),
            ),
            setup_work: Search::estimate_setup_work(model.original),
            progress: SubsolverProgress::default(),
            has_started: false,
            has_flows: false,
            is_finished: false,
            clause_reader: ClauseReader::default(),
        })
    }

    /// Creates the only subsolver of a search. It is set up at once, so that it can reject the problem.
    pub fn create_alone(model: &SearchModel, request: &SolveRequest) -> Result<Self, Unsupported> {
        let subsolver = Self::new(model, SchedulingPriority::Dominant)?;
        let search = create_search(model, request, f64::INFINITY)
            .ok_or_else(|| Unsupported::Structure(NOT_INTEGRAL_REASON.into()))?;
        let worker = CdclWorker { search: Some(search), ..CdclWorker::default() };
        Ok(Self { worker: Some(Box::new(worker)), has_started: true, ..subsolver })
    }

    fn has_reached(&self, work: u64, threshold: &WorkThreshold) -> bool {
        work > threshold.work + threshold.setup_count * self.setup_work
    }

    /// Returns the weight that the two gaps call for.
    fn estimate_weight(&self, shared: &SharedState) -> f64 {
        let (tree_bound, own_bound) = (shared.reference.dual_bound, self.progress.dual_bound);
        match shared.incumbent().map(|best| best.objective) {
            Some(best) if tree_bound.is_finite() && tree_bound < best && self.has_started => {
                let gap_ratio = (best - tree_bound) / (best - own_bound).max(0.0);
                (EQUAL_GAP_WEIGHT * gap_ratio.powi(GAP_POWER)).clamp(MIN_WEIGHT, MAX_WEIGHT)
            }
            None if self.has_reached(shared.reference.work, &NO_INCUMBENT_THRESHOLD) => {
                self.initial_weight.max(NO_INCUMBENT_WEIGHT)
            }
            _ => self.initial_weight,
        }
    }

    fn compute_weight(&self, shared: &SharedState) -> f64 {
        match self.priority {
            _ if self.is_finished => 0.0,
            SchedulingPriority::Dominant => DOMINANT_WEIGHT,
            _ if self.is_large() && self.progress.work < 2 * self.setup_work => MAX_WEIGHT,
            _ if self.has_flows => MIN_WEIGHT,
            SchedulingPriority::High => MAX_WEIGHT,
            SchedulingPriority::Equal => self.initial_weight.max(1.0),
            SchedulingPriority::Low if self.initial_weight < MAX_WEIGHT => {
                self.estimate_weight(shared).min(COUNTING_WEIGHT)
            }
            _ => self.estimate_weight(shared),
        }
    }

    fn is_large(&self) -> bool {
        self.has_started && self.setup_work > LARGE_SETUP_WORK
    }

    fn should_disable(&self, shared: &SharedState) -> bool {
        let can_compare = shared.incumbent().is_some() && shared.reference.dual_bound.is_finite();
        self.is_large()
            && can_compare
            && self.estimate_weight(shared).max(self.compute_weight(shared)) <= MIN_WEIGHT
    }
}

impl Subsolver for CdclSubsolver {
    type Worker = Box<CdclWorker>;

    fn engine(&self) -> Engine {
        Engine::ClauseLearning
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        let weight = self.compute_weight(shared);
        // On a spare thread, a large search would take its memory before it could be judged.
        let is_deferred =
            !self.has_started && self.setup_work > LARGE_SETUP_WORK && weight < COUNTING_WEIGHT;
        let spare_weight = if is_deferred { 0.0 } else { weight };
        Demand {
            work: self.progress.work.max(self.setup_work),
            weight,
            spare_weight,
            needs_lp_snapshot: false,
        }
    }

    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<Box<CdclWorker>> {
        let (work, weight, request) =
            (self.progress.work, self.compute_weight(shared), shared.request);
        let pool_size = request.thread_pool.thread_count();
        let max_thread_count = match request.allows_dual_reductions() {
            false => 1,
            true if weight < COUNTING_WEIGHT => BASE_THREAD_LIMIT,
            true if weight < MAX_WEIGHT => BASE_THREAD_LIMIT.max(pool_size / THREAD_DIVISOR),
            true => pool_size,
        };
        let Some(mut worker) = self.worker.take().filter(|_| !self.is_finished) else {
            let needs_more_threads =
                !self.is_finished && weight > 1.0 && max_thread_count >= pool_size.max(2);
            return if needs_more_threads {
                Acquisition::ReserveThreads
            } else {
                Acquisition::NoWork
            };
        };
        let is_integral =
            || shared.model.original.variables().iter().all(|it| it.kind.is_integer());
        if !self.has_started && request.allows_dual_reductions() && is_integral() {
            worker.presolved = shared.presolved.clone().filter(|it| it.indicator_bounds.is_empty());
        }
        worker.import_clauses(&shared.clauses, &mut self.clause_reader);
        let shares_threads = self.priority == SchedulingPriority::Low && pool_size > 1;
        let min_work = if shares_threads { MIN_LOW_PRIORITY_TASK_WORK } else { MIN_TASK_WORK };
        worker.work_budget = (work / TASK_WORK_DIVISOR).clamp(min_work, MAX_TASK_WORK);
        worker.is_symmetry_due =
            request.allows_symmetry() && self.has_reached(work, &SYMMETRY_THRESHOLD);
        worker.promises_work = weight < 1.0;
        let thread_count = if self.has_reached(work, &THREADS_THRESHOLD) {
            free_thread_count.min(max_thread_count)
        } else {
            1
        };
        let expected_work = worker.work_budget * thread_count as u64;
        Acquisition::Task { worker, thread_count, expected_work }
    }

    fn run_task(worker: &mut Box<CdclWorker>, context: &mut TaskContext) {
        worker.run(context);
        worker.task_work = context.task_work();
    }

    fn release_worker(
        &mut self,
        mut worker: Box<CdclWorker>,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.progress.work += worker.task_work;
        if worker.has_invalid_solution {
            self.is_finished = true;
            return Err(InvalidSolution);
        }
        if worker.search.is_none() {
            let reason = NOT_INTEGRAL_REASON.into();
            shared
                .emit_event(Event::Log(LogEntry::EngineSkipped { engine: self.engine(), reason }));
        }
        self.is_finished = worker.search.as_ref().is_none_or(Search::is_finished);
        if let Some(search) = &worker.search {
            if !std::mem::replace(&mut self.has_started, true) {
                self.initial_weight = compute_initial_weight(search.costs());
            }
            (self.progress.dual_bound, self.has_flows) = (search.dual_bound(), search.has_flows());
            if search.is_complete() {
                let conflict_count = search.conflict_count();
                shared.emit_event(Event::Log(LogEntry::ClauseLearningFinished { conflict_count }));
            }
        }
        shared.clauses.append_clauses(worker.export_clauses(), &mut self.clause_reader);
        self.is_finished |= self.should_disable(shared);
        self.progress.is_favored =
            self.priority == SchedulingPriority::Dominant && !self.is_finished;
        self.worker = (!self.is_finished).then_some(worker);
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.progress
    }
}

impl CdclWorker {
    fn run(&mut self, context: &mut TaskContext) {
        let mut counted = self.search.as_ref().map_or((0, 0), |it| (it.work(), it.critical_path()));
        if self.search.is_none() {
            self.set_up(context);
        }
        // Other threads need not wait for a task that is charged its budget in advance.
        let mut promised_work = if self.promises_work { self.work_budget } else { 0 };
        context.add_statistics(SearchStatistics::default(), promised_work);
        let end_work = self.search.as_ref().map_or(0, Search::work) + self.work_budget;
        while self.sync_shared_state(context)
            && let Some(search) = &mut self.search
        {
            let solution = search.run_step(
                end_work.saturating_sub(search.work()).max(MIN_TASK_WORK),
                context.thread_count,
            );
            let (work, critical_path) =
                std::mem::replace(&mut counted, (search.work(), search.critical_path()));
            let statistics =
                SearchStatistics { work: counted.0 - work, ..SearchStatistics::default() };
            context.add_statistics(
                statistics,
                (counted.1 - critical_path).saturating_sub(std::mem::take(&mut promised_work)),
            );
            let has_budget = search.work() < end_work;
            let Some(values) = solution else { break };
            self.submit_solution(&values, context);
            if !has_budget || self.has_invalid_solution || context.check_limits().is_err() {
                break;
            }
        }
    }

    /// Prefers the presolved problem, whose numbers may however be unsuitable.
    fn set_up(&mut self, context: &TaskContext) {
        let (request, cutoff) = (context.request, context.cutoff());
        self.search =
            self.presolved.as_ref().and_then(|it| create_search_of(&it.problem, request, cutoff));
        if self.search.is_none() {
            (self.search, self.presolved) = (create_search(context.model, request, cutoff), None);
        }
    }

    /// Applies the cutoff, the lazy rows and the incumbent. Returns whether there is a search.
    fn sync_shared_state(&mut self, context: &mut TaskContext) -> bool {
        let Some(search) = &mut self.search else { return false };
        search.set_cutoff(context.cutoff());
        let known_count = std::mem::replace(&mut self.lazy_row_count, context.lazy_rows().len());
        context.get_lazy_rows_from(known_count).for_each(|row| search.add_row(row));
        if let Some(best) =
            context.incumbent().filter(|best| Some(best.objective) != self.guide_objective)
        {
            self.guide_objective = Some(best.objective);
            match &self.presolved {
                None => search.set_phase_hint(&best.values),
                Some(presolved) => {
                    let get_bounds = |col| presolved.problem.variables()[col].bounds;
                    let guide = presolved.project_solution(&best.values, get_bounds);
                    search.set_phase_hint(&Vec::from_iter(
                        guide.into_iter().map(Option::unwrap_or_default),
                    ));
                }
            }
        }
        if self.is_symmetry_due && !std::mem::replace(&mut self.has_sought_symmetry, true) {
            let (work_limit, stop) = (search.work(), context.stop);
            let log10_order = search
                .break_symmetry(&|problem| detect_problem_symmetries(problem, work_limit, stop));
            if log10_order > 0.0 {
                context.emit_event(|| {
                    Event::Log(LogEntry::Symmetry {
                        engine: Engine::ClauseLearning,
                        log10_order,
                        is_complete: false,
                    })
                });
            }
        }
        true
    }

    fn submit_solution(&mut self, values: &[f64], context: &mut TaskContext) {
        let values: IndexVec<Col, f64> = match &self.presolved {
            Some(presolved) => presolved.postsolve_stack.restore_original_values(values),
            None => values[..context.model.original.variables().len()].to_vec().into(),
        };
        context.add_work(if context.request.has_lazy_rows { CALLBACK_WORK } else { 0 });
        self.has_invalid_solution = context.submit_solution(values) == SubmitResult::Infeasible;
    }

    fn import_clauses(&mut self, log: &ClauseLog, reader: &mut ClauseReader) {
        let Some(search) = &mut self.search else { return };
        for clause in log.read_new_clauses(reader) {
            let literals = match &self.presolved {
                Some(presolved) => presolved.presolve_clause(&clause.literals),
                None => (!clause.depends_on_presolve).then(|| clause.literals.clone()),
            };
            literals.iter().for_each(|literals| search.import_clause(literals));
        }
    }

    fn export_clauses(&mut self) -> impl Iterator<Item = SharedClause> {
        let clauses = self.search.as_mut().map(Search::take_short_clauses).unwrap_or_default();
        let presolved = self.presolved.as_ref();
        clauses.into_iter().filter_map(move |literals: Vec<Literal>| match presolved {
            Some(presolved) => presolved.restore_clause(&literals),
            None => Some(SharedClause { literals, depends_on_presolve: false }),
        })
    }
}

fn create_search(model: &SearchModel, request: &SolveRequest, cutoff: f64) -> Option<Search> {
    if model.features.check_supported(&[Feature::IntegerVariables]).is_ok() {
        return create_search_of(model.original, request, cutoff);
    }
    let linearized = Some(model.linearize()).filter(|it| it.indicator_bounds.is_empty())?;
    create_search_of(&linearized.problem, request, cutoff)
}

/// With lazy rows or several solutions to find, a solution does not make worse ones irrelevant.
fn create_search_of(problem: &Problem, request: &SolveRequest, cutoff: f64) -> Option<Search> {
    let (is_enumerating, thread_pool) =
        (!request.allows_dual_reductions(), request.thread_pool.clone());
    Search::new(problem, cdcl::Settings { seed: request.seed, is_enumerating, thread_pool }, cutoff)
}

/// An LP bound is weakest where there is no objective, and strongest where costs differ.
fn compute_initial_weight(costs: impl Iterator<Item = f64>) -> f64 {
    let mut costs = costs.filter(|&cost| cost != 0.0).peekable();
    if costs.peek().is_none() {
        MAX_WEIGHT
    } else if are_costs_uniform(costs) {
        COUNTING_WEIGHT
    } else {
        MIN_WEIGHT
    }
}
