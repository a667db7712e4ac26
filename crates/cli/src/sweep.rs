//! `orbitope sweep`.

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use clap::error::ErrorKind;
use orbitope::{Event, Status, Sweep, SweepError, SweepRow};

use crate::arguments::{ModelArguments, ParameterArguments};
use crate::console::{Stream, log};
use crate::error::CommandError;
use crate::outputs::reserve_outputs;
use crate::report::format_number;
use crate::solve::{get_exit_code, install_sigint_handler};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct SweepArguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    parameters: ParameterArguments,
    /// Write the table as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the proven terms as a b-file for the OEIS
    #[arg(long, value_name = "FILE")]
    b_file: Option<PathBuf>,
}

pub fn run(arguments: &SweepArguments) -> Result<ExitCode, CommandError> {
    let file = arguments.model.to_model_file();
    let (name, values) = match find_range(&file.overrides) {
        Ok(range) => range,
        Err(message) => {
            let usage = clap::Error::raw(ErrorKind::ValueValidation, message);
            log(&usage);
            return Ok(ExitCode::from(usage.exit_code() as u8));
        }
    };
    let file = reserve_outputs(file.clone(), arguments.csv.iter().chain(&arguments.b_file))?;
    let interrupt = install_sigint_handler();
    let mut sweep =
        Sweep::new(file.clone(), name, arguments.parameters.to_parameters(), interrupt.clone());

    let mut out = Stream::stdout();
    let width =
        [name.chars().count(), values.start().to_string().len(), values.end().to_string().len()];
    let width = width.into_iter().max().unwrap_or(0);
    for value in values.take_while(|_| !interrupt.is_raised()) {
        let result = sweep.solve_row(value, &mut |_: Event| {}).map_err(|error| match error {
            SweepError::Input(diagnostic) => diagnostic.into(),
            SweepError::Solve(error) => {
                CommandError::for_file(&file.path, format_args!("with {name} = {value}: {error}"))
            }
        })?;
        if sweep.rows().len() == 1 {
            write_line(
                &mut out,
                width,
                [name, "optimum", "variables", "constraints", "seconds", ""],
            )?;
        }
        write_line(&mut out, width, format_cells(&result.row).each_ref().map(String::as_str))?;
        // The files are rewritten after each row, so that a crash loses none.
        if sweep.has_loaded_model() {
            save_files(&sweep, arguments)?;
        }
    }
    if !sweep.has_loaded_model() {
        save_files(&sweep, arguments)?;
    }
    if let (Some(path), Some(row)) =
        (&arguments.b_file, sweep.rows().get(sweep.list_sequence_terms().len()))
    {
        log(format_args!(
            "{} stops before {name} = {}, which has no proven integer optimum",
            path.display(),
            row.value
        ));
    }
    Ok(get_exit_code(&interrupt))
}

fn save_files(sweep: &Sweep, arguments: &SweepArguments) -> Result<(), CommandError> {
    arguments.csv.iter().try_for_each(|path| sweep.save_csv(path))?;
    Ok(arguments.b_file.iter().try_for_each(|path| sweep.save_b_file(path))?)
}

/// Returns the name and range of the only override whose value is a range.
fn find_range(overrides: &[(String, String)]) -> Result<(&str, RangeInclusive<i64>), &'static str> {
    let mut ranges = overrides.iter().filter_map(|(name, value)| {
        let (first, last) = value.split_once("..")?;
        Some((name.as_str(), first.trim().parse().ok()?..=last.trim().parse().ok()?))
    });
    match (ranges.next(), ranges.next()) {
        (Some((_, values)), None) if values.is_empty() => {
            Err("the range must not end before it starts")
        }
        (Some(range), None) => Ok(range),
        _ => Err("give exactly one parameter a range of integers, as in -D n=9..14"),
    }
}

fn format_cells(row: &SweepRow) -> [String; 6] {
    let format_bound =
        |bound: f64| if bound.is_finite() { format_number(bound) } else { "?".into() };
    let status = row.status.name().replace('_', " ");
    let (optimum, remark) = match row.status {
        Status::Optimal => (format_number(row.lower), String::new()),
        Status::Infeasible | Status::Unbounded => (status, String::new()),
        _ => (
            format!("{}..{}", format_bound(row.lower), format_bound(row.upper)),
            format!("unproven: {status}"),
        ),
    };
    let (variables, constraints) = row.size.unzip();
    let count = |count: Option<usize>| count.map_or("?".into(), |count| count.to_string());
    [
        row.value.to_string(),
        optimum,
        count(variables),
        count(constraints),
        format!("{:.3}", row.seconds),
        remark,
    ]
}

fn write_line(out: &mut Stream, width: usize, cells: [&str; 6]) -> io::Result<()> {
    let [value, optimum, variables, constraints, seconds, remark] = cells;
    let line = format!(
        "{value:>width$} {optimum:>11} {variables:>10} {constraints:>12} {seconds:>9}  {remark}"
    );
    writeln!(out, "{}", line.trim_end())?;
    out.flush()
}
