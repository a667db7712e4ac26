//! The last part of a report: the errors of a solution in the Karush-Kuhn-Tucker conditions.

use std::io::{self, Write};

use orbitope_base::Idx;
use orbitope_files::decimal::format_exponential;
use orbitope_model::{Bounds, Problem};

use super::{Entry, Solution, SolutionKind};

/// The maximum relative error of each quality grade.
const GRADES: [(f64, &str); 3] = [(1e-9, "High"), (1e-6, "Medium"), (1e-3, "Low")];

/// An absolute error, the magnitude that scales it, `"row"` or `"column"`, and the 1-based index.
type ConditionError = (f64, f64, &'static str, usize);

pub(super) fn write_conditions(
    problem: &Problem,
    solution: &Solution,
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_integer = solution.kind == SolutionKind::Integer;
    let (title, primal) = match is_integer {
        true => ("Integer feasibility", ""),
        false => ("Karush-Kuhn-Tucker optimality", "PRIMAL "),
    };
    writeln!(out, "\n{title} conditions:")?;
    let activity_errors = problem.row_bounds().indices().zip(&solution.rows).map(|(row, entry)| {
        let error = (solution.compute_activity(problem, row) - entry.value).abs();
        (error, entry.value, "row", row.index() + 1)
    });
    write_max_errors("PE", "row", activity_errors, &format!("{primal}SOLUTION IS WRONG"), out)?;

    let bound_errors =
        iter_entries(problem, solution).map(|(entry, Bounds { lower, upper }, label, number)| {
            let nearest = entry.value.max(lower).min(upper);
            ((entry.value - nearest).abs(), nearest, label, number)
        });
    write_max_errors("PB", "row", bound_errors, &format!("{primal}SOLUTION IS INFEASIBLE"), out)?;
    if is_integer {
        return Ok(());
    }

    let mut dual_activities = vec![0.0; solution.cols.len()];
    for (row, entry) in problem.row_bounds().indices().zip(&solution.rows) {
        for term in problem.row_terms(row) {
            dual_activities[term.col.index()] += term.coefficient * entry.dual;
        }
    }
    let costs = problem.variables().iter().zip(&solution.cols).zip(dual_activities).zip(1..);
    let costs = costs.map(|(((variable, entry), dual_activity), number)| {
        let expected = variable.cost - dual_activity;
        ((expected - entry.dual).abs(), expected.abs() + dual_activity.abs(), "column", number)
    });
    write_max_errors("DE", "column", costs, "DUAL SOLUTION IS WRONG", out)?;

    let sign_errors = iter_entries(problem, solution).map(|(entry, bounds, label, number)| {
        let (can_increase, can_decrease) = match solution.kind {
            SolutionKind::Basic => (
                "lf".contains(entry.get_status_letter(bounds)),
                "uf".contains(entry.get_status_letter(bounds)),
            ),
            _ => (bounds.upper.is_infinite(), bounds.lower.is_infinite()),
        };
        let dual = problem.sense.sign() * entry.dual;
        let is_dual_infeasible = if dual < 0.0 { can_increase } else { can_decrease };
        (if is_dual_infeasible { dual.abs() } else { 0.0 }, 0.0, label, number)
    });
    write_max_errors("DB", "row", sign_errors, "DUAL SOLUTION IS INFEASIBLE", out)
}

/// Returns the entry, bounds, label and 1-based index of each row, and then of each column.
fn iter_entries<'a>(
    problem: &'a Problem,
    solution: &'a Solution,
) -> impl Iterator<Item = (&'a Entry, Bounds, &'static str, usize)> {
    let rows = solution.rows.iter().zip(problem.row_bounds().iter()).zip(1..);
    let cols = solution.cols.iter().zip(problem.variables().iter()).zip(1..);
    rows.map(|((entry, &bounds), number)| (entry, bounds, "row", number))
        .chain(cols.map(|((entry, variable), number)| (entry, variable.bounds, "column", number)))
}

fn write_max_errors(
    condition: &str,
    default_label: &'static str,
    errors: impl Iterator<Item = ConditionError>,
    failure: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut max_errors = [(0.0, default_label, 0); 2];
    for (error, magnitude, label, number) in errors {
        for (maximum, error) in max_errors.iter_mut().zip([error, error / (1.0 + magnitude.abs())])
        {
            if error > maximum.0 {
                *maximum = (error, label, number);
            }
        }
    }
    let [absolute, relative] = max_errors.map(|(error, label, number)| {
        format!("{} on {label} {number}", format_exponential(error, 2, false))
    });
    writeln!(out, "\nKKT.{condition}: max.abs.err = {absolute}\n        max.rel.err = {relative}")?;
    match GRADES.iter().find(|(max_error, _)| max_errors[1].0 <= *max_error) {
        Some((_, grade)) => writeln!(out, "        {grade} quality"),
        None => writeln!(out, "        {failure}"),
    }
}
