//! If all entries of an integer equation but one share a factor `m`, the remaining variable is
//! fixed modulo `m`: it is `m·y + r` for a new integer `y`. With `m = 2` this is reasoning by
//! parity.
//!
//! Undo: compute the variable from `y`.

use orbitope_base::{IndexVec, gcd};
use orbitope_model::{Col, Row};

use crate::postsolve::PostsolveStep;
use crate::reducer::Reducer;

/// Larger factors would make the variable's other entries too large.
const MAX_MODULUS: u64 = 10_000;
/// Two equations can rescale each other's variables indefinitely, so the factors' product has a
/// limit too.
const MAX_SCALE: f64 = 1e6;

/// The row must be an equation in integers, whose entries are integral and share no factor.
pub(crate) fn apply(reducer: &mut Reducer, row: Row) {
    let terms = reducer.matrix().row(row);
    if terms.clone().filter(|(_, entry)| entry.abs() == 1.0).nth(1).is_some() {
        return;
    }
    let terms: Vec<_> = terms.collect();
    let mut gcd_from = vec![0; terms.len() + 1];
    for (offset, (_, entry)) in terms.iter().enumerate().rev() {
        gcd_from[offset] = gcd(entry.abs() as u64, gcd_from[offset + 1]);
    }
    let mut gcd_before = 0;
    for (offset, &(col, entry)) in terms.iter().enumerate() {
        let modulus = gcd(gcd_before, gcd_from[offset + 1]);
        gcd_before = gcd(entry.abs() as u64, gcd_before);
        if (2..=MAX_MODULUS).contains(&modulus)
            && !reducer.is_protected(col)
            && reducer.scale(col) * modulus as f64 <= MAX_SCALE
        {
            let (factor, rhs) = (modulus as f64, reducer.row_bounds(row).lower);
            let satisfies_congruence =
                |remainder: &f64| (entry % factor * remainder - rhs % factor) % factor == 0.0;
            if let Some(offset) =
                (0..modulus).map(|remainder| remainder as f64).find(satisfies_congruence)
            {
                reducer.push_undo_step(Rescaled { col, factor, offset });
                return reducer.rescale_col(col, factor, offset);
            }
        }
    }
}

struct Rescaled {
    col: Col,
    factor: f64,
    offset: f64,
}

impl PostsolveStep for Rescaled {
    fn undo_values(&self, values: &mut IndexVec<Col, f64>) {
        values[self.col] = self.factor * values[self.col] + self.offset;
    }
}
