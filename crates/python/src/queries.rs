//! Reading the model as it was at the last update.

use std::collections::BTreeSet;
use std::sync::{MutexGuard, PoisonError};

use orbitope::{Constr, Expr, GenConstr, General, Idx, Var};
use pyo3::prelude::*;

use crate::errors::Code;
use crate::expr::LinExpr;
use crate::handles::{PyConstr, PyGenConstr, PyVar};
use crate::linear::Linear;
use crate::state::{Item, State};

/// Finds handles by name. It is built on first use and then extended. The entries of items that have
/// been removed or renamed are deleted during lookups.
#[derive(Default)]
pub struct NameIndex<Handle> {
    entries: BTreeSet<(String, Handle)>,
    /// The handles with an index below this have been entered.
    end: usize,
}

#[derive(Default)]
pub struct NameIndexes {
    pub vars: NameIndex<Var>,
    pub constrs: NameIndex<Constr>,
}

impl<Handle: Idx + Ord> NameIndex<Handle> {
    pub fn record_rename(&mut self, handle: Handle, name: String) {
        if handle.index() < self.end {
            self.entries.insert((name, handle));
        }
    }

    /// The first handle with an index below `end` for which `get_name` returns `name`.
    fn find<'a>(
        &mut self,
        name: &str,
        end: usize,
        get_name: impl Fn(Handle) -> Option<&'a str>,
    ) -> Option<Handle> {
        let new_handles = (std::mem::replace(&mut self.end, end)..end).map(Handle::new);
        self.entries.extend(new_handles.filter_map(|new| Some((get_name(new)?.to_owned(), new))));
        let mut key = (name.to_owned(), Handle::new(0));
        loop {
            key.1 = self.entries.range(&key..).next().filter(|(other, _)| other == name)?.1;
            if get_name(key.1) == Some(name) {
                return Some(key.1);
            }
            self.entries.remove(&key);
        }
    }
}

impl State {
    pub fn iter_committed_vars(&self) -> impl Iterator<Item = Var> {
        let vars = self.gurobi_model.model.vars().iter().copied();
        vars.filter(|&var| {
            var.index() < self.committed.vars && self.gurobi_model.visible_vars.contains(var)
        })
    }

    pub fn iter_committed_constrs(&self) -> impl Iterator<Item = Constr> {
        let constrs = self.gurobi_model.model.constrs().iter().copied();
        constrs.filter(|&row| {
            row.index() < self.committed.constrs && self.gurobi_model.constrs.contains(row)
        })
    }

    /// Iterates over the special ordered sets if `is_sos`, and otherwise over the other general constraints.
    pub fn iter_committed_generals(&self, is_sos: bool) -> impl Iterator<Item = GenConstr> {
        let gurobi_model = &self.gurobi_model;
        gurobi_model.model.list_general_constraints().filter(move |&handle| {
            let is_selected = |(_, general): (_, &General)| {
                matches!(general, General::Sos(..)) == is_sos
                    && !gurobi_model.is_piecewise_cost(general)
            };
            gurobi_model.model.get_general_constraint(handle).is_some_and(is_selected)
                && gurobi_model.contains_general(handle)
                && self.is_committed(Item::General(handle))
        })
    }

    pub fn lock_names(&self) -> MutexGuard<'_, NameIndexes> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the text that `repr` shows after the class name.
    pub fn describe_item(&self, item: Item) -> String {
        let model = &self.gurobi_model.model;
        match item {
            _ if !self.contains(item) => "(removed)".to_owned(),
            _ if !self.is_committed(item) => "*Awaiting Model Update*".to_owned(),
            Item::Var(var) => match self.get_value(0, var) {
                Some(value) => format!("{} (value {value:?})", model.var_name(var)),
                None => model.var_name(var).to_owned(),
            },
            Item::Constr(constr) => model.constr_name(constr).to_owned(),
            Item::General(handle) => {
                model.get_general_constraint(handle).map_or("", |(name, _)| name).to_owned()
            }
            Item::Model => model.linear_part().name.clone(),
        }
    }
}

#[pymethods]
impl State {
    fn get_vars(slf: &Bound<Self>) -> PyResult<Vec<PyVar>> {
        Ok(slf.try_borrow()?.iter_committed_vars().map(|var| PyVar::new(slf, var)).collect())
    }

    fn get_constrs(slf: &Bound<Self>) -> PyResult<Vec<PyConstr>> {
        let state = slf.try_borrow()?;
        Ok(state.iter_committed_constrs().map(|constr| PyConstr::new(slf, constr)).collect())
    }

    fn get_generals(slf: &Bound<Self>, is_sos: bool) -> PyResult<Vec<PyGenConstr>> {
        let state = slf.try_borrow()?;
        Ok(state
            .iter_committed_generals(is_sos)
            .map(|handle| PyGenConstr::new(slf, handle))
            .collect())
    }

    fn find_var(slf: &Bound<Self>, name: &str) -> PyResult<Option<PyVar>> {
        let state = slf.try_borrow()?;
        let gurobi_model = &state.gurobi_model;
        let get_name =
            |var| gurobi_model.visible_vars.contains(var).then(|| gurobi_model.model.var_name(var));
        let found = state.lock_names().vars.find(name, state.committed.vars, get_name);
        Ok(found.map(|var| PyVar::new(slf, var)))
    }

    fn find_constr(slf: &Bound<Self>, name: &str) -> PyResult<Option<PyConstr>> {
        let state = slf.try_borrow()?;
        let gurobi_model = &state.gurobi_model;
        let get_name = |constr| {
            gurobi_model.constrs.contains(constr).then(|| gurobi_model.model.constr_name(constr))
        };
        let found = state.lock_names().constrs.find(name, state.committed.constrs, get_name);
        Ok(found.map(|constr| PyConstr::new(slf, constr)))
    }

    fn get_row(slf: &Bound<Self>, constr: &PyConstr) -> PyResult<LinExpr> {
        let mut terms =
            Vec::from_iter(slf.try_borrow()?.gurobi_model.get_row(constr.resolve_in(slf)?));
        terms.sort_by_key(|&(var, _)| var);
        Ok(LinExpr(Linear::from_expr(slf, Expr { terms, constant: 0.0 })))
    }

    fn get_column(slf: &Bound<Self>, var: &PyVar) -> PyResult<Vec<(f64, PyConstr)>> {
        let (var, state) = (var.resolve_in(slf)?, slf.try_borrow()?);
        let entries = state.gurobi_model.get_column(var);
        let entries = entries.filter(|&(constr, _)| state.is_committed(Item::Constr(constr)));
        Ok(entries.map(|(constr, entry)| (entry, PyConstr::new(slf, constr))).collect())
    }

    fn get_coefficient(slf: &Bound<Self>, constr: &PyConstr, var: &PyVar) -> PyResult<f64> {
        let (constr, var, state) =
            (constr.resolve_in(slf)?, var.resolve_in(slf)?, slf.try_borrow()?);
        let found = state.gurobi_model.model.terms(constr).find(|&(other, _)| other == var);
        Ok(found.map_or(0.0, |(_, coefficient)| coefficient))
    }

    fn get_objective(slf: &Bound<Self>, number: usize) -> PyResult<LinExpr> {
        let state = slf.try_borrow()?;
        let mut objective = match state.gurobi_model.model.get_ranked_objective(number) {
            Some((objective, _)) => objective,
            None if number == 0 => state.gurobi_model.model.objective(),
            None => {
                return Err(Code::InvalidArgument.error("the objective index must be below NumObj"));
            }
        };
        // As in gurobipy, piecewise-linear costs are not part of the expression.
        let gurobi_model = &state.gurobi_model;
        objective.terms.retain(|&(var, _)| {
            gurobi_model.visible_vars.contains(var)
                || (gurobi_model.model.get_product_factors(var).is_some()
                    && gurobi_model.contains_var(var))
        });
        Ok(LinExpr(Linear::from_expr(slf, objective)))
    }
}
