//! Decides the items that need no search, and removes the rows that others imply.
//!
//! - A row of one item excludes that item, which satisfies every row that holds it.
//! - An item in no row is chosen. So is an item whose every row holds one same other item that is
//!   no heavier: excluding that other item does at least as well.
//! - A row that is a superset of another row is implied by it.

use orbitope_base::{CsrStorage, Stop};

use crate::Unsupported;
use crate::packing::{Item, Packing, Part, Solution};

/// The dominance search can take quadratic time, so it is limited to `STEPS_PER_ENTRY` steps per
/// row entry, plus `BASE_STEPS`.
const STEPS_PER_ENTRY: i64 = 40;
const BASE_STEPS: i64 = 20_000_000;

/// When an item is chosen because another could be excluded instead.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dominance {
    /// The other item is no heavier. At least one optimum is preserved.
    Weak,
    /// The other item is lighter. Every optimum is preserved.
    Strict,
    /// Dominance is not used. The other reductions follow from the rows by unit propagation.
    Off,
}

pub(crate) struct Reduced {
    /// The undecided items. Its rows are distinct, shortest first, and have two items or more.
    pub rest: Part,
    /// Items that join an optimum of `rest` to make an optimum of the input packing.
    pub chosen: Solution,
}

pub(crate) fn reduce_packing(
    packing: Packing,
    dominance: Dominance,
    stop: &Stop,
) -> Result<Reduced, Unsupported> {
    let mut remaining_steps = compute_step_limit(&packing);
    let mut rest = Part { origins: packing.items().collect(), packing };
    let mut chosen = Solution::default();
    loop {
        rest.packing.rows = compute_minimal_rows(&rest.packing, &mut remaining_steps, stop)?;
        let mut decisions = Decisions::new(&rest.packing, dominance);
        decisions.decide_all(&mut remaining_steps);
        if decisions.assignments.iter().all(|&assignment| assignment == Assignment::Undecided) {
            return Ok(Reduced { rest, chosen });
        }
        for item in decisions.items_with(Assignment::Chosen) {
            chosen.items.push(rest.origins[item as usize]);
            chosen.weight += rest.packing.weights[item as usize];
        }
        let Part { packing, origins } = decisions.undecided_part();
        rest = Part {
            packing,
            origins: origins.iter().map(|&item| rest.origins[item as usize]).collect(),
        };
    }
}

/// Applies only the last of the reductions.
pub(crate) fn remove_implied_rows(packing: Packing, stop: &Stop) -> Result<Packing, Unsupported> {
    let rows = compute_minimal_rows(&packing, &mut compute_step_limit(&packing), stop)?;
    Ok(Packing { rows, ..packing })
}

fn compute_step_limit(packing: &Packing) -> i64 {
    BASE_STEPS + STEPS_PER_ENTRY * packing.rows.entries().len() as i64
}

/// The distinct rows that hold no other row, shortest first.
fn compute_minimal_rows(
    packing: &Packing,
    remaining_steps: &mut i64,
    stop: &Stop,
) -> Result<CsrStorage<Item>, Unsupported> {
    let rows = sort_distinct_rows(packing, stop)?;
    *remaining_steps -= STEPS_PER_ENTRY / 8 * packing.rows.entries().len() as i64;

    // A row can hold another only if its signature holds the other's.
    let signature = |row: &[Item]| row.iter().fold(0u64, |bits, item| bits | 1 << (item % 64));
    let max_length = rows.last().map_or(0, |row| row.len());
    // Each kept row is stored in the bucket of one of its items, the one with the fewest so far.
    let mut buckets: Vec<Vec<(u64, &[Item])>> = vec![Vec::new(); packing.len()];
    let mut minimal = CsrStorage::default();
    for same_length in rows.chunk_by(|a, b| a.len() == b.len()) {
        let mut kept = Vec::new();
        for &row in same_length {
            let bits = signature(row);
            let is_implied = *remaining_steps > 0
                && row.iter().any(|&item| {
                    let shorter = &buckets[item as usize];
                    *remaining_steps -= shorter.len() as i64;
                    shorter.iter().any(|&(other_bits, other)| {
                        other_bits & !bits == 0
                            && other.iter().all(|item| row.binary_search(item).is_ok())
                    })
                });
            if !is_implied {
                minimal.push(row.iter().copied());
                kept.extend((row.len() < max_length).then_some((bits, row)));
            }
        }
        for (bits, row) in kept {
            if let Some(&item) = row.iter().min_by_key(|&&item| buckets[item as usize].len()) {
                buckets[item as usize].push((bits, row));
            }
        }
    }
    Ok(minimal)
}

/// Returns the distinct rows, shortest first. Grouping by first item before sorting is faster, and
/// lets `stop` be polled.
fn sort_distinct_rows<'a>(
    packing: &'a Packing,
    stop: &Stop,
) -> Result<Vec<&'a [Item]>, Unsupported> {
    let mut rows = Vec::new();
    let by_first = packing.rows.iter().map(|row| (row[0] as usize, row));
    for group in CsrStorage::from_pairs(packing.len(), by_first).iter() {
        Unsupported::check_stop(packing.rows.entries().len(), stop)?;
        let start = rows.len();
        rows.extend_from_slice(group);
        rows[start..].sort_unstable();
    }
    rows.dedup();
    rows.sort_by_key(|row| row.len());
    Ok(rows)
}

#[derive(Clone, Copy, PartialEq)]
enum Assignment {
    Undecided,
    Chosen,
    Excluded,
}

struct Decisions<'a> {
    packing: &'a Packing,
    dominance: Dominance,
    rows_by_item: CsrStorage<u32>,
    assignments: Vec<Assignment>,
    /// For each row, how many of its items are undecided; zero once one is excluded.
    open_counts: Vec<usize>,
    /// Items that have lost a row since they were last examined.
    queue: Vec<Item>,
    is_queued: Vec<bool>,
}

impl<'a> Decisions<'a> {
    fn new(packing: &'a Packing, dominance: Dominance) -> Self {
        Self {
            packing,
            dominance,
            rows_by_item: packing.build_rows_by_item(),
            assignments: vec![Assignment::Undecided; packing.len()],
            open_counts: packing.rows.iter().map(<[Item]>::len).collect(),
            queue: packing.items().collect(),
            is_queued: vec![true; packing.len()],
        }
    }

    fn decide_all(&mut self, remaining_steps: &mut i64) {
        (0..self.packing.rows.len()).for_each(|row| self.propagate_unit_row(row));
        while let Some(item) = self.queue.pop() {
            self.is_queued[item as usize] = false;
            if self.assignments[item as usize] == Assignment::Undecided
                && self.is_safe_to_choose(item, remaining_steps)
            {
                self.assignments[item as usize] = Assignment::Chosen;
                for row in self.open_rows_with(item).collect::<Vec<_>>() {
                    self.open_counts[row] = self.open_counts[row].saturating_sub(1);
                    self.propagate_unit_row(row);
                }
            }
        }
    }

    fn is_safe_to_choose(&self, item: Item, remaining_steps: &mut i64) -> bool {
        let mut rows = self.open_rows_with(item);
        let Some(first) = rows.next() else { return true };
        if *remaining_steps <= 0 || self.dominance == Dominance::Off {
            return false;
        }
        let weight = |item: Item| self.packing.weights[item as usize];
        let max_weight = weight(item) - i64::from(self.dominance == Dominance::Strict);
        let mut substitutes: Vec<Item> = self
            .undecided_in(first)
            .filter(|&other| other != item && weight(other) <= max_weight)
            .collect();
        *remaining_steps -=
            (self.packing.rows[first].len() + self.rows_by_item[item as usize].len()) as i64;
        while !substitutes.is_empty()
            && let Some(row) = rows.next()
        {
            *remaining_steps -= substitutes.len() as i64;
            substitutes.retain(|other| self.packing.rows[row].binary_search(other).is_ok());
        }
        !substitutes.is_empty()
    }

    /// Excludes the item of a row that has only one undecided.
    fn propagate_unit_row(&mut self, row: usize) {
        if self.open_counts[row] != 1 {
            return;
        }
        let Some(item) = self.undecided_in(row).next() else { return };
        self.assignments[item as usize] = Assignment::Excluded;
        for &satisfied_row in &self.rows_by_item[item as usize] {
            if std::mem::take(&mut self.open_counts[satisfied_row as usize]) > 0 {
                for &other in &self.packing.rows[satisfied_row as usize] {
                    if !std::mem::replace(&mut self.is_queued[other as usize], true) {
                        self.queue.push(other);
                    }
                }
            }
        }
    }

    fn open_rows_with(&self, item: Item) -> impl Iterator<Item = usize> {
        self.rows_by_item[item as usize]
            .iter()
            .map(|&row| row as usize)
            .filter(|&row| self.open_counts[row] > 0)
    }

    fn undecided_in(&self, row: usize) -> impl Iterator<Item = Item> {
        self.packing.rows[row]
            .iter()
            .copied()
            .filter(|&item| self.assignments[item as usize] == Assignment::Undecided)
    }

    fn items_with(&self, assignment: Assignment) -> impl Iterator<Item = Item> {
        self.packing.items().filter(move |&item| self.assignments[item as usize] == assignment)
    }

    fn undecided_part(&self) -> Part {
        let with = |assignment| self.packing.build_item_set(self.items_with(assignment));
        self.packing.restrict_to_candidates(&with(Assignment::Chosen), &with(Assignment::Undecided))
    }
}
