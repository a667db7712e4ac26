//! The main loop of a search: give the free threads tasks, merge the next result, and repeat.

use orbitope_base::{Interrupt, Stop, WorkClock};
use orbitope_model::{Callback, CheckpointWriter, Engine, Event, LogEntry, Outcome, Status};

use crate::checkpoint::Checkpointer;
use crate::executor::{Executor, TaskRecord};
use crate::policy::{Candidate, rank_subsolvers};
use crate::subsolver::DynSubsolver;
use crate::task::{MessageKind, TaskInput, TaskMessage, TaskReply};
use crate::{
    Acquisition, Demand, Purpose, SearchModel, SharedState, SolveRequest, SubmitResult,
    SubsolverList, Termination,
};

/// Tasks run one at a time until the search has done or expects this much work, since a thread
/// takes about 0.1 ms to start.
const MIN_CONCURRENT_WORK: u64 = 5_000_000;
/// The serial work of waking the scheduler for one message and handing out the next task.
const MESSAGE_WORK: u64 = 10_000;
/// The work of a low-weight task on a spare thread counts as this much more time. Work units differ
/// between engines, and the reference subsolver must not have to wait for such a task's clock.
const SPARE_TIME_SCALE: u64 = 2;

/// The connections of a search to its caller.
pub struct SearchContext<'a> {
    /// The deadline, the memory limit and the interrupt.
    pub stop: &'a Stop,
    /// Sees events and solutions, on the calling thread.
    pub callback: &'a mut dyn Callback,
    /// Takes the snapshots, if [`SolveRequest::takes_snapshots`] is set.
    pub checkpoint_writer: Option<&'a mut dyn CheckpointWriter>,
    /// The clock of the task that this search is a part of, if it is a sub-MIP.
    pub work_clock: WorkClock,
}

impl<'a> SearchContext<'a> {
    /// Creates the context of a top-level search without snapshots.
    pub fn new(stop: &'a Stop, callback: &'a mut dyn Callback) -> Self {
        Self { stop, callback, checkpoint_writer: None, work_clock: WorkClock::default() }
    }
}

/// The result of [`run_search`].
pub struct SearchResult {
    /// The status, the solutions and the statistics.
    pub outcome: Outcome,
    /// The engine that proved the result or, failing that, was expected to.
    pub engine: Engine,
}

/// Runs `subsolvers`, of which there must be at least one, until the search ends.
pub fn run_search(
    model: &SearchModel,
    request: &SolveRequest,
    subsolvers: SubsolverList,
    context: SearchContext,
) -> SearchResult {
    let SearchContext { stop, callback, checkpoint_writer, work_clock } = context;
    let cancellation = Interrupt::default();
    let task_stop = stop.with_cancellation(cancellation.clone());
    let shared = SharedState::new(model, request, stop, callback);
    let mut scheduler = Scheduler {
        is_disabled: vec![false; subsolvers.0.len()],
        subsolvers: subsolvers.0,
        start_bound: shared.bounds.dual_bound,
        shared,
        checkpointer: checkpoint_writer.map(|writer| Checkpointer::new(writer, &request.start)),
        running_tasks: Vec::new(),
        task_count: 0,
        time: 0,
        work_clock,
        cancellation,
    };
    let termination = if request.start.open_subproblems.subproblems.is_empty() {
        Termination::Exhausted
    } else {
        let termination = scheduler.run_serially(model, request, &task_stop);
        scheduler.write_final_snapshot(termination);
        termination
    };
    if matches!(request.purpose, Purpose::Answer | Purpose::Estimate)
        && scheduler.shared.is_polish_affordable(termination)
    {
        scheduler.shared.polish_incumbent(stop);
    }
    let engine = scheduler.find_responsible_engine();
    let outcome = scheduler.shared.into_outcome(termination);
    SearchResult { outcome: Outcome { critical_path: scheduler.time, ..outcome }, engine }
}

/// `'a` is the lifetime of the subsolvers, `'s` that of the shared state, and `'w` that of the writer.
struct Scheduler<'a, 's, 'w> {
    subsolvers: Vec<Box<dyn DynSubsolver<'a> + 'a>>,
    is_disabled: Vec<bool>,
    shared: SharedState<'s>,
    /// The dual bound of the snapshot that the search resumes.
    start_bound: f64,
    checkpointer: Option<Checkpointer<'w>>,
    running_tasks: Vec<TaskRecord>,
    task_count: u64,
    /// The counted time of the last message, which is the length of the critical path so far.
    time: u64,
    work_clock: WorkClock,
    cancellation: Interrupt,
}

/// The references that every task gets.
type TaskEnvironment<'t> = (&'t SearchModel<'t>, &'t SolveRequest, &'t Stop);

impl<'a> Scheduler<'a, '_, '_> {
    /// Runs tasks on the calling thread, until the search ends or two tasks are to overlap.
    fn run_serially<'t>(
        &mut self,
        model: &'t SearchModel<'t>,
        request: &'t SolveRequest,
        task_stop: &'t Stop,
    ) -> Termination
    where
        'a: 't,
    {
        let environment = (model, request, task_stop);
        // A stopped solve still gets its first task, which may have a solution at no cost.
        let mut is_first_task = true;
        loop {
            let is_closed = self.shared.bounds.is_gap_closed();
            if let Some(termination) =
                self.find_termination().filter(|_| !is_first_task || is_closed)
            {
                return termination;
            }
            is_first_task = false;
            match <[_; 1]>::try_from(self.acquire_tasks(environment)) {
                Ok([(record, input)]) => self.run_inline(record, input),
                Err(tasks) if tasks.is_empty() => return Termination::Stopped(Status::Incomplete),
                Err(tasks) => {
                    return request.thread_pool.run_scope(|scope| {
                        let mut executor = Executor::new(scope, self.cancellation.clone());
                        let termination = self.run_concurrently(&mut executor, tasks, environment);
                        self.cancel_tasks(&mut executor, termination);
                        termination
                    });
                }
            }
        }
    }

    fn run_concurrently<'t>(
        &mut self,
        executor: &mut Executor<'_, 't>,
        mut new_tasks: Vec<(TaskRecord, TaskInput<'t>)>,
        environment: TaskEnvironment<'t>,
    ) -> Termination
    where
        'a: 't,
    {
        loop {
            if self.running_tasks.is_empty() {
                return Termination::Stopped(Status::Incomplete);
            } else if self.running_tasks.len() == 1
                && let Some((record, input)) = new_tasks.pop()
            {
                self.run_inline(record, input);
            } else {
                new_tasks
                    .into_iter()
                    .for_each(|(record, input)| executor.spawn_task(record, input));
                while !self.process_next_message(executor) {
                    if let Some(termination) = self.find_termination() {
                        return termination;
                    }
                }
            }
            if let Some(termination) = self.find_termination() {
                return termination;
            }
            new_tasks = self.acquire_tasks(environment);
        }
    }

    /// Runs the only task on the calling thread, which saves two thread switches.
    fn run_inline(&mut self, record: TaskRecord, mut input: TaskInput) {
        let record = TaskRecord { time_scale: 1, ..record };
        input.clock = self.work_clock.with_offset(record.start_time);
        let message = input.run_task(&mut |message| self.process_message(record, message));
        self.process_message(record, message);
    }

    /// Returns whether the message was the end of a task.
    fn process_next_message(&mut self, executor: &mut Executor) -> bool {
        let (record, message) = executor.receive_message();
        self.time = self.time.max(record.compute_time(&message)) + MESSAGE_WORK;
        match self.process_message(record, message) {
            Some(reply) => executor.send_reply(record.id, reply),
            None => executor.remove_task(record.id),
        }
        self.running_tasks.iter().all(|task| task.id != record.id)
    }

    /// Applies a message to the shared state. Returns the reply, unless the task has finished.
    fn process_message(&mut self, record: TaskRecord, message: TaskMessage) -> Option<TaskReply> {
        self.time = self.time.max(record.compute_time(&message));
        self.shared.statistics += message.statistics;
        message.events.into_iter().for_each(|event| self.shared.emit_event(event));
        let result = match message.kind {
            MessageKind::Solution(values) => self.shared.submit_solution(values),
            MessageKind::Relaxation { objective, values } => {
                self.shared.show_relaxation(objective, &values);
                SubmitResult::Feasible
            }
            MessageKind::Finished => {
                self.release_task(record);
                return None;
            }
        };
        self.time += std::mem::take(&mut self.shared.serial_work);
        let mut view = self.shared.create_view();
        view.limit_status = self.shared.check_termination().err();
        Some((result, view))
    }

    fn release_task(&mut self, record: TaskRecord) {
        self.running_tasks.retain(|task| task.id != record.id);
        let subsolver = &mut self.subsolvers[record.subsolver_index];
        if subsolver.release_task(record.id, &mut self.shared).is_err() {
            let engine = subsolver.engine();
            self.is_disabled[record.subsolver_index] = true;
            let name = engine.name();
            self.shared.emit_event(Event::Log(LogEntry::EngineDisabled { engine }));
            let is_strict = cfg!(debug_assertions) && !cfg!(test);
            assert!(!is_strict, "a solution of the engine {name} failed the check");
        }
        self.time += std::mem::take(&mut self.shared.serial_work);
        self.merge_progress();
        self.shared.emit_progress();
        if let Some(checkpointer) = &mut self.checkpointer
            && checkpointer.is_due()
        {
            let exports = list_enabled(&self.subsolvers, &self.is_disabled);
            checkpointer
                .write_snapshot(exports.map(|it| it.export_subproblems()), &mut self.shared);
        }
    }

    fn merge_progress(&mut self) {
        let shared = &mut self.shared;
        (shared.bounds.dual_bound, shared.fraction_done) = (self.start_bound, 0.0);
        for progress in
            list_enabled(&self.subsolvers, &self.is_disabled).map(|it| it.get_progress())
        {
            shared.bounds.dual_bound = shared.bounds.dual_bound.max(progress.dual_bound);
            shared.fraction_done = shared.fraction_done.max(progress.fraction_done);
        }
        shared.reference = self.subsolvers[0].get_progress();
    }

    /// Offers the free threads to the subsolvers, in the order of the policy.
    fn acquire_tasks<'t>(
        &mut self,
        (model, request, stop): TaskEnvironment<'t>,
    ) -> Vec<(TaskRecord, TaskInput<'t>)>
    where
        'a: 't,
    {
        let mut tasks = Vec::new();
        'threads: loop {
            let busy_count: usize = self.running_tasks.iter().map(|task| task.thread_count).sum();
            let free_count = request.thread_pool.thread_count() - busy_count;
            if free_count == 0 {
                return tasks;
            }
            let demands = self.collect_demands();
            if busy_count > 0
                && self.shared.statistics.work.max(demands[0].work) < MIN_CONCURRENT_WORK
            {
                return tasks;
            }
            self.shared.is_lp_snapshot_requested = demands.iter().any(|it| it.needs_lp_snapshot);
            for Candidate { index, is_spare } in rank_subsolvers(&demands) {
                if self.is_disabled[index] {
                    continue;
                }
                let id = self.task_count;
                match self.subsolvers[index].acquire_task(id, &mut self.shared, free_count) {
                    Acquisition::Task { worker: run, thread_count, expected_work } => {
                        self.time += std::mem::take(&mut self.shared.serial_work);
                        let is_slow = is_spare && demands[index].weight < 1.0;
                        let record = TaskRecord {
                            id,
                            subsolver_index: index,
                            thread_count,
                            expected_work,
                            start_time: self.time,
                            time_scale: if is_slow { SPARE_TIME_SCALE } else { 1 },
                        };
                        let (view, clock) = (self.shared.create_view(), WorkClock::default());
                        self.task_count += 1;
                        self.running_tasks.push(record);
                        tasks.push((
                            record,
                            TaskInput { model, request, stop, thread_count, view, clock, run },
                        ));
                        continue 'threads;
                    }
                    Acquisition::ReserveThreads => return tasks,
                    Acquisition::NoWork => {}
                }
            }
            return tasks;
        }
    }

    /// The expected work of running tasks counts, or one subsolver would get every free thread.
    fn collect_demands(&self) -> Vec<Demand> {
        let subsolvers = self.subsolvers.iter().zip(&self.is_disabled);
        let mut demands = Vec::from_iter(subsolvers.map(|(subsolver, &is_disabled)| {
            if is_disabled { Demand::default() } else { subsolver.compute_demand(&self.shared) }
        }));
        for task in &self.running_tasks {
            demands[task.subsolver_index].work += task.expected_work;
        }
        demands
    }

    fn find_termination(&self) -> Option<Termination> {
        let mut subsolvers = list_enabled(&self.subsolvers, &self.is_disabled);
        let reported = subsolvers.find_map(|subsolver| subsolver.get_progress().termination);
        reported.or_else(|| self.shared.check_termination().err().map(Termination::Stopped))
    }

    /// Waits for the running tasks. How far they get depends on real time, so their results are
    /// merged only if real time has ended the search.
    fn cancel_tasks(&mut self, executor: &mut Executor, termination: Termination) {
        self.cancellation.raise();
        let is_timed = matches!(
            termination,
            Termination::Stopped(Status::TimeLimit | Status::Interrupted | Status::MemoryLimit)
        );
        while is_timed && !self.running_tasks.is_empty() {
            self.process_next_message(executor);
        }
    }

    fn write_final_snapshot(&mut self, termination: Termination) {
        if let Some(checkpointer) = &mut self.checkpointer {
            let exports = list_enabled(&self.subsolvers, &self.is_disabled);
            let exports = exports.map(|subsolver| subsolver.export_subproblems());
            checkpointer.write_final_snapshot(exports.collect(), termination, &mut self.shared);
        }
    }

    fn find_responsible_engine(&self) -> Engine {
        let others = || list_enabled(&self.subsolvers[1..], &self.is_disabled[1..]);
        let bounds = self.shared.bounds;
        let prover =
            others().find(|subsolver| bounds.is_closed_by(subsolver.get_progress().dual_bound));
        let favored = || others().find(|subsolver| subsolver.get_progress().is_favored);
        prover.or_else(favored).unwrap_or(&*self.subsolvers[0]).engine()
    }
}

fn list_enabled<'l, 'a>(
    subsolvers: &'l [Box<dyn DynSubsolver<'a> + 'a>],
    is_disabled: &'l [bool],
) -> impl DoubleEndedIterator<Item = &'l (dyn DynSubsolver<'a> + 'a)> {
    let pairs = subsolvers.iter().zip(is_disabled);
    pairs.filter(|(_, is_disabled)| !**is_disabled).map(|(subsolver, _)| &**subsolver)
}
