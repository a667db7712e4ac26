//! The dolls of one item order, and the search tree of the doll being solved.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use orbitope_base::CsrStorage;
use orbitope_symmetry::Symmetries;

use super::batch::{Batch, Decision, RowWord};
use super::lex_leader::LexLeaderConstraint;
use crate::frontier::{SearchStatistics, Tree};
use crate::packing::{Item, Packing, Solution, Weight, compute_positions};
use crate::rounds::Work;
use crate::side::SideConstraints;

/// A batch larger than this is split, so that the batches in use stay in the first-level cache.
const MAX_BATCH_LEN: usize = 1024;

pub(super) struct RussianDollState {
    /// The item at each position.
    pub order: Vec<Item>,
    pub weights: Vec<Weight>,
    /// For each position, the rows that end there, by decreasing first position.
    rows_ending: Vec<RowsEnding>,
    /// For each position from `solved_from` on, the optimum of the doll that starts there.
    optima: Vec<Weight>,
    solved_from: usize,
    lex_leader_constraints: Vec<(usize, LexLeaderConstraint)>,
    /// Whether the last doll's solutions must beat the previous doll, and so contain the first item's orbit.
    pub requires_first_item: bool,
    /// They apply only to the last doll. The others are bounds, for which the core is enough.
    pub side: Option<Arc<SideConstraints>>,
    level: Level,
}

#[derive(Default)]
struct RowsEnding {
    first_positions: Vec<Item>,
    /// Each row without its last position.
    words: CsrStorage<RowWord>,
}

impl RussianDollState {
    pub fn new(
        packing: &Packing,
        order: Vec<Item>,
        symmetries: Option<&Symmetries>,
        level: Level,
    ) -> Self {
        let positions = compute_positions(&order, order.len());
        let mut rows: Vec<Vec<Item>> = packing
            .rows
            .iter()
            .map(|row| row.iter().map(|&item| positions[item as usize]).collect())
            .collect();
        rows.iter_mut().for_each(|row| row.sort_unstable());
        rows.sort_by_key(|row| std::cmp::Reverse(row[0]));

        let mut rows_ending: Vec<_> = order.iter().map(|_| RowsEnding::default()).collect();
        for row in &rows {
            let (earlier, last) = (&row[..row.len() - 1], row[row.len() - 1]);
            let ending = &mut rows_ending[last as usize];
            ending.first_positions.push(row[0]);
            ending.words.push(earlier.chunk_by(|a, b| a / 64 == b / 64).map(|run| RowWord {
                word: run[0] as usize / 64,
                bits: run.iter().fold(0, |bits, position| bits | 1 << (position % 64)),
            }));
        }
        let weights = order.iter().map(|&item| packing.weights[item as usize]).collect();
        let lex_leader_constraints = symmetries.map_or(Vec::new(), |symmetries| {
            LexLeaderConstraint::generate_constraints(symmetries, &order)
        });
        Self {
            optima: vec![0; order.len() + 1],
            solved_from: order.len(),
            order,
            weights,
            rows_ending,
            lex_leader_constraints,
            requires_first_item: true,
            side: None,
            level,
        }
    }

    /// The number of dolls solved, which is the number of items in the largest.
    pub fn solved_count(&self) -> usize {
        self.order.len() - self.solved_from
    }

    pub fn unsolved_count(&self) -> usize {
        self.solved_from
    }

    /// The items of the doll being solved; the first is the one that the last doll lacked.
    pub fn current_items(&self) -> &[Item] {
        &self.order[self.solved_from - 1..]
    }

    /// Returns an upper bound on the weight of any solution of the full packing.
    pub fn bound(&self) -> Weight {
        self.optima[self.solved_from] + self.weights[..self.solved_from].iter().sum::<Weight>()
    }

    /// Returns the root of the current doll. A solution that improves on the previous doll must
    /// contain the new item.
    pub fn root(&self) -> Batch {
        Batch::from_first_item(self.solved_from - 1, self.weights[self.solved_from - 1])
    }

    /// The optimum of the largest solved doll.
    pub fn previous_optimum(&self) -> Weight {
        self.optima[self.solved_from]
    }

    /// Returns the root of the last doll, in a search for all solutions heavier than `threshold`.
    /// Below the previous optimum, they need contain neither the new item nor its images.
    pub fn prepare_last_root(&mut self, threshold: Weight) -> Batch {
        self.requires_first_item = threshold >= self.previous_optimum();
        if self.requires_first_item { self.root() } else { Batch::undecided() }
    }

    /// The optima of the solved dolls, smallest doll first.
    pub fn optima(&self) -> impl Iterator<Item = Weight> {
        self.optima[self.solved_from..self.order.len()].iter().rev().copied()
    }

    pub fn record_optimum(&mut self, optimum: Weight) {
        self.solved_from -= 1;
        self.optima[self.solved_from] = optimum;
    }

    /// Advances `batch` until it is empty, has decided everything, or has to be split.
    #[inline(always)]
    fn advance_batch<S: Simd>(
        &self,
        simd: S,
        mut batch: Batch,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Batch>,
    ) {
        let mut next = Batch::default();
        while batch.position() < self.order.len() && (1..=MAX_BATCH_LEN).contains(&batch.len()) {
            let position = batch.position();
            let ending = &self.rows_ending[position];
            let in_doll = ending
                .first_positions
                .partition_point(|&first| first as usize + 1 >= self.solved_from);
            let decision = Decision {
                position,
                weight: self.weights[position],
                rows: ending.words.iter().take(in_doll),
                min_useful_weight: statistics.best.weight + 1 - self.optima[position + 1],
            };
            batch.decide_position(simd, &decision, &mut next);
            statistics.nodes += batch.len() as u64;
            statistics.work +=
                (30 + (batch.len() + 16) * (4 * batch.column_count() + in_doll) / 16) as Work;
            std::mem::swap(&mut batch, &mut next);
            if self.solved_from == 1 {
                self.prune_symmetric_solutions(&mut batch, statistics);
            }
        }
        if batch.position() < self.order.len() {
            if batch.len() > 0 {
                open.push(batch.split_off_half());
                open.push(batch);
            }
        } else {
            for (index, &weight) in batch.weights().iter().enumerate() {
                if weight > statistics.best.weight {
                    let items = batch.chosen(index).map(|position| self.order[position]).collect();
                    let side = self.side.as_deref().filter(|_| self.solved_from == 1);
                    statistics.offer_solution(Solution { items, weight }, side);
                }
            }
        }
    }

    fn prune_symmetric_solutions(&self, batch: &mut Batch, statistics: &mut SearchStatistics) {
        let decided = batch.position() - 1;
        let is_due = |(last_read, constraint): &&(usize, LexLeaderConstraint)| {
            *last_read == decided
                && (self.requires_first_item
                    || !matches!(constraint, LexLeaderConstraint::Contains(_)))
        };
        for (_, constraint) in self.lex_leader_constraints.iter().filter(is_due) {
            statistics.work += 10 * batch.len() as Work;
            batch.retain(|batch, index| {
                constraint.is_satisfied(|position| batch.is_position_chosen(index, position))
            });
        }
    }
}

impl Tree for RussianDollState {
    type Subproblem = Batch;

    fn expand_subproblem(
        &self,
        batch: Batch,
        statistics: &mut SearchStatistics,
        open: &mut Vec<Batch>,
    ) {
        dispatch!(self.level, simd => self.advance_batch(simd, batch, statistics, open));
    }

    fn upper_bound(&self) -> Weight {
        self.optima[self.solved_from] + self.weights[self.solved_from - 1]
    }
}
