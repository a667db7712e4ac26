//! The back end, through good_lp's own interface.

use good_lp::solvers::{SolutionStatus, WithTimeLimit};
use good_lp::{
    ModelWithSOS1, ResolutionError, Solution, SolverModel, WithInitialSolution, WithMipGap,
    constraint, variable, variables,
};
use orbitope_good_lp::{collect_initial_values, orbitope};

#[test]
fn values_keep_their_full_precision() {
    let mut problem = variables!();
    let x = problem.add(variable().name("same name"));
    let count = problem.add(variable().integer().name("same name"));
    let solution = (problem.minimise(x + count).using(orbitope))
        .with(constraint!(3 * x == 1))
        .with(constraint!(count >= 123_456_788.5))
        .solve()
        .unwrap();
    assert_eq!((solution.value(x), solution.value(count)), (1.0 / 3.0, 123_456_789.0));
    assert!(matches!(solution.status(), SolutionStatus::Optimal));
}

#[test]
fn a_problem_without_an_optimum_is_an_error() {
    let error = |lower_bound: i32| {
        variables! { problem: x <= 1; }
        let model = problem.minimise(x).using(orbitope);
        if lower_bound > 0 { model.with(constraint!(x >= lower_bound)) } else { model }
            .solve()
            .err()
    };
    assert_eq!(error(2), Some(ResolutionError::Infeasible));
    assert_eq!(error(0), Some(ResolutionError::Unbounded));
}

#[test]
fn sets_starts_and_limits_are_applied() {
    variables! { problem: 0 <= x <= 4; 0 <= y <= 3; }
    let model = problem.maximise(x + 2 * y).using(orbitope).with_sos1(x + 2 * y);
    let model = model.with_time_limit(60).with_mip_gap(0.125).unwrap();
    assert_eq!(model.mip_gap(), Some(0.125));
    let solution = model.with_initial_solution([(x, 4.0)]).solve().unwrap();
    assert_eq!((solution.value(x), solution.value(y)), (0.0, 3.0));
}

#[test]
fn collected_initial_values_are_the_first_solution() {
    let mut variables = variables!();
    let x = variables.add(variable().integer().clamp(0, 9).initial(3));
    let start = collect_initial_values(&variables);
    let model = variables.maximise(x).using(orbitope).with_initial_solution(start);
    let solution = model.with_parameter("SolutionLimit", 1.0).unwrap().solve().unwrap();
    assert_eq!(solution.value(x), 3.0);
}
