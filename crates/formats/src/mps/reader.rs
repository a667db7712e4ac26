//! The parser state and the section loop of the MPS reader.

use orbitope_files::{Diagnostic, Source};
use orbitope_model::{Problem, Sense};

use super::COMMENT;
use super::columns::Columns;
use super::fields::Layout;
use super::general::OpenConstraint;
use super::rows::Rows;
use super::sections::Section;
use super::sets_and_indicators::OpenSet;
use crate::reporter::{QUADRATIC_MESSAGE, Reporter, Result, iter_leading_comments, split_lines};
use crate::{Dialect, Extensions};

pub(super) struct Reader<'a> {
    pub reporter: Reporter<'a>,
    pub rows: Rows<'a>,
    pub columns: Columns<'a>,
    pub sets: Vec<OpenSet<'a>>,
    pub open_constraint: Option<OpenConstraint<'a>>,
    pub problem: Problem,
    pub extensions: Extensions,
    /// The value of the OBJSENSE section.
    sense: Option<Sense>,
    pub objective_name: Option<&'a str>,
    /// The names of the first vector and of the most recent vector in the current section.
    vectors: Option<(&'a str, &'a str)>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Source, dialect: Dialect) -> Self {
        Self {
            reporter: Reporter::new(source, dialect),
            rows: Rows::default(),
            columns: Columns::default(),
            sets: Vec::new(),
            open_constraint: None,
            problem: Problem::default(),
            extensions: Extensions::default(),
            sense: None,
            objective_name: None,
            vectors: None,
        }
    }

    pub fn read_sections(mut self, layout: Layout) -> Result<Self> {
        let mut section = Section::Name;
        let mut fields = Vec::new();
        let mut lines = split_lines(self.reporter.text());
        while section != Section::End {
            let Some(line) = lines.next() else {
                return Err(self.reporter.make_error_at_end("the file ends without ENDATA"));
            };
            if line.is_empty() || line.starts_with(COMMENT) {
                continue;
            } else if !line.as_bytes()[0].is_ascii_whitespace() {
                section = self.read_header(section, line)?;
                continue;
            }
            // The keywords of GENCONS do not fit the fixed columns.
            let layout = if section == Section::GeneralConstraints { Layout::Free } else { layout };
            let opens_comment =
                |position, field: &str| self.opens_comment(section, position, field);
            if layout.split_fields(line, &mut fields, opens_comment).is_none() {
                return Err(self
                    .reporter
                    .make_error(line, "this line does not fit the fixed columns"));
            }
            // Fixed format may omit a column's name after its first record.
            if layout == Layout::Fixed && section == Section::Columns && fields.len() % 2 == 0 {
                let is_blank = line.get(..12).is_some_and(|start| start.trim_ascii().is_empty());
                let name = self.columns.current_name().filter(|_| is_blank && !fields.is_empty());
                fields.splice(..0, name);
            }
            match section {
                _ if fields.is_empty() => {}
                Section::GeneralConstraints => self.read_general_record(line, &fields)?,
                _ => self.read_record(section, line.trim_ascii(), &fields)?,
            }
        }
        self.check_trailer(lines)?;
        self.problem.sense = self.resolve_sense();
        Ok(self)
    }

    /// Without OBJSENSE, PuLP's first-line comment `*SENSE:Maximize` is the only record of the sense.
    fn resolve_sense(&mut self) -> Sense {
        let declared_sense = self.sense.unwrap_or_default();
        let commented = iter_leading_comments(self.reporter.text(), COMMENT).find_map(|comment| {
            let (key, value) = comment.split_once(':')?;
            let is_sense = key.trim().eq_ignore_ascii_case("SENSE");
            Some((comment, parse_sense(value.trim()).filter(|_| is_sense)?))
        });
        let Some((comment, sense)) = commented.filter(|&(_, sense)| sense != declared_sense) else {
            return declared_sense;
        };
        let (sense, message) = match (self.sense, self.reporter.dialect) {
            (Some(_), _) => (declared_sense, "OBJSENSE overrides this comment"),
            (None, Dialect::Glpk) => {
                (declared_sense, "GLPK ignores this comment; use --max to maximise")
            }
            (None, Dialect::Common) => {
                (sense, "this comment makes the model a maximisation; most other solvers ignore it")
            }
        };
        self.reporter.warn(comment, message);
        sense
    }

    fn read_header(&mut self, current: Section, line: &'a str) -> Result<Section> {
        let (word, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
        let rest = rest.trim_ascii();
        let Some(section) = Section::from_header(word) else {
            if current == Section::ObjectiveSense {
                return self.read_setting(current, line.trim_ascii()).map(|()| current);
            }
            let error =
                self.reporter.make_error(word, format!("`{word}` is not a section of an MPS file"));
            return Err(error.with_note("a record starts with a blank, and a comment with `*`"));
        };
        match section {
            Section::Quadratic => return Err(self.reporter.make_error(word, QUADRATIC_MESSAGE)),
            Section::Unsupported => {
                return Err(self
                    .reporter
                    .make_error(word, format!("{word} sections are not supported")));
            }
            Section::Name => rest.clone_into(&mut self.problem.name),
            Section::ObjectiveSense | Section::ObjectiveName if !rest.is_empty() => {
                self.read_setting(section, rest)?;
            }
            // A record without indentation must not be accepted as a header.
            _ if !rest.is_empty()
                && !rest.starts_with(['$', COMMENT])
                && rest.contains([' ', '\t']) =>
            {
                return Err(self
                    .reporter
                    .make_error(rest, format!("unexpected text after {word}")));
            }
            _ => {}
        }
        self.close_constraint()?;
        self.vectors = None;
        self.columns.current = None;
        Ok(section)
    }

    fn opens_comment(&self, section: Section, position: usize, field: &str) -> bool {
        match section {
            _ if !field.starts_with('$') => false,
            Section::Rows => position >= 2,
            Section::Bounds => position >= 2 && !self.columns.contains(field),
            Section::Columns | Section::Rhs | Section::Ranges => {
                position >= 1 && !self.rows.contains(field)
            }
            _ => false,
        }
    }

    fn read_record(&mut self, section: Section, line: &'a str, fields: &[&'a str]) -> Result<()> {
        match section {
            Section::Columns => self.read_column_record(line, fields),
            Section::Rows => self.read_row_record(line, fields),
            Section::Rhs | Section::Ranges => self.read_rhs_or_range_record(section, line, fields),
            Section::Bounds => self.read_bound_record(line, fields),
            Section::Sets => self.read_set_record(line, fields),
            Section::Indicators => self.read_indicator_record(line, fields),
            Section::ObjectiveSense | Section::ObjectiveName => self.read_setting(section, line),
            _ => {
                let error = self.reporter.make_error(line, "this record is in no section");
                Err(error.with_note("a section's header, such as ROWS, starts in the first column"))
            }
        }
    }

    fn read_setting(&mut self, section: Section, value: &'a str) -> Result<()> {
        if section == Section::ObjectiveName {
            self.objective_name = Some(value);
            return Ok(());
        }
        let invalid = || self.reporter.make_error(value, "expected MIN or MAX");
        self.sense = Some(parse_sense(value).ok_or_else(invalid)?);
        Ok(())
    }

    pub fn make_expected_error(&self, line: &str, expected: &str) -> Diagnostic {
        self.reporter.make_error(line, format!("expected {expected}"))
    }

    /// Whether a record belongs to its section's first vector. A blank `name` continues the
    /// previous vector.
    pub fn is_first_vector(&mut self, name: Option<&'a str>) -> bool {
        let (first, previous) = self.vectors.get_or_insert((name.unwrap_or(""), ""));
        *previous = name.unwrap_or(previous);
        let is_first = first == previous;
        if let (false, Some(name)) = (is_first, name) {
            self.reporter.warn(name, "this vector is ignored: only the section's first is used");
        }
        is_first
    }

    /// Free text may follow ENDATA, but some programs append model sections there, which are
    /// rejected.
    fn check_trailer(&self, lines: impl Iterator<Item = &'a str>) -> Result<()> {
        for word in lines.filter_map(|line| line.split([' ', '\t']).next()) {
            match Section::from_header(word) {
                None | Some(Section::Name | Section::End) => {}
                Some(Section::Quadratic) => {
                    return Err(self.reporter.make_error(word, QUADRATIC_MESSAGE));
                }
                Some(_) => {
                    return Err(self.reporter.make_error(word, "this section comes after ENDATA"));
                }
            }
        }
        Ok(())
    }
}

fn parse_sense(word: &str) -> Option<Sense> {
    match word.to_ascii_uppercase().as_str() {
        "MIN" | "MINIMIZE" | "MINIMISE" => Some(Sense::Minimize),
        "MAX" | "MAXIMIZE" | "MAXIMISE" => Some(Sense::Maximize),
        _ => None,
    }
}
