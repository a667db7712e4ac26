//! Propagation of linear inequalities `Σ weight·view ≤ limit`.
//!
//! The *activity* is the left side with every view at its lower bound, and the *slack* is what that
//! leaves of the limit. No view can exceed its lower bound by more than `slack / weight`.
//!
//! Activities follow each change of a bound, and so accumulate rounding errors. They only select
//! the inequalities to examine: an activity is summed from scratch before anything is deduced from
//! it. If all numbers are integers there are no errors, and that is skipped.
//!
//! Source: Achterberg, "Constraint Integer Programming" (2007), section 7.1.

use std::collections::VecDeque;

use orbitope_base::{
    CsrStorage, DynamicCsrStorage, Idx, IndexVec, SparseEntry, snap_to_decimal_upwards,
};
use orbitope_model::{Problem, Term};

use crate::trail::Trail;
use crate::{Literal, View};

/// The rounding error allowed for in a short sum, as a fraction of the magnitude of its terms.
const RELATIVE_ROUNDOFF: f64 = 1e-14;
/// The minimum relative tightening of a continuous or wide range. Smaller steps converge too
/// slowly.
const MIN_RELATIVE_TIGHTENING: f64 = 0.1;
/// Integer ranges up to this magnitude take every tightening.
const MAX_NARROW_RANGE: f64 = 1000.0;
/// The minimum absolute tightening of a continuous bound.
const MIN_ABSOLUTE_TIGHTENING: f64 = 1e-3;
/// A continuous bound is not deduced if the terms' magnitude exceeds `MAX_CANCELLATION` times that
/// of the bounded term.
const MAX_CANCELLATION: f64 = 1e6;
/// Deduced bounds beyond this would harm the numerics more than they help.
const MAX_DEDUCED_BOUND: f64 = 1e9;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summand {
    pub view: View,
    pub weight: f64,
    /// The weight times the global range. The view cannot be tightened if the slack is at least
    /// this value. It is only a filter, so it is rounded up to `f32` to save space.
    max_activity_delta: f32,
}

impl Summand {
    pub fn new(term: Term, trail: &Trail) -> Self {
        let (view, weight) = (View::from_term(term), term.coefficient.abs());
        let max_activity_delta = weight * (-trail.global[!view] - trail.global[view]);
        let rounded = max_activity_delta as f32;
        Self {
            view,
            weight,
            max_activity_delta: if f64::from(rounded) < max_activity_delta {
                rounded.next_up()
            } else {
                rounded
            },
        }
    }

    #[inline]
    fn max_activity_delta(&self) -> f64 {
        self.max_activity_delta.into()
    }
}

#[derive(Clone, Copy, Debug)]
struct State {
    limit: f64,
    /// The finite part of the activity, and the number of infinite terms.
    activity: f64,
    infinite_count: u32,
    /// The maximum `max_activity_delta` of the summands.
    max_activity_delta: f64,
    is_queued: bool,
}

impl State {
    #[inline]
    fn update_activity(&mut self, weight: f64, from: f64, to: f64) {
        if from.is_infinite() {
            self.infinite_count -= 1;
            self.activity += weight * to;
        } else if to.is_infinite() {
            self.infinite_count += 1;
            self.activity -= weight * from;
        } else {
            self.activity += weight * (to - from);
        }
    }

    #[inline]
    fn may_propagate(&self) -> bool {
        self.limit - self.activity < self.max_activity_delta && self.infinite_count <= 1
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inequalities {
    /// Each inequality's summands, by decreasing `max_activity_delta`.
    summands: CsrStorage<Summand>,
    states: Vec<State>,
    /// For each view, the inequalities that it is in, with its weight.
    occurrences: DynamicCsrStorage<SparseEntry>,
    queue: VecDeque<u32>,
    /// Whether every weight, limit and bound is an integer, and every sum exact.
    pub is_exact: bool,
    pub work: u64,
}

impl Inequalities {
    pub fn add_view(&mut self) {
        self.occurrences.push_list([]);
    }

    /// Reserves `counts[view]` occurrences for each view. No inequality may have been added yet.
    pub fn reserve(&mut self, counts: &[u32]) {
        let counts = counts.iter().map(|&count| count as usize);
        self.summands.reserve(counts.clone().sum());
        self.occurrences.reset(counts);
    }

    /// Adds the inequality `Σ terms ≤ limit`, and returns its index.
    pub fn add(&mut self, terms: impl Iterator<Item = Term>, limit: f64, trail: &Trail) -> usize {
        let index = self.states.len();
        let mut summands: Vec<_> = terms.map(|term| Summand::new(term, trail)).collect();
        summands.sort_by(|a, b| b.max_activity_delta.total_cmp(&a.max_activity_delta));
        for summand in &summands {
            self.occurrences.push(summand.view.index(), SparseEntry::new(index, summand.weight));
        }
        let max_activity_delta = summands.first().map_or(0.0, Summand::max_activity_delta);
        self.work += 30 * summands.len() as u64;
        self.summands.push(summands);
        self.states.push(State {
            limit,
            activity: 0.0,
            infinite_count: 0,
            max_activity_delta,
            is_queued: false,
        });
        self.recompute_activity(index, trail);
        self.enqueue(index);
        index
    }

    /// Drops an inequality, and returns its limit. No change above level 0 may rest on it.
    pub fn remove_inequality(&mut self, index: usize) -> f64 {
        for summand in &self.summands[index] {
            let list = summand.view.index();
            let offset = self.occurrences[list].iter().position(|entry| entry.index() == index);
            self.occurrences.swap_remove(list, offset.expect("each summand has its occurrence"));
        }
        std::mem::replace(&mut self.states[index].limit, f64::INFINITY)
    }

    pub fn get(&self, index: usize) -> (&[Summand], f64) {
        (&self.summands[index], self.states[index].limit)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Summand], f64)> {
        (0..self.states.len()).map(|index| self.get(index))
    }

    pub fn occurrence_count(&self, view: View) -> usize {
        self.occurrences[view.index()].len()
    }

    pub fn set_limit(&mut self, index: usize, limit: f64) {
        self.states[index].limit = limit;
        self.enqueue(index);
    }

    /// Updates the activities after the lower bound of `view` is tightened from `from` to `to`.
    #[inline]
    pub fn apply_tightening(&mut self, view: View, from: f64, to: f64) {
        let occurrences = &self.occurrences[view.index()];
        self.work += 5 * occurrences.len() as u64;
        for entry in occurrences {
            let state = &mut self.states[entry.index()];
            state.update_activity(entry.value, from, to);
            if !state.is_queued && state.may_propagate() {
                state.is_queued = true;
                self.queue.push_back(entry.index() as u32);
            }
        }
    }

    /// Updates the activities after the lower bound of `view` is restored from `from` to `to`.
    #[inline]
    pub fn undo_tightening(&mut self, view: View, from: f64, to: f64) {
        for entry in &self.occurrences[view.index()] {
            self.states[entry.index()].update_activity(entry.value, from, to);
        }
    }

    pub fn is_queue_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn pop_queued(&mut self) -> Option<usize> {
        let index = self.queue.pop_front()? as usize;
        self.states[index].is_queued = false;
        Some(index)
    }

    /// Appends the bounds that inequality `index` implies to `implied_bounds`. Returns false if the
    /// inequality is violated.
    pub fn deduce_bounds(
        &mut self,
        index: usize,
        trail: &Trail,
        implied_bounds: &mut Vec<Literal>,
    ) -> bool {
        if self.is_exact {
            return self.deduce_bounds_exactly(index, trail, implied_bounds);
        }
        if !self.may_tighten_bounds(index, trail) {
            return true;
        }
        let magnitude = self.recompute_activity(index, trail);
        let State { limit, activity, infinite_count, .. } = self.states[index];
        let summands = &self.summands[index];
        let (slack, tolerance) = (limit - activity, compute_tolerance(summands, magnitude, trail));
        if infinite_count == 0 && slack < -tolerance {
            return false;
        }
        for &Summand { view, weight, .. } in
            summands.iter().take_while(|s| s.max_activity_delta() > slack)
        {
            let base = match trail.lower[view] {
                lower if infinite_count == 0 => lower,
                f64::NEG_INFINITY => 0.0,
                _ => continue,
            };
            if infinite_count == 0 && weight * (trail.upper(view) - base) <= slack.max(0.0) {
                continue;
            }
            let upper = if trail.is_integer(view) {
                (base + (slack + tolerance) / weight).floor()
            } else {
                snap_to_decimal_upwards(base + slack / weight, (magnitude + limit.abs()) / weight)
                    .max(trail.lower[view])
            };
            let is_accurate = || magnitude <= MAX_CANCELLATION * weight * upper.abs().max(1.0);
            if is_significant_tightening(view, upper, trail)
                && (trail.is_integer(view) || is_accurate())
            {
                implied_bounds.push(Literal { view: !view, value: -upper });
            }
        }
        true
    }

    fn deduce_bounds_exactly(
        &mut self,
        index: usize,
        trail: &Trail,
        implied_bounds: &mut Vec<Literal>,
    ) -> bool {
        let slack = self.states[index].limit - self.states[index].activity;
        if slack < 0.0 {
            return false;
        }
        self.work += 20;
        for &Summand { view, weight, .. } in
            self.summands[index].iter().take_while(|s| s.max_activity_delta() > slack)
        {
            self.work += 3;
            let lower = trail.lower[view];
            if weight * (trail.upper(view) - lower) > slack {
                let max_increase = (slack / weight) as i64 as f64;
                implied_bounds.push(Literal { view: !view, value: -lower - max_increase });
            }
        }
        true
    }

    fn may_tighten_bounds(&mut self, index: usize, trail: &Trail) -> bool {
        let state = self.states[index];
        let slack = state.limit - state.activity;
        if !state.may_propagate() {
            return false;
        }
        let mut candidates =
            self.summands[index].iter().take_while(|s| s.max_activity_delta() > slack);
        state.infinite_count == 1
            || slack < 0.0
            || candidates.any(|&Summand { view, weight, .. }| {
                self.work += 3;
                let range = trail.upper(view) - trail.lower[view];
                let needed =
                    if trail.is_integer(view) { 1.0 } else { 1.0 - MIN_RELATIVE_TIGHTENING };
                weight * range * needed > slack
            })
    }

    /// Sums an activity from scratch, and returns the magnitude of its terms.
    fn recompute_activity(&mut self, index: usize, trail: &Trail) -> f64 {
        let (mut activity, mut infinite_count, mut magnitude) = (0.0, 0, 0.0);
        for summand in &self.summands[index] {
            let min_term = summand.weight * trail.lower[summand.view];
            if min_term.is_finite() {
                activity += min_term;
                magnitude += min_term.abs();
            } else {
                infinite_count += 1;
            }
        }
        self.work += 20 + 6 * self.summands[index].len() as u64;
        self.states[index] = State { activity, infinite_count, ..self.states[index] };
        magnitude
    }

    fn enqueue(&mut self, index: usize) {
        if !std::mem::replace(&mut self.states[index].is_queued, true) {
            self.queue.push_back(index as u32);
        }
    }
}

/// For each view, the number of rows that may be violated when it increases.
pub fn count_locks(problem: &Problem) -> IndexVec<View, u32> {
    let mut locks = IndexVec::from(vec![0; 2 * problem.variables().len()]);
    for (row, row_bounds) in problem.row_bounds().enumerated() {
        for view in problem.row_terms(row).iter().map(|&term| View::from_term(term)) {
            locks[view] += u32::from(row_bounds.upper.is_finite());
            locks[!view] += u32::from(row_bounds.lower.is_finite());
        }
    }
    locks
}

/// How far an inequality whose terms have this magnitude may be exceeded. As in the final check, a
/// row of tiny weights has a tiny tolerance.
pub(crate) fn compute_tolerance(summands: &[Summand], magnitude: f64, trail: &Trail) -> f64 {
    let has_unit_scale =
        summands.is_empty() || summands.iter().any(|summand| summand.weight >= 1.0);
    let max_weight = || summands.iter().map(|summand| summand.weight).fold(0.0, f64::max);
    let rounding = RELATIVE_ROUNDOFF.max(summands.len() as f64 * f64::EPSILON);
    trail.feasibility_tolerance * if has_unit_scale { 1.0 } else { max_weight() }
        + rounding * magnitude
}

fn is_significant_tightening(view: View, upper: f64, trail: &Trail) -> bool {
    let (lower, old) = (trail.lower[view], trail.upper(view));
    if upper >= old || upper == lower {
        return upper < old;
    }
    if trail.is_integer(view) && old - lower <= MAX_NARROW_RANGE {
        return true;
    }
    let scale = if lower.is_finite() { old - lower } else { old.abs().max(1.0) };
    upper.abs() <= MAX_DEDUCED_BOUND
        && old - upper >= (MIN_RELATIVE_TIGHTENING * scale).max(MIN_ABSOLUTE_TIGHTENING)
}

#[cfg(test)]
mod tests {
    use orbitope_model::{Bounds, Variable};

    use super::*;
    use crate::Domain;

    #[test]
    fn rows_and_bounds_use_the_feasibility_tolerance_of_the_problem() {
        for feasibility in [1e-9, 1e-6, 1e-2] {
            for (factor, expected_upper) in [(0.5, 1.0), (2.0, 0.0)] {
                let mut problem = Problem::default();
                problem.tolerances.feasibility = feasibility;
                let bounds = Bounds::new(0.0, 1.0 - factor * feasibility);
                let variables = [
                    Variable::binary(0.0),
                    Variable::integer(bounds, 0.0),
                    Variable::continuous(bounds, 0.0),
                ];
                let [in_row, integer, continuous] =
                    variables.map(|variable| problem.add_variable("", variable));
                problem.add_row("", bounds, [Term { col: in_row, coefficient: 1.0 }]);
                let mut domain = Domain::new(&problem);
                domain.propagate().unwrap();
                assert_eq!(
                    [in_row, integer].map(|col| domain.bounds(col).upper),
                    [expected_upper; 2]
                );
                let result = domain.decide_literal(Literal::at_least(continuous, 1.0));
                assert_eq!(result.is_ok(), factor < 1.0, "tolerance {feasibility}");
            }
        }
    }

    #[test]
    fn a_weight_beyond_single_precision_still_propagates() {
        let (mut problem, limit) = (Problem::default(), f64::from(1 << 24));
        let col = problem.add_variable("", Variable::binary(0.0));
        problem.add_row("", Bounds::at_most(limit), [Term { col, coefficient: limit + 1.0 }]);
        let mut domain = Domain::new_exact(&problem);
        domain.propagate().unwrap();
        assert_eq!(domain.bounds(col), Bounds::exactly(0.0));
    }
}
