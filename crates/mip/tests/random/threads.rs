//! Trees that are large enough to be distributed over threads, and too large for brute force.

use orbitope_base::{Rng, ThreadPool};
use orbitope_model::{Bounds, Problem, Term, Variable};

use crate::{TestConfig, compute_checked_objective, for_each_seed, is_close};

/// Generates a correlated multidimensional knapsack, which cuts alone do not solve.
fn generate_knapsack_problem(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    let items: Vec<[f64; 4]> = (0..36).map(|_| [(); 4].map(|()| rng.u32(1..100).into())).collect();
    for weights in &items {
        let profit = weights.iter().sum::<f64>() + f64::from(rng.u32(..60));
        problem.add_variable("", Variable::binary(-profit));
    }
    for dimension in 0..4 {
        let cols = problem.variables().indices().zip(&items);
        let terms = cols.map(|(col, weights)| Term { col, coefficient: weights[dimension] });
        problem.add_row("", Bounds::at_most(850.0), terms);
    }
    problem
}

#[test]
fn threads_keep_the_optimum_and_repeat_exactly() {
    for_each_seed(8, |rng| {
        let problem = generate_knapsack_problem(rng);
        let mut config = TestConfig::default();
        let optimum = config.solve(&problem).values.unwrap();
        config.settings.debug_solution = rng.bool().then(|| optimum.clone());
        let sequential = config.solve(&problem);
        config.request.thread_pool = ThreadPool::new([2, 3, 16, 64][rng.usize(..4)]);
        let [first, second] = [(); 2].map(|()| config.solve(&problem));
        assert_ne!(
            first.iteration_count, sequential.iteration_count,
            "the tree is too small to be shared"
        );
        assert_eq!(first.status, sequential.status);
        assert_eq!(first, second);
        assert!(is_close(
            compute_checked_objective(&problem, &first.values.unwrap()),
            compute_checked_objective(&problem, &optimum)
        ));
    });
}
