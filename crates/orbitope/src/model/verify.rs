//! Checking a solution that has no values for the auxiliary variables of general constraints.
//!
//! The graph of a maximum, a minimum or a piecewise-linear function is a union of linear pieces.
//! The constraint holds if the piece nearest to the solution does, and that piece is a few rows.

use orbitope_base::Idx;
use orbitope_check::{Report, check};
use orbitope_model::Bounds;

use super::{Comparison, Expr, General, Model, ModelError, Var, merge_terms};

impl Model {
    /// Checks `values`, one for each of [`vars`](Self::vars), against every constraint.
    /// The report's objective is the first, if there are several.
    pub fn check_solution(&self, values: &[f64]) -> Result<Report, ModelError> {
        if values.len() != self.vars().len() || !values.iter().all(|value| value.is_finite()) {
            return Ok(check(&self.problem, values));
        }
        let (mut problem, pieces) = self.reformulate_except(|name, general| {
            Some((name.to_owned(), self.select_piece(general, values)?))
        })?;
        for (name, rows) in pieces {
            for Comparison { terms, bounds } in rows {
                problem.to_mut().add_row(
                    &name,
                    bounds,
                    merge_terms(self.map_terms_to_columns(&terms)),
                );
            }
        }
        Ok(check(&problem, values))
    }

    /// Returns the rows of the piece nearest to `values`, or `None` if the reformulation of
    /// `general` has no auxiliary variables.
    fn select_piece(&self, general: &General, values: &[f64]) -> Option<Vec<Comparison>> {
        let sum = |terms: &[(Var, f64)]| -> f64 {
            self.map_terms_to_columns(terms).map(|(col, factor)| factor * values[col.index()]).sum()
        };
        let by_value = |left: &&Expr, right: &&Expr| {
            (sum(&left.terms) + left.constant).total_cmp(&(sum(&right.terms) + right.constant))
        };
        match general {
            General::Max(result, operands) => {
                Some(vec![result.equals(operands.iter().max_by(by_value)?.clone())])
            }
            General::Min(result, operands) => {
                Some(vec![result.equals(operands.iter().min_by(by_value)?.clone())])
            }
            General::Piecewise { x, y, points } => {
                let compute_violation = |rows: &[Comparison; 2]| {
                    let violations = rows.iter().map(|Comparison { terms, bounds }| {
                        (bounds.lower - sum(terms)).max(sum(terms) - bounds.upper)
                    });
                    violations.fold(0.0, f64::max)
                };
                let segments = list_segments(*x, *y, points).into_iter();
                let nearest = segments.min_by(|left, right| {
                    compute_violation(left).total_cmp(&compute_violation(right))
                });
                nearest.map(Vec::from)
            }
            General::Indicator(..) | General::And(..) | General::Or(..) | General::Sos(..) => None,
        }
    }
}

/// Returns each segment between consecutive `points` as its line and its extent along that line.
/// The first and last segments are unbounded, unless they are vertical.
fn list_segments(x: Var, y: Var, points: &[(f64, f64)]) -> Vec<[Comparison; 2]> {
    if let [(x0, y0)] = *points {
        return vec![[x.equals(x0), y.equals(y0)]];
    }
    let segments = points.windows(2).enumerate().map(|(index, pair)| {
        let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
        if x0 == x1 {
            return [x.equals(x0), Expr::from(y).within(Bounds::new(y0.min(y1), y0.max(y1)))];
        }
        let lower = if index == 0 { f64::NEG_INFINITY } else { x0 };
        let upper = if index + 2 == points.len() { f64::INFINITY } else { x1 };
        let line = y.equals((y1 - y0) / (x1 - x0) * (x - x0) + y0);
        [line, Expr::from(x).within(Bounds::new(lower, upper))]
    });
    segments.collect()
}
