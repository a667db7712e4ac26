//! The text of an input file.

use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::bytes::escape_invalid_bytes;
use crate::{Diagnostic, Severity, compression};

/// A file's name and text.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    /// Creates a source from `text` in memory. Diagnostics show `name` as the file name.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Reads a file, decompressing it if its name ends in `.gz` or `.bz2`.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let bytes = compression::read_decompressed(path).map_err(|error| {
            Diagnostic::about_file(&name, format_args!("cannot read the file: {error}"))
        })?;
        Ok(Self::from_bytes(name, bytes))
    }

    /// Decodes UTF-8, or UTF-16 after its byte-order mark. A byte that is not UTF-8 is kept as a
    /// character of its own, which [`Unescaper`](crate::Unescaper) writes as that byte again.
    pub fn from_bytes(name: impl Into<String>, mut bytes: Vec<u8>) -> Self {
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        if encoding != UTF_8 {
            return Self::new(name, encoding.decode_with_bom_removal(&bytes).0);
        }
        bytes.drain(..mark_length);
        // Valid UTF-8 is moved, not copied.
        let text = String::from_utf8(bytes);
        Self::new(name, text.unwrap_or_else(|error| escape_invalid_bytes(error.as_bytes())))
    }

    /// The name shown in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the decoded text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error that points at the bytes `span`.
    pub fn make_error(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at_span(self, span, Severity::Error, message.into())
    }

    /// A warning that points at the bytes `span`.
    pub fn make_warning(&self, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at_span(self, span, Severity::Warning, message.into())
    }
}
