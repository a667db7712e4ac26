//! What is needed to keep a derived inequality valid despite rounding errors in its coefficients.
//!
//! An error `e` in the coefficient of `x` changes the left side by at most `e·max|x|`, which is added
//! to the right side. Far bounds would make that term, and any term measured from them, dominate the
//! inequality. So they are not used, which is always valid.
//!
//! Source: Cook, Dash, Fukasawa and Goycoolea, "Numerically safe Gomory mixed-integer cuts" (2009).

use orbitope_base::TrackedSum;
use orbitope_model::Bounds;

/// A bound further than `MAX_BOUND_DISTANCE` from the variable's LP value is treated as infinite.
pub(crate) const MAX_BOUND_DISTANCE: f64 = 1e7;

/// The global range of a variable, for deriving inequalities.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SafeRange {
    /// The global bounds without the far ones.
    pub bounds: Bounds,
    /// The largest absolute value among the finite `bounds` and the LP value.
    pub magnitude: f64,
}

impl SafeRange {
    #[inline]
    pub fn new(global_bounds: Bounds, lp_value: f64) -> Self {
        let bounds = global_bounds.relax_far_ends(lp_value, MAX_BOUND_DISTANCE);
        let finite_size = |bound: f64| if bound.is_finite() { bound.abs() } else { 0.0 };
        let magnitude =
            lp_value.abs().max(finite_size(bounds.lower)).max(finite_size(bounds.upper));
        Self { bounds, magnitude }
    }

    /// Returns a bound on the effect of the rounding error in the variable's `coefficient`.
    #[inline]
    pub fn bound_error(&self, coefficient: TrackedSum) -> f64 {
        coefficient.error_bound() * self.magnitude
    }

    /// Returns a constant that can replace the variable's term on the left side of a `≤` inequality.
    /// There is none if the term has no lower bound, unless `coefficient` stands for zero.
    #[inline]
    pub fn bound_term(&self, coefficient: TrackedSum) -> Option<f64> {
        let bound = if coefficient.value > 0.0 { self.bounds.lower } else { self.bounds.upper };
        if bound.is_finite() {
            Some(coefficient.value * bound)
        } else {
            coefficient.has_cancelled().then(|| -coefficient.value.abs() * self.magnitude)
        }
    }
}
