//! Parsing and formatting of numbers.

use std::fmt;

/// Bounds of at least this magnitude are infinite, as in HiGHS and Gurobi.
const INFINITE_BOUND: f64 = 1e20;

/// Parses all of `word` as a number, which may be infinite but not NaN.
pub(crate) fn parse_number(word: &str) -> Option<f64> {
    let fortran = || word.replacen(['D', 'd'], "e", 1).parse();
    word.parse().or_else(|_| fortran()).ok().filter(|value: &f64| !value.is_nan())
}

/// Converts a bound or right-hand side to infinity if its magnitude is at least `INFINITE_BOUND`.
pub(crate) fn normalize_bound(value: f64) -> f64 {
    if value.abs() >= INFINITE_BOUND { f64::INFINITY.copysign(value) } else { value }
}

/// Formats the shortest digits that parse to the same double. Infinity is written as 1e30, since
/// not every reader accepts `inf` in every position.
pub(crate) struct Number(pub f64);

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value) = *self;
        if value.is_infinite() {
            out.write_str(if value > 0.0 { "1e30" } else { "-1e30" })
        } else if value == 0.0 {
            out.write_str("0")
        } else if (1e-5..1e15).contains(&value.abs()) {
            write!(out, "{value}")
        } else {
            write!(out, "{value:e}")
        }
    }
}
