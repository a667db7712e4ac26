//! The input and the result of one invocation of a callback.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use orbitope::{CallbackResult, Col, Constraint, Expr, IndexVec, Job, Model, Sense, Var};
use pyo3::prelude::*;

use crate::comparison::{Condition, TempConstr};
use crate::errors::{self, Code};
use crate::gurobi_model::{build_comparison, require_finite};
use crate::handles::PyVar;
use crate::state::State;

/// The values of a callback's `where`.
#[derive(Clone, Copy, PartialEq)]
pub enum CallbackLocation {
    Progress = 3,
    Solution = 4,
    Relaxation = 5,
    Message = 6,
}

/// The data that all calls during one solve share.
pub struct RunningSolve {
    pub state: Py<State>,
    /// The model being solved, if it is a modified clone of the state's.
    pub clone: Option<Arc<Model>>,
    pub job: Job,
    pub cutoff: f64,
    /// The callback, if it can reject a solution with lazy rows.
    pub lazy_callback: Option<Py<PyAny>>,
    /// The lazy rows so far, if `cbUseSolution` may need them.
    pub lazy_rows: Mutex<Vec<Constraint>>,
}

impl RunningSolve {
    /// The model to whose columns the values and rows of this solve refer.
    fn get_model<'a>(&'a self, state: &'a State) -> &'a Model {
        self.clone.as_deref().unwrap_or(&state.gurobi_model.model)
    }

    pub fn get_value(&self, state: &State, values: &IndexVec<Col, f64>, var: Var) -> Option<f64> {
        let model = self.get_model(state);
        state.gurobi_model.unfold_value(var, |var| Some(values[model.col(var)?] + 0.0))
    }

    /// Whether the search accepts `values` for the lazy `rows`.
    pub fn satisfies_rows(&self, values: &IndexVec<Col, f64>, rows: &[Constraint]) -> bool {
        rows.is_empty()
            || Python::attach(|py| {
                let state = self.state.borrow(py);
                let problem = self.get_model(&state).linear_part();
                rows.iter().all(|row| {
                    orbitope::check_row(problem, &row.terms, row.bounds, values).is_none()
                })
            })
    }
}

/// The numbers that `cbGet` reports.
#[pyclass(frozen, get_all, module = "orbitope._core")]
#[derive(Clone, Copy)]
pub struct Statistics {
    pub seconds: f64,
    pub objective: f64,
    pub incumbent: f64,
    pub bound: f64,
    pub nodes: f64,
    pub solution_count: u64,
}

/// The input of one callback invocation, and its result so far.
#[pyclass(module = "orbitope._core")]
pub struct Context {
    location: CallbackLocation,
    #[pyo3(get)]
    statistics: Statistics,
    #[pyo3(get)]
    message: String,
    solve: Arc<RunningSolve>,
    values: IndexVec<Col, f64>,
    /// The values from `cbSetSolution` since the last `cbUseSolution`.
    pending_solution: BTreeMap<Col, f64>,
    reply: CallbackResult,
}

impl Context {
    pub fn new(
        solve: &Arc<RunningSolve>,
        location: CallbackLocation,
        statistics: Statistics,
        values: IndexVec<Col, f64>,
        message: String,
    ) -> Self {
        let (solve, pending_solution, reply) =
            (solve.clone(), BTreeMap::new(), CallbackResult::default());
        Self { location, statistics, message, solve, values, pending_solution, reply }
    }

    /// Calls `callback` with this context, and returns its reply.
    pub fn invoke(self, callback: &Bound<PyAny>) -> PyResult<CallbackResult> {
        let context = Bound::new(callback.py(), self)?;
        callback.call1((&context,))?;
        let mut context = context.try_borrow_mut()?;
        context.submit_pending_solution();
        Ok(std::mem::take(&mut context.reply))
    }

    /// Moves `pending_solution` to the reply. Returns `false` if it is empty.
    fn submit_pending_solution(&mut self) -> bool {
        let solution = Vec::from_iter(std::mem::take(&mut self.pending_solution));
        let is_submitted = !solution.is_empty();
        self.reply.solutions.extend(is_submitted.then_some(solution));
        is_submitted
    }

    /// Whether a solution satisfies all lazy rows, including those that the callback adds on seeing it.
    fn check_lazy_rows(
        &mut self,
        py: Python,
        values: &IndexVec<Col, f64>,
        objective: f64,
    ) -> PyResult<bool> {
        let Some(callback) = &self.solve.lazy_callback else { return Ok(true) };
        let (location, statistics) =
            (CallbackLocation::Solution, Statistics { objective, ..self.statistics });
        let context = Self::new(&self.solve, location, statistics, values.clone(), String::new());
        let reply = context.invoke(callback.bind(py))?;
        self.reply.rows.extend(reply.rows);
        self.reply.solutions.extend(reply.solutions);
        let earlier_rows = self.solve.lazy_rows.lock().unwrap_or_else(PoisonError::into_inner);
        Ok([&*earlier_rows, &self.reply.rows]
            .iter()
            .all(|rows| self.solve.satisfies_rows(values, rows)))
    }
}

#[pymethods]
impl Context {
    #[getter]
    fn get_location(&self) -> i32 {
        self.location as i32
    }

    fn get_value(&self, py: Python, var: &PyVar) -> PyResult<f64> {
        let state = self.solve.state.bind(py);
        let value =
            self.solve.get_value(&*state.try_borrow()?, &self.values, var.resolve_in(state)?);
        value.ok_or_else(|| Code::NotInModel.error("the Var is not in the model being solved"))
    }

    fn add_row(&mut self, py: Python, row: &TempConstr) -> PyResult<()> {
        let Condition::Relation(relation) = row.condition else {
            return Err(Code::InvalidArgument
                .error("a callback can add only linear rows, not ranges or indicators"));
        };
        let mut expr = row.linear.to_expr_in(self.solve.state.bind(py))?;
        let state = self.solve.state.try_borrow(py)?;
        let model = self.solve.get_model(&state);
        let is_folded = |(var, _): &mut (Var, f64)| model.col(*var).is_none();
        let folded = expr.terms.extract_if(.., is_folded);
        let expand = |(var, factor)| Some(state.gurobi_model.expand_range_var(var)? * factor);
        let expansion: Expr = folded.filter_map(expand).sum();
        self.reply
            .rows
            .push(model.to_column_constraint(&build_comparison(expr + expansion, relation)?));
        Ok(())
    }

    /// Adds a value to `pending_solution`. A folded variable is skipped, since the other values determine it.
    fn set_solution_value(&mut self, py: Python, var: &PyVar, value: f64) -> PyResult<()> {
        let (state, value) = (self.solve.state.bind(py), require_finite(value)?);
        let col = self.solve.get_model(&*state.try_borrow()?).col(var.resolve_in(state)?);
        self.pending_solution.extend(col.map(|col| (col, value)));
        Ok(())
    }

    /// Submits `pending_solution`. At a node, it returns the objective value of the solution's
    /// completion if that is a new incumbent.
    fn use_solution(&mut self, py: Python) -> PyResult<Option<f64>> {
        let solve = self.solve.clone();
        let state = solve.state.try_borrow(py)?;
        let model = solve.get_model(&state);
        // With several objectives, the incumbent's value belongs to a stage that is not known here.
        let can_evaluate =
            self.location == CallbackLocation::Relaxation && model.objective_count() == 0;
        let is_submitted = self.submit_pending_solution();
        let Some(assignment) =
            self.reply.solutions.last_mut().filter(|_| is_submitted && can_evaluate)
        else {
            return Ok(None);
        };
        let completion = py.detach(|| model.complete_solution(assignment, &solve.job));
        let Some(solution) = completion.map_err(errors::from_model)? else { return Ok(None) };
        *assignment = solution.values.enumerated().map(|(col, &value)| (col, value)).collect();
        let (objective, sense) = (solution.objective, model.sense());
        let is_cut_off = solve.cutoff.is_finite() && is_better(sense, solve.cutoff, objective);
        let is_incumbent = !is_cut_off
            && is_better(sense, objective, self.statistics.incumbent)
            && self.check_lazy_rows(py, &solution.values, objective)?;
        if is_incumbent {
            self.statistics.incumbent = objective;
        }
        Ok(is_incumbent.then_some(objective))
    }
}

pub fn is_better(sense: Sense, objective: f64, other: f64) -> bool {
    sense.sign() * objective < sense.sign() * other
}
