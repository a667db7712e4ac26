//! Solves a problem and logs the result with glpsol's status messages, which other programs parse.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use orbitope::{Answer, Bounds, Event, Job, Problem, Progress, Sense, Status, Term, VariableKind};
use orbitope_files::decimal::format_exponential;
use orbitope_formats::glpk::{self, Solution, SolutionKind, SolutionStatus};

use super::TIME_LIMIT_MESSAGE;
use super::options::Options;
use super::terminal::Terminal;
use crate::error::CommandError;

/// The time between lines of progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Returns the kind of solution that `options` request for `problem`.
pub fn select_kind(problem: &Problem, options: &Options) -> Result<SolutionKind, CommandError> {
    let is_lp = problem.is_continuous()
        || (options.ignores_integers
            && transform_problem(problem, SolutionKind::Basic, None).is_continuous());
    match (is_lp, options.is_interior) {
        (true, false) => Ok(SolutionKind::Basic),
        (true, true) => Ok(SolutionKind::Interior),
        _ if options.is_interior => Err(CommandError::for_file(
            &options.model.path,
            "the interior-point method cannot solve a MIP; use --simplex or --nomip",
        )),
        _ if options.ignores_integers => Err(CommandError::for_file(
            &options.model.path,
            "--nomip cannot relax sets, indicators or semi-continuous variables",
        )),
        _ => Ok(SolutionKind::Integer),
    }
}

/// Returns `problem`, relaxed unless `kind` is `Integer`. With an `objective_range`, the objective
/// becomes a row with those bounds, so the result is a feasibility problem.
pub fn transform_problem(
    problem: &Problem,
    kind: SolutionKind,
    objective_range: Option<Bounds>,
) -> Cow<'_, Problem> {
    let mut solved = Cow::Borrowed(problem);
    for (col, variable) in problem.variables().enumerated() {
        if kind != SolutionKind::Integer && variable.kind == VariableKind::Integer {
            solved.to_mut().variable_mut(col).kind = VariableKind::Continuous;
        }
        if objective_range.is_some() && variable.cost != 0.0 {
            solved.to_mut().variable_mut(col).cost = 0.0;
        }
    }
    if let Some(Bounds { lower, upper }) = objective_range.filter(|&range| range != Bounds::FREE) {
        let costs = problem.variables().enumerated();
        let terms = costs.map(|(col, variable)| Term { col, coefficient: variable.cost });
        let constant = problem.objective_constant;
        solved.to_mut().add_row("objbnd", Bounds::new(lower - constant, upper - constant), terms);
    }
    solved
}

pub fn solve_problem(
    problem: &Problem,
    kind: SolutionKind,
    options: &Options,
    job: &Job,
    terminal: &mut Terminal,
) -> Result<Solution, CommandError> {
    if options.is_feasibility_only && kind != SolutionKind::Integer {
        return Err(CommandError::for_file(
            &options.model.path,
            "--minisat and --objbnd need a MIP",
        ));
    }
    let objective_range =
        options.is_feasibility_only.then(|| match (options.objective_bound, problem.sense) {
            (None, _) => Bounds::FREE,
            (Some(bound), Sense::Minimize) => Bounds::at_most(bound),
            (Some(bound), Sense::Maximize) => Bounds::at_least(bound),
        });
    log_problem_size(problem, kind, terminal);
    let mut run = |objective_range| {
        let answer =
            solve_with_log(&transform_problem(problem, kind, objective_range), job, terminal);
        answer.map_err(|error| CommandError::for_file(&options.model.path, error))
    };
    let mut answer = run(objective_range)?;
    let has_costs = problem.variables().iter().any(|variable| variable.cost != 0.0);
    let is_satisfiable =
        options.is_feasibility_only && has_costs && answer.status == Status::Optimal;
    let reports_infeasibility = kind != SolutionKind::Basic || options.without_presolver;
    let standing = match answer.status {
        Status::Optimal if !is_satisfiable => SolutionStatus::Optimal,
        Status::Infeasible if reports_infeasibility => SolutionStatus::Infeasible,
        Status::Unbounded if reports_infeasibility && kind == SolutionKind::Basic => {
            // This status implies a feasible point.
            let Answer { solution, vertex, .. } = run(Some(Bounds::FREE))?;
            (answer.solution, answer.vertex) = (solution, vertex);
            if answer.solution.is_some() {
                SolutionStatus::Unbounded
            } else {
                SolutionStatus::Undefined
            }
        }
        Status::Unbounded => SolutionStatus::Undefined,
        _ if answer.solution.is_some() => SolutionStatus::Feasible,
        _ => SolutionStatus::Undefined,
    };
    let mut solution = Solution::zeroed(problem, kind, standing);
    if let Some(incumbent) = answer.solution.as_ref().filter(|_| standing.is_feasible()) {
        solution.set_values(problem, &incumbent.values, answer.vertex.as_ref());
        if standing == SolutionStatus::Optimal {
            solution.objective = incumbent.objective;
        }
    }
    let objective = standing.is_feasible().then_some(solution.objective);
    if is_satisfiable {
        terminal.log_line("SATISFIABLE");
    } else {
        log_result(&answer, objective, problem.sense, kind, terminal);
    }
    terminal.log_line(format_args!("Time used:   {:.1} secs", answer.seconds));
    Ok(solution)
}

fn log_problem_size(problem: &Problem, kind: SolutionKind, terminal: &mut Terminal) {
    let (rows, cols) = (problem.row_bounds().len(), problem.variables().len());
    terminal.log_line(format_args!(
        "{rows} rows, {cols} columns, {} non-zeros",
        problem.nonzero_count()
    ));
    if kind == SolutionKind::Integer {
        let (integers, binaries) = glpk::count_integer_variables(problem);
        terminal
            .log_line(format_args!("{integers} integer variables, {binaries} of which are binary"));
    }
}

fn solve_with_log(
    problem: &Problem,
    job: &Job,
    terminal: &mut Terminal,
) -> Result<Answer, orbitope::SolveError> {
    let mut last_line = Instant::now();
    job.solve(problem, &mut |event| match event {
        Event::Log(entry) => terminal.log_line(entry.to_string()),
        Event::Progress(Progress { incumbent, bound, node_count: nodes, .. }) => {
            if last_line.elapsed() >= PROGRESS_INTERVAL {
                last_line = Instant::now();
                terminal.log_line(format_search_line(
                    incumbent,
                    problem.sense,
                    &format_number(bound),
                    nodes,
                ));
            }
        }
    })
}

fn log_result(
    answer: &Answer,
    objective: Option<f64>,
    sense: Sense,
    kind: SolutionKind,
    terminal: &mut Terminal,
) {
    if kind == SolutionKind::Integer {
        let is_complete = matches!(answer.status, Status::Optimal | Status::Infeasible);
        let bound =
            if is_complete { "tree is empty".to_owned() } else { format_number(answer.bound) };
        terminal.log_line(format_search_line(objective, sense, &bound, answer.nodes));
    } else if let Some(objective) = objective {
        terminal.log_line(format_args!(
            "*{:6}: obj = {:>17}",
            answer.iterations,
            format_number(objective)
        ));
    }
    terminal.log_line(match (answer.status, kind) {
        (Status::Optimal, SolutionKind::Basic) => "OPTIMAL LP SOLUTION FOUND",
        (Status::Optimal, SolutionKind::Interior) => "OPTIMAL SOLUTION FOUND",
        (Status::Optimal, SolutionKind::Integer) => "INTEGER OPTIMAL SOLUTION FOUND",
        (Status::Infeasible, SolutionKind::Integer) => "PROBLEM HAS NO INTEGER FEASIBLE SOLUTION",
        (Status::Infeasible, _) => "PROBLEM HAS NO PRIMAL FEASIBLE SOLUTION",
        // glpsol prints one line or the other, according to the stage that finds out.
        (Status::Unbounded, SolutionKind::Integer) => {
            "LP HAS UNBOUNDED PRIMAL SOLUTION\nLP RELAXATION HAS NO DUAL FEASIBLE SOLUTION"
        }
        (Status::Unbounded, _) => {
            "LP HAS UNBOUNDED PRIMAL SOLUTION\nPROBLEM HAS NO DUAL FEASIBLE SOLUTION"
        }
        (Status::TimeLimit, _) => TIME_LIMIT_MESSAGE,
        (Status::GapLimit, _) => "RELATIVE MIP GAP TOLERANCE REACHED; SEARCH TERMINATED",
        (Status::MemoryLimit, _) => "MEMORY LIMIT REACHED; SEARCH TERMINATED",
        (Status::Numeric, _) => "NUMERIC INSTABILITY; SEARCH TERMINATED",
        _ => "SEARCH TERMINATED BY APPLICATION",
    });
}

/// Pyomo takes the number of nodes from the last word.
fn format_search_line(incumbent: Option<f64>, sense: Sense, bound: &str, nodes: u64) -> String {
    let incumbent = incumbent.map_or("not found yet".to_owned(), format_number);
    let relation = if sense == Sense::Minimize { ">=" } else { "<=" };
    format!("+ mip = {incumbent:>17} {relation} {bound:>17} (nodes: {nodes})")
}

fn format_number(value: f64) -> String {
    if value.is_finite() { format_exponential(value, 9, false) } else { format!("{value:+}") }
}
