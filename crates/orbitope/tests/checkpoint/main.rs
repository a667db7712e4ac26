//! Checkpoints, distributed solves and estimates.

mod distributed;
mod files;
mod resuming;

use std::path::{Path, PathBuf};

use orbitope::{
    Answer, Bounds, Checkpoint, Interrupt, Job, ModelFile, Parameters, Problem, SolveError, Status,
    Stop, Term, Variable,
};
use orbitope_base::Rng;

fn get_repository_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn load_example(name: &str, size: u32) -> Problem {
    let mut file = ModelFile::new(get_repository_root().join("examples").join(name));
    file.overrides.push(("n".into(), size.to_string()));
    file.load(&Stop::default(), &mut std::io::sink()).unwrap().problem
}

/// A packing problem for the clique cover search. Its optimum is 25.
fn load_hearts() -> Problem {
    load_example("love_hearts.mod", 12)
}

/// A packing problem for Russian doll search. Its optimum is 35.
fn load_quads() -> Problem {
    load_example("quad_spoiling.mod", 8)
}

/// A knapsack of several dimensions, which takes branch-and-cut some thousands of nodes.
fn build_knapsack() -> Problem {
    build_knapsack_with(28, 9000.0)
}

fn build_knapsack_with(item_count: usize, capacity: f64) -> Problem {
    let (mut problem, mut rng) = (Problem::default(), Rng::with_seed(8));
    let sizes: Vec<[f64; 4]> =
        (0..item_count).map(|_| [(); 4].map(|()| rng.u32(1..1000).into())).collect();
    for size in &sizes {
        let profit = size.iter().sum::<f64>() + f64::from(rng.u32(..400));
        problem.add_variable("", Variable::integer(Bounds::new(0.0, 2.0), -profit));
    }
    for dimension in 0..4 {
        let terms = problem.variables().indices().zip(&sizes);
        let terms: Vec<_> =
            terms.map(|(col, size)| Term { col, coefficient: size[dimension] }).collect();
        problem.add_row("", Bounds::at_most(capacity), terms);
    }
    problem
}

/// Creates a job on one thread, unless `settings` has `Threads`.
fn create_job(settings: &[(&str, f64)]) -> Job {
    let mut parameters = Parameters::default();
    [("Threads", 1.0)]
        .iter()
        .chain(settings)
        .for_each(|&(name, value)| parameters.set(name, value).unwrap());
    Job::start(parameters, Interrupt::default())
}

fn solve_with(
    path: &Path,
    problem: &Problem,
    settings: &[(&str, f64)],
) -> Result<Answer, SolveError> {
    create_job(settings).with_checkpoint(Checkpoint::new(path)).solve(problem, &mut drop)
}

fn solve_directly(problem: &Problem) -> Answer {
    create_job(&[]).solve(problem, &mut drop).unwrap()
}

#[track_caller]
fn assert_optimum(answer: &Answer, optimum: f64) {
    assert_eq!((answer.status, answer.bound), (Status::Optimal, optimum));
}

#[test]
fn an_estimate_is_zero_only_for_a_problem_that_the_trial_solves() {
    let solved = create_job(&[("TimeLimit", 600.0)]).estimate(&load_hearts(), &mut drop).unwrap();
    assert_eq!((solved.seconds, solved.answer.bound), (0.0, 25.0));
    let trial =
        create_job(&[("NodeLimit", 5e6)]).estimate(&load_example("love_hearts.mod", 18), &mut drop);
    let trial = trial.unwrap();
    assert!(
        trial.seconds.is_finite() && trial.seconds > 1000.0 * trial.answer.seconds,
        "{trial:?}"
    );
}
