//! The work limit of one call. A unit of work is roughly a nanosecond.

use orbitope_base::Stop;

/// The work between two polls of `stop`: about 0.1 ms, against about 30 ns for one poll.
const POLL_INTERVAL: u64 = 100_000;

/// The work limit was reached, or the solve was stopped.
#[derive(Debug)]
pub struct BudgetExhausted;

/// Counts work against a limit, and polls a [`Stop`] periodically.
pub struct Budget<'a> {
    used_work: u64,
    limit: u64,
    next_poll: u64,
    stop: &'a Stop,
}

impl<'a> Budget<'a> {
    pub fn new(limit: u64, stop: &'a Stop) -> Self {
        Self { used_work: 0, limit, next_poll: 0, stop }
    }

    pub fn used_work(&self) -> u64 {
        self.used_work
    }

    /// Records work. Once this has failed, it always fails.
    pub fn charge_work(&mut self, work: usize) -> Result<(), BudgetExhausted> {
        self.used_work += work as u64;
        if self.used_work >= self.next_poll {
            self.stop.check().map_err(|_| BudgetExhausted)?;
            self.next_poll = self.used_work + POLL_INTERVAL;
        }
        if self.used_work > self.limit { Err(BudgetExhausted) } else { Ok(()) }
    }
}
