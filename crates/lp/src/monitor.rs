//! Runs the LP methods with shared limits, log and statistics.

use orbitope_base::Stop;
use orbitope_model::{Event, LogEntry, Problem, Status};
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexLimits, SimplexStatistics};

use crate::barrier::Barrier;
use crate::concurrent::ConcurrentMethod;
use crate::{Settings, Statistics};

/// The work between two progress lines in the log, which is a few seconds.
const LOG_INTERVAL_WORK: u64 = 10_000_000_000;

pub(crate) struct Monitor<'a> {
    pub settings: &'a Settings,
    pub stop: &'a Stop,
    pub statistics: Statistics,
    /// Set while this monitor runs one of the two methods of a concurrent solve.
    pub concurrent: Option<ConcurrentMethod>,
    on_event: &'a mut dyn FnMut(Event),
}

impl<'a> Monitor<'a> {
    pub fn new(settings: &'a Settings, stop: &'a Stop, on_event: &'a mut dyn FnMut(Event)) -> Self {
        Self { settings, stop, statistics: Statistics::default(), concurrent: None, on_event }
    }

    /// Returns the status for the limit in `settings` that `statistics` has reached, if any.
    pub fn find_reached_limit(&self) -> Option<Status> {
        let limits = self.compute_remaining_limits();
        if limits.max_iterations == 0 {
            Some(Status::IterationLimit)
        } else {
            (limits.max_work == 0).then_some(Status::WorkLimit)
        }
    }

    fn compute_remaining_limits(&self) -> SimplexLimits {
        let Self { settings, statistics, .. } = self;
        SimplexLimits {
            max_iterations: settings.iteration_limit.saturating_sub(statistics.simplex_iterations),
            max_work: settings.work_limit.saturating_sub(statistics.work),
            ..SimplexLimits::default()
        }
    }

    pub fn log_entry(&mut self, entry: LogEntry) {
        (self.on_event)(Event::Log(entry));
    }

    pub fn log_iterations(&mut self, is_final: bool) {
        let Statistics {
            simplex_iterations: simplex_count, barrier_iterations: barrier_count, ..
        } = self.statistics;
        self.log_entry(LogEntry::LpIterations { simplex_count, barrier_count, is_final });
    }

    pub fn run_simplex(&mut self, simplex: &mut Simplex, algorithm: Algorithm) -> LpStatus {
        self.run_simplex_while(simplex, algorithm, |_, _| true)
    }

    /// Ends with [`LpStatus::LimitReached`] once `should_continue` returns `false`. That receives this
    /// monitor and the counters of `simplex`.
    pub fn run_simplex_while(
        &mut self,
        simplex: &mut Simplex,
        algorithm: Algorithm,
        mut should_continue: impl FnMut(&mut Self, SimplexStatistics) -> bool,
    ) -> LpStatus {
        let (mut previous, limits) = (simplex.statistics(), self.compute_remaining_limits());
        let lp_status = simplex.run_with_stop(self.stop, |simplex| {
            simplex.solve_with_callback(algorithm, &limits, &mut |counters| {
                self.add_simplex_counters(&mut previous, counters)?;
                should_continue(self, counters).then_some(()).ok_or(LpStatus::LimitReached)
            })
        });
        _ = self.add_simplex_counters(&mut previous, simplex.statistics());
        lp_status
    }

    /// Runs the barrier method, crossover and the last simplex iterations.
    /// Returns `None` if the barrier method fails.
    pub fn run_barrier(
        &mut self,
        problem: &Problem,
        barrier: Barrier,
    ) -> Option<(Simplex, LpStatus)> {
        let mut previous = SimplexStatistics::default();
        let result = barrier.solve(&mut |counters| {
            self.statistics.barrier_iterations += counters.iterations - previous.iterations;
            self.add_work(counters.work - std::mem::replace(&mut previous, counters).work)
        });
        let interior = result.transpose()?;
        let (mut simplex, mut previous) = (Simplex::new(problem), SimplexStatistics::default());
        let limits = self.compute_remaining_limits();
        let crossover_result = interior.and_then(|interior| {
            simplex.run_with_stop(self.stop, |simplex| {
                simplex.run_crossover(&interior.values, &interior.duals, &limits, &mut |counters| {
                    self.add_simplex_counters(&mut previous, counters)
                })
            })
        });
        let crossover_result =
            crossover_result.and(self.add_simplex_counters(&mut previous, simplex.statistics()));
        let lp_status = crossover_result
            .err()
            .unwrap_or_else(|| self.run_simplex(&mut simplex, Algorithm::Dual));
        Some((simplex, lp_status))
    }

    fn add_simplex_counters(
        &mut self,
        previous: &mut SimplexStatistics,
        counters: SimplexStatistics,
    ) -> Result<(), LpStatus> {
        self.statistics.simplex_iterations += counters.iterations - previous.iterations;
        self.add_work(counters.work - std::mem::replace(previous, counters).work)
    }

    fn add_work(&mut self, work: u64) -> Result<(), LpStatus> {
        self.statistics.work += work;
        if self.statistics.work % LOG_INTERVAL_WORK < work {
            self.log_iterations(false);
        }
        let total_work = self.statistics.work;
        let concurrent = self.concurrent.as_ref();
        self.settings
            .work_clock
            .advance_to(concurrent.map_or(total_work, |method| method.publish_work(total_work)));
        if total_work >= self.settings.work_limit
            || concurrent.is_some_and(|method| method.has_lost(total_work))
        {
            return Err(LpStatus::LimitReached);
        }
        self.stop.check().map_err(LpStatus::Stopped)
    }
}
