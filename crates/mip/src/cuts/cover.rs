//! Lifted cover cuts. A *cover* is a set of binary items whose weights exceed the limit by an
//! *excess*, so one item is zero or the slacks absorb the excess. The other items are then lifted
//! into that inequality.
//!
//! Sources: Letchford and Souli, "On lifted cover inequalities: a new lifting procedure with unusual
//! properties" (2019), for knapsacks with no slacks; Marchand and Wolsey, "The 0-1 knapsack problem
//! with a single continuous variable" (1999), for the rest.

use super::knapsack::{Item, Knapsack, KnapsackCut};

/// The minimum excess of a cover, relative to `max(limit, 1)`.
const MIN_EXCESS: f64 = 1e-5;
/// The relative safety margin by which lifting weakens a coefficient.
const MARGIN: f64 = 1e-9;

pub(super) fn generate_cut(knapsack: &Knapsack, work: &mut u64) -> Option<KnapsackCut> {
    let (mut items, mut others, mut limit) = (Vec::new(), Vec::new(), knapsack.limit);
    for mut item in knapsack.items.iter().copied() {
        match (item.range == 1.0, item.weight < 0.0) {
            (true, is_negative) => {
                limit += if is_negative { item.complement() } else { 0.0 };
                items.push(item);
            }
            // A general integer counts as continuous.
            (false, true) => others.push(item),
            (false, false) => {}
        }
    }
    *work += 10 * knapsack.items.len() as u64;
    let size = choose_cover(&mut items, limit)?;
    *work += 20 * items.len() as u64;
    items[..size].sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(a.var.cmp(&b.var)));
    if others.is_empty() && knapsack.slack_norm == 0.0 {
        // No slack absorbs `knapsack.error` here, so the lifting margin must cover it.
        return (2.0 * knapsack.error < compute_margin(limit))
            .then(|| lift_binary_cover(items, size, limit));
    }
    let mut cut = lift_mixed_cover(items, size, limit)?;
    cut.items.append(&mut others);
    Some(cut)
}

/// Moves a cover to the front, taking the items that are nearest to 1, and returns its size.
fn choose_cover(items: &mut [Item], limit: f64) -> Option<usize> {
    let min_cover_weight = limit + MIN_EXCESS * limit.max(1.0);
    if limit <= 0.0
        || items.iter().filter(|item| item.value > 1e-6).map(|item| item.weight).sum::<f64>()
            <= min_cover_weight
    {
        return None;
    }
    let rank = |item: &Item| {
        if item.value > 1.0 - 1e-6 { f64::INFINITY } else { item.value * item.weight }
    };
    items.sort_unstable_by(|a, b| rank(b).total_cmp(&rank(a)).then(a.var.cmp(&b.var)));
    let mut total = 0.0;
    let overflows = |item: &Item| {
        total += item.weight;
        total > min_cover_weight
    };
    items.iter().position(overflows).map(|last| last + 1)
}

/// Lifts the cover `items[..size]`, sorted by decreasing weight, of a knapsack without slacks.
fn lift_binary_cover(mut items: Vec<Item>, size: usize, limit: f64) -> KnapsackCut {
    // Capped at `level`, the cover's weights add up to the limit exactly.
    let (mut level, mut uncapped_weight) =
        (0.0, items[..size].iter().map(|item| item.weight).sum::<f64>());
    for capped in 1..=size {
        uncapped_weight -= items[capped - 1].weight;
        level = (limit - uncapped_weight) / capped as f64;
        if capped < size && level >= items[capped].weight {
            break;
        }
    }
    let sums = compute_prefix_sums(items[..size].iter().map(|item| item.weight.min(level)));
    let margin = compute_margin(limit);
    for (index, item) in items.iter_mut().enumerate() {
        let displaced = sums.partition_point(|&sum| sum < item.weight - margin);
        item.weight = if index < size { displaced.max(1) } else { displaced } as f64;
    }
    KnapsackCut { items, slack_factor: 0.0, limit: size as f64 - 1.0 }
}

fn lift_mixed_cover(mut items: Vec<Item>, size: usize, limit: f64) -> Option<KnapsackCut> {
    let excess = items[..size].iter().map(|item| item.weight).sum::<f64>() - limit;
    let sums = compute_prefix_sums(
        items[..size].iter().map(|item| item.weight).take_while(|&weight| weight > excess),
    );
    let last = sums.len().checked_sub(1)?;
    for (index, item) in items.iter_mut().enumerate() {
        item.weight = if index < size {
            item.weight.min(excess)
        } else {
            // The lifting function increases by `excess` as the weight approaches each of `sums`.
            let segment = sums[..last].partition_point(|&sum| sum <= item.weight);
            segment as f64 * excess + (item.weight - (sums[segment] - excess)).max(0.0)
        };
    }
    let limit = items[..size].iter().map(|item| item.weight).sum::<f64>() - excess;
    Some(KnapsackCut { items, slack_factor: 1.0, limit })
}

fn compute_margin(limit: f64) -> f64 {
    MARGIN * limit.max(1.0) + 1e-6
}

fn compute_prefix_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    values.scan(0.0, add).collect()
}
