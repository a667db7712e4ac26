//! Clause database reduction: deletes learned clauses of little use, since each watch slows
//! propagation.
//!
//! Source: Audemard and Simon, "Predicting learnt clauses quality in modern SAT solvers" (2009).

use std::cmp::Reverse;

use crate::clauses::{ClauseMetadata, Clauses};
use crate::trail::Trail;

/// With an LP, a reduction keeps about twice the number of recently used clauses. The next is due
/// at twice the number kept, plus `CAPACITY_MARGIN`.
const CAPACITY_MARGIN: usize = 100;
const MAX_KEPT_CLAUSES: usize = 5000;
/// Without an LP, a reduction is due after `REDUCTION_INTERVAL * sqrt(reduction_count)` new
/// clauses.
const REDUCTION_INTERVAL: f64 = 1000.0;
/// Without an LP, clauses with a glue up to `TIER1_GLUE` are always kept, and those up to
/// `TIER2_GLUE` while they are in use.
const TIER1_GLUE: u32 = 2;
const TIER2_GLUE: u32 = 6;
/// The fraction of the unprotected clauses that a reduction keeps.
const KEPT_FRACTION: f64 = 0.4;
/// A due reduction waits for the next restart, unless `MAX_OVERDUE_CLAUSES` more clauses are
/// learned first.
const MAX_OVERDUE_CLAUSES: usize = 5000;

#[derive(Clone, Debug)]
pub(crate) struct ClauseDatabaseReduction {
    /// Whether glue protects clauses. It is true without an LP, when only clauses prune the search.
    uses_glue_tiers: bool,
    capacity: usize,
    reduction_count: u32,
    last_reduction_work: u64,
}

impl ClauseDatabaseReduction {
    pub fn new(uses_glue_tiers: bool) -> Self {
        let capacity = if uses_glue_tiers { REDUCTION_INTERVAL as usize } else { CAPACITY_MARGIN };
        Self { uses_glue_tiers, capacity, reduction_count: 1, last_reduction_work: 0 }
    }

    pub fn is_due(&self, clauses: &Clauses) -> bool {
        clauses.learned_count > self.capacity
    }

    pub fn is_overdue(&self, clauses: &Clauses) -> bool {
        clauses.learned_count > self.capacity + MAX_OVERDUE_CLAUSES
    }

    pub fn reduce_clauses(&mut self, clauses: &mut Clauses, trail: &Trail) {
        let metadata = &clauses.metadata;
        let is_used = |record: &ClauseMetadata| record.last_use > self.last_reduction_work;
        let is_protected = |record: &ClauseMetadata| {
            let glue = if is_used(record) { TIER2_GLUE } else { TIER1_GLUE };
            record.glue <= if self.uses_glue_tiers { glue } else { 0 }
        };
        let (mut kept, mut others): (Vec<_>, Vec<_>) =
            (0..metadata.len()).partition(|&index| is_protected(&metadata[index]));
        if self.uses_glue_tiers {
            let rank = |record: &ClauseMetadata| (!is_used(record), record.glue, record.len);
            others.sort_by_key(|&index| rank(&metadata[index]));
            others.truncate((KEPT_FRACTION * others.len() as f64) as usize);
        } else {
            others.sort_by_key(|&index| Reverse((metadata[index].last_use, index)));
            let used = others.partition_point(|&index| is_used(&metadata[index]));
            others.truncate((2 * used + CAPACITY_MARGIN / 2).min(MAX_KEPT_CLAUSES));
        }
        kept.extend(others);
        // Pairs come first in every list of watches, where they find the shortest reasons.
        kept.sort_by_key(|&index| metadata[index].len > 2);
        clauses.retain_clauses(kept.into_iter(), trail);
        (self.reduction_count, self.last_reduction_work) = (self.reduction_count + 1, clauses.work);
        self.capacity = if self.uses_glue_tiers {
            clauses.learned_count
                + (REDUCTION_INTERVAL * f64::from(self.reduction_count).sqrt()) as usize
        } else {
            2 * clauses.learned_count + CAPACITY_MARGIN
        };
    }
}

#[cfg(test)]
mod tests {
    use orbitope_model::{Problem, Variable};

    use super::*;
    use crate::{Domain, Literal};

    #[test]
    fn reduction_is_overdue_from_the_clause_limit_until_the_next_reduction() {
        let mut problem = Problem::default();
        let cols = [0; 3].map(|_| problem.add_variable("", Variable::binary(0.0)));
        let (clause, mut domain) =
            (cols.map(|col| Literal::at_least(col, 1.0)), Domain::new_exact(&problem));
        (0..REDUCTION_INTERVAL as usize + MAX_OVERDUE_CLAUSES)
            .for_each(|_| domain.add_clause(&clause, TIER2_GLUE + 1));
        assert!(domain.has_pending_root_work() && !domain.is_reduction_overdue());
        domain.add_clause(&clause, TIER2_GLUE + 1);
        assert!(domain.is_reduction_overdue());
        domain.propagate().unwrap();
        assert!(!domain.is_reduction_overdue());
    }
}
