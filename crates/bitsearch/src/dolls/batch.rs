//! Many partial solutions that have decided the same positions, advanced together.
//!
//! All of them have the same decision and the same rows next, so a vector instruction handles eight
//! at once and nothing branches on the data.

use fearless_simd::{Simd, i64x8, mask64x8, prelude::*};

use orbitope_model::PartialAssignments;

use crate::packing::Weight;

const LANES: usize = 8;
/// Each row is tested against `TILE_VECTORS` vectors at a time, which amortises the cost of reading
/// it.
const TILE_VECTORS: usize = 4;
const TILE: usize = LANES * TILE_VECTORS;

/// Part of a row: the positions that fall in one word.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowWord {
    pub word: usize,
    pub bits: i64,
}

/// The choice that every solution of a batch makes at one position.
pub(super) struct Decision<'a, Rows: Iterator<Item = &'a [RowWord]> + Clone> {
    pub position: usize,
    pub weight: Weight,
    /// The rows that end at this position, without it.
    pub rows: Rows,
    /// A solution that weighs less than `min_useful_weight` after the decision is pruned.
    pub min_useful_weight: Weight,
}

/// Stored by column: first the weights of all solutions, then each word of their chosen bits.
#[derive(Default)]
pub(crate) struct Batch {
    /// The next position to decide.
    position: usize,
    /// The word of the first position. Earlier words would be zero and are not stored.
    first_word: usize,
    len: usize,
    /// The distance between columns. It leaves capacity to read and write full tiles past `len`.
    stride: usize,
    cells: Vec<i64>,
}

impl Batch {
    /// The one solution that has decided nothing.
    pub(super) fn undecided() -> Self {
        let mut batch = Self::default();
        batch.reset(0, 0, 1);
        batch.len = 1;
        batch
    }

    /// The one solution that holds `position` and nothing else.
    pub(super) fn from_first_item(position: usize, weight: Weight) -> Self {
        let mut batch = Self::default();
        batch.reset(position + 1, position / 64, 1);
        batch.len = 1;
        batch.cells[0] = weight;
        batch.cells[batch.stride] = 1 << (position % 64);
        batch
    }

    /// The solutions of `prefixes`, in a doll that starts at `first`. Earlier positions are
    /// ignored.
    pub(super) fn from_prefixes(
        prefixes: &PartialAssignments,
        first: usize,
        weights: &[Weight],
    ) -> Self {
        let solutions = prefixes.words.chunks_exact(prefixes.decided_count.div_ceil(64));
        let mut batch = Self::default();
        batch.reset(prefixes.decided_count, first / 64, solutions.len());
        batch.len = solutions.len();
        for (index, words) in solutions.enumerate() {
            for position in first..prefixes.decided_count {
                let bit = (words[position / 64] >> (position % 64) & 1) as i64;
                batch.cells[index] += bit * weights[position];
                batch.cells[(1 + position / 64 - first / 64) * batch.stride + index] |=
                    bit << (position % 64);
            }
        }
        batch
    }

    pub(super) fn prefixes(&self) -> PartialAssignments {
        let word = |index: usize, word: usize| match word.checked_sub(self.first_word) {
            Some(stored) => self.column(1 + stored)[index] as u64,
            None => 0,
        };
        let words = (0..self.len)
            .flat_map(|index| (0..self.position.div_ceil(64)).map(move |at| word(index, at)));
        PartialAssignments { decided_count: self.position, words: words.collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn column_count(&self) -> usize {
        1 + self.position.div_ceil(64) - self.first_word
    }

    fn column(&self, column: usize) -> &[i64] {
        &self.cells[column * self.stride..][..self.stride]
    }

    /// Empties the batch and reserves space for `capacity` solutions.
    fn reset(&mut self, position: usize, first_word: usize, capacity: usize) {
        (self.position, self.first_word, self.len) = (position, first_word, 0);
        self.stride = capacity.next_multiple_of(TILE) + TILE;
        let size = self.stride * self.column_count();
        if self.cells.len() < size {
            self.cells.resize(size, 0);
        }
    }

    /// Moves the later half of the solutions to a new batch.
    pub(super) fn split_off_half(&mut self) -> Self {
        let kept = self.len / 2;
        let mut half = Self::default();
        half.reset(self.position, self.first_word, self.len - kept);
        half.len = self.len - kept;
        for (column, cells) in half.cells.chunks_exact_mut(half.stride).enumerate() {
            cells[..half.len].copy_from_slice(&self.column(column)[kept..self.len]);
        }
        self.len = kept;
        half
    }

    /// The weight of each solution.
    pub(super) fn weights(&self) -> &[Weight] {
        &self.column(0)[..self.len]
    }

    /// The positions that the solution at `index` holds.
    pub(super) fn chosen(&self, index: usize) -> impl Iterator<Item = usize> {
        (64 * self.first_word..self.position)
            .filter(move |&position| self.is_position_chosen(index, position))
    }

    /// Whether the solution at `index` holds `position`.
    pub(super) fn is_position_chosen(&self, index: usize, position: usize) -> bool {
        self.column(1 + position / 64 - self.first_word)[index] >> (position % 64) & 1 == 1
    }

    /// Keeps the solutions whose index satisfies `predicate`.
    pub(super) fn retain(&mut self, predicate: impl Fn(&Self, usize) -> bool) {
        let mut kept = 0;
        for index in 0..self.len {
            let is_kept = predicate(self, index);
            for column in 0..self.column_count() {
                self.cells[column * self.stride + kept] = self.cells[column * self.stride + index];
            }
            kept += usize::from(is_kept);
        }
        self.len = kept;
    }

    /// Fills `next` with the useful ways to extend each solution: with the position, and without.
    #[inline(always)]
    pub(super) fn decide_position<'a, S: Simd>(
        &self,
        simd: S,
        decision: &Decision<'a, impl Iterator<Item = &'a [RowWord]> + Clone>,
        next: &mut Self,
    ) {
        next.reset(self.position + 1, self.first_word, 2 * self.len);
        let (columns, next_columns) = (self.column_count(), next.column_count());
        let min_weight = i64x8::splat(simd, decision.min_useful_weight);
        for tile in (0..self.len).step_by(TILE) {
            let allowed = self.compute_feasibility_mask(simd, tile, decision.rows.clone());
            let present = u64::MAX >> (64 - (self.len - tile).min(TILE));
            let mut with = [mask64x8::splat(simd, false); TILE_VECTORS];
            let mut without = with;
            for (vector, weights) in self.load_tile(simd, 0, tile).into_iter().enumerate() {
                let present = mask64x8::from_bitmask(simd, present >> (LANES * vector));
                with[vector] = present
                    & allowed[vector].simd_lt(0)
                    & (weights + decision.weight).simd_ge(min_weight);
                without[vector] = present & weights.simd_ge(min_weight);
            }

            let start = next.len;
            for column in 0..next_columns {
                let gain = match column {
                    0 => decision.weight,
                    _ if column + 1 == next_columns => 1 << (decision.position % 64),
                    _ => 0,
                };
                let cells = if column < columns {
                    self.load_tile(simd, column, tile)
                } else {
                    [i64x8::splat(simd, 0); TILE_VECTORS]
                };
                let out = &mut next.cells[column * next.stride..][..next.stride];
                let mut end = start;
                for vector in 0..TILE_VECTORS {
                    end += append_lanes(&mut out[end..], cells[vector] + gain, with[vector]);
                    end += append_lanes(&mut out[end..], cells[vector], without[vector]);
                }
                next.len = end;
            }
        }
    }

    /// Returns one lane for each solution of the tile at `start`. It is negative unless the
    /// solution contains all items of one of `rows`.
    #[inline(always)]
    fn compute_feasibility_mask<'a, S: Simd>(
        &self,
        simd: S,
        start: usize,
        rows: impl Iterator<Item = &'a [RowWord]>,
    ) -> [i64x8<S>; TILE_VECTORS] {
        let zero = i64x8::splat(simd, 0);
        // Sign bits, because the compiler keeps an array of masks in slow forms.
        let mut allowed = [i64x8::splat(simd, -1); TILE_VECTORS];
        for row in rows {
            let mut missing = [zero; TILE_VECTORS];
            for &RowWord { word, bits } in row {
                let chosen = self.load_tile(simd, 1 + word - self.first_word, start);
                for vector in 0..TILE_VECTORS {
                    missing[vector] |= !chosen[vector] & bits;
                }
            }
            for vector in 0..TILE_VECTORS {
                allowed[vector] &= missing[vector] | (zero - missing[vector]);
            }
        }
        allowed
    }

    #[inline(always)]
    fn load_tile<S: Simd>(&self, simd: S, column: usize, start: usize) -> [i64x8<S>; TILE_VECTORS] {
        let cells = &self.cells[column * self.stride + start..][..TILE];
        let mut vectors = [i64x8::splat(simd, 0); TILE_VECTORS];
        for (vector, lanes) in vectors.iter_mut().zip(cells.chunks_exact(LANES)) {
            *vector = i64x8::from_slice(simd, lanes);
        }
        vectors
    }
}

/// Writes the lanes that `mask` selects to the front of `out`, and returns their count.
#[inline(always)]
fn append_lanes<S: Simd>(out: &mut [i64], lanes: i64x8<S>, mask: mask64x8<S>) -> usize {
    let out = &mut out[..LANES];
    if S::i64s::LEN >= LANES {
        lanes.compress(mask).store_slice(out);
        return mask.to_bitmask().count_ones() as usize;
    }
    // With narrower registers, two overlapping stores cost far less than joining the halves.
    let ((low, high), (in_low, in_high)) = (lanes.split(), lanes.simd.split_mask64x8(mask));
    let first = in_low.to_bitmask().count_ones() as usize;
    low.compress(in_low).store_slice(&mut out[..LANES / 2]);
    high.compress(in_high).store_slice(&mut out[first..][..LANES / 2]);
    first + in_high.to_bitmask().count_ones() as usize
}
