//! The driver of a distributed solve. It only assigns subproblems and merges results; scheduling,
//! transport and retries are the [`Cluster`]'s.
//!
//! Tasks run only the engine that did best in a short *racing task*, which runs all engines, as in
//! UG's racing ramp-up. Longer racing tasks run beside them, and one that favours another engine
//! replaces the queue.

use std::fmt::Debug;
use std::time::Instant;

use orbitope_base::IndexVec;
use orbitope_bitsearch::compute_local_search_budget;
use orbitope_model::{
    Callback, CallbackContext, CheckpointWriter, Col, Event, Hints, LogEntry, OpenSubproblems,
    Outcome, Problem, Progress, SearchMethod, Snapshot, Status,
};
use orbitope_search::{
    SearchLimits, SearchModel, SearchStatistics, compute_final_outcome, compute_snapshot_outcome,
};

use super::queue::{MIN_TASK_WORK, SubproblemQueue};
use super::task::{self, SECONDS_PER_WORK, TaskKind, TaskRequest, TaskStatistics};
use crate::checkpoint::CheckpointStore;
use crate::settings::{WORK_PER_PUBLIC_UNIT, create_request, get_selected_engine};
use crate::{Answer, Engine, Job, Solution, SolveError};

/// The approximate maximum duration of a task, so that incumbents spread and a lost worker costs
/// little.
const MAX_TASK_SECONDS: f64 = 10.0;
/// One extra task is queued per `THREADS_PER_SPARE_TASK` threads, so that a thread seldom waits for
/// the driver. More would get stuck behind long tasks at the end.
const THREADS_PER_SPARE_TASK: usize = 8;
/// The maximum time between two checks of the limits.
const POLL_SECONDS: f64 = 0.1;
/// A racing task starts once the total work is `RACING_WORK_DIVISOR` times its budget. Each budget
/// is `RACING_GROWTH_FACTOR` times the previous one, up to `MAX_RACING_WORK`.
const RACING_WORK_DIVISOR: u64 = 100;
const RACING_GROWTH_FACTOR: u64 = 4;
const MAX_RACING_WORK: u64 = 60_000_000_000;

/// Other processes, each of which can call [`run_task`](crate::run_task). Python's is a Dask
/// client.
pub trait Cluster: Debug + Send + Sync {
    /// Begins a solve. Each of its tasks is to be run with this `job_spec`.
    fn begin_job(&self, job_spec: String) -> Result<(), String>;

    /// The number of tasks that can run at once. It may change, and may be zero for a while.
    fn get_thread_count(&self) -> Result<usize, String>;

    /// Schedules a task, and retries it until there is a result.
    fn submit_task(&self, task_id: u64, task: String) -> Result<(), String>;

    /// Returns the finished results with their task IDs. It waits up to `seconds` for the first.
    fn wait_for_results(&self, seconds: f64) -> Result<Vec<(u64, String)>, String>;

    /// Ends the solve. Tasks that are in flight may be cancelled.
    fn end_job(&self);
}

pub(crate) fn solve_on_cluster(
    cluster: &dyn Cluster,
    job: &Job,
    problem: &Problem,
    hints: &Hints,
    (store, start): (&mut CheckpointStore, Snapshot),
    callback: &mut dyn Callback,
) -> Result<Answer, SolveError> {
    let started = Instant::now();
    let Snapshot {
        incumbent,
        open_subproblems,
        gap_pruned_bound,
        unresolved_node_bound,
        node_count: earlier_nodes,
    } = start;
    let max_task_work = (store.interval().min(MAX_TASK_SECONDS) / SECONDS_PER_WORK) as u64;
    let max_task_work =
        max_task_work.min((WORK_PER_PUBLIC_UNIT * job.parameters().work_limit()) as u64);
    let mut driver = Driver {
        cluster,
        job,
        problem,
        callback,
        store,
        max_task_work,
        racing_budget: (open_subproblems.work / RACING_WORK_DIVISOR)
            .max(RACING_GROWTH_FACTOR * MIN_TASK_WORK),
        racing_task_id: None,
        local_search_work: compute_local_search_budget(open_subproblems.work as f64, f64::INFINITY),
        queue: SubproblemQueue::new(open_subproblems, max_task_work),
        best: incumbent.map(|values| Solution::from_values(problem, values)).transpose()?,
        gap_pruned_bound,
        unresolved_node_bound,
        earlier_nodes,
        statistics: SearchStatistics::default(),
        improvement_count: 0,
        is_incomplete: false,
        next_task_id: 0,
        in_flight_count: 0,
        thread_count: None,
        last_engine: None,
    };
    let begin_result = cluster.begin_job(task::encode_job_spec(problem, hints, job.parameters()));
    let outcome = begin_result.map_err(SolveError::Cluster).and_then(|()| driver.run_driver_loop());
    driver.save_checkpoint();
    cluster.end_job();
    let engine = driver.last_engine.unwrap_or(match driver.queue.get_search_kind().0 {
        Some(SearchMethod::BitSearch) => Engine::BitSearch,
        _ => Engine::BranchAndCut,
    });
    let SearchStatistics { node_count: nodes, iteration_count: iterations, work } =
        driver.statistics;
    Answer::from_outcome(
        problem,
        engine,
        Outcome { node_count: nodes, iteration_count: iterations, work, ..outcome? },
        started,
    )
}

struct Driver<'a> {
    cluster: &'a dyn Cluster,
    job: &'a Job,
    problem: &'a Problem,
    callback: &'a mut dyn Callback,
    store: &'a mut CheckpointStore,
    /// The maximum budget of a task.
    max_task_work: u64,
    queue: SubproblemQueue,
    /// The budget of the next racing task, and the ID of the one in flight.
    racing_budget: u64,
    racing_task_id: Option<u64>,
    /// The work that has gone into local search, assuming that earlier runs had their full
    /// fraction.
    local_search_work: f64,
    best: Option<Solution>,
    /// As in a [`Snapshot`].
    gap_pruned_bound: f64,
    unresolved_node_bound: f64,
    earlier_nodes: u64,
    statistics: SearchStatistics,
    improvement_count: u64,
    /// Whether the heuristic that `Engine` selects has ended.
    is_incomplete: bool,
    /// Task IDs count from 0.
    next_task_id: u64,
    in_flight_count: usize,
    thread_count: Option<usize>,
    /// The engine of the last task whose subproblems were merged.
    last_engine: Option<Engine>,
}

impl Driver<'_> {
    fn run_driver_loop(&mut self) -> Result<Outcome, SolveError> {
        let (model, mut request) =
            (SearchModel::new(self.problem), create_request(self.job.parameters()));
        loop {
            request.start = self.create_snapshot(
                self.queue
                    .compute_min_bound()
                    .map(OpenSubproblems::from_root_bound)
                    .unwrap_or_default(),
            );
            let outcome = compute_snapshot_outcome(&model, &request);
            let progress = self.compute_progress(outcome.bound);
            self.callback.on_event(Event::Progress(progress));
            let termination = match outcome.status {
                Status::Interrupted => self.check_limits(&request.limits),
                status => Err(status),
            };
            if let Err(status) = termination {
                return Ok(compute_final_outcome(&model, &request, status, self.job.stop()));
            }
            if self.store.is_due() {
                self.save_checkpoint();
            }
            self.send_tasks().map_err(SolveError::Cluster)?;
            for (task_id, result) in
                self.cluster.wait_for_results(POLL_SECONDS).map_err(SolveError::Cluster)?
            {
                let (task_statistics, snapshot): (TaskStatistics, _) =
                    task::decode_message(&self.store.codec, &result)?;
                if task_statistics.is_unbounded {
                    self.last_engine = task_statistics.engine;
                    let bound = self.problem.sense.sign() * f64::NEG_INFINITY;
                    return Ok(Outcome::without_solution(Status::Unbounded, bound));
                }
                self.merge_result(task_id, &task_statistics, snapshot, progress)?;
            }
        }
    }

    fn check_limits(&self, limits: &SearchLimits) -> Result<(), Status> {
        if self.improvement_count >= limits.solution_count {
            return Err(Status::SolutionLimit);
        }
        if self.is_incomplete {
            return Err(Status::Incomplete);
        }
        self.statistics.check_limits(limits)?;
        Ok(self.job.stop().check()?)
    }

    fn send_tasks(&mut self) -> Result<(), String> {
        let thread_count = self.cluster.get_thread_count()?;
        if self.thread_count.replace(thread_count) != Some(thread_count) {
            self.callback.on_event(Event::Log(LogEntry::ClusterSize { thread_count }));
        }
        // With no workers yet, a waiting task is what tells an adaptive cluster to start some.
        let thread_count = thread_count.max(1);
        let free_slot_count = (thread_count + thread_count / THREADS_PER_SPARE_TASK)
            .saturating_sub(self.in_flight_count);
        let deficit = self.compute_local_search_deficit(thread_count) as u64;
        let budget = self.queue.compute_task_budget(thread_count).min(deficit).max(MIN_TASK_WORK);
        let local_search_count = free_slot_count.min((deficit / budget) as usize);
        for (task_request, open_subproblems) in self.queue.assign_tasks(
            self.next_task_id,
            free_slot_count - local_search_count,
            thread_count,
        ) {
            self.submit_task(&task_request, open_subproblems)?;
        }
        for _ in 0..local_search_count {
            self.local_search_work += budget as f64;
            self.submit_task(
                &TaskRequest { task_kind: TaskKind::LocalSearch(self.next_task_id), budget },
                OpenSubproblems::default(),
            )?;
        }
        let budget = self.racing_budget;
        let is_due =
            self.queue.invested_work() / RACING_WORK_DIVISOR >= budget && budget <= MAX_RACING_WORK;
        if is_due && self.racing_task_id.is_none() && self.is_early() {
            (self.racing_task_id, self.racing_budget) =
                (Some(self.next_task_id), RACING_GROWTH_FACTOR * budget);
            self.submit_task(
                &TaskRequest { task_kind: TaskKind::Racing, budget },
                OpenSubproblems::from_root_bound(f64::NEG_INFINITY),
            )?;
        }
        Ok(())
    }

    fn compute_local_search_deficit(&self, thread_count: usize) -> f64 {
        let engine = get_selected_engine(self.job.parameters());
        if self.queue.get_search_kind().0 == Some(SearchMethod::BranchAndCut)
            || engine.is_some_and(|engine| engine != Engine::BitSearch)
        {
            return 0.0;
        }
        let done = self.queue.invested_work() as f64;
        let expected = done + self.queue.estimate_remaining_work();
        // All threads but one would be idle during the first racing task.
        let spare = (thread_count - 1) as f64 * MIN_TASK_WORK as f64;
        compute_local_search_budget(done, expected).max(spare) - self.local_search_work
    }

    fn submit_task(
        &mut self,
        task_request: &TaskRequest,
        open_subproblems: OpenSubproblems,
    ) -> Result<(), String> {
        let snapshot =
            Snapshot { incumbent: self.incumbent(), open_subproblems, ..Snapshot::default() };
        self.cluster.submit_task(
            self.next_task_id,
            task::encode_message(&self.store.codec, task_request, &snapshot),
        )?;
        self.next_task_id += 1;
        self.in_flight_count += 1;
        Ok(())
    }

    fn merge_result(
        &mut self,
        task_id: u64,
        task_statistics: &TaskStatistics,
        snapshot: Snapshot,
        progress: Progress,
    ) -> Result<(), SolveError> {
        let Snapshot {
            incumbent,
            open_subproblems,
            gap_pruned_bound,
            unresolved_node_bound,
            node_count: nodes,
        } = snapshot;
        self.in_flight_count = self.in_flight_count.saturating_sub(1);
        self.is_incomplete |= task_statistics.is_incomplete;
        self.statistics += SearchStatistics {
            node_count: nodes,
            iteration_count: task_statistics.iteration_count,
            work: task_statistics.total_work,
        };
        if let Some(values) =
            incumbent.filter(|values| Some(values) != self.best.as_ref().map(|best| &best.values))
        {
            self.update_incumbent(Solution::from_values(self.problem, values)?, progress);
        }
        if self.racing_task_id.take_if(|racing_task_id| *racing_task_id == task_id).is_none() {
            if self.queue.complete_task(task_id, task_statistics, open_subproblems) {
                self.last_engine = task_statistics.engine.or(self.last_engine);
                (self.gap_pruned_bound, self.unresolved_node_bound) = (
                    self.gap_pruned_bound.min(gap_pruned_bound),
                    self.unresolved_node_bound.min(unresolved_node_bound),
                );
            }
            return Ok(());
        }
        let has_other_method = open_subproblems.method.is_some()
            && (open_subproblems.method, open_subproblems.russian_doll.is_some())
                != self.queue.get_search_kind();
        if open_subproblems.subproblems.is_empty() || (has_other_method && self.is_early()) {
            let method = open_subproblems.method.or(self.queue.get_search_kind().0);
            self.queue = SubproblemQueue::new(
                OpenSubproblems { method, ..open_subproblems },
                self.max_task_work,
            );
            (self.gap_pruned_bound, self.unresolved_node_bound) =
                (gap_pruned_bound, unresolved_node_bound);
            self.last_engine = task_statistics.engine;
        }
        Ok(())
    }

    fn update_incumbent(&mut self, solution: Solution, progress: Progress) {
        let sign = self.problem.sense.sign();
        if self.best.as_ref().is_none_or(|best| sign * solution.objective < sign * best.objective) {
            let Solution { objective, ref values } = solution;
            self.callback.on_solution(CallbackContext { values, objective, progress });
            self.improvement_count += 1;
            self.best = Some(solution);
        }
    }

    /// Whether the estimated remaining work exceeds the work done.
    fn is_early(&self) -> bool {
        self.queue.estimate_remaining_work() > self.queue.invested_work() as f64
    }

    fn compute_progress(&self, bound: f64) -> Progress {
        let work = self.queue.work as f64;
        Progress {
            incumbent: self.best.as_ref().map(|best| best.objective),
            bound,
            node_count: self.statistics.node_count,
            fraction_done: work / (work + self.queue.estimate_remaining_work()).max(1.0),
        }
    }

    fn incumbent(&self) -> Option<IndexVec<Col, f64>> {
        self.best.as_ref().map(|best| best.values.clone())
    }

    fn create_snapshot(&self, open_subproblems: OpenSubproblems) -> Snapshot {
        let Self { gap_pruned_bound, unresolved_node_bound, .. } = *self;
        let nodes = self.earlier_nodes.saturating_add(self.statistics.node_count);
        Snapshot {
            incumbent: self.incumbent(),
            open_subproblems,
            gap_pruned_bound,
            unresolved_node_bound,
            node_count: nodes,
        }
    }

    fn save_checkpoint(&mut self) {
        if let Err(warning) =
            self.store.write_snapshot(self.create_snapshot(self.queue.collect_open_subproblems()))
        {
            self.callback.on_event(Event::Log(LogEntry::Warning(warning)));
        }
    }
}
