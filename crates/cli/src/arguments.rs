//! The command-line grammar. An argument that is rejected here is a usage error, with exit status
//! 2.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use orbitope::{Format, ModelFile, PARAMETERS, Parameter, ParameterError, Parameters};

use crate::analysis::AnalysisArguments;
use crate::checkpoint::CheckpointArguments;
use crate::estimate::EstimateArguments;
use crate::sweep::SweepArguments;

/// Orbitope, a linear and mixed-integer solver.
#[derive(Parser)]
#[command(name = "orbitope", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve a model and prove the optimum
    #[command(after_help = format_parameter_help())]
    Solve(SolveArguments),
    /// Estimate how long a solve would take, from a trial of ten seconds or of --time-limit
    #[command(after_help = format_parameter_help())]
    Estimate(EstimateArguments),
    /// Tabulate a MathProg model's optimum over a range, given as -D n=9..14
    #[command(after_help = format_parameter_help())]
    Sweep(SweepArguments),
    /// Check a solution file against a model
    Check {
        #[command(flatten)]
        model: ModelArguments,
        /// The solution, as `solve --sol` writes it
        solution: PathBuf,
    },
    /// Write a model as an LP or MPS file
    Convert {
        #[command(flatten)]
        model: ModelArguments,
        /// The file to write: .lp or .mps
        output: PathBuf,
    },
    /// Run with the options and files of GLPK's glpsol; see `orbitope glpsol --help`
    Glpsol,
}

#[derive(Args)]
pub struct ModelArguments {
    /// The model: .mod, .lp or .mps, each also .gz or .bz2
    model: PathBuf,
    /// The model's format, whatever its suffix
    #[arg(long, ignore_case = true)]
    format: Option<FormatName>,
    /// Read a MathProg data file; may be repeated
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    /// Override a scalar MathProg parameter; may be repeated
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = parse_assignment)]
    overrides: Vec<(String, String)>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Mathprog,
    Lp,
    Mps,
}

impl ModelArguments {
    pub fn to_model_file(&self) -> ModelFile {
        let mut file = ModelFile::new(&self.model);
        file.format = self.format.map(|name| match name {
            FormatName::Mathprog => Format::MathProg,
            FormatName::Lp => Format::Lp,
            FormatName::Mps => Format::Mps,
        });
        file.data.clone_from(&self.data);
        file.overrides.clone_from(&self.overrides);
        file
    }
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct SolveArguments {
    #[command(flatten)]
    pub model: ModelArguments,
    #[command(flatten)]
    pub parameters: ParameterArguments,
    /// Write the best solution to a file
    #[arg(long, value_name = "FILE")]
    pub sol: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub analysis: AnalysisArguments,
    #[command(flatten)]
    pub checkpoint: CheckpointArguments,
}

#[derive(Args)]
pub struct ParameterArguments {
    /// Set the parameter Threads
    #[arg(long, value_name = "N", value_parser = |text: &str| parse_setting("Threads", text))]
    threads: Option<Setting>,
    /// Set the parameter TimeLimit
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| parse_setting("TimeLimit", text))]
    time_limit: Option<Setting>,
    /// Set the parameter MIPGap
    #[arg(long, value_name = "RELATIVE", value_parser = |text: &str| parse_setting("MIPGap", text))]
    gap: Option<Setting>,
    /// Set any parameter listed below; may be repeated
    #[arg(long, value_name = "Parameter=VALUE", value_parser = parse_named_setting)]
    set: Vec<Setting>,
}

impl ParameterArguments {
    /// Builds the parameters. `--threads`, `--time-limit` and `--gap` take precedence over `--set`.
    pub fn to_parameters(&self) -> Parameters {
        let mut parameters = Parameters::default();
        let options = [&self.threads, &self.time_limit, &self.gap].into_iter().flatten();
        for &(name, value) in self.set.iter().chain(options) {
            parameters.set(name, value).expect("settings are checked as they are parsed");
        }
        parameters
    }
}

/// A parameter's name and a value that it allows.
type Setting = (&'static str, f64);

fn parse_setting(name: &str, text: &str) -> Result<Setting, ParameterError> {
    let parameter = Parameter::find_by_name(name)?;
    Ok((parameter.name, parameter.parse(text)?))
}

fn parse_named_setting(text: &str) -> Result<Setting, String> {
    let (name, value) = parse_assignment(text)?;
    parse_setting(&name, &value).map_err(|error| error.to_string())
}

fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected a name, `=` and a value"),
    }
}

fn format_parameter_help() -> String {
    let mut text = String::from("Parameters (case and underscores are ignored):");
    let width = PARAMETERS.iter().map(|parameter| parameter.name.len()).max().unwrap_or(0);
    for parameter @ Parameter { name, default, help, .. } in PARAMETERS {
        let allowed = parameter.describe_range();
        let _ = write!(
            text,
            "\n  {name:<width$}  {help}\n  {:width$}  [{allowed}; default: {default}]",
            ""
        );
    }
    text
}
