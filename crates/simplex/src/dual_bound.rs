//! Lower bounds on the objective that hold despite rounding errors and tolerances.
//!
//! For any row multipliers `y`, let `d = c − [A −I]ᵀ·y`. Every solution has `c·x = d·x`, so the
//! minimum of `d·x` over the variables' bounds is a lower bound. It does not depend on the accuracy
//! of `y`, only on that of `d`, whose error is tracked. With `c = 0`, a positive minimum proves
//! infeasibility.
//!
//! Source: Neumaier and Shcherbina, "Safe bounds in linear and mixed-integer linear programming"
//! (2004).

use std::hint::select_unpredictable;

use orbitope_base::{CompensatedSum, SparseEntry, TrackedSum};
use orbitope_model::Bounds;

use crate::point::Point;
use crate::program::Program;

/// A reduced cost below this fraction of the smallest nonzero cost is roundoff error in the duals.
const NEGLIGIBLE_COST_RATIO: f64 = 1e-12;
/// One that may exceed this fraction is not, even if it has cancelled: beside a large penalty it
/// can be a real cost, along a ray.
const SIGNIFICANT_COST_RATIO: f64 = 1e-4;

/// Accumulates the minimum of `d·x` over the bounds of `x`, rounded down.
#[derive(Clone, Copy, Debug)]
pub struct LagrangianBound {
    sum: CompensatedSum,
    error: f64,
    min_cost: f64,
    max_value: f64,
}

impl LagrangianBound {
    /// `min_cost` is the smallest absolute value of a nonzero cost, or zero if there is none, and
    /// `max_value` is the largest absolute value of a variable in the current solution.
    pub fn new(min_cost: f64, max_value: f64) -> Self {
        Self { sum: CompensatedSum::default(), error: 0.0, min_cost, max_value: max_value.max(1.0) }
    }

    /// Adds the term of one variable. `get_value` returns its value in the current solution.
    #[inline]
    pub fn add_variable(
        &mut self,
        reduced_cost: TrackedSum,
        bounds: Bounds,
        get_value: impl FnOnce() -> f64,
    ) {
        let (rate, error) = (reduced_cost.value, reduced_cost.error_bound());
        let mut value = select_unpredictable(rate > 0.0, bounds.lower, bounds.upper);
        if rate.abs() <= error || value.is_infinite() {
            if reduced_cost.magnitude == 0.0 {
                return;
            }
            value = bounds.clamp(get_value());
            let directions =
                [(error - rate, bounds.upper - value), (error + rate, value - bounds.lower)];
            for (gain_rate, distance) in directions {
                if gain_rate > 0.0 {
                    self.error += gain_rate * self.limit_distance(reduced_cost, distance);
                }
            }
        }
        self.sum.add(rate * value);
        self.error += error * value.abs();
    }

    /// Returns the bound, which may be minus infinity.
    pub fn value(&self) -> f64 {
        self.sum.value() - self.error
    }

    /// Whether `reduced_cost` cannot be distinguished from zero.
    pub(crate) fn is_roundoff(&self, reduced_cost: TrackedSum) -> bool {
        let size = reduced_cost.value.abs();
        let may_be_significant = self.min_cost > 0.0
            && size + reduced_cost.error_bound() > SIGNIFICANT_COST_RATIO * self.min_cost;
        !may_be_significant
            && (reduced_cost.has_cancelled() || size <= NEGLIGIBLE_COST_RATIO * self.min_cost)
    }

    /// Roundoff error times an infinite `distance` would make every bound infinite. It is charged
    /// over the size of the current solution instead, so that it cannot hide a real cost either.
    pub(crate) fn limit_distance(&self, reduced_cost: TrackedSum, distance: f64) -> f64 {
        if distance.is_infinite() && self.is_roundoff(reduced_cost) {
            self.max_value
        } else {
            distance
        }
    }
}

/// The last proven bound of a simplex, in scaled units, with the reduced costs that it is computed
/// from.
#[derive(Clone, Debug)]
pub(crate) struct DualBound {
    pub value: f64,
    pub reduced_costs: Vec<TrackedSum>,
}

impl Default for DualBound {
    fn default() -> Self {
        Self { value: f64::NEG_INFINITY, reduced_costs: Vec::new() }
    }
}

impl DualBound {
    /// Bounds the program's objective by means of `duals`, indexed by row. Returns the work done.
    pub fn bound_objective(&mut self, program: &Program, point: &Point, duals: &[f64]) -> u64 {
        self.reduced_costs.clear();
        self.reduced_costs.extend(program.costs.iter().map(|&cost| TrackedSum::new(cost)));
        let duals = duals.iter().enumerate().filter(|(_, dual)| **dual != 0.0);
        let duals = duals.map(|(row, &dual)| SparseEntry::new(row, dual));
        let work;
        (self.value, work) =
            self.minimize_lagrangian(program, point, duals, program.min_costs.scaled);
        work
    }

    /// Returns a lower bound on `−multipliersᵀ·[A −I]·x`, which is zero at every solution, and the
    /// work done.
    pub fn bound_violation(
        &mut self,
        program: &Program,
        point: &Point,
        multipliers: &[SparseEntry],
    ) -> (f64, u64) {
        self.reduced_costs.clear();
        self.reduced_costs.resize(program.variable_count(), TrackedSum::default());
        self.minimize_lagrangian(program, point, multipliers.iter().copied(), TABLEAU_MIN_COST)
    }

    fn minimize_lagrangian(
        &mut self,
        program: &Program,
        point: &Point,
        multipliers: impl Iterator<Item = SparseEntry>,
        min_cost: f64,
    ) -> (f64, u64) {
        let mut work = 3 * program.variable_count();
        let (structural, logical) = self.reduced_costs.split_at_mut(program.column_count());
        for multiplier in multipliers {
            let (row, factor) = (multiplier.index(), multiplier.value);
            let Bounds { lower, upper } = point.bounds(structural.len() + row);
            // Any multipliers are valid, and one with the wrong sign would give minus infinity.
            if if factor > 0.0 { lower } else { upper }.is_finite() {
                logical[row] = TrackedSum::new(factor);
                for entry in &program.rows[row] {
                    structural[entry.index()].add(-factor * entry.value);
                }
                work += program.rows[row].len();
            }
        }
        let mut bound = LagrangianBound::new(min_cost, point.compute_max_basic_value());
        for (var, (&reduced_cost, &bounds)) in
            self.reduced_costs.iter().zip(point.all_bounds()).enumerate()
        {
            bound.add_variable(reduced_cost, bounds, || point.value(var));
        }
        (bound.value(), work as u64)
    }
}

/// Replaces the smallest cost when a tableau row is bounded. A big M makes real entries as small
/// as its reciprocal, so only those at the factorisation's drop tolerance count as roundoff error.
pub(crate) const TABLEAU_MIN_COST: f64 = crate::tolerances::NEGLIGIBLE / NEGLIGIBLE_COST_RATIO;
