//! `LinExpr`, and the functions that build long ones.

use orbitope::Var;
use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyMapping};

use crate::errors::Code;
use crate::handles::PyVar;
use crate::linear::{Linear, extract_number, is_table, iterate_in_order};

/// A mutable linear expression.
#[pyclass(module = "orbitope", weakref)]
pub struct LinExpr(pub Linear);

/// Collects a sum in a `Vec`, which is faster than appending to shared terms.
#[derive(Default)]
struct Sum {
    head: Linear,
    terms: Vec<(Var, f64)>,
}

impl Sum {
    fn add(&mut self, part: &Bound<PyAny>, factor: f64) -> PyResult<()> {
        if let Ok(var) = part.cast_exact::<PyVar>() {
            self.terms.push((var.get().var, factor));
            self.head.set_owner(part.py(), Some(&var.get().state))
        } else if let Ok(expr) = part.cast_exact::<LinExpr>() {
            self.add_linear(part.py(), &expr.borrow().0, factor)
        } else {
            self.add_linear(part.py(), &Linear::require(part)?, factor)
        }
    }

    /// Either factor may be the number.
    fn add_product(&mut self, coefficient: &Bound<PyAny>, operand: &Bound<PyAny>) -> PyResult<()> {
        if let Some(factor) = extract_number(coefficient) {
            return self.add(operand, factor);
        }
        let product =
            Linear::require(coefficient)?.multiply(operand.py(), Linear::require(operand)?)?;
        self.add_linear(operand.py(), &product, 1.0)
    }

    fn add_linear(&mut self, py: Python, linear: &Linear, factor: f64) -> PyResult<()> {
        linear.terms.copy_to(&mut self.terms, factor);
        self.head.constant += factor * linear.constant;
        self.head.set_owner(py, linear.owner.as_ref())
    }

    fn finish(self) -> LinExpr {
        LinExpr(Linear { terms: self.terms.into(), ..self.head })
    }
}

/// The summands of `quicksum`: the values of a `tupledict`, and otherwise what iteration yields.
fn iterate_summands<'py>(data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyIterator>> {
    if data.is_instance_of::<PyList>() || data.is_instance_of::<PyIterator>() {
        return data.try_iter();
    }
    if let Ok(mapping) = data.cast::<PyMapping>() {
        if data.is_instance(&data.py().import("orbitope._containers")?.getattr("tupledict")?)? {
            return mapping.values()?.try_iter();
        }
        if !mapping.keys()?.iter().all(|key| key.is_instance_of::<PyVar>()) {
            let message = "quicksum of a dict is ambiguous; pass its .values() or its .keys()";
            return Err(PyTypeError::new_err(message));
        }
    }
    if is_table(data)? { iterate_in_order(data) } else { data.try_iter() }
}

/// Adds up numbers, variables and expressions.
#[pyfunction]
pub fn quicksum(data: &Bound<PyAny>) -> PyResult<Py<PyAny>> {
    let (py, mut sum, mut parts) = (data.py(), Sum::default(), iterate_summands(data)?);
    while let Some(part) = parts.next().transpose()? {
        if let Err(error) = sum.add(&part, 1.0) {
            if !part.hasattr("ndim")? {
                return Err(error);
            }
            // The parts are matrix expressions, which add themselves.
            let partial_sum = Bound::new(py, sum.finish())?.add(part)?;
            return Ok(parts.try_fold(partial_sum, |total, part| total.add(part?))?.unbind());
        }
    }
    Ok(Py::new(py, sum.finish())?.into_any())
}

/// The product of a matrix and a vector of operands. The matrix is in compressed rows: 64-bit
/// integers for where rows end and for columns, and doubles for entries.
#[pyfunction]
pub fn multiply_matrix(
    ends: &[u8],
    columns: &[u8],
    entries: &[u8],
    operands: Vec<Bound<PyAny>>,
) -> PyResult<Vec<LinExpr>> {
    let position = |bytes: &[u8; 8]| u64::from_ne_bytes(*bytes) as usize;
    let entries = entries.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes));
    let (mut nonzeros, mut start) = (columns.as_chunks().0.iter().map(position).zip(entries), 0);
    let row = |end: usize| {
        let (mut sum, len) =
            (Sum::default(), end.saturating_sub(std::mem::replace(&mut start, end)));
        for (column, entry) in nonzeros.by_ref().take(len) {
            sum.add(operands.get(column).ok_or_else(make_index_error)?, entry)?;
        }
        Ok(sum.finish())
    };
    ends.as_chunks().0.iter().map(position).map(row).collect()
}

fn make_index_error() -> PyErr {
    PyIndexError::new_err("the index is out of range")
}

/// One coefficient times one operand, or a sequence of each.
fn build_weighted_sum(coefficients: &Bound<PyAny>, operands: &Bound<PyAny>) -> PyResult<LinExpr> {
    let mut sum = Sum::default();
    if let Some(coefficient) = extract_number(coefficients) {
        sum.add(operands, coefficient)?;
        return Ok(sum.finish());
    }
    let (mut coefficients, mut operands) =
        (iterate_in_order(coefficients)?, iterate_in_order(operands)?);
    loop {
        match (coefficients.next(), operands.next()) {
            (Some(coefficient), Some(operand)) => sum.add_product(&coefficient?, &operand?)?,
            (None, None) => return Ok(sum.finish()),
            _ => {
                return Err(Code::InvalidArgument
                    .error("the lists of coefficients and variables differ in length"));
            }
        }
    }
}

impl Linear {
    /// As gurobipy prints it, such as `x + 2.0 y + 3.0`.
    pub fn format_terms(&self, py: Python) -> PyResult<String> {
        let mut parts = Vec::new();
        if let Some(owner) = &self.owner {
            let state = owner.try_borrow(py)?;
            for (var, coefficient) in self.terms.scaled(1.0) {
                let gurobi_model = &state.gurobi_model;
                let name = if gurobi_model.contains_var(var) {
                    gurobi_model.model.var_name(var)
                } else {
                    "<removed>"
                };
                let is_unit = coefficient == 1.0;
                parts.push(if is_unit {
                    name.to_owned()
                } else {
                    format!("{coefficient:?} {name}")
                });
            }
        }
        if self.constant != 0.0 || parts.is_empty() {
            parts.push(format!("{:?}", self.constant));
        }
        Ok(parts.join(" + "))
    }
}

impl LinExpr {
    fn get_term(&self, position: isize) -> PyResult<(Var, f64)> {
        let origin = if position < 0 { self.0.terms.len() } else { 0 };
        let term = origin.checked_add_signed(position).and_then(|index| self.0.terms.get(index));
        term.ok_or_else(make_index_error)
    }
}

#[pymethods]
#[expect(non_snake_case, reason = "the names are gurobipy's")]
impl LinExpr {
    #[new]
    #[pyo3(signature = (arg1 = None, arg2 = None))]
    fn new(arg1: Option<&Bound<PyAny>>, arg2: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let Some(first) = arg1 else { return Ok(Self(Linear::default())) };
        if let Some(operands) = arg2 {
            return build_weighted_sum(first, operands);
        }
        if let Some(linear) = Linear::from_object(first) {
            return Ok(Self(linear));
        }
        let mut sum = Sum::default();
        for pair in iterate_in_order(first)? {
            let (coefficient, operand): (f64, Bound<PyAny>) = pair?.extract()?;
            sum.add(&operand, coefficient)?;
        }
        Ok(sum.finish())
    }

    #[pyo3(signature = (expr, mult = 1.0))]
    fn add(slf: &Bound<Self>, expr: Linear, mult: f64) -> PyResult<()> {
        slf.try_borrow_mut()?.0.add(slf.py(), &expr, mult)
    }

    fn addTerms(slf: &Bound<Self>, coeffs: &Bound<PyAny>, vars: &Bound<PyAny>) -> PyResult<()> {
        Self::add(slf, build_weighted_sum(coeffs, vars)?.0, 1.0)
    }

    fn addConstant(&mut self, c: f64) {
        self.0.constant += c;
    }

    fn __iadd__(slf: &Bound<Self>, other: Linear) -> PyResult<()> {
        Self::add(slf, other, 1.0)
    }

    fn __isub__(slf: &Bound<Self>, other: Linear) -> PyResult<()> {
        Self::add(slf, other, -1.0)
    }

    fn __imul__(slf: &Bound<Self>, other: Linear) -> PyResult<()> {
        let product = Linear::require(slf)?.multiply(slf.py(), other)?;
        slf.try_borrow_mut()?.0 = product;
        Ok(())
    }

    fn clear(&mut self) {
        self.0 = Linear::default();
    }

    fn copy(&self, py: Python) -> Self {
        Self(self.0.copy(py))
    }

    fn __copy__(&self, py: Python) -> Self {
        self.copy(py)
    }

    fn __deepcopy__(&self, memo: &Bound<PyAny>) -> Self {
        self.copy(memo.py())
    }

    fn size(&self) -> usize {
        self.0.terms.len()
    }

    fn getConstant(&self) -> f64 {
        self.0.constant
    }

    fn getCoeff(&self, i: isize) -> PyResult<f64> {
        Ok(self.get_term(i)?.1)
    }

    fn getVar(&self, py: Python, i: isize) -> PyResult<PyVar> {
        let (var, _) = self.get_term(i)?;
        Ok(PyVar { state: self.0.owner.as_ref().expect("there is a term").clone_ref(py), var })
    }

    /// Removes the term at a position, or every term of a variable.
    fn remove(&mut self, item: &Bound<PyAny>) -> PyResult<()> {
        let mut terms = self.0.terms.scaled(1.0);
        if let Ok(removed) = item.cast::<PyVar>() {
            self.0.set_owner(item.py(), Some(&removed.get().state))?;
            terms.retain(|&(var, _)| var != removed.get().var);
        } else {
            let position: usize = item.extract()?;
            terms.get(position).ok_or_else(make_index_error)?;
            terms.remove(position);
        }
        self.0.terms = terms.into();
        Ok(())
    }

    fn getValue(&self, py: Python) -> PyResult<f64> {
        let Some(owner) = &self.0.owner else { return Ok(self.0.constant) };
        let value =
            owner.try_borrow(py)?.evaluate_terms(0, &self.0.terms.scaled(1.0), self.0.constant);
        value.ok_or_else(|| Code::DataNotAvailable.error("there is no solution to evaluate"))
    }

    fn __str__(&self, py: Python) -> PyResult<String> {
        self.0.format_terms(py)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("<gurobi.LinExpr: {}>", self.0.format_terms(py)?))
    }
}
