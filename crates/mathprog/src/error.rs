//! The public [`Error`], and [`ModelError`], its cheaper internal form with an unresolved location.

use std::ops::Range;

use orbitope_base::StopReason;
use orbitope_files::{Diagnostic, Source};

/// The reason why a model did not run to completion.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The model, its data or one of its files is invalid.
    #[error(transparent)]
    Input(Diagnostic),
    /// The time limit passed or the user interrupted.
    #[error("{} while generating the model", match .0 {
        StopReason::TimeLimit => "the time limit passed",
        StopReason::MemoryLimit => "the memory limit was reached",
        StopReason::Interrupted => "interrupted",
    })]
    Stopped(StopReason),
}

pub(crate) type Result<T, E = ModelError> = std::result::Result<T, E>;

/// A byte range in one of the run's source files.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The offsets fit in `u32`, since larger files are rejected before they are parsed.
    pub fn new(file: usize, bytes: Range<usize>) -> Self {
        Self { file: file as u32, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn extend_to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn make_error(self, message: impl Into<String>) -> ModelError {
        ModelError::new(Cause::Guardable(self, message.into()))
    }

    /// Creates an error for input that exceeds a limit of [`crate::limits`].
    pub fn make_limit_error(self, message: impl Into<String>) -> ModelError {
        ModelError::new(Cause::Fatal(self, message.into()))
    }
}

/// An error that collects its context while it propagates, so that the success path has no
/// overhead.
#[derive(Debug)]
pub(crate) struct ModelError(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: Cause,
    /// The dummy indices of the loops that the error has propagated out of, as `i = 1, j = 2`.
    indices: String,
    context: Vec<String>,
    hint: Option<String>,
}

#[derive(Debug)]
enum Cause {
    Guardable(Span, String),
    Fatal(Span, String),
    Resolved(Error),
}

/// An error in a deep recursion shows only this number of innermost context lines.
const MAX_CONTEXT_LINES: usize = 6;

impl ModelError {
    fn new(cause: Cause) -> Self {
        Self(Box::new(Details { cause, indices: String::new(), context: Vec::new(), hint: None }))
    }

    /// Whether a guarding condition in the model could have prevented this error.
    pub fn is_guardable(&self) -> bool {
        matches!(self.0.cause, Cause::Guardable(..))
    }

    /// Marks this error as one that is reported whatever the guarding conditions.
    pub fn into_fatal(mut self) -> Self {
        if let Cause::Guardable(span, message) = self.0.cause {
            self.0.cause = Cause::Fatal(span, message);
        }
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Suggests the candidate that `name` is most likely a misspelling of.
    pub fn with_suggestion<'a>(
        self,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Self {
        const MAX_COMPARED_LENGTH: usize = 100;
        let name = name.to_lowercase();
        let nearest = candidates
            .filter(|candidate| candidate.len().max(name.len()) <= MAX_COMPARED_LENGTH)
            .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
            .min();
        match nearest {
            Some((distance, candidate)) if distance <= name.len() / 3 => {
                self.with_hint(format!("did you mean `{candidate}`?"))
            }
            _ => self,
        }
    }

    /// Records the values of a loop's indices, given from the innermost loop outwards.
    pub fn with_indices(mut self, indices: &str) -> Self {
        let separator = if self.0.indices.is_empty() || indices.is_empty() { "" } else { ", " };
        self.0.indices = format!("{indices}{separator}{}", self.0.indices);
        self
    }

    /// Records the operation in progress, such as `computing p[3]`.
    pub fn with_context(mut self, operation: impl FnOnce() -> String) -> Self {
        self.flush_indices();
        if self.0.context.len() < MAX_CONTEXT_LINES {
            self.0.context.push(format!("while {}", operation()));
        }
        self
    }

    fn flush_indices(&mut self) {
        let indices = std::mem::take(&mut self.0.indices);
        if !indices.is_empty() && self.0.context.len() < MAX_CONTEXT_LINES {
            self.0.context.push(format!("with {indices}"));
        }
    }

    pub fn into_error(mut self, sources: &[Source]) -> Error {
        self.flush_indices();
        let Details { cause, context, hint, .. } = *self.0;
        let diagnostic = match cause {
            Cause::Guardable(span, message) | Cause::Fatal(span, message) => {
                sources[span.file as usize].make_error(span.bytes(), message)
            }
            Cause::Resolved(Error::Input(diagnostic)) => diagnostic,
            Cause::Resolved(stopped) => return stopped,
        };
        Error::Input(context.into_iter().chain(hint).fold(diagnostic, Diagnostic::with_note))
    }
}

impl From<StopReason> for ModelError {
    fn from(reason: StopReason) -> Self {
        Self::new(Cause::Resolved(Error::Stopped(reason)))
    }
}

impl From<Diagnostic> for ModelError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(Cause::Resolved(Error::Input(diagnostic)))
    }
}

/// Formats `count` and `noun` as `1 subscript` or `2 subscripts`.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
