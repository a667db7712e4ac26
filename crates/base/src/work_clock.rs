//! The counted work of a running task, published to the thread that schedules it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::thread::{self, Thread};

#[derive(Debug)]
struct ClockState {
    time: AtomicU64,
    /// The observer is unparked when `time` reaches this value.
    alarm_time: AtomicU64,
    observer: Thread,
    /// The time that passes for each unit of work.
    scale: u64,
}

/// A lower bound on the total work of a task. Clones share it. The default has no observer.
///
/// The scheduler merges results in the order of counted work, so other threads block until this
/// clock has passed theirs. A long operation must therefore advance it often.
#[derive(Clone, Debug, Default)]
pub struct WorkClock {
    state: Option<Arc<ClockState>>,
    offset: u64,
}

impl WorkClock {
    /// Creates a clock that reads `start_time`, advances by `scale` for each unit of work, and is
    /// observed by the calling thread.
    pub fn new(start_time: u64, scale: u64) -> Self {
        let (time, alarm_time) = (start_time.into(), u64::MAX.into());
        let state = ClockState { time, alarm_time, observer: thread::current(), scale };
        Self { state: Some(Arc::new(state)), offset: start_time }
    }

    /// Returns a handle for an operation that starts after `work`, and counts from zero.
    pub fn with_offset(&self, work: u64) -> Self {
        let scale = self.state.as_ref().map_or(1, |state| state.scale);
        Self { state: self.state.clone(), offset: self.offset + scale * work }
    }

    /// Publishes that the operation will count at least `work` in total.
    pub fn advance_to(&self, work: u64) {
        let Some(state) = &self.state else { return };
        let time = self.offset.saturating_add(state.scale.saturating_mul(work));
        state.time.fetch_max(time, SeqCst);
        if time >= state.alarm_time.load(SeqCst) {
            state.alarm_time.store(u64::MAX, SeqCst);
            state.observer.unpark();
        }
    }

    /// Returns whether the clock has reached `time`. If not, it unparks the observer when it does.
    pub fn poll_time(&self, time: u64) -> bool {
        self.state.as_ref().is_none_or(|state| {
            state.time.load(SeqCst) >= time || {
                state.alarm_time.store(time, SeqCst);
                state.time.load(SeqCst) >= time
            }
        })
    }
}
