//! Arithmetic and comparison, which are the same for `Var` and `LinExpr`.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyZeroDivisionError;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyDict, PyList, PyRange, PySet, PyString, PyTuple};

use crate::comparison::{Relation, TempConstr};
use crate::errors::{Code, make_nonlinear_error};
use crate::expr::LinExpr;
use crate::handles::PyVar;
use crate::linear::{Linear, extract_number, is_array};

type Object<'py> = Bound<'py, PyAny>;

fn wrap_expression(py: Python, linear: Linear) -> PyResult<Object> {
    LinExpr(linear).into_bound_py_any(py)
}

/// Handles non-scalar operands: an array is passed to the matrix API, and any other type gets
/// `NotImplemented`.
fn delegate_operator<'py>(
    operator: &str,
    left: &Object<'py>,
    right: &Object<'py>,
) -> PyResult<Object<'py>> {
    let py = left.py();
    if is_array(left) || is_array(right) {
        py.import("orbitope._matrix")?.call_method1("broadcast", (operator, left, right))
    } else {
        Ok(py.NotImplemented().into_bound(py))
    }
}

fn add<'py>(left: &Object<'py>, right: &Object<'py>, sign: f64) -> PyResult<Object<'py>> {
    let (Some(mut sum), Some(other)) = (Linear::from_object(left), Linear::from_object(right))
    else {
        return delegate_operator(if sign > 0.0 { "add" } else { "sub" }, left, right);
    };
    sum.add(left.py(), &other, sign)?;
    wrap_expression(left.py(), sum)
}

fn multiply<'py>(left: &Object<'py>, right: &Object<'py>) -> PyResult<Object<'py>> {
    match (Linear::from_object(left), Linear::from_object(right)) {
        (Some(one), Some(other)) => wrap_expression(left.py(), one.multiply(left.py(), other)?),
        _ => delegate_operator("mul", left, right),
    }
}

fn divide<'py>(left: &Object<'py>, right: &Object<'py>) -> PyResult<Object<'py>> {
    match (Linear::from_object(left), Linear::from_object(right)) {
        (_, Some(divisor)) if divisor.terms.len() > 0 => {
            Err(make_nonlinear_error("division by a variable"))
        }
        (_, Some(Linear { constant: 0.0, .. })) => {
            Err(PyZeroDivisionError::new_err("division by zero"))
        }
        (Some(linear), Some(Linear { constant: divisor, .. })) => {
            // Multiplying by the reciprocal would round twice: 49·x / 49 must be x.
            let mut terms = linear.terms.scaled(1.0);
            terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            let (terms, constant) = (terms.into(), linear.constant / divisor);
            wrap_expression(left.py(), Linear { terms, constant, ..linear })
        }
        _ => delegate_operator("truediv", left, right),
    }
}

fn raise_to_power<'py>(base: &Object<'py>, exponent: &Object<'py>) -> PyResult<Object<'py>> {
    match extract_number(exponent) {
        Some(0.0) => wrap_expression(base.py(), Linear { constant: 1.0, ..Linear::default() }),
        Some(1.0) => wrap_expression(base.py(), Linear::require(base)?),
        Some(2.0) => multiply(base, base),
        _ => Err(make_nonlinear_error("this power")),
    }
}

fn is_other_builtin(object: &Object) -> bool {
    object.is_none()
        || object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyDict>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyRange>()
}

fn compare<'py>(left: &Object<'py>, right: &Object<'py>, op: CompareOp) -> PyResult<Object<'py>> {
    let (py, mut difference, other) =
        (left.py(), Linear::require(left)?, Linear::from_object(right));
    let (relation, operator) = match op {
        CompareOp::Le => (Relation::AtMost, "le"),
        CompareOp::Ge => (Relation::AtLeast, "ge"),
        CompareOp::Eq => (Relation::Equal, "eq"),
        _ if other.is_none() => return Ok(py.NotImplemented().into_bound(py)),
        _ => {
            return Err(Code::NotSupported.error("a constraint takes <=, >= or ==, not <, > or !="));
        }
    };
    let is_sequence = || right.is_instance_of::<PyList>() || right.is_instance_of::<PyTuple>();
    let comparison = if let Some(other) = other {
        difference.add(py, &other, -1.0)?;
        TempConstr::new(difference, relation)
    } else if relation == Relation::Equal
        && is_sequence()
        && let Ok([lower, upper]) = right.extract::<[f64; 2]>()
    {
        TempConstr::range(difference, lower, upper)
    } else if relation == Relation::Equal && (is_sequence() || is_other_builtin(right)) {
        // Python would return `False`, which `addConstr` treats as the row 0 = 1.
        return py.import("orbitope._errors")?.call_method1("InvalidComparison", (right,));
    } else {
        return delegate_operator(operator, left, right);
    };
    comparison.into_bound_py_any(py)
}

macro_rules! operators {
    ($($class:ty),*) => {$(
        #[pymethods]
        impl $class {
            /// Makes numpy defer to the operators of this class.
            #[classattr]
            fn __array_priority__() -> f64 {
                100.0
            }

            fn __add__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                add(slf, other, 1.0)
            }

            fn __radd__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                add(other, slf, 1.0)
            }

            fn __sub__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                add(slf, other, -1.0)
            }

            fn __rsub__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                add(other, slf, -1.0)
            }

            fn __mul__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                multiply(slf, other)
            }

            fn __rmul__<'py>(slf: &Bound<'py, Self>, other: &Object<'py>) -> PyResult<Object<'py>> {
                multiply(other, slf)
            }

            fn __truediv__<'py>(slf: &Bound<'py, Self>, divisor: &Object<'py>) -> PyResult<Object<'py>> {
                divide(slf, divisor)
            }

            fn __rtruediv__<'py>(slf: &Bound<'py, Self>, dividend: &Object<'py>) -> PyResult<Object<'py>> {
                divide(dividend, slf)
            }

            fn __pow__<'py>(
                slf: &Bound<'py, Self>,
                exponent: &Object<'py>,
                _modulus: &Object<'py>,
            ) -> PyResult<Object<'py>> {
                raise_to_power(slf, exponent)
            }

            fn __rpow__(&self, _base: &Object, _modulus: &Object) -> PyResult<()> {
                Err(make_nonlinear_error("a variable exponent"))
            }

            fn __abs__(&self) -> PyResult<()> {
                Err(Code::NotSupported.error("abs() is nonlinear; add the constraint y == abs_(x)"))
            }

            /// In gurobipy, one element of a matrix object is itself one, with this method.
            fn item(slf: Py<Self>) -> Py<Self> {
                slf
            }

            fn __neg__(slf: &Bound<Self>) -> PyResult<LinExpr> {
                Ok(LinExpr(Linear::require(slf)?.scaled(-1.0)))
            }

            fn __pos__(slf: &Bound<Self>) -> PyResult<LinExpr> {
                Ok(LinExpr(Linear::require(slf)?))
            }

            fn __richcmp__<'py>(
                slf: &Bound<'py, Self>,
                other: &Object<'py>,
                op: CompareOp,
            ) -> PyResult<Object<'py>> {
                compare(slf, other, op)
            }
        }
    )*};
}

operators!(PyVar, LinExpr);
