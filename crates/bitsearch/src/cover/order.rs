//! The order in which to search the items of a subproblem.

use crate::packing::{Item, Packing, Weight};

/// How much more a row of two items restricts than a row of three, and how much more each longer
/// row restricts than the next. Node counts on random and geometric models are flat around these.
const PAIR_WEIGHT_RATIO: i64 = 4;
const LENGTH_WEIGHT_RATIO: i64 = 3;
/// All rows of at least this length have the same weight.
const MAX_DISTINGUISHED_LENGTH: usize = 12;
/// The heaviest item's degree counts this many times as much as that of a very light one.
const MAX_WEIGHT_FACTOR: i64 = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct OrderOptions {
    /// Whether the order includes the items that are in no row.
    pub keeps_free_items: bool,
    /// Whether degrees are multiplied by weights. That halves the work on weighted Love Hearts, but
    /// can triple it on weighted graphs.
    pub prefers_heavy_items: bool,
}

/// Returns the items, least restricted first.
///
/// The search branches on the last item first, and goes on without it. So the order is built from
/// the back, each time taking the item that has the maximum weighted degree in the rows among the
/// rest: the degeneracy order of maximum-clique solvers, extended to longer rows.
#[inline(always)]
pub(super) fn compute_branching_order(packing: &Packing, options: OrderOptions) -> Vec<Item> {
    // An item's key is its weighted degree with its index in the low bits, so one maximum finds
    // both.
    const ITEM_BITS: u32 = super::MAX_ITEMS.ilog2();
    const ORDERED: i64 = i64::MIN / 2;

    let mut row_weights: Vec<i64> =
        packing.rows.iter().map(|row| get_row_weight(row.len()) << ITEM_BITS).collect();
    let max_weight = packing.weights.iter().copied().max().unwrap_or(1);
    let compute_factor = |&weight: &Weight| match options.prefers_heavy_items {
        true => 1 + (MAX_WEIGHT_FACTOR * weight - 1) / max_weight,
        false => 1,
    };
    let factors = Vec::from_iter(packing.weights.iter().map(compute_factor));
    let mut keys: Vec<i64> = packing.items().map(i64::from).collect();
    for (row, row_weight) in packing.rows.iter().zip(&row_weights) {
        row.iter().for_each(|&item| keys[item as usize] += row_weight * factors[item as usize]);
    }
    if !options.keeps_free_items {
        keys.iter_mut().filter(|key| **key >> ITEM_BITS == 0).for_each(|key| *key = ORDERED);
    }

    let rows_by_item = packing.build_rows_by_item();
    let mut order = Vec::with_capacity(packing.len());
    while let key @ 0.. = keys.iter().fold(ORDERED, |max_key, &key| max_key.max(key)) {
        let item = (key % (1 << ITEM_BITS)) as usize;
        order.push(item as Item);
        keys[item] = ORDERED;
        for &row in &rows_by_item[item] {
            let row_weight = std::mem::take(&mut row_weights[row as usize]);
            if row_weight != 0 {
                packing.rows[row as usize].iter().for_each(|&other| {
                    keys[other as usize] -= row_weight * factors[other as usize]
                });
            }
        }
    }
    order.reverse();
    order
}

#[inline(always)]
fn get_row_weight(row_length: usize) -> i64 {
    const BY_LENGTH: [i64; MAX_DISTINGUISHED_LENGTH + 1] = {
        let mut table = [1; MAX_DISTINGUISHED_LENGTH + 1];
        let mut length = MAX_DISTINGUISHED_LENGTH;
        while length > 2 {
            table[length - 1] =
                table[length] * if length == 3 { PAIR_WEIGHT_RATIO } else { LENGTH_WEIGHT_RATIO };
            length -= 1;
        }
        table
    };
    BY_LENGTH[row_length.min(MAX_DISTINGUISHED_LENGTH)]
}
