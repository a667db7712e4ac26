//! Operators, by precedence climbing. The order is that of chapter 3 of the manual.

use super::Parser;
use super::typing::{build_binary_node, build_node, infer_arithmetic_type};
use crate::error::Result;
use crate::syntax::{Arithmetic, Expr, ExprKind, Relation, SetOperator, Type};

/// Operator precedence, from lowest to highest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Precedence {
    Or,
    And,
    Relation,
    Union,
    Intersection,
    Cross,
    Range,
    Concatenation,
    Sum,
    Product,
    Power,
}

/// Returns the precedence of an infix operator, and the minimum precedence within its right
/// operand.
fn get_precedence(symbol: &str) -> Option<(Precedence, Precedence)> {
    Some(match symbol {
        "or" => (Precedence::Or, Precedence::And),
        "and" => (Precedence::And, Precedence::Relation),
        "<" | "<=" | "=" | ">=" | ">" | "<>" | "in" | "within" | "not" => {
            (Precedence::Relation, Precedence::Union)
        }
        "union" | "diff" | "symdiff" => (Precedence::Union, Precedence::Intersection),
        "inter" => (Precedence::Intersection, Precedence::Cross),
        "cross" => (Precedence::Cross, Precedence::Range),
        ".." => (Precedence::Range, Precedence::Concatenation),
        "&" => (Precedence::Concatenation, Precedence::Sum),
        "+" | "-" | "less" => (Precedence::Sum, Precedence::Product),
        "*" | "/" | "div" | "mod" => (Precedence::Product, Precedence::Power),
        "^" => (Precedence::Power, Precedence::Power),
        _ => return None,
    })
}

impl Parser<'_, '_> {
    /// Parses an expression whose operators have at least `min_precedence`.
    pub(super) fn parse_expression(&mut self, min_precedence: Precedence) -> Result<Expr> {
        let first = self.parse_nested(Self::parse_prefix_operator)?;
        self.parse_infix_operators(first, min_precedence)
    }

    /// Parses a numeric or string expression.
    pub(super) fn parse_scalar(&mut self) -> Result<Expr> {
        self.parse_expression(Precedence::Concatenation)?.require_scalar()
    }

    pub(super) fn parse_infix_operators(
        &mut self,
        mut left: Expr,
        min_precedence: Precedence,
    ) -> Result<Expr> {
        while let Some((precedence, right_precedence)) = get_precedence(self.tokens.current.text) {
            if precedence < min_precedence {
                break;
            }
            let is_negated = self.tokens.accept("not")?;
            if is_negated && !self.tokens.is_at("in") && !self.tokens.is_at("within") {
                return Err(self.tokens.make_expected_error("`in` or `within`"));
            }
            let symbol = self.tokens.advance()?.text;
            let right = self.parse_nested(|parser| parser.parse_expression(right_precedence))?;
            left = if symbol == ".." {
                self.parse_range(left, right)?
            } else {
                build_infix(symbol, left, right)?
            };
            if is_negated {
                let span = left.span;
                left = build_node(ExprKind::Not, vec![left], Type::Logical, span)?;
            }
        }
        Ok(left)
    }

    fn parse_prefix_operator(&mut self) -> Result<Expr> {
        let start = self.tokens.current.span;
        if self.tokens.accept("not")? {
            let operand = self.parse_expression(Precedence::Relation)?.require_logical()?;
            build_node(
                ExprKind::Not,
                vec![operand],
                Type::Logical,
                start.extend_to(self.tokens.previous),
            )
        } else if self.tokens.accept("-")? {
            let negated = build_negation(self.parse_expression(Precedence::Power)?)?;
            Ok(Expr { span: start.extend_to(negated.span), ..negated })
        } else if self.tokens.accept("+")? {
            let operand = self.parse_expression(Precedence::Power)?.require_linear()?;
            let (ty, span) =
                (infer_arithmetic_type(&operand, &operand), start.extend_to(operand.span));
            build_node(ExprKind::Add, vec![operand], ty, span)
        } else {
            self.parse_primary()
        }
    }

    fn parse_range(&mut self, first: Expr, last: Expr) -> Result<Expr> {
        let start = first.span;
        let mut operands = vec![first.require_scalar()?, last.require_scalar()?];
        if self.tokens.accept("by")? {
            operands.push(self.parse_scalar()?);
        }
        build_node(ExprKind::Range, operands, Type::Set(1), start.extend_to(self.tokens.previous))
    }
}

fn build_negation(operand: Expr) -> Result<Expr> {
    let (ty, span) = (infer_arithmetic_type(&operand, &operand), operand.span);
    build_node(ExprKind::Negate, vec![operand.require_linear()?], ty, span)
}

fn build_infix(symbol: &str, left: Expr, right: Expr) -> Result<Expr> {
    let dimension = left.ty.dimension();
    if let Some(relation) = Relation::from_symbol(symbol) {
        return build_binary_node(
            ExprKind::Compare(relation),
            left.require_scalar()?,
            right.require_scalar()?,
            Type::Logical,
        );
    }
    match symbol {
        "or" => build_chain(
            ExprKind::Or,
            left.require_logical()?,
            right.require_logical()?,
            Type::Logical,
        ),
        "and" => build_chain(
            ExprKind::And,
            left.require_logical()?,
            right.require_logical()?,
            Type::Logical,
        ),
        "in" => build_binary_node(
            ExprKind::In,
            left.require_member()?,
            right.require_set_dimension(dimension)?,
            Type::Logical,
        ),
        "within" => build_binary_node(
            ExprKind::Within,
            left.require_set()?,
            right.require_set_dimension(dimension)?,
            Type::Logical,
        ),
        "union" => build_set_operation(SetOperator::Union, left, right),
        "diff" => build_set_operation(SetOperator::Difference, left, right),
        "symdiff" => build_set_operation(SetOperator::SymmetricDifference, left, right),
        "inter" => build_set_operation(SetOperator::Intersection, left, right),
        "cross" => build_cross_product(left, right),
        "&" => build_binary_node(
            ExprKind::Concatenate,
            left.require_scalar()?,
            right.require_scalar()?,
            Type::Symbol,
        ),
        "+" | "-" => {
            let ty = infer_arithmetic_type(&left, &right);
            let right =
                if symbol == "-" { build_negation(right)? } else { right.require_linear()? };
            build_chain(ExprKind::Add, left.require_linear()?, right, ty)
        }
        "less" => build_arithmetic(Arithmetic::Less, left, right),
        "*" => build_arithmetic(Arithmetic::Multiply, left, right),
        "/" => build_arithmetic(Arithmetic::Divide, left, right),
        "div" => build_arithmetic(Arithmetic::Quotient, left, right),
        "mod" => build_arithmetic(Arithmetic::Remainder, left, right),
        _ => build_arithmetic(Arithmetic::Power, left, right),
    }
}

/// Flattens a sequence of one associative operator into one node.
fn build_chain(kind: ExprKind, left: Expr, right: Expr, ty: Type) -> Result<Expr> {
    if std::mem::discriminant(&left.kind) == std::mem::discriminant(&kind) {
        left.append_operand(right, ty)
    } else {
        build_binary_node(kind, left, right, ty)
    }
}

fn build_set_operation(operator: SetOperator, left: Expr, right: Expr) -> Result<Expr> {
    let ty = left.ty;
    build_binary_node(
        ExprKind::Combine(operator),
        left.require_set()?,
        right.require_set_dimension(ty.dimension())?,
        ty,
    )
}

pub fn build_cross_product(left: Expr, right: Expr) -> Result<Expr> {
    let ty = Type::Set(left.ty.dimension() + right.ty.dimension());
    build_binary_node(
        ExprKind::Combine(SetOperator::Cross),
        left.require_set()?,
        right.require_set()?,
        ty,
    )
}

fn build_arithmetic(operator: Arithmetic, left: Expr, right: Expr) -> Result<Expr> {
    let span = left.span.extend_to(right.span);
    let nonlinearity = match (operator, left.ty == Type::Linear, right.ty == Type::Linear) {
        (_, false, false) | (Arithmetic::Divide, true, false) => None,
        (Arithmetic::Multiply, true, true) => Some("a product of two variables is not linear"),
        (Arithmetic::Multiply, ..) => None,
        (Arithmetic::Divide, ..) => Some("division by a variable is not linear"),
        _ => Some("this operation on a variable is not linear"),
    };
    if let Some(message) = nonlinearity {
        return Err(span.make_error(message));
    }
    let ty = infer_arithmetic_type(&left, &right);
    build_binary_node(
        ExprKind::Arithmetic(operator),
        left.require_linear()?,
        right.require_linear()?,
        ty,
    )
}
