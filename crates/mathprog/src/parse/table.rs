//! The `table` statement.

use super::Parser;
use crate::error::{Result, format_count};
use crate::lexer::{Token, TokenKind};
use crate::syntax::{Expr, Field, ObjectId, ObjectKind, Statement, Table, TableIn};

impl Parser<'_, '_> {
    pub(super) fn parse_table(&mut self) -> Result<Statement> {
        self.tokens.expect_name()?;
        self.skip_alias()?;
        if self.tokens.accept("IN")? {
            return self.parse_input_table();
        }
        if !self.tokens.is_at("{") {
            return Err(self
                .tokens
                .make_expected_error("`IN`, or an indexing expression and `OUT`"));
        }
        let domain = self.parse_domain()?;
        self.tokens.expect("OUT")?;
        // The driver and its arguments are evaluated once, outside the loop.
        let indices = self.scope.split_off(domain.first_slot);
        let table = self.parse_driver()?;
        self.scope.extend(indices);
        let fields = self.parse_list(Self::parse_output_field)?;
        self.tokens.expect(";")?;
        Ok(Statement::TableOut { domain, table, fields })
    }

    fn parse_driver(&mut self) -> Result<Table> {
        let driver = self.parse_scalar()?;
        let mut arguments = Vec::new();
        while !self.tokens.accept(":")? {
            self.tokens.accept(",")?;
            arguments.push(self.parse_scalar()?);
        }
        Ok(Table { driver, arguments })
    }

    fn parse_input_table(&mut self) -> Result<Statement> {
        let table = self.parse_driver()?;
        let mut set_name = None;
        if !self.tokens.is_at("[") {
            set_name = Some(self.tokens.expect_name()?);
            if !self.tokens.accept("<")? || !self.tokens.accept("-")? {
                return Err(self.tokens.make_expected_error("`<-`"));
            }
        }
        self.tokens.expect("[")?;
        let keys = self.parse_list(|parser| parser.tokens.expect_name().map(build_field))?;
        self.tokens.expect("]")?;
        crate::limits::check_dimension(keys.len(), self.tokens.previous)?;
        let set = set_name.map(|name| self.resolve_control_set(name, keys.len())).transpose()?;
        let mut parameters = Vec::new();
        while self.tokens.accept(",")? {
            parameters.push(self.parse_input_field(keys.len())?);
        }
        self.tokens.expect(";")?;
        Ok(Statement::TableIn(TableIn { table, set, keys, parameters }))
    }

    fn resolve_control_set(&self, name: Token, dimension: usize) -> Result<ObjectId> {
        let id = self.model.find_object(name.text, name.span)?;
        let object = &self.model.objects[id];
        match &object.kind {
            ObjectKind::Set(attributes)
                if object.domain.dimension() == 0 && attributes.dimension == dimension =>
            {
                Ok(id)
            }
            _ => Err(name
                .span
                .make_error(format!("`{}` is not a set of dimension {dimension}", name.text))),
        }
    }

    fn parse_input_field(&mut self, dimension: usize) -> Result<(ObjectId, Field)> {
        let name = self.tokens.expect_name()?;
        let id = self.model.find_object(name.text, name.span)?;
        let object = &self.model.objects[id];
        if !matches!(object.kind, ObjectKind::Parameter(_))
            || object.domain.dimension() != dimension
        {
            let expected = format!("a parameter with {}", format_count(dimension, "subscript"));
            return Err(name.span.make_error(format!("`{}` is not {expected}", name.text)));
        }
        Ok((
            id,
            build_field(if self.tokens.accept("~")? { self.tokens.expect_name()? } else { name }),
        ))
    }

    fn parse_output_field(&mut self) -> Result<(Expr, Field)> {
        let first = self.tokens.current;
        let value = self.parse_scalar()?;
        if self.tokens.accept("~")? {
            Ok((value, build_field(self.tokens.expect_name()?)))
        } else if first.kind == TokenKind::Name {
            Ok((value, build_field(first)))
        } else {
            Err(self.tokens.make_expected_error("`~` and the field's name"))
        }
    }
}

fn build_field(name: Token) -> Field {
    Field { name: name.text.to_owned(), span: name.span }
}
