//! Solving from and to a checkpoint. `docs/long-runs.md` describes it for users.
//!
//! A checkpoint holds a [`Snapshot`]: the incumbent and the open subproblems of a search, in the
//! problem's original variables.

mod store;

use orbitope_model::{Callback, Event, Hints, LogEntry, Problem, Snapshot};

pub use self::store::Checkpoint;
pub(crate) use self::store::CheckpointStore;
use crate::distributed::solve_on_cluster;
use crate::engine::{self, RunOptions};
use crate::settings::supports_snapshots;
use crate::{Answer, Job, SolveError};

/// Solves a problem for a job that has a checkpoint, a cluster or both.
pub(crate) fn solve_with_snapshots(
    job: &Job,
    problem: &Problem,
    hints: &Hints,
    callback: &mut dyn Callback,
) -> Result<Answer, SolveError> {
    let (parameters, stop) = (job.parameters(), job.stop());
    if !supports_snapshots(parameters) {
        return Err(SolveError::NotResumable("LazyConstraints or PoolSearchMode"));
    }
    if problem.is_continuous() {
        callback.on_event(Event::Log(LogEntry::CheckpointUnused));
        return engine::solve_problem(problem, hints, parameters, stop, callback, None);
    }
    // The lock comes first, so that what is read is the last save of the run that held it.
    let _lock = job.checkpoint().map(|checkpoint| checkpoint.acquire_lock(callback)).transpose()?;
    let (mut store, start) = open_store(job, problem, callback)?;
    store.check_writable()?;
    let result = match job.cluster() {
        Some(cluster) => {
            solve_on_cluster(cluster, job, problem, hints, (&mut store, start), callback)
        }
        None => {
            let options =
                RunOptions { start, checkpoint_writer: Some(&mut store), ..RunOptions::default() };
            engine::run_engines(problem, hints, parameters, stop, callback, options)
        }
    };
    store.check_last_save(result)
}

/// Returns the job's store and the snapshot to start from.
pub(crate) fn open_store(
    job: &Job,
    problem: &Problem,
    callback: &mut dyn Callback,
) -> Result<(CheckpointStore, Snapshot), SolveError> {
    let (store, stored) = CheckpointStore::open(job.checkpoint(), problem)?;
    let Some(start) = stored else { return Ok((store, Snapshot::default())) };
    callback.on_event(Event::Log(store.describe_snapshot(&start)));
    Ok((store, engine::prepare_start(problem, start, job.parameters(), callback)))
}
