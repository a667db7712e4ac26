//! Expression trees.

use std::cmp::Ordering;

use super::{Domain, ObjectId};
use crate::atom::Atom;
use crate::error::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Number,
    /// A number or a string.
    Symbol,
    Logical,
    Linear,
    Tuple(usize),
    Set(usize),
}

impl Type {
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Number | Self::Symbol)
    }

    /// The number of components of a tuple, or of a set's members.
    pub fn dimension(self) -> usize {
        match self {
            Self::Tuple(dimension) | Self::Set(dimension) => dimension,
            _ => 1,
        }
    }
}

pub struct Expr {
    pub kind: ExprKind,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
    /// The slots of the outer dummy indices that the value depends on, one bit each.
    pub used_slots: u64,
    /// The height of the expression tree.
    pub height: usize,
    /// Whether the expression draws random numbers or reads the clock, which forbids hoisting and
    /// caching.
    pub is_volatile: bool,
}

impl Expr {
    /// Whether the expression uses only the indices in slots before `slot`.
    pub fn is_known_before(&self, slot: usize) -> bool {
        (u64::BITS - self.used_slots.leading_zeros()) as usize <= slot
    }

    /// Returns the components of a tuple, or a scalar as the only component.
    pub fn components(&self) -> &[Expr] {
        match self.kind {
            ExprKind::Tuple => &self.operands,
            _ => std::slice::from_ref(self),
        }
    }
}

/// The operation of an expression node.
pub enum ExprKind {
    Constant(Atom),
    Index(usize),
    /// The operands of `Parameter`, `Set`, `Variable` and `Suffix` are the subscripts.
    Parameter(Reference),
    Set(Reference),
    Variable(Reference),
    Suffix(Reference, Suffix),
    Negate,
    /// Any number of operands, so that a long sum is not a deep tree.
    Add,
    Arithmetic(Arithmetic),
    Concatenate,
    Call(Function),
    Iterated(Iterated, Box<Domain>),
    /// The condition and one or two branches.
    If,
    Compare(Relation),
    In,
    Within,
    Not,
    And,
    Or,
    Tuple,
    Literal,
    Range,
    Combine(SetOperator),
    /// An indexing expression used as a set.
    Indexing(Box<Domain>),
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub object: ObjectId,
    /// Whether the subscripts are known to lie in the object's domain, and so need no check.
    pub is_in_domain: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Suffix {
    Lower,
    Upper,
    Status,
    Value,
    Dual,
}

impl Suffix {
    pub const ALL: [Self; 5] = [Self::Lower, Self::Upper, Self::Status, Self::Value, Self::Dual];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lb",
            Self::Upper => "ub",
            Self::Status => "status",
            Self::Value => "val",
            Self::Dual => "dual",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arithmetic {
    Less,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Power,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Iterated {
    Sum,
    Product,
    Min,
    Max,
    ForAll,
    Exists,
    SetOf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetOperator {
    Union,
    Difference,
    SymmetricDifference,
    Intersection,
    Cross,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Abs,
    Atan,
    Card,
    Ceil,
    Cos,
    Exp,
    Floor,
    Gmtime,
    Length,
    Log,
    Log10,
    Max,
    Min,
    Round,
    Sin,
    Sqrt,
    Str2time,
    Substr,
    Tan,
    Time2str,
    Trunc,
    Irand224,
    Uniform,
    Normal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    AtLeast,
    Greater,
    Unequal,
}

impl Relation {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        [Self::Less, Self::AtMost, Self::Equal, Self::AtLeast, Self::Greater, Self::Unequal]
            .into_iter()
            .find(|relation| relation.symbol() == symbol)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
            Self::Unequal => "<>",
        }
    }

    pub fn is_satisfied_by(self, ordering: Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::Equal => ordering.is_eq(),
            Self::AtLeast => ordering.is_ge(),
            Self::Greater => ordering.is_gt(),
            Self::Unequal => ordering.is_ne(),
        }
    }
}
