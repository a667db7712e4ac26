//! Linear expressions, and the comparisons that make constraints of them.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use orbitope_model::Bounds;

use super::Var;

/// A constant plus a weighted sum of variables. A variable may appear more than once.
///
/// ```
/// use orbitope::{Bounds, Expr, Model, Variable};
///
/// let mut model = Model::default();
/// let [x, y] = ["x", "y"].map(|name| model.add_var(name, Variable::binary(0.0)));
/// let total: Expr = [x, y].into_iter().sum();
/// let comparison = (2.0 * total + 1.0).at_most(y + 4.0);
/// assert_eq!(comparison.terms, [(x, 2.0), (y, 2.0), (y, -1.0)]);
/// assert_eq!(comparison.bounds, Bounds::at_most(3.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expr {
    /// The variables with their coefficients.
    pub terms: Vec<(Var, f64)>,
    /// The constant term.
    pub constant: f64,
}

/// The requirement that a weighted sum of variables lies within bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The variables with their coefficients. Those of a repeated variable add up.
    pub terms: Vec<(Var, f64)>,
    /// The range of the sum.
    pub bounds: Bounds,
}

impl Expr {
    /// `lower ≤ self ≤ upper`.
    pub fn within(self, Bounds { lower, upper }: Bounds) -> Comparison {
        let moved = |bound: f64| if bound.is_infinite() { bound } else { bound - self.constant };
        let bounds = Bounds::new(moved(lower), moved(upper));
        Comparison { terms: self.terms, bounds }
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self { terms: vec![(var, 1.0)], constant: 0.0 }
    }
}

impl From<f64> for Expr {
    fn from(constant: f64) -> Self {
        Self { terms: Vec::new(), constant }
    }
}

impl<T: Into<Expr>> AddAssign<T> for Expr {
    fn add_assign(&mut self, other: T) {
        let other = other.into();
        self.terms.extend(other.terms);
        self.constant += other.constant;
    }
}

impl<T: Into<Expr>> SubAssign<T> for Expr {
    fn sub_assign(&mut self, other: T) {
        *self += -other.into();
    }
}

impl<T: Into<Expr>> Sum<T> for Expr {
    fn sum<I: Iterator<Item = T>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// Gives variables and expressions the same operators and comparisons.
macro_rules! linear {
    ($($operand:ty),*) => {$(
        impl $operand {
            /// `self ≤ other`.
            pub fn at_most(self, other: impl Into<Expr>) -> Comparison {
                (self - other).within(Bounds::at_most(0.0))
            }

            /// `self ≥ other`.
            pub fn at_least(self, other: impl Into<Expr>) -> Comparison {
                (self - other).within(Bounds::at_least(0.0))
            }

            /// `self = other`.
            pub fn equals(self, other: impl Into<Expr>) -> Comparison {
                (self - other).within(Bounds::exactly(0.0))
            }
        }

        impl<T: Into<Expr>> Add<T> for $operand {
            type Output = Expr;

            fn add(self, other: T) -> Expr {
                let mut sum = Expr::from(self);
                sum += other;
                sum
            }
        }

        impl<T: Into<Expr>> Sub<T> for $operand {
            type Output = Expr;

            fn sub(self, other: T) -> Expr {
                let mut difference = Expr::from(self);
                difference -= other;
                difference
            }
        }

        impl Mul<f64> for $operand {
            type Output = Expr;

            fn mul(self, factor: f64) -> Expr {
                let mut product = Expr::from(self);
                product.terms.iter_mut().for_each(|(_, coefficient)| *coefficient *= factor);
                product.constant *= factor;
                product
            }
        }

        impl Mul<$operand> for f64 {
            type Output = Expr;

            fn mul(self, operand: $operand) -> Expr {
                operand * self
            }
        }

        impl Neg for $operand {
            type Output = Expr;

            fn neg(self) -> Expr {
                self * -1.0
            }
        }
    )*};
}

linear!(Var, Expr);
