//! Parses the model section in one pass, resolving names and checking types as it goes.

mod declaration;
mod domain;
mod operator;
mod primary;
mod reference;
mod statement;
mod table;
mod typing;

use crate::atom::SymbolTable;
use crate::error::Result;
use crate::lexer::{TokenKind, Tokens};
use crate::limits;
use crate::store::Store;
use crate::syntax::{Model, ObjectId};

struct Parser<'a, 'run> {
    tokens: &'run mut Tokens<'a>,
    symbols: &'run mut SymbolTable,
    model: Model,
    /// The dummy indices in scope, by slot.
    scope: Vec<Index<'a>>,
    /// The maximum number of indices that the current statement has had in scope.
    frame_size: usize,
    depth: usize,
    is_after_solve: bool,
    /// The byte offset up to which lines have been counted, and the line number at that offset.
    line_cursor: (usize, usize),
}

/// A dummy index.
struct Index<'a> {
    name: &'a str,
    /// The named set that the index ranges over, and its component in that set's members.
    origin: Option<(ObjectId, usize)>,
}

/// Parses statements up to `data`, `end` or the end of the file.
pub fn parse_model(tokens: &mut Tokens, store: &mut Store) -> Result<Model> {
    let mut parser = Parser {
        tokens,
        symbols: &mut store.symbols,
        model: Model::default(),
        scope: Vec::new(),
        frame_size: 0,
        depth: 0,
        is_after_solve: false,
        line_cursor: (0, 1),
    };
    if parser.is_at_section_end() {
        return Err(parser.tokens.current.span.make_error("the model has no statements"));
    }
    while !parser.is_at_section_end() {
        if parser.tokens.is_at("solve") {
            parser.parse_solve()?;
            continue;
        }
        let statement = parser.parse_statement()?;
        let Model { before_solve, after_solve, .. } = &mut parser.model;
        if parser.is_after_solve { after_solve } else { before_solve }.push(statement);
    }
    Ok(parser.model)
}

impl Parser<'_, '_> {
    fn is_at_section_end(&self) -> bool {
        let at_keyword = self.tokens.is_at("data") || self.tokens.is_at("end");
        self.tokens.current.kind == TokenKind::End || at_keyword && self.tokens.next_is(&[";", ""])
    }

    fn parse_solve(&mut self) -> Result<()> {
        let keyword = self.tokens.advance()?;
        if std::mem::replace(&mut self.is_after_solve, true) {
            return Err(keyword.span.make_error("a model can have only one `solve`"));
        }
        self.tokens.expect(";")
    }

    /// Runs `parse` one nesting level deeper, and then removes the indices that it introduced from
    /// scope.
    fn parse_nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer_indices = self.scope.len();
        self.depth += 1;
        limits::check_nesting(self.depth, self.tokens.current.span)?;
        let parsed = parse(self)?;
        self.depth -= 1;
        self.scope.truncate(outer_indices);
        Ok(parsed)
    }

    /// Parses one or more comma-separated items.
    fn parse_list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.tokens.accept(",")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn find_slot(&self, name: &str) -> Option<usize> {
        self.scope.iter().position(|index| index.name == name)
    }

    fn is_declared(&self, name: &str) -> bool {
        self.find_slot(name).is_some() || self.model.names.contains_key(name)
    }
}
