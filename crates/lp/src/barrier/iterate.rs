//! A primal-dual point, and how far it is from optimal.

use super::form::StandardForm;
use super::normal::NormalEquations;

/// A point, or a direction to move one in. Slacks and multipliers are indexed like the form's
/// `finite_bounds`.
#[derive(Clone)]
pub(super) struct Iterate {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub slacks: Vec<f64>,
    pub multipliers: Vec<f64>,
}

/// The lengths of a step in the primal variables and in the dual ones.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub primal: f64,
    pub dual: f64,
}

impl Iterate {
    pub fn zero(form: &StandardForm) -> Self {
        let (slacks, multipliers) =
            (vec![0.0; form.finite_bounds.len()], vec![0.0; form.finite_bounds.len()]);
        Self { x: vec![0.0; form.costs.len()], y: vec![0.0; form.rhs.len()], slacks, multipliers }
    }

    /// Mehrotra's start: the least-squares solutions of the primal and the dual equations, with the
    /// slacks and multipliers shifted to be positive and of similar size.
    pub fn create_initial(form: &StandardForm, equations: &mut NormalEquations) -> Option<Self> {
        equations.factor(&vec![1.0; form.costs.len()])?;
        let (mut x, mut residual) = (form.origin.clone(), form.rhs.clone());
        form.add_product(-1.0, &x, &mut residual);
        equations.solve(&mut residual);
        form.add_transposed_product(1.0, &residual, &mut x);

        let (mut y, mut reduced_costs) = (vec![0.0; form.rhs.len()], form.costs.clone());
        form.add_product(1.0, &form.costs, &mut y);
        equations.solve(&mut y);
        form.add_transposed_product(-1.0, &y, &mut reduced_costs);

        let mut slacks: Vec<_> = form
            .finite_bounds
            .iter()
            .map(|finite_bound| finite_bound.sign * (x[finite_bound.var] - finite_bound.bound))
            .collect();
        let mut multipliers: Vec<_> = form
            .finite_bounds
            .iter()
            .map(|finite_bound| finite_bound.sign * reduced_costs[finite_bound.var])
            .collect();
        for values in [&mut slacks, &mut multipliers] {
            let shift = 1.0 - 1.5 * values.iter().copied().fold(0.0, f64::min);
            values.iter_mut().for_each(|value| *value += shift);
        }
        let half_product = dot(&slacks, &multipliers) / 2.0;
        let shifts =
            [&multipliers, &slacks].map(|others| half_product / others.iter().sum::<f64>());
        for (values, shift) in [&mut slacks, &mut multipliers].into_iter().zip(shifts) {
            values.iter_mut().for_each(|value| *value += shift);
        }
        Some(Self { x, y, slacks, multipliers })
    }

    /// The mean product of a slack and its multiplier, known as μ. It is zero at an optimum.
    pub fn mean_product(&self) -> f64 {
        dot(&self.slacks, &self.multipliers) / self.slacks.len().max(1) as f64
    }

    /// Each slack times its multiplier, as they would be after a step.
    pub fn compute_products_after(
        &self,
        direction: &Self,
        step: Step,
    ) -> impl Iterator<Item = f64> {
        let slacks = self
            .slacks
            .iter()
            .zip(&direction.slacks)
            .map(move |(slack, change)| slack + step.primal * change);
        let multipliers = self.multipliers.iter().zip(&direction.multipliers);
        slacks
            .zip(multipliers)
            .map(move |(slack, (multiplier, change))| slack * (multiplier + step.dual * change))
    }

    /// The longest step, up to 1, that covers `fraction` of the distance to the nearest bound.
    pub fn compute_step(&self, direction: &Self, fraction: f64) -> Step {
        let max_step = |values: &[f64], changes: &[f64]| {
            let rates = values.iter().zip(changes).map(|(value, change)| -change / value);
            fraction
                / rates
                    .fold(fraction, |max_rate, rate| if rate > max_rate { rate } else { max_rate })
        };
        Step {
            primal: max_step(&self.slacks, &direction.slacks),
            dual: max_step(&self.multipliers, &direction.multipliers),
        }
    }

    pub fn apply_step(&mut self, direction: &Self, step: Step) {
        let add = |values: &mut [f64], changes: &[f64], length: f64| {
            values.iter_mut().zip(changes).for_each(|(value, change)| *value += length * change);
        };
        add(&mut self.x, &direction.x, step.primal);
        add(&mut self.slacks, &direction.slacks, step.primal);
        add(&mut self.y, &direction.y, step.dual);
        add(&mut self.multipliers, &direction.multipliers, step.dual);
    }
}

/// The residuals of a point in the linear conditions of optimality.
#[derive(Default)]
pub(super) struct Residuals {
    /// `b − A·x`.
    pub rows: Vec<f64>,
    /// `slack − sign·(x − bound)`.
    pub finite_bounds: Vec<f64>,
    /// `c − Aᵀ·y − Σ sign·multiplier`.
    pub costs: Vec<f64>,
}

impl Residuals {
    /// Computes the residuals of `point`. Returns the maximum of its relative primal and dual
    /// errors and gap.
    pub fn compute_error(&mut self, form: &StandardForm, point: &Iterate) -> f64 {
        self.rows.clone_from(&form.rhs);
        form.add_product(-1.0, &point.x, &mut self.rows);
        self.costs.clone_from(&form.costs);
        form.add_transposed_product(-1.0, &point.y, &mut self.costs);
        self.finite_bounds.clear();
        for ((finite_bound, slack), multiplier) in
            form.finite_bounds.iter().zip(&point.slacks).zip(&point.multipliers)
        {
            self.finite_bounds
                .push(slack - finite_bound.sign * (point.x[finite_bound.var] - finite_bound.bound));
            self.costs[finite_bound.var] -= finite_bound.sign * multiplier;
        }
        let primal = compute_max_norm(&self.rows).max(compute_max_norm(&self.finite_bounds))
            / (1.0 + compute_max_norm(&point.x));
        let dual = compute_max_norm(&self.costs) / (1.0 + compute_max_norm(&form.costs));
        let gap = dot(&point.slacks, &point.multipliers) / (1.0 + dot(&form.costs, &point.x).abs());
        if gap.is_nan() { f64::INFINITY } else { primal.max(dual).max(gap) }
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

pub(super) fn compute_max_norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |max, value| if value.abs() > max { value.abs() } else { max })
}
