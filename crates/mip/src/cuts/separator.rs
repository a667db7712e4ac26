//! The interface of a separator, and the back-off that skips unsuccessful separators.

use orbitope_base::Rng;
use orbitope_propagate::{Domain, Neighbourhood};
use orbitope_search::PresolvedProblem;

use super::{Cut, CutGenerator, SeparationPoint};
use crate::relaxation::Relaxation;

/// An algorithm that finds one family of cuts.
pub(super) struct Separator {
    /// Identifies the separator when a cut excludes the debug solution.
    pub name: &'static str,
    /// Returns globally valid cuts that the LP solution violates.
    pub separate: fn(&mut SeparationContext) -> Vec<Cut>,
}

/// The data that a separator can use in one round.
pub(super) struct SeparationContext<'a> {
    pub presolved: &'a PresolvedProblem,
    pub domain: &'a Domain,
    pub point: &'a SeparationPoint,
    /// Mutable only for computing tableau rows: a separator must not change the LP.
    pub lp: &'a mut Relaxation,
    pub generator: &'a mut CutGenerator,
    pub neighbourhood: &'a mut Neighbourhood,
    pub rng: &'a mut Rng,
    /// The work budget of one phase of a separator, which counts its work in `lp`, `generator`
    /// or `neighbourhood`.
    pub budget: u64,
}

/// After `n` consecutive calls without a cut, a separator skips `n²` rounds. Most models benefit
/// from only a few separators.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Backoff {
    consecutive_failures: u32,
    rounds_to_skip: u32,
}

impl Backoff {
    /// Advances by one round, and returns whether the separator runs in that round.
    pub fn advance_round(&mut self) -> bool {
        let is_due = self.rounds_to_skip == 0;
        self.rounds_to_skip = self.rounds_to_skip.saturating_sub(1);
        is_due
    }

    pub fn record_result(&mut self, has_found_cuts: bool) {
        self.consecutive_failures = if has_found_cuts { 0 } else { self.consecutive_failures + 1 };
        self.rounds_to_skip = self.consecutive_failures.pow(2);
    }
}
