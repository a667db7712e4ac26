//! Hashes of multisets, made by adding up mixed members.
//!
//! Hashes only ever suggest symmetries. Each is then verified exactly, so a collision cannot
//! produce a false one.

/// Mixes the bits of `word`, so that sums of mixed words rarely collide.
#[inline]
pub fn mix_bits(word: u64) -> u64 {
    // Fractional bits of pi and of the golden ratio: arbitrary, but well mixed.
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Returns a pseudo-random word for `number`. After one mixing step, consecutive inputs are still
/// correlated.
#[inline]
pub fn key(number: u32) -> u64 {
    mix_bits(mix_bits(number.into()))
}

/// Hashes a coloured multiset of vertices.
#[inline]
pub fn hash_multiset(colour: u64, members: impl Iterator<Item = u32>) -> u64 {
    members.map(key).fold(mix_bits(colour), u64::wrapping_add)
}
