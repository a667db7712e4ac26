//! The keywords that start a section.

use orbitope_model::Sense;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Objective(Sense),
    MultiObjective(Sense),
    Rows,
    LazyRows,
    GeneralConstraints,
    Bounds,
    Integers,
    Binaries,
    SemiContinuous,
    Sets,
    End,
    Unsupported,
}

/// A space matches any horizontal whitespace. A phrase must precede the keywords that are its
/// prefixes.
const KEYWORDS: [(&[&str], Section); 12] = [
    (&["minimize", "minimise", "minimum", "min"], Section::Objective(Sense::Minimize)),
    (&["maximize", "maximise", "maximum", "max"], Section::Objective(Sense::Maximize)),
    (&["subject to", "such that", "st", "st.", "s.t.", "user cuts"], Section::Rows),
    (&["lazy constraints"], Section::LazyRows),
    (
        &["general constraints", "general constraint", "gencons", "g.c."],
        Section::GeneralConstraints,
    ),
    (&["pwlobj"], Section::Unsupported),
    (&["bounds", "bound"], Section::Bounds),
    (&["generals", "general", "gen", "integers", "integer", "int"], Section::Integers),
    (&["binaries", "binary", "bin"], Section::Binaries),
    (&["semi-continuous", "semis", "semi"], Section::SemiContinuous),
    (&["sos"], Section::Sets),
    (&["end"], Section::End),
];

/// Returns the section whose keyword is a prefix of `text`, and the keyword's length. `text` starts
/// a line.
pub(super) fn match_section(text: &str) -> Option<(Section, usize)> {
    // Fast path: most lines start with a name, whose first two letters match no keyword.
    let start = text.as_bytes().first_chunk::<2>()?.map(|letter| letter.to_ascii_lowercase());
    KEYWORDS.iter().find_map(|&(phrases, section)| {
        let mut candidates = phrases.iter().filter(|phrase| phrase.as_bytes().starts_with(&start));
        let rest = candidates.find_map(|phrase| strip_keyword(text, phrase))?;
        let (section, rest) = match (section, strip_word(rest, "multi-objectives")) {
            (Section::Objective(sense), Some(rest)) => (Section::MultiObjective(sense), rest),
            _ => (section, rest),
        };
        Some((section, text.len() - rest.len()))
    })
}

/// Whether `name` equals a keyword, or a word of a keyword phrase.
pub(super) fn is_keyword_part(name: &str) -> bool {
    let phrases = KEYWORDS.iter().flat_map(|(phrases, _)| *phrases);
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'.');
    is_word
        && phrases.flat_map(|phrase| phrase.split(' ')).any(|word| word.eq_ignore_ascii_case(name))
}

fn strip_keyword<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let rest = phrase.split(' ').try_fold(text, strip_word)?;
    let next = skip_inline_whitespace(rest);
    if phrase.contains(' ') {
        return Some(next.strip_prefix(':').unwrap_or(rest));
    }
    let is_name = next.starts_with([':', '<', '>', '=']) || strip_word(next, "free").is_some();
    (!is_name).then_some(rest)
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = skip_inline_whitespace(text).split_at_checked(word.len())?;
    let is_at_word_end =
        rest.chars().next().is_none_or(|c| c.is_whitespace() || matches!(c, '\\' | ':'));
    (is_at_word_end && start.eq_ignore_ascii_case(word)).then_some(rest)
}

/// Skips whitespace other than line breaks.
pub(super) fn skip_inline_whitespace(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n' && c != '\r')
}
