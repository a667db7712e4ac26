//! A sparse matrix from which any entry can be removed in constant time.

use orbitope_base::{DynamicCsrStorage, Idx};
use orbitope_model::{Col, Problem, Row};

use crate::interval;

/// A sum below this fraction of the added value counts as cancelled.
const CANCELLATION_RATIO: f64 = 1e-12;

/// An entry in a row's list or a column's.
#[derive(Clone, Copy, Debug, Default)]
struct Cell {
    /// The transposed list that holds the same entry, and the entry's offset in it.
    list: u32,
    offset: u32,
    value: f64,
}

/// Stored both by rows and by columns, each in no particular order.
pub(crate) struct Matrix {
    rows: DynamicCsrStorage<Cell>,
    cols: DynamicCsrStorage<Cell>,
}

impl Matrix {
    pub fn new(problem: &Problem) -> Self {
        let rows = || problem.row_bounds().indices().map(|row| (row, problem.row_terms(row)));
        let mut counts = vec![0; problem.variables().len()];
        rows().flat_map(|(_, terms)| terms).for_each(|term| counts[term.col.index()] += 1);
        let mut matrix =
            Self { rows: DynamicCsrStorage::default(), cols: DynamicCsrStorage::default() };
        matrix.rows.reset(rows().map(|(_, terms)| terms.len()));
        matrix.cols.reset(counts);
        for (row, terms) in rows() {
            terms.iter().for_each(|term| matrix.insert(row, term.col, term.coefficient));
        }
        matrix
    }

    pub fn row(&self, row: Row) -> impl ExactSizeIterator<Item = (Col, f64)> + Clone + use<'_> {
        self.rows[row.index()].iter().map(|cell| (Col::new(cell.list as usize), cell.value))
    }

    pub fn col(&self, col: Col) -> impl ExactSizeIterator<Item = (Row, f64)> + Clone + use<'_> {
        self.cols[col.index()].iter().map(|cell| (Row::new(cell.list as usize), cell.value))
    }

    pub fn row_len(&self, row: Row) -> usize {
        self.rows[row.index()].len()
    }

    pub fn col_len(&self, col: Col) -> usize {
        self.cols[col.index()].len()
    }

    pub fn get(&self, row: Row, col: Col) -> Option<f64> {
        self.find_offset(row, col).map(|offset| self.rows[row.index()][offset].value)
    }

    /// Adds `amount` to an entry, which may create or remove it.
    pub fn add(&mut self, row: Row, col: Col, amount: f64) {
        let Some(offset) = self.find_offset(row, col) else { return self.insert(row, col, amount) };
        let cell = &mut self.rows[row.index()][offset];
        cell.value = interval::add_without_roundoff(cell.value, amount);
        let cell = *cell;
        self.cols[col.index()][cell.offset as usize].value = cell.value;
        if cell.value.abs() <= CANCELLATION_RATIO * amount.abs() {
            unlink_cell(&mut self.cols, &mut self.rows, col.index(), cell.offset);
            unlink_cell(&mut self.rows, &mut self.cols, row.index(), offset as u32);
        }
    }

    /// Sets an entry to a nonzero value, creating it if necessary.
    pub fn set(&mut self, row: Row, col: Col, value: f64) {
        let Some(offset) = self.find_offset(row, col) else { return self.insert(row, col, value) };
        let cell = &mut self.rows[row.index()][offset];
        cell.value = value;
        self.cols[col.index()][cell.offset as usize].value = value;
    }

    pub fn clear_row(&mut self, row: Row) {
        clear_list(&mut self.rows, &mut self.cols, row.index());
    }

    pub fn clear_col(&mut self, col: Col) {
        clear_list(&mut self.cols, &mut self.rows, col.index());
    }

    /// The offset of an entry in its row, found by searching the shorter of its two lists.
    fn find_offset(&self, row: Row, col: Col) -> Option<usize> {
        let (in_row, in_col) = (&self.rows[row.index()], &self.cols[col.index()]);
        if in_row.len() < in_col.len() {
            in_row.iter().position(|cell| cell.list as usize == col.index())
        } else {
            in_col
                .iter()
                .find(|cell| cell.list as usize == row.index())
                .map(|cell| cell.offset as usize)
        }
    }

    fn insert(&mut self, row: Row, col: Col, value: f64) {
        let (in_row, in_col) = (self.row_len(row) as u32, self.col_len(col) as u32);
        self.rows.push(row.index(), Cell { list: col.index() as u32, offset: in_col, value });
        self.cols.push(col.index(), Cell { list: row.index() as u32, offset: in_row, value });
    }
}

fn clear_list(
    lists: &mut DynamicCsrStorage<Cell>,
    transposed_lists: &mut DynamicCsrStorage<Cell>,
    list: usize,
) {
    for offset in 0..lists[list].len() {
        let cell = lists[list][offset];
        unlink_cell(transposed_lists, lists, cell.list as usize, cell.offset);
    }
    lists.truncate(list, 0);
}

/// Removes one cell of an entry, and updates the transposed copy of the cell that replaces it.
fn unlink_cell(
    lists: &mut DynamicCsrStorage<Cell>,
    transposed_lists: &mut DynamicCsrStorage<Cell>,
    list: usize,
    offset: u32,
) {
    lists.swap_remove(list, offset as usize);
    if let Some(moved) = lists[list].get(offset as usize) {
        transposed_lists[moved.list as usize][moved.offset as usize].offset = offset;
    }
}
