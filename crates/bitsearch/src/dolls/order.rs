//! Item orders for Russian dolls.
//!
//! A doll's optimum ignores the rows with items outside the doll, so it is a good bound when such
//! rows are few and long. The order is therefore built greedily, each time adding the item that
//! best completes short rows.

use orbitope_base::CsrStorage;

use crate::packing::{Item, Packing};

/// A row's score decays by these factors for each missing item and for each item of its length. So
/// rows nearest completion come first, and among them the short ones. With `DECAY_PER_MISSING_ITEM`
/// at 16, Quad Spoiling took twice the nodes or more.
const DECAY_PER_MISSING_ITEM: f64 = 1e5;
const DECAY_PER_LENGTH: f64 = 1.7;

/// Returns a row's contribution to the score of its missing items. It is 0 if all are missing.
fn compute_row_score(length: usize, missing: usize) -> f64 {
    if missing == length {
        return 0.0;
    }
    DECAY_PER_MISSING_ITEM.powi(-(missing as i32)) * DECAY_PER_LENGTH.powi(-(length as i32))
}

/// Returns the item of minimum weighted degree: in a geometric model, a corner.
fn find_min_degree_item(packing: &Packing) -> Item {
    let mut weighted_degrees = vec![0.0; packing.len()];
    for row in packing.rows.iter() {
        row.iter()
            .for_each(|&item| weighted_degrees[item as usize] += 0.5f64.powi(row.len() as i32));
    }
    packing
        .items()
        .min_by(|&a, &b| weighted_degrees[a as usize].total_cmp(&weighted_degrees[b as usize]))
        .unwrap_or(0)
}

/// Builds an order from the item of minimum degree, which ends up last: dolls are suffixes of the
/// order.
pub(super) fn build_doll_order(packing: &Packing, rows_by_item: &CsrStorage<u32>) -> Vec<Item> {
    let mut missing: Vec<usize> = packing.rows.iter().map(<[Item]>::len).collect();
    let mut ordering_scores = vec![0.0; packing.len()];
    let mut order = Vec::with_capacity(packing.len());
    let mut item = find_min_degree_item(packing);
    loop {
        order.push(item);
        ordering_scores[item as usize] = f64::NEG_INFINITY;
        for &row_index in &rows_by_item[item as usize] {
            let (row, missing) =
                (&packing.rows[row_index as usize], &mut missing[row_index as usize]);
            let change =
                compute_row_score(row.len(), *missing - 1) - compute_row_score(row.len(), *missing);
            *missing -= 1;
            row.iter().for_each(|&other| ordering_scores[other as usize] += change);
        }
        match packing
            .items()
            .max_by(|&a, &b| ordering_scores[a as usize].total_cmp(&ordering_scores[b as usize]))
        {
            Some(best_item) if order.len() < packing.len() => item = best_item,
            _ => break,
        }
    }
    order.reverse();
    order
}
