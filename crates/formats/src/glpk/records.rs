//! The records of GLPK's files: a type letter and fields. Type `c` is a comment and `e` ends the
//! file.

use orbitope_files::Diagnostic;

use crate::reporter::{Reporter, Result, split_lines};

/// Returns the first record, which must have the type `letter`, and the records between it and the
/// `e` line.
pub(super) fn read_records<'a>(
    reporter: &'a Reporter<'a>,
    letter: &str,
) -> Result<(Record<'a>, impl Iterator<Item = Result<Record<'a>>> + use<'a>)> {
    let mut records = split_lines(reporter.text()).map(|line| Record::new(reporter, line));
    let mut next = move || {
        let record = records.find(|record| !matches!(record.letter, "" | "c"));
        record.ok_or_else(|| reporter.make_error_at_end("the file ends without its `e` line"))
    };
    let first = next()?;
    if first.letter != letter {
        return Err(first.make_error(format!("expected the `{letter}` line first")));
    }
    let rest = std::iter::repeat_with(next);
    Ok((first, rest.take_while(|record| !record.as_ref().is_ok_and(|record| record.letter == "e"))))
}

/// A line whose fields are consumed from left to right.
pub(super) struct Record<'a> {
    reporter: &'a Reporter<'a>,
    pub line: &'a str,
    pub letter: &'a str,
    rest: &'a str,
}

impl<'a> Record<'a> {
    fn new(reporter: &'a Reporter<'a>, line: &'a str) -> Self {
        let line = line.trim();
        let mut record = Self { reporter, line, letter: "", rest: line };
        record.letter = record.read_field();
        record
    }

    /// Consumes the next field. Returns an empty string at the end of the line.
    fn read_field(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
        word
    }

    fn parse_field<T>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let word = self.read_field();
        parse(word).ok_or_else(|| match word {
            "" => self.make_error(format!("expected {expected}, but the line ends")),
            _ => self.reporter.make_error(word, format!("expected {expected}, found `{word}`")),
        })
    }

    /// Consumes the next field, and returns the value that `choices` maps it to.
    pub fn read_choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.read_field();
        let found = choices.iter().find(|(name, _)| *name == word).map(|&(_, value)| value);
        found.ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("`{name}`")).collect();
            let location = if word.is_empty() { self.line } else { word };
            self.reporter.make_error(location, format!("expected {}", names.join(" or ")))
        })
    }

    pub fn read_number(&mut self) -> Result<f64> {
        self.parse_field("a number", |word| {
            word.parse().ok().filter(|value: &f64| value.is_finite())
        })
    }

    pub fn read_count(&mut self) -> Result<usize> {
        self.parse_field("a count", |word| word.parse().ok())
    }

    /// Reads a 1-based index of at most `count`, and returns it 0-based. Returns `None` for 0.
    pub fn read_optional_index(&mut self, count: usize) -> Result<Option<usize>> {
        match self.read_count()? {
            number if number <= count => Ok(number.checked_sub(1)),
            number => {
                Err(self.make_error(format!("the index {number} exceeds the maximum, {count}")))
            }
        }
    }

    pub fn read_index(&mut self, count: usize) -> Result<usize> {
        self.read_optional_index(count)?
            .ok_or_else(|| self.make_error("row and column indices start at 1"))
    }

    /// Consumes the rest of the line, since a MathProg name may contain spaces.
    pub fn read_name(&mut self) -> Result<&'a str> {
        let name = self.rest.trim_start();
        self.rest = &name[name.len()..];
        if name.is_empty() {
            return Err(self.make_error("expected a name, but the line ends"));
        }
        self.reporter.check_name(name).map(|()| name)
    }

    /// Stores `value` in `slot`, which must be empty, and expects the end of the line.
    pub fn store_value<T>(&mut self, slot: &mut Option<T>, value: T) -> Result<()> {
        match slot.replace(value) {
            Some(_) => Err(self.make_error("an earlier line already defines this value")),
            None => self.expect_end(),
        }
    }

    pub fn expect_end(&mut self) -> Result<()> {
        self.parse_field("the end of the line", |word| word.is_empty().then_some(()))
    }

    pub fn make_error(&self, message: impl Into<String>) -> Diagnostic {
        self.reporter.make_error(self.line, message)
    }
}
