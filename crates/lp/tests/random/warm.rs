//! Edits of a `Simplex`, and its queries between solves.

use orbitope_base::{Idx, Rng, Stop};
use orbitope_lp::{Method, Settings, Solution, Statistics, solve_from_basis};
use orbitope_model::{Basis, BasisStatus, Bounds, Problem, Status, Term, Variable};
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexLimits};

use crate::assertions::{assert_proven, is_close};
use crate::generate::{
    choose_column, choose_row, draw_bounds_around, draw_entries, draw_small_integer,
};
use crate::{for_each_seed, generate_problem, run_skippable_seeds, solve_cold};

/// Applies the same random edit to `problem` and `simplex`.
fn apply_random_edit(problem: &mut Problem, simplex: &mut Simplex, rng: &mut Rng) {
    let (bounds, cost) =
        (draw_bounds_around(draw_small_integer(rng), rng), draw_small_integer(rng));
    match (rng.u32(0..8), choose_column(problem, rng), choose_row(problem, rng)) {
        (0, Some(col), _) => {
            problem.variable_mut(col).bounds = bounds;
            simplex.set_col_bounds(col, bounds);
        }
        (1, Some(col), _) => {
            problem.variable_mut(col).cost = cost;
            simplex.set_cost(col, cost);
        }
        (2, _, Some(row)) => {
            problem.set_row_bounds(row, bounds);
            simplex.set_row_bounds(row, bounds);
        }
        (3, removed, _) => {
            problem.retain(|col| Some(col) != removed, |_| true);
            simplex.retain(|col| Some(col) != removed, |_| true);
        }
        (4, _, removed) => {
            problem.retain(|_| true, |row| Some(row) != removed);
            simplex.retain(|_| true, |row| Some(row) != removed);
        }
        (5, ..) => {
            let term = |(col, coefficient)| Term { col, coefficient };
            let terms: Vec<_> =
                draw_entries(problem.variables().len(), rng).into_iter().map(term).collect();
            assert_eq!(simplex.add_row(bounds, &terms), problem.add_row("", bounds, terms));
        }
        (6, ..) => {
            let (variable, column) =
                (Variable::continuous(bounds, cost), draw_entries(problem.row_bounds().len(), rng));
            assert_eq!(
                simplex.add_col(&variable, &column),
                problem.add_column("", variable, &column)
            );
        }
        _ => simplex.set_basis(&shuffle_basis(simplex.basis(), rng)),
    }
}

/// A basis with a few statuses swapped, and sometimes with too many basic variables.
fn shuffle_basis(mut basis: Basis, rng: &mut Rng) -> Basis {
    let mut statuses: Vec<_> = basis.cols.iter_mut().chain(basis.rows.iter_mut()).collect();
    rng.shuffle(&mut statuses);
    for [first, second] in statuses.as_chunks_mut().0.iter_mut().take(rng.usize(0..5)) {
        std::mem::swap(*first, *second);
        if rng.u32(0..8) == 0 {
            **first = BasisStatus::Basic;
        }
    }
    basis
}

fn compute_optimum(problem: &Problem) -> Option<f64> {
    assert_proven(problem, &solve_cold(problem, &Settings::default()))
}

/// Returns a simplex at the optimum, if there is one. A cold solve certifies whether there is.
fn solve_to_optimality(problem: &Problem) -> Option<Simplex> {
    let mut simplex = Simplex::new(problem);
    let status = simplex.solve(Algorithm::Dual, &SimplexLimits::default(), &Stop::default());
    assert_eq!(status == LpStatus::Optimal, compute_optimum(problem).is_some());
    (status == LpStatus::Optimal).then_some(simplex)
}

#[test]
fn warm_solve_agrees_with_cold_solve() {
    for_each_seed(500, |rng| {
        let mut problem = generate_problem(15, rng);
        let mut simplex = Simplex::new(&problem);
        for _ in 0..12 {
            (0..rng.u32(0..4)).for_each(|_| apply_random_edit(&mut problem, &mut simplex, rng));
            let method = if rng.bool() { Method::Dual } else { Method::Primal };
            let settings = Settings { method, ..Settings::default() };
            let warm =
                solve_from_basis(&problem, &mut simplex, &settings, &Stop::default(), &mut |_| {});
            let cold = solve_cold(&problem, &Settings::default());
            assert_eq!(warm.status, cold.status);
            let optima = assert_proven(&problem, &warm).zip(assert_proven(&problem, &cold));
            assert!(optima.is_none_or(|(warm, cold)| is_close(warm, cold)));
        }
    });
}

/// Like a tree search, this test fixes and unfixes variables, and restores snapshots.
#[test]
fn bound_changes_and_snapshots_agree_with_cold_solves() {
    run_skippable_seeds(150, 60, |rng| {
        let original = generate_problem(40, rng);
        let mut simplex = solve_to_optimality(&original)?;
        let (mut problem, mut saved) =
            (original.clone(), (original.clone(), simplex.save_snapshot()));
        for _ in 0..40 {
            match rng.u32(0..8) {
                0 => saved = (problem.clone(), simplex.save_snapshot()),
                1 => {
                    problem.clone_from(&saved.0);
                    simplex.restore_snapshot(&saved.1);
                }
                _ => {}
            }
            for _ in 0..rng.u32(1..6) {
                let col = choose_column(&problem, rng)?;
                let bounds = original.variables()[col].bounds;
                let near = simplex.value(col).round().clamp(bounds.lower, bounds.upper);
                let bounds = if rng.bool() { Bounds::exactly(near) } else { bounds };
                problem.variable_mut(col).bounds = bounds;
                simplex.set_col_bounds(col, bounds);
            }
            let status =
                simplex.solve(Algorithm::Dual, &SimplexLimits::default(), &Stop::default());
            let Some(optimum) = compute_optimum(&problem) else {
                assert_eq!(status, LpStatus::Infeasible);
                continue;
            };
            let statistics = Statistics::default();
            assert_eq!(status, LpStatus::Optimal);
            let (status, vertex) = (Status::Optimal, Some(simplex.extract_basic_solution()));
            assert_proven(
                &problem,
                &Solution {
                    status,
                    basic_solution: vertex,
                    dual_bound: None,
                    certificate: None,
                    statistics,
                },
            );
            assert!(
                is_close(simplex.objective(), optimum) && is_close(simplex.dual_bound(), optimum)
            );
        }
        Some(())
    });
}

#[test]
fn bound_is_valid_after_iteration_limit_or_cutoff() {
    run_skippable_seeds(1000, 400, |rng| {
        let problem = generate_problem(25, rng);
        let optimum = compute_optimum(&problem)?;
        let (sign, cutoff) = (problem.sense.sign(), optimum + draw_small_integer(rng) + 0.5);
        let limits = SimplexLimits {
            max_iterations: rng.u64(0..30),
            cutoff: Some(cutoff),
            ..SimplexLimits::default()
        };
        let mut simplex = Simplex::new(&problem);
        let status = simplex.solve(Algorithm::Dual, &limits, &Stop::default());
        assert!(simplex.statistics().iterations <= limits.max_iterations);
        assert!(sign * simplex.dual_bound() <= sign * optimum + 1e-6);
        assert!(status != LpStatus::Cutoff || sign * simplex.dual_bound() >= sign * cutoff - 1e-6);
        assert_eq!(
            simplex.solve(Algorithm::Dual, &SimplexLimits::default(), &Stop::default()),
            LpStatus::Optimal
        );
        assert!(is_close(simplex.objective(), optimum));
        Some(())
    });
}

/// Returns values at and just outside the ends of `range`, each with whether it is inside.
fn list_boundary_values(range: Bounds) -> impl Iterator<Item = (f64, bool)> {
    let ends =
        [(range.lower, -0.01), (range.upper, 0.01)].into_iter().filter(|(end, _)| end.is_finite());
    ends.flat_map(|(end, outward)| [(end, true), (end + outward, false)])
}

#[test]
fn the_basis_is_optimal_exactly_within_the_sensitivity_ranges() {
    run_skippable_seeds(400, 160, |rng| {
        let problem = generate_problem(8, rng);
        let mut simplex = solve_to_optimality(&problem)?;
        let (ranges, basis) = (simplex.compute_sensitivity(), simplex.basis());
        let keeps_basis = |change: &dyn Fn(&mut Simplex)| {
            let mut changed = simplex.clone();
            change(&mut changed);
            let status =
                changed.solve(Algorithm::Primal, &SimplexLimits::default(), &Stop::default());
            status == LpStatus::Optimal
                && changed.statistics().iterations == simplex.statistics().iterations
        };
        for (col, &range) in ranges.costs.enumerated() {
            for (cost, is_inside) in list_boundary_values(range) {
                assert_eq!(keeps_basis(&|simplex| simplex.set_cost(col, cost)), is_inside);
            }
        }
        for (row, &old) in problem.row_bounds().enumerated() {
            let activity = simplex.activity(row);
            for (bound, is_inside) in list_boundary_values(ranges.row_bounds[row]) {
                let new = match basis.rows[row] {
                    _ if old.lower == old.upper => Bounds::exactly(bound),
                    _ if old.upper - activity < activity - old.lower => {
                        Bounds::new(old.lower, bound)
                    }
                    _ => Bounds::new(bound, old.upper),
                };
                let is_tie = is_close(old.upper - activity, activity - old.lower)
                    || (new.is_empty() && is_inside);
                assert!(
                    is_tie || keeps_basis(&|simplex| simplex.set_row_bounds(row, new)) == is_inside
                );
            }
        }
        Some(())
    });
}

#[test]
fn tableau_multipliers_isolate_their_variable() {
    run_skippable_seeds(200, 80, |rng| {
        let problem = crate::generate::rescale_problem(&generate_problem(12, rng), 1, rng);
        let mut simplex = solve_to_optimality(&problem)?;
        let statuses = simplex.basis().cols;
        let basic = || statuses.indices().filter(|&col| statuses[col] == BasisStatus::Basic);
        for col in basic() {
            let mut sums = vec![0.0; statuses.len()];
            for (row, multiplier) in simplex.compute_tableau_multipliers(col) {
                problem
                    .row_terms(row)
                    .iter()
                    .for_each(|term| sums[term.col.index()] += multiplier * term.coefficient);
            }
            assert!(basic().all(|other| is_close(sums[other.index()], f64::from(other == col))));
        }
        Some(())
    });
}
