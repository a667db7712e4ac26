//! Running the `orbitope` command, and checking what it reports.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use orbitope::Problem;
use serde::Deserialize;

use crate::instance::{Expected, WrittenInstance};
use crate::process::{Conditions, run_solver};
use crate::run::{Run, is_close};

/// Short runs are repeated while they fit in this time.
const REPEAT_SECONDS: f64 = 2.0;

/// How to run Orbitope.
#[derive(clap::Args)]
pub struct Product {
    /// The orbitope binary [default: the release build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Set a parameter of Orbitope; may be repeated
    #[arg(long, value_name = "Parameter=VALUE")]
    set: Vec<String>,
}

/// A run of Orbitope that has passed every check.
pub struct Measurement {
    pub run: Run,
    pub nodes: u64,
    /// In work units. Older builds, which serve as baselines, report neither count.
    pub work: Option<u64>,
    pub critical_path: Option<u64>,
    pub values: HashMap<String, f64>,
}

#[derive(Deserialize)]
struct Output {
    #[serde(flatten)]
    run: Run,
    nodes: u64,
    work: Option<u64>,
    critical_path: Option<u64>,
    values: Option<HashMap<String, f64>>,
}

impl Measurement {
    /// Runs each of `builds` up to `max_run_count` times, and returns its run with the median time.
    /// The builds alternate and rotate their order, so that a change in load affects all equally.
    pub fn measure_medians<const N: usize>(
        builds: [&Product; N],
        model: &WrittenInstance,
        expected: Expected,
        conditions: Conditions,
        max_run_count: usize,
    ) -> Result<[Self; N]> {
        let started = Instant::now();
        let mut runs: [Vec<Self>; N] = std::array::from_fn(|_| Vec::new());
        for round in 1..=max_run_count.max(1) {
            for index in (0..N).map(|index| (index + round) % N) {
                let (build, binary) = (builds[index], builds[index].find_binary()?);
                let run = build.solve_model(model, expected, conditions);
                runs[index].push(run.with_context(|| binary.display().to_string())?);
            }
            let seconds_per_run = started.elapsed().as_secs_f64() / (round * N) as f64;
            let has_timed_out = runs.iter().any(|runs| !runs[0].run.is_finished());
            if has_timed_out || seconds_per_run * (round + 1) as f64 > REPEAT_SECONDS {
                break;
            }
        }
        Ok(runs.map(|mut runs| {
            runs.sort_by(|first, second| first.run.seconds.total_cmp(&second.run.seconds));
            runs.swap_remove(runs.len() / 2)
        }))
    }
}

impl Product {
    /// Returns the same parameters with another `binary`.
    pub fn with_binary(&self, binary: &Path) -> Self {
        Self { binary: Some(binary.to_owned()), set: self.set.clone() }
    }

    /// Solves `model` once, and fails if the result contradicts `expected`.
    pub fn solve_model(
        &self,
        model: &WrittenInstance,
        expected: Expected,
        conditions: Conditions,
    ) -> Result<Measurement> {
        let mut command = Command::new(self.find_binary()?);
        command.arg("solve").arg(&model.path).arg("--json");
        command.args(self.set.iter().flat_map(|setting| ["--set", setting]));
        let finished = run_solver(&mut command, conditions)?;
        let Output { run, nodes, work, critical_path, values } =
            serde_json::from_str(&finished.stdout)?;
        let values = values.unwrap_or_default();
        if let Some(objective) = run.objective {
            check_values(&model.problem, &values, objective)?;
        }
        run.check(expected, model.problem.sense)?;
        run.check_gap(conditions.limits.gap)?;
        Ok(Measurement {
            run: Run { peak_bytes: finished.peak_bytes, ..run },
            nodes,
            work,
            critical_path,
            values,
        })
    }

    fn find_binary(&self) -> Result<PathBuf> {
        if let Some(binary) = &self.binary {
            return Ok(binary.clone());
        }
        let release = env::current_exe()?.with_file_name("../release/orbitope");
        let release = release.with_extension(env::consts::EXE_EXTENSION);
        ensure!(release.exists(), "there is no release build: run `cargo build --release`");
        Ok(release)
    }
}

/// Checks a solution against the problem in memory, which no LP writer or reader has touched.
fn check_values(problem: &Problem, values: &HashMap<String, f64>, objective: f64) -> Result<()> {
    let names = problem.variables().indices().map(|col| problem.variable_name(col));
    let value = |name| values.get(name).copied().with_context(|| format!("{name} has no value"));
    let report = orbitope::check(problem, &names.map(value).collect::<Result<Vec<_>>>()?);
    if let Some(violation) = report.violations.first() {
        bail!("the solution is infeasible: {violation}");
    }
    let actual = report.objective;
    ensure!(is_close(objective, actual), "the objective is {actual}, not {objective} as reported");
    Ok(())
}
