//! Reductions that shrink a linear or mixed-integer program, each with its undo step.
//!
//! [`presolve`] returns a smaller problem with the same optimum, and a [`Postsolve`] that turns its
//! optimal vertex into one of the original: values, duals and basis. It treats every variable as
//! continuous; [`presolve_mip`] does not. The reductions are in `rules/`, one to a file.
//!
//! Source: Andersen and Andersen, "Presolving in linear programming" (1995).

mod dualize;
mod interval;
mod linearization;
mod matrix;
mod mixed;
mod parallel;
mod postsolve;
mod postsolve_stack;
mod reducer;
mod rules;

use orbitope_base::Stop;
use orbitope_model::{Feature, Problem};

pub use crate::dualize::Dual;
pub use crate::linearization::{IndicatorBound, LinearizedProblem};
pub use crate::mixed::{PresolveOptions, presolve_mip};
pub use crate::postsolve::Postsolve;
pub use crate::postsolve_stack::{PostsolveStack, snap_to_domain};
use crate::reducer::Reducer;
use crate::rules::{
    coefficient_tightening, dominated_column, doubleton_equation, dual_fixing, fixed_column,
    forcing_row, free_column, integer_row, parallel_columns, parallel_rows, redundant_row,
    singleton_row, slack_column,
};

/// Another round follows one that removed more than this fraction of the rows and columns.
const MIN_REDUCTION_FRACTION: f64 = 0.03;
/// A chain of reductions can sum a long row repeatedly. Presolve therefore ends after an average of
/// `MAX_READS_PER_ENTRY` reads of each entry.
const MAX_READS_PER_ENTRY: usize = 100;

/// The features that [`presolve`] accepts. It reads only the bounds, rows and objective of a
/// problem, so the caller enforces these features, for example by fixing variables.
const LP_IGNORED_FEATURES: &[Feature] = &[
    Feature::IntegerVariables,
    Feature::SemiVariables,
    Feature::SpecialOrderedSets,
    Feature::IndicatorConstraints,
];

/// Reduces `problem`, whose bounds must not be crossed. The result is always a minimisation.
/// If the problem has no optimum, neither has the result, though perhaps for the other reason.
/// If `stop` ends the work early, the result is valid but less reduced.
///
/// # Panics
/// If `problem` has a feature that is not in `LP_IGNORED_FEATURES`.
pub fn presolve(problem: &Problem, stop: &Stop) -> (Problem, Postsolve) {
    assert_supported(problem, LP_IGNORED_FEATURES);
    let mut reducer = Reducer::new(problem);
    let work_limit = compute_work_limit(problem);
    reduce_in_rounds(&mut reducer, work_limit, stop);
    remove_slacks(&mut reducer);
    process_changes(&mut reducer, work_limit);
    reducer.into_reduced_problem(problem)
}

/// The caller selects the engine by features, so an unsupported feature here is a bug.
fn assert_supported(problem: &Problem, supported: &[Feature]) {
    if let Err(feature) = problem.detect_features().check_supported(supported) {
        panic!("presolve does not support {feature}");
    }
}

fn compute_work_limit(problem: &Problem) -> usize {
    MAX_READS_PER_ENTRY * (problem.nonzero_count() + 1)
}

/// Alternates the cheap rules with those that read the full matrix.
fn reduce_in_rounds(reducer: &mut Reducer, work_limit: usize, stop: &Stop) {
    process_changes(reducer, work_limit);
    while reducer.should_continue(work_limit) && stop.check().is_ok() {
        let size = reducer.size();
        for apply_rule in [
            substitute_free_columns,
            dominated_column::apply,
            parallel_rows::apply,
            parallel_columns::apply,
        ] {
            if stop.check().is_err() {
                return;
            }
            apply_rule(reducer);
            process_changes(reducer, work_limit);
        }
        if (size - reducer.size()) as f64 <= MIN_REDUCTION_FRACTION * size as f64 {
            break;
        }
    }
}

/// Tries the cheap rules on each row and column that has changed, until none has.
fn process_changes(reducer: &mut Reducer, work_limit: usize) {
    while (reducer.rows.has_changes() || reducer.cols.has_changes())
        && reducer.should_continue(work_limit)
    {
        for col in reducer.cols.take_changed() {
            if reducer.cols.contains(col) {
                _ = fixed_column::apply(reducer, col) || dual_fixing::apply(reducer, col);
            }
        }
        for row in reducer.rows.take_changed() {
            if reducer.rows.contains(row) {
                let is_removed = singleton_row::apply(reducer, row)
                    || redundant_row::apply(reducer, row)
                    || forcing_row::apply(reducer, row)
                    || doubleton_equation::apply(reducer, row);
                if !is_removed && reducer.has_integers() {
                    coefficient_tightening::apply(reducer, row);
                    integer_row::apply(reducer, row);
                }
            }
        }
    }
}

/// Short columns are processed first, since they minimise fill-in.
fn substitute_free_columns(reducer: &mut Reducer) {
    let mut cols = reducer.cols.list_active();
    cols.sort_by_key(|&col| reducer.matrix().col_len(col));
    cols.into_iter().for_each(|col| _ = free_column::apply(reducer, col));
}

/// This comes last, because it turns equations, which other rules can use, into inequalities.
fn remove_slacks(reducer: &mut Reducer) {
    reducer.cols.list_active().into_iter().for_each(|col| _ = slack_column::apply(reducer, col));
}
