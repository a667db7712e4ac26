//! Honouring a stop during a library call that cannot be interrupted.
//!
//! A long job runs on a thread of its own while the caller polls. If the callback fails, the caller
//! returns immediately, and the job ends at its next progress report.

use orbitope_base::run_detached;
use orbitope_simplex::{LpStatus, ProgressCallback, SimplexStatistics};

/// The minimum work between progress reports for which a job gets its own thread.
const MIN_DETACHED_WORK: u64 = 50_000_000;

/// Runs `job`, which spends about `step_work` between progress reports, and forwards them to
/// `callback`.
pub(crate) fn run_interruptibly<T: Send + 'static>(
    step_work: u64,
    callback: &mut ProgressCallback,
    job: impl FnOnce(&mut ProgressCallback) -> Result<T, LpStatus> + Send + 'static,
) -> Result<T, LpStatus> {
    if step_work < MIN_DETACHED_WORK {
        return job(callback);
    }
    let mut latest = SimplexStatistics::default();
    run_detached(
        |sender| job(&mut |counters| sender.send(counters).map_err(|_| LpStatus::LimitReached)),
        |counters| {
            latest = counters.unwrap_or(latest);
            callback(latest)
        },
    )?
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn callback_error_returns_while_the_job_is_blocked() {
        let (_sender, receiver) = mpsc::channel::<()>();
        let result =
            run_interruptibly(MIN_DETACHED_WORK, &mut |_| Err(LpStatus::LimitReached), move |_| {
                Ok(receiver.recv())
            });
        assert_eq!(result, Err(LpStatus::LimitReached));
    }

    #[test]
    fn progress_and_result_are_forwarded() {
        let mut reported_work = 0;
        let mut callback = |counters: SimplexStatistics| {
            reported_work = counters.work;
            Ok(())
        };
        let job = |callback: &mut ProgressCallback| {
            callback(SimplexStatistics { work: 7, ..SimplexStatistics::default() }).map(|()| "done")
        };
        assert_eq!(
            (run_interruptibly(MIN_DETACHED_WORK, &mut callback, job), reported_work),
            (Ok("done"), 7)
        );
    }
}
