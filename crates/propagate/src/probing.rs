//! Probing: trying both values of each binary variable, and propagating each.
//!
//! A value that fails is ruled out. A bound that follows from both values holds globally. A binary
//! that follows the probed one both ways is equivalent to it. The rest is kept as implications.
//!
//! Source: Savelsbergh, "Preprocessing and probing techniques for mixed integer programming
//! problems" (1994).

use orbitope_base::{CsrStorage, Idx, IndexVec, Stop};
use orbitope_model::Col;

use crate::{Cliques, Conflict, Domain, Literal, Neighbourhood, View};

/// The average number of implications of each kind per view is limited to `IMPLICATIONS_PER_VIEW`.
const IMPLICATIONS_PER_VIEW: usize = 30;
/// Each fixing or equivalence adds this fraction of the initial budget.
const BUDGET_INCREASE_PER_SUCCESS: f64 = 0.05;
/// The maximum ratio of the extended budget to the initial budget.
const MAX_BUDGET_FACTOR: f64 = 20.0;

/// If the binary view `trigger` is true, some view is at least `value`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Implication {
    /// The condition.
    pub trigger: View,
    /// The bound that follows.
    pub value: f64,
}

/// Two binary views that are true together or not at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Equivalence(pub View, pub View);

/// The implications of the binary variables.
#[derive(Clone, Debug, Default)]
pub struct Implications {
    /// The implications between binary variables.
    pub cliques: Cliques,
    /// The pairs of equivalent binary views.
    pub equivalences: Vec<Equivalence>,
    bounds: CsrStorage<Implication>,
}

impl Implications {
    /// The implied bounds of a view that is not binary.
    pub fn get_implied_bounds(&self, view: View) -> &[Implication] {
        &self.bounds[view.index()]
    }
}

/// Probes the binary variables of `domain` on level 0 for about `budget` work units. Each success
/// extends the budget.
pub fn probe_binaries(
    domain: &mut Domain,
    budget: u64,
    stop: &Stop,
) -> Result<Implications, Conflict> {
    domain.propagate()?;
    let mut prober = Prober::new(domain);
    let cols = (0..domain.trail.lower.len() / 2).map(Col::new);
    let mut order: Vec<_> = cols.filter(|&col| domain.is_binary(col)).collect();
    let occurrences = |view| domain.inequalities.occurrence_count(view);
    order.sort_by_key(|&col| {
        std::cmp::Reverse(occurrences(View::from_col(col)) + occurrences(!View::from_col(col)))
    });

    let start = domain.work();
    for col in order {
        let budget_factor = (1.0 + BUDGET_INCREASE_PER_SUCCESS * prober.success_count as f64)
            .min(MAX_BUDGET_FACTOR);
        let used_work = domain.work() - start + prober.neighbourhood.work;
        if used_work as f64 > budget as f64 * budget_factor || stop.check().is_err() {
            break;
        }
        if domain.is_binary(col) {
            prober.probe_view(View::from_col(col), domain)?;
        }
    }
    let Prober { cliques, equivalences, bounds, .. } = prober;
    let bounds = CsrStorage::from_pairs(domain.trail.lower.len(), bounds.iter().copied());
    Ok(Implications { cliques, equivalences, bounds })
}

struct Prober {
    cliques: Cliques,
    neighbourhood: Neighbourhood,
    equivalences: Vec<Equivalence>,
    /// Implications, each with the index of the view that it bounds.
    bounds: Vec<(usize, Implication)>,
    max_cliques: usize,
    /// The bounds that follow from the first value tried. It is all −∞ between probes.
    first_bounds: IndexVec<View, f64>,
    success_count: usize,
}

impl Prober {
    fn new(domain: &Domain) -> Self {
        let (cliques, view_count) = (Cliques::from_rows(domain), domain.trail.lower.len());
        Self {
            neighbourhood: Neighbourhood::new(&cliques),
            max_cliques: cliques.clique_count() + IMPLICATIONS_PER_VIEW * view_count,
            cliques,
            equivalences: Vec::new(),
            bounds: Vec::new(),
            first_bounds: vec![f64::NEG_INFINITY; view_count].into(),
            success_count: 0,
        }
    }

    fn probe_view(&mut self, view: View, domain: &mut Domain) -> Result<(), Conflict> {
        let Some(if_true) = self.compute_consequences(view, domain) else {
            return domain.propagate();
        };
        let Some(if_false) = self.compute_consequences(!view, domain) else {
            return domain.propagate();
        };
        self.record_implications(view, &if_true, domain);
        self.record_implications(!view, &if_false, domain);

        if_true.iter().for_each(|literal| self.first_bounds[literal.view] = literal.value);
        for &Literal { view: other, value } in &if_false {
            if domain.is_binary(other.col()) && self.first_bounds[!other].is_finite() {
                self.equivalences.push(Equivalence(!view, other));
                self.success_count += 1;
            }
            domain.assume_globally(Literal {
                view: other,
                value: value.min(self.first_bounds[other]),
            });
        }
        if_true.iter().for_each(|literal| self.first_bounds[literal.view] = f64::NEG_INFINITY);
        domain.propagate()
    }

    /// Returns the bounds that `view` implies for other variables. On a conflict, fixes `view` to
    /// false and returns `None`.
    fn compute_consequences(&mut self, view: View, domain: &mut Domain) -> Option<Vec<Literal>> {
        let literal = domain.get_upper_bound_literal(view);
        let is_final =
            |domain: &Domain, change: &Literal| domain.lower(change.view) == change.value;
        let result = domain.decide_literal(literal).ok();
        let changes = result.map(|()| {
            domain
                .current_level_changes()
                .skip(1)
                .filter(|change| is_final(domain, change))
                .collect()
        });
        domain.backtrack(0);
        if result.is_none() {
            domain.assume_globally(literal.negated());
            self.success_count += 1;
        }
        changes
    }

    fn record_implications(&mut self, trigger: View, consequences: &[Literal], domain: &Domain) {
        self.neighbourhood.visit_neighbours(&self.cliques, trigger, |_| {});
        for &Literal { view, value } in consequences {
            if !domain.is_binary(view.col()) {
                if self.bounds.len() < IMPLICATIONS_PER_VIEW * self.first_bounds.len() {
                    self.bounds.push((view.index(), Implication { trigger, value }));
                }
            } else if !self.neighbourhood.contains(!view)
                && self.cliques.clique_count() < self.max_cliques
            {
                self.cliques.add_clique([trigger, !view]);
            }
        }
    }
}
