//! Benchmarks Orbitope against other solvers, on renamed and shuffled models, checking every answer.

#![expect(clippy::print_stdout, clippy::print_stderr, reason = "this is a command-line front end")]

mod baseline;
mod cache;
mod campaign;
mod catalog;
mod compare;
mod corpus;
mod families;
mod glpk_examples;
mod instance;
mod peers;
mod process;
mod product;
mod run;
mod scaling;
mod set_systems;
mod shuffle;
mod table;
mod verify;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::catalog::Selection;

/// Benchmarks Orbitope against other solvers. Run `cargo build --release` first.
#[derive(Parser)]
enum Command {
    /// Time Orbitope and its peers in turn, and print ratios
    Run(compare::Arguments),
    /// Measure the parallel efficiency and speed-up, and check that parallel runs are deterministic
    Scaling(scaling::Arguments),
    /// Check Orbitope's answers against the known ones, and fail on any contradiction
    Verify(verify::Arguments),
    /// Solve random models, and judge each answer in exact arithmetic
    Campaign(campaign::Arguments),
    /// Judge the cases that a campaign has saved
    Replay {
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Only write the shuffled files
    Write {
        /// The output directory
        #[arg(long, value_name = "DIRECTORY")]
        to: PathBuf,
        #[command(flatten)]
        selection: Selection,
    },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(arguments) => compare::compare_solvers(&arguments),
        Command::Scaling(arguments) => scaling::measure_scaling(&arguments),
        Command::Verify(arguments) => verify::verify_instances(&arguments),
        Command::Campaign(arguments) => campaign::run_campaign(&arguments),
        Command::Replay { files } => campaign::replay_cases(&files),
        Command::Write { to, selection } => write_instances(&selection, &to),
    };
    result
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn write_instances(selection: &Selection, directory: &Path) -> Result<()> {
    std::fs::create_dir_all(directory)?;
    for instance in selection.resolve_instances()? {
        println!("{}", instance.write_file(selection.seed(), directory)?.path.display());
    }
    Ok(())
}

/// Returns the absolute form of `path` in this crate's directory. The benchmark always runs from a
/// checkout.
fn get_crate_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
