//! The steps of a cold solve: presolve, dualise, solve, postsolve, check.

use orbitope_model::{BasicSolution, LogEntry, Problem, Status};
use orbitope_presolve::{Dual, presolve};
use orbitope_simplex::{LpStatus, Simplex};

use crate::barrier::Barrier;
use crate::monitor::Monitor;
use crate::optimality::{self, ErrorLevel};
use crate::verification::{find_infeasibility_proof, solve_and_verify};
use crate::{Method, Settings, Solution, method_selection};

/// The dual is solved if the number of inequalities is at least `MIN_DUALIZE_ROWS`, and at least
/// `MIN_DUALIZE_RATIO` times the number of variables.
const MIN_DUALIZE_ROWS: usize = 100;
const MIN_DUALIZE_RATIO: usize = 4;

pub(crate) fn solve_cold(
    problem: &Problem,
    settings: &Settings,
    monitor: &mut Monitor,
) -> Solution {
    let mut acceptable = None;
    let mut simplex = if settings.presolve {
        let (vertex, lp_status) =
            presolve_and_solve(problem, settings, monitor, solve_primal_or_dual);
        match lp_status {
            LpStatus::Stopped(reason) => return Solution::from_status(reason.into()),
            LpStatus::LimitReached => {
                return Solution::from_status(
                    monitor.find_reached_limit().unwrap_or(Status::Numeric),
                );
            }
            LpStatus::Optimal => {
                let dual_bound = optimality::compute_dual_bound(problem, &vertex);
                match optimality::classify_errors(problem, &vertex, dual_bound) {
                    ErrorLevel::Negligible => return Solution::from_optimum(vertex, dual_bound),
                    ErrorLevel::Acceptable => {
                        acceptable = Some(Solution::from_optimum(vertex.clone(), dual_bound))
                    }
                    ErrorLevel::Excessive => {}
                }
            }
            // Certificates, and corrections of errors that postsolve magnified, need the original
            // problem.
            LpStatus::Infeasible => {
                if let Some(proof) = find_infeasibility_proof(problem, Some(&vertex.basis), monitor)
                {
                    return Solution::from_infeasibility_proof(proof);
                }
            }
            _ => {}
        }
        let mut simplex = Simplex::new(problem);
        simplex.set_basis(&vertex.basis);
        simplex
    } else {
        run_selected_method(problem, settings, monitor).0
    };
    let solution = solve_and_verify(problem, &mut simplex, settings.method.to_algorithm(), monitor);
    acceptable
        .filter(|_| solution.status != Status::Optimal && solution.status != Status::Unbounded)
        .unwrap_or(solution)
}

type Solver = fn(&Problem, &Settings, &mut Monitor) -> (Simplex, LpStatus);

fn presolve_and_solve(
    problem: &Problem,
    settings: &Settings,
    monitor: &mut Monitor,
    solver: Solver,
) -> (BasicSolution, LpStatus) {
    let (reduced, postsolve) = presolve(problem, monitor.stop);
    let (row_count, column_count) = (reduced.row_bounds().len(), reduced.variables().len());
    monitor.log_entry(LogEntry::Presolved {
        row_count,
        column_count,
        integer_count: None,
        nonzero_count: reduced.nonzero_count(),
        is_restart: false,
    });
    let (simplex, lp_status) = solver(&reduced, settings, monitor);
    (postsolve.restore(&reduced, &simplex.extract_basic_solution()), lp_status)
}

fn solve_primal_or_dual(
    problem: &Problem,
    settings: &Settings,
    monitor: &mut Monitor,
) -> (Simplex, LpStatus) {
    let inequality_count =
        problem.row_bounds().iter().filter(|bounds| bounds.lower < bounds.upper).count();
    if inequality_count < MIN_DUALIZE_ROWS.max(MIN_DUALIZE_RATIO * problem.variables().len()) {
        return run_selected_method(problem, settings, monitor);
    }
    monitor.log_entry(LogEntry::SolvingDual);
    let dual = Dual::new(problem);
    let (vertex, status) =
        presolve_and_solve(&dual.problem, settings, monitor, run_selected_method);
    let mut simplex = Simplex::new(problem);
    if matches!(status, LpStatus::Stopped(_) | LpStatus::LimitReached) {
        return (simplex, status);
    }
    simplex.set_basis(&dual.to_primal_basis(&vertex.basis));
    let lp_status = monitor.run_simplex(&mut simplex, settings.method.to_algorithm());
    (simplex, lp_status)
}

fn run_selected_method(
    problem: &Problem,
    settings: &Settings,
    monitor: &mut Monitor,
) -> (Simplex, LpStatus) {
    let solved = match settings.method {
        Method::Automatic => Some(method_selection::solve_automatically(problem, monitor)),
        Method::Barrier => Barrier::new(problem, monitor.stop)
            .and_then(|barrier| monitor.run_barrier(problem, barrier)),
        Method::Primal | Method::Dual => None,
    };
    solved.unwrap_or_else(|| {
        let mut simplex = Simplex::new(problem);
        let lp_status = monitor.run_simplex(&mut simplex, settings.method.to_algorithm());
        (simplex, lp_status)
    })
}
