//! Linear expressions, and the rows that constraints and objectives generate.
//!
//! The operands of `+` and `-` are evaluated from right to left. A variable's members become
//! columns in the order of their first use, so this reproduces glpsol's column order.

use orbitope_model::Bounds;

use super::Evaluator;
use super::scalar::{apply_arithmetic, check_finite, make_overflow_error};
use crate::error::{Result, Span};
use crate::limits::{self, MAX_TERMS};
use crate::matrix::{self, Cell, Objective};
use crate::syntax::{Arithmetic, Domain, Expr, ExprKind, ObjectId, Relation, RowForm, Type};

impl Evaluator<'_> {
    pub(super) fn generate_rows(&mut self, id: ObjectId, form: &RowForm) -> Result<()> {
        let object = &self.model.objects[id];
        let generated = self.check_row_count(&object.domain).and_then(|()| {
            self.for_each(&object.domain, |this| {
                let subscripts = this.current_tuple(&object.domain);
                let matrix_index = this.generate_row(form, object.span)?;
                let members = &mut this.store.members[id];
                members.subscripts.push(&subscripts);
                members.matrix_indices.push(matrix_index);
                limits::check_member_count(members.matrix_indices.len(), object.span)
            })
        });
        generated.map_err(|error| error.with_context(|| format!("generating {}", object.name)))
    }

    /// Rejects too many rows before any is generated, if `domain` is a Cartesian product.
    fn check_row_count(&mut self, domain: &Domain) -> Result<()> {
        let mut size = usize::from(domain.is_product());
        for entry in &domain.entries {
            if size > 0 {
                size = size.saturating_mul(self.evaluate_set(&entry.set)?.len());
            }
        }
        limits::check_member_count(size, domain.span)
    }

    fn generate_row(&mut self, form: &RowForm, span: Span) -> Result<u32> {
        self.cells.clear();
        let bounds = match form {
            RowForm::Objective(sense, body) => {
                let constant = self.evaluate_linear(body)?;
                let row = self.store.matrix.row_bounds.len();
                self.store.matrix.objective.get_or_insert(Objective {
                    row,
                    sense: *sense,
                    constant,
                });
                Bounds::FREE
            }
            RowForm::Single { left, relation, right } => {
                let left_constant = self.evaluate_linear(left)?;
                let rhs = check_finite(
                    -self.evaluate_scaled(right, |value| -value)? - left_constant,
                    span,
                )?;
                match relation {
                    Relation::AtMost => matrix::convert_bounds(f64::MIN, rhs),
                    Relation::AtLeast => matrix::convert_bounds(rhs, f64::MAX),
                    _ => Bounds::exactly(rhs),
                }
            }
            RowForm::Double { lower, middle, upper } => {
                let constant = self.evaluate_linear(middle)?;
                matrix::convert_bounds(
                    self.evaluate_number(lower)? - constant,
                    self.evaluate_number(upper)? - constant,
                )
            }
        };
        self.store.matrix.merge_duplicates(&mut self.cells);
        if self.cells.iter().any(|cell| !cell.coefficient.is_finite()) {
            return Err(make_overflow_error(span));
        }
        self.check_term_count(span)?;
        Ok(self.store.matrix.add_row(&self.cells, bounds))
    }

    /// Appends the expression's terms to `cells`, and returns its constant.
    fn evaluate_linear(&mut self, expr: &Expr) -> Result<f64> {
        if expr.ty != Type::Linear {
            return self.evaluate_number(expr);
        }
        let constant = match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Variable(reference), _) => {
                let position = self.resolve_member(*reference, expr)?;
                let matrix_index = self.store.members[reference.object].matrix_indices[position];
                self.cells.push(Cell { matrix_index, coefficient: 1.0 });
                return Ok(0.0);
            }
            (ExprKind::Negate, [operand]) => self.evaluate_scaled(operand, |value| -value)?,
            (ExprKind::Add, operands) => self.evaluate_linear_sum(operands)?,
            (ExprKind::Arithmetic(Arithmetic::Multiply), [left, right]) => {
                let (factor, operand) =
                    if left.ty == Type::Linear { (right, left) } else { (left, right) };
                let factor = self.evaluate_number(factor)?;
                self.evaluate_scaled(operand, |value| factor * value)?
            }
            (ExprKind::Arithmetic(_), [operand, divisor]) => {
                let factor = apply_arithmetic(
                    Arithmetic::Divide,
                    1.0,
                    self.evaluate_number(divisor)?,
                    expr.span,
                )?;
                self.evaluate_scaled(operand, |value| factor * value)?
            }
            (ExprKind::If, _) => {
                self.select_branch(expr)?.map_or(Ok(0.0), |branch| self.evaluate_linear(branch))?
            }
            (ExprKind::Iterated(_, domain), [body]) => {
                let mut sum = 0.0;
                self.for_each(domain, |this| {
                    sum += this.evaluate_linear(body)?;
                    this.check_term_count(expr.span)
                })?;
                sum
            }
            _ => unreachable!("the parser allows only a linear expression here"),
        };
        check_finite(constant, expr.span)
    }

    /// The constants are added from left to right, since rounding makes the order matter.
    fn evaluate_linear_sum(&mut self, operands: &[Expr]) -> Result<f64> {
        let mut constants = Vec::new();
        for operand in operands.iter().rev() {
            constants
                .extend(Some(self.evaluate_linear(operand)?).filter(|&constant| constant != 0.0));
        }
        Ok(constants.iter().rev().sum())
    }

    #[inline]
    fn evaluate_scaled(&mut self, expr: &Expr, scale: impl Fn(f64) -> f64) -> Result<f64> {
        let first = self.cells.len();
        let constant = self.evaluate_linear(expr)?;
        self.cells[first..].iter_mut().for_each(|cell| cell.coefficient = scale(cell.coefficient));
        Ok(scale(constant))
    }

    #[inline]
    fn check_term_count(&self, span: Span) -> Result<()> {
        if self.store.matrix.rows.entries().len() + self.cells.len() > MAX_TERMS {
            return Err(span.make_limit_error(format!("the model has more than {MAX_TERMS} terms")));
        }
        Ok(())
    }
}
