//! Restarts and mode switching.
//!
//! No single heuristic suits all models, so a solver cycles through several *modes* at growing
//! intervals. All modes share the learned clauses.
//!
//! Sources: Oh, "Between SAT and UNSAT" (2015); Biere and Fröhlich, "Evaluating CDCL restart
//! schemes" (2015); Luby, Sinclair and Zuckerman, "Optimal speedup of Las Vegas algorithms" (1993).

use orbitope_base::Rng;

use crate::branching::DecisionRule;
use crate::cores::ObjectiveStrategy;

/// A mode runs for the work so far divided by `MODE_INTERVAL_DIVISOR`, and at least for `MIN_MODE_INTERVAL`.
const MIN_MODE_INTERVAL: u64 = 500_000;
const MODE_INTERVAL_DIVISOR: u64 = 4;
/// A glue restart is due when the fast moving average exceeds `GLUE_MARGIN` times the slow one.
const GLUE_MARGIN: f64 = 1.1;
const FAST_GLUE_WINDOW: f64 = 32.0;
const SLOW_GLUE_WINDOW: f64 = 4096.0;
const MIN_RESTART_INTERVAL: u64 = 8;
/// The number of conflicts per unit of the Luby restart sequence.
const LUBY_UNIT: u64 = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    pub rule: DecisionRule,
    pub strategy: ObjectiveStrategy,
}

#[derive(Clone)]
pub(crate) struct Schedule {
    modes: Vec<Mode>,
    mode_end_work: u64,
    pub conflicts: u64,

    last_restart: u64,
    fast_glue: f64,
    slow_glue: f64,
    /// Knuth's pair that yields the Luby sequence.
    luby: (u64, u64),
    luby_unit: u64,
    glue_margin: f64,
}

impl Schedule {
    /// `objective_terms` is zero if there is nothing to optimise.
    pub fn new(objective_terms: usize, has_exactly_one_sets: bool) -> Self {
        use DecisionRule::{FirstFail, SavedPhase, TargetPhase};
        use ObjectiveStrategy::{Improve, NearBound, SmallStep};
        // Two threads run neighbouring modes, so those differ most.
        let modes = match objective_terms {
            0 => [
                (FirstFail, Improve),
                (SavedPhase, Improve),
                (FirstFail, Improve),
                (TargetPhase, Improve),
            ],
            1 => [
                (TargetPhase, SmallStep),
                (FirstFail, NearBound),
                (SavedPhase, SmallStep),
                (SavedPhase, NearBound),
            ],
            _ => [
                (TargetPhase, Improve),
                (FirstFail, NearBound),
                (SavedPhase, Improve),
                (SavedPhase, NearBound),
            ],
        };
        let modes = modes.into_iter().map(|(rule, strategy)| Mode { rule, strategy });
        let modes = modes.filter(|mode| has_exactly_one_sets || mode.rule != FirstFail).collect();
        Self {
            modes,
            mode_end_work: 0,
            conflicts: 0,

            last_restart: 0,
            fast_glue: 0.0,
            slow_glue: 0.0,
            luby: (1, 1),
            luby_unit: LUBY_UNIT,
            glue_margin: GLUE_MARGIN,
        }
    }

    pub fn mode(&self) -> Mode {
        self.modes[0]
    }

    /// Switches to the next mode if `work` has reached `mode_end_work`, and returns whether it has.
    pub fn poll_mode_switch(&mut self, work: u64) -> bool {
        if work < self.mode_end_work {
            return false;
        }
        self.skip_modes(usize::from(self.mode_end_work > 0));
        self.mode_end_work = work + MIN_MODE_INTERVAL.max(work / MODE_INTERVAL_DIVISOR);
        true
    }

    pub fn skip_modes(&mut self, count: usize) {
        let count = count % self.modes.len();
        self.modes.rotate_left(count);
    }

    /// Draws a Luby unit from a quarter to four times `LUBY_UNIT`, and a glue margin from 1 to 1.3.
    pub fn randomize_restarts(&mut self, rng: &mut Rng) {
        self.luby_unit = (LUBY_UNIT / 4) << rng.u32(..=4);
        self.glue_margin = 1.0 + 3.0 * (GLUE_MARGIN - 1.0) * rng.f64();
    }

    pub fn record_conflict(&mut self, glue: u32) {
        self.conflicts += 1;

        for (mean, span) in
            [(&mut self.fast_glue, FAST_GLUE_WINDOW), (&mut self.slow_glue, SLOW_GLUE_WINDOW)]
        {
            *mean += (f64::from(glue) - *mean) / span.min(self.conflicts as f64);
        }
    }

    /// Returns whether a restart is due and, if so, starts the next restart interval.
    pub fn poll_restart(&mut self) -> bool {
        let conflicts = self.conflicts - self.last_restart;
        let is_due = if self.mode().rule == DecisionRule::SavedPhase {
            conflicts >= MIN_RESTART_INTERVAL && self.fast_glue > self.glue_margin * self.slow_glue
        } else {
            conflicts >= self.luby_unit * self.luby.1
        };
        if is_due {
            self.last_restart = self.conflicts;
            let (count, term) = self.luby;
            if self.mode().rule != DecisionRule::SavedPhase {
                self.luby = if count & count.wrapping_neg() == term {
                    (count + 1, 1)
                } else {
                    (count, 2 * term)
                };
            }
        }
        is_due
    }
}
