//! A `Problem` is validated before any engine sees it.

use orbitope::{Bounds, Parameters, Problem, SolveError, Term, Variable, solve};

fn solve_with_row(coefficients: &[f64], bounds: Bounds) -> Result<f64, SolveError> {
    let mut problem = Problem::default();
    let col = problem.add_variable("x", Variable::integer(Bounds::new(0.0, 9.0), 1.0));
    problem.add_row(
        "demand",
        bounds,
        coefficients.iter().map(|&coefficient| Term { col, coefficient }),
    );
    let mut parameters = Parameters::default();
    parameters.set("Threads", 1.0).unwrap();
    solve(&problem, &parameters).map(|answer| answer.bound)
}

#[test]
fn nan_infinite_coefficients_and_repeated_variables_are_rejected_by_name() {
    assert_eq!(solve_with_row(&[2.0], Bounds::at_least(3.0)), Ok(2.0));
    let cases: [(&[f64], f64, &str); 4] = [
        (&[f64::NAN], 3.0, "NaN"),
        (&[f64::INFINITY], 3.0, "infinite"),
        (&[1.0], f64::NAN, "NaN"),
        (&[1.0, 1.0], 3.0, "two terms for the variable `x`"),
    ];
    for (coefficients, lower, expected) in cases {
        let Err(SolveError::InvalidModel(message)) =
            solve_with_row(coefficients, Bounds::at_least(lower))
        else {
            panic!("{coefficients:?} >= {lower} is accepted");
        };
        assert!(message.contains("`demand`") && message.contains(expected), "{message}");
    }
}
