//! Rewrites a knapsack as its minimal covers: the minimal item sets that exceed its capacity.
//!
//! A covering row has one minimal cover, an at-most-one row has every pair, and a general knapsack
//! may have exponentially many.

use orbitope_base::CsrStorage;

use crate::packing::Item;

/// The maximum number of entries in the covers of all knapsacks together.
const MAX_ENTRIES: usize = 50_000_000;
/// A knapsack with more covers than this, and more than it has item pairs, is better left to an LP.
const MAX_SETS_PER_KNAPSACK: usize = 20_000;
/// The maximum number of entries in one knapsack's covers of three or more items, not counting its
/// first cover. It admits the row "at least 3 of 200".
const MAX_LONG_ENTRIES_PER_KNAPSACK: usize = 4_000_000;

/// The minimal covers of a knapsack exceed a size limit.
#[derive(Debug, PartialEq)]
pub(super) struct TooManyCovers;

/// Appends to `rows` every minimal set of `items` whose sizes add up to more than `capacity`.
pub(super) fn push_minimal_covers(
    items: &mut [(Item, f64)],
    capacity: f64,
    rows: &mut CsrStorage<Item>,
) -> Result<(), TooManyCovers> {
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    check_size_limits(items, capacity, MAX_ENTRIES.saturating_sub(rows.entries().len()))?;
    let mut row = Vec::new();
    visit_minimal_covers(items, capacity, |cover| {
        row.extend(cover.iter().map(|&(index, _)| items[index].0));
        row.sort_unstable();
        rows.push(row.drain(..));
        Ok(())
    })
}

/// Counts the covers without storing them, so that an oversized knapsack is rejected quickly.
fn check_size_limits(
    items: &[(Item, f64)],
    capacity: f64,
    max_entries: usize,
) -> Result<(), TooManyCovers> {
    if count_pair_covers(items, capacity) > max_entries / 2 {
        return Err(TooManyCovers);
    }
    let max_sets = MAX_SETS_PER_KNAPSACK.max(items.len().saturating_pow(2) / 2);
    let (mut set_count, mut entry_count, mut long_entry_count) = (0, 0, 0);
    visit_minimal_covers(items, capacity, |cover| {
        if set_count > 0 && cover.len() > 2 {
            long_entry_count += cover.len();
        }
        set_count += 1;
        entry_count += cover.len();
        let is_within_limits = set_count <= max_sets
            && entry_count <= max_entries
            && long_entry_count <= MAX_LONG_ENTRIES_PER_KNAPSACK;
        is_within_limits.then_some(()).ok_or(TooManyCovers)
    })
}

/// Returns the number of minimal covers of two items. `items` must be sorted by decreasing size.
fn count_pair_covers(items: &[(Item, f64)], capacity: f64) -> usize {
    let fitting_items = items.iter().enumerate().filter(|(_, item)| item.1 <= capacity);
    fitting_items
        .map(|(index, item)| {
            items[index + 1..].partition_point(|other| item.1 + other.1 > capacity)
        })
        .fold(0, usize::saturating_add)
}

/// Calls `visit` on each minimal cover, given as indices into `items`, each with the load before it.
///
/// `items` must be sorted by decreasing size. A cover is then minimal if it exceeds `capacity` only
/// with its last item.
fn visit_minimal_covers(
    items: &[(Item, f64)],
    capacity: f64,
    mut visit: impl FnMut(&[(usize, f64)]) -> Result<(), TooManyCovers>,
) -> Result<(), TooManyCovers> {
    let mut suffix_sizes = vec![0.0; items.len() + 1];
    for (index, &(_, size)) in items.iter().enumerate().rev() {
        suffix_sizes[index] = suffix_sizes[index + 1] + size;
    }
    let mut stack = Vec::new();
    let (mut next, mut load) = (0, 0.0);
    loop {
        if next < items.len() && load + suffix_sizes[next] > capacity {
            stack.push((next, load));
            load += items[next].1;
            next += 1;
            if load <= capacity {
                continue;
            }
            visit(&stack)?;
        }
        let Some((index, load_before)) = stack.pop() else { return Ok(()) };
        (next, load) = (index + 1, load_before);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cardinality_rows_are_expanded_within_the_limits_and_store_nothing_beyond_them() {
        for (item_count, capacity, expected) in [
            (300, 1, Ok(44_850)),
            (50, 2, Ok(19_600)),
            (200, 197, Ok(19_900)),
            (100_000, 99_999, Ok(1)),
            (51, 2, Err(TooManyCovers)),
            (100_000, 1, Err(TooManyCovers)),
            (100_000, 2, Err(TooManyCovers)),
            (100_000, 50_000, Err(TooManyCovers)),
        ] {
            let mut items = Vec::from_iter((0..item_count).map(|item| (item, 1.0)));
            let mut rows = CsrStorage::default();
            let result = push_minimal_covers(&mut items, f64::from(capacity), &mut rows);
            assert_eq!(result.map(|()| rows.len()), expected, "{capacity} of {item_count}");
            assert_eq!(rows.entries().is_empty(), expected.is_err());
        }
    }
}
