//! Numbers and interned strings in one word, so that tuples hash and compare as integers.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::format::write_number;

/// A finite number, or a string whose index in a [`SymbolTable`] is the payload of a NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Atom(u64);

const TEXT_TAG: u64 = 0x7FFC_0000;

impl Atom {
    pub const ZERO: Self = Self(0);

    #[inline]
    pub fn from_number(value: f64) -> Self {
        // Adding zero turns -0 into 0, so that equal numbers have equal bits.
        Self((value + 0.0).to_bits())
    }

    #[inline]
    pub fn as_number(self) -> Option<f64> {
        (self.0 >> 32 != TEXT_TAG).then(|| f64::from_bits(self.0))
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }
}

/// The interned strings of a run.
#[derive(Default)]
pub struct SymbolTable {
    texts: Vec<Box<str>>,
    indices: HashTable<u32>,
}

impl SymbolTable {
    pub fn intern(&mut self, text: &str) -> Atom {
        let Self { texts, indices } = self;
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let entry = indices.entry(
            hash(text),
            |&index| *texts[index as usize] == *text,
            |&index| hash(&texts[index as usize]),
        );
        let index = entry.or_insert_with(|| {
            texts.push(text.into());
            (texts.len() - 1) as u32
        });
        Atom(TEXT_TAG << 32 | u64::from(*index.get()))
    }

    /// Returns the string of `atom`, or its number in MathProg's format.
    pub fn get_text(&self, atom: Atom) -> Cow<'_, str> {
        match atom.as_number() {
            Some(_) => self.format_atom(atom).into(),
            None => Cow::Borrowed(&self.texts[atom.0 as u32 as usize]),
        }
    }

    /// Numbers come before strings, and strings are in byte order.
    #[inline]
    pub fn compare(&self, left: Atom, right: Atom) -> Ordering {
        match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => left.total_cmp(&right),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => self.get_text(left).cmp(&self.get_text(right)),
        }
    }

    /// Formats `atom` for names and `display`. A string is quoted unless it is a valid unquoted
    /// symbol.
    pub fn format_atom(&self, atom: Atom) -> String {
        self.format_tuple(&[atom])
    }

    /// Formats `tuple` as `a` or `(a,1)`.
    pub fn format_tuple(&self, tuple: &[Atom]) -> String {
        let mut out = String::new();
        self.write_list(&mut out, tuple);
        if tuple.len() > 1 { format!("({out})") } else { out }
    }

    /// Formats a member as `x` or `x[a,1]`.
    pub fn format_member(&self, name: &str, subscripts: &[Atom]) -> String {
        let mut out = String::new();
        self.write_member(&mut out, name, subscripts);
        out
    }

    pub fn write_member(&self, out: &mut String, name: &str, subscripts: &[Atom]) {
        out.push_str(name);
        if !subscripts.is_empty() {
            out.push('[');
            self.write_list(out, subscripts);
            out.push(']');
        }
    }

    fn write_list(&self, out: &mut String, atoms: &[Atom]) {
        for (index, &atom) in atoms.iter().enumerate() {
            if index > 0 {
                out.push(',');
            }
            match atom.as_number() {
                Some(number) => write_number(out, number),
                None => write_quoted(out, &self.get_text(atom)),
            }
        }
    }
}

fn write_quoted(out: &mut String, text: &str) {
    let is_unquoted = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(is_word_byte);
    if is_unquoted {
        out.push_str(text);
    } else {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    }
}

/// Whether a byte may be part of an unquoted string in a data section.
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'-' | b'.')
}

/// Parses all of `text` as a finite, signed numeric literal.
pub fn parse_number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
