//! Annotations: comments `\orbitope KIND NAME ORIGINAL` that record how a problem was reformulated.

use std::borrow::Cow;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashMap;

use crate::reporter::iter_leading_comments;

const PREFIX: &str = "orbitope";
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'"');

/// The change that an annotation records for the named item.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum AnnotationKind {
    /// The problem was renamed.
    Problem,
    /// A variable was renamed.
    Variable,
    /// A row, an objective, a set or a general constraint was renamed.
    Row,
    /// A variable represents the objective constant.
    Constant,
    /// A row represents the upper bound of the preceding row.
    UpperBound,
    /// A row is a placeholder in a file that would otherwise have no rows.
    Placeholder,
}

impl AnnotationKind {
    const ALL: [Self; 6] = [
        Self::Problem,
        Self::Variable,
        Self::Row,
        Self::Constant,
        Self::UpperBound,
        Self::Placeholder,
    ];

    fn keyword(self) -> &'static str {
        match self {
            Self::Problem => "problem",
            Self::Variable => "variable",
            Self::Row => "row",
            Self::Constant => "constant",
            Self::UpperBound => "upper-side",
            Self::Placeholder => "filler",
        }
    }
}

pub(super) struct AnnotationWriter<'a> {
    pub comment: char,
    pub out: &'a mut dyn Write,
}

impl AnnotationWriter<'_> {
    pub fn write_marker(&mut self, kind: AnnotationKind, name: &str) -> io::Result<()> {
        writeln!(self.out, "{}{PREFIX} {} {name}", self.comment, kind.keyword())
    }

    pub fn write_rename(
        &mut self,
        kind: AnnotationKind,
        name: &str,
        original: &str,
    ) -> io::Result<()> {
        if name == original {
            return Ok(());
        }
        let original = utf8_percent_encode(original, ESCAPED);
        writeln!(self.out, "{}{PREFIX} {} {name} \"{original}\"", self.comment, kind.keyword())
    }
}

/// The annotations at the top of a file.
pub(super) struct Annotations<'a>(FxHashMap<(AnnotationKind, &'a str), &'a str>);

impl<'a> Annotations<'a> {
    pub fn parse(text: &'a str, comment: char) -> Self {
        let parse_annotation = |line: &'a str| {
            let (word, rest) = line.strip_prefix(PREFIX)?.strip_prefix(' ')?.split_once(' ')?;
            let kind = AnnotationKind::ALL.into_iter().find(|kind| kind.keyword() == word)?;
            let (name, original) = rest.split_once(' ').unwrap_or((rest, ""));
            Some(((kind, name), original.trim_end().trim_matches('"')))
        };
        Self(iter_leading_comments(text, comment).filter_map(parse_annotation).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, kind: AnnotationKind, name: &str) -> bool {
        self.0.contains_key(&(kind, name))
    }

    pub fn get_original_name(&self, kind: AnnotationKind, name: &'a str) -> Cow<'a, str> {
        let decode = |&original| percent_decode_str(original).decode_utf8_lossy();
        self.0.get(&(kind, name)).map_or(name.into(), decode)
    }
}
