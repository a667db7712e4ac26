//! Finishes a solve with the simplex method on the original problem, and verifies the result.
//!
//! The simplex method's tolerances apply to a scaled problem, so its result can fail the check on
//! the original problem. It then continues with tighter tolerances.

use orbitope_model::{BasicSolution, Basis, Problem, Status};
use orbitope_simplex::{Algorithm, LpStatus, Simplex, Tolerances};

use crate::monitor::Monitor;
use crate::optimality::{self, ErrorLevel};
use crate::{Certificate, Solution};

/// The factor on the simplex tolerances in each attempt.
const TOLERANCE_FACTORS: [f64; 4] = [1.0, 1e-2, 1e-4, 1e-6];
/// With tight tolerances the method can iterate on roundoff error. After an acceptable optimum,
/// further work is therefore limited to `POLISH_FRACTION` of the work so far plus `POLISH_WORK`.
const POLISH_FRACTION: f64 = 0.02;
const POLISH_WORK: u64 = 100_000_000;

/// Solves `problem`, which `simplex` must hold, from the simplex's basis.
pub(crate) fn solve_and_verify(
    problem: &Problem,
    simplex: &mut Simplex,
    algorithm: Algorithm,
    monitor: &mut Monitor,
) -> Solution {
    let (mut acceptable, mut has_restarted) = (None, false);
    let mut polish_work_limit = u64::MAX;
    for factor in TOLERANCE_FACTORS {
        simplex.tolerances = Tolerances::from_problem(problem).tighten_by(factor);
        match monitor.run_simplex_while(simplex, algorithm, |monitor, _| {
            monitor.statistics.work <= polish_work_limit
        }) {
            LpStatus::Stopped(reason) if acceptable.is_none() => {
                return Solution::from_status(reason.into());
            }
            LpStatus::Stopped(_) | LpStatus::LimitReached => break,
            LpStatus::Infeasible => {
                if let Some(proof) =
                    Certificate::from_multipliers(problem, &simplex.compute_farkas_multipliers())
                {
                    return Solution::from_infeasibility_proof(proof);
                }
                // The basis may be too ill-conditioned for a proof, where one nearer the start is
                // not.
                if !std::mem::replace(&mut has_restarted, true)
                    && let Some(proof) = find_infeasibility_proof(problem, None, monitor)
                {
                    return Solution::from_infeasibility_proof(proof);
                }
            }
            LpStatus::Unbounded => {
                let vertex = simplex.extract_basic_solution();
                if optimality::classify_primal_errors(problem, &vertex.values)
                    < ErrorLevel::Excessive
                    && let Some(ray) = Certificate::from_ray(problem, &simplex.ray())
                {
                    return Solution::from_ray(vertex, ray);
                }
                // A ray invalidates an optimum that held only within the tolerances.
                (acceptable, polish_work_limit) = (None, u64::MAX);
                continue;
            }
            LpStatus::Optimal | LpStatus::NumericalFailure | LpStatus::Cutoff => {}
        }
        let vertex = simplex.extract_basic_solution();
        match optimality::classify_errors(problem, &vertex, simplex.dual_bound()) {
            ErrorLevel::Negligible => return Solution::from_optimum(vertex, simplex.dual_bound()),
            ErrorLevel::Acceptable => {
                let work = monitor.statistics.work;
                polish_work_limit = polish_work_limit
                    .min(work + (POLISH_FRACTION * work as f64) as u64 + POLISH_WORK);
                acceptable = Some(Solution::from_optimum(vertex, simplex.dual_bound()));
            }
            ErrorLevel::Excessive => {}
        }
    }
    acceptable
        .unwrap_or(Solution::from_status(monitor.find_reached_limit().unwrap_or(Status::Numeric)))
}

/// Searches for a proof that `problem` is infeasible, which is most reliable with a zero objective.
pub(crate) fn find_infeasibility_proof(
    problem: &Problem,
    start: Option<&Basis>,
    monitor: &mut Monitor,
) -> Option<Certificate> {
    let mut simplex = Simplex::new(problem);
    problem.variables().indices().for_each(|col| simplex.set_cost(col, 0.0));
    start.inspect(|basis| simplex.set_basis(basis));
    let is_infeasible = monitor.run_simplex(&mut simplex, Algorithm::Dual) == LpStatus::Infeasible;
    is_infeasible
        .then(|| Certificate::from_multipliers(problem, &simplex.compute_farkas_multipliers()))?
}

impl Solution {
    pub(crate) fn from_optimum(vertex: BasicSolution, dual_bound: f64) -> Self {
        Self {
            basic_solution: Some(vertex),
            dual_bound: Some(dual_bound),
            ..Self::from_status(Status::Optimal)
        }
    }

    pub(crate) fn from_infeasibility_proof(proof: Certificate) -> Self {
        Self { certificate: Some(proof), ..Self::from_status(Status::Infeasible) }
    }

    fn from_ray(vertex: BasicSolution, ray: Certificate) -> Self {
        Self {
            basic_solution: Some(vertex),
            certificate: Some(ray),
            ..Self::from_status(Status::Unbounded)
        }
    }

    pub(crate) fn from_status(status: Status) -> Self {
        Self {
            status,
            basic_solution: None,
            dual_bound: None,
            certificate: None,
            statistics: Default::default(),
        }
    }
}
