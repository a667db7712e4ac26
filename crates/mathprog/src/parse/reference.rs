//! References to dummy indices and to members of declared objects.

use super::Parser;
use super::typing::build_node;
use crate::error::{Result, Span, format_count};
use crate::syntax::{
    Domain, Entry, Expr, ExprKind, ObjectId, ObjectKind, Reference, Suffix, Type, ValueType,
};

impl Parser<'_, '_> {
    pub(super) fn parse_reference(&mut self) -> Result<Expr> {
        let name = self.tokens.advance()?;
        if let Some(slot) = self.find_slot(name.text) {
            return build_node(ExprKind::Index(slot), Vec::new(), Type::Symbol, name.span);
        }
        let object = self.model.find_object(name.text, name.span)?;
        let mut subscripts = Vec::new();
        if self.tokens.accept("[")? {
            subscripts = self.parse_list(Self::parse_scalar)?;
            self.tokens.expect("]")?;
        }
        let suffix = if self.tokens.accept(".")? { Some(self.parse_suffix()?) } else { None };
        let span = name.span.extend_to(self.tokens.previous);
        let domain = &self.model.objects[object].domain;
        if subscripts.len() != domain.dimension() {
            let (expected_count, actual_count) =
                (format_count(domain.dimension(), "subscript"), subscripts.len());
            return Err(span.make_error(format!(
                "`{}` takes {expected_count}, not {actual_count}",
                name.text
            )));
        }
        let reference =
            Reference { object, is_in_domain: self.is_statically_in_domain(domain, &subscripts) };
        let (kind, ty) = match (&mut self.model.objects[object].kind, suffix) {
            (ObjectKind::Set(attributes), None) => {
                // A set that refers to itself before its dimension is known has dimension 1.
                attributes.dimension = attributes.dimension.max(1);
                (ExprKind::Set(reference), Type::Set(attributes.dimension))
            }
            (ObjectKind::Parameter(attributes), None) => {
                let ty = if attributes.value_type == ValueType::Symbolic {
                    Type::Symbol
                } else {
                    Type::Number
                };
                (ExprKind::Parameter(reference), ty)
            }
            (ObjectKind::Set(_) | ObjectKind::Parameter(_), Some(_)) => {
                return Err(
                    span.make_error("only variables, constraints and objectives have suffixes")
                );
            }
            (ObjectKind::Variable(_), None) if !self.is_after_solve => {
                (ExprKind::Variable(reference), Type::Linear)
            }
            (ObjectKind::Variable(_) | ObjectKind::Row(_), _) => {
                let suffix = suffix.unwrap_or(Suffix::Value);
                self.check_suffix(object, suffix, span)?;
                (ExprKind::Suffix(reference, suffix), Type::Number)
            }
        };
        build_node(kind, subscripts, ty, span)
    }

    fn parse_suffix(&mut self) -> Result<Suffix> {
        let suffix = Suffix::ALL.into_iter().find(|suffix| self.tokens.is_at(suffix.name()));
        let expected = "a suffix: `lb`, `ub`, `status`, `val` or `dual`";
        let suffix = suffix.ok_or_else(|| self.tokens.make_expected_error(expected))?;
        self.tokens.advance()?;
        Ok(suffix)
    }

    /// Rejects a suffix that needs a solution before `solve`, and records whether the epilogue
    /// reads rows.
    pub(super) fn check_suffix(&mut self, id: ObjectId, suffix: Suffix, span: Span) -> Result<()> {
        if matches!(suffix, Suffix::Lower | Suffix::Upper) {
            return Ok(());
        }
        let object = &self.model.objects[id];
        if !self.is_after_solve {
            let (name, suffix) = (&object.name, suffix.name());
            return Err(span.make_error(format!("`{name}.{suffix}` is not known before `solve`")));
        }
        self.model.reads_rows |= matches!(object.kind, ObjectKind::Row(_));
        Ok(())
    }

    /// Whether `subscripts` are dummy indices that range over exactly the sets of `domain`.
    fn is_statically_in_domain(&self, domain: &Domain, subscripts: &[Expr]) -> bool {
        let covers = |entry: &Entry| {
            let entry_subscripts = &subscripts[entry.slots.clone()];
            let (Some(set), ExprKind::Index(first)) =
                (get_named_set(entry), &entry_subscripts[0].kind)
            else {
                return false;
            };
            entry_subscripts.iter().enumerate().all(|(component, subscript)| {
                matches!(subscript.kind, ExprKind::Index(slot)
                    if slot == first + component && self.scope[slot].origin == Some((set, component)))
            })
        };
        domain.conditions.is_empty() && domain.entries.iter().all(covers)
    }
}

/// Returns the set of `entry`, if the entry ranges over all of an unsubscripted set.
pub fn get_named_set(entry: &Entry) -> Option<ObjectId> {
    match entry.set.kind {
        ExprKind::Set(set) if entry.set.operands.is_empty() && entry.fixed.is_empty() => {
            Some(set.object)
        }
        _ => None,
    }
}
