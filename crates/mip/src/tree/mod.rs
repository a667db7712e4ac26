//! The search tree: its open nodes, their distribution over workers, and when to restart.
//!
//! With one thread, one worker holds all nodes. With several, the open nodes lie in a central
//! queue. Each task takes a few of the best, and returns those that it has not finished, except
//! for its current plunge. The `sharing` log carries what the workers have learned.

mod bound_changes;
mod export;
mod node;
mod progress_estimator;
mod queue;
mod sharing;

use std::collections::VecDeque;
use std::sync::Arc;

use orbitope_model::{OpenSubproblems, SearchMethod, Status};
use orbitope_propagate::Literal;
use orbitope_search::{
    Acquisition, PresolvedProblem, SharedState, SolveRequest, TaskContext, Termination,
};

use crate::branching::Pseudocosts;
use crate::symmetry::SymmetryHandler;
use crate::worker::{TaskOptions, Worker};
pub(crate) use bound_changes::BoundChanges;
pub(crate) use node::{BranchingOrigin, Node};
use progress_estimator::ProgressEstimator;
pub(crate) use queue::{NodeQueue, NodeSelection};
use sharing::{UpdateLog, WorkerUpdate};

/// A tree is abandoned for a restart only if less than this fraction of it seems to be done.
const MAX_FRACTION_FOR_RESTART: f64 = 0.3;
/// The first root is quick, since most problems are easy. It is repeated with more separation once
/// the tree has taken `ESCALATION_FACTOR` times its work plus `ESCALATION_WORK`, if less than
/// `MAX_FRACTION_FOR_ESCALATION` of the tree seems to be done.
const ESCALATION_FACTOR: u64 = 3;
pub(crate) const ESCALATION_WORK: u64 = 200_000_000;
const MAX_FRACTION_FOR_ESCALATION: f64 = 0.1;
/// A tree of fewer nodes than `ESCALATION_NODE_COUNT` is mostly strong branching, which would only be
/// repeated. It is abandoned only if cuts have closed `ESCALATION_GAP_FRACTION` of the gap.
const ESCALATION_NODE_COUNT: u64 = 500;
const ESCALATION_GAP_FRACTION: f64 = 0.25;
pub(crate) const MAX_SEPARATION_LEVEL: u32 = 1;
/// A tree with a work limit still does this multiple of the work of its root.
const MIN_TREE_WORK_PER_ROOT_WORK: u64 = 10;
/// With several threads, a task lasts for at least this many nodes.
const MIN_NODES_PER_TASK: u64 = 4;
/// With fewer open nodes than this, a second thread gains more in strong branching than on a node.
const NARROW_TREE_NODE_COUNT: usize = 4;
/// The serial work of moving one node between queues, and of copying a worker for each pass.
const NODE_TRANSFER_WORK: u64 = 300;
const FORK_WORK_PER_PASS: u64 = 10;

pub(crate) enum TreeResult {
    Unfinished,
    Ended(Termination),
    /// It pays to presolve again, and no task is running.
    Restart,
}

/// A worker, and what it needs between two tasks.
pub(crate) struct TreeTask {
    pub worker: Box<Worker>,
    index: usize,
    /// The number of nodes to take from the central queue.
    batch_size: usize,
    /// The other workers' updates, which the task applies first.
    updates: Vec<Arc<WorkerUpdate>>,
    /// The nodes that the task has visited.
    node_count: u64,
}

/// The nodes that a running task has started with.
struct AssignedNodes {
    worker_index: usize,
    min_bound: f64,
    count: usize,
    /// Copies, if a snapshot may be taken while the task runs.
    nodes: Vec<Node>,
}

pub(crate) struct Tree {
    pub presolved: Arc<PresolvedProblem>,
    pub fraction_done: f64,
    queue: NodeQueue,
    idle_tasks: VecDeque<TreeTask>,
    assigned: Vec<AssignedNodes>,
    worker_count: usize,
    update_log: UpdateLog,
    /// For the export of nodes, while every worker may be busy.
    symmetry: SymmetryHandler,
    pseudocosts: Option<Pseudocosts>,
    forecast: ProgressEstimator,
    node_count: u64,
    /// The work of branch-and-cut at the end of the root, and now. Earlier runs did `resumed_work`.
    root_work: u64,
    work: u64,
    resumed_work: u64,
    /// The fraction of the full search that this tree stands for.
    tree_weight: f64,
    escalation_work: u64,
    first_lp_bound: f64,
    root_lp_bound: f64,
    /// Set once a restart is decided: the separation level of the next root.
    restart_level: Option<u32>,
}

impl TreeTask {
    pub fn run(&mut self, options: TaskOptions, context: &mut TaskContext) -> Result<(), Status> {
        self.updates.drain(..).for_each(|update| update.apply(&mut self.worker));
        let previous_count = self.worker.solver.node_statistics.node_count;
        let result = self.worker.explore_nodes(options, context);
        self.node_count = self.worker.solver.node_statistics.node_count - previous_count;
        self.worker.finish_task(context);
        result
    }
}

impl Tree {
    /// Creates the tree below a solved root, whose dual bound is `bound`.
    pub fn new(
        mut worker: Box<Worker>,
        bound: f64,
        first_lp_bound: f64,
        root_work: u64,
        request: &SolveRequest,
    ) -> Self {
        let (presolved, resumed) =
            (Arc::clone(&worker.solver.presolved), request.get_resumed_subproblems());
        let nodes = match resumed {
            Some(subproblems) => export::import_nodes(subproblems, &presolved, bound),
            None => vec![Node::new(None, bound, 0)],
        };
        let (mut queue, is_parallel) =
            (NodeQueue::default(), request.thread_pool.thread_count() > 1);
        nodes
            .into_iter()
            .for_each(|node| if is_parallel { &mut queue } else { &mut worker.queue }.push(node));
        let pseudocosts = is_parallel.then(|| worker.brancher.pseudocosts.clone());
        if is_parallel {
            WorkerUpdate::start_recording(&mut worker);
        }
        // Another root is serial, so it must be rarer where it idles more threads.
        let thread_factor = request.thread_pool.thread_count().isqrt() as u64;
        Self {
            presolved,
            fraction_done: 0.0,
            queue,
            assigned: Vec::new(),
            worker_count: 1,
            update_log: UpdateLog::new(),
            symmetry: worker.symmetry.clone(),
            pseudocosts,
            forecast: ProgressEstimator::default(),
            node_count: 0,
            root_work,
            work: root_work,
            resumed_work: resumed.map_or(0, |subproblems| subproblems.work),
            tree_weight: resumed.map_or(1.0, OpenSubproblems::compute_tree_weight),
            escalation_work: root_work
                + thread_factor * (ESCALATION_FACTOR * worker.solver.work() + ESCALATION_WORK),
            first_lp_bound,
            root_lp_bound: worker.solver.lp.objective,
            restart_level: None,
            idle_tasks: [TreeTask {
                worker,
                index: 0,
                batch_size: 1,
                updates: Vec::new(),
                node_count: 0,
            }]
            .into(),
        }
    }

    /// Passes clauses from another subsolver to all workers.
    pub fn add_clauses(&mut self, clauses: Vec<Vec<Literal>>) {
        self.update_log.append(None, WorkerUpdate::from_clauses(clauses));
    }

    /// Returns a task and its number of threads, or the reason that there is none.
    pub fn acquire_task<T>(
        &mut self,
        options: &mut TaskOptions,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Result<(TreeTask, usize), Acquisition<T>> {
        let pool_size = shared.request.thread_pool.thread_count();
        let has_nodes = |task: &TreeTask| self.queue.len() + task.worker.queue.len() > 0;
        let position =
            self.idle_tasks.iter().position(has_nodes).filter(|_| self.restart_level.is_none());
        let position = position.ok_or(Acquisition::NoWork)?;
        let is_narrow = pool_size > 1
            && self.count_open_nodes() < NARROW_TREE_NODE_COUNT.max(pool_size / 2)
            && self.idle_tasks[position]
                .worker
                .brancher
                .strong
                .is_worth_two_threads(&self.presolved);
        if is_narrow && free_thread_count == 1 && !self.assigned.is_empty() {
            return Err(Acquisition::ReserveThreads);
        }
        let mut task = self.idle_tasks.remove(position).expect("the position was found");
        if pool_size > 1 {
            // One idle worker is always kept, so that a copy can be made of it.
            if self.idle_tasks.is_empty() && self.worker_count < pool_size {
                self.fork_worker(&task, shared);
            }
            let idle_count = pool_size - self.assigned.len();
            let batch_size = task.batch_size.min(self.queue.len().div_ceil(idle_count));
            self.queue.lend_nodes(batch_size, &mut task.worker.queue);
            shared.add_serial_work(NODE_TRANSFER_WORK * batch_size as u64);
            options.work_budget =
                options.work_budget.max(MIN_NODES_PER_TASK * task.worker.mean_visit_work());
            options.yields_spare_nodes = self.queue.len() + 1 < idle_count && !is_narrow;
        }
        task.updates = self.update_log.read_updates(task.index);
        let queue = &task.worker.queue;
        let needs_copies = shared.request.takes_snapshots && pool_size > 1;
        self.assigned.push(AssignedNodes {
            worker_index: task.index,
            min_bound: queue.min_bound(),
            count: queue.len(),
            nodes: if needs_copies { queue.nodes().cloned().collect() } else { Vec::new() },
        });
        Ok((task, if is_narrow { free_thread_count.min(2) } else { 1 }))
    }

    /// Takes back a task. `work` is the total work of branch-and-cut.
    pub fn release_task(
        &mut self,
        mut task: TreeTask,
        work: u64,
        shared: &mut SharedState,
    ) -> TreeResult {
        self.assigned.retain(|assigned| assigned.worker_index != task.index);
        (self.work, self.node_count) = (work, self.node_count + task.node_count);
        let pool_size = shared.request.thread_pool.thread_count();
        self.queue.closed_weight += std::mem::take(&mut task.worker.queue.closed_weight);
        if let Some(pseudocosts) = &mut self.pseudocosts {
            let update = WorkerUpdate::take_from(&mut task.worker);
            pseudocosts.add_observations(&update.observations);
            self.update_log.append(Some(task.index), update);
            task.batch_size = 1 + 2 * task.worker.queue.take_selection_count();
            let keeps_plunge = self.queue.len() >= pool_size;
            let returned_count = self.queue.take_back_nodes(&mut task.worker.queue, keeps_plunge);
            shared.add_serial_work(NODE_TRANSFER_WORK * returned_count as u64);
            self.queue.prune(shared.bounds.cutoff());
        }
        let tree_work = work - self.root_work;
        self.fraction_done =
            self.forecast.estimate_completed_fraction(tree_work, self.queue.closed_weight.min(1.0));
        if self.restart_level.is_none() {
            self.restart_level = self.decide_restart(&task.worker, shared);
        }
        let work_limit = task.worker.solver.settings.tree_work_limit;
        self.idle_tasks.push_back(task);
        if self.count_open_nodes() == 0 {
            TreeResult::Ended(Termination::Exhausted)
        } else if tree_work >= work_limit.max(MIN_TREE_WORK_PER_ROOT_WORK * self.root_work) {
            TreeResult::Ended(Termination::Stopped(Status::WorkLimit))
        } else if self.restart_level.is_some() && self.assigned.is_empty() {
            TreeResult::Restart
        } else {
            TreeResult::Unfinished
        }
    }

    /// Returns a worker that has the global bounds and the pseudocosts of all.
    pub fn take_worker_for_restart(&mut self) -> Box<Worker> {
        let TreeTask { mut worker, index, .. } = self.idle_tasks.pop_back().expect("all are idle");
        let updates = self.update_log.read_updates(index);
        updates.iter().for_each(|update| update.apply(&mut worker));
        worker.separation_level = self.restart_level.unwrap_or(worker.separation_level);
        worker
    }

    /// Returns the minimum bound of the open nodes.
    pub fn compute_min_bound(&self) -> f64 {
        let bounds = self.list_queues().map(NodeQueue::min_bound);
        bounds.chain(self.assigned.iter().map(|it| it.min_bound)).fold(f64::INFINITY, f64::min)
    }

    pub fn export_subproblems(&self) -> OpenSubproblems {
        let nodes = self.list_queues().flat_map(NodeQueue::nodes);
        let nodes = nodes.chain(self.assigned.iter().flat_map(|assigned| &assigned.nodes));
        let idle_pseudocosts = || Some(&self.idle_tasks.front()?.worker.brancher.pseudocosts);
        let pseudocosts = self.pseudocosts.as_ref().or_else(idle_pseudocosts);
        let stack = &self.presolved.postsolve_stack;
        OpenSubproblems {
            subproblems: export::export_nodes(
                nodes,
                &self.presolved,
                &self.symmetry,
                self.tree_weight,
            ),
            method: Some(SearchMethod::BranchAndCut),
            work: self.resumed_work.saturating_add(self.work),
            pseudocosts: pseudocosts.map(|it| it.export_to_original(stack)).unwrap_or_default(),
            ..OpenSubproblems::default()
        }
    }

    fn list_queues(&self) -> impl Iterator<Item = &NodeQueue> {
        self.idle_tasks.iter().map(|task| &task.worker.queue).chain([&self.queue])
    }

    fn count_open_nodes(&self) -> usize {
        let assigned_counts = self.assigned.iter().map(|assigned| assigned.count);
        self.list_queues().map(NodeQueue::len).chain(assigned_counts).sum()
    }

    fn fork_worker(&mut self, task: &TreeTask, shared: &mut SharedState) {
        let index = self.update_log.add_reader(task.index);
        let worker = Box::new(task.worker.fork(shared.request.seed.wrapping_add(index as u64)));
        shared.add_serial_work(FORK_WORK_PER_PASS * self.presolved.pass_work());
        self.worker_count += 1;
        self.idle_tasks.push_back(TreeTask { worker, index, updates: Vec::new(), ..*task });
    }

    /// Returns the separation level of the next root, if it pays to restart.
    fn decide_restart(&self, worker: &Worker, shared: &SharedState) -> Option<u32> {
        let (request, solver) = (shared.request, &worker.solver);
        if request.get_resumed_subproblems().is_some() || !solver.settings.allows_restarts(request)
        {
            return None;
        }
        let have_cuts_helped = self.root_lp_bound - self.first_lp_bound
            > ESCALATION_GAP_FRACTION * (shared.bounds.cutoff() - self.first_lp_bound);
        let is_hard = worker.separation_level < MAX_SEPARATION_LEVEL
            && solver.settings.depth == 0
            && (have_cuts_helped || self.node_count > ESCALATION_NODE_COUNT)
            && self.work > self.escalation_work
            && self.fraction_done < MAX_FRACTION_FOR_ESCALATION;
        let has_many_fixings =
            self.fraction_done < MAX_FRACTION_FOR_RESTART && solver.is_restart_due(request);
        (is_hard || has_many_fixings).then_some(worker.separation_level + u32::from(is_hard))
    }
}
