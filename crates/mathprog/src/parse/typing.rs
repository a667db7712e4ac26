//! Builds expression nodes and checks the types of their operands.

use crate::error::{ModelError, Result, Span, format_count};
use crate::limits;
use crate::syntax::{Expr, ExprKind, Function, Type};

/// Builds an expression node, and derives its used slots, height and volatility from its operands.
pub fn build_node(kind: ExprKind, operands: Vec<Expr>, ty: Type, span: Span) -> Result<Expr> {
    use Function::{Gmtime, Irand224, Normal, Uniform};
    let is_volatile = matches!(kind, ExprKind::Call(Gmtime | Irand224 | Uniform | Normal));
    let (mut used_slots, domain) = match &kind {
        ExprKind::Index(slot) => (1 << slot, None),
        ExprKind::Iterated(_, domain) | ExprKind::Indexing(domain) => (0, Some(&**domain)),
        _ => (0, None),
    };
    let parts =
        || operands.iter().chain(domain.into_iter().flat_map(|domain| domain.expressions()));
    used_slots = parts().fold(used_slots, |used_slots, part| used_slots | part.used_slots);
    if let Some(domain) = domain {
        used_slots &= (1 << domain.first_slot) - 1;
    }
    let height = 1 + parts().map(|part| part.height).max().unwrap_or(0);
    let is_volatile = is_volatile || parts().any(|part| part.is_volatile);
    limits::check_nesting(height, span)?;
    limits::check_dimension(ty.dimension(), span)?;
    Ok(Expr { kind, operands, ty, span, used_slots, height, is_volatile })
}

/// Builds a node with two operands.
pub fn build_binary_node(kind: ExprKind, left: Expr, right: Expr, ty: Type) -> Result<Expr> {
    let span = left.span.extend_to(right.span);
    build_node(kind, vec![left, right], ty, span)
}

impl Expr {
    /// Appends an operand to a sum, a conjunction or a disjunction.
    pub(super) fn append_operand(mut self, operand: Expr, ty: Type) -> Result<Self> {
        self.ty = ty;
        self.span = self.span.extend_to(operand.span);
        self.used_slots |= operand.used_slots;
        self.height = self.height.max(operand.height + 1);
        self.is_volatile |= operand.is_volatile;
        self.operands.push(operand);
        limits::check_nesting(self.height, self.span)?;
        Ok(self)
    }

    pub(super) fn require_scalar(self) -> Result<Self> {
        let is_valid = self.ty.is_scalar();
        self.require_type(is_valid, "a number or a string")
    }

    /// Requires a scalar or a linear expression.
    pub(super) fn require_linear(self) -> Result<Self> {
        let is_valid = self.ty.is_scalar() || self.ty == Type::Linear;
        self.require_type(is_valid, "a number or a variable")
    }

    pub(super) fn require_logical(self) -> Result<Self> {
        let is_valid = self.ty.is_scalar() || self.ty == Type::Logical;
        self.require_type(is_valid, "a condition")
    }

    /// Requires a scalar or a tuple, the types of a set's members.
    pub(super) fn require_member(self) -> Result<Self> {
        let is_valid = self.ty.is_scalar() || matches!(self.ty, Type::Tuple(_));
        self.require_type(is_valid, "a value or a tuple")
    }

    pub(super) fn require_set(self) -> Result<Self> {
        let is_valid = matches!(self.ty, Type::Set(_));
        self.require_type(is_valid, "a set")
    }

    pub(super) fn require_set_dimension(self, dimension: usize) -> Result<Self> {
        let is_valid = self.ty == Type::Set(dimension);
        self.require_type(is_valid, &describe_type(Type::Set(dimension)))
    }

    fn require_type(self, is_valid: bool, expected: &str) -> Result<Self> {
        if is_valid { Ok(self) } else { Err(self.make_type_error(expected)) }
    }

    pub(super) fn make_type_error(&self, expected: &str) -> ModelError {
        let error =
            self.span.make_error(format!("expected {expected}, found {}", describe_type(self.ty)));
        match self.ty {
            Type::Linear => error.with_hint(
                "before `solve` a variable has no value: it can only be added up and scaled, \
                 in a constraint or an objective",
            ),
            Type::Logical => {
                error.with_hint("`if CONDITION then 1 else 0` converts a condition to a number")
            }
            _ => error,
        }
    }
}

/// Returns the type of a sum or a product of `left` and `right`.
pub fn infer_arithmetic_type(left: &Expr, right: &Expr) -> Type {
    if left.ty == Type::Linear || right.ty == Type::Linear { Type::Linear } else { Type::Number }
}

fn describe_type(ty: Type) -> String {
    match ty {
        Type::Number => "a number".into(),
        Type::Symbol => "a number or a string".into(),
        Type::Logical => "a condition".into(),
        Type::Linear => "an expression with variables".into(),
        Type::Tuple(dimension) => format!("a tuple of {}", format_count(dimension, "component")),
        Type::Set(dimension) => format!("a set of dimension {dimension}"),
    }
}
