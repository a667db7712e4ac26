//! Rows, with their ranges and indicators, and special ordered sets.

use std::borrow::Cow;

use orbitope_model::{Bounds, Col, Indicator, Sos, Term};

use super::lexer::{Comparison, TokenKind};
use super::reader::Reader;
use crate::Dialect;
use crate::reporter::{Result, parse_sos_kind};

impl<'a> Reader<'a> {
    pub fn read_row_or_set(&mut self) -> Result<()> {
        let start = self.token.text;
        let mut name = self.read_label()?;
        // In `name: S1::` and in an unnamed `S1::`, the type is a label followed by a second colon.
        let mut set_type = name.take_if(|_| self.token.kind == TokenKind::Colon);
        if self.token.kind == TokenKind::Label
            && self.lexer.clone().next_token().kind == TokenKind::Colon
        {
            set_type = self.accept(TokenKind::Label);
        }
        match set_type {
            Some(set_type) => self.read_set(name.unwrap_or_default(), set_type),
            None => self.read_row(name, start),
        }
    }

    pub fn read_row(&mut self, name: Option<&str>, start: &'a str) -> Result<()> {
        let first_word = self.token.text;
        let mut bounds = self.read_relation(start)?;
        let mut condition = None;
        if self.accept(TokenKind::Arrow).is_some() {
            condition = Some(self.parse_condition(first_word, bounds)?);
            bounds = self.read_relation(start)?;
        }
        // Otherwise the `y` of `x <= 2 y` would start the next row.
        self.check_row_end("the end of the row").map_err(|error| {
            error.with_note("the right-hand side is one number; variables go on the left")
        })?;
        let name = name.map_or_else(|| Cow::Owned(self.make_default_name(start)), Cow::Borrowed);
        let row = self.problem.add_row(&name, bounds, self.expression.terms.iter().copied());
        if let Some((trigger, when_one)) = condition {
            self.problem.indicators.push(Indicator { row, trigger, when_one });
            self.triggers.push(first_word);
        }
        Ok(())
    }

    pub fn is_at_row_end(&self) -> bool {
        self.token.indent.is_some()
            || matches!(self.token.kind, TokenKind::Label | TokenKind::EndOfFile)
    }

    pub fn check_row_end(&self, expected: &str) -> Result<()> {
        if self.is_at_row_end() { Ok(()) } else { Err(self.make_expected_error(expected)) }
    }

    /// Returns the name of an unnamed row that begins at `start`. GLPK names it by its line number.
    fn make_default_name(&mut self, start: &str) -> String {
        if self.reporter.dialect == Dialect::Common {
            return format!("c{}", self.problem.row_bounds().len() + 1);
        }
        let ((from, line), to) = (self.line_cursor, self.reporter.get_span(start).start);
        let line_count =
            memchr::memchr_iter(b'\n', &self.reporter.text().as_bytes()[from..to]).count();
        self.line_cursor = (to, line + line_count);
        format!("r.{}", line + line_count)
    }

    /// Reads `expression <= b` or `a <= expression <= b`, and returns the bounds on its terms.
    fn read_relation(&mut self, start: &'a str) -> Result<Bounds> {
        let range_start = self.read_range_start()?;
        self.read_expression()?;
        let comparison = match range_start {
            Some((_, first)) => self.read_second_comparison(first)?,
            None => self.read_comparison("`+`, `-` or a comparison")?,
        };
        let constant = self.expression.constant;
        if constant != 0.0 {
            self.reporter
                .warn(start, "a constant on the left is moved to the right; some solvers drop it");
        }
        let mut bounds = Bounds::FREE;
        comparison.apply_to_bounds(self.read_signed_number()? - constant, &mut bounds);
        if let Some((value, first)) = range_start {
            first.reversed().apply_to_bounds(value - constant, &mut bounds);
        }
        self.reporter.check_bounds(start, bounds)
    }

    /// Reads the `a <=` that starts a range, if the next tokens have that form.
    fn read_range_start(&mut self) -> Result<Option<(f64, Comparison)>> {
        let (mut lookahead, mut kind) = (self.lexer.clone(), self.token.kind);
        if matches!(kind, TokenKind::Sign(_)) {
            kind = lookahead.next_token().kind;
        }
        if !(matches!(kind, TokenKind::Number(_))
            && matches!(lookahead.next_token().kind, TokenKind::Comparison(_)))
        {
            return Ok(None);
        }
        // A row such as `0 >= 2` has no terms, and is not a range.
        kind = lookahead.next_token().kind;
        if matches!(kind, TokenKind::Sign(_)) {
            kind = lookahead.next_token().kind;
        }
        let after = lookahead.next_token();
        if matches!(kind, TokenKind::Number(_))
            && (after.indent.is_some() || after.kind == TokenKind::EndOfFile)
        {
            return Ok(None);
        }
        Ok(Some((self.read_signed_number()?, self.read_comparison("a comparison")?)))
    }

    /// Interprets `self.expression` and `bounds` as the condition `b = 1` of an indicator.
    fn parse_condition(&self, word: &str, bounds: Bounds) -> Result<(Col, bool)> {
        match self.expression.terms[..] {
            [Term { col, coefficient: 1.0 }] if bounds.lower == bounds.upper => {
                Ok((col, self.reporter.parse_indicator_value(word, bounds.lower)?))
            }
            _ => Err(self
                .reporter
                .make_error(word, "expected a condition such as `b = 1` before `->`")),
        }
    }

    fn read_set(&mut self, name: &str, set_type: &'a str) -> Result<()> {
        let unknown = || self.reporter.make_error(set_type, "expected the set type S1 or S2");
        let kind = parse_sos_kind(set_type).ok_or_else(unknown)?;
        self.advance();
        let mut members = Vec::new();
        while self.is_at_member() {
            let name = self.advance().text;
            let (col, word, weight) =
                (self.use_variable(name)?, self.token.text, self.read_signed_number()?);
            members.push((col, self.reporter.check_finite(word, weight)?));
        }
        let set =
            self.reporter.finish_set(set_type, Sos { name: name.to_owned(), kind, members })?;
        self.problem.sos.push(set);
        Ok(())
    }

    /// Distinguishes a member `x:1` from the start of the next set or of a row such as `r: 1 x >=
    /// 2`.
    fn is_at_member(&self) -> bool {
        let mut lookahead = self.lexer.clone();
        let mut weight = lookahead.next_token().kind;
        if matches!(weight, TokenKind::Sign(_)) {
            weight = lookahead.next_token().kind;
        }
        let after = lookahead.next_token();
        let continues_line = after.indent.is_none()
            && !matches!(after.kind, TokenKind::Label | TokenKind::EndOfFile);
        self.token.kind == TokenKind::Label
            && matches!(weight, TokenKind::Number(_))
            && !continues_line
    }
}
