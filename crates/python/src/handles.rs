//! `Var`, `Constr` and `GenConstr`. Each holds only its model and a handle, and several Python
//! objects may refer to the same item.

use orbitope::{Constr, GenConstr, Idx, Var};
use pyo3::prelude::*;

use crate::attributes::Value;
use crate::errors::Code;
use crate::linear::Linear;
use crate::state::{Item, State};
use crate::terms::Terms;

/// A variable.
#[pyclass(frozen, module = "orbitope", name = "Var")]
pub struct PyVar {
    pub state: Py<State>,
    pub var: Var,
}

/// A linear constraint.
#[pyclass(frozen, module = "orbitope", name = "Constr")]
pub struct PyConstr {
    pub state: Py<State>,
    pub constr: Constr,
}

/// A general constraint or a special ordered set.
#[pyclass(frozen, module = "orbitope", name = "GenConstr")]
pub struct PyGenConstr {
    pub state: Py<State>,
    pub general: GenConstr,
}

macro_rules! handles {
    ($($class:ty, $field:ident: $handle:ty, $item:path, $label:literal;)*) => {$(
        impl $class {
            pub fn new(state: &Bound<State>, $field: $handle) -> Self {
                Self { state: state.clone().unbind(), $field }
            }

            /// Returns the handle, or an error if it does not belong to `state`.
            pub fn resolve_in(&self, state: &Bound<State>) -> PyResult<$handle> {
                if self.state.is(state) && state.try_borrow()?.contains($item(self.$field)) {
                    Ok(self.$field)
                } else {
                    Err(Code::NotInModel.error(concat!("the ", $label, " is not in the model")))
                }
            }
        }

        #[pymethods]
        #[allow(non_snake_case, reason = "the names are gurobipy's")]
        impl $class {
            fn getAttr(&self, py: Python, attrname: &str) -> PyResult<Value> {
                self.state.try_borrow(py)?.get_attribute(py, $item(self.$field), attrname)
            }

            fn setAttr(&self, attrname: &str, newvalue: &Bound<PyAny>) -> PyResult<()> {
                let mut state = State::borrow_for_edit(self.state.bind(newvalue.py()))?;
                state.set_attribute($item(self.$field), attrname, newvalue)
            }

            fn __getattr__(&self, py: Python, name: &str) -> PyResult<Value> {
                self.getAttr(py, name)
            }

            fn __setattr__(&self, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
                self.setAttr(name, value)
            }

            fn sameAs(&self, other: &Self) -> bool {
                self.state.is(&other.state) && self.$field == other.$field
            }

            /// Different variables must never collide, because comparing them has no truth value.
            fn __hash__(&self, py: Python) -> PyResult<u64> {
                Ok((self.state.try_borrow(py)?.serial_number << 32) + self.$field.index() as u64)
            }

            fn __copy__(slf: Py<Self>) -> Py<Self> {
                slf
            }

            fn __deepcopy__(slf: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
                slf
            }

            fn __repr__(&self, py: Python) -> PyResult<String> {
                let description = self.state.try_borrow(py)?.describe_item($item(self.$field));
                Ok(format!(concat!("<gurobi.", $label, " {}>"), description))
            }
        }
    )*};
}

handles! {
    PyVar, var: Var, Item::Var, "Var";
    PyConstr, constr: Constr, Item::Constr, "Constr";
    PyGenConstr, general: GenConstr, Item::General, "GenConstr";
}

impl PyVar {
    pub fn to_linear(&self, py: Python, coefficient: f64) -> Linear {
        let (owner, terms) = (Some(self.state.clone_ref(py)), Terms::One((self.var, coefficient)));
        Linear { owner, terms, constant: 0.0 }
    }
}

/// Programs read values in inner loops, and these getters avoid the failed lookup before
/// `__getattr__`.
#[pymethods]
impl PyVar {
    #[getter(X)]
    fn value(&self, py: Python) -> PyResult<Value> {
        self.getAttr(py, "X")
    }

    #[getter(x)]
    fn value_in_lower_case(&self, py: Python) -> PyResult<Value> {
        self.getAttr(py, "x")
    }
}

#[pymethods]
impl PyConstr {
    fn __eq__(&self, other: &Self) -> bool {
        self.sameAs(other)
    }
}

#[pymethods]
impl PyGenConstr {
    fn __eq__(&self, other: &Self) -> bool {
        self.sameAs(other)
    }
}
