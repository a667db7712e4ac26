//! Cutting planes: inequalities that every solution satisfies and the LP optimum does not.
//!
//! Four separators aggregate rows of the LP: `gomory`, `aggregation`, `network` and `zero_half`.
//! The `generator` turns each sum into a `knapsack` and takes the best of its `mir` and `cover`
//! cuts. With variable bounds substituted, a cover cut is a lifted flow cover. Two more separators
//! read the probing results: `clique` and `implied_bound`. To add a separator, write a module with
//! a `separate` function and list it in `SEPARATORS`.
//!
//! Every cut is derived from global bounds, so it holds in the entire tree. The `pool` selects among
//! them. Slack cuts move from the LP to the pool, and return for a node in whose basis they are tight.

mod aggregation;
mod clique;
mod cover;
mod cut;
mod generator;
mod gomory;
mod implied_bound;
mod knapsack;
mod mir;
mod network;
mod point;
mod pool;
mod separator;
mod zero_half;

use orbitope_propagate::Neighbourhood;

use crate::node_solver::NodeSolver;
use crate::packed_basis::PackedBasis;
pub(crate) use cut::Cut;
use generator::CutGenerator;
use orbitope_search::PresolvedProblem;
use orbitope_search::TaskContext;
use point::SeparationPoint;
use pool::CutPool;
use separator::{Backoff, SeparationContext, Separator};

/// The separators, in the order in which they run.
const SEPARATORS: &[Separator] = &[
    Separator { name: "implied-bound", separate: implied_bound::separate },
    Separator { name: "clique", separate: clique::separate },
    Separator { name: "Gomory", separate: gomory::separate },
    Separator { name: "aggregation", separate: aggregation::separate },
    Separator { name: "cut-set", separate: network::separate },
    Separator { name: "zero-half", separate: zero_half::separate },
];

/// The number of consecutive slack rounds after which a cut leaves the LP, at the root and in the tree.
const MAX_ROOT_AGE: u32 = 2;
const MAX_TREE_AGE: u32 = 3;
/// The maximum ratio of separation work in the tree to the work of nodes and strong branching.
const TREE_WORK_FRACTION: f64 = 0.1;
/// A separator's budget per round is `SEPARATOR_PASSES` passes over the problem plus `SEPARATOR_WORK`.
const SEPARATOR_PASSES: u64 = 100;
const SEPARATOR_WORK: u64 = 1_000_000;
/// A root round adds at most `ROOT_CUTS.0` cuts plus one per two rows, capped at `ROOT_CUTS.1`.
const ROOT_CUTS: (usize, usize) = (50, 2000);
const MAX_NODE_CUTS: usize = 10;
/// The fraction of the gap that cuts must close if they hold nearly all of the LP's nonzeros.
const MIN_GAP_CLOSED: f64 = 0.25;
/// A first incumbent can be very poor, so the gap estimate is capped at `ESTIMATED_RELATIVE_GAP` times the
/// larger of the absolute bound and the observed gap.
const ESTIMATED_RELATIVE_GAP: f64 = 0.1;

#[derive(Clone)]
pub(crate) struct Separation {
    pool: CutPool,
    generator: CutGenerator,
    neighbourhood: Neighbourhood,
    backoffs: [Backoff; SEPARATORS.len()],
    /// Whether cuts have closed enough of the gap to justify their nonzeros.
    is_profitable: bool,
    /// The number of cuts from the warm start.
    warm_start_cut_count: usize,
    /// The cuts from the tree that are not exported yet, if there are other threads.
    pub exported_cuts: Option<Vec<Cut>>,
    /// The work spent in the tree.
    pub work: u64,
}

impl Separation {
    pub fn new(presolved: &PresolvedProblem, warm_start_cut_count: usize) -> Self {
        let neighbourhood = Neighbourhood::new(&presolved.implications.cliques);
        Self {
            pool: CutPool::default(),
            generator: CutGenerator::default(),
            neighbourhood,
            backoffs: Default::default(),
            is_profitable: true,
            warm_start_cut_count,
            exported_cuts: None,
            work: 0,
        }
    }

    fn total_work(&self) -> u64 {
        self.pool.work + self.generator.work + self.neighbourhood.work
    }

    /// One round at the root. Returns whether it added any cut.
    pub fn run_root_round(&mut self, solver: &mut NodeSolver, context: &TaskContext) -> bool {
        self.find_cuts(solver, context);
        let max_cut_count = (ROOT_CUTS.0 + solver.presolved.row_count() / 2).min(ROOT_CUTS.1);
        !self.exchange_cuts(solver, MAX_ROOT_AGE, max_cut_count).is_empty()
    }

    /// One round at a node, as far as the budget allows. Returns whether the LP must be solved again.
    pub fn run_node_round(
        &mut self,
        solver: &mut NodeSolver,
        strong_branching_work: u64,
        context: &TaskContext,
    ) -> bool {
        let before = solver.work();
        let tree_work = solver.node_statistics.work + strong_branching_work;
        if !solver.settings.cuts
            || !self.is_profitable
            || solver.path.is_empty()
            || self.work as f64 > TREE_WORK_FRACTION * tree_work as f64
        {
            return false;
        }
        self.find_cuts(solver, context);
        let row_count = solver.lp.row_count();
        let selected = self.exchange_cuts(solver, MAX_TREE_AGE, MAX_NODE_CUTS);
        self.work += solver.work() - before + 20 * solver.presolved.pass_work();
        self.exported_cuts.iter_mut().for_each(|exported| exported.extend_from_slice(&selected));
        !selected.is_empty() || solver.lp.row_count() != row_count
    }

    /// Moves the cuts that are tight in `basis` from the pool to the LP. Without them the node
    /// would lose both its parent's bound and its warm start.
    pub fn restore_tight_cuts(&mut self, solver: &mut NodeSolver, basis: &PackedBasis) {
        let is_tight = basis.create_tightness_predicate(
            solver.presolved.column_count(),
            solver.presolved.row_count(),
        );
        for cut in self.pool.take_if(is_tight) {
            if solver.lp.cuts().all(|own| own.hash() != cut.hash()) {
                solver.lp.add_cut(cut, false);
            }
        }
    }

    /// Adds another worker's latest cuts to the pool.
    pub fn import_cuts(&mut self, cuts: &[Cut]) {
        cuts.iter().for_each(|cut| self.pool.add_used_cut(cut.clone()));
    }

    /// Ends separation at the root. Cuts slow every node, so all are removed if they have closed
    /// too little of the gap since `first_bound` for their number of nonzeros.
    pub fn drop_unprofitable_cuts(
        &mut self,
        solver: &mut NodeSolver,
        first_bound: f64,
        cutoff: f64,
    ) {
        solver.lp.age_cuts();
        let aged_cuts = solver.lp.remove_aged_cuts(1);
        aged_cuts.into_iter().for_each(|cut| self.pool.add_used_cut(cut));
        let (observed_gap, estimated_gap) =
            (cutoff - first_bound, ESTIMATED_RELATIVE_GAP * first_bound.abs());
        let gap = if observed_gap.is_finite() {
            estimated_gap.max(ESTIMATED_RELATIVE_GAP * observed_gap).min(observed_gap)
        } else {
            estimated_gap
        };
        let closed = (solver.lp.objective - first_bound) / gap.max(1e-9);
        let relative_nonzeros = solver.lp.cuts().map(|cut| cut.terms().len()).sum::<usize>() as f64
            / solver.presolved.pass_work() as f64;
        if closed <= MIN_GAP_CLOSED * relative_nonzeros / (1.0 + relative_nonzeros)
            && self.warm_start_cut_count == 0
        {
            self.is_profitable = false;
            solver.lp.retain_cuts(|_| false);
        }
    }

    fn find_cuts(&mut self, solver: &mut NodeSolver, context: &TaskContext) {
        let before = self.total_work();
        let point = SeparationPoint::new(&solver.presolved, &solver.domain, &solver.lp);
        let mut separation_context = SeparationContext {
            presolved: &solver.presolved,
            domain: &solver.domain,
            point: &point,
            lp: &mut solver.lp,
            generator: &mut self.generator,
            neighbourhood: &mut self.neighbourhood,
            rng: &mut solver.rng,
            budget: SEPARATOR_PASSES * solver.presolved.pass_work() + SEPARATOR_WORK,
        };
        for (separator, backoff) in SEPARATORS.iter().zip(&mut self.backoffs) {
            if !backoff.advance_round() {
                continue;
            }
            let cuts = (separator.separate)(&mut separation_context);
            backoff.record_result(!cuts.is_empty());
            for cut in cuts {
                if let Some(debug_solution) = &solver.debug_solution {
                    debug_solution.check_cut(&cut, separator.name, context.cutoff());
                }
                self.pool.add(cut);
            }
        }
        solver.other_work += self.total_work() - before + 20 * solver.presolved.pass_work();
    }

    /// Moves cuts that have reached `age` from the LP to the pool, and at most `max_cut_count` violated cuts
    /// from the pool to the LP. Returns the added cuts.
    fn exchange_cuts(
        &mut self,
        solver: &mut NodeSolver,
        age: u32,
        max_cut_count: usize,
    ) -> Vec<Cut> {
        let before = self.total_work();
        let selected = self.pool.select_cuts(&solver.lp.values, max_cut_count);
        solver.lp.age_cuts();
        let aged_cuts = solver.lp.remove_aged_cuts(age);
        aged_cuts.into_iter().for_each(|cut| self.pool.add_used_cut(cut));
        selected.iter().for_each(|cut| solver.lp.add_cut(cut.clone(), false));
        solver.other_work += self.total_work() - before;
        selected
    }
}
