//! Iterative refinement of a basic solution, with residuals in twice the precision.
//!
//! A penalty of 1e9 in the basis makes duals of that size, whose rounding errors exceed a cost of
//! 1e-7. Refinement gives each value and reduced cost an error that is small relative to itself.
//!
//! That exposes the input's own rounding errors: in doubles, `0.1 + 0.2 − 0.3` is not zero. Their
//! effect on each result is estimated by solving with random perturbations of their size.
//!
//! Sources: Wilkinson, "Rounding errors in algebraic processes" (1963); Kenney and Laub,
//! "Small-sample statistical condition estimates for general matrix functions" (1994).

use orbitope_base::{CompensatedSum, Rng, SparseEntry, TrackedSum};

use crate::Simplex;
use crate::dual_bound::LagrangianBound;
use crate::factor::MAX_LANES;

/// The number of solves with the basis. The size of the last correction estimates the error.
const STEP_COUNT: usize = 3;
/// On a nearly singular basis the corrections do not shrink. So the duals count only if their last
/// correction is below this fraction of the first.
const MAX_CORRECTION_RATIO: f64 = 1e-10;
/// The error of a value that the last correction still changes is that correction times this
/// factor.
const UNCONVERGED_ERROR_FACTOR: f64 = 1e3;
/// Right-hand sides are scaled to this size, since the factors drop small results.
const RHS_MAGNITUDE: f64 = (1u64 << 40) as f64;
/// A value is moved to a bound within this multiple of its sensitivity to the input's rounding.
const SNAP_TOLERANCE: f64 = 64.0 * f64::EPSILON;
/// A double with at least `EXACT_TRAILING_ZEROS` trailing zero bits is assumed to be an exact
/// input.
const EXACT_TRAILING_ZEROS: u32 = 8;
/// The work of one step, in passes over the program.
const PASSES_PER_STEP: u64 = 4;
const SEED: u64 = 1963;

/// The values of all variables in a basic solution.
pub(crate) struct RefinedValues {
    pub values: Vec<f64>,
    /// The last correction of each basic variable, by position.
    pub errors: Vec<f64>,
}

impl RefinedValues {
    /// Returns a lower bound on `costs·x` at the exact basic solution, whose variables are `basic`.
    pub fn bound_objective(&self, costs: &[f64], basic: &[usize]) -> f64 {
        let mut sum = CompensatedSum::default();
        costs.iter().zip(&self.values).for_each(|(&cost, &value)| sum.add_product(cost, value));
        let errors = basic.iter().zip(&self.errors).map(|(&var, error)| costs[var].abs() * error);
        sum.value() - errors.sum::<f64>()
    }
}

impl Simplex {
    /// Computes the basic values accurately. One that differs from a bound only through the
    /// rounding of the input is moved to that bound.
    pub(crate) fn compute_refined_values(&mut self) -> RefinedValues {
        let Self { program, point, factor, .. } = self;
        let mut values = Vec::from_iter((0..program.variable_count()).map(|var| point.value(var)));
        let mut errors = vec![0.0; program.row_count()];
        for _ in 0..STEP_COUNT {
            let residuals = program.rows.iter().enumerate().map(|(row, entries)| {
                let mut sum = CompensatedSum::new(-values[program.column_count() + row]);
                entries
                    .iter()
                    .for_each(|entry| sum.add_product(entry.value, values[entry.index()]));
                sum.value()
            });
            errors.fill(0.0);
            let Some((rhs, unit)) = scale_rhs(residuals) else { break };
            let mut forward = factor.begin_forward_solve();
            forward.add(0, &rhs, 1.0);
            forward.solve(|position, [change]| {
                let (value, error) = (&mut values[point.basic[position]], (unit * change).abs());
                *value -= unit * change;
                let is_converged = error <= f64::EPSILON * value.abs();
                errors[position] =
                    if is_converged { error } else { UNCONVERGED_ERROR_FACTOR * error };
            });
            self.work += PASSES_PER_STEP * program.pass_work();
        }
        let mut refined = RefinedValues { values, errors };
        self.snap_to_bounds(&mut refined);
        refined
    }

    /// Replaces the basic values by refined ones, and returns those.
    pub(crate) fn refine_basic_values(&mut self) -> RefinedValues {
        let refined = self.compute_refined_values();
        for (basic, &var) in self.point.basic_values.iter_mut().zip(&self.point.basic) {
            basic.value = refined.values[var];
        }
        refined
    }

    fn snap_to_bounds(&mut self, RefinedValues { values, errors }: &mut RefinedValues) {
        let Self { program, point, factor, .. } = self;
        let input_error = |var: usize| match point.position(var) {
            Some(_) => 0.0,
            None => estimate_input_error(values[var]),
        };
        let row_errors = program.rows.iter().enumerate().map(|(row, entries)| {
            let terms = entries.iter().map(|entry| {
                estimate_input_error(entry.value) * values[entry.index()].abs()
                    + entry.value.abs() * input_error(entry.index())
            });
            terms.sum::<f64>() + input_error(program.column_count() + row)
        });
        let Some((rhs, unit)) = scale_rhs(row_errors) else { return };
        let (mut forward, mut rng) =
            (factor.begin_forward_solve::<MAX_LANES>(), Rng::with_seed(SEED));
        for lane in 0..MAX_LANES {
            forward.add(lane, &randomize_entries(&rhs, &mut rng), 1.0);
        }
        forward.solve(|position, samples| {
            let (var, bounds) = (point.basic[position], point.basic_values[position].bounds);
            let sensitivity = unit * samples.into_iter().map(f64::abs).fold(0.0, f64::max);
            let is_near = |bound: &f64| (values[var] - bound).abs() <= SNAP_TOLERANCE * sensitivity;
            if let Some(bound) = [bounds.lower, bounds.upper].into_iter().find(is_near) {
                (values[var], errors[position]) = (bound, 0.0);
            }
        });
        self.work += PASSES_PER_STEP * program.pass_work();
    }

    /// Computes the reduced costs for `costs` accurately. The magnitude of each is its sensitivity
    /// to the rounding of the input, so that [`TrackedSum::has_cancelled`] applies. Returns `None`
    /// if the refinement does not converge.
    pub(crate) fn compute_refined_reduced_costs(
        &mut self,
        costs: &[f64],
    ) -> Option<Vec<TrackedSum>> {
        let Self { program, point, factor, .. } = self;
        let mut sums = Vec::from_iter(costs.iter().map(|&cost| CompensatedSum::new(cost)));
        let mut magnitudes = Vec::from_iter(costs.iter().map(|&cost| estimate_input_error(cost)));
        let (mut duals, mut first_size) = (Vec::new(), None);
        for step in 1..=STEP_COUNT {
            let residuals = point.basic.iter().map(|&var| sums[var].value());
            let Some((rhs, unit)) = scale_rhs(residuals) else { break };
            factor.solve_row(&rhs, &mut duals);
            let size = unit * duals.iter().map(|dual| dual.value.abs()).fold(0.0, f64::max);
            let max_size = MAX_CORRECTION_RATIO * *first_size.get_or_insert(size);
            if step == STEP_COUNT && size > max_size {
                return None;
            }
            for dual in &duals {
                let multiplier = unit * dual.value;
                for entry in program.equation(dual.index()) {
                    sums[entry.index()].add_product(-multiplier, entry.value);
                    magnitudes[entry.index()] += multiplier.abs()
                        * match step {
                            STEP_COUNT => entry.value.abs() / TrackedSum::MAX_CANCELLED_RATIO,
                            _ => estimate_input_error(entry.value),
                        };
                }
            }
            self.work += PASSES_PER_STEP * program.pass_work();
        }
        if let Some((rhs, unit)) = scale_rhs(point.basic.iter().map(|&var| magnitudes[var])) {
            factor.solve_row(&randomize_entries(&rhs, &mut Rng::with_seed(SEED)), &mut duals);
            for dual in &duals {
                for entry in program.equation(dual.index()) {
                    magnitudes[entry.index()] += (unit * dual.value * entry.value).abs();
                }
            }
        }
        point.basic.iter().for_each(|&var| sums[var] = CompensatedSum::default());
        let pairs = sums.into_iter().zip(magnitudes);
        Some(pairs.map(|(sum, magnitude)| TrackedSum { value: sum.value(), magnitude }).collect())
    }

    /// Lists each nonbasic variable whose entry of `reduced_costs` has the wrong sign, with the
    /// decrease of the objective that it allows. `roundoff` says which entries are roundoff error.
    pub(crate) fn list_dual_violations(
        &self,
        reduced_costs: &[TrackedSum],
        roundoff: &LagrangianBound,
    ) -> Vec<(usize, f64)> {
        let candidates = reduced_costs.iter().zip(self.point.all_move_directions()).enumerate();
        let violations = candidates.filter(|(_, (cost, move_directions))| {
            cost.value != 0.0 && move_directions.allows(-cost.value)
        });
        let compute_gain = |var: usize, cost: TrackedSum| {
            cost.value.abs() * roundoff.limit_distance(cost, self.point.range(var))
        };
        violations.map(|(var, (&cost, _))| (var, compute_gain(var, cost))).collect()
    }
}

/// Returns the error of storing an input number as the double `value`, in units of `f64::EPSILON`.
/// An exact number gets the error of a compensated sum.
fn estimate_input_error(value: f64) -> f64 {
    let is_exact = value.to_bits().trailing_zeros() >= EXACT_TRAILING_ZEROS;
    value.abs() * if is_exact { f64::EPSILON } else { 1.0 }
}

/// Returns the nonzeros of `dense` divided by a power of two, and that divisor, if there are any.
fn scale_rhs(dense: impl Iterator<Item = f64>) -> Option<(Vec<SparseEntry>, f64)> {
    let nonzeros = dense.enumerate().filter(|(_, value)| value.is_normal());
    let mut entries = Vec::from_iter(nonzeros.map(|(index, value)| SparseEntry::new(index, value)));
    let max_size = entries.iter().map(|entry| entry.value.abs()).reduce(f64::max)?;
    let unit = crate::scaling::round_to_power_of_two(max_size) / RHS_MAGNITUDE;
    entries.iter_mut().for_each(|entry| entry.value /= unit);
    Some((entries, unit))
}

/// Multiplies each entry by a random factor from 1 to 2 with a random sign.
fn randomize_entries(entries: &[SparseEntry], rng: &mut Rng) -> Vec<SparseEntry> {
    let mut draw_factor = || (1.0 + rng.f64()) * if rng.bool() { 1.0 } else { -1.0 };
    entries
        .iter()
        .map(|entry| SparseEntry::new(entry.index(), entry.value * draw_factor()))
        .collect()
}
