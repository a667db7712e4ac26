//! Presolve for problems with integer variables.
//!
//! It runs the rules for linear programs, which respect integrality, and then those
//! that only integrality makes possible. Its postsolve restores values alone.
//!
//! Source: Achterberg, Bixby, Gu, Rothberg and Weninger, "Presolve reductions in mixed integer
//! programming" (2020).

use orbitope_base::Stop;
use orbitope_model::{Col, Feature, Problem};

use crate::reducer::Reducer;
use crate::rules::{dominated_binary, implied_integer, probing};
use crate::{
    Postsolve, assert_supported, compute_work_limit, process_changes, reduce_in_rounds,
    remove_slacks,
};

/// The maximum number of probing rounds. Another round follows only one that removed more than
/// `MIN_REDUCTION_FRACTION` of the rows and columns.
const MAX_ROUNDS: usize = 4;
const MIN_REDUCTION_FRACTION: f64 = 0.05;

/// The properties that presolve must preserve in addition to the optimum.
#[derive(Clone, Debug, Default)]
pub struct PresolveOptions {
    /// The variables with constraints outside the problem. They are never removed.
    pub protected_columns: Vec<Col>,
    /// Whether every feasible choice of the integer variables must remain.
    pub keeps_all_solutions: bool,
    /// The work to spend on a round of probing.
    pub probing_work: u64,
}

/// Reduces a problem of continuous and integer variables to a minimisation with the same optimum.
/// Returns `None` if it has no solution. If it is unbounded, so is the result.
///
/// # Panics
/// If `problem` has a feature other than integer variables.
pub fn presolve_mip(
    problem: &Problem,
    scope: &PresolveOptions,
    stop: &Stop,
) -> Option<(Problem, Postsolve)> {
    assert_supported(problem, &[Feature::IntegerVariables]);
    let mut reducer = Reducer::new(problem);
    reducer.load_integrality(problem, scope);
    let work_limit = compute_work_limit(problem);
    for _ in 0..MAX_ROUNDS {
        reduce_in_rounds(&mut reducer, work_limit, stop);
        if reducer.is_infeasible || stop.check().is_err() {
            break;
        }
        let size = reducer.size();
        dominated_binary::apply(&mut reducer);
        implied_integer::apply(&mut reducer);
        process_changes(&mut reducer, work_limit);
        if stop.check().is_err() {
            break;
        }
        probing::apply(&mut reducer, scope.probing_work, stop);
        process_changes(&mut reducer, work_limit);
        if (size - reducer.size()) as f64 <= MIN_REDUCTION_FRACTION * size as f64 {
            break;
        }
    }
    remove_slacks(&mut reducer);
    reduce_in_rounds(&mut reducer, work_limit, stop);
    (!reducer.is_infeasible).then(|| reducer.into_reduced_problem(problem))
}
