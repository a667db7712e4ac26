//! `orbitope solve`.

use std::io::Write;
use std::path::Path;
use std::process::{self, ExitCode};
use std::time::{Duration, Instant};

use orbitope::{
    Answer, Event, EventCallback, Interrupt, Job, LoadError, Loaded, ModelError, Problem,
    SolveError,
};

use crate::analysis::Analysis;
use crate::arguments::SolveArguments;
use crate::checkpoint::{ClusterConnector, SigtermHandler, split_save_error};
use crate::console::{Stream, log};
use crate::error::CommandError;
use crate::files::load_model;
use crate::outputs::{combine_results, reserve_outputs};
use crate::progress::ProgressLog;
use crate::report::{Printer, Results, format_count, format_number};

/// The shell's convention: 128 plus the number of SIGINT.
pub const INTERRUPTED: u8 = 130;

/// A second SIGINT within this interval is ignored, because tools such as `timeout` send it twice.
const SIGINT_DEBOUNCE_INTERVAL: Duration = Duration::from_secs(1);

pub fn run(
    arguments: &SolveArguments,
    connect: ClusterConnector,
) -> Result<ExitCode, CommandError> {
    let interrupt = install_sigint_handler();
    let sigterm_handler = SigtermHandler::install(&arguments.checkpoint, &interrupt);
    match solve_and_report(arguments, interrupt.clone(), connect) {
        Err(error @ CommandError::CheckpointNotSaved(_)) => return Err(error),
        Err(error) if interrupt.is_raised() => log(error),
        result => result?,
    }
    Ok(sigterm_handler.get_exit_code().unwrap_or(get_exit_code(&interrupt)))
}

fn solve_and_report(
    arguments: &SolveArguments,
    interrupt: Interrupt,
    connect: ClusterConnector,
) -> Result<(), CommandError> {
    let (file, parameters) =
        (arguments.model.to_model_file(), arguments.parameters.to_parameters());
    let outputs = arguments.analysis.outputs()?;
    let outputs = arguments.sol.iter().chain(&outputs).chain(&arguments.checkpoint.path);
    let file = reserve_outputs(file, outputs)?;
    log(concat!("Orbitope ", env!("CARGO_PKG_VERSION")));
    for (parameter, value) in parameters.list_changed() {
        log(format_args!("Set {} to {}", parameter.name, format_number(value)));
    }
    let job = arguments.checkpoint.configure_job(Job::start(parameters, interrupt), connect)?;

    let mut printer = Printer::new(arguments.json);
    let mut model_output = if arguments.json { Stream::stderr() } else { Stream::stdout() };
    let mut model = match load_model(&file, job.stop(), &mut model_output) {
        Err(LoadError::Stopped(reason)) => {
            log("Stopped before the model was loaded");
            model_output.end_line()?;
            return Ok(printer.print_results(&Results::before_loading(reason.into()))?);
        }
        model => model?,
    };
    let mut analysis = Analysis::new(&arguments.analysis, &job, &file.path, &model)?;

    let mut progress = ProgressLog::start();
    let answer = solve_loaded(&job, &model, &mut |event| progress.log_event(event));
    drop(progress);
    let (answer, checkpointed) = split_save_error(answer)
        .map_err(|error| CommandError::from_solve_error(&file.path, error))?;
    let (answer, problem) = (remove_auxiliary_values(answer, &model), model.get_visible_problem());
    log(format_args!("Searched {} in {:.3} s", format_count(answer.nodes, "node"), answer.seconds));
    log_objectives(&model, &answer);

    // Each output is attempted even if another fails: any of them may hold hours of work.
    let saved =
        arguments.sol.as_ref().map_or(Ok(()), |path| write_solution_file(problem, &answer, path));
    let line_ended = model_output.end_line();
    let census = analysis.enumerate_optima(&answer, &mut printer);
    let enumeration = census.as_ref().ok().and_then(Option::as_ref);
    let drawn = analysis.draw_picture(&answer, enumeration, &mut model_output);
    let mut results = Results::new(problem, &answer);
    enumeration.into_iter().for_each(|census| results.add_enumeration(census.clone()));
    let results_printed =
        line_ended.and(printer.print_results(&results)).map_err(CommandError::from);
    let proved = analysis.write_proof(&answer);
    let finished = model.run_epilogue(&answer, &mut model_output);
    let flushed = model_output.flush().map_err(CommandError::from);
    let (census, finished) = (census.map(drop), finished.map_err(CommandError::from));
    combine_results([
        checkpointed,
        saved,
        census,
        drawn,
        results_printed,
        proved,
        finished,
        flushed,
    ])
}

fn solve_loaded(
    job: &Job,
    model: &Loaded,
    on_event: &mut dyn FnMut(Event),
) -> Result<Answer, SolveError> {
    let Some(extended) = &model.extended else { return job.solve(&model.problem, on_event) };
    match extended.solve_guided(job, &mut EventCallback(on_event)) {
        Ok(solved) => Ok(solved.answer),
        Err(ModelError::Solve(error)) => Err(error),
        Err(error) => Err(SolveError::InvalidModel(error.to_string())),
    }
}

/// The auxiliary variables of general constraints follow the variables of the file.
fn remove_auxiliary_values(mut answer: Answer, model: &Loaded) -> Answer {
    let variable_count = model.get_visible_problem().variables().len();
    let solutions = answer.solution.iter_mut().chain(&mut answer.pool_solutions);
    for solution in solutions.filter(|solution| solution.values.len() > variable_count) {
        solution.values = solution.values.iter().copied().take(variable_count).collect();
    }
    answer
}

/// The results show only the first objective of a multi-objective model.
fn log_objectives(model: &Loaded, answer: &Answer) {
    let (Some(model), Some(solution)) = (&model.extended, &answer.solution) else { return };
    for (index, (objective, _)) in
        (0..).map_while(|index| model.get_ranked_objective(index)).enumerate()
    {
        let terms = objective.terms.iter();
        let sum: f64 = terms
            .filter_map(|&(var, factor)| Some(factor * solution.values[model.col(var)?]))
            .sum();
        let name = model.get_objective_name(index);
        log(format_args!(
            "Objective {index} ({name}): {}",
            format_number(sum + objective.constant)
        ));
    }
}

fn write_solution_file(
    problem: &Problem,
    answer: &Answer,
    path: &Path,
) -> Result<(), CommandError> {
    match &answer.solution {
        Some(solution) => {
            orbitope::save_solution(problem, solution, path)?;
            log(format_args!("Wrote {}", path.display()));
        }
        None => log(format_args!("There is no solution to write to {}", path.display())),
    }
    Ok(())
}

pub fn get_exit_code(interrupt: &Interrupt) -> ExitCode {
    if interrupt.is_raised() { INTERRUPTED.into() } else { ExitCode::SUCCESS }
}

/// Installs a SIGINT handler. The first signal raises the returned flag; a later one exits
/// immediately.
pub fn install_sigint_handler() -> Interrupt {
    let interrupt = Interrupt::default();
    let (flag, mut first) = (interrupt.clone(), None);
    let installed = ctrlc::set_handler(move || {
        flag.raise();
        if first.get_or_insert_with(Instant::now).elapsed() > SIGINT_DEBOUNCE_INTERVAL {
            process::exit(INTERRUPTED.into());
        }
    });
    if let Err(error) = installed {
        log(format_args!("warning: Ctrl-C will not keep the best solution: {error}"));
    }
    interrupt
}
