//! A limit on how much the process's resident memory may grow.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// The interval in milliseconds between queries of the resident size, which take microseconds.
const POLL_INTERVAL_MS: u64 = 2;

#[derive(Debug)]
pub(crate) struct MemoryLimit {
    max_resident_bytes: f64,
    started: Instant,
    /// In milliseconds since the start.
    next_poll_ms: AtomicU64,
    /// Stays set, so that every thread and phase stops for the same reason.
    is_exceeded: AtomicBool,
}

impl MemoryLimit {
    pub fn new(bytes: f64) -> Self {
        Self {
            max_resident_bytes: read_resident_bytes() + bytes,
            started: Instant::now(),
            next_poll_ms: AtomicU64::new(0),
            is_exceeded: AtomicBool::new(false),
        }
    }

    pub fn is_exceeded(&self) -> bool {
        let now = self.started.elapsed().as_millis() as u64;
        if now >= self.next_poll_ms.load(Relaxed) {
            self.next_poll_ms.store(now + POLL_INTERVAL_MS, Relaxed);
            self.is_exceeded.fetch_or(read_resident_bytes() >= self.max_resident_bytes, Relaxed);
        }
        self.is_exceeded.load(Relaxed)
    }
}

fn read_resident_bytes() -> f64 {
    memory_stats::memory_stats().map_or(0.0, |stats| stats.physical_mem as f64)
}
