//! Writes GLPK's problem format.

use std::fmt;
use std::io::{self, Write};

use orbitope_base::Idx;
use orbitope_files::Unescaper;
use orbitope_model::{Bounds, Feature, Problem, Sense, Variable};

use super::count_integer_variables;
use crate::features::check_features;
use crate::number::Number;
use crate::portable::check_numbers;

/// Writes `problem` in GLPK's format, at full precision.
pub fn write_problem(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    let out: &mut dyn Write = &mut Unescaper(out);
    check_features(problem, "GLPK", &[Feature::IntegerVariables])?;
    check_numbers(problem)?;
    let is_mip = count_integer_variables(problem).0 > 0;
    let class = if is_mip { "mip" } else { "lp" };
    let sense = if problem.sense == Sense::Maximize { "max" } else { "min" };
    let (rows, cols) = (problem.row_bounds(), problem.variables());
    writeln!(out, "p {class} {sense} {} {} {}", rows.len(), cols.len(), problem.nonzero_count())?;
    write_name(out, format_args!("p"), &problem.name)?;
    write_name(out, format_args!("z"), &problem.objective_name)?;
    for (number, (row, &bounds)) in (1_usize..).zip(rows.enumerated()) {
        if bounds != Bounds::exactly(0.0) {
            writeln!(out, "i {number} {}", BoundsRecord(bounds))?;
        }
        write_name(out, format_args!("i {number}"), problem.row_name(row))?;
    }
    for (number, (col, variable)) in (1_usize..).zip(cols.enumerated()) {
        let (kind, is_default) = match (is_mip, variable.kind.is_integer()) {
            (false, _) => ("", variable.bounds == Bounds::at_least(0.0)),
            (true, false) => ("c ", false),
            (true, true) => ("i ", *variable == Variable::binary(variable.cost)),
        };
        if !is_default {
            writeln!(out, "j {number} {kind}{}", BoundsRecord(variable.bounds))?;
        }
        write_name(out, format_args!("j {number}"), problem.variable_name(col))?;
    }
    let costs = [problem.objective_constant].into_iter().chain(cols.iter().map(|col| col.cost));
    for (number, cost) in costs.enumerate().filter(|&(_, cost)| cost != 0.0) {
        writeln!(out, "a 0 {number} {}", Number(cost))?;
    }
    for (number, row) in (1_usize..).zip(rows.indices()) {
        for term in problem.row_terms(row) {
            writeln!(out, "a {number} {} {}", term.col.index() + 1, Number(term.coefficient))?;
        }
    }
    writeln!(out, "e o f")
}

fn write_name(out: &mut dyn Write, owner: fmt::Arguments, name: &str) -> io::Result<()> {
    match name.trim() {
        "" => Ok(()),
        name if name.contains(char::is_control) => {
            writeln!(out, "n {owner} {}", name.replace(char::is_control, "_"))
        }
        name => writeln!(out, "n {owner} {name}"),
    }
}

/// Formats bounds as GLPK's type letter and the finite bound values.
struct BoundsRecord(Bounds);

impl fmt::Display for BoundsRecord {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bounds { lower, upper } = self.0;
        match (lower.is_finite(), upper.is_finite()) {
            _ if lower == upper => write!(out, "s {}", Number(lower)),
            (false, false) => write!(out, "f"),
            (true, false) => write!(out, "l {}", Number(lower)),
            (false, true) => write!(out, "u {}", Number(upper)),
            (true, true) => write!(out, "d {} {}", Number(lower), Number(upper)),
        }
    }
}
