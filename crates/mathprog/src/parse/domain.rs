//! Parses braces: indexing expressions, and literal sets, which may also be an expression's last
//! entry.

use super::operator::{Precedence, build_cross_product};
use super::primary::build_parenthesized;
use super::reference::get_named_set;
use super::typing::build_node;
use super::{Index, Parser};
use crate::error::Result;
use crate::lexer::{Token, TokenKind};
use crate::limits::{self, MAX_INDICES};
use crate::plan::plan_domain;
use crate::syntax::{Domain, Entry, Expr, ExprKind, Type};

/// One comma-separated item within braces.
enum Item<'a> {
    /// `i in S` or `(i, 3) in S`.
    Loop(Vec<Component<'a>>, Expr),
    Expression(Expr),
}

enum Component<'a> {
    NewIndex(Token<'a>),
    Fixed(Expr),
}

impl<'a> Parser<'a, '_> {
    /// Parses an indexing expression. Its indices stay in scope until the enclosing construct ends.
    pub(super) fn parse_domain(&mut self) -> Result<Domain> {
        let start = self.tokens.current.span;
        self.tokens.expect("{")?;
        let mut domain = Domain { first_slot: self.scope.len(), span: start, ..Domain::default() };
        let first = self.parse_item()?;
        self.parse_domain_rest(first, &mut domain)?;
        Ok(domain)
    }

    pub(super) fn parse_optional_domain(&mut self) -> Result<Domain> {
        if self.tokens.is_at("{") { self.parse_domain() } else { Ok(Domain::default()) }
    }

    /// Parses braces as a set expression.
    pub(super) fn parse_braced_set(&mut self) -> Result<Expr> {
        let start = self.tokens.advance()?.span;
        if self.tokens.accept("}")? {
            return build_node(
                ExprKind::Literal,
                Vec::new(),
                Type::Set(1),
                start.extend_to(self.tokens.previous),
            );
        }
        let mut domain = Domain { first_slot: self.scope.len(), span: start, ..Domain::default() };
        let first = self.parse_item()?;
        self.parse_domain_rest(first, &mut domain)?;
        let (ty, span) = (Type::Set(domain.dimension()), domain.span);
        limits::check_dimension(domain.dimension(), span)?;
        if domain.is_product() {
            // The size of a Cartesian product can be checked against the limit before it is built.
            let mut sets = domain.entries.into_iter().map(|entry| entry.set);
            let first = sets.next().expect("a domain in braces has an entry");
            return Ok(Expr { span, ..sets.try_fold(first, build_cross_product)? });
        }
        build_node(ExprKind::Indexing(Box::new(domain)), Vec::new(), ty, span)
    }

    /// Parses the members of a literal set after `first`, up to the closing brace.
    fn parse_literal_set(&mut self, first: Expr) -> Result<Expr> {
        let (dimension, start) = (first.ty.dimension(), first.span);
        let mut members = vec![first.require_member()?];
        while self.tokens.accept(",")? {
            let member = self.parse_expression(Precedence::Concatenation)?.require_member()?;
            if member.ty.dimension() != dimension {
                return Err(member.make_type_error(&format!("a member of dimension {dimension}")));
            }
            members.push(member);
        }
        if !self.tokens.is_at("}") {
            return Err(self.tokens.make_expected_error("`,` or `}` in this list of members"));
        }
        build_node(
            ExprKind::Literal,
            members,
            Type::Set(dimension),
            start.extend_to(self.tokens.previous),
        )
    }

    fn parse_domain_rest(&mut self, first: Item<'a>, domain: &mut Domain) -> Result<()> {
        self.add_entry(first, domain)?;
        while self.tokens.accept(",")? {
            let item = self.parse_item()?;
            self.add_entry(item, domain)?;
        }
        if self.tokens.accept(":")? {
            let predicate = self.parse_expression(Precedence::Or)?.require_logical()?;
            let is_conjunction = matches!(predicate.kind, ExprKind::And);
            domain.conditions = if is_conjunction { predicate.operands } else { vec![predicate] };
        }
        self.tokens.expect("}")?;
        domain.span = domain.span.extend_to(self.tokens.previous);
        plan_domain(domain);
        Ok(())
    }

    fn parse_item(&mut self) -> Result<Item<'a>> {
        let first = self.tokens.current;
        let components = if first.kind == TokenKind::Name && self.tokens.next_is(&["in"]) {
            vec![Component::NewIndex(self.tokens.advance()?)]
        } else if self.tokens.accept("(")? {
            let components = self.parse_list(Self::parse_component)?;
            self.tokens.expect(")")?;
            components
        } else {
            return Ok(Item::Expression(self.parse_expression(Precedence::Union)?));
        };
        let has_new_index = components.iter().any(|part| matches!(part, Component::NewIndex(_)));
        if has_new_index && self.tokens.accept("in")? {
            let set = self
                .parse_expression(Precedence::Union)?
                .require_set_dimension(components.len())?;
            return Ok(Item::Loop(components, set));
        }
        let span = first.span.extend_to(self.tokens.previous);
        if self.tokens.is_at("in") {
            let error = span.make_error("this tuple introduces no new index");
            return Err(error.with_hint("a condition goes after a colon: `{i in I: (i, j) in S}`"));
        }
        let expressions = components.into_iter().map(|component| match component {
            Component::Fixed(expr) => Ok(expr),
            Component::NewIndex(name) => {
                Err(self.model.make_undeclared_error(name.text, name.span))
            }
        });
        let start = build_parenthesized(expressions.collect::<Result<_>>()?, span)?;
        Ok(Item::Expression(self.parse_infix_operators(start, Precedence::Union)?))
    }

    fn parse_component(&mut self) -> Result<Component<'a>> {
        let Token { kind, text, .. } = self.tokens.current;
        let is_new = kind == TokenKind::Name && !self.is_declared(text) && text != "Infinity";
        Ok(if is_new && self.tokens.next_is(&[",", ")"]) {
            Component::NewIndex(self.tokens.advance()?)
        } else {
            Component::Fixed(self.parse_expression(Precedence::Or)?)
        })
    }

    fn add_entry(&mut self, item: Item<'a>, domain: &mut Domain) -> Result<()> {
        let (components, set) = match item {
            Item::Loop(components, set) => (components, set),
            Item::Expression(set @ Expr { ty: Type::Set(_), .. }) => (Vec::new(), set),
            Item::Expression(member) => (Vec::new(), self.parse_literal_set(member)?),
        };
        let slots = self.scope.len()..self.scope.len();
        let mut entry = Entry {
            set,
            slots,
            fixed_mask: 0,
            fixed: Vec::new(),
            condition_indices: Vec::new(),
            index_scan: None,
        };
        if components.is_empty() {
            let unnamed = || Index { name: "", origin: None };
            self.scope.resize_with(self.scope.len() + entry.set.ty.dimension(), unnamed);
        }
        for (position, component) in components.into_iter().enumerate() {
            match component {
                Component::NewIndex(name) if self.is_declared(name.text) => {
                    let error = name.span.make_error(format!("`{}` is already in use", name.text));
                    return Err(
                        error.with_hint("an index needs a new name; a condition goes after `:`")
                    );
                }
                Component::NewIndex(name) => {
                    self.scope.push(Index { name: name.text, origin: None })
                }
                Component::Fixed(expr) => {
                    entry.fixed_mask |= 1 << position;
                    entry.fixed.push(expr.require_scalar()?);
                }
            }
        }
        if self.scope.len() >= MAX_INDICES {
            let message = format!("{MAX_INDICES} or more indices are in scope here");
            return Err(entry.set.span.make_limit_error(message));
        }
        entry.slots.end = self.scope.len();
        self.frame_size = self.frame_size.max(self.scope.len());
        for (component, index) in self.scope[entry.slots.clone()].iter_mut().enumerate() {
            index.origin = get_named_set(&entry).map(|set| (set, component));
            domain.index_names.push(index.name.to_owned());
        }
        domain.entries.push(entry);
        Ok(())
    }
}
