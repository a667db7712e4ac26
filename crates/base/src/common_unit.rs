//! Expressing numbers as integer multiples of one unit.

/// The maximum total that is exact as a double.
const MAX_TOTAL: f64 = (1u64 << 53) as f64;
/// The maximum number of decimal places of a unit.
const MAX_DECIMALS: i32 = 15;

/// Returns the largest unit of which all nonzero `values` are integer multiples, if the smallest of
/// them or a power of ten is such a unit. The multiples add up exactly.
pub fn find_common_unit(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let sizes = values.map(f64::abs).filter(|&size| size != 0.0);
    let Some(smallest) = sizes.clone().reduce(f64::min) else { return Some(1.0) };
    let decimals = (0..=MAX_DECIMALS).map(|places| 10f64.powi(-places));
    std::iter::once(smallest).chain(decimals).find_map(|unit| {
        let (mut divisor, mut total) = (0, 0.0);
        for size in sizes.clone() {
            let multiple = (size / unit).round();
            total += multiple;
            // Reading a decimal and scaling it back each round once.
            if (size - multiple * unit).abs() > 2.0 * f64::EPSILON * size || total > MAX_TOTAL {
                return None;
            }
            divisor = gcd(multiple as u64, divisor);
        }
        Some(unit * divisor as f64)
    })
}

/// The greatest common divisor. That of zero and a number is the number.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_unit<const N: usize>(values: [f64; N]) -> Option<f64> {
        find_common_unit(values.into_iter())
    }

    #[test]
    fn decimals_and_common_factors_give_the_unit() {
        assert_eq!(find_unit([0.7, -0.35, 0.0, 2.1]), Some(0.35));
        assert_eq!(find_unit([6.0, 10.0]), Some(2.0));
        assert_eq!(find_unit([1.0 / 3.0, 2.0 / 3.0]), Some(1.0 / 3.0));
        assert_eq!(find_unit([7e-8, 2e-8]), Some(1e-8));
    }

    #[test]
    fn numbers_with_an_inexact_sum_have_no_unit() {
        assert_eq!(find_unit([1e17, 1.0]), None);
    }
}
