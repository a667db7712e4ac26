//! Basic solutions of linear programs.

use orbitope_base::IndexVec;

use crate::{Col, Row};

/// The status of a variable, or of a row's activity, in a basic solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BasisStatus {
    /// Its value follows from the others. It may lie between its bounds.
    #[default]
    Basic,
    /// It is held at its lower bound.
    AtLower,
    /// It is held at its upper bound.
    AtUpper,
    /// It has no bounds, and is held at zero.
    Free,
}

impl BasisStatus {
    /// The status of the negated variable.
    pub fn negated(self) -> Self {
        match self {
            Self::AtLower => Self::AtUpper,
            Self::AtUpper => Self::AtLower,
            other => other,
        }
    }
}

/// The status of every variable and row. As many are basic as there are rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Basis {
    /// The variables' statuses.
    pub cols: IndexVec<Col, BasisStatus>,
    /// The rows' statuses.
    pub rows: IndexVec<Row, BasisStatus>,
}

/// A basic solution with its duals. Duals and reduced costs are rates of change of the objective
/// as the problem states it: `reduced_costs = costs − Aᵀ·duals`, whether it is minimised or not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BasicSolution {
    /// The variables' values.
    pub values: IndexVec<Col, f64>,
    /// The change in the objective for a unit increase in each row's active bound.
    pub duals: IndexVec<Row, f64>,
    /// The change in the objective for a unit increase in each variable's active bound.
    pub reduced_costs: IndexVec<Col, f64>,
    /// Which bounds are active.
    pub basis: Basis,
}
