//! Declarations of sets, parameters, variables, constraints and objectives.

use orbitope_model::Sense;

use super::Parser;
use super::operator::Precedence;
use crate::error::{Result, Span};
use crate::lexer::TokenKind;
use crate::limits::{self, MAX_DIMENSION};
use crate::syntax::{
    Definition, Expr, Object, ObjectId, ObjectKind, ParameterAttributes, Projection, Relation,
    RowForm, SetAttributes, Statement, ValueType, VariableAttributes,
};

impl Parser<'_, '_> {
    /// Parses a name, an alias and a domain. Declares the object before `parse_attributes` runs,
    /// since the attributes may refer to it.
    fn parse_declaration(
        &mut self,
        kind: ObjectKind,
        parse_attributes: impl FnOnce(&mut Self, ObjectId) -> Result<ObjectKind>,
    ) -> Result<Statement> {
        let token = self.tokens.expect_name()?;
        let (name, span) = (token.text.to_owned(), token.span);
        if self.is_declared(&name) || name == "Infinity" {
            return Err(span.make_error(format!("`{name}` is already declared")));
        }
        if self.is_after_solve && matches!(kind, ObjectKind::Variable(_) | ObjectKind::Row(_)) {
            return Err(
                span.make_error("variables, constraints and objectives must precede `solve`")
            );
        }
        self.skip_alias()?;
        self.frame_size = 0;
        let domain = self.parse_optional_domain()?;
        limits::check_dimension(domain.dimension(), domain.span)?;
        let object =
            Object { name: name.clone(), span, domain, frame_size: 0, is_displayed: false, kind };
        let id = self.model.objects.push(object);
        self.model.names.insert(name, id);
        self.model.objects[id].kind = parse_attributes(self, id)?;
        self.model.objects[id].frame_size = self.frame_size;
        self.tokens.expect(";")?;
        Ok(Statement::Declare(id))
    }

    pub(super) fn skip_alias(&mut self) -> Result<()> {
        if self.tokens.current.kind == TokenKind::Quoted {
            self.tokens.advance()?;
        }
        Ok(())
    }

    /// Moves to the next attribute, if there is one.
    fn advance_to_attribute(&mut self) -> Result<bool> {
        Ok(self.tokens.accept(",")? || !self.tokens.is_at(";"))
    }

    pub(super) fn parse_set_declaration(&mut self) -> Result<Statement> {
        self.parse_declaration(ObjectKind::Set(SetAttributes::default()), |parser, id| {
            let mut attributes = SetAttributes::default();
            while parser.advance_to_attribute()? {
                let span = parser.tokens.current.span;
                match parser.tokens.current.text {
                    "dimen" => {
                        parser.tokens.advance()?;
                        let dimension = parser.parse_dimension()?;
                        parser.unify_dimension(id, dimension, parser.tokens.previous)?;
                    }
                    "within" | "in" => {
                        parser.tokens.advance()?;
                        attributes.supersets.push(parser.parse_set_attribute(id)?);
                    }
                    ":=" | "default" => {
                        let is_default = parser.tokens.advance()?.text == "default";
                        let value = parser.parse_set_attribute(id)?;
                        set_definition(
                            &mut attributes.definition,
                            Definition { is_default, value },
                            span,
                        )?;
                    }
                    "data" if attributes.projection.is_none() => {
                        parser.tokens.advance()?;
                        attributes.projection = Some(parser.parse_projection(id)?);
                    }
                    "=" => return Err(span.make_error("a set is defined with `:=`, not `=`")),
                    _ => {
                        return Err(parser
                            .tokens
                            .make_expected_error("`;` or an attribute of the set"));
                    }
                }
            }
            if let (Some(projection), Some(Definition { is_default: false, .. })) =
                (&attributes.projection, &attributes.definition)
            {
                return Err(projection.span.make_error("a set cannot have both `:=` and `data`"));
            }
            if let ObjectKind::Set(declared) = &parser.model.objects[id].kind {
                attributes.dimension = declared.dimension.max(1);
            }
            Ok(ObjectKind::Set(attributes))
        })
    }

    /// Parses `S(2, 1)` after `data`, in the declaration of the set `id`.
    fn parse_projection(&mut self, id: ObjectId) -> Result<Projection> {
        let name = self.tokens.expect_name()?;
        let source = self.model.find_object(name.text, name.span)?;
        let subscript_count = self.model.objects[id].domain.dimension();
        let source_dimension = match &self.model.objects[source] {
            Object { kind: ObjectKind::Set(attributes), domain, .. }
                if source != id
                    && domain.dimension() == 0
                    && attributes.dimension > subscript_count =>
            {
                attributes.dimension
            }
            _ => {
                return Err(name.span.make_error(format!(
                    "`data` needs another set, with no subscripts and a dimension above {subscript_count}"
                )));
            }
        };
        self.tokens.expect("(")?;
        let components = self.parse_list(|parser| Ok(parser.parse_dimension()? - 1))?;
        self.tokens.expect(")")?;
        let span = name.span.extend_to(self.tokens.previous);
        let has_each_component = (0..source_dimension).all(|index| components.contains(&index));
        if components.len() != source_dimension || !has_each_component {
            return Err(span.make_error(format!(
                "list each component from 1 to {source_dimension} exactly once"
            )));
        }
        self.unify_dimension(id, source_dimension - subscript_count, span)?;
        Ok(Projection { source, components, span })
    }

    fn parse_dimension(&mut self) -> Result<usize> {
        match self.tokens.current.text.parse() {
            Ok(dimension @ 1..=MAX_DIMENSION) => self.tokens.advance().map(|_| dimension),
            _ => Err(self
                .tokens
                .make_expected_error(&format!("a dimension from 1 to {MAX_DIMENSION}"))),
        }
    }

    fn parse_set_attribute(&mut self, id: ObjectId) -> Result<Expr> {
        let set = self.parse_expression(Precedence::Union)?.require_set()?;
        self.unify_dimension(id, set.ty.dimension(), set.span)?;
        Ok(set)
    }

    /// The first attribute fixes a set's dimension, and the others must agree.
    fn unify_dimension(&mut self, id: ObjectId, dimension: usize, span: Span) -> Result<()> {
        if let Object {
            name,
            kind: ObjectKind::Set(SetAttributes { dimension: declared, .. }),
            ..
        } = &mut self.model.objects[id]
        {
            if ![0, dimension].contains(declared) {
                let message =
                    format!("`{name}` has dimension {declared}, but this has {dimension}");
                return Err(span.make_error(message));
            }
            *declared = dimension;
        }
        Ok(())
    }

    pub(super) fn parse_parameter_declaration(&mut self) -> Result<Statement> {
        self.parse_declaration(
            ObjectKind::Parameter(ParameterAttributes::default()),
            |parser, id| {
                let mut attributes = ParameterAttributes::default();
                while parser.advance_to_attribute()? {
                    let (word, span) = (parser.tokens.current.text, parser.tokens.current.span);
                    if parser.accept_value_type(&mut attributes.value_type)? {
                        let partial_rules = ParameterAttributes {
                            value_type: attributes.value_type,
                            ..Default::default()
                        };
                        parser.model.objects[id].kind = ObjectKind::Parameter(partial_rules);
                    } else if let Some(relation) = Relation::from_symbol(word) {
                        parser.tokens.advance()?;
                        attributes.comparisons.push((relation, parser.parse_scalar()?));
                    } else if parser.tokens.accept("in")? || parser.tokens.accept("within")? {
                        attributes.supersets.push(
                            parser.parse_expression(Precedence::Union)?.require_set_dimension(1)?,
                        );
                    } else if parser.tokens.accept(":=")? || parser.tokens.accept("default")? {
                        let (is_default, value) = (word == "default", parser.parse_scalar()?);
                        set_definition(
                            &mut attributes.definition,
                            Definition { is_default, value },
                            span,
                        )?;
                    } else {
                        return Err(parser
                            .tokens
                            .make_expected_error("`;` or an attribute of the parameter"));
                    }
                }
                Ok(ObjectKind::Parameter(attributes))
            },
        )
    }

    /// Reads `integer`, `binary` or `symbolic` into `value_type`, and returns whether one was present.
    fn accept_value_type(&mut self, value_type: &mut ValueType) -> Result<bool> {
        let declared_type = match self.tokens.current.text {
            "integer" => ValueType::Integer,
            "binary" | "logical" => ValueType::Binary,
            "symbolic" => ValueType::Symbolic,
            _ => return Ok(false),
        };
        let span = self.tokens.advance()?.span;
        if *value_type != ValueType::Numeric
            && [*value_type, declared_type].contains(&ValueType::Symbolic)
        {
            return Err(span.make_error("`symbolic` cannot be combined with another type"));
        }
        if *value_type != ValueType::Binary {
            *value_type = declared_type;
        }
        Ok(true)
    }

    pub(super) fn parse_variable_declaration(&mut self) -> Result<Statement> {
        self.parse_declaration(ObjectKind::Variable(VariableAttributes::default()), |parser, _| {
            let mut attributes = VariableAttributes::default();
            while parser.advance_to_attribute()? {
                if !parser.tokens.is_at("symbolic")
                    && parser.accept_value_type(&mut attributes.value_type)?
                {
                    continue;
                }
                let span = parser.tokens.current.span;
                let relation =
                    parser.parse_non_strict_relation("`;`, a bound, `integer` or `binary`")?;
                let conflicts = |(earlier, _): &(Relation, Expr)| {
                    *earlier == relation || [*earlier, relation].contains(&Relation::Equal)
                };
                if attributes.bounds.iter().any(conflicts) {
                    return Err(span.make_error("the variable already has a bound on this side"));
                }
                attributes.bounds.push((relation, parser.parse_scalar()?));
            }
            Ok(ObjectKind::Variable(attributes))
        })
    }

    /// Parses `<=`, `=` or `>=`.
    fn parse_non_strict_relation(&mut self, expected: &str) -> Result<Relation> {
        let relation = Relation::from_symbol(self.tokens.current.text);
        let relation = relation.ok_or_else(|| self.tokens.make_expected_error(expected))?;
        let token = self.tokens.advance()?;
        match relation {
            Relation::Less | Relation::Greater => {
                let error = token.span.make_error("a strict inequality cannot restrict a variable");
                Err(error.with_hint(format!(
                    "write `{}=`; for integers, shift the bound by 1",
                    token.text
                )))
            }
            Relation::Unequal => Err(token.span.make_error("`<>` cannot restrict a variable")),
            _ => Ok(relation),
        }
    }

    pub(super) fn parse_objective(&mut self, sense: Sense) -> Result<Statement> {
        self.parse_declaration(ObjectKind::Row(None), |parser, _| {
            parser.tokens.expect(":")?;
            Ok(ObjectKind::Row(Some(RowForm::Objective(sense, parser.parse_linear_expression()?))))
        })
    }

    pub(super) fn parse_constraint(&mut self) -> Result<Statement> {
        self.parse_declaration(ObjectKind::Row(None), |parser, _| {
            parser.tokens.expect(":")?;
            Ok(ObjectKind::Row(Some(parser.parse_constraint_form()?)))
        })
    }

    fn parse_constraint_form(&mut self) -> Result<RowForm> {
        let left = self.parse_linear_expression()?;
        self.tokens.accept(",")?;
        let relation = self.parse_non_strict_relation("`<=`, `=` or `>=`")?;
        let right = self.parse_linear_expression()?;
        if !self.tokens.accept(",")? && Relation::from_symbol(self.tokens.current.text).is_none() {
            return Ok(RowForm::Single { left, relation, right });
        }
        let span = self.tokens.current.span;
        if self.parse_non_strict_relation("`<=` or `>=`")? != relation
            || relation == Relation::Equal
        {
            return Err(span.make_error("a double inequality has `<=` twice or `>=` twice"));
        }
        let (first, last) = (left.require_scalar()?, self.parse_scalar()?);
        let (lower, upper) =
            if relation == Relation::AtMost { (first, last) } else { (last, first) };
        Ok(RowForm::Double { lower, middle: right, upper })
    }

    fn parse_linear_expression(&mut self) -> Result<Expr> {
        self.parse_expression(Precedence::Concatenation)?.require_linear()
    }
}

fn set_definition(slot: &mut Option<Definition>, definition: Definition, span: Span) -> Result<()> {
    match slot.replace(definition) {
        Some(_) => Err(span.make_error("there can be only one `:=` or `default`")),
        None => Ok(()),
    }
}
