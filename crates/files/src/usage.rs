//! Tracks the files that a run reads and writes, so that no output overwrites another of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::{Diagnostic, FileId, is_stream};

/// The way in which a run accesses a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The run reads the file.
    Read,
    /// The run appends to the file, which preserves its content.
    Append,
    /// The run replaces the file, which conflicts with any other access.
    Replace,
}

/// The files of a run, each with the first access that was registered for it.
#[derive(Clone, Debug, Default)]
pub struct FileUsage {
    files: BTreeMap<FileId, (Access, PathBuf)>,
}

impl FileUsage {
    /// Fails if `access` to `path` conflicts with a registered access to the same file.
    pub fn check(&self, path: &Path, access: Access) -> Result<(), Diagnostic> {
        let Some((earlier_access, earlier_path)) = self.files.get(&FileId::new(path)) else {
            return Ok(());
        };
        let (output, other_access, other) = match (access, *earlier_access) {
            (Access::Replace, _) if is_stream(path) => return Ok(()),
            (Access::Replace, _) => (path, *earlier_access, earlier_path.as_path()),
            (_, Access::Replace) => (earlier_path.as_path(), access, path),
            _ => return Ok(()),
        };
        let other = other.display();
        let message = match other_access {
            Access::Read => format!("this is the input `{other}`, so it will not be overwritten"),
            _ => format!("two outputs would write to the file `{other}`"),
        };
        Err(Diagnostic::about_file(&output.display().to_string(), message)
            .with_note("give the output another name"))
    }

    /// Like [`check`](Self::check), and then records the access.
    pub fn register(&mut self, path: &Path, access: Access) -> Result<(), Diagnostic> {
        self.check(path, access)?;
        if access == Access::Read || !is_stream(path) {
            self.files.entry(FileId::new(path)).or_insert_with(|| (access, path.to_owned()));
        }
        Ok(())
    }

    /// Returns the paths that are registered with `access`.
    pub fn list_paths(&self, access: Access) -> impl Iterator<Item = &Path> {
        self.files.values().filter(move |usage| usage.0 == access).map(|usage| usage.1.as_path())
    }
}
