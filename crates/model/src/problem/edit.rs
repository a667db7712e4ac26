//! Changing the rows and columns that a problem already has.

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};

use super::{Bounds, Col, Indicator, Problem, Row, Sos, Term, Variable};
use crate::Constraint;

impl Problem {
    /// Appends a variable with entries in existing rows. No row may appear twice in `entries`.
    pub fn add_column(&mut self, name: &str, variable: Variable, entries: &[(Row, f64)]) -> Col {
        let col = self.add_variable(name, variable);
        for &(row, coefficient) in entries.iter().filter(|(_, coefficient)| *coefficient != 0.0) {
            Arc::make_mut(&mut self.row_terms).push(row.index(), Term { col, coefficient });
        }
        col
    }

    /// Appends `constraints` as rows without names.
    pub fn add_constraints<'a>(&mut self, constraints: impl IntoIterator<Item = &'a Constraint>) {
        for Constraint { terms, bounds } in constraints {
            self.add_row("", *bounds, terms.iter().copied());
        }
    }

    /// Renames a variable.
    pub fn set_variable_name(&mut self, col: Col, name: &str) {
        self.variable_names.set(col.index(), name);
    }

    /// Renames a row.
    pub fn set_row_name(&mut self, row: Row, name: &str) {
        self.row_names.set(row.index(), name);
    }

    /// A copy of the variables, rows and objective, without names, indicators or sets.
    pub fn clone_without_names(&self) -> Self {
        Self {
            sense: self.sense,
            objective_constant: self.objective_constant,
            tolerances: self.tolerances,
            variables: self.variables.clone(),
            row_bounds: self.row_bounds.clone(),
            row_terms: self.row_terms.clone(),
            ..Self::default()
        }
    }

    /// Saves memory if another problem has the same terms in all rows. It changes nothing else.
    pub fn share_equal_rows(&mut self, other: &Self) {
        if self.row_terms == other.row_terms {
            self.row_terms = other.row_terms.clone();
        }
    }

    /// Changes a row's bounds.
    pub fn set_row_bounds(&mut self, row: Row, bounds: Bounds) {
        self.row_bounds[row] = bounds;
    }

    /// Changes, creates or, with zero, removes one entry. It may reorder the row's terms.
    pub fn set_coefficient(&mut self, row: Row, col: Col, coefficient: f64) {
        if let Some(offset) = self.row_terms(row).iter().position(|term| term.col == col) {
            Arc::make_mut(&mut self.row_terms).swap_remove(row.index(), offset);
        }
        if coefficient != 0.0 {
            Arc::make_mut(&mut self.row_terms).push(row.index(), Term { col, coefficient });
        }
    }

    /// Keeps only the chosen variables and rows, and renumbers them in order.
    /// A variable that is removed counts as zero, in indicators too.
    pub fn retain(&mut self, keep_col: impl Fn(Col) -> bool, keep_row: impl Fn(Row) -> bool) {
        let mut old = std::mem::take(self);
        let add_col = |(col, &variable)| {
            keep_col(col).then(|| self.add_variable(old.variable_name(col), variable))
        };
        let cols: IndexVec<Col, _> = old.variables.enumerated().map(add_col).collect();
        let add_row = |(row, &bounds)| {
            let terms = old
                .row_terms(row)
                .iter()
                .filter_map(|term| Some(Term { col: cols[term.col]?, ..*term }));
            keep_row(row).then(|| self.add_row(old.row_name(row), bounds, terms))
        };
        let rows: IndexVec<Row, _> = old.row_bounds.enumerated().map(add_row).collect();
        for set in std::mem::take(&mut old.sos) {
            let members =
                set.members.iter().filter_map(|&(col, weight)| Some((cols[col]?, weight)));
            self.sos.push(Sos { members: members.collect(), ..set });
        }
        self.renumber_indicators(&old.indicators, &cols, &rows);
        (self.name, self.objective_name) = (old.name, old.objective_name);
        (self.sense, self.objective_constant) = (old.sense, old.objective_constant);
        self.tolerances = old.tolerances;
    }

    fn renumber_indicators(
        &mut self,
        indicators: &[Indicator],
        cols: &IndexVec<Col, Option<Col>>,
        rows: &IndexVec<Row, Option<Row>>,
    ) {
        let mut always_holds = IndexVec::from(vec![false; self.row_bounds.len()]);
        let mut may_hold = always_holds.clone();
        let kept =
            || indicators.iter().filter_map(|indicator| Some((rows[indicator.row]?, indicator)));
        for (row, indicator) in kept() {
            always_holds[row] |= cols[indicator.trigger].is_none() && !indicator.when_one;
            may_hold[row] |= cols[indicator.trigger].is_some();
        }
        for (row, indicator) in kept().filter(|&(row, _)| !always_holds[row]) {
            match cols[indicator.trigger] {
                Some(trigger) => self.indicators.push(Indicator { row, trigger, ..*indicator }),
                None if may_hold[row] => {}
                None => self.row_bounds[row] = Bounds::FREE,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_trigger_counts_as_zero() {
        let mut problem = Problem::default();
        let [removed, kept, x] =
            ["gone", "kept", "x"].map(|name| problem.add_variable(name, Variable::binary(0.0)));
        let bounds = Bounds::at_least(1.0);
        for (trigger, when_one) in [(removed, true), (removed, false), (kept, true)] {
            let row = problem.add_row("", bounds, [Term { col: x, coefficient: 1.0 }]);
            problem.indicators.push(Indicator { row, trigger, when_one });
        }
        problem.retain(|col| col != removed, |_| true);
        assert_eq!(**problem.row_bounds(), [Bounds::FREE, bounds, bounds]);
        assert_eq!(
            problem.indicators,
            [Indicator { row: Row::new(2), trigger: Col::new(0), when_one: true }]
        );
        assert_eq!(problem.variable_name(problem.row_terms(Row::new(0))[0].col), "x");
    }
}
