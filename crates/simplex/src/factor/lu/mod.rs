//! The factored basis `B = L·U`, kept current by Forrest-Tomlin updates.
//!
//! Both factors are stored in pivot order, and the `k`th pivot is called *slot* `k`. A slot pairs
//! a row of the matrix with a *position* of the basis.
//!
//! An update deactivates the slot of the position that changes, and appends a new slot after all
//! others:
//!
//! - `L` gains the row `eₚᵀ·U⁻¹`, the combination that clears the deactivated row of `U`;
//! - `U` gains the column `L⁻¹·a` (the *spike*), with the simplex pivot on its diagonal.
//!
//! Both vectors are by-products of the solves that an iteration makes anyway. The factors thus stay
//! triangular, nothing is deleted, and there is no separate file of row transformations. A
//! deactivated slot has an inverse diagonal of zero, which cancels all contributions to it.
//!
//! Sources: Forrest and Tomlin, "Updated triangular factors of the basis to maintain sparsity in
//! the product form simplex method" (1972); Suhl and Suhl, "Computing sparse LU factorizations for
//! large-scale linear programming bases" (1990).

mod dense;
mod eliminate;
mod markowitz;
mod solve;

use orbitope_base::{DynamicCsrStorage, SparseEntry, Stop};

use crate::factor::{PivotThresholds, RankDeficiency};
use eliminate::{Elimination, Factors, Pivots, StopPoller};
use solve::Workspace;

/// The extra capacity of each transposed list, so that the first updates do not reallocate.
const EXTRA_CAPACITY: u32 = 2;
/// The maximum number of updates between factorisations, since roundoff errors accumulate.
const MAX_UPDATES: usize = 2000;
/// The work of a factorisation, divided by the work of a copy.
const COPIES_PER_BUILD: u64 = 16;

/// The off-diagonal entries of a triangular factor, stored both ways.
#[derive(Clone, Debug, Default)]
struct TriangularFactor {
    columns: DynamicCsrStorage<SparseEntry>,
    rows: DynamicCsrStorage<SparseEntry>,
}

/// Sparse triangular factors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lu {
    lower: TriangularFactor,
    upper: TriangularFactor,
    pivots: Pivots,
    slot_of_position: Vec<u32>,
    /// `L⁻¹·a` for the column `a` of the last forward solve.
    spike: Vec<SparseEntry>,
    /// `eₚᵀ·U⁻¹` for the unit vector `eₚ` of the last backward solve.
    combination: Vec<SparseEntry>,
    workspace: Workspace,
    elimination: Elimination,
    /// The work of the last factorisation.
    build_work: u64,
    /// The additional work that updates have caused in the solves since the last factorisation.
    update_work: u64,
    work: u64,
}

impl Lu {
    /// Factors the matrix of the columns `basic`, which has `size` rows.
    ///
    /// `basic` may have any length. If it is not a basis, the error describes the repair.
    pub fn build(
        &mut self,
        columns: &DynamicCsrStorage<SparseEntry>,
        basic: &[usize],
        size: usize,
        thresholds: PivotThresholds,
        stop: Option<&Stop>,
    ) -> Result<(), RankDeficiency> {
        let Self { lower, upper, pivots, elimination, .. } = self;
        pivots.reset(size);
        lower.columns.clear();
        upper.columns.clear();
        let factors = Factors {
            columns,
            basic,
            pivots,
            lower: &mut lower.columns,
            upper: &mut upper.columns,
        };
        self.build_work = elimination.eliminate_all(factors, thresholds, StopPoller::new(stop));
        self.work += self.build_work;
        pivots.check_full_rank(basic.len())?;

        for slot in 0..size {
            for entry in &mut lower.columns[slot] {
                *entry = SparseEntry::new(pivots.slot_of_row[entry.index()] as usize, entry.value);
            }
        }
        lower.rows.transpose_from(&lower.columns, size, 0);
        upper.rows.transpose_from(&upper.columns, size, EXTRA_CAPACITY);
        self.slot_of_position.resize(size, 0);
        for (slot, &position) in pivots.positions.iter().enumerate() {
            self.slot_of_position[position as usize] = slot as u32;
        }
        self.workspace.resize(size);
        self.update_work = 0;
        Ok(())
    }

    /// Replaces the column at `position`. The last forward solve must have been for the new column,
    /// with `pivot` as its result at `position`, and the last backward solve for that position.
    pub fn update(&mut self, position: usize, pivot: f64) {
        let slot = self.pivots.positions.len();
        let old_slot = std::mem::replace(&mut self.slot_of_position[position], slot as u32);
        self.pivots.inverses[old_slot as usize] = 0.0;
        self.pivots.inverses.push(pivot.recip());
        self.pivots.positions.push(position as u32);
        self.workspace.resize(slot + 1);

        self.spike.retain(|entry| self.pivots.inverses[entry.index()] != 0.0);
        self.upper.columns.push_list(self.spike.iter().copied());
        self.upper.rows.push_list([]);
        for entry in &self.spike {
            self.upper.rows.push(entry.index(), SparseEntry::new(slot, entry.value));
        }

        let negated =
            self.combination.iter().map(|entry| SparseEntry::new(entry.index(), -entry.value));
        self.lower.rows.push_list(negated.clone());
        self.lower.columns.push_list([]);
        for entry in negated {
            self.lower.columns.push(entry.index(), SparseEntry::new(slot, entry.value));
        }
        self.work += 4 * (self.spike.len() + self.combination.len()) as u64;
    }

    /// A copy for [`restore`](Self::restore), without the working space of the factorisation.
    pub fn copy(&mut self) -> Self {
        let elimination = std::mem::take(&mut self.elimination);
        let copy = self.clone();
        self.elimination = elimination;
        copy
    }

    /// Restores the state of `copy`, except for the work counter.
    pub fn restore(&mut self, copy: &Self) {
        let elimination = std::mem::take(&mut self.elimination);
        *self = Self {
            elimination,
            work: self.work + copy.build_work / COPIES_PER_BUILD,
            ..copy.clone()
        };
    }

    /// The number of updates since the factors were built.
    pub fn update_count(&self) -> usize {
        self.pivots.positions.len() - self.size()
    }

    /// Whether `update_work` exceeds the work of a refactorisation plus `other_work`. Since the
    /// cost of updates grows linearly, refactoring at that point minimises the total work.
    pub fn should_refactor(&self, other_work: u64) -> bool {
        self.update_work > self.build_work + other_work || self.update_count() >= MAX_UPDATES
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    fn size(&self) -> usize {
        self.slot_of_position.len()
    }
}
