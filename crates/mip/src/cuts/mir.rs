//! Mixed-integer rounding.
//!
//! Divide a knapsack by `δ`, and let `f₀` be the fractional part of its limit. Rounding the limit down
//! is then valid if each item's weight `w` becomes `⌊w⌋ + (frac(w) − f₀)⁺ / (1 − f₀)` and the slacks
//! are divided by `1 − f₀`. The weights of the items that are off their bounds are tried for `δ`, and
//! then those items are tried from their other bounds.
//!
//! Source: Marchand and Wolsey, "Aggregation and mixed integer rounding to solve MIPs" (2001).

use super::knapsack::{Item, Knapsack, KnapsackCut};

/// The minimum distance of `f₀` from 0 and from 1. A smaller one would magnify rounding errors.
const MIN_FRACTION: f64 = 0.005;
const MAX_LIMIT: f64 = 1e9;
const MAX_DIVISORS: usize = 6;
const MAX_COMPLEMENTS: usize = 10;

/// The rounding function for one divisor and limit.
#[derive(Clone, Copy)]
struct Rounding {
    scale: f64,
    floor: f64,
    fraction: f64,
    inverse_complement: f64,
}

impl Rounding {
    fn new(divisor: f64, limit: f64) -> Option<Self> {
        let scaled = limit / divisor;
        let fraction = scaled - floor(scaled);
        let is_safe =
            scaled.abs() < MAX_LIMIT && (MIN_FRACTION..1.0 - MIN_FRACTION).contains(&fraction);
        is_safe.then(|| Self {
            scale: divisor.recip(),
            floor: floor(scaled),
            fraction,
            inverse_complement: (1.0 - fraction).recip(),
        })
    }

    #[inline]
    fn apply(&self, weight: f64) -> f64 {
        let scaled = weight * self.scale;
        let integer_part = floor(scaled);
        integer_part + (scaled - integer_part - self.fraction).max(0.0) * self.inverse_complement
    }
}

/// `f64::floor` is a library call on processors that a portable build must allow for.
#[inline]
fn floor(value: f64) -> f64 {
    let truncated = value as i64 as f64;
    truncated - f64::from(truncated > value)
}

/// Returns the MIR cut of highest efficacy found. Reorders and complements `knapsack.items`.
pub(super) fn generate_cut(knapsack: &mut Knapsack, work: &mut u64) -> Option<KnapsackCut> {
    let mut off_bound_count = 0;
    for index in 0..knapsack.items.len() {
        if knapsack.items[index].value > 1e-6 {
            knapsack.items.swap(index, off_bound_count);
            off_bound_count += 1;
        }
    }
    knapsack.items[..off_bound_count]
        .sort_unstable_by(|a, b| b.value.total_cmp(&a.value).then(a.var.cmp(&b.var)));
    let mut divisors = vec![1.0];
    for size in knapsack.items[..off_bound_count]
        .iter()
        .map(|item| item.weight.abs())
        .filter(|&size| size > 1e-6)
    {
        if divisors.len() < MAX_DIVISORS
            && divisors.iter().all(|divisor| (divisor - size).abs() > 1e-6 * size)
        {
            divisors.push(size);
        }
    }
    divisors.push(divisors.iter().copied().fold(0.0, f64::max) + 1.0);

    let (mut divisor, mut best_efficacy) = (0.0, 0.0);
    let mut try_divisor = |knapsack: &Knapsack, candidate: f64, divisor: &mut f64| {
        let found = compute_efficacy(knapsack, off_bound_count, candidate, work);
        let is_better = found > best_efficacy * (1.0 + 1e-6);
        if is_better {
            (*divisor, best_efficacy) = (candidate, found);
        }
        is_better
    };
    divisors.into_iter().for_each(|candidate| _ = try_divisor(knapsack, candidate, &mut divisor));
    if divisor == 0.0 {
        return None;
    }
    [2.0, 4.0, 8.0]
        .map(|part| divisor / part)
        .into_iter()
        .for_each(|candidate| _ = try_divisor(knapsack, candidate, &mut divisor));
    for index in 0..off_bound_count.min(MAX_COMPLEMENTS) {
        let (item, limit) = (knapsack.items[index], knapsack.limit);
        if item.range.is_finite() {
            knapsack.limit += knapsack.items[index].complement();
            if !try_divisor(knapsack, divisor, &mut divisor) {
                (knapsack.items[index], knapsack.limit) = (item, limit);
            }
        }
    }
    let rounding = Rounding::new(divisor, knapsack.limit)?;
    let items =
        knapsack.items.iter().map(|&item| Item { weight: rounding.apply(item.weight), ..item });
    Some(KnapsackCut {
        items: items.collect(),
        slack_factor: rounding.scale * rounding.inverse_complement,
        limit: rounding.floor,
    })
}

/// Only the first `off_bound_count` items are nonzero, so only they decide whether there is a violation.
fn compute_efficacy(
    knapsack: &Knapsack,
    off_bound_count: usize,
    divisor: f64,
    work: &mut u64,
) -> f64 {
    let Some(rounding) = Rounding::new(divisor, knapsack.limit) else { return 0.0 };
    let slack_factor = rounding.scale * rounding.inverse_complement;
    let activity: f64 = knapsack.items[..off_bound_count]
        .iter()
        .map(|item| rounding.apply(item.weight) * item.value)
        .sum();
    let violation = activity - slack_factor * knapsack.slack_value - rounding.floor;
    *work += 20 + 3 * off_bound_count as u64;
    if violation < 1e-4 {
        return 0.0;
    }
    *work += 3 * knapsack.items.len() as u64;
    let norm: f64 = knapsack.items.iter().map(|item| rounding.apply(item.weight).powi(2)).sum();
    violation / (norm + slack_factor * slack_factor * knapsack.slack_norm).sqrt()
}
