//! The standard form from which single-row cuts are made:
//!
//! `Σ weight·item − Σ weight·slack ≤ limit`, with non-negative integer items and continuous slacks.
//!
//! Each variable is measured from its nearest bound, which for a continuous one may be a variable
//! bound. Continuous terms with positive weights are dropped.
//!
//! Source: Marchand and Wolsey, "Aggregation and mixed integer rounding to solve MIPs" (2001).

use orbitope_base::{Idx, TrackedSum};

use super::point::{SeparationPoint, VariableBound};
use crate::accumulator::Accumulator;

/// The tolerance for comparing distances to bounds.
const DISTANCE_TOLERANCE: f64 = 1e-6;
/// A term with a smaller coefficient is replaced by its lower bound, if its variable's magnitude is
/// below `MAX_REMOVED_MAGNITUDE`.
const MIN_COEFFICIENT: f64 = 1e-11;
const MAX_REMOVED_MAGNITUDE: f64 = 1e3;
/// Items and slacks are up to twice their variable's magnitude, and the rounding functions evaluate
/// each weight a few times. This factor on the error of the equation covers both.
const ERROR_FACTOR: f64 = 2.0;

/// An equation `Σ terms = 0` without its fixed and negligible terms, ready for both directions.
#[derive(Clone, Debug, Default)]
pub(super) struct ReducedEquation {
    pub terms: Vec<(usize, f64)>,
    /// Upper bounds on `Σ terms` and on its negation, apart from `error`.
    limits: [TrackedSum; 2],
    error: f64,
}

impl ReducedEquation {
    /// Loads `equation` and reduces it. Returns whether it can give a fractional item.
    pub fn load_equation(&mut self, equation: &Accumulator, point: &SeparationPoint) -> bool {
        self.terms.clear();
        (self.limits, self.error) = Default::default();
        let mut may_be_fractional = false;
        for (var, sum) in equation.sums() {
            let state = &point.variables[var];
            self.error += state.safe.bound_error(sum);
            // A row's coefficient is its multiplier, which is tiny if its entries are huge.
            let is_tiny = var < point.column_count
                && sum.value.abs() < MIN_COEFFICIENT
                && state.safe.magnitude < MAX_REMOVED_MAGNITUDE;
            if (state.range() == 0.0 || is_tiny || sum.has_cancelled())
                && let Some(min_term) = state.safe.bound_term(sum)
                && let Some(min_negated) =
                    state.safe.bound_term(TrackedSum { value: -sum.value, ..sum })
            {
                add_nonzero(&mut self.limits[0], -min_term);
                add_nonzero(&mut self.limits[1], -min_negated);
                continue;
            }
            self.terms.push((var, sum.value));
            may_be_fractional = may_be_fractional
                || if state.is_integer {
                    is_fractional(state.value.abs())
                } else {
                    let mut variable_bounds = [1.0, -1.0]
                        .into_iter()
                        .filter_map(|sign| point.get_variable_bound(var, sign));
                    variable_bounds.any(|variable_bound| {
                        is_fractional(point.get_bound_and_distance(variable_bound.trigger).1)
                    })
                };
        }
        may_be_fractional
    }
}

/// `value` must not be negative.
#[inline]
fn is_fractional(value: f64) -> bool {
    (value - (value + 0.5) as i64 as f64).abs() > DISTANCE_TOLERANCE
}

/// `sign·variable − base`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub var: usize,
    pub sign: f64,
    pub base: f64,
    pub range: f64,
    pub value: f64,
    pub weight: f64,
}

impl Item {
    /// Measures the item from its other bound. Returns the change in the knapsack's limit.
    pub fn complement(&mut self) -> f64 {
        *self = Self {
            sign: -self.sign,
            base: -self.base - self.range,
            value: self.range - self.value,
            weight: -self.weight,
            ..*self
        };
        self.weight * self.range
    }
}

/// `sign·variable − base`, minus the binary term of `variable_bound` if there is one.
#[derive(Clone, Copy, Debug)]
struct Slack {
    var: usize,
    sign: f64,
    base: f64,
    variable_bound: Option<VariableBound>,
    weight: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Knapsack {
    pub items: Vec<Item>,
    pub limit: f64,
    /// A solution may exceed `limit` by this much, through rounding errors in forming the knapsack.
    pub error: f64,
    /// The weighted sum of the slacks in the LP solution, and the sum of their squared weights.
    pub slack_value: f64,
    pub slack_norm: f64,
    /// Whether some variable was measured from a variable bound, though it could have been dropped.
    pub has_outflow: bool,
    slacks: Vec<Slack>,
    integers: Accumulator,
}

/// A cut in terms of a knapsack: `Σ weights·items − slack_factor·Σ weight·slack ≤ limit`.
#[derive(Clone, Debug)]
pub(super) struct KnapsackCut {
    pub items: Vec<Item>,
    pub slack_factor: f64,
    pub limit: f64,
}

impl Knapsack {
    /// Loads `sign·Σ equation ≤ 0`. Returns whether the result is finite and has a fractional item.
    /// With `drops_outflow`, a flow that consumes capacity is omitted, as cut-set inequalities
    /// require.
    pub fn load_equation(
        &mut self,
        equation: &ReducedEquation,
        sign: f64,
        drops_outflow: bool,
        point: &SeparationPoint,
    ) -> bool {
        self.has_outflow = false;
        self.items.clear();
        self.slacks.clear();
        self.integers.reset(point.variables.len());
        (self.slack_value, self.slack_norm) = (0.0, 0.0);
        let (mut limit, mut error) = (equation.limits[usize::from(sign < 0.0)], equation.error);
        for &(var, coefficient) in &equation.terms {
            if point.variables[var].is_integer {
                self.integers.add(var, sign * coefficient);
            } else if !self.add_continuous(
                var,
                sign * coefficient,
                drops_outflow,
                point,
                &mut limit,
            ) {
                return false;
            }
        }
        for (var, sum) in self.integers.sums() {
            let (state, coefficient) = (&point.variables[var], sum.value);
            error += state.safe.bound_error(sum);
            if coefficient == 0.0 {
                continue;
            }
            let sign = state.get_nearest_bound_sign();
            let (base, value) = state.get_bound_and_distance(sign);
            add_nonzero(&mut limit, -coefficient * sign * base);
            self.items.push(Item {
                var,
                sign,
                base,
                range: state.range(),
                value,
                weight: coefficient * sign,
            });
        }
        (self.limit, self.error) = (limit.value, ERROR_FACTOR * (error + limit.error_bound()));
        self.limit.is_finite() && self.items.iter().any(|item| is_fractional(item.value))
    }

    pub fn len(&self) -> usize {
        self.items.len() + self.slacks.len()
    }

    /// The distance by which a cut excludes the LP solution, in the knapsack's variables.
    pub fn compute_efficacy(&self, cut: &KnapsackCut) -> f64 {
        let activity: f64 = cut.items.iter().map(|item| item.weight * item.value).sum();
        let norm: f64 = cut.items.iter().map(|item| item.weight * item.weight).sum();
        (activity - cut.slack_factor * self.slack_value - cut.limit)
            / (norm + cut.slack_factor.powi(2) * self.slack_norm).sqrt()
    }

    /// Passes the terms of `cut` in the variables of `point` to `add`, and returns its limit.
    pub fn expand_cut(
        &self,
        cut: &KnapsackCut,
        point: &SeparationPoint,
        mut add: impl FnMut(usize, f64),
    ) -> TrackedSum {
        let mut limit = TrackedSum::new(cut.limit);
        let mut add_measured = |var, sign: f64, base: f64, weight: f64| {
            add(var, sign * weight);
            add_nonzero(&mut limit, weight * base);
        };
        cut.items
            .iter()
            .filter(|item| item.weight != 0.0)
            .for_each(|item| add_measured(item.var, item.sign, item.base, item.weight));
        for slack in &self.slacks {
            let weight = -cut.slack_factor * slack.weight;
            add_measured(slack.var, slack.sign, slack.base, weight);
            if let Some(VariableBound { trigger, slope, .. }) = slack.variable_bound {
                add_measured(
                    trigger.col().index(),
                    trigger.sign(),
                    point.get_bound_and_distance(trigger).0,
                    -weight * slope,
                );
            }
        }
        limit
    }

    fn add_continuous(
        &mut self,
        var: usize,
        coefficient: f64,
        drops_outflow: bool,
        point: &SeparationPoint,
        limit: &mut TrackedSum,
    ) -> bool {
        let (below, above) =
            (point.get_bound_distance(var, 1.0), point.get_bound_distance(var, -1.0));
        let is_tied = (below - above).abs() <= DISTANCE_TOLERANCE || below == above;
        let mut sign = if is_tied { coefficient.signum() } else { (above - below).signum() };
        if sign * coefficient < 0.0
            && point.get_variable_bound(var, sign).is_some()
            && point.variables[var].get_bound_and_distance(-sign).0.is_finite()
        {
            self.has_outflow = true;
            sign = if drops_outflow { -sign } else { sign };
        }
        let ((base, simple_distance), weight) =
            (point.variables[var].get_bound_and_distance(sign), coefficient * sign);
        let variable_bound = point.get_variable_bound(var, sign).filter(|variable_bound| {
            weight > 0.0 || variable_bound.distance < simple_distance - DISTANCE_TOLERANCE
        });
        add_nonzero(limit, -weight * base);
        if let Some(VariableBound { trigger, slope, .. }) = variable_bound {
            self.integers.add(trigger.col().index(), weight * slope * trigger.sign());
            add_nonzero(limit, weight * slope * point.get_bound_and_distance(trigger).0);
        }
        if weight < 0.0 {
            self.slacks.push(Slack { var, sign, base, variable_bound, weight: -weight });
            self.slack_value -= weight
                * variable_bound.map_or(simple_distance, |variable_bound| variable_bound.distance);
            self.slack_norm += weight * weight;
        }
        base.is_finite()
    }
}

/// Most bounds are zero. Adding such a term is exact, so it must not increase the error bound.
#[inline]
pub(super) fn add_nonzero(sum: &mut TrackedSum, term: f64) {
    if term != 0.0 {
        sum.add(term);
    }
}
