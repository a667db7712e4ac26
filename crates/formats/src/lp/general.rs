//! The `General Constraints` section: `r = MAX ( x , y , 2 )` and `y = PWL ( x ) : (0, 0) (1, 2)`.
//!
//! Parentheses and commas are name characters elsewhere in the format, so everything after the `=`
//! is read by character and not by token.

use super::lexer::{Comparison, Lexer, TokenKind};
use super::reader::Reader;
use crate::extensions::describe_unsupported_function;
use crate::portable::MAX_NAME_LENGTH;
use crate::reporter::Result;
use crate::{Function, GeneralConstraint};

impl<'a> Reader<'a> {
    pub fn read_general_constraint(&mut self) -> Result<()> {
        let start = self.token.text;
        let name = self.read_label()?;
        if self.is_at_indicator() {
            return self.read_row(name, start);
        }
        let has_options = self.skip_function_options();
        let result = self
            .accept(TokenKind::Name)
            .ok_or_else(|| self.make_expected_error("a result variable"))?;
        let result = self.use_variable(result)?;
        if self.accept(TokenKind::Comparison(Comparison::Equal)).is_none() {
            return Err(self.make_expected_error("`=`"));
        } else if !matches!(self.token.kind, TokenKind::Name | TokenKind::Label) {
            return Err(self.make_expected_error("a function such as `MAX`"));
        }
        let mut cursor = self.get_cursor();
        let keyword = cursor.take_while(|it| it.is_alphanumeric() || it == '_');
        let unsupported =
            || self.reporter.make_error(keyword, describe_unsupported_function(keyword));
        let function = Function::from_keyword(keyword).ok_or_else(unsupported)?;
        if has_options {
            return Err(self.reporter.make_error(keyword, format!("`{keyword}` has no options")));
        }

        let count = self.extensions.general_constraints.len();
        let name = name.map_or_else(|| format!("GC{count}"), str::to_owned);
        let mut constraint = GeneralConstraint { name, result, function, operands: Vec::new() };
        self.read_operands(&mut cursor, &mut constraint)?;
        if let Function::Piecewise(points) = &mut constraint.function {
            self.read_breakpoints(&mut cursor, points)?;
        }
        constraint.validate().map_err(|cause| self.reporter.make_error(keyword, cause))?;
        self.extensions.general_constraints.push(constraint);
        self.resume_at(cursor);
        self.check_row_end("the end of the constraint")
    }

    /// Whether the next tokens have the form `b = 1 ->`.
    fn is_at_indicator(&self) -> bool {
        let mut lookahead = self.lexer.clone();
        (0..3).map(|_| lookahead.next_token().kind).last() == Some(TokenKind::Arrow)
    }

    /// Skips the `( FuncPieces=-1 )` of a nonlinear constraint, so that the error names its function.
    fn skip_function_options(&mut self) -> bool {
        let mut cursor = self.get_cursor();
        let has_options = self.token.text == "(";
        if has_options {
            cursor.take_while(|character| character != ')');
            cursor.take_character(')');
            self.resume_at(cursor);
        }
        has_options
    }

    fn read_operands(
        &mut self,
        cursor: &mut Lexer<'a>,
        constraint: &mut GeneralConstraint,
    ) -> Result<()> {
        self.expect_character(cursor, '(')?;
        if cursor.clone().take_while(|character| !character.is_whitespace()) == ")" {
            return self.expect_character(cursor, ')');
        }
        loop {
            let word = self.take_operand(cursor)?;
            if self.column_by_name.contains_key(word) || cursor.is_name(word) {
                constraint.operands.push(self.use_variable(word)?);
            } else {
                let message = format!("expected a variable or a number, found `{word}`");
                let value = self
                    .reporter
                    .parse_number(word)
                    .map_err(|_| self.reporter.make_error(word, message))?;
                let added = constraint.function.add_constant(value);
                added.map_err(|cause| self.reporter.make_error(word, cause))?;
            }
            if !cursor.take_character(',') {
                return self.expect_character(cursor, ')');
            }
        }
    }

    /// Reads an operand: a known variable up to the next whitespace, or else the text up to a comma
    /// or closing parenthesis outside its own brackets, as in `MAX(x[1,2], y)`.
    fn take_operand(&self, cursor: &mut Lexer<'a>) -> Result<&'a str> {
        let (mut lookahead, mut length) = (cursor.clone(), 0);
        // The length limit prevents quadratic time on a long list without whitespace.
        let word = lookahead.take_while(|character| {
            length += 1;
            !character.is_whitespace() && length <= MAX_NAME_LENGTH
        });
        if self.column_by_name.contains_key(word) {
            *cursor = lookahead;
            return Ok(word);
        }
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_digit());
        let parts = word.trim_start_matches('-').split_once(',');
        if parts.is_some_and(|(integer, fraction)| is_digits(integer) && is_digits(fraction)) {
            return Err(self.reporter.make_error(word, format!("`{word}` is not a number")));
        }
        let mut depth = 0_usize;
        Ok(cursor.take_while(|character| {
            match character {
                '(' | '[' => depth += 1,
                ')' | ']' if depth > 0 => depth -= 1,
                '\n' | '\r' => return false,
                _ if depth > 0 => {}
                _ => return !character.is_whitespace() && !matches!(character, ',' | ')' | '\\'),
            }
            true
        }))
    }

    fn read_breakpoints(&self, cursor: &mut Lexer<'a>, points: &mut Vec<(f64, f64)>) -> Result<()> {
        self.expect_character(cursor, ':')?;
        while cursor.take_character('(') {
            let mut read_coordinate = |delimiter| {
                let word = cursor.take_while(|it| !it.is_whitespace() && it != delimiter);
                let value = self.reporter.parse_finite_number(word)?;
                self.expect_character(cursor, delimiter).map(|()| value)
            };
            points.push((read_coordinate(',')?, read_coordinate(')')?));
        }
        Ok(())
    }

    fn expect_character(&self, cursor: &mut Lexer<'a>, expected: char) -> Result<()> {
        if cursor.take_character(expected) {
            return Ok(());
        }
        let found = cursor.take_while(|character| !character.is_whitespace());
        Err(self.reporter.make_error(found, format!("expected `{expected}`")))
    }
}
