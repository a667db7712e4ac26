//! Reading and writing models and solutions.

use std::path::{Path, PathBuf};

use orbitope::{
    Access, Col, FileUsage, Format, Idx, Interrupt, LoadError, Model, ModelFile, Problem, Var,
    load_solution, load_start, save_model,
};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::errors::{self, Code};
use crate::gurobi_model::GurobiModel;
use crate::solve::{SolveSettings, run_without_gil};
use crate::state::State;

/// Reads a model. It also returns what a MathProg model printed, and the reader's warnings.
#[pyfunction]
pub fn read(
    py: Python,
    path: PathBuf,
    data: Vec<PathBuf>,
    overrides: Vec<(String, String)>,
    settings: SolveSettings,
) -> PyResult<(State, String, Vec<String>)> {
    let (mut file, mut model_output) = (ModelFile::new(path), Vec::new());
    (file.data, file.overrides) = (data, overrides);
    let loaded = run_without_gil(py, &settings, &Interrupt::default(), |job| {
        let mut loaded = file.load_extended(job.stop(), &mut model_output)?;
        loaded.run_epilogue_with_values(None, None, &mut model_output)?;
        let (warnings, inputs) = (std::mem::take(&mut loaded.warnings), loaded.file_usage.clone());
        let binaries = loaded.binaries.take();
        Ok((loaded.into_model(), warnings, inputs, binaries))
    })?;
    let (model, warnings, inputs, binaries) = loaded.map_err(|error| match error {
        LoadError::Input(diagnostic) => Code::FileRead.error(diagnostic),
        LoadError::Stopped(_) => PyKeyboardInterrupt::new_err(()),
    })?;
    let mut gurobi_model = GurobiModel::from(model);
    if let Some(binaries) = binaries {
        gurobi_model.declare_binaries(&binaries);
    }
    let (mut state, model_output): (State, _) =
        (gurobi_model.into(), String::from_utf8_lossy(&model_output));
    state.inputs = inputs;
    Ok((state, model_output.into_owned(), warnings.iter().map(ToString::to_string).collect()))
}

/// Fails if `path` is one of the files that a model was read from.
pub fn check_output(inputs: &FileUsage, path: &Path) -> PyResult<()> {
    inputs.check(path, Access::Replace).map_err(|error| Code::FileWrite.error(error))
}

fn write_model(model: &Model, path: &Path) -> PyResult<()> {
    // An invalid model has its own error code.
    model.to_problem().map_err(errors::from_model)?;
    save_model(model, path).map_err(|error| Code::FileWrite.error(error))
}

impl State {
    /// Writes the values of the variables that `getVars` lists.
    pub fn save_solution(
        &self,
        get_value: impl Fn(Var) -> Option<f64>,
        objective: f64,
        path: &Path,
    ) -> PyResult<()> {
        let values = self.iter_committed_vars().filter_map(|var| Some((var, get_value(var)?)));
        let saved = self.gurobi_model.model.save_values(&Vec::from_iter(values), objective, path);
        saved.map_err(|error| Code::FileWrite.error(error))
    }
}

#[pymethods]
impl State {
    fn write_model(&self, path: PathBuf) -> PyResult<()> {
        // As in gurobipy, a program may read an LP or MPS file, edit the model and save it there.
        let mut input_formats = self.inputs.list_paths(Access::Read).map(Format::from_path);
        if input_formats.any(|format| format != Format::from_path(&path)) {
            check_output(&self.inputs, &path)?;
        }
        self.gurobi_model.check_inferred_types()?;
        write_model(&self.gurobi_model.model, &path)
    }

    fn write_iis(&self, path: PathBuf) -> PyResult<()> {
        check_output(&self.inputs, &path)?;
        let make_error =
            || Code::DataNotAvailable.error("there is no IIS to write: call computeIIS first");
        let conflict = self.results.iis.as_ref().ok_or_else(make_error)?;
        write_model(&self.gurobi_model.model.restricted_to(&conflict.members), &path)
    }

    fn check_output(&self, path: PathBuf) -> PyResult<()> {
        check_output(&self.inputs, &path)
    }

    fn write_solution(&self, path: PathBuf) -> PyResult<()> {
        check_output(&self.inputs, &path)?;
        let objective = self.results.solved.as_ref().and_then(|solved| solved.objective());
        let make_error = || Code::DataNotAvailable.error("there is no solution to write");
        self.save_solution(|var| self.get_value(0, var), objective.ok_or_else(make_error)?, &path)
    }

    /// Sets `Start` from a file. If it `is_partial`, variables that it leaves out keep their `Start`;
    /// otherwise they start at zero.
    fn read_start(slf: &Bound<Self>, path: PathBuf, is_partial: bool) -> PyResult<()> {
        let mut state = Self::borrow_for_edit(slf)?;
        state.apply_queue();
        let (vars, gurobi_model) =
            (Vec::from_iter(state.iter_committed_vars()), &state.gurobi_model);
        // The file may also list auxiliary variables. The other values determine theirs.
        let lowered = gurobi_model.model.to_problem().map_err(errors::from_model)?;
        let is_auxiliary = |col: &Col| {
            !gurobi_model
                .model
                .vars()
                .get(col.index())
                .is_some_and(|&var| gurobi_model.visible_vars.contains(var))
        };
        let visible = vars.iter().filter_map(|&var| gurobi_model.model.col(var));
        let mut file_variables = Problem::default();
        for col in visible.chain(lowered.variables().indices().filter(is_auxiliary)) {
            file_variables.add_variable(lowered.variable_name(col), lowered.variables()[col]);
        }
        let values = match is_partial {
            true => load_start(&path, &file_variables),
            false => {
                load_solution(&path, &file_variables).map(|all| all.into_iter().map(Some).collect())
            }
        };
        let values = values.map_err(|error| Code::FileRead.error(error))?;
        for (var, value) in vars.into_iter().zip(values).filter(|(_, value)| value.is_some()) {
            state.gurobi_model.model.set_start(var, value);
        }
        Ok(())
    }
}
