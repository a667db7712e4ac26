//! Sparse elimination of the nucleus.
//!
//! A pivot in a row of `r` entries and a column of `c` creates at most `(r − 1)·(c − 1)` new ones.
//! Markowitz's rule takes the pivot that minimises this fill, among those large enough to be
//! stable. Only a few of the shortest rows and columns are searched, as Zlatev proposed.
//!
//! Source: Markowitz, "The elimination form of the inverse and its application to linear
//! programming" (1957).

use orbitope_base::{DynamicCsrStorage, SparseEntry};

use super::eliminate::{Factors, StopPoller, reset_vector};
use crate::factor::PivotThresholds;
use crate::tolerances::NEGLIGIBLE;

/// The number of rows and columns that are searched once there is a candidate.
const SEARCH_LIMIT: usize = 4;
/// The density of the remaining matrix at which dense elimination starts.
const DENSE_THRESHOLD: f64 = 0.3;
/// The extra capacity for fill in each row and column.
const EXTRA_CAPACITY: usize = 4;
/// The work of updating a column, and of each of its entries.
const COLUMN_WORK: usize = 40;
const ENTRY_WORK: usize = 3;
const NONE: u32 = u32::MAX;

/// Rows or columns in doubly linked lists, one list for each number of entries.
#[derive(Clone, Debug, Default)]
struct CountBuckets {
    first: Vec<u32>,
    next: Vec<u32>,
    previous: Vec<u32>,
    /// The number of items with entries. The other items are in no list.
    item_count: usize,
}

impl CountBuckets {
    fn reset(&mut self, items: usize, max_count: usize) {
        reset_vector(&mut self.first, max_count + 1, NONE);
        self.next.resize(items, NONE);
        self.previous.resize(items, NONE);
        self.item_count = 0;
    }

    #[inline]
    fn insert(&mut self, item: usize, count: usize) {
        if count > 0 {
            let next = std::mem::replace(&mut self.first[count], item as u32);
            (self.previous[item], self.next[item]) = (NONE, next);
            if next != NONE {
                self.previous[next as usize] = item as u32;
            }
            self.item_count += 1;
        }
    }

    #[inline]
    fn remove(&mut self, item: usize, count: usize) {
        let (previous, next) = (self.previous[item], self.next[item]);
        match previous {
            NONE => self.first[count] = next,
            _ => self.next[previous as usize] = next,
        }
        if next != NONE {
            self.previous[next as usize] = previous;
        }
        self.item_count -= 1;
    }

    fn with_count(&self, count: usize) -> impl Iterator<Item = usize> {
        let link = |item: u32| (item != NONE).then_some(item as usize);
        let first = self.first.get(count).copied().and_then(link);
        std::iter::successors(first, move |&item| link(self.next[item]))
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    column: usize,
    pivot: SparseEntry,
    fill: usize,
}

/// The part of the matrix that is still to be eliminated. Its columns are numbered as loaded.
#[derive(Clone, Debug, Default)]
pub(super) struct Nucleus {
    /// The basis position of each column.
    pub positions: Vec<usize>,
    /// The entries in rows without a pivot.
    pub columns: DynamicCsrStorage<SparseEntry>,
    /// The entries in rows with one, by slot: the column of `U` so far.
    pub above: DynamicCsrStorage<SparseEntry>,
    /// For each row, the columns with an entry in it.
    pub rows: DynamicCsrStorage<u32>,
    /// The maximum absolute value in each column.
    max_magnitude: Vec<f64>,
    columns_by_count: CountBuckets,
    rows_by_count: CountBuckets,
    entry_count: usize,
    /// The pivot column without the pivot, packed and by row.
    below: Vec<SparseEntry>,
    multipliers: Vec<f64>,
    /// For each row, the last update of a column with an entry in it.
    last_update: Vec<usize>,
    update_count: usize,
    work: usize,
}

impl Nucleus {
    /// Takes the number of entries in each row, and each column's position and two parts.
    pub fn load_columns(
        &mut self,
        row_counts: &[u32],
        columns: impl Iterator<
            Item = (usize, impl Iterator<Item = SparseEntry>, impl Iterator<Item = SparseEntry>),
        >,
    ) {
        self.positions.clear();
        self.columns.clear();
        self.above.clear();
        self.max_magnitude.clear();
        let capacity = |&count: &u32| if count > 0 { count as usize + EXTRA_CAPACITY } else { 0 };
        self.rows.reset(row_counts.iter().map(capacity));
        self.entry_count = 0;
        for (column, (position, above, active)) in columns.enumerate() {
            self.positions.push(position);
            push_with_capacity(&mut self.above, above);
            push_with_capacity(&mut self.columns, active);
            let entries = &self.columns[column];
            entries.iter().for_each(|entry| self.rows.push(entry.index(), column as u32));
            self.max_magnitude.push(compute_max_magnitude(entries));
            self.entry_count += entries.len();
        }
        let (row_count, column_count) = (self.rows.len(), self.columns.len());
        self.columns_by_count.reset(column_count, row_count);
        self.rows_by_count.reset(row_count, column_count);
        (0..column_count)
            .for_each(|column| self.columns_by_count.insert(column, self.columns[column].len()));
        (0..row_count).for_each(|row| self.rows_by_count.insert(row, self.rows[row].len()));
        self.multipliers.resize(row_count, 0.0);
        self.last_update.resize(row_count, 0);
        self.work = COLUMN_WORK * column_count + ENTRY_WORK * self.entry_count;
    }

    /// Pivots until what remains is dense or holds no acceptable pivot. Returns the work done.
    pub fn eliminate_sparse(
        &mut self,
        thresholds: PivotThresholds,
        factors: &mut Factors,
        stop_poller: &mut StopPoller,
    ) -> usize {
        while !self.is_dense()
            && stop_poller.should_continue(self.work)
            && let Some(Candidate { column, pivot, .. }) = self.find_pivot(thresholds)
        {
            if self.max_magnitude[column] > thresholds.absolute {
                self.apply_pivot(column, pivot, factors);
            } else {
                self.discard_column(column);
            }
        }
        self.work
    }

    fn is_dense(&self) -> bool {
        let area = self.rows_by_count.item_count * self.columns_by_count.item_count;
        self.entry_count as f64 >= DENSE_THRESHOLD * area as f64
    }

    fn find_pivot(&self, thresholds: PivotThresholds) -> Option<Candidate> {
        let mut best: Option<Candidate> = None;
        let mut searched = 0;
        let update_best =
            |best: &mut Option<Candidate>, column: usize, pivot: SparseEntry, fill: usize| {
                let improves = best.is_none_or(|best| {
                    fill < best.fill
                        || (fill == best.fill && pivot.value.abs() > best.pivot.value.abs())
                });
                if improves && pivot.value.abs() >= thresholds.relative * self.max_magnitude[column]
                {
                    *best = Some(Candidate { column, pivot, fill });
                }
            };
        for count in 1..=self.rows.len().max(self.columns.len()) {
            let mut should_stop = |best: &Option<Candidate>| {
                searched += 1;
                best.is_some_and(|best| searched >= SEARCH_LIMIT || best.fill <= (count - 1).pow(2))
            };
            for column in self.columns_by_count.with_count(count) {
                for &entry in &self.columns[column] {
                    let fill = (count - 1) * (self.rows[entry.index()].len() - 1);
                    update_best(&mut best, column, entry, fill);
                }
                if should_stop(&best) {
                    return best;
                }
            }
            for row in self.rows_by_count.with_count(count) {
                for &column in &self.rows[row] {
                    let entries = &self.columns[column as usize];
                    let fill = (count - 1) * (entries.len() - 1);
                    if best.is_none_or(|best| fill < best.fill) {
                        update_best(
                            &mut best,
                            column as usize,
                            entries[find_offset(entries, row)],
                            fill,
                        );
                    }
                }
                if should_stop(&best) {
                    return best;
                }
            }
        }
        best
    }

    fn apply_pivot(&mut self, column: usize, pivot: SparseEntry, factors: &mut Factors) {
        let (row, slot) = (pivot.index(), factors.next_slot());
        self.detach_column(column);
        self.below.retain(|entry| entry.index() != row);
        let above = self.above[column].iter().copied();
        factors.push(pivot, self.positions[column], above, self.below.iter().copied());

        for entry in &self.below {
            self.multipliers[entry.index()] = entry.value / pivot.value;
        }
        for offset in 0..self.rows[row].len() {
            self.update_column(self.rows[row][offset] as usize, row, slot);
        }
        self.rows.truncate(row, 0);
        for entry in &self.below {
            self.multipliers[entry.index()] = 0.0;
        }
        self.reinsert_rows();
    }

    /// Removes a linearly dependent column.
    fn discard_column(&mut self, column: usize) {
        self.detach_column(column);
        self.reinsert_rows();
    }

    /// Moves a column to `below`, and takes its rows out of their lists while their counts change.
    fn detach_column(&mut self, column: usize) {
        self.below.clear();
        self.below.extend_from_slice(&self.columns[column]);
        self.columns.truncate(column, 0);
        self.columns_by_count.remove(column, self.below.len());
        self.entry_count -= self.below.len();
        for entry in &self.below {
            self.rows_by_count.remove(entry.index(), self.rows[entry.index()].len());
            remove_from_row(&mut self.rows, entry.index(), column);
        }
    }

    fn reinsert_rows(&mut self) {
        for entry in &self.below {
            self.rows_by_count.insert(entry.index(), self.rows[entry.index()].len());
        }
    }

    /// Subtracts the multiple of the pivot column that clears this column's entry in `pivot_row`.
    fn update_column(&mut self, column: usize, pivot_row: usize, slot: usize) {
        let old_count = self.columns[column].len();
        self.columns_by_count.remove(column, old_count);
        let offset = find_offset(&self.columns[column], pivot_row);
        let multiple = self.columns.swap_remove(column, offset).value;
        self.above.push(column, SparseEntry::new(slot, multiple));

        self.update_count += 1;
        let (mut max_magnitude, mut kept) = (0.0, 0);
        let entries = &mut self.columns[column];
        for offset in 0..entries.len() {
            let row = entries[offset].index();
            let multiplier = self.multipliers[row];
            let value = entries[offset].value - multiple * multiplier;
            self.last_update[row] = self.update_count;
            if value.abs() <= NEGLIGIBLE && multiplier != 0.0 {
                remove_from_row(&mut self.rows, row, column);
            } else {
                entries[kept] = SparseEntry::new(row, value);
                kept += 1;
                max_magnitude =
                    if value.abs() > max_magnitude { value.abs() } else { max_magnitude };
            }
        }
        self.columns.truncate(column, kept);
        for row in self.below.iter().map(|entry| entry.index()) {
            if self.last_update[row] != self.update_count {
                let value = -multiple * self.multipliers[row];
                self.columns.push(column, SparseEntry::new(row, value));
                self.rows.push(row, column as u32);
                max_magnitude = value.abs().max(max_magnitude);
            }
        }
        let count = self.columns[column].len();
        self.max_magnitude[column] = max_magnitude;
        self.columns_by_count.insert(column, count);
        self.entry_count = self.entry_count + count - old_count;
        self.work += COLUMN_WORK + ENTRY_WORK * (old_count + self.below.len());
    }
}

fn push_with_capacity(
    pool: &mut DynamicCsrStorage<SparseEntry>,
    entries: impl Iterator<Item = SparseEntry>,
) {
    let list = pool.len();
    pool.push_list(entries.chain([SparseEntry::default(); EXTRA_CAPACITY]));
    pool.truncate(list, pool[list].len() - EXTRA_CAPACITY);
}

fn find_offset(column: &[SparseEntry], row: usize) -> usize {
    column
        .iter()
        .position(|entry| entry.index() == row)
        .expect("the row and column patterns are consistent")
}

fn remove_from_row(rows: &mut DynamicCsrStorage<u32>, row: usize, column: usize) {
    let offset = rows[row].iter().position(|&other| other as usize == column);
    rows.swap_remove(row, offset.expect("the row and column patterns are consistent"));
}

fn compute_max_magnitude(entries: &[SparseEntry]) -> f64 {
    entries.iter().fold(0.0, |max_magnitude, entry| entry.value.abs().max(max_magnitude))
}
