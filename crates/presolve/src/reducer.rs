//! The program while it is being reduced, always as a minimisation.
//!
//! Every change goes through a method here, which queues the rows and columns that it affects.

use orbitope_base::{Idx, IndexVec, loses_precision};
use orbitope_model::{Bounds, Col, Problem, Row, Term, Tolerances, Variable, VariableKind};

use crate::PresolveOptions;
use crate::interval::{self, IntervalSum};
use crate::matrix::Matrix;
use crate::postsolve::{ColumnMapping, Postsolve, PostsolveStep};

/// The maximum ratio of an added term to a cost, which leaves about ten correct digits.
const MAX_COST_RATIO: f64 = 1e6;

/// The rows or the columns: which remain, and which have changed since they were last examined.
pub(crate) struct ActiveSet<I> {
    is_active: IndexVec<I, bool>,
    is_queued: IndexVec<I, bool>,
    queue: Vec<I>,
    count: usize,
}

impl<I: Idx> ActiveSet<I> {
    fn new(count: usize) -> Self {
        let all = || IndexVec::from(vec![true; count]);
        Self { is_active: all(), is_queued: all(), queue: (0..count).map(I::new).collect(), count }
    }

    pub fn contains(&self, item: I) -> bool {
        self.is_active[item]
    }

    pub fn list_active(&self) -> Vec<I> {
        self.is_active.indices().filter(|&item| self.is_active[item]).collect()
    }

    pub fn has_changes(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn take_changed(&mut self) -> Vec<I> {
        self.queue.iter().for_each(|&item| self.is_queued[item] = false);
        std::mem::take(&mut self.queue)
    }

    fn mark_changed(&mut self, item: I) {
        if !std::mem::replace(&mut self.is_queued[item], true) {
            self.queue.push(item);
        }
    }

    fn remove(&mut self, item: I) {
        self.is_active[item] = false;
        self.count -= 1;
    }
}

#[derive(Clone, Copy, Default)]
struct ColumnFlags {
    is_integer: bool,
    is_protected: bool,
}

pub(crate) struct Reducer {
    pub rows: ActiveSet<Row>,
    pub cols: ActiveSet<Col>,
    /// The number of entries read so far by rules that may read them repeatedly.
    pub work: usize,
    /// Whether it is known that the problem has no integer solution.
    pub is_infeasible: bool,
    matrix: Matrix,
    column_flags: IndexVec<Col, ColumnFlags>,
    column_mappings: IndexVec<Col, ColumnMapping>,
    has_integers: bool,
    keeps_all_solutions: bool,
    tolerances: Tolerances,
    costs: IndexVec<Col, f64>,
    /// The smallest absolute value of a nonzero term that any cost was summed from.
    min_cost: f64,
    scales: IndexVec<Col, f64>,
    constant: f64,
    col_bounds: IndexVec<Col, Bounds>,
    row_bounds: IndexVec<Row, Bounds>,
    /// The range of each row's activity, unless the row has changed since it was summed.
    activities: IndexVec<Row, Option<IntervalSum>>,
    steps: Vec<Box<dyn PostsolveStep>>,
}

impl Reducer {
    pub fn new(problem: &Problem) -> Self {
        let (variables, row_count, sign) =
            (problem.variables(), problem.row_bounds().len(), problem.sense.sign());
        Self {
            rows: ActiveSet::new(row_count),
            cols: ActiveSet::new(variables.len()),
            work: 0,
            is_infeasible: false,
            matrix: Matrix::new(problem),
            column_flags: vec![ColumnFlags::default(); variables.len()].into(),
            column_mappings: variables.indices().map(ColumnMapping::Kept).collect(),
            has_integers: false,
            keeps_all_solutions: false,
            tolerances: problem.tolerances,
            costs: variables.iter().map(|variable| sign * variable.cost).collect(),
            min_cost: problem.find_min_cost().unwrap_or(f64::INFINITY),
            scales: vec![1.0; variables.len()].into(),
            constant: sign * problem.objective_constant,
            col_bounds: variables.iter().map(|variable| variable.bounds).collect(),
            row_bounds: problem.row_bounds().clone(),
            activities: vec![None; row_count].into(),
            steps: Vec::new(),
        }
    }

    /// Without this, every variable counts as continuous.
    pub fn load_integrality(&mut self, problem: &Problem, scope: &PresolveOptions) {
        (self.has_integers, self.keeps_all_solutions) = (true, scope.keeps_all_solutions);
        scope.protected_columns.iter().for_each(|&col| self.column_flags[col].is_protected = true);
        for (col, _) in
            problem.variables().enumerated().filter(|(_, variable)| variable.kind.is_integer())
        {
            self.make_integer(col);
        }
        self.is_infeasible |=
            self.col_bounds.iter().chain(self.row_bounds.iter()).any(|bounds| bounds.is_empty());
    }

    pub fn should_continue(&self, work_limit: usize) -> bool {
        self.work < work_limit && !self.is_infeasible
    }

    /// The factor on the absolute tolerances of the rules: `FeasibilityTol` over its default. It is
    /// at most 1, so that a looser tolerance does not make the reductions less exact.
    pub fn tolerance_factor(&self) -> f64 {
        (self.tolerances.feasibility / Tolerances::DEFAULT.feasibility).min(1.0)
    }

    pub fn has_integers(&self) -> bool {
        self.has_integers
    }

    pub fn keeps_all_solutions(&self) -> bool {
        self.keeps_all_solutions
    }

    pub fn is_integer(&self, col: Col) -> bool {
        self.column_flags[col].is_integer
    }

    pub fn is_protected(&self, col: Col) -> bool {
        self.column_flags[col].is_protected
    }

    /// Whether dual reductions, which remove feasible but dominated values, are allowed for `col`.
    pub fn allows_dual_reductions(&self, col: Col) -> bool {
        !(self.is_protected(col) || (self.keeps_all_solutions && self.is_integer(col)))
    }

    /// Whether a variable may move to any value that its bounds and rows allow.
    pub fn is_unprotected_continuous(&self, col: Col) -> bool {
        !self.is_protected(col) && !self.is_integer(col)
    }

    /// The values that a variable can take when `entry` times it lies within `range`.
    pub fn compute_implied_bounds(&self, col: Col, entry: f64, range: Bounds) -> Bounds {
        let bounds = interval::divide_interval(range, entry);
        if self.is_integer(col) {
            interval::round_inwards(bounds, entry, self.tolerance_factor())
        } else {
            bounds
        }
    }

    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    pub fn cost(&self, col: Col) -> f64 {
        self.costs[col]
    }

    /// Whether the cost of `col` would absorb the smallest cost in a sum. It is never so in a
    /// linear program, whose solution is verified and corrected on the original problem.
    pub fn has_penalty_cost(&self, col: Col) -> bool {
        self.has_integers && self.costs[col].abs() > MAX_COST_RATIO * self.min_cost
    }

    /// Whether the objective and the rows stay accurate if `col` is eliminated by the equation
    /// `Σ terms = rhs`, in which it has the coefficient `pivot`.
    pub fn can_eliminate(
        &self,
        col: Col,
        pivot: f64,
        terms: impl Iterator<Item = (Col, f64)> + Clone,
        rhs: f64,
    ) -> bool {
        let stays_accurate = |(row, entry): (Row, f64)| {
            let (multiple, Bounds { lower, upper }) = (-entry / pivot, self.row_bounds[row]);
            let keeps_entry = |(other, value): (Col, f64)| {
                let term = multiple * value;
                // The first test is quick, and avoids the search for nearly every entry.
                !loses_precision(0.5, term)
                    || !self.matrix.get(row, other).is_some_and(|old| loses_precision(old, term))
            };
            !loses_precision(lower, multiple * rhs)
                && !loses_precision(upper, multiple * rhs)
                && terms.clone().all(keeps_entry)
        };
        self.matrix.col(col).all(stays_accurate) && self.can_move_cost(col, pivot, terms)
    }

    fn can_move_cost(
        &self,
        col: Col,
        pivot: f64,
        mut terms: impl Iterator<Item = (Col, f64)>,
    ) -> bool {
        let multiple = self.costs[col] / pivot;
        let loses_cost_precision = |(other, entry): (Col, f64)| {
            let cost = self.costs[other].abs();
            cost != 0.0 && (multiple * entry).abs() > MAX_COST_RATIO * cost
        };
        multiple == 0.0 || !(self.has_penalty_cost(col) || terms.any(loses_cost_precision))
    }

    /// The product of the factors by which a variable has been rescaled.
    pub fn scale(&self, col: Col) -> f64 {
        self.scales[col]
    }

    pub fn col_bounds(&self, col: Col) -> Bounds {
        self.col_bounds[col]
    }

    pub fn row_bounds(&self, row: Row) -> Bounds {
        self.row_bounds[row]
    }

    pub fn is_equation(&self, row: Row) -> bool {
        self.row_bounds[row].lower == self.row_bounds[row].upper
    }

    /// The number of rows and columns that remain.
    pub fn size(&self) -> usize {
        self.rows.count + self.cols.count
    }

    /// The numbers of rows and columns at the start.
    pub fn shape(&self) -> (usize, usize) {
        (self.row_bounds.len(), self.col_bounds.len())
    }

    /// The range that the variables' bounds allow a row, if it need not be summed again.
    pub fn cached_activity(&self, row: Row) -> Option<&IntervalSum> {
        self.activities[row].as_ref()
    }

    /// The range that the variables' bounds allow a row.
    pub fn compute_activity(&mut self, row: Row) -> IntervalSum {
        *self.activities[row].get_or_insert_with(|| {
            self.work += self.matrix.row_len(row);
            IntervalSum::from_terms(
                self.matrix
                    .row(row)
                    .map(|(col, value)| interval::scale_interval(self.col_bounds[col], value)),
            )
        })
    }

    pub fn push_undo_step(&mut self, step: impl PostsolveStep + 'static) {
        self.steps.push(Box::new(step));
    }

    pub fn make_integer(&mut self, col: Col) {
        self.column_flags[col].is_integer = true;
        self.set_col_bounds(
            col,
            interval::round_inwards(self.col_bounds[col], 1.0, self.tolerance_factor()),
        );
        self.mark_rows_changed(col);
    }

    pub fn set_entry(&mut self, row: Row, col: Col, value: f64) {
        self.matrix.set(row, col, value);
        self.activities[row] = None;
        self.rows.mark_changed(row);
        self.cols.mark_changed(col);
    }

    /// Replaces a variable by `factor` times a new one, which has the same index, plus `offset`.
    pub fn rescale_col(&mut self, col: Col, factor: f64, offset: f64) {
        self.column_mappings[col] = match self.column_mappings[col] {
            ColumnMapping::Kept(_) => ColumnMapping::Rescaled(factor, offset),
            ColumnMapping::Rescaled(outer, shift) => {
                ColumnMapping::Rescaled(outer * factor, outer * offset + shift)
            }
            _ => ColumnMapping::Transformed,
        };
        self.shift_col(col, offset);
        self.costs[col] *= factor;
        self.scales[col] *= factor.abs();
        for (row, entry) in self.matrix.col(col).collect::<Vec<_>>() {
            self.set_entry(row, col, factor * entry);
        }
        let range = interval::subtract_intervals(self.col_bounds[col], Bounds::exactly(offset));
        self.set_col_bounds(col, self.compute_implied_bounds(col, factor, range));
    }

    pub fn set_col_bounds(&mut self, col: Col, bounds: Bounds) {
        self.is_infeasible |= bounds.is_empty();
        if std::mem::replace(&mut self.col_bounds[col], bounds) != bounds {
            self.cols.mark_changed(col);
            self.mark_rows_changed(col);
        }
    }

    pub fn set_row_bounds(&mut self, row: Row, bounds: Bounds) {
        self.is_infeasible |= self.has_integers && bounds.is_empty();
        let finite_flags = |bounds: Bounds| (bounds.lower.is_finite(), bounds.upper.is_finite());
        if finite_flags(std::mem::replace(&mut self.row_bounds[row], bounds))
            != finite_flags(bounds)
        {
            self.mark_columns_changed(row);
        }
        self.rows.mark_changed(row);
    }

    pub fn remove_row(&mut self, row: Row) {
        self.mark_columns_changed(row);
        self.matrix.clear_row(row);
        self.rows.remove(row);
    }

    /// Records that `col` no longer represents its original variable.
    pub fn mark_transformed(&mut self, col: Col) {
        self.column_mappings[col] = ColumnMapping::Transformed;
    }

    /// Replaces a variable by a number.
    pub fn fix_col(&mut self, col: Col, value: f64) {
        self.shift_col(col, value);
        self.remove_defined(col, ColumnMapping::Defined(value, [].into()));
    }

    fn remove_defined(&mut self, col: Col, definition: ColumnMapping) {
        let was_kept = matches!(self.column_mappings[col], ColumnMapping::Kept(_));
        self.remove_col(col);
        if was_kept && self.has_integers {
            self.column_mappings[col] = definition;
        }
    }

    /// Drops a column whose contribution the caller accounts for.
    pub fn remove_col(&mut self, col: Col) {
        self.mark_transformed(col);
        self.mark_rows_changed(col);
        self.matrix.clear_col(col);
        self.cols.remove(col);
    }

    /// Removes a variable everywhere, given that `pivot` times it plus `Σ terms` equals `rhs`.
    pub fn eliminate_column(&mut self, col: Col, pivot: f64, terms: &[(Col, f64)], rhs: f64) {
        let entries: Vec<_> = self.matrix.col(col).collect();
        let others = terms.iter().map(|&(col, entry)| Term { col, coefficient: -entry / pivot });
        self.remove_defined(col, ColumnMapping::Defined(rhs / pivot, others.collect()));
        entries
            .into_iter()
            .for_each(|(row, entry)| self.add_to_row(row, -entry / pivot, terms, rhs));
        self.add_to_objective(-self.costs[col] / pivot, terms, rhs);
    }

    /// Adds `multiple` times the equation `Σ terms = rhs` to a row.
    fn add_to_row(&mut self, row: Row, multiple: f64, terms: &[(Col, f64)], rhs: f64) {
        terms.iter().for_each(|&(col, value)| self.matrix.add(row, col, multiple * value));
        self.row_bounds[row] =
            interval::add_intervals(self.row_bounds[row], Bounds::exactly(multiple * rhs));
        self.activities[row] = None;
        self.rows.mark_changed(row);
    }

    /// Adds `multiple` times `Σ terms − rhs`, which is zero, to the objective.
    pub fn add_to_objective(&mut self, multiple: f64, terms: &[(Col, f64)], rhs: f64) {
        for &(col, value) in terms {
            self.costs[col] = interval::add_without_roundoff(self.costs[col], multiple * value);
            self.cols.mark_changed(col);
            if multiple != 0.0 {
                self.min_cost = self.min_cost.min((multiple * value).abs());
            }
        }
        self.constant -= multiple * rhs;
    }

    /// The problem that remains, and its mapping to `original`.
    pub fn into_reduced_problem(mut self, original: &Problem) -> (Problem, Postsolve) {
        let (rows, cols, shape) = (self.rows.list_active(), self.cols.list_active(), self.shape());
        for (new_index, &col) in cols.iter().enumerate() {
            if let ColumnMapping::Kept(kept) = &mut self.column_mappings[col] {
                *kept = Col::new(new_index);
            }
        }
        let problem = self.build_problem(&cols);
        (
            problem,
            Postsolve {
                sense: original.sense,
                shape,
                rows,
                cols,
                column_mappings: self.column_mappings,
                steps: self.steps,
            },
        )
    }

    /// The problem that remains, with the removed variables fixed at zero.
    pub fn build_unrenumbered_problem(&self) -> Problem {
        self.build_problem(&Vec::from_iter(self.costs.indices()))
    }

    fn build_problem(&self, cols: &[Col]) -> Problem {
        let mut problem = Problem::default();
        (problem.objective_constant, problem.tolerances) = (self.constant, self.tolerances);
        let mut new_indices = IndexVec::from(vec![Col::default(); self.costs.len()]);
        for &col in cols {
            let bounds =
                if self.cols.contains(col) { self.col_bounds[col] } else { Bounds::exactly(0.0) };
            let kind =
                if self.is_integer(col) { VariableKind::Integer } else { VariableKind::Continuous };
            new_indices[col] =
                problem.add_variable("", Variable { bounds, cost: self.costs[col], kind });
        }
        for row in self.rows.list_active() {
            let terms = self
                .matrix
                .row(row)
                .map(|(col, coefficient)| Term { col: new_indices[col], coefficient });
            problem.add_row("", self.row_bounds[row], terms);
        }
        problem
    }

    /// Moves the contribution of `col` at the value `amount` into the constant and the rows'
    /// bounds.
    fn shift_col(&mut self, col: Col, amount: f64) {
        if amount != 0.0 {
            self.constant += self.costs[col] * amount;
            for (row, entry) in self.matrix.col(col) {
                self.row_bounds[row] =
                    interval::add_intervals(self.row_bounds[row], Bounds::exactly(-entry * amount));
            }
        }
    }

    fn mark_rows_changed(&mut self, col: Col) {
        for (row, _) in self.matrix.col(col) {
            self.activities[row] = None;
            self.rows.mark_changed(row);
        }
    }

    fn mark_columns_changed(&mut self, row: Row) {
        self.matrix.row(row).for_each(|(col, _)| self.cols.mark_changed(col));
    }
}
