//! The search against brute force, on seeded random problems.
//!
//! `ORBITOPE_TEST_SCALE=100` runs a hundred times as many.

use orbitope_base::{Idx, Rng, ThreadPool};
use orbitope_cdcl::{Search, Settings};
use orbitope_check::check;
use orbitope_model::{Bounds, Col, Constraint, Problem, Sense, Term, Variable};
use orbitope_samples::for_each_seed;

fn draw_integer(rng: &mut Rng, min: i32, max: i32) -> f64 {
    f64::from(rng.i32(min..=max))
}

/// Generates clauses, at-most-one sets, equations and general rows. Most hold at a planted point.
fn generate_problem(rng: &mut Rng) -> Problem {
    let (mut problem, mut point, mut point_count) = (Problem::default(), Vec::new(), 1);
    problem.sense = if rng.bool() { Sense::Minimize } else { Sense::Maximize };
    problem.objective_constant = draw_integer(rng, -3, 3);
    let (unit, span) = ([1.0, 0.1, 7.0][rng.usize(..3)], [0, 1, 3, 20][rng.usize(..4)]);
    let (size, only_binary) = (1 << rng.u32(1..=11), rng.bool());
    while point_count < size {
        let (lower, range) = if only_binary || rng.bool() {
            (0.0, 1)
        } else {
            (draw_integer(rng, -3, 2), rng.i32(0..=5))
        };
        let bounds = Bounds::new(lower, lower + f64::from(range));
        problem.add_variable("", Variable::integer(bounds, unit * draw_integer(rng, -span, span)));
        point.push(lower + draw_integer(rng, 0, range));
        point_count *= range + 1;
    }
    for _ in 0..rng.usize(..=2 * point.len()) {
        let mut cols: Vec<_> = problem.variables().indices().collect();
        rng.shuffle(&mut cols);
        cols.truncate(rng.usize(1..=7));
        let kind = rng.u8(..6);
        let mut coefficient = |position: usize, col: Col| match kind {
            0 | 1 if (point[col.index()] > 0.0) == (position == 0) => 1.0,
            0 | 1 => -1.0,
            2 => [-1.0, 1.0][rng.usize(..2)],
            _ => unit * draw_integer(rng, -6, 6),
        };
        let terms = cols
            .iter()
            .enumerate()
            .map(|(position, &col)| Term { col, coefficient: coefficient(position, col) });
        let terms: Vec<_> = terms.collect();
        let violation = f64::from(rng.u8(..30) == 0);
        let activity = violation
            + terms.iter().map(|term| term.coefficient * point[term.col.index()]).sum::<f64>();
        let slack = unit * draw_integer(rng, 0, 12) / 2.0;
        let bounds = match kind {
            0 => Bounds::exactly(activity),
            1 | 2 => Bounds::at_most(activity + draw_integer(rng, 0, 2 * i32::from(kind - 1))),
            3 => Bounds::new(activity - slack, activity + draw_integer(rng, 0, 1)),
            4 => Bounds::at_most(activity + slack),
            _ => Bounds::at_least(activity - slack),
        };
        problem.add_row("", bounds, terms);
    }
    problem
}

/// Returns the objective to minimise, if `values` is feasible.
fn compute_objective(problem: &Problem, values: &[f64]) -> Option<f64> {
    let report = check(problem, values);
    report.violations.is_empty().then_some(problem.sense.sign() * report.objective)
}

/// Returns every solution with its objective, best first.
fn enumerate_solutions(problem: &Problem) -> Vec<(f64, Vec<f64>)> {
    let mut points = vec![Vec::new()];
    for Bounds { lower, upper } in problem.variables().iter().map(|variable| variable.bounds) {
        let values = (lower as i32..=upper as i32).map(f64::from);
        points = points
            .iter()
            .flat_map(|point| values.clone().map(|value| [point, &[value][..]].concat()))
            .collect();
    }
    let mut found: Vec<_> = points
        .into_iter()
        .filter_map(|point| Some((compute_objective(problem, &point)?, point)))
        .collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
}

fn create_search(
    problem: &Problem,
    is_enumerating: bool,
    cutoff: f64,
    thread_count: usize,
    rng: &mut Rng,
) -> Search {
    let thread_pool = ThreadPool::new(thread_count);
    Search::new(problem, Settings { seed: rng.u64(..), is_enumerating, thread_pool }, cutoff)
        .expect("the problem can be scaled to integers")
}

fn assert_is_optimal(found: f64, solutions: &[(f64, Vec<f64>)]) {
    let expected = solutions.first().map_or(f64::INFINITY, |best| best.0);
    assert!(
        found == expected || (found - expected).abs() < 1e-9,
        "found {found}, but the optimum is {expected}"
    );
}

/// Short rounds on several threads exercise every mode, even on tiny problems.
fn assert_finds_optimum(thread_count: usize, rng: &mut Rng) {
    let problem = generate_problem(rng);
    let solutions = enumerate_solutions(&problem);
    let mut search = create_search(&problem, false, f64::INFINITY, thread_count, rng);
    let mut best = f64::INFINITY;
    while !search.is_finished() {
        if let Some(values) = search.run_step(rng.u64(1..3000), thread_count) {
            let objective = compute_objective(&problem, &values).expect("the solution is feasible");
            assert!(objective < best);
            best = objective;
        }
        assert!(solutions.first().is_none_or(|optimum| search.dual_bound() <= optimum.0 + 1e-9));
    }
    assert!(search.is_complete());
    assert_is_optimal(best, &solutions);
}

#[test]
fn finds_the_optimum_with_valid_dual_bounds() {
    for_each_seed(800, |rng| assert_finds_optimum(rng.usize(1..=4), rng));
}

#[test]
fn finds_the_optimum_on_16_threads() {
    for_each_seed(150, |rng| assert_finds_optimum(16, rng));
}

#[test]
fn short_clauses_hold_for_all_improving_solutions_within_the_cutoff() {
    let mut check_count = 0;
    for_each_seed(1500, |rng| {
        let problem = generate_problem(rng);
        let (solutions, thread_count) = (enumerate_solutions(&problem), rng.usize(1..=4));
        let cutoff = rng.choice(&solutions).map_or(f64::INFINITY, |solution| solution.0 + 1e-6);
        let mut search = create_search(&problem, false, cutoff, thread_count, rng);
        let mut best = f64::INFINITY;
        while !search.is_finished() {
            if let Some(values) = search.run_step(rng.u64(1..1000), thread_count) {
                best = compute_objective(&problem, &values).expect("the solution is feasible");
            }
            let max_objective = cutoff.min(best - 1e-6);
            for clause in search.take_short_clauses() {
                for (_, values) in solutions.iter().filter(|solution| solution.0 <= max_objective) {
                    let is_satisfied =
                        clause.iter().any(|literal| literal.violation(values) <= 0.0);
                    assert!(is_satisfied, "{clause:?} excludes {values:?}");
                    check_count += 1;
                }
            }
        }
    });
    assert!(check_count >= 100, "only {check_count} pairs of clause and solution were checked");
}

#[test]
fn enumerates_each_solution_within_the_cutoff_once() {
    for_each_seed(500, |rng| {
        let problem = generate_problem(rng);
        let solutions = enumerate_solutions(&problem);
        let cutoff = rng.choice(&solutions).map_or(f64::INFINITY, |some| some.0 + 1e-6);
        let mut expected: Vec<_> =
            solutions.into_iter().filter(|found| found.0 <= cutoff).map(|found| found.1).collect();
        let (mut search, mut enumerated) =
            (create_search(&problem, true, cutoff, 1, rng), Vec::new());
        while !search.is_finished() {
            enumerated.extend(search.run_step(rng.u64(1..3000), 1).map(|values| values.to_vec()));
        }
        for points in [&mut expected, &mut enumerated] {
            points.sort_by(|a, b| a.partial_cmp(b).unwrap());
        }
        assert!(search.is_complete());
        assert_eq!(enumerated, expected);
    });
}

#[test]
fn enumeration_accepts_lazy_rows_and_lower_cutoffs() {
    for_each_seed(500, |rng| {
        let problem = generate_problem(rng);
        let (mut relaxed, mut lazy_rows) = (problem.clone(), Vec::new());
        for (row, &bounds) in problem.row_bounds().enumerated().filter(|_| rng.bool()) {
            relaxed.set_row_bounds(row, Bounds::FREE);
            lazy_rows.push(Constraint { terms: problem.row_terms(row).to_vec(), bounds });
        }
        let (mut search, mut best) =
            (create_search(&relaxed, true, f64::INFINITY, 1, rng), f64::INFINITY);
        while !search.is_finished() {
            let Some(values) = search.run_step(10_000, 1) else { continue };
            match compute_objective(&problem, &values) {
                Some(found) => {
                    best = best.min(found);
                    search.set_cutoff(best - 1e-6);
                }
                None => lazy_rows.pop().iter().for_each(|row| search.add_row(row)),
            }
        }
        assert_is_optimal(best, &enumerate_solutions(&problem));
    });
}

/// The enumeration has enough conflicts for restarts, mode switches and clause database reduction.
#[test]
fn enumerates_all_ten_queens_solutions() {
    const SIZE: usize = 10;
    let mut problem = Problem::default();
    (0..SIZE * SIZE).for_each(|_| _ = problem.add_variable("", Variable::binary(0.0)));
    for (down, across, lower) in [(1, 0, 1.0), (0, 1, 1.0), (1, 1, 0.0), (1, 2 * SIZE - 1, 0.0)] {
        for line in 0..if lower == 1.0 { SIZE } else { 2 * SIZE } {
            let squares = (0..SIZE * SIZE).filter(|square| {
                (down * (square / SIZE) + across * (square % SIZE)) % (2 * SIZE) == line
            });
            problem.add_row(
                "",
                Bounds::new(lower, 1.0),
                squares.map(|square| Term { col: Col::new(square), coefficient: 1.0 }),
            );
        }
    }
    let (mut search, mut count) =
        (create_search(&problem, true, f64::INFINITY, 1, &mut Rng::with_seed(0)), 0);
    while !search.is_finished() {
        count += search.run_step(100_000, 1).iter().count();
    }
    assert_eq!(count, 724);
    assert!(search.conflict_count() > 2000);
}
