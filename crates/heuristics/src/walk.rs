//! The moves of feasibility jump.
//!
//! It minimises a weighted sum of the rows' violations. A variable of a violated row *jumps* to the
//! value that is best with all others fixed. When no jump helps, the violated row's weight grows.
//! The objective is one more row, which must stay below the cutoff.
//!
//! Source: Luteberget and Sartor, "Feasibility Jump: an LP-free Lagrangian MIP heuristic" (2023).

use std::sync::Arc;

use orbitope_base::{Idx, IndexVec, Rng};
use orbitope_model::{Bounds, Col, Row, Term, Variable, compute_activity};
use orbitope_search::{PresolvedProblem, TaskContext};

/// The number of variables to evaluate before each jump.
const SAMPLE_SIZE: usize = 12;
/// With more than `MAX_UNIFORM_CANDIDATES` candidate rows, one of the last `RECENT_CANDIDATES` is next.
const MAX_UNIFORM_CANDIDATES: usize = 1000;
const RECENT_CANDIDATES: usize = 32;
/// Each solution must be better than the last by this fraction.
const MIN_RELATIVE_IMPROVEMENT: f64 = 1e-5;
/// A row counts as satisfied within this fraction of the feasibility tolerance.
const TOLERANCE_FRACTION: f64 = 0.1;
/// Slopes and gains below this value count as zero.
const MIN_GAIN: f64 = 1e-7;
/// The work between two updates of the task's work clock.
const REPORT_INTERVAL: u64 = 50_000;

/// The state of a row. It is one struct, so that a jump touches one cache line for each nonzero.
#[derive(Clone, Copy)]
struct RowState {
    bounds: Bounds,
    activity: f64,
    /// The weight starts at the inverse of the row's mean coefficient, and grows by that increment.
    weight: f64,
    increment: f32,
    is_candidate: bool,
}

impl RowState {
    fn new(terms: &[Term], bounds: Bounds, point: &[f64]) -> Self {
        let size: f64 = terms.iter().map(|term| term.coefficient.abs()).sum();
        let (activity, weight) =
            (compute_activity(terms, point), terms.len() as f64 / size.max(1e-30));
        Self { bounds, activity, weight, increment: weight as f32, is_candidate: true }
    }

    /// Returns the violation after the activity has changed by `change`.
    fn compute_violation(&self, change: f64) -> f64 {
        let activity = self.activity + change;
        (self.bounds.lower - activity).max(activity - self.bounds.upper).max(0.0)
    }
}

pub(crate) struct Walk {
    pub presolved: Arc<PresolvedProblem>,
    pub point: Vec<f64>,
    variables: Vec<Variable>,
    /// The objective's row is the last.
    rows: IndexVec<Row, RowState>,
    /// The nonzero costs, largest first.
    objective: Vec<Term>,
    /// Every violated row, and perhaps some that are no longer violated.
    candidate_rows: Vec<Row>,
    breakpoints: Vec<(f64, f64)>,
    tolerance: f64,
    min_improvement: f64,
    unreported_work: u64,
}

impl Walk {
    pub fn new(presolved: Arc<PresolvedProblem>, bounds: Vec<Bounds>, start: &[f64]) -> Self {
        let problem = &presolved.problem;
        let variables = problem.variables().iter().zip(bounds);
        let variables =
            Vec::from_iter(variables.map(|(&variable, bounds)| Variable { bounds, ..variable }));
        let point = Vec::from_iter(variables.iter().zip(start).map(|(variable, &value)| {
            variable.bounds.clamp(if variable.kind.is_integer() { value.round() } else { value })
        }));
        let costs = presolved.cols().map(|col| Term { col, coefficient: presolved.cost(col) });
        let mut objective: Vec<_> = costs.filter(|term| term.coefficient != 0.0).collect();
        objective.sort_by(|a, b| b.coefficient.abs().total_cmp(&a.coefficient.abs()));
        let rows = problem
            .row_bounds()
            .enumerated()
            .map(|(row, &bounds)| (problem.row_terms(row), bounds));
        let rows = rows.chain([(&objective[..], Bounds::FREE)]);
        let rows =
            IndexVec::from_iter(rows.map(|(terms, bounds)| RowState::new(terms, bounds, &point)));
        Self {
            candidate_rows: (0..rows.len()).rev().map(Row::new).collect(),
            tolerance: TOLERANCE_FRACTION * problem.tolerances.feasibility,
            min_improvement: 0.0,
            presolved,
            point,
            variables,
            rows,
            objective,
            breakpoints: Vec::new(),
            unreported_work: 0,
        }
    }

    /// Makes each solution better than the last by half of a mean cost. With a smaller target, the
    /// objective's row is violated too little to outweigh any other row.
    pub fn require_large_improvements(&mut self) {
        let objective_row = &self.rows[Row::new(self.presolved.row_count())];
        self.min_improvement = 0.5 / f64::from(objective_row.increment).max(f64::MIN_POSITIVE);
    }

    /// Returns the number of violated rows, and the sum of their violations in mean coefficients.
    pub fn measure_infeasibility(&self) -> [f64; 2] {
        let rows = self.candidate_rows.iter().map(|&row| &self.rows[row]);
        let violated = rows.filter(|row| row.compute_violation(0.0) > self.tolerance);
        violated.fold([0.0; 2], |[count, sum], row| {
            [count + 1.0, sum + f64::from(row.increment) * row.compute_violation(0.0)]
        })
    }

    /// Moves until `point` is a solution within the cutoff, or until the task has done `work_limit`.
    /// Returns whether it is a solution.
    pub fn search(&mut self, work_limit: u64, rng: &mut Rng, context: &mut TaskContext) -> bool {
        let presolved = Arc::clone(&self.presolved);
        self.limit_objective(context.cutoff());
        while context.task_work() < work_limit && context.check_limits().is_ok() {
            let mut is_feasible = false;
            while !is_feasible && self.unreported_work < REPORT_INTERVAL {
                match self.select_violated_row(rng) {
                    Some(row) => self.repair_row(&presolved, row, rng),
                    None => is_feasible = true,
                }
            }
            if is_feasible {
                self.improve_objective(&presolved);
            }
            context.add_work(std::mem::take(&mut self.unreported_work));
            if is_feasible {
                return true;
            }
        }
        false
    }

    fn limit_objective(&mut self, cutoff: f64) {
        let row = Row::new(self.presolved.row_count());
        let margin = if cutoff.is_finite() {
            self.min_improvement.max(MIN_RELATIVE_IMPROVEMENT * cutoff.abs())
        } else {
            0.0
        };
        self.rows[row].bounds =
            Bounds::at_most(cutoff - margin - self.presolved.problem.objective_constant);
        self.add_candidate(row);
    }

    fn add_candidate(&mut self, row: Row) {
        if !std::mem::replace(&mut self.rows[row].is_candidate, true) {
            self.candidate_rows.push(row);
        }
    }

    /// Among many candidates it prefers the latest, which repairs one region before the next and
    /// keeps that region in the cache.
    fn select_violated_row(&mut self, rng: &mut Rng) -> Option<Row> {
        while let count @ 1.. = self.candidate_rows.len() {
            let first_index =
                if count > MAX_UNIFORM_CANDIDATES { count - RECENT_CANDIDATES } else { 0 };
            let index = rng.usize(first_index..count);
            let row = self.candidate_rows[index];
            if self.rows[row].compute_violation(0.0) > self.tolerance {
                return Some(row);
            }
            self.rows[self.candidate_rows.swap_remove(index)].is_candidate = false;
        }
        None
    }

    /// Makes the best jump among a sample of the variables of `row`, or increases its weight.
    fn repair_row(&mut self, presolved: &PresolvedProblem, row: Row, rng: &mut Rng) {
        let is_objective = row.index() == presolved.row_count();
        let length = if is_objective {
            self.objective.len()
        } else {
            presolved.problem.row_terms(row).len()
        };
        let (offset, mut best) = (rng.usize(..length.max(1)), None);
        for rank in 0..SAMPLE_SIZE.min(length) {
            let index =
                if length <= SAMPLE_SIZE { (offset + rank) % length } else { rng.usize(..length) };
            let terms =
                if is_objective { &self.objective } else { presolved.problem.row_terms(row) };
            let col = terms[index].col;
            let shift = self.find_best_shift(presolved, col);
            let gain = self.compute_gain(presolved, col, shift);
            if gain > best.map_or(MIN_GAIN, |(gain, _, _)| gain) {
                best = Some((gain, col, shift));
            }
        }
        self.unreported_work += 50;
        match best {
            Some((_, col, shift)) => self.shift_variable(presolved, col, shift),
            None => self.rows[row].weight += f64::from(self.rows[row].increment),
        }
    }

    /// Moves each variable in the direction of its cost, as far as all rows stay satisfied.
    fn improve_objective(&mut self, presolved: &PresolvedProblem) {
        for index in 0..self.objective.len() {
            let Term { col, coefficient } = self.objective[index];
            let (direction, bounds) = (-coefficient.signum(), self.variables[col.index()].bounds);
            let compute_distance = |value: f64, bounds: Bounds, rate: f64| {
                (if rate > 0.0 { bounds.upper } else { bounds.lower } - value) / rate
            };
            let row_distances = presolved.column(col).iter().map(|&(row, entry)| {
                compute_distance(self.rows[row].activity, self.rows[row].bounds, direction * entry)
            });
            let distance = row_distances
                .fold(compute_distance(self.point[col.index()], bounds, direction), f64::min);
            let distance = if presolved.is_integer(col) { distance.floor() } else { distance };
            if distance > 0.0 && distance.is_finite() {
                self.shift_variable(presolved, col, direction * distance);
            }
        }
        self.unreported_work += 3 * presolved.pass_work();
    }

    fn shift_variable(&mut self, presolved: &PresolvedProblem, col: Col, shift: f64) {
        self.point[col.index()] += shift;
        for (row, entry) in list_entries(presolved, col, self.variables[col.index()].cost) {
            self.rows[row].activity += entry * shift;
            self.add_candidate(row);
        }
    }

    fn compute_gain(&mut self, presolved: &PresolvedProblem, col: Col, shift: f64) -> f64 {
        self.unreported_work += 20 + 4 * presolved.column(col).len() as u64;
        let compute_row_gain = |(row, entry): (Row, f64)| {
            let state = &self.rows[row];
            state.weight * (state.compute_violation(0.0) - state.compute_violation(entry * shift))
        };
        list_entries(presolved, col, self.variables[col.index()].cost).map(compute_row_gain).sum()
    }

    /// The weighted violation is convex and piecewise linear in the shift. Its slope starts
    /// negative and rises wherever a row reaches a bound, and the minimum is where it passes zero.
    fn find_best_shift(&mut self, presolved: &PresolvedProblem, col: Col) -> f64 {
        let (value, bounds, is_integer) = (
            self.point[col.index()],
            self.variables[col.index()].bounds,
            self.variables[col.index()].kind.is_integer(),
        );
        if is_integer && bounds.upper - bounds.lower <= 1.0 {
            return bounds.lower + bounds.upper - 2.0 * value;
        }
        let mut slope = 0.0;
        self.breakpoints.clear();
        for (row, entry) in list_entries(presolved, col, self.variables[col.index()].cost) {
            let (Bounds { lower, upper }, rate) =
                (self.rows[row].bounds, self.rows[row].weight * entry.abs());
            let mut shifts = [lower, upper].map(|bound| (bound - self.rows[row].activity) / entry);
            shifts.sort_by(f64::total_cmp);
            if is_integer {
                shifts =
                    [(shifts[0] - self.tolerance).ceil(), (shifts[1] + self.tolerance).floor()];
            }
            slope -= if shifts[0].is_finite() { rate } else { 0.0 };
            let finite_shifts = shifts.into_iter().filter(|shift| shift.is_finite());
            self.breakpoints.extend(finite_shifts.map(|shift| (shift, rate)));
        }
        self.unreported_work += 30 * self.breakpoints.len() as u64;
        self.breakpoints.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let is_minimum = |&&(_, rate): &&(f64, f64)| {
            slope += rate;
            slope >= -MIN_GAIN
        };
        let shift = self.breakpoints.iter().find(is_minimum).map_or(0.0, |&(shift, _)| shift);
        shift.max(bounds.lower - value).min(bounds.upper - value)
    }
}

/// Returns the nonzeros of a column, including that in the objective's row.
fn list_entries(
    presolved: &PresolvedProblem,
    col: Col,
    cost: f64,
) -> impl Iterator<Item = (Row, f64)> {
    let cost = Some((Row::new(presolved.row_count()), cost));
    presolved.column(col).iter().copied().chain(cost.filter(|&(_, cost)| cost != 0.0))
}
