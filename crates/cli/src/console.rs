//! Standard output and standard error. A closed pipe, as in `orbitope ... | head`, is not an error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use orbitope_files::Unescaper;

/// Writes `line` to standard error. Write errors are ignored, so that they cannot abort a solve.
pub fn log(line: impl Display) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A standard stream that discards what is written once its pipe has closed.
pub struct Stream {
    inner: Box<dyn Write>,
    is_mid_line: bool,
    is_terminal: bool,
    is_closed: bool,
}

impl Stream {
    /// Standard output. Unless it is a terminal, non-UTF-8 bytes of the input are written unchanged.
    pub fn stdout() -> Self {
        let stream = Self::utf8_stdout();
        if stream.is_terminal {
            return stream;
        }
        Self { inner: Box::new(Unescaper(stream.inner)), ..stream }
    }

    /// Standard output that is always valid UTF-8, as JSON requires.
    pub fn utf8_stdout() -> Self {
        Self::new(io::stdout())
    }

    pub fn stderr() -> Self {
        Self::new(io::stderr())
    }

    /// A terminal is not buffered, so that it shows a model's `printf` output immediately.
    fn new(stream: impl Write + IsTerminal + 'static) -> Self {
        let is_terminal = stream.is_terminal();
        let inner: Box<dyn Write> =
            if is_terminal { Box::new(stream) } else { Box::new(BufWriter::new(stream)) };
        Self { inner, is_mid_line: false, is_terminal, is_closed: false }
    }

    pub fn supports_colour(&self) -> bool {
        self.is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// Whether a write has found the pipe closed.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Ends a line that a model's `printf` left open, and flushes.
    pub fn end_line(&mut self) -> io::Result<()> {
        if self.is_mid_line {
            writeln!(self)?;
        }
        self.flush()
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_closed_pipe(self.inner.write_all(bytes), &mut self.is_closed)?;
        self.is_mid_line = bytes.last().map_or(self.is_mid_line, |&last| last != b'\n');
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_closed_pipe(self.inner.flush(), &mut self.is_closed)
    }
}

fn ignore_closed_pipe(result: io::Result<()>, is_closed: &mut bool) -> io::Result<()> {
    *is_closed |= result.as_ref().is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
    if *is_closed { Ok(()) } else { result }
}
