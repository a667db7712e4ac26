//! Edits of the program or the basis between solves. The next solve is warm-started.

use orbitope_base::Idx;
use orbitope_model::{Basis, BasisStatus, Bounds, Col, Row, Term, Variable};

use crate::Simplex;
use crate::program::retain_marked;

/// The minimum pivot when `set_basis` reaches a similar basis by updating the factorisation.
const MIN_EXCHANGE_PIVOT: f64 = 1e-3;

impl Simplex {
    /// Changes a variable's bounds, in time linear in the length of its column.
    pub fn set_col_bounds(&mut self, col: Col, bounds: Bounds) {
        self.set_bounds(col.index(), bounds);
    }

    /// Changes a row's bounds, in constant time.
    pub fn set_row_bounds(&mut self, row: Row, bounds: Bounds) {
        self.set_bounds(self.program.logical(row), bounds);
    }

    /// Changes a variable's objective coefficient, in constant time.
    pub fn set_cost(&mut self, col: Col, cost: f64) {
        let var = col.index();
        self.program.set_cost(var, cost);
        if self.is_factored {
            self.duals.set_cost(var, self.program.costs[var], self.point.position(var).is_some());
        }
    }

    /// Appends a row, with its activity basic. No variable may appear twice in `terms`.
    pub fn add_row(&mut self, bounds: Bounds, terms: &[Term]) -> Row {
        self.discard_factors();
        self.row.invalidate();
        self.program.add_row(bounds, terms);
        self.point.statuses.push(BasisStatus::Basic);
        self.edges.saved_weights.push(1.0);
        Row::new(self.program.row_count() - 1)
    }

    /// Appends a nonbasic variable. No row may appear twice in `entries`.
    pub fn add_col(&mut self, variable: &Variable, entries: &[(Row, f64)]) -> Col {
        let var = self.program.column_count();
        self.discard_factors();
        self.row.invalidate();
        self.program.add_column(variable, entries);
        self.point.statuses.insert(var, BasisStatus::AtLower);
        self.edges.saved_weights.insert(var, 1.0);
        Col::new(var)
    }

    /// Removes the variables and rows that are not to be kept, and renumbers the rest in order.
    pub fn retain(&mut self, keep_col: impl FnMut(Col) -> bool, keep_row: impl FnMut(Row) -> bool) {
        let cols = (0..self.program.column_count()).map(Col::new).map(keep_col);
        let keep: Vec<_> =
            cols.chain((0..self.program.row_count()).map(Row::new).map(keep_row)).collect();
        if keep.contains(&false) {
            self.discard_factors();
            self.row.invalidate();
            self.program.retain(&keep);
            retain_marked(&mut self.point.statuses, &keep);
            retain_marked(&mut self.edges.saved_weights, &keep);
        }
    }

    /// Makes `basis` the start of the next solve. It is repaired if it is singular or has the wrong
    /// number of basic variables.
    ///
    /// # Panics
    /// If it does not have a status for each variable and row.
    pub fn set_basis(&mut self, basis: &Basis) {
        assert_eq!(
            (basis.cols.len(), basis.rows.len()),
            (self.program.column_count(), self.program.row_count())
        );
        let statuses = || basis.cols.iter().chain(basis.rows.iter()).copied();
        let target_status = |var: usize| match var.checked_sub(basis.cols.len()) {
            Some(row) => basis.rows[Row::new(row)],
            None => basis.cols[Col::new(var)],
        };
        let is_basic = |status| status == BasisStatus::Basic;
        let changes = statuses()
            .zip(&self.point.statuses)
            .filter(|&(new, &old)| is_basic(new) != is_basic(old));
        let is_near = self.is_factored && changes.count() <= 2 * self.factor.cheap_update_count();
        if !(is_near && self.pivot_to_basis(target_status)) {
            self.discard_factors();
            self.point.statuses.clear();
            self.point.statuses.extend(statuses());
        }
    }

    /// Tries to reach the `target_status` statuses by pivoting.
    fn pivot_to_basis(&mut self, target_status: impl Fn(usize) -> BasisStatus) -> bool {
        self.apply_pending_edits();
        let count = self.program.variable_count();
        for var in (0..count).filter(|&var| target_status(var) == BasisStatus::Basic) {
            if self.point.position(var).is_some() {
                continue;
            }
            self.factor.solve_column(&self.program.columns[var], &mut self.column);
            let status_at = |position: usize| target_status(self.point.basic[position]);
            let leaving_candidates =
                self.column.iter().filter(|entry| status_at(entry.index()) != BasisStatus::Basic);
            let Some(&pivot) = leaving_candidates.max_by_key(|entry| entry.value.abs().to_bits())
            else {
                return false;
            };
            if pivot.value.abs() < MIN_EXCHANGE_PIVOT {
                return false;
            }
            let (position, status_at) = (pivot.index(), status_at(pivot.index()));
            self.row.compute_multipliers(position, &mut self.factor);
            self.edges.recompute_weight(position, self.row.multipliers());
            self.change_basis(position, var, pivot.value, 0.0, status_at);
            self.duals.reset(&self.program);
        }
        if self.point.basic.iter().any(|&var| target_status(var) != BasisStatus::Basic) {
            return false;
        }
        (0..count).for_each(|var| _ = self.point.set_status(var, target_status(var)));
        self.recompute_values();
        true
    }

    fn set_bounds(&mut self, var: usize, bounds: Bounds) {
        self.program.set_bounds(var, bounds);
        if self.is_factored {
            let was_movable = self.point.all_move_directions()[var].any();
            self.point.set_bounds(var, self.program.bounds[var]);
            let is_freed = !was_movable && self.point.all_move_directions()[var].any();
            if is_freed && var < self.program.column_count() && !self.duals.is_stale() {
                let reduced_cost = self.duals.price_variable(&self.program, var);
                self.duals.set(var, reduced_cost);
            }
        }
    }
}
