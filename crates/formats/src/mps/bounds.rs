//! The BOUNDS section, and the default bounds.

use orbitope_model::{Bounds, Variable};

use super::reader::Reader;
use crate::Dialect;
use crate::number::normalize_bound;
use crate::reporter::{Reporter, Result, get_variable_kind};

const INFINITY: f64 = f64::INFINITY;

/// The bounds and the kind that the file has declared for a column.
#[derive(Clone, Copy, Default)]
pub(super) struct Domain {
    pub is_integer: bool,
    is_semi: bool,
    /// Whether a bound record, and not only a marker, declares the column integer.
    has_integer_bound: bool,
    lower: Option<f64>,
    upper: Option<f64>,
}

impl Domain {
    pub fn new(is_integer: bool) -> Self {
        Self { is_integer, ..Self::default() }
    }

    /// Returns the domain that a bound record of the upper-case type `kind` declares.
    fn from_bound(kind: &[u8; 2], value: f64) -> Option<Self> {
        let (lower, upper) = match kind {
            b"LO" | b"LI" => (Some(value), None),
            b"UP" | b"UI" | b"SC" | b"SI" => (None, Some(value)),
            b"FX" => (Some(value), Some(value)),
            b"FR" => (Some(-INFINITY), Some(INFINITY)),
            b"MI" => (Some(-INFINITY), None),
            b"PL" => (None, Some(INFINITY)),
            b"BV" => (Some(0.0), Some(1.0)),
            _ => return None,
        };
        let is_integer = matches!(kind, b"LI" | b"UI" | b"SI" | b"BV");
        let is_semi = matches!(kind, b"SC" | b"SI");
        Some(Self { is_integer, is_semi, has_integer_bound: is_integer, lower, upper })
    }

    /// Merges `later` into this domain. Returns whether it replaces a bound by a different value.
    fn merge(&mut self, later: Self) -> bool {
        let differ = |old: Option<f64>, new| old.zip(new).is_some_and(|(old, new)| old != new);
        let contradicts = differ(self.lower, later.lower) || differ(self.upper, later.upper);
        self.is_integer |= later.is_integer;
        self.has_integer_bound |= later.has_integer_bound;
        self.is_semi |= later.is_semi;
        self.lower = later.lower.or(self.lower);
        self.upper = later.upper.or(self.upper);
        contradicts
    }

    pub fn into_variable<'a>(self, name: &'a str, reporter: &mut Reporter<'a>) -> Variable {
        let is_glpk = reporter.dialect == Dialect::Glpk;
        let bounds = match (self.lower, self.upper) {
            (None, None) if self.is_integer => {
                reporter.warn(name, "this integer column has no bounds, so it is taken as binary");
                Bounds::new(0.0, 1.0)
            }
            (Some(lower), None) if is_glpk && self.is_integer && !self.has_integer_bound => {
                reporter.warn(
                    name,
                    "this integer column keeps the upper bound 1; a PL record would remove it",
                );
                Bounds::new(lower, 1.0)
            }
            (None, Some(upper)) if is_glpk && upper < 0.0 => {
                reporter.warn(name, "the lower bound stays 0, above this column's negative UP");
                Bounds::new(0.0, upper)
            }
            (None, Some(upper)) if upper < 0.0 => {
                reporter
                    .warn(name, "a negative UP makes this column's lower bound -infinity, not 0");
                Bounds::at_most(upper)
            }
            (lower, upper) => Bounds::new(lower.unwrap_or(0.0), upper.unwrap_or(INFINITY)),
        };
        Variable { bounds, cost: 0.0, kind: get_variable_kind(self.is_integer, self.is_semi) }
    }
}

impl<'a> Reader<'a> {
    pub fn read_bound_record(&mut self, line: &'a str, fields: &[&'a str]) -> Result<()> {
        let kind = <[u8; 2]>::try_from(fields[0].as_bytes()).unwrap_or_default();
        let kind = kind.map(|letter| letter.to_ascii_uppercase());
        let needs_value = matches!(&kind, b"LO" | b"LI" | b"UP" | b"UI" | b"FX");
        let (vector, name, word) = match fields[1..] {
            [vector, name, word] => (Some(vector), name, Some(word)),
            [vector, name] if !needs_value && self.columns.contains(name) => {
                (Some(vector), name, None)
            }
            [name, word] if self.columns.contains(name) => (None, name, Some(word)),
            [vector, name] if !needs_value => (Some(vector), name, None),
            [name] if !needs_value => (None, name, None),
            _ => {
                return Err(
                    self.make_expected_error(line, "a bound's type, vector, column and value")
                );
            }
        };
        let value = word.map_or(Ok(INFINITY), |word| self.reporter.parse_number(word))?;
        let Some(domain) = Domain::from_bound(&kind, normalize_bound(value)) else {
            let expected = "a bound type: LO, UP, FX, FR, MI, PL, BV, LI, UI, SC or SI";
            return Err(self.make_expected_error(fields[0], expected));
        };
        let col = self.find_column(name)?;
        let bounds = Bounds::new(domain.lower.unwrap_or(0.0), domain.upper.unwrap_or(0.0));
        self.reporter.check_bounds(line, bounds)?;
        if &kind == b"SC" && self.columns.list[col].domain.is_integer {
            self.reporter.warn(
                line,
                "this integer column becomes semi-integer; HiGHS drops its integrality",
            );
        }
        if self.is_first_vector(vector) && self.columns.list[col].domain.merge(domain) {
            self.reporter.warn(
                line,
                "this bound replaces an earlier one; some solvers keep the earlier one",
            );
        }
        Ok(())
    }
}
