//! One thread's search: propagate, learn from a conflict, restart, or decide.
//!
//! Source: Marques-Silva, Lynce and Malik, "Conflict-driven clause learning SAT solvers" (2009).

use orbitope_base::{CsrStorage, Idx, Rng};
use orbitope_model::Col;
use orbitope_propagate::{Conflict, Domain, Literal, View};

use crate::branching::{Brancher, DecisionRule};
use crate::cores::{Cores, ObjectiveStrategy};
use crate::encoding::Encoding;
use crate::path::Path;
use crate::schedule::Schedule;

/// The maximum glue and length of a clause that is shared with the other solvers.
const MAX_SHARED_GLUE: u32 = 8;
const MAX_SHARED_LENGTH: usize = 80;
/// The glue of an imported clause, low enough that it is kept while it is used.
const IMPORTED_GLUE: u32 = 5;
/// Propagation can tighten wide bounds one unit at a time. The solver aborts when its trail exceeds
/// `MAX_CHANGES`, plus `MAX_CHANGES_PER_VARIABLE` for each variable.
const MAX_CHANGES: usize = 2_000_000;
const MAX_CHANGES_PER_VARIABLE: usize = 20;

/// A point that satisfies all rows.
#[derive(Clone)]
pub(crate) struct Solution {
    pub objective: f64,
    pub values: Vec<f64>,
}

#[derive(Clone)]
pub(crate) struct Solver {
    pub domain: Domain,
    pub brancher: Brancher,
    pub schedule: Schedule,
    cores: Cores,
    costs: Vec<(Col, f64)>,
    objective_offset: f64,
    /// The maximum objective of a solution that is still searched for.
    limit: f64,
    /// Whether to pause at each solution and then exclude only that solution.
    is_enumerating: bool,
    path: Path,
    /// Whether the current bounds are a solution that has been enumerated.
    is_on_solution: bool,
    /// The number of variables that all solvers have in common.
    pub shared_column_count: usize,
    /// The latest solution, until it is taken.
    pub solution: Option<Solution>,
    /// Clauses for the other solvers, and from them.
    pub outbox: CsrStorage<Literal>,
    pub inbox: CsrStorage<Literal>,
    pub is_aborted: bool,
    other_work: u64,
}

impl Solver {
    pub fn new(encoding: &Encoding, brancher: Brancher, is_enumerating: bool) -> Self {
        let (cores, variables) = (Cores::new(&encoding.linear), encoding.linear.variables());
        let costs = variables.enumerated().map(|(col, variable)| (col, variable.cost));
        Self {
            domain: encoding.create_domain(),
            schedule: Schedule::new(
                if is_enumerating { 0 } else { cores.term_count() },
                brancher.has_exactly_one_sets(),
            ),
            brancher,
            cores,
            costs: costs.filter(|&(_, cost)| cost != 0.0).collect(),
            objective_offset: encoding.objective_offset,
            limit: f64::INFINITY,
            is_enumerating,
            path: Path::default(),
            is_on_solution: false,
            shared_column_count: variables.len(),
            solution: None,
            outbox: CsrStorage::default(),
            inbox: CsrStorage::default(),
            is_aborted: false,
            other_work: 0,
        }
    }

    pub fn work(&self) -> u64 {
        self.domain.work() + self.brancher.work + self.other_work
    }

    /// Returns a lower bound on the objective of the solutions within `limit`.
    pub fn dual_bound(&self) -> f64 {
        if self.domain.is_infeasible() {
            self.limit + 1.0
        } else {
            (self.objective_offset + self.cores.dual_bound(&self.domain)).min(self.limit + 1.0)
        }
    }

    pub fn tighten_limit(&mut self, limit: f64) {
        if limit < self.limit {
            self.backtrack(0);
            self.limit = limit;
            self.domain.set_objective_limit(limit - self.objective_offset);
            if self.dual_bound() > limit {
                self.domain.add_clause(&[], 0);
            }
        }
    }

    /// Searches for about `work` units.
    pub fn run(&mut self, work: u64) {
        let end = self.work() + work;
        if self.is_on_solution {
            self.path.extend(self.domain.decisions_above(self.path.len()));
            self.advance_branch(self.path.len());
        }
        while self.work() < end && !self.must_pause() {
            match self.domain.propagate() {
                Err(conflict) => self.resolve_conflict(conflict),
                Ok(()) if !self.domain.is_at_fixpoint() => self.check_trail_limit(),
                Ok(()) if self.schedule.poll_mode_switch(self.work()) => self.change_mode(),
                Ok(()) if self.schedule.poll_restart() || self.domain.is_reduction_overdue() => {
                    self.restart()
                }
                Ok(()) if self.domain.level() < self.path.len() => self.replay_path_decision(),
                Ok(()) if self.domain.level() < self.base_level() => self.assume_objective_bounds(),
                Ok(()) => self.decide(),
            }
        }
    }

    /// Gives the copy for thread `index` its own mode and activities. From the third thread on, it
    /// also gets its own restart interval, activity decay and initial phases.
    pub fn diversify(&mut self, index: usize, rng: &mut Rng) {
        self.backtrack(0);
        self.schedule.skip_modes(index);
        self.brancher.randomize_activities(rng);
        if index >= 2 {
            self.schedule.randomize_restarts(rng);
            self.brancher.randomize_settings(rng);
        }
    }

    pub fn backtrack(&mut self, level: usize) {
        self.is_on_solution &= level >= self.domain.level();
        self.brancher.prepare_backtrack(level, &self.domain);
        self.domain.backtrack(level);
    }

    fn must_pause(&self) -> bool {
        self.domain.is_infeasible()
            || self.is_aborted
            || (self.is_enumerating && self.solution.is_some())
    }

    /// The assumptions of a search for cores all lie on level 1.
    fn base_level(&self) -> usize {
        usize::from(self.schedule.mode().strategy != ObjectiveStrategy::Improve)
    }

    fn decide(&mut self) {
        let Some(literal) = self.brancher.select_decision(self.schedule.mode().rule, &self.domain)
        else {
            return self.accept_solution();
        };
        self.other_work += 50;
        self.domain.open_level();
        self.domain.assume_literal(literal).expect("a decision variable is unfixed");
    }

    fn resolve_conflict(&mut self, conflict: Conflict) {
        if self.domain.level() == 0 {
            return;
        }
        if self.domain.level() == self.base_level() {
            return self.process_core(conflict, None);
        }
        let learned =
            self.domain.learn_clause(conflict).expect("exact arithmetic explains every conflict");
        self.brancher.bump_activities(learned.involved_views.iter().map(|view| view.col()));
        self.schedule.record_conflict(learned.glue);
        let is_common = |literal: &Literal| literal.view.col().index() < self.shared_column_count;
        if learned.glue <= MAX_SHARED_GLUE
            && learned.literals.len() <= MAX_SHARED_LENGTH
            && learned.literals.iter().all(is_common)
        {
            self.outbox.push(learned.literals.iter().copied());
        }
        let level = learned.backjump_level;
        self.other_work += 300;
        if self.schedule.mode().rule == DecisionRule::TargetPhase {
            self.backtrack(self.domain.level() - 1);
            self.brancher.update_target_phases(&self.domain);
        }
        self.backtrack(level);
    }

    fn restart(&mut self) {
        let needs_level_zero = self.domain.has_pending_root_work() || !self.inbox.is_empty();
        self.backtrack(if needs_level_zero { 0 } else { self.base_level() + self.path.len() });
        std::mem::take(&mut self.inbox)
            .iter()
            .for_each(|clause| self.domain.add_clause(clause, IMPORTED_GLUE));
    }

    fn change_mode(&mut self) {
        self.backtrack(0);
        self.brancher.reset_target_trail();
        self.cores.apply_objective(&mut self.domain);
        self.restart();
    }

    fn check_trail_limit(&mut self) {
        self.is_aborted = self.domain.change_count()
            > MAX_CHANGES + MAX_CHANGES_PER_VARIABLE * self.shared_column_count;
    }

    fn assume_objective_bounds(&mut self) {
        if self.dual_bound() > self.limit {
            return self.domain.add_clause(&[], 0);
        }
        self.domain.open_level();
        let assumptions =
            self.cores.compute_assumptions(self.schedule.mode().strategy, &self.domain);
        self.other_work += 100 + 20 * assumptions.len() as u64;
        for literal in assumptions {
            if let Err(conflict) = self.domain.assume_literal(literal) {
                return self.process_core(conflict, Some(literal));
            }
            if let Err(conflict) = self.domain.propagate() {
                return self.process_core(conflict, None);
            }
        }
    }

    fn process_core(&mut self, conflict: Conflict, failed_assumption: Option<Literal>) {
        let core_literals =
            self.domain.extract_core(conflict).expect("exact arithmetic explains every conflict");
        let core: Vec<_> =
            core_literals.iter().copied().chain(failed_assumption.map(Literal::negated)).collect();
        self.backtrack(0);
        if self.cores.relax_core(&core, &mut self.domain) {
            self.brancher.add_variable(false);
        } else {
            // A core whose sum is too large for a variable would be found again, so switch mode.
            self.schedule.skip_modes(usize::from(core.len() > 1));
        }
    }

    fn accept_solution(&mut self) {
        let values: Vec<_> = (0..self.shared_column_count)
            .map(|col| self.domain.lower(View::from_col(Col::new(col))))
            .collect();
        let objective = self.objective_offset
            + self.costs.iter().map(|&(col, cost)| cost * values[col.index()]).sum::<f64>();
        self.other_work += 10 * values.len() as u64;
        self.brancher.set_target_phases(&values);
        if self.base_level() > 0 {
            self.cores.lower_threshold();
        }
        if self.is_enumerating {
            self.is_on_solution = true;
        } else {
            self.tighten_limit(objective - 1.0);
        }
        self.solution = Some(Solution { objective, values });
    }

    fn replay_path_decision(&mut self) {
        let level = self.domain.level();
        self.other_work += 30;
        self.domain.open_level();
        if self.domain.assume_literal(self.path.get_decision(level)).is_err() {
            self.advance_branch(level + 1);
        }
    }

    /// Skips the exhausted subtree below the first `len` decisions of `path`.
    fn advance_branch(&mut self, len: usize) {
        self.is_on_solution = false;
        self.path.advance_branch(len);
        self.backtrack(self.path.len().saturating_sub(1));
        if self.path.len() == 0 {
            self.domain.add_clause(&[], 0);
        }
    }
}
