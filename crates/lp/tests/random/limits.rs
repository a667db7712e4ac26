//! The work limit, the iteration limit and the work clock.

use orbitope_base::{Stop, WorkClock};
use orbitope_lp::{Settings, solve_from_basis};
use orbitope_model::Status;
use orbitope_simplex::Simplex;

use crate::assertions::assert_proven;
use crate::cold::{all_settings, build_packing_problem};
use crate::solve_cold;

#[test]
fn every_method_stops_at_each_limit() {
    let problem = build_packing_problem(100);
    for settings in all_settings() {
        let unlimited = solve_cold(&problem, &settings);
        let work_limit = unlimited.statistics.work / 2;
        let solution = solve_cold(&problem, &Settings { work_limit, ..settings.clone() });
        assert_eq!((solution.status, solution.basic_solution), (Status::WorkLimit, None));
        assert!((work_limit..unlimited.statistics.work).contains(&solution.statistics.work));

        let iteration_limit = unlimited.statistics.simplex_iterations / 2;
        if iteration_limit > 0 {
            let solution = solve_cold(&problem, &Settings { iteration_limit, ..settings.clone() });
            assert_eq!(solution.status, Status::IterationLimit);
            assert_eq!(solution.statistics.simplex_iterations, iteration_limit);
        }

        let work_limit = unlimited.statistics.work + 1;
        let iteration_limit = unlimited.statistics.simplex_iterations + 1;
        assert_eq!(
            solve_cold(&problem, &Settings { work_limit, iteration_limit, ..settings }),
            unlimited
        );
    }
}

#[test]
fn warm_solve_continues_after_the_iteration_limit() {
    let (problem, stop) = (build_packing_problem(100), Stop::default());
    let mut simplex = Simplex::new(&problem);
    let settings = Settings { iteration_limit: 5, ..Settings::default() };
    for _ in 0..2 {
        let solution = solve_from_basis(&problem, &mut simplex, &settings, &stop, &mut drop);
        assert_eq!(solution.status, Status::IterationLimit);
        assert_eq!(solution.statistics.simplex_iterations, 5);
    }
    let solution = solve_from_basis(&problem, &mut simplex, &Settings::default(), &stop, &mut drop);
    assert!(assert_proven(&problem, &solution).is_some());
}

#[test]
fn work_clock_ends_at_the_reported_work() {
    let concurrent = Settings { thread_count: 2, ..Settings::default() };
    let limited = Settings { work_limit: 50_000_000, ..concurrent.clone() };
    let cases = all_settings().map(|settings| (100, settings));
    for (size, settings) in cases.chain([(600, concurrent), (600, limited)]) {
        let work_clock = WorkClock::new(0, 1);
        let settings = Settings { work_clock: work_clock.clone(), ..settings };
        let work = solve_cold(&build_packing_problem(size), &settings).statistics.work;
        assert!(work_clock.poll_time(work) && !work_clock.poll_time(work + 1), "{settings:?}");
    }
}
