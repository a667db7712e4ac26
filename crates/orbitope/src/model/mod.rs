//! The editable model. It holds a [`Problem`], and beside it whatever must be reformulated
//! before an engine sees it: general constraints, products and ranked objectives.

mod edit;
mod expr;
mod extensions;
mod general_constraint;
mod iis;
mod lowering;
mod multi_objective;
mod numbering;
mod piecewise_cost;
mod resume;
mod solve;
mod solved;
mod start;
mod verify;
mod warm_start;

use std::collections::BTreeMap;

use orbitope_base::{IndexVec, index_type};
use orbitope_model::{Bounds, Col, Constraint, Problem, Row, Sense, Term, Variable};

pub use self::expr::{Comparison, Expr};
pub use self::general_constraint::General;
use self::general_constraint::Products;
pub use self::iis::{Iis, IisMember};
pub use self::multi_objective::Rank;
use self::numbering::Numbering;
pub use self::solved::Solved;
pub use self::start::load_start;
use self::warm_start::WarmStartCell;
use crate::SolveError;

index_type! {
    /// A variable of a [`Model`]. It stays valid while others are removed.
    pub struct Var;
}

index_type! {
    /// A linear constraint of a [`Model`]. It stays valid while others are removed.
    pub struct Constr;
}

index_type! {
    /// A [`General`] constraint of a [`Model`].
    pub struct GenConstr;
}

/// A model that can be edited and solved again, with a warm start from the last solve.
///
/// Handles belong to the model that made them, and to its clones. A method that is given a handle
/// which has been removed panics.
///
/// ```
/// use orbitope::{Bounds, Model, Parameters, Sense, Variable};
///
/// let mut model = Model::default();
/// let amount = Variable::continuous(Bounds::at_least(0.0), 0.0);
/// let [tables, chairs] = ["tables", "chairs"].map(|name| model.add_var(name, amount));
/// let wood = model.add_constr("wood", (4.0 * tables + chairs).at_most(40.0));
/// model.add_constr("labour", (tables + chairs).at_most(16.0));
/// model.set_objective(9.0 * tables + 3.0 * chairs);
/// model.set_sense(Sense::Maximize);
///
/// let solved = model.solve(&Parameters::default())?;
/// assert_eq!((solved.objective(), solved.dual(wood)), (Some(96.0), Some(2.0)));
///
/// model.set_constr_bounds(wood, Bounds::at_most(43.0));
/// let solved = model.solve(&Parameters::default())?;
/// assert_eq!((solved.value(tables), solved.answer.iterations), (Some(9.0), 0));
/// # Ok::<(), orbitope::ModelError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// It has no sets or indicators: those are among the `general_constraints`.
    problem: Problem,
    vars: Numbering<Var, Col>,
    constrs: Numbering<Constr, Row>,
    general_constraints: IndexVec<GenConstr, Option<(String, General)>>,
    products: Products,
    /// The `general_constraints` that define piecewise-linear costs, each with its auxiliary
    /// variable.
    piecewise_costs: BTreeMap<GenConstr, Var>,
    /// The objectives, if they are ranked. The first one's expression is in `problem`, not here.
    objectives: Vec<(Expr, Rank)>,
    /// The names of the `objectives` objectives, by index.
    objective_names: BTreeMap<usize, String>,
    starts: BTreeMap<Var, f64>,
    priorities: BTreeMap<Var, i32>,
    warm_start: WarmStartCell,
}

/// Why a [`Model`] cannot be solved or analysed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The model is invalid: it holds a NaN, for example.
    #[error("{0}")]
    Invalid(String),
    /// The named variable is a factor of a product, and is not binary.
    #[error(
        "`{0}` is not binary, so a product with it is quadratic; Orbitope solves linear models, and linearises only products of binary variables"
    )]
    Nonlinear(String),
    /// An IIS was requested, but the model has a solution.
    #[error("the model is feasible, so it has no infeasible subset")]
    Feasible,
    /// An IIS was requested, but a limit was reached before infeasibility was proven.
    #[error("stopped before the model was proven infeasible")]
    InfeasibilityNotProven,
    /// The solve failed.
    #[error(transparent)]
    Solve(#[from] SolveError),
}

impl From<Problem> for Model {
    fn from(problem: Problem) -> Self {
        let vars = Numbering::with_count(problem.variables().len());
        let constrs = Numbering::with_count(problem.row_bounds().len());
        let mut model = Self { problem, vars, constrs, ..Self::default() };
        model.adopt_sets_and_indicators();
        model
    }
}

impl Model {
    /// The variables, linear constraints and objective, without the general constraints.
    pub fn linear_part(&self) -> &Problem {
        &self.problem
    }

    /// The variables, in the order in which they were added.
    pub fn vars(&self) -> &IndexVec<Col, Var> {
        self.vars.handles()
    }

    /// The linear constraints, in the order in which they were added.
    pub fn constrs(&self) -> &IndexVec<Row, Constr> {
        self.constrs.handles()
    }

    /// A variable's column, unless it has been removed.
    pub fn col(&self, var: Var) -> Option<Col> {
        self.vars.get_index(var)
    }

    /// A constraint's row, unless it has been removed.
    pub fn row(&self, constr: Constr) -> Option<Row> {
        self.constrs.get_index(constr)
    }

    /// A variable's bounds, cost and kind.
    pub fn variable(&self, var: Var) -> Variable {
        self.problem.variables()[self.require_col(var)]
    }

    /// A variable's name.
    pub fn var_name(&self, var: Var) -> &str {
        self.problem.variable_name(self.require_col(var))
    }

    /// A constraint's name.
    pub fn constr_name(&self, constr: Constr) -> &str {
        self.problem.row_name(self.require_row(constr))
    }

    /// A constraint's bounds.
    pub fn constr_bounds(&self, constr: Constr) -> Bounds {
        self.problem.row_bounds()[self.require_row(constr)]
    }

    /// A constraint's variables, each once, with their coefficients.
    pub fn terms(&self, constr: Constr) -> impl Iterator<Item = (Var, f64)> {
        let terms = self.problem.row_terms(self.require_row(constr));
        terms.iter().map(|term| (self.vars()[term.col], term.coefficient))
    }

    /// The direction of optimisation.
    pub fn sense(&self) -> Sense {
        self.problem.sense
    }

    /// The objective; the first, if there are several.
    pub fn objective(&self) -> Expr {
        let costs = self.problem.variables().iter().map(|variable| variable.cost);
        let terms = self.vars().iter().copied().zip(costs).filter(|(_, cost)| *cost != 0.0);
        Expr { terms: terms.collect(), constant: self.problem.objective_constant }
    }

    /// A comparison in terms of columns, as a [`Callback`](crate::Callback) returns it.
    pub fn to_column_constraint(&self, comparison: &Comparison) -> Constraint {
        let terms = comparison.terms.iter().map(|&(var, factor)| (self.require_col(var), factor));
        Constraint { terms: merge_terms(terms), bounds: comparison.bounds }
    }

    /// The terms in columns. Variables that have been removed count as zero.
    fn map_terms_to_columns(&self, terms: &[(Var, f64)]) -> impl Iterator<Item = (Col, f64)> {
        terms.iter().filter_map(|&(var, coefficient)| Some((self.col(var)?, coefficient)))
    }

    fn require_col(&self, var: Var) -> Col {
        self.col(var).expect("the variable is not in this model")
    }

    fn require_row(&self, constr: Constr) -> Row {
        self.row(constr).expect("the constraint is not in this model")
    }
}

/// The terms in order of column, with those of one column summed.
fn merge_terms(terms: impl Iterator<Item = (Col, f64)>) -> Vec<Term> {
    let mut terms: Vec<_> = terms.map(|(col, coefficient)| Term { col, coefficient }).collect();
    terms.sort_by_key(|term| term.col);
    terms.dedup_by(|duplicate, first| {
        let is_duplicate = duplicate.col == first.col;
        if is_duplicate {
            first.coefficient += duplicate.coefficient;
        }
        is_duplicate
    });
    terms.retain(|term| term.coefficient != 0.0);
    terms
}
