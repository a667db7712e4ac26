//! Adding general constraints and special ordered sets. `add_constr` adds indicators.

use orbitope::{Expr, General, Idx, SosKind, Var};
use pyo3::prelude::*;

use crate::errors::{self, Code};
use crate::gurobi_model::{normalize_bound, require_finite};
use crate::handles::{PyGenConstr, PyVar};
use crate::linear::Linear;
use crate::state::State;

fn resolve_vars(vars: &[Bound<PyVar>], state: &Bound<State>) -> PyResult<Vec<Var>> {
    vars.iter().map(|var| var.get().resolve_in(state)).collect()
}

impl State {
    /// An empty name becomes `GC` and the constraint's number.
    pub fn add_general(slf: &Bound<Self>, name: &str, general: General) -> PyResult<PyGenConstr> {
        let mut state = Self::borrow_for_edit(slf)?;
        let name = if name.is_empty() { &format!("GC{}", state.general_count) } else { name };
        let handle =
            state.begin_addition().model.add_general(name, general).map_err(errors::from_model)?;
        state.general_count = handle.index() + 1;
        Ok(PyGenConstr::new(slf, handle))
    }
}

#[pymethods]
impl State {
    /// Adds `result = function(operands)`, for `and`, `or`, `max`, `min` or `abs`.
    fn add_function(
        slf: &Bound<Self>,
        function: &str,
        result: &PyVar,
        operands: &Bound<PyAny>,
        name: &str,
    ) -> PyResult<PyGenConstr> {
        let result = result.resolve_in(slf)?;
        let vars = || resolve_vars(&operands.extract::<Vec<_>>()?, slf);
        let exprs = || -> PyResult<Vec<Expr>> {
            operands.extract::<Vec<Linear>>()?.iter().map(|linear| linear.to_expr_in(slf)).collect()
        };
        // An infinite constant is dropped if it equals `neutral`. Any other is rejected, since no variable can equal it.
        let finite_exprs = |neutral: f64| -> PyResult<Vec<Expr>> {
            let mut exprs = exprs()?;
            exprs.retain(|expr| {
                !normalize_bound(expr.constant).is_ok_and(|constant| constant == neutral)
            });
            exprs
                .iter()
                .try_for_each(|expr| require_finite(normalize_bound(expr.constant)?).map(drop))?;
            Ok(exprs)
        };
        let general = match function {
            "and" => General::And(result, vars()?),
            "or" => General::Or(result, vars()?),
            "max" => General::Max(result, finite_exprs(f64::NEG_INFINITY)?),
            "min" => General::Min(result, finite_exprs(f64::INFINITY)?),
            "abs" => General::abs(result, exprs()?.into_iter().sum::<Expr>()),
            _ => return Err(errors::make_nonlinear_error(function)),
        };
        Self::add_general(slf, name, general)
    }

    fn add_piecewise(
        slf: &Bound<Self>,
        x: &PyVar,
        y: &PyVar,
        points: Vec<(f64, f64)>,
        name: &str,
    ) -> PyResult<PyGenConstr> {
        let (x, y) = (x.resolve_in(slf)?, y.resolve_in(slf)?);
        Self::add_general(slf, name, General::Piecewise { x, y, points })
    }

    fn add_sos(
        slf: &Bound<Self>,
        kind: i32,
        members: Vec<(Bound<PyVar>, f64)>,
    ) -> PyResult<PyGenConstr> {
        let kind = match kind {
            1 => SosKind::One,
            2 => SosKind::Two,
            _ => return Err(Code::InvalidArgument.error("a special ordered set has type 1 or 2")),
        };
        let (vars, weights): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let members = resolve_vars(&vars, slf)?.into_iter().zip(weights).collect();
        Self::add_general(slf, "", General::Sos(kind, members))
    }
}
