//! Attributes, by their case-insensitive Gurobi names. Each submodule handles one kind of item.

mod constr;
mod model;
mod var;

use orbitope::{General, IisMember, Sensitivity, Solved};
use pyo3::prelude::*;

pub use self::model::to_status_code;
use crate::errors::Code;
use crate::gurobi_model::{Field, normalize_bound, require_finite};
use crate::state::{Item, State};

/// `GRB.UNDEFINED`: the value of a start or a scenario attribute that has not been set.
const UNDEFINED: f64 = 1e101;

#[derive(IntoPyObject)]
pub enum Value {
    Number(f64),
    Integer(i64),
    Text(String),
    Object(Py<PyAny>),
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number + 0.0)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<i32> for Value {
    fn from(integer: i32) -> Self {
        Self::Integer(integer.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Why an attribute cannot be read or set.
enum AttributeError {
    Unknown,
    Unavailable,
    Invalid(PyErr),
}

impl From<PyErr> for AttributeError {
    fn from(error: PyErr) -> Self {
        Self::Invalid(error)
    }
}

fn require_available<T>(found: Option<T>) -> Result<T, AttributeError> {
    found.ok_or(AttributeError::Unavailable)
}

/// Programs also give integer attributes as floats, which must then have no fractional part.
fn extract_integer(value: &Bound<PyAny>) -> PyResult<i32> {
    let number: f64 = value.extract()?;
    let error = || Code::InvalidArgument.error(format!("expected a 32-bit integer, not {number}"));
    Some(number as i32).filter(|&integer| f64::from(integer) == number).ok_or_else(error)
}

fn extract_optional(value: &Bound<PyAny>) -> PyResult<Option<f64>> {
    Ok(value.extract::<Option<f64>>()?.filter(|&number| number != UNDEFINED))
}

/// Returns the default of an attribute that is stored but ignored, or `None` for any other
/// attribute.
fn get_ignored_attribute_default(item: Item, name: &str) -> Option<Value> {
    match (item, name) {
        (Item::Var(_), "varhintval" | "pstart") | (Item::Constr(_), "dstart") => {
            Some(UNDEFINED.into())
        }
        (Item::Var(_), "varhintpri" | "partition") | (Item::Constr(_), "lazy") => Some(0.into()),
        (Item::Var(_), "vtag") | (Item::Constr(_), "ctag") => Some("".into()),
        _ => None,
    }
}

impl State {
    pub fn get_attribute(&self, py: Python, item: Item, name: &str) -> PyResult<Value> {
        let lower = name.to_ascii_lowercase();
        let get_stored = |key: &str| {
            Some(Value::Object(self.stored_attributes.get(&(item, key.to_owned()))?.clone_ref(py)))
        };
        let found = match item {
            _ if name.starts_with('_') => get_stored(name).ok_or(AttributeError::Unknown),
            _ if lower == "index" && !self.contains(item) => Ok((-2).into()),
            _ if !self.contains(item) => Err(AttributeError::Unavailable),
            Item::Model => self.get_model_attribute(&lower),
            Item::Var(var) => self.get_var_attribute(var, &lower),
            Item::Constr(constr) => self.get_constr_attribute(constr, &lower),
            Item::General(handle) => self.get_general_attribute(handle, &lower),
        };
        found.or_else(|error| match (error, get_ignored_attribute_default(item, &lower)) {
            (AttributeError::Unknown, Some(default)) => Ok(get_stored(&lower).unwrap_or(default)),
            (error, _) => Err(self.make_attribute_error(error, item, name, "attribute")),
        })
    }

    pub fn set_attribute(&mut self, item: Item, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let lower = name.to_ascii_lowercase();
        let default = get_ignored_attribute_default(item, &lower);
        if name.starts_with('_') || default.is_some() {
            match default {
                Some(Value::Text(_)) => _ = value.extract::<&str>()?,
                Some(Value::Number(_)) => _ = extract_optional(value)?,
                Some(_) => _ = value.extract::<f64>()?,
                None => {}
            }
            let key = if name.starts_with('_') { name.to_owned() } else { lower };
            self.stored_attributes.insert((item, key), value.clone().unbind());
            return Ok(());
        }
        let result = match item {
            _ if !self.contains(item) => Err(AttributeError::Unavailable),
            Item::Model => self.set_model_attribute(&lower, value),
            Item::Var(var) => self.set_var_attribute(var, &lower, value),
            Item::Constr(constr) => self.set_constr_attribute(constr, &lower, value),
            Item::General(_) => Err(AttributeError::Unknown),
        };
        result.map_err(|error| self.make_attribute_error(error, item, name, "settable attribute"))
    }

    fn make_attribute_error(
        &self,
        error: AttributeError,
        item: Item,
        name: &str,
        kind: &str,
    ) -> PyErr {
        let cause = match &self.results.solved {
            _ if !self.contains(item) => "the object has been removed from its model",
            None => "the model has not been solved since it was last changed",
            Some(solved) if solved.pool_size() == 0 => "the solve found no solution",
            Some(_) => "the last solve did not produce it",
        };
        match error {
            AttributeError::Unknown => {
                Code::UnknownAttribute.error(format!("there is no {kind} '{name}'"))
            }
            AttributeError::Unavailable => Code::DataNotAvailable
                .error(format!("Unable to retrieve attribute '{name}': {cause}")),
            AttributeError::Invalid(error) => error,
        }
    }

    fn get_general_attribute(
        &self,
        handle: orbitope::GenConstr,
        name: &str,
    ) -> Result<Value, AttributeError> {
        let (label, general) =
            require_available(self.gurobi_model.model.get_general_constraint(handle))?;
        Ok(match name {
            "genconstrname" => label.into(),
            "iisgenconstr" | "iissos" => self.is_in_iis(IisMember::General(handle))?.into(),
            "genconstrtype" => Value::Integer(match general {
                General::Max(_, both) if both.len() == 2 && both[0] == -both[1].clone() => 2,
                General::Max(..) => 0,
                General::Min(..) => 1,
                General::And(..) => 3,
                General::Or(..) => 4,
                General::Indicator(..) => 7,
                General::Piecewise { .. } => 8,
                _ => return Err(AttributeError::Unknown),
            }),
            _ => return Err(AttributeError::Unknown),
        })
    }

    fn get_solved(&self) -> Result<&Solved, AttributeError> {
        require_available(self.results.solved.as_ref())
    }

    fn get_solved_scenario(&self) -> Result<&Solved, AttributeError> {
        require_available(self.results.scenarios.get(self.selection.scenario))
    }

    fn is_in_iis(&self, member: IisMember) -> Result<bool, AttributeError> {
        Ok(require_available(self.results.iis.as_ref())?.members.binary_search(&member).is_ok())
    }

    /// Computes the sensitivity ranges on first use, which requires the model to be unchanged since
    /// the solve.
    fn get_sensitivity(&self) -> Result<&Sensitivity, AttributeError> {
        require_available(self.get_solved()?.answer.vertex.as_ref())?;
        let cache = &self.results.sensitivity;
        if cache.get().is_none() && !self.is_committed(Item::Model) {
            return Err(AttributeError::Unavailable);
        }
        let job = || orbitope::Job::start(Default::default(), Default::default());
        require_available(
            cache.get_or_init(|| self.gurobi_model.model.sensitivity(&job()).ok()?).as_ref(),
        )
    }

    fn get_scenario_field(&self, field: Field) -> Result<f64, AttributeError> {
        let scenario = require_available(self.scenarios.get(self.selection.scenario))?;
        Ok(scenario.changes.get(&field).copied().unwrap_or(UNDEFINED))
    }

    fn queue_field_change(&mut self, field: Field, value: &Bound<PyAny>) -> PyResult<()> {
        let value = validate_field_value(field, value.extract()?)?;
        self.queue_edit(move |state| state.gurobi_model.set_field(field, value));
        Ok(())
    }

    fn set_scenario_field(&mut self, field: Field, value: &Bound<PyAny>) -> PyResult<()> {
        let value =
            extract_optional(value)?.map(|value| validate_field_value(field, value)).transpose()?;
        self.change_scenario(move |scenario| match value {
            Some(value) => _ = scenario.changes.insert(field, value),
            None => _ = scenario.changes.remove(&field),
        })
    }

    fn change_scenario(
        &mut self,
        edit: impl FnOnce(&mut crate::state::Scenario) + Send + Sync + 'static,
    ) -> PyResult<()> {
        let number = self.selection.scenario;
        let make_error =
            || Code::InvalidArgument.error("ScenarioNumber must be below NumScenarios");
        edit(self.scenarios.get_mut(number).ok_or_else(make_error)?);
        self.queue_edit(|_| {});
        Ok(())
    }
}

fn validate_field_value(field: Field, value: f64) -> PyResult<f64> {
    if matches!(field, Field::Cost(_)) { require_finite(value) } else { normalize_bound(value) }
}

#[pymethods]
impl State {
    fn get_model_attr(&self, py: Python, name: &str) -> PyResult<Value> {
        self.get_attribute(py, Item::Model, name)
    }

    fn set_model_attr(slf: &Bound<Self>, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        Self::borrow_for_edit(slf)?.set_attribute(Item::Model, name, value)
    }
}
