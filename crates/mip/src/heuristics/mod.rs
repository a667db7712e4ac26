//! The primal heuristics that work on a node's LP.
//!
//! `rounding` is cheap and runs often. The `dive`s run by a schedule, and so does the `pump` while
//! there is no solution.

mod dive;
mod pump;
mod rounding;

use orbitope_search::{
    HeuristicCall, HeuristicRecord, HeuristicSchedule, TaskContext, compute_call_budget,
};

use crate::branching::Pseudocosts;
use crate::node_solver::NodeSolver;
pub(crate) use dive::{Dive, DiveRule};
pub(crate) use rounding::{SimpleRounding, round_with_propagation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Heuristic {
    Dive(DiveRule),
    Pump,
}

const HEURISTICS: [Heuristic; 6] = [
    Heuristic::Dive(DiveRule::Pseudocost),
    Heuristic::Dive(DiveRule::Locks),
    Heuristic::Dive(DiveRule::ColumnLength),
    Heuristic::Pump,
    Heuristic::Dive(DiveRule::Guided),
    Heuristic::Dive(DiveRule::Nearest),
];
/// The first `ROOT_HEURISTIC_COUNT` heuristics run at the root: the first always, and the others
/// while there is no solution.
const ROOT_HEURISTIC_COUNT: usize = 4;
/// With an incumbent, these heuristics get this part of `SolveRequest::heuristic_fraction`.
const BUDGET_FRACTION: f64 = 0.25;
/// One call may spend the work so far divided by this value.
const CALL_WORK_DIVISOR: u64 = 2;

/// The totals of each heuristic. They outlive restarts.
pub(crate) type HeuristicRecords = [HeuristicRecord; HEURISTICS.len()];

#[derive(Clone, Default)]
pub(crate) struct NodeHeuristics {
    pub rounding: SimpleRounding,
    pub records: HeuristicRecords,
    schedule: HeuristicSchedule,
    /// The index of the next heuristic to run at the root.
    root_index: usize,
}

impl NodeHeuristics {
    pub fn new(records: HeuristicRecords) -> Self {
        Self { records, ..Self::default() }
    }

    /// Runs before the root's cuts.
    pub fn run_first_dive(
        &mut self,
        solver: &mut NodeSolver,
        pseudocosts: &Pseudocosts,
        context: &mut TaskContext,
    ) {
        if context.request.heuristic_fraction > 0.0 {
            self.run_heuristic(0, solver, pseudocosts, context);
        }
    }

    /// Runs the next heuristic after the root's cuts. Returns whether there was one.
    pub fn run_next_at_root(
        &mut self,
        solver: &mut NodeSolver,
        pseudocosts: &Pseudocosts,
        context: &mut TaskContext,
    ) -> bool {
        let index = self.root_index;
        let is_needed =
            index == 0 || (index < ROOT_HEURISTIC_COUNT && context.cutoff().is_infinite());
        if !is_needed || context.request.heuristic_fraction == 0.0 {
            return false;
        }
        self.root_index += 1;
        if index == 0 {
            round_with_propagation(solver, context);
        }
        self.run_heuristic(index, solver, pseudocosts, context);
        true
    }

    /// Runs one heuristic at a node with a fractional LP solution, if the schedule says so.
    pub fn run_if_due(
        &mut self,
        solver: &mut NodeSolver,
        pseudocosts: &Pseudocosts,
        context: &mut TaskContext,
    ) {
        let has_cutoff = context.cutoff().is_finite();
        let is_alone = !has_cutoff || solver.settings.depth > 0;
        let fraction =
            context.request.heuristic_fraction * if is_alone { 1.0 } else { BUDGET_FRACTION };
        if !self.schedule.is_due(solver.work(), fraction, context.cutoff()) {
            return;
        }
        let is_applicable = |&index: &usize| match HEURISTICS[index] {
            Heuristic::Dive(rule) => rule != DiveRule::Guided || context.incumbent().is_some(),
            Heuristic::Pump => !has_cutoff,
        };
        let indices = (0..HEURISTICS.len()).filter(is_applicable);
        if let Some(index) = indices.min_by_key(|&index| self.records[index].cost()) {
            self.run_heuristic(index, solver, pseudocosts, context);
        }
    }

    fn run_heuristic(
        &mut self,
        index: usize,
        solver: &mut NodeSolver,
        pseudocosts: &Pseudocosts,
        context: &mut TaskContext,
    ) {
        let (start_work, pass_work) = (solver.work(), solver.presolved.pass_work());
        let (cutoff, budget) =
            (context.cutoff(), compute_call_budget(start_work / CALL_WORK_DIVISOR, pass_work));
        match HEURISTICS[index] {
            Heuristic::Dive(rule) => {
                Dive { solver, pseudocosts, rounding: &mut self.rounding, rule }
                    .run(0, budget, context);
            }
            Heuristic::Pump => pump::run_pump(solver, budget, context),
        }
        solver.flush_statistics(context);
        let (work, has_succeeded) =
            (solver.work() - start_work + pass_work, context.cutoff() < cutoff);
        let call = HeuristicCall { budget, work, has_succeeded };
        self.records[index].record_call(call);
        self.schedule.record_start(solver.work(), work);
        self.schedule.record_call(call, context.cutoff());
    }
}
