//! Members of sets, parameters and variables, each found or computed when it is first needed.

use super::Evaluator;
use crate::atom::Atom;
use crate::error::{ModelError, Result, Span};
use crate::limits::{self, MAX_RECURSION};
use crate::matrix;
use crate::set::Set;
use crate::syntax::{
    Definition, Expr, ExprKind, Object, ObjectId, ObjectKind, Reference, Relation, ValueType,
    VariableAttributes,
};

impl Evaluator<'_> {
    pub(super) fn evaluate_parameter(&mut self, reference: Reference, expr: &Expr) -> Result<Atom> {
        let subscripts = self.evaluate_tuple(&expr.operands)?;
        self.get_parameter_value(reference, &subscripts, expr.span)
    }

    #[inline]
    pub(super) fn get_parameter_value(
        &mut self,
        reference: Reference,
        subscripts: &[Atom],
        span: Span,
    ) -> Result<Atom> {
        let id = reference.object;
        if let Some(position) = self.find_member(id, subscripts)? {
            return Ok(self.store.members[id].values[position]);
        }
        if let Some(default) = self.get_unstored_default(id) {
            self.with_member_frame(reference, subscripts, span, |this, object| {
                match &object.kind {
                    ObjectKind::Parameter(attributes) => {
                        this.check_value(object, attributes, subscripts, default, object.span)
                    }
                    _ => Ok(()),
                }
            })?;
            return Ok(default);
        }
        let position = self.create_member(reference, subscripts, span)?;
        Ok(self.store.members[id].values[position])
    }

    pub(super) fn get_named_set(&mut self, reference: Reference, expr: &Expr) -> Result<&Set> {
        let position = self.resolve_member(reference, expr)?;
        Ok(&self.store.members[reference.object].sets[position])
    }

    /// Returns the position, among its object's members, of the member that `expr` refers to.
    #[inline]
    pub(super) fn resolve_member(&mut self, reference: Reference, expr: &Expr) -> Result<usize> {
        let subscripts = self.evaluate_tuple(&expr.operands)?;
        self.find_or_create_member(reference, &subscripts, expr.span)
    }

    #[inline]
    pub(super) fn find_or_create_member(
        &mut self,
        reference: Reference,
        subscripts: &[Atom],
        span: Span,
    ) -> Result<usize> {
        match self.find_member(reference.object, subscripts)? {
            Some(position) => Ok(position),
            None => self.create_member(reference, subscripts, span),
        }
    }

    #[inline]
    fn find_member(&mut self, id: ObjectId, subscripts: &[Atom]) -> Result<Option<usize>> {
        let members = &self.store.members[id];
        if !members.unchecked_spans.is_empty() || members.has_pending_projection {
            self.check_data(id)?;
        }
        Ok(self.store.members[id].subscripts.position(subscripts))
    }

    /// Returns a parameter's constant default, which is not stored per member unless `display`
    /// lists the parameter.
    pub(super) fn get_unstored_default(&self, id: ObjectId) -> Option<Atom> {
        let Object { kind: ObjectKind::Parameter(attributes), is_displayed: false, .. } =
            &self.model.objects[id]
        else {
            return None;
        };
        match &attributes.definition {
            Some(Definition {
                is_default: true,
                value: Expr { kind: ExprKind::Constant(value), .. },
            }) => Some(*value).filter(|value| {
                value.as_number().is_some() || attributes.value_type == ValueType::Symbolic
            }),
            _ => self.store.members[id].default,
        }
    }

    fn create_member(
        &mut self,
        reference: Reference,
        subscripts: &[Atom],
        span: Span,
    ) -> Result<usize> {
        let id = reference.object;
        self.with_member_frame(reference, subscripts, span, |this, object| {
            let missing = |this: &Self| this.make_missing_value_error(object, subscripts, span);
            match &object.kind {
                ObjectKind::Parameter(attributes) => {
                    let value = match &attributes.definition {
                        Some(definition) => {
                            this.with_member_context(object, subscripts, |this| {
                                match attributes.value_type {
                                    ValueType::Symbolic => this.evaluate_atom(&definition.value),
                                    _ => this
                                        .evaluate_number(&definition.value)
                                        .map(Atom::from_number),
                                }
                            })?
                        }
                        None => this.store.members[id].default.ok_or_else(|| missing(this))?,
                    };
                    this.check_value(object, attributes, subscripts, value, object.span)?;
                    this.store.members[id].values.push(value);
                }
                ObjectKind::Set(attributes) => {
                    let definition = attributes.definition.as_ref().ok_or_else(|| missing(this))?;
                    let set = this.with_member_context(object, subscripts, |this| {
                        this.evaluate_set(&definition.value)
                    })?;
                    this.check_set(object, attributes, subscripts, &set, object.span)?;
                    this.store.members[id].sets.push(set);
                }
                ObjectKind::Variable(attributes) => {
                    let matrix_index = this.with_member_context(object, subscripts, |this| {
                        this.add_variable(attributes)
                    })?;
                    this.store.members[id].matrix_indices.push(matrix_index);
                }
                ObjectKind::Row(_) => {
                    return Err(span.make_error("this row has not been generated yet"));
                }
            }
            Ok(())
        })?;
        let member_subscripts = &mut self.store.members[id].subscripts;
        member_subscripts.push(subscripts);
        limits::check_member_count(member_subscripts.len(), span)?;
        Ok(member_subscripts.len() - 1)
    }

    fn add_variable(&mut self, attributes: &VariableAttributes) -> Result<u32> {
        let (mut lower, mut upper) = (f64::MIN, f64::MAX);
        for (relation, bound) in &attributes.bounds {
            match (relation, self.evaluate_number(bound)?) {
                (Relation::AtLeast, bound) => lower = bound,
                (Relation::AtMost, bound) => upper = bound,
                (_, value) => (lower, upper) = (value, value),
            }
        }
        Ok(self.store.matrix.add_variable(matrix::convert_bounds(lower, upper)))
    }

    /// Runs `body` in a new frame, with the indices of the object's domain bound to `subscripts`.
    pub(super) fn with_member_frame(
        &mut self,
        reference: Reference,
        subscripts: &[Atom],
        span: Span,
        body: impl FnOnce(&mut Self, &Object) -> Result<()>,
    ) -> Result<()> {
        let object = &self.model.objects[reference.object];
        self.poll_stop()?;
        // Only recursion can exhaust the stack, so shallow calls skip the stack check.
        if self.recursion_depth >= MAX_RECURSION
            || self.recursion_depth > 1 && limits::is_stack_low()
        {
            let error =
                span.make_limit_error(format!("the recursion of `{}` is too deep", object.name));
            return Err(error.with_hint("does its definition lack a base case?"));
        }
        self.with_frame(object.frame_size, |this| {
            this.indices[this.frame..][..subscripts.len()].copy_from_slice(subscripts);
            let is_in_domain = if reference.is_in_domain {
                Ok(true)
            } else {
                this.bind_tuple(&object.domain, subscripts)
            };
            match is_in_domain {
                Ok(true) => body(this, object),
                Ok(false) => Err(this.make_domain_error(object, subscripts, span)),
                Err(error) => Err(error.with_context(|| {
                    format!("checking the subscripts of {}", this.format_name(object, subscripts))
                })),
            }
        })
    }

    #[inline]
    pub(super) fn with_member_context<T>(
        &mut self,
        object: &Object,
        subscripts: &[Atom],
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        body(self).map_err(|error| {
            error.with_context(|| format!("computing {}", self.format_name(object, subscripts)))
        })
    }

    pub(super) fn format_name(&self, object: &Object, subscripts: &[Atom]) -> String {
        self.store.symbols.format_member(&object.name, subscripts)
    }

    /// Returns the first words of the model text at `span`, on one line and in backticks.
    pub(super) fn quote_source(&self, span: Span) -> String {
        const MAX_WORDS: usize = 12;
        let mut words = self.store.sources[0].text()[span.bytes()].split_whitespace();
        let start = words.by_ref().take(MAX_WORDS).collect::<Vec<_>>().join(" ");
        format!("`{start}{}`", if words.next().is_some() { " ..." } else { "" })
    }

    #[cold]
    fn make_domain_error(&self, object: &Object, subscripts: &[Atom], span: Span) -> ModelError {
        let error = span
            .make_error(format!("`{}` is out of its domain", self.format_name(object, subscripts)));
        error.with_hint(format!(
            "`{}` is declared over {}",
            object.name,
            self.quote_source(object.domain.span)
        ))
    }

    #[cold]
    fn make_missing_value_error(
        &self,
        object: &Object,
        subscripts: &[Atom],
        span: Span,
    ) -> ModelError {
        let error = span.make_error(format!(
            "there is no value for `{}`",
            self.format_name(object, subscripts)
        ));
        error.with_hint("give it in the data, or declare a `default`")
    }
}
