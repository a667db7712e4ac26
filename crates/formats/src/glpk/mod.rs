//! GLPK's own files: problems, solutions and the printable report.
//!
//! The first two follow chapter 3 of GLPK's reference manual, and the report follows glpsol's
//! output. Other programs parse all three by character position, so the layouts must match exactly.

mod conditions;
mod problem_reader;
mod problem_writer;
mod records;
mod report;
mod solution;
mod solution_file;

use std::borrow::Cow;

use orbitope_base::Idx;
use orbitope_model::{Bounds, Indicator, Problem, Row, Sos, Term};

pub use self::problem_reader::read_problem;
pub use self::problem_writer::write_problem;
pub use self::report::{format_objective_line, write_name, write_report};
pub use self::solution::{Entry, Solution, SolutionKind, SolutionStatus};
pub use self::solution_file::{read_solution, write_solution};

/// Returns the number of integer variables, and the number of those with bounds 0 and 1.
pub fn count_integer_variables(problem: &Problem) -> (usize, usize) {
    let integers = problem.variables().iter().filter(|variable| variable.kind.is_integer());
    let binaries = integers.clone().filter(|variable| variable.bounds == Bounds::new(0.0, 1.0));
    (integers.count(), binaries.count())
}

/// Copies `problem` with GLPK's row order, in which a MathProg model's objective is also a free row
/// at index `objective_row`. `rename` receives `R`, `C` or `S`, a 1-based index (0 for the
/// objective) and the original name.
pub fn copy_with_glpk_rows(
    problem: &Problem,
    objective_row: Option<usize>,
    rename: impl Fn(char, usize, &str) -> Cow<str>,
) -> Problem {
    let mut copy = Problem::default();
    copy.name.clone_from(&problem.name);
    copy.objective_name = rename('R', 0, &problem.objective_name).into_owned();
    (copy.sense, copy.objective_constant) = (problem.sense, problem.objective_constant);
    for (col, &variable) in problem.variables().enumerated() {
        copy.add_variable(&rename('C', col.index() + 1, problem.variable_name(col)), variable);
    }
    for position in 0..=problem.row_bounds().len() {
        if objective_row == Some(position) {
            let costs = problem.variables().enumerated();
            let terms = costs.map(|(col, variable)| Term { col, coefficient: variable.cost });
            copy.add_row(&rename('R', position + 1, &problem.objective_name), Bounds::FREE, terms);
        }
        if let Some(&bounds) = problem.row_bounds().get(position) {
            let row = Row::new(position);
            let name = rename('R', copy.row_bounds().len() + 1, problem.row_name(row));
            copy.add_row(&name, bounds, problem.row_terms(row).iter().copied());
        }
    }
    for (position, set) in (1..).zip(&problem.sos) {
        copy.sos.push(Sos { name: rename('S', position, &set.name).into_owned(), ..set.clone() });
    }
    copy.indicators.extend(problem.indicators.iter().map(|&indicator| {
        let row = indicator.row.index();
        let is_shifted = objective_row.is_some_and(|objective| objective <= row);
        Indicator { row: Row::new(row + usize::from(is_shifted)), ..indicator }
    }));
    copy
}
