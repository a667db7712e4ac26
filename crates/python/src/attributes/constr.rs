//! The attributes of a linear constraint.

use orbitope::{BasisStatus, Certificate, Constr, Idx, IisMember};
use pyo3::prelude::*;

use super::{AttributeError, Value, extract_integer, require_available};
use crate::comparison::Relation;
use crate::errors::Code;
use crate::gurobi_model::Field;
use crate::state::{Item, State};

impl State {
    pub(super) fn get_constr_attribute(
        &self,
        constr: Constr,
        name: &str,
    ) -> Result<Value, AttributeError> {
        let (gurobi_model, model) = (&self.gurobi_model, &self.gurobi_model.model);
        let solved_row = || require_available(self.get_solved()?.row(constr));
        Ok(match name {
            "pi" => require_available(self.get_solved()?.dual(constr))?.into(),
            "constrname" => model.constr_name(constr).into(),
            "rhs" => gurobi_model.get_field(Field::Rhs(constr)).into(),
            "sense" => gurobi_model.relation(constr).symbol().into(),
            "index" if !self.is_committed(Item::Constr(constr)) => (-1).into(),
            "index" => gurobi_model.constrs.count_before(constr.index()).into(),
            "slack" => {
                let solved = self.get_solved()?;
                require_available(solved.row(constr).and(solved.objective()))?;
                // Columns that have been added since the solve count as zero.
                let part = |(var, coefficient)| Some(self.get_value(0, var)? * coefficient);
                let activity: f64 = model.terms(constr).filter_map::<f64, _>(part).sum();
                (gurobi_model.get_field(Field::Rhs(constr)) - activity).into()
            }
            "cbasis" => (-i32::from(
                require_available(self.get_solved()?.constr_status(constr))? != BasisStatus::Basic,
            ))
            .into(),
            // Gurobi's multipliers combine the rows into a `<=`, and ours into a `>=`.
            "farkasdual" => match &self.get_solved()?.answer.certificate {
                Some(Certificate::Farkas(multipliers)) => (-multipliers[solved_row()?]).into(),
                _ => return Err(AttributeError::Unavailable),
            },
            "sarhslow" => self.get_sensitivity()?.row_bounds[solved_row()?].lower.into(),
            "sarhsup" => self.get_sensitivity()?.row_bounds[solved_row()?].upper.into(),
            "iisconstr" => self.is_in_iis(IisMember::Constr(constr))?.into(),
            "scennrhs" => self.get_scenario_field(Field::Rhs(constr))?.into(),
            _ => return Err(AttributeError::Unknown),
        })
    }

    pub(super) fn set_constr_attribute(
        &mut self,
        constr: Constr,
        name: &str,
        value: &Bound<PyAny>,
    ) -> Result<(), AttributeError> {
        match name {
            "rhs" => self.queue_field_change(Field::Rhs(constr), value)?,
            "sense" => {
                let relation: Relation = value.extract()?;
                self.queue_edit(move |state| state.gurobi_model.set_relation(constr, relation));
            }
            "constrname" => {
                let name: String = value.extract()?;
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_constr_name(constr, &name);
                    state.lock_names().constrs.record_rename(constr, name);
                });
            }
            "cbasis" => {
                let status = match (extract_integer(value)?, self.gurobi_model.relation(constr)) {
                    (0, _) => BasisStatus::Basic,
                    (-1, Relation::AtMost) => BasisStatus::AtUpper,
                    (-1, _) => BasisStatus::AtLower,
                    _ => Err(Code::InvalidArgument.error("CBasis is 0 or -1"))?,
                };
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_constr_status(constr, status)
                });
            }
            "scennrhs" => self.set_scenario_field(Field::Rhs(constr), value)?,
            _ => return Err(AttributeError::Unknown),
        }
        Ok(())
    }
}
