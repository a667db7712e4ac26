//! The linear program in computational form: scaled, and with a variable for each row.

use orbitope_base::{DynamicCsrStorage, Idx, SparseEntry};
use orbitope_model::{Bounds, Problem, Row, Term, Variable};

use crate::blocks::run_vectorized;
use crate::scaling::{self, MagnitudeRange, round_to_power_of_two};

/// Minimise `costs·x` subject to `[A −I]·x = 0` and `bounds`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    /// The columns of `[A −I]`.
    pub columns: DynamicCsrStorage<SparseEntry>,
    /// The rows of `A`.
    pub rows: DynamicCsrStorage<SparseEntry>,
    pub costs: Vec<f64>,
    pub bounds: Vec<Bounds>,
    /// A variable's unscaled value is its scaled value times its unit.
    pub units: Vec<f64>,
    /// The scaled objective is the original objective, minus its constant, times this factor. It is
    /// negative when the problem is to be maximised.
    pub cost_factor: f64,
    pub constant: f64,
    /// The number of entries in `A`.
    pub entry_count: usize,
    pub min_costs: MinCosts,
    pub has_edited_costs: bool,
}

/// Lower bounds on the absolute values of the nonzero costs. They are infinite if there is none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MinCosts {
    pub scaled: f64,
    pub unscaled: f64,
}

impl Program {
    pub fn new(problem: &Problem) -> Self {
        let units = scaling::compute_scaling_units(problem);
        let (variables, row_bounds) = (problem.variables(), problem.row_bounds());
        let mut program = Self { constant: problem.objective_constant, ..Self::default() };
        for (row, unit) in row_bounds.indices().zip(&units[variables.len()..]) {
            program.rows.push_list(scale_terms(problem.row_terms(row), &units, *unit));
        }
        program.derive_columns(variables.len());

        let bounds =
            variables.iter().map(|variable| variable.bounds).chain(row_bounds.iter().copied());
        program.bounds =
            bounds.zip(&units).map(|(bounds, &unit)| scale_bounds(bounds, unit)).collect();
        program.costs = variables.iter().zip(&units).map(|(v, unit)| v.cost * unit).collect();
        program.cost_factor = problem.sense.sign() * scaling::compute_cost_factor(&program.costs);
        program.costs.iter_mut().for_each(|cost| *cost *= program.cost_factor);
        program.costs.resize(units.len(), 0.0);
        program.units = units;
        program.update_min_costs();
        program
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The number of structural variables.
    pub fn column_count(&self) -> usize {
        self.columns.len() - self.rows.len()
    }

    /// The number of variables, structural and logical.
    pub fn variable_count(&self) -> usize {
        self.columns.len()
    }

    /// The variable that holds a row's activity.
    pub fn logical(&self, row: Row) -> usize {
        self.column_count() + row.index()
    }

    /// The work of one pass over the matrix and its vectors.
    pub fn pass_work(&self) -> u64 {
        (self.entry_count + 4 * self.variable_count()) as u64
    }

    /// Whether some variable has no value within its bounds.
    pub fn has_empty_bounds(&self) -> bool {
        !run_vectorized(
            #[inline(always)]
            || {
                self.bounds
                    .iter()
                    .fold(true, |all, bounds| all & (bounds.upper - bounds.lower >= 0.0))
            },
        )
    }

    /// The entries of one row of `[A −I]`.
    pub fn equation(&self, row: usize) -> impl Iterator<Item = SparseEntry> + Clone {
        self.rows[row].iter().copied().chain([SparseEntry::new(self.column_count() + row, -1.0)])
    }

    /// Recomputes `min_costs`, which edits of the costs leave out of date.
    pub fn update_min_costs(&mut self) {
        let costs = self.costs.iter().zip(&self.units).filter(|(cost, _)| **cost != 0.0);
        let (mut scaled, mut unscaled) = (f64::INFINITY, f64::INFINITY);
        for (cost, unit) in costs {
            (scaled, unscaled) = (scaled.min(cost.abs()), unscaled.min(cost.abs() / unit));
        }
        self.min_costs = MinCosts { scaled, unscaled: unscaled / self.cost_factor.abs() };
        self.has_edited_costs = false;
    }

    /// Subtracts `multipliers` times the rows of `[A −I]` from `sums`, which are by variable.
    pub fn subtract_rows(&self, multipliers: &[SparseEntry], sums: &mut [f64]) {
        let (structural, logical) = sums.split_at_mut(self.column_count());
        for row in multipliers {
            logical[row.index()] += row.value;
            for entry in &self.rows[row.index()] {
                structural[entry.index()] -= row.value * entry.value;
            }
        }
    }

    pub fn set_bounds(&mut self, var: usize, bounds: Bounds) {
        self.bounds[var] = scale_bounds(bounds, self.units[var]);
    }

    pub fn set_cost(&mut self, var: usize, cost: f64) {
        self.costs[var] = cost * self.units[var] * self.cost_factor;
        self.has_edited_costs = true;
    }

    pub fn add_row(&mut self, bounds: Bounds, terms: &[Term]) {
        let row = self.row_count();
        let unit = round_to_power_of_two(
            MagnitudeRange::from_values(scale_terms(terms, &self.units, 1.0).map(|e| e.value))
                .geometric_mean(),
        );
        self.rows.push_list(scale_terms(terms, &self.units, unit));
        for entry in &self.rows[row] {
            self.columns.push(entry.index(), SparseEntry::new(row, entry.value));
        }
        self.entry_count += self.rows[row].len();
        self.insert_variable(self.variable_count(), [SparseEntry::new(row, -1.0)], unit, bounds);
    }

    pub fn add_column(&mut self, variable: &Variable, entries: &[(Row, f64)]) {
        let var = self.column_count();
        let scaled = |&(row, value): &(Row, f64)| (row, value / self.units[self.logical(row)]);
        let entries: Vec<_> =
            entries.iter().filter(|(_, value)| *value != 0.0).map(scaled).collect();
        let unit = round_to_power_of_two(
            MagnitudeRange::from_values(entries.iter().map(|&(_, value)| value))
                .max_or_one()
                .recip(),
        );
        for &(row, value) in &entries {
            self.rows.push(row.index(), SparseEntry::new(var, value * unit));
        }
        self.entry_count += entries.len();
        let column =
            entries.iter().map(|&(row, value)| SparseEntry::new(row.index(), value * unit));
        self.insert_variable(var, column, unit, variable.bounds);
        self.set_cost(var, variable.cost);
    }

    /// Keeps the variables marked in `keep`. A row goes with its logical variable.
    pub fn retain(&mut self, keep: &[bool]) {
        let (keep_cols, keep_rows) = keep.split_at(self.column_count());
        let mut column_count = 0;
        let renumber = |&kept: &bool| {
            column_count += usize::from(kept);
            kept.then(|| column_count - 1)
        };
        let new_indices: Vec<_> = keep_cols.iter().map(renumber).collect();
        let old_rows = std::mem::take(&mut self.rows);
        for (entries, _) in old_rows.iter().zip(keep_rows).filter(|(_, kept)| **kept) {
            let moved = |entry: &SparseEntry| {
                Some(SparseEntry::new(new_indices[entry.index()]?, entry.value))
            };
            self.rows.push_list(entries.iter().filter_map(moved));
        }
        self.derive_columns(column_count);
        retain_marked(&mut self.costs, keep);
        retain_marked(&mut self.bounds, keep);
        retain_marked(&mut self.units, keep);
    }

    fn insert_variable(
        &mut self,
        var: usize,
        column: impl IntoIterator<Item = SparseEntry>,
        unit: f64,
        bounds: Bounds,
    ) {
        self.columns.insert_list(var, column);
        self.units.insert(var, unit);
        self.bounds.insert(var, scale_bounds(bounds, unit));
        self.costs.insert(var, 0.0);
    }

    fn derive_columns(&mut self, column_count: usize) {
        self.columns.transpose_from(&self.rows, column_count, 0);
        (0..self.rows.len()).for_each(|row| self.columns.push_list([SparseEntry::new(row, -1.0)]));
        self.entry_count = self.rows.iter().map(<[SparseEntry]>::len).sum();
    }
}

/// Keeps the items whose marks are set.
pub(crate) fn retain_marked<T>(items: &mut Vec<T>, keep: &[bool]) {
    let mut marks = keep.iter();
    items.retain(|_| marks.next() == Some(&true));
}

fn scale_terms(terms: &[Term], units: &[f64], row_unit: f64) -> impl Iterator<Item = SparseEntry> {
    let inverse = row_unit.recip();
    terms.iter().filter(|term| term.coefficient != 0.0).map(move |term| {
        SparseEntry::new(term.col.index(), term.coefficient * units[term.col.index()] * inverse)
    })
}

fn scale_bounds(bounds: Bounds, unit: f64) -> Bounds {
    Bounds::new(bounds.lower / unit, bounds.upper / unit)
}
