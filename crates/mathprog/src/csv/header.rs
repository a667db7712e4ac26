//! Finds a table's header: the first record that contains all fields that the statement names.
//!
//! Title rows do not determine the delimiter, so each delimiter is tried.

use std::cmp::Reverse;

use ::csv::{Reader, ReaderBuilder};

/// The implicit field whose value is the record number.
pub const RECORD_NUMBER: &str = "RECNO";
/// The delimiters in order of preference, for the case that several give the same header.
const DELIMITERS: [u8; 3] = *b",;\t";
/// The number of records that may precede the header.
const MAX_TITLE_ROWS: usize = 100;

#[derive(Clone, Copy)]
pub struct Header {
    /// The byte offset of the header in the text.
    pub offset: usize,
    pub delimiter: u8,
}

/// If no record contains all of `names`, returns the first with the most matches, for the error
/// message.
pub fn find_header(text: &str, names: &[&str]) -> Header {
    let preamble = text.split_inclusive(['\n', '\r']).take_while(|line| is_preamble(line));
    let start: usize = preamble.map(str::len).sum();
    let mut candidates = Vec::new();
    for delimiter in DELIMITERS {
        let mut reader = create_reader(&text[start..], delimiter);
        for record in reader.records().map_while(Result::ok).take(MAX_TITLE_ROWS + 1) {
            let is_present = |name: &&&str| {
                **name == RECORD_NUMBER
                    || record.iter().any(|field| field.trim().eq_ignore_ascii_case(name))
            };
            let match_count = names.iter().filter(is_present).count();
            let offset = start + record.position().map_or(0, |position| position.byte() as usize);
            // A title may equal the only field that the statement names.
            let text_count = record.iter().filter(|field| !field.is_empty()).count();
            let is_title = record.len() > 1 && text_count == 1;
            let rank = (Reverse(match_count), is_title, offset, record.len() == 1);
            candidates.push((rank, Header { offset, delimiter }));
            if match_count == names.len() && !is_title {
                break;
            }
        }
    }
    let best = candidates.into_iter().min_by_key(|(rank, _)| *rank);
    best.map_or(Header { offset: start, delimiter: DELIMITERS[0] }, |(_, header)| header)
}

/// Whether a line is empty, a comment or Excel's `sep=;`. A lone `#` is the name of a field.
fn is_preamble(line: &str) -> bool {
    match line.trim_end_matches(['\r', '\n']).as_bytes() {
        [] => true,
        [b's', b'e', b'p', b'=', delimiter] => DELIMITERS.contains(delimiter),
        [b'#', b',' | b';', ..] => false,
        [first, ..] => *first == b'#',
    }
}

pub fn create_reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}
