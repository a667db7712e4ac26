//! The explicit inverse of a small basis.
//!
//! On a few hundred rows, a sparse solve spends its time on indices and mispredicted branches. With
//! an explicit `B⁻¹`, a solve is a sum of some of its columns and an update is of rank one, both in
//! dense vector arithmetic, and updates do not slow later solves.
//!
//! If the basis has a column whose only entry is in some row, that row's column of `B⁻¹` has only
//! one entry too. Those are not stored, so slack rows have a negligible cost.
//!
//! The inverse is built by Gauss-Jordan elimination with partial pivoting: the columns enter a unit
//! basis one by one. Its rows are called *slots*, and are in the order that results from the
//! elimination.

use orbitope_base::{DynamicCsrStorage, SparseEntry};

use crate::blocks::{
    BLOCK_SIZE, Block, add_combination, add_to_each, as_values, as_values_mut, dot, drain_marks,
    mark_nonzeros,
};
use crate::factor::{MAX_LANES, RankDeficiency};
use crate::tolerances::NEGLIGIBLE;

const NONE: u32 = u32::MAX;
/// The work for each block and for each vector.
const BLOCK_WORK: usize = 2;
const VECTOR_WORK: usize = 3;

/// A column of `B⁻¹`.
#[derive(Clone, Copy, Debug)]
enum Column {
    /// Its only entry, indexed by slot.
    Single(SparseEntry),
    /// The offset of the column in `store`.
    Stored(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inverse {
    /// The columns, by row.
    columns: Vec<Column>,
    /// The stored columns, concatenated, and the row of each.
    store: Vec<Block>,
    stored_rows: Vec<u32>,
    /// For each slot, the row whose single entry is there, if any.
    single_rows: Vec<u32>,
    positions: Vec<u32>,
    slots: Vec<u32>,
    /// The number of blocks in a column.
    stride: usize,
    /// The results of the last forward solve, concatenated.
    lanes: Vec<Block>,
    /// The multiples of stored columns that are still to be added to each lane.
    terms: [Vec<SparseEntry>; MAX_LANES],
    marks: Vec<u64>,
    update_count: usize,
    work: u64,
}

impl Inverse {
    /// Inverts the matrix of the columns `basic`, with all pivots above `min_pivot`.
    pub fn build(
        &mut self,
        columns: &DynamicCsrStorage<SparseEntry>,
        basic: &[usize],
        min_pivot: f64,
    ) -> Result<(), RankDeficiency> {
        self.reset_to_identity(basic.len());
        let mut order = Vec::new();
        for (position, &var) in basic.iter().enumerate() {
            match columns[var] {
                [singleton]
                    if self.positions[singleton.index()] == NONE
                        && singleton.value.abs() > min_pivot =>
                {
                    self.make_single(singleton, singleton.index());
                    self.assign_slot(singleton.index(), position);
                }
                _ => order.push(position),
            }
        }
        // Short columns first keep the inverse sparse for longest.
        order.sort_unstable_by_key(|&position| (columns[basic[position]].len(), position));
        order.retain(|&position| {
            !self.pivot_in_column(&columns[basic[position]], position, min_pivot)
        });
        self.update_count = 0;
        order.sort_unstable();
        if order.is_empty() {
            return Ok(());
        }
        let uncovered_rows =
            (0..basic.len()).filter(|&slot| self.positions[slot] == NONE).collect();
        Err(RankDeficiency { dependent_positions: order, uncovered_rows })
    }

    /// Begins a forward solve of `count` right-hand sides.
    pub fn clear_lanes(&mut self, count: usize) {
        self.lanes[..count * self.stride].fill(Block::default());
    }

    /// Adds `multiple` times `entries`, which are indexed by row, to one right-hand side.
    #[inline]
    pub fn add(&mut self, lane: usize, entries: &[SparseEntry], multiple: f64) {
        let result = as_values_mut(&mut self.lanes[lane * self.stride..]);
        for entry in entries {
            let value = multiple * entry.value;
            match self.columns[entry.index()] {
                Column::Single(singleton) => result[singleton.index()] += value * singleton.value,
                Column::Stored(start) => {
                    self.terms[lane].push(SparseEntry::new(start as usize, value))
                }
            }
        }
        self.work += entries.len() as u64;
    }

    /// Finishes the solve, and calls `emit` for each position where some lane is nonzero.
    #[inline]
    pub fn solve<const LANES: usize>(&mut self, mut emit: impl FnMut(usize, [f64; LANES])) {
        (0..LANES).for_each(|lane| self.finish_lane(lane));
        let (lanes, len) = (as_values(&self.lanes), self.stride * BLOCK_SIZE);
        drain_marks(&mut self.marks, |slot| {
            emit(
                self.positions[slot] as usize,
                std::array::from_fn(|lane| lanes[lane * len + slot]),
            );
        });
    }

    /// Solves `yᵀ·B = rhsᵀ`, where `rhs` is indexed by position and the result by row.
    pub fn solve_row(&mut self, rhs: &[SparseEntry], result: &mut Vec<SparseEntry>) {
        if let [singleton] = *rhs {
            return self.read_row(self.slots[singleton.index()] as usize, singleton.value, result);
        }
        // The last lane is free for this, since an update needs only the first.
        let dense = as_values_mut(&mut self.lanes[(MAX_LANES - 1) * self.stride..]);
        dense.fill(0.0);
        rhs.iter().for_each(|entry| dense[self.slots[entry.index()] as usize] = entry.value);
        let products = self.columns.iter().enumerate().map(|(row, column)| {
            let value = match *column {
                Column::Single(singleton) => dense[singleton.index()] * singleton.value,
                Column::Stored(start) => {
                    dot(dense, as_values(&self.store[start as usize..][..self.stride]))
                }
            };
            SparseEntry::new(row, value)
        });
        result.clear();
        result.extend(products.filter(|entry| entry.value.abs() > NEGLIGIBLE));
        self.work += (2 * BLOCK_WORK * self.store.len() + VECTOR_WORK * self.columns.len()) as u64;
    }

    /// Puts `column` at `position`. It must have been the first lane of the last forward solve.
    pub fn update(&mut self, position: usize, column: &[SparseEntry]) {
        self.pivot_on_slot(self.slots[position] as usize, column);
        self.update_count += 1;
    }

    /// Restores the state of `copy`, except for the work counter.
    pub fn restore(&mut self, copy: &Self) {
        (self.stride, self.update_count) = (copy.stride, copy.update_count);
        self.columns.clone_from(&copy.columns);
        self.store.clone_from(&copy.store);
        self.stored_rows.clone_from(&copy.stored_rows);
        self.single_rows.clone_from(&copy.single_rows);
        self.positions.clone_from(&copy.positions);
        self.slots.clone_from(&copy.slots);
        self.lanes.resize(copy.lanes.len(), Block::default());
        self.marks.clone_from(&copy.marks);
        self.work += (BLOCK_WORK * self.store.len()) as u64;
    }

    /// The number of stored columns.
    pub fn stored_count(&self) -> usize {
        self.stored_rows.len()
    }

    pub fn update_count(&self) -> usize {
        self.update_count
    }

    /// The number of stored values.
    pub fn stored_value_count(&self) -> usize {
        self.store.len() * BLOCK_SIZE
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    fn reset_to_identity(&mut self, size: usize) {
        self.stride = size.div_ceil(BLOCK_SIZE);
        self.columns.clear();
        self.columns.extend((0..size).map(|row| Column::Single(SparseEntry::new(row, 1.0))));
        self.single_rows.clear();
        self.single_rows.extend(0..size as u32);
        self.positions.clear();
        self.positions.resize(size, NONE);
        self.slots.resize(size, NONE);
        self.store.clear();
        self.stored_rows.clear();
        self.lanes.resize(MAX_LANES * self.stride, Block::default());
        self.marks.resize(size.div_ceil(64), 0);
        self.work += (VECTOR_WORK * size) as u64;
    }

    /// Pivots `column` into the free slot with the largest pivot. Returns `false` if there is none.
    fn pivot_in_column(&mut self, column: &[SparseEntry], position: usize, min_pivot: f64) -> bool {
        self.clear_lanes(1);
        self.add(0, column, 1.0);
        self.finish_lane(0);
        let (values, mut best, mut max_pivot) = (as_values(&self.lanes), None, min_pivot);
        drain_marks(&mut self.marks, |slot| {
            if (self.positions[slot] == NONE) & (values[slot].abs() > max_pivot) {
                (best, max_pivot) = (Some(slot), values[slot].abs());
            }
        });
        let Some(slot) = best else { return false };
        self.pivot_on_slot(slot, column);
        self.assign_slot(slot, position);
        true
    }

    fn assign_slot(&mut self, slot: usize, position: usize) {
        (self.positions[slot], self.slots[position]) = (position as u32, slot as u32);
    }

    fn finish_lane(&mut self, lane: usize) {
        let result = &mut self.lanes[lane * self.stride..][..self.stride];
        add_combination(result, &self.terms[lane], &self.store);
        mark_nonzeros(result, &mut self.marks);
        self.work += (BLOCK_WORK * self.stride * (self.terms[lane].len() + BLOCK_SIZE / 2)) as u64;
        self.terms[lane].clear();
    }

    fn read_row(&mut self, slot: usize, multiple: f64, result: &mut Vec<SparseEntry>) {
        gather_row(&self.store, self.stride, slot, result, |index, value| {
            SparseEntry::new(self.stored_rows[index] as usize, multiple * value)
        });
        let row = self.single_rows[slot] as usize;
        if let Some(Column::Single(singleton)) = self.columns.get(row) {
            result.push(SparseEntry::new(row, multiple * singleton.value));
        }
        self.work += self.stored_rows.len() as u64;
    }

    /// Subtracts from each row of `B⁻¹` the multiple of the one at `slot` that clears the first
    /// lane.
    fn pivot_on_slot(&mut self, slot: usize, column: &[SparseEntry]) {
        self.store_single(slot);
        let Self { store, lanes, terms: [terms, ..], stride, .. } = self;
        let inverse = std::mem::take(&mut as_values_mut(lanes)[slot]).recip();
        gather_row(store, *stride, slot, terms, |index, value| {
            SparseEntry::new(index * *stride, -value * inverse)
        });
        add_to_each(store, terms, &lanes[..*stride]);
        // Negligible entries of the row are cleared, since a small pivot would magnify them.
        store.chunks_exact_mut(*stride).for_each(|column| as_values_mut(column)[slot] = 0.0);
        terms
            .iter()
            .for_each(|term| as_values_mut(store)[term.index() * BLOCK_SIZE + slot] = -term.value);
        self.work += (terms.len() * (BLOCK_WORK * *stride + VECTOR_WORK)
            + 2 * self.stored_rows.len()) as u64;
        terms.clear();
        if let [singleton] = *column {
            self.make_single(singleton, slot);
        }
    }

    /// Stores the column whose single entry is at `slot`, if there is one.
    fn store_single(&mut self, slot: usize) {
        let row = std::mem::replace(&mut self.single_rows[slot], NONE);
        if let Some(&Column::Single(singleton)) = self.columns.get(row as usize) {
            let start = self.store.len();
            self.store.resize(start + self.stride, Block::default());
            as_values_mut(&mut self.store[start..])[slot] = singleton.value;
            self.stored_rows.push(row);
            self.columns[row as usize] = Column::Stored(start as u32);
        }
    }

    /// Records that the basic column at `slot` is a singleton with the entry `singleton`.
    fn make_single(&mut self, singleton: SparseEntry, slot: usize) {
        if let Column::Stored(start) = self.columns[singleton.index()] {
            let (index, last) = (start as usize / self.stride, self.store.len() - self.stride);
            self.store.copy_within(last.., start as usize);
            self.store.truncate(last);
            self.stored_rows.swap_remove(index);
            if let Some(&moved) = self.stored_rows.get(index) {
                self.columns[moved as usize] = Column::Stored(start);
            }
        }
        self.columns[singleton.index()] =
            Column::Single(SparseEntry::new(slot, singleton.value.recip()));
        self.single_rows[slot] = singleton.index() as u32;
    }
}

/// Fills `result` with `entry(index, value)` for each stored column that is nonzero at `slot`.
#[inline]
fn gather_row(
    store: &[Block],
    stride: usize,
    slot: usize,
    result: &mut Vec<SparseEntry>,
    entry: impl Fn(usize, f64) -> SparseEntry,
) {
    result.resize(store.len() / stride, SparseEntry::default());
    let mut len = 0;
    for (index, column) in store.chunks_exact(stride).enumerate() {
        let value = as_values(column)[slot];
        result[len] = entry(index, value);
        len += usize::from(value.abs() > NEGLIGIBLE);
    }
    result.truncate(len);
}
