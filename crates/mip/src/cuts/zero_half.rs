//! Zero-half cuts: if some integral rows add up to even coefficients and an odd limit, halving the
//! sum
//! lets the limit be rounded down.
//!
//! Such sums are found by Gaussian elimination modulo 2. A variable that is left odd costs its
//! distance from its bound, and a row its slack; the cut is violated if they cost less than 1.
//!
//! Source: Koster, Zymolka and Kutschka, "Algorithms to separate {0, 1/2}-Chvátal-Gomory cuts" (2009).

use fixedbitset::FixedBitSet;
use orbitope_base::{CsrStorage, Idx};
use orbitope_model::Row;

use super::{Cut, SeparationContext, SeparationPoint};
use crate::relaxation::Relaxation;

const MAX_ROWS: usize = 1000;
const MAX_COLS: usize = 1000;
const MAX_SUMS: usize = 100;
/// The maximum total of a sum's row slacks and odd variables' bound distances.
const MAX_COST: f64 = 0.9;

/// A sum of rows modulo 2: a bit for each variable that is off its bounds, then one for each row.
#[derive(Clone)]
struct Mod2Row {
    bits: FixedBitSet,
    is_odd: bool,
    /// At least the slack of the rows in the sum.
    slack: f64,
}

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let sums = compute_multipliers(context.lp, context.point, &mut context.generator.work);
    context.generator.generate_from_multipliers(&sums, context.lp, context.point, context.budget)
}

/// Returns multipliers of ½ for the sums that can give a violated cut, best first.
fn compute_multipliers(
    lp: &Relaxation,
    point: &SeparationPoint,
    work: &mut u64,
) -> CsrStorage<(Row, f64)> {
    let nearest = |var: usize| {
        point.variables[var].get_bound_and_distance(point.variables[var].get_nearest_bound_sign())
    };
    let mut rows: Vec<_> = (point.column_count..point.variables.len())
        .filter(|&var| point.variables[var].is_integer && nearest(var).1 < MAX_COST)
        .collect();
    rows.sort_by(|&a, &b| nearest(a).1.total_cmp(&nearest(b).1));
    rows.truncate(MAX_ROWS);
    let mut vars: Vec<_> = (0..point.column_count)
        .filter(|&var| point.variables[var].is_integer && nearest(var).1 > 1e-6)
        .collect();
    if rows.len() < 2 || vars.len() > MAX_COLS {
        return CsrStorage::default();
    }
    vars.sort_by(|&a, &b| nearest(b).1.total_cmp(&nearest(a).1));
    let col_count = vars.len();
    vars.extend(&rows);
    let mut bit_indices = vec![None; point.column_count];
    vars[..col_count].iter().enumerate().for_each(|(bit, &var)| bit_indices[var] = Some(bit));

    let is_odd = |value: f64| value as i64 & 1 == 1;
    let build_mod2_row = |(offset, &var): (usize, &usize)| {
        let (rhs, slack) = nearest(var);
        let mut sum =
            Mod2Row { bits: FixedBitSet::with_capacity(vars.len()), is_odd: is_odd(rhs), slack };
        sum.bits.toggle(col_count + offset);
        let (terms, _) = lp.row(Row::new(var - point.column_count));
        for term in terms.iter().filter(|term| is_odd(term.coefficient)) {
            sum.is_odd ^= is_odd(nearest(term.col.index()).0);
            bit_indices[term.col.index()].inspect(|&bit| sum.bits.toggle(bit));
        }
        *work += 50 + 5 * terms.len() as u64;
        sum
    };
    let mut sums: Vec<_> = rows.iter().enumerate().map(build_mod2_row).collect();
    let mut found = Vec::new();
    for bit in 0..col_count {
        let pivot_candidates = (0..sums.len()).filter(|&index| sums[index].bits.contains(bit));
        let Some(pivot) = pivot_candidates.min_by(|&a, &b| sums[a].slack.total_cmp(&sums[b].slack))
        else {
            continue;
        };
        let pivot = sums.swap_remove(pivot);
        *work += 4 * sums.len() as u64;
        for sum in sums.iter_mut().filter(|sum| sum.bits.contains(bit)) {
            sum.bits.symmetric_difference_with(&pivot.bits);
            (sum.is_odd, sum.slack) = (sum.is_odd ^ pivot.is_odd, sum.slack + pivot.slack);
            *work += 30 + 2 * vars.len().div_ceil(64) as u64;
        }
        sums.retain(|sum| sum.slack < 2.0);
        found.push(pivot);
    }
    let cost = |sum: &Mod2Row| sum.bits.ones().map(|bit| nearest(vars[bit]).1 + 1e-3).sum::<f64>();
    let mut found: Vec<_> = found
        .into_iter()
        .chain(sums)
        .filter(|sum| sum.is_odd)
        .map(|sum| (cost(&sum), sum))
        .filter(|(cost, _)| *cost < MAX_COST)
        .collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let halves = |sum: &Mod2Row| {
        Vec::from_iter(
            sum.bits
                .ones()
                .filter(|&bit| bit >= col_count)
                .map(|bit| (Row::new(vars[bit] - point.column_count), 0.5)),
        )
    };
    found.iter().take(MAX_SUMS).map(|(_, sum)| halves(sum)).collect()
}
