//! A deterministic portfolio of solvers that run in parallel in different modes.
//!
//! The solvers run independently for a round of counted work, and then share their best solution
//! and low-glue clauses. Threads exchange nothing within a round, so their timing cannot matter.

use orbitope_base::{CsrStorage, Idx, IndexVec, Rng, ThreadPool};
use orbitope_model::{Col, Constraint, Problem, Variable};
use orbitope_propagate::Literal;

use crate::branching::Brancher;
use crate::encoding::Encoding;
use crate::integer_model::{FiniteBounds, IntegerModel};
use crate::solver::Solver;
use crate::symmetry::{SymmetryBreaker, SymmetryDetector};

/// The setup work for each nonzero, row and variable.
const SETUP_WORK: u64 = 150;
/// Clauses of at most `MAX_BROADCAST_LENGTH` literals go to every solver. Longer ones go to only
/// `NEIGHBOR_COUNT` solvers, to limit the size of the clause databases.
const MAX_BROADCAST_LENGTH: usize = 8;
const NEIGHBOR_COUNT: usize = 3;
/// The maximum length of a clause that is exported to other engines.
const MAX_EXPORTED_LENGTH: usize = 2;
/// The work of copying a solver is its setup work divided by `COPY_WORK_DIVISOR`.
const COPY_WORK_DIVISOR: u64 = 10;

/// The options of a [`Search`].
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Seeds the first decisions.
    pub seed: u64,
    /// Whether to report every solution within the cutoff, one at a time, and not only better ones.
    /// A solution is repeated only if a row or a lower cutoff was added right after it.
    pub is_enumerating: bool,
    /// The threads that the solvers run on.
    pub thread_pool: ThreadPool,
}

/// A search that can be paused and resumed.
pub struct Search {
    settings: Settings,
    model: IntegerModel,
    finite_bounds: Option<FiniteBounds>,
    solvers: Vec<Solver>,
    /// The objective limit and the dual bound, in the units of `model`.
    limit: f64,
    dual_bound: f64,
    /// Whether the artificial bounds were computed with no objective limit, which may remove them.
    may_remove_artificial_bounds: bool,
    /// The clauses that each solver has learned in the last round, for the others to read in the next.
    outboxes: Vec<CsrStorage<Literal>>,
    /// The short clauses that are not exported yet. It is `None` once symmetry has been broken.
    short_clauses: Option<Vec<Vec<Literal>>>,
    work: u64,
    /// The part of `work` that ran in parallel with the longest thread of its round.
    overlapped_work: u64,
    conflicts: u64,
}

impl Search {
    /// Prepares a search for solutions whose objective is at most `cutoff`. It reads only the
    /// bounds, integrality, rows and costs of `problem`. Returns `None` if the coefficients are not
    /// integer multiples of a unit, or the continuous variables cannot be put on a grid.
    pub fn new(problem: &Problem, settings: Settings, cutoff: f64) -> Option<Self> {
        let model = IntegerModel::new(problem)
            .filter(|model| model.grid.holds_all_solutions || !settings.is_enumerating)?;
        let (limit, dual_bound) = (model.scale_cutoff(cutoff), f64::NEG_INFINITY);
        let mut search = Self {
            settings,
            model,
            finite_bounds: None,
            solvers: Vec::new(),
            limit,
            dual_bound,
            may_remove_artificial_bounds: false,
            outboxes: Vec::new(),
            short_clauses: Some(Vec::new()),
            work: 0,
            overlapped_work: 0,
            conflicts: 0,
        };
        search.initialize_solvers();
        Some(search)
    }

    /// Roughly the work that [`new`](Self::new) takes.
    pub fn estimate_setup_work(problem: &Problem) -> u64 {
        SETUP_WORK
            * (problem.nonzero_count() + problem.row_bounds().len() + problem.variables().len())
                as u64
    }

    /// Restricts the search to solutions whose objective is at most `cutoff`.
    pub fn set_cutoff(&mut self, cutoff: f64) {
        self.tighten_limit(self.model.scale_cutoff(cutoff));
    }

    /// Sets the target phases to `values`, a solution from another engine.
    pub fn set_phase_hint(&mut self, values: &[f64]) {
        let values = self.model.scale_values(values);
        self.solvers.iter_mut().for_each(|solver| solver.brancher.set_target_phases(&values));
    }

    /// Adds `row` to an enumeration. A row that cannot be scaled to integers is ignored, so the
    /// caller must still check solutions against it.
    pub fn add_row(&mut self, row: &Constraint) {
        let Some((bounds, terms)) = self.model.scale_row(row.bounds, &row.terms) else { return };
        if self.finite_bounds.as_ref().is_some_and(|finite_bounds| finite_bounds.is_exact(&terms)) {
            for solver in &mut self.solvers {
                solver.backtrack(0);
                solver.domain.add_row(bounds, &terms);
            }
        }
    }

    /// Adds symmetry-breaking clauses, and returns the decimal logarithm of the group's order. Call
    /// it at most once, and not in an enumeration.
    pub fn break_symmetry(&mut self, detect: &SymmetryDetector) -> f64 {
        // The solvers' auxiliary variables differ, so all are copied again from the first solver.
        self.solvers.truncate(1);
        self.short_clauses = None;
        let Some(solver) = self.solvers.first_mut() else { return 0.0 };
        solver.backtrack(0);
        if solver.domain.propagate().is_err() {
            return 0.0;
        }
        let breaker = SymmetryBreaker::new(
            &self.model.problem,
            solver.domain.clone(),
            &solver.brancher.activities.scores,
            detect,
        );
        for _ in 0..breaker.added_variable_count {
            solver.domain.add_variable(&Variable::binary(0.0));
            solver.brancher.add_variable(true);
        }
        solver.shared_column_count = solver.brancher.activities.scores.len();
        breaker.clauses.iter().for_each(|clause| solver.domain.add_clause(clause, 0));
        self.work += breaker.work;
        breaker.log10_order
    }

    /// Runs each of `thread_count` solvers for about `work` units. Returns the best new solution.
    pub fn run_step(&mut self, work: u64, thread_count: usize) -> Option<IndexVec<Col, f64>> {
        if self.is_finished() {
            return None;
        }
        let count = if self.settings.is_enumerating { 1 } else { thread_count.max(1) };
        self.spawn_solvers(count);
        self.run_round(work, count);
        self.update_dual_bound();

        let found = self.solvers.iter_mut().filter_map(|solver| solver.solution.take());
        let best = found.min_by(|a, b| a.objective.total_cmp(&b.objective))?;
        if !self.settings.is_enumerating {
            self.tighten_limit(best.objective - 1.0);
            let common = &best.values[..best
                .values
                .len()
                .min(self.solvers.first().map_or(0, |solver| solver.shared_column_count))];
            self.solvers.iter_mut().for_each(|solver| solver.brancher.set_target_phases(common));
        }
        Some(self.model.original_values(&best.values))
    }

    /// No solution that is yet to be reported has a lower objective.
    pub fn dual_bound(&self) -> f64 {
        self.model.original_objective(self.dual_bound)
    }

    /// Whether it is proven that no more solutions are within the cutoff.
    pub fn is_complete(&self) -> bool {
        self.dual_bound > self.limit || self.dual_bound == f64::INFINITY
    }

    /// Whether the search has ended, because it is complete or its numbers are too large.
    pub fn is_finished(&self) -> bool {
        let has_ended = |solver: &Solver| solver.is_aborted || solver.domain.is_infeasible();
        self.is_complete() || self.solvers.is_empty() || self.solvers.iter().any(has_ended)
    }

    /// Whether the search must branch on continuous flows, which an LP solves far more easily.
    pub fn has_flows(&self) -> bool {
        self.model.grid.has_flows
    }

    /// The nonzero costs in integer units, after substituting a single objective variable.
    pub fn costs(&self) -> impl Iterator<Item = f64> {
        self.model.costs().map(|term| term.coefficient)
    }

    /// The work done so far, on all threads.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The work of the longest thread, summed over rounds.
    pub fn critical_path(&self) -> u64 {
        self.work - self.overlapped_work
    }

    /// Adds a clause on integer variables that holds for every solution within the cutoff.
    pub fn import_clause(&mut self, literals: &[Literal]) {
        if literals.iter().all(|literal| self.model.is_original_integer(literal.view.col())) {
            self.solvers.iter_mut().for_each(|solver| solver.inbox.push(literals.iter().copied()));
        }
    }

    /// Returns new fixings and binary clauses on integer variables, which hold for every solution
    /// within the cutoff that is better than the search's own.
    pub fn take_short_clauses(&mut self) -> Vec<Vec<Literal>> {
        self.short_clauses.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The number of conflicts met so far, on all threads.
    pub fn conflict_count(&self) -> u64 {
        self.conflicts
    }

    fn initialize_solvers(&mut self) {
        self.work += Self::estimate_setup_work(&self.model.problem);
        self.solvers.clear();
        self.outboxes.clear();
        self.finite_bounds = self.model.compute_finite_bounds(self.limit);
        let Some(finite_bounds) = &self.finite_bounds else {
            self.dual_bound = self.limit + 1.0;
            return;
        };
        self.may_remove_artificial_bounds = finite_bounds.has_artificial_bounds
            && self.limit.is_infinite()
            && !self.settings.is_enumerating;
        if self.model.is_exact(finite_bounds) {
            let encoding = Encoding::new(&self.model, finite_bounds);
            let is_continuous =
                |col: Col| self.model.grid.is_continuous.get(col.index()) == Some(&true);
            let brancher =
                Brancher::new(&encoding, is_continuous, &mut Rng::with_seed(self.settings.seed));
            self.solvers.push(Solver::new(&encoding, brancher, self.settings.is_enumerating));
            self.solvers[0].tighten_limit(self.limit);
            self.dual_bound = self.dual_bound.max(finite_bounds.dual_bound.min(self.limit + 1.0));
        }
    }

    fn tighten_limit(&mut self, limit: f64) {
        if limit < self.limit {
            self.limit = limit;
            if self.may_remove_artificial_bounds && !self.is_complete() {
                self.initialize_solvers();
            }
            self.solvers.iter_mut().for_each(|solver| solver.tighten_limit(limit));
            self.update_dual_bound();
        }
    }

    fn update_dual_bound(&mut self) {
        if self
            .finite_bounds
            .as_ref()
            .is_some_and(|finite_bounds| !finite_bounds.has_artificial_bounds)
        {
            self.dual_bound =
                self.solvers.iter().map(Solver::dual_bound).fold(self.dual_bound, f64::max);
        }
    }

    /// Each new solver is a copy of the first, with other settings.
    fn spawn_solvers(&mut self, count: usize) {
        while self.solvers.len() < count {
            let mut solver = self.solvers[0].clone();
            let index = self.solvers.len();
            solver.diversify(
                index,
                &mut Rng::with_seed(self.settings.seed.wrapping_add(index as u64)),
            );
            self.solvers.push(solver);
            self.work += Self::estimate_setup_work(&self.model.problem) / COPY_WORK_DIVISOR;
        }
    }

    /// Runs the first `count` solvers for about `work` units, with the last round's shared clauses.
    fn run_round(&mut self, work: u64, count: usize) {
        let read_counters = |solver: &Solver| (solver.work(), solver.schedule.conflicts);
        let running = &mut self.solvers[..count];
        let initial_counters = Vec::from_iter(running.iter().map(read_counters));
        self.settings.thread_pool.run_each(running.iter_mut().enumerate(), |(index, solver)| {
            for (writer, outbox) in
                self.outboxes.iter().enumerate().filter(|&(writer, _)| writer != index)
            {
                let is_neighbor = (index + count - writer % count) % count <= NEIGHBOR_COUNT;
                let clauses = outbox
                    .iter()
                    .filter(|clause| is_neighbor || clause.len() <= MAX_BROADCAST_LENGTH);
                clauses.for_each(|clause| solver.inbox.push(clause.iter().copied()));
            }
            solver.run(work);
        });
        let (mut total_work, mut max_work) = (0, 0);
        for (solver, (initial_work, initial_conflicts)) in running.iter().zip(initial_counters) {
            total_work += solver.work() - initial_work;
            max_work = max_work.max(solver.work() - initial_work);
            self.conflicts += solver.schedule.conflicts - initial_conflicts;
        }
        self.work += total_work;
        self.overlapped_work += total_work - max_work;
        self.outboxes =
            running.iter_mut().map(|solver| std::mem::take(&mut solver.outbox)).collect();
        self.collect_short_clauses();
    }

    fn collect_short_clauses(&mut self) {
        let holds_all_solutions = self.model.grid.holds_all_solutions
            && self
                .finite_bounds
                .as_ref()
                .is_some_and(|finite_bounds| !finite_bounds.has_artificial_bounds)
            && !self.settings.is_enumerating;
        let Some(short_clauses) = self.short_clauses.as_mut().filter(|_| holds_all_solutions)
        else {
            return;
        };
        let is_exported = |clause: &&[Literal]| {
            clause.len() <= MAX_EXPORTED_LENGTH
                && clause.iter().all(|literal| self.model.is_original_integer(literal.view.col()))
        };
        short_clauses.extend(
            self.outboxes.iter().flat_map(CsrStorage::iter).filter(is_exported).map(<[_]>::to_vec),
        );
    }
}
