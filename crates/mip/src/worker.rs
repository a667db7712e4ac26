//! One thread of the search, and its node loop: go to a node, solve its LP, tighten it, and branch.

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Col, Status};
use orbitope_propagate::{Domain, Literal, View};
use orbitope_search::{LpSnapshot, LpStage, PresolvedProblem, SolveRequest, TaskContext};
use orbitope_simplex::{LpStatus, SimplexLimits};

use crate::Settings;
use crate::branching::{Brancher, Branching};
use crate::candidate::NodeAction;
use crate::cuts::Separation;
use crate::heuristics::NodeHeuristics;
use crate::node_solver::{Exit, NodeSolver};
use crate::sub_mip::NeighborhoodSolver;
use crate::symmetry::SymmetryHandler;
use crate::tree::{BoundChanges, BranchingOrigin, Node, NodeQueue, NodeSelection};
use crate::warm_start::WarmStartData;

/// The work of a node besides its LP and its propagation.
const NODE_WORK: u64 = 1000;
/// Strong branching may tighten a node once for each integer variable, plus this many times.
const EXTRA_TIGHTENING_COUNT: usize = 20;
/// A task that yields its spare nodes first does this much work, to pay for the thread switch.
const MIN_WORK_BEFORE_YIELD: u64 = 100_000;

/// What the scheduler asks of one task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaskOptions {
    pub work_budget: u64,
    /// Whether to end the task with an LP snapshot, at the first opportunity.
    pub publishes_lp_snapshot: bool,
    /// Whether to end the task as soon as it has nodes for idle threads.
    pub yields_spare_nodes: bool,
}

pub(crate) struct Worker {
    pub solver: NodeSolver,
    pub queue: NodeQueue,
    pub brancher: Brancher,
    pub separation: Separation,
    pub heuristics: NodeHeuristics,
    pub symmetry: SymmetryHandler,
    /// How often the problem has proved harder than its root was made for.
    pub separation_level: u32,
    /// The outputs of the last task: a snapshot, and the global bounds that it has tightened.
    pub lp_snapshot: Option<LpSnapshot>,
    pub new_global_bounds: Vec<Literal>,
    /// The global lower bound of each view, as the other workers know it.
    pub shared_bounds: IndexVec<View, f64>,
}

impl Worker {
    pub fn new(
        presolved: Arc<PresolvedProblem>,
        settings: Arc<Settings>,
        domain: Domain,
        warm_start: WarmStartData,
        request: &SolveRequest,
    ) -> Self {
        let solver =
            NodeSolver::new(Arc::clone(&presolved), settings, domain, &warm_start, request);
        let WarmStartData {
            mut pseudocosts, priorities, heuristic_records, separation_level, ..
        } = warm_start;
        pseudocosts.import_from_original(
            &request.start.open_subproblems.pseudocosts,
            &presolved.postsolve_stack,
        );
        let inherited_cut_count = solver.lp.cuts().len();
        let bounds = presolved.problem.variables().iter().map(|variable| variable.bounds);
        Self {
            queue: NodeQueue::default(),
            brancher: Brancher::new(pseudocosts, priorities),
            separation: Separation::new(&presolved, inherited_cut_count),
            heuristics: NodeHeuristics::new(heuristic_records),
            symmetry: SymmetryHandler::default(),
            separation_level,
            lp_snapshot: None,
            new_global_bounds: Vec::new(),
            shared_bounds: bounds.flat_map(|bounds| [bounds.lower, -bounds.upper]).collect(),
            solver,
        }
    }

    /// Returns a copy without nodes, for another thread.
    pub fn fork(&self, seed: u64) -> Self {
        let mut solver = self.solver.clone();
        solver.rng.seed(seed);
        Self {
            solver,
            queue: NodeQueue::default(),
            brancher: self.brancher.clone(),
            separation: self.separation.clone(),
            heuristics: self.heuristics.clone(),
            symmetry: self.symmetry.clone(),
            separation_level: self.separation_level,
            lp_snapshot: None,
            new_global_bounds: Vec::new(),
            shared_bounds: self.shared_bounds.clone(),
        }
    }

    /// The mean work of a node, with its strong branching.
    pub fn mean_visit_work(&self) -> u64 {
        let nodes = self.solver.node_statistics;
        (nodes.work + self.brancher.strong.work) / nodes.node_count.max(1)
    }

    /// Copies the current LP solution, which must be optimal and fractional, to `self.lp_snapshot`.
    pub fn take_lp_snapshot(&mut self, stage: LpStage) {
        let warm_start = Some(WarmStartData::for_sub_mip(self));
        let solver = &mut self.solver;
        solver.other_work += 10 * solver.presolved.pass_work();
        self.lp_snapshot = Some(LpSnapshot {
            presolved: Arc::clone(&solver.presolved),
            stage,
            is_hard: self.separation_level > 0 || stage == LpStage::Tree,
            values: solver.lp.values.clone(),
            reduced_costs: solver
                .presolved
                .cols()
                .map(|it| solver.lp.simplex.reduced_cost(it))
                .collect(),
            fractional_count: solver.lp.fractional.len(),
            domain: solver.domain.clone(),
            work: solver.work(),
            solver: Arc::new(NeighborhoodSolver {
                settings: Arc::clone(&solver.settings),
                warm_start,
            }),
        });
    }

    /// Collects `new_global_bounds`, and flushes the statistics.
    pub fn finish_task(&mut self, context: &mut TaskContext) {
        self.new_global_bounds.clear();
        if self.solver.settings.depth == 0 {
            for (index, shared_bound) in self.shared_bounds.iter_mut().enumerate() {
                let view = View::new(index);
                let value = self.solver.domain.global_lower(view);
                if value > *shared_bound {
                    *shared_bound = value;
                    self.new_global_bounds.push(Literal { view, value });
                }
            }
            self.solver.other_work += self.shared_bounds.len() as u64;
        }
        self.solver.flush_statistics(context);
    }

    /// Visits nodes until the queue is empty or `options` end the task.
    pub fn explore_nodes(
        &mut self,
        options: TaskOptions,
        context: &mut TaskContext,
    ) -> Result<(), Status> {
        let start_work = self.solver.work();
        while self.queue.len() > 0 {
            self.solver.check_limits(context)?;
            self.solver.sync_shared_state(context);
            self.queue.prune(context.cutoff());
            let next = self.queue.pop(context.cutoff(), self.solver.presolved.integers.len());
            let Some((mut node, selection)) = next else { break };
            match self.visit_node(&mut node, selection, options, context) {
                Ok(children) => self.queue.push_children(children),
                Err(Exit::Pruned(step)) => {
                    self.solver.check_pruning(step, context);
                    self.queue.close(&node);
                }
                Err(Exit::Ended(status)) => {
                    self.queue.push(node);
                    return Err(status);
                }
            }
            let work = self.solver.work() - start_work;
            if work >= options.work_budget
                || self.lp_snapshot.is_some()
                || context.has_suggestions()
                || (options.yields_spare_nodes
                    && self.queue.len() > 1
                    && work > MIN_WORK_BEFORE_YIELD)
            {
                break;
            }
        }
        Ok(())
    }

    fn visit_node(
        &mut self,
        node: &mut Node,
        selection: NodeSelection,
        options: TaskOptions,
        context: &mut TaskContext,
    ) -> Result<[Node; 2], Exit> {
        self.move_to_node(node, selection, context)?;
        let (mut may_separate, mut may_run_heuristic) =
            (selection == NodeSelection::BestNode, true);
        // Strong branching could otherwise shrink a wide range for ever, one value at a time.
        let mut tightenings_left = self.solver.presolved.integers.len() + EXTRA_TIGHTENING_COUNT;
        let branching = loop {
            match self.solve_relaxation(node, context)? {
                Some(NodeAction::SolveAgain) => continue,
                Some(NodeAction::Branch(col)) => break Branching::split_range(&self.solver, col),
                None => {}
            }
            let Self { solver, brancher, separation, heuristics, .. } = self;
            let fixings = solver.compute_reduced_cost_fixings(context.cutoff());
            solver.add_deductions(fixings, "reduced-cost fixing")?;
            if !solver.is_lp_current()
                || (std::mem::take(&mut may_separate)
                    && separation.run_node_round(solver, brancher.strong.work, context))
            {
                continue;
            }
            heuristics.rounding.run(solver, context);
            if std::mem::take(&mut may_run_heuristic) {
                heuristics.run_if_due(solver, &brancher.pseudocosts, context);
                if options.publishes_lp_snapshot {
                    self.take_lp_snapshot(LpStage::Tree);
                }
            }
            if !self.solver.sync_shared_state(context)
                && node.bound <= context.cutoff()
                && let Some(branching) = self.brancher.select_branching(
                    &mut self.solver,
                    tightenings_left > 0,
                    context,
                )?
            {
                break branching;
            }
            tightenings_left = tightenings_left.saturating_sub(1);
        };
        Ok(self.create_children(node, &branching))
    }

    fn move_to_node(
        &mut self,
        node: &mut Node,
        selection: NodeSelection,
        context: &TaskContext,
    ) -> Result<(), Exit> {
        let solver = &mut self.solver;
        if let Some(debug_solution) = &mut solver.debug_solution {
            debug_solution.enter_node(node.bound_changes.as_ref());
        }
        if node.bound > context.cutoff() {
            return Err(Exit::Pruned("the parent's bound"));
        }
        solver.node_statistics.node_count += 1;
        solver.other_work += NODE_WORK;
        if selection == NodeSelection::BestNode && solver.needs_global_propagation() {
            solver.backtrack(0);
            solver.add_deductions(Vec::new(), "global propagation")?;
        }
        let (missing, common_length) =
            BoundChanges::find_missing(node.bound_changes.as_ref(), &solver.path);
        solver.backtrack(common_length);
        let result = missing.into_iter().rev().try_for_each(|changes| solver.descend(changes));
        if let Some(origin) = node.origin {
            let inference_count = solver.domain.current_level_changes().len();
            self.brancher.pseudocosts.record_inferences(origin.view, inference_count);
        }
        solver.handle_conflict(result, "propagation")?;
        if let Some(basis) = node.basis.as_ref().filter(|_| selection != NodeSelection::Child) {
            if selection == NodeSelection::BestNode {
                self.separation.restore_tight_cuts(solver, basis);
            }
            solver.lp.unpack_basis(basis);
        }
        let is_resumed = node.bound_changes.as_ref().is_some_and(|changes| changes.is_resumed());
        self.symmetry.propagate(&mut node.symmetry, is_resumed, solver, context.stop)
    }

    /// Returns `None` if the LP has a fractional optimum, as it usually does.
    fn solve_relaxation(
        &mut self,
        node: &mut Node,
        context: &mut TaskContext,
    ) -> Result<Option<NodeAction>, Exit> {
        let solver = &mut self.solver;
        let (iterations, work) = (solver.lp.iterations(), solver.lp.work());
        let mut status = solver.solve_lp(SimplexLimits::default(), context);
        if status == LpStatus::NumericalFailure {
            solver.lp.reset_basis();
            status = solver.solve_lp(SimplexLimits::default(), context);
        }
        solver.node_statistics.iteration_count += solver.lp.iterations() - iterations;
        solver.node_statistics.work += solver.lp.work() - work;
        solver.flush_statistics(context);
        if let Some(BranchingOrigin { view, distance, parent_objective }) = node.origin.take() {
            let objective =
                if status == LpStatus::Optimal { solver.lp.objective } else { context.cutoff() };
            self.brancher.pseudocosts.record_lp_result(
                view,
                status,
                objective - parent_objective,
                distance,
            );
        }
        match status {
            LpStatus::Optimal => node.bound = node.bound.max(solver.lp.simplex.dual_bound()),
            LpStatus::Infeasible | LpStatus::Cutoff => return Err(Exit::Pruned("the LP")),
            LpStatus::Stopped(reason) => return Err(Exit::Ended(reason.into())),
            LpStatus::Unbounded | LpStatus::NumericalFailure | LpStatus::LimitReached => {
                return solver.solve_node_from_scratch(&mut node.bound, context).map(Some);
            }
        }
        if node.bound > context.cutoff() {
            return Err(Exit::Pruned("the node's bound"));
        }
        if solver.lp.fractional.is_empty() {
            return solver.process_integral_solution(context).map(Some);
        }
        let (stack, values) = (&solver.presolved.postsolve_stack, &solver.lp.values);
        context.show_relaxation(solver.lp.objective, || {
            let linearized_values = stack.restore_linearized_values(values);
            linearized_values.iter().copied().take(stack.original_column_count).collect()
        });
        Ok(solver.sync_shared_state(context).then_some(NodeAction::SolveAgain))
    }

    fn create_children(&self, parent: &Node, branching: &Branching) -> [Node; 2] {
        let (lp, pseudocosts) = (&self.solver.lp, &self.brancher.pseudocosts);
        let compute_min_gain = |&col: &Col| {
            pseudocosts.estimate_gains(col, lp.value(col)).into_iter().fold(f64::INFINITY, f64::min)
        };
        let (basis, branched_col) = (Some(lp.pack_basis()), branching.literals[0].view.col());
        let symmetry =
            self.symmetry.create_child_state(&parent.symmetry, branched_col, &self.solver.domain);
        let other_cols = lp.fractional.iter().filter(|&&col| col != branched_col);
        let estimate = lp.objective + other_cols.map(compute_min_gain).sum::<f64>();
        [0, 1].map(|child| {
            let (literal, bound) =
                (branching.literals[child], branching.bounds[child].max(parent.bound));
            let (view, distance) = (literal.view, literal.violation(&lp.values));
            let origin = BranchingOrigin { view, distance, parent_objective: lp.objective };
            Node {
                bound,
                estimate: bound.max(estimate + distance * pseudocosts.rate(view)),
                depth: parent.depth + 1,
                bound_changes: Some(BoundChanges::from_decision(self.solver.path.last(), literal)),
                basis: basis.clone(),
                origin: lp.fractional.contains(&view.col()).then_some(origin),
                symmetry: symmetry.clone(),
            }
        })
    }
}
