//! Bounds that the rows imply, which can replace infinite bounds.
//!
//! A variable with two bounds can always be made dual feasible, and can flip in the ratio test.
//! Implied bounds are relaxed so that they are inactive at every feasible point. A basis that is
//! optimal with them is then optimal without.

use orbitope_base::SparseEntry;
use orbitope_model::Bounds;

use crate::program::Program;

const PASS_COUNT: usize = 2;
/// An implied bound is relaxed by `RELAXATION · (1 + |bound|)`.
const RELAXATION: f64 = 0.1;
/// The maximum absolute value of an implied bound. Larger bounds would cause roundoff error.
const MAX_BOUND: f64 = 1e7;
/// A larger term counts as infinite, since its rounding error could exceed the relaxation.
const MAX_TERM: f64 = 1e10;

/// Returns `original`, with infinite bounds replaced by implied bounds where possible.
pub(crate) fn compute_implied_bounds(program: &Program, original: &[Bounds]) -> Vec<Bounds> {
    let mut bounds = original.to_vec();
    for _ in 0..PASS_COUNT {
        for equation in (0..program.row_count()).map(|row| program.equation(row)) {
            propagate_row(equation.clone(), original, &mut bounds);
            propagate_row(
                equation.map(|entry| SparseEntry::new(entry.index(), -entry.value)),
                original,
                &mut bounds,
            );
        }
    }
    bounds
}

/// Tightens, by `Σ terms ≤ 0`, those `bounds` that are infinite in `original`.
fn propagate_row(
    terms: impl Iterator<Item = SparseEntry> + Clone,
    original: &[Bounds],
    bounds: &mut [Bounds],
) {
    let min_term = |term: SparseEntry, bounds: Bounds| {
        term.value * if term.value > 0.0 { bounds.lower } else { bounds.upper }
    };
    let (mut min_activity, mut infinite_count) = (0.0, 0);
    for term in terms.clone() {
        let term_min = min_term(term, bounds[term.index()]);
        if term_min.abs() < MAX_TERM {
            min_activity += term_min
        } else {
            infinite_count += 1
        }
        if infinite_count > 1 {
            return;
        }
    }
    for term in terms {
        let (var, term_min) = (term.index(), min_term(term, bounds[term.index()]));
        let residual_activity = match (infinite_count, term_min.abs() < MAX_TERM) {
            (0, _) => min_activity - term_min,
            (_, false) => min_activity,
            (_, true) => continue,
        };
        let limit = -residual_activity / term.value;
        let margin = RELAXATION * (1.0 + limit.abs());
        let Bounds { lower, upper } = &mut bounds[var];
        if limit.abs() > MAX_BOUND {
            continue;
        }
        if term.value > 0.0 && original[var].upper.is_infinite() {
            *upper = upper.min((limit + margin).max(*lower + margin));
        } else if term.value < 0.0 && original[var].lower.is_infinite() {
            *lower = lower.max((limit - margin).min(*upper - margin));
        }
    }
}
