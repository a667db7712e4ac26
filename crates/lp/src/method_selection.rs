//! The default choice between the simplex and barrier methods.
//!
//! The work of the barrier method is known once its matrix is ordered. That of the simplex method
//! can only be estimated, from its work per iteration and its number of violated bounds. The
//! simplex method therefore starts. When its estimated remaining work is large, the ordering is
//! computed. When that estimate exceeds the total work of the barrier method, the solve switches.
//! The estimate is clamped to multiples of the work so far, which limits the cost of a wrong
//! estimate.
//!
//! With two threads and a large problem, both methods run concurrently. The method that finishes
//! with less counted work wins, whichever finishes first, so the result is deterministic.

use std::{panic, thread};

use orbitope_base::Stop;
use orbitope_model::Problem;
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexStatistics};

use crate::Statistics;
use crate::barrier::Barrier;
use crate::concurrent::ConcurrentMethod;
use crate::monitor::Monitor;

/// The ordering is computed only if the simplex method's estimated remaining work is at least
/// `MIN_WORK`, `MIN_WORK_PER_NONZERO` for each nonzero, and `MIN_ANALYSIS_RATIO` times its own
/// work.
const MIN_WORK: u64 = 4_000_000;
const MIN_WORK_PER_NONZERO: u64 = 800;
const MIN_ANALYSIS_RATIO: u64 = 3;
/// The time of a work unit of the barrier method, relative to one of the simplex method.
const BARRIER_TIME_RATIO: f64 = 0.55;
/// The typical number of remaining simplex iterations for each violated bound.
const ITERATIONS_PER_VIOLATION: f64 = 16.0;
/// The work per iteration is measured over intervals that are this fraction of the total work.
const INTERVAL_FRACTION: f64 = 0.2;
/// The estimated remaining work is clamped to these multiples of the work so far.
const ESTIMATE_RANGE: (f64, f64) = (0.5, 20.0);
/// The minimum estimated barrier work for a concurrent solve, which is about 0.05 seconds.
const MIN_CONCURRENT_WORK: u64 = 100_000_000;

/// Solves `problem` by the method with the lower estimated work.
pub(crate) fn solve_automatically(problem: &Problem, monitor: &mut Monitor) -> (Simplex, LpStatus) {
    let mut simplex = Simplex::new(problem);
    let (settings, stop) = (monitor.settings, monitor.stop);
    let mut estimator = WorkEstimator::default();
    let min_work = MIN_WORK.max(MIN_WORK_PER_NONZERO * problem.nonzero_count() as u64);
    let mut switch_state = SwitchState::EstimateAnalysis(min_work);
    thread::scope(|scope| {
        let mut barrier_thread = None;
        let lp_status =
            monitor.run_simplex_while(&mut simplex, Algorithm::Dual, |monitor, counters| {
                let remaining_work = estimator.estimate_remaining_work(counters);
                switch_state.update_state(problem, remaining_work, stop);
                if let Some(barrier) = switch_state.take_barrier_if(|barrier| {
                    settings.thread_count > 1
                        && barrier.estimate_solve_work() >= MIN_CONCURRENT_WORK
                }) {
                    let start_work = monitor.statistics.work;
                    let [simplex_method, barrier_method] =
                        ConcurrentMethod::create_pair(start_work);
                    monitor.concurrent = Some(simplex_method);
                    barrier_thread = Some(scope.spawn(move || {
                        let mut ignore_event = |_| {};
                        let mut monitor = Monitor::new(settings, stop, &mut ignore_event);
                        (monitor.statistics.work, monitor.concurrent) =
                            (start_work, Some(barrier_method));
                        run_concurrent_barrier(problem, barrier, monitor)
                    }));
                }
                !switch_state.is_due(remaining_work)
            });
        if let Some(simplex_method) = monitor.concurrent.take().filter(|_| is_final(lp_status)) {
            simplex_method.record_success(monitor.statistics.work);
        }
        let barrier_result = barrier_thread.and_then(|thread| {
            thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
        });
        if let Some((result, statistics)) = barrier_result
            && (!is_final(lp_status) || statistics.work < monitor.statistics.work)
        {
            monitor.statistics = statistics;
            return result;
        }
        let should_switch =
            lp_status == LpStatus::LimitReached && monitor.find_reached_limit().is_none();
        let Some(barrier) = switch_state.take_barrier_if(|_| should_switch) else {
            return (simplex, lp_status);
        };
        // The barrier method needs the memory, and it seldom fails.
        let basis = simplex.basis();
        drop(simplex);
        monitor.run_barrier(problem, barrier).unwrap_or_else(|| {
            let mut simplex = Simplex::new(problem);
            simplex.set_basis(&basis);
            let lp_status = monitor.run_simplex(&mut simplex, Algorithm::Dual);
            (simplex, lp_status)
        })
    })
}

/// Returns the result of the barrier method and its statistics, if it solves `problem`.
fn run_concurrent_barrier(
    problem: &Problem,
    barrier: Barrier,
    mut monitor: Monitor,
) -> Option<((Simplex, LpStatus), Statistics)> {
    let result =
        monitor.run_barrier(problem, barrier).filter(|(_, lp_status)| is_final(*lp_status));
    let method = monitor.concurrent.as_ref()?;
    match result {
        Some(_) => method.record_success(monitor.statistics.work),
        None => method.record_failure(),
    }
    Some((result?, monitor.statistics))
}

fn is_final(lp_status: LpStatus) -> bool {
    matches!(lp_status, LpStatus::Optimal | LpStatus::Infeasible | LpStatus::Unbounded)
}

/// Estimates the remaining work of the simplex method.
#[derive(Default)]
struct WorkEstimator {
    /// The counters at the start of the current interval.
    interval_start: SimplexStatistics,
    /// The work of an iteration in each of the last two intervals.
    iteration_works: [f64; 2],
}

impl WorkEstimator {
    fn estimate_remaining_work(&mut self, counters: SimplexStatistics) -> u64 {
        let (total_work, work) =
            (counters.work as f64, (counters.work - self.interval_start.work) as f64);
        let iterations = counters.iterations - self.interval_start.iterations;
        if work >= INTERVAL_FRACTION * total_work && iterations > 0 {
            (self.iteration_works, self.interval_start) =
                ([self.iteration_works[1], work / iterations as f64], counters);
        }
        // The minimum ignores an interval that is expensive by chance, as when it contains a
        // factorisation.
        let iteration_work = self.iteration_works[0].min(self.iteration_works[1]);
        let estimate = iteration_work * ITERATIONS_PER_VIOLATION * counters.violation_count as f64;
        estimate.clamp(ESTIMATE_RANGE.0 * total_work, ESTIMATE_RANGE.1 * total_work) as u64
    }
}

/// The next step towards the barrier method, with the estimated remaining simplex work that
/// triggers it.
enum SwitchState {
    EstimateAnalysis(u64),
    Analyse(u64),
    Switch(u64, Box<Barrier>),
    KeepSimplex,
}

impl SwitchState {
    fn update_state(&mut self, problem: &Problem, work: u64, stop: &Stop) {
        if matches!(*self, Self::EstimateAnalysis(threshold) if work >= threshold) {
            *self = Self::Analyse(MIN_ANALYSIS_RATIO * Barrier::estimate_analysis_work(problem));
        }
        if matches!(*self, Self::Analyse(threshold) if work >= threshold) {
            *self = Barrier::new(problem, stop).map_or(Self::KeepSimplex, |barrier| {
                Self::Switch(
                    (BARRIER_TIME_RATIO * barrier.estimate_solve_work() as f64) as u64,
                    Box::new(barrier),
                )
            });
        }
    }

    fn is_due(&self, work: u64) -> bool {
        matches!(*self, Self::Switch(threshold, _) if work >= threshold)
    }

    /// Takes the barrier method, if it is analysed and satisfies `predicate`.
    fn take_barrier_if(&mut self, predicate: impl FnOnce(&Barrier) -> bool) -> Option<Barrier> {
        match std::mem::replace(self, Self::KeepSimplex) {
            Self::Switch(_, barrier) if predicate(&barrier) => Some(*barrier),
            other => {
                *self = other;
                None
            }
        }
    }
}
