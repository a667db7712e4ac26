//! The SOS and INDICATORS sections.

use orbitope_model::Sos;

use super::reader::Reader;
use super::rows::Relation;
use crate::number;
use crate::reporter::{Result, parse_sos_kind};

/// A set with its members in file order.
pub(super) struct OpenSet<'a> {
    pub header: &'a str,
    pub set: Sos,
}

impl<'a> Reader<'a> {
    pub fn read_set_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let current_name = self.sets.last().map(|open| open.set.name.as_str());
        // A column or a set may itself be called S1.
        let is_member = match *fields {
            [name, weight] => {
                current_name.is_some()
                    && self.columns.contains(name)
                    && number::parse_number(weight).is_some()
            }
            [set, name, _] => current_name == Some(set) && self.columns.contains(name),
            _ => false,
        };
        if let Some(kind) = parse_sos_kind(fields[0]).filter(|_| !is_member) {
            let name = match fields[1..] {
                [] => "",
                [name] | ["SOS", name] => name,
                [name, priority] | ["SOS", name, priority] => {
                    self.reporter.parse_number(priority).map(|_| name)?
                }
                _ => return Err(self.make_expected_error(line, "a set's type, name and priority")),
            };
            let set = Sos { name: name.to_owned(), kind, members: Vec::new() };
            self.sets.push(OpenSet { header: line, set });
            return Ok(());
        }
        let (name, weight) = match *fields {
            [name] if self.columns.contains(name) => (name, None),
            [member] => member
                .rsplit_once(':')
                .map_or((member, None), |(name, weight)| (name, Some(weight))),
            [name, weight] => (name, Some(weight)),
            [set, name, weight] if current_name == Some(set) => (name, Some(weight)),
            _ => return Err(self.make_expected_error(line, "a column of this set and its weight")),
        };
        let col = self.find_column(name)?;
        let weight = weight.map(|word| self.reporter.parse_finite_number(word)).transpose()?;
        let Some(OpenSet { set, .. }) = self.sets.last_mut() else {
            return Err(
                self.make_expected_error(line, "a set's type, S1 or S2, before its members")
            );
        };
        set.members.push((col, weight.unwrap_or((set.members.len() + 1) as f64)));
        Ok(())
    }

    pub fn read_indicator_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let &["IF" | "if", row_name, name, word] = fields else {
            return Err(self.make_expected_error(line, "IF, a row, a binary column, and 0 or 1"));
        };
        let (row, trigger) = (self.find_row(row_name)?, self.find_column(name)?);
        let when_one =
            self.reporter.parse_indicator_value(word, self.reporter.parse_number(word)?)?;
        let row = &mut self.rows.list[row];
        if row.relation == Relation::Free {
            Err(self.reporter.make_error(row_name, "an N row cannot have an indicator"))
        } else if row.indicator.replace((name, trigger, when_one)).is_some() {
            Err(self.reporter.make_error(row_name, "this row already has an indicator"))
        } else {
            Ok(())
        }
    }
}
