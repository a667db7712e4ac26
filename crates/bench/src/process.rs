//! Running a solver as a child process.

use std::fs;
use std::io::{self, Seek};
use std::num::NonZero;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread::{self, available_parallelism};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use wait4::Wait4;

/// A solver is killed this long after its time limit, which leaves it time to start, read and stop.
const GRACE_PERIOD: Duration = Duration::from_secs(60);

/// The conditions that apply to Orbitope and to every peer.
#[derive(clap::Args, Clone, Copy)]
pub struct Conditions {
    /// Threads for each solver that can use them
    #[arg(long, default_value_t = available_parallelism().map_or(1, NonZero::get))]
    pub threads: usize,
    #[command(flatten)]
    pub limits: Limits,
}

/// The termination criteria of each run.
#[derive(clap::Args, Clone, Copy)]
pub struct Limits {
    /// The time limit of each run
    #[arg(long, value_name = "SECONDS", default_value_t = 100.0)]
    pub time_limit: f64,
    /// The relative gap at which a run counts as finished
    #[arg(long, value_name = "RELATIVE", default_value_t = 0.0)]
    pub gap: f64,
}

pub struct ProcessOutput {
    pub stdout: String,
    /// Peak resident memory. On Linux it is never less than this program's own when it spawned.
    pub peak_bytes: u64,
}

/// Runs a solver that takes `--threads`, `--time-limit` and `--gap`, and fails unless it succeeds.
pub fn run_solver(command: &mut Command, conditions: Conditions) -> Result<ProcessOutput> {
    let Conditions { threads, limits: Limits { time_limit, gap } } = conditions;
    command.args(["--threads", &threads.to_string(), "--time-limit", &time_limit.to_string()]);
    command.args(["--gap", &gap.to_string()]);
    let timeout = Duration::try_from_secs_f64(time_limit)?.saturating_add(GRACE_PERIOD);
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.try_clone()?);
    // On Linux a child's peak memory starts from this program's, so that is reset. Elsewhere this fails.
    _ = fs::write("/proc/self/clear_refs", "5");
    let mut child =
        command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;

    let pipe = child.stdout.take().expect("standard output is piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(pipe)));
    let Ok(stdout) = receiver.recv_timeout(timeout) else {
        child.kill()?;
        child.wait()?;
        bail!("killed {} s after its time limit", GRACE_PERIOD.as_secs());
    };

    let usage = child.wait4()?;
    if !usage.status.success() {
        log.rewind()?;
        bail!("{}\n{}", usage.status, io::read_to_string(log)?.trim_end());
    }
    Ok(ProcessOutput { stdout: stdout?, peak_bytes: usage.rusage.maxrss })
}
