//! Explanations: the earlier changes that imply a bound or a conflict.
//!
//! Explanations are computed lazily, and only for the part of a bound that the analysis requires.
//! An inequality's slack is used first to omit changes, and then to weaken the others.
//!
//! Source: Feydy and Stuckey, "Lazy clause generation reengineered" (2009).

use crate::clauses::Clauses;
use crate::inequalities::{Inequalities, Summand, compute_tolerance};
use crate::trail::{Reason, Trail};
use crate::{Conflict, Literal};

/// The change at trail `position`, weakened to the bound `value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cause {
    pub position: usize,
    pub value: f64,
}

impl Cause {
    #[inline]
    pub fn from_change(position: usize, trail: &Trail) -> Self {
        Self { position, value: trail.changes[position].literal.value }
    }

    /// Returns the cause that makes `literal` false, or `None` if it is globally false.
    #[inline]
    fn find_falsifying_cause(literal: Literal, trail: &Trail) -> Option<Self> {
        let position = trail.find_falsifier(literal)?;
        Some(if trail.is_integer(literal.view) {
            Self { position, value: literal.negated().value }
        } else {
            Self::from_change(position, trail)
        })
    }
}

/// The changes, and the constraints that their reasons refer to.
pub(crate) struct ReasonContext<'a> {
    pub trail: &'a Trail,
    pub inequalities: &'a Inequalities,
    pub clauses: &'a mut Clauses,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Explainer {
    /// Every explanation is appended to this.
    pub causes: Vec<Cause>,
    /// For each trail position, the bound that the analysis already requires, or −∞.
    pub required_bounds: Vec<f64>,
    /// Changes that may be left out, with what each adds to the activity and its weight.
    optional: Vec<(f64, f64, usize)>,
    pub work: u64,
}

impl Explainer {
    /// Appends the causes of `conflict`. Returns whether the current bounds still violate its
    /// constraint.
    pub fn explain_conflict(&mut self, conflict: Conflict, context: &ReasonContext) -> bool {
        let trail = context.trail;
        if let Reason::Inequality(index) = conflict.reason {
            let (summands, limit) = context.inequalities.get(index as usize);
            return self.explain_violation(summands, limit, trail);
        }
        self.causes.extend(Cause::find_falsifying_cause(conflict.literal, trail));
        self.explain_implication(conflict.literal, conflict.reason, trail.changes.len(), context);
        trail.is_false(conflict.literal)
    }

    /// Returns whether the inequality is indeed violated.
    pub fn explain_violation(&mut self, summands: &[Summand], limit: f64, trail: &Trail) -> bool {
        self.explain_excess(summands, limit, None, trail.changes.len(), trail) > 0.0
    }

    /// Appends the causes of `cause`, which must not be a decision.
    #[inline]
    pub fn explain_cause(&mut self, cause: Cause, context: &ReasonContext) {
        let change = &context.trail.changes[cause.position];
        let literal = Literal { value: cause.value, ..change.literal };
        self.explain_implication(literal, change.reason, cause.position, context);
    }

    fn explain_implication(
        &mut self,
        implied: Literal,
        reason: Reason,
        end: usize,
        context: &ReasonContext,
    ) {
        let trail = context.trail;
        match reason {
            Reason::Decision => {}
            Reason::AtMostOne(trigger) => {
                self.causes.push(Cause::from_change(trigger as usize, trail))
            }
            Reason::Clause(clause) => {
                let packed_literals = context.clauses.get(clause);
                self.work += 20 + 10 * packed_literals.len() as u64;
                let others = packed_literals.iter().filter(|packed| packed.view != implied.view);
                self.causes
                    .extend(others.filter_map(|packed| {
                        Cause::find_falsifying_cause(packed.literal(), trail)
                    }));
            }
            Reason::Inequality(index) => {
                let (summands, limit) = context.inequalities.get(index as usize);
                self.explain_excess(summands, limit, Some(implied), end, trail);
            }
        }
    }

    /// Finds changes before `end` with which the inequality fails, if `implied` does not hold.
    /// Returns by how much it would be exceeded.
    fn explain_excess(
        &mut self,
        summands: &[Summand],
        limit: f64,
        implied: Option<Literal>,
        end: usize,
        trail: &Trail,
    ) -> f64 {
        let (mut activity, mut magnitude) = (0.0, 0.0);
        self.optional.clear();
        for &Summand { view, weight, .. } in summands {
            let mut lower = trail.global[view];
            if let Some(implied) = implied.filter(|implied| implied.view == !view) {
                lower = f64::from(trail.is_integer(view)) - implied.value;
            } else if let Some(position) = trail.find_change_before(view, end) {
                let cause = Cause::from_change(position, trail);
                if self.required_bounds[position] < cause.value {
                    self.optional.push((weight * (cause.value - lower), weight, position));
                }
                lower = cause.value;
            }
            activity += weight * lower;
            magnitude += (weight * lower).abs();
        }
        self.work += 20 + 6 * summands.len() as u64 + 15 * self.optional.len() as u64;

        let excess = activity - limit - 2.0 * compute_tolerance(summands, magnitude, trail);
        let mut slack = excess;
        if self.optional.iter().any(|&(contribution, ..)| contribution < slack) {
            self.optional.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.2.cmp(&a.2)));
        }
        for &(contribution, weight, position) in &self.optional {
            let Literal { view, value } = trail.changes[position].literal;
            if contribution < slack {
                slack -= contribution;
            } else if weight < slack && trail.is_integer(view) {
                let steps = (slack / weight).ceil() - 1.0;
                slack -= steps * weight;
                let value = value - steps;
                let first = trail.find_falsifier_from(position, Literal { view, value }.negated());
                self.causes.extend(first.map(|position| Cause { position, value }));
            } else {
                self.causes.push(Cause { position, value });
            }
        }
        excess
    }
}
