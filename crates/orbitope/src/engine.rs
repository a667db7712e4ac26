//! The dispatch of a solve: the LP solver for a linear program, and otherwise the subsolvers.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use orbitope_base::Stop;
use orbitope_lp as lp;
use orbitope_model::{
    Callback, CallbackContext, CheckpointWriter, Constraint, Event, Hints, LogEntry, Problem,
    Progress, Sense, Snapshot, Status,
};
use orbitope_search::{Purpose, SearchContext, SearchModel, SolveRequest, reopen_snapshot};

use crate::settings::{create_lp_settings, create_request};
use crate::subsolvers::{EngineChoice, run_subsolvers};
use crate::supervisor::{needs_supervision, supervise_solve};
use crate::{Answer, Parameters, SolveError};

/// An LP optimum that is worse than `Cutoff` by at most this fraction ties with it, and is kept.
const CUTOFF_TOLERANCE: f64 = 1e-9;

/// What a checkpoint, an estimate or a cluster task adds to a solve.
#[derive(Default)]
pub(crate) struct RunOptions<'a> {
    /// The snapshot to resume from. It must have passed through [`prepare_start`].
    pub start: Snapshot,
    pub checkpoint_writer: Option<&'a mut dyn CheckpointWriter>,
    pub purpose: Purpose,
}

/// Holds the snapshot that a search starts from, and then the one that it ends with. Clones share
/// the snapshot, so that it can come back from a supervised thread.
#[derive(Clone)]
pub(crate) struct FinalSnapshot(Arc<Mutex<Snapshot>>);

impl FinalSnapshot {
    pub fn new(start: Snapshot) -> Self {
        Self(Arc::new(Mutex::new(start)))
    }

    pub fn take(&self) -> Snapshot {
        std::mem::take(&mut self.lock())
    }

    /// Returns the options of a search that starts from this snapshot and replaces it.
    pub fn create_run_options(&mut self) -> RunOptions<'_> {
        let start = self.lock().clone();
        RunOptions { start, checkpoint_writer: Some(self), purpose: Purpose::Answer }
    }

    fn lock(&self) -> MutexGuard<'_, Snapshot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CheckpointWriter for FinalSnapshot {
    fn is_due(&self) -> bool {
        false
    }

    fn write_snapshot(&mut self, snapshot: Snapshot) -> Result<(), String> {
        *self.lock() = snapshot;
        Ok(())
    }
}

/// Returns `start`, or the full problem if `parameters` ask for solutions that `start` has pruned.
pub(crate) fn prepare_start(
    problem: &Problem,
    start: Snapshot,
    parameters: &Parameters,
    callback: &mut dyn Callback,
) -> Snapshot {
    let mut request = SolveRequest { start, ..create_request(parameters) };
    if reopen_snapshot(&SearchModel::new(problem), &mut request) {
        callback.on_event(Event::Log(LogEntry::SearchReopened));
    }
    request.start
}

/// Solves `problem`, under a supervisor if it is large. A search starts from `snapshot`, if there
/// is one, and replaces it.
pub(crate) fn solve_problem(
    problem: &Problem,
    hints: &Hints,
    parameters: &Parameters,
    stop: &Stop,
    callback: &mut dyn Callback,
    mut snapshot: Option<FinalSnapshot>,
) -> Result<Answer, SolveError> {
    if !needs_supervision(problem) {
        let options = snapshot.as_mut().map(FinalSnapshot::create_run_options).unwrap_or_default();
        return run_engines(problem, hints, parameters, stop, callback, options);
    }
    let inputs = (problem.clone(), hints.clone(), parameters.clone(), stop.clone());
    supervise_solve(problem, parameters, stop, callback, move |callback| {
        let (problem, hints, parameters, stop) = &inputs;
        let options = snapshot.as_mut().map(FinalSnapshot::create_run_options).unwrap_or_default();
        run_engines(problem, hints, parameters, stop, callback, options)
    })
}

/// Runs the engines on the calling thread and its pool, and checks their result.
pub(crate) fn run_engines(
    problem: &Problem,
    hints: &Hints,
    parameters: &Parameters,
    stop: &Stop,
    callback: &mut dyn Callback,
    RunOptions { start, checkpoint_writer, purpose }: RunOptions,
) -> Result<Answer, SolveError> {
    let (started, has_lazy_rows) = (Instant::now(), parameters.lazy_constraints() > 0);
    let mut problem = Cow::Borrowed(problem);
    if problem.is_continuous() {
        let solved = lp::solve_lp(&problem, &create_lp_settings(parameters), stop, &mut |event| {
            callback.on_event(event)
        });
        let answer = Answer::from_lp_solution(&problem, solved, started)?;
        let answer = apply_lp_cutoff(answer, problem.sense, parameters);
        let rows = if has_lazy_rows { request_lazy_rows(&answer, callback) } else { Vec::new() };
        // Lazy rows may yet bound an unbounded LP. Branch-and-cut handles that, and any further
        // rows.
        if rows.is_empty() && !(has_lazy_rows && answer.status == Status::Unbounded) {
            return Ok(answer);
        }
        problem.to_mut().add_constraints(&rows);
    }
    let request = SolveRequest {
        purpose,
        hints: hints.clone(),
        start,
        takes_snapshots: checkpoint_writer.is_some(),
        ..create_request(parameters)
    };
    let checkpoint_writer = checkpoint_writer.map(|writer| writer as _);
    let context = SearchContext { checkpoint_writer, ..SearchContext::new(stop, callback) };
    let model = SearchModel::new(&problem);
    let result =
        run_subsolvers(&model, &request, parameters, EngineChoice::FromParameters, context)?;
    Answer::from_outcome(&problem, result.engine, result.outcome, started)
}

/// Discards the optimum of a linear program if it is worse than `Cutoff`. The bound stays.
pub(crate) fn apply_lp_cutoff(answer: Answer, sense: Sense, parameters: &Parameters) -> Answer {
    let cutoff = parameters.cutoff();
    // An infinite cutoff of either sign makes the tolerance infinite, and so discards nothing.
    let tolerance = CUTOFF_TOLERANCE * cutoff.abs().max(1.0);
    match &answer.solution {
        Some(optimum) if sense.sign() * (optimum.objective - cutoff) > tolerance => {
            Answer { status: Status::Cutoff, solution: None, vertex: None, ..answer }
        }
        _ => answer,
    }
}

/// Shows the optimum of a linear program to `callback`, and returns the rows that it adds.
fn request_lazy_rows(answer: &Answer, callback: &mut dyn Callback) -> Vec<Constraint> {
    let Some(optimum) = &answer.solution else { return Vec::new() };
    let progress =
        Progress { incumbent: None, bound: answer.bound, node_count: 0, fraction_done: 0.0 };
    callback
        .on_solution(CallbackContext {
            values: &optimum.values,
            objective: optimum.objective,
            progress,
        })
        .rows
}
