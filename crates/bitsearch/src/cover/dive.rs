//! Depth-first search of one subproblem on machine words, in one fixed item order.

use fearless_simd::Simd;

use super::bits::Bits;
use super::bound::Bound;
use super::conflicts::Conflicts;
use crate::packing::Weight;
use crate::rounds::Work;

/// A search deeper than `MAX_DEPTH` is split into subproblems, which keeps the call stack small.
const MAX_DEPTH: usize = 64;

/// The search reached its limit on work or depth before it finished.
pub(super) struct Unfinished;

/// At most `capacity` of `items` can be chosen, and none weighs more than `max_weight`.
#[derive(Clone, Copy)]
struct CardinalityRow<const WORDS: usize> {
    items: Bits<WORDS>,
    capacity: usize,
    max_weight: Weight,
}

pub(super) struct Dive<S, const WORDS: usize, const UNIT: bool> {
    simd: S,
    conflicts: Conflicts<WORDS>,
    bound: Bound<WORDS, UNIT>,
    /// The search accepts only solutions heavier than `best_weight`.
    best_weight: Weight,
    /// Whether `best_weight` stays as it is, so that every heavier solution is found.
    is_enumerating: bool,
    pub enumerated_solutions: Vec<Bits<WORDS>>,
    pub node_count: u64,
    cardinality_row: Option<CardinalityRow<WORDS>>,
    work_limit: Work,
}

impl<S: Simd, const WORDS: usize, const UNIT: bool> Dive<S, WORDS, UNIT> {
    pub fn new(
        simd: S,
        conflicts: Conflicts<WORDS>,
        weights: Vec<Weight>,
        best_weight: Weight,
        is_enumerating: bool,
    ) -> Self {
        Self {
            simd,
            conflicts,
            bound: Bound::new(weights),
            best_weight,
            is_enumerating,
            enumerated_solutions: Vec::new(),
            node_count: 0,
            cardinality_row: None,
            work_limit: 0,
        }
    }

    pub fn work(&self) -> Work {
        self.bound.work
    }

    /// Allows at most `capacity` of `items` to be chosen.
    pub fn set_cardinality_row(&mut self, items: Bits<WORDS>, capacity: usize) {
        let max_weight = items.iter().map(|item| self.bound.weight(item)).max().unwrap_or(0);
        self.cardinality_row = Some(CardinalityRow { items, capacity, max_weight });
    }

    /// Sets the work limit to the current work plus `budget`.
    pub fn set_work_budget(&mut self, budget: Work) {
        self.work_limit = self.work() + budget;
    }

    /// The `candidates` that stay when `item` is chosen.
    #[inline(always)]
    pub fn filter_compatible_items(&self, item: usize, candidates: Bits<WORDS>) -> Bits<WORDS> {
        candidates - self.conflicts.matrix()[item]
    }

    /// Returns a subset of `candidates` such that the other candidates cannot add more than
    /// `weight_gap`.
    #[inline(always)]
    pub fn find_branching_items(
        &mut self,
        candidates: Bits<WORDS>,
        weight_gap: Weight,
    ) -> Bits<WORDS> {
        self.node_count += 1;
        match self.cardinality_row {
            None => self.apply_clique_bound(candidates, weight_gap),
            Some(row) => self.apply_cardinality_bound(row, candidates, weight_gap),
        }
    }

    /// Covers the items of `row` by its remaining capacity, unless cliques leave fewer branches.
    #[inline(never)]
    fn apply_cardinality_bound(
        &mut self,
        row: CardinalityRow<WORDS>,
        candidates: Bits<WORDS>,
        weight_gap: Weight,
    ) -> Bits<WORDS> {
        let chosen_count = (self.conflicts.chosen() & row.items).len();
        let Some(capacity) = row.capacity.checked_sub(chosen_count) else { return Bits::EMPTY };
        let remaining_gap = weight_gap - capacity as Weight * row.max_weight;
        if capacity > 0 && (remaining_gap < 0 || (candidates & row.items).len() <= capacity) {
            return self.apply_clique_bound(candidates, weight_gap);
        }
        let branching = self.apply_clique_bound(candidates - row.items, remaining_gap);
        if capacity == 0 || branching.is_empty() {
            return branching;
        }
        std::cmp::min_by_key(branching, self.apply_clique_bound(candidates, weight_gap), Bits::len)
    }

    #[inline(never)]
    fn apply_clique_bound(&mut self, candidates: Bits<WORDS>, weight_gap: Weight) -> Bits<WORDS> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                self.bound.find_branching_items(
                    &self.conflicts,
                    candidates,
                    weight_gap,
                    self.work_limit,
                )
            },
        )
    }

    /// A cheap upper bound on what `candidates` can add.
    pub fn compute_cover_weight(&mut self, candidates: Bits<WORDS>) -> Weight {
        self.bound.compute_cover_weight(&self.conflicts, candidates)
    }

    /// Searches the solutions that add `item`, and any of `candidates`, to the `depth` items chosen
    /// so far, which weigh `weight`.
    pub fn search_branch(
        &mut self,
        item: usize,
        candidates: Bits<WORDS>,
        weight: Weight,
        depth: usize,
    ) -> Result<(), Unfinished> {
        if self.work() >= self.work_limit || depth == MAX_DEPTH {
            return Err(Unfinished);
        }
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mark = self.conflicts.choose_item(item, candidates);
                let result =
                    self.search_node(candidates, weight + self.bound.weight(item), depth + 1);
                self.conflicts.undo_choice(item, mark);
                result
            },
        )
    }

    #[inline(always)]
    fn search_node(
        &mut self,
        mut candidates: Bits<WORDS>,
        weight: Weight,
        depth: usize,
    ) -> Result<(), Unfinished> {
        if weight > self.best_weight {
            if !self.is_enumerating {
                self.best_weight = weight;
                self.enumerated_solutions.clear();
            }
            self.enumerated_solutions.push(self.conflicts.chosen());
        }
        let mut branching = self.find_branching_items(candidates, self.best_weight - weight);
        while let Some(item) = branching.pop_last() {
            candidates.remove(item);
            self.search_branch(
                item,
                self.filter_compatible_items(item, candidates),
                weight,
                depth,
            )?;
        }
        Ok(())
    }
}
