//! Gaussian elimination in three stages, each for a denser matrix than the last.
//!
//! 1. Rows and columns with a single entry are pivoted on directly. They cause no fill, and
//!    are most of a typical basis.
//! 2. What remains, the *nucleus*, goes to [Markowitz's rule](super::markowitz).
//! 3. Once that has filled in, [dense elimination](super::dense) finishes.

use orbitope_base::{DynamicCsrStorage, SparseEntry, Stop};

use super::dense::DenseElimination;
use super::markowitz::Nucleus;
use crate::factor::{PivotThresholds, RankDeficiency};

/// The slot of a row that has no pivot yet.
const UNPIVOTED: u32 = u32::MAX;
/// The work for each row and each entry of the finished factors.
const ROW_WORK: usize = 30;
const ENTRY_WORK: usize = 10;

/// The work between two checks of the stop. It is large, since aborting loses the basis.
const STOP_POLL_WORK: usize = 100_000_000;

/// Polls the stop during an elimination.
pub(super) struct StopPoller<'a> {
    stop: Option<&'a Stop>,
    next_poll_work: usize,
    is_aborted: bool,
}

impl<'a> StopPoller<'a> {
    pub fn new(stop: Option<&'a Stop>) -> Self {
        Self { stop, next_poll_work: STOP_POLL_WORK, is_aborted: false }
    }

    /// Whether the elimination should continue after `work` units.
    pub fn should_continue(&mut self, work: usize) -> bool {
        if work >= self.next_poll_work {
            self.next_poll_work = work + STOP_POLL_WORK;
            self.is_aborted |= self.stop.is_some_and(|stop| stop.check().is_err());
        }
        !self.is_aborted
    }
}

/// The pivots, by slot.
#[derive(Clone, Debug, Default)]
pub(super) struct Pivots {
    pub rows: Vec<u32>,
    pub positions: Vec<u32>,
    pub inverses: Vec<f64>,
    pub slot_of_row: Vec<u32>,
}

impl Pivots {
    pub fn reset(&mut self, size: usize) {
        self.rows.clear();
        self.positions.clear();
        self.inverses.clear();
        reset_vector(&mut self.slot_of_row, size, UNPIVOTED);
    }

    pub fn check_full_rank(&self, columns: usize) -> Result<(), RankDeficiency> {
        let size = self.slot_of_row.len();
        if self.rows.len() == size && columns == size {
            return Ok(());
        }
        let mut used = vec![false; columns];
        self.positions.iter().for_each(|&position| used[position as usize] = true);
        Err(RankDeficiency {
            dependent_positions: (0..columns).filter(|&position| !used[position]).collect(),
            uncovered_rows: (0..size).filter(|&row| self.slot_of_row[row] == UNPIVOTED).collect(),
        })
    }
}

/// The factors under construction. Entries of `lower` are indexed by row, those of `upper` by slot.
pub(super) struct Factors<'a> {
    pub columns: &'a DynamicCsrStorage<SparseEntry>,
    pub basic: &'a [usize],
    pub pivots: &'a mut Pivots,
    pub lower: &'a mut DynamicCsrStorage<SparseEntry>,
    pub upper: &'a mut DynamicCsrStorage<SparseEntry>,
}

impl<'a> Factors<'a> {
    /// The slot that the next pivot gets.
    pub fn next_slot(&self) -> usize {
        self.pivots.rows.len()
    }

    /// Records a pivot with the rest of its column: `above` by slot, and `below` by row.
    #[inline]
    pub fn push(
        &mut self,
        pivot: SparseEntry,
        position: usize,
        above: impl IntoIterator<Item = SparseEntry>,
        below: impl IntoIterator<Item = SparseEntry>,
    ) {
        self.upper.push_list(above);
        let scaled =
            |entry: SparseEntry| SparseEntry::new(entry.index(), entry.value / pivot.value);
        self.lower.push_list(below.into_iter().map(scaled));
        self.pivots.record_pivot(pivot, position);
    }

    /// Pivots on a column that no elimination has changed.
    fn push_unchanged(&mut self, pivot: SparseEntry, position: usize) {
        let column = self.column(position);
        self.upper.push_list(self.pivots.pivoted_entries(column));
        let below =
            self.pivots.unpivoted_entries(column).filter(|entry| entry.index() != pivot.index());
        self.lower.push_list(
            below.map(|entry| SparseEntry::new(entry.index(), entry.value / pivot.value)),
        );
        self.pivots.record_pivot(pivot, position);
    }

    fn column(&self, position: usize) -> &'a [SparseEntry] {
        &self.columns[self.basic[position]]
    }
}

impl Pivots {
    #[inline]
    fn record_pivot(&mut self, pivot: SparseEntry, position: usize) {
        self.slot_of_row[pivot.index()] = self.rows.len() as u32;
        self.rows.push(pivot.index() as u32);
        self.positions.push(position as u32);
        self.inverses.push(pivot.value.recip());
    }

    fn is_unpivoted(&self, row: usize) -> bool {
        self.slot_of_row[row] == UNPIVOTED
    }

    /// The entries in rows that have a pivot, indexed by slot.
    fn pivoted_entries(&self, column: &[SparseEntry]) -> impl Iterator<Item = SparseEntry> {
        let entries = column.iter().filter(|entry| !self.is_unpivoted(entry.index()));
        entries.map(|entry| SparseEntry::new(self.slot_of_row[entry.index()] as usize, entry.value))
    }

    /// The entries in rows that have no pivot.
    fn unpivoted_entries(&self, column: &[SparseEntry]) -> impl Iterator<Item = SparseEntry> {
        column.iter().copied().filter(|entry| self.is_unpivoted(entry.index()))
    }
}

/// Storage that is kept from one factorisation to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Elimination {
    /// The positions whose columns have no pivot yet.
    unpivoted_positions: Vec<usize>,
    /// For each row, the positions of the columns with an entry in it.
    patterns: DynamicCsrStorage<u32>,
    /// The number of entries of each row and column in the part not yet pivoted.
    row_counts: Vec<u32>,
    column_counts: Vec<u32>,
    singletons: Vec<usize>,
    nucleus: Nucleus,
    dense_elimination: DenseElimination,
}

impl Elimination {
    /// Finds as many pivots as it can, and returns the work done.
    pub fn eliminate_all(
        &mut self,
        mut factors: Factors,
        thresholds: PivotThresholds,
        mut stop_poller: StopPoller,
    ) -> u64 {
        let size = factors.pivots.slot_of_row.len();
        self.pivot_unit_columns(&mut factors, thresholds.absolute);
        self.count_entries(&factors, size);
        self.pivot_column_singletons(&mut factors, thresholds.absolute);
        if factors.basic.len() == size {
            // With surplus columns, a row singleton does not justify a small pivot.
            self.pivot_row_singletons(&mut factors, thresholds.absolute);
        }
        self.unpivoted_positions.retain(|&position| self.column_counts[position] > 0);
        let mut work = 0;
        if !self.unpivoted_positions.is_empty() {
            let parts = self.unpivoted_positions.iter().map(|&position| {
                let column = factors.column(position);
                (
                    position,
                    factors.pivots.pivoted_entries(column),
                    factors.pivots.unpivoted_entries(column),
                )
            });
            self.nucleus.load_columns(&self.row_counts, parts);
            work += self.nucleus.eliminate_sparse(thresholds, &mut factors, &mut stop_poller);
            work = self.dense_elimination.eliminate_dense(
                &self.nucleus,
                thresholds.absolute,
                &mut factors,
                &mut stop_poller,
                work,
            );
        }
        if stop_poller.is_aborted {
            factors.pivots.reset(size);
        }
        let entries: usize =
            factors.lower.iter().chain(factors.upper.iter()).map(<[SparseEntry]>::len).sum();
        (work + ROW_WORK * size + ENTRY_WORK * entries) as u64
    }

    fn pivot_unit_columns(&mut self, factors: &mut Factors, min_pivot: f64) {
        self.unpivoted_positions.clear();
        for position in 0..factors.basic.len() {
            match *factors.column(position) {
                [singleton]
                    if factors.pivots.is_unpivoted(singleton.index())
                        && singleton.value.abs() > min_pivot =>
                {
                    factors.push(singleton, position, [], []);
                }
                _ => self.unpivoted_positions.push(position),
            }
        }
    }

    fn count_entries(&mut self, factors: &Factors, size: usize) {
        reset_vector(&mut self.row_counts, size, 0);
        reset_vector(&mut self.column_counts, factors.basic.len(), 0);
        for &position in &self.unpivoted_positions {
            for entry in factors.column(position) {
                let is_unpivoted = u32::from(factors.pivots.is_unpivoted(entry.index()));
                self.row_counts[entry.index()] += is_unpivoted;
                self.column_counts[position] += is_unpivoted;
            }
        }
        self.patterns.reset(self.row_counts.iter().map(|&count| count as usize));
        for &position in &self.unpivoted_positions {
            for entry in factors.pivots.unpivoted_entries(factors.column(position)) {
                self.patterns.push(entry.index(), position as u32);
            }
        }
    }

    fn pivot_column_singletons(&mut self, factors: &mut Factors, min_pivot: f64) {
        let counts = &mut self.column_counts;
        self.singletons
            .extend(self.unpivoted_positions.iter().filter(|&&position| counts[position] == 1));
        while let Some(position) = self.singletons.pop() {
            let singleton = factors.pivots.unpivoted_entries(factors.column(position)).next();
            let Some(pivot) = singleton.filter(|entry| entry.value.abs() > min_pivot) else {
                continue;
            };
            factors.push_unchanged(pivot, position);
            self.row_counts[pivot.index()] = 0;
            for &other in &self.patterns[pivot.index()] {
                counts[other as usize] -= 1;
                if counts[other as usize] == 1 {
                    self.singletons.push(other as usize);
                }
            }
        }
    }

    fn pivot_row_singletons(&mut self, factors: &mut Factors, min_pivot: f64) {
        let counts = &mut self.row_counts;
        self.singletons.extend((0..counts.len()).filter(|&row| counts[row] == 1));
        while let Some(row) = self.singletons.pop() {
            let mut positions = self.patterns[row].iter().map(|&position| position as usize);
            let Some(position) = positions.find(|&position| self.column_counts[position] > 0)
            else {
                continue;
            };
            let column = factors.column(position);
            let singleton = column.iter().find(|entry| entry.index() == row);
            let Some(&pivot) = singleton.filter(|entry| entry.value.abs() > min_pivot) else {
                continue;
            };
            for entry in factors.pivots.unpivoted_entries(column) {
                counts[entry.index()] -= 1;
                if counts[entry.index()] == 1 {
                    self.singletons.push(entry.index());
                }
            }
            factors.push_unchanged(pivot, position);
            self.column_counts[position] = 0;
        }
    }
}

/// Makes `values` hold `len` copies of `value`, without allocating if its capacity suffices.
pub(super) fn reset_vector<T: Clone>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}
