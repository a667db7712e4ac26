//! The objective values that solutions can have, and so how much better the next one must be.

use orbitope_base::find_common_unit;
use orbitope_model::Problem;

/// Where any value is possible, two count as equal if they differ by `RELATIVE_RESOLUTION` times
/// their size, or by `ABSOLUTE_RESOLUTION` times the minimum of 1 and the largest cost.
const ABSOLUTE_RESOLUTION: f64 = 1e-6;
const RELATIVE_RESOLUTION: f64 = 1e-9;
/// The absolute resolution is at most this fraction of the objective or the smallest nonzero cost,
/// so that an unused penalty does not loosen it.
const MAX_RELATIVE_RESOLUTION: f64 = 5e-7;
/// At more steps than this from zero, the rounding error of a bound can exceed half a step.
const MAX_STEP_COUNT: f64 = 1e14;
/// An LP bound may be wrong by this fraction of a step, plus ten times the relative resolution.
const STEP_MARGIN: f64 = 1e-3;
/// An LP may leave a continuous variable this far from its best value.
const CONTINUOUS_TOLERANCE: f64 = 1e-5;

/// The step between objective values, and the resolution where there is none.
#[derive(Clone, Copy, Debug)]
pub struct ObjectiveGranularity {
    /// Every objective value is `origin` plus an integer number of steps, if there is a step.
    origin: f64,
    step: Option<f64>,
    resolution: f64,
    min_cost: f64,
    /// How far the tolerances of an LP can move its objective.
    pub(crate) objective_tolerance: f64,
}

impl ObjectiveGranularity {
    pub(crate) fn from_problem(problem: &Problem) -> Self {
        let objective_variables =
            || problem.variables().iter().filter(|variable| variable.cost != 0.0);
        let costs = objective_variables().map(|variable| variable.cost.abs());
        let is_integral = objective_variables().all(|variable| variable.kind.is_integer());
        let continuous = objective_variables().filter(|variable| !variable.kind.is_integer());
        Self {
            objective_tolerance: CONTINUOUS_TOLERANCE
                * continuous.map(|it| it.cost.abs()).fold(0.0, f64::max),
            min_cost: problem.find_min_cost().unwrap_or(1.0),
            origin: problem.sense.sign() * problem.objective_constant,
            step: is_integral.then(|| find_common_unit(costs.clone())).flatten(),
            resolution: ABSOLUTE_RESOLUTION
                * costs.reduce(f64::max).map_or(1.0, |cost| cost.min(1.0)),
        }
    }

    /// Returns this granularity with the step of `presolved`, if that is coarser. The resolution
    /// stays, since presolve may have removed the small costs that the incumbent still differs by.
    pub(crate) fn adopt_coarser_step(self, presolved: &Problem) -> Option<Self> {
        let Self { origin, step, objective_tolerance, .. } = Self::from_problem(presolved);
        (step > self.step).then_some(Self { origin, step, objective_tolerance, ..self })
    }

    /// Returns the cutoff above which a bound proves that no solution is better than `objective`.
    pub(crate) fn compute_improving_cutoff(&self, objective: f64) -> f64 {
        match self.get_step_at(objective) {
            _ if objective.is_infinite() => objective,
            Some(step) => {
                let resolution = self.compute_resolution(objective).min(step / 4.0);
                self.origin
                    + (((objective - resolution - self.origin) / step).ceil() - 1.0) * step
                    + self.compute_margin(objective, step)
            }
            None => objective - self.compute_resolution(objective),
        }
    }

    /// Returns the cutoff above which a bound proves that no solution is as good as `objective`.
    pub(crate) fn compute_tie_cutoff(&self, objective: f64) -> f64 {
        match self.get_step_at(objective) {
            _ if objective.is_infinite() => objective,
            Some(step) => {
                let resolution = self.compute_resolution(objective).min(step / 4.0);
                self.origin
                    + ((objective + resolution - self.origin) / step).floor() * step
                    + self.compute_margin(objective, step)
            }
            None => objective + self.compute_resolution(objective),
        }
    }

    /// Returns the minimum value above `cutoff` that a solution can have.
    pub(crate) fn find_next_value(&self, cutoff: f64) -> f64 {
        match self.get_step_at(cutoff) {
            Some(step) => self.origin + (((cutoff - self.origin) / step).floor() + 1.0) * step,
            _ => cutoff.next_up(),
        }
    }

    /// Raises an LP bound to the minimum value that a solution can have.
    pub(crate) fn round_up(&self, bound: f64) -> f64 {
        match self.get_step_at(bound) {
            Some(step) => {
                self.origin
                    + ((bound - self.compute_margin(bound, step) - self.origin) / step).ceil()
                        * step
            }
            _ => bound,
        }
    }

    fn compute_resolution(&self, objective: f64) -> f64 {
        // The constant term can only tighten the resolution.
        let size = (objective - self.origin).abs().min(objective.abs());
        self.resolution
            .min(MAX_RELATIVE_RESOLUTION * size.max(self.min_cost))
            .max(RELATIVE_RESOLUTION * size)
            .max(4.0 * f64::EPSILON * objective.abs().max(self.origin.abs()))
    }

    /// Returns the step, if doubles can resolve it near `objective`.
    fn get_step_at(&self, objective: f64) -> Option<f64> {
        let size = (objective - self.origin).abs().max(self.origin.abs());
        self.step.filter(|step| size <= MAX_STEP_COUNT * step)
    }

    fn compute_margin(&self, objective: f64, step: f64) -> f64 {
        (STEP_MARGIN * step + 10.0 * RELATIVE_RESOLUTION * (objective - self.origin).abs())
            .min(step / 2.0)
    }
}
