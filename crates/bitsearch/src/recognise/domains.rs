//! Tightens the variables' ranges, to reveal 0/1 and fixed variables that are not declared so.

use std::collections::VecDeque;

use orbitope_base::{CsrStorage, Idx, IndexVec};
use orbitope_model::{Bounds, Col, Problem, Variable};

use super::compute_rounding_tolerance;
use super::inequality::{Inequality, compute_term_range};

/// The average number of visits per entry is limited, since propagation on wide ranges may not
/// converge.
const VISITS_PER_ENTRY: usize = 20;

pub(super) type Domains = IndexVec<Col, Bounds>;

/// The bounds of each variable, rounded inwards if it is an integer.
pub(crate) fn round_declared_bounds(problem: &Problem) -> Domains {
    let tolerance = compute_rounding_tolerance(problem);
    let round_bounds = |variable: &Variable| {
        let Bounds { lower, upper } = variable.bounds;
        if variable.kind.is_integer() {
            Bounds::new((lower - tolerance).ceil(), (upper + tolerance).floor())
        } else {
            variable.bounds
        }
    };
    problem.variables().iter().map(round_bounds).collect()
}

/// Ranges that keep every solution, or `None` if there is no solution.
/// Every variable must be integer or fixed.
pub(super) fn tighten_domains(problem: &Problem, inequalities: &[Inequality]) -> Option<Domains> {
    let mut domains = round_declared_bounds(problem);
    if domains.iter().any(|domain| domain.is_empty()) {
        return None;
    }
    propagate_inequalities(inequalities, &mut domains)?;
    Some(domains)
}

/// Removes the values that would violate an inequality even with its other terms at their minimum.
fn propagate_inequalities(inequalities: &[Inequality], domains: &mut Domains) -> Option<()> {
    let entries = inequalities.iter().enumerate().flat_map(|(index, inequality)| {
        inequality.terms().map(move |(col, _)| (col.index(), index))
    });
    let inequalities_by_col = CsrStorage::from_pairs(domains.len(), entries);
    let mut visits_left =
        VISITS_PER_ENTRY * inequalities_by_col.entries().len() + inequalities.len();
    let mut queue: VecDeque<usize> = (0..inequalities.len()).collect();
    let mut is_queued = vec![true; inequalities.len()];
    while let Some(index) = queue.pop_front() {
        let inequality = &inequalities[index];
        let Some(remaining_visits) = visits_left.checked_sub(1 + inequality.terms().len()) else {
            break;
        };
        visits_left = remaining_visits;
        for col in tighten_by_inequality(inequality, domains)? {
            let affected = inequalities_by_col[col.index()].iter();
            queue
                .extend(affected.filter(|&&other| !std::mem::replace(&mut is_queued[other], true)));
        }
        is_queued[index] = false;
    }
    Some(())
}

/// Tightens domains by one inequality. Returns the variables changed, or `None` if it cannot hold.
fn tighten_by_inequality(inequality: &Inequality, domains: &mut Domains) -> Option<Vec<Col>> {
    let finite_or_zero = |min_value: f64| if min_value.is_finite() { min_value } else { 0.0 };
    let slack = inequality.compute_slack(domains, |min_value, _| finite_or_zero(min_value));
    let unbounded_term_count = inequality
        .terms()
        .filter(|&(col, coefficient)| compute_term_range(coefficient, domains[col]).0.is_infinite())
        .count();
    if unbounded_term_count == 0 && slack < 0.0 {
        return None;
    }
    let mut changed = Vec::new();
    for (col, coefficient) in inequality.terms() {
        let domain = &mut domains[col];
        let (min_value, max_value) = compute_term_range(coefficient, *domain);
        // A term is limited only if all the others have a finite minimum.
        let term_limit = slack + finite_or_zero(min_value);
        if unbounded_term_count > usize::from(min_value.is_infinite())
            || max_value <= term_limit
            || domain.lower == domain.upper
        {
            continue;
        }
        if coefficient > 0.0 {
            domain.upper = (term_limit / coefficient).floor().max(domain.lower);
        } else {
            domain.lower = (term_limit / coefficient).ceil().min(domain.upper);
        }
        changed.push(col);
    }
    Some(changed)
}

/// Sets `upper = lower + 1` for each variable where one step up satisfies all rows that it relaxes,
/// and further steps do not improve the objective. A covering model thus needs no declared upper
/// bounds. Returns such a variable that has no cost, since its further values may be optimal too.
pub(super) fn cap_covering_variables(
    problem: &Problem,
    inequalities: &[Inequality],
    domains: &mut Domains,
) -> Option<Col> {
    let mut is_unit_step_sufficient: IndexVec<Col, bool> = problem
        .variables()
        .enumerated()
        .map(|(col, variable)| {
            let Bounds { lower, upper } = domains[col];
            lower.is_finite() && upper > lower + 1.0 && problem.sense.sign() * variable.cost >= 0.0
        })
        .collect();
    if !is_unit_step_sufficient.contains(&true) {
        return None;
    }
    for inequality in inequalities {
        let slack = inequality.compute_min_slack(domains);
        for (col, coefficient) in inequality.terms().filter(|&(_, coefficient)| coefficient < 0.0) {
            is_unit_step_sufficient[col] &= slack - coefficient >= 0.0;
        }
    }
    for (domain, _) in domains
        .iter_mut()
        .zip(is_unit_step_sufficient.iter())
        .filter(|(_, is_sufficient)| **is_sufficient)
    {
        domain.upper = domain.lower + 1.0;
    }
    domains
        .indices()
        .find(|&col| is_unit_step_sufficient[col] && problem.variables()[col].cost == 0.0)
}
