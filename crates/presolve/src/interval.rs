//! Arithmetic on intervals whose ends may be infinite.

use orbitope_base::snap_to_decimal;
use orbitope_model::{BasisStatus, Bounds};

/// The relative difference that counts as roundoff error. There is no absolute part, since the
/// small numbers of a model can be as significant as its large ones.
pub(crate) const RELATIVE_ROUNDOFF: f64 = 1e-12;

/// The absolute and relative tolerances for large numbers, which detect a difference of 1 in 10¹³.
const MAX_ABSOLUTE_ERROR: f64 = 1e-9;
const LARGE_VALUE_ROUNDOFF: f64 = 1e-14;

/// Whether `left ≤ right` up to roundoff error. `tolerance_factor` scales the absolute tolerance.
pub(crate) fn is_at_most(left: f64, right: f64, tolerance_factor: f64) -> bool {
    let tolerance = || {
        (RELATIVE_ROUNDOFF * left.abs())
            .min(tolerance_factor * MAX_ABSOLUTE_ERROR + LARGE_VALUE_ROUNDOFF * left.abs())
    };
    left <= right || (left.is_finite() && left - right <= tolerance())
}

/// The violation of a row that is allowed when a bound is rounded to an integer.
const INTEGER_ROUNDING_TOLERANCE: f64 = 5e-7;

/// Whether `value` is infinite, or integral up to roundoff error.
pub(crate) fn is_integral(value: f64) -> bool {
    value.is_infinite() || (value - value.round()).abs() <= 4.0 * f64::EPSILON * value.abs()
}

/// Rounds `bounds` inwards to integers. They come from a row in which the coefficient is `entry`.
pub(crate) fn round_inwards(bounds: Bounds, entry: f64, tolerance_factor: f64) -> Bounds {
    let tolerance = tolerance_factor * INTEGER_ROUNDING_TOLERANCE / entry.abs().max(1.0);
    let round_down =
        |bound: f64| if is_integral(bound) { bound.round() } else { (bound + tolerance).floor() };
    Bounds::new(0.0 - round_down(-bounds.lower), round_down(bounds.upper))
}

/// The values of `factor·x` for `x` within `bounds`. The factor must not be zero.
pub(crate) fn scale_interval(bounds: Bounds, factor: f64) -> Bounds {
    let (from_lower, from_upper) = (factor * bounds.lower, factor * bounds.upper);
    if factor > 0.0 {
        Bounds::new(from_lower, from_upper)
    } else {
        Bounds::new(from_upper, from_lower)
    }
}

/// The values of `x / divisor` for `x` within `bounds`.
pub(crate) fn divide_interval(bounds: Bounds, divisor: f64) -> Bounds {
    let (from_lower, from_upper) = (bounds.lower / divisor, bounds.upper / divisor);
    if divisor > 0.0 {
        Bounds::new(from_lower, from_upper)
    } else {
        Bounds::new(from_upper, from_lower)
    }
}

/// The values of `x + y`.
pub(crate) fn add_intervals(x: Bounds, y: Bounds) -> Bounds {
    Bounds::new(add_without_roundoff(x.lower, y.lower), add_without_roundoff(x.upper, y.upper))
}

/// The values of `x − y`.
pub(crate) fn subtract_intervals(x: Bounds, y: Bounds) -> Bounds {
    add_intervals(x, y.negated())
}

/// Returns `x + y` without the roundoff error that cancellation exposes.
pub(crate) fn add_without_roundoff(x: f64, y: f64) -> f64 {
    snap_to_decimal(x + y, x.abs())
}

/// A variable at a bound further than this from its range's point nearest to zero would absorb the
/// other terms of its rows.
const MAX_BOUND_DISTANCE: f64 = 1e7;

/// Returns `bounds` without the ends at which a rule must not choose to put a variable.
pub(crate) fn relax_far_ends(bounds: Bounds) -> Bounds {
    bounds.relax_far_ends(bounds.clamp(0.0), MAX_BOUND_DISTANCE)
}

pub(crate) fn has_far_end(bounds: Bounds) -> bool {
    relax_far_ends(bounds) != bounds
}

/// The end of `bounds` that a nonbasic status names.
pub(crate) fn get_bound(bounds: Bounds, bound_status: BasisStatus) -> f64 {
    match bound_status {
        BasisStatus::AtLower => bounds.lower,
        BasisStatus::AtUpper => bounds.upper,
        BasisStatus::Basic | BasisStatus::Free => 0.0,
    }
}

/// The status of `factor·x`, given that of `x`.
pub(crate) fn scale_status(status: BasisStatus, factor: f64) -> BasisStatus {
    if factor > 0.0 { status } else { status.negated() }
}

/// Returns the bound that is active for a nonzero reduced cost or `dual`.
pub(crate) fn get_active_status(dual: f64) -> BasisStatus {
    if dual < 0.0 { BasisStatus::AtUpper } else { BasisStatus::AtLower }
}

/// Returns a status that a nonbasic variable with these bounds can have.
pub(crate) fn choose_nonbasic_status(bounds: Bounds) -> BasisStatus {
    match (bounds.lower.is_finite(), bounds.upper.is_finite()) {
        (false, false) => BasisStatus::Free,
        _ if bounds.upper < -bounds.lower => BasisStatus::AtUpper,
        _ => BasisStatus::AtLower,
    }
}

/// Which ends of an interval were taken from another.
#[derive(Clone, Copy)]
pub(crate) struct TightenedEnds {
    lower: bool,
    upper: bool,
}

impl TightenedEnds {
    pub fn is_tightened_at(self, bound_status: BasisStatus) -> bool {
        (bound_status == BasisStatus::AtLower && self.lower)
            || (bound_status == BasisStatus::AtUpper && self.upper)
    }
}

/// Returns the intersection of `current` and `imposed`, if it is not empty.
pub(crate) fn intersect_intervals(
    current: Bounds,
    imposed: Bounds,
    tolerance_factor: f64,
) -> Option<(Bounds, TightenedEnds)> {
    let tightened = TightenedEnds {
        lower: imposed.lower > current.lower,
        upper: imposed.upper < current.upper,
    };
    let (lower, upper) = (current.lower.max(imposed.lower), current.upper.min(imposed.upper));
    let intersection = match (
        is_at_most(lower, upper, tolerance_factor),
        is_at_most(upper, lower, tolerance_factor),
    ) {
        (false, _) => return None,
        (true, false) => Bounds::new(lower, upper),
        (true, true) => Bounds::exactly(if tightened.lower { upper } else { lower }),
    };
    Some((intersection, tightened))
}

/// A sum of intervals from which one term can be removed.
#[derive(Clone, Copy, Default)]
pub(crate) struct IntervalSum {
    lower: EndpointSum,
    upper: EndpointSum,
}

#[derive(Clone, Copy, Default)]
struct EndpointSum {
    finite: f64,
    /// The maximum absolute value of a finite term, which bounds the roundoff error.
    max_term: f64,
    infinite_count: u32,
}

impl EndpointSum {
    fn add(&mut self, term: f64) {
        let finite = if term.is_finite() { term } else { 0.0 };
        self.finite += finite;
        self.max_term = if finite.abs() > self.max_term { finite.abs() } else { self.max_term };
        self.infinite_count += u32::from(!term.is_finite());
    }

    fn exclude_term(self, term: f64, infinity: f64) -> f64 {
        let rest = self.finite - if term.is_finite() { term } else { 0.0 };
        let is_unbounded = self.infinite_count > u32::from(!term.is_finite());
        if is_unbounded || self.max_term > MAX_CANCELLATION_RATIO * (1.0 + rest.abs()) {
            infinity
        } else {
            snap_to_decimal(rest, self.max_term)
        }
    }
}

/// A residual sum is unreliable if a cancelled term exceeds it by this factor.
const MAX_CANCELLATION_RATIO: f64 = 1e7;

impl IntervalSum {
    pub fn from_terms(terms: impl Iterator<Item = Bounds>) -> Self {
        let mut total = Self::default();
        for term in terms {
            total.lower.add(term.lower);
            total.upper.add(term.upper);
        }
        total
    }

    pub fn total_bounds(&self) -> Bounds {
        self.exclude_term(Bounds::exactly(0.0))
    }

    /// Whether `limits` on the sum imply no bound on any term, because two terms are unbounded in
    /// the direction opposite to each finite limit.
    pub fn implies_no_bounds(&self, limits: Bounds) -> bool {
        (limits.upper.is_infinite() || self.lower.infinite_count > 1)
            && (limits.lower.is_infinite() || self.upper.infinite_count > 1)
    }

    pub fn exclude_term(&self, term: Bounds) -> Bounds {
        Bounds::new(
            self.lower.exclude_term(term.lower, f64::NEG_INFINITY),
            self.upper.exclude_term(term.upper, f64::INFINITY),
        )
    }
}

/// Splits a basic `total` into two parts within their bounds, one basic and one not.
/// Returns the statuses; the nonbasic part is at the bound that its status names.
pub(crate) fn split_sum(total: f64, first: Bounds, second: Bounds) -> (BasisStatus, BasisStatus) {
    let violation = |nonbasic_bounds: Bounds, bound_status: BasisStatus, other: Bounds| {
        let rest = total - get_bound(nonbasic_bounds, bound_status);
        let is_possible = rest.is_finite()
            && (bound_status != BasisStatus::Free || nonbasic_bounds == Bounds::FREE);
        if is_possible {
            (other.lower - rest).max(rest - other.upper).max(0.0)
        } else {
            f64::INFINITY
        }
    };
    let statuses = [BasisStatus::AtLower, BasisStatus::AtUpper, BasisStatus::Free];
    let first_nonbasic = statuses.map(|bound_status| {
        (violation(first, bound_status, second), (bound_status, BasisStatus::Basic))
    });
    let second_nonbasic = statuses.map(|bound_status| {
        (violation(second, bound_status, first), (BasisStatus::Basic, bound_status))
    });
    let choices = first_nonbasic.into_iter().chain(second_nonbasic);
    choices.fold(first_nonbasic[0], |best, choice| if choice.0 < best.0 { choice } else { best }).1
}
