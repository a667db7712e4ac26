//! Runs statements in order.

use super::Evaluator;
use crate::error::Result;
use crate::syntax::{
    Definition, Expr, ExprKind, ObjectId, ObjectKind, ParameterAttributes, SetAttributes, Statement,
};

impl Evaluator<'_> {
    pub fn run_statements(&mut self, statements: &[Statement]) -> Result<()> {
        for statement in statements {
            self.execute_statement(statement)?;
            // A table may change the values of cached expressions, and cached sets may be large.
            (self.number_cache, self.set_cache) = Default::default();
        }
        Ok(())
    }

    /// Checks the values of `-D`, even those that the model has not used.
    pub fn check_overrides(&mut self, overrides: &[(String, String)]) -> Result<()> {
        let model = self.model;
        overrides.iter().try_for_each(|(name, _)| self.check_data(model.names[name]))
    }

    /// Whether `expr` consists only of constants and scalar parameters whose values are known.
    pub(super) fn has_known_value(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Concatenate
            | ExprKind::Range
            | ExprKind::Negate
            | ExprKind::Add
            | ExprKind::Arithmetic(_) => {
                expr.operands.iter().all(|operand| self.has_known_value(operand))
            }
            ExprKind::Parameter(reference) if expr.operands.is_empty() => {
                let members = &self.store.members[reference.object];
                let is_literal = matches!(
                    &self.model.objects[reference.object].kind,
                    ObjectKind::Parameter(ParameterAttributes { definition: Some(definition), .. })
                        if matches!(definition.value.kind, ExprKind::Constant(_))
                );
                is_literal || members.subscripts.len() > 0 || members.default.is_some()
            }
            _ => false,
        }
    }

    fn execute_statement(&mut self, statement: &Statement) -> Result<()> {
        self.poll_stop()?;
        match statement {
            Statement::Declare(id) => self.execute_declaration(*id),
            Statement::Check { domain, condition } => self.for_each(domain, |this| {
                if this.evaluate_condition(condition)? {
                    Ok(())
                } else {
                    Err(condition.span.make_error("this check fails"))
                }
            }),
            Statement::Display { line, domain, items } => {
                self.print_text(&format!("Display statement at line {line}\n"))?;
                self.for_each(domain, |this| {
                    items.iter().try_for_each(|item| this.display_item(item))
                })
            }
            Statement::Printf { domain, format, arguments, redirect } => {
                self.execute_printf(domain, format, arguments, redirect.as_ref())
            }
            Statement::For { domain, body } => self.for_each(domain, |this| {
                body.iter().try_for_each(|inner| this.execute_statement(inner))
            }),
            Statement::TableIn(table) => self.read_table(table),
            Statement::TableOut { domain, table, fields } => {
                self.write_table(domain, table, fields)
            }
        }
    }

    /// Rows are generated immediately. Other objects are evaluated lazily.
    fn execute_declaration(&mut self, id: ObjectId) -> Result<()> {
        match &self.model.objects[id].kind {
            ObjectKind::Row(Some(form)) => self.generate_rows(id, form),
            // A range that exceeds the member limit is rejected at its declaration.
            ObjectKind::Set(SetAttributes {
                definition: Some(Definition { is_default: false, value }),
                ..
            }) if self.has_known_value(value) => self
                .evaluate_set(value)
                .map(drop)
                .or_else(|error| if error.is_guardable() { Ok(()) } else { Err(error) }),
            _ => Ok(()),
        }
    }
}
