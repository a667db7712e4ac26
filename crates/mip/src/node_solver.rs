//! One thread's bounds and LP, and the operations that keep the two consistent.
//!
//! Branching, separation, heuristics and symmetry handling each own their state, and borrow a
//! [`NodeSolver`] to change the current node.

use std::sync::Arc;

use orbitope_base::Rng;
use orbitope_model::{BasisStatus, Col, Status, Term};
use orbitope_presolve::LinearizedProblem;
use orbitope_propagate::{Conflict, Domain, Literal};
use orbitope_search::{PresolvedProblem, SearchStatistics, SolveRequest, TaskContext};
use orbitope_simplex::{LpStatus, SimplexLimits};

use crate::Settings;
use crate::cuts::Cut;
use crate::debug_solution::DebugSolution;
use crate::reduced_cost::RootReducedCosts;
use crate::relaxation::Relaxation;
use crate::tree::BoundChanges;
use crate::warm_start::WarmStartData;

/// Conflict analysis may always spend `LEARNING_FRACTION` of all work. Beyond that, it may spend
/// `LEARNING_REWARD` times a node's work for each use of a learned clause.
const LEARNING_FRACTION: f64 = 0.03;
const LEARNING_REWARD: f64 = 0.05;
/// Learned clauses up to this length are shared with the other threads.
const MAX_SHARED_CLAUSE_LENGTH: usize = 3;
/// The glue of an imported clause. It is not zero, so that an unused one is deleted.
const IMPORTED_CLAUSE_GLUE: u32 = 2;
/// A restart follows when this fraction of the integer variables is fixed.
const RESTART_FRACTION: f64 = 0.15;

/// Why work on a node ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    /// The node has no solution within the cutoff, as the named step shows.
    Pruned(&'static str),
    /// The search ends.
    Ended(Status),
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        Self::Ended(status)
    }
}

#[derive(Clone)]
pub(crate) struct NodeSolver {
    pub presolved: Arc<PresolvedProblem>,
    pub settings: Arc<Settings>,
    pub domain: Domain,
    pub lp: Relaxation,
    /// The bound changes from the root to the current node. Each has one level of the domain.
    pub path: Vec<Arc<BoundChanges>>,
    pub root_reduced_costs: RootReducedCosts,
    pub debug_solution: Option<DebugSolution>,
    pub rng: Rng,
    /// The nodes that this solver has visited, and the iterations and work of their own LPs.
    pub node_statistics: SearchStatistics,
    /// Work that neither the domain nor the LP counts.
    pub other_work: u64,
    /// The unreported work that other threads have done in parallel with this one.
    pub overlapped_work: u64,
    /// The minimum bound of the nodes that were dropped for numerical reasons.
    pub unresolved_node_bound: f64,
    /// The short learned clauses that are not exported yet, if there are other threads.
    pub exported_clauses: Option<Vec<Vec<Literal>>>,
    /// Clauses from elsewhere, which wait until the domain is on level 0.
    imported_clauses: Vec<Vec<Literal>>,
    proof_work: u64,
    reported: SearchStatistics,
    cutoff: f64,
    lazy_row_count: usize,
    proof: Vec<Term>,
}

impl NodeSolver {
    pub fn new(
        presolved: Arc<PresolvedProblem>,
        settings: Arc<Settings>,
        domain: Domain,
        warm_start: &WarmStartData,
        request: &SolveRequest,
    ) -> Self {
        let mut lp = Relaxation::new(Arc::clone(&presolved), &domain);
        if let Some(mut basis) = warm_start.basis.clone() {
            for cut in &warm_start.cuts {
                lp.add_cut(cut.clone(), false);
                basis.rows.push(BasisStatus::AtUpper);
            }
            lp.simplex.set_basis(&basis);
        }
        Self {
            debug_solution: DebugSolution::new(&presolved, &settings),
            presolved,
            settings,
            domain,
            lp,
            path: Vec::new(),
            root_reduced_costs: RootReducedCosts::default(),
            rng: Rng::with_seed(request.seed),
            node_statistics: SearchStatistics::default(),
            other_work: 0,
            overlapped_work: 0,
            unresolved_node_bound: f64::INFINITY,
            exported_clauses: None,
            imported_clauses: Vec::new(),
            proof_work: 0,
            reported: SearchStatistics::default(),
            cutoff: f64::INFINITY,
            lazy_row_count: 0,
            proof: Vec::new(),
        }
    }

    pub fn work(&self) -> u64 {
        self.lp.work() + self.domain.work() + self.other_work
    }

    /// The mean work of a node's own LP.
    pub fn mean_node_work(&self) -> f64 {
        self.node_statistics.work as f64 / self.node_statistics.node_count.max(1) as f64
    }

    /// Adds the nodes, iterations and work since the last call to `context`, and advances the work
    /// clock. Call it often in long operations: other threads block until the clock advances.
    pub fn flush_statistics(&mut self, context: &mut TaskContext) {
        let previous = self.reported;
        self.discard_unreported_work();
        let statistics = SearchStatistics {
            node_count: self.reported.node_count - previous.node_count,
            iteration_count: self.reported.iteration_count - previous.iteration_count,
            work: self.reported.work - previous.work,
        };
        context.add_statistics(
            statistics,
            statistics.work - std::mem::take(&mut self.overlapped_work),
        );
    }

    /// Marks all work so far as reported, such as the work that a cloned domain has counted.
    pub fn discard_unreported_work(&mut self) {
        let (node_count, iteration_count) = (self.node_statistics.node_count, self.lp.iterations());
        self.reported = SearchStatistics { node_count, iteration_count, work: self.work() };
    }

    /// Flushes the statistics, and fails if the search is over.
    pub fn check_limits(&mut self, context: &mut TaskContext) -> Result<(), Status> {
        self.flush_statistics(context);
        context.check_limits()
    }

    /// Applies `context.cutoff()` and the new lazy rows to the domain and the LP. Returns `true` if
    /// a row was added, in which case the LP must be solved again.
    pub fn sync_shared_state(&mut self, context: &TaskContext) -> bool {
        if context.cutoff() < self.cutoff {
            self.cutoff = context.cutoff();
            self.domain
                .set_objective_limit(self.cutoff - self.presolved.problem.objective_constant);
            self.root_reduced_costs.tighten_bounds(self.cutoff, &mut self.domain);
        }
        let known_count = std::mem::replace(&mut self.lazy_row_count, context.lazy_rows().len());
        for row in context.get_lazy_rows_from(known_count) {
            self.domain.add_row(row.bounds, &row.terms);
            Cut::from_row(&row.terms, row.bounds).for_each(|cut| self.lp.add_cut(cut, true));
        }
        self.lazy_row_count > known_count
    }

    /// Queues clauses that hold for every solution within the cutoff.
    pub fn import_clauses(&mut self, clauses: &[Vec<Literal>]) {
        self.imported_clauses.extend_from_slice(clauses);
    }

    /// Whether imported clauses or the domain wait for a propagation at the root.
    pub fn needs_global_propagation(&self) -> bool {
        self.domain.has_pending_root_work() || !self.imported_clauses.is_empty()
    }

    /// Adds bounds that hold in the current node's subtree, and propagates them.
    pub fn add_deductions(
        &mut self,
        literals: Vec<Literal>,
        step: &'static str,
    ) -> Result<(), Exit> {
        let result = if self.path.is_empty() {
            for clause in self.imported_clauses.drain(..) {
                self.domain.add_clause(&clause, IMPORTED_CLAUSE_GLUE);
            }
            let assumed =
                literals.into_iter().try_for_each(|literal| self.domain.assume_literal(literal));
            assumed.and_then(|()| self.domain.propagate())
        } else if literals.is_empty() {
            self.domain.propagate()
        } else {
            self.descend(BoundChanges::from_deductions(self.path.last(), literals))
        };
        self.handle_conflict(result, step)
    }

    /// Appends `changes` to the path, and propagates them on a new level.
    pub fn descend(&mut self, changes: Arc<BoundChanges>) -> Result<(), Conflict> {
        self.domain.open_level();
        let assumed =
            changes.literals().iter().try_for_each(|&literal| self.domain.assume_literal(literal));
        self.path.push(changes);
        assumed.and_then(|()| self.domain.propagate())
    }

    /// Shortens the path to `path_length` entries.
    pub fn backtrack(&mut self, path_length: usize) {
        self.path.truncate(path_length);
        self.domain.backtrack(path_length);
    }

    /// If `result` is a conflict, learns from it and undoes the last entry of the path.
    pub fn handle_conflict(
        &mut self,
        result: Result<(), Conflict>,
        step: &'static str,
    ) -> Result<(), Exit> {
        if let Err(conflict) = result {
            self.analyze_conflict(conflict);
            self.backtrack(self.path.len().saturating_sub(1));
            return Err(Exit::Pruned(step));
        }
        if let Some(debug_solution) = &self.debug_solution {
            debug_solution.check_bounds(&self.presolved, &self.domain, step, self.cutoff);
        }
        Ok(())
    }

    /// Panics if `step` has pruned a node that holds the debug solution.
    pub fn check_pruning(&self, step: &str, context: &TaskContext) {
        self.debug_solution.as_ref().inspect(|it| it.check_pruning(step, context.cutoff()));
    }

    /// Opens a level below the current node to try `literal`. Returns whether propagation finds no
    /// conflict. In either case the caller must close the level.
    pub fn try_literal(&mut self, literal: Literal) -> bool {
        let result = self.domain.decide_literal(literal);
        result.inspect_err(|&conflict| self.analyze_conflict(conflict)).is_ok()
    }

    /// Solves the LP within the current bounds, and learns from it if it is infeasible or cut off.
    pub fn solve_lp(&mut self, limits: SimplexLimits, context: &TaskContext) -> LpStatus {
        let cutoff = Some(context.cutoff()).filter(|cutoff| cutoff.is_finite());
        let status =
            self.lp.solve(&mut self.domain, &SimplexLimits { cutoff, ..limits }, context.stop);
        if matches!(status, LpStatus::Infeasible | LpStatus::Cutoff) && self.may_learn() {
            let (start_work, cutoff) =
                (self.lp.work(), cutoff.filter(|_| status == LpStatus::Cutoff));
            let limit = self.lp.compute_dual_proof(cutoff, &self.domain, &mut self.proof);
            let learned = self.domain.learn_from_proof(&self.proof, limit);
            export_clause(
                &mut self.exported_clauses,
                learned.map(|it| &*it.literals),
                &self.presolved,
            );
            self.proof_work += self.lp.work() - start_work;
        }
        status
    }

    /// Solves the current node with the LP solver, and continues from its basis.
    pub fn replace_basis_by_lp_solver(&mut self, context: &mut TaskContext) {
        self.flush_statistics(context);
        let problem = self.create_node_problem(context).problem;
        let (limits, spent) = (context.request.limits, context.total_statistics());
        let settings = orbitope_lp::Settings {
            thread_count: context.thread_count,
            work_clock: context.create_work_clock(),
            work_limit: limits.work.saturating_sub(spent.work),
            iteration_limit: limits.iteration_count.saturating_sub(spent.iteration_count),
            ..Default::default()
        };
        self.lp.rebuild_simplex(&self.domain, || {
            let solved = orbitope_lp::solve_lp(&problem, &settings, context.stop, &mut |_| {});
            let iteration_count = solved.statistics.simplex_iterations;
            context.add_statistics(SearchStatistics { iteration_count, ..Default::default() }, 0);
            self.other_work += solved.statistics.work;
            solved.basic_solution.map(|vertex| vertex.basis)
        });
    }

    /// Whether the LP solution lies within the bounds that have changed since it was found.
    pub fn is_lp_current(&self) -> bool {
        let tolerance = self.presolved.problem.tolerances.feasibility;
        self.domain.changed_columns().iter().all(|&col| {
            let (bounds, value) = (self.domain.bounds(col), self.lp.value(col));
            bounds.lower - tolerance <= value && value <= bounds.upper + tolerance
        })
    }

    /// Returns the current node as a problem of its own, with the lazy rows so far.
    pub fn create_node_problem(&self, context: &TaskContext) -> LinearizedProblem {
        self.presolved.create_subproblem(|col| self.domain.bounds(col), context.lazy_rows())
    }

    /// Returns the down branch and the up branch of `col` at its LP value.
    pub fn create_branch_literals(&self, col: Col) -> [Literal; 2] {
        let floor = self.lp.value(col).floor();
        [Literal::at_most(col, floor), Literal::at_least(col, floor + 1.0)]
    }

    /// Whether so many integer variables are globally fixed that it pays to presolve again.
    pub fn is_restart_due(&self, request: &SolveRequest) -> bool {
        let is_newly_fixed = |&&col: &&Col| {
            let (bounds, initial) =
                (self.domain.global_bounds(col), self.presolved.problem.variables()[col].bounds);
            bounds.lower == bounds.upper && initial.lower < initial.upper
        };
        let integers = &self.presolved.integers;
        self.settings.allows_restarts(request)
            && integers.iter().filter(is_newly_fixed).count() as f64
                > RESTART_FRACTION * integers.len() as f64
    }

    fn analyze_conflict(&mut self, conflict: Conflict) {
        if self.may_learn() {
            let learned = self.domain.learn_clause(conflict);
            export_clause(
                &mut self.exported_clauses,
                learned.map(|it| &*it.literals),
                &self.presolved,
            );
        }
    }

    fn may_learn(&self) -> bool {
        let earned_work =
            LEARNING_REWARD * self.mean_node_work() * self.domain.clause_use_count() as f64;
        self.domain.level() > 0
            && (self.domain.clause_work() + self.proof_work) as f64
                <= LEARNING_FRACTION * self.work() as f64 + earned_work
    }
}

fn export_clause(
    exported: &mut Option<Vec<Vec<Literal>>>,
    clause: Option<&[Literal]>,
    presolved: &PresolvedProblem,
) {
    if let (Some(exported), Some(clause)) = (exported, clause)
        && (2..=MAX_SHARED_CLAUSE_LENGTH).contains(&clause.len())
        && clause.iter().all(|literal| presolved.is_integer(literal.view.col()))
    {
        exported.push(clause.to_vec());
    }
}
