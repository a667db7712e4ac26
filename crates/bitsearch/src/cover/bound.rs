//! Finds the items that a node must branch on.
//!
//! A node can improve on the incumbent only if its candidates can add more weight than
//! `weight_gap`: the incumbent's weight less that of the chosen items. The bound collects as many
//! candidates as provably stay within that gap; any better solution must use one of the rest.
//!
//! 1. Cover candidates greedily with cliques of the conflict graph until the cliques' weights use
//!    up the weight gap. A solution takes at most one item from each (San Segundo and others' BBMC;
//!    weights are split among cliques as Babel does).
//! 2. Try to *absorb* each leftover item. Assume that it is chosen and that every clique has a
//!    chosen member, then propagate. A contradiction shows that choosing the item forfeits the
//!    weight of one of the cliques involved, so the item adds nothing. Those cliques are then
//!    marked as used (Li and Quan's MaxSAT bound). A clique that is heavier than needed keeps the
//!    rest of its weight (Fang, Li and Xu's weight splitting). Propagation uses rows of every length, so long
//!    rows contribute to the bound before they shrink to conflicts.

pub(super) mod certificate;
mod charges;

use self::charges::Charges;
use super::bits::Bits;
use super::conflicts::Conflicts;
use crate::packing::Weight;
use crate::rounds::Work;

#[derive(Clone, Copy)]
struct Clique<const WORDS: usize> {
    members: Bits<WORDS>,
    /// The members whose weight this clique finishes covering. Only these members watch the clique.
    watchers: Bits<WORDS>,
    weight: Weight,
}

/// One item assumed chosen during propagation.
#[derive(Clone, Copy)]
struct Assumption<const WORDS: usize> {
    item: usize,
    /// The clique whose only remaining member was `item`. It is unused in the first assumption.
    clique: usize,
    /// The items that this assumption was the first to rule out.
    eliminated: Bits<WORDS>,
}

/// Cliques that cannot all have a chosen member.
struct Contradiction<const WORDS: usize> {
    watchers: Bits<WORDS>,
    min_weight: Weight,
}

/// Scratch buffers of the bound computation. If `UNIT` is true, every weight is 1.
pub(super) struct Bound<const WORDS: usize, const UNIT: bool> {
    pub work: Work,
    weights: Vec<Weight>,
    /// The part of each item's weight that no clique covers yet.
    uncovered: Vec<Weight>,
    cliques: Vec<Clique<WORDS>>,
    watched_clique: Vec<u16>,
    /// The items whose full weight the cliques cover.
    covered: Bits<WORDS>,
    /// The items that watch a clique of one.
    unit_cliques: Bits<WORDS>,
    assumptions: Vec<Assumption<WORDS>>,
    /// The queue of cliques with one remaining member.
    forced: Vec<u16>,
    charges: Charges,
}

impl<const WORDS: usize, const UNIT: bool> Bound<WORDS, UNIT> {
    const CAPACITY: usize = Bits::<WORDS>::CAPACITY;
    /// The work of one operation on a bit set.
    const SET_OPERATION_WORK: Work = 3 + WORDS as Work / 2;

    pub fn new(weights: Vec<Weight>) -> Self {
        let empty = Bits::EMPTY;
        Self {
            work: 0,
            uncovered: if UNIT { Vec::new() } else { weights.clone() },
            weights,
            cliques: vec![Clique { members: empty, watchers: empty, weight: 0 }; Self::CAPACITY],
            watched_clique: vec![0; Self::CAPACITY],
            covered: empty,
            unit_cliques: empty,
            assumptions: vec![Assumption { item: 0, clique: 0, eliminated: empty }; Self::CAPACITY],
            forced: vec![0; Self::CAPACITY],
            charges: Charges::new(if UNIT { 0 } else { Self::CAPACITY }),
        }
    }

    #[inline(always)]
    pub fn weight(&self, item: usize) -> Weight {
        if UNIT { 1 } else { self.weights[item] }
    }

    /// Returns a subset of `candidates` such that the other candidates cannot add more than
    /// `weight_gap`. After `work_limit` is reached, the subset may be larger than necessary.
    #[inline(always)]
    pub fn find_branching_items(
        &mut self,
        conflicts: &Conflicts<WORDS>,
        candidates: Bits<WORDS>,
        weight_gap: Weight,
        work_limit: Work,
    ) -> Bits<WORDS> {
        let (mut leftover, _) = self.cover_with_cliques(conflicts.matrix(), candidates, weight_gap);
        let mut branching = Bits::EMPTY;
        let mut unused = self.covered;
        while !leftover.is_empty() && self.work < work_limit {
            // Leftover items that conflict are never chosen together, so they can share cliques.
            let (mut conflicting_items, shared) = (leftover, unused);
            while let Some(item) = conflicting_items.pop_first() {
                leftover.remove(item);
                if let Some(remaining) = self.absorb_item(conflicts, item, shared) {
                    unused &= remaining;
                    conflicting_items &= conflicts.matrix()[item];
                } else {
                    branching.insert(item);
                }
                if self.work >= work_limit {
                    break;
                }
            }
            if !UNIT {
                self.charges.finish_group(|clique, charge| self.cliques[clique].weight -= charge);
            }
        }
        branching | leftover
    }

    /// The weight of a clique cover of all `candidates`.
    pub fn compute_cover_weight(
        &mut self,
        conflicts: &Conflicts<WORDS>,
        candidates: Bits<WORDS>,
    ) -> Weight {
        Weight::MAX - self.cover_with_cliques(conflicts.matrix(), candidates, Weight::MAX).1
    }

    /// Builds cliques whose weights add up to at most `weight_gap`. Returns the items that they do
    /// not cover, and the weight gap that they do not use.
    #[inline(always)]
    fn cover_with_cliques(
        &mut self,
        matrix: &[Bits<WORDS>],
        candidates: Bits<WORDS>,
        mut weight_gap: Weight,
    ) -> (Bits<WORDS>, Weight) {
        if !UNIT {
            candidates.iter().for_each(|item| self.uncovered[item] = self.weights[item]);
        }
        let (cliques, watched_clique) =
            (&mut self.cliques[..Self::CAPACITY], &mut self.watched_clique[..Self::CAPACITY]);
        let mut leftover = candidates;
        let mut unit_cliques = Bits::EMPTY;
        let mut count = 0;
        while weight_gap > 0 && !leftover.is_empty() {
            let (mut members, mut joinable) = (Bits::EMPTY, leftover);
            let mut weight = if UNIT { 1 } else { weight_gap };
            while let Some(item) = joinable.first() {
                members.insert(item);
                joinable &= matrix[item];
                watched_clique[item] = count as u16;
                if !UNIT {
                    weight = weight.min(self.uncovered[item]);
                    self.work += Self::SET_OPERATION_WORK;
                }
            }
            let mut watchers = members;
            if !UNIT {
                for item in members.iter() {
                    self.uncovered[item] -= weight;
                    if self.uncovered[item] > 0 {
                        watchers.remove(item);
                    }
                }
            }
            unit_cliques |= if members.len() == 1 { watchers } else { Bits::EMPTY };
            cliques[count] = Clique { members, watchers, weight };
            count += 1;
            leftover -= watchers;
            weight_gap -= weight;
        }
        (self.covered, self.unit_cliques) = (candidates - leftover, unit_cliques);
        self.work += Self::SET_OPERATION_WORK * (8 + self.covered.len() as Work);
        (leftover, weight_gap)
    }

    /// Tries to cover the weight of `item` with the cliques that the items in `unused` watch.
    /// Returns the watchers of the cliques that remain unused.
    #[inline(always)]
    fn absorb_item(
        &mut self,
        conflicts: &Conflicts<WORDS>,
        item: usize,
        mut unused: Bits<WORDS>,
    ) -> Option<Bits<WORDS>> {
        if UNIT {
            return Some(unused - self.propagate_item(conflicts, item, unused)?.watchers);
        }
        let mut uncovered_weight = self.weight(item);
        while uncovered_weight > 0
            && let Some(contradiction) = self.propagate_item(conflicts, item, unused)
        {
            let get_clique = |watcher: usize| usize::from(self.watched_clique[watcher]);
            let cliques = contradiction.watchers.iter().map(get_clique);
            let get_remaining =
                |clique: usize| self.cliques[clique].weight - self.charges.by_item[clique];
            let amount = cliques.map(get_remaining).fold(uncovered_weight, Weight::min);
            let mut watchers = contradiction.watchers;
            while let Some(watcher) = watchers.first() {
                let index = get_clique(watcher);
                let clique = &self.cliques[index];
                if self.charges.add_charge(index, amount) == clique.weight {
                    unused -= clique.watchers;
                }
                watchers -= clique.watchers;
                self.work += 2 * Self::SET_OPERATION_WORK;
            }
            uncovered_weight -= amount;
        }
        self.charges.finish_item(uncovered_weight == 0);
        (uncovered_weight == 0).then_some(unused)
    }

    /// Assumes `item` chosen, then the last item of each unused clique, until a clique is empty.
    #[inline(always)]
    fn propagate_item(
        &mut self,
        conflicts: &Conflicts<WORDS>,
        mut item: usize,
        unused: Bits<WORDS>,
    ) -> Option<Contradiction<WORDS>> {
        let (cliques, watched_clique) =
            (&self.cliques[..Self::CAPACITY], &self.watched_clique[..Self::CAPACITY]);
        let (assumptions, forced) =
            (&mut self.assumptions[..Self::CAPACITY], &mut self.forced[..Self::CAPACITY]);
        let (mut forced_head, mut forced_end) = (0, 0);
        let mut unit_cliques = self.unit_cliques & unused;
        let mut possible = self.covered;
        let mut assumed = conflicts.chosen();
        let (mut clique, mut depth) = (0, 0);
        loop {
            assumed.insert(item);
            let mut eliminated = conflicts.matrix()[item];
            if let Some(triples) = conflicts.get_triples(item) {
                for earlier in &assumptions[..depth] {
                    eliminated |= triples[earlier.item % Self::CAPACITY];
                }
            }
            let long_rows = conflicts.get_long_rows(item);
            self.work += Self::SET_OPERATION_WORK * (6 + long_rows.len() as Work / 2);
            for &row in long_rows {
                let open = row - assumed;
                eliminated |= if open.len() == 1 { open } else { Bits::EMPTY };
            }
            eliminated &= possible;
            possible -= eliminated;
            assumptions[depth] = Assumption { item, clique, eliminated };
            depth += 1;

            let mut watchers = eliminated & unused;
            if WORDS > 1 {
                self.work += Self::SET_OPERATION_WORK * watchers.len() as Work / 2;
            }
            while let Some(watcher) = watchers.pop_first() {
                let clique_index = watched_clique[watcher];
                let size =
                    (cliques[usize::from(clique_index) % Self::CAPACITY].members & possible).len();
                if size == 0 {
                    return Some(self.explain_contradiction(
                        conflicts,
                        clique_index.into(),
                        depth,
                        assumed,
                    ));
                }
                forced[forced_end % Self::CAPACITY] = clique_index;
                forced_end += usize::from(size == 1);
            }

            (item, clique) = loop {
                let clique = usize::from(if forced_head < forced_end {
                    forced_head += 1;
                    forced[(forced_head - 1) % Self::CAPACITY]
                } else {
                    watched_clique[unit_cliques.pop_first()?]
                });
                if let Some(last) =
                    ((cliques[clique % Self::CAPACITY].members & possible) - assumed).first()
                {
                    break (last, clique);
                }
            };
        }
    }

    /// Walks back through the first `depth` assumptions to find those that emptied a clique.
    #[inline(always)]
    fn explain_contradiction(
        &self,
        conflicts: &Conflicts<WORDS>,
        emptied: usize,
        depth: usize,
        mut assumed: Bits<WORDS>,
    ) -> Contradiction<WORDS> {
        let Clique { members: mut involved, mut watchers, weight: mut min_weight } =
            self.cliques[emptied];
        for (index, assumption) in self.assumptions[..depth].iter().enumerate().skip(1).rev() {
            let Assumption { item, clique, eliminated } = *assumption;
            if !((eliminated | Bits::singleton(item)) & involved).is_empty() {
                // Items ruled out by a row of three or more involve that row's other items too.
                let mut unexplained =
                    (eliminated & involved) - conflicts.matrix()[item % Self::CAPACITY];
                if !unexplained.is_empty() {
                    if let Some(triples) = conflicts.get_triples(item) {
                        for earlier in &self.assumptions[..index] {
                            let thirds = triples[earlier.item % Self::CAPACITY] & unexplained;
                            involved |= if thirds.is_empty() {
                                Bits::EMPTY
                            } else {
                                Bits::singleton(earlier.item)
                            };
                            unexplained -= thirds;
                        }
                    }
                    for &row in conflicts.get_long_rows(item) {
                        let open = row - assumed;
                        if (open.len() == 1) & (open - unexplained).is_empty() {
                            involved |= row;
                            unexplained -= open;
                        }
                    }
                }
                let clique = &self.cliques[clique];
                involved |= clique.members;
                watchers |= clique.watchers;
                min_weight = min_weight.min(clique.weight);
            }
            assumed.remove(item);
        }
        Contradiction { watchers, min_weight }
    }
}
