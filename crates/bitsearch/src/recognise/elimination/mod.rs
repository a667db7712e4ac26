//! Eliminates the variables that only restate others, and would hide the packing.
//!
//! General presolve is not used for this: it takes longer than many entire searches, and its other
//! reductions break symmetry.

mod resolution;
mod substitution;

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Col, Problem, Row, Term, Variable, compute_activity};

use self::resolution::{Clause, is_satisfied};
use self::substitution::LinearDefinition;
use super::round_declared_bounds;

/// A problem with more variables is too large for the 0/1 search, unless it has many components.
const MAX_COLUMN_COUNT: usize = 50_000;
/// A definition may rest on one that a later row gives, so the rows are scanned this many times.
const PASS_COUNT: usize = 3;
/// All eliminations together, failed ones included, may take this many steps for each nonzero. A step
/// reads or writes one term, or compares `ROWS_PER_STEP` row indices.
const MAX_STEPS_PER_NONZERO: usize = 16;
const ROWS_PER_STEP: usize = 32;

/// How the value of an eliminated variable follows from those that were left.
pub(super) enum Definition {
    Linear(LinearDefinition),
    /// `col` is 0, unless one of the clauses `positive` would be violated without it.
    Clauses {
        col: Col,
        positive: Vec<Clause>,
    },
}

/// A problem in which each eliminated variable is fixed at 0. Rows and columns keep their indices.
pub(super) struct ReducedProblem {
    pub problem: Problem,
    pub definitions: Vec<Definition>,
    /// An eliminated variable that may have other values too. Without one, every optimum is kept.
    pub undetermined_col: Option<Col>,
}

/// Sets the eliminated variables in `values`.
pub(super) fn restore_defined_values(definitions: &[Definition], values: &mut IndexVec<Col, f64>) {
    for definition in definitions.iter().rev() {
        match definition {
            Definition::Linear(LinearDefinition { col, constant, terms }) => {
                values[*col] = constant + compute_activity(terms, values);
            }
            Definition::Clauses { col, positive } => {
                values[*col] = f64::from(!positive.iter().all(|it| is_satisfied(it, values)));
            }
        }
    }
}

/// Returns the problem without its defined variables, if it has any.
pub(super) fn eliminate_defined_variables(problem: &Problem) -> Option<ReducedProblem> {
    if !is_worth_eliminating(problem) {
        return None;
    }
    let mut elimination = Elimination::new(problem);
    for row in (0..PASS_COUNT).flat_map(|_| problem.row_bounds().indices()) {
        if let Some(definition) = elimination.find_definition(row) {
            elimination.substitute_variable(row, definition);
        }
    }
    if elimination.variables.iter().any(|variable| variable.cost != 0.0) {
        problem.variables().indices().for_each(|col| _ = elimination.resolve_variable(col));
    }
    (!elimination.definitions.is_empty()).then(|| elimination.into_problem())
}

/// Whether `problem` may have defined variables, and is mostly integer variables in inequalities.
fn is_worth_eliminating(problem: &Problem) -> bool {
    let (variables, rows) = (problem.variables(), problem.row_bounds());
    let continuous_count =
        variables.iter().filter(|it| is_non_binary(it) && !it.kind.is_integer()).count();
    let equation_count = rows.iter().filter(|bounds| bounds.lower == bounds.upper).count();
    variables.len() <= MAX_COLUMN_COUNT
        && 2 * continuous_count <= variables.len()
        && 4 * equation_count <= 3 * rows.len()
        && (equation_count > 0 || variables.iter().any(|it| is_non_binary(it) || it.cost == 0.0))
}

struct Elimination<'a> {
    problem: &'a Problem,
    variables: IndexVec<Col, Variable>,
    rows: IndexVec<Row, (Bounds, Vec<Term>)>,
    rows_by_col: IndexVec<Col, Vec<Row>>,
    objective_constant: f64,
    definitions: Vec<Definition>,
    undetermined_col: Option<Col>,
    remaining_step_count: usize,
}

impl<'a> Elimination<'a> {
    fn new(problem: &'a Problem) -> Self {
        let bounds = round_declared_bounds(problem);
        let variables = problem.variables().iter().zip(bounds.iter());
        let variables: IndexVec<Col, _> =
            variables.map(|(variable, &bounds)| Variable { bounds, ..*variable }).collect();
        let mut rows_by_col = IndexVec::<Col, _>::from(vec![Vec::new(); variables.len()]);
        let rows = problem.row_bounds().enumerated().map(|(row, &bounds)| {
            let is_used = |term: &&Term| term.coefficient != 0.0 && bounds != Bounds::FREE;
            let terms = Vec::from_iter(problem.row_terms(row).iter().filter(is_used).copied());
            terms.iter().for_each(|term| rows_by_col[term.col].push(row));
            (bounds, terms)
        });
        Self {
            problem,
            variables,
            rows: rows.collect(),
            rows_by_col,
            objective_constant: problem.objective_constant,
            definitions: Vec::new(),
            undetermined_col: None,
            remaining_step_count: MAX_STEPS_PER_NONZERO * problem.nonzero_count(),
        }
    }

    /// Counts `step_count` steps. Returns `None` if that exceeds the limit, which ends the elimination.
    fn spend_steps(&mut self, step_count: usize) -> Option<()> {
        self.remaining_step_count = self.remaining_step_count.saturating_sub(step_count);
        (self.remaining_step_count > 0).then_some(())
    }

    /// Fixes `col` at 0, and returns its earlier state.
    fn remove_variable(&mut self, col: Col) -> Variable {
        std::mem::replace(&mut self.variables[col], Variable::integer(Bounds::exactly(0.0), 0.0))
    }

    /// Records that `row` no longer holds the variables of `terms`.
    fn unlink_terms(&mut self, row: Row, terms: &[Term]) {
        for term in terms {
            self.rows_by_col[term.col].retain(|&other| other != row);
            self.spend_steps(self.rows_by_col[term.col].len() / ROWS_PER_STEP);
        }
    }

    fn into_problem(self) -> ReducedProblem {
        let mut problem = Problem::default();
        (problem.sense, problem.tolerances) = (self.problem.sense, self.problem.tolerances);
        problem.objective_constant = self.objective_constant;
        for (col, &variable) in self.variables.enumerated() {
            problem.add_variable(self.problem.variable_name(col), variable);
        }
        for (row, (bounds, terms)) in self.rows.enumerated() {
            problem.add_row(self.problem.row_name(row), *bounds, terms.iter().copied());
        }
        ReducedProblem {
            problem,
            definitions: self.definitions,
            undetermined_col: self.undetermined_col,
        }
    }
}

/// Whether `variable` has more than two values.
fn is_non_binary(variable: &Variable) -> bool {
    variable.bounds.upper - variable.bounds.lower > f64::from(variable.kind.is_integer())
}
