//! Resolves symbolic links, and identifies the file that a path refers to.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The limit of Linux on a chain of symbolic links. Opening a longer chain fails with `ELOOP`.
const MAX_LINKS: usize = 40;

/// Resolves `path` to an absolute path that is not a symbolic link, or that names a file
/// descriptor. Unlike [`fs::canonicalize`], it follows a link to a file that does not exist yet.
pub(crate) fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&target) {
            Ok(link) if parse_descriptor(&target).is_none() => {
                target.pop();
                target.push(link);
            }
            _ => break,
        }
    }
    Ok(target)
}

/// Returns the number in a path such as `/dev/fd/1`, to which `/dev/stdout` links.
pub(crate) fn parse_descriptor(target: &Path) -> Option<&str> {
    target.strip_prefix("/dev/fd").or(target.strip_prefix("/proc/self/fd")).ok()?.to_str()
}

/// Whether `path` is a device, a pipe or a file descriptor, which an output never replaces.
pub fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
        || resolve_links(path).is_ok_and(|target| parse_descriptor(&target).is_some())
}

/// Identifies a file, existing or not, independently of the path that refers to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileId(Identity);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    CanonicalPath(PathBuf),
    /// Only for a file with several hard links, since atomic replacement changes a file's inode.
    #[cfg(unix)]
    Inode {
        device: u64,
        number: u64,
    },
}

impl FileId {
    /// Identifies the file at `path`. If `path` cannot be resolved, it is the identifier.
    pub fn new(path: &Path) -> Self {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;

            if let Some(file) = path.metadata().ok().filter(|it| it.is_file() && it.nlink() > 1) {
                return Self(Identity::Inode { device: file.dev(), number: file.ino() });
            }
        }
        let canonical = path.canonicalize().ok().or_else(|| {
            let target = resolve_links(path).ok()?;
            Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
        });
        Self(Identity::CanonicalPath(canonical.unwrap_or_else(|| path.to_owned())))
    }
}
