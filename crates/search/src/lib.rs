//! The scheduler, and the state that all search engines share. It knows no engine.
//!
//! Each engine is a [`Subsolver`]. [`run_search`] gives their tasks the threads of one pool, and
//! merges the results into one [`SharedState`] in an order that depends only on counted work. The
//! same problem, request and thread count therefore give the same result. The design follows
//! CP-SAT's `SubSolver` and `SharedResponseManager`.
//!
//! | module | job |
//! |---|---|
//! | `request` | what a solve asks for: goal, limits, start |
//! | `model`, `presolved` | the problem as given, linearized and presolved |
//! | `subsolver` | the interface of an engine |
//! | `scheduler` | the main loop |
//! | `policy` | which subsolver gets the next free thread |
//! | `executor` | runs tasks on the pool, and orders their messages by work clock |
//! | `task` | a running task's view of the shared state |
//! | `shared_state` | accepts solutions; holds bounds, lazy rows and shared clauses |
//! | `solution_pool`, `objective_bounds`, `granularity`, `clause_log` | its parts |
//! | `polish` | removes roundoff error from the incumbent |
//! | `checkpoint` | takes snapshots, and evaluates them |
//! | `lp_snapshot`, `heuristic_schedule` | what primal heuristics need from an LP, and their budget |
//!
//! Objective values in this crate are minimised and include the constant. A work unit is roughly
//! a nanosecond.

mod checkpoint;
mod clause_log;
mod executor;
mod granularity;
mod heuristic_schedule;
mod lp_snapshot;
mod model;
mod objective_bounds;
mod policy;
mod polish;
mod presolved;
mod request;
mod scheduler;
mod shared_state;
mod solution_pool;
mod subsolver;
mod task;
#[cfg(test)]
mod tests;

pub use checkpoint::{compute_final_outcome, compute_snapshot_outcome, reopen_snapshot};
pub use clause_log::{ClauseLog, ClauseReader, SharedClause};
pub use granularity::ObjectiveGranularity;
pub use heuristic_schedule::{
    HeuristicCall, HeuristicRecord, HeuristicSchedule, compute_call_budget,
};
pub use lp_snapshot::{LpSnapshot, LpStage, SubMipSolver};
pub use model::SearchModel;
pub use objective_bounds::ObjectiveBounds;
pub use policy::Demand;
pub use presolved::PresolvedProblem;
pub use request::{Goal, PoolSettings, Purpose, SearchLimits, SolveRequest};
pub use scheduler::{SearchContext, SearchResult, run_search};
pub use shared_state::{SearchStatistics, SharedState, SubmitResult};
pub use solution_pool::{Solution, compute_support};
pub use subsolver::{
    Acquisition, InvalidSolution, SubproblemExport, Subsolver, SubsolverList, SubsolverProgress,
    Termination, Unsupported,
};
pub use task::TaskContext;
