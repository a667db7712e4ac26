//! Core-guided improvement of the dual bound.
//!
//! Assume that every objective term is at its lower bound. A conflict gives a *core*: a subset of
//! terms whose sum exceeds its lower bound. A new variable for that sum takes over their minimum
//! weight, and its higher lower bound increases the dual bound. Terms are assumed in order of
//! decreasing weight (stratification).
//!
//! Sources: Morgado, Dodaro and Marques-Silva, "Core-guided MaxSAT with soft cardinality
//! constraints" (2014); Gange, Berg, Demirović and Stuckey, "Core-guided and core-boosted search for
//! CP" (2020).

use std::collections::BTreeMap;

use orbitope_model::{Bounds, Problem, Term, Variable};
use orbitope_propagate::{Domain, Literal, View};

use crate::integer_model::MAX_BOUND;

/// The fractions of its range that an assumption removes from a single objective term.
const SMALL_STEP_FRACTION: f64 = 1.0 / 16.0;
const LARGE_STEP_FRACTION: f64 = 3.0 / 4.0;

/// The assumptions made on the objective. An objective of one term is bisected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ObjectiveStrategy {
    /// No assumption: search for any improving solution.
    Improve,
    /// Assume that the single term is well below the incumbent's value.
    SmallStep,
    /// Assume that the objective is at its dual bound or, if it has one term, near it.
    NearBound,
}

/// The objective, as it has been rewritten so far.
#[derive(Clone)]
pub(crate) struct Cores {
    weights: BTreeMap<View, f64>,
    /// The minimum weight of an assumed term.
    threshold: f64,
    /// Whether `weights` has changed since it was last applied to the domain.
    is_dirty: bool,
}

impl Cores {
    pub fn new(problem: &Problem) -> Self {
        let costs = problem.variables().enumerated().filter(|(_, variable)| variable.cost != 0.0);
        let weights: BTreeMap<_, _> = costs
            .map(|(col, v)| (View::from_term(Term { col, coefficient: v.cost }), v.cost.abs()))
            .collect();
        Self {
            threshold: weights.values().copied().fold(0.0, f64::max) / 2.0,
            weights,
            is_dirty: false,
        }
    }

    pub fn term_count(&self) -> usize {
        self.weights.len()
    }

    /// Returns a lower bound on the objective.
    pub fn dual_bound(&self, domain: &Domain) -> f64 {
        self.weights.iter().map(|(&view, weight)| weight * domain.global_lower(view)).sum()
    }

    pub fn compute_assumptions(
        &self,
        strategy: ObjectiveStrategy,
        domain: &Domain,
    ) -> Vec<Literal> {
        if let Some(&view) = self.weights.keys().next().filter(|_| self.weights.len() == 1) {
            let range = domain.range(view.col());
            let step = if strategy == ObjectiveStrategy::NearBound {
                (LARGE_STEP_FRACTION * range).ceil()
            } else {
                (SMALL_STEP_FRACTION * range).floor()
            };
            return vec![Literal { view: !view, value: domain.lower(!view) + step }];
        }
        let assumed = self.weights.iter().filter(|&(_, &weight)| weight >= self.threshold);
        assumed
            .map(|(&view, _)| Literal { view: !view, value: -domain.global_lower(view) })
            .collect()
    }

    /// Applies the objective limit to the rewritten objective, which has less slack. `domain` must
    /// be on level 0.
    pub fn apply_objective(&mut self, domain: &mut Domain) {
        if std::mem::take(&mut self.is_dirty) {
            domain
                .replace_objective(self.weights.iter().map(|(view, &weight)| view.to_term(weight)));
        }
    }

    /// Lowers `threshold`, once the current assumptions are known to be satisfiable.
    pub fn lower_threshold(&mut self) {
        let remaining_weights =
            self.weights.values().copied().filter(|&weight| weight < self.threshold);
        self.threshold = remaining_weights.fold(0.0, f64::max) / 2.0;
    }

    /// Adds `core`, a clause whose literals each move a term above its lower bound, and rewrites
    /// the objective. Returns whether it added a variable. `domain` must be on level 0.
    pub fn relax_core(&mut self, core: &[Literal], domain: &mut Domain) -> bool {
        domain.add_clause(core, 0);
        let views = core.iter().map(|literal| literal.view);
        let min_sum: f64 = views.clone().map(|view| domain.lower(view)).sum();
        let max_sum: f64 = views.clone().map(|view| -domain.lower(!view)).sum();
        if core.len() < 2 || min_sum.abs().max(max_sum.abs()) > MAX_BOUND {
            return false;
        }
        let min_weight =
            views.clone().map(|view| self.weights[&view]).fold(f64::INFINITY, f64::min);
        for view in views.clone() {
            let residual = self.weights.remove(&view).map(|weight| weight - min_weight);
            self.weights.extend(
                residual.filter(|&residual| residual > 0.0).map(|residual| (view, residual)),
            );
        }
        let sum = View::from_col(
            domain.add_variable(&Variable::integer(Bounds::new(min_sum + 1.0, max_sum), 0.0)),
        );
        let terms: Vec<_> = views.chain([!sum]).map(|view| view.to_term(1.0)).collect();
        domain.add_row(Bounds::at_most(0.0), &terms);
        self.weights.insert(sum, min_weight);
        self.is_dirty = true;
        true
    }
}
