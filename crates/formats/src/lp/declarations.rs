//! The creation, bounds and kinds of variables.

use std::collections::hash_map::Entry;

use orbitope_model::{Bounds, Col, Variable};

use super::keywords::Section;
use super::lexer::{Comparison, Token, TokenKind, measure_name};
use super::reader::Reader;
use crate::Dialect;
use crate::reporter::{Result, get_variable_kind};

const DEFAULT_BOUNDS: Bounds = Bounds::at_least(0.0);

/// The declarations of a variable. Sections are in any order, so these are resolved at the end of
/// the file.
#[derive(Default)]
pub(super) struct VariableDeclaration<'a> {
    /// The source token of the most recent bound.
    last_bound_token: Option<&'a str>,
    has_lower: bool,
    has_upper: bool,
    pub is_binary: bool,
}

impl<'a> Reader<'a> {
    /// Returns the column of the variable `name` in an objective or a constraint, and marks it as
    /// used.
    pub fn use_variable(&mut self, name: &'a str) -> Result<Col> {
        let col = self.find_or_add_variable(name)?;
        self.unused.remove(&col);
        Ok(col)
    }

    fn find_or_add_variable(&mut self, name: &'a str) -> Result<Col> {
        let entry = match self.column_by_name.entry(name) {
            Entry::Occupied(entry) => return Ok(*entry.get()),
            Entry::Vacant(entry) => entry,
        };
        self.reporter.check_name(name)?;
        if self.has_gurobi_header {
            let following = &self.reporter.text()[self.reporter.get_span(name).end..];
            if measure_name(name) < name.len() || name.starts_with(|c: char| c.is_ascii_digit()) {
                let message = "under Gurobi's header comment, all of this is one name";
                self.reporter.warn(name, message);
            } else if following.starts_with(['+', '-', '*', '<', '>', '=']) {
                let message =
                    "this name ends at the operator, as in GLPK; in Gurobi it ends at whitespace";
                self.reporter.warn(name, message);
            }
        } else if looks_like_arithmetic(name) {
            self.reporter.warn(
                name,
                "all of this is one name: LP files have no brackets, division or separators",
            );
        }
        self.declarations.push(VariableDeclaration::default());
        Ok(*entry
            .insert(self.problem.add_variable(name, Variable::continuous(DEFAULT_BOUNDS, 0.0))))
    }

    /// Reads a variable name in a declaration section. A variable that is new there is recorded in
    /// `unused`.
    fn read_declared_variable(&mut self) -> Result<Col> {
        let name =
            self.accept(TokenKind::Name).ok_or_else(|| self.make_expected_error("a variable"))?;
        let count = self.declarations.len();
        let col = self.find_or_add_variable(name)?;
        if self.declarations.len() > count {
            self.unused.insert(col, name);
        }
        Ok(col)
    }

    /// Reads `x free`, `x <= b`, `a <= x` or `a <= x <= b`.
    pub fn read_bound(&mut self) -> Result<()> {
        let mut left_bound = None;
        if self.token.kind != TokenKind::Name {
            left_bound = Some((self.read_signed_number()?, self.read_comparison("a comparison")?));
        }
        let (name, col) = (self.token.text, self.read_declared_variable()?);
        let apply_bound = |reader: &mut Self, comparison: Comparison, value| {
            comparison.apply_to_bounds(value, &mut reader.problem.variable_mut(col).bounds);
            reader.declarations[col].has_lower |= comparison != Comparison::AtMost;
            reader.declarations[col].has_upper |= comparison != Comparison::AtLeast;
        };
        if let Some((value, first)) = left_bound {
            apply_bound(self, first.reversed(), value);
            if matches!(self.token.kind, TokenKind::Comparison(_)) {
                let (comparison, value) =
                    (self.read_second_comparison(first)?, self.read_signed_number()?);
                apply_bound(self, comparison, value);
            }
        } else if self.token.text.eq_ignore_ascii_case("free") {
            self.advance();
            apply_bound(self, Comparison::AtLeast, f64::NEG_INFINITY);
            apply_bound(self, Comparison::AtMost, f64::INFINITY);
        } else {
            let (comparison, value) =
                (self.read_comparison("a comparison or `free`")?, self.read_signed_number()?);
            apply_bound(self, comparison, value);
        }
        self.declarations[col].last_bound_token = Some(name);
        self.reporter.check_bounds(name, self.problem.variables()[col].bounds).map(drop)
    }

    /// Reads the names in a `General`, `Binary` or `Semi-continuous` section.
    pub fn read_variable_list(&mut self, section: Section, header: Token) -> Result<()> {
        loop {
            if matches!(self.token.kind, TokenKind::Keyword(_))
                && self.column_by_name.contains_key(self.token.text)
            {
                if self.token.indent > header.indent {
                    self.token.kind = TokenKind::Name;
                } else {
                    self.reporter.warn(
                        self.token.text,
                        "this is read as a keyword; indent it to mean the variable",
                    );
                }
            }
            if self.is_at_section_end() {
                return Ok(());
            }
            self.reject_scenario()?;
            let col = self.read_declared_variable()?;
            let kind = &mut self.problem.variable_mut(col).kind;
            let is_semi = section == Section::SemiContinuous;
            *kind = get_variable_kind(kind.is_integer() || !is_semi, kind.is_semi() || is_semi);
            self.declarations[col].is_binary |= section == Section::Binaries;
        }
    }

    pub fn finish_variables(&mut self) -> Result<()> {
        for name in self.unused.values() {
            self.reporter.warn(name, "this variable is in no objective and no constraint");
        }
        for (col, declared) in self.declarations.enumerated() {
            let bounds = &mut self.problem.variable_mut(col).bounds;
            if let Some(name) = declared.last_bound_token {
                if bounds.upper < 0.0 && !declared.has_lower {
                    self.reporter
                        .warn(name, "the lower bound stays 0, above this negative upper bound");
                } else if declared.is_binary && (bounds.lower > 0.0 || bounds.upper < 1.0) {
                    self.reporter
                        .warn(name, "this binary variable keeps its bound; some solvers drop it");
                }
            }
            if declared.is_binary && self.reporter.dialect == Dialect::Glpk {
                bounds.upper = if declared.has_upper { bounds.upper } else { 1.0 };
                if let Some(name) =
                    declared.last_bound_token.filter(|_| bounds.lower < 0.0 || bounds.upper > 1.0)
                {
                    self.reporter.warn(name, "this bound extends a binary variable beyond 0 and 1");
                }
            } else if declared.is_binary {
                *bounds = Bounds::new(bounds.lower.max(0.0), bounds.upper.min(1.0));
            }
        }
        let mut triggers = self.problem.indicators.iter().zip(&self.triggers);
        triggers.try_for_each(|(indicator, word)| {
            self.reporter.check_trigger(word, &self.problem.variables()[indicator.trigger])
        })
    }
}

/// Names such as `(x`, `x/2` and `y;` are valid, but are usually mistyped expressions.
fn looks_like_arithmetic(name: &str) -> bool {
    let count = |bracket| name.bytes().filter(|&byte| byte == bracket).count();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    count(b'(') != count(b')') || stem.ends_with('/') || name.ends_with([',', ';'])
}
