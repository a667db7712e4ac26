//! Clauses: sets of literals of which one must hold.
//!
//! A clause can imply something only when all its literals but one are false. So it *watches* its
//! first two, and is looked at only when one of those becomes false. Each watch carries another of
//! the clause's literals, the *blocker*; while that is true the clause is not even read. The
//! watches of a clause of two literals are thus direct implications.
//!
//! Sources: Moskewicz et al., "Chaff: engineering an efficient SAT solver" (2001); Gent, "Optimal
//! implementation of watched literals and more general techniques" (2013).

use orbitope_base::{CsrStorage, Idx};

use crate::literal::PackedLiteral;
use crate::trail::{Reason, Trail};
use crate::watches::{Watch, Watches};
use crate::{Conflict, Literal, View};

/// A clause is stored after two cells. The first holds its length and where the last search for a
/// new watch ended, and the second its index.
const HEADER_LEN: usize = 2;
/// Marks the watches of a clause of two literals.
const BINARY_FLAG: u32 = 1 << 31;
/// A watch list is shrunk when its excess capacity passes this limit. Watches move between lists,
/// so each list would otherwise grow to a capacity for most of them.
const MAX_EXCESS_CAPACITY: usize = 1000;

/// The data that clause database reduction uses to rank a clause.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ClauseMetadata {
    start: u32,
    pub len: u32,
    /// The number of levels that it spanned when it was learned. Zero means it is never deleted.
    pub glue: u32,
    /// The value of the work counter at the clause's last use.
    pub last_use: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Clauses {
    cells: Vec<PackedLiteral>,
    pub metadata: Vec<ClauseMetadata>,
    pub learned_count: usize,
    watches: Watches,
    /// Clauses that were added while their watches may already be false.
    new_clauses: Vec<u32>,
    /// Whether implying a bound counts as a use, besides explaining a conflict.
    pub counts_implications_as_uses: bool,
    /// How often a clause has implied a bound or a conflict.
    pub use_count: u64,
    pub work: u64,
}

impl Clauses {
    pub fn add_view(&mut self) {
        self.watches.add_view();
    }

    #[inline]
    pub fn get(&self, clause: u32) -> &[PackedLiteral] {
        let start = clause as usize;
        &self.cells[start + HEADER_LEN..][..self.cells[start].view.index()]
    }

    /// Adds a clause of two or more literals on different views.
    pub fn add(&mut self, literals: &[Literal], glue: u32) {
        let last_use = if self.counts_implications_as_uses { 0 } else { self.work };
        self.insert(literals.iter().map(|&literal| PackedLiteral::new(literal)), glue, last_use);
    }

    #[inline]
    pub fn record_use(&mut self, clause: u32) {
        self.metadata[self.cells[clause as usize + 1].view.index()].last_use = self.work;
    }

    /// Keeps the clauses at `indices`, simplified by the bounds of level 0. The trail must be on
    /// level 0, since clauses move.
    pub fn retain_clauses(&mut self, indices: impl Iterator<Item = usize>, trail: &Trail) {
        let metadata: Vec<_> = indices.map(|index| self.metadata[index]).collect();
        // The storage is reused, since it will need the same capacity again.
        let kept: CsrStorage<_> =
            metadata.iter().map(|record| self.get(record.start).iter().copied()).collect();
        self.cells.clear();
        self.metadata.clear();
        self.watches.clear(trail);
        self.new_clauses.clear();
        self.learned_count = 0;
        for (ClauseMetadata { glue, last_use, .. }, packed_literals) in
            metadata.into_iter().zip(kept.iter())
        {
            let packed_literals = packed_literals.iter().copied();
            let open = packed_literals.clone().filter(|packed| !trail.is_false(packed.literal()));
            if packed_literals.clone().any(|packed| trail.is_true(packed.literal())) {
                continue;
            }
            if open.clone().nth(1).is_some() {
                self.insert(open, glue, last_use);
                self.new_clauses.pop();
            } else {
                self.insert(packed_literals, glue, last_use);
            }
        }
    }

    /// Propagates the clauses that were added since the last call.
    pub fn propagate_new_clauses(&mut self, trail: &mut Trail) -> Result<(), Conflict> {
        while let Some(clause) = self.new_clauses.pop() {
            let packed_literals = self.get(clause);
            let mut open =
                packed_literals.iter().filter(|packed| !trail.is_false(packed.literal()));
            let literal = open.next().unwrap_or(&packed_literals[0]).literal();
            if !trail.is_true(literal) && open.next().is_none() {
                self.imply_literal(literal, clause, trail)?;
            }
        }
        Ok(())
    }

    /// Propagates the increase of a lower bound from `old` to `tightened.value`.
    #[inline]
    pub fn propagate_change(
        &mut self,
        tightened: Literal,
        old: f64,
        trail: &mut Trail,
    ) -> Result<(), Conflict> {
        for list in self.watches.get_affected_lists(tightened.view, old, tightened.value) {
            if !self.watches.lists[list].is_empty() {
                self.propagate_watches(list, tightened.view, trail)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn propagate_watches(
        &mut self,
        list: usize,
        view: View,
        trail: &mut Trail,
    ) -> Result<(), Conflict> {
        let mut watches = std::mem::take(&mut self.watches.lists[list]);
        let (mut next, mut kept, mut result) = (0, 0, Ok(()));
        while let Some(&(mut watch)) = watches.get(next) {
            next += 1;
            let watched = PackedLiteral { view: !view, value: watch.value };
            if !trail.is_true(watch.blocker.literal()) && trail.is_false(watched.literal()) {
                if watch.clause & BINARY_FLAG == 0
                    && self.try_move_watch(&mut watch, watched, trail)
                {
                    continue;
                }
                if !trail.is_true(watch.blocker.literal()) {
                    result = self.imply_literal(
                        watch.blocker.literal(),
                        watch.clause & !BINARY_FLAG,
                        trail,
                    );
                }
            }
            watches[kept] = watch;
            kept += 1;
            if result.is_err() {
                break;
            }
        }
        self.work += 10 + 4 * next as u64;
        watches.drain(kept..next);
        if watches.capacity() > 4 * watches.len() + MAX_EXCESS_CAPACITY {
            watches.shrink_to_fit();
        }
        self.watches.lists[list] = watches;
        result
    }

    /// Looks for another literal to watch. If it keeps this one, the blocker is the other watch.
    #[inline]
    fn try_move_watch(&mut self, watch: &mut Watch, watched: PackedLiteral, trail: &Trail) -> bool {
        let (header, rest) = self.cells[watch.clause as usize..].split_at_mut(HEADER_LEN);
        let packed_literals = &mut rest[..header[0].view.index()];
        watch.blocker = packed_literals[usize::from(packed_literals[0].view == watched.view)];
        self.work += 20;
        if trail.is_true(watch.blocker.literal()) {
            return false;
        }
        let resume = header[0].value as usize;
        let mut is_open = |packed: &PackedLiteral| {
            self.work += 2;
            !trail.is_false(packed.literal())
        };
        let later =
            packed_literals[resume..].iter().position(&mut is_open).map(|offset| resume + offset);
        let earlier =
            || packed_literals[2..resume].iter().position(is_open).map(|offset| 2 + offset);
        let Some(open) = later.or_else(earlier) else { return false };
        let packed = std::mem::replace(&mut packed_literals[open], watched);
        (packed_literals[0], packed_literals[1], header[0].value) =
            (watch.blocker, packed, open as i32);
        self.watches.add(packed, watch.blocker, watch.clause);
        true
    }

    #[inline]
    fn imply_literal(
        &mut self,
        literal: Literal,
        clause: u32,
        trail: &mut Trail,
    ) -> Result<(), Conflict> {
        self.use_count += 1;
        if self.counts_implications_as_uses {
            self.record_use(clause);
        }
        trail.tighten(literal, Reason::Clause(clause))
    }

    fn insert(
        &mut self,
        packed_literals: impl Iterator<Item = PackedLiteral>,
        glue: u32,
        last_use: u64,
    ) {
        let start = self.cells.len();
        assert!(start < BINARY_FLAG as usize, "clauses hold fewer than 2^31 literals in all");
        self.cells
            .extend([PackedLiteral { view: View::new(self.metadata.len()), value: 2 }; HEADER_LEN]);
        self.cells.extend(packed_literals);
        let len = self.cells.len() - start - HEADER_LEN;
        self.cells[start].view = View::new(len);
        let clause = start as u32 | if len == 2 { BINARY_FLAG } else { 0 };
        let (first, second) = (self.cells[start + HEADER_LEN], self.cells[start + HEADER_LEN + 1]);
        for (watched, blocker) in [(first, second), (second, first)] {
            self.watches.add(watched, blocker, clause);
        }
        self.metadata.push(ClauseMetadata { start: start as u32, len: len as u32, glue, last_use });
        self.learned_count += usize::from(glue > 0);
        self.new_clauses.push(start as u32);
        self.work += 40 + 5 * len as u64;
    }
}
