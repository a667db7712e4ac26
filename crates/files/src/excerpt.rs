//! The part of a source line that a diagnostic shows.

use std::ops::Range;

/// The maximum number of bytes that are shown on each side of the caret.
const CONTEXT_BYTES: usize = 60;
const ELLIPSIS: &str = "...";
const LINE_ENDS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Debug)]
pub(crate) struct Excerpt {
    /// The 1-based line number.
    pub line: usize,
    /// The 1-based column of the caret in the untruncated line.
    pub column: usize,
    pub text: String,
    /// The bytes of `text` to underline.
    pub highlight: Range<usize>,
}

impl Excerpt {
    /// Accepts any `span`. A span at or after the end of `source` points just past the last token.
    pub fn new(source: &str, span: Range<usize>) -> Self {
        let start = if span.start < source.len() {
            floor_char_boundary(source, span.start)
        } else {
            source.trim_end().len()
        };
        let before = &source[..start];
        let line_start = memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map_or(0, |end| end + 1);
        let from = floor_char_boundary(source, start.saturating_sub(CONTEXT_BYTES)).max(line_start);
        let context_end = floor_char_boundary(source, start + CONTEXT_BYTES);
        let line_end = source[start..context_end].find(LINE_ENDS).map(|length| start + length);
        let to = line_end.unwrap_or(context_end);

        let prefix = if from > line_start { ELLIPSIS } else { "" };
        let is_truncated = to < source.len() && !source[to..].starts_with(LINE_ENDS);
        let suffix = if is_truncated { ELLIPSIS } else { "" };
        let to_excerpt_offset = |position: usize| prefix.len() + position - from;
        Self {
            line: count_line_ends(source, start) + 1,
            column: before[line_start..].chars().count() + 1,
            text: format!("{prefix}{}{suffix}", &source[from..to]),
            highlight: to_excerpt_offset(start)
                ..to_excerpt_offset(floor_char_boundary(source, span.end).clamp(start, to)),
        }
    }
}

/// Lines end with LF, CRLF or a lone CR.
fn count_line_ends(source: &str, before: usize) -> usize {
    let bytes = source.as_bytes();
    let returns = memchr::memchr_iter(b'\r', &bytes[..before]);
    let lone_returns = returns.filter(|&position| bytes.get(position + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', &bytes[..before]).count() + lone_returns.count()
}

/// Returns the last character boundary of `text` at or before `position`.
fn floor_char_boundary(text: &str, position: usize) -> usize {
    (0..=position.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}
