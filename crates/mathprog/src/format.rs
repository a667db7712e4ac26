//! Formats numbers with the conversions of C's `printf`, which MathProg adopts.

use orbitope_files::decimal::{format_exponential, format_fixed, format_general};

use crate::limits::MAX_TEXT_BYTES;

/// The significant digits with which MathProg turns a number into a string.
const DIGITS: usize = 15;

/// Writes a number as `%.15g` does.
pub fn write_number(out: &mut String, number: f64) {
    let integer = number as i64;
    if integer as f64 == number && number.abs() < 1e15 {
        out.push_str(itoa::Buffer::new().format(integer));
    } else {
        out.push_str(&format_general(number, DIGITS, false));
    }
}

/// One conversion specification, such as `%-8.3f`.
pub struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    pub letter: char,
}

impl<'a> Conversion<'a> {
    /// Parses what follows a `%`, and returns the rest of the format too.
    pub fn parse(text: &'a str) -> Result<(Self, &'a str), String> {
        let count = |text: &'a str| {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            match &text[..text.len() - rest.len()] {
                "" => Ok((0, rest)),
                digits => match digits.parse() {
                    Ok(count @ ..=MAX_TEXT_BYTES) => Ok((count, rest)),
                    _ => Err(format!("a width or precision is at most {MAX_TEXT_BYTES}")),
                },
            }
        };
        let after_flags = text.trim_start_matches(['-', '+', ' ', '#', '0']);
        let flags = &text[..text.len() - after_flags.len()];
        let (width, rest) = count(after_flags)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => count(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        match rest.chars().next() {
            Some(letter) if "difFeEgGs".contains(letter) => {
                Ok((Self { flags, width, precision, letter }, &rest[1..]))
            }
            _ => Err("a `%` in a format must be followed by one of `d i f F e E g G s %`".into()),
        }
    }

    pub fn write_text(&self, out: &mut String, text: &str) {
        let truncation = self.precision.and_then(|precision| text.char_indices().nth(precision));
        self.write_padded(out, "", &text[..truncation.map_or(text.len(), |(end, _)| end)], false);
    }

    pub fn write_number(&self, out: &mut String, number: f64) {
        let is_integer = matches!(self.letter, 'd' | 'i');
        let number = if is_integer { (number + 0.5).floor() } else { number };
        let (magnitude, precision) = (number.abs(), self.precision.unwrap_or(6));
        let keeps_point = self.flags.contains('#');
        let mut digits = match self.letter.to_ascii_lowercase() {
            'f' => format_fixed(magnitude, precision, keeps_point),
            'e' => format_exponential(magnitude, precision, keeps_point),
            'g' => format_general(magnitude, precision.max(1), keeps_point),
            _ if magnitude == 0.0 && precision == 0 => String::new(),
            _ => format!("{magnitude:0width$.0}", width = self.precision.unwrap_or(0)),
        };
        if self.letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let plus = ["+", " "].into_iter().find(|flag| self.flags.contains(flag));
        let sign = if number < 0.0 { "-" } else { plus.unwrap_or("") };
        let pads_with_zeros = self.flags.contains('0') && !(is_integer && self.precision.is_some());
        self.write_padded(out, sign, &digits, pads_with_zeros);
    }

    fn write_padded(&self, out: &mut String, sign: &str, body: &str, with_zeros: bool) {
        let padding = self.width.saturating_sub(sign.len() + body.chars().count());
        match (self.flags.contains('-'), with_zeros) {
            (true, _) => out.extend([sign, body, &" ".repeat(padding)]),
            (false, true) => out.extend([sign, &"0".repeat(padding), body]),
            (false, false) => out.extend([&" ".repeat(padding), sign, body]),
        }
    }
}
