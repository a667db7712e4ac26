//! Assertions for each kind of result, directly from the definitions. They share no code with the
//! solver.

use orbitope_base::{Idx, IndexVec};
use orbitope_lp::{Certificate, Solution};
use orbitope_model::{BasicSolution, BasisStatus, Bounds, Problem, Status};

const TOLERANCE: f64 = 1e-6;

pub fn compute_objective(problem: &Problem, values: &[f64]) -> f64 {
    let terms =
        problem.variables().iter().zip(values).map(|(variable, value)| variable.cost * value);
    problem.objective_constant + terms.sum::<f64>()
}

pub fn is_close(first: f64, second: f64) -> bool {
    (first - second).abs() <= TOLERANCE * (1.0 + first.abs().min(second.abs()))
}

/// The bounds of the variables, then of the rows.
pub fn all_bounds(problem: &Problem) -> Vec<Bounds> {
    let cols = problem.variables().iter().map(|variable| variable.bounds);
    cols.chain(problem.row_bounds().iter().copied()).collect()
}

/// `x`, then `A·x`.
pub fn append_activities(problem: &Problem, x: &[f64]) -> Vec<f64> {
    let activity = |row| {
        problem.row_terms(row).iter().map(|term| term.coefficient * x[term.col.index()]).sum()
    };
    x.iter().copied().chain(problem.row_bounds().indices().map(activity)).collect()
}

/// `costs − Aᵀ·y`, then `y`.
pub fn compute_reduced_costs(problem: &Problem, costs: Vec<f64>, y: &[f64]) -> Vec<f64> {
    let mut reduced = IndexVec::from(costs);
    for (row, dual) in problem.row_bounds().indices().zip(y) {
        problem.row_terms(row).iter().for_each(|term| reduced[term.col] -= dual * term.coefficient);
    }
    [&reduced, y].concat()
}

/// The minimum of `Σ factor·v` with each `v` within its bounds.
fn minimize_sum(factors: &[f64], bounds: &[Bounds]) -> f64 {
    let terms = factors.iter().zip(bounds).filter(|(factor, _)| factor.abs() > 1e-9);
    terms.map(|(factor, bounds)| (factor * bounds.lower).min(factor * bounds.upper)).sum()
}

fn assert_feasible(problem: &Problem, x: &[f64]) {
    for (value, bounds) in append_activities(problem, x).into_iter().zip(all_bounds(problem)) {
        assert!(
            bounds.lower - TOLERANCE <= value && value <= bounds.upper + TOLERANCE,
            "{value} in {bounds:?}"
        );
    }
}

/// Checks feasibility, the basis, the reduced costs and complementary slackness.
pub fn assert_optimal(problem: &Problem, vertex: &BasicSolution) {
    assert_feasible(problem, &vertex.values);
    let costs = problem.variables().iter().map(|variable| variable.cost).collect();
    let duals = compute_reduced_costs(problem, costs, &vertex.duals);
    assert!(
        vertex
            .reduced_costs
            .iter()
            .zip(&duals)
            .all(|(actual, expected)| is_close(*actual, *expected))
    );

    let statuses = [&*vertex.basis.cols, &*vertex.basis.rows].concat();
    assert_eq!(
        statuses.iter().filter(|&&status| status == BasisStatus::Basic).count(),
        vertex.duals.len()
    );
    let values = append_activities(problem, &vertex.values);
    for (index, bounds) in all_bounds(problem).into_iter().enumerate() {
        let (value, dual, is_fixed) =
            (values[index], problem.sense.sign() * duals[index], bounds.lower == bounds.upper);
        let is_valid = match statuses[index] {
            BasisStatus::Basic => is_close(dual, 0.0),
            BasisStatus::Free => {
                is_close(dual, 0.0) && bounds == Bounds::FREE && is_close(value, 0.0)
            }
            BasisStatus::AtLower => {
                is_close(value, bounds.lower) && (is_fixed || dual > -TOLERANCE)
            }
            BasisStatus::AtUpper => is_close(value, bounds.upper) && (is_fixed || dual < TOLERANCE),
        };
        assert!(
            is_valid,
            "{index}: {:?} at {value} in {bounds:?} with dual {dual}",
            statuses[index]
        );
    }
}

/// Checks that a solution proves its status. Returns the optimum, if there is one.
pub fn assert_proven(problem: &Problem, solution: &Solution) -> Option<f64> {
    let bounds = all_bounds(problem);
    match (solution.status, &solution.basic_solution, &solution.certificate) {
        (Status::Optimal, Some(vertex), None) => {
            assert_optimal(problem, vertex);
            return Some(compute_objective(problem, &vertex.values));
        }
        (Status::Infeasible, None, Some(Certificate::Farkas(y))) => {
            let factors = compute_reduced_costs(problem, vec![0.0; problem.variables().len()], y);
            assert!(minimize_sum(&factors, &bounds) > TOLERANCE);
        }
        (Status::Unbounded, Some(vertex), Some(Certificate::Ray(ray))) => {
            assert_feasible(problem, &vertex.values);
            assert!(
                problem.sense.sign()
                    * (compute_objective(problem, ray) - problem.objective_constant)
                    < -TOLERANCE
            );
            for (rate, bounds) in append_activities(problem, ray).into_iter().zip(bounds) {
                assert!(
                    rate.abs() < 1e-9
                        || if rate > 0.0 { bounds.upper } else { bounds.lower }.is_infinite()
                );
            }
        }
        _ => panic!("no proven status: {solution:?}"),
    }
    None
}
