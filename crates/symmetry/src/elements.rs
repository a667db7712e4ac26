//! Small groups as explicit lists of image tables, where a stabiliser is found by filtering.

use rustc_hash::FxHashSet;

use crate::budget::{Budget, BudgetExhausted};
use crate::{Orbits, Permutation};

/// Filtering `MAX_ORDER` elements takes a few microseconds, which is faster than any graph search.
const MAX_ORDER: f64 = 2048.0;
/// Keeps the list within 4 MB.
const MAX_ENTRIES: f64 = 1e6;

pub fn is_enumerable(order: f64, items: usize) -> bool {
    order == 1.0 || (order <= MAX_ORDER && order * items as f64 <= MAX_ENTRIES)
}

/// Every product of the generators, the identity first.
pub fn enumerate_elements(
    items: usize,
    generators: &[Permutation],
    budget: &mut Budget,
) -> Result<Vec<Vec<u32>>, BudgetExhausted> {
    let mut product: Vec<u32> = (0..items as u32).collect();
    let mut elements = vec![product.clone()];
    let mut seen = FxHashSet::from_iter([product.clone()]);
    let mut next = 0;
    while next < elements.len() {
        for generator in generators {
            budget.charge_work(30 + 2 * items)?;
            product.copy_from_slice(&elements[next]);
            for &(item, image) in generator.moves() {
                product[item as usize] = elements[next][image as usize];
            }
            if !seen.contains(&product) {
                seen.insert(product.clone());
                elements.push(product.clone());
            }
        }
        next += 1;
    }
    Ok(elements)
}

/// The orbits of those `elements` that map `set` to itself.
pub fn compute_stabiliser_orbits(elements: &[Vec<u32>], set: &[u32], work: &mut u64) -> Orbits {
    let mut min_items = elements[0].clone();
    let mut in_set = vec![false; min_items.len()];
    set.iter().for_each(|&item| in_set[item as usize] = true);
    *work += (50 + 2 * elements.len() + 2 * min_items.len()) as u64;
    for images in &elements[1..] {
        if set.iter().all(|&item| in_set[images[item as usize] as usize]) {
            min_items
                .iter_mut()
                .zip(images)
                .for_each(|(min_item, &image)| *min_item = image.min(*min_item));
            *work += (set.len() + images.len() / 2) as u64;
        }
    }
    Orbits::new(min_items)
}
