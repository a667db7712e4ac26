//! Gomory's mixed-integer cuts: the rounding of the tableau row of a fractional variable.
//!
//! Only the multipliers are taken from the simplex. The row is recomputed from them, so the cut is
//! valid however inaccurate they are.
//!
//! Source: Balas, Ceria, Cornuéjols and Natraj, "Gomory cuts revisited" (1996).

use orbitope_base::{CsrStorage, Rng};
use orbitope_model::Row;

use super::{Cut, SeparationContext};
use crate::relaxation::Relaxation;

/// The minimum distance of a variable's LP value from an integer.
const MIN_FRACTION: f64 = 0.005;
const MAX_ROWS: usize = 500;
/// The maximum ratio between a row's multipliers. A larger ratio gives ill-conditioned cuts.
const MAX_MULTIPLIER_RATIO: f64 = 1e6;

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let rows = compute_multipliers(context.lp, context.budget, context.rng);
    context.generator.generate_from_multipliers(&rows, context.lp, context.point, context.budget)
}

/// Returns the multipliers of the highest-scoring tableau rows, best first.
fn compute_multipliers(lp: &mut Relaxation, budget: u64, rng: &mut Rng) -> CsrStorage<(Row, f64)> {
    let fraction = |col| (lp.value(col) - lp.value(col).round()).abs();
    let mut candidates: Vec<_> = lp
        .fractional
        .iter()
        .map(|&col| (fraction(col), col))
        .filter(|&(fraction, _)| fraction > MIN_FRACTION)
        .collect();
    rng.shuffle(&mut candidates);
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut rows, end_work) = (Vec::new(), lp.work() + budget);
    for (fraction, col) in candidates.into_iter().take(MAX_ROWS) {
        let mut list: Vec<_> = lp.simplex.compute_tableau_multipliers(col).collect();
        list.retain(|(_, multiplier)| multiplier.abs() > 1e-12);
        let sizes = list.iter().map(|(_, multiplier)| multiplier.abs());
        if !list.is_empty()
            && sizes.clone().fold(0.0, f64::max)
                < MAX_MULTIPLIER_RATIO * sizes.fold(f64::INFINITY, f64::min)
        {
            let length: usize = list.iter().map(|&(row, _)| lp.row(row).0.len()).sum();
            rows.push((fraction * (1.0 - fraction) / length as f64, list));
        }
        if lp.work() > end_work {
            break;
        }
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    rows.into_iter().map(|(_, list)| list).collect()
}
