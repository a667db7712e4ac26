//! Standard output, and its copy in the file of `--log`.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use orbitope_files::Unescaper;

use crate::console::Stream;
use crate::error::CommandError;

pub struct Terminal {
    stream: Stream,
    /// The log is not written atomically, so that it can be read during a long solve.
    log: Option<Unescaper<BufWriter<File>>>,
    /// The path of a log that is not open yet, and its text so far.
    deferred_log: Option<(PathBuf, Vec<u8>)>,
    is_mid_line: bool,
}

impl Terminal {
    pub fn new() -> Self {
        Self { stream: Stream::stdout(), log: None, deferred_log: None, is_mid_line: false }
    }

    /// Starts to copy to `path`. If the model `may_read_tables` and the file could be one, it is
    /// left as it is until [`open_deferred_log`](Self::open_deferred_log).
    pub fn start_log(&mut self, path: &Path, may_read_tables: bool) -> Result<(), CommandError> {
        self.deferred_log = Some((path.to_owned(), Vec::new()));
        if may_read_tables && could_be_table(path) { Ok(()) } else { self.open_deferred_log() }
    }

    pub fn open_deferred_log(&mut self) -> Result<(), CommandError> {
        let Some((path, text)) = self.deferred_log.take() else { return Ok(()) };
        let log = File::create(&path).and_then(|file| {
            let mut log = Unescaper(BufWriter::new(file));
            log.write_all(&text).map(|()| log)
        });
        self.log = Some(log.map_err(|error| {
            CommandError::for_file(&path, format_args!("cannot write the file: {error}"))
        })?);
        Ok(())
    }

    /// Writes `line` on a new line. A write error is reported by the final flush, so that it cannot
    /// abort a solve.
    pub fn log_line(&mut self, line: impl Display) {
        let start = if self.is_mid_line { "\n" } else { "" };
        let _ = writeln!(self, "{start}{line}").and_then(|()| self.flush());
    }
}

/// Whether `path` is a file with any content but the log of an earlier run.
fn could_be_table(path: &Path) -> bool {
    const LOG_START: &[u8] = b"GLPSOL";
    let mut start = Vec::new();
    let mut read_start = || File::open(path)?.take(LOG_START.len() as u64).read_to_end(&mut start);
    path.is_file() && read_start().is_ok_and(|length| length > 0) && start != LOG_START
}

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.is_mid_line = bytes.last().map_or(self.is_mid_line, |&last| last != b'\n');
        self.stream.write_all(bytes)?;
        self.log.as_mut().map_or(Ok(()), |log| log.write_all(bytes))?;
        if let Some((_, text)) = &mut self.deferred_log {
            text.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()?;
        self.log.as_mut().map_or(Ok(()), Write::flush)
    }
}
