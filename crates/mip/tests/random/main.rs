//! Branch-and-cut against brute force, on seeded random problems and settings.
//!
//! `ORBITOPE_TEST_SCALE=100` runs a hundred times as many.

mod brute_force;
mod exact_values;
mod generate;
mod harness;
mod resuming;
mod threads;

use std::panic::catch_unwind;

use brute_force::ScoredSolution;
use harness::{TestConfig, create_stop};
use orbitope_base::{Idx, Rng};
use orbitope_check::check;
use orbitope_model::{
    Bounds, Callback, CallbackContext, CallbackResult, Constraint, Hints, Outcome, Problem, Status,
    Term, Variable,
};
use orbitope_samples::for_each_seed;
use orbitope_search::Goal;
use orbitope_symmetry::detect_problem_symmetries;

struct SolutionCounter(usize);

impl Callback for SolutionCounter {
    fn on_solution(&mut self, _: CallbackContext) -> CallbackResult {
        self.0 += 1;
        CallbackResult::default()
    }
}

/// Enumerates the solutions that are as good as `objective`.
fn count_optima(problem: &Problem, objective: f64, config: TestConfig) -> usize {
    let config = config.with(|request, _| {
        (request.goal, request.limits.cutoff) = (Goal::Enumerate, Some(objective));
        request.heuristic_fraction = 0.0;
    });
    let mut counter = SolutionCounter(0);
    assert_eq!(config.solve_with(problem, &mut counter, None).status, Status::Cutoff);
    counter.0
}

fn compute_checked_objective(problem: &Problem, values: &[f64]) -> f64 {
    let report = check(problem, values);
    assert_eq!(report.violations, []);
    problem.sense.sign() * report.objective
}

fn is_close(first: f64, second: f64) -> bool {
    (first - second).abs() <= 1e-5 + 1e-8 * second.abs()
}

fn assert_matches_brute_force(problem: &Problem, outcome: &Outcome, solutions: &[ScoredSolution]) {
    match solutions.first() {
        None => assert_eq!(outcome.status, Status::Infeasible),
        Some((f64::NEG_INFINITY, _)) => assert_eq!(outcome.status, Status::Unbounded),
        Some(&(best, _)) => {
            assert_eq!(outcome.status, Status::Optimal);
            let found = compute_checked_objective(problem, outcome.values.as_ref().unwrap());
            assert!(is_close(found, best), "found {found}, but the optimum is {best}");
        }
    }
}

/// Solves once as a user would, and once more with every deduction checked against the optimum.
fn assert_solves(problem: &Problem, rng: &mut Rng) {
    let solutions = brute_force::enumerate_solutions(problem);
    assert_matches_brute_force(problem, &generate::create_config(rng).solve(problem), &solutions);
    let mut config = generate::create_config(rng);
    config.settings.debug_solution = solutions.first().map(|(_, values)| values.clone());
    assert_matches_brute_force(problem, &config.solve(problem), &solutions);
}

#[test]
fn integer_programs() {
    for_each_seed(600, |rng| {
        let bits = rng.u32(2..=12);
        assert_solves(&generate::generate_mip(rng, bits, 0), rng);
    });
}

#[test]
fn mixed_programs() {
    for_each_seed(400, |rng| {
        let (bits, continuous) = (rng.u32(1..=7), rng.usize(1..=7));
        assert_solves(&generate::generate_mip(rng, bits, continuous), rng);
    });
}

#[test]
fn indicators_sets_and_semi_continuous_variables() {
    for_each_seed(400, |rng| {
        let (bits, continuous) = (rng.u32(1..=5), rng.usize(0..=4));
        let mut problem = generate::generate_mip(rng, bits, continuous);
        generate::add_special_constraints(rng, &mut problem);
        assert_solves(&problem, rng);
    });
}

#[test]
fn symmetric_programs() {
    for_each_seed(600, |rng| {
        let problem = generate::generate_symmetric(rng);
        // Without cuts or heuristics, the tree search must branch.
        let config = generate::create_config(rng).with(|request, settings| {
            (settings.cuts, request.heuristic_fraction, request.is_symmetry_enabled) =
                (false, 0.0, true);
        });
        assert_matches_brute_force(
            &problem,
            &config.solve(&problem),
            &brute_force::enumerate_solutions(&problem),
        );
    });
}

#[test]
fn pool_holds_the_best_solutions_and_enumeration_finds_all_optima() {
    for_each_seed(300, |rng| {
        let continuous = rng.usize(0..=2);
        let mut problem = generate::generate_mip(rng, 6, continuous);
        if rng.u8(..3) == 0 {
            generate::add_special_constraints(rng, &mut problem);
        }
        let solutions = brute_force::enumerate_solutions(&problem);
        let Some(&(best, _)) = solutions.first().filter(|(best, _)| best.is_finite()) else {
            return;
        };
        let (mut config, pool_size) = (generate::create_config(rng), rng.usize(1..=12));
        (config.request.goal, config.request.pool.size) = (Goal::BestSolutions, pool_size);
        let outcome = config.solve(&problem);
        let kept: Vec<_> = outcome
            .values
            .iter()
            .chain(&outcome.pool_solutions)
            .map(|values| compute_checked_objective(&problem, values))
            .collect();
        // The oracle has one solution for each integer point. The pool may also have others, which
        // differ in the support of a set with a continuous member, or of a semi-continuous variable.
        let mut members = problem.sos.iter().flat_map(|set| &set.members);
        let has_variants = members.any(|&(col, _)| !problem.variables()[col].kind.is_integer())
            || problem
                .variables()
                .iter()
                .any(|it| it.kind == orbitope_model::VariableKind::SemiContinuous);
        let expected_size = pool_size.min(solutions.len());
        assert_eq!(outcome.status, Status::Optimal);
        assert!(kept.len() == expected_size || (has_variants && kept.len() > expected_size));
        assert!(is_close(kept[0], best));
        for (&found, &(expected, _)) in kept.iter().zip(&solutions) {
            assert!(is_close(found, expected) || (has_variants && found < expected), "{kept:?}");
        }

        assert_eq!(
            count_optima(&problem, problem.sense.sign() * best, generate::create_config(rng)),
            solutions.iter().filter(|(found, _)| is_close(*found, best)).count()
        );
    });
}

/// Returns one lazy row that the solution violates, if there is any.
struct LazyRowCallback(Vec<Constraint>);

impl Callback for LazyRowCallback {
    fn on_solution(&mut self, visit: CallbackContext) -> CallbackResult {
        let is_violated = |row: &&Constraint| {
            let activity: f64 =
                row.terms.iter().map(|term| term.coefficient * visit.values[term.col]).sum();
            activity < row.bounds.lower - 1e-6 || activity > row.bounds.upper + 1e-6
        };
        CallbackResult {
            rows: self.0.iter().find(is_violated).into_iter().cloned().collect(),
            ..CallbackResult::default()
        }
    }
}

#[test]
fn lazy_rows_give_the_same_optimum_as_model_rows() {
    for_each_seed(300, |rng| {
        let full_problem = if rng.bool() {
            generate::generate_mip(rng, 9, 0)
        } else {
            generate::generate_symmetric(rng)
        };
        let is_lazy: Vec<_> = full_problem.row_bounds().iter().map(|_| rng.bool()).collect();
        let rows = full_problem.row_bounds().enumerated().filter(|(row, _)| is_lazy[row.index()]);
        let mut callback = LazyRowCallback(
            rows.map(|(row, &bounds)| Constraint {
                terms: full_problem.row_terms(row).to_vec(),
                bounds,
            })
            .collect(),
        );
        let mut relaxed = full_problem.clone();
        relaxed.retain(|_| true, |row| !is_lazy[row.index()]);
        let config = generate::create_config(rng).with(|request, _| request.has_lazy_rows = true);
        assert_matches_brute_force(
            &full_problem,
            &config.solve_with(&relaxed, &mut callback, None),
            &brute_force::enumerate_solutions(&full_problem),
        );
    });
}

#[test]
fn limits_leave_a_valid_bound_and_a_partial_start_is_completed() {
    for_each_seed(300, |rng| {
        let problem = generate::generate_mip(rng, 11, 0);
        let solutions = brute_force::enumerate_solutions(&problem);
        let Some((best, values)) = solutions.first() else { return };
        let (mut config, relative_gap) = (generate::create_config(rng), 0.3 * rng.f64());
        (config.request.limits.relative_gap, config.request.limits.node_count) =
            (relative_gap, rng.u64(1..10));
        let outcome = config.solve(&problem);
        let (bound, found) = (
            problem.sense.sign() * outcome.bound,
            outcome.values.map(|values| compute_checked_objective(&problem, &values)),
        );
        assert!(bound <= best + 1e-6, "the bound {bound} is beyond the optimum {best}");
        match (outcome.status, found) {
            (Status::Optimal, Some(found)) => assert!(is_close(found, *best)),
            (Status::GapLimit, Some(found)) => {
                assert!(found - bound <= relative_gap * found.abs() + 1e-6)
            }
            (status, _) => assert_eq!(status, Status::NodeLimit),
        }

        let start =
            values.enumerated().map(|(col, &value)| (col, value)).filter(|_| rng.bool()).collect();
        let hints = Hints {
            starts: vec![start],
            priorities: values.indices().map(|col| (col, rng.i32(0..3))).collect(),
        };
        let mut config = generate::create_config(rng);
        (config.request.hints, config.request.limits.solution_count) = (hints, 1);
        let outcome = config.solve(&problem);
        assert!(is_close(compute_checked_objective(&problem, &outcome.values.unwrap()), *best));
    });
}

#[test]
fn the_debug_check_names_the_step_that_excludes_a_false_debug_solution() {
    let problem = generate::generate_mip(&mut Rng::with_seed(1), 10, 0);
    let cheapest = problem.variables().iter().map(|variable| {
        if problem.sense.sign() * variable.cost > 0.0 {
            variable.bounds.lower
        } else {
            variable.bounds.upper
        }
    });
    let config = TestConfig::default()
        .with(|_, settings| settings.debug_solution = Some(cheapest.collect()));
    let panic = catch_unwind(std::panic::AssertUnwindSafe(|| config.solve(&problem))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("the debug solution"));
}

#[test]
fn enumeration_keeps_an_optimum_with_a_large_continuous_cost() {
    let mut problem = Problem::default();
    let binary = Bounds::new(0.0, 1.0);
    let cols = [
        Variable::integer(binary, -112.0),
        Variable::integer(Bounds::new(-3.0, 1.0), -119.0),
        Variable::integer(binary, -140.0),
        Variable::integer(binary, -112.0),
        Variable::continuous(Bounds::new(-4.0, 4.0), -70.0),
    ]
    .map(|variable| problem.add_variable("", variable));
    for (coefficients, limit) in [
        ([14.0, 0.0, 7.0, 21.0, 7.0], 17.5),
        ([7.0, 14.0, 0.0, 7.0, 7.0], -24.5),
        ([0.0, -14.0, -14.0, 0.0, -21.0], 45.5),
    ] {
        let terms = cols.into_iter().zip(coefficients).filter(|(_, entry)| *entry != 0.0);
        let terms = terms.map(|(col, coefficient)| Term { col, coefficient });
        problem.add_row("", Bounds::at_most(limit), terms);
    }
    for seed in 0..50 {
        let config = generate::create_config(&mut Rng::with_seed(seed));
        assert_eq!(count_optima(&problem, 21.0, config), 1);
    }
}

#[test]
fn symmetry_detection_is_invariant_under_row_negation() {
    let mut problem = Problem::default();
    let cols = [(); 3].map(|()| problem.add_variable("", Variable::binary(1.0)));
    let pair = |a: usize, b: usize, coefficient| {
        [a, b].map(|index| Term { col: cols[index], coefficient })
    };
    problem.add_row("", Bounds::at_least(1.0), pair(0, 1, 1.0));
    problem.add_row("", Bounds::at_least(1.0), pair(1, 2, 1.0));
    problem.add_row("", Bounds::at_most(-1.0), pair(0, 2, -1.0));
    assert_eq!(detect_problem_symmetries(&problem, u64::MAX, &create_stop()).order(), 6.0);
}
