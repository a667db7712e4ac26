//! A mixed-integer linear program, exactly as the user stated it.

use std::sync::Arc;

use orbitope_base::{DynamicCsrStorage, Idx, IndexVec, index_type};

mod edit;
mod features;
mod validation;

use crate::Tolerances;
use crate::names::Names;
pub use features::{Feature, ProblemFeatures};

index_type! {
    /// A variable of a [`Problem`].
    pub struct Col;
}

index_type! {
    /// A constraint of a [`Problem`].
    pub struct Row;
}

/// The direction of optimisation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sense {
    /// Smaller objective values are better.
    #[default]
    Minimize,
    /// Larger objective values are better.
    Maximize,
}

impl Sense {
    /// The factor that turns the objective into one to minimise.
    pub fn sign(self) -> f64 {
        match self {
            Self::Minimize => 1.0,
            Self::Maximize => -1.0,
        }
    }
}

/// A closed interval. A missing bound is infinite; `lower > upper` makes the problem infeasible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The minimum value.
    pub lower: f64,
    /// The maximum value.
    pub upper: f64,
}

impl Bounds {
    /// No restriction.
    pub const FREE: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// From `lower` to `upper`.
    pub const fn new(lower: f64, upper: f64) -> Self {
        Self { lower, upper }
    }

    /// `lower` or more.
    pub const fn at_least(lower: f64) -> Self {
        Self::new(lower, f64::INFINITY)
    }

    /// `upper` or less.
    pub const fn at_most(upper: f64) -> Self {
        Self::new(f64::NEG_INFINITY, upper)
    }

    /// `value` and nothing else.
    pub const fn exactly(value: f64) -> Self {
        Self::new(value, value)
    }

    /// The bounds of the negated quantity.
    pub fn negated(self) -> Self {
        Self::new(-self.upper, -self.lower)
    }

    /// Returns the number within the bounds that is nearest to `value`.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        let raised = if value < self.lower { self.lower } else { value };
        if raised > self.upper { self.upper } else { raised }
    }

    /// Returns the bounds with each end that is more than `max_distance` from `origin` made
    /// infinite.
    #[inline]
    pub fn relax_far_ends(self, origin: f64, max_distance: f64) -> Self {
        Self::new(
            if origin - self.lower > max_distance { f64::NEG_INFINITY } else { self.lower },
            if self.upper - origin > max_distance { f64::INFINITY } else { self.upper },
        )
    }

    /// Whether no number lies within the bounds.
    pub fn is_empty(self) -> bool {
        self.lower > self.upper || self.lower == f64::INFINITY || self.upper == f64::NEG_INFINITY
    }
}

/// Which values within its bounds a variable may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    /// Any.
    Continuous,
    /// Integers. A binary variable is an integer from 0 to 1.
    Integer,
    /// Any, and also zero.
    SemiContinuous,
    /// Integers, and also zero.
    SemiInteger,
}

impl VariableKind {
    /// Whether only integers are allowed.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer | Self::SemiInteger)
    }

    /// Whether zero is allowed even outside the bounds.
    pub fn is_semi(self) -> bool {
        matches!(self, Self::SemiContinuous | Self::SemiInteger)
    }
}

/// A variable's domain and objective coefficient.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable {
    /// The range of values.
    pub bounds: Bounds,
    /// The objective coefficient.
    pub cost: f64,
    /// Which values of the range are allowed.
    pub kind: VariableKind,
}

impl Variable {
    /// A variable that takes any value within `bounds`.
    pub const fn continuous(bounds: Bounds, cost: f64) -> Self {
        Self { bounds, cost, kind: VariableKind::Continuous }
    }

    /// A variable that takes the integers within `bounds`.
    pub const fn integer(bounds: Bounds, cost: f64) -> Self {
        Self { bounds, cost, kind: VariableKind::Integer }
    }

    /// A variable that is 0 or 1.
    pub const fn binary(cost: f64) -> Self {
        Self::integer(Bounds::new(0.0, 1.0), cost)
    }
}

/// One nonzero of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Term {
    /// The variable.
    pub col: Col,
    /// What it is multiplied by.
    pub coefficient: f64,
}

/// Returns the sum of `terms` at `point`.
#[inline]
pub fn compute_activity(terms: &[Term], point: &[f64]) -> f64 {
    terms.iter().map(|term| term.coefficient * point[term.col.index()]).sum()
}

/// How many members of a special ordered set may be nonzero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SosKind {
    /// At most one.
    One,
    /// At most two, and they are neighbours.
    Two,
}

/// A special ordered set.
#[derive(Clone, Debug, PartialEq)]
pub struct Sos {
    /// The set's name.
    pub name: String,
    /// How many members may be nonzero.
    pub kind: SosKind,
    /// The members with their weights, by increasing weight.
    pub members: Vec<(Col, f64)>,
}

/// Makes a row conditional: it must hold only when a binary variable has a given value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indicator {
    /// The conditional row.
    pub row: Row,
    /// The binary variable.
    pub trigger: Col,
    /// Whether the row applies when the trigger is 1, rather than 0.
    pub when_one: bool,
}

/// Optimise `objective_constant + Σ cost·x` with every variable and row within its bounds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problem {
    /// The problem's name, or empty.
    pub name: String,
    /// The objective's name, or empty.
    pub objective_name: String,
    /// The direction of optimisation.
    pub sense: Sense,
    /// The constant term of the objective.
    pub objective_constant: f64,
    /// The special ordered sets.
    pub sos: Vec<Sos>,
    /// The rows that hold only conditionally.
    pub indicators: Vec<Indicator>,
    /// The tolerances for solutions. A problem that is derived from this one must copy them.
    pub tolerances: Tolerances,
    variables: IndexVec<Col, Variable>,
    variable_names: Names,
    row_bounds: IndexVec<Row, Bounds>,
    /// Copies share their rows until one edits them, since most copies differ only in bounds.
    row_terms: Arc<DynamicCsrStorage<Term>>,
    row_names: Names,
}

impl Problem {
    /// Appends a variable.
    pub fn add_variable(&mut self, name: &str, variable: Variable) -> Col {
        self.variable_names.set(self.variables.len(), name);
        self.variables.push(variable)
    }

    /// Appends a row. No variable may appear twice in `terms`; zero coefficients are dropped.
    pub fn add_row(
        &mut self,
        name: &str,
        bounds: Bounds,
        terms: impl IntoIterator<Item = Term>,
    ) -> Row {
        self.row_names.set(self.row_bounds.len(), name);
        let nonzeros = terms.into_iter().filter(|term| term.coefficient != 0.0);
        Arc::make_mut(&mut self.row_terms).push_list(nonzeros);
        self.row_bounds.push(bounds)
    }

    /// All variables.
    pub fn variables(&self) -> &IndexVec<Col, Variable> {
        &self.variables
    }

    /// One variable, to change.
    pub fn variable_mut(&mut self, col: Col) -> &mut Variable {
        &mut self.variables[col]
    }

    /// A variable's name.
    pub fn variable_name(&self, col: Col) -> &str {
        self.variable_names.get(col.index())
    }

    /// The bounds of all rows.
    pub fn row_bounds(&self) -> &IndexVec<Row, Bounds> {
        &self.row_bounds
    }

    /// A row's nonzeros.
    pub fn row_terms(&self, row: Row) -> &[Term] {
        &self.row_terms[row.index()]
    }

    /// A row's name.
    pub fn row_name(&self, row: Row) -> &str {
        self.row_names.get(row.index())
    }

    /// Whether this is a linear program: every variable is continuous and every row always holds.
    pub fn is_continuous(&self) -> bool {
        self.detect_features().check_supported(&[]).is_ok()
    }

    /// Returns the smallest absolute value of a nonzero cost, if there is one.
    pub fn find_min_cost(&self) -> Option<f64> {
        let costs = self.variables.iter().map(|variable| variable.cost.abs());
        costs.filter(|&cost| cost > 0.0).reduce(f64::min)
    }

    /// The number of nonzeros in all rows, counted row by row.
    pub fn nonzero_count(&self) -> usize {
        self.row_terms.iter().map(<[Term]>::len).sum()
    }
}
