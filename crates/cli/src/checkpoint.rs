//! The checkpoint and cluster options of `orbitope solve`, and its handling of SIGTERM.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use orbitope::{Answer, Checkpoint, Cluster, Diagnostic, Interrupt, Job, SolveError};

use crate::error::CommandError;

/// The shell's convention: 128 plus the number of SIGTERM.
const TERMINATED: u8 = 143;

/// Connects to the Dask scheduler at an address.
pub type ClusterConnector = fn(&str) -> Result<Arc<dyn Cluster>, String>;

pub fn reject_scheduler(_: &str) -> Result<Arc<dyn Cluster>, String> {
    Err("Dask needs the orbitope command that `pip install \".[cluster]\"` installs".into())
}

#[derive(Args)]
pub struct CheckpointArguments {
    /// Save the search to a file, and resume from the file if it exists
    #[arg(id = "checkpoint", long = "checkpoint", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The time between saves; by default a minute, or more if saving is slow
    #[arg(long, value_name = "SECONDS", requires = "checkpoint",  value_parser = parse_interval)]
    checkpoint_every: Option<f64>,
    /// Solve on the workers of a Dask scheduler
    #[arg(long, value_name = "ADDRESS")]
    scheduler: Option<String>,
}

fn parse_interval(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|&seconds| seconds > 0.0).ok_or("expected a number above 0")
}

impl CheckpointArguments {
    /// Adds the checkpoint and the cluster of these arguments to `job`.
    pub fn configure_job(
        &self,
        mut job: Job,
        connect: ClusterConnector,
    ) -> Result<Job, CommandError> {
        if let Some(path) = &self.path {
            let mut checkpoint = Checkpoint::new(path);
            checkpoint.interval = self.checkpoint_every;
            job = job.with_checkpoint(checkpoint);
        }
        if let Some(address) = &self.scheduler {
            let cluster =
                connect(address).map_err(|cause| CommandError::for_file(Path::new(address), cause));
            job = job.with_cluster(cluster?);
        }
        Ok(job)
    }
}

/// Separates the result of a solve from an error in its final checkpoint, which is reported later.
pub fn split_save_error(
    result: Result<Answer, SolveError>,
) -> Result<(Answer, Result<(), CommandError>), SolveError> {
    match result {
        Err(SolveError::CheckpointNotSaved { path, cause, answer }) => {
            let message = format!("the search was not saved: {cause}");
            let diagnostic = Diagnostic::about_file(&path.display().to_string(), message);
            Ok((*answer, Err(CommandError::CheckpointNotSaved(diagnostic))))
        }
        result => Ok((result?, Ok(()))),
    }
}

/// Records whether SIGTERM, which batch systems and shutdowns send, has been received.
pub struct SigtermHandler(Interrupt);

impl SigtermHandler {
    /// If `arguments` name a checkpoint, makes SIGTERM raise `interrupt` instead of ending the
    /// process.
    pub fn install(arguments: &CheckpointArguments, interrupt: &Interrupt) -> Self {
        let received = Interrupt::default();
        if arguments.path.is_some() {
            raise_on_sigterm([received.clone(), interrupt.clone()]);
        }
        Self(received)
    }

    pub fn get_exit_code(&self) -> Option<ExitCode> {
        self.0.is_raised().then_some(TERMINATED.into())
    }
}

#[cfg(unix)]
fn raise_on_sigterm(flags: [Interrupt; 2]) {
    match signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        Ok(mut signals) => drop(std::thread::spawn(move || {
            signals.forever().for_each(|_| flags.iter().for_each(Interrupt::raise));
        })),
        Err(error) => crate::console::log(format_args!(
            "warning: SIGTERM will not save the checkpoint: {error}"
        )),
    }
}

#[cfg(not(unix))]
fn raise_on_sigterm(_: [Interrupt; 2]) {}
