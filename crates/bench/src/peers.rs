//! Running other solvers, through `peer.py`.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::get_crate_path;
use crate::instance::WrittenInstance;
use crate::process::{Conditions, ProcessOutput, run_solver};
use crate::run::Run;

const NAMES: [&str; 9] = [
    "cp-sat",
    "scip",
    "scip-concurrent",
    "highs",
    "highs-simplex",
    "highs-ipm",
    "cbc",
    "clp",
    "glpk",
];

/// Which other solvers to run, and how.
#[derive(clap::Args)]
pub struct Peers {
    /// The peers, in the order to run them
    #[arg(
        id = "peers",
        long = "peers",
        value_name = "PEERS",
        value_delimiter = ',',
        value_parser = NAMES,
        default_value = "cp-sat,scip,highs"
    )]
    pub names: Vec<String>,
    /// A Python with the packages of crates/bench/requirements.txt
    #[arg(long, value_name = "FILE", env = "ORBITOPE_PEER_PYTHON", default_value = "python3")]
    python: PathBuf,
}

impl Peers {
    pub fn solve_model(
        &self,
        peer: &str,
        model: &WrittenInstance,
        conditions: Conditions,
    ) -> Result<Run> {
        let mut command = Command::new(&self.python);
        command.arg(get_crate_path("peer.py")).arg(peer).arg(&model.path);
        let ProcessOutput { stdout, peak_bytes } = run_solver(&mut command, conditions)?;
        // Some solvers print even with their output disabled.
        let last_line = stdout.lines().rfind(|line| line.starts_with('{')).unwrap_or_default();
        let run =
            serde_json::from_str(last_line).with_context(|| format!("cannot parse `{stdout}`"))?;
        Ok(Run { peak_bytes, ..run }.with_allowed_gap(conditions.limits.gap, model.problem.sense))
    }
}
