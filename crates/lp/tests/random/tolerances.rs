//! `Problem::tolerances`, on problems whose near ties are within the default tolerances.

use orbitope_base::{Rng, Stop};
use orbitope_lp::Settings;
use orbitope_model::{
    BasicSolution, BasisStatus, Bounds, Problem, Status, Term, Tolerances, Variable,
};
use orbitope_presolve::{PresolveOptions, presolve, presolve_mip};
use orbitope_simplex::{Algorithm, LpStatus, Simplex, SimplexLimits};

use crate::assertions::{all_bounds, append_activities, compute_reduced_costs};
use crate::cold::all_settings;
use crate::{for_each_seed, generate, generate_problem, run_skippable_seeds, solve_cold};

const TIGHT: Tolerances = Tolerances { feasibility: 1e-9, optimality: 1e-9, ..Tolerances::DEFAULT };
const LOOSE: Tolerances = Tolerances { feasibility: 1e-2, optimality: 1e-2, ..Tolerances::DEFAULT };

/// Returns a degenerate problem whose costs and row bounds are perturbed by multiples of `step`.
fn generate_perturbed_problem(step: f64, rng: &mut Rng) -> Problem {
    let mut problem = generate_problem(10, rng);
    for (col, _) in problem.variables().clone().enumerated() {
        problem.variable_mut(col).cost += step * generate::draw_small_integer(rng);
    }
    for (row, bounds) in problem.row_bounds().clone().enumerated() {
        let shift = step * generate::draw_small_integer(rng);
        problem.set_row_bounds(row, Bounds::new(bounds.lower + shift, bounds.upper + shift));
    }
    problem
}

/// Returns the maximum violation of a bound, a row or the sign of a reduced cost.
fn compute_max_violation(problem: &Problem, vertex: &BasicSolution) -> f64 {
    let costs = problem.variables().iter().map(|variable| variable.cost).collect();
    let duals = compute_reduced_costs(problem, costs, &vertex.duals);
    let values = append_activities(problem, &vertex.values);
    let statuses = [&*vertex.basis.cols, &*vertex.basis.rows].concat();
    let violations = all_bounds(problem).into_iter().enumerate().map(|(index, bounds)| {
        let dual = problem.sense.sign() * duals[index];
        let dual_violation = match statuses[index] {
            _ if bounds.lower == bounds.upper => 0.0,
            BasisStatus::AtLower => -dual,
            BasisStatus::AtUpper => dual,
            BasisStatus::Basic | BasisStatus::Free => dual.abs(),
        };
        dual_violation.max((values[index] - bounds.clamp(values[index])).abs())
    });
    violations.fold(0.0, f64::max)
}

#[test]
fn every_method_satisfies_tight_tolerances() {
    run_skippable_seeds(600, 60, |rng| {
        let mut problem = generate_perturbed_problem(2e-8, rng);
        problem.tolerances = TIGHT;
        let expected_status = solve_cold(&problem, &Settings::default()).status;
        assert_ne!(expected_status, Status::Numeric);
        for solution in all_settings().map(|settings| solve_cold(&problem, &settings)) {
            assert_eq!(solution.status, expected_status);
            if solution.status == Status::Optimal {
                assert!(compute_max_violation(&problem, &solution.basic_solution.unwrap()) <= 1e-9);
            }
        }
        (expected_status == Status::Optimal).then_some(())
    });
}

#[test]
fn simplex_inherits_tight_tolerances() {
    run_skippable_seeds(600, 60, |rng| {
        let mut problem = generate_perturbed_problem(2e-8, rng);
        problem.tolerances = TIGHT;
        let mut simplex = Simplex::new(&problem);
        let status = simplex.solve(Algorithm::Dual, &SimplexLimits::default(), &Stop::default());
        (status == LpStatus::Optimal).then(|| {
            assert!(compute_max_violation(&problem, &simplex.extract_basic_solution()) <= 1e-9)
        })
    });
}

#[test]
fn loose_tolerances_do_not_change_the_solution() {
    for_each_seed(300, |rng| {
        let mut problem = generate_perturbed_problem(1e-3, rng);
        let expected = solve_cold(&problem, &Settings::default());
        problem.tolerances = LOOSE;
        assert_eq!(solve_cold(&problem, &Settings::default()), expected);
    });
}

#[test]
fn presolve_rounds_integer_bounds_within_the_feasibility_tolerance() {
    for (tolerances, expected_value) in [(Tolerances::DEFAULT, 3.0), (TIGHT, 2.0)] {
        let (mut problem, stop) = (Problem::default(), Stop::default());
        problem.tolerances = tolerances;
        let col = problem.add_variable("", Variable::integer(Bounds::at_least(0.0), -1.0));
        problem.add_row("", Bounds::at_most(3.0 - 1e-7), [Term { col, coefficient: 1.0 }]);
        let (reduced, postsolve) =
            presolve_mip(&problem, &PresolveOptions::default(), &stop).unwrap();
        assert_eq!(postsolve.restore_values(&[])[col], expected_value);
        assert_eq!(reduced.tolerances, tolerances);
        assert_eq!(presolve(&problem, &stop).0.tolerances, tolerances);
    }
}
