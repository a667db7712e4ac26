//! Undoes the reductions in reverse order.
//!
//! Each step turns an optimal vertex of the program after its reduction into one of the program
//! before it. Steps rely on, and keep, one convention: a nonbasic variable or row with equal bounds
//! has the status that matches the sign of its dual.

use crate::interval::{add_without_roundoff, get_active_status};
use orbitope_base::{Idx, IndexVec, TrackedSum};
use orbitope_model::{BasicSolution, Basis, BasisStatus, Col, Problem, Row, Sense, Term};

/// Rewriting a sum processes at most this number of terms for each of its original terms.
const MAX_REWRITING_GROWTH: usize = 5;

/// The data that undoes one reduction.
pub(crate) trait PostsolveStep: Send + Sync {
    /// Rows that are not restored yet are basic, and have a dual of zero.
    fn undo(&self, vertex: &mut BasicSolution) {
        self.undo_values(&mut vertex.values);
    }

    /// Restores only the values, of any feasible point.
    fn undo_values(&self, _values: &mut IndexVec<Col, f64>) {}
}

/// The relation of an original variable to the reduced problem.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ColumnMapping {
    /// It is this variable of the reduced problem, or of the original until that is numbered.
    Kept(Col),
    /// It equals a constant plus a sum of other original variables, which may be empty.
    Defined(f64, Box<[Term]>),
    /// It equals a factor times the variable that replaced it, plus an offset.
    Rescaled(f64, f64),
    /// It was merged or absorbed into a row.
    Transformed,
}

/// Maps solutions of a reduced problem to the original problem.
pub struct Postsolve {
    pub(crate) sense: Sense,
    /// The original numbers of rows and columns.
    pub(crate) shape: (usize, usize),
    /// The original index of each row and column of the reduced problem.
    pub(crate) rows: Vec<Row>,
    pub(crate) cols: Vec<Col>,
    pub(crate) column_mappings: IndexVec<Col, ColumnMapping>,
    pub(crate) steps: Vec<Box<dyn PostsolveStep>>,
}

impl Postsolve {
    /// Turns a solution of the reduced problem into one of the original that is at least as good.
    pub fn restore_values(&self, values: &[f64]) -> IndexVec<Col, f64> {
        let mut full = scatter_values(values, &self.cols, self.shape.1);
        self.steps.iter().rev().for_each(|step| step.undo_values(&mut full));
        full
    }

    /// The original variable that each of the reduced problem comes from, in increasing order.
    /// Unless it was protected, it may have been rescaled or merged with another.
    pub fn original_columns(&self) -> &[Col] {
        &self.cols
    }

    /// The original variable that equals a positive factor times `col` plus an offset, if one does.
    pub fn get_affine_mapping(&self, col: Col) -> Option<(Col, f64, f64)> {
        let origin = self.cols[col.index()];
        match self.column_mappings[origin] {
            ColumnMapping::Kept(_) => Some((origin, 1.0, 0.0)),
            ColumnMapping::Rescaled(factor, offset) => Some((origin, factor, offset)),
            ColumnMapping::Defined(..) | ColumnMapping::Transformed => None,
        }
    }

    /// The original row that each of the reduced problem comes from.
    pub fn original_rows(&self) -> &[Row] {
        &self.rows
    }

    /// A sum of original variables as a sum of reduced ones plus a constant, if a few substitutions
    /// suffice.
    pub fn map_terms_to_reduced(&self, terms: &[Term]) -> Option<(Vec<Term>, TrackedSum)> {
        let (mut pending, mut kept, mut constant) =
            (terms.to_vec(), Vec::new(), TrackedSum::default());
        for _ in 0..MAX_REWRITING_GROWTH * terms.len() {
            let Some(term) = pending.pop() else { break };
            match &self.column_mappings[term.col] {
                ColumnMapping::Kept(col) => kept.push(Term { col: *col, ..term }),
                ColumnMapping::Defined(offset, others) => {
                    constant.add(term.coefficient * offset);
                    pending.extend(others.iter().map(|other| Term {
                        coefficient: term.coefficient * other.coefficient,
                        ..*other
                    }));
                }
                ColumnMapping::Rescaled(..) | ColumnMapping::Transformed => return None,
            }
        }
        kept.sort_by_key(|term| term.col);
        let merged = kept.chunk_by(|a, b| a.col == b.col).map(|same_column| Term {
            coefficient: same_column
                .iter()
                .map(|term| term.coefficient)
                .fold(0.0, add_without_roundoff),
            ..same_column[0]
        });
        pending
            .is_empty()
            .then(|| (merged.filter(|term| term.coefficient != 0.0).collect(), constant))
    }

    /// Turns an optimal `vertex` of the `reduced` problem into one of the original.
    /// From any other vertex it makes a basis that is suitable as a warm start.
    pub fn restore(&self, reduced: &Problem, vertex: &BasicSolution) -> BasicSolution {
        let (row_count, column_count) = self.shape;
        let mut full = BasicSolution {
            values: scatter_values(&vertex.values, &self.cols, column_count),
            duals: scatter_values(&vertex.duals, &self.rows, row_count),
            reduced_costs: scatter_values(&vertex.reduced_costs, &self.cols, column_count),
            basis: Basis {
                cols: scatter_values(&vertex.basis.cols, &self.cols, column_count),
                rows: scatter_values(&vertex.basis.rows, &self.rows, row_count),
            },
        };
        for (variable, &col) in reduced.variables().iter().zip(&self.cols) {
            if variable.bounds.lower == variable.bounds.upper
                && full.basis.cols[col] != BasisStatus::Basic
            {
                full.basis.cols[col] = get_active_status(full.reduced_costs[col]);
            }
        }
        for (bounds, &row) in reduced.row_bounds().iter().zip(&self.rows) {
            if bounds.lower == bounds.upper && full.basis.rows[row] != BasisStatus::Basic {
                full.basis.rows[row] = get_active_status(full.duals[row]);
            }
        }
        self.steps.iter().rev().for_each(|step| step.undo(&mut full));
        for dual in full.duals.iter_mut().chain(full.reduced_costs.iter_mut()) {
            // Adding zero turns −0 into 0.
            *dual = *dual * self.sense.sign() + 0.0;
        }
        full
    }
}

fn scatter_values<I: Idx, T: Copy + Default>(
    items: &[T],
    indices: &[I],
    len: usize,
) -> IndexVec<I, T> {
    let mut all = IndexVec::from(vec![T::default(); len]);
    items.iter().zip(indices).for_each(|(&item, &index)| all[index] = item);
    all
}

/// The sum of each entry times the number that `values` holds at its index.
pub(crate) fn dot<I: Idx>(entries: &[(I, f64)], values: &IndexVec<I, f64>) -> f64 {
    entries.iter().map(|&(index, entry)| entry * values[index]).sum()
}
