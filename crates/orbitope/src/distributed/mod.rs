//! Solving on a cluster. `docs/long-runs.md` describes it for users.
//!
//! | module | job |
//! |---|---|
//! | `driver` | submits tasks and merges their results until no subproblem is open |
//! | `queue` | assigns subproblems to tasks, and tracks those that are in flight |
//! | `task` | what a worker runs, and the message format |

mod driver;
mod queue;
mod task;

pub use self::driver::Cluster;
pub(crate) use self::driver::solve_on_cluster;
pub use self::task::run_task;
