//! Reduced-cost fixing: moving a nonbasic variable raises the LP bound by its reduced cost for each
//! unit, so it can move only as far as the cutoff allows.

use orbitope_model::{Col, Term};
use orbitope_propagate::{Domain, Literal, View};

use crate::node_solver::NodeSolver;

/// Smaller reduced costs are not used. It is also the margin by which a bound is rounded outwards.
const MIN_REDUCED_COST: f64 = 1e-6;
/// A continuous range is tightened only if that leaves at most this fraction of it.
const MAX_CONTINUOUS_FRACTION: f64 = 0.5;

/// A view whose increase above `base` costs `rate` per unit.
#[derive(Clone, Copy, Debug)]
struct ReducedCost {
    view: View,
    base: f64,
    rate: f64,
    is_integer: bool,
}

impl ReducedCost {
    /// The tighter bound that follows if the objective may rise by `gap`.
    #[inline]
    fn compute_bound(&self, gap: f64, upper: f64) -> Option<Literal> {
        let range = upper - self.base;
        if self.rate * range * if self.is_integer { 1.0 } else { MAX_CONTINUOUS_FRACTION } <= gap {
            return None;
        }
        let max_increase = gap / self.rate * (1.0 + MIN_REDUCED_COST) + MIN_REDUCED_COST;
        let tighter = if self.is_integer {
            self.base + max_increase.floor()
        } else {
            self.base + max_increase.max(1e-3)
        };
        (tighter < upper && max_increase < 1e9)
            .then_some(Literal { view: !self.view, value: -tighter })
    }
}

/// The reduced costs of root LPs, which fix more variables globally whenever the cutoff falls.
#[derive(Clone, Debug, Default)]
pub(crate) struct RootReducedCosts {
    /// Each LP's bound and reduced costs. Different LPs fix different variables.
    solves: Vec<(f64, Vec<ReducedCost>)>,
}

impl RootReducedCosts {
    const MAX_SOLVES: usize = 4;

    pub fn tighten_bounds(&self, cutoff: f64, domain: &mut Domain) {
        for (bound, reduced_costs) in self.solves.iter().filter(|(bound, _)| *bound <= cutoff) {
            for reduced_cost in reduced_costs {
                let bounds = domain.global_bounds(reduced_cost.view.col());
                let upper =
                    if reduced_cost.view.is_negated() { -bounds.lower } else { bounds.upper };
                reduced_cost
                    .compute_bound(cutoff - bound, upper)
                    .inspect(|&literal| domain.assume_globally(literal));
            }
        }
    }
}

impl NodeSolver {
    /// Stores the reduced costs of the LP just solved at the root, and applies them.
    pub fn apply_root_reduced_costs(&mut self, cutoff: f64) {
        let reduced_costs =
            self.presolved.cols().filter_map(|col| self.get_reduced_cost(col)).collect();
        let solves = &mut self.root_reduced_costs.solves;
        if solves.len() == RootReducedCosts::MAX_SOLVES {
            // The first is kept: with no cuts, its reduced costs are often the largest.
            solves.remove(1);
        }
        solves.push((self.lp.simplex.dual_bound(), reduced_costs));
        self.root_reduced_costs.tighten_bounds(cutoff, &mut self.domain);
        self.other_work += 30 * self.presolved.column_count() as u64;
    }

    /// The bounds on integer variables that the LP just solved implies for its node.
    pub fn compute_reduced_cost_fixings(&mut self, cutoff: f64) -> Vec<Literal> {
        if cutoff.is_infinite() {
            return Vec::new();
        }
        self.other_work += 8 * self.presolved.integers.len() as u64;
        let gap = (cutoff - self.lp.simplex.dual_bound()).max(0.0);
        let reduced_costs =
            self.presolved.integers.iter().filter_map(|&col| self.get_reduced_cost(col));
        reduced_costs
            .filter_map(|reduced_cost| {
                reduced_cost.compute_bound(gap, -self.domain.lower(!reduced_cost.view))
            })
            .collect()
    }

    #[inline]
    fn get_reduced_cost(&self, col: Col) -> Option<ReducedCost> {
        if self.domain.is_fixed(col) {
            return None;
        }
        let coefficient = self.lp.simplex.get_safe_reduced_cost(col);
        let view = View::from_term(Term { col, coefficient });
        let reduced_cost = ReducedCost {
            view,
            base: self.domain.lower(view),
            rate: coefficient.abs(),
            is_integer: self.presolved.is_integer(col),
        };
        (reduced_cost.rate > MIN_REDUCED_COST && reduced_cost.base.is_finite())
            .then_some(reduced_cost)
    }
}
