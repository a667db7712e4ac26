//! Diving: round one variable, solve the LP again, and repeat, with one backtrack on infeasibility.
//!
//! Source: Berthold, "Primal heuristics for mixed integer programs" (2006).

use orbitope_base::Idx;
use orbitope_model::Col;
use orbitope_propagate::{Literal, View};
use orbitope_simplex::{LpStatus, SimplexLimits};

use super::{SimpleRounding, round_with_propagation};
use crate::branching::Pseudocosts;
use crate::node_solver::NodeSolver;
use orbitope_search::TaskContext;

/// Each step rounds one variable per `FRACTIONAL_PER_STEP` fractional variables.
const FRACTIONAL_PER_STEP: usize = 20;

/// Which variable to round next, and which way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiveRule {
    /// The variable that is nearest to an integer.
    Nearest,
    /// The variable with the fewest locks.
    Locks,
    /// The variable whose opposite direction has the highest pseudocost.
    Pseudocost,
    /// The variable with the lowest cost per nonzero, which suits covering and partitioning.
    ColumnLength,
    /// The variable that is nearest to its value in the incumbent.
    Guided,
}

/// One dive from the current node of `solver`.
pub(crate) struct Dive<'a> {
    pub solver: &'a mut NodeSolver,
    pub pseudocosts: &'a Pseudocosts,
    pub rounding: &'a mut SimpleRounding,
    pub rule: DiveRule,
}

impl Dive<'_> {
    /// Ends once at most `max_fractional_count` variables are fractional, and returns the last LP
    /// solution. The node is left as it was.
    pub fn run(
        mut self,
        max_fractional_count: usize,
        budget: u64,
        context: &mut TaskContext,
    ) -> Vec<f64> {
        let (level, saved, end_work) = (
            self.solver.domain.level(),
            self.solver.lp.save_snapshot(&mut self.solver.domain),
            self.solver.work() + budget,
        );
        let get_bounds = |col| self.solver.domain.global_bounds(col);
        let incumbent_values = match context.incumbent().filter(|_| self.rule == DiveRule::Guided) {
            Some(best) => self.solver.presolved.project_solution(&best.values, get_bounds),
            None => Vec::new(),
        };
        let limits =
            SimplexLimits { max_work: budget, needs_dual_bound: false, ..SimplexLimits::default() };
        let mut step_work = 0;
        while self.solver.lp.fractional.len() > max_fractional_count
            && self.solver.work() < end_work
        {
            self.solver.flush_statistics(context);
            let before = self.solver.work();
            let mut choices: Vec<_> = self
                .solver
                .lp
                .fractional
                .iter()
                .map(|&col| self.score_rounding(col, &incumbent_values))
                .collect();
            choices.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.solver.other_work += 100 * choices.len() as u64;
            // A step rounds more variables when the budget allows only few more steps.
            let remaining_steps = (end_work - before) / (2 * step_work + 1);
            choices.truncate(
                1 + choices.len() / FRACTIONAL_PER_STEP.min(remaining_steps as usize + 2),
            );
            let (first, top) = (choices[0].1, self.solver.domain.level());
            // Many roundings at once, then only the first, then its opposite.
            let attempts = [&choices[..], &[(0.0, first)], &[(0.0, first.negated())]];
            let is_solved =
                attempts.into_iter().skip(usize::from(choices.len() == 1)).any(|attempt| {
                    self.solver.domain.backtrack(top);
                    self.round_all(attempt.iter().map(|choice| choice.1))
                        && self.solver.solve_lp(limits, context) == LpStatus::Optimal
                });
            if !is_solved {
                break;
            }
            step_work = self.solver.work() - before;
            if self.solver.lp.fractional.is_empty() {
                self.solver.submit_lp_solution(context);
            } else {
                self.rounding.run(self.solver, context);
            }
        }
        if max_fractional_count == 0
            && self.solver.work() >= end_work
            && self.solver.solve_lp(limits, context) == LpStatus::Optimal
        {
            round_with_propagation(self.solver, context);
        }
        let point = self.solver.lp.values.clone();
        self.solver.domain.backtrack(level);
        self.solver.lp.restore_snapshot(&saved);
        point
    }

    /// Opens levels for the first literal and for each further literal that causes no conflict.
    fn round_all(&mut self, mut literals: impl Iterator<Item = Literal>) -> bool {
        if !literals.next().is_some_and(|first| self.solver.try_literal(first)) {
            return false;
        }
        for literal in literals {
            let level = self.solver.domain.level();
            if !self.solver.try_literal(literal) {
                self.solver.domain.backtrack(level);
            }
        }
        true
    }

    /// Returns a score, where lower is better, and the literal that rounds `col`.
    fn score_rounding(&self, col: Col, incumbent_values: &[Option<f64>]) -> (f64, Literal) {
        let (value, branches) =
            (self.solver.lp.value(col), self.solver.create_branch_literals(col));
        let distances = branches.map(|branch| branch.violation(&self.solver.lp.values));
        let locks = [!View::from_col(col), View::from_col(col)]
            .map(|view| f64::from(self.solver.presolved.locks[view]));
        let is_up_nearer = distances[1] <= distances[0];
        let (score, is_up) = match self.rule {
            DiveRule::Nearest => (distances[usize::from(is_up_nearer)], is_up_nearer),
            DiveRule::Locks => {
                let is_up = if locks[0] == locks[1] { is_up_nearer } else { locks[1] < locks[0] };
                (locks[usize::from(is_up)] + distances[usize::from(is_up)], is_up)
            }
            DiveRule::Pseudocost => {
                let gains = self.pseudocosts.estimate_gains(col, value);
                let is_up = distances[1] < 0.3 || (distances[0] > 0.3 && gains[1] <= gains[0]);
                let (own, other) = (usize::from(is_up), usize::from(!is_up));
                (
                    -distances[other].sqrt() * (1.0 + gains[other]) / (1.0 + gains[own])
                        * if is_up { 2.0 } else { 1.0 },
                    is_up,
                )
            }
            DiveRule::ColumnLength => {
                let cost = self.solver.presolved.cost(col);
                let is_up = cost >= 0.0;
                (
                    distances[usize::from(is_up)] * (cost.abs() + 1e-6)
                        / (self.solver.presolved.column(col).len() + 1) as f64,
                    is_up,
                )
            }
            DiveRule::Guided => {
                let is_up =
                    incumbent_values[col.index()].map_or(is_up_nearer, |target| target > value);
                (distances[usize::from(is_up)], is_up)
            }
        };
        // A rounding that barely changes the value wastes an LP.
        let is_negligible = distances[usize::from(is_up)] < 0.01 && !is_up;
        (if is_negligible { score + 1e6 } else { score }, branches[usize::from(is_up)])
    }
}
