//! Code that all readers share: line splitting, diagnostics and format-independent validation.

use std::ops::Range;

use orbitope_files::{Diagnostic, Source, unescape_byte};
use orbitope_model::{Bounds, Col, Problem, Sos, SosKind, Variable, VariableKind};

use crate::{Dialect, Extensions, ParsedModel, number, portable};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

pub(crate) const QUADRATIC_MESSAGE: &str =
    "quadratic terms are not supported: the model must be linear";
/// An integer variable's bound within this distance of an integer, such as 6.999999999999999, is
/// rounded to it.
const INTEGER_BOUND_TOLERANCE: f64 = 1e-9;

/// Splits `text` at LF and at CR, so CRLF also yields an empty line.
pub(crate) fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// The comments before the first statement of `text`, each without its `comment` character.
pub(crate) fn iter_leading_comments(text: &str, comment: char) -> impl Iterator<Item = &str> {
    let lines = split_lines(text).map(str::trim_start).filter(|line| !line.is_empty());
    lines.map_while(move |line| line.strip_prefix(comment))
}

/// Creates diagnostics about tokens, which must be slices of the source text.
pub(crate) struct Reporter<'a> {
    pub dialect: Dialect,
    source: &'a Source,
    warnings: Vec<Warning<'a>>,
}

/// All occurrences of one warning.
struct Warning<'a> {
    message: &'static str,
    first: &'a str,
    repeat_count: usize,
}

impl<'a> Reporter<'a> {
    pub fn new(source: &'a Source, dialect: Dialect) -> Self {
        Self { dialect, source, warnings: Vec::new() }
    }

    pub fn text(&self) -> &'a str {
        self.source.text()
    }

    pub fn get_span(&self, word: &str) -> Range<usize> {
        let start = word.as_ptr().addr() - self.source.text().as_ptr().addr();
        start..start + word.len()
    }

    #[cold]
    pub fn make_error(&self, word: &str, message: impl Into<String>) -> Diagnostic {
        self.source.make_error(self.get_span(word), message)
    }

    pub fn make_error_at_end(&self, message: &str) -> Diagnostic {
        self.source.make_error(usize::MAX..usize::MAX, message)
    }

    pub fn warn(&mut self, word: &'a str, message: &'static str) {
        match self.warnings.iter_mut().find(|warning| warning.message == message) {
            Some(warning) => warning.repeat_count += 1,
            None => self.warnings.push(Warning { message, first: word, repeat_count: 0 }),
        }
    }

    pub fn parse_number(&self, word: &str) -> Result<f64> {
        number::parse_number(word)
            .ok_or_else(|| self.make_error(word, format!("`{word}` is not a number")))
    }

    pub fn parse_finite_number(&self, word: &str) -> Result<f64> {
        self.check_finite(word, self.parse_number(word)?)
    }

    pub fn check_finite(&self, word: &str, value: f64) -> Result<f64> {
        if value.is_finite() {
            Ok(value)
        } else {
            Err(self.make_error(word, "this must be finite"))
        }
    }

    /// Rejects a `name` with characters that could make it look like another name.
    pub fn check_name(&self, name: &str) -> Result<()> {
        let is_invisible = |c: char| {
            c != ' '
                && (c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}'))
        };
        if name.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(())
        } else if name.contains(char::REPLACEMENT_CHARACTER) {
            let message = "this name contains U+FFFD, which marks a character that was lost in a \
                           conversion between encodings";
            Err(self.make_error(name, message))
        } else if name.chars().any(|c| unescape_byte(c) == Some(0xA0)) {
            Err(self.make_error(
                name,
                "this name contains the byte 0xA0, which is usually a no-break space",
            ))
        } else if let Some(invisible) = name.chars().find(|&c| is_invisible(c)) {
            let code = u32::from(invisible);
            Err(self.make_error(
                name,
                format!("this name contains the invisible character U+{code:04X}"),
            ))
        } else {
            Ok(())
        }
    }

    /// Rejects a lower bound of +infinity and an upper bound of -infinity.
    pub fn check_bounds(&self, word: &str, bounds: Bounds) -> Result<Bounds> {
        if bounds.lower < f64::INFINITY && bounds.upper > f64::NEG_INFINITY {
            return Ok(bounds);
        }
        let error = self.make_error(word, "no finite value meets this infinite bound");
        Err(error.with_note("bounds and right-hand sides are infinite from 1e20"))
    }

    pub fn parse_indicator_value(&self, word: &str, value: f64) -> Result<bool> {
        if value == 0.0 || value == 1.0 {
            return Ok(value == 1.0);
        }
        Err(self.make_error(word, "an indicator's value must be 0 or 1"))
    }

    pub fn check_trigger(&self, word: &str, variable: &Variable) -> Result<()> {
        let Bounds { lower, upper } = variable.bounds;
        if variable.kind.is_integer() && lower > -1.0 && upper < 2.0 {
            return Ok(());
        }
        Err(self.make_error(word, format!("the indicator variable `{word}` must be binary")))
    }

    /// Validates the members of `set`, which starts at `header`, and sorts them by weight.
    pub fn finish_set(&mut self, header: &'a str, mut set: Sos) -> Result<Sos> {
        let mut cols: Vec<Col> = set.members.iter().map(|&(col, _)| col).collect();
        cols.sort_unstable();
        if cols.is_empty() {
            return Err(self.make_error(header, "this set has no members"));
        } else if cols.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(self.make_error(header, "this set lists a variable twice"));
        }
        set.members.sort_by(|left, right| left.1.total_cmp(&right.1));
        if set.kind == SosKind::Two && set.members.windows(2).any(|pair| pair[0].1 == pair[1].1) {
            self.warn(header, "members of equal weight are taken in the order listed");
        }
        Ok(set)
    }

    /// Postprocesses a model whose comments start with `comment`, and collects the warnings.
    pub fn finish_model(
        mut self,
        mut problem: Problem,
        mut extensions: Extensions,
        comment: char,
    ) -> ParsedModel {
        extensions.copy_first_objective(&mut problem);
        // GLPK keeps fractional bounds of integer variables for `--nomip`, and ignores annotations.
        if self.dialect == Dialect::Common {
            round_integer_bounds(&mut problem);
            problem =
                portable::restore_model(problem, &mut extensions, self.source.text(), comment);
        }
        self.warnings.sort_by_key(|warning| warning.first.as_ptr());
        let warnings = self.warnings.iter().map(|&Warning { message, first, repeat_count }| {
            let warning = self.source.make_warning(self.get_span(first), message);
            match repeat_count {
                0 => warning,
                _ => warning.with_note(format!("the file has {repeat_count} more like this")),
            }
        });
        ParsedModel { problem, extensions, warnings: warnings.collect(), binaries: None }
    }
}

fn round_integer_bounds(problem: &mut Problem) {
    for col in problem.variables().indices() {
        let Variable { bounds, kind, .. } = problem.variable_mut(col);
        if kind.is_integer() {
            // Adding zero turns -0 into 0.
            bounds.lower = (bounds.lower - INTEGER_BOUND_TOLERANCE).ceil() + 0.0;
            bounds.upper = (bounds.upper + INTEGER_BOUND_TOLERANCE).floor();
        }
    }
}

/// Parses the set type `S1` or `S2`.
pub(crate) fn parse_sos_kind(word: &str) -> Option<SosKind> {
    match word {
        "S1" | "s1" => Some(SosKind::One),
        "S2" | "s2" => Some(SosKind::Two),
        _ => None,
    }
}

pub(crate) fn get_variable_kind(is_integer: bool, is_semi: bool) -> VariableKind {
    match (is_integer, is_semi) {
        (false, false) => VariableKind::Continuous,
        (true, false) => VariableKind::Integer,
        (false, true) => VariableKind::SemiContinuous,
        (true, true) => VariableKind::SemiInteger,
    }
}
