//! The seed loop of randomised tests.
//!
//! The environment variable `ORBITOPE_TEST_SCALE` multiplies the number of seeds of every test.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use orbitope_base::Rng;

/// `for_each_seed` stops after this number of failing seeds.
const MAX_REPORTED_FAILURES: usize = 3;

/// Returns the seeds `0..base_count * ORBITOPE_TEST_SCALE`. The scale defaults to 1.
///
/// # Panics
/// If `ORBITOPE_TEST_SCALE` is set and is not a positive integer.
pub fn get_seed_range(base_count: u64) -> Range<u64> {
    let scale = std::env::var_os("ORBITOPE_TEST_SCALE").map_or(1, |value| {
        let scale = value.to_str().and_then(|text| text.parse().ok()).filter(|&scale| scale > 0);
        scale.unwrap_or_else(|| panic!("ORBITOPE_TEST_SCALE={value:?} is not a positive integer"))
    });
    0..base_count * scale
}

/// Calls `test` with a generator for each seed of `get_seed_range(base_count)`.
///
/// # Panics
/// If `test` panics. The message lists the first failing seeds.
pub fn for_each_seed(base_count: u64, mut test: impl FnMut(&mut Rng)) {
    let is_failing =
        |&seed: &u64| catch_unwind(AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)))).is_err();
    let failing_seeds =
        Vec::from_iter(get_seed_range(base_count).filter(is_failing).take(MAX_REPORTED_FAILURES));
    assert!(failing_seeds.is_empty(), "the test fails with seeds {failing_seeds:?}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "the test fails with seeds [1, 2, 3]")]
    fn failure_message_lists_the_first_failing_seeds() {
        for_each_seed(10, |rng| assert_eq!(rng.get_seed(), 0));
    }
}
