//! Russian-doll search (Verfaillie, Lemaître and Schiex; Östergård), strongest when rows are long
//! but local.
//!
//! Put the items in order. The *doll* at a position is the packing of the items from there on.
//! Dolls are solved from the smallest up. The search decides items in order, and drops a partial
//! solution when its weight plus the optimum of the doll that remains cannot exceed the incumbent's
//! weight.
//!
//! - `order` chooses the item order, which matters more than anything else;
//! - `state` holds the dolls' optima and is the search tree of the next doll;
//! - `batch` advances many partial solutions at once;
//! - `lex_leader` drops symmetric images in the last doll;
//! - `snapshot` saves and restores the search.

mod batch;
mod lex_leader;
mod order;
mod snapshot;
mod state;

use orbitope_symmetry::Symmetries;

use self::batch::Batch;
use self::state::RussianDollState;
use crate::VectorPath;
use crate::frontier::{Frontier, SearchStatistics};
use crate::packing::{Item, Packing, Solution, Weight};
use crate::reformulation::Component;
use crate::rounds::{RoundExecutor, Work};

/// The work on a doll before other threads join its search, since most dolls are tiny.
const SINGLE_THREAD_WORK: Work = 50_000;

/// The minimum factor by which the work is expected to grow over another third of the dolls.
const MIN_GROWTH: f64 = 2.0;

pub(crate) struct Dolls<'a> {
    packing: &'a Packing,
    state: RussianDollState,
    /// The search of the current doll, once it has begun.
    frontier: Option<Frontier<Batch>>,
    /// The counters of the search. `statistics.best` lies within the current doll.
    pub statistics: SearchStatistics,
    /// The nodes visited by the time each doll was solved, smallest doll first.
    nodes_by_doll: Vec<u64>,
    /// Whether the incumbent is optimal, and the last doll enumerates all solutions of its weight.
    pub is_enumerating: bool,
    /// Whether other processes hold parts of the current doll, so that it cannot be concluded here.
    pub is_shared: bool,
    /// The work and nodes of the runs that this one resumes.
    earlier: SearchStatistics,
}

impl<'a> Dolls<'a> {
    pub fn new(
        component: &'a Component,
        symmetries: Option<&Symmetries>,
        vector_path: VectorPath,
    ) -> Self {
        let Component { packing, rows_by_item, .. } = component;
        let order = order::build_doll_order(packing, rows_by_item);
        let mut dolls = Self::with_order(packing, order, symmetries, vector_path);
        dolls.state.side.clone_from(&component.side);
        dolls
    }

    fn with_order(
        packing: &'a Packing,
        order: Vec<Item>,
        symmetries: Option<&Symmetries>,
        vector_path: VectorPath,
    ) -> Self {
        let state = RussianDollState::new(packing, order, symmetries, vector_path.level());
        let work = (30 * packing.rows.entries().len() + packing.len().pow(2)) as Work;
        Self {
            packing,
            state,
            frontier: None,
            statistics: SearchStatistics { work, ..SearchStatistics::default() },
            nodes_by_doll: vec![0],
            is_enumerating: false,
            is_shared: false,
            earlier: SearchStatistics::default(),
        }
    }

    /// Returns an upper bound on the weight of any solution.
    pub fn bound(&self) -> Weight {
        self.state.bound()
    }

    /// Runs one round with `budget` work per worker. `incumbent` is a solution of the full packing.
    pub fn run_round(&mut self, executor: &mut RoundExecutor, budget: Work, incumbent: &Solution) {
        let limit = self.statistics.work + budget;
        while self.state.unsolved_count() > 0 && self.statistics.work < limit && !self.is_waiting()
        {
            if self.state.side.is_some() && self.state.unsolved_count() == 1 && !self.is_enumerating
            {
                self.sync_last_doll(incumbent);
            }
            let (mut frontier, budget) = match self.frontier.take() {
                Some(frontier) => (frontier, budget),
                None => (Frontier::new(self.begin_doll(incumbent)), budget.min(SINGLE_THREAD_WORK)),
            };
            frontier.run_round(&self.state, executor, budget, &mut self.statistics);
            if frontier.is_empty() && !self.is_shared {
                self.state.record_optimum(self.statistics.best.weight);
                self.nodes_by_doll.push(self.total_node_count());
            } else {
                self.frontier = Some(frontier);
            }
        }
    }

    /// Returns the root of the next doll.
    fn begin_doll(&mut self, incumbent: &Solution) -> Batch {
        if self.state.unsolved_count() > 1 || !(self.is_enumerating || self.state.side.is_some()) {
            self.import_incumbent(incumbent);
            return self.state.root();
        }
        if self.is_enumerating {
            self.statistics.start_enumeration(incumbent.weight);
        }
        self.state.prepare_last_root(self.statistics.best.weight)
    }

    /// With side rows, the last doll must beat `incumbent` and not the previous doll. Once the
    /// incumbent is as heavy as that doll, the search starts again with its far smaller tree.
    fn sync_last_doll(&mut self, incumbent: &Solution) {
        let best = &mut self.statistics.best;
        if self.frontier.is_none() {
            best.clone_from(incumbent);
        }
        best.update_if_better(incumbent);
        if !self.state.requires_first_item && best.weight >= self.state.previous_optimum() {
            self.frontier = None;
        }
    }

    /// Whether this process has finished its part of a shared doll.
    pub fn is_waiting(&self) -> bool {
        self.is_shared && self.frontier.as_ref().is_some_and(Frontier::is_empty)
    }

    /// The work of this run and those that it resumes.
    pub fn total_work(&self) -> Work {
        self.earlier.work.saturating_add(self.statistics.work)
    }

    fn total_node_count(&self) -> u64 {
        self.earlier.nodes.saturating_add(self.statistics.nodes)
    }

    /// Uses the items of `incumbent` in the current doll as the doll's initial solution, if that is
    /// better.
    fn import_incumbent(&mut self, incumbent: &Solution) {
        let is_chosen = self.packing.build_item_set(incumbent.items.iter().copied());
        let items =
            self.state.current_items().iter().copied().filter(|&item| is_chosen[item as usize]);
        self.statistics.best.update_if_better(&self.packing.build_solution(items));
        self.statistics.work += 2 * self.packing.len() as Work;
    }

    /// Returns the remaining work, extrapolated from its growth over the last third of the dolls.
    pub fn estimate_remaining_work(&self) -> f64 {
        let current = self.state.solved_count() + 1;
        let span = current.div_ceil(3);
        let growth = self.total_node_count().max(1) as f64
            / self.nodes_by_doll[current - span].max(1) as f64;
        self.total_work() as f64
            * (growth.max(MIN_GROWTH).powf(self.state.unsolved_count() as f64 / span as f64) - 1.0)
    }
}
