//! Ending a solve early. The clock only ever stops a solve; it never steers one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::memory::MemoryLimit;

/// A flag that any thread or signal handler can raise to end a solve. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Asks every solve that watches this flag to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`raise`](Self::raise) has been called.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Why work ended before it was finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The deadline passed.
    TimeLimit,
    /// The [`Interrupt`] was raised.
    Interrupted,
    /// The process took more memory than it was allowed.
    MemoryLimit,
}

/// The conditions that end a solve early. The default never stops.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    deadline: Option<Instant>,
    interrupt: Interrupt,
    /// Further flags, each of which ends only a part of the solve.
    cancellations: Vec<Interrupt>,
    memory: Option<Arc<MemoryLimit>>,
}

impl Stop {
    /// Stops when `interrupt` is raised or `seconds` from now, which may be infinite.
    pub fn new(seconds: f64, interrupt: Interrupt) -> Self {
        let limit = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { deadline, interrupt, ..Self::default() }
    }

    /// Also stops once the process's resident memory has grown by `bytes`, which may be infinite.
    pub fn with_memory_limit(self, bytes: f64) -> Self {
        Self { memory: bytes.is_finite().then(|| Arc::new(MemoryLimit::new(bytes))), ..self }
    }

    /// The same conditions, and also `seconds` from now.
    pub fn within(&self, seconds: f64) -> Self {
        let other = Self::new(seconds, Interrupt::default());
        Self { deadline: self.deadline.into_iter().chain(other.deadline).min(), ..self.clone() }
    }

    /// Returns the same conditions, and also stops when `cancellation` is raised.
    pub fn with_cancellation(&self, cancellation: Interrupt) -> Self {
        let mut stop = self.clone();
        stop.cancellations.push(cancellation);
        stop
    }

    /// The flag that this stop watches.
    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// Fails once it is time to stop. It reads the clock, so keep it out of the innermost loops.
    pub fn check(&self) -> Result<(), StopReason> {
        if self.interrupt.is_raised() {
            Err(StopReason::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(StopReason::TimeLimit)
        } else if self.memory.as_ref().is_some_and(|memory| memory.is_exceeded()) {
            Err(StopReason::MemoryLimit)
        } else if self.cancellations.iter().any(Interrupt::is_raised) {
            Err(StopReason::Interrupted)
        } else {
            Ok(())
        }
    }
}
