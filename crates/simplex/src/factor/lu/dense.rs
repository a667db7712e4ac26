//! Dense elimination with partial pivoting, for the end of the nucleus.
//!
//! The elimination is left-looking: a column is updated only when it is pivoted on. Columns are
//! processed in order of increasing length, and those that remain at full rank cost no work.

use orbitope_base::SparseEntry;

use super::eliminate::{Factors, StopPoller, reset_vector};
use super::markowitz::Nucleus;
use crate::blocks::run_vectorized;
use crate::tolerances::NEGLIGIBLE;

/// The number of dense multiplications in one work unit.
const MULTIPLICATIONS_PER_UNIT: usize = 4;

/// Storage that is kept from one factorisation to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct DenseElimination {
    /// The rows in their present order: first those with a pivot.
    rows: Vec<usize>,
    index_of_row: Vec<usize>,
    order: Vec<usize>,
    /// The finished columns of `L`, concatenated.
    multipliers: Vec<f64>,
    column: Vec<f64>,
}

impl DenseElimination {
    /// Eliminates the rest of `nucleus`, and returns `work` plus the work of doing so.
    pub fn eliminate_dense(
        &mut self,
        nucleus: &Nucleus,
        min_pivot: f64,
        factors: &mut Factors,
        stop_poller: &mut StopPoller,
        work: usize,
    ) -> usize {
        self.rows.clear();
        self.rows.extend((0..nucleus.rows.len()).filter(|&row| !nucleus.rows[row].is_empty()));
        self.index_of_row.resize(nucleus.rows.len(), 0);
        self.rows.iter().enumerate().for_each(|(index, &row)| self.index_of_row[row] = index);
        self.order.clear();
        self.order.extend((0..nucleus.columns.len()).filter(|&c| !nucleus.columns[c].is_empty()));
        self.order.sort_unstable_by_key(|&column| (nucleus.columns[column].len(), column));
        self.multipliers.clear();

        let (row_count, first_slot) = (self.rows.len(), factors.next_slot());
        let (mut rank, mut multiplications) = (0, 0);
        for order_index in 0..self.order.len() {
            if rank == row_count
                || !stop_poller.should_continue(work + multiplications / MULTIPLICATIONS_PER_UNIT)
            {
                break;
            }
            let column = self.order[order_index];
            multiplications += self.apply_pivots_to_column(&nucleus.columns[column], rank);
            let magnitude = |index: &usize| self.column[*index].abs().to_bits();
            let best = (rank..row_count).max_by_key(magnitude).unwrap_or(rank);
            if self.column[best].abs() <= min_pivot {
                continue;
            }
            self.swap_rows(rank, best);
            let pivot = SparseEntry::new(self.rows[rank], self.column[rank]);
            let is_nonzero = |entry: &SparseEntry| entry.value.abs() > NEGLIGIBLE;
            let above =
                (0..rank).map(|index| SparseEntry::new(first_slot + index, self.column[index]));
            let above = nucleus.above[column].iter().copied().chain(above.filter(is_nonzero));
            let below = (rank + 1..row_count)
                .map(|index| SparseEntry::new(self.rows[index], self.column[index]));
            factors.push(pivot, nucleus.positions[column], above, below.filter(is_nonzero));
            let inverse = pivot.value.recip();
            self.multipliers.extend(self.column.iter().map(|value| value * inverse));
            rank += 1;
        }
        work + multiplications / MULTIPLICATIONS_PER_UNIT + row_count * rank
    }

    /// Unpacks a column and applies the first `rank` pivots. Returns the number of multiplications.
    fn apply_pivots_to_column(&mut self, entries: &[SparseEntry], rank: usize) -> usize {
        let row_count = self.rows.len();
        reset_vector(&mut self.column, row_count, 0.0);
        entries
            .iter()
            .for_each(|entry| self.column[self.index_of_row[entry.index()]] = entry.value);
        let mut multiplications = row_count;
        run_vectorized(
            #[inline(always)]
            || {
                for (index, multipliers) in
                    self.multipliers.chunks_exact(row_count).enumerate().take(rank)
                {
                    let multiple = self.column[index];
                    if multiple.abs() > NEGLIGIBLE {
                        let pairs =
                            self.column[index + 1..].iter_mut().zip(&multipliers[index + 1..]);
                        pairs.for_each(|(value, multiplier)| *value -= multiple * multiplier);
                        multiplications += row_count - index;
                    }
                }
            },
        );
        multiplications
    }

    fn swap_rows(&mut self, first: usize, second: usize) {
        self.rows.swap(first, second);
        self.index_of_row[self.rows[first]] = first;
        self.index_of_row[self.rows[second]] = second;
        self.column.swap(first, second);
        let finished = self.multipliers.chunks_exact_mut(self.rows.len());
        finished.for_each(|column| column.swap(first, second));
    }
}
