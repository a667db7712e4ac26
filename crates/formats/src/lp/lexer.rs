//! The tokenizer of LP files.

use orbitope_files::is_escaped_letter;

use super::keywords::{Section, match_section, skip_inline_whitespace};

/// With Gurobi's names, `x[` is valid, so the search for its `]` is limited to keep reading linear.
/// Gurobi's own limit on a name is 255 characters.
const MAX_SCAN_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    AtMost,
    AtLeast,
    Equal,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Keyword(Section),
    Name,
    /// A name and the colon after it.
    Label,
    Number(f64),
    /// A plus as 1, or a minus as -1.
    Sign(f64),
    Comparison(Comparison),
    Arrow,
    Colon,
    Times,
    /// An opening square bracket or a caret.
    Quadratic,
    InvalidNumber,
    InvalidCharacter,
    EndOfFile,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The indentation of the token, if it is the first on its line.
    pub indent: Option<usize>,
}

/// The rule for where a name ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameSyntax {
    /// CPLEX's and GLPK's: `a-b` is `a` minus `b`.
    EndsAtOperator,
    /// Gurobi's: `a-b` is one name.
    EndsAtWhitespace,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    /// The text that has not been read.
    pub rest: &'a str,
    name_syntax: NameSyntax,
    at_start: bool,
    /// In an SOS section, a colon separates a name from its weight under either syntax.
    is_in_sos_section: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, name_syntax: NameSyntax) -> Self {
        Self { rest: text, name_syntax, at_start: true, is_in_sos_section: false }
    }

    pub fn next_token(&mut self) -> Token<'a> {
        let indent = self.skip_trivia();
        let (mut kind, mut length) = self.scan_token(self.rest);
        if indent.is_some()
            && kind == TokenKind::Name
            && let Some(found) = match_section(self.rest)
        {
            (kind, length) = (TokenKind::Keyword(found.0), found.1);
            self.is_in_sos_section = found.0 == Section::Sets;
        } else if indent.is_some()
            && matches!(kind, TokenKind::Number(_) | TokenKind::InvalidNumber)
        {
            // Other solvers write row labels that start with a digit, taken from MPS files.
            let word = measure_name(self.rest);
            if self.rest[word..].starts_with(':') {
                (kind, length) = (TokenKind::Name, word);
            }
        }
        let text;
        (text, self.rest) = self.rest.split_at(length);
        if kind == TokenKind::Name {
            if let Some(rest) = skip_inline_whitespace(self.rest).strip_prefix(':') {
                (kind, self.rest) = (TokenKind::Label, rest);
            } else if text.eq_ignore_ascii_case("inf") || text.eq_ignore_ascii_case("infinity") {
                kind = TokenKind::Number(f64::INFINITY);
            } else if text.eq_ignore_ascii_case("nan") {
                kind = TokenKind::InvalidNumber;
            }
        }
        Token { kind, text, indent }
    }

    /// Skips whitespace and comments, then reads characters for as long as `predicate` holds.
    pub fn take_while(&mut self, mut predicate: impl FnMut(char) -> bool) -> &'a str {
        self.skip_trivia();
        let length = self.rest.find(|character| !predicate(character)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    /// Reads `character` if it is next after whitespace and comments. Otherwise reads nothing.
    pub fn take_character(&mut self, character: char) -> bool {
        let mut lookahead = self.clone();
        lookahead.skip_trivia();
        lookahead.rest.strip_prefix(character).map(|rest| self.rest = rest).is_some()
    }

    /// Whether `word` is exactly one name token.
    pub fn is_name(&self, word: &'a str) -> bool {
        let token = Self { rest: word, at_start: false, ..self.clone() }.next_token();
        token.kind == TokenKind::Name && token.text == word
    }

    /// Returns the kind and length of the first token of `text`, under `self.name_syntax`.
    fn scan_token(&self, text: &str) -> (TokenKind, usize) {
        if self.name_syntax == NameSyntax::EndsAtOperator {
            return scan_operator_delimited(text);
        }
        let scan_end = (MAX_SCAN_BYTES..text.len()).find(|&end| text.is_char_boundary(end));
        let (kind, length) = scan_operator_delimited(&text[..scan_end.unwrap_or(text.len())]);
        let may_be_name = matches!(
            kind,
            TokenKind::Name
                | TokenKind::Number(_)
                | TokenKind::InvalidNumber
                | TokenKind::InvalidCharacter
        );
        if !may_be_name {
            return (kind, length);
        }
        // Whitespace within square brackets belongs to the name under either syntax.
        let end = text[length..].find(|it: char| it.is_whitespace() || it == '\\');
        let word = &text[..end.map_or(text.len(), |end| length + end)];
        let name = match word.trim_end_matches(':') {
            name if name.len() < word.len() || !self.is_in_sos_section => name,
            _ => word[length..].rfind(':').map_or(word, |colon| &word[..length + colon]),
        };
        if name.len() <= length { (kind, length) } else { (TokenKind::Name, name.len()) }
    }

    /// Skips whitespace and comments. Returns the indentation if that reaches a new line.
    fn skip_trivia(&mut self) -> Option<usize> {
        let mut is_new_line = std::mem::take(&mut self.at_start);
        loop {
            let before = self.rest.len();
            self.rest = skip_inline_whitespace(self.rest);
            let bytes = self.rest.as_bytes();
            let skipped = match bytes.first() {
                Some(b'\n' | b'\r') => 1,
                Some(b'\\') => memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()),
                _ => return is_new_line.then_some(before - bytes.len()),
            };
            self.rest = &self.rest[skipped..];
            is_new_line = true;
        }
    }
}

/// Returns the kind and length of the first token of `text`, where an operator ends a name.
fn scan_operator_delimited(text: &str) -> (TokenKind, usize) {
    match text.as_bytes() {
        [] => (TokenKind::EndOfFile, 0),
        [b'-', b'>', ..] => (TokenKind::Arrow, 2),
        [b'+', ..] => (TokenKind::Sign(1.0), 1),
        [b'-', ..] => (TokenKind::Sign(-1.0), 1),
        [b'<', b'=', ..] | [b'=', b'<', ..] => (TokenKind::Comparison(Comparison::AtMost), 2),
        [b'>', b'=', ..] | [b'=', b'>', ..] => (TokenKind::Comparison(Comparison::AtLeast), 2),
        [b'=', b'=', ..] => (TokenKind::Comparison(Comparison::Equal), 2),
        [b'<', ..] => (TokenKind::Comparison(Comparison::AtMost), 1),
        [b'>', ..] => (TokenKind::Comparison(Comparison::AtLeast), 1),
        [b'=', ..] => (TokenKind::Comparison(Comparison::Equal), 1),
        [b':', ..] => (TokenKind::Colon, 1),
        [b'*', ..] => (TokenKind::Times, 1),
        [b'[' | b'^', ..] => (TokenKind::Quadratic, 1),
        [b',' | b';' | b'/', ..] => (TokenKind::InvalidCharacter, 1),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => scan_number(text),
        _ => match measure_name(text) {
            0 => (TokenKind::InvalidCharacter, text.chars().next().map_or(0, char::len_utf8)),
            length => (TokenKind::Name, length),
        },
    }
}

fn scan_number(text: &str) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    // Commas and extra points are part of the token, so that `11,5x` is rejected and not misread.
    let digits_from = |start: usize| {
        start
            + bytes[start..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
                .count()
    };
    let mantissa = digits_from(0);
    let length = match bytes[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            digits_from(mantissa + 2)
        }
        _ => mantissa,
    };
    (text[..length].parse().map_or(TokenKind::InvalidNumber, TokenKind::Number), length)
}

/// Returns the length of the name that starts `text`. It ends at whitespace or an operator outside
/// square brackets.
pub(super) fn measure_name(text: &str) -> usize {
    let (mut depth, mut opened_at) = (0_usize, 0);
    for (position, character) in text.char_indices() {
        match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => {}
            '[' => {
                opened_at = if depth == 0 { position } else { opened_at };
                depth += 1;
            }
            ']' if depth > 0 => depth -= 1,
            '\n' | '\r' if depth > 0 => return opened_at,
            _ if depth > 0 || is_name_character(character) => {}
            _ => return position,
        }
    }
    if depth > 0 { opened_at } else { text.len() }
}

/// Non-ASCII symbols are excluded, since a Unicode minus sign would otherwise join two names.
fn is_name_character(character: char) -> bool {
    match character {
        '+' | '-' | '*' | '^' | '<' | '>' | '=' | ':' | '\\' | ']' => false,
        '\u{300}'..='\u{36f}' | char::REPLACEMENT_CHARACTER => true,
        _ => {
            character.is_ascii_graphic()
                || character.is_alphanumeric()
                || is_escaped_letter(character)
        }
    }
}
