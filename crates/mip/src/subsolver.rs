//! Branch-and-cut as a subsolver: presolve, root and tree, and all three again after a restart.

use std::sync::Arc;

use orbitope_model::{Engine, OpenSubproblems, Status};
use orbitope_propagate::Literal;
use orbitope_search::{
    Acquisition, ClauseReader, Demand, InvalidSolution, PresolvedProblem, SearchModel, SharedState,
    SubproblemExport, Subsolver, SubsolverProgress, TaskContext, Termination, Unsupported,
};

use crate::Settings;
use crate::node_solver::Exit;
use crate::presolve::Presolver;
use crate::root::{RootResult, RootSearch};
use crate::tree::{Tree, TreeResult, TreeTask};
use crate::warm_start::WarmStartData;
use crate::worker::{TaskOptions, Worker};

/// A task takes each thread's work so far divided by `TASK_WORK_DIVISOR`, within these limits.
/// Short tasks share results sooner, and long ones synchronise less.
const TASK_WORK_DIVISOR: u64 = 16;
const MIN_TASK_WORK: u64 = 1_000_000;
const MAX_TASK_WORK: u64 = 40_000_000;

/// Branch-and-cut. It accepts every request.
pub struct BranchAndCut {
    phase: Phase,
    progress: SubsolverProgress,
    restart_count: u32,
    /// The bound of the first LP, before any cuts.
    first_lp_bound: f64,
    /// The shared clauses that the current problem has imported.
    clause_reader: ClauseReader,
    is_lp_snapshot_pending: bool,
    /// The open nodes of the tree before the last restart, which stay valid.
    earlier_subproblems: Option<OpenSubproblems>,
}

enum Phase {
    Presolve(Box<Presolver>),
    Root(Box<RootSearch>),
    Tree(Box<Tree>),
    /// The state of the presolve or the root is inside a task, or the search has ended.
    Empty,
}

/// One task of [`BranchAndCut`].
pub struct Task {
    step: Step,
    options: TaskOptions,
    result: Result<(), Exit>,
    work: u64,
}

enum Step {
    /// The presolver, until the task replaces it by its result.
    Presolve(Option<Box<Presolver>>, Option<Box<Worker>>),
    Root(Box<RootSearch>, RootResult),
    Tree(TreeTask),
}

impl BranchAndCut {
    /// Creates the subsolver. It does no work before its first task.
    pub fn new(model: &SearchModel, settings: Settings) -> Result<Self, Unsupported> {
        model.check_linearizable()?;
        Ok(Self::with_warm_start(settings, None))
    }

    pub(crate) fn with_warm_start(settings: Settings, warm_start: Option<WarmStartData>) -> Self {
        Self {
            phase: Phase::Presolve(Box::new(Presolver::new(Arc::new(settings), warm_start))),
            progress: SubsolverProgress::default(),
            restart_count: 0,
            first_lp_bound: f64::INFINITY,
            clause_reader: ClauseReader::default(),
            is_lp_snapshot_pending: false,
            earlier_subproblems: None,
        }
    }

    fn acquire_step(
        &mut self,
        options: &mut TaskOptions,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Result<(Step, usize), Acquisition<Task>> {
        let reader = &mut self.clause_reader;
        let thread_count = match &mut self.phase {
            Phase::Empty => return Err(Acquisition::NoWork),
            Phase::Presolve(_) => 1,
            Phase::Root(root) => {
                let solver = &mut root.worker.solver;
                solver.import_clauses(&translate_clauses(shared, reader, &solver.presolved));
                match root.request_thread_count(shared) {
                    count if count > free_thread_count => return Err(Acquisition::ReserveThreads),
                    count => count,
                }
            }
            Phase::Tree(tree) => {
                tree.add_clauses(translate_clauses(shared, reader, &tree.presolved));
                let (task, thread_count) = tree.acquire_task(options, shared, free_thread_count)?;
                return Ok((Step::Tree(task), thread_count));
            }
        };
        match std::mem::replace(&mut self.phase, Phase::Empty) {
            Phase::Presolve(presolver) => Ok((Step::Presolve(Some(presolver), None), thread_count)),
            Phase::Root(root) => Ok((Step::Root(root, RootResult::Unfinished), thread_count)),
            Phase::Tree(_) | Phase::Empty => unreachable!("these phases have returned"),
        }
    }

    fn release_step(&mut self, step: Step, shared: &mut SharedState) {
        match step {
            Step::Presolve(_, None) => {}
            Step::Presolve(_, Some(worker)) => {
                shared.publish_presolved(&worker.solver.presolved);
                self.phase = Phase::Root(Box::new(RootSearch::new(worker, self.progress.work)));
            }
            Step::Root(mut root, result) => {
                self.collect_results(&mut root.worker, shared);
                self.raise_dual_bound(root.dual_bound, shared);
                self.first_lp_bound = self.first_lp_bound.min(root.first_lp_bound);
                match result {
                    RootResult::Unfinished => self.phase = Phase::Root(root),
                    RootResult::Restart => self.restart(&root.worker),
                    RootResult::Branch => {
                        let bound = self.progress.dual_bound;
                        let (work, first_lp_bound) = (self.progress.work, self.first_lp_bound);
                        let tree =
                            Tree::new(root.worker, bound, first_lp_bound, work, shared.request);
                        self.phase = Phase::Tree(Box::new(tree));
                    }
                }
            }
            Step::Tree(task) => self.release_tree_task(task, shared),
        }
    }

    fn release_tree_task(&mut self, mut task: TreeTask, shared: &mut SharedState) {
        self.collect_results(&mut task.worker, shared);
        let Phase::Tree(tree) = &mut self.phase else { unreachable!("a tree outlives its tasks") };
        let result = tree.release_task(task, self.progress.work, shared);
        let open_node_bound = tree.compute_min_bound();
        self.progress.fraction_done = tree.fraction_done;
        match result {
            TreeResult::Unfinished => {}
            TreeResult::Ended(termination) => self.progress.termination = Some(termination),
            TreeResult::Restart => {
                self.earlier_subproblems =
                    shared.request.takes_snapshots.then(|| tree.export_subproblems());
                let worker = tree.take_worker_for_restart();
                self.restart(&worker);
            }
        }
        self.raise_dual_bound(open_node_bound, shared);
    }

    /// Passes what a worker has found to the other subsolvers.
    fn collect_results(&mut self, worker: &mut Worker, shared: &mut SharedState) {
        shared.bounds.record_unresolved_node(worker.solver.unresolved_node_bound);
        if let Some(snapshot) = worker.lp_snapshot.take() {
            shared.publish_lp_snapshot(snapshot);
        }
        // After a restart, presolve has made reductions that the others do not know of.
        if self.restart_count == 0 && shared.request.allows_dual_reductions() {
            let presolved = &worker.solver.presolved;
            let fixings = worker.new_global_bounds.iter();
            let clauses = fixings.filter_map(|&literal| presolved.restore_clause(&[literal]));
            shared.clauses.append_clauses(clauses, &mut self.clause_reader);
        }
    }

    fn raise_dual_bound(&mut self, open_node_bound: f64, shared: &SharedState) {
        let bound = shared.bounds.compute_tree_bound(open_node_bound);
        self.progress.dual_bound = self.progress.dual_bound.max(bound);
    }

    fn restart(&mut self, worker: &Worker) {
        self.restart_count += 1;
        (self.clause_reader, self.progress.fraction_done) = (ClauseReader::default(), 0.0);
        self.phase = Phase::Presolve(Box::new(Presolver::for_restart(worker)));
    }
}

impl Subsolver for BranchAndCut {
    type Worker = Task;

    fn engine(&self) -> Engine {
        Engine::BranchAndCut
    }

    fn compute_demand(&self, shared: &SharedState) -> Demand {
        Demand {
            work: self.progress.work.max(shared.model.estimate_first_lp_work()),
            weight: 1.0,
            ..Demand::default()
        }
    }

    fn acquire_worker(
        &mut self,
        shared: &mut SharedState,
        free_thread_count: usize,
    ) -> Acquisition<Task> {
        let work_per_thread = self.progress.work / shared.request.thread_pool.thread_count() as u64;
        let mut options = TaskOptions {
            work_budget: (work_per_thread / TASK_WORK_DIVISOR).clamp(MIN_TASK_WORK, MAX_TASK_WORK),
            publishes_lp_snapshot: shared.is_lp_snapshot_requested && !self.is_lp_snapshot_pending,
            yields_spare_nodes: false,
        };
        let (step, thread_count) = match self.acquire_step(&mut options, shared, free_thread_count)
        {
            Ok(acquired) => acquired,
            Err(acquisition) => return acquisition,
        };
        self.is_lp_snapshot_pending |= options.publishes_lp_snapshot;
        let worker = Task { step, options, result: Ok(()), work: 0 };
        Acquisition::Task { worker, thread_count, expected_work: options.work_budget }
    }

    fn run_task(task: &mut Task, context: &mut TaskContext) {
        task.result = match &mut task.step {
            Step::Presolve(presolver, worker) => {
                let presolver = presolver.take().expect("it has not run");
                presolver.create_worker(context).map(|created| *worker = Some(created))
            }
            Step::Root(root, result) => root.run(task.options, context).map(|it| *result = it),
            Step::Tree(tree_task) => tree_task.run(task.options, context).map_err(Exit::Ended),
        };
        task.work = context.task_work();
    }

    fn release_worker(
        &mut self,
        task: Task,
        shared: &mut SharedState,
    ) -> Result<(), InvalidSolution> {
        self.progress.work += task.work;
        self.is_lp_snapshot_pending &= !task.options.publishes_lp_snapshot;
        self.release_step(task.step, shared);
        match task.result {
            Ok(()) => {}
            Err(Exit::Pruned(_)) => self.progress.termination = Some(Termination::Exhausted),
            // A limit does not count if the last node has just been closed.
            Err(Exit::Ended(status)) if status != Status::Unbounded => {
                self.progress.termination.get_or_insert(Termination::Stopped(status));
            }
            Err(Exit::Ended(status)) => {
                self.progress.termination = Some(Termination::Stopped(status))
            }
        }
        Ok(())
    }

    fn get_progress(&self) -> SubsolverProgress {
        self.progress
    }

    fn export_subproblems(&self) -> SubproblemExport {
        match (&self.phase, &self.earlier_subproblems) {
            (Phase::Tree(tree), _) => SubproblemExport::WithinCutoff(tree.export_subproblems()),
            (_, Some(subproblems)) => SubproblemExport::WithinCutoff(subproblems.clone()),
            _ => SubproblemExport::Unavailable,
        }
    }
}

/// Returns the unread shared clauses whose variables `presolved` has kept.
fn translate_clauses(
    shared: &SharedState,
    reader: &mut ClauseReader,
    presolved: &PresolvedProblem,
) -> Vec<Vec<Literal>> {
    let clauses = shared.clauses.read_new_clauses(reader).iter();
    clauses.filter_map(|clause| presolved.presolve_clause(&clause.literals)).collect()
}
