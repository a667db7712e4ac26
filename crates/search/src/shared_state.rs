//! The state that all subsolvers share. Only the scheduler's thread touches it.
//!
//! Every solution enters through [`SharedState::submit_solution`], which checks it against the
//! original problem and shows it to the callback.

use std::ops::{Add, AddAssign};
use std::sync::Arc;

use orbitope_base::{IndexVec, Stop};
use orbitope_check::{check, check_row};
use orbitope_model::{
    Assignment, Callback, CallbackContext, CallbackResult, Col, Constraint, Event, Outcome,
    Progress, Status,
};
use orbitope_presolve::snap_to_domain;

use crate::solution_pool::{Fingerprint, SolutionPool};
use crate::task::SharedView;
use crate::{
    ClauseLog, Goal, LpSnapshot, ObjectiveBounds, PresolvedProblem, Purpose, SearchLimits,
    SearchModel, Solution, SolveRequest, SubsolverProgress, Termination,
};

/// The result of submitting a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubmitResult {
    /// The point is a solution, though perhaps not an improving one.
    Feasible,
    /// The point violates the original problem.
    Infeasible,
    /// The point violates a lazy row.
    Rejected,
}

/// Counters of a search, or of a part of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SearchStatistics {
    /// The number of nodes visited.
    pub node_count: u64,
    /// The number of simplex iterations.
    pub iteration_count: u64,
    /// The counted work.
    pub work: u64,
}

impl Add for SearchStatistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            node_count: self.node_count + other.node_count,
            iteration_count: self.iteration_count + other.iteration_count,
            work: self.work + other.work,
        }
    }
}

impl AddAssign for SearchStatistics {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SearchStatistics {
    /// Fails with the status of the first limit that these counters have reached.
    pub fn check_limits(&self, limits: &SearchLimits) -> Result<(), Status> {
        if self.node_count >= limits.node_count.max(1) {
            Err(Status::NodeLimit)
        } else if self.iteration_count >= limits.iteration_count {
            Err(Status::IterationLimit)
        } else if self.work >= limits.work {
            Err(Status::WorkLimit)
        } else {
            Ok(())
        }
    }
}

/// The solutions, bounds and learned facts of a search.
pub struct SharedState<'a> {
    /// The problem.
    pub model: &'a SearchModel<'a>,
    /// The goal and the limits.
    pub request: &'a SolveRequest,
    /// The cutoff and the dual bound.
    pub bounds: ObjectiveBounds,
    /// The progress of the first subsolver, against which the others measure theirs.
    pub reference: SubsolverProgress,
    /// The result of the first presolve, once there is one. It does not depend on the cutoff.
    pub presolved: Option<Arc<PresolvedProblem>>,
    /// The latest LP solution that a subsolver has published.
    pub lp_snapshot: Option<Arc<LpSnapshot>>,
    /// The number of presolved problems that have been published: one, plus one for each restart.
    pub presolve_count: u64,
    /// The number of LP snapshots that have been published.
    pub lp_snapshot_count: u64,
    /// Whether some subsolver waits for a new `lp_snapshot`.
    pub is_lp_snapshot_requested: bool,
    /// The fixings and short clauses that subsolvers have exported.
    pub clauses: ClauseLog,
    /// Set by the only subsolver of an enumeration if it never repeats a solution. No fingerprints
    /// are then kept, so memory does not grow with the number of solutions.
    pub are_solutions_distinct: bool,
    /// The starts and the callback's partial solutions that have not been completed yet.
    pub suggestions: Vec<Assignment>,
    pub(crate) statistics: SearchStatistics,
    /// Work on the scheduler's thread that is not on the critical path yet.
    pub(crate) serial_work: u64,
    pub(crate) fraction_done: f64,
    pub(crate) pool: SolutionPool,
    pub(crate) stop: &'a Stop,
    pub(crate) lazy_rows: Arc<Vec<Arc<Constraint>>>,
    improvement_count: u64,
    callback: &'a mut dyn Callback,
}

impl<'a> SharedState<'a> {
    /// Creates the state at the snapshot `request.start`.
    pub(crate) fn new(
        model: &'a SearchModel<'a>,
        request: &'a SolveRequest,
        stop: &'a Stop,
        callback: &'a mut dyn Callback,
    ) -> Self {
        let mut shared = Self {
            model,
            request,
            bounds: ObjectiveBounds::new(model.original, request),
            reference: SubsolverProgress::default(),
            presolved: None,
            lp_snapshot: None,
            presolve_count: 0,
            lp_snapshot_count: 0,
            is_lp_snapshot_requested: false,
            clauses: ClauseLog::default(),
            are_solutions_distinct: false,
            suggestions: request.hints.starts.clone(),
            statistics: SearchStatistics::default(),
            serial_work: 0,
            fraction_done: 0.0,
            pool: SolutionPool::default(),
            stop,
            lazy_rows: Arc::default(),
            improvement_count: 0,
            callback,
        };
        let start = &request.start;
        start.incumbent.clone().map(|values| shared.submit_solution(values));
        shared.improvement_count = 0;
        shared.bounds.record_unresolved_node(start.unresolved_node_bound);
        shared.bounds.dual_bound =
            shared.bounds.compute_tree_bound(start.open_subproblems.compute_min_bound());
        shared
    }

    /// The best solution so far.
    pub fn incumbent(&self) -> Option<&Arc<Solution>> {
        self.pool.best()
    }

    /// The rows that the callback has added, in order.
    pub fn lazy_rows(&self) -> &[Arc<Constraint>] {
        &self.lazy_rows
    }

    /// Counts work that a subsolver does on the scheduler's thread.
    pub fn add_serial_work(&mut self, work: u64) {
        self.serial_work += work;
    }

    /// Publishes the result of a presolve. It may reveal a coarser objective granularity.
    pub fn publish_presolved(&mut self, presolved: &Arc<PresolvedProblem>) {
        self.presolved.get_or_insert_with(|| Arc::clone(presolved));
        (self.lp_snapshot, self.presolve_count) = (None, self.presolve_count + 1);
        // A finer granularity would lose track of what the cutoff has already excluded.
        if let Some(granularity) = self.bounds.granularity.adopt_coarser_step(&presolved.problem) {
            self.bounds.granularity = granularity;
            self.bounds.update_cutoff(&self.pool, self.request);
        }
    }

    /// Publishes an LP solution of the latest presolved problem.
    pub fn publish_lp_snapshot(&mut self, snapshot: LpSnapshot) {
        (self.lp_snapshot, self.lp_snapshot_count) =
            (Some(Arc::new(snapshot)), self.lp_snapshot_count + 1);
    }

    /// Checks a point in the original variables, and keeps it if it is a good enough solution.
    pub fn submit_solution(&mut self, mut values: IndexVec<Col, f64>) -> SubmitResult {
        let (original, is_enumeration) =
            (self.model.original, self.request.goal == Goal::Enumerate);
        orbitope_lp::remove_costly_roundoff(original, &mut values);
        let report = check(original, &values);
        if !report.violations.is_empty() {
            return SubmitResult::Infeasible;
        }
        if self.violates_lazy_rows(&values, 0) {
            return SubmitResult::Rejected;
        }
        let objective = original.sense.sign() * report.objective;
        let Solution { objective, values } =
            self.remove_gain_from_violations(Solution { objective, values });
        let fingerprint = (!self.are_solutions_distinct).then(|| match is_enumeration {
            true => Fingerprint::from_integers(original, &values),
            false => Fingerprint::from_discrete_values(original, &values),
        });
        let is_new = (fingerprint.and_then(|it| self.pool.find_seen_objective(it)))
            .is_none_or(|seen_objective| objective < seen_objective && !is_enumeration);
        if objective > self.bounds.objective_limit || !is_new {
            return SubmitResult::Feasible;
        }
        let (known_row_count, progress) = (self.lazy_rows.len(), self.compute_progress());
        let visit = CallbackContext {
            values: &values,
            objective: self.model.to_original_sense(objective),
            progress,
        };
        let reply = self.callback.on_solution(visit);
        self.apply_callback_result(reply);
        if self.violates_lazy_rows(&values, known_row_count) {
            return SubmitResult::Rejected;
        }
        let capacity = if is_enumeration { 0 } else { self.request.pool.size };
        self.improvement_count += u64::from(capacity > 0 && objective < self.pool.get_objective(0));
        if let Some(fingerprint) = fingerprint {
            self.pool.insert(fingerprint, Solution { objective, values }, capacity);
        }
        self.bounds.update_cutoff(&self.pool, self.request);
        SubmitResult::Feasible
    }

    /// Shows the callback the LP solution of a node, in the original variables.
    pub(crate) fn show_relaxation(&mut self, objective: f64, values: &IndexVec<Col, f64>) {
        let (objective, progress) =
            (self.model.to_original_sense(objective), self.compute_progress());
        let reply = self.callback.on_relaxation(CallbackContext { values, objective, progress });
        let known_count = self.suggestions.len();
        self.apply_callback_result(reply);
        // Complete solutions count at once, so a limit that ends the solve here cannot lose them.
        for assignment in self.suggestions.split_off(known_count) {
            let variables = self.model.original.variables();
            let mut values = IndexVec::from(vec![f64::NAN; variables.len()]);
            for &(col, value) in &assignment {
                values[col] = snap_to_domain(&variables[col], value);
            }
            if assignment.len() < values.len()
                || self.submit_solution(values) == SubmitResult::Infeasible
            {
                self.suggestions.push(assignment);
            }
        }
    }

    /// Passes an event to the callback.
    pub fn emit_event(&mut self, event: Event) {
        self.callback.on_event(event);
    }

    pub(crate) fn emit_progress(&mut self) {
        if self.request.purpose != Purpose::SubMip {
            self.emit_event(Event::Progress(self.compute_progress()));
        }
    }

    /// Fails with the status to end on, if the search is over.
    pub(crate) fn check_termination(&self) -> Result<(), Status> {
        let (limits, sign) = (&self.request.limits, self.model.original.sense.sign());
        if self.bounds.is_gap_closed() {
            Err(Status::Optimal)
        } else if self.improvement_count >= limits.solution_count {
            Err(Status::SolutionLimit)
        } else if limits.objective_stop.is_some_and(|it| self.pool.get_objective(0) <= sign * it)
            || limits.bound_stop.is_some_and(|it| self.bounds.dual_bound >= sign * it)
        {
            Err(Status::ObjectiveLimit)
        } else {
            self.statistics.check_limits(limits)?;
            Ok(self.stop.check()?)
        }
    }

    pub(crate) fn create_view(&self) -> SharedView {
        SharedView {
            cutoff: self.bounds.cutoff(),
            incumbent: self.incumbent().cloned(),
            lazy_rows: Arc::clone(&self.lazy_rows),
            statistics: self.statistics,
            has_suggestions: !self.suggestions.is_empty(),
            wants_relaxations: self.callback.needs_relaxations(),
            limit_status: None,
        }
    }

    pub(crate) fn into_outcome(mut self, termination: Termination) -> Outcome {
        if termination == Termination::Exhausted {
            let tree_bound = self.bounds.compute_tree_bound(f64::INFINITY);
            self.bounds.dual_bound = self.bounds.dual_bound.max(tree_bound);
        }
        let (bounds, best) = (self.bounds, self.pool.get_objective(0));
        let status = match termination {
            Termination::Stopped(status) if status != Status::Optimal => status,
            _ if bounds.unresolved_node_bound.max(bounds.dual_bound) < bounds.cutoff() => {
                Status::Numeric
            }
            _ if best.is_infinite() && bounds.objective_limit.is_finite() => Status::Cutoff,
            _ if best.is_infinite() => Status::Infeasible,
            _ if bounds.dual_bound.max(bounds.cutoff()) >= bounds.exact_cutoff => Status::Optimal,
            _ => Status::GapLimit,
        };
        if status == Status::Unbounded {
            return Outcome::without_solution(
                status,
                self.model.to_original_sense(f64::NEG_INFINITY),
            );
        }
        let (bound, pool_limit) =
            (self.compute_reported_bound(), bounds.compute_pool_limit(best, self.request));
        let solutions = self.pool.into_solutions().filter(|it| it.objective <= pool_limit);
        let mut solutions = solutions.map(|solution| solution.values);
        Outcome {
            values: solutions.next(),
            pool_solutions: solutions.collect(),
            node_count: self.statistics.node_count,
            iteration_count: self.statistics.iteration_count,
            work: self.statistics.work,
            ..Outcome::without_solution(status, bound)
        }
    }

    pub(crate) fn violates_lazy_rows(&self, values: &IndexVec<Col, f64>, first_row: usize) -> bool {
        let mut rows = self.lazy_rows[first_row..].iter();
        rows.any(|row| check_row(self.model.original, &row.terms, row.bounds, values).is_some())
    }

    fn apply_callback_result(&mut self, reply: CallbackResult) {
        if self.request.has_lazy_rows && !reply.rows.is_empty() {
            Arc::make_mut(&mut self.lazy_rows).extend(reply.rows.into_iter().map(Arc::new));
        }
        self.suggestions.extend(reply.solutions);
    }

    /// A search for several solutions goes a little beyond the objective limit, but keeps nothing there.
    fn compute_reported_bound(&self) -> f64 {
        let ObjectiveBounds { granularity, objective_limit, dual_bound, .. } = self.bounds;
        let bound = dual_bound.min(self.pool.get_objective(0));
        self.model.to_original_sense(bound.min(granularity.find_next_value(objective_limit)))
    }

    fn compute_progress(&self) -> Progress {
        Progress {
            incumbent: self.incumbent().map(|best| self.model.to_original_sense(best.objective)),
            bound: self.compute_reported_bound(),
            node_count: self.statistics.node_count,
            fraction_done: self.fraction_done,
        }
    }
}
