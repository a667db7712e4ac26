//! One row of the tableau `B⁻¹·[A −I]`, summed from the rows of `A` that it involves.

use orbitope_base::SparseEntry;

use crate::factor::Factor;
use crate::movable_columns::MovableColumns;
use crate::point::Point;
use crate::program::Program;

#[derive(Clone, Debug, Default)]
pub(crate) struct TableauRow {
    /// The row of `B⁻¹`.
    multipliers: Vec<SparseEntry>,
    /// The first `len` are the row's nonzeros. There is capacity for all variables, so that an
    /// entry can be written first and kept or not afterwards, with no branch.
    entries: Vec<SparseEntry>,
    len: usize,
    movable: MovableColumns,
}

impl TableauRow {
    pub fn multipliers(&self) -> &[SparseEntry] {
        &self.multipliers
    }

    /// The nonzeros, indexed by variable.
    pub fn entries(&self) -> &[SparseEntry] {
        &self.entries[..self.len]
    }

    /// The entry of one variable, found by search.
    pub fn entry(&self, var: usize) -> f64 {
        self.entries().iter().find(|entry| entry.index() == var).map_or(0.0, |entry| entry.value)
    }

    /// Computes the multipliers for the basic variable at `position`.
    pub fn compute_multipliers(&mut self, position: usize, factor: &mut Factor) {
        factor.solve_row(&[SparseEntry::new(position, 1.0)], &mut self.multipliers);
    }

    /// Computes from the multipliers the entries of the logical variables, and of at least those
    /// others that can move. Returns the work done.
    pub fn compute_entries(&mut self, program: &Program, point: &Point) -> u64 {
        let Self { multipliers, entries, movable, .. } = self;
        entries.resize(program.variable_count() + 1, SparseEntry::default());
        let (len, work) =
            movable.combine_rows(program, point.all_move_directions(), multipliers, entries);
        let (logical, column_count) =
            (entries[len..].iter_mut().zip(&*multipliers), program.column_count());
        logical.for_each(|(entry, row)| {
            *entry = SparseEntry::new(column_count + row.index(), -row.value)
        });
        self.len = len + multipliers.len();
        work as u64
    }

    /// Prepares for rows of the basis of `point`, after any change to it but a pivot.
    pub fn sync_with_basis(&mut self, program: &Program, point: &Point) {
        self.movable.sync_with_basis(program, point.all_move_directions());
    }

    /// Updates the movable columns after a pivot in `point`.
    pub fn apply_pivot(
        &mut self,
        program: &Program,
        point: &Point,
        entering: usize,
        leaving: usize,
    ) {
        self.movable.apply_pivot(program, entering, leaving, point.all_move_directions());
    }

    /// Invalidates the stored rows after a change to the matrix.
    pub fn invalidate(&mut self) {
        self.movable.invalidate();
    }
}
