//! Signed variables, and statements about their bounds.

use std::ops::Not;

use orbitope_base::{Idx, index_type};
use orbitope_model::{Col, Term};

index_type! {
    /// A variable or its negation. A view of a variable with two values is *true* at its upper
    /// bound.
    pub struct View;
}

impl View {
    /// The variable itself.
    #[inline]
    pub fn from_col(col: Col) -> Self {
        Self::new(2 * col.index())
    }

    /// The view that `term` is a positive multiple of.
    #[inline]
    pub fn from_term(term: Term) -> Self {
        Self::new(2 * term.col.index() + usize::from(term.coefficient < 0.0))
    }

    /// The variable viewed.
    #[inline]
    pub fn col(self) -> Col {
        Col::new(self.index() / 2)
    }

    /// Whether this is the negation.
    #[inline]
    pub fn is_negated(self) -> bool {
        self.index() % 2 == 1
    }

    /// What the variable is multiplied by: 1 or −1.
    #[inline]
    pub fn sign(self) -> f64 {
        if self.is_negated() { -1.0 } else { 1.0 }
    }

    /// The view's value at a point.
    #[inline]
    pub fn value(self, point: &[f64]) -> f64 {
        self.sign() * point[self.col().index()]
    }

    /// `weight` times the view.
    pub fn to_term(self, weight: f64) -> Term {
        Term { col: self.col(), coefficient: self.sign() * weight }
    }
}

impl Not for View {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(self.index() ^ 1)
    }
}

/// The statement `view ≥ value`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Literal {
    /// The bounded view.
    pub view: View,
    /// The lower bound on `view`.
    pub value: f64,
}

impl Literal {
    /// `col ≥ value`.
    pub fn at_least(col: Col, value: f64) -> Self {
        Self { view: View::from_col(col), value }
    }

    /// `col ≤ value`.
    pub fn at_most(col: Col, value: f64) -> Self {
        Self { view: !View::from_col(col), value: -value }
    }

    /// The opposite statement about an integer variable.
    pub fn negated(self) -> Self {
        Self { view: !self.view, value: 1.0 - self.value }
    }

    /// How far `point` is from making the statement true. It is negative if the literal has slack.
    pub fn violation(self, point: &[f64]) -> f64 {
        self.value - self.view.value(point)
    }
}

/// A literal with a 32-bit integer value, in half the space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PackedLiteral {
    pub view: View,
    pub value: i32,
}

impl PackedLiteral {
    pub fn can_represent(literal: Literal) -> bool {
        f64::from(literal.value as i32) == literal.value
    }

    #[inline]
    pub fn new(literal: Literal) -> Self {
        debug_assert!(Self::can_represent(literal));
        Self { view: literal.view, value: literal.value as i32 }
    }

    #[inline]
    pub fn literal(self) -> Literal {
        Literal { view: self.view, value: f64::from(self.value) }
    }
}
