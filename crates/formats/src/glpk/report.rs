//! The printable report of `glpsol -o`.

use std::io::{self, Write};

use orbitope_files::Unescaper;
use orbitope_files::decimal::format_general;
use orbitope_model::{BasisStatus, Bounds, Problem, Sense};

use super::conditions::write_conditions;
use super::{Entry, Solution, SolutionKind, SolutionStatus, count_integer_variables};

/// Values of at most this magnitude are printed as zero.
const ZERO_TOLERANCE: f64 = 1e-9;
const NAME_WIDTH: usize = 12;

/// Writes the report on a solution of `problem`.
pub fn write_report(problem: &Problem, solution: &Solution, out: &mut dyn Write) -> io::Result<()> {
    let out: &mut dyn Write = &mut Unescaper(out);
    let kind = solution.kind;
    write_header(problem, solution, "", out)?;
    write_table_header("  Row name  ", kind, out)?;
    for (position, (row, &bounds)) in problem.row_bounds().enumerated().enumerate() {
        write_name(position + 1, problem.row_name(row), out)?;
        write_entry(solution.rows[position], bounds, false, kind, out)?;
    }
    write_table_header("Column name ", kind, out)?;
    for (position, (col, variable)) in problem.variables().enumerated().enumerate() {
        write_name(position + 1, problem.variable_name(col), out)?;
        let is_integer = variable.kind.is_integer();
        write_entry(solution.cols[position], variable.bounds, is_integer, kind, out)?;
    }
    write_conditions(problem, solution, out)?;
    writeln!(out, "\nEnd of output")
}

/// Writes the six header lines of a report. A solution file has them as comments, after `prefix`.
pub(super) fn write_header(
    problem: &Problem,
    solution: &Solution,
    prefix: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut columns = problem.variables().len().to_string();
    if solution.kind == SolutionKind::Integer {
        let (integers, binaries) = count_integer_variables(problem);
        columns += &format!(" ({integers} integer, {binaries} binary)");
    }
    let status = match (solution.kind, solution.status) {
        (SolutionKind::Integer, SolutionStatus::Optimal) => "INTEGER OPTIMAL",
        (SolutionKind::Integer, SolutionStatus::Feasible) => "INTEGER NON-OPTIMAL",
        (SolutionKind::Integer, SolutionStatus::Infeasible) => "INTEGER EMPTY",
        (SolutionKind::Integer, _) => "INTEGER UNDEFINED",
        (_, SolutionStatus::Optimal) => "OPTIMAL",
        (_, SolutionStatus::Feasible) => "FEASIBLE",
        (_, SolutionStatus::Unbounded) => "UNBOUNDED",
        (_, SolutionStatus::Intermediate) => "INFEASIBLE (INTERMEDIATE)",
        (_, SolutionStatus::Infeasible) => "INFEASIBLE (FINAL)",
        (_, SolutionStatus::Undefined) => "UNDEFINED",
    };
    writeln!(out, "{prefix}Problem:    {}", problem.name)?;
    writeln!(out, "{prefix}Rows:       {}", problem.row_bounds().len())?;
    writeln!(out, "{prefix}Columns:    {columns}")?;
    writeln!(out, "{prefix}Non-zeros:  {}", problem.nonzero_count())?;
    writeln!(out, "{prefix}Status:     {status}")?;
    writeln!(out, "{prefix}{}", format_objective_line(problem, solution.objective))
}

/// Formats a line such as `Objective:  cost = 12.5 (MINimum)`.
pub fn format_objective_line(problem: &Problem, objective: f64) -> String {
    let name = &problem.objective_name;
    let equals = if name.is_empty() { "" } else { " = " };
    let sense = if problem.sense == Sense::Maximize { "MAX" } else { "MIN" };
    format!("Objective:  {name}{equals}{} ({sense}imum)", format_general(objective, 10, false))
}

/// Writes the `number` and `name` that start a table row. A line break follows a name longer than
/// `NAME_WIDTH`.
pub fn write_name(number: usize, name: &str, out: &mut dyn Write) -> io::Result<()> {
    let (name, mut out) = (name.replace(char::is_control, "_"), Unescaper(out));
    if name.len() <= NAME_WIDTH {
        write!(out, "{number:6} {name:NAME_WIDTH$} ")
    } else {
        write!(out, "{number:6} {name}\n{:20}", "")
    }
}

fn write_table_header(name: &str, kind: SolutionKind, out: &mut dyn Write) -> io::Result<()> {
    const RULE: &str = " -------------";
    let (status, status_rule) =
        if kind == SolutionKind::Basic { ("St", "--") } else { ("  ", "  ") };
    let (dual, dual_rule) =
        if kind == SolutionKind::Integer { ("", "") } else { ("    Marginal", RULE) };
    writeln!(out, "\n   No. {name} {status}   Activity     Lower bound   Upper bound{dual}")?;
    writeln!(out, "------ ------------ {status_rule}{RULE}{RULE}{RULE}{dual_rule}")
}

fn write_entry(
    entry: Entry,
    bounds: Bounds,
    is_integer: bool,
    kind: SolutionKind,
    out: &mut dyn Write,
) -> io::Result<()> {
    let status = match (kind, entry.get_status_letter(bounds)) {
        (SolutionKind::Basic, 'b') => "B".to_owned(),
        (SolutionKind::Basic, letter) => format!("N{}", letter.to_ascii_uppercase()),
        _ => (if kind == SolutionKind::Integer && is_integer { "*" } else { "" }).to_owned(),
    };
    let format_value = |value: f64| {
        if value.is_finite() { format_general(value, 6, false) } else { String::new() }
    };
    let value = format_value(if entry.value.abs() <= ZERO_TOLERANCE { 0.0 } else { entry.value });
    let upper =
        if bounds.lower == bounds.upper { "=".to_owned() } else { format_value(bounds.upper) };
    write!(out, "{status:2} {value:>13} {:>13} {upper:>13} ", format_value(bounds.lower))?;
    match (kind, entry.status) {
        (SolutionKind::Integer, _) | (SolutionKind::Basic, BasisStatus::Basic) => writeln!(out),
        _ if entry.dual.abs() <= ZERO_TOLERANCE => writeln!(out, "{:>13}", "< eps"),
        _ => writeln!(out, "{:>13} ", format_value(entry.dual)),
    }
}
