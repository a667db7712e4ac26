//! What a running task knows of the shared state, and how it reports to the scheduler.

use std::sync::Arc;

use orbitope_base::{IndexVec, Stop, WorkClock};
use orbitope_model::{Col, Constraint, Event, Status};

use crate::{Purpose, SearchModel, SearchStatistics, Solution, SolveRequest, SubmitResult};

/// A copy of the shared state, as of the task's start or its last blocking call.
#[derive(Clone)]
pub(crate) struct SharedView {
    pub cutoff: f64,
    pub incumbent: Option<Arc<Solution>>,
    pub lazy_rows: Arc<Vec<Arc<Constraint>>>,
    pub statistics: SearchStatistics,
    pub has_suggestions: bool,
    pub wants_relaxations: bool,
    /// The status that the search is ending with, if it is.
    pub limit_status: Option<Status>,
}

/// A message from a task to the scheduler.
pub(crate) struct TaskMessage {
    /// The task's work on its critical path, from its start until this message.
    pub elapsed_work: u64,
    /// The counters and the events since the task's last message.
    pub statistics: SearchStatistics,
    pub events: Vec<Event>,
    pub kind: MessageKind,
}

pub(crate) enum MessageKind {
    Solution(IndexVec<Col, f64>),
    Relaxation { objective: f64, values: IndexVec<Col, f64> },
    Finished,
}

/// The scheduler's answer to a message that is not `Finished`.
pub(crate) type TaskReply = (SubmitResult, SharedView);

/// The environment of one task.
pub struct TaskContext<'a> {
    /// The problem.
    pub model: &'a SearchModel<'a>,
    /// The goal and the limits.
    pub request: &'a SolveRequest,
    /// The deadline and the interrupt. It also fails once the search has ended for another reason.
    pub stop: &'a Stop,
    /// The number of threads of `request.thread_pool` that the task may use.
    pub thread_count: usize,
    pub(crate) view: SharedView,
    clock: WorkClock,
    task_work: u64,
    elapsed_work: u64,
    unreported: SearchStatistics,
    events: Vec<Event>,
    /// Sends a message and blocks. It returns `None` if the search has ended.
    send_message: &'a mut dyn FnMut(TaskMessage) -> Option<TaskReply>,
}

/// Everything that a task needs besides its connection to the scheduler.
pub(crate) struct TaskInput<'a> {
    pub model: &'a SearchModel<'a>,
    pub request: &'a SolveRequest,
    pub stop: &'a Stop,
    pub thread_count: usize,
    pub view: SharedView,
    pub clock: WorkClock,
    pub run: Box<dyn FnOnce(&mut TaskContext) + Send + 'a>,
}

impl TaskInput<'_> {
    /// Runs the task, and returns its last message.
    pub fn run_task(
        self,
        send_message: &mut dyn FnMut(TaskMessage) -> Option<TaskReply>,
    ) -> TaskMessage {
        let Self { model, request, stop, thread_count, view, clock, run } = self;
        let (unreported, events) = Default::default();
        let mut context = TaskContext {
            model,
            request,
            stop,
            thread_count,
            view,
            clock,
            task_work: 0,
            elapsed_work: 0,
            unreported,
            events,
            send_message,
        };
        run(&mut context);
        context.create_message(MessageKind::Finished)
    }
}

impl TaskContext<'_> {
    /// A node whose bound exceeds the cutoff can be pruned.
    pub fn cutoff(&self) -> f64 {
        self.view.cutoff
    }

    /// The best solution that this task knows of.
    pub fn incumbent(&self) -> Option<&Arc<Solution>> {
        self.view.incumbent.as_ref()
    }

    /// The rows that the callback has added, in order.
    pub fn lazy_rows(&self) -> impl ExactSizeIterator<Item = &Constraint> {
        self.get_lazy_rows_from(0)
    }

    /// Returns the lazy rows after the first `known_count`.
    pub fn get_lazy_rows_from(
        &self,
        known_count: usize,
    ) -> impl ExactSizeIterator<Item = &Constraint> {
        self.view.lazy_rows[known_count..].iter().map(|row| &**row)
    }

    /// The work that this task has counted, summed over its threads.
    pub fn task_work(&self) -> u64 {
        self.task_work
    }

    /// Whether [`SharedState::suggestions`](crate::SharedState::suggestions) is not empty.
    pub fn has_suggestions(&self) -> bool {
        self.view.has_suggestions
    }

    /// The counters of the entire search, as far as this task knows them.
    pub fn total_statistics(&self) -> SearchStatistics {
        self.view.statistics + self.unreported
    }

    /// Counts work, of which `critical_path` could not run in parallel, and advances the work clock.
    /// Call it often in long operations: other threads block until the clock advances.
    pub fn add_statistics(&mut self, statistics: SearchStatistics, critical_path: u64) {
        self.unreported += statistics;
        self.task_work += statistics.work;
        self.elapsed_work += critical_path;
        self.clock.advance_to(self.elapsed_work);
    }

    /// Counts serial work. If its amount is known, call this before doing it.
    pub fn add_work(&mut self, work: u64) {
        self.add_statistics(SearchStatistics { work, ..SearchStatistics::default() }, work);
    }

    /// Returns the clock for a long operation, whose work the task must count afterwards.
    pub fn create_work_clock(&self) -> WorkClock {
        self.clock.with_offset(self.elapsed_work)
    }

    /// Fails with the status to end on, if the search is over.
    pub fn check_limits(&self) -> Result<(), Status> {
        self.view.limit_status.map_or(Ok(()), Err)?;
        self.total_statistics().check_limits(&self.request.limits)?;
        self.check_stop()
    }

    /// Fails if `stop` does. The result of an operation that polls `stop` is then incomplete.
    pub fn check_stop(&self) -> Result<(), Status> {
        Ok(self.stop.check()?)
    }

    /// Submits a point in the original variables, and updates the cutoff and the lazy rows.
    /// It blocks until every other task has passed this one's work clock.
    pub fn submit_solution(&mut self, values: IndexVec<Col, f64>) -> SubmitResult {
        self.exchange_message(MessageKind::Solution(values))
    }

    /// Shows the callback the LP solution of a node, if it has asked for those.
    pub fn show_relaxation(&mut self, objective: f64, values: impl FnOnce() -> IndexVec<Col, f64>) {
        if self.view.wants_relaxations {
            self.exchange_message(MessageKind::Relaxation { objective, values: values() });
        }
    }

    /// Queues an event for the callback, unless the search is a sub-MIP.
    pub fn emit_event(&mut self, create_event: impl FnOnce() -> Event) {
        if self.request.purpose != Purpose::SubMip {
            self.events.push(create_event());
        }
    }

    fn exchange_message(&mut self, kind: MessageKind) -> SubmitResult {
        let message = self.create_message(kind);
        let Some((result, view)) = (self.send_message)(message) else {
            self.view.limit_status = Some(Status::Interrupted);
            return SubmitResult::Rejected;
        };
        self.view = view;
        result
    }

    fn create_message(&mut self, kind: MessageKind) -> TaskMessage {
        TaskMessage {
            elapsed_work: self.elapsed_work,
            statistics: std::mem::take(&mut self.unreported),
            events: std::mem::take(&mut self.events),
            kind,
        }
    }
}
