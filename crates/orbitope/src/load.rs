//! Reading models and solutions from files.

use std::io::Write;
use std::path::{Path, PathBuf};

use orbitope_base::{Stop, StopReason, run_detached};
use orbitope_files::{Access, Diagnostic, FileUsage, Source};
use orbitope_formats::{Dialect, ParsedModel, glpk, read_lp_as, read_mps_as, read_solution};
use orbitope_mathprog as mathprog;
use orbitope_model::{BasicSolution, Problem};

use crate::{Answer, Format, Model, ModelError};

/// A model file and how to read it.
///
/// ```
/// use orbitope::{ModelFile, Parameters, Stop};
///
/// # std::env::set_current_dir("../..")?;
/// let mut file = ModelFile::new("examples/love_hearts.mod");
/// file.overrides.push(("n".into(), "6".into()));
/// let model = file.load(&Stop::default(), &mut std::io::stdout())?;
///
/// let answer = orbitope::solve(&model.problem, &Parameters::default())?;
/// assert_eq!(answer.solution.unwrap().objective, 10.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelFile {
    /// The file, which may be compressed.
    pub path: PathBuf,
    /// The format, if the suffix is not to decide it.
    pub format: Option<Format>,
    /// MathProg data files.
    pub data: Vec<PathBuf>,
    /// Names of scalar MathProg parameters, with values that replace the model's own.
    pub overrides: Vec<(String, String)>,
    /// The seed of MathProg's random functions.
    pub seed: u64,
    /// The dialect, where solvers interpret an LP or MPS file differently.
    pub dialect: Dialect,
    /// The files that the caller will write. Loading fails if two of them are one file, or if the
    /// model reads or writes any of them.
    pub outputs: Vec<PathBuf>,
}

/// A model that has been read.
pub struct Loaded {
    /// The problem that the model states. General constraints are reformulated with auxiliary
    /// variables and rows, which follow the file's own.
    pub problem: Problem,
    /// The complete model, if the file has general constraints or multiple objectives.
    pub extended: Option<Model>,
    /// Warnings about input that may not mean what its author intended.
    pub warnings: Vec<Diagnostic>,
    /// The variables declared binary, if the format tells them apart from integers from 0 to 1.
    pub binaries: Option<Vec<crate::Col>>,
    /// How many rows a MathProg model declares before its objective, if it has one.
    pub objective_position: Option<usize>,
    /// The model's inputs, tables included, and [`ModelFile::outputs`].
    pub file_usage: FileUsage,
    pub(crate) epilogue: Option<mathprog::Epilogue>,
}

/// Why a model was not loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file is missing or wrong.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// The time limit was reached, or the solve was interrupted.
    #[error("stopped before the model was loaded")]
    Stopped(StopReason),
}

impl From<mathprog::Error> for LoadError {
    fn from(error: mathprog::Error) -> Self {
        match error {
            mathprog::Error::Input(diagnostic) => Self::Input(diagnostic),
            mathprog::Error::Stopped(reason) => Self::Stopped(reason),
        }
    }
}

impl ModelFile {
    /// A file whose suffix gives its format, with no data files or overrides.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            format: None,
            data: Vec::new(),
            overrides: Vec::new(),
            seed: 0,
            dialect: Dialect::Common,
            outputs: Vec::new(),
        }
    }

    /// Reads the model. What a MathProg model prints before its `solve` goes to `print_output`.
    ///
    /// A multi-objective file is an error, since [`Loaded::problem`] has only one objective.
    pub fn load(&self, stop: &Stop, print_output: &mut dyn Write) -> Result<Loaded, LoadError> {
        let loaded = self.load_extended(stop, print_output)?;
        if loaded.extended.as_ref().is_some_and(|model| model.objective_count() > 0) {
            return Err(self.make_input_error(
                "multiple objectives are not supported here; use `orbitope solve`, `read` in \
                 Python, or `ModelFile::load_extended` in Rust",
            ));
        }
        Ok(loaded)
    }

    /// Like [`load`](Self::load), but accepts multiple objectives. [`Loaded::problem`] then has
    /// only the first, so solve the result of [`Loaded::into_model`].
    ///
    /// ```
    /// use orbitope::{ModelFile, Parameters, Stop};
    ///
    /// # std::env::set_current_dir("../..")?;
    /// let file = ModelFile::new("tests/cases/lp_multi_objective.lp");
    /// let model = file.load_extended(&Stop::default(), &mut std::io::sink())?.into_model();
    /// assert_eq!(model.objective_count(), 2);
    /// assert_eq!(model.solve(&Parameters::default())?.objective(), Some(3.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_extended(
        &self,
        stop: &Stop,
        print_output: &mut dyn Write,
    ) -> Result<Loaded, LoadError> {
        match self.format.or_else(|| Format::from_path(&self.path)) {
            Some(Format::MathProg) => self.generate_mathprog(stop, print_output),
            Some(Format::Lp) => self.parse_file(read_lp_as, stop),
            Some(Format::Mps) => self.parse_file(read_mps_as, stop),
            Some(Format::Glpk) => self.parse_file(|source, _| glpk::read_problem(source), stop),
            None => Err(self.make_input_error(
                "the name does not end in .mod, .lp or .mps, so the format must be given",
            )),
        }
    }

    /// Registers the model, its data files and its [`outputs`](Self::outputs), which must not
    /// conflict.
    pub fn register_files(&self) -> Result<FileUsage, Diagnostic> {
        let mut usage = FileUsage::default();
        self.data
            .iter()
            .chain([&self.path])
            .try_for_each(|path| usage.register(path, Access::Read))?;
        self.outputs.iter().try_for_each(|path| usage.register(path, Access::Replace))?;
        Ok(usage)
    }

    fn generate_mathprog(
        &self,
        stop: &Stop,
        print_output: &mut dyn Write,
    ) -> Result<Loaded, LoadError> {
        let paths = [std::slice::from_ref(&self.path), &self.data].concat();
        let read_all = move || paths.iter().map(|path| Source::read(path)).collect();
        let sources: Vec<Source> = read_cancellably(stop, read_all)?;
        let options = mathprog::Options {
            overrides: self.overrides.clone(),
            stop: stop.clone(),
            seed: self.seed,
            file_usage: self.register_files()?,
            is_glpk_compatible: self.dialect == Dialect::Glpk,
        };
        let mathprog::GeneratedModel { problem, warnings, epilogue } =
            mathprog::generate(&sources[0], &sources[1..], &options, print_output)?;
        let objective_position = epilogue.objective_position();
        let (file_usage, epilogue) = (epilogue.file_usage().clone(), Some(epilogue));
        Ok(Loaded {
            problem,
            extended: None,
            warnings,
            binaries: None,
            objective_position,
            file_usage,
            epilogue,
        })
    }

    fn parse_file(
        &self,
        reader: fn(&Source, Dialect) -> Result<ParsedModel, Diagnostic>,
        stop: &Stop,
    ) -> Result<Loaded, LoadError> {
        if !(self.data.is_empty() && self.overrides.is_empty()) {
            return Err(
                self.make_input_error("only MathProg models take data files and parameter values")
            );
        }
        let file_usage = self.register_files()?;
        let (path, reading) = (self.path.clone(), self.dialect);
        let ParsedModel { problem, extensions, warnings, binaries } =
            read_cancellably(stop, move || reader(&Source::read(&path)?, reading))?;
        let (problem, extended) = if extensions.is_empty() {
            (problem, None)
        } else {
            let to_load_error = |error: ModelError| self.make_input_error(&error.to_string());
            let model = Model::from_extended(problem, extensions).map_err(to_load_error)?;
            (model.to_problem().map_err(to_load_error)?.into_owned(), Some(model))
        };
        Ok(Loaded {
            problem,
            extended,
            warnings,
            binaries,
            objective_position: None,
            file_usage,
            epilogue: None,
        })
    }

    fn make_input_error(&self, message: &str) -> LoadError {
        Diagnostic::about_file(&self.path.display().to_string(), message).into()
    }
}

impl Loaded {
    /// Returns the editable model, with all its objectives and general constraints.
    pub fn into_model(self) -> Model {
        self.extended.unwrap_or_else(|| self.problem.into())
    }

    /// Returns `problem` without auxiliary variables, for the names and values that users see.
    pub fn get_visible_problem(&self) -> &Problem {
        self.extended.as_ref().map_or(&self.problem, Model::linear_part)
    }

    /// Runs the statements after a MathProg model's `solve`. Other formats have none.
    pub fn run_epilogue(
        &mut self,
        answer: &Answer,
        print_output: &mut dyn Write,
    ) -> Result<(), LoadError> {
        let values = answer.solution.as_ref().map(|solution| &*solution.values);
        self.run_epilogue_with_values(values, answer.vertex.as_ref(), print_output)
    }

    /// Like [`run_epilogue`](Self::run_epilogue), for a solution from elsewhere. Without `values`, it only
    /// completes the files that the model wrote before its `solve`.
    pub fn run_epilogue_with_values(
        &mut self,
        values: Option<&[f64]>,
        vertex: Option<&BasicSolution>,
        print_output: &mut dyn Write,
    ) -> Result<(), LoadError> {
        let Some(epilogue) = self.epilogue.take() else { return Ok(()) };
        let solution = values.map(|values| mathprog::Solution { values, vertex });
        Ok(epilogue.finish(solution.as_ref(), print_output)?)
    }
}

/// Reads a solution file into one value for each variable of `problem`, unchecked.
pub fn load_solution(path: &Path, problem: &Problem) -> Result<Vec<f64>, Diagnostic> {
    read_solution(&Source::read(path)?, problem)
}

/// Reads on another thread, since a read cannot be cancelled and a pipe may block it indefinitely.
/// After a stop, that thread is left to end by itself.
fn read_cancellably<T: Send + 'static>(
    stop: &Stop,
    read: impl FnOnce() -> Result<T, Diagnostic> + Send + 'static,
) -> Result<T, LoadError> {
    let poll = |_: Option<()>| stop.check().map_err(LoadError::Stopped);
    Ok(run_detached(|_| read(), poll)??)
}
