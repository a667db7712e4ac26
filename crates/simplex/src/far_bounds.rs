//! Bounds such as 1e19, which modellers write in place of infinity.
//!
//! A variable that is nonbasic at such a bound makes the basic values cancel to roundoff error. So
//! a bound beyond `max_distance` is treated as infinite until a solution or a ray violates it.

use orbitope_model::Bounds;

use crate::{LpStatus, Simplex};

/// The initial `max_distance` is at least `MIN_DISTANCE`, and `FORCED_VALUE_FACTOR` times the
/// largest absolute value that some bound forces on its variable.
const MIN_DISTANCE: f64 = 1e7;
const FORCED_VALUE_FACTOR: f64 = 1e3;
/// A violated bound restores all bounds up to this multiple of its distance.
const GROWTH_FACTOR: f64 = 16.0;

/// Decides which bounds the simplex method works with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundFilter {
    max_distance: f64,
    has_relaxed_bound: bool,
}

impl Default for BoundFilter {
    fn default() -> Self {
        Self { max_distance: MIN_DISTANCE, has_relaxed_bound: false }
    }
}

impl BoundFilter {
    pub fn new(all_bounds: &[Bounds]) -> Self {
        let forced_values = all_bounds.iter().map(|bounds| bounds.clamp(0.0).abs());
        Self::default().with_min_distance(FORCED_VALUE_FACTOR * forced_values.fold(0.0, f64::max))
    }

    /// Returns `bounds` without the ends that are too far from their point nearest to zero.
    #[inline]
    pub fn relax_bounds(&mut self, bounds: Bounds) -> Bounds {
        let relaxed = bounds.relax_far_ends(bounds.clamp(0.0), self.max_distance);
        self.has_relaxed_bound |= relaxed != bounds;
        relaxed
    }

    /// Returns a filter that also keeps the bounds up to `distance`.
    pub fn with_min_distance(self, distance: f64) -> Self {
        Self { max_distance: self.max_distance.max(distance), ..self }
    }
}

impl Simplex {
    /// Restores the nearest relaxed bound that the solution or the ray violates, after a solve
    /// that ended with `status`. Returns whether there was one, so that the solve must continue.
    pub(crate) fn enforce_far_bounds(&mut self, status: LpStatus) -> bool {
        let has_solution = matches!(status, LpStatus::Optimal | LpStatus::Unbounded);
        if !has_solution || !self.point.bound_filter.has_relaxed_bound {
            return false;
        }
        let basic = self.point.basic.iter().zip(&self.point.basic_values);
        let excesses = basic
            .map(|(&var, basic)| (var, basic.value - self.program.bounds[var].clamp(basic.value)));
        let ray = self.certificate.iter().filter(|_| status == LpStatus::Unbounded);
        let ray = ray.filter(|entry| entry.value.abs() > self.tolerances.pivot);
        let directions = excesses.chain(ray.map(|entry| (entry.index(), entry.value)));
        let distances = directions.filter(|&(_, rate)| rate != 0.0).filter_map(|(var, rate)| {
            let get_end = |bounds: Bounds| if rate > 0.0 { bounds.upper } else { bounds.lower };
            let (bounds, working_bounds) = (self.program.bounds[var], self.point.bounds(var));
            (get_end(bounds) != get_end(working_bounds))
                .then(|| (get_end(bounds) - bounds.clamp(0.0)).abs())
        });
        let Some(distance) = distances.reduce(f64::min) else { return false };
        self.keep_bounds_within(GROWTH_FACTOR * distance);
        true
    }

    /// Makes the simplex method work with all bounds up to `distance`.
    pub(crate) fn keep_bounds_within(&mut self, distance: f64) {
        self.point.bound_filter = self.point.bound_filter.with_min_distance(distance);
        if self.point.bound_filter.has_relaxed_bound {
            self.point.reload_bounds(&self.program);
            self.recompute_values();
        }
    }
}
