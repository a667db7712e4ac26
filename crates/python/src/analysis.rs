//! Enumeration of optima, pictures and proofs.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use orbitope::{
    Answer, Col, DrawOptions, Drawing, FileUsage, General, Idx, Model, Optimum, Problem, Proof,
    Status, Var,
};
use pyo3::prelude::*;

use crate::attributes::to_status_code;
use crate::errors::{self, Code};
use crate::files::check_output;
use crate::handles::PyVar;
use crate::solve::{SolveSettings, run_without_gil};
use crate::state::State;

const SUBOPTIMAL: i32 = 13;

/// A picture of a solution, or a contact sheet. Notebooks show it, and `print` draws it in text.
#[pyclass(frozen, module = "orbitope")]
pub struct Picture(orbitope::Picture, FileUsage);

#[pymethods]
impl Picture {
    /// Writes an .svg or .png file.
    fn save(&self, filename: PathBuf) -> PyResult<()> {
        check_output(&self.1, &filename)?;
        orbitope::save_picture(&self.0, &filename).map_err(|error| Code::FileWrite.error(error))
    }

    fn _repr_svg_(&self) -> String {
        self.0.to_svg()
    }

    fn __str__(&self) -> String {
        self.0.to_text(false)
    }
}

/// The variables to draw, and the layout.
#[derive(FromPyObject)]
struct DrawRequest(Vec<String>, Option<String>);

impl DrawRequest {
    fn create_drawing(self, problem: &Problem) -> PyResult<Drawing> {
        let layout = self.1.map(|name| name.parse()).transpose();
        let layout = layout.map_err(|error| Code::InvalidArgument.error(error))?;
        let options = DrawOptions { variables: self.0, layout };
        Drawing::new(problem, &options).map_err(|error| Code::InvalidArgument.error(error))
    }
}

/// One solution of an enumeration. Index it with a variable.
#[pyclass(frozen, module = "orbitope", name = "Optimum")]
pub struct PyOptimum {
    state: Py<State>,
    /// The variables of the columns, in order.
    vars: Arc<[Var]>,
    optimum: Optimum,
}

#[pymethods]
impl PyOptimum {
    /// Up to symmetry, the size of the solution's orbit; otherwise 1.
    #[getter]
    fn orbit(&self) -> u64 {
        self.optimum.orbit.unwrap_or(1)
    }

    fn __getitem__(&self, py: Python, var: &PyVar) -> PyResult<f64> {
        let get_value = |var| {
            let col = Col::new(self.vars.binary_search(&var).ok()?);
            Some(self.optimum.solution.values[col] + 0.0)
        };
        let value = self.state.try_borrow(py)?.gurobi_model.unfold_value(var.var, get_value);
        let value = value.filter(|_| var.state.is(&self.state));
        value.ok_or_else(|| Code::NotInModel.error("the variable was not in the model"))
    }
}

impl State {
    /// The problem that was solved, with its answer.
    fn get_solved_problem(&self) -> PyResult<(Cow<'_, Problem>, &Answer)> {
        let make_error = || Code::DataNotAvailable.error("call optimize first");
        let solved = self.results.solved.as_ref().ok_or_else(make_error)?;
        Ok((self.get_solved_model().to_problem().map_err(errors::from_model)?, &solved.answer))
    }

    fn get_solved_model(&self) -> &Model {
        self.results.folded_model.as_deref().unwrap_or(&self.gurobi_model.model)
    }

    /// Rejects the features that enumeration, estimates and proofs do not support.
    pub fn require_single_problem(&self, settings: &SolveSettings) -> PyResult<()> {
        if settings.has_lazy_rows()
            || self.gurobi_model.model.objective_count() > 0
            || !self.scenarios.is_empty()
        {
            let message =
                "this method does not support lazy constraints, multiple objectives or scenarios";
            return Err(Code::NotSupported.error(message));
        }
        Ok(())
    }
}

/// An enumeration's status, count, total, order of the symmetry group and contact sheet.
type EnumerationResult = (i32, u64, u64, Option<f64>, Option<Picture>);

#[pymethods]
impl State {
    fn draw(slf: &Bound<Self>, draw_request: DrawRequest) -> PyResult<Picture> {
        let state = Self::prepare_solve(slf)?;
        let (problem, answer) = state.get_solved_problem()?;
        let picture = draw_request.create_drawing(&problem)?.draw_answer(answer);
        let picture = picture.map(|picture| Picture(picture, state.inputs.clone()));
        picture.ok_or_else(|| Code::DataNotAvailable.error("there is no solution to draw"))
    }

    fn list_optima(
        slf: &Bound<Self>,
        up_to_symmetry: bool,
        visit: Py<PyAny>,
        draw_request: Option<DrawRequest>,
        settings: SolveSettings,
    ) -> PyResult<EnumerationResult> {
        let (state, owner) = (Self::prepare_solve(slf)?, slf.as_unbound());
        state.require_single_problem(&settings)?;
        let (model, (problem, answer)) = (state.get_solved_model(), state.get_solved_problem()?);
        let mut generals = model
            .list_general_constraints()
            .filter_map(|handle| model.get_general_constraint(handle));
        if generals.any(|(_, general)| matches!(general, General::Max(..) | General::Min(..))) {
            let message = "max, min and abs would be counted once for each tie; use PoolSearchMode";
            return Err(Code::NotSupported.error(message));
        }
        let mut drawing =
            draw_request.map(|draw_request| draw_request.create_drawing(&problem)).transpose()?;
        let (vars, mut exception) = (Arc::from(model.vars().to_vec()), None);
        let census = run_without_gil(slf.py(), &settings, &state.interrupt, |job| {
            job.list(&problem, answer, up_to_symmetry, &mut drop, &mut |optimum| {
                drawing.iter_mut().for_each(|drawing| drawing.add_optimum(optimum));
                let result = Python::attach(|py| {
                    let (state, vars) = (owner.clone_ref(py), Arc::clone(&vars));
                    visit
                        .call1(py, (PyOptimum { state, vars, optimum: optimum.clone() },))
                        .map(drop)
                });
                exception = result.err();
                if exception.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        })?;
        exception.map_or(Ok(()), Err)?;
        let census = census.map_err(|error| Code::NotSupported.error(error))?;
        let order = census.group_order.map(|order| {
            order.to_exact_integer().map_or_else(|| 10f64.powf(order.log10), |exact| exact as f64)
        });
        let picture = drawing.and_then(|drawing| drawing.draw_enumeration(answer, &census));
        let picture = picture.map(|picture| Picture(picture, state.inputs.clone()));
        // A solve that stopped on its gap has enumerated nothing, so its status must not be OPTIMAL.
        let status = if census.status == Status::GapLimit {
            SUBOPTIMAL
        } else {
            to_status_code(census.status)
        };
        Ok((status, census.count, census.total, order, picture))
    }

    fn write_proof(slf: &Bound<Self>, path: PathBuf, settings: SolveSettings) -> PyResult<()> {
        let state = Self::prepare_solve(slf)?;
        state.require_single_problem(&settings)?;
        let model_path = Proof::model_path(&path).map_err(|error| Code::FileWrite.error(error))?;
        check_output(&state.inputs, &path).and(check_output(&state.inputs, &model_path))?;
        let (problem, answer) = state.get_solved_problem()?;
        run_without_gil(slf.py(), &settings, &state.interrupt, |job| {
            let proof = Proof::new(&problem, job.stop());
            let proof = proof.map_err(|error| Code::NotSupported.error(error))?;
            proof.save(answer, &path, job.stop()).map_err(|error| Code::FileWrite.error(error))
        })?
    }
}
