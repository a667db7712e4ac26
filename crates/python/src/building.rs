//! Adding, changing and removing variables, linear constraints and objectives.

use std::fmt::Write;

use orbitope::{Bounds, Constr, Expr, General, Idx, Rank};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyTuple};

use crate::comparison::{Condition, Relation, TempConstr};
use crate::errors::Code;
use crate::gurobi_model::{
    Field, VarType, build_comparison, check_tolerance, normalize_bound, require_finite,
};
use crate::handles::{PyConstr, PyGenConstr, PyVar};
use crate::linear::Linear;
use crate::state::{Item, State};

/// A value for all the variables being added, or one for each.
#[derive(FromPyObject)]
enum ScalarOrList<T> {
    Scalar(T),
    List(Vec<T>),
}

impl<T> ScalarOrList<T> {
    fn get(&self, position: usize) -> PyResult<&T> {
        match self {
            Self::Scalar(value) => Ok(value),
            Self::List(values) => values.get(position).ok_or_else(|| {
                Code::InvalidArgument.error("a list has fewer values than there are variables")
            }),
        }
    }
}

/// Sets `name` to `prefix[i,j]`, or clears it if `prefix` is empty.
fn write_subscripted_name(name: &mut String, prefix: &str, key: &Bound<PyAny>) -> PyResult<()> {
    name.clear();
    if prefix.is_empty() {
        return Ok(());
    }
    name.push_str(prefix);
    let mut separator = '[';
    let mut push = |part: &Bound<PyAny>| {
        name.push(std::mem::replace(&mut separator, ','));
        match part.cast_exact::<PyInt>().ok().and_then(|integer| integer.extract::<i64>().ok()) {
            Some(integer) => _ = write!(name, "{integer}"),
            None => name.push_str(&part.str()?.to_string_lossy()),
        }
        PyResult::Ok(())
    };
    match key.cast::<PyTuple>() {
        Ok(parts) if !parts.is_empty() => parts.iter_borrowed().try_for_each(|part| push(&part))?,
        _ => push(key)?,
    }
    name.push(']');
    Ok(())
}

fn validate_domain(lower: f64, upper: f64, cost: f64) -> PyResult<(Bounds, f64)> {
    Ok((Bounds::new(normalize_bound(lower)?, normalize_bound(upper)?), require_finite(cost)?))
}

impl State {
    fn add_row(&mut self, name: &str, expr: Expr, relation: Relation) -> PyResult<Constr> {
        let row = build_comparison(expr, relation)?;
        Ok(self.begin_addition().add_constr(name, row, relation))
    }

    fn add_range(&mut self, name: &str, expr: Expr, range: Bounds) -> PyResult<Constr> {
        let (lower, upper) = (normalize_bound(range.lower)?, normalize_bound(range.upper)?);
        if lower == f64::NEG_INFINITY {
            return self.add_row(name, expr - upper, Relation::AtMost);
        }
        if upper == f64::INFINITY {
            return self.add_row(name, expr - lower, Relation::AtLeast);
        }
        let row = expr.within(Bounds::new(lower, upper));
        if !row.bounds.lower.is_finite() || !row.bounds.upper.is_finite() {
            let message =
                "a range has an infinite constant, a lower bound of +inf or an upper bound of -inf";
            return Err(Code::InvalidArgument.error(message));
        }
        let constr = self.begin_addition().add_constr(name, row, Relation::Equal);
        let slack = self.gurobi_model.add_range_var(constr);
        // The row's bounds have been rounded by moving the constant, so their difference is inexact.
        self.gurobi_model.set_field(Field::Upper(slack), upper - lower);
        Ok(constr)
    }
}

#[pymethods]
impl State {
    fn add_var(
        slf: &Bound<Self>,
        numbers: (f64, f64, f64),
        kind: VarType,
        name: &str,
        column: Vec<(f64, Bound<PyConstr>)>,
    ) -> PyResult<PyVar> {
        let entry = |(entry, constr): &(f64, Bound<PyConstr>)| {
            Ok((constr.get().resolve_in(slf)?, require_finite(*entry)?))
        };
        let column = column.iter().map(entry).collect::<PyResult<Vec<_>>>()?;
        let domain = validate_domain(numbers.0, numbers.1, numbers.2)?;
        let var = Self::borrow_for_edit(slf)?.begin_addition().add_var(name, kind, domain, &column);
        Ok(PyVar::new(slf, var))
    }

    /// Adds a variable for each of `keys`. A single name is a prefix, to which each key is appended
    /// as a subscript.
    fn add_vars(
        slf: &Bound<Self>,
        keys: &Bound<PyList>,
        numbers: (ScalarOrList<f64>, ScalarOrList<f64>, ScalarOrList<f64>),
        kind: ScalarOrList<VarType>,
        names: ScalarOrList<String>,
    ) -> PyResult<Vec<PyVar>> {
        let ((lower, upper, cost), mut name) = (numbers, String::new());
        // Invalid values are found before any variable is added.
        let get_domain =
            |index| validate_domain(*lower.get(index)?, *upper.get(index)?, *cost.get(index)?);
        (0..keys.len()).try_for_each(|index| get_domain(index).map(drop))?;
        let add = |(index, key)| {
            match &names {
                ScalarOrList::Scalar(prefix) => write_subscripted_name(&mut name, prefix, &key)?,
                ScalarOrList::List(_) => name.clone_from(names.get(index)?),
            }
            let domain = get_domain(index)?;
            let var = Self::borrow_for_edit(slf)?.begin_addition().add_var(
                &name,
                *kind.get(index)?,
                domain,
                &[],
            );
            Ok(PyVar::new(slf, var))
        };
        keys.iter().enumerate().map(add).collect()
    }

    /// Replaces the cost of `var` by the piecewise-linear function through `points`.
    fn set_piecewise_cost(slf: &Bound<Self>, var: &PyVar, points: Vec<(f64, f64)>) -> PyResult<()> {
        let (var, mut state) = (var.resolve_in(slf)?, Self::borrow_for_edit(slf)?);
        let (cost_var, handle) = state.gurobi_model.add_cost_var(var, points)?;
        state.general_count = handle.index() + 1;
        state.queue_edit(move |state| state.gurobi_model.set_cost_var(var, cost_var));
        Ok(())
    }

    /// Returns `prefix[key]`, the name of one constraint of `addConstrs`.
    #[staticmethod]
    fn format_subscripted_name(prefix: &str, key: &Bound<PyAny>) -> PyResult<String> {
        let mut name = String::new();
        write_subscripted_name(&mut name, prefix, key)?;
        Ok(name)
    }

    fn add_constr(slf: &Bound<Self>, row: &TempConstr, name: &str) -> PyResult<Py<PyAny>> {
        let expr = row.linear.to_expr_in(slf)?;
        let constr = match row.condition {
            Condition::Relation(relation) => {
                Self::borrow_for_edit(slf)?.add_row(name, expr, relation)?
            }
            Condition::Range(range) => Self::borrow_for_edit(slf)?.add_range(name, expr, range)?,
            Condition::Indicator(relation, trigger, when_one) => {
                let trigger = PyVar::new(slf, trigger).resolve_in(slf)?;
                let indicator =
                    General::Indicator(trigger, when_one, build_comparison(expr, relation)?);
                return Self::add_general(slf, name, indicator)?.into_py_any(slf.py());
            }
        };
        PyConstr::new(slf, constr).into_py_any(slf.py())
    }

    fn set_coefficient(
        slf: &Bound<Self>,
        constr: &PyConstr,
        var: &PyVar,
        value: f64,
    ) -> PyResult<()> {
        let (constr, var, value) =
            (constr.resolve_in(slf)?, var.resolve_in(slf)?, require_finite(value)?);
        Self::borrow_for_edit(slf)?
            .queue_edit(move |state| state.gurobi_model.set_coefficient(constr, var, value));
        Ok(())
    }

    fn remove(slf: &Bound<Self>, item: &Bound<PyAny>) -> PyResult<()> {
        let (owner, item) = if let Ok(var) = item.cast::<PyVar>() {
            (&var.get().state, Item::Var(var.get().var))
        } else if let Ok(constr) = item.cast::<PyConstr>() {
            (&constr.get().state, Item::Constr(constr.get().constr))
        } else {
            let general = item.cast::<PyGenConstr>()?.get();
            (&general.state, Item::General(general.general))
        };
        let mut state = Self::borrow_for_edit(slf)?;
        if !owner.is(slf) {
            return Err(Code::NotInModel.error("the item to remove belongs to another model"));
        }
        if state.contains(item) {
            state.queue_removal(item);
        }
        Ok(())
    }

    /// Sets the only objective or, if `rank` is given, the objective with index `number`. `rank`
    /// holds the priority, the weight, the absolute and relative tolerances, and the name.
    fn set_objective(
        slf: &Bound<Self>,
        objective: Linear,
        number: usize,
        rank: Option<(i32, f64, f64, f64, String)>,
    ) -> PyResult<()> {
        let mut expr = objective.to_expr_in(slf)?;
        require_finite(expr.constant)?;
        if let Some((_, weight, absolute_tolerance, relative_tolerance, _)) = rank {
            require_finite(weight)?;
            check_tolerance(absolute_tolerance).and(check_tolerance(relative_tolerance))?;
        }
        let mut state = Self::borrow_for_edit(slf)?;
        let old_var_count = state.gurobi_model.model.vars().len();
        state.queue_edit(move |state| {
            if number == 0 {
                state.gurobi_model.remove_piecewise_costs();
            }
            let model = &mut state.gurobi_model.model;
            // Variables that were added after this call keep the costs that they came with.
            let is_later =
                |var| number == 0 && model.col(var).is_some_and(|col| col.index() >= old_var_count);
            expr.terms
                .extend(model.objective().terms.into_iter().filter(|&(var, _)| is_later(var)));
            let Some((priority, weight, absolute_tolerance, relative_tolerance, name)) = rank
            else {
                return model.set_objective(expr);
            };
            let rank = Rank { priority, weight, absolute_tolerance, relative_tolerance };
            model.set_ranked_objective(number, expr, rank);
            state.gurobi_model.model.set_objective_name(number, &name);
        });
        Ok(())
    }
}
