//! The MathProg (GMPL) modelling language, written from GLPK's language manual.
//!
//! The pipeline: `lexer` tokenizes the text; `parse` resolves names, checks types and builds the
//! trees of `syntax`; `plan` optimises each loop; `data` fills the `store`; `eval` runs the
//! statements, and computes sets and parameters lazily; and `matrix` converts the generated rows to
//! a [`Problem`].

mod atom;
mod calendar;
mod commas;
mod csv;
mod data;
mod error;
mod eval;
mod format;
mod lexer;
mod limits;
mod matrix;
mod outputs;
mod parse;
mod plan;
mod set;
mod store;
mod syntax;
mod tuples;

use std::io::Write;
use std::path::Path;

use orbitope_base::Stop;
use orbitope_files::{Diagnostic, FileUsage, Source};
use orbitope_model::{BasicSolution, Problem};

pub use crate::error::Error;
use crate::eval::Evaluator;
use crate::lexer::{LexerMode, Tokens};
use crate::store::Store;
use crate::syntax::Model;

/// Settings for [`generate`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Names and values of scalar parameters. They take precedence over data, `:=` and `default`,
    /// and must satisfy the declaration's conditions.
    pub overrides: Vec<(String, String)>,
    /// The seed of the random functions.
    pub seed: u64,
    /// The time limit, memory limit and interrupt flag.
    pub stop: Stop,
    /// The caller's inputs and outputs. The model may not replace one, nor use one that is replaced.
    pub file_usage: FileUsage,
    /// Whether ambiguous data that glpsol accepts, such as a row of totals, are interpreted as in
    /// glpsol, with a warning. Otherwise they are an error.
    pub is_glpk_compatible: bool,
}

/// The result of the statements before `solve`.
#[derive(Debug)]
pub struct GeneratedModel {
    /// The problem to solve. The first objective is not one of its rows; further ones are free rows.
    pub problem: Problem,
    /// Warnings about the input.
    pub warnings: Vec<Diagnostic>,
    /// The statements to run after the problem is solved.
    pub epilogue: Epilogue,
}

/// A solution of [`GeneratedModel::problem`].
#[derive(Clone, Copy, Debug)]
pub struct Solution<'a> {
    /// One value for each variable.
    pub values: &'a [f64],
    /// The duals and basis, if the problem was solved as an LP. An interior point's basis is empty.
    pub vertex: Option<&'a BasicSolution>,
}

/// The statements after `solve`, and the uncommitted output files.
pub struct Epilogue {
    model: Model,
    store: Box<Store>,
}

/// Runs the statements before `solve`. `printf` and `display` write to `output`.
///
/// As in glpsol, data files replace the model file's own data section.
pub fn generate(
    model: &Source,
    data: &[Source],
    options: &Options,
    output: &mut dyn Write,
) -> Result<GeneratedModel, Error> {
    let mut store = Box::new(Store::new(model, data, options));
    let result = limits::with_large_stack(|| {
        let model = read_model_and_data(model, data, options, &mut store)?;
        let mut evaluator = Evaluator::new(&model, &mut store, None, output);
        evaluator.run_statements(&model.before_solve)?;
        evaluator.check_overrides(&options.overrides)?;
        evaluator.check_files(&model.after_solve)?;
        let problem = matrix::build_problem(&model, &mut store, &options.stop)?;
        Ok((model, problem))
    });
    let (parsed, mut problem) = result.map_err(|error| store.resolve_error(error))?;
    let stem = Path::new(model.name()).file_stem().unwrap_or_default();
    problem.name = stem.to_string_lossy().into_owned();
    let warnings = std::mem::take(&mut store.warnings);
    Ok(GeneratedModel { problem, warnings, epilogue: Epilogue { model: parsed, store } })
}

fn read_model_and_data(
    source: &Source,
    data: &[Source],
    options: &Options,
    store: &mut Store,
) -> error::Result<Model> {
    let mut tokens = Tokens::new(source, 0, LexerMode::Model, &options.stop)?;
    let model = parse::parse_model(&mut tokens, store)?;
    store.allocate_members(&model);
    if !tokens.is_at("data") {
        store.warnings.extend(tokens.expect_end()?);
    } else if data.is_empty() {
        data::read_section(tokens, &model, store)?;
    } else {
        let warning = "this data section is ignored, since data files are given";
        store.warnings.push(tokens.make_warning(warning));
    }
    for (position, source) in data.iter().enumerate() {
        let tokens = Tokens::new(source, position + 1, LexerMode::Data, &options.stop)?;
        data::read_section(tokens, &model, store)?;
    }
    for (name, value) in &options.overrides {
        data::apply_override(name, value, &model, store)?;
    }
    Ok(model)
}

impl Epilogue {
    /// Runs the statements after `solve` if `solution` is given, and commits the output files.
    ///
    /// The time limit no longer applies: a solve that it ended still reports its best solution.
    pub fn finish(self, solution: Option<&Solution>, output: &mut dyn Write) -> Result<(), Error> {
        let Self { model, mut store } = self;
        store.stop = Stop::default();
        if solution.is_some() {
            let mut evaluator = Evaluator::new(&model, &mut store, solution, output);
            let result = limits::with_large_stack(|| evaluator.run_statements(&model.after_solve));
            result.map_err(|error| store.resolve_error(error))?;
        }
        store.outputs.commit_all().map_err(Error::Input)
    }

    /// [`Options::file_usage`], with the tables that the model is known to read.
    pub fn file_usage(&self) -> &FileUsage {
        self.store.outputs.usage()
    }

    /// Fails if an output of the caller may be a table that the model reads under other overrides.
    pub fn protect_computed_tables(&self) -> Result<(), Diagnostic> {
        eval::protect_computed_tables(&self.model.before_solve, self.file_usage())
    }

    /// Returns the number of rows that were declared before the objective, if there is one. GLPK's
    /// files list the objective as a row at this index.
    pub fn objective_position(&self) -> Option<usize> {
        self.store.matrix.objective.map(|objective| objective.row)
    }
}

impl std::fmt::Debug for Epilogue {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Epilogue").finish_non_exhaustive()
    }
}
