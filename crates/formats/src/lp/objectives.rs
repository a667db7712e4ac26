//! The objective section: one expression or, under `multi-objectives`, several with attributes.

use super::keywords::skip_inline_whitespace;
use super::lexer::TokenKind;
use super::reader::Reader;
use crate::reporter::Result;
use crate::{Dialect, Objective};

impl<'a> Reader<'a> {
    pub fn read_objective(&mut self) -> Result<()> {
        let unnamed = if self.reporter.dialect == Dialect::Glpk { "obj" } else { "" };
        self.problem.objective_name = self.read_label()?.unwrap_or(unnamed).to_owned();
        self.read_expression()?;
        if !self.is_at_section_end() {
            return Err(self
                .make_expected_error("`+`, `-` or a section such as `Subject To` on a new line"));
        }
        self.problem.objective_constant = self.expression.constant;
        for term in &self.expression.terms {
            self.problem.variable_mut(term.col).cost = term.coefficient;
        }
        Ok(())
    }

    /// Reads objectives of the form `name: Priority=2 Weight=1 AbsTol=0 RelTol=0`, then terms.
    pub fn read_multiple_objectives(&mut self) -> Result<()> {
        while !self.is_at_section_end() {
            let name = match self.read_label()? {
                Some(name) => name,
                None if self.accept(TokenKind::Colon).is_some() => "",
                None if self.extensions.objectives.is_empty() => "",
                None => {
                    return Err(
                        self.make_expected_error("`+`, `-` or the name of the next objective")
                    );
                }
            };
            let mut objective = Objective::new(name);
            self.read_attributes(&mut objective)?;
            self.read_expression()?;
            objective.constant = self.expression.constant;
            objective.terms.extend(self.expression.terms.iter().filter(|it| it.coefficient != 0.0));
            objective.terms.sort_unstable_by_key(|term| term.col);
            self.extensions.objectives.push(objective);
        }
        Ok(())
    }

    /// Reads characters, not tokens: with Gurobi's names, `Priority=2` is one token.
    fn read_attributes(&mut self, objective: &mut Objective) -> Result<()> {
        let mut is_set = [false; Objective::ATTRIBUTES.len()];
        while self.token.kind == TokenKind::Name {
            let mut cursor = self.get_cursor();
            let key = cursor.take_while(|character| character.is_ascii_alphabetic());
            if !skip_inline_whitespace(cursor.rest).starts_with('=') {
                break;
            }
            let Some(index) =
                Objective::ATTRIBUTES.iter().position(|known| known.eq_ignore_ascii_case(key))
            else {
                if self.token.indent.is_some() {
                    break;
                }
                let message = format!("expected Priority, Weight, AbsTol or RelTol, found `{key}`");
                return Err(self.reporter.make_error(key, message));
            };
            if std::mem::replace(&mut is_set[index], true) {
                return Err(self.reporter.make_error(key, format!("`{key}` already has a value")));
            }
            cursor.take_character('=');
            let word =
                cursor.take_while(|character| !character.is_whitespace() && character != '\\');
            let value = self.reporter.parse_number(word)?;
            objective
                .set_attribute(index, value)
                .map_err(|cause| self.reporter.make_error(word, cause))?;
            self.resume_at(cursor);
        }
        Ok(())
    }
}
