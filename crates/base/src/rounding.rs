//! Removing roundoff errors from sums with cancellation.
//!
//! People write decimals, which doubles only approximate: `80000.63 − 80000` comes to
//! 0.6300000000047. Multiplied by a large coefficient, that error can exceed any tolerance.

/// Cancellation by less than `MIN_CANCELLATION_RATIO` leaves a negligible error.
const MIN_CANCELLATION_RATIO: f64 = 3.0;
/// The rounding error of a short sum, relative to its terms.
const RELATIVE_ERROR: f64 = 4.0 * f64::EPSILON;
/// Adding a term `MAX_TERM_RATIO` times as large to a number leaves about ten correct digits.
const MAX_TERM_RATIO: f64 = 1e6;

/// Returns the short decimal within the rounding error of `value`, a sum of terms of magnitude
/// `size`. Returns `value` if there is none.
#[inline]
pub fn snap_to_decimal(value: f64, size: f64) -> f64 {
    if has_cancelled(value, size) {
        find_nearest_decimal(value, size).unwrap_or(value)
    } else {
        value
    }
}

/// Like [`snap_to_decimal`], for an upper bound: if there is no short decimal, adds the rounding error.
#[inline]
pub fn snap_to_decimal_upwards(value: f64, size: f64) -> f64 {
    if has_cancelled(value, size) {
        find_nearest_decimal(value, size).unwrap_or(value + RELATIVE_ERROR * size)
    } else {
        value
    }
}

/// Whether adding `term` to `value` loses digits of `value` that a tolerance of 1e-6 would notice.
/// Integers add up exactly while they are below 2^53.
#[inline]
pub fn loses_precision(value: f64, term: f64) -> bool {
    let is_exact = || value.fract() == 0.0 && term.fract() == 0.0 && (value + term).abs() < 9e15;
    term.abs() > MAX_TERM_RATIO * value.abs().max(1.0) && value != 0.0 && !is_exact()
}

#[inline]
fn has_cancelled(value: f64, size: f64) -> bool {
    size > MIN_CANCELLATION_RATIO * value.abs() && size.is_finite()
}

fn find_nearest_decimal(value: f64, size: f64) -> Option<f64> {
    // Integers add up exactly.
    if value == value as i64 as f64 {
        return Some(value);
    }
    let scale = 10f64.powi((-(100.0 * RELATIVE_ERROR * size).log10()).clamp(0.0, 300.0) as i32);
    let rounded = (value * scale).round() / scale;
    ((rounded - value).abs() <= RELATIVE_ERROR * size).then_some(rounded + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapping_restores_decimals_and_keeps_other_numbers() {
        assert_eq!(snap_to_decimal(80000.63 - 80000.0, 80000.0), 0.63);
        assert_eq!(snap_to_decimal(3.0 * 0.1 - 0.3, 0.3), 0.0);
        assert_eq!(snap_to_decimal(1.0, 4e15), 1.0);
        assert_eq!(snap_to_decimal(1.0 / 3.0, 1e3), 1.0 / 3.0);
        assert!(snap_to_decimal_upwards(1.0 / 3.0, 1e3) > 1.0 / 3.0);
    }
}
