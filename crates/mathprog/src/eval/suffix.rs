//! The suffixes of variables, constraints and objectives (appendix A of the manual).

use orbitope_base::Idx;
use orbitope_model::{BasisStatus, Bounds};

use super::Evaluator;
use crate::Solution;
use crate::error::{Result, Span};
use crate::matrix::compute_effective_bounds;
use crate::syntax::{Expr, ObjectId, ObjectKind, Reference, Suffix, ValueType};

/// The solution values of one variable or row.
struct SolutionEntry {
    value: f64,
    dual: f64,
    /// The basis status, or `None` if the solution has no basis.
    status: Option<BasisStatus>,
}

impl Evaluator<'_> {
    pub(super) fn evaluate_suffix(
        &mut self,
        reference: Reference,
        suffix: Suffix,
        expr: &Expr,
    ) -> Result<f64> {
        let position = self.resolve_member(reference, expr)?;
        self.get_suffix_value(reference.object, position, suffix, expr.span)
    }

    pub(super) fn get_suffix_value(
        &self,
        id: ObjectId,
        position: usize,
        suffix: Suffix,
        span: Span,
    ) -> Result<f64> {
        let (matrix, matrix_index) =
            (&self.store.matrix, self.store.members[id].matrix_indices[position] as usize);
        let (bounds, value_type) = match &self.model.objects[id].kind {
            ObjectKind::Variable(attributes) => {
                (matrix.variable_bounds[matrix_index], Some(attributes.value_type))
            }
            _ => (matrix.row_bounds[matrix_index], None),
        };
        let get_entry = || -> Result<SolutionEntry> {
            let solution =
                self.solution.ok_or_else(|| span.make_error("there is no solution yet"))?;
            Ok(match value_type {
                Some(value_type) => self.get_variable_entry(solution, matrix_index, value_type),
                None => self.get_row_entry(solution, matrix_index),
            })
        };
        Ok(match suffix {
            Suffix::Lower => bounds.lower.max(f64::MIN),
            Suffix::Upper => bounds.upper.min(f64::MAX),
            Suffix::Value => get_entry()?.value,
            Suffix::Dual => get_entry()?.dual,
            Suffix::Status => get_status_code(
                get_entry()?.status,
                compute_effective_bounds(bounds, value_type.unwrap_or_default()),
            ),
        })
    }

    fn get_variable_entry(
        &self,
        solution: &Solution,
        matrix_index: usize,
        value_type: ValueType,
    ) -> SolutionEntry {
        let matrix = &self.store.matrix;
        if let Some(col) = matrix.columns.get(matrix_index).copied().flatten() {
            return SolutionEntry {
                value: solution.values[col.index()],
                dual: solution.vertex.map_or(0.0, |vertex| vertex.reduced_costs[col]),
                status: solution
                    .vertex
                    .and_then(|vertex| vertex.basis.cols.get(col.index()).copied()),
            };
        }
        // A variable that is in no row takes the allowed value nearest to zero.
        let Bounds { lower, upper } =
            compute_effective_bounds(matrix.variable_bounds[matrix_index], value_type);
        let (lower, upper) = if value_type == ValueType::Numeric {
            (lower, upper)
        } else {
            (lower.ceil(), upper.floor())
        };
        SolutionEntry { value: lower.max(0.0).min(upper), dual: 0.0, status: None }
    }

    fn get_row_entry(&self, solution: &Solution, row: usize) -> SolutionEntry {
        let matrix = &self.store.matrix;
        let terms = matrix.rows[row].iter().filter_map(|cell| {
            Some(
                cell.coefficient
                    * solution.values[matrix.columns[cell.matrix_index as usize]?.index()],
            )
        });
        let (dual, status) = match (solution.vertex, matrix.get_problem_row(row)) {
            (None, _) => (0.0, None),
            (Some(vertex), Some(row)) => {
                (vertex.duals[row], vertex.basis.rows.get(row.index()).copied())
            }
            // The objective is a free row, which is basic whenever there is a basis.
            (Some(vertex), None) => (0.0, vertex.basis.cols.first().map(|_| BasisStatus::Basic)),
        };
        SolutionEntry { value: terms.sum(), dual, status }
    }
}

/// Returns the manual's numeric code for a basis status.
fn get_status_code(status: Option<BasisStatus>, bounds: Bounds) -> f64 {
    match status {
        None => 0.0,
        Some(BasisStatus::Basic) => 1.0,
        Some(_) if bounds.lower == bounds.upper => 5.0,
        Some(BasisStatus::AtLower) => 2.0,
        Some(BasisStatus::AtUpper) => 3.0,
        Some(BasisStatus::Free) => 4.0,
    }
}
