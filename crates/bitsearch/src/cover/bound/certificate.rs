//! The clique-cover bound with a certificate, from which the proof is derived.

use super::{Bits, Bound, Conflicts};
use crate::cover::{MAX_ITEMS, order};
use crate::packing::{Item, Packing, Weight, compute_positions};

/// A certificate that the items outside `branching` cannot add more than a given weight gap.
#[derive(Default)]
pub(crate) struct BoundCertificate {
    /// Each clique's members and weight. The weights add up to at most the weight gap.
    pub cliques: Vec<(Vec<Item>, Weight)>,
    /// Different groups use disjoint sets of cliques. A group of several absorptions is a clique of
    /// items of weight 1, which may use the same cliques.
    pub groups: Vec<Vec<Absorption>>,
    /// The branching items, in branching order.
    pub branching: Vec<Item>,
}

/// If `item` is chosen, one of `cliques` has no chosen member. That offsets `weight` of the item's
/// weight.
pub(crate) struct Absorption {
    pub item: Item,
    pub cliques: Vec<usize>,
    pub weight: Weight,
}

impl BoundCertificate {
    /// Every row of `packing` must have two items or more.
    pub fn find(packing: &Packing, weight_gap: Weight) -> Self {
        // Items in no row come first: they cost their weight however they are covered.
        let restricted = order::compute_branching_order(packing, Default::default());
        let is_restricted = packing.build_item_set(restricted.iter().copied());
        let order: Vec<Item> =
            is_restricted.zeroes().map(|item| item as Item).chain(restricted).collect();
        match order.len().div_ceil(64) {
            ..=1 => Self::find_with_word_count::<1>(packing, &order, weight_gap),
            2..=8 => Self::find_with_word_count::<8>(packing, &order, weight_gap),
            _ => Self::find_with_word_count::<{ MAX_ITEMS / 64 }>(packing, &order, weight_gap),
        }
    }

    #[inline(never)]
    fn find_with_word_count<const WORDS: usize>(
        packing: &Packing,
        order: &[Item],
        weight_gap: Weight,
    ) -> Self {
        let conflicts =
            Conflicts::<WORDS>::new(packing, &compute_positions(order, order.len()), order.len());
        let weights = order.iter().map(|&item| packing.weights[item as usize]).collect();
        let mut bound = Bound::<WORDS, false>::new(weights);
        let (mut leftover, _) =
            bound.cover_with_cliques(conflicts.matrix(), (0..order.len()).collect(), weight_gap);
        let cliques = bound.cliques.iter().take_while(|clique| clique.weight > 0).map(|clique| {
            (
                (clique.members & bound.covered).iter().map(|position| order[position]).collect(),
                clique.weight,
            )
        });
        let mut certificate = Self { cliques: cliques.collect(), ..Self::default() };

        // Cutting planes have no short derivation for conflicting items of unequal weights that use
        // the same cliques.
        let can_share_cliques = packing.weights.iter().all(|&weight| weight == 1);
        let mut unused = bound.covered;
        let mut branching = Bits::<WORDS>::EMPTY;
        while !leftover.is_empty() {
            let (mut conflicting_items, shared) = (leftover, unused);
            let mut group = Vec::new();
            while let Some(position) = conflicting_items.pop_first() {
                leftover.remove(position);
                let Some((remaining, absorptions)) =
                    bound.collect_absorptions(&conflicts, position, order[position], shared)
                else {
                    branching.insert(position);
                    continue;
                };
                unused &= remaining;
                if can_share_cliques {
                    group.extend(absorptions);
                    conflicting_items &= conflicts.matrix()[position];
                } else {
                    certificate.groups.extend(absorptions.into_iter().map(|alone| vec![alone]));
                    break;
                }
            }
            certificate.groups.extend((!group.is_empty()).then_some(group));
        }
        certificate.branching =
            std::iter::from_fn(|| branching.pop_last()).map(|position| order[position]).collect();
        certificate
    }
}

impl<const WORDS: usize> Bound<WORDS, false> {
    /// Like [`absorb_item`](Self::absorb_item) for `item` at `position`, but also returns each absorption.
    fn collect_absorptions(
        &mut self,
        conflicts: &Conflicts<WORDS>,
        position: usize,
        item: Item,
        mut unused: Bits<WORDS>,
    ) -> Option<(Bits<WORDS>, Vec<Absorption>)> {
        let mut absorptions = Vec::new();
        let mut uncovered_weight = self.weight(position);
        while uncovered_weight > 0 {
            let contradiction = self.propagate_item(conflicts, position, unused)?;
            let watched = |watcher: usize| usize::from(self.watched_clique[watcher]);
            let mut cliques: Vec<usize> = contradiction.watchers.iter().map(watched).collect();
            cliques.sort_unstable();
            cliques.dedup();
            let weight = contradiction.min_weight.min(uncovered_weight);
            absorptions.push(Absorption { item, cliques, weight });
            unused -= contradiction.watchers;
            uncovered_weight -= weight;
        }
        Some((unused, absorptions))
    }
}
