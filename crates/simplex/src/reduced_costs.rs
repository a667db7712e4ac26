//! The dual side of the current basis. A logical variable's reduced cost is its row's dual.
//!
//! Pivots do not update the reduced cost of a fixed structural variable. It is
//! [priced](ReducedCosts::price_variable) when it is asked for, and when the variable is freed.

use orbitope_base::SparseEntry;

use crate::blocks::run_vectorized;
use crate::factor::Factor;
use crate::point::MoveDirections;
use crate::program::Program;

/// The number of variables that the search for a dual infeasibility tests at once.
const SEARCH_CHUNK: usize = 64;

/// Reduced costs under the *working* costs, which a solve may change temporarily.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReducedCosts {
    costs: Vec<f64>,
    reduced: Vec<f64>,
    /// Whether any working cost differs from the program's.
    is_modified: bool,
    /// Whether `reduced` must be recomputed before it is read.
    is_stale: bool,
    basic_costs: Vec<SparseEntry>,
    duals: Vec<SparseEntry>,
}

impl ReducedCosts {
    /// Loads the program's costs.
    pub fn reset(&mut self, program: &Program) {
        self.costs.clone_from(&program.costs);
        (self.is_modified, self.is_stale) = (false, true);
    }

    pub fn restore_costs(&mut self, program: &Program) {
        if self.is_modified {
            self.reset(program);
        }
    }

    /// Replaces every working cost until they are [restored](Self::restore_costs).
    pub fn replace_costs(&mut self, costs: impl Iterator<Item = f64>) {
        self.costs.clear();
        self.costs.extend(costs);
        (self.is_modified, self.is_stale) = (true, true);
    }

    /// Loads `reduced_costs`, which may be nonzero for basic variables.
    pub fn load_values(&mut self, reduced_costs: Vec<f64>) {
        self.reduced = reduced_costs;
    }

    /// Adds to a nonbasic variable's working cost until it is [restored](Self::restore_costs).
    pub fn shift_cost(&mut self, var: usize, amount: f64) {
        self.costs[var] += amount;
        self.reduced[var] += amount;
        self.is_modified = true;
    }

    /// Updates the working cost after a change in the program's cost.
    pub fn set_cost(&mut self, var: usize, cost: f64, is_basic: bool) {
        let change = cost - std::mem::replace(&mut self.costs[var], cost);
        self.is_stale |= is_basic && change != 0.0;
        if !self.is_stale {
            self.reduced[var] += change;
        }
    }

    pub fn cost(&self, var: usize) -> f64 {
        self.costs[var]
    }

    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// Computes a structural variable's reduced cost from the duals.
    pub fn price_variable(&self, program: &Program, var: usize) -> f64 {
        let duals = &self.reduced[program.column_count()..];
        program.columns[var]
            .iter()
            .fold(self.costs[var], |cost, entry| cost - entry.value * duals[entry.index()])
    }

    pub fn set(&mut self, var: usize, reduced_cost: f64) {
        self.reduced[var] = reduced_cost;
    }

    pub fn values(&self) -> &[f64] {
        &self.reduced
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// Returns the first dual infeasible variable with an index of at least `start`.
    pub fn find_dual_infeasible(
        &self,
        start: usize,
        all_move_directions: &[MoveDirections],
        tolerance: f64,
    ) -> Option<usize> {
        let (reduced, all_move_directions) =
            (&self.reduced[start..], &all_move_directions[start..]);
        let is_infeasible = |(&reduced, move_directions): (&f64, &MoveDirections)| {
            move_directions
                .intersects(MoveDirections::new(reduced < -tolerance, reduced > tolerance))
        };
        let chunk = run_vectorized(
            #[inline(always)]
            || {
                let chunks =
                    reduced.chunks(SEARCH_CHUNK).zip(all_move_directions.chunks(SEARCH_CHUNK));
                for (chunk, (reduced, all_move_directions)) in chunks.enumerate() {
                    if reduced
                        .iter()
                        .zip(all_move_directions)
                        .fold(false, |any, pair| any | is_infeasible(pair))
                    {
                        return Some(chunk * SEARCH_CHUNK);
                    }
                }
                None
            },
        )?;
        Some(
            start
                + chunk
                + reduced[chunk..]
                    .iter()
                    .zip(&all_move_directions[chunk..])
                    .position(is_infeasible)?,
        )
    }

    /// Subtracts `step` times a row of the tableau.
    pub fn apply_step(&mut self, row: &[SparseEntry], step: f64) {
        if step != 0.0 {
            row.iter().for_each(|entry| self.reduced[entry.index()] -= step * entry.value);
        }
    }

    /// Updates the reduced costs for a pivot on `entering`, an entry of the tableau row of
    /// `leaving`. Returns the step.
    pub fn apply_pivot(
        &mut self,
        row: &[SparseEntry],
        entering: SparseEntry,
        leaving: usize,
    ) -> f64 {
        let step = self.reduced[entering.index()] / entering.value;
        self.apply_step(row, step);
        (self.reduced[entering.index()], self.reduced[leaving]) = (0.0, -step);
        step
    }

    /// Recomputes the reduced costs. Returns the maximum absolute reduced cost of a basic variable,
    /// which is roundoff error, relative to the duals if those are large.
    pub fn recompute_values_from_basis(
        &mut self,
        program: &Program,
        basic: &[usize],
        factor: &mut Factor,
    ) -> f64 {
        let costs = basic
            .iter()
            .enumerate()
            .map(|(position, &var)| SparseEntry::new(position, self.costs[var]));
        self.basic_costs.clear();
        self.basic_costs.extend(costs.filter(|entry| entry.value != 0.0));
        factor.solve_row(&self.basic_costs, &mut self.duals);

        self.reduced.clone_from(&self.costs);
        program.subtract_rows(&self.duals, &mut self.reduced);
        let size = self.duals.iter().fold(1.0, |size, dual| dual.value.abs().max(size));
        self.is_stale = false;
        let errors = basic.iter().map(|&var| std::mem::take(&mut self.reduced[var]).abs());
        errors.fold(0.0, f64::max) / size
    }
}

/// Returns `|reduced_cost|` if the variable can move in the improving direction, and otherwise 0.
#[inline]
pub(crate) fn compute_dual_infeasibility(
    reduced_cost: f64,
    move_directions: MoveDirections,
) -> f64 {
    reduced_cost.abs() * f64::from(move_directions.allows(-reduced_cost))
}
