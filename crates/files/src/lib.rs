//! Input files as text, diagnostics with source locations, and atomic output.

mod append;
mod atomic;
mod bytes;
mod compression;
pub mod decimal;
mod diagnostic;
mod excerpt;
mod lock;
mod source;
mod target;
mod temporary;
mod usage;

pub use append::{append_to_file, check_appendable};
pub use atomic::AtomicFile;
pub use bytes::{Unescaper, is_escaped_letter, unescape_byte};
pub use compression::get_format_suffix;
pub use diagnostic::{Diagnostic, Severity};
pub use lock::{FileLock, LockError};
pub use source::Source;
pub use target::{FileId, is_stream};
pub use usage::{Access, FileUsage};
