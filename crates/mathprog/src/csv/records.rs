//! Splits a table into records and fields, and keeps the position of each for error messages.

use ::csv::{Reader, StringRecord};

use super::header::{Header, RECORD_NUMBER, create_reader, find_header};
use super::looks_like_formula;
use crate::error::{Result, Span, format_count};
use crate::lexer::make_character_error;

/// The records of a table, one at a time.
pub struct Records<'a> {
    text: &'a str,
    file: usize,
    /// The offset in `text` where the input of `reader` starts, and the delimiter.
    start: Header,
    reader: Reader<&'a [u8]>,
    header: Vec<String>,
    header_span: Span,
    record: StringRecord,
    /// The span of each field of `record`, including its quotes.
    spans: Vec<Span>,
    number: usize,
}

pub struct Field<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    pub span: Span,
}

impl<'a> Records<'a> {
    /// Reads the header, which must contain the fields `names`.
    pub fn new(text: &'a str, file: usize, names: &[&str]) -> Result<Self> {
        let mut records = Self::at_header(text, file, find_header(text, names));
        if !records.read_record()? {
            return Err(records.header_span.make_error("the table has no header line"));
        }
        records.header = records.record.iter().map(|name| name.trim().to_owned()).collect();
        records.header_span = records.span();
        names.iter().try_for_each(|name| records.find_column(name).map(drop))?;
        Ok(records)
    }

    fn at_header(text: &'a str, file: usize, start: Header) -> Self {
        Self {
            text,
            file,
            start,
            reader: create_reader(&text[start.offset..], start.delimiter),
            header: Vec::new(),
            header_span: Span::new(file, 0..0),
            record: StringRecord::new(),
            spans: Vec::new(),
            number: 0,
        }
    }

    /// Starts another pass over the same table.
    pub fn restart(&self) -> Self {
        let mut records = Self::at_header(self.text, self.file, self.start);
        records.read_record().expect("`new` has read this header");
        Self { header: self.header.clone(), header_span: self.header_span, ..records }
    }

    pub fn delimiter(&self) -> u8 {
        self.start.delimiter
    }

    /// Returns the column index of the field `name`, or `None` for the implicit record number. The
    /// match ignores case unless some field matches exactly.
    pub fn find_column(&self, name: &str) -> Result<Option<usize>> {
        let is_exact = self.header.iter().any(|field| field == name);
        if !is_exact && name == RECORD_NUMBER {
            return Ok(None);
        }
        let is_match = |field: &str| field == name || !is_exact && field.eq_ignore_ascii_case(name);
        let mut matches = (0..self.header.len()).filter(|&column| is_match(&self.header[column]));
        match (matches.next(), matches.next()) {
            (Some(column), None) => Ok(Some(column)),
            (Some(_), Some(_)) => {
                Err(self.header_span.make_error(format!("two fields are named `{name}`")))
            }
            (None, _) => {
                let error =
                    self.header_span.make_error(format!("the header has no field `{name}`"));
                let error = error.with_hint(
                    "a line above the records must name every field that the statement reads",
                );
                Err(error.with_suggestion(name, self.header.iter().map(String::as_str)))
            }
        }
    }

    /// Moves to the next record, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        if !self.read_record()? {
            return Ok(false);
        }
        self.number += 1;
        let named_field_count =
            self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut extra_fields = self.record.iter().skip(self.header.len());
        if self.record.len() < named_field_count
            || extra_fields.any(|field| !field.trim().is_empty())
        {
            let (found, expected_count) =
                (format_count(self.record.len(), "field"), self.header.len());
            let error = self.span().make_error(format!(
                "this record has {found}, but the header has {expected_count}"
            ));
            return Err(
                error.with_hint("text with a comma needs quotes, and numbers take a decimal point")
            );
        }
        Ok(true)
    }

    /// Returns the 1-based number of the current record.
    pub fn record_number(&self) -> usize {
        self.number
    }

    /// The record's fields, without their quotes.
    pub fn iter_fields(&self) -> impl Iterator<Item = &str> {
        self.record.iter()
    }

    pub fn span(&self) -> Span {
        self.spans[0].extend_to(self.spans[self.spans.len() - 1])
    }

    pub fn get_field(&self, column: usize) -> Result<Field<'_>> {
        let (text, span) = (&self.record[column], self.spans[column]);
        let is_quoted = self.text[span.bytes()].starts_with('"');
        let text = match text.strip_prefix('\'') {
            Some(guarded) if is_quoted && looks_like_formula(guarded) => guarded,
            _ if is_quoted => text,
            _ => text.trim(),
        };
        if text.contains(char::REPLACEMENT_CHARACTER) {
            Err(make_character_error(char::REPLACEMENT_CHARACTER, span))
        } else if !is_quoted && text.is_empty() {
            Err(span.make_error(format!("the field `{}` is empty", self.header[column])))
        } else if !is_quoted && text.starts_with('"') {
            Err(span.make_error("a quoted field must follow its comma without a space"))
        } else {
            Ok(Field { text, is_quoted, span })
        }
    }

    /// Reads the next record that is not blank.
    fn read_record(&mut self) -> Result<bool> {
        loop {
            let start = self.start.offset + self.reader.position().byte() as usize;
            let read = self.reader.read_record(&mut self.record);
            if !read
                .map_err(|error| Span::new(self.file, start..start).make_error(error.to_string()))?
            {
                return Ok(false);
            }
            self.locate_fields(
                self.text.len() - self.text[start..].trim_start_matches(['\r', '\n']).len(),
            )?;
            let source_text = &self.text[self.span().bytes()];
            if !source_text
                .chars()
                .all(|character| matches!(character, ',' | ';') || character.is_whitespace())
            {
                return Ok(true);
            }
        }
    }

    /// Computes `spans`, since the csv crate reports neither the offset of a field nor whether it
    /// was quoted.
    fn locate_fields(&mut self, mut start: usize) -> Result<()> {
        self.spans.clear();
        for field in &self.record {
            let rest = self.text.get(start..).unwrap_or_default();
            let is_quoted = rest.starts_with('"');
            let len = field.len() + if is_quoted { 2 + field.matches('"').count() } else { 0 };
            let is_intact = |source_text: &str| match source_text.strip_prefix('"') {
                Some(inner) => inner
                    .strip_suffix('"')
                    .is_some_and(|inner| inner.split("\"\"").eq(field.split('"'))),
                None => source_text == field,
            };
            if !rest.get(..len).is_some_and(is_intact) {
                let error = Span::new(self.file, start..start)
                    .make_error("the quotes of this field do not match");
                return Err(error);
            }
            self.spans.push(Span::new(self.file, start..start + len));
            start += len + 1;
        }
        Ok(())
    }
}
