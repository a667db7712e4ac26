//! `orbitope estimate`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use orbitope::{Checkpoint, Estimate, Job};
use serde_json::json;

use crate::arguments::{ModelArguments, ParameterArguments};
use crate::console::Stream;
use crate::error::CommandError;
use crate::files::{load_model, require_single_objective};
use crate::progress::ProgressLog;
use crate::report::{Number, format_count, format_duration, format_number};
use crate::solve::{get_exit_code, install_sigint_handler};

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct EstimateArguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    parameters: ParameterArguments,
    /// Estimate the remaining time of this checkpoint; the file is not changed
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &EstimateArguments) -> Result<ExitCode, CommandError> {
    let (file, interrupt) = (arguments.model.to_model_file(), install_sigint_handler());
    let mut job = Job::start(arguments.parameters.to_parameters(), interrupt.clone());
    if let Some(path) = &arguments.checkpoint {
        job = job.with_checkpoint(Checkpoint::new(path));
    }
    let model = load_model(&file, job.stop(), &mut Stream::stderr())?;
    require_single_objective(&model, &file.path, "`orbitope estimate`")?;
    let mut progress = ProgressLog::start();
    let estimate = job.estimate(&model.problem, &mut |event| progress.log_event(event));
    drop(progress);
    let estimate = estimate.map_err(|error| CommandError::from_solve_error(&file.path, error))?;

    let mut out = Stream::stdout();
    let text = if arguments.json { to_json(&estimate) } else { describe_estimate(&estimate) };
    writeln!(out, "{text}")?;
    out.flush()?;
    Ok(get_exit_code(&interrupt))
}

fn to_json(estimate: &Estimate) -> String {
    let Estimate { answer, seconds, thread_count: threads, .. } = estimate;
    let object = json!({
        "status": answer.status.name(),
        "objective": answer.solution.as_ref().map(|solution| Number(solution.objective)),
        "bound": Number(answer.bound),
        "engine": answer.engine.name(),
        "seconds": answer.seconds,
        "threads": threads,
        "seconds_left": seconds,
        "core_hours_left": estimate.core_hours(),
    });
    object.to_string()
}

/// Formats `estimate` as three lines: the objective, the bound and the remaining time.
pub fn describe_estimate(estimate: &Estimate) -> String {
    let Estimate { answer, seconds, thread_count: threads, .. } = estimate;
    let objective =
        answer.solution.as_ref().map_or("-".into(), |best| format_number(best.objective));
    let remaining_time = match *seconds {
        0.0 => format!("nothing: the trial ended as {}", answer.status.name().replace('_', " ")),
        f64::INFINITY => "unknown: no subproblem was completed, so increase the time limit".into(),
        _ => format!(
            "about {} on {}, or {} on one core",
            format_duration(*seconds),
            format_count(*threads as u64, "thread"),
            format_duration(seconds * *threads as f64)
        ),
    };
    format!(
        "Objective: {objective}\nBound:     {}\nLeft:      {remaining_time}",
        format_number(answer.bound)
    )
}
