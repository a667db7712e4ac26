//! Set expressions, and tests of membership that do not build the set.

use super::Evaluator;
use crate::atom::Atom;
use crate::error::{Result, Span};
use crate::limits::check_member_count;
use crate::set::Set;
use crate::syntax::{Expr, ExprKind, SetOperator};
use crate::tuples::{Tuple, Tuples};

impl Evaluator<'_> {
    pub(super) fn evaluate_set(&mut self, expr: &Expr) -> Result<Set> {
        match expr.kind {
            ExprKind::Set(reference) => self.get_named_set(reference, expr).cloned(),
            ExprKind::Range => {
                let range = self.evaluate_range(expr)?;
                check_member_count(range.len(), expr.span)?;
                Ok(range)
            }
            ExprKind::If => {
                let branch = self.select_branch(expr)?.expect("a conditional set has an `else`");
                self.evaluate_set(branch)
            }
            _ => self.memoize(
                expr,
                |this| &mut this.set_cache,
                |this| this.build_set(expr).map(Set::from),
            ),
        }
    }

    pub(super) fn test_membership(&mut self, set: &Expr, member: &[Atom]) -> Result<bool> {
        match (&set.kind, &set.operands[..]) {
            (ExprKind::Set(reference), _) => {
                Ok(self.get_named_set(*reference, set)?.contains(member))
            }
            (ExprKind::Range, _) => Ok(self.evaluate_range(set)?.contains(member)),
            (ExprKind::Indexing(domain), _) => self.bind_tuple(domain, member),
            (ExprKind::If, _) => {
                self.select_branch(set)?.map_or(Ok(false), |set| self.test_membership(set, member))
            }
            (ExprKind::Combine(SetOperator::Cross), [left, right]) => {
                let (head, tail) = member.split_at(left.ty.dimension());
                Ok(self.test_membership(left, head)? && self.test_membership(right, tail)?)
            }
            (ExprKind::Combine(operator), [left, right]) => {
                let in_left = self.test_membership(left, member)?;
                Ok(match operator {
                    SetOperator::Union => in_left || self.test_membership(right, member)?,
                    SetOperator::Difference => in_left && !self.test_membership(right, member)?,
                    SetOperator::SymmetricDifference => {
                        in_left != self.test_membership(right, member)?
                    }
                    _ => in_left && self.test_membership(right, member)?,
                })
            }
            _ => Ok(self.evaluate_set(set)?.contains(member)),
        }
    }

    /// Returns the first member of `subset` that is not in `superset`.
    pub(super) fn find_extra_member(
        &mut self,
        subset: &Set,
        superset: &Expr,
    ) -> Result<Option<Tuple>> {
        for member in subset.iter() {
            self.poll_stop()?;
            if !self.test_membership(superset, &member)? {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    fn evaluate_range(&mut self, expr: &Expr) -> Result<Set> {
        let (first, last) =
            (self.evaluate_number(&expr.operands[0])?, self.evaluate_number(&expr.operands[1])?);
        match expr.operands.get(2).map_or(Ok(1.0), |step| self.evaluate_number(step))? {
            0.0 => Err(expr.span.make_error("the step after `by` is zero")),
            step => Ok(Set::range(first, last, step)),
        }
    }

    fn build_set(&mut self, expr: &Expr) -> Result<Tuples> {
        let mut result = Tuples::new(expr.ty.dimension());
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Literal, members) => {
                for member in members {
                    let tuple = self.evaluate_tuple(member.components())?;
                    self.store.add_distinct(&mut result, &tuple, member.span)?;
                }
            }
            (ExprKind::Indexing(domain), _) => self.for_each(domain, |this| {
                result.push(&this.current_tuple(domain));
                check_member_count(result.len(), expr.span)
            })?,
            (ExprKind::Iterated(_, domain), [member]) => self.for_each(domain, |this| {
                result.insert(&this.evaluate_tuple(member.components())?);
                check_member_count(result.len(), expr.span)
            })?,
            (ExprKind::Combine(operator), [left, right]) => {
                let (left, right) = (self.evaluate_set(left)?, self.evaluate_set(right)?);
                self.combine_sets(*operator, &left, &right, &mut result, expr.span)?;
            }
            _ => unreachable!("the parser allows only a set here"),
        }
        Ok(result)
    }

    fn combine_sets(
        &mut self,
        operator: SetOperator,
        left: &Set,
        right: &Set,
        result: &mut Tuples,
        span: Span,
    ) -> Result<()> {
        let mut add = |set: &Set, keep: &dyn Fn(&mut Tuple) -> bool| {
            set.iter().try_for_each(|mut member| {
                if keep(&mut member) {
                    result.push(&member);
                }
                self.poll_stop()?;
                check_member_count(result.len(), span)
            })
        };
        match operator {
            SetOperator::Intersection => add(left, &|member| right.contains(member)),
            SetOperator::Difference => add(left, &|member| !right.contains(member)),
            SetOperator::Union => {
                add(left, &|_| true)?;
                add(right, &|member| !left.contains(member))
            }
            SetOperator::SymmetricDifference => {
                add(left, &|member| !right.contains(member))?;
                add(right, &|member| !left.contains(member))
            }
            SetOperator::Cross => {
                check_member_count(left.len().saturating_mul(right.len()), span)?;
                left.iter().try_for_each(|head| {
                    add(right, &|tail| {
                        *tail = head.iter().chain(tail.iter()).copied().collect();
                        true
                    })
                })
            }
        }
    }
}
