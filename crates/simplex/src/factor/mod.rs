//! Solves with the basis, through [its inverse](inverse) if it is small and otherwise
//! through [sparse factors](lu).

mod inverse;
mod lu;
#[cfg(test)]
mod tests;

use orbitope_base::{DynamicCsrStorage, SparseEntry, Stop};

use inverse::Inverse;
use lu::Lu;

/// The maximum number of right-hand sides in one solve.
pub(crate) const MAX_LANES: usize = 3;
/// A basis is inverted explicitly if its rows and the stored values of its inverse are within these
/// limits.
const MAX_INVERSE_ROWS: usize = 400;
const MAX_INVERSE_VALUES: usize = 40_000;
/// The number of updates after which an inverse is rebuilt, since roundoff errors accumulate.
const MAX_INVERSE_UPDATES: usize = 400;
/// The number of updates that is assumed to cost less than any factorisation.
const CHEAP_UPDATE_COUNT: usize = 8;

/// Which pivots are acceptable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PivotThresholds {
    /// The minimum ratio of a pivot to the largest entry of its column.
    pub relative: f64,
    /// A column with no entry above this value is linearly dependent.
    pub absolute: f64,
    /// Whether an explicit inverse is allowed. On an ill-conditioned basis it is less accurate than
    /// factors.
    pub allows_inverse: bool,
}

/// The rank deficiency of a set of columns.
#[derive(Debug)]
pub(crate) struct RankDeficiency {
    /// The positions of the columns to drop, in increasing order.
    pub dependent_positions: Vec<usize>,
    /// The rows whose unit columns complete the rest to a basis.
    pub uncovered_rows: Vec<usize>,
}

/// Solves systems with the basis and its transpose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Factor {
    lu: Lu,
    inverse: Inverse,
    is_inverted: bool,
}

impl Factor {
    /// Factors the matrix of the columns `basic`, which has `size` rows.
    ///
    /// `basic` may have any length. If it is not a basis, the error describes the repair.
    /// If `stop` ends a long elimination, the error asks for the unit basis.
    pub fn build(
        &mut self,
        columns: &DynamicCsrStorage<SparseEntry>,
        basic: &[usize],
        size: usize,
        thresholds: PivotThresholds,
        stop: Option<&Stop>,
    ) -> Result<(), RankDeficiency> {
        let stored_count = || basic.iter().filter(|&&var| columns[var].len() > 1).count();
        self.is_inverted = thresholds.allows_inverse
            && basic.len() == size
            && size <= MAX_INVERSE_ROWS
            && size * stored_count() <= MAX_INVERSE_VALUES;
        if self.is_inverted {
            self.inverse.build(columns, basic, thresholds.absolute)
        } else {
            self.lu.build(columns, basic, size, thresholds, stop)
        }
    }

    /// Begins a solve of `B·x = b` for `LANES` right-hand sides.
    pub fn begin_forward_solve<const LANES: usize>(&mut self) -> ForwardSolve<'_, LANES> {
        const { assert!(LANES <= MAX_LANES) };
        if self.is_inverted {
            self.inverse.clear_lanes(LANES);
        }
        ForwardSolve(self)
    }

    /// Solves `B·x = column`. The result is indexed by position.
    pub fn solve_column(&mut self, column: &[SparseEntry], result: &mut Vec<SparseEntry>) {
        result.clear();
        let mut forward = self.begin_forward_solve();
        forward.add(0, column, 1.0);
        forward.solve(|position, [value]| result.push(SparseEntry::new(position, value)));
    }

    /// Solves `yᵀ·B = rhsᵀ`, where `rhs` is indexed by position and the result by row.
    pub fn solve_row(&mut self, rhs: &[SparseEntry], result: &mut Vec<SparseEntry>) {
        if self.is_inverted {
            self.inverse.solve_row(rhs, result)
        } else {
            self.lu.solve_row(rhs, result)
        }
    }

    /// Puts `column` at `position`. The last forward solve must have been for that column, with
    /// `pivot` as its result at `position`, and the last backward solve for that position.
    pub fn update(&mut self, position: usize, column: &[SparseEntry], pivot: f64) {
        if self.is_inverted {
            self.inverse.update(position, column)
        } else {
            self.lu.update(position, pivot)
        }
    }

    /// A copy for [`restore`](Self::restore), without what is not in use.
    pub fn copy(&mut self) -> Self {
        if self.is_inverted {
            Self { inverse: self.inverse.clone(), is_inverted: true, ..Self::default() }
        } else {
            Self { lu: self.lu.copy(), ..Self::default() }
        }
    }

    /// Restores the state of `copy`, except for the work counter.
    pub fn restore(&mut self, copy: &Self) {
        self.is_inverted = copy.is_inverted;
        if copy.is_inverted {
            self.inverse.restore(&copy.inverse)
        } else {
            self.lu.restore(&copy.lu)
        }
    }

    /// The number of updates that cost less than a build.
    pub fn cheap_update_count(&self) -> usize {
        CHEAP_UPDATE_COUNT.max(if self.is_inverted { self.inverse.stored_count() / 2 } else { 0 })
    }

    /// The number of updates since the last build.
    pub fn update_count(&self) -> usize {
        if self.is_inverted { self.inverse.update_count() } else { self.lu.update_count() }
    }

    pub fn is_inverted(&self) -> bool {
        self.is_inverted
    }

    /// Whether refactoring is due. `other_work` is the additional work that it causes.
    pub fn should_refactor(&self, other_work: u64) -> bool {
        if self.is_inverted {
            self.inverse.update_count() >= MAX_INVERSE_UPDATES
                || self.inverse.stored_value_count() > 2 * MAX_INVERSE_VALUES
        } else {
            self.lu.should_refactor(other_work)
        }
    }

    /// The work done so far.
    pub fn work(&self) -> u64 {
        self.lu.work() + self.inverse.work()
    }
}

/// The right-hand sides of `B·x = b`, while they are being accumulated.
#[must_use]
pub(crate) struct ForwardSolve<'a, const LANES: usize>(&'a mut Factor);

impl<const LANES: usize> ForwardSolve<'_, LANES> {
    /// Adds `multiple` times `entries`, which are indexed by row, to one right-hand side.
    #[inline]
    pub fn add(&mut self, lane: usize, entries: &[SparseEntry], multiple: f64) {
        if self.0.is_inverted {
            self.0.inverse.add(lane, entries, multiple);
        } else {
            self.0.lu.add::<LANES>(lane, entries, multiple);
        }
    }

    /// Solves, and calls `emit` for each position where some lane is nonzero.
    /// Lane 0 is the column that a following update brings into the basis.
    #[inline]
    pub fn solve(self, emit: impl FnMut(usize, [f64; LANES])) {
        if self.0.is_inverted { self.0.inverse.solve(emit) } else { self.0.lu.solve(emit) }
    }
}
