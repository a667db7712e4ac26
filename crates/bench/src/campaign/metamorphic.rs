//! Metamorphic tests: a relaxation of a problem never has a worse optimum. They need no oracle, so
//! they apply to models that are too large for it.

use orbitope::{Bounds, Problem, Term};
use orbitope_base::Rng;
use orbitope_samples::choose_item;
use orbitope_samples::magnitudes::{add_penalized_slacks, draw_large_bound, draw_penalty};

/// Applies the transformation that `seed` selects. Every solution of `problem` remains a solution,
/// with the same objective value, when the new variables are zero.
pub fn relax_problem(problem: &Problem, seed: u32) -> Problem {
    let (mut relaxed, rng) = (problem.clone(), &mut Rng::with_seed(seed.into()));
    let transform = choose_item(rng, &[loosen_bound, add_slack, add_redundant_row]);
    (0..rng.u8(1..=3)).for_each(|_| transform(&mut relaxed, rng));
    relaxed
}

fn loosen_bound(problem: &mut Problem, rng: &mut Rng) {
    let Some(col) = rng.choice(problem.variables().indices()) else { return };
    let (far_bound, bounds) = (draw_large_bound(rng), &mut problem.variable_mut(col).bounds);
    let distance = choose_item(rng, &[1.0, far_bound, f64::INFINITY]);
    if rng.bool() {
        bounds.lower -= distance;
    } else {
        bounds.upper += distance;
    }
}

fn add_slack(problem: &mut Problem, rng: &mut Rng) {
    if let Some(row) = rng.choice(problem.row_bounds().indices()) {
        add_penalized_slacks(problem, row, draw_penalty(rng));
    }
}

/// Adds the sum of two rows, with its bounds loosened by more than the rounding error of the sum.
fn add_redundant_row(problem: &mut Problem, rng: &mut Rng) {
    let mut dense = vec![0.0; problem.variables().len()];
    let mut bounds = Bounds::new(-1.0, choose_item(rng, &[1.0, 1e9]));
    for row in rng.choose_multiple(problem.row_bounds().indices(), 2) {
        let Bounds { lower, upper } = problem.row_bounds()[row];
        bounds = Bounds::new(bounds.lower + lower, bounds.upper + upper);
        for term in problem.row_terms(row) {
            dense[orbitope::Idx::index(term.col)] += term.coefficient;
        }
    }
    let terms = problem.variables().indices().zip(dense);
    let terms = Vec::from_iter(terms.map(|(col, coefficient)| Term { col, coefficient }));
    problem.add_row("", bounds, terms);
}
