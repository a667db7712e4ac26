//! Signal handlers that interrupt a solve while it runs with the GIL released.
//!
//! Python handles a signal only while its main thread runs Python code. Solving on a second thread
//! would avoid that, but starting a thread takes longer than a small re-solve, and callbacks would
//! leave the caller's thread. So this module replaces the C handler of SIGINT during every solve,
//! and that of SIGTERM during a solve with a checkpoint.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use orbitope::Interrupt;
use pyo3::{Python, ffi};

const SIGINT: c_int = 2;
const SIGTERM: c_int = 15;
/// The handler value that ignores a signal.
const SIG_IGN: usize = 1;

// Declared here with addresses for handlers, since the old one may be null or `SIG_IGN`.
#[expect(unsafe_code, reason = "no safe interface swaps a signal handler and restores it")]
unsafe extern "C" {
    fn PyOS_setsig(signal: c_int, handler: usize) -> usize;
    safe fn raise(signal: c_int) -> c_int;
}

struct SignalState {
    /// Each running solve's ID and interrupt, and whether it is on Python's main thread.
    solves: Vec<(u64, Interrupt, bool)>,
    last_solve_id: u64,
    previous_handler: usize,
    /// The number of [`SigtermGuard`]s, and the handler of SIGTERM before the first.
    sigterm_guards: (usize, usize),
}

static IS_TERMINATED: AtomicBool = AtomicBool::new(false);

static SIGNAL_STATE: Mutex<SignalState> = Mutex::new(SignalState {
    solves: Vec::new(),
    last_solve_id: 0,
    previous_handler: 0,
    sigterm_guards: (0, 0),
});

fn lock_signal_state() -> MutexGuard<'static, SignalState> {
    SIGNAL_STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Interrupts every solve. A solve on the main thread consumes the signal and ends as INTERRUPTED.
/// Otherwise, and on a second signal, Python also raises `KeyboardInterrupt`.
extern "C" fn handle_sigint(_: c_int) {
    let mut is_consumed = false;
    // Blocking could deadlock, because the signal may have interrupted the thread that holds the
    // lock.
    if let Ok(signal_state) = SIGNAL_STATE.try_lock() {
        for (_, interrupt, is_on_main_thread) in &signal_state.solves {
            is_consumed |= *is_on_main_thread && !interrupt.is_raised();
            interrupt.raise();
        }
    }
    // Windows resets a handler each time that it is called.
    if cfg!(windows) {
        install_handler(SIGINT, handle_sigint as *const () as usize);
    }
    if !is_consumed {
        #[expect(unsafe_code, reason = "it has no safe wrapper")]
        // SAFETY: Python documents it as async-signal-safe, and as needing no interpreter lock.
        unsafe {
            ffi::PyErr_SetInterrupt();
        }
    }
}

#[expect(unsafe_code, reason = "no safe interface swaps a signal handler and restores it")]
fn install_handler(signal: c_int, handler: usize) -> usize {
    // SAFETY: `handler` is from this module, so it neither blocks nor allocates, or it is a previous handler.
    unsafe { PyOS_setsig(signal, handler) }
}

/// SIGINT raises the solve's interrupt until this guard is dropped.
pub struct SigintGuard(u64);

impl SigintGuard {
    pub fn start(_: Python, interrupt: Interrupt, is_on_main_thread: bool) -> Self {
        let mut signal_state = lock_signal_state();
        if signal_state.solves.is_empty() {
            signal_state.previous_handler =
                install_handler(SIGINT, handle_sigint as *const () as usize);
            if signal_state.previous_handler == SIG_IGN {
                install_handler(SIGINT, SIG_IGN);
            }
        }
        signal_state.last_solve_id += 1;
        let solve_id = signal_state.last_solve_id;
        signal_state.solves.push((solve_id, interrupt, is_on_main_thread));
        Self(solve_id)
    }
}

impl Drop for SigintGuard {
    fn drop(&mut self) {
        let mut signal_state = lock_signal_state();
        signal_state.solves.retain(|&(solve_id, ..)| solve_id != self.0);
        if signal_state.solves.is_empty() {
            install_handler(SIGINT, signal_state.previous_handler);
        }
    }
}

extern "C" fn handle_sigterm(_: c_int) {
    IS_TERMINATED.store(true, Ordering::Relaxed);
    if let Ok(signal_state) = SIGNAL_STATE.try_lock() {
        signal_state.solves.iter().for_each(|(_, interrupt, _)| interrupt.raise());
    }
}

/// Defers SIGTERM: the signal interrupts every solve, and is raised again when the last guard is
/// dropped.
pub struct SigtermGuard(());

impl SigtermGuard {
    pub fn start(_: Python) -> Self {
        let (count, previous) = &mut lock_signal_state().sigterm_guards;
        if *count == 0 {
            *previous = install_handler(SIGTERM, handle_sigterm as *const () as usize);
        }
        *count += 1;
        Self(())
    }
}

/// Whether SIGTERM has arrived and is being deferred.
pub fn is_sigterm_pending() -> bool {
    IS_TERMINATED.load(Ordering::Relaxed)
}

impl Drop for SigtermGuard {
    fn drop(&mut self) {
        let (count, previous) = &mut lock_signal_state().sigterm_guards;
        *count -= 1;
        if *count == 0 {
            install_handler(SIGTERM, *previous);
            if IS_TERMINATED.swap(false, Ordering::Relaxed) {
                raise(SIGTERM);
            }
        }
    }
}
