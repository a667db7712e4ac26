//! Floating-point sums whose rounding error is known or negligible.
//!
//! Sources: Higham, "Accuracy and stability of numerical algorithms" (2002), section 3.3, for the
//! running error bound; Ogita, Rump and Oishi, "Accurate sum and dot product" (2005).

/// A floating-point sum with a running bound on its rounding error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrackedSum {
    /// The computed sum.
    pub value: f64,
    /// The sum of the absolute values of all terms and partial sums.
    pub magnitude: f64,
}

impl TrackedSum {
    /// Creates the sum of one `term`.
    #[inline]
    pub fn new(term: f64) -> Self {
        Self { value: term, magnitude: term.abs() }
    }

    /// Adds `term`, which may be a rounded product.
    #[inline]
    pub fn add(&mut self, term: f64) {
        self.value += term;
        self.magnitude += term.abs() + self.value.abs();
    }

    /// Returns a bound on the error of `value`. It also covers the error of storing both factors of
    /// each term as doubles, so it holds for the decimals that the user wrote.
    #[inline]
    pub fn error_bound(self) -> f64 {
        2.0 * f64::EPSILON * self.magnitude
    }

    /// Whether `value` is so small relative to its terms that it stands for an exact zero.
    ///
    /// No rounding direction is safe for a coefficient on a variable without bounds. Treating such a
    /// sum as zero is exact for input numbers that differ by a relative `MAX_CANCELLED_RATIO`.
    #[inline]
    pub fn has_cancelled(self) -> bool {
        self.value.abs() <= Self::MAX_CANCELLED_RATIO * self.magnitude
    }

    /// The threshold of [`has_cancelled`](Self::has_cancelled), relative to `magnitude`.
    pub const MAX_CANCELLED_RATIO: f64 = 1e-13;
}

impl FromIterator<f64> for TrackedSum {
    fn from_iter<T: IntoIterator<Item = f64>>(terms: T) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}

/// A sum of finite terms that is as accurate as one computed in twice the precision.
#[derive(Clone, Copy, Debug, Default)]
pub struct CompensatedSum {
    rounded: f64,
    compensation: f64,
}

impl CompensatedSum {
    /// Creates the sum of one `term`.
    #[inline]
    pub fn new(term: f64) -> Self {
        Self { rounded: term, compensation: 0.0 }
    }

    /// Adds `term`, and records the rounding error of that addition (Knuth's TwoSum).
    #[inline]
    pub fn add(&mut self, term: f64) {
        let sum = self.rounded + term;
        let added = sum - self.rounded;
        self.compensation += (self.rounded - (sum - added)) + (term - added);
        self.rounded = sum;
    }

    /// Adds the exact product of `left` and `right`.
    #[inline]
    pub fn add_product(&mut self, left: f64, right: f64) {
        let product = left * right;
        self.add(product);
        self.compensation += left.mul_add(right, -product);
    }

    /// Returns the sum, rounded once.
    #[inline]
    pub fn value(self) -> f64 {
        self.rounded + self.compensation
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn sums_of_cancelling_products_match_integer_arithmetic() {
        let (mut rng, mut inexact_count) = (Rng::with_seed(1), 0);
        for _ in 0..1000 {
            let mut pairs = vec![(rng.i64(-99..99), rng.i64(-99..99))];
            for _ in 0..4 {
                let (left, right) = (rng.i64(..) >> 24, rng.i64(..) >> 24);
                pairs.extend([(left, right), (-left, right + rng.i64(-1..=1))]);
            }
            rng.shuffle(&mut pairs);
            let expected: i128 = pairs.iter().map(|&(a, b)| i128::from(a) * i128::from(b)).sum();
            let mut compensated = CompensatedSum::default();
            pairs.iter().for_each(|&(a, b)| compensated.add_product(a as f64, b as f64));
            assert_eq!(compensated.value(), expected as f64);

            let tracked: TrackedSum = pairs.iter().map(|&(a, b)| a as f64 * b as f64).collect();
            assert!((tracked.value - expected as f64).abs() <= tracked.error_bound());
            inexact_count += usize::from(tracked.value != expected as f64);
        }
        assert!(inexact_count > 900);
    }
}
