//! From a sum of rows to a cut that is safe to put into the LP.

use orbitope_base::{CsrStorage, Idx, TrackedSum};
use orbitope_model::{Col, Row, Term};

use super::knapsack::{Knapsack, KnapsackCut, ReducedEquation, add_nonzero};
use super::point::SeparationPoint;
use super::{Cut, cover, mir};
use crate::accumulator::Accumulator;
use crate::relaxation::Relaxation;

/// Coefficients below `MIN_RELATIVE_COEFFICIENT` times the largest are removed, by weakening the cut.
const MIN_RELATIVE_COEFFICIENT: f64 = 1e-6;
/// A cut has at most `BASE_LENGTH + LENGTH_FRACTION × column_count` terms.
const BASE_LENGTH: f64 = 100.0;
const LENGTH_FRACTION: f64 = 0.15;
/// Beyond its error bound, the limit is loosened by this fraction of the terms at the LP solution,
/// so that the cut does not make the LP infeasible at a vertex where it is tight.
const RELATIVE_MARGIN: f64 = 1e-12;
/// A cut in integer variables alone is also loosened by this fraction of its largest coefficient.
/// In other cuts a continuous variable would take up that margin.
const INTEGER_MARGIN: f64 = 1e-9;
const MIN_EFFICACY: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub(super) struct CutGenerator {
    /// An equation `Σ coefficient·variable = 0` in the variables of a `SeparationPoint`.
    pub equation: Accumulator,
    reduced: ReducedEquation,
    knapsack: Knapsack,
    sum: Accumulator,
    pub work: u64,
}

impl CutGenerator {
    pub fn clear(&mut self, point: &SeparationPoint) {
        self.equation.reset(point.variables.len());
    }

    /// Adds a multiple of the equation that defines a row's activity.
    pub fn add_row(&mut self, row: Row, multiplier: f64, lp: &Relaxation, point: &SeparationPoint) {
        let (terms, _) = lp.row(row);
        self.equation.add_terms(terms, multiplier);
        self.equation.add(point.column_count + row.index(), -multiplier);
        self.work += 10 + 3 * terms.len() as u64;
    }

    /// Aggregates the rows by each list of `multipliers`, and generates cuts until `budget` is
    /// spent.
    pub fn generate_from_multipliers(
        &mut self,
        multipliers: &CsrStorage<(Row, f64)>,
        lp: &Relaxation,
        point: &SeparationPoint,
        budget: u64,
    ) -> Vec<Cut> {
        let (mut cuts, end_work) = (Vec::new(), self.work + budget);
        for list in multipliers.iter() {
            if self.work > end_work {
                break;
            }
            self.clear(point);
            list.iter().for_each(|&(row, multiplier)| self.add_row(row, multiplier, lp, point));
            self.generate_cuts(lp, point, &mut cuts);
        }
        cuts
    }

    /// Makes a cut from each direction of the equation, if it can. Returns whether it made any.
    pub fn generate_cuts(
        &mut self,
        lp: &Relaxation,
        point: &SeparationPoint,
        cuts: &mut Vec<Cut>,
    ) -> bool {
        self.work += 20 + 8 * self.equation.len() as u64;
        if !self.reduced.load_equation(&self.equation, point) {
            return false;
        }
        let count = cuts.len();
        for sign in [1.0, -1.0] {
            cuts.extend(self.generate_for_sign(sign, false, lp, point));
            if self.knapsack.has_outflow {
                cuts.extend(self.generate_for_sign(sign, true, lp, point));
            }
        }
        cuts.len() > count
    }

    fn generate_for_sign(
        &mut self,
        sign: f64,
        drops_outflow: bool,
        lp: &Relaxation,
        point: &SeparationPoint,
    ) -> Option<Cut> {
        self.work += 50 + 15 * self.reduced.terms.len() as u64;
        if !self.knapsack.load_equation(&self.reduced, sign, drops_outflow, point) {
            return None;
        }
        let candidates = [
            cover::generate_cut(&self.knapsack, &mut self.work),
            mir::generate_cut(&mut self.knapsack, &mut self.work),
        ];
        let scored =
            candidates.into_iter().flatten().map(|cut| (self.knapsack.compute_efficacy(&cut), cut));
        let efficacious = scored.filter(|(efficacy, _)| *efficacy > MIN_EFFICACY);
        let (_, best) = efficacious.reduce(|a, b| if b.0 > a.0 * (1.0 + 1e-6) { b } else { a })?;
        self.finalize_cut(&best, lp, point)
    }

    /// Substitutes the row activities out of `cut`, and returns it if it is still violated.
    fn finalize_cut(
        &mut self,
        cut: &KnapsackCut,
        lp: &Relaxation,
        point: &SeparationPoint,
    ) -> Option<Cut> {
        let Self { knapsack, sum, work, .. } = self;
        sum.reset(point.column_count);
        let limit = knapsack.expand_cut(cut, point, |var, coefficient| {
            match var.checked_sub(point.column_count) {
                Some(row) => {
                    let (terms, _) = lp.row(Row::new(row));
                    *work += 3 * terms.len() as u64;
                    sum.add_terms(terms, coefficient);
                }
                None => sum.add(var, coefficient),
            }
        });
        *work += 200 + 10 * knapsack.len() as u64 + 30 * sum.len() as u64;
        // An excess over the knapsack's limit acts on the cut as one more slack does.
        let error = cut.slack_factor * knapsack.error;
        postprocess_cut(sum, limit, error, point)
            .filter(|cut| cut.compute_efficacy(&lp.values) > MIN_EFFICACY)
    }
}

/// Removes fixed variables and tiny terms, tightens the coefficients of integers, and scales.
/// Every solution satisfies `Σ sum ≤ limit + error`, apart from the errors that the sums track.
fn postprocess_cut(
    sum: &Accumulator,
    mut limit: TrackedSum,
    mut error: f64,
    point: &SeparationPoint,
) -> Option<Cut> {
    let state = |term: &Term| &point.variables[term.col.index()];
    let max_term = |term: &Term| {
        -term.coefficient.abs() * state(term).get_bound_and_distance(-term.coefficient).0
    };
    let unfixed = sum.iter().filter(|&(col, _)| point.variables[col].range() > 0.0);
    let max_coefficient = unfixed.map(|(_, coefficient)| coefficient.abs()).reduce(f64::max)?;
    let (mut terms, mut size) = (Vec::new(), 0.0);
    for (col, coefficient) in sum.sums() {
        let state = &point.variables[col];
        error += state.safe.bound_error(coefficient);
        size += (coefficient.value * state.value).abs();
        if state.range() == 0.0
            || coefficient.value.abs() < MIN_RELATIVE_COEFFICIENT * max_coefficient
        {
            add_nonzero(&mut limit, -state.safe.bound_term(coefficient)?);
        } else {
            terms.push(Term { col: Col::new(col), coefficient: coefficient.value });
        }
    }
    if !limit.value.is_finite()
        || terms.len() as f64 > BASE_LENGTH + LENGTH_FRACTION * point.column_count as f64
    {
        return None;
    }
    let mut excess = TrackedSum::new(-limit.value);
    terms.iter().for_each(|term| add_nonzero(&mut excess, max_term(term)));
    let (excess, excess_error) = (excess.value, excess.error_bound());
    if excess < MIN_RELATIVE_COEFFICIENT * max_coefficient {
        return None;
    }
    let mut is_tightened = false;
    for term in
        terms.iter_mut().filter(|term| state(term).is_integer && term.coefficient.abs() > excess)
    {
        add_nonzero(&mut limit, -max_term(term));
        term.coefficient = excess.copysign(term.coefficient);
        add_nonzero(&mut limit, max_term(term));
        is_tightened = true;
    }
    error += limit.error_bound() + if is_tightened { excess_error } else { 0.0 };
    let limit = limit.value;
    let is_integral = |value: f64| (value - value.round()).abs() < 1e-10;
    // An integral left side cannot exceed an integral limit by less than 1.
    if is_integral(limit)
        && error < 0.5
        && terms.iter().all(|term| {
            state(term).is_integer && state(term).range() <= 100.0 && is_integral(term.coefficient)
        })
    {
        terms.iter_mut().for_each(|term| term.coefficient = term.coefficient.round());
        return Some(Cut::new(terms, limit.round()));
    }
    let scale = terms.iter().map(|term| term.coefficient.abs()).fold(0.0, f64::max).recip();
    terms.iter_mut().for_each(|term| term.coefficient *= scale);
    let margin = if terms.iter().all(|term| state(term).is_integer) { INTEGER_MARGIN } else { 0.0 };
    Some(Cut::new(terms, (limit + error + RELATIVE_MARGIN * size) * scale + margin))
}
