//! The `display` statement, in glpsol's layout.

use super::Evaluator;
use crate::atom::Atom;
use crate::error::Result;
use crate::set::Set;
use crate::syntax::{
    Definition, DisplayItem, Expr, ExprKind, ObjectId, ObjectKind, ParameterAttributes, Reference,
    SetAttributes, Suffix, Type,
};

impl Evaluator<'_> {
    pub(super) fn display_item(&mut self, item: &DisplayItem) -> Result<()> {
        match item {
            DisplayItem::Object(id) => self.display_object(*id),
            DisplayItem::Index(name, index) => {
                let value = self.evaluate_atom(index)?;
                self.display_value(name, value)
            }
            DisplayItem::Value(expr) => self.display_expression(expr),
        }
    }

    /// Displays all members of a computed object, but only the existing members of any other.
    fn display_object(&mut self, id: ObjectId) -> Result<()> {
        let object = &self.model.objects[id];
        self.check_data(id)?;
        if let ObjectKind::Set(SetAttributes {
            definition: Some(Definition { is_default: false, .. }),
            ..
        })
        | ObjectKind::Parameter(ParameterAttributes {
            definition: Some(Definition { is_default: false, .. }),
            ..
        }) = object.kind
        {
            let reference = Reference { object: id, is_in_domain: true };
            self.with_frame(object.frame_size, |this| {
                this.for_each(&object.domain, |this| {
                    let subscripts = this.current_tuple(&object.domain);
                    this.find_or_create_member(reference, &subscripts, object.span).map(drop)
                })
            })?;
        }
        match self.store.members[id].subscripts.len() {
            0 => self.print_text(&format!("{} has empty content\n", object.name)),
            count => {
                (0..count).try_for_each(|position| self.display_member(id, position, Suffix::Value))
            }
        }
    }

    fn display_expression(&mut self, expr: &Expr) -> Result<()> {
        match (&expr.kind, expr.ty) {
            (ExprKind::Parameter(reference), _) => {
                let subscripts = self.evaluate_tuple(&expr.operands)?;
                let value = self.get_parameter_value(*reference, &subscripts, expr.span)?;
                self.display_value(
                    &self.format_name(&self.model.objects[reference.object], &subscripts),
                    value,
                )
            }
            (ExprKind::Set(reference), _) => {
                let position = self.resolve_member(*reference, expr)?;
                self.display_member(reference.object, position, Suffix::Value)
            }
            (ExprKind::Suffix(reference, suffix), _) => {
                let position = self.resolve_member(*reference, expr)?;
                self.display_member(reference.object, position, *suffix)
            }
            (_, Type::Set(_)) => match self.evaluate_set(expr)? {
                set if set.len() == 0 => self.print_text("set is empty\n"),
                set => self.display_tuples(&set),
            },
            (_, Type::Logical) => {
                let is_true = self.evaluate_condition(expr)?;
                self.print_text(&format!("{is_true}\n"))
            }
            _ => {
                let tuple = self.evaluate_tuple(expr.components())?;
                self.print_text(&(self.store.symbols.format_tuple(&tuple) + "\n"))
            }
        }
    }

    fn display_member(&mut self, id: ObjectId, position: usize, suffix: Suffix) -> Result<()> {
        self.poll_stop()?;
        let (object, members) = (&self.model.objects[id], &self.store.members[id]);
        let name = self.format_name(object, members.subscripts.get(position));
        match object.kind {
            ObjectKind::Set(_) if members.sets[position].len() == 0 => {
                self.print_text(&format!("{name} is empty\n"))
            }
            ObjectKind::Set(_) => {
                let set = members.sets[position].clone();
                self.print_text(&format!("{name}:\n"))?;
                self.display_tuples(&set)
            }
            ObjectKind::Parameter(_) => self.display_value(&name, members.values[position]),
            ObjectKind::Variable(_) | ObjectKind::Row(_) => {
                let value = self.get_suffix_value(id, position, suffix, object.span)?;
                self.display_value(&format!("{name}.{}", suffix.name()), Atom::from_number(value))
            }
        }
    }

    fn display_value(&mut self, name: &str, value: Atom) -> Result<()> {
        self.print_text(&format!("{name} = {}\n", self.store.symbols.format_atom(value)))
    }

    fn display_tuples(&mut self, set: &Set) -> Result<()> {
        set.iter().try_for_each(|member| {
            self.poll_stop()?;
            self.print_text(&format!("   {}\n", self.store.symbols.format_tuple(&member)))
        })
    }
}
