//! The tokenizer. It runs on demand, since the data section has different lexical rules from the
//! model section.

use orbitope_base::Stop;
use orbitope_files::{Diagnostic, Source, is_escaped_letter, unescape_byte};

use crate::atom::{is_word_byte, parse_number};
use crate::error::{ModelError, Result, Span};
use crate::limits::{self, PollCounter};

const RESERVED: [&str; 17] = [
    "and", "by", "cross", "diff", "div", "else", "if", "in", "inter", "less", "mod", "not", "or",
    "symdiff", "then", "union", "within",
];

#[derive(Clone, Copy, PartialEq)]
pub enum LexerMode {
    Model,
    /// Numbers are signed, and symbols may contain `+`, `-` and `.`.
    Data,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    Name,
    Number(f64),
    Quoted,
    /// A delimiter or a reserved word.
    Punctuator,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The source text, with synonyms such as `**` and `^` normalised to one form.
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    /// Returns the content of a quoted string.
    pub fn unquoted(&self) -> String {
        let (quote, rest) = self.text.split_at(1);
        rest[..rest.len() - 1].replace(&quote.repeat(2), quote)
    }
}

/// A cursor over the tokens of a file. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub current: Token<'a>,
    pub previous: Span,
    pub mode: LexerMode,
    source: &'a Source,
    stop: &'a Stop,
    poll_counter: PollCounter,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a Source, file: usize, mode: LexerMode, stop: &'a Stop) -> Result<Self> {
        limits::check_file_length(source)?;
        let span = Span::new(file, 0..0);
        let current = Token { kind: TokenKind::End, text: "", span };
        let mut tokens = Self {
            current,
            previous: span,
            mode,
            source,
            stop,
            poll_counter: PollCounter::default(),
        };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn text(&self) -> &'a str {
        self.source.text()
    }

    #[inline]
    pub fn is_at(&self, text: &str) -> bool {
        self.current.text == text
    }

    /// Whether the token after the current one is one of `texts`.
    pub fn next_is(&self, texts: &[&str]) -> bool {
        self.scan_token().is_ok_and(|next| texts.contains(&next.text))
    }

    /// Consumes the current token and returns it.
    pub fn advance(&mut self) -> Result<Token<'a>> {
        self.poll_counter.poll(self.stop)?;
        let next = self.scan_token()?;
        self.previous = self.current.span;
        Ok(std::mem::replace(&mut self.current, next))
    }

    /// Consumes the current token if it equals `text`, and returns whether it did.
    #[inline]
    pub fn accept(&mut self, text: &str) -> Result<bool> {
        Ok(self.is_at(text) && self.advance().map(|_| true)?)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text)? {
            Ok(())
        } else {
            Err(self.make_expected_error(&format!("`{text}`")))
        }
    }

    pub fn expect_name(&mut self) -> Result<Token<'a>> {
        match self.current.kind {
            TokenKind::Name => self.advance(),
            _ if RESERVED.contains(&self.current.text) => Err(self
                .make_expected_error("a name")
                .with_hint("this word is reserved; choose another name")),
            _ => Err(self.make_expected_error("a name")),
        }
    }

    pub fn make_expected_error(&self, expected: &str) -> ModelError {
        let Token { kind, span, .. } = self.current;
        if kind == TokenKind::End {
            return self
                .previous
                .make_error(format!("expected {expected}, but the file ends here"));
        }
        let found: String = self.text()[span.bytes()].chars().take(40).collect();
        let error = span.make_error(format!("expected {expected}, found `{found}`"));
        let gap = &self.text()[self.previous.end as usize..span.start as usize];
        if expected.contains("`;`") && gap.contains('\n') {
            return error.with_hint("is a `;` missing at the end of the line before?");
        }
        error
    }

    pub fn make_warning(&self, message: &str) -> Diagnostic {
        let span =
            if self.current.kind == TokenKind::End { self.previous } else { self.current.span };
        self.source.make_warning(span.bytes(), message)
    }

    /// Reads the closing `end;`. Returns a warning if it is missing or if text follows it.
    pub fn expect_end(mut self) -> Result<Option<Diagnostic>> {
        if !self.accept("end")? || !self.is_at(";") {
            return Ok(Some(self.make_warning("the file does not close with `end;`")));
        }
        let is_last = self.scan_token().is_ok_and(|next| next.kind == TokenKind::End);
        Ok((!is_last).then(|| self.make_warning("the text after `end;` is ignored")))
    }

    fn make_span(&self, start: usize, len: usize) -> Span {
        Span::new(self.current.span.file as usize, start..start + len)
    }

    fn scan_token(&self) -> Result<Token<'a>> {
        let start = self.skip_trivia(self.current.span.end as usize)?;
        let rest = &self.text()[start..];
        let token =
            |kind, len| Token { kind, text: &rest[..len], span: self.make_span(start, len) };
        let Some(first) = rest.chars().next() else { return Ok(token(TokenKind::End, 0)) };
        if first == '\'' || first == '"' {
            return Ok(token(TokenKind::Quoted, self.measure_quoted(start, first)?));
        }
        if self.mode == LexerMode::Data {
            let in_word = |c: char| match c {
                '\0'..='\x7f' => is_word_byte(c as u8),
                // Combining accents, as macOS writes them.
                '\u{300}'..='\u{36f}' => true,
                _ => c.is_alphanumeric() || is_escaped_letter(c),
            };
            let len = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
            if len > 0 {
                return Ok(token(
                    parse_number(&rest[..len]).map_or(TokenKind::Name, TokenKind::Number),
                    len,
                ));
            }
        } else if rest.starts_with("s.t.") {
            return Ok(token(TokenKind::Punctuator, 4));
        } else if first.is_ascii_alphabetic() || first == '_' {
            let len = measure_name(rest);
            let is_reserved = RESERVED.contains(&&rest[..len]);
            return Ok(token(
                if is_reserved { TokenKind::Punctuator } else { TokenKind::Name },
                len,
            ));
        } else if let Some(len) = measure_number(rest) {
            let Some(number) = parse_number(&rest[..len]) else {
                let error = self.make_span(start, len).make_error("this is not a valid number");
                return Err(error.with_hint("write a product with `*`, as in `2 * x`"));
            };
            return Ok(token(TokenKind::Number(number), len));
        }
        match match_delimiter(rest) {
            Some((text, len)) => Ok(Token { text, ..token(TokenKind::Punctuator, len) }),
            None => Err(make_character_error(first, self.make_span(start, first.len_utf8()))),
        }
    }

    fn skip_trivia(&self, mut position: usize) -> Result<usize> {
        loop {
            let rest = &self.text()[position..];
            position += match rest.as_bytes() {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                // A no-break space, as in text pasted from a page.
                [0xC2, 0xA0, ..] => 2,
                [b'#', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(len) => len + 4,
                    None => {
                        return Err(self
                            .make_span(position, 2)
                            .make_error("this comment is never closed"));
                    }
                },
                _ => return Ok(position),
            };
        }
    }

    fn measure_quoted(&self, start: usize, quote: char) -> Result<usize> {
        let mut characters = self.text()[start..].char_indices().skip(1).peekable();
        while let Some((offset, character)) = characters.next() {
            if character == '\n' || character == '\r' {
                break;
            } else if character == char::REPLACEMENT_CHARACTER {
                return Err(make_character_error(character, self.make_span(start + offset, 3)));
            } else if character == quote && characters.next_if(|next| next.1 == quote).is_none() {
                return Ok(offset + 1);
            }
        }
        Err(self.make_span(start, 1).make_error("this string is not closed on its line"))
    }
}

fn measure_name(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()
}

/// Returns the length of the number that starts `text`, including any invalid trailing letters.
fn measure_number(text: &str) -> Option<usize> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(0);
    if text[len..].starts_with('.') && !text[len..].starts_with("..") {
        len = digits(len + 1);
    }
    if matches!(&text[..len], "" | ".") {
        return None;
    }
    if let [b'e' | b'E', b'+' | b'-', ..] = text.as_bytes()[len..] {
        len += 2;
    }
    Some(len + measure_name(&text[len..]))
}

/// Returns the normalised form and the source length of the delimiter that starts `text`.
fn match_delimiter(text: &str) -> Option<(&str, usize)> {
    Some(match text.get(..2) {
        Some(pair @ ("<=" | ">=" | "<>" | ":=" | ".." | ">>")) => (pair, 2),
        Some("**") => ("^", 2),
        Some("==") => ("=", 2),
        Some("!=") => ("<>", 2),
        Some("&&") => ("and", 2),
        Some("||") => ("or", 2),
        _ if text.starts_with('!') => ("not", 1),
        _ => (text.get(..1).filter(|first| "+-*/^&<=>.,:;|~()[]{}".contains(first))?, 1),
    })
}

pub fn make_character_error(character: char, span: Span) -> ModelError {
    if character == char::REPLACEMENT_CHARACTER {
        return span
            .make_error("U+FFFD marks a character that was lost in a conversion between encodings")
            .with_hint("restore the original character");
    }
    if let Some(byte) = unescape_byte(character) {
        return span
            .make_error(format!("unexpected byte 0x{byte:02X}, which is not UTF-8"))
            .with_hint("use ASCII here, or put the text in quotes");
    }
    let code = u32::from(character);
    let error = span
        .make_error(format!("unexpected character `{}` (U+{code:04X})", character.escape_debug()));
    match character {
        '‘' | '’' | '“' | '”' => error.with_hint("use straight quotes: ' or \""),
        '−' | '–' | '—' => error.with_hint("use an ASCII `-`"),
        '%' => error.with_hint("a remainder is written `mod`, and a comment starts with `#`"),
        _ if character.is_whitespace() => error.with_hint("use an ASCII space"),
        _ => error,
    }
}
