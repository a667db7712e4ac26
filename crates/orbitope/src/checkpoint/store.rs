//! The checkpoint file.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Instant;

use orbitope_checkpoint::{Codec, DecodeError};
use orbitope_files::{AtomicFile, FileLock, LockError, Source};
use orbitope_model::{Callback, CheckpointWriter, Event, LogEntry, Problem, Snapshot};

use crate::{Answer, Solution, SolveError};

/// The default interval is the larger of `DEFAULT_INTERVAL_SECONDS` and
/// `MIN_INTERVAL_TO_SAVE_RATIO` times the duration of the last save: a tree of millions of nodes
/// takes seconds to write.
const DEFAULT_INTERVAL_SECONDS: f64 = 60.0;
const MIN_INTERVAL_TO_SAVE_RATIO: f64 = 100.0;

/// Where a solve saves its state, and how often. See
/// [`Job::with_checkpoint`](crate::Job::with_checkpoint).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The file. It is compressed if its name ends in `.gz` or `.bz2`.
    pub path: PathBuf,
    /// The seconds from the end of one save to the start of the next.
    pub interval: Option<f64>,
}

impl Checkpoint {
    /// Saves to `path` every minute, or less often if saving would take over 1% of the time.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), interval: None }
    }

    /// Saves every `seconds` instead.
    pub fn every(self, seconds: f64) -> Self {
        Self { interval: Some(seconds), ..self }
    }

    /// Locks the file against other runs until the result is dropped. It is `None` without file
    /// locks.
    pub(super) fn acquire_lock(
        &self,
        callback: &mut dyn Callback,
    ) -> Result<Option<FileLock>, SolveError> {
        self.check_file_type()?;
        match FileLock::try_acquire(&self.path) {
            Ok(lock) => Ok(Some(lock)),
            Err(LockError::InUse) => Err(self.make_error(
                "the checkpoint is in use by another run; wait for that to end, or name another file",
            )),
            Err(LockError::Io(error)) => {
                Err(self.make_error(format_args!("cannot write the checkpoint's lock file: {error}")))
            }
            Err(LockError::Unsupported(error)) => {
                let path = self.path.display();
                let warning = format!("warning: {path}: the file system cannot lock the checkpoint: {error}");
                callback.on_event(Event::Log(LogEntry::Warning(warning)));
                Ok(None)
            }
        }
    }

    /// Reading a pipe or a terminal would wait indefinitely.
    fn check_file_type(&self) -> Result<(), SolveError> {
        if self.path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(self.make_error("a checkpoint must be an ordinary file"));
        }
        Ok(())
    }

    fn make_error(&self, cause: impl ToString) -> SolveError {
        SolveError::Checkpoint { path: self.path.clone(), cause: cause.to_string() }
    }
}

/// Writes snapshots to the checkpoint file, if there is one.
pub(crate) struct CheckpointStore {
    pub codec: Codec,
    checkpoint: Option<Checkpoint>,
    /// The time that the runs before this one took.
    earlier_seconds: f64,
    started: Instant,
    last_save: Instant,
    /// The time of the last call of `is_due`, from which `save_seconds` is measured.
    last_poll: Cell<Instant>,
    save_seconds: f64,
    /// Why the latest save failed, if it did.
    save_error: Option<String>,
}

impl CheckpointStore {
    /// Reads the file, if it exists. It is never written before it has been accepted.
    pub fn open(
        checkpoint: Option<&Checkpoint>,
        problem: &Problem,
    ) -> Result<(Self, Option<Snapshot>), SolveError> {
        let (codec, now) = (Codec::new(problem), Instant::now());
        let (stored, earlier_seconds) = match checkpoint {
            Some(checkpoint) if checkpoint.path.try_exists().unwrap_or(true) => {
                Some(read_checkpoint(checkpoint, &codec, problem)?).unzip()
            }
            _ => (None, None),
        };
        let (checkpoint, earlier_seconds) = (checkpoint.cloned(), earlier_seconds.unwrap_or(0.0));
        Ok((
            Self {
                codec,
                checkpoint,
                earlier_seconds,
                started: now,
                last_save: now,
                last_poll: now.into(),
                save_seconds: 0.0,
                save_error: None,
            },
            stored,
        ))
    }

    pub fn check_writable(&self) -> Result<(), SolveError> {
        let Some(checkpoint) = &self.checkpoint else { return Ok(()) };
        AtomicFile::check_writable(&checkpoint.path)
            .map_err(|error| checkpoint.make_error(error.message()))
    }

    /// Turns the `result` of a solve into an error if its last save failed. An earlier failure is
    /// only logged, since a later save replaces it.
    pub fn check_last_save(self, result: Result<Answer, SolveError>) -> Result<Answer, SolveError> {
        let (Some(Checkpoint { path, .. }), Some(cause)) = (self.checkpoint, self.save_error)
        else {
            return result;
        };
        Err(match result {
            Ok(answer) => SolveError::CheckpointNotSaved { path, cause, answer: answer.into() },
            Err(SolveError::Cluster(failure)) => SolveError::Cluster(format!(
                "{failure}; the search was not saved to {}: {cause}",
                path.display()
            )),
            Err(error) => error,
        })
    }

    /// The seconds between saves.
    pub fn interval(&self) -> f64 {
        let default_interval =
            DEFAULT_INTERVAL_SECONDS.max(MIN_INTERVAL_TO_SAVE_RATIO * self.save_seconds);
        self.checkpoint
            .as_ref()
            .map_or(f64::INFINITY, |checkpoint| checkpoint.interval.unwrap_or(default_interval))
    }

    /// Returns a log message about the snapshot that was read.
    pub fn describe_snapshot(&self, stored: &Snapshot) -> LogEntry {
        LogEntry::CheckpointLoaded {
            seconds: self.earlier_seconds,
            node_count: stored.node_count,
            open_count: stored.open_subproblems.subproblems.len(),
            dolls: stored
                .open_subproblems
                .russian_doll
                .as_ref()
                .map(|dolls| (dolls.optima.len(), dolls.order.len())),
        }
    }
}

fn read_checkpoint(
    checkpoint: &Checkpoint,
    codec: &Codec,
    problem: &Problem,
) -> Result<(Snapshot, f64), SolveError> {
    checkpoint.check_file_type()?;
    let source =
        Source::read(&checkpoint.path).map_err(|error| checkpoint.make_error(error.message()))?;
    let reject =
        |cause: DecodeError| checkpoint.make_error(format_args!("{cause}; it is left as it is"));
    let (snapshot, seconds) = codec.read(source.text()).map_err(reject)?;
    // The finished part of the search was pruned by the incumbent.
    if snapshot
        .incumbent
        .clone()
        .is_some_and(|values| Solution::from_values(problem, values).is_err())
    {
        return Err(reject(DecodeError::Damaged(
            "its incumbent is not a solution within FeasibilityTol".into(),
        )));
    }
    Ok((snapshot, seconds))
}

impl CheckpointWriter for CheckpointStore {
    fn is_due(&self) -> bool {
        self.last_poll.set(Instant::now());
        (self.last_poll.get() - self.last_save).as_secs_f64() >= self.interval()
    }

    fn write_snapshot(&mut self, snapshot: Snapshot) -> Result<(), String> {
        let Some(Checkpoint { path, .. }) = &self.checkpoint else { return Ok(()) };
        let seconds = self.earlier_seconds + self.started.elapsed().as_secs_f64();
        let text = self.codec.write(&snapshot, seconds);
        let written = AtomicFile::write_with(path, |file| file.write_all(text.as_bytes()));
        self.last_save = Instant::now();
        self.save_seconds = (self.last_save - self.last_poll.get()).as_secs_f64();
        self.save_error = written.as_ref().err().map(|error| error.message().to_owned());
        written.map_err(|error| format!("warning: {}: {}", path.display(), error.message()))
    }
}
