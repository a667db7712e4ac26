//! The ROWS, RHS and RANGES sections.

use orbitope_base::{IndexVec, index_type};
use orbitope_model::{Bounds, Col};
use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::sections::Section;
use crate::number::normalize_bound;
use crate::reporter::{Reporter, Result};
use crate::{Dialect, Objective};

/// gurobipy's default `abstol`. Up to this value, swapping the two tolerances has a negligible
/// effect.
const NEGLIGIBLE_TOLERANCE: f64 = 1e-6;

index_type! {
    /// A row of the file. Unlike a problem's rows, these include the N rows.
    pub(super) struct FileRow;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Free,
    AtLeast,
    AtMost,
    Equal,
}

#[derive(Default)]
pub(super) struct Rows<'a> {
    pub list: IndexVec<FileRow, DeclaredRow<'a>>,
    /// The N rows with attributes, in file order. Their terms are filled in last.
    pub objectives: Vec<(FileRow, Objective)>,
    by_name: FxHashMap<&'a str, FileRow>,
}

impl Rows<'_> {
    pub fn contains(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }
}

/// A row of the ROWS section. Values are stored with their source tokens, for diagnostics.
pub(super) struct DeclaredRow<'a> {
    pub name: &'a str,
    pub relation: Relation,
    /// The source token and column of the binary variable, and whether the row applies when it is
    /// 1.
    pub indicator: Option<(&'a str, Col, bool)>,
    rhs: Option<(&'a str, f64)>,
    range: Option<f64>,
}

impl<'a> DeclaredRow<'a> {
    pub fn compute_bounds(&self, reporter: &Reporter) -> Result<Bounds> {
        let (word, rhs) = self.rhs.unwrap_or((self.name, 0.0));
        let bounds = match (self.relation, self.range) {
            (Relation::Free, _) => Bounds::FREE,
            (Relation::AtLeast, None) => Bounds::at_least(rhs),
            (Relation::AtMost, None) => Bounds::at_most(rhs),
            (Relation::Equal, None) => Bounds::exactly(rhs),
            (Relation::AtLeast, Some(range)) => Bounds::new(rhs, rhs + range.abs()),
            (Relation::AtMost, Some(range)) => Bounds::new(rhs - range.abs(), rhs),
            (Relation::Equal, Some(range)) => {
                Bounds::new(rhs + range.min(0.0), rhs + range.max(0.0))
            }
        };
        reporter.check_bounds(
            word,
            Bounds::new(normalize_bound(bounds.lower), normalize_bound(bounds.upper)),
        )
    }

    /// Returns the constant of one of several objectives. GLPK, which keeps the sign, reads no such
    /// file.
    pub fn get_negated_rhs(&self, reporter: &Reporter) -> Result<f64> {
        self.rhs.map_or(Ok(0.0), |(word, rhs)| reporter.check_finite(word, 0.0 - rhs))
    }

    pub fn compute_objective_constant(&self, reporter: &mut Reporter<'a>) -> Result<f64> {
        let Some((word, rhs)) = self.rhs.filter(|&(_, rhs)| rhs != 0.0) else {
            return Ok(0.0);
        };
        if reporter.dialect == Dialect::Glpk {
            reporter.warn(word, "this is the objective's constant; most other solvers negate it");
            return reporter.check_finite(word, rhs);
        }
        reporter.warn(word, "the objective's constant is minus this value; GLPK keeps the sign");
        reporter.check_finite(word, -rhs)
    }
}

impl<'a> Reader<'a> {
    pub fn find_row(&self, name: &str) -> Result<FileRow> {
        let unknown =
            || self.reporter.make_error(name, format!("row `{name}` is not declared in ROWS"));
        self.rows.by_name.get(name).copied().ok_or_else(unknown)
    }

    pub fn read_row_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let (kind, name, attributes) = match *fields {
            [kind, name] => (kind, name, None),
            [kind @ ("N" | "n"), name, priority, weight, absolute, relative] => {
                (kind, name, Some([priority, weight, absolute, relative]))
            }
            ["N" | "n", _, _, ..] => {
                let expected = "a name alone, or with a priority, a weight and two tolerances";
                return Err(self.make_expected_error(line, expected));
            }
            _ => return Err(self.make_expected_error(line, "a row's type and name")),
        };
        let relation = match kind {
            "N" | "n" => Relation::Free,
            "G" | "g" => Relation::AtLeast,
            "L" | "l" => Relation::AtMost,
            "E" | "e" => Relation::Equal,
            _ => return Err(self.make_expected_error(kind, "a row type: N, G, L or E")),
        };
        self.reporter.check_name(name)?;
        let row = DeclaredRow { name, relation, indicator: None, rhs: None, range: None };
        let row = self.rows.list.push(row);
        if self.rows.by_name.insert(name, row).is_some() {
            return Err(self.reporter.make_error(name, format!("row `{name}` is declared twice")));
        }
        attributes.map_or(Ok(()), |words| self.add_objective(row, words))
    }

    /// `words` are the priority, weight, absolute tolerance and relative tolerance of the N `row`.
    fn add_objective(&mut self, row: FileRow, words: [&'a str; 4]) -> Result<()> {
        let mut objective = Objective::new(self.rows.list[row].name);
        for (index, word) in words.into_iter().enumerate() {
            let value = self.reporter.parse_number(word)?;
            objective
                .set_attribute(index, value)
                .map_err(|cause| self.reporter.make_error(word, cause))?;
        }
        let Objective { absolute_tolerance: absolute, relative_tolerance: relative, .. } =
            objective;
        if absolute != relative && absolute.max(relative) > NEGLIGIBLE_TOLERANCE {
            let message =
                "this is read as the absolute tolerance, and the next field as the relative";
            self.reporter.warn(words[2], message);
        }
        self.rows.objectives.push((row, objective));
        Ok(())
    }

    /// Reads a record of the RHS or RANGES section.
    pub fn read_rhs_or_range_record(
        &mut self,
        section: Section,
        line: &'a str,
        fields: &[&'a str],
    ) -> Result<()> {
        if !(2..=5).contains(&fields.len()) {
            return Err(
                self.make_expected_error(line, "a vector's name, then one or two rows with values")
            );
        }
        let (vector, pairs) = fields.split_at(fields.len() % 2);
        let is_used = self.is_first_vector(vector.first().copied());
        for &[name, word] in pairs.as_chunks().0 {
            let (row, value) = (self.find_row(name)?, self.reporter.parse_number(word)?);
            let row = &mut self.rows.list[row];
            let is_repeated = is_used
                && match section {
                    Section::Ranges => row.range.replace(value).is_some(),
                    _ => row.rhs.replace((word, value)).is_some(),
                };
            if is_repeated {
                return Err(self
                    .reporter
                    .make_error(name, format!("row `{name}` already has a value")));
            }
        }
        Ok(())
    }
}
