//! What an engine reports while it runs and when it ends.

use orbitope_base::{IndexVec, StopReason};

use crate::Col;

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The solution is proven to be best.
    Optimal,
    /// It is proven that there is no solution.
    Infeasible,
    /// There are solutions, and their objective value has no finite bound.
    Unbounded,
    /// The solution is within the requested gap of the bound, but is not proven to be best.
    GapLimit,
    /// The elapsed time reached `TimeLimit`.
    TimeLimit,
    /// The node count reached `NodeLimit`.
    NodeLimit,
    /// The counted work reached `WorkLimit`.
    WorkLimit,
    /// The number of simplex iterations reached `IterationLimit`.
    IterationLimit,
    /// The number of improving solutions reached `SolutionLimit`.
    SolutionLimit,
    /// The solution or the bound reached `BestObjStop` or `BestBdStop`.
    ObjectiveLimit,
    /// It is proven that no solution is better than the cutoff.
    Cutoff,
    /// The memory use reached `MemLimit`.
    MemoryLimit,
    /// The user stopped the solve.
    Interrupted,
    /// The engine that `Engine` selects can make no further progress, and has no proof.
    Incomplete,
    /// Roundoff error prevented a result that passes verification.
    Numeric,
}

impl Status {
    /// The name used in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Infeasible => "infeasible",
            Self::Unbounded => "unbounded",
            Self::GapLimit => "gap_limit",
            Self::TimeLimit => "time_limit",
            Self::NodeLimit => "node_limit",
            Self::WorkLimit => "work_limit",
            Self::IterationLimit => "iteration_limit",
            Self::SolutionLimit => "solution_limit",
            Self::ObjectiveLimit => "objective_limit",
            Self::Cutoff => "cutoff",
            Self::MemoryLimit => "memory_limit",
            Self::Incomplete => "incomplete",
            Self::Numeric => "numeric",
            Self::Interrupted => "interrupted",
        }
    }
}

impl From<StopReason> for Status {
    fn from(reason: StopReason) -> Self {
        match reason {
            StopReason::TimeLimit => Self::TimeLimit,
            StopReason::MemoryLimit => Self::MemoryLimit,
            StopReason::Interrupted => Self::Interrupted,
        }
    }
}

/// An engine's result, before it is checked against the original problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// How the solve ended.
    pub status: Status,
    /// The best solution found, if any.
    pub values: Option<IndexVec<Col, f64>>,
    /// Other solutions found, best first.
    pub pool_solutions: Vec<IndexVec<Col, f64>>,
    /// No solution has a better objective value than this. It may be infinite.
    pub bound: f64,
    /// The number of search nodes visited.
    pub node_count: u64,
    /// The number of simplex iterations made.
    pub iteration_count: u64,
    /// The counted work, summed over threads. A unit is roughly a nanosecond.
    pub work: u64,
    /// The counted work of the longest chain of steps that depend on each other.
    pub critical_path: u64,
}

impl Outcome {
    /// An outcome with no solution, reached with no search.
    pub fn without_solution(status: Status, bound: f64) -> Self {
        Self {
            status,
            values: None,
            pool_solutions: Vec::new(),
            bound,
            node_count: 0,
            iteration_count: 0,
            work: 0,
            critical_path: 0,
        }
    }
}

/// The state of a running search, in terms of the original objective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The objective value of the best solution so far.
    pub incumbent: Option<f64>,
    /// No solution has a better objective value than this.
    pub bound: f64,
    /// The number of search nodes visited.
    pub node_count: u64,
    /// An estimate, from 0 to 1, of how much of the search is done.
    pub fraction_done: f64,
}

impl Progress {
    /// Extrapolates the remaining time from the elapsed `seconds`. It is infinite at zero progress.
    pub fn estimate_remaining_seconds(&self, seconds: f64) -> f64 {
        if self.fraction_done > 0.0 {
            seconds * (self.fraction_done.recip() - 1.0)
        } else {
            f64::INFINITY
        }
    }
}
