//! Random linear programs, verified by their certificates.

mod assertions;
mod cold;
mod limits;
mod tolerances;
mod warm;

use orbitope_base::{Rng, Stop};
use orbitope_lp::{Settings, Solution};
use orbitope_model::Problem;
use orbitope_samples::{for_each_seed, linear as generate};

/// Like [`for_each_seed`], for a `test` that returns `None` if its random problem is unsuitable.
/// At least `min_completed` of the seeds must complete.
fn run_skippable_seeds(seed_count: u64, min_completed: u64, test: impl Fn(&mut Rng) -> Option<()>) {
    let mut completed = 0;
    for_each_seed(seed_count, |rng| completed += u64::from(test(rng).is_some()));
    assert!(completed >= min_completed, "{completed} seeds completed, expected {min_completed}");
}

fn generate_problem(size: usize, rng: &mut Rng) -> Problem {
    generate::generate_lp(rng.usize(0..=size), rng.usize(0..=size), rng)
}

fn solve_cold(problem: &Problem, settings: &Settings) -> Solution {
    orbitope_lp::solve_lp(problem, settings, &Stop::default(), &mut |_| {})
}
