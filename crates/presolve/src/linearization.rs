//! Rewrites indicators, special ordered sets and semi-continuous variables with binaries.
//!
//! Each comes down to inequalities that must hold unless some binary says otherwise. Where the
//! problem's own bounds limit how far such an inequality can be exceeded, that limit is its big M.
//! Where they do not, no M is guessed: the condition stays an [`IndicatorBound`], and is branched on.

use orbitope_base::{Idx, IndexVec, Stop, loses_precision};
use orbitope_model::{
    Bounds, Col, Feature, Problem, Sense, Sos, SosKind, Term, Variable, VariableKind,
};
use orbitope_propagate::{Domain, Literal, View};

use crate::postsolve_stack::map_literal;
use crate::{Postsolve, PresolveOptions, presolve_mip};

/// A big M is at most this multiple of the largest coefficient of its inequality.
const MAX_RELATIVE_M: f64 = 1e6;
/// A big M is at least this fraction of that coefficient, since a smaller one may be roundoff error.
const MIN_RELATIVE_M: f64 = 1e-3;

/// A bound that holds unless a binary literal is true.
#[derive(Clone, Copy, Debug)]
pub struct IndicatorBound {
    /// The literal that deactivates the bound.
    pub inactive_literal: Literal,
    /// The bound.
    pub bound: Literal,
}

/// A minimisation in continuous and integer variables. The original variables come first.
#[derive(Clone, Debug, Default)]
pub struct LinearizedProblem {
    /// The variables, rows and objective.
    pub problem: Problem,
    /// The conditions that have no safe big M.
    pub indicator_bounds: Vec<IndicatorBound>,
}

impl LinearizedProblem {
    /// The features that [`new`](Self::new) keeps or rewrites.
    pub const SUPPORTED_FEATURES: &[Feature] = &[
        Feature::IntegerVariables,
        Feature::SemiVariables,
        Feature::SpecialOrderedSets,
        Feature::IndicatorConstraints,
    ];

    /// Linearizes `original`, which may use only the [`SUPPORTED_FEATURES`](Self::SUPPORTED_FEATURES).
    pub fn new(original: &Problem) -> Self {
        let problem = extract_unconditional_part(original);
        let mut linearized = Self { problem, indicator_bounds: Vec::new() };
        if original.detect_features().check_supported(&[Feature::IntegerVariables]).is_err() {
            linearized.add_conditions(original);
        }
        linearized
    }

    /// Returns the bounds of the variables, with a propagator for each row and indicator bound.
    pub fn create_domain(&self) -> Domain {
        let mut domain = Domain::new(&self.problem);
        for indicator in &self.indicator_bounds {
            domain.add_binary_clause([indicator.inactive_literal, indicator.bound]);
        }
        domain
    }

    /// Presolves the problem, and protects the variables of its indicator bounds. Returns `None` if
    /// it is infeasible.
    pub fn presolve(&self, mut scope: PresolveOptions, stop: &Stop) -> Option<(Self, Postsolve)> {
        let literals = self.indicator_bounds.iter().flat_map(|it| [it.inactive_literal, it.bound]);
        scope.protected_columns.extend(literals.map(|literal| literal.view.col()));
        let (problem, postsolve) = presolve_mip(&self.problem, &scope, stop)?;
        let renumber = |literal: Literal| {
            let index =
                postsolve.original_columns().partition_point(|&col| col < literal.view.col());
            map_literal(literal, Col::new(index), |bound| bound)
        };
        let indicator_bounds = self.indicator_bounds.iter().map(|indicator| IndicatorBound {
            inactive_literal: renumber(indicator.inactive_literal),
            bound: renumber(indicator.bound),
        });
        let indicator_bounds = indicator_bounds.collect();
        Some((Self { problem, indicator_bounds }, postsolve))
    }

    fn add_conditions(&mut self, original: &Problem) {
        let mut domain = Domain::new(&self.problem);
        // If the unconditional part is infeasible, any bounds are valid.
        _ = domain.propagate();
        let unit = |col| [Term { col, coefficient: 1.0 }];
        for indicator in &original.indicators {
            let trigger = View::from_col(indicator.trigger);
            let inactive = if indicator.when_one { !trigger } else { trigger };
            self.add_conditional_row(
                original.row_terms(indicator.row),
                original.row_bounds()[indicator.row],
                inactive,
                &domain,
            );
        }
        for (col, variable) in
            original.variables().enumerated().filter(|(_, variable)| variable.kind.is_semi())
        {
            let is_on = View::from_col(self.add_binary());
            self.add_conditional_row(&unit(col), Bounds::exactly(0.0), is_on, &domain);
            self.add_conditional_row(&unit(col), variable.bounds, !is_on, &domain);
        }
        for set in &original.sos {
            for (&(col, _), is_free) in set.members.iter().zip(self.add_windows(set)) {
                self.add_conditional_row(
                    &unit(col),
                    Bounds::exactly(0.0),
                    View::from_col(is_free),
                    &domain,
                );
            }
        }
    }

    /// Adds the choice of which neighbours may be nonzero. Returns a binary for each member.
    fn add_windows(&mut self, set: &Sos) -> Vec<Col> {
        let window_length = if set.kind == SosKind::One { 1 } else { 2 };
        if set.members.len() <= window_length {
            return Vec::new();
        }
        let windows: Vec<_> =
            (window_length..=set.members.len()).map(|_| self.add_binary()).collect();
        let sum =
            |cols: &[Col]| Vec::from_iter(cols.iter().map(|&col| Term { col, coefficient: 1.0 }));
        self.problem.add_row("", Bounds::exactly(1.0), sum(&windows));
        let is_in_window = |member: usize| match windows
            [(member + 1).saturating_sub(window_length)..windows.len().min(member + 1)]
        {
            [only] => only,
            ref both => {
                let col = self.add_binary();
                self.problem.add_row(
                    "",
                    Bounds::exactly(0.0),
                    sum(both).into_iter().chain([Term { col, coefficient: -1.0 }]),
                );
                col
            }
        };
        (0..set.members.len()).map(is_in_window).collect()
    }

    /// Requires `Σ terms` to lie within `bounds` unless the 0/1 view `inactive` is true.
    fn add_conditional_row(
        &mut self,
        terms: &[Term],
        bounds: Bounds,
        inactive: View,
        domain: &Domain,
    ) {
        let inactive =
            Literal { view: inactive, value: if inactive.is_negated() { 0.0 } else { 1.0 } };
        for (sign, limit) in [(1.0, bounds.upper), (-1.0, -bounds.lower)] {
            let mut terms: Vec<_> = terms
                .iter()
                .map(|term| Term { coefficient: sign * term.coefficient, ..*term })
                .collect();
            let max_terms = terms
                .iter()
                .map(|&term| -term.coefficient.abs() * domain.lower(!View::from_term(term)));
            let excess = max_terms.sum::<f64>() - limit;
            let scale = terms.iter().map(|term| term.coefficient.abs()).reduce(f64::max);
            if limit == f64::INFINITY || excess <= 0.0 {
                continue;
            }
            // The big M must not round away the limit, nor the small terms that it was summed from.
            let is_accurate = !loses_precision(limit, excess)
                && terms.iter().all(|term| !loses_precision(term.coefficient, excess));
            if limit == f64::NEG_INFINITY || scale.is_none() {
                self.problem.add_row(
                    "",
                    Bounds::at_least(inactive.value),
                    [inactive.view.to_term(1.0)],
                );
            } else if let Some(scale) =
                scale.filter(|scale| excess <= MAX_RELATIVE_M * scale && is_accurate)
            {
                let excess = excess.max(MIN_RELATIVE_M * scale);
                add_term(&mut terms, inactive.view.to_term(-excess));
                self.problem.add_row(
                    "",
                    Bounds::at_most(limit - excess * (inactive.value - 1.0)),
                    terms,
                );
            } else {
                let col =
                    self.problem.add_variable("", Variable::continuous(Bounds::at_least(0.0), 0.0));
                terms.push(Term { col, coefficient: -scale.unwrap_or(1.0) });
                self.problem.add_row("", Bounds::at_most(limit), terms);
                self.indicator_bounds.push(IndicatorBound {
                    inactive_literal: inactive,
                    bound: Literal::at_most(col, 0.0),
                });
            }
        }
    }

    fn add_binary(&mut self) -> Col {
        self.problem.add_variable("", Variable::binary(0.0))
    }
}

fn add_term(terms: &mut Vec<Term>, term: Term) {
    match terms.iter_mut().find(|other| other.col == term.col) {
        Some(other) => other.coefficient += term.coefficient,
        None => terms.push(term),
    }
}

fn extract_unconditional_part(original: &Problem) -> Problem {
    let (mut problem, sign) = (original.clone_without_names(), original.sense.sign());
    (problem.sense, problem.objective_constant) =
        (Sense::Minimize, sign * original.objective_constant);
    for (col, &Variable { mut bounds, cost, kind }) in original.variables().enumerated() {
        if kind.is_semi() {
            bounds = Bounds::new(bounds.lower.min(0.0), bounds.upper.max(0.0));
        }
        let kind = if kind.is_integer() { VariableKind::Integer } else { VariableKind::Continuous };
        *problem.variable_mut(col) = Variable { bounds, cost: sign * cost, kind };
    }
    let mut is_conditional = IndexVec::from(vec![false; original.row_bounds().len()]);
    for indicator in &original.indicators {
        is_conditional[indicator.row] = true;
        let trigger = problem.variable_mut(indicator.trigger);
        *trigger = Variable::integer(
            Bounds::new(trigger.bounds.lower.max(0.0), trigger.bounds.upper.min(1.0)),
            trigger.cost,
        );
    }
    if !original.indicators.is_empty() {
        problem.retain(|_| true, |row| !is_conditional[row]);
    }
    problem
}
