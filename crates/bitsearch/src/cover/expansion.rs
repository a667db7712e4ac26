//! Expands one subproblem: bound it, search its small branches, and split off the large ones.
//!
//! A fresh item order makes a subtree several times smaller, and a subproblem with fewer items
//! fits in fewer words, but setting either up costs as much as dozens of nodes. So branches are
//! searched in place, smallest first, until one proves costly; it and the larger ones then become
//! subproblems, each to be ordered anew.

use fearless_simd::Simd;
use fixedbitset::FixedBitSet;
use orbitope_symmetry::Orbits;

use super::bits::Bits;
use super::conflicts::Conflicts;
use super::dive::Dive;
use super::{CoverTree, Group, Subproblem, order};
use crate::frontier::SearchStatistics;
use crate::packing::{Item, Packing, Solution, Weight, compute_positions};
use crate::rounds::Work;
use crate::side::{CardinalityRow, SideConstraints};

/// A branch that takes this multiple of a subproblem's setup work triggers a split.
const SPLIT_WORK_FACTOR: Work = 2;
/// A branch is aborted at this multiple of the work that triggers a split.
const WORK_LIMIT_FACTOR: Work = 4;
/// Branches beyond this count form one subproblem, which bounds the memory of a deep search.
const MAX_SPLIT_BRANCHES: usize = 16;
/// With `n` candidates, a subtree is estimated to have `n^depth` nodes, where the depth is the
/// lesser of these fractions of the items still needed and of `n`. On random and geometric models
/// that puts the estimated total within a factor of three after a twentieth of the work.
const DEPTH_PER_ITEM_NEEDED: f64 = 0.7;
const DEPTH_PER_CANDIDATE: f64 = 0.3;

/// When to split a subproblem. Tests vary the thresholds, so that small packings reach the code
/// paths of large ones.
#[derive(Clone, Copy)]
pub(crate) struct SplitThresholds {
    /// A branch that takes this much work triggers a split regardless of the setup work, so that
    /// large models still check the time limit often.
    pub min_split_work: Work,
    /// The minimum number of words in a bit set.
    pub min_word_count: usize,
}

impl SplitThresholds {
    pub const DEFAULT: Self = Self { min_split_work: 2_000_000, min_word_count: 1 };
}

/// A subproblem made ready for expansion, its items numbered by their position in the order.
pub(super) struct Expansion<'a> {
    full_packing: &'a Packing,
    side: Option<&'a SideConstraints>,
    cardinality_row: Option<CardinalityRow>,
    split_thresholds: SplitThresholds,
    /// The subproblem's chosen items. Without side rows, also the candidates that no row restricts any more.
    chosen: FixedBitSet,
    chosen_weight: Weight,
    bound: Weight,
    tree_weight: f64,
    /// The orbits of the symmetries that keep the chosen items, if there are any.
    orbits: Option<Orbits>,
    group: Group,
    residual: Packing,
    /// For each item of `residual`, its position.
    positions: Vec<Item>,
    /// For each position, its item in `full_packing`.
    origins: Vec<Item>,
}

/// The solutions that have `item` and otherwise only `candidates`.
struct Branch<const WORDS: usize> {
    item: usize,
    candidates: Bits<WORDS>,
    /// The candidates of the later branches together.
    remaining: Bits<WORDS>,
    /// The weight of the candidates that the later branches lack.
    removed_weight: Weight,
    tree_weight: f64,
}

impl<'a> Expansion<'a> {
    pub fn new<S: Simd>(
        simd: S,
        tree: &CoverTree<'a>,
        subproblem: Subproblem,
        orbits: Option<Orbits>,
        cardinality_row: Option<CardinalityRow>,
    ) -> Self {
        let CoverTree { packing: full_packing, side, split_thresholds, .. } = *tree;
        let Subproblem { mut chosen, candidates, bound, tree_weight, group, .. } = subproblem;
        let part = full_packing.restrict_to_candidates(&chosen, &candidates);
        let options = order::OrderOptions {
            keeps_free_items: side.is_some(),
            prefers_heavy_items: tree.has_weighted_long_rows,
        };
        let order = simd.vectorize(
            #[inline(always)]
            || order::compute_branching_order(&part.packing, options),
        );
        let positions = compute_positions(&order, part.packing.len());
        let origins: Vec<Item> = order.iter().map(|&item| part.origins[item as usize]).collect();

        chosen.union_with(&candidates);
        origins.iter().for_each(|&item| chosen.remove(item as usize));
        let chosen_weight = chosen.ones().map(|item| full_packing.weights[item]).sum();
        Self {
            full_packing,
            side,
            cardinality_row,
            split_thresholds,
            chosen,
            chosen_weight,
            bound,
            tree_weight,
            orbits,
            group,
            residual: part.packing,
            positions,
            origins,
        }
    }

    /// Runs the expansion in the narrowest sets that hold its items.
    pub fn expand_node<S: Simd>(
        &self,
        simd: S,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Subproblem>,
    ) {
        if self.chosen_weight > statistics.best.weight {
            statistics.offer_solution(self.build_solution_with([]), self.side);
        }
        let is_unit = self.residual.weights.iter().all(|&weight| weight == 1);
        // On wide sets the word operations dominate, so specialising for unit weights would gain
        // little.
        match (self.origins.len().div_ceil(64).max(self.split_thresholds.min_word_count), is_unit) {
            (..=1, true) => self.expand_with_word_count::<S, 1, true>(simd, statistics, open),
            (..=2, true) => self.expand_with_word_count::<S, 2, true>(simd, statistics, open),
            (..=4, true) => self.expand_with_word_count::<S, 4, true>(simd, statistics, open),
            (..=1, _) => self.expand_with_word_count::<S, 1, false>(simd, statistics, open),
            (..=2, _) => self.expand_with_word_count::<S, 2, false>(simd, statistics, open),
            (..=4, _) => self.expand_with_word_count::<S, 4, false>(simd, statistics, open),
            (..=8, _) => self.expand_with_word_count::<S, 8, false>(simd, statistics, open),
            (..=16, _) => self.expand_with_word_count::<S, 16, false>(simd, statistics, open),
            (..=32, _) => self.expand_with_word_count::<S, 32, false>(simd, statistics, open),
            _ => self.expand_with_word_count::<S, { super::MAX_ITEMS / 64 }, false>(
                simd, statistics, open,
            ),
        }
    }

    #[inline(never)]
    fn expand_with_word_count<S: Simd, const WORDS: usize, const UNIT: bool>(
        &self,
        simd: S,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Subproblem>,
    ) {
        let weight_gap = statistics.best.weight - self.chosen_weight;
        let conflicts =
            Conflicts::<WORDS>::new(&self.residual, &self.positions, self.origins.len());
        let weights = (0..self.origins.len()).map(|position| self.get_weight(position)).collect();
        let mut dive = Dive::<S, WORDS, UNIT>::new(
            simd,
            conflicts,
            weights,
            weight_gap,
            statistics.enumerated_solutions.is_some() || self.side.is_some(),
        );
        if let Some(CardinalityRow { items, capacity }) = &self.cardinality_row {
            let positions = (0..self.origins.len()).filter(|&it| items[self.origins[it] as usize]);
            dive.set_cardinality_row(positions.collect(), *capacity);
        }
        let split_work = (SPLIT_WORK_FACTOR * self.estimate_setup_work())
            .min(self.split_thresholds.min_split_work);

        let candidates: Bits<WORDS> = (0..self.origins.len()).collect();
        dive.set_work_budget(WORK_LIMIT_FACTOR * split_work);
        let branching = dive.find_branching_items(candidates, weight_gap);
        // With many branches, adding up their items would bound poorly.
        let bound = match branching.len() {
            ..=MAX_SPLIT_BRANCHES => self.bound,
            _ => self.bound.min(self.chosen_weight + dive.compute_cover_weight(candidates)),
        };
        let mut branches = self.build_branches(branching, candidates, |item, candidates| {
            dive.filter_compatible_items(item, candidates)
        });
        self.divide_tree_weight(&mut branches, weight_gap);
        if branches.is_empty() {
            statistics.finished_tree_weight += self.tree_weight;
        }

        let mut core_bound = self.chosen_weight + weight_gap.max(0);
        while let Some(&Branch { item, candidates, tree_weight, removed_weight, .. }) =
            branches.last()
        {
            dive.set_work_budget(WORK_LIMIT_FACTOR * split_work);
            let start = dive.work();
            if dive.search_branch(item, candidates, 0, 0).is_err() {
                break;
            }
            branches.pop();
            core_bound += removed_weight;
            statistics.finished_tree_weight += tree_weight;
            if dive.work() - start > split_work
                || dive.work() > WORK_LIMIT_FACTOR * WORK_LIMIT_FACTOR * split_work
            {
                break;
            }
        }

        dive.enumerated_solutions.iter().for_each(|solution_bits| {
            statistics.offer_solution(self.build_solution_with(solution_bits.iter()), self.side)
        });
        statistics.nodes += dive.node_count;
        statistics.work += self.estimate_setup_work() + dive.work();
        // The finished branches may hold heavier solutions that the side rows have rejected.
        let finished_bound = if self.side.is_some() { core_bound } else { statistics.best.weight };
        self.push_subproblems(&branches, finished_bound, bound, open);
    }

    /// The work of restricting the full packing, ordering what is left and building its tables.
    fn estimate_setup_work(&self) -> Work {
        let entries = |packing: &Packing| packing.rows.entries().len();
        (1500
            + entries(self.full_packing)
            + 12 * entries(&self.residual)
            + self.residual.len().pow(2) / 2) as Work
    }

    /// One branch for each orbit of `branching`, largest first.
    fn build_branches<const WORDS: usize>(
        &self,
        mut branching: Bits<WORDS>,
        mut remaining: Bits<WORDS>,
        filter_compatible_items: impl Fn(usize, Bits<WORDS>) -> Bits<WORDS>,
    ) -> Vec<Branch<WORDS>> {
        let mut branches = Vec::with_capacity(branching.len());
        while let Some(item) = branching.pop_last() {
            let candidates = filter_compatible_items(item, remaining - Bits::singleton(item));
            // A solution with another item of the orbit is a symmetric image of one in this branch.
            let orbit = self.get_orbit(item);
            remaining -= orbit;
            branching -= orbit;
            let removed_weight = self.get_weight(item) * orbit.len() as Weight;
            branches.push(Branch { item, candidates, remaining, removed_weight, tree_weight: 0.0 });
        }
        branches
    }

    /// Divides the subproblem's tree weight among `branches`, by their estimated sizes.
    fn divide_tree_weight<const WORDS: usize>(
        &self,
        branches: &mut [Branch<WORDS>],
        weight_gap: Weight,
    ) {
        let count = self.residual.len() as f64;
        let items_needed = count * weight_gap as f64 / self.residual.total_weight() as f64;
        let depth = (DEPTH_PER_ITEM_NEEDED * items_needed).min(DEPTH_PER_CANDIDATE * count) as i32;
        let branch_size = |branch: &Branch<WORDS>| 1.0 + branch.candidates.len() as f64;
        let max_size = branches.iter().map(branch_size).fold(1.0, f64::max);
        branches
            .iter_mut()
            .for_each(|branch| branch.tree_weight = (branch_size(branch) / max_size).powi(depth));
        let total: f64 = branches.iter().map(|branch| branch.tree_weight).sum();
        branches.iter_mut().for_each(|branch| branch.tree_weight *= self.tree_weight / total);
    }

    /// Pushes `branches` onto `open` as subproblems, the first on top. No solution in a later
    /// branch is heavier than `finished_bound`.
    fn push_subproblems<const WORDS: usize>(
        &self,
        branches: &[Branch<WORDS>],
        finished_bound: Weight,
        bound: Weight,
        open: &mut Vec<Subproblem>,
    ) {
        let origin = |position: usize| self.origins[position] as usize;
        let mut branch_bound = finished_bound;
        let mut tree_weight = 0.0;
        for (rank, branch) in branches.iter().enumerate().rev() {
            branch_bound = bound.min(branch_bound + branch.removed_weight);
            tree_weight += branch.tree_weight;
            let (item, candidates) = match rank {
                ..MAX_SPLIT_BRANCHES => (Some(branch.item), branch.candidates),
                MAX_SPLIT_BRANCHES => (None, branches[rank - 1].remaining),
                _ => continue,
            };
            let mut chosen = self.chosen.clone();
            chosen.extend(item.map(origin));
            open.push(Subproblem {
                chosen,
                candidates: self
                    .full_packing
                    .build_item_set(candidates.iter().map(|position| self.origins[position])),
                bound: branch_bound,
                tree_weight: std::mem::take(&mut tree_weight),
                parent_is_symmetric: self.orbits.is_some(),
                group: self.group.clone(),
            });
        }
    }

    fn get_weight(&self, position: usize) -> Weight {
        self.full_packing.weights[self.origins[position] as usize]
    }

    /// The positions that symmetry can map `position` to, itself included.
    fn get_orbit<const WORDS: usize>(&self, position: usize) -> Bits<WORDS> {
        let Some(orbits) = &self.orbits else { return Bits::singleton(position) };
        let orbit_of = |position: usize| orbits.representative(self.origins[position]);
        (0..self.origins.len()).filter(|&other| orbit_of(other) == orbit_of(position)).collect()
    }

    fn build_solution_with(&self, positions: impl IntoIterator<Item = usize>) -> Solution {
        let chosen = self.chosen.ones().map(|item| item as Item);
        self.full_packing.build_solution(
            chosen.chain(positions.into_iter().map(|position| self.origins[position])),
        )
    }
}
