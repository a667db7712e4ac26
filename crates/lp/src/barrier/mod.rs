//! The primal-dual barrier method.
//!
//! Each iteration factors one matrix and solves with it several times. The *predictor* is the
//! affine scaling direction, and its step length determines the target for the complementarity
//! products. The *corrector* is the direction to that target. If a factorisation costs many solves,
//! centrality correctors reduce the outlying products for as long as that lengthens the step.
//!
//! The method determines no status. It passes a nearly optimal point to crossover, or it fails and
//! the simplex method solves the problem, which is then usually infeasible or unbounded.
//!
//! Sources: Mehrotra, "On the implementation of a primal-dual interior point method" (1992);
//! Gondzio, "Multiple centrality corrections in a primal-dual method for linear programming"
//! (1996).

mod form;
mod iterate;
mod newton;
mod normal;

use orbitope_base::{Idx, Stop};
use orbitope_model::Problem;
use orbitope_simplex::{LpStatus, ProgressCallback, SimplexStatistics};

use crate::detached;
use form::StandardForm;
use iterate::{Iterate, Residuals, Step};
use newton::NewtonSystem;
use normal::{NormalEquations, SymbolicFactor, compute_dense_threshold};

/// The relative error at which a point is optimal, and at which it is accurate enough for
/// crossover.
const TARGET_ERROR: f64 = 1e-8;
const USABLE_ERROR: f64 = 1e-4;
const MAX_ITERATIONS: u64 = 200;
/// The iteration count that work estimates assume.
const TYPICAL_ITERATIONS: u64 = 30;
/// The method ends after `STALL_LIMIT` iterations that do not reduce the error by the factor
/// `MIN_PROGRESS_FACTOR`, or after `FINAL_STALL_LIMIT` of them once the point is usable.
const STALL_LIMIT: u64 = 25;
const FINAL_STALL_LIMIT: u64 = 3;
const MIN_PROGRESS_FACTOR: f64 = 0.9;
/// The step length, as a fraction of the distance to the nearest bound.
const STEP_FRACTION: f64 = 0.999;
const MAX_CORRECTORS: u64 = 6;
/// A centrality corrector targets a step that is longer by `TARGET_STEP_INCREASE`, and is accepted
/// if it achieves `MIN_STEP_INCREASE`.
const TARGET_STEP_INCREASE: f64 = 0.2;
const MIN_STEP_INCREASE: f64 = 0.01;
/// Products within this factor of the target are not corrected.
const CENTRAL_FACTOR: f64 = 10.0;
/// The work of a direction for each entry of the matrix, and for each variable or finite bound.
const ENTRY_WORK: usize = 4;
const VECTOR_WORK: usize = 12;
/// The work of the ordering for each product in the normal equations.
const ORDERING_WORK: u64 = 10;

/// A point that is nearly optimal, but not basic.
pub(crate) struct InteriorPoint {
    pub values: Vec<f64>,
    pub duals: Vec<f64>,
}

/// An upper bound on the work of an ordering for each nonzero, whatever its estimate is.
const MAX_ORDERING_WORK_PER_NONZERO: u64 = 1000;

/// A problem that has been analysed for the barrier method.
pub(crate) struct Barrier {
    form: StandardForm,
    symbolic_factor: SymbolicFactor,
}

impl Barrier {
    /// Fails if the normal equations are too large to store, or if `stop` ends the analysis.
    pub fn new(problem: &Problem, stop: &Stop) -> Option<Self> {
        let form = StandardForm::new(problem);
        let analyse = move |_: &mut ProgressCallback| {
            Ok(SymbolicFactor::new(&form).map(|symbolic_factor| Self { form, symbolic_factor }))
        };
        let mut callback = |_| stop.check().map_err(LpStatus::Stopped);
        let max_work = MAX_ORDERING_WORK_PER_NONZERO * problem.nonzero_count() as u64;
        detached::run_interruptibly(
            Self::estimate_analysis_work(problem).max(max_work),
            &mut callback,
            analyse,
        )
        .ok()?
    }

    /// Estimates the work of [`new`](Self::new).
    pub fn estimate_analysis_work(problem: &Problem) -> u64 {
        let mut lens = vec![0; problem.variables().len()];
        let terms = problem.row_bounds().indices().flat_map(|row| problem.row_terms(row));
        terms.for_each(|term| lens[term.col.index()] += 1);
        let threshold = compute_dense_threshold(lens.iter().copied(), problem.row_bounds().len());
        let products =
            lens.iter().map(|&len| if len > threshold { len } else { len * (len + 1) / 2 });
        ORDERING_WORK * products.sum::<usize>() as u64
    }

    /// Estimates the work of [`solve`](Self::solve).
    pub fn estimate_solve_work(&self) -> u64 {
        self.compute_work(
            TYPICAL_ITERATIONS,
            TYPICAL_ITERATIONS * (3 + self.choose_corrector_count() / 2),
        )
    }

    /// Returns a nearly optimal point, unless the method fails. Fails if `callback` does.
    pub fn solve(self, callback: &mut ProgressCallback) -> Result<Option<InteriorPoint>, LpStatus> {
        detached::run_interruptibly(self.compute_work(1, 0), callback, move |callback| {
            self.follow_central_path(callback)
        })
    }

    fn follow_central_path(
        &self,
        callback: &mut ProgressCallback,
    ) -> Result<Option<InteriorPoint>, LpStatus> {
        // A factorisation is charged before it starts, so that the work clock does not wait for it.
        callback(SimplexStatistics {
            work: self.compute_work(1, 0),
            ..SimplexStatistics::default()
        })?;
        let Some(mut state) = BarrierState::create_initial(self) else { return Ok(None) };
        let (mut best, mut min_error, mut last_progress) = (None, f64::INFINITY, 0);
        for iterations in 0..MAX_ITERATIONS {
            let work = self.compute_work(iterations + 1, state.newton.solve_count);
            callback(SimplexStatistics { iterations, work, ..SimplexStatistics::default() })?;
            let error = state.residuals.compute_error(&self.form, &state.point);
            if error < MIN_PROGRESS_FACTOR * min_error {
                (min_error, last_progress) = (error, iterations);
                best = (error < USABLE_ERROR)
                    .then(|| self.form.unscale_point(&state.point.x, &state.point.y));
            }
            let stall_limit = if best.is_some() { FINAL_STALL_LIMIT } else { STALL_LIMIT };
            if error < TARGET_ERROR || iterations >= last_progress + stall_limit {
                break;
            }
            let work = self.compute_work(iterations + 2, state.newton.solve_count);
            callback(SimplexStatistics { iterations, work, ..SimplexStatistics::default() })?;
            if state.run_iteration(self.choose_corrector_count()).is_none() {
                break;
            }
        }
        Ok(best.map(|(values, duals)| InteriorPoint { values, duals }))
    }

    fn choose_corrector_count(&self) -> u64 {
        let ratio = self.symbolic_factor.factor_work / self.direction_work();
        u64::from(ratio.max(1).ilog2()).min(MAX_CORRECTORS)
    }

    fn direction_work(&self) -> u64 {
        let StandardForm { rows, costs, finite_bounds, .. } = &self.form;
        let passes =
            ENTRY_WORK * rows.entries().len() + VECTOR_WORK * (costs.len() + finite_bounds.len());
        self.symbolic_factor.solve_work + passes as u64 + 1
    }

    fn compute_work(&self, factorizations: u64, solve_count: u64) -> u64 {
        factorizations * (self.symbolic_factor.factor_work + self.direction_work())
            + solve_count * self.direction_work()
    }
}

/// The state of a solve.
struct BarrierState<'a> {
    newton: NewtonSystem<'a>,
    point: Iterate,
    residuals: Residuals,
    direction: Iterate,
    trial: Iterate,
    /// The change that the direction is to make in each product of a slack and its multiplier.
    product_changes: Vec<f64>,
}

impl<'a> BarrierState<'a> {
    fn create_initial(Barrier { form, symbolic_factor }: &'a Barrier) -> Option<Self> {
        let mut equations = NormalEquations::new(form, symbolic_factor)?;
        Some(Self {
            point: Iterate::create_initial(form, &mut equations)?,
            newton: NewtonSystem::new(form, equations),
            residuals: Residuals::default(),
            direction: Iterate::zero(form),
            trial: Iterate::zero(form),
            product_changes: vec![0.0; form.finite_bounds.len()],
        })
    }

    fn run_iteration(&mut self, corrector_count: u64) -> Option<()> {
        self.newton.factor_system(&self.point)?;
        let target = self.compute_predictor();
        let mut step = self.compute_corrector(target);
        for _ in 0..corrector_count {
            let Some(new_step) = self.try_centrality_corrector(target, step) else { break };
            step = new_step;
        }
        self.point.apply_step(&self.direction, step);
        Some(())
    }

    /// Returns the target for the products.
    fn compute_predictor(&mut self) -> f64 {
        let Self { newton, point, residuals, direction, product_changes, .. } = self;
        (0..product_changes.len())
            .for_each(|k| product_changes[k] = -point.slacks[k] * point.multipliers[k]);
        newton.solve(point, residuals, product_changes, false, direction);
        let total: f64 =
            point.compute_products_after(direction, point.compute_step(direction, 1.0)).sum();
        let (mean_product, predicted_mean) =
            (point.mean_product(), total / product_changes.len().max(1) as f64);
        mean_product * (predicted_mean / mean_product).min(1.0).powi(3)
    }

    fn compute_corrector(&mut self, target: f64) -> Step {
        let Self { newton, point, residuals, direction, product_changes, .. } = self;
        (0..product_changes.len()).for_each(|k| {
            product_changes[k] += target - direction.slacks[k] * direction.multipliers[k]
        });
        newton.solve(point, residuals, product_changes, true, direction);
        point.compute_step(direction, STEP_FRACTION)
    }

    /// Tries a centrality corrector, and returns its step if that is longer than `step`.
    fn try_centrality_corrector(&mut self, target: f64, step: Step) -> Option<Step> {
        let Self { newton, point, residuals, direction, trial, product_changes } = self;
        if step.primal + step.dual + TARGET_STEP_INCREASE > 2.0 {
            return None;
        }
        let [primal, dual] =
            [step.primal, step.dual].map(|length| (length + TARGET_STEP_INCREASE).min(1.0));
        let (min_product, max_product) = (target / CENTRAL_FACTOR, target * CENTRAL_FACTOR);
        for (product_changes, product) in product_changes
            .iter_mut()
            .zip(point.compute_products_after(direction, Step { primal, dual }))
        {
            *product_changes +=
                (product.max(min_product).min(max_product) - product).max(-max_product);
        }
        newton.solve(point, residuals, product_changes, true, trial);
        let new_step = point.compute_step(trial, STEP_FRACTION);
        let is_better =
            new_step.primal + new_step.dual >= step.primal + step.dual + MIN_STEP_INCREASE;
        is_better.then(|| {
            std::mem::swap(direction, trial);
            new_step
        })
    }
}
