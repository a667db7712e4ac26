//! Continuing a search that a limit has ended, from a snapshot in memory.

use std::sync::Arc;

use orbitope_model::{Callback, Event, LogEntry, Problem, Sense, Snapshot, Status};

use super::Model;
use crate::engine::{self, FinalSnapshot};
use crate::settings::{apply_tolerances, compute_max_pool_gap};
use crate::{Answer, Job, Parameters, Solution, SolveError};

/// The state of a search at the limit that ended it.
#[derive(Debug)]
pub(super) struct SuspendedSearch {
    /// The problem, with its tolerances. A comparison with it detects every kind of edit.
    problem: Problem,
    snapshot: Snapshot,
    /// The solution pool, of which `snapshot` holds only the best.
    solutions: Vec<Solution>,
}

impl Model {
    /// Solves `problem`, the reformulation of this model, from `suspended` if that has the same
    /// problem. If a limit ends the search, it is stored for the next solve.
    pub(super) fn resume_search(
        &self,
        problem: &Problem,
        suspended: Option<Arc<SuspendedSearch>>,
        job: &Job,
        callback: &mut dyn Callback,
    ) -> Result<Answer, SolveError> {
        let parameters = job.parameters();
        let problem = apply_tolerances(problem, parameters);
        let suspended = suspended.filter(|suspended| suspended.problem == *problem);
        let start = suspended.as_ref().map_or_else(Snapshot::default, |suspended| {
            callback.on_event(Event::Log(LogEntry::SearchContinued {
                node_count: suspended.snapshot.node_count,
            }));
            engine::prepare_start(&problem, suspended.snapshot.clone(), parameters, callback)
        });
        let (snapshot, hints) = (FinalSnapshot::new(start), self.create_hints());
        let mut answer = engine::solve_problem(
            &problem,
            &hints,
            parameters,
            job.stop(),
            callback,
            Some(snapshot.clone()),
        )?;
        if let Some(suspended) = &suspended {
            restore_solutions(&mut answer, &suspended.solutions, problem.sense, parameters);
        }
        if suspended.is_some() || self.has_min_or_max() {
            self.deduplicate_solutions(&problem, &mut answer);
            answer.pool_solutions.truncate(parameters.pool_solutions() - 1);
        }
        if is_resumable(answer.status) {
            self.warm_start.lock().suspended_search = Some(Arc::new(SuspendedSearch {
                problem: problem.into_owned(),
                snapshot: snapshot.take(),
                solutions: list_solutions(&answer),
            }));
        }
        Ok(answer)
    }
}

fn is_resumable(status: Status) -> bool {
    matches!(
        status,
        Status::TimeLimit
            | Status::NodeLimit
            | Status::WorkLimit
            | Status::IterationLimit
            | Status::SolutionLimit
            | Status::ObjectiveLimit
            | Status::MemoryLimit
            | Status::Interrupted
    )
}

pub(super) fn list_solutions(answer: &Answer) -> Vec<Solution> {
    answer.solution.iter().chain(&answer.pool_solutions).cloned().collect()
}

/// Adds to the pool of `answer` the `earlier` solutions that `Cutoff` and the pool gaps allow.
/// The caller removes duplicates and applies `PoolSolutions`.
pub(super) fn restore_solutions(
    answer: &mut Answer,
    earlier: &[Solution],
    sense: Sense,
    parameters: &Parameters,
) {
    let (sign, cutoff) = (sense.sign(), parameters.cutoff());
    let mut pool = std::mem::take(&mut answer.pool_solutions);
    let is_within_cutoff =
        |solution: &&Solution| cutoff.is_infinite() || sign * solution.objective <= sign * cutoff;
    pool.extend(earlier.iter().filter(is_within_cutoff).cloned());
    // The solution of a finished solve stays the best, even if roundoff error favours another.
    let is_unfinished = is_resumable(answer.status);
    pool.splice(..0, answer.solution.take_if(|_| is_unfinished));
    pool.sort_by(|left, right| (sign * left.objective).total_cmp(&(sign * right.objective)));
    if is_unfinished && !pool.is_empty() {
        answer.solution = Some(pool.remove(0));
    }
    let Some(best) = &answer.solution else { return };
    let max_gap = compute_max_pool_gap(parameters, best.objective);
    pool.retain(|solution| sign * (solution.objective - best.objective) <= max_gap);
    answer.pool_solutions = pool;
}
