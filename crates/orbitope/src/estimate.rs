//! Estimating the remaining time of a solve.

use std::time::Instant;

use orbitope_model::{Event, EventCallback, Hints, Problem, Status};
use orbitope_search::Purpose;

use crate::engine::{self, RunOptions};
use crate::settings::{apply_tolerances, count_threads};
use crate::{Answer, Job, SolveError, checkpoint};

/// The result of [`Job::estimate`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Where the trial run ended. An easy problem is solved by it.
    pub answer: Answer,
    /// The seconds that the rest would take, with as many threads. It is infinite if the trial
    /// was too short to tell.
    pub seconds: f64,
    /// The number of threads.
    pub thread_count: usize,
}

impl Estimate {
    /// The length of a trial that has no `TimeLimit`, in seconds.
    pub const DEFAULT_TRIAL_SECONDS: f64 = 10.0;

    /// The time that the rest would take on one core.
    pub fn core_hours(&self) -> f64 {
        self.seconds * self.thread_count as f64 / 3600.0
    }
}

impl Job {
    /// Estimates the time of a solve from a trial run, which lasts until `TimeLimit` or else for
    /// [ten seconds](Estimate::DEFAULT_TRIAL_SECONDS). With a checkpoint, it estimates what is left.
    pub fn estimate(
        &self,
        problem: &Problem,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Estimate, SolveError> {
        problem.validate().map_err(SolveError::InvalidModel)?;
        let parameters = self.parameters();
        let problem = &*apply_tolerances(problem, parameters);
        let has_limit = parameters.time_limit().is_finite();
        let stop = self.stop().within(if has_limit {
            f64::INFINITY
        } else {
            Estimate::DEFAULT_TRIAL_SECONDS
        });
        let (_, start) = checkpoint::open_store(self, problem, &mut EventCallback(&mut *on_event))?;
        let (started, mut seconds) = (Instant::now(), f64::INFINITY);
        let mut listener = EventCallback(|event| {
            if let Event::Progress(progress) = &event {
                seconds = progress.estimate_remaining_seconds(started.elapsed().as_secs_f64());
            }
            on_event(event);
        });
        // The trial has no writer, so it does not modify the checkpoint.
        let options = RunOptions { start, checkpoint_writer: None, purpose: Purpose::Estimate };
        let answer = engine::run_engines(
            problem,
            &Hints::default(),
            parameters,
            &stop,
            &mut listener,
            options,
        )?;
        let is_finished = !matches!(
            answer.status,
            Status::TimeLimit
                | Status::Interrupted
                | Status::NodeLimit
                | Status::WorkLimit
                | Status::IterationLimit
        );
        let threads = count_threads(parameters);
        Ok(Estimate {
            seconds: if is_finished { 0.0 } else { seconds },
            thread_count: threads,
            answer,
        })
    }
}
