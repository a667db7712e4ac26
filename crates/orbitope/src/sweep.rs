//! Solving a MathProg model for each value of a parameter, and tables of the results.

use std::io;
use std::path::Path;

use orbitope_base::Interrupt;
use orbitope_files::{Access, AtomicFile, Diagnostic, FileUsage};
use orbitope_model::{Event, LogEntry, Problem, Sense, Status};

use crate::save::make_write_error;
use crate::{Job, LoadError, ModelFile, Parameters, Solution, SolveError};

/// A model with a parameter to vary, and the rows solved so far.
///
/// ```
/// use orbitope::{Interrupt, ModelFile, Parameters, Sweep};
///
/// # std::env::set_current_dir("../..")?;
/// let file = ModelFile::new("examples/love_hearts.mod");
/// let mut sweep = Sweep::new(file, "n", Parameters::default(), Interrupt::default());
/// for n in 3..=5 {
///     sweep.solve_row(n, &mut |_| {})?;
/// }
/// assert_eq!(sweep.list_sequence_terms(), [(3, 4), (4, 6), (5, 8)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    file: ModelFile,
    name: String,
    parameters: Parameters,
    interrupt: Interrupt,
    rows: Vec<SweepRow>,
    /// The files that any row has read.
    inputs: FileUsage,
}

/// The result for one value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// The parameter's value.
    pub value: i64,
    /// How the solve ended.
    pub status: Status,
    /// The optimum is at least this, which may be infinite.
    pub lower: f64,
    /// The optimum is at most this, which may be infinite.
    pub upper: f64,
    /// The numbers of variables and of constraints, unless the row stopped before it had them.
    pub size: Option<(usize, usize)>,
    /// Wall time from the loaded problem to the checked result.
    pub seconds: f64,
}

/// A row, with what a [`Sweep`] does not keep of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepResult {
    /// The row of the table.
    pub row: SweepRow,
    /// The problem and its best solution, if there is one.
    pub best: Option<(Problem, Solution)>,
}

/// Why a row has no result.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    /// A file is missing or wrong.
    #[error(transparent)]
    Input(#[from] Diagnostic),
    /// An engine failed.
    #[error(transparent)]
    Solve(#[from] SolveError),
}

impl SweepRow {
    /// The optimum, if it is proven.
    pub fn optimum(&self) -> Option<f64> {
        (self.status == Status::Optimal).then_some(self.lower)
    }
}

impl Sweep {
    /// Prepares to vary the parameter `name`. Each row gets the full `TimeLimit`.
    pub fn new(file: ModelFile, name: &str, parameters: Parameters, interrupt: Interrupt) -> Self {
        let inputs = FileUsage::default();
        Self { file, name: name.into(), parameters, interrupt, rows: Vec::new(), inputs }
    }

    /// The rows solved so far.
    pub fn rows(&self) -> &[SweepRow] {
        &self.rows
    }

    /// Whether any row got as far as generating the model. Until then, its tables are not known.
    pub fn has_loaded_model(&self) -> bool {
        self.rows.iter().any(|row| row.size.is_some())
    }

    /// Solves the model for `value` and adds the row. The model's warnings become log messages,
    /// what it prints is dropped, and its statements after `solve` are not run.
    pub fn solve_row(
        &mut self,
        value: i64,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<SweepResult, SweepError> {
        let mut file = self.file.clone();
        file.overrides.retain(|(name, _)| *name != self.name);
        file.overrides.push((self.name.clone(), value.to_string()));
        let job = Job::start(self.parameters.clone(), self.interrupt.clone());
        let result = match file.load(job.stop(), &mut io::sink()) {
            Err(LoadError::Input(diagnostic)) => return Err(diagnostic.into()),
            Err(LoadError::Stopped(reason)) => {
                let (lower, upper) = (f64::NEG_INFINITY, f64::INFINITY);
                let row = SweepRow {
                    value,
                    status: reason.into(),
                    lower,
                    upper,
                    size: None,
                    seconds: 0.0,
                };
                SweepResult { row, best: None }
            }
            Ok(model) => {
                // The outputs are written after the first row, so they could replace a later row's
                // table.
                if let Some(epilogue) = model.epilogue.as_ref().filter(|_| !self.has_loaded_model())
                {
                    epilogue.protect_computed_tables()?;
                }
                let mut inputs = model.file_usage.list_paths(Access::Read);
                inputs.try_for_each(|path| self.inputs.register(path, Access::Read))?;
                model.warnings.iter().for_each(|warning| {
                    on_event(Event::Log(LogEntry::Warning(warning.to_string())))
                });
                let (answer, problem) = (job.solve(&model.problem, on_event)?, model.problem);
                let worst = problem.sense.sign() * f64::INFINITY;
                let incumbent_objective =
                    answer.solution.as_ref().map_or(worst, |solution| solution.objective);
                let (lower, upper) = match problem.sense {
                    Sense::Minimize => (answer.bound, incumbent_objective),
                    Sense::Maximize => (incumbent_objective, answer.bound),
                };
                let size = Some((problem.variables().len(), problem.row_bounds().len()));
                let row = SweepRow {
                    value,
                    status: answer.status,
                    lower,
                    upper,
                    size,
                    seconds: answer.seconds,
                };
                SweepResult { row, best: answer.solution.map(|solution| (problem, solution)) }
            }
        };
        self.rows.push(result.row);
        Ok(result)
    }

    /// The values and optima of the first rows, for as long as the values are consecutive and the
    /// optima are proven integers.
    pub fn list_sequence_terms(&self) -> Vec<(i64, i64)> {
        let term = |(position, row): (i64, &SweepRow)| {
            let optimum = row.optimum().filter(|&optimum| optimum == optimum as i64 as f64)?;
            (row.value - position == self.rows[0].value).then_some((row.value, optimum as i64))
        };
        (0..).zip(&self.rows).map_while(term).collect()
    }

    /// Fails if `path` is the model, a data file, or a table that a row has read or may have.
    fn check_output(&self, path: &Path) -> Result<(), Diagnostic> {
        let mut file = self.file.clone();
        file.outputs = vec![path.to_owned()];
        file.register_files()?;
        if !self.has_loaded_model()
            && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
        {
            return Err(make_write_error(
                path,
                "no row generated the model, so this may be one of its tables",
            ));
        }
        self.inputs.check(path, Access::Replace)
    }

    /// Writes the [`list_sequence_terms`](Self::terms) as a b-file for the OEIS.
    pub fn save_b_file(&self, path: &Path) -> Result<(), Diagnostic> {
        self.check_output(path)?;
        AtomicFile::write_with(path, |out| {
            self.list_sequence_terms()
                .iter()
                .try_for_each(|(value, term)| writeln!(out, "{value} {term}"))
        })
    }

    /// Writes the rows as CSV. What is unknown or unproven is empty.
    pub fn save_csv(&self, path: &Path) -> Result<(), Diagnostic> {
        self.check_output(path)?;
        AtomicFile::write_with(path, |out| {
            let mut table = csv::Writer::from_writer(out);
            table.write_record([
                &self.name,
                "optimum",
                "status",
                "lower",
                "upper",
                "variables",
                "constraints",
                "seconds",
            ])?;
            for row in &self.rows {
                let [optimum, lower, upper] = [row.optimum(), Some(row.lower), Some(row.upper)]
                    .map(|number| {
                        number
                            .filter(|number| number.is_finite())
                            .map(|number| (number + 0.0).to_string())
                    });
                let ((variables, constraints), seconds) =
                    (row.size.unzip(), format!("{:.3}", row.seconds));
                table.serialize((
                    row.value,
                    optimum,
                    row.status.name(),
                    lower,
                    upper,
                    variables,
                    constraints,
                    seconds,
                ))?;
            }
            table.flush()
        })
    }
}
