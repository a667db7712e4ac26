//! `TempConstr`: a comparison that has not yet been added to a model.

use orbitope::{Bounds, Var};
use pyo3::prelude::*;

use crate::errors::Code;
use crate::linear::Linear;

/// How a row's activity compares with its right-hand side.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    AtMost,
    AtLeast,
    Equal,
}

impl Relation {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::AtMost => "<",
            Self::AtLeast => ">",
            Self::Equal => "=",
        }
    }

    pub fn bounds(self, rhs: f64) -> Bounds {
        match self {
            Self::AtMost => Bounds::at_most(rhs),
            Self::AtLeast => Bounds::at_least(rhs),
            Self::Equal => Bounds::exactly(rhs),
        }
    }
}

impl<'py> FromPyObject<'_, 'py> for Relation {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        match object.extract::<&str>()? {
            "<" | "<=" | "L" => Ok(Self::AtMost),
            ">" | ">=" | "G" => Ok(Self::AtLeast),
            "=" | "==" | "E" => Ok(Self::Equal),
            other => Err(Code::InvalidArgument.error(format!("`{other}` is not a sense"))),
        }
    }
}

/// The condition that a comparison imposes on its expression.
#[derive(Clone, Copy)]
pub enum Condition {
    /// The expression has this relation to zero.
    Relation(Relation),
    /// The expression lies within these bounds.
    Range(Bounds),
    /// The expression has this relation to zero if the binary variable has this value.
    Indicator(Relation, Var, bool),
}

/// A comparison that has not yet been added to a model.
#[pyclass(frozen, module = "orbitope")]
pub struct TempConstr {
    pub linear: Linear,
    pub condition: Condition,
}

impl TempConstr {
    pub fn new(linear: Linear, relation: Relation) -> Self {
        Self { linear, condition: Condition::Relation(relation) }
    }
}

#[pymethods]
impl TempConstr {
    #[new]
    fn from_operands(py: Python, mut lhs: Linear, sense: Relation, rhs: Linear) -> PyResult<Self> {
        lhs.add(py, &rhs, -1.0)?;
        Ok(Self::new(lhs, sense))
    }

    #[staticmethod]
    pub fn range(linear: Linear, lower: f64, upper: f64) -> Self {
        Self { linear, condition: Condition::Range(Bounds::new(lower, upper)) }
    }

    /// `(z == 1) >> row`.
    fn __rshift__(&self, py: Python, row: &Self) -> PyResult<Self> {
        let Linear { owner, terms, constant } = &self.linear;
        if let (Condition::Relation(Relation::Equal), 1, Some((trigger, factor))) =
            (self.condition, terms.len(), terms.get(0))
            && let Condition::Relation(relation) = row.condition
            && let value @ (0.0 | 1.0) = -constant / factor
        {
            let mut linear = row.linear.copy(py);
            linear.set_owner(py, owner.as_ref())?;
            return Ok(Self {
                linear,
                condition: Condition::Indicator(relation, trigger, value == 1.0),
            });
        }
        Err(Code::InvalidArgument.error("an indicator has the form (z == 0 or 1) >> (linear row)"))
    }

    /// `a <= x <= b` converts its first comparison to `bool`, which would silently drop that
    /// comparison. Only `x == x` has a truth value, which dictionaries need because several objects
    /// may refer to one variable.
    fn __bool__(&self) -> PyResult<bool> {
        let Linear { terms, constant, .. } = &self.linear;
        match (self.condition, terms.len(), terms.get(0), terms.get(1), *constant) {
            (Condition::Relation(Relation::Equal), 2, Some((one, 1.0)), Some((other, -1.0)), 0.0)
                if one == other =>
            {
                Ok(true)
            }
            _ => Err(Code::InvalidArgument.error(
                "a constraint has no truth value; for `low <= expr <= high`, write `expr == [low, high]`",
            )),
        }
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        let condition = match self.condition {
            Condition::Relation(relation) | Condition::Indicator(relation, ..) => {
                format!("{}= 0", relation.symbol())
            }
            Condition::Range(Bounds { lower, upper }) => format!("== [{lower}, {upper}]"),
        };
        Ok(format!("<gurobi.TempConstr: {} {condition}>", self.linear.format_terms(py)?))
    }
}
