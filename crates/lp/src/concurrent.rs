//! The state that the two methods of a concurrent solve share.
//!
//! The method that finishes with less counted work wins, and only its work is reported. The lesser
//! of the two work counts is therefore a lower bound on the reported work.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

struct SharedWork {
    /// The work of each method so far.
    current: [AtomicU64; 2],
    /// The minimum work with which a method has finished.
    finished: AtomicU64,
}

/// One method's handle to the shared state.
pub(crate) struct ConcurrentMethod {
    shared: Arc<SharedWork>,
    index: usize,
}

impl ConcurrentMethod {
    /// Creates the handles of two methods that both start at `start_work`.
    pub fn create_pair(start_work: u64) -> [Self; 2] {
        let current = [start_work; 2].map(AtomicU64::new);
        let shared = Arc::new(SharedWork { current, finished: u64::MAX.into() });
        [0, 1].map(|index| Self { shared: shared.clone(), index })
    }

    /// Records this method's `work`, and returns a lower bound on the work of the winner.
    pub fn publish_work(&self, work: u64) -> u64 {
        self.shared.current[self.index].store(work, Relaxed);
        work.min(self.shared.current[1 - self.index].load(Relaxed))
    }

    /// Whether the other method has finished with less than `work`.
    pub fn has_lost(&self, work: u64) -> bool {
        work > self.shared.finished.load(Relaxed)
    }

    /// Records that this method has solved the problem with `work`.
    pub fn record_success(&self, work: u64) {
        self.shared.finished.fetch_min(work, Relaxed);
    }

    /// Records that this method's work will not be reported.
    pub fn record_failure(&self) {
        self.publish_work(u64::MAX);
    }
}
