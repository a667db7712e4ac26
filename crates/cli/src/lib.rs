//! The `orbitope` command. `docs/command-line.md` describes it for users.

mod analysis;
mod arguments;
mod checkpoint;
mod console;
mod error;
mod estimate;
mod files;
mod glpsol;
mod outputs;
mod progress;
mod report;
mod solve;
mod sweep;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
pub use crate::checkpoint::ClusterConnector;
pub use crate::estimate::describe_estimate;
pub use crate::progress::ProgressLog;

/// Runs the command. The first argument is the program name.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    run_with_connector(arguments, checkpoint::reject_scheduler)
}

/// Like [`run`], with a function that connects to a Dask scheduler.
pub fn run_with_connector(arguments: Vec<OsString>, connect: ClusterConnector) -> ExitCode {
    if let Some(arguments) = glpsol::find_glpsol_arguments(&arguments) {
        return glpsol::run(arguments);
    }
    let result = match Arguments::parse_from(arguments).command {
        Command::Solve(arguments) => solve::run(&arguments, connect),
        Command::Estimate(arguments) => estimate::run(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Check { model, solution } => {
            files::check_solution(&model.to_model_file(), &solution)
        }
        Command::Convert { model, output } => files::convert_model(&model.to_model_file(), &output),
        Command::Glpsol => Ok(glpsol::run(&[])),
    };
    result.unwrap_or_else(|error| {
        console::log(error);
        ExitCode::FAILURE
    })
}
