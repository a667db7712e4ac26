//! Substitutes the variables that one row defines: totals, objective variables, complements and copies.

use orbitope_base::Idx;
use orbitope_model::{Bounds, Col, Row, Term, Variable};

use super::{Definition, Elimination, is_non_binary};
use crate::recognise::MAX_EXACT_NUMBER;
use crate::recognise::inequality::compute_term_range;

/// `col = constant + Σ terms`.
pub(in crate::recognise) struct LinearDefinition {
    pub col: Col,
    pub constant: f64,
    pub terms: Vec<Term>,
}

impl Elimination<'_> {
    /// A row can define its only non-binary variable, a non-binary one that is in no other row, or one of two.
    pub(super) fn find_definition(&mut self, row: Row) -> Option<LinearDefinition> {
        self.spend_steps(0)?;
        let (bounds, terms) = &self.rows[row];
        let non_binary_terms = terms.iter().filter(|term| is_non_binary(&self.variables[term.col]));
        let get_row_count = |term: &&Term| self.rows_by_col[term.col].len();
        let is_doubleton = terms.len() == 2 && bounds.lower == bounds.upper;
        let pivot = match non_binary_terms.clone().count() {
            0 => terms.iter().filter(|_| is_doubleton).min_by_key(get_row_count),
            count => non_binary_terms
                .min_by_key(get_row_count)
                .filter(|it| count == 1 || get_row_count(it) == 1),
        }?;
        let (col, divisor) = (pivot.col, pivot.coefficient);
        let others = terms.iter().filter(|term| term.col != col);
        let definition = LinearDefinition {
            col,
            constant: self.find_active_bound(row, *pivot)? / divisor,
            terms: others
                .map(|term| Term { coefficient: -term.coefficient / divisor, ..*term })
                .collect(),
        };
        let get_step_count = |&row: &Row| self.rows[row].1.len() + definition.terms.len();
        self.spend_steps(self.rows_by_col[col].iter().map(get_step_count).sum())?;
        (self.is_bound_implied(row, &definition) && self.is_exact(row, &definition))
            .then_some(definition)
    }

    /// Returns the bound of `row` that is active at every optimum: that of an equation, or the
    /// only one that limits the gain from `pivot`.
    fn find_active_bound(&self, row: Row, pivot: Term) -> Option<f64> {
        let (bounds, gain) = (self.rows[row].0, self.compute_gain(pivot.col));
        let bound = match pivot.coefficient * gain {
            _ if bounds.lower == bounds.upper => bounds.lower,
            _ if gain == 0.0 || bounds.is_empty() || self.rows_by_col[pivot.col].len() > 1 => {
                return None;
            }
            direction if direction > 0.0 => bounds.upper,
            _ => bounds.lower,
        };
        bound.is_finite().then_some(bound)
    }

    /// Whether `row` is an equation, or implies the variable's bound in the direction of its gain.
    fn is_bound_implied(
        &self,
        row: Row,
        LinearDefinition { col, constant, terms }: &LinearDefinition,
    ) -> bool {
        let ranges = terms
            .iter()
            .map(|it| compute_term_range(it.coefficient, self.variables[it.col].bounds));
        let bounds = self.variables[*col].bounds;
        match self.compute_gain(*col) > 0.0 {
            _ if self.rows[row].0.lower == self.rows[row].0.upper => true,
            true => constant + ranges.map(|range| range.1).sum::<f64>() <= bounds.upper,
            false => constant + ranges.map(|range| range.0).sum::<f64>() >= bounds.lower,
        }
    }

    /// Whether the substitution keeps integrality, and adds no roundoff error to another row or a cost.
    fn is_exact(
        &self,
        row: Row,
        LinearDefinition { col, constant, terms }: &LinearDefinition,
    ) -> bool {
        let (variable, rows) = (&self.variables[*col], &self.rows_by_col[*col]);
        let is_integral_row = |&row: &Row| {
            let (bounds, terms) = &self.rows[row];
            [bounds.lower, bounds.upper].iter().all(|&it| it.is_infinite() || is_small_integer(it))
                && terms.iter().all(|term| is_small_integer(term.coefficient))
        };
        let is_integral =
            is_small_integer(*constant) && terms.iter().all(|it| is_small_integer(it.coefficient));
        let has_exact_costs = terms.iter().all(|term| {
            let (cost, change) = (self.variables[term.col].cost, variable.cost * term.coefficient);
            cost == 0.0 || change == 0.0 || (is_small_integer(cost) && is_small_integer(change))
        });
        let is_continuous_singleton = !variable.kind.is_integer() && rows.len() == 1;
        has_exact_costs
            && terms
                .iter()
                .all(|it| self.variables[it.col].kind.is_integer() && it.coefficient.is_normal())
            && constant.is_finite()
            && (is_continuous_singleton
                || (is_integral && rows.iter().chain([&row]).all(is_integral_row)))
    }

    fn compute_gain(&self, col: Col) -> f64 {
        -self.problem.sense.sign() * self.variables[col].cost
    }

    pub(super) fn substitute_variable(&mut self, defining_row: Row, definition: LinearDefinition) {
        let LinearDefinition { col, constant, terms } = &definition;
        let Variable { bounds, cost, .. } = self.remove_variable(*col);
        self.objective_constant += cost * constant;
        terms.iter().for_each(|term| self.variables[term.col].cost += cost * term.coefficient);
        for row in std::mem::take(&mut self.rows_by_col[*col]) {
            if row == defining_row {
                self.rows[row] = (shift_bounds(bounds, -constant), terms.clone());
            } else {
                self.substitute_in_row(row, &definition);
            }
        }
        self.definitions.push(Definition::Linear(definition));
    }

    fn substitute_in_row(
        &mut self,
        row: Row,
        LinearDefinition { col, constant, terms }: &LinearDefinition,
    ) {
        let (bounds, row_terms) = &mut self.rows[row];
        let factor: f64 =
            row_terms.extract_if(.., |it| it.col == *col).map(|it| it.coefficient).sum();
        *bounds = shift_bounds(*bounds, -factor * constant);
        row_terms.sort_unstable_by_key(|term| term.col.index());
        let old_length = row_terms.len();
        for &Term { col, coefficient } in terms {
            match row_terms[..old_length].binary_search_by_key(&col.index(), |it| it.col.index()) {
                Ok(index) => row_terms[index].coefficient += factor * coefficient,
                Err(_) => {
                    row_terms.push(Term { col, coefficient: factor * coefficient });
                    self.rows_by_col[col].push(row);
                }
            }
        }
        let cancelled = Vec::from_iter(row_terms.extract_if(.., |term| term.coefficient == 0.0));
        self.unlink_terms(row, &cancelled);
    }
}

fn is_small_integer(value: f64) -> bool {
    value.fract() == 0.0 && value.abs() <= MAX_EXACT_NUMBER
}

/// A bound that is not exact is widened by the roundoff error of its terms, which may have cancelled.
fn shift_bounds(bounds: Bounds, offset: f64) -> Bounds {
    let shift_bound = |bound: f64, outwards: f64| {
        let magnitude = bound.abs() + offset.abs();
        let is_exact =
            bound.fract() == 0.0 && offset.fract() == 0.0 && magnitude * f64::EPSILON < 1.0;
        let error =
            if is_exact || bound.is_infinite() { 0.0 } else { 4.0 * f64::EPSILON * magnitude };
        bound + offset + outwards * error
    };
    Bounds::new(shift_bound(bounds.lower, -1.0), shift_bound(bounds.upper, 1.0))
}
