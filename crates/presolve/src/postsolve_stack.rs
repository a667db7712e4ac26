//! The way from a problem that was presolved, perhaps several times, back to the original one.

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Col, Variable};
use orbitope_propagate::Literal;

use crate::{LinearizedProblem, Postsolve};

/// A linearized problem, and the postsolve of each presolve that was applied to it.
#[derive(Clone)]
pub struct PostsolveStack {
    /// The problem before the first presolve.
    pub linearized: Arc<LinearizedProblem>,
    /// The number of original variables. They are the first variables of `linearized`.
    pub original_column_count: usize,
    postsolves: Vec<Arc<Postsolve>>,
}

impl PostsolveStack {
    /// Creates an empty stack.
    pub fn new(linearized: Arc<LinearizedProblem>, original_column_count: usize) -> Self {
        Self { linearized, original_column_count, postsolves: Vec::new() }
    }

    /// Records a presolve of the current problem.
    pub fn push(&mut self, postsolve: Postsolve) {
        self.postsolves.push(Arc::new(postsolve));
    }

    /// Converts a point of the presolved problem to a point of the linearized problem.
    pub fn restore_linearized_values(&self, values: &[f64]) -> IndexVec<Col, f64> {
        let postsolves = self.postsolves.iter().rev();
        postsolves.fold(values.to_vec().into(), |values: IndexVec<Col, f64>, postsolve| {
            postsolve.restore_values(&values)
        })
    }

    /// Converts a point of the linearized problem to the original variables, with exact integers.
    pub fn extract_original_values(&self, linearized_values: &[f64]) -> IndexVec<Col, f64> {
        let pairs = self.linearized.problem.variables().iter().zip(linearized_values);
        let pairs = pairs.take(self.original_column_count);
        pairs.map(|(variable, &value)| snap_to_domain(variable, value)).collect()
    }

    /// Converts a point of the presolved problem to the original variables, with exact integers.
    pub fn restore_original_values(&self, values: &[f64]) -> IndexVec<Col, f64> {
        self.extract_original_values(&self.restore_linearized_values(values))
    }

    /// Returns the linearized variable that the presolved variable `col` comes from.
    pub fn find_origin(&self, col: Col) -> Col {
        self.postsolves
            .iter()
            .rev()
            .fold(col, |col, postsolve| postsolve.original_columns()[col.index()])
    }

    /// States a bound of the presolved problem in the linearized variables, if that is possible.
    pub fn restore_literal(&self, literal: Literal) -> Option<Literal> {
        self.postsolves.iter().rev().try_fold(literal, |literal, postsolve| {
            let (origin, factor, offset) = postsolve.get_affine_mapping(literal.view.col())?;
            Some(map_literal(literal, origin, |bound| factor * bound + offset))
        })
    }

    /// States a bound of the linearized problem in the presolved variables, if presolve has kept
    /// its variable unchanged.
    pub fn presolve_literal(&self, literal: Literal) -> Option<Literal> {
        self.postsolves.iter().try_fold(literal, |literal, postsolve| {
            let origin = literal.view.col();
            let col = Col::new(postsolve.original_columns().binary_search(&origin).ok()?);
            let is_unchanged = postsolve.get_affine_mapping(col)? == (origin, 1.0, 0.0);
            is_unchanged.then(|| map_literal(literal, col, |bound| bound))
        })
    }
}

/// Returns a bound on `col` in the direction of `literal`. `map_bound` must be increasing.
pub(crate) fn map_literal(literal: Literal, col: Col, map_bound: impl Fn(f64) -> f64) -> Literal {
    let bound = map_bound(literal.view.sign() * literal.value);
    if literal.view.is_negated() {
        Literal::at_most(col, bound)
    } else {
        Literal::at_least(col, bound)
    }
}

/// Rounds the value of an integer variable, and clamps that of a continuous one to its bounds.
pub fn snap_to_domain(variable: &Variable, value: f64) -> f64 {
    let Variable { bounds, kind, .. } = variable;
    let snapped =
        if kind.is_integer() { value.round() } else { value.max(bounds.lower).min(bounds.upper) };
    // Adding zero turns −0 into 0.
    snapped + 0.0
}
