//! Clause learning against branch-and-cut, on problems too large for brute force.
//!
//! `ORBITOPE_TEST_SCALE=100` runs a hundred times as many.

use std::ops::ControlFlow;

use orbitope::{Engine, Interrupt, Job, Parameters, Status};
use orbitope_base::{Idx, Rng};
use orbitope_model::{
    Bounds, Callback, CallbackContext, CallbackResult, Col, Constraint, Hints, Indicator, Problem,
    Term, Variable,
};
use orbitope_samples::get_seed_range;

fn create_job(settings: &[(&str, f64)]) -> Job {
    let mut parameters = Parameters::default();
    [("Threads", 1.0)]
        .iter()
        .chain(settings)
        .for_each(|&(name, value)| parameters.set(name, value).unwrap());
    Job::start(parameters, Interrupt::default())
}

fn create_term(col: Col, coefficient: f64) -> Term {
    Term { col, coefficient }
}

fn create_unit_terms(cols: impl IntoIterator<Item = Col>) -> Vec<Term> {
    cols.into_iter().map(|col| create_term(col, 1.0)).collect()
}

/// Compares the engines on each problem, and requires that most were solved by clause learning.
fn assert_engines_agree(count: u64, generate: impl Fn(&mut Rng) -> Problem) {
    let mut solved_count = 0;
    for seed in get_seed_range(count) {
        let problem = generate(&mut Rng::with_seed(seed));
        let threads = ("Threads", (1 + seed % 2) as f64);
        let [without, with] = [0.0, 1.0].map(|setting| {
            create_job(&[("ClauseLearning", setting), threads])
                .solve(&problem, &mut |_| {})
                .unwrap()
        });
        assert_eq!(with.status, without.status, "seed {seed}");
        assert!(
            with.bound == without.bound || (with.bound - without.bound).abs() < 1e-5,
            "seed {seed}"
        );
        assert_ne!(without.engine, Engine::ClauseLearning);
        solved_count += u64::from(with.engine == Engine::ClauseLearning);
    }
    assert!(2 * solved_count > get_seed_range(count).end, "only {solved_count}");
}

/// Tasks with continuous, unbounded start times. Some pairs may not overlap.
fn build_schedule(rng: &mut Rng) -> Problem {
    let (mut problem, unit) = (Problem::default(), [1.0, 0.25, 0.1][rng.usize(..3)]);
    let end = problem.add_variable("", Variable::continuous(Bounds::FREE, 1.0));
    let (mut tasks, uses_indicators) = (Vec::new(), rng.u8(..4) == 0);
    let latest = if uses_indicators { 100.0 } else { f64::INFINITY };
    for _ in 0..rng.usize(2..=6) {
        let start = problem.add_variable(
            "",
            Variable::continuous(Bounds::new(f64::from(rng.u8(..5)), latest), 0.0),
        );
        let task = (start, unit * f64::from(rng.u8(1..10)));
        problem.add_row(
            "",
            Bounds::at_least(task.1),
            [create_term(end, 1.0), create_term(start, -1.0)],
        );
        for &other in tasks.iter().filter(|_| rng.u8(..4) > 0) {
            let trigger = problem.add_variable("", Variable::binary(0.0));
            for ((first, length), (second, _), when_one) in
                [(task, other, true), (other, task, false)]
            {
                let gap = [create_term(second, 1.0), create_term(first, -1.0)];
                if uses_indicators {
                    let row = problem.add_row("", Bounds::at_least(length), gap);
                    problem.indicators.push(Indicator { row, trigger, when_one });
                } else {
                    let (big_m, lower) =
                        if when_one { (-100.0, length - 100.0) } else { (100.0, length) };
                    problem.add_row(
                        "",
                        Bounds::at_least(lower),
                        gap.into_iter().chain([create_term(trigger, big_m)]),
                    );
                }
            }
        }
        tasks.push(task);
    }
    problem
}

/// Continuous variables in rows of two or three, so that optima lie on integers, halves or neither.
fn build_mixed_problem(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    let cost = |rng: &mut Rng| f64::from(rng.i8(-5..=5));
    let integers: Vec<_> = (0..3)
        .map(|_| problem.add_variable("", Variable::integer(Bounds::new(0.0, 2.0), cost(rng))))
        .collect();
    let mut others: Vec<_> = (0..4)
        .map(|_| problem.add_variable("", Variable::continuous(Bounds::new(-3.0, 3.0), cost(rng))))
        .collect();
    for _ in 0..rng.usize(2..=6) {
        rng.shuffle(&mut others);
        let len = [1, 2, 2, 2, 2, 3][rng.usize(..6)];
        let mut terms: Vec<_> = others[..len]
            .iter()
            .map(|&col| create_term(col, if rng.bool() { 1.0 } else { -1.0 }))
            .collect();
        terms.push(create_term(integers[rng.usize(..3)], cost(rng)));
        let rhs = f64::from(rng.i8(-1..=2));
        problem.add_row(
            "",
            if rng.u8(..5) == 0 { Bounds::exactly(rhs) } else { Bounds::at_most(rhs) },
            terms,
        );
    }
    problem
}

/// A permutation, with rows and costs on the values that it takes.
fn build_permutation(rng: &mut Rng) -> Problem {
    let (mut problem, size) = (Problem::default(), rng.usize(3..=5));
    let at = |position: usize, value: usize| Col::new(position * size + value);
    let span = [0, 1, 9][rng.usize(..3)];
    (0..size * size).for_each(|_| {
        _ = problem.add_variable("", Variable::binary(f64::from(rng.i8(-span..=span))))
    });
    for line in 0..size {
        let lower = f64::from(rng.u8(..4) > 0);
        problem.add_row(
            "",
            Bounds::new(lower, 1.0),
            create_unit_terms((0..size).map(|other| at(line, other))),
        );
        problem.add_row(
            "",
            Bounds::at_most(1.0),
            create_unit_terms((0..size).map(|other| at(other, line))),
        );
    }
    for position in 1..size {
        let weights = [f64::from(rng.i8(-3..=3)), f64::from(rng.i8(1..=3))];
        let values = (0..size).flat_map(|value| {
            [0, 1].map(|back| create_term(at(position - back, value), weights[back] * value as f64))
        });
        let rhs = f64::from(rng.i8(-2..=6));
        problem.add_row("", Bounds::new(rhs, rhs + f64::from(rng.u8(..9))), values);
    }
    problem
}

#[test]
fn engines_agree_on_schedules() {
    assert_engines_agree(100, build_schedule);
}

#[test]
fn engines_agree_on_continuous_variables() {
    assert_engines_agree(400, build_mixed_problem);
}

#[test]
fn engines_agree_on_permutations() {
    assert_engines_agree(200, build_permutation);
}

#[test]
fn engines_agree_on_enumerations_and_pools() {
    for seed in get_seed_range(100) {
        let problem = build_permutation(&mut Rng::with_seed(seed));
        let [without, with, automatic] = [0.0, 1.0, -1.0].map(|setting| {
            let job = create_job(&[("ClauseLearning", setting), ("PoolSearchMode", 2.0)]);
            let answer = job.solve(&problem, &mut |_| {}).unwrap();
            let enumeration = job
                .list(&problem, &answer, false, &mut |_| {}, &mut |_| ControlFlow::Continue(()))
                .unwrap();
            (
                enumeration.status,
                enumeration.count,
                Vec::from_iter(answer.pool_solutions.iter().map(|kept| kept.objective)),
            )
        });
        assert_eq!([&with, &automatic], [&without; 2], "seed {seed}");
    }
}

/// Returns the rows that a solution violates.
struct LazyRowCallback(Vec<Constraint>);

impl Callback for LazyRowCallback {
    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        let is_violated = |row: &&Constraint| {
            let sum: f64 =
                row.terms.iter().map(|term| term.coefficient * visit.values[term.col]).sum();
            sum < row.bounds.lower || sum > row.bounds.upper
        };
        CallbackResult {
            rows: self.0.iter().filter(is_violated).cloned().collect(),
            ..CallbackResult::default()
        }
    }
}

#[test]
fn lazy_rows_give_the_same_optimum_as_ordinary_rows() {
    for seed in get_seed_range(100) {
        let mut problem = build_permutation(&mut Rng::with_seed(seed));
        let expected = create_job(&[("ClauseLearning", 0.0)]).solve(&problem, &mut |_| {}).unwrap();
        let mut lazy = LazyRowCallback(Vec::new());
        for row in problem.row_bounds().indices().step_by(2) {
            lazy.0.push(Constraint {
                terms: problem.row_terms(row).to_vec(),
                bounds: problem.row_bounds()[row],
            });
            problem.set_row_bounds(row, Bounds::FREE);
        }
        let job = create_job(&[("Engine", 2.0), ("LazyConstraints", 1.0)]);
        let answer = job.solve_guided(&problem, &Hints::default(), &mut lazy).unwrap();
        assert_eq!(
            (answer.status, answer.bound, answer.engine),
            (expected.status, expected.bound, Engine::ClauseLearning),
            "seed {seed}"
        );
    }
}

/// One more pigeon than holes, with a row for each pair.
fn build_pigeonhole(holes: usize) -> Problem {
    let mut problem = Problem::default();
    let at = |pigeon: usize, hole: usize| Col::new(pigeon * holes + hole);
    for pigeon in 0..=holes {
        let cols: Vec<_> =
            (0..holes).map(|_| problem.add_variable("", Variable::binary(0.0))).collect();
        problem.add_row("", Bounds::at_least(1.0), create_unit_terms(cols));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..holes).map(move |hole| (other, hole)))
        {
            problem.add_row(
                "",
                Bounds::at_most(1.0),
                create_unit_terms([at(pigeon, hole), at(other, hole)]),
            );
        }
    }
    problem
}

/// Without symmetry, every resolution proof of this has exponential length.
#[test]
fn symmetry_proves_the_pigeonhole_principle() {
    let answer = create_job(&[("Engine", 2.0), ("TimeLimit", 60.0)])
        .solve(&build_pigeonhole(16), &mut |_| {})
        .unwrap();
    assert_eq!((answer.status, answer.engine), (Status::Infeasible, Engine::ClauseLearning));
}

#[test]
fn a_time_limit_ends_the_search() {
    let job = create_job(&[("ClauseLearning", 1.0), ("Symmetry", 0.0), ("TimeLimit", 0.05)]);
    assert_eq!(job.solve(&build_pigeonhole(16), &mut |_| {}).unwrap().status, Status::TimeLimit);
}
