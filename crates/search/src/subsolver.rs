//! The interface between the scheduler and an engine.

use std::sync::{Arc, Mutex};

use orbitope_model::{Engine, Feature, OpenSubproblems, Status};

use crate::{Demand, SharedState, TaskContext};

/// An engine whose work is divided into tasks.
///
/// The scheduler calls [`acquire_worker`](Self::acquire_worker), runs
/// [`run_task`](Self::run_task) on some thread, and returns the worker through
/// [`release_worker`](Self::release_worker). All methods but `run_task` run on the scheduler's
/// thread in a repeatable order, so their cost must be proportional to what has changed.
pub trait Subsolver {
    /// The state of one task. It moves to the task's thread and back.
    type Worker: Send;

    /// The engine that this subsolver runs.
    fn engine(&self) -> Engine;

    /// Returns this subsolver's claim on the next free thread.
    fn compute_demand(&self, shared: &SharedState) -> Demand;

    /// Prepares a task for at most `free_thread_count` threads.
    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<Self::Worker>;

    /// Runs a task. It must count its work in `context`, and return soon after `context.stop` fails.
    fn run_task(worker: &mut Self::Worker, context: &mut TaskContext);

    /// Merges the results of a task. An error disables the subsolver and discards its dual bound.
    fn release_worker(
        &mut self,
        worker: Self::Worker,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution>;

    /// Returns the progress as of the last released task.
    fn get_progress(&self) -> SubsolverProgress;

    /// Returns the part of the search that is left, for a snapshot.
    fn export_subproblems(&self) -> SubproblemExport {
        SubproblemExport::Unavailable
    }
}

/// The result of [`Subsolver::acquire_worker`].
pub enum Acquisition<Worker> {
    /// A task to run.
    Task {
        /// Its state.
        worker: Worker,
        /// The number of threads that it uses.
        thread_count: usize,
        /// Its expected work, summed over its threads.
        expected_work: u64,
    },
    /// The free threads are to stay idle until a running task ends, since the next task needs more.
    ReserveThreads,
    /// There is no further parallel work, as in a serial root. Another subsolver gets the threads.
    NoWork,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// A tree search has no open node left.
    Exhausted,
    /// The search ended with this status. `Optimal` means that the dual bound exceeds the cutoff.
    Stopped(Status),
}

/// What a subsolver has achieved.
#[derive(Clone, Copy, Debug)]
pub struct SubsolverProgress {
    /// Its work, summed over threads.
    pub work: u64,
    /// Its own lower bound on the solutions that it has not submitted.
    pub dual_bound: f64,
    /// An estimate, from 0 to 1, of the fraction of its search that is done.
    pub fraction_done: f64,
    /// Set if it ends the search for a reason other than its dual bound.
    pub termination: Option<Termination>,
    /// Whether it expects to finish before the reference subsolver.
    pub is_favored: bool,
}

impl Default for SubsolverProgress {
    fn default() -> Self {
        Self {
            work: 0,
            dual_bound: f64::NEG_INFINITY,
            fraction_done: 0.0,
            termination: None,
            is_favored: false,
        }
    }
}

/// The result of [`Subsolver::export_subproblems`].
pub enum SubproblemExport {
    /// The subsolver cannot describe its progress.
    Unavailable,
    /// The state is inside a running task. The scheduler asks again when a task ends. If the
    /// search ends first, it uses this earlier `Exact` export.
    Busy(Option<OpenSubproblems>),
    /// The open subproblems of a search that has pruned only by the incumbent.
    Exact(OpenSubproblems),
    /// The open subproblems of a search that has pruned by the cutoff, which includes the gap.
    WithinCutoff(OpenSubproblems),
}

/// A solution on which the subsolver's own bound depends has failed the check.
#[derive(Clone, Copy, Debug)]
pub struct InvalidSolution;

/// Why an engine does not accept a problem or a request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// The problem has a feature that the engine does not list.
    #[error("the model has {0}")]
    Feature(Feature),
    /// The request asks for what is named.
    #[error("the solve uses {0}")]
    Request(&'static str),
    /// The problem lacks the structure that the engine needs, for the reason given.
    #[error("{0}")]
    Structure(String),
}

/// The subsolvers of a search. The first is the reference, against which the others state their
/// [`Demand`].
#[derive(Default)]
pub struct SubsolverList<'a>(pub(crate) Vec<Box<dyn DynSubsolver<'a> + 'a>>);

impl<'a> SubsolverList<'a> {
    /// Appends a subsolver.
    pub fn push(&mut self, subsolver: impl Subsolver + 'a) {
        self.0.push(Box::new(Adapter { subsolver, workers: Vec::new() }));
    }

    /// Returns the engines of the subsolvers, each once.
    pub fn list_engines(&self) -> Vec<Engine> {
        let mut engines = Vec::new();
        for engine in self.0.iter().map(|subsolver| subsolver.engine()) {
            if !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        engines
    }
}

impl<'a, S: Subsolver + 'a> Extend<S> for SubsolverList<'a> {
    fn extend<I: IntoIterator<Item = S>>(&mut self, subsolvers: I) {
        subsolvers.into_iter().for_each(|subsolver| self.push(subsolver));
    }
}

/// A task with its worker bound.
pub(crate) type TaskFunction<'a> = Box<dyn FnOnce(&mut TaskContext) + Send + 'a>;

/// [`Subsolver`] without the type of its workers.
pub(crate) trait DynSubsolver<'a> {
    fn engine(&self) -> Engine;
    fn compute_demand(&self, shared: &SharedState) -> Demand;
    fn acquire_task(
        &mut self,
        task_id: u64,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<TaskFunction<'a>>;
    fn release_task(
        &mut self,
        task_id: u64,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution>;
    fn get_progress(&self) -> SubsolverProgress;
    fn export_subproblems(&self) -> SubproblemExport;
}

struct Adapter<S: Subsolver> {
    subsolver: S,
    /// The workers of the running tasks, by task ID. Each is shared with its task function.
    workers: Vec<(u64, Arc<Mutex<S::Worker>>)>,
}

impl<'a, S: Subsolver + 'a> DynSubsolver<'a> for Adapter<S> {
    fn engine(&self) -> Engine {
        self.subsolver.engine()
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        self.subsolver.compute_demand(shared)
    }

    fn acquire_task(
        &mut self,
        task_id: u64,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<TaskFunction<'a>> {
        match self.subsolver.acquire_worker(shared, free_thread_count) {
            Acquisition::Task { worker, thread_count, expected_work } => {
                let worker = Arc::new(Mutex::new(worker));
                self.workers.push((task_id, Arc::clone(&worker)));
                let run: TaskFunction = Box::new(move |context| {
                    S::run_task(&mut worker.lock().expect("only its task locks a worker"), context);
                });
                Acquisition::Task { worker: run, thread_count, expected_work }
            }
            Acquisition::ReserveThreads => Acquisition::ReserveThreads,
            Acquisition::NoWork => Acquisition::NoWork,
        }
    }

    fn release_task(
        &mut self,
        task_id: u64,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        let index = self.workers.iter().position(|&(id, _)| id == task_id);
        let (_, worker) = self.workers.swap_remove(index.expect("the task was acquired here"));
        let worker = Arc::into_inner(worker).and_then(|worker| worker.into_inner().ok());
        self.subsolver.release_worker(worker.expect("the task has returned"), shared)
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.subsolver.get_progress()
    }

    fn export_subproblems(&self) -> SubproblemExport {
        self.subsolver.export_subproblems()
    }
}
