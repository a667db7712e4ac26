//! A presolved problem, with the derived data that searches read and do not change.

use orbitope_base::{CsrStorage, Idx, IndexVec};
use orbitope_model::{Bounds, Col, Constraint, Problem, Row};
use orbitope_presolve::{IndicatorBound, LinearizedProblem, PostsolveStack};
use orbitope_propagate::{Implications, Literal, View, count_locks};

use crate::SharedClause;

/// A minimisation in continuous and integer variables, and the way back to the original problem.
pub struct PresolvedProblem {
    /// The variables, rows and objective.
    pub problem: Problem,
    /// The conditional bounds that have no big M.
    pub indicator_bounds: Vec<IndicatorBound>,
    /// The way back to the original variables.
    pub postsolve_stack: PostsolveStack,
    /// The results of probing.
    pub implications: Implications,
    /// The integer variables.
    pub integers: Vec<Col>,
    /// The number of nonzeros in all rows.
    pub nonzero_count: usize,
    /// For each view, the number of rows that may become violated when it increases.
    pub locks: IndexVec<View, u32>,
    columns: CsrStorage<(Row, f64)>,
}

impl PresolvedProblem {
    /// Indexes `reduced`, which is the result of the presolves in `postsolve_stack`.
    pub fn new(
        reduced: LinearizedProblem,
        postsolve_stack: PostsolveStack,
        implications: Implications,
    ) -> Self {
        let LinearizedProblem { problem, indicator_bounds } = reduced;
        let variables = problem.variables();
        let entries = (0..problem.row_bounds().len()).map(Row::new).flat_map(|row| {
            let terms = problem.row_terms(row).iter();
            terms.map(move |term| (term.col.index(), (row, term.coefficient)))
        });
        let mut locks = count_locks(&problem);
        indicator_bounds.iter().for_each(|indicator| locks[!indicator.inactive_literal.view] += 1);
        Self {
            integers: variables.indices().filter(|&col| variables[col].kind.is_integer()).collect(),
            nonzero_count: problem.nonzero_count(),
            columns: CsrStorage::from_pairs(variables.len(), entries),
            locks,
            problem,
            indicator_bounds,
            postsolve_stack,
            implications,
        }
    }

    /// Indexes the problem of an empty `postsolve_stack`, for a search that starts before presolve.
    pub fn without_presolve(postsolve_stack: PostsolveStack) -> Self {
        Self::new((*postsolve_stack.linearized).clone(), postsolve_stack, Implications::default())
    }

    /// The number of variables.
    pub fn column_count(&self) -> usize {
        self.problem.variables().len()
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.problem.row_bounds().len()
    }

    /// All variables.
    pub fn cols(&self) -> impl Iterator<Item = Col> + use<> {
        self.problem.variables().indices()
    }

    /// The nonzeros of a column.
    pub fn column(&self, col: Col) -> &[(Row, f64)] {
        &self.columns[col.index()]
    }

    /// The objective coefficient of a variable.
    pub fn cost(&self, col: Col) -> f64 {
        self.problem.variables()[col].cost
    }

    /// Whether `col` is an integer variable.
    pub fn is_integer(&self, col: Col) -> bool {
        self.problem.variables()[col].kind.is_integer()
    }

    /// Whether any variable is continuous.
    pub fn has_continuous(&self) -> bool {
        self.integers.len() < self.column_count()
    }

    /// Returns the objective value at `values`.
    pub fn compute_objective(&self, values: &[f64]) -> f64 {
        let pairs = self.problem.variables().iter().zip(values);
        self.problem.objective_constant
            + pairs.map(|(variable, value)| variable.cost * value).sum::<f64>()
    }

    /// The work of reading the problem once.
    pub fn pass_work(&self) -> u64 {
        (self.nonzero_count + 2 * (self.column_count() + self.row_count())) as u64
    }

    /// Returns, for each variable, its rounded value in a solution of the original problem, if that
    /// lies within `get_bounds`. It is only a guide: presolve may have cut the solution off.
    pub fn project_solution(
        &self,
        original_values: &[f64],
        get_bounds: impl Fn(Col) -> Bounds,
    ) -> Vec<Option<f64>> {
        let project_value = |col| {
            let value = original_values.get(self.postsolve_stack.find_origin(col).index())?.round();
            let bounds = get_bounds(col);
            (bounds.lower..=bounds.upper).contains(&value).then_some(value)
        };
        self.cols().map(project_value).collect()
    }

    /// States a shared clause in the variables of this problem, if presolve has kept them all.
    pub fn presolve_clause(&self, literals: &[Literal]) -> Option<Vec<Literal>> {
        let presolve_literal = |&literal| {
            self.postsolve_stack
                .presolve_literal(literal)
                .filter(|it| self.is_integer(it.view.col()))
        };
        literals.iter().map(presolve_literal).collect()
    }

    /// States a clause of this problem for other subsolvers, if all of its variables are integer
    /// variables of the linearized problem.
    pub fn restore_clause(&self, literals: &[Literal]) -> Option<SharedClause> {
        let stack = &self.postsolve_stack;
        let restore_literal = |&literal: &Literal| {
            let restored = stack.restore_literal(literal)?;
            let is_integer =
                stack.linearized.problem.variables()[restored.view.col()].kind.is_integer();
            (is_integer && restored.value.fract() == 0.0).then_some(restored)
        };
        let literals = literals.iter().map(restore_literal).collect::<Option<_>>()?;
        Some(SharedClause { literals, depends_on_presolve: true })
    }

    /// Returns this problem with other variable bounds, and with `lazy_rows` appended.
    pub fn create_subproblem<'a>(
        &self,
        get_bounds: impl Fn(Col) -> Bounds,
        lazy_rows: impl Iterator<Item = &'a Constraint>,
    ) -> LinearizedProblem {
        let mut problem = self.problem.clone();
        self.cols().for_each(|col| problem.variable_mut(col).bounds = get_bounds(col));
        problem.add_constraints(lazy_rows);
        LinearizedProblem { problem, indicator_bounds: self.indicator_bounds.clone() }
    }
}
