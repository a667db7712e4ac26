//! The standard form of the barrier method: minimise `c·x` with `A·x = b`, and some bounds on `x`.

use orbitope_base::{CsrStorage, Idx, SparseEntry};
use orbitope_model::{Bounds, Problem};
use orbitope_simplex::{compute_cost_factor, compute_scaling_units};

/// One finite bound, written as `sign·(x[var] − bound) = slack ≥ 0`.
#[derive(Clone, Copy)]
pub(super) struct FiniteBound {
    pub var: usize,
    pub sign: f64,
    pub bound: f64,
}

/// A scaled problem in which each inequality has become an equation with a new variable.
/// Fixed variables have empty columns, since they have no interior to move in.
pub(super) struct StandardForm {
    pub rows: CsrStorage<SparseEntry>,
    /// Each column is in order of row.
    pub columns: CsrStorage<SparseEntry>,
    pub rhs: Vec<f64>,
    pub costs: Vec<f64>,
    pub finite_bounds: Vec<FiniteBound>,
    /// The point within the bounds that is nearest to zero.
    pub origin: Vec<f64>,
    units: Vec<f64>,
    cost_factor: f64,
}

impl StandardForm {
    pub fn new(problem: &Problem) -> Self {
        let units = compute_scaling_units(problem);
        let (col_units, row_units) = units.split_at(problem.variables().len());
        let scaled =
            |bounds: Bounds, unit: f64| Bounds::new(bounds.lower / unit, bounds.upper / unit);
        let variables = problem.variables().iter().zip(col_units);
        let (mut bounds, mut costs): (Vec<_>, Vec<_>) = variables
            .map(|(variable, &unit)| (scaled(variable.bounds, unit), variable.cost * unit))
            .unzip();
        let cost_factor = problem.sense.sign() * compute_cost_factor(&costs);

        let is_fixed = |bounds: Bounds| bounds.lower == bounds.upper;
        let (mut rows, mut rhs) = (CsrStorage::default(), Vec::new());
        for ((row, &row_bounds), &unit) in problem.row_bounds().enumerated().zip(row_units) {
            let slack = (!is_fixed(row_bounds)).then(|| SparseEntry::new(bounds.len(), -1.0));
            bounds.extend(slack.map(|_| scaled(row_bounds, unit)));
            let entries = problem.row_terms(row).iter().map(|term| {
                SparseEntry::new(
                    term.col.index(),
                    term.coefficient * col_units[term.col.index()] / unit,
                )
            });
            let fixed = entries.clone().filter(|entry| is_fixed(bounds[entry.index()]));
            let constant: f64 = fixed.map(|entry| entry.value * bounds[entry.index()].lower).sum();
            rhs.push(if slack.is_some() { 0.0 } else { row_bounds.lower / unit } - constant);
            rows.push(entries.filter(|entry| !is_fixed(bounds[entry.index()])).chain(slack));
        }
        costs.resize(bounds.len(), 0.0);
        let mut finite_bounds = Vec::new();
        for (var, (cost, &bounds)) in costs.iter_mut().zip(&bounds).enumerate() {
            *cost *= if is_fixed(bounds) { 0.0 } else { cost_factor };
            let both = [(1.0, bounds.lower), (-1.0, bounds.upper)]
                .map(|(sign, bound)| FiniteBound { var, sign, bound });
            finite_bounds.extend(
                both.into_iter()
                    .filter(|finite_bound| finite_bound.bound.is_finite() && !is_fixed(bounds)),
            );
        }
        let transposed = rows.iter().enumerate().flat_map(|(row, entries)| {
            entries
                .iter()
                .map(move |entry: &SparseEntry| (entry.index(), SparseEntry::new(row, entry.value)))
        });
        let columns = CsrStorage::from_pairs(bounds.len(), transposed);
        let origin = bounds.iter().map(|bounds| 0f64.max(bounds.lower).min(bounds.upper)).collect();
        Self { rows, columns, rhs, costs, finite_bounds, origin, units, cost_factor }
    }

    /// Adds `multiple·A·x` to `result`.
    pub fn add_product(&self, multiple: f64, x: &[f64], result: &mut [f64]) {
        for (entries, sum) in self.rows.iter().zip(result) {
            *sum +=
                multiple * entries.iter().map(|entry| entry.value * x[entry.index()]).sum::<f64>();
        }
    }

    /// Adds `multiple·Aᵀ·y` to `result`.
    pub fn add_transposed_product(&self, multiple: f64, y: &[f64], result: &mut [f64]) {
        for (entries, y) in self.rows.iter().zip(y) {
            entries.iter().for_each(|entry| result[entry.index()] += multiple * y * entry.value);
        }
    }

    /// Returns the unscaled values and duals at a point of this form.
    pub fn unscale_point(&self, x: &[f64], y: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (col_units, row_units) = self.units.split_at(self.units.len() - y.len());
        let values = x.iter().zip(col_units).map(|(x, unit)| x * unit);
        let duals = y.iter().zip(row_units).map(|(y, unit)| y / (unit * self.cost_factor));
        (values.collect(), duals.collect())
    }
}
