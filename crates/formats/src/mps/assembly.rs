//! Converts the column-wise data of the sections into a row-wise problem.

use orbitope_base::{CsrStorage, Idx};
use orbitope_model::{Indicator, Term};

use super::COMMENT;
use super::reader::Reader;
use super::rows::{FileRow, Relation};
use super::sets_and_indicators::OpenSet;
use crate::ParsedModel;
use crate::reporter::Result;

impl Reader<'_> {
    /// Returns the index of the objective row, or `None` if there is none or the model is
    /// multi-objective.
    fn find_objective_row(&self) -> Result<Option<usize>> {
        let first_free = self.rows.list.iter().position(|row| row.relation == Relation::Free);
        if let Some((first_objective, _)) = self.rows.objectives.first() {
            let single_objective = first_free.filter(|&index| index != first_objective.index());
            let Some(name) = self
                .objective_name
                .or(single_objective.map(|index| self.rows.list[FileRow::new(index)].name))
            else {
                return Ok(None);
            };
            let message =
                format!("`{name}` cannot be the single objective: N rows have priorities");
            return Err(self.reporter.make_error(name, message));
        }
        let Some(name) = self.objective_name else { return Ok(first_free) };
        let row = self.find_row(name)?;
        if self.rows.list[row].relation != Relation::Free {
            return Err(self.reporter.make_error(name, "the objective must be an N row"));
        }
        Ok(Some(row.index()))
    }

    pub fn build_model(mut self) -> Result<ParsedModel> {
        let objective = self.find_objective_row()?;
        let (reporter, problem) = (&mut self.reporter, &mut self.problem);
        for column in self.columns.list.iter() {
            problem.add_variable(column.name, column.domain.into_variable(column.name, reporter));
        }
        // The sort takes linear time unless some column's records are not contiguous.
        self.columns.cells.sort_by_key(|cell| cell.col);
        let cells = self.columns.cells.iter();
        let cells =
            cells.map(|cell| (cell.row.index(), Term { col: cell.col, coefficient: cell.value }));
        let terms = CsrStorage::from_pairs(self.rows.list.len(), cells);
        drop(self.columns);

        for (position, (row, terms)) in self.rows.list.iter().zip(terms.iter()).enumerate() {
            if row.relation != Relation::Free {
                let added =
                    problem.add_row(row.name, row.compute_bounds(reporter)?, terms.iter().copied());
                if let Some((word, trigger, when_one)) = row.indicator {
                    reporter.check_trigger(word, &problem.variables()[trigger])?;
                    problem.indicators.push(Indicator { row: added, trigger, when_one });
                }
            } else if Some(position) == objective {
                row.name.clone_into(&mut problem.objective_name);
                problem.objective_constant = row.compute_objective_constant(reporter)?;
                terms
                    .iter()
                    .for_each(|term| problem.variable_mut(term.col).cost = term.coefficient);
            }
        }
        for (row, mut objective) in self.rows.objectives {
            objective.terms.extend(terms[row.index()].iter().filter(|it| it.coefficient != 0.0));
            objective.constant = self.rows.list[row].get_negated_rhs(reporter)?;
            self.extensions.objectives.push(objective);
        }
        for OpenSet { header, set } in self.sets {
            problem.sos.push(reporter.finish_set(header, set)?);
        }
        Ok(self.reporter.finish_model(self.problem, self.extensions, COMMENT))
    }
}
