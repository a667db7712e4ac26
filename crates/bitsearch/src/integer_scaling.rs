//! Scales the coefficients of a row or an objective to coprime integers.

use orbitope_base::find_common_unit;

/// Returns the greatest common unit of `coefficients`, and each coefficient as a multiple of it.
pub(crate) fn scale_to_integers(
    coefficients: impl Iterator<Item = f64> + Clone,
) -> Option<(f64, impl Iterator<Item = f64> + Clone)> {
    let unit = find_common_unit(coefficients.clone())?;
    Some((unit, coefficients.map(move |coefficient| (coefficient / unit).round())))
}
