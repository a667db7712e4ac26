//! A sparse sum of many sparse vectors, with a bound on the rounding error of each entry.

use orbitope_base::{Idx, TrackedSum};
use orbitope_model::Term;

#[derive(Clone, Debug, Default)]
pub(crate) struct Accumulator {
    /// An index is in `indices` if and only if its magnitude is not zero.
    sums: Vec<TrackedSum>,
    indices: Vec<u32>,
}

impl Accumulator {
    /// Sets all entries to zero, and resizes to `len` entries.
    pub fn reset(&mut self, len: usize) {
        self.indices.drain(..).for_each(|index| self.sums[index as usize] = TrackedSum::default());
        self.sums.resize(len, TrackedSum::default());
    }

    #[inline]
    pub fn add(&mut self, index: usize, amount: f64) {
        let sum = &mut self.sums[index];
        if sum.magnitude == 0.0 && amount != 0.0 {
            self.indices.push(index as u32);
        }
        sum.add(amount);
    }

    pub fn add_terms(&mut self, terms: &[Term], multiplier: f64) {
        terms.iter().for_each(|term| self.add(term.col.index(), multiplier * term.coefficient));
    }

    /// Every entry that was added to, in order of appearance, even if it has cancelled to zero.
    pub fn sums(&self) -> impl Iterator<Item = (usize, TrackedSum)> + Clone {
        self.indices.iter().map(|&index| (index as usize, self.sums[index as usize]))
    }

    /// The nonzeros, in order of appearance.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.sums().map(|(index, sum)| (index, sum.value)).filter(|&(_, value)| value != 0.0)
    }

    pub fn len(&self) -> usize {
        self.indices.len()
    }
}
