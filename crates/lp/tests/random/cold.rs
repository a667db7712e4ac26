//! Solving from scratch.

use orbitope_base::{Idx, Rng, Stop};
use orbitope_lp::{Certificate, Method, Settings};
use orbitope_model::{Bounds, Col, Problem, Status, Term, Variable};
use orbitope_presolve::presolve;
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexLimits};

use crate::assertions::{assert_optimal, assert_proven, compute_objective, is_close};
use crate::{for_each_seed, generate, generate_problem, solve_cold};

pub fn all_settings() -> impl Iterator<Item = Settings> {
    let methods = [Method::Automatic, Method::Primal, Method::Dual, Method::Barrier];
    methods.into_iter().flat_map(|method| {
        [true, false].map(|presolve| Settings { method, presolve, ..Settings::default() })
    })
}

fn assert_every_method_proves(problem: &Problem) {
    all_settings().for_each(|settings| _ = assert_proven(problem, &solve_cold(problem, &settings)));
}

#[test]
fn every_method_proves_its_status() {
    for_each_seed(1500, |rng| assert_every_method_proves(&generate_problem(7, rng)));
    for_each_seed(100, |rng| assert_every_method_proves(&generate_problem(70, rng)));
}

#[test]
fn generator_covers_every_status() {
    let status = |seed| {
        solve_cold(&generate_problem(7, &mut Rng::with_seed(seed)), &Settings::default()).status
    };
    let statuses: Vec<_> = (0..300).map(status).collect();
    for expected in [Status::Optimal, Status::Infeasible, Status::Unbounded] {
        assert!(statuses.iter().filter(|&&status| status == expected).count() > 15, "{expected:?}");
    }
}

#[test]
fn problems_with_many_rows_are_solved_through_the_dual() {
    for_each_seed(30, |rng| {
        let mut problem = generate::generate_lp(400, rng.usize(5..25), rng);
        let bounds = problem.row_bounds().clone();
        problem.retain(|_| true, |row| bounds[row].lower < bounds[row].upper);
        assert_every_method_proves(&problem);
    });
}

#[test]
fn scaling_does_not_change_the_result() {
    for_each_seed(300, |rng| {
        let problem = generate_problem(20, rng);
        let (unscaled, scaled) = (
            solve_cold(&problem, &Settings::default()),
            generate::rescale_problem(&problem, 3, rng),
        );
        let optimum = assert_proven(&problem, &unscaled);
        for solution in all_settings().map(|settings| solve_cold(&scaled, &settings)) {
            assert_eq!(solution.status, unscaled.status);
            if let Some((optimum, vertex)) = optimum.zip(solution.basic_solution) {
                assert!(is_close(optimum, compute_objective(&scaled, &vertex.values)));
            }
        }
    });
}

/// The driver would repair an incorrect postsolve, so this test bypasses it.
#[test]
fn postsolve_restores_an_optimal_basis() {
    let (limits, stop) = (SimplexLimits::default(), Stop::default());
    for_each_seed(6000, |rng| {
        let problem = generate_problem(if rng.bool() { 6 } else { 25 }, rng);
        let (reduced, postsolve) = presolve(&problem, &stop);
        let (mut reduced_simplex, mut original_simplex) =
            (Simplex::new(&reduced), Simplex::new(&problem));
        let status = reduced_simplex.solve(Algorithm::Dual, &limits, &stop);
        if status == LpStatus::Optimal {
            let vertex = postsolve.restore(&reduced, &reduced_simplex.extract_basic_solution());
            assert_optimal(&problem, &vertex);
            assert!(is_close(
                problem.sense.sign() * reduced_simplex.objective(),
                compute_objective(&problem, &vertex.values)
            ));
            original_simplex.set_basis(&vertex.basis);
        }
        let is_optimal =
            original_simplex.solve(Algorithm::Dual, &limits, &stop) == LpStatus::Optimal;
        assert_eq!(is_optimal, status == LpStatus::Optimal);
        assert!(!is_optimal || original_simplex.statistics().iterations == 0);
    });
}

/// A problem on which the simplex method takes long enough for the barrier method to be tried.
pub fn build_packing_problem(size: usize) -> Problem {
    let (mut problem, mut rng) = (Problem::default(), Rng::with_seed(1));
    for _ in 0..2 * size {
        problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), -1.0 - rng.f64()));
    }
    for _ in 0..size {
        let cols = rng.choose_multiple(0..2 * size, 30);
        let terms =
            cols.into_iter().map(|col| Term { col: Col::new(col), coefficient: 1.0 + rng.f64() });
        problem.add_row("", Bounds::at_most(1.0), terms);
    }
    problem
}

#[test]
fn concurrent_solve_is_deterministic() {
    let problem = build_packing_problem(600);
    let [first, second] = [(); 2]
        .map(|()| solve_cold(&problem, &Settings { thread_count: 2, ..Settings::default() }));
    assert_proven(&problem, &first);
    assert!(first.statistics.barrier_iterations > 0);
    assert_eq!(first, second);
}

#[test]
fn every_method_honours_the_time_limit() {
    let (problem, stop) = (build_packing_problem(100), Stop::new(0.0, Default::default()));
    for settings in all_settings() {
        let solution = orbitope_lp::solve_lp(&problem, &settings, &stop, &mut |_| {});
        assert_eq!((solution.status, solution.basic_solution), (Status::TimeLimit, None));
    }
}

#[test]
fn certificate_identifies_crossed_bounds() {
    let mut problem = Problem::default();
    let col = problem.add_variable("", Variable::continuous(Bounds::new(1.0, 0.0), 0.0));
    assert_eq!(
        solve_cold(&problem, &Settings::default()).certificate,
        Some(Certificate::EmptyCol(col))
    );
}
