//! A row that limits the objective must not disable the 0/1 search.

use orbitope::{
    Bounds, Event, Interrupt, Job, Parameters, Problem, Sense, Status, Term, Variable, solve,
};

/// Values of the parameter `Engine`.
const AUTOMATIC: f64 = -1.0;
const BIT_SEARCH: f64 = 1.0;

fn create_parameters(engine: f64) -> Parameters {
    let mut parameters = Parameters::default();
    parameters.set("Threads", 1.0).unwrap();
    parameters.set("Engine", engine).unwrap();
    parameters
}

/// The largest subset of 1..=40 with no three-term progression has 15 elements (OEIS A003002).
fn no_progression(count: Bounds) -> Problem {
    let mut problem = Problem::default();
    problem.sense = Sense::Maximize;
    let numbers = (0..40).map(|_| problem.add_variable("", Variable::binary(1.0)));
    let numbers: Vec<_> = numbers.map(|col| Term { col, coefficient: 1.0 }).collect();
    for last in 0..40 {
        for step in 1..=last / 2 {
            let progression = [0, 1, 2].map(|back| numbers[last - back * step]);
            problem.add_row("", Bounds::at_most(2.0), progression);
        }
    }
    problem.add_row("", count, numbers);
    problem
}

#[test]
fn the_bit_search_accepts_lower_and_upper_objective_limits() {
    for (count, status, bound) in [
        (Bounds::at_least(15.0), Status::Optimal, 15.0),
        (Bounds::at_most(20.0), Status::Optimal, 15.0),
        (Bounds::at_least(16.0), Status::Infeasible, f64::NEG_INFINITY),
    ] {
        let answer = solve(&no_progression(count), &create_parameters(BIT_SEARCH)).unwrap();
        assert_eq!((answer.status, answer.bound), (status, bound));
    }
}

#[test]
fn a_binding_objective_limit_holds() {
    let answer =
        solve(&no_progression(Bounds::at_most(9.0)), &create_parameters(AUTOMATIC)).unwrap();
    assert_eq!((answer.status, answer.solution.unwrap().objective), (Status::Optimal, 9.0));
}

#[test]
fn a_large_objective_limit_missed_by_one_is_infeasible() {
    let mut problem = no_progression(Bounds::at_least(1_500_001.0));
    let count = problem.row_bounds().indices().last().unwrap();
    for col in problem.variables().indices() {
        problem.variable_mut(col).cost = 1e5;
        problem.set_coefficient(count, col, 1e5);
    }
    let answer = solve(&problem, &create_parameters(BIT_SEARCH)).unwrap();
    assert_eq!(answer.status, Status::Infeasible);
}

#[test]
fn the_log_names_the_engines_and_the_variable_that_keeps_the_bit_search_out() {
    let mut problem = no_progression(Bounds::at_most(3.0));
    let flow = problem.add_variable("flow", Variable::continuous(Bounds::new(0.0, 5.0), 0.0));
    for _ in 0..2 {
        problem.add_row("", Bounds::at_most(4.5), [Term { col: flow, coefficient: 1.0 }]);
    }
    let (job, mut lines) =
        (Job::start(create_parameters(AUTOMATIC), Interrupt::default()), Vec::new());
    let mut record_line = |event| {
        if let Event::Log(entry) = event {
            lines.push(entry.to_string());
        }
    };
    job.solve(&problem, &mut record_line).unwrap();
    assert_eq!(lines[0], "Not using the engine bitsearch: variable flow is not 0/1");
    assert!(lines[1].starts_with("Engines: branch_and_cut, clause_learning"), "{lines:?}");
}
