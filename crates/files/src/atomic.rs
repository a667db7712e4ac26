//! Output that replaces a file only once it is complete.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::TempPath;

use crate::Diagnostic;
use crate::compression::Encoder;
use crate::target::{is_stream, parse_descriptor, resolve_links};
use crate::temporary::create_temporary_file;

const BUFFER_BYTES: usize = 64 << 10;

/// A buffered output file, compressed if its name ends in `.gz` or `.bz2`.
///
/// Output goes to a temporary file that [`commit`](Self::commit) renames to the target, so dropping
/// an `AtomicFile` leaves an existing file unchanged. Devices and pipes are written directly.
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<Encoder>,
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: TempPath,
    target: PathBuf,
}

impl AtomicFile {
    /// Opens the output. Fails immediately if `path` is not writable, so call it before long work.
    pub fn create(path: &Path) -> Result<Self, Diagnostic> {
        let (file, replacement) =
            open_target(path).map_err(|error| make_write_error(path, &error))?;
        let writer = BufWriter::with_capacity(BUFFER_BYTES, Encoder::new(path, file));
        Ok(Self { path: path.to_owned(), writer, replacement })
    }

    /// Fails if `path` is not writable. Does not modify the file.
    pub fn check_writable(path: &Path) -> Result<(), Diagnostic> {
        // Opening and closing a named pipe would tell its reader that the output has ended.
        let is_pipe_or_device = is_stream(path) && path.exists() && !path.is_file();
        if is_pipe_or_device { Ok(()) } else { Self::create(path).map(drop) }
    }

    /// Creates the output at `path`, calls `write` on it and commits it.
    pub fn write_with(
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let mut file = Self::create(path)?;
        write(&mut file).map_err(|error| make_write_error(path, &error))?;
        file.commit()
    }

    /// Flushes the output and renames the temporary file to the target.
    pub fn commit(self) -> Result<(), Diagnostic> {
        let finish = || -> io::Result<()> {
            let file = self.writer.into_inner()?.finish()?;
            if let Some(Replacement { temporary, target }) = self.replacement {
                file.sync_all()?;
                temporary.persist(target)?;
            }
            Ok(())
        };
        finish().map_err(|error| make_write_error(&self.path, &error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub(crate) fn make_write_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::about_file(
        &path.display().to_string(),
        format_args!("cannot write the file: {error}"),
    )
}

fn open_target(path: &Path) -> io::Result<(File, Option<Replacement>)> {
    // Renaming over a symbolic link would remove the link, so its target is replaced.
    let target = resolve_links(path)?;
    if parse_descriptor(&target).is_some() {
        return Ok((open_descriptor(&target)?, None));
    }
    let names_directory = target.to_string_lossy().ends_with(is_separator);
    let permissions = match File::options().write(true).open(&target) {
        Ok(file) if file.metadata()?.is_file() => Some(file.metadata()?.permissions()),
        Ok(device) => return Ok((device, None)),
        Err(error) if error.kind() == ErrorKind::NotFound && !names_directory => None,
        Err(error) => return Err(error),
    };
    let directory = target.parent().ok_or(ErrorKind::IsADirectory)?;
    let (file, temporary) = create_temporary_file(directory)?.into_parts();
    if let Some(permissions) = permissions {
        file.set_permissions(permissions)?;
    }
    Ok((file, Some(Replacement { temporary, target })))
}

/// Opens a path such as `/dev/fd/1`, the target of `/dev/stdout`. The descriptor may refer to a
/// file that the shell opened, which must be written at its current offset and never replaced.
fn open_descriptor(target: &Path) -> io::Result<File> {
    #[cfg(unix)]
    use std::os::fd::AsFd;

    match parse_descriptor(target) {
        #[cfg(unix)]
        Some("1") => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        #[cfg(unix)]
        Some("2") => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => File::options().append(true).open(target),
    }
}
