//! Editing a model. Each edit is passed on to the stored simplex, if there is one.

use std::collections::BTreeMap;

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Constraint, Sense, Variable, VariableKind};

use super::warm_start::EditKind;
use super::{Comparison, Constr, Expr, Model, Var};

impl Model {
    /// Names the model.
    pub fn set_name(&mut self, name: &str) {
        name.clone_into(&mut self.problem.name);
    }

    /// Adds a variable.
    pub fn add_var(&mut self, name: &str, variable: Variable) -> Var {
        self.add_column(name, variable, &[])
    }

    /// Adds a variable with coefficients in existing constraints, as column generation does.
    pub fn add_column(&mut self, name: &str, variable: Variable, column: &[(Constr, f64)]) -> Var {
        let mut entries = BTreeMap::new();
        for &(constr, coefficient) in column {
            *entries.entry(self.require_row(constr)).or_default() += coefficient;
        }
        let entries = Vec::from_iter(entries);
        self.problem.add_column(name, variable, &entries);
        self.warm_start
            .apply_edit(EditKind::Column, |simplex| _ = simplex.add_col(&variable, &entries));
        self.vars.push()
    }

    /// Adds a linear constraint.
    pub fn add_constr(&mut self, name: &str, comparison: Comparison) -> Constr {
        let Constraint { terms, bounds } = self.to_column_constraint(&comparison);
        self.warm_start.apply_edit(EditKind::Row, |simplex| _ = simplex.add_row(bounds, &terms));
        self.problem.add_row(name, bounds, terms);
        self.constrs.push()
    }

    /// Removes variables and constraints, in one pass over the model.
    ///
    /// A variable that is removed is deleted from every sum and set. Each product of which it is a
    /// factor is removed too, as is each general constraint that requires it.
    pub fn remove(&mut self, vars: &[Var], constrs: &[Constr]) {
        if vars.is_empty() && constrs.is_empty() {
            return;
        }
        vars.iter().for_each(|&var| self.vars.remove_handle(var));
        constrs.iter().for_each(|&constr| self.constrs.remove_handle(constr));
        self.remove_dependents();
        let (cols, rows) = (self.vars.compact_indices(), self.constrs.compact_indices());
        self.problem.retain(|col| cols[col], |row| rows[row]);
        self.warm_start
            .apply_edit(EditKind::Row, |simplex| simplex.retain(|col| cols[col], |row| rows[row]));
    }

    /// Changes a variable's bounds.
    pub fn set_var_bounds(&mut self, var: Var, bounds: Bounds) {
        let col = self.require_col(var);
        self.problem.variable_mut(col).bounds = bounds;
        self.warm_start.apply_edit(EditKind::Bounds, |simplex| simplex.set_col_bounds(col, bounds));
    }

    /// Changes a variable's coefficient in the objective.
    pub fn set_cost(&mut self, var: Var, cost: f64) {
        let col = self.require_col(var);
        if std::mem::replace(&mut self.problem.variable_mut(col).cost, cost) != cost {
            self.warm_start.apply_edit(EditKind::Cost, |simplex| simplex.set_cost(col, cost));
        }
    }

    /// Changes which values within its bounds a variable may take.
    pub fn set_kind(&mut self, var: Var, kind: VariableKind) {
        self.problem.variable_mut(self.require_col(var)).kind = kind;
    }

    /// Renames a variable.
    pub fn set_var_name(&mut self, var: Var, name: &str) {
        self.problem.set_variable_name(self.require_col(var), name);
    }

    /// Changes a constraint's bounds.
    pub fn set_constr_bounds(&mut self, constr: Constr, bounds: Bounds) {
        let row = self.require_row(constr);
        self.problem.set_row_bounds(row, bounds);
        self.warm_start.apply_edit(EditKind::Bounds, |simplex| simplex.set_row_bounds(row, bounds));
    }

    /// Renames a constraint.
    pub fn set_constr_name(&mut self, constr: Constr, name: &str) {
        self.problem.set_row_name(self.require_row(constr), name);
    }

    /// Changes, creates or, with zero, removes one coefficient.
    pub fn set_coefficient(&mut self, constr: Constr, var: Var, coefficient: f64) {
        self.problem.set_coefficient(self.require_row(constr), self.require_col(var), coefficient);
        self.warm_start.discard_simplex();
    }

    /// Sets the direction of optimisation, for every objective.
    pub fn set_sense(&mut self, sense: Sense) {
        if std::mem::replace(&mut self.problem.sense, sense) != sense {
            self.warm_start.discard_simplex();
        }
    }

    /// Replaces the objective; the first, if there are several.
    pub fn set_objective(&mut self, objective: impl Into<Expr>) {
        let Expr { terms, constant } = objective.into();
        let mut costs = IndexVec::from(vec![0.0; self.vars().len()]);
        terms.into_iter().for_each(|(var, cost)| costs[self.require_col(var)] += cost);
        costs.enumerated().for_each(|(col, &cost)| self.set_cost(self.vars()[col], cost));
        self.set_objective_constant(constant);
    }

    /// Changes the objective's constant term.
    pub fn set_objective_constant(&mut self, constant: f64) {
        self.problem.objective_constant = constant;
    }

    /// Sets or clears a variable's value in the start of a search. The solver completes the start.
    pub fn set_start(&mut self, var: Var, value: Option<f64>) {
        match value {
            Some(value) => self.starts.insert(var, value),
            None => self.starts.remove(&var),
        };
    }

    /// A variable's value in the start, if it has one.
    pub fn start(&self, var: Var) -> Option<f64> {
        self.starts.get(&var).copied()
    }

    /// Variables of higher priority are branched on first. The default is zero.
    pub fn set_priority(&mut self, var: Var, priority: i32) {
        self.priorities.insert(var, priority);
    }

    /// A variable's priority in branching.
    pub fn priority(&self, var: Var) -> i32 {
        self.priorities.get(&var).copied().unwrap_or_default()
    }

    /// The linear relaxation, with the same handles. Every variable is continuous, general
    /// constraints are removed, and products are held only by their linear constraints.
    /// Piecewise-linear costs belong to the objective, so they stay.
    pub fn relaxed(&self) -> Self {
        let mut relaxed = self.clone();
        for handle in self
            .list_general_constraints()
            .filter(|handle| !self.piecewise_costs.contains_key(handle))
        {
            relaxed.remove_general_constraint(handle);
        }
        for (product, factors) in std::mem::take(&mut relaxed.products).iter() {
            for comparison in super::lowering::linearize_and(product, &factors) {
                relaxed.add_constr(self.var_name(product), comparison);
            }
        }
        for &var in self.vars().iter() {
            let Variable { bounds: Bounds { lower, upper }, kind, .. } = self.variable(var);
            if kind.is_semi() {
                relaxed.set_var_bounds(var, Bounds::new(lower.min(0.0), upper.max(0.0)));
            }
            relaxed.set_kind(var, VariableKind::Continuous);
        }
        relaxed
    }
}
