//! Eliminates 0/1 variables without a cost that occur only in clauses, as those of `and_` and `or_` do.
//!
//! Source: Eén and Biere, "Effective preprocessing in SAT through variable and clause elimination" (2005).

use orbitope_base::{Idx, IndexVec};
use orbitope_model::{Bounds, Col, Row, Term, Variable};
use rustc_hash::FxHashSet;

use super::{Definition, Elimination, is_non_binary};

/// A variable, and the value of it that satisfies the clause.
type Literal = (Col, bool);
/// At least one of the literals holds. They are sorted by variable.
pub(super) type Clause = Vec<Literal>;

/// A variable is tried only if its pairs of clauses are at most this multiple of its clauses.
const MAX_PAIRS_PER_CLAUSE: usize = 4;

pub(super) fn is_satisfied(clause: &Clause, values: &IndexVec<Col, f64>) -> bool {
    clause.iter().any(|&(col, value)| values[col] == f64::from(value))
}

impl Elimination<'_> {
    /// Replaces the clauses with `col` by their resolvents, unless there would be more of those.
    pub(super) fn resolve_variable(&mut self, col: Col) -> Option<()> {
        if self.variables[col].cost != 0.0 || is_non_binary(&self.variables[col]) {
            return None;
        }
        let rows = self.rows_by_col[col].clone();
        self.spend_steps(rows.iter().map(|&row| self.rows[row].1.len()).sum())?;
        // The clauses that need the values 0 and 1, each without `col`.
        let mut clauses = [Vec::new(), Vec::new()];
        for &row in &rows {
            let mut clause = self.read_clause(row)?;
            let (_, value) = clause.remove(clause.iter().position(|literal| literal.0 == col)?);
            clauses[usize::from(value)].push(clause);
        }
        let [negative, positive] = clauses;
        let pair_count = negative.len() * positive.len();
        if pair_count == 0 || pair_count > MAX_PAIRS_PER_CLAUSE * rows.len() {
            return None;
        }
        let count_literals = |clauses: &[Clause]| clauses.iter().map(Vec::len).sum::<usize>();
        self.spend_steps(
            count_literals(&negative) * positive.len() + count_literals(&positive) * negative.len(),
        )?;
        let pairs =
            negative.iter().flat_map(|left| positive.iter().map(move |right| (left, right)));
        let resolvents =
            Vec::from_iter(pairs.filter_map(|(left, right)| merge_clauses(left, right)));
        if resolvents.len() > rows.len() {
            return None;
        }
        let mut resolvents = resolvents.into_iter();
        for row in rows {
            self.write_clause(row, resolvents.next());
        }
        if !is_gate(&negative, &positive) && !is_gate(&positive, &negative) {
            self.undetermined_col.get_or_insert(col);
        }
        self.remove_variable(col);
        self.definitions.push(Definition::Clauses { col, positive });
        Some(())
    }

    /// Returns `row` as a clause, if it is one with coefficients of 1 and -1.
    fn read_clause(&self, row: Row) -> Option<Clause> {
        let (Bounds { lower, upper }, terms) = &self.rows[row];
        let (sign, limit) = if lower.is_finite() { (1.0, *lower) } else { (-1.0, -upper) };
        let read_literal = |&Term { col, coefficient }: &Term| {
            let Variable { bounds, kind, .. } = self.variables[col];
            let is_binary = kind.is_integer() && bounds == Bounds::new(0.0, 1.0);
            (is_binary && coefficient.abs() == 1.0).then_some((col, coefficient == sign))
        };
        let mut clause: Clause = terms.iter().map(read_literal).collect::<Option<_>>()?;
        clause.sort_unstable_by_key(|literal| literal.0.index());
        let is_one_sided = lower.is_infinite() || upper.is_infinite();
        (is_one_sided && limit == compute_lower_bound(&clause)).then_some(clause)
    }

    /// Replaces `row` by `clause`, or else by nothing.
    fn write_clause(&mut self, row: Row, clause: Option<Clause>) {
        let bounds =
            clause.as_ref().map_or(Bounds::FREE, |it| Bounds::at_least(compute_lower_bound(it)));
        let create_term = |(col, value)| Term { col, coefficient: if value { 1.0 } else { -1.0 } };
        let terms = Vec::from_iter(clause.into_iter().flatten().map(create_term));
        let (_, old_terms) = std::mem::replace(&mut self.rows[row], (bounds, terms));
        self.unlink_terms(row, &old_terms);
        self.rows[row].1.iter().for_each(|term| self.rows_by_col[term.col].push(row));
    }
}

/// Returns the lower bound of the row that states `clause`.
fn compute_lower_bound(clause: &Clause) -> f64 {
    1.0 - clause.iter().filter(|literal| !literal.1).count() as f64
}

/// Returns the disjunction of two clauses, unless it always holds.
fn merge_clauses(left: &Clause, right: &Clause) -> Option<Clause> {
    let mut merged = [&left[..], right].concat();
    merged.sort_unstable_by_key(|&(col, value)| (col.index(), value));
    merged.dedup();
    merged.windows(2).all(|pair| pair[0].0 != pair[1].0).then_some(merged)
}

/// Whether the clauses of a variable determine it: one of `long` forces one value if all of its
/// literals are false, and for each of them a clause of `short` forces the other value if it is true.
fn is_gate(long: &[Clause], short: &[Clause]) -> bool {
    let units = FxHashSet::from_iter(short.iter().filter(|it| it.len() == 1).map(|it| it[0]));
    let is_excluded = |&(col, value): &Literal| units.contains(&(col, !value));
    long.iter().any(|clause| clause.iter().all(is_excluded))
}
