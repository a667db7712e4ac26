//! Gets solutions from HiGHS and SCIP. Their results are not trusted: the oracle fixes each
//! solution's integer variables and computes the objective value exactly.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use orbitope::Problem;
use serde_json::Value;

use crate::get_crate_path;
use crate::shuffle::shuffle_problem;

/// One process serves the entire campaign, since starting it takes longer than a small model does.
pub struct ReferenceSolvers(Child);

impl ReferenceSolvers {
    pub fn start(python: &Path) -> Result<Self> {
        let mut command = Command::new(python);
        command
            .arg(get_crate_path("reference_solvers.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        Ok(Self(command.spawn().with_context(|| format!("cannot run {}", python.display()))?))
    }

    pub fn find_solutions(&mut self, problem: &Problem) -> Result<Vec<Vec<f64>>> {
        let file = tempfile::Builder::new().suffix(".mps").tempfile()?.into_temp_path();
        orbitope::save_problem(&shuffle_problem(problem, None), &file)?;
        let pipes = self.0.stdin.as_mut().zip(self.0.stdout.as_mut());
        let (stdin, stdout) = pipes.expect("both are piped");
        writeln!(stdin, "{}", file.display())?;
        // The solvers print even with their output disabled.
        let mut lines = BufReader::new(stdout).lines().map_while(Result::ok);
        let line = lines
            .find(|line| line.starts_with('['))
            .context("the reference solver process has exited")?;
        let in_order = |named: &Value| {
            let value = |number| named[format!("x{number}")].as_f64().unwrap_or_default();
            (0..problem.variables().len()).map(value).collect()
        };
        Ok(serde_json::from_str::<Vec<Value>>(&line)?.iter().map(in_order).collect())
    }
}
