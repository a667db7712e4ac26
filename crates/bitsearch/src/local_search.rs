//! Finds heavy solutions quickly, by local search with row penalties (Cai, Su, Luo and Sattar's
//! NuMVC; Gao and others' row-weighting search for set cover).
//!
//! The search keeps its solution just heavier than the best known, which requires completing some
//! rows. Each step drops an item of a completed row and chooses others instead. Rows that stay
//! complete gain penalty, which pushes the search out of any local optimum.

use std::cmp::Reverse;

use orbitope_base::{CsrStorage, Rng};

use crate::frontier::SearchStatistics;
use crate::packing::{Item, Packing, Solution, Weight};
use crate::reformulation::Component;
use crate::rounds::Work;
use crate::side::{SideConstraints, SideRow};

/// If more items than this are excluded, a random sample of this size is compared.
const SAMPLE_SIZE: usize = 96;
/// A poor incumbent multiplies the work, but local search proves no bound. So it is limited to these
/// fractions of the completed work and of the expected total work.
const MAX_FRACTION_OF_COMPLETED: f64 = 0.33;
const MAX_FRACTION_OF_EXPECTED: f64 = 0.04;

/// Returns the part of `completed_work` that local search should have done.
pub fn compute_local_search_budget(completed_work: f64, expected_total_work: f64) -> f64 {
    (MAX_FRACTION_OF_COMPLETED * completed_work).min(MAX_FRACTION_OF_EXPECTED * expected_total_work)
}

/// Returns a greedy solution that starts with the preferred items. If the side rows reject it, the
/// result is those items alone or, failing that too, [`Component::create_initial_solution`].
pub(crate) fn build_feasible_solution(
    component: &Component,
    is_preferred: impl Fn(Item) -> bool,
) -> Solution {
    let mut search = LocalSearch::new(component, Rng::with_seed(0));
    let mut order: Vec<Item> = component.packing.items().collect();
    order.sort_by_cached_key(|&item| {
        let degree_per_weight = component.rows_by_item[item as usize].len() as f64
            * search.items[item as usize].inverse_weight;
        (!is_preferred(item), degree_per_weight.to_bits())
    });
    let (preferred, others) = order.split_at(order.partition_point(|&item| is_preferred(item)));
    for items in [preferred, others] {
        for &item in items {
            if search.items[item as usize].score == 0 {
                search.choose_item(item);
            }
        }
        _ = search.record_solution();
    }
    search.statistics.best
}

/// Aligned so that two workers never write to one cache line.
#[repr(align(128))]
pub(crate) struct LocalSearch<'a> {
    packing: &'a Packing,
    rows_by_item: &'a CsrStorage<u32>,
    side: Option<&'a SideConstraints>,
    rng: Rng,
    pub statistics: SearchStatistics,
    weight: Weight,
    items: Vec<ItemState>,
    rows: Vec<RowState>,
    excluded: SparseSet,
    completed: SparseSet,
    step: u64,
}

#[derive(Clone, Copy, Default)]
struct ItemState {
    /// The penalties of the rows that flipping this item would complete or break.
    score: u64,
    last_flip: u64,
    inverse_weight: f64,
}

#[derive(Clone, Copy)]
struct RowState {
    excluded_count: u32,
    /// The exclusive-or of the items excluded: with one of them, that item.
    excluded_xor: Item,
    penalty: u64,
}

impl<'a> LocalSearch<'a> {
    /// Starts with nothing chosen.
    pub fn new(component: &'a Component, rng: Rng) -> Self {
        let Component { packing, rows_by_item, .. } = component;
        let item_state =
            |&weight| ItemState { inverse_weight: 1.0 / weight as f64, ..ItemState::default() };
        let row_state = |row: &[Item]| RowState {
            excluded_count: row.len() as u32,
            excluded_xor: row.iter().fold(0, |xor, item| xor ^ item),
            penalty: 1,
        };
        let mut excluded = SparseSet::new(packing.len());
        packing.items().for_each(|item| excluded.insert(item));
        Self {
            packing,
            rows_by_item,
            rng,
            side: component.side.as_deref(),
            statistics: SearchStatistics {
                best: component.create_initial_solution(),
                ..SearchStatistics::default()
            },
            weight: 0,
            items: packing.weights.iter().map(item_state).collect(),
            rows: packing.rows.iter().map(row_state).collect(),
            excluded,
            completed: SparseSet::new(packing.rows.len()),
            step: 0,
        }
    }

    /// Searches for `budget`, or until the best solution weighs `upper_bound`.
    pub fn run_search(&mut self, budget: Work, upper_bound: Weight) {
        let limit = self.statistics.work + budget;
        while self.statistics.work < limit && self.statistics.best.weight < upper_bound {
            self.step += 1;
            self.statistics.work += u64::from(self.side.is_some());
            let dropped = if self.completed.members.is_empty() {
                self.record_solution().err().and_then(|row| self.repair_side_row(row))
            } else {
                Some(self.repair_random_row())
            };
            while self.weight <= self.statistics.best.weight
                && let Some(item) = self.select_item_to_add(dropped)
            {
                self.choose_item(item);
            }
            self.raise_penalties();
        }
    }

    /// Fails if the solution is heavier than the best, but violates a side row.
    fn record_solution(&mut self) -> Result<(), &'a SideRow> {
        if self.weight > self.statistics.best.weight {
            let items =
                self.packing.items().filter(|&item| !self.excluded.contains(item)).collect();
            let (solution, work) =
                (Solution { items, weight: self.weight }, &mut self.statistics.work);
            *work += self.packing.len() as Work;
            self.statistics.best = match self.side {
                Some(side) => {
                    side.find_feasible_image(solution, work).map_err(|row| side.get_row(row))?
                }
                None => solution,
            };
        }
        Ok(())
    }

    /// Penalises the items that raise the violated `row`, and flips a random item that lowers it.
    /// Returns that item if it was dropped.
    fn repair_side_row(&mut self, row: &SideRow) -> Option<Item> {
        let terms =
            row.terms.iter().filter(|&&(variable, _)| (variable as usize) < self.packing.len());
        let reducing_items = terms
            .clone()
            .filter(|&&(item, coefficient)| (coefficient < 0) == self.excluded.contains(item));
        let reducing_items = Vec::from_iter(reducing_items.map(|&(item, _)| item));
        for &(item, coefficient) in terms {
            self.items[item as usize].score += u64::from(coefficient > 0);
        }
        let item =
            self.rng.choice(reducing_items).or_else(|| self.rng.choice(self.packing.items()))?;
        if self.excluded.contains(item) {
            self.choose_item(item);
            return None;
        }
        self.exclude_item(item);
        Some(item)
    }

    /// Excludes the item of a random completed row that has the maximum score per weight, and
    /// returns it.
    fn repair_random_row(&mut self) -> Item {
        let row = &self.packing.rows[self.completed.sample(&mut self.rng) as usize];
        let removal_key = |&item: &Item| {
            let state = &self.items[item as usize];
            // Dropping what the last step chose would only undo it.
            (state.last_flip + 1 < self.step, state.score_per_weight(), Reverse(state.last_flip))
        };
        let item = row.iter().copied().max_by_key(removal_key).unwrap_or(row[0]);
        self.exclude_item(item);
        item
    }

    /// Returns the excluded item with the minimum score per weight. A tie goes to the item that was
    /// excluded earliest.
    fn select_item_to_add(&mut self, except: Option<Item>) -> Option<Item> {
        let insertion_key = |&item: &Item| {
            let state = &self.items[item as usize];
            u128::from(state.score_per_weight()) << 64 | u128::from(state.last_flip)
        };
        let allowed = |&item: &Item| Some(item) != except;
        let count = self.excluded.members.len();
        self.statistics.work += 2 * count.min(SAMPLE_SIZE) as Work;
        if count <= SAMPLE_SIZE {
            self.excluded.members.iter().copied().filter(allowed).min_by_key(insertion_key)
        } else {
            (0..SAMPLE_SIZE)
                .map(|_| self.excluded.sample(&mut self.rng))
                .filter(allowed)
                .min_by_key(insertion_key)
        }
    }

    fn choose_item(&mut self, item: Item) {
        self.excluded.remove(item);
        self.weight += self.packing.weights[item as usize];
        for &row_index in self.record_flip(item) {
            let row = &mut self.rows[row_index as usize];
            row.excluded_count -= 1;
            row.excluded_xor ^= item;
            let RowState { excluded_count, excluded_xor, penalty } = *row;
            // Counts are unpredictable, so the common cases share one path.
            let is_last = excluded_count == 1;
            self.items[(if is_last { excluded_xor } else { item }) as usize].score +=
                if is_last { penalty } else { 0 };
            if excluded_count == 0 {
                self.completed.insert(row_index);
                self.iter_other_items(row_index, item)
                    .for_each(|other| self.items[other].score += penalty);
            }
        }
    }

    fn exclude_item(&mut self, item: Item) {
        self.excluded.insert(item);
        self.weight -= self.packing.weights[item as usize];
        for &row_index in self.record_flip(item) {
            let row = &mut self.rows[row_index as usize];
            let RowState { excluded_count, excluded_xor, penalty } = *row;
            row.excluded_count += 1;
            row.excluded_xor ^= item;
            let was_last = excluded_count == 1;
            self.items[(if was_last { excluded_xor } else { item }) as usize].score -=
                if was_last { penalty } else { 0 };
            if excluded_count == 0 {
                self.completed.remove(row_index);
                self.iter_other_items(row_index, item)
                    .for_each(|other| self.items[other].score -= penalty);
            }
        }
    }

    /// Records that `item` flips, and returns the rows that this touches.
    fn record_flip(&mut self, item: Item) -> &'a [u32] {
        let rows = &self.rows_by_item[item as usize];
        self.items[item as usize].last_flip = self.step;
        self.statistics.work += 40 + 2 * rows.len() as Work;
        rows
    }

    fn iter_other_items(&self, row: u32, item: Item) -> impl Iterator<Item = usize> + use<'a> {
        self.packing.rows[row as usize]
            .iter()
            .filter(move |&&other| other != item)
            .map(|&other| other as usize)
    }

    fn raise_penalties(&mut self) {
        for &row_index in &self.completed.members {
            let row = &self.packing.rows[row_index as usize];
            self.rows[row_index as usize].penalty += 1;
            row.iter().for_each(|&item| self.items[item as usize].score += 1);
            self.statistics.work += 5 + row.len() as Work;
        }
    }
}

impl ItemState {
    /// Returns the bits of the ratio. Non-negative floats have the same order as their bits.
    fn score_per_weight(&self) -> u64 {
        (self.score as i64 as f64 * self.inverse_weight).to_bits()
    }
}

/// A set of small integers with constant-time insertion, removal and sampling.
struct SparseSet {
    members: Vec<u32>,
    indices: Vec<u32>,
}

impl SparseSet {
    const ABSENT: u32 = u32::MAX;

    fn new(capacity: usize) -> Self {
        Self { members: Vec::new(), indices: vec![Self::ABSENT; capacity] }
    }

    fn contains(&self, member: u32) -> bool {
        self.indices[member as usize] != Self::ABSENT
    }

    fn insert(&mut self, member: u32) {
        self.indices[member as usize] = self.members.len() as u32;
        self.members.push(member);
    }

    fn remove(&mut self, member: u32) {
        let index = std::mem::replace(&mut self.indices[member as usize], Self::ABSENT);
        self.members.swap_remove(index as usize);
        if let Some(&moved) = self.members.get(index as usize) {
            self.indices[moved as usize] = index;
        }
    }

    fn sample(&self, rng: &mut Rng) -> u32 {
        self.members[rng.u32(..self.members.len() as u32) as usize]
    }
}
