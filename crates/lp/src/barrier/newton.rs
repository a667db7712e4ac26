//! Newton directions. With `s` for a slack, `z` for its multiplier and `σ` for its bound's sign:
//!
//! ```text
//! A·Δx = row residual          Aᵀ·Δy + Σ σ·Δz = cost residual
//! σ·Δx − Δs = bound residual    z·Δs + s·Δz = target change in s·z
//! ```
//!
//! Eliminating `Δs` and `Δz` leaves `Δx = D·(Aᵀ·Δy − h)`, where `1/D = Σ z/s` and `h` gathers the
//! right-hand sides. Putting that into the first equation gives the normal equations for `Δy`.

use super::form::StandardForm;
use super::iterate::{Iterate, Residuals, compute_max_norm};
use super::normal::NormalEquations;

/// A variable with no bound near it would get an infinite weight. It is treated as if it had a
/// bound at `MAX_BOUND_DISTANCE` times its own size or a typical slack.
const MAX_BOUND_DISTANCE: f64 = 100.0;
/// A direction is refined while its row residual exceeds both `MAX_RESIDUAL_FRACTION` of the
/// point's row residual and `MIN_RESIDUAL`.
const MAX_RESIDUAL_FRACTION: f64 = 0.05;
const MIN_RESIDUAL: f64 = 1e-10;
const MAX_REFINEMENTS: usize = 2;

pub(super) struct NewtonSystem<'a> {
    form: &'a StandardForm,
    equations: NormalEquations<'a>,
    /// The diagonal `D`.
    weights: Vec<f64>,
    row_buffer: Vec<f64>,
    variable_buffer: Vec<f64>,
    /// The number of solves with the normal equations so far.
    pub solve_count: u64,
}

impl<'a> NewtonSystem<'a> {
    pub fn new(form: &'a StandardForm, equations: NormalEquations<'a>) -> Self {
        let variable_buffer = vec![0.0; form.costs.len()];
        Self {
            form,
            equations,
            weights: variable_buffer.clone(),
            row_buffer: Vec::new(),
            variable_buffer,
            solve_count: 0,
        }
    }

    /// Prepares for directions from `point`. Fails if its values are not finite.
    pub fn factor_system(&mut self, point: &Iterate) -> Option<()> {
        let mean_product = point.mean_product().max(f64::EPSILON) / MAX_BOUND_DISTANCE.powi(2);
        self.weights.fill(0.0);
        for ((finite_bound, slack), multiplier) in
            self.form.finite_bounds.iter().zip(&point.slacks).zip(&point.multipliers)
        {
            self.weights[finite_bound.var] += multiplier / slack;
        }
        let typical = estimate_geometric_mean(&point.slacks).max(1.0);
        for (weight, x) in self.weights.iter_mut().zip(&point.x) {
            let size = typical * typical + x * x;
            *weight = size / (*weight * size + mean_product);
        }
        self.equations.factor(&self.weights)
    }

    /// Finds the `direction` that removes the residuals and changes each product by
    /// `product_changes`. Set `should_refine` for a direction in which a step is taken.
    pub fn solve(
        &mut self,
        point: &Iterate,
        residuals: &Residuals,
        product_changes: &[f64],
        should_refine: bool,
        direction: &mut Iterate,
    ) {
        let finite_bounds = &self.form.finite_bounds;
        direction.x.iter_mut().zip(&residuals.costs).for_each(|(x, residual)| *x = -residual);
        for (k, finite_bound) in finite_bounds.iter().enumerate() {
            direction.x[finite_bound.var] += finite_bound.sign
                * (product_changes[k] + point.multipliers[k] * residuals.finite_bounds[k])
                / point.slacks[k];
        }
        direction.x.iter_mut().zip(&self.weights).for_each(|(x, weight)| *x *= weight);
        direction.y.fill(0.0);

        let max_residual =
            (MAX_RESIDUAL_FRACTION * compute_max_norm(&residuals.rows)).max(MIN_RESIDUAL);
        for pass in 0..=if should_refine { MAX_REFINEMENTS } else { 0 } {
            self.row_buffer.clone_from(&residuals.rows);
            self.form.add_product(-1.0, &direction.x, &mut self.row_buffer);
            if pass > 0 && compute_max_norm(&self.row_buffer) <= max_residual {
                break;
            }
            self.refine_direction(direction);
        }
        for (k, finite_bound) in finite_bounds.iter().enumerate() {
            direction.slacks[k] =
                finite_bound.sign * direction.x[finite_bound.var] - residuals.finite_bounds[k];
            direction.multipliers[k] =
                (product_changes[k] - point.multipliers[k] * direction.slacks[k]) / point.slacks[k];
        }
    }

    /// Changes `Δy`, and `Δx` with it, so as to remove the error in `row_buffer`.
    fn refine_direction(&mut self, direction: &mut Iterate) {
        self.equations.solve(&mut self.row_buffer);
        direction.y.iter_mut().zip(&self.row_buffer).for_each(|(y, change)| *y += change);
        self.variable_buffer.fill(0.0);
        self.form.add_transposed_product(1.0, &self.row_buffer, &mut self.variable_buffer);
        for ((x, change), weight) in
            direction.x.iter_mut().zip(&self.variable_buffer).zip(&self.weights)
        {
            *x += weight * change;
        }
        self.solve_count += 1;
    }
}

/// Approximates the geometric mean of positive `values` within a few percent. The bit pattern of a
/// double is nearly linear in its logarithm.
fn estimate_geometric_mean(values: &[f64]) -> f64 {
    let total: u128 = values.iter().map(|value| u128::from(value.to_bits())).sum();
    f64::from_bits((total / values.len().max(1) as u128) as u64)
}
