//! Output that extends a file in place, so that concurrent processes lose none of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use crate::atomic::make_write_error;
use crate::compression::Encoder;
use crate::{AtomicFile, Diagnostic, is_stream};

/// Appends all of `bytes` to the file at `path`, or leaves its content unchanged on failure.
///
/// A `.gz` or `.bz2` file gets another compressed stream, which both formats allow.
pub fn append_to_file(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    if is_stream(path) {
        return AtomicFile::write_with(path, |out| out.write_all(bytes));
    }
    append_under_lock(path, bytes).map_err(|error| make_write_error(path, &error))
}

/// Fails if [`append_to_file`] could not open `path`. Does not modify the file.
pub fn check_appendable(path: &Path) -> Result<(), Diagnostic> {
    if !path.is_file() {
        return AtomicFile::check_writable(path);
    }
    File::options()
        .append(true)
        .open(path)
        .map(drop)
        .map_err(|error| make_write_error(path, &error))
}

fn append_under_lock(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Windows locks a file only through a handle that can read it or overwrite it.
    let file = File::options().read(cfg!(windows)).append(true).create(true).open(path)?;
    // The lock keeps several writes contiguous. Without it, append mode still overwrites nothing.
    let is_locked = file.lock().is_ok();
    let original_length = file.metadata()?.len();
    let mut encoder = Encoder::new(path, file.try_clone()?);
    let written = encoder.write_all(bytes).and(encoder.finish()).and_then(|file| file.sync_all());
    if written.is_err() && is_locked {
        let _ = file.set_len(original_length);
    }
    written
}
