//! Numeric, symbolic and logical expressions.

use std::ops::ControlFlow::{Break, Continue};

use super::Evaluator;
use crate::atom::{Atom, parse_number};
use crate::error::{ModelError, Result, Span};
use crate::limits::MAX_TEXT_BYTES;
use crate::syntax::{Arithmetic, Domain, Expr, ExprKind, Function, Iterated, Relation};
use crate::tuples::Tuple;

impl Evaluator<'_> {
    /// Most subscripts are dummy indices or constants, so those cases are inlined.
    #[inline]
    pub(super) fn evaluate_atom(&mut self, expr: &Expr) -> Result<Atom> {
        match expr.kind {
            ExprKind::Index(slot) => Ok(self.indices[self.frame + slot]),
            ExprKind::Constant(value) => Ok(value),
            _ => self.evaluate_compound(expr),
        }
    }

    #[inline]
    pub(super) fn evaluate_number(&mut self, expr: &Expr) -> Result<f64> {
        let atom = self.evaluate_atom(expr)?;
        atom.as_number().map_or_else(|| self.parse_text_atom(atom, expr.span), Ok)
    }

    pub(super) fn evaluate_text(&mut self, expr: &Expr) -> Result<String> {
        let atom = self.evaluate_atom(expr)?;
        Ok(self.store.symbols.get_text(atom).into_owned())
    }

    #[inline]
    pub(super) fn evaluate_tuple(&mut self, components: &[Expr]) -> Result<Tuple> {
        let mut tuple = Tuple::new();
        for component in components {
            tuple.push(self.evaluate_atom(component)?);
        }
        Ok(tuple)
    }

    fn evaluate_compound(&mut self, expr: &Expr) -> Result<Atom> {
        let number = match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Parameter(reference), _) => {
                return self.evaluate_parameter(*reference, expr);
            }
            (ExprKind::If, _) => {
                return self
                    .select_branch(expr)?
                    .map_or(Ok(Atom::ZERO), |branch| self.evaluate_atom(branch));
            }
            (ExprKind::Concatenate, [left, right]) => {
                let text = self.evaluate_text(left)? + &self.evaluate_text(right)?;
                return self.intern_text(&text, expr.span);
            }
            (ExprKind::Call(Function::Substr), _) => return self.evaluate_substr(expr),
            (ExprKind::Call(Function::Time2str), _) => return self.evaluate_time2str(expr),
            (ExprKind::Call(function), _) => self.evaluate_call(*function, expr)?,
            (ExprKind::Suffix(reference, suffix), _) => {
                self.evaluate_suffix(*reference, *suffix, expr)?
            }
            (ExprKind::Negate, [operand]) => -self.evaluate_number(operand)?,
            (ExprKind::Add, terms) => terms
                .iter()
                .try_fold(0.0, |sum, term| self.evaluate_number(term).map(|term| sum + term))?,
            (ExprKind::Arithmetic(operator), [left, right]) => apply_arithmetic(
                *operator,
                self.evaluate_number(left)?,
                self.evaluate_number(right)?,
                expr.span,
            )?,
            (ExprKind::Iterated(operator, domain), [body]) => {
                let reduce = |this: &mut Self| this.evaluate_reduction(*operator, domain, body);
                self.memoize(expr, |this| &mut this.number_cache, reduce)?
            }
            _ => unreachable!("the parser allows only a scalar here"),
        };
        check_finite(number, expr.span).map(Atom::from_number)
    }

    /// Returns the branch that an `if` selects, or `None` for a missing `else`.
    pub(super) fn select_branch<'e>(&mut self, expr: &'e Expr) -> Result<Option<&'e Expr>> {
        Ok(expr.operands.get(if self.evaluate_condition(&expr.operands[0])? { 1 } else { 2 }))
    }

    fn evaluate_reduction(
        &mut self,
        operator: Iterated,
        domain: &Domain,
        body: &Expr,
    ) -> Result<f64> {
        let (mut total, combine): (_, fn(f64, f64) -> f64) = match operator {
            Iterated::Sum => (Some(0.0), |total, term| total + term),
            Iterated::Product => (Some(1.0), |total, factor| total * factor),
            Iterated::Min => (None, f64::min),
            _ => (None, f64::max),
        };
        self.for_each(domain, |this| {
            let value = this.evaluate_number(body)?;
            total = Some(total.map_or(value, |total| combine(total, value)));
            Ok(())
        })?;
        total.ok_or_else(|| domain.span.make_error("an empty set has no minimum or maximum"))
    }

    pub(super) fn evaluate_condition(&mut self, expr: &Expr) -> Result<bool> {
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Compare(relation), [left, right]) => {
                let (left, right) = (self.evaluate_atom(left)?, self.evaluate_atom(right)?);
                Ok(self.compare_atoms(left, *relation, right))
            }
            (ExprKind::In, [member, set]) => {
                let member = self.evaluate_tuple(member.components())?;
                self.test_membership(set, &member)
            }
            (ExprKind::Within, [subset, superset]) => {
                let subset = self.evaluate_set(subset)?;
                Ok(self.find_extra_member(&subset, superset)?.is_none())
            }
            (ExprKind::Not, [operand]) => Ok(!self.evaluate_condition(operand)?),
            (ExprKind::And, operands) => Ok(!self.any_condition_equals(false, operands)?),
            (ExprKind::Or, operands) => self.any_condition_equals(true, operands),
            (
                ExprKind::Iterated(operator @ (Iterated::ForAll | Iterated::Exists), domain),
                [body],
            ) => {
                let short_circuit_value = *operator == Iterated::Exists;
                let flow = self.try_for_each(domain, &mut |this| {
                    Ok(if this.evaluate_condition(body)? == short_circuit_value {
                        Break(())
                    } else {
                        Continue(())
                    })
                })?;
                Ok(flow.is_break() == short_circuit_value)
            }
            _ => Ok(self.evaluate_number(expr)? != 0.0),
        }
    }

    /// Evaluates `conditions` from the left, and returns `true` as soon as one equals `target`.
    pub(super) fn any_condition_equals(
        &mut self,
        target: bool,
        conditions: &[Expr],
    ) -> Result<bool> {
        for condition in conditions {
            if self.evaluate_condition(condition)? == target {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    pub(super) fn compare_atoms(&self, left: Atom, relation: Relation, right: Atom) -> bool {
        match relation {
            Relation::Equal => left == right,
            Relation::Unequal => left != right,
            _ => relation.is_satisfied_by(self.store.symbols.compare(left, right)),
        }
    }

    pub(super) fn intern_text(&mut self, text: &str, span: Span) -> Result<Atom> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(
                span.make_limit_error(format!("this string is longer than {MAX_TEXT_BYTES} bytes"))
            );
        }
        Ok(self.store.symbols.intern(text))
    }

    #[cold]
    fn parse_text_atom(&self, atom: Atom, span: Span) -> Result<f64> {
        let text = self.store.symbols.get_text(atom);
        parse_number(&text)
            .ok_or_else(|| span.make_error(format!("expected a number, found `{text}`")))
    }
}

#[inline]
pub fn check_finite(number: f64, span: Span) -> Result<f64> {
    if number.is_finite() { Ok(number) } else { Err(make_overflow_error(span)) }
}

#[cold]
pub fn make_overflow_error(span: Span) -> ModelError {
    span.make_error("the result is too large for a floating-point number")
}

pub fn apply_arithmetic(operator: Arithmetic, left: f64, right: f64, span: Span) -> Result<f64> {
    Ok(match operator {
        Arithmetic::Less => (left - right).max(0.0),
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide | Arithmetic::Quotient if right == 0.0 => {
            return Err(span.make_error("division by zero"));
        }
        Arithmetic::Divide => left / right,
        Arithmetic::Quotient => (left / right).trunc(),
        Arithmetic::Remainder if right == 0.0 => left,
        Arithmetic::Remainder => match left % right {
            rest if rest != 0.0 && (rest < 0.0) != (right < 0.0) => rest + right,
            rest => rest,
        },
        Arithmetic::Power if left == 0.0 && right <= 0.0 || left < 0.0 && right.fract() != 0.0 => {
            return Err(span.make_error(format!("{left} to the power {right} is undefined")));
        }
        Arithmetic::Power => left.powf(right),
    })
}
