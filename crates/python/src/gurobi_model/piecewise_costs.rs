//! Piecewise-linear costs. A variable has either one of them or a linear cost, never both.

use orbitope::{GenConstr, General, Var, VariableKind};
use pyo3::prelude::*;

use super::{Field, GurobiModel, VarType};
use crate::errors;

impl GurobiModel {
    /// Adds the auxiliary variable and constraint of a piecewise-linear cost of `var`.
    pub fn add_cost_var(
        &mut self,
        var: Var,
        points: Vec<(f64, f64)>,
    ) -> PyResult<(Var, GenConstr)> {
        let added = self.model.add_piecewise_cost(var, points).map_err(errors::from_model)?;
        self.types.push(VarType::Other(VariableKind::Continuous));
        Ok(added)
    }

    /// Makes `cost_var`, from [`add_cost_var`](Self::add_cost_var), the only cost of `var`.
    pub fn set_cost_var(&mut self, var: Var, cost_var: Var) {
        self.set_field(Field::Cost(var), 0.0);
        self.model.set_cost(cost_var, 1.0);
        self.cost_vars.insert(var, cost_var);
    }

    pub fn remove_piecewise_costs(&mut self) {
        std::mem::take(&mut self.cost_vars).into_values().for_each(|var| self.remove_var(var));
    }

    /// Whether `general` defines a piecewise-linear cost, and so is not a user constraint.
    pub fn is_piecewise_cost(&self, general: &General) -> bool {
        matches!(general, General::Piecewise { y, .. } if !self.visible_vars.contains(*y))
    }
}
