//! The scheduler, with mock subsolvers.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use orbitope_base::{Rng, Stop, ThreadPool};
use orbitope_model::{
    Bounds, Engine, Event, EventCallback, LogEntry, Problem, Status, Term, Variable,
};

use crate::*;

/// Minimises `x` subject to `x >= 3`.
fn create_problem() -> Problem {
    let mut problem = Problem::default();
    let col = problem.add_variable("x", Variable::integer(Bounds::new(0.0, 1e6), 1.0));
    problem.add_row("", Bounds::at_least(3.0), [Term { col, coefficient: 1.0 }]);
    problem
}

fn run(request: &SolveRequest, subsolvers: SubsolverList) -> (SearchResult, Vec<Event>) {
    let (problem, stop, mut events) = (create_problem(), Stop::default(), Vec::new());
    let mut listener = EventCallback(|event| events.push(event));
    let context = SearchContext::new(&stop, &mut listener);
    (run_search(&SearchModel::new(&problem), request, subsolvers, context), events)
}

/// Claims in one task that `value` is the optimum.
struct ClaimingSubsolver {
    engine: Engine,
    value: f64,
    progress: SubsolverProgress,
}

impl Subsolver for ClaimingSubsolver {
    type Worker = ();

    fn engine(&self) -> Engine {
        self.engine
    }

    fn compute_demand(&self, _: &SharedState) -> Demand {
        Demand { weight: 1.0, ..Demand::default() }
    }

    fn acquire_worker(&mut self, _: &mut SharedState, _: usize) -> Acquisition<()> {
        match self.value.is_nan() {
            true => Acquisition::NoWork,
            false => Acquisition::Task { worker: (), thread_count: 1, expected_work: 0 },
        }
    }

    fn run_task((): &mut (), _: &mut TaskContext) {}

    fn release_worker(&mut self, (): (), shared: &mut SharedState) -> Result<(), InvalidSolution> {
        self.progress.dual_bound = self.value;
        match shared.submit_solution(vec![self.value].into()) {
            SubmitResult::Infeasible => Err(InvalidSolution),
            _ => Ok(()),
        }
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.progress
    }
}

fn list_claims(claims: &[(Engine, f64)]) -> SubsolverList<'static> {
    let mut subsolvers = SubsolverList::default();
    for &(engine, value) in claims {
        subsolvers.push(ClaimingSubsolver {
            engine,
            value,
            progress: SubsolverProgress::default(),
        });
    }
    subsolvers
}

#[test]
fn an_invalid_solution_disables_only_its_subsolver_and_is_logged() {
    let claims =
        [(Engine::BranchAndCut, f64::NAN), (Engine::BitSearch, 7.5), (Engine::ClauseLearning, 3.0)];
    let (result, events) = run(&SolveRequest::default(), list_claims(&claims));
    assert_eq!((result.outcome.status, result.outcome.bound), (Status::Optimal, 3.0));
    assert_eq!(result.engine, Engine::ClauseLearning);
    assert!(events.contains(&Event::Log(LogEntry::EngineDisabled { engine: Engine::BitSearch })));
}

#[test]
fn a_search_without_work_or_proof_is_incomplete() {
    let (result, _) =
        run(&SolveRequest::default(), list_claims(&[(Engine::FeasibilityJump, f64::NAN)]));
    assert_eq!(result.outcome.status, Status::Incomplete);
}

/// Each task does a seeded amount of work, sleeps for an unrelated time, and improves the incumbent
/// that it has seen. `log` records the cutoff at each release.
struct JitterSubsolver<'a> {
    work_rng: Rng,
    sleep_rng: Rng,
    log: &'a Mutex<Vec<(u64, f64)>>,
    panics: bool,
}

impl Subsolver for JitterSubsolver<'_> {
    type Worker = (u64, Duration, bool);

    fn engine(&self) -> Engine {
        Engine::BranchAndCut
    }

    fn compute_demand(&self, _: &SharedState) -> Demand {
        Demand { work: u64::MAX / 2, weight: 1.0, ..Demand::default() }
    }

    fn acquire_worker(&mut self, _: &mut SharedState, _: usize) -> Acquisition<Self::Worker> {
        let (work, delay) =
            (self.work_rng.u64(1..1_000_000), Duration::from_micros(self.sleep_rng.u64(..300)));
        Acquisition::Task {
            worker: (work, delay, self.panics && work % 7 == 0),
            thread_count: 1,
            expected_work: 0,
        }
    }

    fn run_task(&mut (work, delay, panics): &mut Self::Worker, context: &mut TaskContext) {
        context.add_work(work);
        thread::sleep(delay);
        assert!(!panics, "the task fails on purpose");
        let best = context.incumbent().map_or(1e6, |best| best.objective);
        context.submit_solution(vec![best - (work % 5) as f64].into());
        context.add_work(work / 2);
    }

    fn release_worker(
        &mut self,
        (work, ..): Self::Worker,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.log.lock().unwrap().push((work, shared.bounds.cutoff()));
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        SubsolverProgress::default()
    }
}

fn run_with_jitter(
    thread_count: usize,
    sleep_seed: u64,
    panics: bool,
) -> (SearchResult, Vec<(u64, f64)>) {
    let (log, mut subsolvers) = (Mutex::default(), SubsolverList::default());
    subsolvers.push(JitterSubsolver {
        work_rng: Rng::with_seed(1),
        sleep_rng: Rng::with_seed(sleep_seed),
        log: &log,
        panics,
    });
    let limits = SearchLimits { work: 200_000_000, ..SearchLimits::default() };
    let request = SolveRequest {
        limits,
        thread_pool: ThreadPool::new(thread_count),
        ..SolveRequest::default()
    };
    (run(&request, subsolvers).0, log.into_inner().unwrap())
}

#[test]
fn real_time_does_not_affect_the_order_of_results() {
    for thread_count in [2, 16] {
        let [(first, first_log), (second, second_log)] =
            [1, 2].map(|seed| run_with_jitter(thread_count, seed, false));
        assert_eq!(first.outcome.status, Status::WorkLimit);
        assert_eq!((&first.outcome, first_log), (&second.outcome, second_log));
        let parallelism = first.outcome.work as f64 / first.outcome.critical_path as f64;
        assert!((0.5..=1.0).contains(&(parallelism / thread_count as f64)), "{parallelism}");
    }
}

#[test]
#[should_panic(expected = "the task fails on purpose")]
fn a_panic_in_a_task_reaches_the_caller() {
    run_with_jitter(4, 1, true);
}
