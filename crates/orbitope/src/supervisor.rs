//! Enforcing `TimeLimit` and interrupts on large problems.
//!
//! The engines poll their [`Stop`] between steps, and on a million nonzeros one step can take
//! seconds. So a large solve runs on its own thread, and the caller's thread runs the callback and
//! records what it is shown. If the solve does not end soon after a stop, the answer is made from
//! that record, and the thread ends by itself at its next poll.

use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use orbitope_base::{Stop, StopReason, run_detached};
use orbitope_check::check_row;
use orbitope_model::{
    Callback, CallbackContext, CallbackResult, Event, Outcome, Problem, Progress,
};

use crate::settings::compute_max_pool_gap;
use crate::{Answer, Engine, Parameters, Solution, SolveError};

/// The steps on a problem with fewer nonzeros and variables than this are short enough.
const MIN_SUPERVISED_SIZE: usize = 50_000;
/// The time that a solve gets to end by itself after a stop.
const GRACE_PERIOD: Duration = Duration::from_millis(100);

/// A call of the callback, to be made on the caller's thread.
type Call = Box<dyn FnOnce(&mut dyn Callback) + Send>;

/// Whether single steps on `problem` can delay a stop noticeably.
pub(crate) fn needs_supervision(problem: &Problem) -> bool {
    problem.nonzero_count() + problem.variables().len() >= MIN_SUPERVISED_SIZE
}

/// Runs `solve`, which must solve `problem`, and returns within `GRACE_PERIOD` of a stop.
pub(crate) fn supervise_solve(
    problem: &Problem,
    parameters: &Parameters,
    stop: &Stop,
    callback: &mut dyn Callback,
    solve: impl FnOnce(&mut dyn Callback) -> Result<Answer, SolveError> + Send + 'static,
) -> Result<Answer, SolveError> {
    let (started, wants_relaxations) = (Instant::now(), callback.needs_relaxations());
    let mut recorder =
        Recorder { problem, parameters, callback, solutions: Vec::new(), progress: None };
    let (mut stop_time, _guard) = (None, InterruptOnPanic(stop));
    let poll = |call: Option<Call>| {
        if let Some(call) = call {
            call(&mut recorder);
        }
        match stop.check() {
            // A solve that was left running would go on taking memory.
            Ok(()) | Err(StopReason::MemoryLimit) => Ok(()),
            Err(_) if stop_time.get_or_insert_with(Instant::now).elapsed() < GRACE_PERIOD => Ok(()),
            Err(reason) => Err(reason),
        }
    };
    run_detached(move |sender| solve(&mut Proxy { sender, wants_relaxations }), poll)
        .unwrap_or_else(|reason| Ok(recorder.into_answer(reason, started)))
}

/// Ends the solve if the callback panics, since no one is then left to wait for it.
struct InterruptOnPanic<'a>(&'a Stop);

impl Drop for InterruptOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.interrupt().raise();
        }
    }
}

/// The callback on the solve's thread. Each call waits for the real one, so that runs repeat.
struct Proxy<'a> {
    sender: &'a Sender<Call>,
    wants_relaxations: bool,
}

impl Proxy<'_> {
    /// Returns the default if the caller has stopped waiting.
    fn forward_call<T: Default + Send + 'static>(
        &self,
        call: impl FnOnce(&mut dyn Callback) -> T + Send + 'static,
    ) -> T {
        let (sender, receiver) = mpsc::sync_channel(1);
        _ = self.sender.send(Box::new(move |callback| _ = sender.send(call(callback))));
        receiver.recv().unwrap_or_default()
    }

    fn forward_visit(
        &self,
        visit: CallbackContext,
        method: fn(&mut dyn Callback, CallbackContext) -> CallbackResult,
    ) -> CallbackResult {
        let (values, CallbackContext { objective, progress, .. }) = (visit.values.clone(), visit);
        self.forward_call(move |callback| {
            method(callback, CallbackContext { values: &values, objective, progress })
        })
    }
}

impl Callback for Proxy<'_> {
    fn on_event(&mut self, event: Event) {
        self.forward_call(|callback| callback.on_event(event));
    }

    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        self.forward_visit(visit, |callback, visit| callback.on_solution(visit))
    }

    fn needs_relaxations(&self) -> bool {
        self.wants_relaxations
    }

    fn on_relaxation(&mut self, visit: CallbackContext) -> CallbackResult {
        self.forward_visit(visit, |callback, visit| callback.on_relaxation(visit))
    }
}

/// Passes calls on to the user's callback. The engines show it only solutions that passed the
/// check.
struct Recorder<'a> {
    problem: &'a Problem,
    parameters: &'a Parameters,
    callback: &'a mut dyn Callback,
    /// The best `PoolSolutions`, best first.
    solutions: Vec<Solution>,
    progress: Option<Progress>,
}

impl Recorder<'_> {
    fn record_solution(&mut self, CallbackContext { values, objective, .. }: CallbackContext) {
        let (variables, sign) = (self.problem.variables(), self.problem.sense.sign());
        self.solutions.retain(|other| {
            let mut cols = variables.indices();
            sign * other.objective <= sign * objective
                || cols
                    .any(|col| variables[col].kind.is_integer() && other.values[col] != values[col])
        });
        let index =
            self.solutions.partition_point(|other| sign * other.objective <= sign * objective);
        self.solutions.insert(index, Solution { objective, values: values.clone() });
        self.solutions.truncate(self.parameters.pool_solutions());
    }

    fn into_answer(self, reason: StopReason, started: Instant) -> Answer {
        let Self { problem, parameters, solutions, progress, .. } = self;
        let sign = problem.sense.sign();
        let best = solutions.first().map_or(f64::INFINITY, |best| sign * best.objective);
        let max_gap = compute_max_pool_gap(parameters, best);
        let bound = progress.map_or(f64::NEG_INFINITY, |progress| sign * progress.bound);
        let outcome = Outcome {
            node_count: progress.map_or(0, |progress| progress.node_count),
            ..Outcome::without_solution(reason.into(), sign * bound.min(best))
        };
        let engine = if problem.is_continuous() { Engine::Lp } else { Engine::BranchAndCut };
        let mut pool =
            solutions.into_iter().filter(|solution| sign * solution.objective - best <= max_gap);
        Answer {
            solution: pool.next(),
            pool_solutions: pool.collect(),
            ..Answer::from_outcome(problem, engine, outcome, started)
                .expect("it has no solution to check")
        }
    }
}

impl Callback for Recorder<'_> {
    fn on_event(&mut self, event: Event) {
        if let Event::Progress(progress) = event {
            self.progress = Some(progress);
        }
        self.callback.on_event(event);
    }

    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        let reply = self.callback.on_solution(visit);
        let mut lazy_rows = reply.rows.iter().filter(|_| self.parameters.lazy_constraints() > 0);
        if lazy_rows
            .all(|row| check_row(self.problem, &row.terms, row.bounds, visit.values).is_none())
        {
            self.record_solution(visit);
        }
        reply
    }

    fn on_relaxation(&mut self, visit: CallbackContext) -> CallbackResult {
        self.callback.on_relaxation(visit)
    }
}

#[cfg(test)]
mod tests {
    use orbitope_base::Interrupt;
    use orbitope_model::{Bounds, Col, Constraint, Status, Term, Variable};

    use super::*;

    /// Rejects values below 2 by a lazy row, and interrupts at the first progress event.
    struct InterruptingCallback(Col, Interrupt);

    impl Callback for InterruptingCallback {
        fn on_event(&mut self, _: Event) {
            self.1.raise();
        }

        fn on_solution(&mut self, _: CallbackContext) -> CallbackResult {
            let terms = vec![Term { col: self.0, coefficient: 1.0 }];
            CallbackResult {
                rows: vec![Constraint { terms, bounds: Bounds::at_least(2.0) }],
                solutions: Vec::new(),
            }
        }
    }

    #[test]
    fn a_solve_that_never_polls_returns_its_accepted_solutions_and_bound() {
        let (mut problem, mut parameters) = (Problem::default(), Parameters::default());
        let col = problem.add_variable("", Variable::integer(Bounds::new(0.0, 9.0), 1.0));
        parameters.set("LazyConstraints", 1.0).unwrap();
        let interrupt = Interrupt::default();
        let stop = Stop::new(f64::INFINITY, interrupt.clone());
        let (_release, blocker) = mpsc::channel::<()>();
        let solve = move |callback: &mut dyn Callback| {
            let progress =
                Progress { incumbent: None, bound: 0.5, node_count: 7, fraction_done: 0.0 };
            for objective in [5.0, 1.0, 3.0] {
                let visit =
                    CallbackContext { values: &vec![objective].into(), objective, progress };
                assert_eq!(callback.on_solution(visit).rows.len(), 1);
            }
            callback.on_event(Event::Progress(progress));
            Err(SolveError::FailedCheck(format!("{:?}", blocker.recv())))
        };
        let callback = &mut InterruptingCallback(col, interrupt);
        let answer = supervise_solve(&problem, &parameters, &stop, callback, solve).unwrap();
        assert_eq!((answer.status, answer.bound, answer.nodes), (Status::Interrupted, 0.5, 7));
        let solutions = answer.solution.iter().chain(&answer.pool_solutions);
        assert_eq!(Vec::from_iter(solutions.map(|solution| solution.objective)), [3.0, 5.0]);
    }
}
