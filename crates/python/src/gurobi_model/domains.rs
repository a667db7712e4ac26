//! The types and bounds of variables. `VType`, `LB` and `UB` are independent attributes, whereas
//! the model knows a binary variable only as an integer with bounds within [0, 1].

use orbitope::{Bounds, Col, Var, VariableKind};
use pyo3::prelude::*;

use super::{GurobiModel, VarType};
use crate::errors::Code;

impl GurobiModel {
    /// Replaces the inferred types by those of a file that lists its binary variables.
    pub fn declare_binaries(&mut self, binaries: &[Col]) {
        for var in std::mem::take(&mut self.inferred_binaries) {
            self.types[var] = VarType::Other(VariableKind::Integer);
        }
        let vars = binaries.iter().map(|&col| self.model.vars()[col]);
        vars.filter(|&var| self.model.is_binary(var))
            .for_each(|var| self.types[var] = VarType::Binary);
    }

    /// Fails if the meaning of a bound depends on a type that was only inferred.
    pub fn check_inferred_types(&self) -> PyResult<()> {
        let is_ambiguous =
            |var: &&Var| self.inferred_binaries.contains(var) && self.contains_var(**var);
        self.unclipped_bounds.keys().find(is_ambiguous).map_or(Ok(()), |&var| {
            Err(Code::InvalidArgument.error(format!(
                "`{}` was read as an integer from 0 to 1, and now has a bound beyond that range; set its VType to \"I\" to apply the bound, or to \"B\" to keep it binary",
                self.model.var_name(var)
            )))
        })
    }

    pub fn get_type(&self, var: Var) -> VarType {
        self.types[var]
    }

    /// Leaves `LB` and `UB` as they are, so the three can be set in any order.
    pub fn set_type(&mut self, var: Var, kind: VarType) {
        let bounds = self.get_bounds(var);
        self.types[var] = kind;
        self.inferred_binaries.remove(&var);
        self.model.set_kind(var, kind.variable(bounds, 0.0).kind);
        self.set_bounds(var, bounds);
    }

    pub(super) fn get_bounds(&self, var: Var) -> Bounds {
        self.unclipped_bounds.get(&var).copied().unwrap_or_else(|| self.model.variable(var).bounds)
    }

    pub(super) fn set_bounds(&mut self, var: Var, bounds: Bounds) {
        let clipped = self.types[var].variable(bounds, 0.0).bounds;
        self.model.set_var_bounds(var, clipped);
        match clipped == bounds {
            true => self.unclipped_bounds.remove(&var),
            false => self.unclipped_bounds.insert(var, bounds),
        };
    }
}
