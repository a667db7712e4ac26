//! Orbitopes: matrices of variables whose columns can be put in any order.
//!
//! Some optimum has its columns in decreasing lexicographic order. Rows are compared in the order
//! in which the path to a node has branched on them, so the constraint propagates early.
//!
//! Sources: Bendotti, Fouilhoux and Rottner, "Orbitopal fixing for the full (sub-)orbitope" (2021);
//! van Doornmalen and Hojny, "A unified framework for symmetry handling" (2024).

use std::sync::Arc;

use orbitope_base::Idx;
use orbitope_model::Col;
use orbitope_propagate::{Domain, Literal, View};
use orbitope_symmetry::OrbitopeMatrix;
use rustc_hash::FxHashMap;

use crate::node_solver::{Exit, NodeSolver};
use orbitope_search::PresolvedProblem;

/// The work of reading one entry of a matrix.
const ENTRY_WORK: u64 = 15;
const DEDUCTION_NAME: &str = "ordering an orbitope";

#[derive(Default)]
pub(crate) struct Orbitopes {
    matrices: Vec<OrbitopeMatrix>,
    positions: FxHashMap<Col, MatrixPosition>,
}

#[derive(Clone, Copy)]
struct MatrixPosition {
    matrix: usize,
    row: usize,
    column: usize,
}

/// How the solutions of a node are sorted, in the matrices that have been branched on.
#[derive(Clone, Default)]
pub(crate) struct OrbitopeOrdering(Arc<Vec<MatrixOrdering>>);

/// The compared rows of a matrix, most significant first, and its columns in decreasing order.
#[derive(Clone)]
struct MatrixOrdering {
    matrix: usize,
    rows: Vec<usize>,
    columns: Arc<Vec<usize>>,
}

impl Orbitopes {
    pub fn new(mut matrices: Vec<OrbitopeMatrix>, presolved: &PresolvedProblem) -> Self {
        for matrix in &mut matrices {
            matrix.retain(|row| presolved.is_integer(Col::new(row[0] as usize)));
        }
        matrices.retain(|matrix| !matrix.is_empty());
        let mut positions = FxHashMap::default();
        for (matrix, rows) in matrices.iter().enumerate() {
            for (row, items) in rows.iter().enumerate() {
                for (column, &item) in items.iter().enumerate() {
                    positions
                        .insert(Col::new(item as usize), MatrixPosition { matrix, row, column });
                }
            }
        }
        Self { matrices, positions }
    }

    pub fn count(&self) -> usize {
        self.matrices.len()
    }

    pub fn cols(&self) -> impl Iterator<Item = Col> {
        self.positions.keys().copied()
    }

    pub fn contains(&self, col: Col) -> bool {
        self.positions.contains_key(&col)
    }

    /// Returns the ordering below a branching on `col`. Columns that are equal so far can still be
    /// permuted, so the column of `col` goes first among them: its upper bound then holds for all.
    pub fn extend_ordering(
        &self,
        ordering: &OrbitopeOrdering,
        col: Col,
        domain: &Domain,
    ) -> OrbitopeOrdering {
        let Some(&MatrixPosition { matrix, row, column }) = self.positions.get(&col) else {
            return ordering.clone();
        };
        let existing_index =
            ordering.0.iter().position(|matrix_ordering| matrix_ordering.matrix == matrix);
        if existing_index.is_some_and(|index| ordering.0[index].rows.contains(&row)) {
            return ordering.clone();
        }
        let mut matrix_orderings = ordering.0.to_vec();
        if existing_index.is_none() {
            let columns = Arc::new((0..self.matrices[matrix][0].len()).collect());
            matrix_orderings.push(MatrixOrdering { matrix, rows: Vec::new(), columns });
        }
        let matrix_ordering = &mut matrix_orderings[existing_index.unwrap_or(ordering.0.len())];
        let is_equal = |other: usize| {
            let mut pairs =
                self.column(matrix_ordering, column).zip(self.column(matrix_ordering, other));
            other == column
                || pairs.all(|(a, b)| domain.is_fixed(a) && domain.bounds(a) == domain.bounds(b))
        };
        let first = matrix_ordering.columns.iter().position(|&other| is_equal(other));
        let own = matrix_ordering.columns.iter().position(|&other| other == column);
        if let Some((first, own)) = first.zip(own).filter(|(first, own)| first != own) {
            Arc::make_mut(&mut matrix_ordering.columns).swap(first, own);
        }
        matrix_ordering.rows.push(row);
        OrbitopeOrdering(Arc::new(matrix_orderings))
    }

    /// Tightens the current node to the solutions that are sorted.
    pub fn propagate(
        &self,
        ordering: &OrbitopeOrdering,
        solver: &mut NodeSolver,
    ) -> Result<(), Exit> {
        for matrix_ordering in ordering.0.iter() {
            solver.other_work +=
                ENTRY_WORK * (matrix_ordering.rows.len() * matrix_ordering.columns.len()) as u64;
            let literals = self.compute_bounds(matrix_ordering, &solver.domain);
            solver.add_deductions(literals.ok_or(Exit::Pruned(DEDUCTION_NAME))?, DEDUCTION_NAME)?;
        }
        Ok(())
    }

    fn column(&self, matrix_ordering: &MatrixOrdering, column: usize) -> impl Iterator<Item = Col> {
        let matrix = &self.matrices[matrix_ordering.matrix];
        matrix_ordering.rows.iter().map(move |&row| Col::new(matrix[row][column] as usize))
    }

    /// Each column lies between its lexicographic minimum and maximum over all sorted matrices, so
    /// it shares their common prefix, and is bounded by both in the next row. Returns `None` if
    /// there is no sorted matrix.
    fn compute_bounds(
        &self,
        matrix_ordering: &MatrixOrdering,
        domain: &Domain,
    ) -> Option<Vec<Literal>> {
        let cols =
            matrix_ordering.columns.iter().flat_map(|&column| self.column(matrix_ordering, column));
        let views: Vec<_> = cols.map(View::from_col).collect();
        let row_count = matrix_ordering.rows.len();
        let lex_max = compute_lex_max(&views, row_count, domain)?;
        // The minimum matrix is the maximum of its negation, read from right to left.
        let negated: Vec<_> = views.rchunks(row_count).flatten().map(|&view| !view).collect();
        let negated_lex_min = compute_lex_max(&negated, row_count, domain)?;

        let mut literals = Vec::new();
        let limits = lex_max.chunks(row_count).zip(negated_lex_min.rchunks(row_count));
        for (views, (max_values, negated_min_values)) in views.chunks(row_count).zip(limits) {
            for (&view, (&max_value, &negated_min_value)) in
                views.iter().zip(max_values.iter().zip(negated_min_values))
            {
                let bounds = [(view, -negated_min_value), (!view, -max_value)];
                let tighter =
                    bounds.into_iter().filter(|&(view, value)| value > domain.lower(view));
                literals.extend(tighter.map(|(view, value)| Literal { view, value }));
                if max_value != -negated_min_value {
                    break;
                }
            }
        }
        Some(literals)
    }
}

/// Returns the maximum values within the bounds for which no column exceeds its predecessor.
fn compute_lex_max(views: &[View], row_count: usize, domain: &Domain) -> Option<Vec<f64>> {
    let mut values: Vec<_> = views.iter().map(|&view| -domain.lower(!view)).collect();
    for start in (row_count..views.len()).step_by(row_count) {
        let (previous_column, column) =
            values[start - row_count..start + row_count].split_at_mut(row_count);
        let lower = |row: usize| domain.lower(views[start + row]);
        // The column equals `previous_column` on the longest prefix that its bounds allow.
        let prefix_length = (0..row_count)
            .take_while(|&row| (lower(row)..=column[row]).contains(&previous_column[row]));
        let mut prefix_length = prefix_length.count();
        if prefix_length < row_count && lower(prefix_length) > previous_column[prefix_length] {
            // The column would exceed `previous_column`, so it must be smaller in an earlier row.
            prefix_length = (0..prefix_length).rfind(|&row| lower(row) < previous_column[row])?;
            column[prefix_length] = previous_column[prefix_length] - 1.0;
        }
        column[..prefix_length].copy_from_slice(&previous_column[..prefix_length]);
    }
    Some(values)
}
