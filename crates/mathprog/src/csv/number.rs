//! Numbers as spreadsheets format them, with a decimal comma or with thousands separators.
//!
//! Each number is parsed twice: with `.` as the decimal mark, and with `,`. Most are valid with
//! only one. The others, such as `1,200` and `1.200`, are resolved from the rest of the table or
//! rejected.

use std::cell::OnceCell;

use orbitope_files::unescape_byte;

use super::records::{Field, Records};
use crate::atom::parse_number;
use crate::error::Result;

/// Thousands separators that are never a decimal mark: apostrophes and spaces.
const GROUP_SEPARATORS: [char; 6] = ['\'', '’', ' ', '\u{a0}', '\u{2009}', '\u{202f}'];
/// The no-break space of the Windows code pages.
const NO_BREAK_SPACE_BYTE: u8 = 0xA0;

/// Parses `text` with a decimal point, and with a decimal comma.
pub(super) fn parse_with_each_mark(text: &str) -> [Option<f64>; 2] {
    [('.', ','), (',', '.')].map(|(mark, separator)| parse_formatted(text.trim(), mark, separator))
}

fn parse_formatted(text: &str, decimal_mark: char, separator: char) -> Option<f64> {
    if !text.contains([',', '−', separator])
        && let Some(number) = parse_number(text)
    {
        return Some(number);
    }
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("+", text.strip_prefix('+').unwrap_or(text)),
    };
    let (integer, fraction) = match unsigned.split_once(decimal_mark) {
        Some((_, "")) => return None,
        parts => parts.unwrap_or((unsigned, "")),
    };
    let is_separator = |character| {
        character == separator
            || GROUP_SEPARATORS.contains(&character)
            || unescape_byte(character) == Some(NO_BREAK_SPACE_BYTE)
    };
    let groups: Vec<&str> = integer.split(is_separator).collect();
    let has_valid_groups = match &groups[..] {
        // India groups all but the last three digits in pairs.
        [first, middle @ .., last] => {
            let has_width = |width| {
                (1..=width).contains(&first.len()) && middle.iter().all(|it| it.len() == width)
            };
            !first.starts_with('0') && last.len() == 3 && (has_width(3) || has_width(2))
        }
        _ => true,
    };
    parse_number(&format!("{sign}{}.{fraction}", groups.concat())).filter(|_| has_valid_groups)
}

/// Reads the numbers of one table.
pub struct NumberReader<'a> {
    /// The table, at its first record.
    records: Records<'a>,
    numeric_columns: Vec<usize>,
    /// Whether any number is valid only with a decimal point, and any only with a decimal comma.
    decimal_marks: OnceCell<[bool; 2]>,
}

impl<'a> NumberReader<'a> {
    pub fn new(records: Records<'a>, numeric_columns: Vec<usize>) -> Self {
        Self { records, numeric_columns, decimal_marks: OnceCell::new() }
    }

    /// Reads the value of a numeric parameter. Returns `None` if `field` is not a number.
    pub fn read_value(&self, field: &Field) -> Result<Option<f64>> {
        let (with_point, with_comma) = match parse_with_each_mark(field.text) {
            [Some(with_point), Some(with_comma)] if with_point != with_comma => {
                (with_point, with_comma)
            }
            [with_point, with_comma] => return Ok(with_point.or(with_comma)),
        };
        let [has_point, has_comma] = *self.decimal_marks.get_or_init(|| self.find_decimal_marks());
        // Spreadsheets delimit with semicolons where the comma is the decimal mark.
        let has_semicolons = self.records.delimiter() == b';';
        let has_no_comma = !field.text.contains(',');
        if has_no_comma && !has_comma && (has_point || !has_semicolons) {
            return Ok(Some(with_point));
        }
        if has_comma && !has_point && (has_semicolons || !has_no_comma) {
            return Ok(Some(with_comma));
        }
        let (fractional, integral) =
            if has_no_comma { (with_point, with_comma) } else { (with_comma, with_point) };
        let text = field.text.trim();
        let message = format!("`{text}` is ambiguous: it may be {integral} or {fractional}");
        Err(field
            .span
            .make_error(message)
            .with_hint(format!("write `{integral}` or `{fractional:.4}`")))
    }

    /// Reads a key. A key may be text, so only a decimal comma in a semicolon-delimited table is
    /// recognised.
    pub fn read_key(&self, field: &Field) -> Result<Option<f64>> {
        if field.is_quoted {
            return Ok(None);
        }
        let has_decimal_comma = self.records.delimiter() == b';'
            && field.text.contains(',')
            && parse_number(&field.text.replace(',', ".")).is_some();
        if has_decimal_comma { self.read_value(field) } else { Ok(parse_number(field.text)) }
    }

    fn find_decimal_marks(&self) -> [bool; 2] {
        let (mut records, mut marks) = (self.records.restart(), [false; 2]);
        // The main pass reports a malformed record.
        while let Ok(true) = records.advance() {
            for &column in &self.numeric_columns {
                match records.iter_fields().nth(column).map(parse_with_each_mark) {
                    Some([Some(_), None]) => marks[0] = true,
                    Some([None, Some(_)]) => marks[1] = true,
                    _ => {}
                }
            }
        }
        marks
    }
}
