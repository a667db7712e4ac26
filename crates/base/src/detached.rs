//! Running a job that cannot be interrupted, while the caller remains able to stop waiting for it.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{panic, thread};

use crate::thread_pool::STACK_BYTES;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Runs `job` on a new thread, and returns its result or resumes its panic.
///
/// `poll` runs on the caller's thread, with each message that the job sends and with `None` after
/// each `POLL_INTERVAL` without one. Its first error is returned at once. The job is then left to
/// end by itself, and its further messages fail.
pub fn run_detached<M: Send + 'static, T: Send + 'static, E>(
    job: impl FnOnce(&Sender<M>) -> T + Send + 'static,
    mut poll: impl FnMut(Option<M>) -> Result<(), E>,
) -> Result<T, E> {
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || job(&sender));
    let worker = worker.expect("the operating system starts a thread");
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(message) => poll(Some(message))?,
            Err(RecvTimeoutError::Timeout) => poll(None)?,
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)));
            }
        }
    }
}
