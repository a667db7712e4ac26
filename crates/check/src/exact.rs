//! Sums of products of doubles, without rounding.
//!
//! This is Kulisch's long accumulator: a fixed-point number wide enough for any product of two
//! doubles. Each 64-bit digit sits in an `i128`, so carries are deferred until the sum is read.

const FRACTION_BITS: usize = 52;
/// Every double is an integer multiple of 2^-1074, so the accumulator counts units of 2^-2148.
const DOUBLE_UNIT_BIT: usize = 1074;
/// Products take 4,196 bits; the rest holds carries and the sign.
const DIGITS: usize = 68;

#[derive(Clone)]
pub(crate) struct ExactSum {
    digits: [i128; DIGITS],
    /// The sum of the products that had an infinite or NaN factor.
    non_finite_sum: f64,
}

impl Default for ExactSum {
    fn default() -> Self {
        Self { digits: [0; DIGITS], non_finite_sum: 0.0 }
    }
}

impl ExactSum {
    pub fn add_product(&mut self, left: f64, right: f64) {
        if !(left.is_finite() && right.is_finite()) {
            self.non_finite_sum += left * right;
            return;
        }
        let sign = if (left < 0.0) == (right < 0.0) { 1 } else { -1 };
        let ((left, left_shift), (right, right_shift)) =
            (decompose_double(left), decompose_double(right));
        let product = u128::from(left) * u128::from(right);
        let (digit, shift) = ((left_shift + right_shift) / 64, (left_shift + right_shift) % 64);
        for (digit, half) in [(digit, product as u64), (digit + 1, (product >> 64) as u64)] {
            let shifted = u128::from(half) << shift;
            self.digits[digit] += sign * i128::from(shifted as u64);
            self.digits[digit + 1] += sign * (shifted >> 64) as i128;
        }
    }

    /// The nearest double, ties going to the even one.
    pub fn round_to_f64(&self) -> f64 {
        if self.non_finite_sum != 0.0 {
            return self.non_finite_sum;
        }
        match self.propagate_carries(1) {
            Some(digits) => round_to_double(&digits),
            None => -round_to_double(&self.propagate_carries(-1).expect("the sum is negative")),
        }
    }

    /// Returns the normalised digits of `sign` times the sum, or `None` if that is negative.
    fn propagate_carries(&self, sign: i128) -> Option<[u64; DIGITS]> {
        let mut carry = 0;
        let digits = self.digits.map(|digit| {
            let total = sign * digit + carry;
            carry = total >> 64;
            total as u64
        });
        (carry == 0).then_some(digits)
    }
}

/// `(mantissa, shift)` such that `|value| = mantissa * 2^(shift - 1074)`.
fn decompose_double(value: f64) -> (u64, usize) {
    let bits = value.abs().to_bits();
    let shift = (bits >> FRACTION_BITS).saturating_sub(1);
    (bits - (shift << FRACTION_BITS), shift as usize)
}

fn round_to_double(digits: &[u64; DIGITS]) -> f64 {
    let Some(top) = digits.iter().rposition(|&digit| digit != 0) else { return 0.0 };
    let highest_bit = 64 * top + digits[top].ilog2() as usize;
    let last_kept_bit = highest_bit.saturating_sub(FRACTION_BITS).max(DOUBLE_UNIT_BIT);

    let (digit, shift) = ((last_kept_bit - 1) / 64, (last_kept_bit - 1) % 64);
    let window = u128::from(digits[digit + 1]) << 64 | u128::from(digits[digit]);
    let (mantissa, has_half) = ((window >> (shift + 1)) as u64, window >> shift & 1 == 1);
    let has_more = window & ((1 << shift) - 1) != 0 || digits[..digit].iter().any(|&low| low != 0);
    let rounds_up = has_half && (has_more || mantissa % 2 == 1);

    // The inverse of `decompose_double`. A mantissa that rounds up to 2^53 carries into the
    // exponent.
    let exponent = ((last_kept_bit - DOUBLE_UNIT_BIT) as u64) << FRACTION_BITS;
    f64::from_bits((exponent + mantissa + u64::from(rounds_up)).min(f64::INFINITY.to_bits()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn dot(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
        let mut sum = ExactSum::default();
        pairs.into_iter().for_each(|(left, right)| sum.add_product(left, right));
        sum.round_to_f64()
    }

    #[test]
    fn rounding_ties_to_even_uses_all_low_bits() {
        let half_step = (f64::EPSILON, 0.5);
        assert_eq!(dot([(1.0, 1.0), half_step]), 1.0);
        assert_eq!(dot([(1.0, 1.0), half_step, (5e-324, 5e-324)]), 1.0 + f64::EPSILON);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_fused_multiply_add(a: f64, b: f64, c: f64, cancelled_pair: (f64, f64)) {
            for c in [c, 0.0, (-a * b).clamp(f64::MIN, f64::MAX)] {
                let sum = dot([cancelled_pair, (a, b), (c, 1.0), (-cancelled_pair.0, cancelled_pair.1)]);
                prop_assert_eq!(sum, a.mul_add(b, c));
            }
        }

        #[test]
        fn agrees_with_integer_arithmetic(pairs: Vec<(i64, i64)>) {
            let pairs = pairs.iter().map(|&(left, right)| (left >> 11, right >> 11));
            let exact: i128 = pairs.clone().map(|(a, b)| i128::from(a) * i128::from(b)).sum();
            prop_assert_eq!(dot(pairs.map(|(a, b)| (a as f64, b as f64))), exact as f64);
        }
    }
}
