//! Conflict analysis: finding a few bound changes that cannot all hold, to forbid them together.
//!
//! It starts from the changes that violate a constraint, and replaces the latest by the changes
//! that implied it until only one is left from the last level (the *first unique implication
//! point*). Changes to continuous variables are always replaced, as they have no exact negation.
//! Then it drops each change that the others imply.
//!
//! Sources: Achterberg, "Conflict analysis in mixed integer programming" (2007); Sörensson and
//! Biere, "Minimizing learned clauses" (2009).

use orbitope_base::IndexVec;

use crate::explanation::{Cause, Explainer, ReasonContext};
use crate::literal::PackedLiteral;
use crate::trail::{Reason, Trail};
use crate::{ConflictScores, Literal, View};

/// The limits of clause minimisation: the recursion depth, and the term count of a reason
/// inequality.
const MAX_MINIMISATION_DEPTH: u32 = 30;
const MAX_MINIMISATION_TERMS: usize = 40;
const UNVISITED: f64 = f64::NEG_INFINITY;

/// How far to trace a conflict back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AnalysisGoal {
    /// Stop at the first unique implication point. The field is the maximum clause length.
    FirstUip(usize),
    /// Continue until only decisions and assumptions remain.
    Decisions,
}

/// The result of conflict analysis.
#[derive(Clone, Debug, Default)]
pub struct LearnedClause {
    /// Literals of which one must hold, the latest to be falsified first.
    pub literals: Vec<Literal>,
    /// The number of levels on which they were falsified.
    pub glue: u32,
    /// The backjump level, on which all literals but the first are false.
    pub backjump_level: usize,
    /// The views whose changes were visited during the analysis.
    pub involved_views: Vec<View>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Analysis {
    pub explainer: Explainer,
    pub learned_clause: LearnedClause,
    /// Where the last level starts, and how many of its changes are still to be kept or replaced.
    level_start: usize,
    pending_count: usize,
    /// The positions of the changes to forbid.
    kept: Vec<usize>,
    /// The positions to reset in `required_bounds` and `is_essential`.
    touched: Vec<usize>,
    /// For each position, whether it is known not to follow from the kept changes.
    is_essential: Vec<bool>,
    /// For each level, the position of its earliest kept change.
    earliest: Vec<usize>,
    is_in_clause: IndexVec<View, bool>,
    /// `None` under clause learning, which keeps a heap of activities itself.
    pub scores: Option<ConflictScores>,
}

impl Analysis {
    pub fn new(scores: Option<ConflictScores>) -> Self {
        Self { scores, ..Self::default() }
    }

    pub fn add_view(&mut self) {
        self.scores.iter_mut().for_each(ConflictScores::add_view);
        self.is_in_clause.push(false);
    }

    /// Resets the state of the last analysis. The caller adds the causes of the next conflict to
    /// the returned explainer.
    pub fn start(&mut self, trail: &Trail) -> &mut Explainer {
        for position in self.touched.drain(..) {
            (self.explainer.required_bounds[position], self.is_essential[position]) =
                (UNVISITED, false);
        }
        if self.is_essential.len() < trail.changes.len() {
            self.explainer.required_bounds.resize(trail.changes.len(), UNVISITED);
            self.is_essential.resize(trail.changes.len(), false);
        }
        self.explainer.causes.clear();
        self.kept.clear();
        self.learned_clause.involved_views.clear();
        &mut self.explainer
    }

    /// Derives the learned clause. Returns false if there is none within the length limit of
    /// `goal`.
    pub fn resolve(&mut self, goal: AnalysisGoal, context: &mut ReasonContext) -> bool {
        let max_length =
            if let AnalysisGoal::FirstUip(length) = goal { length } else { usize::MAX };
        let is_traced = self.trace_conflict(goal, max_length.saturating_mul(2), context);
        if let Some(scores) = &mut self.scores {
            scores.bump_views(&self.learned_clause.involved_views);
        }
        if !is_traced {
            return false;
        }
        if goal != AnalysisGoal::Decisions {
            self.merge_at_most_one_reasons(context.trail);
            self.minimise_clause(context);
        }
        self.build_learned_clause(context.trail);
        self.scores.iter_mut().for_each(ConflictScores::decay_scores);
        let clause = &self.learned_clause.literals;
        clause.len() <= max_length
            && clause.iter().all(|&literal| PackedLiteral::can_represent(literal))
    }

    fn trace_conflict(
        &mut self,
        goal: AnalysisGoal,
        max_length: usize,
        context: &mut ReasonContext,
    ) -> bool {
        let trail = context.trail;
        let latest = self.explainer.causes.iter().map(|cause| cause.position).max();
        let Some(mut position) = latest else { return true };
        let level = if goal == AnalysisGoal::Decisions { 1 } else { trail.changes[position].level };
        (self.level_start, self.pending_count) = (trail.levels[level as usize - 1], 0);
        self.enqueue_causes(trail);
        while self.pending_count > 0 && self.kept.len() <= max_length {
            while self.explainer.required_bounds[position] == UNVISITED {
                position -= 1;
            }
            self.pending_count -= 1;
            let change = &trail.changes[position];
            let is_uip = self.pending_count == 0 && goal != AnalysisGoal::Decisions;
            if change.reason == Reason::Decision
                || (is_uip && trail.is_integer(change.literal.view))
            {
                self.kept.push(position);
            } else {
                self.replace_by_reason(position, context);
            }
            position = position.saturating_sub(1);
        }
        self.level_start = usize::MAX;
        let mut offset = 0;
        while offset < self.kept.len() && self.kept.len() <= max_length {
            let change = &trail.changes[self.kept[offset]];
            if trail.is_integer(change.literal.view) {
                offset += 1;
            } else if change.reason == Reason::Decision {
                return false;
            } else {
                let position = self.kept.swap_remove(offset);
                self.replace_by_reason(position, context);
            }
        }
        self.kept.len() <= max_length
    }

    fn replace_by_reason(&mut self, position: usize, context: &mut ReasonContext) {
        if let Reason::Clause(clause) = context.trail.changes[position].reason {
            context.clauses.record_use(clause);
        }
        self.explainer.explain_cause(self.get_required_cause(position), context);
        self.enqueue_causes(context.trail);
    }

    fn enqueue_causes(&mut self, trail: &Trail) {
        while let Some(Cause { position, value }) = self.explainer.causes.pop() {
            let required_bounds = &mut self.explainer.required_bounds[position];
            if std::mem::replace(required_bounds, required_bounds.max(value)) != UNVISITED {
                continue;
            }
            let view = trail.changes[position].literal.view;
            self.touched.push(position);
            self.learned_clause.involved_views.push(view);
            self.explainer.work += 40;
            if position >= self.level_start {
                self.pending_count += 1;
            } else {
                self.kept.push(position);
            }
        }
    }

    /// Adds each change that has excluded several kept ones, so that minimisation drops those.
    fn merge_at_most_one_reasons(&mut self, trail: &Trail) {
        self.kept.sort_unstable();
        let mut previous = Reason::Decision;
        for offset in 0..self.kept.len() {
            let reason = trail.changes[self.kept[offset]].reason;
            if let Reason::AtMostOne(trigger) = std::mem::replace(&mut previous, reason)
                && reason == Reason::AtMostOne(trigger)
            {
                self.explainer.causes.push(Cause::from_change(trigger as usize, trail));
            }
        }
        self.enqueue_causes(trail);
    }

    fn minimise_clause(&mut self, context: &ReasonContext) {
        let level = |position: usize| context.trail.changes[position].level as usize;
        self.earliest.resize(context.trail.levels.len() + 1, usize::MAX);
        let mut kept = std::mem::take(&mut self.kept);
        for &position in &kept {
            self.earliest[level(position)] = self.earliest[level(position)].min(position);
        }
        for &position in &kept {
            if self.is_implied(self.get_required_cause(position), 0, context) {
                continue;
            }
            self.kept.push(position);
        }
        kept.drain(..).for_each(|position| self.earliest[level(position)] = usize::MAX);
    }

    /// Whether a cause follows from earlier changes that are kept.
    fn is_implied(&mut self, cause: Cause, depth: u32, context: &ReasonContext) -> bool {
        let change = &context.trail.changes[cause.position];
        let is_irreducible = match change.reason {
            Reason::Decision => true,
            Reason::Inequality(index) => {
                context.inequalities.get(index as usize).0.len() > MAX_MINIMISATION_TERMS
            }
            _ => false,
        };
        if is_irreducible
            || depth > MAX_MINIMISATION_DEPTH
            || cause.position <= self.earliest[change.level as usize]
        {
            return false;
        }
        let start = self.explainer.causes.len();
        self.explainer.explain_cause(cause, context);
        let is_implied = (start..self.explainer.causes.len()).all(|offset| {
            let earlier = self.explainer.causes[offset];
            let required_bounds = self.explainer.required_bounds[earlier.position];
            if required_bounds != UNVISITED || self.is_essential[earlier.position] {
                return required_bounds >= earlier.value;
            }
            self.touched.push(earlier.position);
            let is_implied = self.is_implied(earlier, depth + 1, context);
            if is_implied {
                self.explainer.required_bounds[earlier.position] = earlier.value;
            }
            self.is_essential[earlier.position] = !is_implied;
            is_implied
        });
        self.explainer.causes.truncate(start);
        is_implied
    }

    fn build_learned_clause(&mut self, trail: &Trail) {
        self.kept.sort_unstable();
        let learned_clause = &mut self.learned_clause;
        learned_clause.literals.clear();
        (learned_clause.glue, learned_clause.backjump_level) = (0, 0);
        let mut last_level = 0;
        for &position in self.kept.iter().rev() {
            let change = &trail.changes[position];
            let view = change.literal.view;
            // A later bound on the same view is tighter, and subsumes this one.
            if std::mem::replace(&mut self.is_in_clause[view], true) {
                continue;
            }
            learned_clause
                .literals
                .push(Literal { view, value: self.explainer.required_bounds[position] }.negated());
            learned_clause.glue +=
                u32::from(std::mem::replace(&mut last_level, change.level) != change.level);
            if learned_clause.literals.len() == 2 {
                learned_clause.backjump_level = change.level as usize;
            }
        }
        learned_clause.literals.iter().for_each(|literal| self.is_in_clause[!literal.view] = false);
    }

    fn get_required_cause(&self, position: usize) -> Cause {
        Cause { position, value: self.explainer.required_bounds[position] }
    }
}
