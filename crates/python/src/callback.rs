//! Forwards the events of a solve to the Python log function and the user's callback.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use orbitope::{
    Callback, CallbackContext, CallbackResult, Event, Interrupt, Job, Model, Parameters, Progress,
    Sense,
};
use orbitope_cli::ProgressLog;
use pyo3::prelude::*;

use crate::context::{CallbackLocation, Context, RunningSolve, Statistics, is_better};
use crate::state::State;

/// The minimum time between progress calls. Events arrive thousands of times a second, and each
/// call takes the GIL.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(20);

/// The Python receivers of a solve's events.
#[derive(FromPyObject)]
pub struct Callbacks(
    /// The function that receives each log line.
    Option<Py<PyAny>>,
    /// The user's callback, which receives a [`Context`].
    Option<Py<PyAny>>,
    /// The values of `where` at which to invoke the callback.
    Vec<i32>,
    /// `SolFiles`: the prefix of the file for each incumbent, or empty.
    String,
);

pub struct CallbackAdapter<'a> {
    state: &'a Py<State>,
    callbacks: &'a Callbacks,
    parameters: Parameters,
    solve: Option<Arc<RunningSolve>>,
    solution_file_count: u64,
    interrupt: Interrupt,
    progress_log: Option<(ProgressLog, Receiver<String>)>,
    started: Instant,
    next_progress: Duration,
    progress: Progress,
    sense: Sense,
    solution_count: u64,
    /// The first exception. It stops the solve, and Python is not called again.
    pub error: Option<PyErr>,
}

impl<'a> CallbackAdapter<'a> {
    pub fn new(
        state: &'a Py<State>,
        callbacks: &'a Callbacks,
        parameters: Parameters,
        interrupt: Interrupt,
        sense: Sense,
    ) -> Self {
        let bound = -sense.sign() * f64::INFINITY;
        let mut adapter = Self {
            state,
            callbacks,
            parameters,
            solve: None,
            solution_file_count: 0,
            interrupt,
            progress_log: None,
            started: Instant::now(),
            next_progress: Duration::ZERO,
            progress: Progress { incumbent: None, bound, node_count: 0, fraction_done: 0.0 },
            sense,
            solution_count: 0,
            error: None,
        };
        if callbacks.0.is_some() || adapter.is_enabled_at(CallbackLocation::Message) {
            let (sender, lines) = mpsc::channel();
            adapter.progress_log = Some((ProgressLog::with_sender(sender), lines));
        }
        adapter
    }

    /// Prepares for a solve of the state's model or, if given, of its modified `clone`.
    pub fn begin_solve(&mut self, clone: Option<Arc<Model>>, job: &Job) {
        let is_lazy = self.parameters.lazy_constraints() > 0
            && self.is_enabled_at(CallbackLocation::Solution);
        let callback = self.callbacks.1.as_ref().filter(|_| is_lazy);
        let solve = Python::attach(|py| RunningSolve {
            state: self.state.clone_ref(py),
            clone,
            job: job.clone(),
            cutoff: self.parameters.cutoff(),
            lazy_callback: callback.map(|callback| callback.clone_ref(py)),
            lazy_rows: Mutex::default(),
        });
        self.solve = Some(Arc::new(solve));
    }

    fn get_solve(&self) -> &Arc<RunningSolve> {
        self.solve.as_ref().expect("begin_solve precedes every event")
    }

    /// Writes `visit` to the next file of `SolFiles`.
    fn write_incumbent(&mut self, visit: CallbackContext) {
        let path = PathBuf::from(format!("{}_{}.sol", self.callbacks.3, self.solution_file_count));
        self.solution_file_count += 1;
        self.run_with_gil(|py, adapter| {
            let state = adapter.state.try_borrow(py)?;
            let get_value = |var| adapter.get_solve().get_value(&state, visit.values, var);
            state.save_solution(get_value, visit.objective, &path)
        });
    }

    fn is_enabled_at(&self, location: CallbackLocation) -> bool {
        self.callbacks.1.is_some() && self.callbacks.2.contains(&(location as i32))
    }

    fn run_with_gil<T: Default>(&mut self, work: impl FnOnce(Python, &Self) -> PyResult<T>) -> T {
        if self.error.is_some() {
            return T::default();
        }
        Python::attach(|py| work(py, self)).unwrap_or_else(|error| {
            self.error = Some(error);
            self.interrupt.raise();
            T::default()
        })
    }

    fn invoke_callback(
        &mut self,
        location: CallbackLocation,
        visit: Option<CallbackContext>,
        message: String,
    ) -> CallbackResult {
        let Some(callback) = self.callbacks.1.as_ref().filter(|_| self.is_enabled_at(location))
        else {
            return CallbackResult::default();
        };
        let Progress { incumbent, bound, node_count: nodes, .. } =
            visit.map_or(self.progress, |visit| visit.progress);
        // Gurobi reports an unknown objective or bound as GRB.INFINITY.
        let (worst, limit) = (self.sense.sign() * 1e100, 1e100);
        self.run_with_gil(|py, adapter| {
            let statistics = Statistics {
                seconds: adapter.started.elapsed().as_secs_f64(),
                objective: visit.map_or(worst, |visit| visit.objective),
                incumbent: incumbent.unwrap_or(worst),
                bound: bound.clamp(-limit, limit),
                nodes: nodes as f64,
                solution_count: adapter.solution_count.max(incumbent.is_some().into()),
            };
            let (solve, values) = (adapter.get_solve(), visit.map(|visit| visit.values.clone()));
            let context =
                Context::new(solve, location, statistics, values.unwrap_or_default(), message);
            let reply = context.invoke(callback.bind(py))?;
            if adapter.needs_relaxations() {
                let mut rows = solve.lazy_rows.lock().unwrap_or_else(PoisonError::into_inner);
                rows.extend_from_slice(&reply.rows);
            }
            Ok(reply)
        })
    }

    fn log_event(&mut self, event: Event) {
        let Some((progress_log, lines)) = &mut self.progress_log else { return };
        progress_log.log_event(event);
        for line in Vec::from_iter(lines.try_iter()) {
            if let Some(log) = &self.callbacks.0 {
                self.run_with_gil(|py, _| log.call1(py, (&line,)).map(drop));
            }
            self.invoke_callback(CallbackLocation::Message, None, line + "\n");
        }
    }
}

impl Callback for CallbackAdapter<'_> {
    fn on_event(&mut self, event: Event) {
        if let Event::Progress(progress) = event {
            self.progress = progress;
            let now = self.started.elapsed();
            if now >= self.next_progress {
                self.next_progress = now + PROGRESS_INTERVAL;
                // The program may have handlers for other signals, such as an alarm.
                self.run_with_gil(|py, _| py.check_signals());
                self.invoke_callback(CallbackLocation::Progress, None, String::new());
            }
        }
        self.log_event(event);
    }

    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        let reply = self.invoke_callback(CallbackLocation::Solution, Some(visit), String::new());
        let is_accepted =
            reply.rows.is_empty() || self.get_solve().satisfies_rows(visit.values, &reply.rows);
        self.solution_count += u64::from(is_accepted);
        let is_improving = |incumbent| is_better(self.sense, visit.objective, incumbent);
        if !self.callbacks.3.is_empty()
            && is_accepted
            && visit.progress.incumbent.is_none_or(is_improving)
        {
            self.write_incumbent(visit);
        }
        reply
    }

    fn needs_relaxations(&self) -> bool {
        self.is_enabled_at(CallbackLocation::Relaxation)
    }

    fn on_relaxation(&mut self, visit: CallbackContext) -> CallbackResult {
        self.invoke_callback(CallbackLocation::Relaxation, Some(visit), String::new())
    }
}
