//! Decision heuristics: variable selection and phase selection.
//!
//! Sources: Pipatsrisawat and Darwiche, "A lightweight component caching scheme for satisfiability
//! solvers" (2007); Demirović, Chu and Stuckey, "Solution-based phase saving for CP" (2018); Knuth,
//! "Dancing links" (2000); Nadel, "Anytime weighted MaxSAT with improved polarity selection and
//! bit-vector optimization" (2019).

use orbitope_base::{CsrStorage, IndexVec, Rng};
use orbitope_model::{Bounds, Col};
use orbitope_propagate::{Domain, Literal};

use crate::activity::Activities;
use crate::encoding::Encoding;

/// The factor by which the activity increment grows at each conflict.
const ACTIVITY_GROWTH: f64 = 1.05;
/// The score of a variable that is decided only when all others are fixed.
const DERIVED_SCORE: f64 = -1.0;
const RANDOM_BUMP_FRACTION: f64 = 0.1;
/// The work of one step in the heap of activities.
const HEAP_WORK: u64 = 40;

/// A decision heuristic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DecisionRule {
    /// The most active variable gets its saved phase.
    SavedPhase,
    /// The most active variable gets its cheapest value or, if it has no cost, its target phase.
    TargetPhase,
    /// Selects the exactly-one set with the fewest unfixed literals, breaking ties by activity, and
    /// sets its most active literal.
    FirstFail,
}

#[derive(Clone)]
pub(crate) struct Brancher {
    pub activities: Activities,
    saved_phases: IndexVec<Col, f64>,
    target_phases: IndexVec<Col, f64>,
    costs: IndexVec<Col, f64>,
    /// The trail length at which `target_phases` was saved, or `usize::MAX` if it is a solution.
    target_trail_length: usize,
    /// The exactly-one sets, and the most recently selected literal of each.
    exactly_one_sets: CsrStorage<Literal>,
    selected: Vec<Literal>,
    activity_growth: f64,
    pub work: u64,
}

impl Brancher {
    /// Variables that satisfy `is_derived` are usually fixed by propagation, so they are decided
    /// last.
    pub fn new(encoding: &Encoding, is_derived: impl Fn(Col) -> bool, rng: &mut Rng) -> Self {
        let (variables, exactly_one_sets) =
            (encoding.linear.variables(), encoding.exactly_one_sets());
        let mut activities = Activities::new();
        for col in variables.indices() {
            activities.push(if is_derived(col) { DERIVED_SCORE } else { 1e-3 * rng.f64() });
        }
        let cheapest =
            variables.iter().map(|v| if v.cost < 0.0 { v.bounds.upper } else { v.bounds.lower });
        let saved_phases: IndexVec<Col, f64> = cheapest.collect();
        let selected = exactly_one_sets.iter().map(|set| set[0]).collect();
        Self {
            activities,
            costs: variables.iter().map(|v| v.cost).collect(),
            target_phases: saved_phases.clone(),
            saved_phases,
            target_trail_length: 0,
            exactly_one_sets,
            selected,
            activity_growth: ACTIVITY_GROWTH,
            work: 0,
        }
    }

    /// Adds a variable whose initial phase is its lower bound.
    pub fn add_variable(&mut self, is_derived: bool) {
        self.activities.push(if is_derived { DERIVED_SCORE } else { 0.0 });
        self.costs.push(0.0);
        self.saved_phases.push(f64::NEG_INFINITY);
        self.target_phases.push(f64::NEG_INFINITY);
    }

    /// Bumps random variables, so that a copy of a solver makes different decisions.
    pub fn randomize_activities(&mut self, rng: &mut Rng) {
        for col in self.saved_phases.indices().filter(|_| rng.f64() < RANDOM_BUMP_FRACTION) {
            self.activities.bump(col);
        }
    }

    /// Draws an activity growth from 1.01 to 1.2 and, half of the time, random saved phases.
    pub fn randomize_settings(&mut self, rng: &mut Rng) {
        self.activity_growth = 1.01 + 0.19 * rng.f64().powi(2);
        if rng.bool() {
            self.saved_phases.iter_mut().for_each(|value| {
                *value = if rng.bool() { f64::INFINITY } else { f64::NEG_INFINITY }
            });
        }
    }

    pub fn has_exactly_one_sets(&self) -> bool {
        !self.exactly_one_sets.is_empty()
    }

    /// Returns the next decision, or `None` if every variable is fixed.
    pub fn select_decision(&mut self, rule: DecisionRule, domain: &Domain) -> Option<Literal> {
        if rule == DecisionRule::FirstFail
            && let Some(literal) = self.select_first_fail(domain)
        {
            return Some(literal);
        }
        while domain.is_fixed(self.activities.top()?) {
            self.activities.remove_top();
            self.work += 2 * HEAP_WORK;
        }
        let col = self.activities.top()?;
        let Bounds { lower, upper } = domain.bounds(col);
        let phase = match rule {
            _ if self.activities.scores[col] == DERIVED_SCORE => lower,
            DecisionRule::TargetPhase if self.costs[col] > 0.0 => lower,
            DecisionRule::TargetPhase if self.costs[col] < 0.0 => upper,
            DecisionRule::TargetPhase => self.target_phases[col],
            _ => self.saved_phases[col],
        };
        Some(if phase >= upper {
            Literal::at_least(col, upper)
        } else {
            Literal::at_most(col, phase.max(lower))
        })
    }

    pub fn bump_activities(&mut self, involved: impl ExactSizeIterator<Item = Col>) {
        self.work += HEAP_WORK / 2 * involved.len() as u64;
        involved.for_each(|col| self.activities.bump(col));
        self.activities.decay(self.activity_growth);
    }

    /// Saves the phases of the variables that backtracking to `level` is about to unassign.
    pub fn prepare_backtrack(&mut self, level: usize, domain: &Domain) {
        self.work += 8 * domain.changes_above(level).len() as u64;
        for change in domain.changes_above(level) {
            let col = change.view.col();
            if change.view.value(&self.saved_phases) < change.value {
                self.saved_phases[col] = change.view.sign() * change.value;
            }
            self.activities.reinsert(col);
        }
    }

    /// Saves the current bounds as the target phases, if this is the longest conflict-free trail.
    pub fn update_target_phases(&mut self, domain: &Domain) {
        if domain.change_count() > self.target_trail_length {
            self.target_trail_length = domain.change_count();
            self.work += 3 * domain.change_count() as u64;
            for change in domain.changes_above(0) {
                if change.view.value(&self.target_phases) < change.value {
                    self.target_phases[change.view.col()] = change.view.sign() * change.value;
                }
            }
        }
    }

    pub fn reset_target_trail(&mut self) {
        if self.target_trail_length != usize::MAX {
            self.target_trail_length = 0;
        }
    }

    /// Sets the target phases of the first `solution.len()` variables.
    pub fn set_target_phases(&mut self, solution: &[f64]) {
        self.target_phases
            .iter_mut()
            .zip(solution)
            .for_each(|(target_phases, &value)| *target_phases = value);
        self.target_trail_length = usize::MAX;
    }

    fn select_first_fail(&mut self, domain: &Domain) -> Option<Literal> {
        let is_true = |literal: Literal| domain.lower(literal.view) >= literal.value;
        let is_possible = |literal: &Literal| -domain.lower(!literal.view) >= literal.value;
        let (mut min_count, mut best_activity, mut best) = (usize::MAX, 0.0, None);
        for (set, selected) in self.exactly_one_sets.iter().zip(&mut self.selected) {
            self.work += 3;
            if is_true(*selected) {
                continue;
            }
            let (mut count, mut total, mut max_score) = (0, 0.0, f64::NEG_INFINITY);
            let options =
                set.iter().inspect(|_| self.work += 2).filter(|&option| is_possible(option));
            for &option in options.take(min_count.saturating_add(1)) {
                let score = self.activities.scores[option.view.col()];
                (count, total) = (count + 1, total + score);
                if score > max_score {
                    (max_score, *selected) = (score, option);
                }
            }
            if count > 1 && (count, best_activity) < (min_count, total) {
                (min_count, best_activity, best) = (count, total, Some(*selected));
            }
        }
        best
    }
}
