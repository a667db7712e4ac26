//! Bounds under a stack of decisions, with everything that follows from them.

use orbitope_model::{Bounds, Col, Problem, Term, Variable};

use crate::analysis::{Analysis, AnalysisGoal, LearnedClause};
use crate::at_most_one::AtMostOnePropagator;
use crate::clauses::Clauses;
use crate::explanation::ReasonContext;
use crate::inequalities::{Inequalities, Summand};
use crate::reduction::ClauseDatabaseReduction;
use crate::trail::{Change, Reason, Trail};
use crate::{ConflictScores, Literal, View, count_locks};

/// One propagation makes at most `CHANGES_PER_VIEW` changes per view, plus `BASE_CHANGE_LIMIT`.
/// Rows can otherwise tighten each other's bounds for a very long time.
const CHANGES_PER_VIEW: usize = 4;
const BASE_CHANGE_LIMIT: usize = 1000;
/// With an LP, a learned clause may have `BASE_CLAUSE_LENGTH` literals, plus one per
/// `VIEWS_PER_LITERAL` views. Longer clauses rarely propagate.
const BASE_CLAUSE_LENGTH: usize = 10;
const VIEWS_PER_LITERAL: usize = 40;
/// The work of making a change and undoing it.
const CHANGE_WORK: u64 = 15;

/// No solution lies within the current bounds. Backtrack before going on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conflict {
    pub(crate) reason: Reason,
    /// The false literal that the reason requires, unless that is an inequality.
    pub(crate) literal: Literal,
}

impl Conflict {
    fn from_reason(reason: Reason) -> Self {
        Self { reason, literal: Literal::default() }
    }
}

/// The bounds of a problem's variables. Those of level 0 are *global*: they are never undone.
#[derive(Clone, Debug)]
pub struct Domain {
    pub(crate) trail: Trail,
    pub(crate) inequalities: Inequalities,
    /// The index of the inequality that bounds the objective by the cutoff.
    objective: usize,
    clauses: Clauses,
    at_most_one: AtMostOnePropagator,
    reduction: ClauseDatabaseReduction,
    analysis: Analysis,
    /// The number of changes that the clauses and at-most-one constraints have processed.
    propagated_count: usize,
    /// The number of changes that the activities of the inequalities include.
    activity_change_count: usize,
    /// Global bounds that wait for the return to level 0.
    postponed: Vec<Literal>,
    is_refuted: bool,
    literal_buffer: Vec<Literal>,
    change_work: u64,
}

impl Domain {
    /// Creates a domain from the bounds, integrality, rows, costs and feasibility tolerance of
    /// `problem`. Other features are not used.
    pub fn new(problem: &Problem) -> Self {
        Self::build(problem, false)
    }

    /// A domain for a search that has no LP. It takes every tightening, learns from every conflict
    /// and keeps many more clauses. Every variable must be an integer within ±2^30, every
    /// coefficient and row bound integral, and the terms of each row below 10^12 in all, so that
    /// all arithmetic is exact.
    pub fn new_exact(problem: &Problem) -> Self {
        Self::build(problem, true)
    }

    fn build(problem: &Problem, is_exact: bool) -> Self {
        let mut domain = Self {
            trail: Trail::new(problem.tolerances.feasibility),
            inequalities: Inequalities::default(),
            objective: 0,
            clauses: Clauses::default(),
            at_most_one: AtMostOnePropagator::default(),
            reduction: ClauseDatabaseReduction::new(is_exact),
            analysis: Analysis::new((!is_exact).then(ConflictScores::new)),
            propagated_count: 0,
            activity_change_count: 0,
            postponed: Vec::new(),
            is_refuted: false,
            literal_buffer: Vec::new(),
            change_work: 0,
        };
        (domain.inequalities.is_exact, domain.clauses.counts_implications_as_uses) =
            (is_exact, !is_exact);
        problem.variables().iter().for_each(|variable| _ = domain.add_variable(variable));
        let costs =
            problem.variables().enumerated().map(|(col, v)| Term { col, coefficient: v.cost });
        let costs: Vec<_> = costs.filter(|term| term.coefficient != 0.0).collect();
        let mut occurrences = count_locks(problem);
        costs.iter().for_each(|&term| occurrences[View::from_term(term)] += 1);
        domain.inequalities.reserve(&occurrences);
        domain.inequalities.add(costs.into_iter(), f64::INFINITY, &domain.trail);
        for (row, &bounds) in problem.row_bounds().enumerated() {
            domain.add_row(bounds, problem.row_terms(row));
        }
        domain
    }

    /// Adds a variable. Its cost is ignored.
    pub fn add_variable(&mut self, variable: &Variable) -> Col {
        for _ in 0..2 {
            self.inequalities.add_view();
            self.clauses.add_view();
            self.at_most_one.add_view();
            self.analysis.add_view();
        }
        let col = self.trail.add_variable(variable);
        self.is_refuted |= self.range(col) < -self.trail.feasibility_tolerance;
        col
    }

    /// Adds a row that holds everywhere.
    pub fn add_row(&mut self, bounds: Bounds, terms: &[Term]) {
        self.update_activities();
        for (sign, limit) in [(1.0, bounds.upper), (-1.0, -bounds.lower)] {
            if limit < f64::INFINITY {
                let signed =
                    terms.iter().map(|&term| Term { coefficient: sign * term.coefficient, ..term });
                self.inequalities.add(signed, limit, &self.trail);
            }
        }
    }

    /// Requires permanently that one of two literals on different variables holds.
    pub fn add_binary_clause(&mut self, literals: [Literal; 2]) {
        self.clauses.add(&literals, 0);
    }

    /// Requires that one of some integer-valued literals on different views holds. The clause may
    /// be deleted unless its [glue](LearnedClause::glue) is zero. Above level 0, put first the literals
    /// that are open or were falsified last.
    pub fn add_clause(&mut self, literals: &[Literal], glue: u32) {
        let global = &self.trail.global;
        if literals.iter().any(|literal| global[literal.view] >= literal.value) {
            return;
        }
        self.literal_buffer.clear();
        self.literal_buffer
            .extend(literals.iter().filter(|literal| -global[!literal.view] >= literal.value));
        match *self.literal_buffer {
            [] => self.is_refuted = true,
            [literal] => self.postponed.push(literal),
            _ => self.clauses.add(&self.literal_buffer, glue),
        }
    }

    /// Requires permanently that at most one of some open binary views is true. Call it on level 0.
    pub fn add_at_most_one(&mut self, views: &[View]) {
        self.at_most_one.add(views, &self.trail);
    }

    /// Requires `Σ cost·x ≤ limit` permanently. The limit must never increase.
    pub fn set_objective_limit(&mut self, limit: f64) {
        self.inequalities.set_limit(self.objective, limit);
    }

    /// Makes the limit on the objective apply to these terms from now on. Call it on level 0.
    pub fn replace_objective(&mut self, terms: impl Iterator<Item = Term>) {
        self.update_activities();
        let limit = self.inequalities.remove_inequality(self.objective);
        self.objective = self.inequalities.add(terms, limit, &self.trail);
    }

    /// A variable's current bounds.
    #[inline]
    pub fn bounds(&self, col: Col) -> Bounds {
        Bounds::new(self.lower(View::from_col(col)), self.trail.upper(View::from_col(col)))
    }

    /// A variable's global bounds.
    #[inline]
    pub fn global_bounds(&self, col: Col) -> Bounds {
        Bounds::new(
            self.trail.global[View::from_col(col)],
            -self.trail.global[!View::from_col(col)],
        )
    }

    /// A view's global lower bound.
    #[inline]
    pub fn global_lower(&self, view: View) -> f64 {
        self.trail.global[view]
    }

    /// A view's current lower bound.
    #[inline]
    pub fn lower(&self, view: View) -> f64 {
        self.trail.lower[view]
    }

    /// How far apart a variable's current bounds are.
    #[inline]
    pub fn range(&self, col: Col) -> f64 {
        self.trail.upper(View::from_col(col)) - self.lower(View::from_col(col))
    }

    /// Whether a variable has only one value left.
    #[inline]
    pub fn is_fixed(&self, col: Col) -> bool {
        self.range(col) <= 0.0
    }

    /// Whether a variable is an integer with two values left.
    #[inline]
    pub fn is_binary(&self, col: Col) -> bool {
        self.trail.is_integer(View::from_col(col)) && self.range(col) == 1.0
    }

    /// The literal that puts a view at its upper bound.
    pub fn get_upper_bound_literal(&self, view: View) -> Literal {
        Literal { view, value: self.trail.upper(view) }
    }

    /// How far a view is above its lower bound at a point.
    #[inline]
    pub fn distance_from_lower(&self, view: View, point: &[f64]) -> f64 {
        view.value(point) - self.lower(view)
    }

    /// The number of levels open.
    pub fn level(&self) -> usize {
        self.trail.levels.len()
    }

    /// The changes made on the current level, in order.
    pub fn current_level_changes(&self) -> impl ExactSizeIterator<Item = Literal> {
        let start = self.trail.levels.last().copied().unwrap_or(0);
        self.trail.changes[start..].iter().map(|change| change.literal)
    }

    /// The variables whose bounds have changed since they were last taken.
    pub fn changed_columns(&self) -> &[Col] {
        &self.trail.moved
    }

    /// The changes that backtracking to `level` would undo, in order.
    pub fn changes_above(&self, level: usize) -> impl ExactSizeIterator<Item = Literal> {
        let start = self.trail.levels.get(level).copied().unwrap_or(self.trail.changes.len());
        self.trail.changes[start..].iter().map(|change| change.literal)
    }

    /// The first change of each level above `level`. Each must have one.
    pub fn decisions_above(&self, level: usize) -> impl Iterator<Item = Literal> {
        self.trail.levels[level..].iter().map(|&start| self.trail.changes[start].literal)
    }

    /// The number of changes on the trail, on all levels.
    pub fn change_count(&self) -> usize {
        self.trail.changes.len()
    }

    /// Whether the last propagation reached a fixpoint.
    pub fn is_at_fixpoint(&self) -> bool {
        self.propagated_count == self.trail.changes.len()
            && self.activity_change_count == self.propagated_count
            && self.inequalities.is_queue_empty()
    }

    /// Takes one of the variables whose bounds have changed since they were last taken.
    pub fn pop_changed_column(&mut self) -> Option<Col> {
        self.trail.pop_moved()
    }

    /// Opens a level.
    pub fn open_level(&mut self) {
        self.trail.levels.push(self.trail.changes.len());
    }

    /// Opens a level, makes `literal` true on it, and propagates.
    pub fn decide_literal(&mut self, literal: Literal) -> Result<(), Conflict> {
        self.open_level();
        self.assume_literal(literal)?;
        self.propagate()
    }

    /// Makes `literal` true on the current level, without propagating.
    pub fn assume_literal(&mut self, literal: Literal) -> Result<(), Conflict> {
        self.trail
            .tighten(literal, Reason::Decision)
            .inspect_err(|_| self.is_refuted |= self.level() == 0)
    }

    /// Makes `literal` true globally, at the next propagation on level 0.
    pub fn assume_globally(&mut self, literal: Literal) {
        if literal.value > self.trail.global[literal.view] {
            self.postponed.push(literal);
        }
    }

    /// Whether postponed bounds or a clause database reduction wait for a propagation on level 0.
    pub fn has_pending_root_work(&self) -> bool {
        !self.postponed.is_empty() || self.reduction.is_due(&self.clauses)
    }

    /// Whether the clause database is so far over its capacity that a return to level 0 is
    /// worthwhile just to reduce it.
    pub fn is_reduction_overdue(&self) -> bool {
        self.reduction.is_overdue(&self.clauses)
    }

    /// Whether it is known that no solution lies within the global bounds.
    pub fn is_infeasible(&self) -> bool {
        self.is_refuted
    }

    /// Closes all levels but the first `level`.
    pub fn backtrack(&mut self, level: usize) {
        let Some(&len) = self.trail.levels.get(level) else { return };
        self.trail.levels.truncate(level);
        while let Some(change) = self.trail.pop_above(len) {
            if self.trail.changes.len() < self.activity_change_count {
                self.inequalities.undo_tightening(
                    change.literal.view,
                    change.literal.value,
                    change.old,
                );
            }
            self.change_work += CHANGE_WORK;
        }
        (self.propagated_count, self.activity_change_count) =
            (self.propagated_count.min(len), self.activity_change_count.min(len));
        while self.inequalities.pop_queued().is_some() {}
    }

    /// Deduces bounds until a fixpoint, a conflict or the limit on the number of changes.
    pub fn propagate(&mut self) -> Result<(), Conflict> {
        if self.is_refuted {
            return Err(Conflict::from_reason(Reason::Decision));
        }
        self.propagate_to_fixpoint().inspect_err(|_| self.is_refuted |= self.level() == 0)
    }

    /// Learns a clause from `conflict`, which must be the latest. Returns `None` if there is no
    /// clause within the length limit.
    pub fn learn_clause(&mut self, conflict: Conflict) -> Option<&LearnedClause> {
        (conflict.reason != Reason::Decision && self.explain_conflict(conflict))
            .then(|| self.finish_learning())?
    }

    /// Like [`learn_clause`](Self::learn_clause), from an inequality `Σ terms ≤ limit` that holds everywhere and
    /// that the current bounds violate.
    pub fn learn_from_proof(&mut self, terms: &[Term], limit: f64) -> Option<&LearnedClause> {
        let summands: Vec<_> = terms.iter().map(|&term| Summand::new(term, &self.trail)).collect();
        let explainer = self.analysis.start(&self.trail);
        explainer
            .explain_violation(&summands, limit, &self.trail)
            .then(|| self.finish_learning())?
    }

    /// The negations of the decisions and assumptions that led to the conflict just detected. If an
    /// assumption was rejected, it is not among them.
    pub fn extract_core(&mut self, conflict: Conflict) -> Option<&[Literal]> {
        (self.explain_conflict(conflict) && self.resolve(AnalysisGoal::Decisions))
            .then_some(&self.analysis.learned_clause.literals)
    }

    /// The conflict scores, unless the domain is one for clause learning.
    pub fn conflict_scores(&self) -> Option<&ConflictScores> {
        self.analysis.scores.as_ref()
    }

    /// How often a clause has implied a bound or a conflict.
    pub fn clause_use_count(&self) -> u64 {
        self.clauses.use_count
    }

    /// The part of the [`work`](Self::work) that went into learning and watching clauses.
    pub fn clause_work(&self) -> u64 {
        self.clauses.work + self.analysis.explainer.work
    }

    /// The work spent so far. A unit takes roughly a nanosecond.
    pub fn work(&self) -> u64 {
        self.inequalities.work + self.at_most_one.work + self.change_work + self.clause_work()
    }

    fn explain_conflict(&mut self, conflict: Conflict) -> bool {
        let Self { analysis, trail, inequalities, clauses, .. } = self;
        if let Reason::Clause(clause) = conflict.reason {
            clauses.record_use(clause);
        }
        analysis
            .start(trail)
            .explain_conflict(conflict, &ReasonContext { trail, inequalities, clauses })
    }

    fn resolve(&mut self, goal: AnalysisGoal) -> bool {
        let Self { analysis, trail, inequalities, clauses, .. } = self;
        analysis.resolve(goal, &mut ReasonContext { trail, inequalities, clauses })
    }

    fn finish_learning(&mut self) -> Option<&LearnedClause> {
        let max_length = BASE_CLAUSE_LENGTH + self.trail.lower.len() / VIEWS_PER_LITERAL;
        if !self.resolve(AnalysisGoal::FirstUip(if self.inequalities.is_exact {
            usize::MAX
        } else {
            max_length
        })) {
            return None;
        }
        let learned_clause = &self.analysis.learned_clause;
        match *learned_clause.literals {
            [] => self.is_refuted = true,
            [literal] => self.postponed.push(literal),
            _ => self.clauses.add(&learned_clause.literals, learned_clause.glue),
        }
        Some(learned_clause)
    }

    fn propagate_to_fixpoint(&mut self) -> Result<(), Conflict> {
        if self.level() == 0 {
            if self.reduction.is_due(&self.clauses) {
                self.reduction.reduce_clauses(&mut self.clauses, &self.trail);
            }
            while let Some(literal) = self.postponed.pop() {
                self.assume_literal(literal)?;
            }
        }
        self.clauses.propagate_new_clauses(&mut self.trail)?;
        let max_change_count = self.trail.changes.len()
            + CHANGES_PER_VIEW * self.trail.lower.len()
            + BASE_CHANGE_LIMIT;
        while self.trail.changes.len() < max_change_count {
            while let Some(&Change { literal, old, .. }) =
                self.trail.changes.get(self.propagated_count)
            {
                self.at_most_one.propagate_change(
                    literal.view,
                    self.propagated_count as u32,
                    &mut self.trail,
                )?;
                self.clauses.propagate_change(literal, old, &mut self.trail)?;
                self.propagated_count += 1;
            }
            self.update_activities();
            let Some(index) = self.inequalities.pop_queued() else { break };
            self.propagate_inequality(index)?;
        }
        Ok(())
    }

    /// Activities lag behind, since a conflict among the clauses often makes the update needless.
    fn update_activities(&mut self) {
        for change in &self.trail.changes[self.activity_change_count..] {
            self.inequalities.apply_tightening(
                change.literal.view,
                change.old,
                change.literal.value,
            );
        }
        self.activity_change_count = self.trail.changes.len();
    }

    fn propagate_inequality(&mut self, index: usize) -> Result<(), Conflict> {
        let reason = Reason::Inequality(index as u32);
        self.literal_buffer.clear();
        if !self.inequalities.deduce_bounds(index, &self.trail, &mut self.literal_buffer) {
            return Err(Conflict::from_reason(reason));
        }
        self.literal_buffer.iter().try_for_each(|&literal| self.trail.tighten(literal, reason))
    }
}
