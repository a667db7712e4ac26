//! Removals. [`Model::remove`](orbitope::Model::remove) rebuilds the matrix, and programs call
//! `update` after each removal, so items are only marked until a solve or a file needs the model.

use orbitope::{Constr, GenConstr, Var};

use super::GurobiModel;

impl GurobiModel {
    pub fn remove_var(&mut self, var: Var) {
        if self.contains_var(var) {
            self.visible_vars.remove(var);
            self.removed_vars.insert(var);
        }
    }

    pub fn remove_constr(&mut self, constr: Constr) {
        if self.constrs.remove(constr) {
            self.removed_constrs.push(constr);
        }
    }

    /// Whether `var` exists, visible or not. A product is removed along with either factor.
    pub fn contains_var(&self, var: Var) -> bool {
        let has_factors = |factors: [Var; 2]| factors.iter().all(|&var| self.contains_var(var));
        self.visible_vars.contains(var)
            || (self.model.col(var).is_some()
                && !self.removed_vars.contains(&var)
                && self.model.get_product_factors(var).is_none_or(has_factors))
    }

    pub fn contains_general(&self, handle: GenConstr) -> bool {
        self.model.get_general_constraint(handle).is_some_and(|(_, general)| {
            self.removed_vars.is_empty()
                || general.required_variables().into_iter().all(|var| self.contains_var(var))
        })
    }

    /// Deletes the marked items from `model`.
    pub fn compact(&mut self) {
        let vars = Vec::from_iter(self.removed_vars.drain());
        let constrs = std::mem::take(&mut self.removed_constrs);
        if !vars.is_empty() || !constrs.is_empty() {
            self.model.remove(&vars, &constrs);
            self.columns.take();
        }
    }

    /// Compacts once half of all items are marked, which bounds the memory and the time they cost.
    pub fn compact_if_sparse(&mut self) {
        let removed_count = self.removed_vars.len() + self.removed_constrs.len();
        if 2 * removed_count > self.model.vars().len() + self.model.constrs().len() {
            self.compact();
        }
    }
}
