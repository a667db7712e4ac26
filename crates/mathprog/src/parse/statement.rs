//! Dispatches on the statement keyword, and parses `check`, `display`, `printf` and `for`.

use orbitope_model::Sense;

use super::Parser;
use super::operator::Precedence;
use crate::error::Result;
use crate::lexer::{Token, TokenKind};
use crate::syntax::{
    DisplayItem, Domain, Expr, ExprKind, ObjectKind, Redirect, Statement, Suffix, Type,
};

const KEYWORDS: [&str; 12] = [
    "set", "param", "var", "subject", "minimize", "maximize", "solve", "check", "display",
    "printf", "for", "table",
];

impl Parser<'_, '_> {
    pub(super) fn parse_statement(&mut self) -> Result<Statement> {
        self.parse_nested(|parser| {
            let Token { kind, text, .. } = parser.tokens.current;
            let (keyword_count, parse): (usize, fn(&mut Self) -> Result<Statement>) = match text {
                "set" => (1, Self::parse_set_declaration),
                "param" => (1, Self::parse_parameter_declaration),
                "var" => (1, Self::parse_variable_declaration),
                "s.t." => (1, Self::parse_constraint),
                "subject" | "subj" if parser.tokens.next_is(&["to"]) => (2, Self::parse_constraint),
                "minimize" => (1, |parser| parser.parse_objective(Sense::Minimize)),
                "maximize" => (1, |parser| parser.parse_objective(Sense::Maximize)),
                "check" => (1, Self::parse_check),
                "display" => (1, Self::parse_display),
                "printf" => (1, Self::parse_printf),
                "for" => (1, Self::parse_for),
                "table" => (1, Self::parse_table),
                _ if kind == TokenKind::Name && parser.is_at_constraint() => {
                    (0, Self::parse_constraint)
                }
                _ => {
                    return Err(parser
                        .tokens
                        .make_expected_error("a statement")
                        .with_suggestion(text, KEYWORDS.into_iter()));
                }
            };
            for _ in 0..keyword_count {
                parser.tokens.advance()?;
            }
            parse(parser)
        })
    }

    /// Whether the current name starts a constraint without `s.t.`.
    fn is_at_constraint(&self) -> bool {
        let mut lookahead = *self.tokens;
        lookahead.advance().is_ok()
            && (lookahead.is_at(":")
                || lookahead.is_at("{")
                || lookahead.current.kind == TokenKind::Quoted)
    }

    /// Parses the optional domain and colon that start a statement.
    fn parse_statement_domain(&mut self) -> Result<Domain> {
        let domain = self.parse_optional_domain()?;
        self.tokens.accept(":")?;
        Ok(domain)
    }

    fn parse_check(&mut self) -> Result<Statement> {
        let domain = self.parse_statement_domain()?;
        let condition = self.parse_expression(Precedence::Or)?.require_logical()?;
        self.tokens.expect(";")?;
        Ok(Statement::Check { domain, condition })
    }

    fn parse_display(&mut self) -> Result<Statement> {
        let (counted_offset, line) = self.line_cursor;
        let position = self.tokens.previous.start as usize;
        let line = line + self.tokens.text()[counted_offset..position].matches('\n').count();
        self.line_cursor = (position, line);
        let domain = self.parse_statement_domain()?;
        let items = self.parse_list(Self::parse_display_item)?;
        self.tokens.expect(";")?;
        Ok(Statement::Display { line, domain, items })
    }

    fn parse_display_item(&mut self) -> Result<DisplayItem> {
        let Token { text, span, .. } = self.tokens.current;
        if let Some(&id) = self.model.names.get(text).filter(|_| self.tokens.next_is(&[",", ";"])) {
            if matches!(self.model.objects[id].kind, ObjectKind::Variable(_) | ObjectKind::Row(_)) {
                self.check_suffix(id, Suffix::Value, span)?;
            }
            self.model.objects[id].is_displayed = true;
            self.tokens.advance()?;
            return Ok(DisplayItem::Object(id));
        }
        let value = self.parse_expression(Precedence::Or)?;
        match (&value.kind, value.ty) {
            (_, Type::Linear) => Err(value.make_type_error("a value")),
            (ExprKind::Index(slot), _) => {
                Ok(DisplayItem::Index(self.scope[*slot].name.into(), value))
            }
            _ => Ok(DisplayItem::Value(value)),
        }
    }

    fn parse_printf(&mut self) -> Result<Statement> {
        let domain = self.parse_statement_domain()?;
        let format = self.parse_scalar()?;
        let arguments = if self.tokens.accept(",")? {
            self.parse_list(Self::parse_printf_argument)?
        } else {
            Vec::new()
        };
        let appends = self.tokens.accept(">>")?;
        let is_redirected = appends || self.tokens.accept(">")?;
        // The file is chosen once, outside the loop.
        self.scope.truncate(self.scope.len() - domain.dimension());
        let redirect = is_redirected.then(|| self.parse_scalar()).transpose()?;
        self.tokens.expect(";")?;
        let redirect = redirect.map(|file| Redirect { appends, file });
        Ok(Statement::Printf { domain, format, arguments, redirect })
    }

    fn parse_printf_argument(&mut self) -> Result<Expr> {
        let argument = self.parse_expression(Precedence::Union)?;
        if argument.ty == Type::Logical { Ok(argument) } else { argument.require_scalar() }
    }

    fn parse_for(&mut self) -> Result<Statement> {
        let domain = self.parse_domain()?;
        self.tokens.accept(":")?;
        let mut body = Vec::new();
        if self.tokens.accept("{")? {
            while !self.tokens.accept("}")? {
                body.push(self.parse_loop_statement()?);
            }
        } else {
            body.push(self.parse_loop_statement()?);
        }
        Ok(Statement::For { domain, body })
    }

    fn parse_loop_statement(&mut self) -> Result<Statement> {
        match self.tokens.current.text {
            "check" | "display" | "printf" | "for" => self.parse_statement(),
            _ => Err(self
                .tokens
                .make_expected_error("`check`, `display`, `printf` or `for` within the loop")),
        }
    }
}
