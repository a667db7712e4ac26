//! Finding the rows, or the columns, that are multiples of one another.
//!
//! Each vector is divided by its first entry and hashed, and only those that collide are compared.
//!
//! Source: Achterberg, Bixby, Gu, Rothberg and Weninger, "Presolve reductions in mixed integer
//! programming" (2020).

use orbitope_base::Idx;
use rustc_hash::FxHashMap;

use crate::interval::RELATIVE_ROUNDOFF;

/// An odd constant with well-mixed bits: 2⁶⁴ over the golden ratio.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// `second` is `ratio` times `first`.
pub(crate) struct ParallelPair<I> {
    pub first: I,
    pub second: I,
    pub ratio: f64,
}

/// Pairs each vector with the first of which it is a multiple. Indices within a vector are below
/// `len`.
pub(crate) fn find_parallel_pairs<I: Idx, J: Idx, Entries: ExactSizeIterator<Item = (J, f64)>>(
    vectors: &[I],
    len: usize,
    entries: impl Fn(I) -> Entries,
) -> Vec<ParallelPair<I>> {
    let mut first_by_hash = FxHashMap::with_capacity_and_hasher(vectors.len(), Default::default());
    let (mut pairs, mut dense) = (Vec::new(), vec![0.0; len]);
    for &second in vectors {
        let Some((_, leading_value)) = entries(second).min_by_key(|(index, _)| index.index())
        else {
            continue;
        };
        let inverse = leading_value.recip();
        let hashes =
            entries(second).map(|(index, value)| hash_entry(index.index(), value * inverse));
        let (first, first_leading_value) = *first_by_hash
            .entry(hashes.fold(0, u64::wrapping_add))
            .or_insert((second, leading_value));
        if first.index() == second.index() || entries(first).len() != entries(second).len() {
            continue;
        }
        let ratio = leading_value / first_leading_value;
        entries(first).for_each(|(index, value)| dense[index.index()] = ratio * value);
        if entries(second).all(|(index, value)| {
            (dense[index.index()] - value).abs() <= RELATIVE_ROUNDOFF * value.abs()
        }) {
            pairs.push(ParallelPair { first, second, ratio });
        }
        entries(first).for_each(|(index, _)| dense[index.index()] = 0.0);
    }
    pairs
}

/// The value is rounded to single precision, so that nearly equal ones usually have the same hash.
fn hash_entry(index: usize, value: f64) -> u64 {
    let mixed =
        ((index as u64) << 32 | u64::from((value as f32).to_bits())).wrapping_mul(HASH_MULTIPLIER);
    (mixed ^ mixed >> 32).wrapping_mul(mixed | 1)
}
