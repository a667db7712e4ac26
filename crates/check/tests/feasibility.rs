//! Solutions that the check must accept, and solutions that it must reject.

use orbitope_check::check;
use orbitope_model::{Bounds, Indicator, Problem, Sos, SosKind, Term, Variable, VariableKind};

const CONTINUOUS: Variable = Variable::continuous(Bounds::FREE, 0.0);
const INTEGER: Variable = Variable::integer(Bounds::FREE, 0.0);

/// Variables `x0`, `x1`, ... and one row `r`.
fn build_one_row_problem(variable: Variable, coefficients: &[f64], bounds: Bounds) -> Problem {
    let mut problem = Problem::default();
    let mut terms = Vec::new();
    for (position, &coefficient) in coefficients.iter().enumerate() {
        let col = problem.add_variable(&format!("x{position}"), variable);
        terms.push(Term { col, coefficient });
    }
    problem.add_row("r", bounds, terms);
    problem
}

fn format_violations(problem: &Problem, values: &[f64]) -> String {
    let violations = check(problem, values).violations;
    violations.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

#[test]
fn rounded_decimals_and_large_lp_solutions_pass() {
    assert_eq!(
        format_violations(
            &build_one_row_problem(INTEGER, &[0.1, 0.2], Bounds::exactly(0.3)),
            &[1.0, 1.0]
        ),
        ""
    );
    assert_eq!(
        format_violations(&build_one_row_problem(INTEGER, &[0.1], Bounds::exactly(1e12)), &[1e13]),
        ""
    );
    let thirds = build_one_row_problem(CONTINUOUS, &[3.0, -7.0], Bounds::exactly(1e12));
    assert_eq!(format_violations(&thirds, &[8e12_f64 / 3.0, 1e12_f64.next_up()]), "");
}

#[test]
fn violation_of_one_is_detected_in_a_large_row() {
    for (variable, size) in [(CONTINUOUS, 1e13), (INTEGER, 1e13), (INTEGER, 1e30)] {
        let problem = build_one_row_problem(variable, &[1.0, 1.0, -1.0], Bounds::at_most(0.0));
        assert_eq!(
            format_violations(&problem, &[size, 1.0, size]),
            "row `r` is above its upper bound 0 by 1"
        );
    }
}

#[test]
fn tiny_huge_and_empty_rows_still_constrain() {
    assert_ne!(
        format_violations(&build_one_row_problem(INTEGER, &[1e-9], Bounds::at_most(1e-9)), &[2.0]),
        ""
    );
    assert_ne!(
        format_violations(
            &build_one_row_problem(CONTINUOUS, &[1e300, -1e300], Bounds::at_most(0.0)),
            &[2e9, 1e9]
        ),
        ""
    );
    assert_ne!(
        format_violations(
            &build_one_row_problem(CONTINUOUS, &[f64::NAN], Bounds::at_most(0.0)),
            &[0.0]
        ),
        ""
    );
    let empty = build_one_row_problem(CONTINUOUS, &[], Bounds::at_least(2.0));
    assert_eq!(format_violations(&empty, &[]), "row `r` is below its lower bound 2 by 2");
}

#[test]
fn variable_domains_are_checked() {
    let binary = build_one_row_problem(Variable::binary(0.0), &[1.0], Bounds::FREE);
    assert_eq!(
        format_violations(&binary, &[1e-12]),
        "variable `x0` is 0.000000000001, which is not an integer"
    );
    assert_eq!(format_violations(&binary, &[2.0]), "variable `x0` is above its upper bound 1 by 1");
    assert_eq!(format_violations(&binary, &[f64::NAN]), "variable `x0` is not a finite number");
    assert_eq!(format_violations(&binary, &[]), "the solution has 0 values for 1 variables");

    let kind = VariableKind::SemiContinuous;
    let semi = build_one_row_problem(
        Variable { bounds: Bounds::new(5.0, 9.0), kind, ..CONTINUOUS },
        &[1.0],
        Bounds::FREE,
    );
    let is_accepted =
        [0.0, 3.0, 5.5, 10.0].map(|value| format_violations(&semi, &[value]).is_empty());
    assert_eq!(is_accepted, [true, false, true, false]);
}

#[test]
fn sos_constraints_limit_the_nonzeros() {
    let mut problem = build_one_row_problem(CONTINUOUS, &[1.0; 3], Bounds::FREE);
    let members = problem.variables().indices().zip([1.0, 2.0, 3.0]).collect();
    problem.sos.push(Sos { name: "s".to_owned(), kind: SosKind::Two, members });
    assert_eq!(format_violations(&problem, &[0.0, 1.0, 2.0]), "");
    let message = format_violations(&problem, &[1.0, 0.0, 2.0]);
    assert_eq!(message, "special ordered set `s` has both `x0` = 1 and `x2` = 2");
    problem.sos[0].kind = SosKind::One;
    assert_eq!(format_violations(&problem, &[0.0, 0.0, 2.0]), "");
    assert_ne!(format_violations(&problem, &[0.0, 1.0, 2.0]), "");
}

#[test]
fn indicator_row_is_checked_only_when_active() {
    for when_one in [false, true] {
        let mut problem = build_one_row_problem(CONTINUOUS, &[1.0], Bounds::at_most(0.0));
        let trigger = problem.add_variable("on", Variable::binary(0.0));
        let row = problem.row_bounds().indices().next().unwrap();
        problem.indicators.push(Indicator { row, trigger, when_one });
        assert_eq!(format_violations(&problem, &[5.0, 0.0]).is_empty(), when_one);
        assert_eq!(format_violations(&problem, &[5.0, 1.0]).is_empty(), !when_one);
    }
}

#[test]
fn the_objective_is_exact() {
    let mut problem =
        build_one_row_problem(Variable { cost: 1.0, ..CONTINUOUS }, &[0.0; 3], Bounds::FREE);
    problem.objective_constant = 0.5;
    assert_eq!(check(&problem, &[1e100, 3.0, -1e100]).objective, 3.5);
}

#[test]
fn feasibility_tolerance_is_the_threshold_for_rows_and_bounds() {
    let bounded = Variable::continuous(Bounds::at_most(1.0), 0.0);
    let problems = [
        build_one_row_problem(CONTINUOUS, &[1.0], Bounds::at_most(1.0)),
        build_one_row_problem(bounded, &[1.0], Bounds::FREE),
    ];
    for mut problem in problems {
        for tolerance in [1e-9, 1e-6, 1e-2] {
            problem.tolerances.feasibility = tolerance;
            assert_eq!(format_violations(&problem, &[1.0 + 0.99 * tolerance]), "");
            assert_ne!(format_violations(&problem, &[1.0 + 1.01 * tolerance]), "");
        }
    }
}
