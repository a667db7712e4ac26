//! Checks values against the conditions of their declarations, such as `>= 0` and `within`.

use super::Evaluator;
use crate::atom::Atom;
use crate::error::{ModelError, Result, Span};
use crate::set::Set;
use crate::syntax::{
    Object, ObjectId, ObjectKind, ParameterAttributes, Reference, SetAttributes, ValueType,
};

impl Evaluator<'_> {
    /// Checks the members that data supplied against the object's declaration.
    pub(super) fn check_data(&mut self, id: ObjectId) -> Result<()> {
        if self.store.members[id].has_pending_projection {
            self.apply_projection(id)?;
        }
        // Taking the list prevents infinite recursion if the declaration's conditions refer to the
        // object itself.
        let spans = std::mem::take(&mut self.store.members[id].unchecked_spans);
        let first = self.store.members[id].subscripts.len() - spans.len();
        let checked = spans.iter().zip(first..).try_for_each(|(&span, position)| {
            let subscripts = self.store.members[id].subscripts.get_owned(position);
            let reference = Reference { object: id, is_in_domain: false };
            self.with_member_frame(reference, &subscripts, span, |this, object| {
                match &object.kind {
                    ObjectKind::Parameter(attributes) => {
                        let value = this.store.members[id].values[position];
                        this.check_value(object, attributes, &subscripts, value, span)
                    }
                    ObjectKind::Set(attributes) => {
                        let set = this.store.members[id].sets[position].clone();
                        this.check_set(object, attributes, &subscripts, &set, span)
                    }
                    ObjectKind::Variable(_) | ObjectKind::Row(_) => Ok(()),
                }
            })
        });
        // Invalid data are an error whichever condition triggered the check.
        checked.map_err(ModelError::into_fatal)
    }

    pub(super) fn check_value(
        &mut self,
        object: &Object,
        attributes: &ParameterAttributes,
        subscripts: &[Atom],
        value: Atom,
        span: Span,
    ) -> Result<()> {
        let Some(condition) = self.with_member_context(object, subscripts, |this| {
            this.find_violated_condition(attributes, value)
        })?
        else {
            return Ok(());
        };
        let (name, value) =
            (self.format_name(object, subscripts), self.store.symbols.format_atom(value));
        Err(span.make_error(format!("`{name}` is {value}, but must be {condition}")))
    }

    fn find_violated_condition(
        &mut self,
        attributes: &ParameterAttributes,
        value: Atom,
    ) -> Result<Option<String>> {
        match (attributes.value_type, value.as_number()) {
            (ValueType::Integer, Some(number)) if number.fract() != 0.0 => {
                return Ok(Some("an integer".into()));
            }
            (ValueType::Binary, Some(number)) if number != 0.0 && number != 1.0 => {
                return Ok(Some("0 or 1".into()));
            }
            _ => {}
        }
        for (relation, bound) in &attributes.comparisons {
            let bound = self.evaluate_atom(bound)?;
            if !self.compare_atoms(value, *relation, bound) {
                return Ok(Some(format!(
                    "{} {}",
                    relation.symbol(),
                    self.store.symbols.format_atom(bound)
                )));
            }
        }
        for superset in &attributes.supersets {
            if !self.test_membership(superset, &[value])? {
                return Ok(Some(format!("in {}", self.quote_source(superset.span))));
            }
        }
        Ok(None)
    }

    pub(super) fn check_set(
        &mut self,
        object: &Object,
        attributes: &SetAttributes,
        subscripts: &[Atom],
        set: &Set,
        span: Span,
    ) -> Result<()> {
        for superset in &attributes.supersets {
            if let Some(extra_member) = self.with_member_context(object, subscripts, |this| {
                this.find_extra_member(set, superset)
            })? {
                let (name, extra_member) = (
                    self.format_name(object, subscripts),
                    self.store.symbols.format_tuple(&extra_member),
                );
                let superset = self.quote_source(superset.span);
                return Err(span.make_error(format!(
                    "`{name}` contains {extra_member}, which is not in {superset}"
                )));
            }
        }
        Ok(())
    }
}
