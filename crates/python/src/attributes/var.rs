//! The attributes of a variable.

use orbitope::{BasisStatus, Bounds, Certificate, Idx, IisMember, Var};
use pyo3::prelude::*;

use super::{
    AttributeError, UNDEFINED, Value, extract_integer, extract_optional, require_available,
};
use crate::errors::Code;
use crate::gurobi_model::{Field, VarType, require_finite};
use crate::state::{Item, State};

/// `VBasis` is 0, -1, -2 or -3.
const STATUSES: [BasisStatus; 4] =
    [BasisStatus::Basic, BasisStatus::AtLower, BasisStatus::AtUpper, BasisStatus::Free];

impl State {
    pub(super) fn get_var_attribute(&self, var: Var, name: &str) -> Result<Value, AttributeError> {
        let (gurobi_model, model) = (&self.gurobi_model, &self.gurobi_model.model);
        let solved_col = || require_available(self.get_solved()?.col(var));
        Ok(match name {
            "x" => require_available(self.get_value(0, var))?.into(),
            "xn" | "poolnx" => {
                require_available(self.get_value(self.selection.solution, var))?.into()
            }
            "varname" => model.var_name(var).into(),
            "lb" => gurobi_model.get_field(Field::Lower(var)).into(),
            "ub" => gurobi_model.get_field(Field::Upper(var)).into(),
            "obj" => gurobi_model.get_field(Field::Cost(var)).into(),
            "vtype" => gurobi_model.get_type(var).to_letter().into(),
            "index" if !self.is_committed(Item::Var(var)) => (-1).into(),
            "index" => gurobi_model.visible_vars.count_before(var.index()).into(),
            "start" => model.start(var).unwrap_or(UNDEFINED).into(),
            "branchpriority" => model.priority(var).into(),
            "objn" => {
                let (objective, _) =
                    require_available(model.get_ranked_objective(self.selection.objective))?;
                let terms = objective.terms.iter().filter(|(other, _)| *other == var);
                terms.map(|(_, cost)| cost).sum::<f64>().into()
            }
            "rc" => require_available(self.get_solved()?.reduced_cost(var))?.into(),
            "vbasis" => {
                let status = require_available(self.get_solved()?.var_status(var))?;
                (-(require_available(STATUSES.iter().position(|&candidate| candidate == status))?
                    as i32))
                    .into()
            }
            "unbdray" => match &self.get_solved()?.answer.certificate {
                Some(Certificate::Ray(ray)) => ray[solved_col()?].into(),
                _ => return Err(AttributeError::Unavailable),
            },
            "saobjlow" => self.get_sensitivity()?.costs[solved_col()?].lower.into(),
            "saobjup" => self.get_sensitivity()?.costs[solved_col()?].upper.into(),
            "salblow" => self.get_bound_range(var, BasisStatus::AtLower)?.lower.into(),
            "salbup" => self.get_bound_range(var, BasisStatus::AtLower)?.upper.into(),
            "saublow" => self.get_bound_range(var, BasisStatus::AtUpper)?.lower.into(),
            "saubup" => self.get_bound_range(var, BasisStatus::AtUpper)?.upper.into(),
            "iislb" => self.is_in_iis(IisMember::LowerBound(var))?.into(),
            "iisub" => self.is_in_iis(IisMember::UpperBound(var))?.into(),
            "scennlb" => self.get_scenario_field(Field::Lower(var))?.into(),
            "scennub" => self.get_scenario_field(Field::Upper(var))?.into(),
            "scennobj" => self.get_scenario_field(Field::Cost(var))?.into(),
            "scennx" => require_available(self.get_solved_scenario()?.value(var))?.into(),
            _ => return Err(AttributeError::Unknown),
        })
    }

    /// A bound that is not active can move freely, up to the variable's value.
    fn get_bound_range(
        &self,
        var: Var,
        bound_status: BasisStatus,
    ) -> Result<Bounds, AttributeError> {
        let (solved, ranges) = (self.get_solved()?, self.get_sensitivity()?);
        let value = require_available(solved.value(var))?;
        Ok(match bound_status {
            _ if solved.var_status(var) == Some(bound_status) => {
                ranges.col_bounds[require_available(solved.col(var))?]
            }
            BasisStatus::AtLower => Bounds::at_most(value),
            _ => Bounds::at_least(value),
        })
    }

    pub(super) fn set_var_attribute(
        &mut self,
        var: Var,
        name: &str,
        value: &Bound<PyAny>,
    ) -> Result<(), AttributeError> {
        match name {
            "lb" => self.queue_field_change(Field::Lower(var), value)?,
            "ub" => self.queue_field_change(Field::Upper(var), value)?,
            "obj" => self.queue_field_change(Field::Cost(var), value)?,
            "objn" if self.selection.objective == 0 => {
                self.queue_field_change(Field::Cost(var), value)?
            }
            "objn" => {
                let cost = require_finite(value.extract()?)?;
                self.change_objective(move |objective, _| {
                    objective.terms.retain(|&(other, _)| other != var);
                    objective.terms.push((var, cost));
                });
            }
            "vtype" => {
                let kind: VarType = value.extract()?;
                self.queue_edit(move |state| state.gurobi_model.set_type(var, kind));
            }
            "varname" => {
                let name: String = value.extract()?;
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_var_name(var, &name);
                    state.lock_names().vars.record_rename(var, name);
                });
            }
            "start" => {
                let start = extract_optional(value)?;
                if start.is_some_and(|start| !start.is_finite()) {
                    Err(Code::InvalidArgument.error("Start must be finite, or GRB.UNDEFINED"))?;
                }
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_start(var, start)
                });
            }
            "branchpriority" => {
                // Programs derive priorities from costs, and only their order matters.
                let priority = require_finite(value.extract()?)? as i32;
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_priority(var, priority)
                });
            }
            "vbasis" => {
                let status = usize::try_from(-i64::from(extract_integer(value)?))
                    .ok()
                    .and_then(|index| STATUSES.get(index));
                let make_error = || Code::InvalidArgument.error("VBasis is 0, -1, -2 or -3");
                let &status = status.ok_or_else(make_error)?;
                self.queue_metadata_edit(move |state| {
                    state.gurobi_model.model.set_var_status(var, status)
                });
            }
            "scennlb" => self.set_scenario_field(Field::Lower(var), value)?,
            "scennub" => self.set_scenario_field(Field::Upper(var), value)?,
            "scennobj" => self.set_scenario_field(Field::Cost(var), value)?,
            _ => return Err(AttributeError::Unknown),
        }
        Ok(())
    }
}
