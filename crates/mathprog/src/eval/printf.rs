//! The `printf` statement.

use super::Evaluator;
use crate::error::Result;
use crate::format::Conversion;
use crate::outputs::WriteMode;
use crate::syntax::{Domain, Expr, Redirect, Type};

impl Evaluator<'_> {
    pub(super) fn execute_printf(
        &mut self,
        domain: &Domain,
        format: &Expr,
        arguments: &[Expr],
        redirect: Option<&Redirect>,
    ) -> Result<()> {
        let mut text = String::new();
        let Some(redirect) = redirect else {
            return self.for_each(domain, |this| {
                text.clear();
                this.format_arguments(&mut text, format, arguments)?;
                this.print_text(&text)
            });
        };
        let name = self.evaluate_text(&redirect.file)?;
        self.for_each(domain, |this| this.format_arguments(&mut text, format, arguments))?;
        self.write_file(&name, redirect.write_mode(), &text)
    }

    pub(super) fn write_file(&mut self, name: &str, mode: WriteMode, text: &str) -> Result<()> {
        if name == "/dev/stdout" {
            return self.print_text(text);
        }
        Ok(self.store.outputs.write(name, mode, text)?)
    }

    /// Appends the formatted text to `out`. As in glpsol, it ends at the first conversion that has
    /// no argument.
    fn format_arguments(
        &mut self,
        out: &mut String,
        format: &Expr,
        arguments: &[Expr],
    ) -> Result<()> {
        let template = self.evaluate_text(format)?;
        let (mut rest, mut arguments) = (template.as_str(), arguments.iter());
        while let Some(special) = rest.find(['%', '\\']) {
            out.push_str(&rest[..special]);
            let mut after = rest[special + 1..].chars();
            match (rest.as_bytes()[special], after.next()) {
                (b'\\', Some('n')) => out.push('\n'),
                (b'\\', Some('t')) => out.push('\t'),
                (b'\\', Some(character)) | (_, Some(character @ '%')) => out.push(character),
                (b'\\', None) => {
                    return Err(format.span.make_error("the format ends in an unescaped `\\`"));
                }
                _ => {
                    let parsed = Conversion::parse(&rest[special + 1..]);
                    let (conversion, remainder) =
                        parsed.map_err(|message| format.span.make_error(message))?;
                    let Some(argument) = arguments.next() else { return Ok(()) };
                    self.write_argument(out, &conversion, argument)?;
                    after = remainder.chars();
                }
            }
            rest = after.as_str();
        }
        out.push_str(rest);
        Ok(())
    }

    fn write_argument(
        &mut self,
        out: &mut String,
        conversion: &Conversion,
        argument: &Expr,
    ) -> Result<()> {
        match (conversion.letter, argument.ty) {
            ('s', Type::Logical) => conversion
                .write_text(out, if self.evaluate_condition(argument)? { "T" } else { "F" }),
            ('s', _) => conversion.write_text(out, &self.evaluate_text(argument)?),
            (_, Type::Logical) => {
                conversion.write_number(out, self.evaluate_condition(argument)?.into())
            }
            _ => conversion.write_number(out, self.evaluate_number(argument)?),
        }
        Ok(())
    }
}
