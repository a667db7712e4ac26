//! Writes LP files in the syntax that all common readers share.

use std::fmt;
use std::io::{self, Write};

use orbitope_model::{Bounds, Feature, Problem, Sense, SosKind, Term, Variable, VariableKind};

use super::COMMENT;
use super::keywords::is_keyword_part;
use crate::number::Number;
use crate::portable::{FormatCapabilities, MAX_NAME_LENGTH, NameRules, simplify_model};
use crate::{Extensions, Function, GeneralConstraint, Objective};

/// A line is wrapped once it reaches this length, since some readers limit the line length.
const LINE_BYTES: usize = 80;

const CAPABILITIES: FormatCapabilities = FormatCapabilities {
    format_name: "LP",
    supported_features: &[
        Feature::IntegerVariables,
        Feature::SemiVariables,
        Feature::SpecialOrderedSets,
        Feature::IndicatorConstraints,
    ],
    comment: COMMENT,
    name_rules: NameRules {
        map_character: |c| match c {
            '[' => '(',
            ']' => ')',
            '-' => '~',
            _ if c.is_ascii_alphanumeric() || "!#$%&(),.?@{}~'|".contains(c) => c,
            _ => '_',
        },
        needs_prefix: |name| {
            let starts_with = |word: &str| {
                name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
            };
            // HiGHS reads the start of `inflow` as a number.
            name.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '(' | ')'))
                || ["inf", "nan"].into_iter().any(starts_with)
                || name.eq_ignore_ascii_case("free")
                || is_keyword_part(name)
        },
        max_length: MAX_NAME_LENGTH,
    },
    supports_problem_name: false,
    supports_range: |_| false,
    requires_row_and_variable: true,
};

/// Writes an LP file that [`read_lp`](crate::read_lp) reads back as the same problem.
pub fn write_lp(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    write_extended_lp(problem, &Extensions::default(), out)
}

/// Like [`write_lp`], with Gurobi's sections for `extensions`.
pub fn write_extended_lp(
    problem: &Problem,
    extensions: &Extensions,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (problem, extensions) = &simplify_model(problem, extensions, &CAPABILITIES, out)?;
    let mut writer = Writer { problem, out, line: Vec::new() };
    writer.write_objectives(&extensions.objectives)?;
    writer.write_rows()?;
    writer.write_bounds()?;
    writer.write_variable_list("Binaries", is_binary)?;
    writer.write_variable_list("Generals", |variable| {
        variable.kind.is_integer() && !is_binary(variable)
    })?;
    writer.write_variable_list("Semi-continuous", |variable| variable.kind.is_semi())?;
    writer.write_sets()?;
    writer.write_general_constraints(&extensions.general_constraints)?;
    writeln!(out, "End")
}

fn is_binary(variable: &Variable) -> bool {
    variable.kind == VariableKind::Integer && variable.bounds == Bounds::new(0.0, 1.0)
}

struct Writer<'a> {
    problem: &'a Problem,
    out: &'a mut dyn Write,
    line: Vec<u8>,
}

impl Writer<'_> {
    /// Appends `token` without splitting it. Wraps the line first if it has reached `LINE_BYTES`.
    fn append_token(&mut self, token: fmt::Arguments) -> io::Result<()> {
        if self.line.len() >= LINE_BYTES {
            self.end_line()?;
        }
        self.line.push(b' ');
        self.line.write_fmt(token)
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line.push(b'\n');
        self.out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }

    fn write_term(&mut self, Term { col, coefficient }: Term) -> io::Result<()> {
        let (sign, name) =
            (if coefficient < 0.0 { '-' } else { '+' }, self.problem.variable_name(col));
        if coefficient.abs() == 1.0 {
            self.append_token(format_args!("{sign} {name}"))
        } else {
            self.append_token(format_args!("{sign} {} {name}", Number(coefficient.abs())))
        }
    }

    /// `objectives` is empty unless the model is multi-objective.
    fn write_objectives(&mut self, objectives: &[Objective]) -> io::Result<()> {
        let problem = self.problem;
        let keyword = if problem.sense == Sense::Maximize { "Maximize" } else { "Minimize" };
        if objectives.is_empty() {
            writeln!(self.out, "{keyword}")?;
            self.append_token(format_args!("{}:", problem.objective_name))?;
            self.write_costs()?;
            return self.end_line();
        }
        writeln!(self.out, "{keyword} multi-objectives")?;
        for (index, objective) in objectives.iter().enumerate() {
            write!(self.line, " {}:", objective.name)?;
            for (key, value) in Objective::ATTRIBUTES.into_iter().zip(objective.get_attributes()) {
                write!(self.line, " {key}={}", Number(value))?;
            }
            self.end_line()?;
            match index {
                0 => self.write_costs()?,
                _ => objective.terms.iter().try_for_each(|&term| self.write_term(term))?,
            }
            if objective.constant != 0.0 {
                let sign = if objective.constant < 0.0 { '-' } else { '+' };
                self.append_token(format_args!("{sign} {}", Number(objective.constant.abs())))?;
            }
            self.end_line()?;
        }
        Ok(())
    }

    /// Writes a term for every variable, since readers number variables by first occurrence.
    fn write_costs(&mut self) -> io::Result<()> {
        let mut variables = self.problem.variables().enumerated();
        variables.try_for_each(|(col, it)| self.write_term(Term { col, coefficient: it.cost }))
    }

    fn write_rows(&mut self) -> io::Result<()> {
        let problem = self.problem;
        let mut indicators = problem.indicators.iter().peekable();
        writeln!(self.out, "Subject To")?;
        for (row, &Bounds { lower, upper }) in problem.row_bounds().enumerated() {
            write!(self.line, " {}:", problem.row_name(row))?;
            if let Some(indicator) = indicators.next_if(|indicator| indicator.row == row) {
                let trigger = problem.variable_name(indicator.trigger);
                write!(self.line, " {trigger} = {} ->", u8::from(indicator.when_one))?;
            }
            match problem.row_terms(row) {
                // GLPK requires a term, so the first variable is written with coefficient 0.
                [] => self.write_term(Term::default())?,
                terms => terms.iter().try_for_each(|&term| self.write_term(term))?,
            }
            let (comparison, rhs) = match upper {
                _ if upper == lower => ("=", lower),
                f64::INFINITY => (">=", lower),
                _ => ("<=", upper),
            };
            write!(self.line, " {comparison} {}", Number(rhs))?;
            self.end_line()?;
        }
        Ok(())
    }

    fn write_bounds(&mut self) -> io::Result<()> {
        writeln!(self.out, "Bounds")?;
        for (col, variable) in self.problem.variables().enumerated() {
            let name = self.problem.variable_name(col);
            let Bounds { lower, upper } = variable.bounds;
            match (lower, upper) {
                _ if is_binary(variable) => Ok(()),
                (0.0, f64::INFINITY) => Ok(()),
                (f64::NEG_INFINITY, f64::INFINITY) => writeln!(self.out, " {name} free"),
                (f64::NEG_INFINITY, _) => {
                    writeln!(self.out, " -inf <= {name} <= {}", Number(upper))
                }
                (_, f64::INFINITY) => writeln!(self.out, " {name} >= {}", Number(lower)),
                _ if lower == upper => writeln!(self.out, " {name} = {}", Number(lower)),
                _ => writeln!(self.out, " {} <= {name} <= {}", Number(lower), Number(upper)),
            }?;
        }
        Ok(())
    }

    fn write_variable_list(
        &mut self,
        header: &str,
        predicate: fn(&Variable) -> bool,
    ) -> io::Result<()> {
        let problem = self.problem;
        if !problem.variables().iter().any(predicate) {
            return Ok(());
        }
        writeln!(self.out, "{header}")?;
        for (col, _) in problem.variables().enumerated().filter(|(_, variable)| predicate(variable))
        {
            self.append_token(format_args!("{}", problem.variable_name(col)))?;
        }
        self.end_line()
    }

    fn write_general_constraints(&mut self, constraints: &[GeneralConstraint]) -> io::Result<()> {
        let problem = self.problem;
        if !constraints.is_empty() {
            writeln!(self.out, "General Constraints")?;
        }
        for GeneralConstraint { name, result, function, operands } in constraints {
            let (result, keyword) = (problem.variable_name(*result), function.get_keyword());
            self.append_token(format_args!("{name}: {result} = {keyword} ("))?;
            let names = operands.iter().map(|&col| problem.variable_name(col).to_owned());
            let constant = function.get_constant().map(|value| Number(value).to_string());
            for (index, operand) in names.chain(constant).enumerate() {
                self.append_token(format_args!("{}{operand}", if index == 0 { "" } else { ", " }))?;
            }
            self.append_token(format_args!(")"))?;
            if let Function::Piecewise(points) = function {
                write!(self.line, " :")?;
                for &(x, y) in points {
                    self.append_token(format_args!("({}, {})", Number(x), Number(y)))?;
                }
            }
            self.end_line()?;
        }
        Ok(())
    }

    fn write_sets(&mut self) -> io::Result<()> {
        let problem = self.problem;
        if !problem.sos.is_empty() {
            writeln!(self.out, "SOS")?;
        }
        for set in &problem.sos {
            let set_type = if set.kind == SosKind::One { "S1" } else { "S2" };
            self.append_token(format_args!("{}: {set_type}::", set.name))?;
            for &(col, weight) in &set.members {
                self.append_token(format_args!(
                    "{}:{}",
                    problem.variable_name(col),
                    Number(weight)
                ))?;
            }
            self.end_line()?;
        }
        Ok(())
    }
}
