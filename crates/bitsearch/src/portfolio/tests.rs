//! Solving, enumerating and resuming with side rows, against brute force.
//!
//! `ORBITOPE_TEST_SCALE=100` runs a hundred times as many samples.

use std::collections::BTreeSet;

use orbitope_base::{Idx, IndexVec, Rng, Stop, ThreadPool};
use orbitope_check::check;
use orbitope_model::{Col, OpenSubproblems, Problem, Region, Status};
use orbitope_samples::get_seed_range;
use orbitope_samples::side_rows::generate_packing_with_side_rows;

use super::{Portfolio, ResumeMode};
use crate::local_search::build_feasible_solution;
use crate::rounds::RoundExecutor;
use crate::{OptimaEnumerator, Reformulation, Search, Settings, SymmetryLevel, Unsupported};

type Values = IndexVec<Col, f64>;

struct Sample {
    problem: Problem,
}

impl Sample {
    /// Returns the optimal value and all optima.
    fn solve_by_brute_force(&self) -> (f64, BTreeSet<Vec<i64>>) {
        let (mut best, mut optima) = (f64::NEG_INFINITY, BTreeSet::new());
        let variables = self.problem.variables();
        let mut values: Values = vec![0.0; variables.len()].into();
        loop {
            let report = check(&self.problem, &values);
            if report.violations.is_empty() && report.objective >= best {
                if std::mem::replace(&mut best, report.objective) < best {
                    optima.clear();
                }
                optima.insert(round_values(&values));
            }
            let has_advanced = variables.enumerated().any(|(col, variable)| {
                values[col] = (values[col] + 1.0) % (variable.bounds.upper + 1.0);
                values[col] > 0.0
            });
            if !has_advanced {
                return (best, optima);
            }
        }
    }

    fn evaluate_solution(&self, values: Option<&Values>) -> f64 {
        let Some(report) = values.map(|values| check(&self.problem, values)) else {
            return f64::NEG_INFINITY;
        };
        assert_eq!(report.violations, []);
        report.objective
    }
}

fn round_values(values: &Values) -> Vec<i64> {
    values.iter().map(|&value| value as i64).collect()
}

/// Calls `test` on the samples that the search accepts, and requires that many have side rows.
fn run_samples(base_count: u64, test: impl Fn(&Sample, &Settings, f64, BTreeSet<Vec<i64>>)) {
    let (mut count, mut side_count) = (0, 0);
    for seed in get_seed_range(base_count) {
        let sample = Sample { problem: generate_packing_with_side_rows(&mut Rng::with_seed(seed)) };
        let symmetry = [SymmetryLevel::Off, SymmetryLevel::Normal, SymmetryLevel::Aggressive]
            [seed as usize % 3];
        let thread_pool = ThreadPool::new(1 + usize::from(seed.is_multiple_of(5)));
        count += 1;
        if let Ok(model) = Reformulation::new(&sample.problem, &Stop::default()) {
            side_count +=
                u32::from(model.is_some_and(|it| it.format_summary().contains("side row")));
            let (optimum, optima) = sample.solve_by_brute_force();
            test(
                &sample,
                &Settings { symmetry, thread_pool, seed, ..Settings::default() },
                optimum,
                optima,
            );
        }
    }
    assert!(3 * side_count > count, "only {side_count} of {count} samples have side rows");
}

#[test]
fn optima_and_enumerations_match_brute_force() {
    run_samples(600, |sample, settings, optimum, optima| {
        let (stop, seed) = (Stop::default(), settings.seed);
        let Some(model) = Reformulation::new(&sample.problem, &stop).unwrap() else {
            return assert!(optima.is_empty(), "seed {seed}");
        };
        let mut search = Search::new(&model, settings, &stop);
        search.advance_search(u64::MAX, &mut drop);
        let outcome = search.build_outcome();
        let expected_status = if optima.is_empty() { Status::Infeasible } else { Status::Optimal };
        let objective = sample.evaluate_solution(outcome.values.as_ref());
        assert_eq!(
            (outcome.status, objective, outcome.bound),
            (expected_status, optimum, optimum),
            "seed {seed}"
        );

        let Some(values) = outcome.values else { return };
        let model = match Reformulation::for_enumeration(&sample.problem, &stop) {
            Err(Unsupported::ZeroCostVariable(_)) => return,
            model => model.unwrap().unwrap(),
        };
        let (mut enumerator, mut found) =
            (OptimaEnumerator::new(&model, &values, settings, &stop), Vec::new());
        while !enumerator.is_complete() {
            let mut visit = |values| {
                found.push(round_values(&values));
                Ok(())
            };
            enumerator.run_round(&mut visit).unwrap();
        }
        found.sort();
        assert_eq!(found, Vec::from_iter(optima), "seed {seed}");
    });
}

/// Returns a search of the only component of `model` that splits its tree at every opportunity.
fn create_portfolio<'a>(
    model: &'a Reformulation,
    settings: &'a Settings,
    stop: &'a Stop,
) -> Portfolio<'a> {
    let component = &model.components[0];
    let mut portfolio =
        Portfolio::new(component, component.symmetries(settings.symmetry, stop), settings, stop);
    portfolio.tree.split_thresholds.min_split_work = 1 + settings.seed % 7 * 20;
    portfolio
}

fn restore_incumbent(model: &Reformulation, portfolio: &Portfolio) -> Option<Values> {
    let solutions = std::slice::from_ref(&portfolio.best);
    model.admits_weight(portfolio.best.weight).then(|| model.restore_values(solutions).unwrap())
}

/// The portfolio would let local search or the other tree hide a bug.
#[test]
fn each_tree_alone_finds_the_optimum_and_keeps_a_true_bound() {
    run_samples(600, |sample, settings, optimum, _| {
        let (stop, seed) = (Stop::default(), settings.seed);
        let model = Reformulation::new(&sample.problem, &stop).unwrap();
        let Some(model) = model.filter(|model| model.side().is_some()) else { return };
        for method in 0..3 {
            let mut portfolio = create_portfolio(&model, settings, &stop);
            let executor = &mut RoundExecutor::new(&settings.thread_pool);
            while portfolio.best.weight < portfolio.bound {
                let Portfolio { bound_search, tree, best, bound, .. } = &mut portfolio;
                match method {
                    0 => bound_search.run_round(tree, executor, 1, (best, bound)),
                    1 => portfolio.run_cover_search(executor, 1),
                    _ => portfolio.run_doll_search(executor, 1),
                }
                assert!(
                    model.objective(portfolio.bound) >= optimum,
                    "seed {seed}, method {method}"
                );
            }
            let objective =
                sample.evaluate_solution(restore_incumbent(&model, &portfolio).as_ref());
            assert_eq!(objective, optimum, "seed {seed}, method {method}");
        }
    });
}

#[test]
fn each_export_holds_an_optimum_until_one_is_found() {
    run_samples(400, |sample, settings, optimum, optima| {
        let (stop, seed) = (Stop::default(), settings.seed);
        let (mut open, mut incumbent) = (OpenSubproblems::from_root_bound(f64::NEG_INFINITY), None);
        for round_count in 1.. {
            let model =
                Reformulation::from_open_subproblems(&sample.problem, &open, &stop).unwrap();
            let Some(model) = model.filter(|model| model.side().is_some()) else { return };
            let mut portfolio = create_portfolio(&model, settings, &stop);
            portfolio.import_subproblems(&model, 0, ResumeMode::Continue);
            if let Some(values) = &incumbent {
                let is_chosen = |item| model.is_item_chosen(values, portfolio.component, item);
                portfolio.best = build_feasible_solution(portfolio.component, is_chosen);
            }
            let executor = &mut RoundExecutor::new(&settings.thread_pool);
            (0..round_count * round_count).for_each(|_| portfolio.run_cover_search(executor, 1));
            open = portfolio.export_subproblems(&model, Region::default(), 0);
            incumbent = restore_incumbent(&model, &portfolio);
            let is_open = |values: &Vec<i64>| {
                open.subproblems.iter().filter(|it| it.bound <= -optimum).any(|it| {
                    let mut restrictions = it.region.restrictions();
                    restrictions.all(|(col, bounds)| bounds.lower == values[col.index()] as f64)
                })
            };
            let is_found = sample.evaluate_solution(incumbent.as_ref()) == optimum;
            assert!(is_found || optima.iter().any(is_open), "seed {seed}");
            if open.subproblems.is_empty() {
                break;
            }
        }
    });
}
