//! Bytes that are not UTF-8, carried through a `str` without guessing their encoding.
//!
//! Each such byte is represented by its own private-use character, U+10FE80 to U+10FEFF, in the
//! manner of Python's `surrogateescape` (PEP 383). Names that differ in a byte therefore stay
//! distinct, and an output file can hold the bytes of the input.

use std::io::{self, Write};

/// The character for byte `b` is `ESCAPE_BASE + b`.
const ESCAPE_BASE: u32 = 0x10_FE00;
/// The first UTF-8 byte of every escape character.
const ESCAPE_LEAD_BYTE: u8 = 0xF4;

/// Decodes UTF-8, and escapes each byte that is not part of a valid sequence.
pub(crate) fn escape_invalid_bytes(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

/// Returns the input byte that `character` represents, if it is an escaped byte.
pub fn unescape_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(ESCAPE_BASE)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// Whether `character` is an escaped byte that an unquoted name may contain.
///
/// The Windows code pages have dashes at 0x96 and 0x97, and a no-break space at 0xA0. In a name,
/// these would silently join two tokens.
pub fn is_escaped_letter(character: char) -> bool {
    unescape_byte(character).is_some_and(|byte| !matches!(byte, 0x96 | 0x97 | 0xA0))
}

/// A writer of text that turns escaped bytes back into the bytes of the input.
///
/// Each write must consist of complete characters, as those of `write!` do.
pub struct Unescaper<W>(pub W);

impl<W: Write> Write for Unescaper<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut start = 0;
        for index in memchr::memchr_iter(ESCAPE_LEAD_BYTE, bytes) {
            let encoded = bytes.get(index..index + 4).and_then(|four| str::from_utf8(four).ok());
            if let Some(byte) = encoded.and_then(|text| unescape_byte(text.chars().next()?)) {
                self.0.write_all(&bytes[start..index])?;
                self.0.write_all(&[byte])?;
                start = index + 4;
            }
        }
        self.0.write_all(&bytes[start..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
