//! Splits a packing into parts that share no row, and so can be solved one by one.

use orbitope_base::DisjointSets;

use crate::packing::{Item, Packing, Part};

/// The connected parts of `full_packing`, smallest first. Items and rows keep their order.
pub(crate) fn split_components(full_packing: &Part) -> Vec<Part> {
    let Packing { weights, rows } = &full_packing.packing;
    let mut connected = DisjointSets::new(weights.len());
    connected.union_pairs(rows.iter().flat_map(|row| row[1..].iter().map(|&item| (row[0], item))));
    let labels = connected.compute_labels();
    let mut parts: Vec<_> = (0..connected.set_count()).map(|_| Part::default()).collect();
    let mut new_indices = Vec::with_capacity(weights.len());
    for (item, &label) in labels.iter().enumerate() {
        new_indices.push(parts[label].origins.len() as Item);
        parts[label].origins.push(full_packing.origins[item]);
        parts[label].packing.weights.push(weights[item]);
    }
    for row in rows.iter() {
        let items = row.iter().map(|&item| new_indices[item as usize]);
        parts[labels[row[0] as usize]].packing.rows.push(items);
    }
    parts.sort_by_key(|part| part.packing.len());
    parts
}
