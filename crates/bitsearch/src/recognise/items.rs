//! Classifies each variable: fixed, an item, or an auxiliary variable of the side rows.

use orbitope_base::IndexVec;
use orbitope_model::{Bounds, Col, Problem};

use super::MAX_EXACT_NUMBER;
use super::domains::Domains;
use super::inequality::Inequality;
use crate::packing::Item;

/// One fixing can allow the next, along a chain of any length.
const MAX_FIXING_PASSES: usize = 8;

/// The variables that are not fixed.
pub(super) struct VariableClasses {
    /// For each variable, how much raising it by 1 improves the objective, or the row that replaces that.
    pub gains: IndexVec<Col, f64>,
    /// For each variable, its index among the items and then the auxiliary variables.
    pub indices: IndexVec<Col, Option<Item>>,
    /// The variables with a gain. To *choose* an item is to give it the value that gains.
    pub item_cols: Vec<Col>,
    pub auxiliary_cols: Vec<Col>,
    pub is_feasibility_problem: bool,
}

impl VariableClasses {
    /// Without an objective, the longest inequality takes its place, as in `sum(x) >= 23`.
    pub fn new(problem: &Problem, inequalities: &[Inequality], domains: &Domains) -> Self {
        let gains = problem.variables().iter().map(|it| -problem.sense.sign() * it.cost);
        let classes = Self::from_gains(gains.collect(), domains);
        if !classes.item_cols.is_empty() {
            return classes;
        }
        let max_length = inequalities.iter().map(|it| it.terms().len()).max();
        let longest = inequalities.iter().filter(|it| Some(it.terms().len()) == max_length);
        // An equation gives two inequalities, and the rows decide which of them is the objective.
        let candidates = longest.take(2).map(|inequality| {
            let mut gains = IndexVec::from(vec![0.0; domains.len()]);
            inequality.terms().for_each(|(col, coefficient)| gains[col] = -coefficient);
            Self { is_feasibility_problem: true, ..Self::from_gains(gains, domains) }
        });
        let count_knapsacks = |classes: &Self| {
            inequalities.iter().filter(|it| classes.find_non_packing_col(it).is_none()).count()
        };
        candidates.max_by_key(count_knapsacks).unwrap_or(classes)
    }

    fn from_gains(gains: IndexVec<Col, f64>, domains: &Domains) -> Self {
        let unfixed = domains.indices().filter(|&col| domains[col].lower < domains[col].upper);
        let (item_cols, auxiliary_cols): (Vec<_>, Vec<_>) =
            unfixed.partition(|&col| gains[col] != 0.0);
        let mut indices = IndexVec::from(vec![None; domains.len()]);
        for (index, &col) in (0..).zip(item_cols.iter().chain(&auxiliary_cols)) {
            indices[col] = Some(index);
        }
        Self { gains, indices, item_cols, auxiliary_cols, is_feasibility_problem: false }
    }

    /// Returns a variable that keeps `inequality` from being a knapsack, whose activity only choosing raises.
    pub fn find_non_packing_col(&self, inequality: &Inequality) -> Option<Col> {
        let mut terms = self.list_unfixed_terms(inequality);
        let increases_activity =
            |col, it: f64| self.gains[col] != 0.0 && (self.gains[col] > 0.0) == (it > 0.0);
        terms.find(|&(col, coefficient)| !increases_activity(col, coefficient)).map(|(col, _)| col)
    }

    /// Returns the point at which no item is chosen, and each other variable is at its lower bound.
    pub fn compute_base_values(&self, domains: &Domains) -> IndexVec<Col, f64> {
        domains.indices().map(|col| self.get_values(col, domains).0).collect()
    }

    /// Returns the nonzero terms of `inequality` whose variables are not fixed.
    pub fn list_unfixed_terms(
        &self,
        inequality: &Inequality<'_>,
    ) -> impl Iterator<Item = (Col, f64)> + Clone {
        inequality
            .terms()
            .filter(|&(col, coefficient)| self.indices[col].is_some() && coefficient != 0.0)
    }

    /// Whether `inequality` is a multiple of the objective, and so only limits its value.
    pub fn is_objective_limit(&self, inequality: &Inequality) -> bool {
        let mut ratios = self.list_unfixed_terms(inequality).map(|(col, it)| self.gains[col] / it);
        !self.is_feasibility_problem
            && ratios.clone().count() == self.item_cols.len()
            && ratios.next().is_some_and(|first| first != 0.0 && ratios.all(|it| it == first))
    }

    /// Returns the value of a variable if no item is chosen, and the value that choosing it gives.
    pub fn get_values(&self, col: Col, domains: &Domains) -> (f64, f64) {
        let Bounds { lower, upper } = domains[col];
        if self.gains[col] < 0.0 { (upper, lower) } else { (lower, upper) }
    }
}

/// Fixes each variable at a bound towards which neither the objective nor any inequality worsens (dual
/// fixing), and removes the inequalities that this satisfies. Returns a fixed variable that has no
/// cost, since fixing that may discard optima.
pub(super) fn fix_dominated_variables(
    problem: &Problem,
    inequalities: &mut Vec<Inequality>,
    domains: &mut Domains,
) -> Option<Col> {
    let mut zero_cost_col = None;
    for _ in 0..MAX_FIXING_PASSES {
        let mut is_locked = IndexVec::<Col, _>::from(vec![[false; 2]; domains.len()]);
        for (col, coefficient) in inequalities.iter().flat_map(Inequality::terms) {
            is_locked[col][usize::from(coefficient > 0.0)] |= coefficient != 0.0;
        }
        let mut has_changed = false;
        for (col, variable) in problem.variables().enumerated() {
            let (Bounds { lower, upper }, cost) =
                (domains[col], problem.sense.sign() * variable.cost);
            let value = match is_locked[col] {
                _ if lower == upper => continue,
                [false, _] if cost >= 0.0 && lower.is_finite() => lower,
                [_, false] if cost <= 0.0 && upper.is_finite() => upper,
                _ => continue,
            };
            if upper - lower > 1.0 && value.abs() > MAX_EXACT_NUMBER {
                continue;
            }
            (domains[col], has_changed) = (Bounds::exactly(value), true);
            zero_cost_col = zero_cost_col.or((cost == 0.0).then_some(col));
        }
        if !has_changed {
            break;
        }
        inequalities.retain(|inequality| inequality.compute_min_slack(domains) < 0.0);
    }
    zero_cost_col
}
