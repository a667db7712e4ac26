//! Loading a model with a log, and the commands that solve nothing: `check` and `convert`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use orbitope::{LoadError, Loaded, ModelFile, Sense, Stop};

use crate::console::{Stream, log};
use crate::error::CommandError;
use crate::outputs::reserve_outputs;
use crate::report::{format_count, format_number};

/// `orbitope check` prints at most this many violations, since a solution may violate every row.
const MAX_PRINTED_VIOLATIONS: usize = 20;

/// Loads a model, which may be multi-objective, and logs its warnings and size.
pub fn load_model(
    file: &ModelFile,
    stop: &Stop,
    model_output: &mut Stream,
) -> Result<Loaded, LoadError> {
    let started = Instant::now();
    let model = file.load_extended(stop, model_output);
    // A write error recurs when the results are written, and is reported then.
    let _ = model_output.flush();
    let model = model?;
    model.warnings.iter().for_each(log);

    let problem = model.get_visible_problem();
    let integer_count =
        problem.variables().iter().filter(|variable| variable.kind.is_integer()).count();
    log(format_args!(
        "Read {} in {:.3} s\n{} over {} ({integer_count} integer), {}, {}",
        file.path.display(),
        started.elapsed().as_secs_f64(),
        if problem.sense == Sense::Minimize { "Minimise" } else { "Maximise" },
        format_count(problem.variables().len() as u64, "variable"),
        format_count(problem.row_bounds().len() as u64, "constraint"),
        format_count(problem.nonzero_count() as u64, "nonzero"),
    ));
    if let Some(extended) = &model.extended {
        log(format_args!(
            "{}, {}",
            format_count(extended.objective_count().max(1) as u64, "objective"),
            format_count(extended.list_general_constraints().count() as u64, "general constraint"),
        ));
    }
    Ok(model)
}

/// Rejects a multi-objective `model`, which `feature` would treat as having only its first objective.
pub fn require_single_objective(
    model: &Loaded,
    path: &Path,
    feature: &str,
) -> Result<(), CommandError> {
    if model.extended.as_ref().is_some_and(|extended| extended.objective_count() > 0) {
        return Err(CommandError::for_file(
            path,
            format_args!("{feature} does not support multiple objectives"),
        ));
    }
    Ok(())
}

/// Runs `orbitope check`, whose exit status is 1 if `solution` is infeasible.
pub fn check_solution(file: &ModelFile, solution: &Path) -> Result<ExitCode, CommandError> {
    let model = load_model(file, &Stop::default(), &mut Stream::stderr())?;
    let values = orbitope::load_solution(solution, &model.problem)?;
    let report = match &model.extended {
        Some(extended) => extended
            .check_solution(&values[..extended.vars().len()])
            .map_err(|error| CommandError::for_file(&file.path, error))?,
        None => orbitope::check(&model.problem, &values),
    };
    let is_feasible = report.violations.is_empty();

    let mut out = Stream::stdout();
    writeln!(out, "Solution:  {}", if is_feasible { "feasible" } else { "infeasible" })?;
    writeln!(out, "Objective: {}", format_number(report.objective))?;
    for violation in report.violations.iter().take(MAX_PRINTED_VIOLATIONS) {
        writeln!(out, "{violation}")?;
    }
    if report.violations.len() > MAX_PRINTED_VIOLATIONS {
        writeln!(out, "... and {} more", report.violations.len() - MAX_PRINTED_VIOLATIONS)?;
    }
    out.flush()?;
    Ok(if is_feasible { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// `orbitope convert`.
pub fn convert_model(file: &ModelFile, output: &Path) -> Result<ExitCode, CommandError> {
    let file = reserve_outputs(file.clone(), [output])?;
    let mut model = load_model(&file, &Stop::default(), &mut Stream::stderr())?;
    match &model.extended {
        Some(extended) => orbitope::save_model(extended, output)?,
        None => orbitope::save_problem(&model.problem, output)?,
    }
    log(format_args!("Wrote {}", output.display()));
    model.run_epilogue_with_values(None, None, &mut Stream::stderr())?;
    Ok(ExitCode::SUCCESS)
}
