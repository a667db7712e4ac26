//! The fixings and short clauses that subsolvers pass to each other.

use orbitope_propagate::Literal;

/// A disjunction of bounds on integer variables of the linearized problem. With one literal it is
/// a fixing. It holds for every solution within the cutoff.
#[derive(Clone, Debug)]
pub struct SharedClause {
    /// At least one of these bounds holds.
    pub literals: Vec<Literal>,
    /// Whether it holds only for the solutions that `SharedState::presolved` has kept.
    pub depends_on_presolve: bool,
}

/// An append-only log of shared clauses.
#[derive(Debug, Default)]
pub struct ClauseLog(Vec<SharedClause>);

/// A subsolver's position in the [`ClauseLog`]. The default is the start.
#[derive(Debug, Default)]
pub struct ClauseReader {
    read_count: usize,
}

impl ClauseLog {
    /// Returns the clauses that `reader` has not read, and advances it.
    pub fn read_new_clauses(&self, reader: &mut ClauseReader) -> &[SharedClause] {
        &self.0[std::mem::replace(&mut reader.read_count, self.0.len())..]
    }

    /// Appends `clauses`. Their `writer` skips them, unless it has earlier clauses to read.
    pub fn append_clauses(
        &mut self,
        clauses: impl IntoIterator<Item = SharedClause>,
        writer: &mut ClauseReader,
    ) {
        let has_read_all = writer.read_count == self.0.len();
        self.0.extend(clauses);
        if has_read_all {
            writer.read_count = self.0.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_skips_its_own_clauses_but_never_those_of_others() {
        let clause = || [SharedClause { literals: Vec::new(), depends_on_presolve: false }];
        let (mut log, mut first, mut second): (ClauseLog, _, _) = Default::default();
        log.append_clauses(clause(), &mut first);
        log.append_clauses(clause(), &mut second);
        assert_eq!(log.read_new_clauses(&mut first).len(), 1);
        assert_eq!(log.read_new_clauses(&mut second).len(), 2);
        assert!(log.read_new_clauses(&mut second).is_empty());
    }
}
