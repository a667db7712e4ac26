//! The violations that a solution can have.

use std::fmt;

use orbitope_model::Bounds;

/// A constraint that a solution violates.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// The row, variable or set, as a message names it.
    pub subject: String,
    /// The kind and size of the violation.
    pub kind: ViolationKind,
}

/// The kind and size of a violation.
#[derive(Clone, Debug, PartialEq)]
pub enum ViolationKind {
    /// The solution does not have one value for each variable.
    WrongLength {
        /// The number of variables.
        expected: usize,
        /// The number of values.
        found: usize,
    },
    /// A value, coefficient or bound is NaN, or a value is infinite.
    NotFinite,
    /// An integer variable has a fractional value.
    Fractional {
        /// The value of the variable.
        value: f64,
    },
    /// A variable or row violates its lower bound.
    Below {
        /// The lower bound.
        bound: f64,
        /// The distance from the bound.
        distance: f64,
    },
    /// A variable or row violates its upper bound.
    Above {
        /// The upper bound.
        bound: f64,
        /// The distance from the bound.
        distance: f64,
    },
    /// The names and values of two members of a set that may not both be nonzero.
    BothNonzero(Box<[(String, f64); 2]>),
}

impl Violation {
    pub(crate) fn new(
        kind: &str,
        name: &str,
        position: usize,
        violation_kind: ViolationKind,
    ) -> Self {
        let subject = match name {
            "" => format!("{kind} number {}", position + 1),
            _ => format!("{kind} `{name}`"),
        };
        Self { subject, kind: violation_kind }
    }
}

impl ViolationKind {
    /// Returns the violation of `bounds`, if `below` or `above` exceeds `max_violation`. They are
    /// the distances below the lower bound and above the upper bound.
    pub(crate) fn from_distances(
        bounds: Bounds,
        below: f64,
        above: f64,
        max_violation: f64,
    ) -> Option<Self> {
        if below > max_violation {
            Some(Self::Below { bound: bounds.lower, distance: below })
        } else if above > max_violation {
            Some(Self::Above { bound: bounds.upper, distance: above })
        } else {
            (below.is_nan() || above.is_nan()).then_some(Self::NotFinite)
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} ", self.subject)?;
        match &self.kind {
            ViolationKind::WrongLength { expected, found } => {
                write!(out, "has {found} values for {expected} variables")
            }
            ViolationKind::NotFinite => write!(out, "is not a finite number"),
            ViolationKind::Fractional { value } => {
                write!(out, "is {value}, which is not an integer")
            }
            ViolationKind::Below { bound, distance } => {
                write!(out, "is below its lower bound {bound} by {distance}")
            }
            ViolationKind::Above { bound, distance } => {
                write!(out, "is above its upper bound {bound} by {distance}")
            }
            ViolationKind::BothNonzero(members) => {
                let [(first, first_value), (last, last_value)] = &**members;
                write!(out, "has both `{first}` = {first_value} and `{last}` = {last_value}")
            }
        }
    }
}
