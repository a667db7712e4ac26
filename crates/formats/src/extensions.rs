//! Gurobi's extensions of LP and MPS that a [`Problem`] cannot represent: multiple objectives and
//! general constraints.

use orbitope_model::{Col, Problem, Term};

/// The parts of a model file besides its [`Problem`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extensions {
    /// The objectives of a multi-objective model. The first is also the problem's objective.
    pub objectives: Vec<Objective>,
    /// The general constraints, except indicators, which are rows of the problem.
    pub general_constraints: Vec<GeneralConstraint>,
}

/// One objective of a multi-objective model.
#[derive(Clone, Debug, PartialEq)]
pub struct Objective {
    /// The name, or empty.
    pub name: String,
    /// The nonzero coefficients, sorted by column.
    pub terms: Vec<Term>,
    /// The constant term.
    pub constant: f64,
    /// Objectives of higher priority are optimised first.
    pub priority: i32,
    /// The factor in the weighted sum of the objectives of equal priority.
    pub weight: f64,
    /// The degradation allowed for the sake of lower priorities.
    pub absolute_tolerance: f64,
    /// The degradation allowed, as a fraction of the optimum.
    pub relative_tolerance: f64,
}

/// The constraint `result = function(operands)`.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneralConstraint {
    /// The name, or empty.
    pub name: String,
    /// The variable that equals the function's value.
    pub result: Col,
    /// The function, with its numeric parameters.
    pub function: Function,
    /// The variables that the function is applied to.
    pub operands: Vec<Col>,
}

/// The function of a [`GeneralConstraint`].
#[derive(Clone, Debug, PartialEq)]
pub enum Function {
    /// The maximum of the operands and an optional constant.
    Max(Option<f64>),
    /// The minimum of the operands and an optional constant.
    Min(Option<f64>),
    /// The absolute value of the one operand.
    Abs,
    /// The conjunction of binary operands.
    And,
    /// The disjunction of binary operands.
    Or,
    /// The piecewise-linear function of the one operand through these `(x, y)` breakpoints.
    Piecewise(Vec<(f64, f64)>),
}

impl Extensions {
    /// Whether the problem alone is the complete model.
    pub fn is_empty(&self) -> bool {
        self.objectives.is_empty() && self.general_constraints.is_empty()
    }

    pub(crate) fn uses_variable(&self, col: Col) -> bool {
        let mut terms = self.objectives.iter().flat_map(|objective| &objective.terms);
        let mut constraints = self.general_constraints.iter();
        terms.any(|term| term.col == col)
            || constraints.any(|it| it.result == col || it.operands.contains(&col))
    }

    /// The names of the objectives and general constraints, which share the rows' namespace.
    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &str> {
        let objectives = self.objectives.iter().map(|objective| objective.name.as_str());
        objectives.chain(self.general_constraints.iter().map(|it| it.name.as_str()))
    }

    /// Makes the first objective, if there is one, the objective of `problem`.
    pub(crate) fn copy_first_objective(&self, problem: &mut Problem) {
        let Some(first) = self.objectives.first() else { return };
        problem.variables().indices().for_each(|col| problem.variable_mut(col).cost = 0.0);
        first.terms.iter().for_each(|term| problem.variable_mut(term.col).cost = term.coefficient);
        problem.objective_constant = first.constant;
        problem.objective_name.clone_from(&first.name);
    }
}

impl Objective {
    /// The attributes as LP files name them, in the order of an MPS record.
    pub(crate) const ATTRIBUTES: [&str; 4] = ["Priority", "Weight", "AbsTol", "RelTol"];

    /// An objective with no terms and the default attributes.
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            terms: Vec::new(),
            constant: 0.0,
            priority: 0,
            weight: 1.0,
            absolute_tolerance: 0.0,
            relative_tolerance: 0.0,
        }
    }

    /// The values of [`ATTRIBUTES`](Self::ATTRIBUTES).
    pub(crate) fn get_attributes(&self) -> [f64; 4] {
        [self.priority.into(), self.weight, self.absolute_tolerance, self.relative_tolerance]
    }

    /// Sets the attribute at `index` in [`ATTRIBUTES`](Self::ATTRIBUTES), or returns the reason
    /// why `value` is invalid.
    pub(crate) fn set_attribute(&mut self, index: usize, value: f64) -> Result<(), &'static str> {
        match index {
            0 if f64::from(value as i32) == value => self.priority = value as i32,
            0 => return Err("an objective's priority must be a 32-bit integer"),
            1 if value.is_finite() => self.weight = value,
            1 => return Err("an objective's weight must be finite"),
            2 if value >= 0.0 => self.absolute_tolerance = value,
            3 if value >= 0.0 => self.relative_tolerance = value,
            _ => return Err("an objective's tolerance must be at least 0"),
        }
        Ok(())
    }
}

impl GeneralConstraint {
    /// Returns the reason why the operands or breakpoints do not suit the function.
    pub(crate) fn validate(&self) -> Result<(), &'static str> {
        match &self.function {
            Function::Max(None) | Function::Min(None) if self.operands.is_empty() => {
                Err("MAX and MIN need at least one operand")
            }
            Function::Abs | Function::Piecewise(_) if self.operands.len() != 1 => {
                Err("ABS and PWL need exactly one operand")
            }
            Function::Piecewise(points) if points.is_empty() => Err("PWL needs breakpoints"),
            Function::Piecewise(points) if !points.is_sorted_by_key(|&(x, _)| x) => {
                Err("the x values of PWL breakpoints must not decrease")
            }
            _ => Ok(()),
        }
    }
}

impl Function {
    /// Parses a keyword of either format, in any case.
    pub(crate) fn from_keyword(word: &str) -> Option<Self> {
        let piecewise = Self::Piecewise(Vec::new());
        let functions =
            [Self::Max(None), Self::Min(None), Self::Abs, Self::And, Self::Or, piecewise];
        functions.into_iter().find(|function| function.get_keyword().eq_ignore_ascii_case(word))
    }

    pub(crate) fn get_keyword(&self) -> &'static str {
        match self {
            Self::Max(_) => "MAX",
            Self::Min(_) => "MIN",
            Self::Abs => "ABS",
            Self::And => "AND",
            Self::Or => "OR",
            Self::Piecewise(_) => "PWL",
        }
    }

    pub(crate) fn get_constant(&self) -> Option<f64> {
        match *self {
            Self::Max(constant) | Self::Min(constant) => constant,
            _ => None,
        }
    }

    /// Adds a constant operand, or returns the reason why the function cannot have it.
    pub(crate) fn add_constant(&mut self, value: f64) -> Result<(), &'static str> {
        match (self, crate::number::normalize_bound(value)) {
            // Gurobi's way to say that there is no constant.
            (Self::Max(_), f64::NEG_INFINITY) | (Self::Min(_), f64::INFINITY) => {}
            (_, f64::NEG_INFINITY | f64::INFINITY) => return Err("this constant must be finite"),
            (Self::Max(constant), _) => *constant = Some(constant.unwrap_or(value).max(value)),
            (Self::Min(constant), _) => *constant = Some(constant.unwrap_or(value).min(value)),
            _ => return Err("only MAX and MIN accept a constant operand"),
        }
        Ok(())
    }
}

/// The message for a general constraint whose function is `keyword`, such as `EXP` or `NORM`.
pub(crate) fn describe_unsupported_function(keyword: &str) -> String {
    format!(
        "the general constraint function `{keyword}` is not supported; \
         expected MAX, MIN, ABS, AND, OR or PWL"
    )
}
