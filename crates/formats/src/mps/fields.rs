//! Splits a record into fields.

use std::ops::Range;

use orbitope_files::unescape_byte;

/// The columns, counted from 0, of the six fields of fixed format.
const FIXED_FIELDS: [Range<usize>; 6] = [1..3, 4..12, 14..22, 24..36, 39..47, 49..61];
/// Punched-card files have a sequence number that starts in this column.
const SEQUENCE_COLUMN: usize = 72;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Whitespace separates the fields.
    Free,
    /// Fields have fixed columns, so names may contain spaces.
    Fixed,
}

impl Layout {
    /// Collects the non-blank fields of `line` in `fields`, up to the first for which
    /// `opens_comment(index, text)` is true. Returns `None` if `line` does not fit the layout.
    pub fn split_fields<'a>(
        self,
        line: &'a str,
        fields: &mut Vec<&'a str>,
        opens_comment: impl Fn(usize, &str) -> bool,
    ) -> Option<()> {
        fields.clear();
        if self == Self::Free {
            // One extra field is enough to reject the record.
            for word in line.split_ascii_whitespace().take(FIXED_FIELDS.len() + 1) {
                if opens_comment(fields.len(), word) {
                    break;
                }
                fields.push(word);
            }
            return Some(());
        }
        let extract = |columns: Range<usize>| {
            let offsets = find_offset(line, columns.start)?..find_offset(line, columns.end)?;
            Some(line[offsets].trim_ascii())
        };
        let mut gap_start = 0;
        for columns in FIXED_FIELDS {
            extract(gap_start..columns.start).filter(|gap| gap.is_empty())?;
            gap_start = columns.end;
            match extract(columns)? {
                "" => {}
                field if opens_comment(fields.len(), field) => return Some(()),
                field => fields.push(field),
            }
        }
        extract(gap_start..SEQUENCE_COLUMN)?.is_empty().then_some(())
    }
}

/// The offset in `line` of `column`, or `None` if that is inside a character. Columns count the
/// bytes of the file, in which an escaped byte is shorter than in `line`.
fn find_offset(line: &str, column: usize) -> Option<usize> {
    let column_in_line = column.min(line.len());
    if line.as_bytes()[..column_in_line].is_ascii() {
        return Some(column_in_line);
    }
    let mut current = 0;
    for (offset, character) in line.char_indices() {
        if current >= column {
            return (current == column).then_some(offset);
        }
        current += unescape_byte(character).map_or(character.len_utf8(), |_| 1);
    }
    (current <= column).then_some(line.len())
}
