//! Exclusive use of a file that is replaced atomically.
//!
//! Replacement would discard a lock on the file itself, so the lock is on `.NAME.orbitope-lock`
//! beside it. The operating system releases the lock of a killed process.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::target::resolve_links;

/// A held lock. Dropping it removes the lock file.
#[derive(Debug)]
pub struct FileLock {
    lock_path: PathBuf,
    _handle: Handle,
}

/// The reason why a [`FileLock`] was not acquired.
#[derive(Debug)]
pub enum LockError {
    /// Another `FileLock`, of this process or another, holds the lock.
    InUse,
    /// The file system does not lock files.
    Unsupported(io::Error),
    /// The lock file cannot be created.
    Io(io::Error),
}

impl From<io::Error> for LockError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl FileLock {
    /// Locks the file at `path`, which need not exist, without waiting.
    pub fn try_acquire(path: &Path) -> Result<Self, LockError> {
        let target = resolve_links(path)?;
        let name = target.file_name().ok_or(io::Error::from(ErrorKind::IsADirectory))?;
        let lock_name = OsString::from_iter([".".as_ref(), name, ".orbitope-lock".as_ref()]);
        let lock_path = target.with_file_name(lock_name);
        loop {
            let file = File::options().append(true).create(true).open(&lock_path)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Err(LockError::InUse),
                Err(TryLockError::Error(error)) => return Err(LockError::Unsupported(error)),
            }
            // The previous holder may have removed the file between the open and the lock.
            let handle = Handle::from_file(file)?;
            match Handle::from_path(&lock_path) {
                Ok(current) if current == handle => return Ok(Self { lock_path, _handle: handle }),
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // A leftover lock file is unlocked, so it blocks no process.
        let _ = fs::remove_file(&self.lock_path);
    }
}
