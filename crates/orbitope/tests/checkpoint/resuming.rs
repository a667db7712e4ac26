//! Stopping a solve and resuming it from its checkpoint.

use orbitope::{Bounds, Col, Engine, Idx, Problem, Sense, SolveError, Status, Term, Variable};
use orbitope_base::Rng;
use orbitope_samples::get_seed_range;

use crate::{assert_optimum, build_knapsack, load_hearts, load_quads, solve_directly, solve_with};

#[test]
fn each_engine_resumes_with_any_thread_count() {
    for (problem, engine, engine_name) in [
        (load_hearts(), 1.0, "bitsearch"),
        (load_quads(), 1.0, "bitsearch"),
        (build_knapsack(), 0.0, "branch_and_cut"),
    ] {
        let directory = tempfile::tempdir().unwrap();
        let (path, reference) = (directory.path().join("run"), solve_directly(&problem));
        let mut runs = (1..=40).map(|run| {
            let settings = [
                ("NodeLimit", (reference.nodes / 5) as f64),
                ("Threads", f64::from(1 + run % 3)),
                ("Engine", engine),
            ];
            let answer = solve_with(&path, &problem, &settings).unwrap();
            assert!(problem.sense.sign() * (reference.bound - answer.bound) >= 0.0);
            (run, answer)
        });
        assert_eq!(runs.next().unwrap().1.status, Status::NodeLimit);
        assert!(std::fs::read_to_string(&path).unwrap().contains(engine_name), "{engine_name}");
        let (run, answer) = runs.find(|(_, answer)| answer.status != Status::NodeLimit).unwrap();
        assert_optimum(&answer, reference.bound);
        assert!(run <= 15, "{engine_name} took {run} runs of a fifth each");

        let again = solve_with(&path, &problem, &[]).unwrap();
        assert_optimum(&again, reference.bound);
        assert_eq!(again.nodes, 0);
    }
}

#[test]
fn nodes_pruned_by_a_gap_or_cutoff_are_searched_once_it_is_removed() {
    for problem in [load_hearts(), build_knapsack()] {
        let optimum = solve_directly(&problem).bound;
        let beyond = optimum - problem.sense.sign();
        for (setting, status) in
            [(("MIPGap", 0.9), Status::GapLimit), (("Cutoff", beyond), Status::Cutoff)]
        {
            let directory = tempfile::tempdir().unwrap();
            let path = directory.path().join("run");
            for _ in 0..2 {
                assert_eq!(solve_with(&path, &problem, &[setting]).unwrap().status, status);
            }
            assert_optimum(&solve_with(&path, &problem, &[]).unwrap(), optimum);
        }
    }
}

#[test]
fn lazy_rows_and_pool_search_are_rejected_and_a_linear_program_needs_no_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    for name in ["LazyConstraints", "PoolSearchMode"] {
        let result = solve_with(&path, &load_hearts(), &[(name, 1.0)]);
        assert!(matches!(result, Err(SolveError::NotResumable(_))));
    }
    let mut linear = Problem::default();
    linear.add_variable("x", Variable::continuous(Bounds::new(2.0, 3.0), 1.0));
    assert_eq!(solve_with(&path, &linear, &[]).unwrap().engine, Engine::Lp);
    assert!(!path.exists());
}

/// Rings with rotating rows, so that there are parts, symmetries, and items that dominate others.
pub fn build_rings(rng: &mut Rng) -> Problem {
    let mut problem = Problem::default();
    problem.sense = Sense::Maximize;
    for _ in 0..rng.usize(1..=3) {
        let (first, size, profit) = (problem.variables().len(), rng.usize(20..=44), rng.u32(1..=2));
        for item in 0..size + 2 {
            problem.add_variable(
                "",
                Variable::binary(if item % 2 == 0 { profit.into() } else { 1.0 }),
            );
        }
        let mut forbid = |items: Vec<usize>| {
            let terms =
                items.iter().map(|item| Term { col: Col::new(first + item), coefficient: 1.0 });
            problem.add_row("", Bounds::at_most(items.len() as f64 - 1.0), terms);
        };
        for _ in 0..rng.usize(3..=8) {
            let length = rng.usize(3..=4);
            let pattern = rng.choose_multiple(0..size, length);
            (0..size).for_each(|shift| {
                forbid(pattern.iter().map(|item| (item + shift) % size).collect())
            });
        }
        forbid(vec![size, size + 1]);
    }
    problem
}

#[test]
fn random_packings_keep_their_optimum_however_they_are_stopped() {
    let directory = tempfile::tempdir().unwrap();
    let mut stop_count = 0;
    for seed in get_seed_range(12) {
        let mut rng = Rng::with_seed(seed);
        let (problem, path) = (build_rings(&mut rng), directory.path().join(seed.to_string()));
        let reference = solve_directly(&problem);
        let answer = (1..).find_map(|run| {
            let settings = [
                ("NodeLimit", (run * reference.nodes / 20) as f64),
                ("Threads", rng.u32(1..=2).into()),
                ("Symmetry", rng.u32(0..=2).into()),
            ];
            let answer = solve_with(&path, &problem, &settings).unwrap();
            assert!(answer.bound >= reference.bound, "seed {seed}");
            stop_count += u64::from(answer.status == Status::NodeLimit);
            (answer.status != Status::NodeLimit).then_some(answer)
        });
        let answer = answer.unwrap();
        assert_eq!((seed, answer.status, answer.bound), (seed, Status::Optimal, reference.bound));
    }
    assert!(stop_count >= get_seed_range(12).end);
}
