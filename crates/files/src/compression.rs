//! Compression, selected by the file suffix, and the limits on the decompressed size.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use bzip2::{bufread::MultiBzDecoder, write::BzEncoder};
use flate2::{bufread::MultiGzDecoder, write::GzEncoder};

/// The maximum size of a file, after decompression.
const MAX_BYTES: u64 = 8 << 30;
/// The decompressed size that is allowed at any compression ratio.
const FREE_EXPANSION_BYTES: u64 = 256 << 20;
/// The maximum compression ratio beyond `FREE_EXPANSION_BYTES`. Repeated bytes reach 1,000 in gzip.
const MAX_EXPANSION_RATIO: u64 = 200;
/// The number of bytes that are decompressed between two checks of the limits.
const STEP_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Bzip2,
}

impl Compression {
    fn from_path(path: &Path) -> Option<Self> {
        match get_suffix(path)?.as_str() {
            "gz" => Some(Self::Gzip),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }
}

fn get_suffix(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_lowercase())
}

/// Returns the lower-case suffix before any compression suffix: `mps` for `Model.MPS.gz`.
pub fn get_format_suffix(path: &Path) -> Option<String> {
    match Compression::from_path(path) {
        Some(_) => get_suffix(Path::new(path.file_stem()?)),
        None => get_suffix(path),
    }
}

/// Reads the file at `path`, and decompresses it if its suffix requires that.
pub(crate) fn read_decompressed(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    check_size(size)?;
    let mut file_bytes = Vec::new();
    file_bytes.try_reserve_exact(size as usize)?;
    // The size of a pipe is unknown until it is read to the end.
    check_size(file.take(MAX_BYTES + 1).read_to_end(&mut file_bytes)? as u64)?;
    match Compression::from_path(path) {
        None => Ok(file_bytes),
        Some(Compression::Gzip) => {
            decompress_with_limit(MultiGzDecoder::new(&file_bytes[..]), |decoder| {
                file_bytes.len() - decoder.get_ref().len()
            })
        }
        Some(Compression::Bzip2) => {
            decompress_with_limit(MultiBzDecoder::new(&file_bytes[..]), |decoder| {
                file_bytes.len() - decoder.get_ref().len()
            })
        }
    }
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES {
        return Err(io::Error::other(format!(
            "its size is over the limit of {} GiB",
            MAX_BYTES >> 30
        )));
    }
    Ok(())
}

/// The size limit grows with the compressed bytes `consumed` so far, so a decompression bomb is
/// rejected early, whatever its length.
fn decompress_with_limit<D: Read>(
    mut decoder: D,
    consumed: impl Fn(&D) -> usize,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while decoder.by_ref().take(STEP_BYTES).read_to_end(&mut bytes)? > 0 {
        let size = bytes.len() as u64;
        check_size(size)?;
        if size > FREE_EXPANSION_BYTES + MAX_EXPANSION_RATIO * consumed(&decoder) as u64 {
            return Err(io::Error::other(format!(
                "it expands past the limit of {} MiB plus {MAX_EXPANSION_RATIO} times its \
                 compressed size; if it is a real model, decompress it first",
                FREE_EXPANSION_BYTES >> 20
            )));
        }
    }
    Ok(bytes)
}

/// A file writer with the compression that the file's suffix selects.
pub(crate) enum Encoder {
    Uncompressed(File),
    Gzip(Box<GzEncoder<File>>),
    Bzip2(BzEncoder<File>),
}

impl Encoder {
    pub fn new(path: &Path, file: File) -> Self {
        match Compression::from_path(path) {
            None => Self::Uncompressed(file),
            Some(Compression::Gzip) => Self::Gzip(GzEncoder::new(file, Default::default()).into()),
            Some(Compression::Bzip2) => Self::Bzip2(BzEncoder::new(file, Default::default())),
        }
    }

    /// Ends the compressed stream.
    pub fn finish(self) -> io::Result<File> {
        match self {
            Self::Uncompressed(file) => Ok(file),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Uncompressed(file) => file,
            Self::Gzip(encoder) => encoder,
            Self::Bzip2(encoder) => encoder,
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
