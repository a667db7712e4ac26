//! Linear expressions, numbers and comparisons.

use orbitope_base::Idx;
use orbitope_model::{Bounds, Term};

use super::lexer::{Comparison, TokenKind};
use super::reader::Reader;
use crate::number::normalize_bound;
use crate::reporter::{QUADRATIC_MESSAGE, Result};

#[derive(Default)]
pub(super) struct Expression {
    pub terms: Vec<Term>,
    pub constant: f64,
    /// The index in `terms` of each column. Entries can be stale, and are valid only if `terms` has
    /// that column there.
    positions: Vec<usize>,
}

impl Expression {
    /// Adds `term`, and returns the accumulated coefficient of its variable.
    fn add_term(&mut self, term: Term) -> f64 {
        let col = term.col.index();
        self.positions.resize(self.positions.len().max(col + 1), 0);
        match self.terms.get_mut(self.positions[col]) {
            Some(earlier) if earlier.col == term.col => {
                earlier.coefficient += term.coefficient;
                earlier.coefficient
            }
            _ => {
                self.positions[col] = self.terms.len();
                self.terms.push(term);
                term.coefficient
            }
        }
    }
}

impl Comparison {
    /// Returns the comparison with its operands swapped.
    pub fn reversed(self) -> Self {
        match self {
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Equal => Self::Equal,
        }
    }

    /// Sets the lower bound, the upper bound or both to `value`, as this comparison implies.
    pub fn apply_to_bounds(self, value: f64, bounds: &mut Bounds) {
        if self != Self::AtMost {
            bounds.lower = normalize_bound(value);
        }
        if self != Self::AtLeast {
            bounds.upper = normalize_bound(value);
        }
    }
}

impl Reader<'_> {
    /// Reads a sum of terms, which may be empty, into `self.expression`.
    pub fn read_expression(&mut self) -> Result<()> {
        self.expression.terms.clear();
        self.expression.constant = 0.0;
        if matches!(self.token.kind, TokenKind::Name | TokenKind::Number(_)) {
            self.read_term()?;
        }
        while matches!(self.token.kind, TokenKind::Sign(_)) {
            self.read_term()?;
        }
        Ok(())
    }

    fn read_term(&mut self) -> Result<()> {
        let mut coefficient = self.read_signs();
        let start = self.token.text;
        if let TokenKind::Number(value) = self.token.kind {
            coefficient *= value;
            self.advance();
            if self.accept(TokenKind::Times).is_none() && self.token.kind != TokenKind::Name {
                self.expression.constant += coefficient;
                return self.reporter.check_finite(start, self.expression.constant).map(drop);
            }
        }
        let name =
            self.accept(TokenKind::Name).ok_or_else(|| self.make_expected_error("a term"))?;
        if self.token.kind == TokenKind::Times
            && self.lexer.clone().next_token().kind == TokenKind::Name
        {
            return Err(self.reporter.make_error(self.token.text, QUADRATIC_MESSAGE));
        }
        let col = self.use_variable(name)?;
        self.reporter
            .check_finite(start, self.expression.add_term(Term { col, coefficient }))
            .map(drop)
    }

    fn read_signs(&mut self) -> f64 {
        let mut product = 1.0;
        while let TokenKind::Sign(sign) = self.token.kind {
            product *= sign;
            self.advance();
        }
        product
    }

    pub fn read_signed_number(&mut self) -> Result<f64> {
        let sign = self.read_signs();
        let TokenKind::Number(value) = self.token.kind else {
            return Err(self.make_expected_error("a number"));
        };
        self.advance();
        Ok(sign * value)
    }

    pub fn read_comparison(&mut self, expected: &str) -> Result<Comparison> {
        let TokenKind::Comparison(found) = self.token.kind else {
            return Err(self.make_expected_error(expected));
        };
        self.advance();
        Ok(found)
    }

    /// Reads the second comparison of `a <= x <= b`, which must have the same direction as `first`.
    pub fn read_second_comparison(&mut self, first: Comparison) -> Result<Comparison> {
        if self.token.kind != TokenKind::Comparison(first) || first == Comparison::Equal {
            return Err(self.make_expected_error(
                "a range such as `1 <= x <= 2`, with both comparisons in the same direction",
            ));
        }
        self.advance();
        Ok(first)
    }
}
