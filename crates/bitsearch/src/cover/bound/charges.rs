//! How much of each clique's weight the absorbed items have used, if weights differ.
//!
//! The items of one *group* conflict with each other, so a clique pays only the largest of their charges.

use crate::packing::Weight;

pub(super) struct Charges {
    /// For each clique, the charge of the current item, and the maximum charge in the current group.
    pub by_item: Vec<Weight>,
    by_group: Vec<Weight>,
    /// The cliques with a nonzero entry in each of those.
    item_cliques: Vec<usize>,
    group_cliques: Vec<usize>,
}

impl Charges {
    pub fn new(clique_count: usize) -> Self {
        let zeros = vec![0; clique_count];
        Self {
            by_item: zeros.clone(),
            by_group: zeros,
            item_cliques: Vec::new(),
            group_cliques: Vec::new(),
        }
    }

    /// Charges a positive `amount` to `clique`, and returns the current item's total there.
    #[inline(always)]
    pub fn add_charge(&mut self, clique: usize, amount: Weight) -> Weight {
        if self.by_item[clique] == 0 {
            self.item_cliques.push(clique);
        }
        self.by_item[clique] += amount;
        self.by_item[clique]
    }

    /// Adds the current item's charges to the group if it `is_absorbed`, and otherwise drops them.
    pub fn finish_item(&mut self, is_absorbed: bool) {
        for clique in self.item_cliques.drain(..) {
            let charge = std::mem::take(&mut self.by_item[clique]);
            if is_absorbed {
                if self.by_group[clique] == 0 {
                    self.group_cliques.push(clique);
                }
                self.by_group[clique] = self.by_group[clique].max(charge);
            }
        }
    }

    /// Calls `apply` with each clique and its charge, and starts the next group.
    #[inline(always)]
    pub fn finish_group(&mut self, mut apply: impl FnMut(usize, Weight)) {
        for clique in self.group_cliques.drain(..) {
            apply(clique, std::mem::take(&mut self.by_group[clique]));
        }
    }
}
