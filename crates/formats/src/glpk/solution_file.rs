//! The solution files of `glpsol -w` and `-r`.

use std::io::{self, Write};

use orbitope_files::decimal::format_general;
use orbitope_files::{Diagnostic, Source};
use orbitope_model::BasisStatus::{AtLower, AtUpper, Basic, Free};
use orbitope_model::{Bounds, Problem};

use super::records::{Record, read_records};
use super::report::write_header;
use super::{Entry, Solution, SolutionKind, SolutionStatus};
use crate::Dialect;
use crate::reporter::{Reporter, Result};

fn get_kind_keyword(kind: SolutionKind) -> &'static str {
    match kind {
        SolutionKind::Basic => "bas",
        SolutionKind::Interior => "ipt",
        SolutionKind::Integer => "mip",
    }
}

/// Writes a solution of `problem` in GLPK's format.
pub fn write_solution(
    problem: &Problem,
    solution: &Solution,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Solution { kind, status: standing, objective, rows, cols } = solution;
    let letters = match (kind, standing) {
        (SolutionKind::Basic, SolutionStatus::Optimal) => "f f",
        (SolutionKind::Basic, SolutionStatus::Feasible) => "f i",
        (SolutionKind::Basic, SolutionStatus::Unbounded) => "f n",
        (SolutionKind::Basic, SolutionStatus::Intermediate) => "i i",
        (SolutionKind::Basic, SolutionStatus::Infeasible) => "n i",
        (SolutionKind::Basic, SolutionStatus::Undefined) => "u u",
        (_, SolutionStatus::Optimal) => "o",
        (_, SolutionStatus::Infeasible) => "n",
        (SolutionKind::Integer, SolutionStatus::Feasible) => "f",
        (SolutionKind::Interior, SolutionStatus::Intermediate) => "i",
        _ => "u",
    };
    write_header(problem, solution, "c ", out)?;
    let (name, objective) = (get_kind_keyword(*kind), format_number(*objective));
    writeln!(out, "c\ns {name} {} {} {letters} {objective}", rows.len(), cols.len())?;
    let mut write_line = |letter: char, position: usize, entry: &Entry, bounds: Bounds| {
        let (status, value, dual) = (
            entry.get_status_letter(bounds),
            format_number(entry.value),
            format_number(entry.dual),
        );
        match kind {
            SolutionKind::Basic => writeln!(out, "{letter} {position} {status} {value} {dual}"),
            SolutionKind::Interior => writeln!(out, "{letter} {position} {value} {dual}"),
            SolutionKind::Integer => writeln!(out, "{letter} {position} {value}"),
        }
    };
    for ((position, entry), &bounds) in (1..).zip(rows).zip(problem.row_bounds().iter()) {
        write_line('i', position, entry, bounds)?;
    }
    for ((position, entry), variable) in (1..).zip(cols).zip(problem.variables().iter()) {
        write_line('j', position, entry, variable.bounds)?;
    }
    writeln!(out, "e o f")
}

/// Formats `value` with 15 digits, as GLPK does, but a large integer without an exponent: PuLP
/// parses it as an integer.
fn format_number(value: f64) -> String {
    if value.abs() >= 1e15 { format!("{value:.0}") } else { format_general(value, 15, false) }
}

/// Reads a solution of `problem` of the given `kind`. Does not check feasibility.
pub fn read_solution(
    source: &Source,
    problem: &Problem,
    kind: SolutionKind,
) -> std::result::Result<Solution, Diagnostic> {
    let reporter = Reporter::new(source, Dialect::Glpk);
    let (mut header, rest) = read_records(&reporter, "s")?;
    header.read_choice(&[(get_kind_keyword(kind), ())])?;
    let (row_count, column_count) = (problem.row_bounds().len(), problem.variables().len());
    if (header.read_count()?, header.read_count()?) != (row_count, column_count) {
        return Err(header
            .make_error(format!("the problem has {row_count} rows and {column_count} columns")));
    }
    let (standing, objective) = (read_status(&mut header, kind)?, header.read_number()?);
    header.expect_end()?;
    let (mut rows, mut cols) = (vec![None; row_count], vec![None; column_count]);
    for record in rest {
        let mut record = record?;
        let slot = match record.letter {
            "i" => &mut rows[record.read_index(row_count)?],
            "j" => &mut cols[record.read_index(column_count)?],
            _ => return Err(record.make_error("expected a line that starts with i, j, c or e")),
        };
        let statuses = [("b", Basic), ("l", AtLower), ("u", AtUpper), ("f", Free), ("s", AtLower)];
        let entry = Entry {
            status: if kind == SolutionKind::Basic {
                record.read_choice(&statuses)?
            } else {
                Basic
            },
            value: record.read_number()?,
            dual: if kind == SolutionKind::Integer { 0.0 } else { record.read_number()? },
        };
        record.store_value(slot, entry)?;
    }
    let require_all = |entries: Vec<Option<Entry>>, label: &str| -> Result<Vec<Entry>> {
        let missing = |position: usize| {
            reporter.make_error_at_end(&format!("{label} {position} has no line"))
        };
        (1..).zip(entries).map(|(position, entry)| entry.ok_or_else(|| missing(position))).collect()
    };
    let (rows, cols) = (require_all(rows, "row")?, require_all(cols, "column")?);
    Ok(Solution { kind, status: standing, objective, rows, cols })
}

fn read_status(header: &mut Record, kind: SolutionKind) -> Result<SolutionStatus> {
    use SolutionStatus::{Feasible, Infeasible, Intermediate, Optimal, Unbounded, Undefined};
    let (undefined, infeasible) = (("u", Undefined), ("n", Infeasible));
    let (feasible, intermediate, optimal) = (("f", Feasible), ("i", Intermediate), ("o", Optimal));
    match kind {
        SolutionKind::Interior => {
            header.read_choice(&[optimal, intermediate, infeasible, undefined])
        }
        SolutionKind::Integer => header.read_choice(&[optimal, feasible, infeasible, undefined]),
        SolutionKind::Basic => {
            let choices = [feasible, intermediate, infeasible, undefined];
            Ok(match (header.read_choice(&choices)?, header.read_choice(&choices)?) {
                (Feasible, Feasible) => Optimal,
                (Feasible, Infeasible) => Unbounded,
                (primal, _) => primal,
            })
        }
    }
}
