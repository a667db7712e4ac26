//! Primal heuristics that run as subsolvers. They find solutions and prove nothing.
//!
//! | module | job |
//! |---|---|
//! | `jump` | schedules feasibility jump, a local search that needs no LP |
//! | `walk` | its moves |
//! | `lns` | schedules large-neighbourhood search, and adapts the size of its subproblems |
//! | `neighborhood` | which variables that search fixes |
//!
//! Both use an [`LpSnapshot`](orbitope_search::LpSnapshot) when another subsolver publishes one.

mod jump;
mod lns;
mod neighborhood;
mod walk;

pub use jump::FeasibilityJump;
pub use lns::NeighborhoodSearch;
use orbitope_search::{Goal, SearchModel, SharedState, SolveRequest, Unsupported};

/// A heuristic has stalled if it finds no better solution in the work up to its last one, plus
/// `STALL_WORK_PER_NONZERO` for each nonzero, plus a constant that depends on its role.
const STALL_WORK_PER_NONZERO: u64 = 10_000;
const SUPPORTING_STALL_WORK: u64 = 10_000_000;
const ALONE_STALL_WORK: u64 = 200_000_000;
/// A supporting heuristic takes at most one spare thread in this many. Its tasks are long, and the
/// tree may soon need the threads.
const THREADS_PER_SPARE_TASK: usize = 4;
/// Once it has stalled, it takes spare threads only up to the tree's work divided by this value.
const STALLED_WORK_DIVISOR: u64 = 4;

/// Whether a heuristic runs beside a tree search or alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It gets `SolveRequest::heuristic_fraction` of the work, and spare threads.
    Supporting,
    /// It gets every thread, until it stalls.
    Alone,
}

/// The work of a heuristic, in total and at its last success.
#[derive(Clone, Copy, Debug, Default)]
struct WorkHistory {
    total: u64,
    at_last_success: u64,
}

impl WorkHistory {
    fn record_call(&mut self, work: u64, has_succeeded: bool) {
        self.total += work;
        if has_succeeded {
            self.at_last_success = self.total;
        }
    }

    fn has_stalled(self, model: &SearchModel, role: Role) -> bool {
        let base_work = if role == Role::Alone { ALONE_STALL_WORK } else { SUPPORTING_STALL_WORK };
        let stall_work = base_work + STALL_WORK_PER_NONZERO * model.nonzero_count as u64;
        self.total > 2 * self.at_last_success + stall_work
    }

    /// Whether a supporting heuristic with `running_count` tasks should get another spare thread.
    fn deserves_spare_thread(self, running_count: usize, shared: &SharedState) -> bool {
        if self.has_stalled(shared.model, Role::Supporting) {
            running_count == 0 && self.total < shared.reference.work / STALLED_WORK_DIVISOR
        } else {
            running_count
                < shared.request.thread_pool.thread_count().div_ceil(THREADS_PER_SPARE_TASK)
        }
    }
}

fn check_supported(model: &SearchModel, request: &SolveRequest) -> Result<(), Unsupported> {
    if request.goal == Goal::Enumerate {
        return Err(Unsupported::Request("enumeration"));
    }
    model.check_linearizable()
}
