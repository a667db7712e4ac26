//! Primary expressions: literals, brackets, `if`, iterated operators and function calls.

use std::ops::RangeInclusive;

use super::Parser;
use super::operator::Precedence;
use super::typing::{build_node, infer_arithmetic_type};
use crate::atom::Atom;
use crate::error::{Result, Span, format_count};
use crate::lexer::TokenKind;
use crate::syntax::{Expr, ExprKind, Function, Iterated, Type};

/// The name, identifier and allowed argument counts of each function.
const FUNCTIONS: [(&str, Function, RangeInclusive<usize>); 26] = [
    ("abs", Function::Abs, 1..=1),
    ("atan", Function::Atan, 1..=2),
    ("card", Function::Card, 1..=1),
    ("ceil", Function::Ceil, 1..=1),
    ("cos", Function::Cos, 1..=1),
    ("exp", Function::Exp, 1..=1),
    ("floor", Function::Floor, 1..=1),
    ("gmtime", Function::Gmtime, 0..=0),
    ("length", Function::Length, 1..=1),
    ("log", Function::Log, 1..=1),
    ("log10", Function::Log10, 1..=1),
    ("max", Function::Max, 1..=usize::MAX),
    ("min", Function::Min, 1..=usize::MAX),
    ("round", Function::Round, 1..=2),
    ("sin", Function::Sin, 1..=1),
    ("sqrt", Function::Sqrt, 1..=1),
    ("str2time", Function::Str2time, 2..=2),
    ("substr", Function::Substr, 2..=3),
    ("tan", Function::Tan, 1..=1),
    ("time2str", Function::Time2str, 2..=2),
    ("trunc", Function::Trunc, 1..=2),
    ("Irand224", Function::Irand224, 0..=0),
    ("Uniform01", Function::Uniform, 0..=0),
    ("Uniform", Function::Uniform, 2..=2),
    ("Normal01", Function::Normal, 0..=0),
    ("Normal", Function::Normal, 2..=2),
];

fn find_iterated_operator(name: &str) -> Option<Iterated> {
    Some(match name {
        "sum" => Iterated::Sum,
        "prod" => Iterated::Product,
        "min" => Iterated::Min,
        "max" => Iterated::Max,
        "forall" => Iterated::ForAll,
        "exists" => Iterated::Exists,
        "setof" => Iterated::SetOf,
        _ => return None,
    })
}

impl Parser<'_, '_> {
    pub(super) fn parse_primary(&mut self) -> Result<Expr> {
        let token = self.tokens.current;
        match (token.kind, token.text) {
            (TokenKind::Number(number), _) => {
                self.parse_constant(Atom::from_number(number), Type::Number)
            }
            (TokenKind::Quoted, _) => {
                let text = self.symbols.intern(&token.unquoted());
                self.parse_constant(text, Type::Symbol)
            }
            (TokenKind::Name, "Infinity") => {
                self.parse_constant(Atom::from_number(f64::MAX), Type::Number)
            }
            (TokenKind::Name, name) => match find_iterated_operator(name) {
                Some(operator) if self.tokens.next_is(&["{"]) => self.parse_iterated(operator),
                _ if self.tokens.next_is(&["("]) => self.parse_call(),
                _ => self.parse_reference(),
            },
            (_, "(") => {
                self.tokens.advance()?;
                let items = self.parse_list(|parser| parser.parse_expression(Precedence::Or))?;
                self.tokens.expect(")")?;
                build_parenthesized(items, token.span.extend_to(self.tokens.previous))
            }
            (_, "{") => self.parse_braced_set(),
            (_, "if") => self.parse_conditional(),
            _ => Err(self.tokens.make_expected_error("an expression")),
        }
    }

    fn parse_constant(&mut self, value: Atom, ty: Type) -> Result<Expr> {
        build_node(ExprKind::Constant(value), Vec::new(), ty, self.tokens.advance()?.span)
    }

    fn parse_conditional(&mut self) -> Result<Expr> {
        let start = self.tokens.advance()?.span;
        let condition = self.parse_expression(Precedence::Or)?.require_logical()?;
        self.tokens.expect("then")?;
        let first = self.parse_expression(Precedence::Union)?;
        let has_else = self.tokens.accept("else")?;
        let (ty, operands) = if let ty @ Type::Set(dimension) = first.ty {
            if !has_else {
                return Err(self.tokens.make_expected_error("`else` and a set"));
            }
            (
                ty,
                vec![
                    condition,
                    first,
                    self.parse_expression(Precedence::Union)?.require_set_dimension(dimension)?,
                ],
            )
        } else if has_else {
            let second = self.parse_expression(Precedence::Union)?.require_linear()?;
            let ty = match infer_arithmetic_type(&first, &second) {
                Type::Number if first.ty != second.ty => Type::Symbol,
                Type::Number => first.ty,
                linear => linear,
            };
            (ty, vec![condition, first.require_linear()?, second])
        } else {
            (first.ty, vec![condition, first.require_linear()?])
        };
        build_node(ExprKind::If, operands, ty, start.extend_to(self.tokens.previous))
    }

    fn parse_iterated(&mut self, operator: Iterated) -> Result<Expr> {
        let start = self.tokens.advance()?.span;
        let domain = self.parse_domain()?;
        let body = match operator {
            Iterated::Sum => self.parse_expression(Precedence::Product)?.require_linear()?,
            Iterated::Product | Iterated::Min | Iterated::Max => {
                self.parse_expression(Precedence::Product)?.require_scalar()?
            }
            Iterated::ForAll | Iterated::Exists => {
                self.parse_expression(Precedence::And)?.require_logical()?
            }
            Iterated::SetOf => {
                self.parse_expression(Precedence::Concatenation)?.require_member()?
            }
        };
        let ty = match operator {
            Iterated::ForAll | Iterated::Exists => Type::Logical,
            Iterated::SetOf => Type::Set(body.ty.dimension()),
            _ => infer_arithmetic_type(&body, &body),
        };
        let span = start.extend_to(body.span);
        build_node(ExprKind::Iterated(operator, Box::new(domain)), vec![body], ty, span)
    }

    fn parse_call(&mut self) -> Result<Expr> {
        let token = self.tokens.advance()?;
        let name = token.text;
        let Some((_, function, arity)) = FUNCTIONS.iter().find(|entry| entry.0 == name) else {
            let error = token.span.make_error(format!("there is no function `{name}`"));
            return Err(if self.is_declared(name) {
                error.with_hint(format!("subscripts go in square brackets: `{name}[...]`"))
            } else if find_iterated_operator(name).is_some() {
                error.with_hint(format!("write `{name}{{i in SET}} ...`"))
            } else {
                error.with_suggestion(name, FUNCTIONS.iter().map(|entry| entry.0))
            });
        };
        self.tokens.expect("(")?;
        let arguments = match function {
            _ if self.tokens.is_at(")") => Vec::new(),
            Function::Card => {
                self.parse_list(|parser| parser.parse_expression(Precedence::Union)?.require_set())?
            }
            _ => self.parse_list(Self::parse_scalar)?,
        };
        self.tokens.expect(")")?;
        let span = token.span.extend_to(self.tokens.previous);
        if !arity.contains(&arguments.len()) {
            let argument_count = format_count(arguments.len(), "argument");
            return Err(span.make_error(format!("`{name}` cannot take {argument_count}")));
        }
        let is_text = matches!(function, Function::Substr | Function::Time2str);
        build_node(
            ExprKind::Call(*function),
            arguments,
            if is_text { Type::Symbol } else { Type::Number },
            span,
        )
    }
}

/// Builds the expression `(a)` or the tuple `(a, b)`.
pub fn build_parenthesized(items: Vec<Expr>, span: Span) -> Result<Expr> {
    match <[Expr; 1]>::try_from(items) {
        Ok([only]) => Ok(Expr { span, ..only }),
        Err(items) => {
            let ty = Type::Tuple(items.len());
            build_node(
                ExprKind::Tuple,
                items.into_iter().map(Expr::require_scalar).collect::<Result<_>>()?,
                ty,
                span,
            )
        }
    }
}
