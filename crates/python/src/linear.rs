//! `Linear`: the common representation of numbers, variables and expressions as operands.

use orbitope::{Expr, Var};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyFrozenSet, PyInt, PyIterator, PyList, PyMapping, PySet, PyTuple};

use crate::errors::Code;
use crate::expr::LinExpr;
use crate::handles::PyVar;
use crate::state::State;
use crate::terms::Terms;

#[derive(Default)]
pub struct Linear {
    /// The model that the variables belong to, once there are any.
    pub owner: Option<Py<State>>,
    pub terms: Terms,
    pub constant: f64,
}

/// Extracts a Python or numpy scalar. Returns `None` for an array, even one with a single element.
pub fn extract_number(object: &Bound<PyAny>) -> Option<f64> {
    if let Ok(float) = object.cast_exact::<PyFloat>() {
        return Some(float.value());
    }
    if object.is_exact_instance_of::<PyInt>() {
        return object.extract().ok();
    }
    let is_operand =
        object.is_exact_instance_of::<PyVar>() || object.is_exact_instance_of::<LinExpr>();
    if is_operand || (!object.is_instance_of::<PyFloat>() && is_array(object)) {
        return None;
    }
    object.extract().ok()
}

/// Whether `object` is a numpy array or array-like, with at least one dimension.
pub fn is_array(object: &Bound<PyAny>) -> bool {
    let py = object.py();
    let dimensions = object.getattr(intern!(py, "ndim")).and_then(|count| count.extract::<u8>());
    dimensions.is_ok_and(|count| count > 0)
        && object.hasattr(intern!(py, "__array__")).unwrap_or(false)
}

/// Whether `object` is a pandas `DataFrame` or the like, which iterates over its column labels.
pub fn is_table(object: &Bound<PyAny>) -> PyResult<bool> {
    Ok(object.getattr_opt(intern!(object.py(), "ndim"))?.is_some()
        && object.get_type().hasattr(intern!(object.py(), "columns"))?)
}

/// Iterates over values that are paired with others by position. It rejects the containers that
/// would yield keys, or an arbitrary order.
#[pyfunction]
pub fn iterate_in_order<'py>(values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyIterator>> {
    let is_sequence = values.is_instance_of::<PyList>() || values.is_instance_of::<PyTuple>();
    let hint = if is_sequence {
        None
    } else if values.is_instance_of::<PySet>() || values.is_instance_of::<PyFrozenSet>() {
        Some("it has no order, so pass a list")
    } else if values.cast::<PyMapping>().is_ok() {
        Some("pass its .values(), or a list")
    } else {
        is_table(values)?.then_some("pass its .to_numpy(), or one column")
    };
    let Some(hint) = hint else { return values.try_iter() };
    let kind = values.get_type().name()?;
    Err(PyTypeError::new_err(format!("expected a sequence, not a {kind}; {hint}")))
}

impl Linear {
    pub fn from_object(object: &Bound<PyAny>) -> Option<Self> {
        if let Ok(var) = object.cast_exact::<PyVar>() {
            Some(var.get().to_linear(object.py(), 1.0))
        } else if let Ok(expr) = object.cast_exact::<LinExpr>() {
            Some(expr.borrow().0.copy(object.py()))
        } else {
            extract_number(object).map(|constant| Self { constant, ..Self::default() })
        }
    }

    /// Like [`from_object`](Self::from_object), but also accepts a matrix object with one element, and fails otherwise.
    pub fn require(object: &Bound<PyAny>) -> PyResult<Self> {
        let only_element = || Self::from_object(&object.call_method0("item").ok()?);
        Self::from_object(object).or_else(only_element).ok_or_else(|| {
            let kind = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
            PyTypeError::new_err(format!("expected a number, Var or LinExpr, not {kind}"))
        })
    }

    pub fn from_expr(owner: &Bound<State>, Expr { terms, constant }: Expr) -> Self {
        Self { owner: Some(owner.clone().unbind()), terms: terms.into(), constant }
    }

    /// Copies the expression in constant time, since the terms are shared.
    pub fn copy(&self, py: Python) -> Self {
        let owner = self.owner.as_ref().map(|owner| owner.clone_ref(py));
        Self { owner, terms: self.terms.clone(), constant: self.constant }
    }

    /// Records `owner` as the model of the variables. Fails if the expression has another model.
    pub fn set_owner(&mut self, py: Python, owner: Option<&Py<State>>) -> PyResult<()> {
        match (&self.owner, owner) {
            (Some(current), Some(new_owner)) if !current.is(new_owner) => {
                return Err(Code::NotInModel.error("the variables belong to different models"));
            }
            (None, Some(new_owner)) => self.owner = Some(new_owner.clone_ref(py)),
            _ => {}
        }
        Ok(())
    }

    /// Adds `other` times `factor`.
    pub fn add(&mut self, py: Python, other: &Self, factor: f64) -> PyResult<()> {
        self.set_owner(py, other.owner.as_ref())?;
        self.terms.append(&other.terms, factor);
        self.constant += factor * other.constant;
        Ok(())
    }

    pub fn scaled(self, factor: f64) -> Self {
        let mut terms = Terms::Empty;
        terms.append(&self.terms, factor);
        Self { owner: self.owner, terms, constant: factor * self.constant + 0.0 }
    }

    /// Returns the product, with an auxiliary variable for each product of two binaries.
    pub fn multiply(self, py: Python, other: Self) -> PyResult<Self> {
        if other.terms.len() == 0 {
            return Ok(self.scaled(other.constant));
        }
        if self.terms.len() == 0 {
            return Ok(other.scaled(self.constant));
        }
        let mut product = Self { constant: self.constant * other.constant, ..Self::default() };
        product.set_owner(py, self.owner.as_ref())?;
        product.set_owner(py, other.owner.as_ref())?;
        let owner = product.owner.as_ref().expect("there are variables").bind(py);
        let (left, right) = (self.to_expr_in(owner)?.terms, other.to_expr_in(owner)?.terms);
        let mut terms = self.terms.scaled(other.constant);
        other.terms.copy_to(&mut terms, self.constant);
        terms.retain(|&(_, coefficient)| coefficient != 0.0);
        let mut state = State::borrow_for_edit(owner)?;
        for &(one, coefficient) in &left {
            for &(other, factor) in &right {
                terms.push((state.get_or_add_product(one, other)?, coefficient * factor));
            }
        }
        drop(state);
        Ok(Self { terms: terms.into(), ..product })
    }

    /// Returns the expression, or an error if its variables are not in `owner` or a coefficient is
    /// not finite.
    pub fn to_expr_in(&self, owner: &Bound<State>) -> PyResult<Expr> {
        if self.owner.as_ref().is_some_and(|current| !current.is(owner)) {
            return Err(Code::NotInModel.error("a variable belongs to another model"));
        }
        let (terms, state) = (self.terms.scaled(1.0), owner.try_borrow()?);
        let is_removed = |&(var, _): &(Var, f64)| !state.gurobi_model.contains_var(var);
        if terms.iter().any(is_removed) {
            return Err(Code::NotInModel.error("a variable has been removed from the model"));
        }
        if self.constant.is_nan() || !terms.iter().all(|(_, coefficient)| coefficient.is_finite()) {
            return Err(Code::InvalidArgument.error("a coefficient or constant is NaN or infinite"));
        }
        Ok(Expr { terms, constant: self.constant })
    }
}

impl<'py> FromPyObject<'_, 'py> for Linear {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::require(&object)
    }
}
