//! Dense vectors, and loops over them that use the widest instructions that the processor has.
//!
//! No loop fuses or reorders its arithmetic, so every processor gives the same results.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use orbitope_base::SparseEntry;

use crate::tolerances::NEGLIGIBLE;

/// The number of values in a block, which fills two of the widest registers.
pub(crate) const BLOCK_SIZE: usize = 16;
const BLOCKS_PER_WORD: usize = 64 / BLOCK_SIZE;

/// A segment of a dense vector. It is aligned, since a load across two cache lines costs double.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Block([f64; BLOCK_SIZE]);

#[expect(unsafe_code, reason = "deriving these would make every user of bytemuck wait for a macro")]
mod pod_impls {
    // SAFETY: a block is an array of numbers, for which all zeros is valid.
    unsafe impl bytemuck::Zeroable for super::Block {}
    // SAFETY: any bits are valid numbers, and they fill a multiple of the alignment, so there is no
    // padding.
    unsafe impl bytemuck::Pod for super::Block {}
}

#[inline]
pub(crate) fn as_values(blocks: &[Block]) -> &[f64] {
    bytemuck::cast_slice(blocks)
}

#[inline]
pub(crate) fn as_values_mut(blocks: &mut [Block]) -> &mut [f64] {
    bytemuck::cast_slice_mut(blocks)
}

/// Runs `kernel` compiled for this processor. This applies only to code that is inlined into it.
#[inline(always)]
pub(crate) fn run_vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _ => kernel())
}

/// Adds a linear combination of vectors to `sum`. Each of `terms` holds the offset of a vector in
/// `store`, and its multiplier.
pub(crate) fn add_combination(sum: &mut [Block], terms: &[SparseEntry], store: &[Block]) {
    dispatch!(Level::new(), simd => {
        for (offset, block) in sum.iter_mut().enumerate() {
            let mut total = load_block(simd, block);
            for term in terms {
                let halves = load_block(simd, &store[term.index() + offset]);
                total = [total[0] + halves[0] * term.value, total[1] + halves[1] * term.value];
            }
            *block = pack_block(total);
        }
    });
}

/// Adds to each of some vectors in `store` a multiple of `vector`. Terms are as for
/// [`add_combination`].
pub(crate) fn add_to_each(store: &mut [Block], terms: &[SparseEntry], vector: &[Block]) {
    dispatch!(Level::new(), simd => {
        for term in terms {
            for (block, added) in store[term.index()..].iter_mut().zip(vector) {
                let (old, added) = (load_block(simd, block), load_block(simd, added));
                *block = pack_block([old[0] + added[0] * term.value, old[1] + added[1] * term.value]);
            }
        }
    });
}

/// Sets the negligible values to zero, and sets a bit of `marks` for each of the others.
pub(crate) fn mark_nonzeros(vector: &mut [Block], marks: &mut [u64]) {
    dispatch!(Level::new(), simd => {
        let zero = f64x8::splat(simd, 0.0);
        for (blocks, word) in vector.chunks_mut(BLOCKS_PER_WORD).zip(marks) {
            for (offset, block) in blocks.iter_mut().enumerate() {
                let [low, high] = load_block(simd, block);
                let kept = [low.abs().simd_gt(NEGLIGIBLE), high.abs().simd_gt(NEGLIGIBLE)];
                *word |= (kept[0].to_bitmask() | kept[1].to_bitmask() << (BLOCK_SIZE / 2)) << (offset * BLOCK_SIZE);
                *block = pack_block([kept[0].select(low, zero), kept[1].select(high, zero)]);
            }
        }
    });
}

/// Visits the indices of the set bits in order, and clears them.
#[inline]
pub(crate) fn drain_marks(marks: &mut [u64], mut visit: impl FnMut(usize)) {
    for (word, bits) in marks.iter_mut().enumerate() {
        let mut bits = std::mem::take(bits);
        while bits != 0 {
            visit(word * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

pub(crate) fn dot(first: &[f64], second: &[f64]) -> f64 {
    let ((first, first_rest), (second, second_rest)) =
        (first.as_chunks::<8>(), second.as_chunks::<8>());
    let rest: f64 = first_rest.iter().zip(second_rest).map(|(first, second)| first * second).sum();
    let sums = dispatch!(Level::new(), simd => {
        let mut sums = f64x8::splat(simd, 0.0);
        for (first, second) in first.iter().zip(second) {
            sums += f64x8::load_array_ref(simd, first) * f64x8::load_array_ref(simd, second);
        }
        sums.to_array()
    });
    rest + sums.iter().sum::<f64>()
}

#[inline(always)]
fn load_block<S: Simd>(simd: S, block: &Block) -> [f64x8<S>; 2] {
    let (low, high) = block.0.split_at(BLOCK_SIZE / 2);
    [f64x8::from_slice(simd, low), f64x8::from_slice(simd, high)]
}

#[inline(always)]
fn pack_block<S: Simd>([low, high]: [f64x8<S>; 2]) -> Block {
    bytemuck::cast([low.to_array(), high.to_array()])
}
