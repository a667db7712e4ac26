//! The temporary files of atomic output, and the removal of those that a killed process left.
//!
//! A process locks each of its temporary files for as long as the file exists. The operating
//! system releases the locks of a dead process, so a temporary file that can be locked is stale.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

const PREFIX: &str = ".orbitope-";
const RANDOM_LENGTH: usize = 20;
const SUFFIX: &str = ".tmp";
/// A process lists a directory at most once in this interval. Listing it for every file would take
/// quadratic time when many files are written.
const SCAN_INTERVAL: Duration = Duration::from_secs(60);

/// Creates a locked temporary file in `directory`, after removing the stale ones there.
pub(crate) fn create_temporary_file(directory: &Path) -> io::Result<NamedTempFile> {
    if claim_scan(directory) {
        remove_stale_files(directory);
    }
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_LENGTH).suffix(SUFFIX).make_in(directory, |path| {
        let file = File::create_new(path)?;
        // If the file system has no locks, `remove_stale_files` cannot lock the file either.
        let _ = file.lock();
        // Another process may have removed the file before it was locked. On this error, the
        // builder tries another name.
        if path.try_exists()? { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
    })
}

/// Returns whether `directory` is yet to be scanned in the current interval, and marks it scanned.
fn claim_scan(directory: &Path) -> bool {
    static SCANNED: Mutex<Option<(Instant, BTreeSet<PathBuf>)>> = Mutex::new(None);
    let mut scanned = SCANNED.lock().unwrap_or_else(PoisonError::into_inner);
    scanned.take_if(|(interval_start, _)| interval_start.elapsed() > SCAN_INTERVAL);
    scanned.get_or_insert_with(|| (Instant::now(), BTreeSet::new())).1.insert(directory.to_owned())
}

/// Errors are ignored: another user's stale file must not prevent this process's output.
fn remove_stale_files(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary_name)
            && entry.file_type().is_ok_and(|file_type| file_type.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_temporary_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix(SUFFIX)).is_some_and(|random| {
        random.len() == RANDOM_LENGTH && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}
