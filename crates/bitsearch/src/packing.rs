//! The weighted packing problem that all searches solve.

use fixedbitset::FixedBitSet;
use orbitope_base::CsrStorage;

/// The index of a 0/1 variable within its [`Packing`].
pub(crate) type Item = u32;

/// An item's objective coefficient. Weights are positive, and their total is far from overflow.
pub(crate) type Weight = i64;

/// The problem of choosing items of maximum total weight such that no row has all its items chosen.
///
/// Covering is the complementary problem: the excluded items intersect every row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packing {
    pub weights: Vec<Weight>,
    /// Each row lists its items in increasing order.
    pub rows: CsrStorage<Item>,
}

impl Packing {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn items(&self) -> std::ops::Range<Item> {
        0..self.len() as Item
    }

    pub fn total_weight(&self) -> Weight {
        self.weights.iter().sum()
    }

    /// Builds the solution of `items`, which must complete no row.
    pub fn build_solution(&self, items: impl IntoIterator<Item = Item>) -> Solution {
        let items: Vec<Item> = items.into_iter().collect();
        Solution { weight: items.iter().map(|&item| self.weights[item as usize]).sum(), items }
    }

    /// For each item, the indices of the rows that hold it.
    pub fn build_rows_by_item(&self) -> CsrStorage<u32> {
        let entries = self.rows.iter().enumerate().flat_map(|(row_index, row)| {
            row.iter().map(move |&item| (item as usize, row_index as u32))
        });
        CsrStorage::from_pairs(self.len(), entries)
    }

    pub fn build_item_set(&self, items: impl IntoIterator<Item = Item>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.len());
        items.into_iter().for_each(|item| set.insert(item as usize));
        set
    }

    /// The rows that can still be completed, cut down to their `candidates`.
    pub fn restrict_to_candidates(&self, chosen: &FixedBitSet, candidates: &FixedBitSet) -> Part {
        const CHOSEN: Item = Item::MAX - 1;
        const EXCLUDED: Item = Item::MAX;

        let origins: Vec<Item> = candidates.ones().map(|item| item as Item).collect();
        let mut new_indices = vec![EXCLUDED; self.len()];
        chosen.ones().for_each(|item| new_indices[item] = CHOSEN);
        (0..).zip(&origins).for_each(|(new, &old)| new_indices[old as usize] = new);

        // Which rows survive is unpredictable, so they are gathered without branching.
        let mut live_rows = vec![&[][..]; self.rows.len()];
        let mut live_count = 0;
        for row in self.rows.iter() {
            live_rows[live_count] = row;
            let is_live = row
                .iter()
                .fold(true, |live, &item| live & (new_indices[item as usize] != EXCLUDED));
            live_count += usize::from(is_live);
        }
        let rows = live_rows[..live_count]
            .iter()
            .map(|row| {
                row.iter().map(|&item| new_indices[item as usize]).filter(|&item| item != CHOSEN)
            })
            .collect();
        let weights = origins.iter().map(|&item| self.weights[item as usize]).collect();
        Part { packing: Packing { weights, rows }, origins }
    }
}

/// A packing made from some of the items of a larger one.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub packing: Packing,
    /// For each item of the part, its index in the larger packing.
    pub origins: Vec<Item>,
}

/// Items that can be chosen together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub items: Vec<Item>,
    pub weight: Weight,
}

impl Solution {
    /// Copies `other` into `self` if it is strictly heavier, so that a tie keeps the earlier
    /// solution.
    pub fn update_if_better(&mut self, other: &Self) {
        if other.weight > self.weight {
            self.clone_from(other);
        }
    }
}

/// Returns the position in `order` of each of `item_count` items, or 0 for an item not in `order`.
pub(crate) fn compute_positions(order: &[Item], item_count: usize) -> Vec<Item> {
    let mut positions = vec![0; item_count];
    (0..).zip(order).for_each(|(position, &item)| positions[item as usize] = position);
    positions
}
