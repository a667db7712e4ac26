//! Errors and warnings about an input file.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Source;
use crate::excerpt::Excerpt;

/// A message can quote input of any length, so it is truncated to this many characters at each end.
const MESSAGE_END_CHARS: usize = 200;

/// The severity of a [`Diagnostic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file is rejected.
    Error,
    /// The file is accepted, but its meaning may differ from what its author intended.
    Warning,
}

/// A message about a file.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    file: String,
    excerpt: Option<Excerpt>,
    message: String,
    notes: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn at_span(
        source: &Source,
        span: Range<usize>,
        severity: Severity,
        message: String,
    ) -> Self {
        Self::new(severity, source.name(), Some(Excerpt::new(source.text(), span)), message)
    }

    /// Creates an error with no location within `file`, such as a failure to open it.
    pub fn about_file(file: &str, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, file, None, message.to_string())
    }

    fn new(severity: Severity, file: &str, excerpt: Option<Excerpt>, message: String) -> Self {
        let (file, message) = (file.to_owned(), truncate_message(message));
        Self(Box::new(Details { severity, file, excerpt, message, notes: Vec::new() }))
    }

    /// Adds a line of context or advice.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(truncate_message(note.into()));
        self
    }

    /// Returns the 1-based line number of the location.
    pub fn line(&self) -> Option<usize> {
        self.0.excerpt.as_ref().map(|excerpt| excerpt.line)
    }

    /// Returns the message without its location and notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

fn truncate_message(mut message: String) -> String {
    let mut starts = message.char_indices().map(|(start, _)| start);
    if let (Some(from), Some(to)) =
        (starts.nth(MESSAGE_END_CHARS), starts.nth_back(MESSAGE_END_CHARS))
    {
        message.replace_range(from..to, "...");
    }
    message
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { severity, file, excerpt, message, notes } = &*self.0;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let group = match excerpt {
            None => Group::with_title(level.primary_title(format!("{file}: {message}"))),
            Some(Excerpt { line, column, text, highlight }) => {
                let caret = AnnotationKind::Primary.span(highlight.clone());
                level
                    .primary_title(format!("{file}:{line}:{column}: {message}"))
                    .element(Snippet::source(text).line_start(*line).annotation(caret))
            }
        };
        let group = group.elements(notes.iter().map(|note| Level::NOTE.message(note)));
        out.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}
