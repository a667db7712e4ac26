//! The rows of `A`, restricted to the columns that can move: those neither basic nor fixed.
//!
//! A tableau row is needed only in those columns, and deep in a search tree they are few. A column
//! is *included* as soon as it can move. One that no longer can remains, until the work wasted on
//! such columns exceeds the work of a rebuild.
//!
//! Included columns have consecutive local indices. A row with many of them is stored densely.

use orbitope_base::{DynamicCsrStorage, SparseEntry};

use crate::blocks::{
    BLOCK_SIZE, Block, add_combination, as_values_mut, drain_marks, mark_nonzeros, run_vectorized,
};
use crate::point::MoveDirections;
use crate::program::Program;
use crate::tolerances::NEGLIGIBLE;

/// A row is dense if its density is at least `1 / DENSE_DIVISOR`.
const DENSE_DIVISOR: usize = 6;
/// Above a density of `1 / SCAN_DIVISOR`, scanning all sums is faster than marking.
const SCAN_DIVISOR: usize = 6;
/// The extra capacity for columns is their number divided by `CAPACITY_DIVISOR`.
const CAPACITY_DIVISOR: usize = 4;
/// The additional capacity of each sparse row.
const EXTRA_ROW_CAPACITY: usize = 2;
/// The work of a rebuild for each entry and each row, and the work for a block of a dense row.
const REBUILD_WORK: usize = 8;
const BLOCK_WORK: usize = 2;
const SPARSE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct MovableColumns {
    /// The variable at each local index.
    vars: Vec<u32>,
    is_included: Vec<bool>,
    sparse_rows: DynamicCsrStorage<SparseEntry>,
    /// Where each row starts in `dense_rows`, unless it is sparse.
    dense_starts: Vec<u32>,
    dense_rows: Vec<Block>,
    /// The partial sums and their nonzero pattern. Both are all zero between uses.
    sums: Vec<Block>,
    marks: Vec<u64>,
    dense_terms: Vec<SparseEntry>,
    /// The approximate number of included columns that cannot move.
    immovable_count: usize,
    wasted_work: usize,
    rebuild_work: usize,
    is_valid: bool,
}

impl MovableColumns {
    /// Invalidates the rows after a change to the matrix.
    pub fn invalidate(&mut self) {
        self.is_valid = false;
    }

    /// Includes every column that can move.
    pub fn sync_with_basis(&mut self, program: &Program, all_move_directions: &[MoveDirections]) {
        if !self.is_valid {
            return;
        }
        let (mut movable, mut start) = (0, 0);
        for all_move_directions in
            all_move_directions[..program.column_count()].chunks(u8::MAX as usize / 2 + 1)
        {
            let (count, missing) = run_vectorized(
                #[inline(always)]
                || {
                    let pairs = all_move_directions.iter().zip(&self.is_included[start..]);
                    pairs.fold((0u8, 0u8), |(count, missing), (move_directions, &is_included)| {
                        (
                            count + u8::from(move_directions.any()),
                            missing | u8::from(move_directions.any() & !is_included),
                        )
                    })
                },
            );
            for offset in (0..all_move_directions.len() * usize::from(missing))
                .filter(|&offset| all_move_directions[offset].any())
            {
                self.include_column(program, start + offset);
            }
            (movable, start) = (movable + usize::from(count), start + all_move_directions.len());
        }
        self.immovable_count = self.vars.len().saturating_sub(movable);
    }

    /// Updates the included columns after a pivot.
    pub fn apply_pivot(
        &mut self,
        program: &Program,
        entering: usize,
        leaving: usize,
        all_move_directions: &[MoveDirections],
    ) {
        self.immovable_count += usize::from(entering < program.column_count());
        if leaving < program.column_count()
            && all_move_directions[leaving].any()
            && !self.include_column(program, leaving)
        {
            self.immovable_count = self.immovable_count.saturating_sub(1);
        }
    }

    /// Sums `multipliers` times the rows. Writes the nonzeros, by variable, to the start of
    /// `entries`. Returns their number and the work done.
    pub fn combine_rows(
        &mut self,
        program: &Program,
        all_move_directions: &[MoveDirections],
        multipliers: &[SparseEntry],
        entries: &mut [SparseEntry],
    ) -> (usize, usize) {
        let mut rebuild_work = 0;
        if !self.is_valid || self.wasted_work > self.rebuild_work {
            self.rebuild(program, all_move_directions);
            rebuild_work = self.rebuild_work;
        }
        let mut work = self.accumulate_rows(multipliers);
        let (sums, vars, mut len) = (as_values_mut(&mut self.sums), &self.vars[..], 0);
        drain_marks(&mut self.marks, |local_index| {
            let sum = std::mem::take(&mut sums[local_index]);
            entries[len] = SparseEntry::new(vars[local_index] as usize, sum);
            len += usize::from(sum.abs() > NEGLIGIBLE);
        });
        work += 2 * len;
        self.wasted_work += (work + 4 * len) * self.immovable_count / self.vars.len().max(1);
        (len, work + rebuild_work)
    }

    /// Fills `sums` and `marks`, and returns the work done.
    fn accumulate_rows(&mut self, multipliers: &[SparseEntry]) -> usize {
        let Self { sparse_rows, dense_starts, dense_terms, sums, marks, .. } = self;
        let mut terms = 0;
        dense_terms.clear();
        for row in multipliers {
            terms += sparse_rows[row.index()].len();
            if dense_starts[row.index()] != SPARSE {
                dense_terms.push(SparseEntry::new(dense_starts[row.index()] as usize, row.value));
            }
        }
        let sums = &mut sums[..self.vars.len().div_ceil(BLOCK_SIZE)];
        let is_scanned = !dense_terms.is_empty() || terms * SCAN_DIVISOR > self.vars.len();
        if is_scanned {
            scatter_rows(sparse_rows, multipliers, as_values_mut(sums), |_| {});
            add_combination(sums, dense_terms, &self.dense_rows);
            mark_nonzeros(sums, marks);
        } else {
            scatter_rows(sparse_rows, multipliers, as_values_mut(sums), |local_index| {
                marks[local_index / 64] |= 1 << (local_index % 64)
            });
        }
        let blocks = if is_scanned { (dense_terms.len() + 2) * sums.len() } else { 0 };
        terms + 4 * multipliers.len() + BLOCK_WORK * blocks + marks.len()
    }

    /// Includes the column of `var`. Returns whether it was added.
    fn include_column(&mut self, program: &Program, var: usize) -> bool {
        if !self.is_valid || self.is_included[var] {
            return false;
        }
        let local_index = self.vars.len();
        if local_index == self.sums.len() * BLOCK_SIZE {
            self.invalidate();
            return false;
        }
        self.vars.push(var as u32);
        self.is_included[var] = true;
        for entry in &program.columns[var] {
            match self.dense_starts[entry.index()] {
                SPARSE => {
                    self.sparse_rows.push(entry.index(), SparseEntry::new(local_index, entry.value))
                }
                start => {
                    as_values_mut(&mut self.dense_rows)[start as usize * BLOCK_SIZE + local_index] =
                        entry.value
                }
            }
        }
        true
    }

    fn rebuild(&mut self, program: &Program, all_move_directions: &[MoveDirections]) {
        let movable = || (0..program.column_count()).filter(|&var| all_move_directions[var].any());
        // The starts first serve as the rows' lengths.
        self.dense_starts.clear();
        self.dense_starts.resize(program.row_count(), 0);
        let (mut count, mut entries) = (0, 0);
        for column in movable().map(|var| &program.columns[var]) {
            column.iter().for_each(|entry| self.dense_starts[entry.index()] += 1);
            (count, entries) = (count + 1, entries + column.len());
        }
        let capacity = count + count / CAPACITY_DIVISOR + program.row_count();
        let (stride, mut end) = (capacity.min(program.column_count()).div_ceil(BLOCK_SIZE), 0);
        self.sparse_rows.reset(self.dense_starts.iter_mut().map(|start| {
            let len = std::mem::replace(start, SPARSE) as usize;
            if len * DENSE_DIVISOR <= count {
                return len + len / CAPACITY_DIVISOR + EXTRA_ROW_CAPACITY;
            }
            (*start, end) = (end as u32, end + stride);
            0
        }));
        self.dense_rows.clear();
        self.dense_rows.resize(end, Block::default());
        self.sums.resize(stride, Block::default());
        self.marks.resize((stride * BLOCK_SIZE).div_ceil(64), 0);
        self.is_included.clear();
        self.is_included.resize(program.column_count(), false);
        self.vars.clear();
        (self.is_valid, self.immovable_count, self.wasted_work) = (true, 0, 0);
        movable().for_each(|var| _ = self.include_column(program, var));
        self.rebuild_work = REBUILD_WORK * (entries + program.row_count())
            + 2 * program.column_count()
            + BLOCK_WORK * end;
    }
}

#[inline]
fn scatter_rows(
    rows: &DynamicCsrStorage<SparseEntry>,
    multipliers: &[SparseEntry],
    sums: &mut [f64],
    mut mark: impl FnMut(usize),
) {
    for &row in multipliers {
        for entry in &rows[row.index()] {
            sums[entry.index()] += row.value * entry.value;
            mark(entry.index());
        }
    }
}
