//! The point to separate: the LP solution with its distances to the global bounds.
//!
//! The *variables* here are the problem's columns, followed by the activities of the LP's rows.

use orbitope_base::Idx;
use orbitope_model::{Bounds, Col, Row};
use orbitope_propagate::{Domain, View};

use crate::relaxation::Relaxation;
use crate::safe_range::{MAX_BOUND_DISTANCE, SafeRange};
use orbitope_model::compute_activity;
use orbitope_search::PresolvedProblem;

#[derive(Clone, Copy, Debug)]
pub(super) struct VariableState {
    pub safe: SafeRange,
    pub value: f64,
    pub is_integer: bool,
}

impl VariableState {
    fn new(global_bounds: Bounds, value: f64, is_integer: bool) -> Self {
        Self { safe: SafeRange::new(global_bounds, value), value, is_integer }
    }

    /// Returns the lower bound of `sign` times the variable, and the distance from it.
    #[inline]
    pub fn get_bound_and_distance(&self, sign: f64) -> (f64, f64) {
        let base = if sign > 0.0 { self.safe.bounds.lower } else { -self.safe.bounds.upper };
        (base, (sign * self.value - base).max(0.0))
    }

    /// Returns 1 if the lower bound is nearer to `value`, and −1 if the upper bound is.
    #[inline]
    pub fn get_nearest_bound_sign(&self) -> f64 {
        if self.safe.bounds.upper - self.value < self.value - self.safe.bounds.lower {
            -1.0
        } else {
            1.0
        }
    }

    pub fn range(&self) -> f64 {
        self.safe.bounds.upper - self.safe.bounds.lower
    }
}

/// A variable bound: a view lies above its simple bound by `slope` when the binary `trigger` is true.
#[derive(Clone, Copy, Debug)]
pub(super) struct VariableBound {
    pub trigger: View,
    pub slope: f64,
    /// How far the view is above this bound in the LP solution.
    pub distance: f64,
}

pub(super) struct SeparationPoint {
    pub variables: Vec<VariableState>,
    pub column_count: usize,
    /// The nearest variable bound of each view of a continuous variable.
    variable_bounds: Vec<Option<VariableBound>>,
}

impl SeparationPoint {
    pub fn new(presolved: &PresolvedProblem, domain: &Domain, lp: &Relaxation) -> Self {
        let create_column_state = |col| {
            VariableState::new(domain.global_bounds(col), lp.value(col), presolved.is_integer(col))
        };
        let create_row_state = |row| {
            let (terms, row_bounds) = lp.row(Row::new(row));
            let is_integer = terms.iter().all(|term| {
                presolved.is_integer(term.col) && term.coefficient == term.coefficient as i32 as f64
            });
            let bounds = if is_integer {
                Bounds::new((row_bounds.lower - 1e-6).ceil(), (row_bounds.upper + 1e-6).floor())
            } else {
                row_bounds
            };
            VariableState::new(bounds, compute_activity(terms, &lp.values), is_integer)
        };
        let variables = presolved
            .cols()
            .map(create_column_state)
            .chain((0..lp.row_count()).map(create_row_state))
            .collect();
        let mut point =
            Self { variables, column_count: presolved.column_count(), variable_bounds: Vec::new() };
        let views = presolved.cols().flat_map(|col| [View::from_col(col), !View::from_col(col)]);
        let nearest = |view: View| {
            point
                .iter_variable_bounds(presolved, view)
                .filter(|_| !presolved.is_integer(view.col()))
                .min_by(|a, b| {
                    (a.distance - 1e-9 * a.slope).total_cmp(&(b.distance - 1e-9 * b.slope))
                })
        };
        point.variable_bounds = views.map(nearest).collect();
        point
    }

    /// Returns the lower bound of `view`, and the distance from it.
    pub fn get_bound_and_distance(&self, view: View) -> (f64, f64) {
        self.variables[view.col().index()].get_bound_and_distance(view.sign())
    }

    pub fn is_binary(&self, col: Col) -> bool {
        self.variables[col.index()].is_integer && self.variables[col.index()].range() == 1.0
    }

    /// Every variable bound of a view.
    pub fn iter_variable_bounds(
        &self,
        presolved: &PresolvedProblem,
        view: View,
    ) -> impl Iterator<Item = VariableBound> {
        let (base, simple_distance) = self.get_bound_and_distance(view);
        let usable = presolved
            .implications
            .get_implied_bounds(view)
            .iter()
            .filter(|implication| self.is_binary(implication.trigger.col()));
        usable.filter_map(move |implication| {
            let (trigger, slope) = (implication.trigger, implication.value - base);
            (slope > 1e-6 && slope < MAX_BOUND_DISTANCE).then(|| VariableBound {
                trigger,
                slope,
                distance: simple_distance - slope * self.get_bound_and_distance(trigger).1,
            })
        })
    }

    /// The nearest variable bound below `sign` times a variable.
    #[inline]
    pub fn get_variable_bound(&self, var: usize, sign: f64) -> Option<VariableBound> {
        *self.variable_bounds.get(2 * var + usize::from(sign < 0.0))?
    }

    /// Returns the distance of `sign` times `var` from its nearest simple or variable lower bound.
    #[inline]
    pub fn get_bound_distance(&self, var: usize, sign: f64) -> f64 {
        self.get_variable_bound(var, sign)
            .map_or(self.variables[var].get_bound_and_distance(sign).1, |variable_bound| {
                variable_bound.distance.max(0.0)
            })
    }
}
