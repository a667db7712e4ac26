//! The parser state and the section loop of the LP reader.

use std::collections::BTreeMap;

use orbitope_base::IndexVec;
use orbitope_files::{Diagnostic, Source, unescape_byte};
use orbitope_model::{Col, Problem};
use rustc_hash::FxHashMap;

use super::COMMENT;
use super::declarations::VariableDeclaration;
use super::expression::Expression;
use super::keywords::Section;
use super::lexer::{Lexer, NameSyntax, Token, TokenKind};
use crate::reporter::{QUADRATIC_MESSAGE, Reporter, Result, iter_leading_comments};
use crate::{Dialect, Extensions, ParsedModel};

/// The first words of the comment that Gurobi writes at the top of every LP file.
const GUROBI_HEADER: [&str; 5] = ["LP", "format", "for", "model", "browsing"];

/// Reads an LP file.
pub fn read_lp(source: &Source) -> std::result::Result<ParsedModel, Diagnostic> {
    read_lp_as(source, Dialect::Common)
}

/// Like [`read_lp`], with the conventions of `dialect`.
pub fn read_lp_as(
    source: &Source,
    dialect: Dialect,
) -> std::result::Result<ParsedModel, Diagnostic> {
    let has_gurobi_header = iter_leading_comments(source.text(), COMMENT).any(is_gurobi_header);
    let read = |name_syntax| {
        let mut lexer = Lexer::new(source.text(), name_syntax);
        let mut reader = Reader {
            token: lexer.next_token(),
            lexer,
            has_gurobi_header,
            reporter: Reporter::new(source, dialect),
            problem: Problem::default(),
            extensions: Extensions::default(),
            column_by_name: FxHashMap::default(),
            declarations: IndexVec::default(),
            unused: BTreeMap::new(),
            expression: Expression::default(),
            triggers: Vec::new(),
            line_cursor: (0, 1),
        };
        reader.read_sections()?;
        reader.finish_variables()?;
        let binaries =
            reader.declarations.indices().filter(|&col| reader.declarations[col].is_binary);
        let binaries = Some(binaries.collect());
        Ok(ParsedModel {
            binaries,
            ..reader.reporter.finish_model(reader.problem, reader.extensions, COMMENT)
        })
    };
    match (has_gurobi_header, dialect) {
        (false, _) => read(NameSyntax::EndsAtOperator),
        (true, Dialect::Common) => read(NameSyntax::EndsAtWhitespace),
        // GLPK ignores the header. A file that it would reject is read with Gurobi's name syntax.
        (true, Dialect::Glpk) => {
            read(NameSyntax::EndsAtOperator).or_else(|_| read(NameSyntax::EndsAtWhitespace))
        }
    }
}

/// Punctuation is ignored, since pasting can change the comment's hyphen and spaces.
fn is_gurobi_header(comment: &str) -> bool {
    let words = comment.split(|character: char| !character.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty()).take(GUROBI_HEADER.len()).eq(GUROBI_HEADER)
}

pub(super) struct Reader<'a> {
    /// The lookahead token.
    pub token: Token<'a>,
    pub lexer: Lexer<'a>,
    pub has_gurobi_header: bool,
    pub reporter: Reporter<'a>,
    pub problem: Problem,
    pub extensions: Extensions,
    pub column_by_name: FxHashMap<&'a str, Col>,
    pub declarations: IndexVec<Col, VariableDeclaration<'a>>,
    /// The first mention of each variable that no objective or constraint has used so far.
    pub unused: BTreeMap<Col, &'a str>,
    /// The most recently parsed expression.
    pub expression: Expression,
    /// The source token of each indicator's binary variable.
    pub triggers: Vec<&'a str>,
    /// The byte offset up to which lines have been counted, and the line number at that offset.
    pub line_cursor: (usize, usize),
}

impl<'a> Reader<'a> {
    fn read_sections(&mut self) -> Result<()> {
        match self.token.kind {
            TokenKind::Keyword(Section::Objective(sense)) => {
                self.problem.sense = sense;
                self.advance();
                self.read_objective()?;
            }
            TokenKind::Keyword(Section::MultiObjective(sense)) => {
                self.problem.sense = sense;
                self.advance();
                self.read_multiple_objectives()?;
            }
            TokenKind::Keyword(Section::Rows | Section::LazyRows) => {}
            _ => return Err(self.make_expected_error("`Minimize` or `Maximize`")),
        }
        let mut has_rows = false;
        loop {
            let header = self.advance();
            let TokenKind::Keyword(section) = header.kind else { return self.check_missing_end() };
            // In `st - x >= 1`, a variable `st` would be parsed as a keyword and dropped from its
            // row.
            let continues_line =
                self.token.indent.is_none() && matches!(self.token.kind, TokenKind::Sign(_));
            let is_repeated = matches!(section, Section::Rows | Section::LazyRows)
                && std::mem::replace(&mut has_rows, true);
            if continues_line && (is_repeated || self.column_by_name.contains_key(header.text)) {
                let error =
                    self.reporter.make_error(header.text, "this could be a keyword or a variable");
                return Err(error.with_note("start the line with a row's name, or break it here"));
            }
            match section {
                Section::Rows | Section::Sets => self.read_statements(Self::read_row_or_set)?,
                Section::LazyRows => {
                    self.read_lazy_level()?;
                    self.read_statements(Self::read_row_or_set)?;
                }
                Section::GeneralConstraints => {
                    self.read_statements(Self::read_general_constraint)?
                }
                Section::Bounds => self.read_statements(Self::read_bound)?,
                Section::Integers | Section::Binaries | Section::SemiContinuous => {
                    self.read_variable_list(section, header)?;
                }
                Section::End if self.token.kind == TokenKind::EndOfFile => return Ok(()),
                Section::End => return Err(self.make_expected_error("nothing after `End`")),
                Section::Objective(_) | Section::MultiObjective(_) => {
                    return Err(self.reporter.make_error(
                        header.text,
                        "the objective section must come first, and only once",
                    ));
                }
                Section::Unsupported => return Err(self.make_unsupported_error(header.text)),
            }
        }
    }

    fn read_statements(&mut self, statement: fn(&mut Self) -> Result<()>) -> Result<()> {
        while !self.is_at_section_end() {
            self.reject_scenario()?;
            statement(self)?;
        }
        Ok(())
    }

    /// Reads the `2` of `Lazy Constraints 2`. Lazy rows of every level become ordinary rows.
    fn read_lazy_level(&mut self) -> Result<()> {
        let (TokenKind::Number(level), None) = (self.token.kind, self.token.indent) else {
            return Ok(());
        };
        let word = self.advance().text;
        if !self.is_at_row_end() {
            let error =
                self.reporter.make_error(word, "this could be a lazy level or part of a row");
            return Err(error.with_note("start the first row on a new line"));
        } else if ![1.0, 2.0, 3.0].contains(&level) {
            return Err(self.reporter.make_error(word, "a lazy level must be 1, 2 or 3"));
        }
        Ok(())
    }

    /// Without `End`, only the final line break shows that the last number or name is complete.
    fn check_missing_end(&mut self) -> Result<()> {
        if !self.reporter.text().ends_with(['\n', '\r']) {
            let message = "the file may be cut off: it has no `End` and no final line break";
            let note = "if the file is complete, add a last line `End`";
            return Err(self.reporter.make_error_at_end(message).with_note(note));
        }
        let text = self.reporter.text().trim_end();
        self.reporter.warn(&text[text.len()..], "the file has no `End`; is it complete?");
        Ok(())
    }

    /// Gurobi's `Scenario name` would be parsed as two variables in a list. Other dialects do not
    /// reserve the word, so it is a keyword only if no variable has that name.
    pub fn reject_scenario(&self) -> Result<()> {
        let Token { kind, text, indent } = self.token;
        let is_header = kind == TokenKind::Name
            && indent.is_some()
            && text.eq_ignore_ascii_case("scenario")
            && !self.column_by_name.contains_key(text)
            && !matches!(
                self.lexer.clone().next_token().kind,
                TokenKind::Sign(_) | TokenKind::Comparison(_)
            );
        if is_header { Err(self.make_unsupported_error(text)) } else { Ok(()) }
    }

    fn make_unsupported_error(&self, header: &str) -> Diagnostic {
        self.reporter.make_error(header, format!("`{header}` sections are not supported"))
    }

    /// Returns a lexer at the start of the current token, for reading by character.
    pub fn get_cursor(&self) -> Lexer<'a> {
        let mut cursor = self.lexer.clone();
        cursor.rest = &self.reporter.text()[self.reporter.get_span(self.token.text).start..];
        cursor
    }

    /// Continues by token where `cursor` has stopped.
    pub fn resume_at(&mut self, cursor: Lexer<'a>) {
        self.lexer = cursor;
        self.advance();
    }

    pub fn is_at_section_end(&self) -> bool {
        matches!(self.token.kind, TokenKind::Keyword(_) | TokenKind::EndOfFile)
    }

    /// Consumes the current token and returns it.
    pub fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    pub fn accept(&mut self, kind: TokenKind) -> Option<&'a str> {
        (self.token.kind == kind).then(|| self.advance().text)
    }

    pub fn read_label(&mut self) -> Result<Option<&'a str>> {
        self.accept(TokenKind::Label)
            .map(|name| self.reporter.check_name(name).map(|()| name))
            .transpose()
    }

    /// Returns the error for a current token that is not the `expected` one.
    pub fn make_expected_error(&self, expected: &str) -> Diagnostic {
        let text = self.token.text;
        let message = match self.token.kind {
            TokenKind::EndOfFile => format!("expected {expected}, but the file ends"),
            TokenKind::Quadratic => QUADRATIC_MESSAGE.to_owned(),
            TokenKind::InvalidNumber => format!("`{text}` is not a number"),
            TokenKind::Label => format!("expected {expected}, found `{text}:`"),
            _ => match text.chars().next().and_then(unescape_byte) {
                Some(byte) => format!("expected {expected}, found the non-UTF-8 byte 0x{byte:02X}"),
                None => format!("expected {expected}, found `{text}`"),
            },
        };
        self.reporter.make_error(text, message)
    }
}
