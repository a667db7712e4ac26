//! What the caller asks of a search. Objective values here are in the problem's own sense.

use orbitope_base::ThreadPool;
use orbitope_model::{Hints, OpenSubproblems, Snapshot};

/// Which solutions a search must find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// One optimal solution.
    #[default]
    Optimize,
    /// The best [`PoolSettings::size`] solutions.
    BestSolutions,
    /// Every solution within [`SearchLimits::cutoff`]. The callback sees each once, and the pool
    /// keeps none. Solutions with the same integer values count as one.
    Enumerate,
}

/// What the result of a search is used for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// It is reported to the user.
    #[default]
    Answer,
    /// The estimate of the remaining work matters more than progress.
    Estimate,
    /// Only the final snapshot is used.
    ClusterTask,
    /// The search is a step of another search, which checks the solution again.
    SubMip,
}

/// The input of a search, besides the problem.
#[derive(Clone, Debug)]
pub struct SolveRequest {
    /// Which solutions to find.
    pub goal: Goal,
    /// What the result is used for.
    pub purpose: Purpose,
    /// When to stop.
    pub limits: SearchLimits,
    /// Which solutions to keep besides the best.
    pub pool: PoolSettings,
    /// Starts and branching priorities.
    pub hints: Hints,
    /// The snapshot to resume from. It must have passed through [`crate::reopen_snapshot`].
    pub start: Snapshot,
    /// Whether the subsolvers must be able to export their open subproblems.
    pub takes_snapshots: bool,
    /// Whether the callback may add rows.
    pub has_lazy_rows: bool,
    /// Whether presolve is enabled. See [`Self::allows_presolve`].
    pub is_presolve_enabled: bool,
    /// Whether symmetry handling is enabled. See [`Self::allows_symmetry`].
    pub is_symmetry_enabled: bool,
    /// The fraction of the work that primal heuristics get while they find nothing.
    pub heuristic_fraction: f64,
    /// Seeds all random choices.
    pub seed: u64,
    /// The threads of the solve.
    pub thread_pool: ThreadPool,
}

/// The conditions that end a search early, besides time and memory.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// Stop when bound and incumbent differ by at most this fraction of the incumbent.
    pub relative_gap: f64,
    /// Stop when bound and incumbent differ by at most this value.
    pub absolute_gap: f64,
    /// Stop after this many nodes.
    pub node_count: u64,
    /// Stop after this many simplex iterations.
    pub iteration_count: u64,
    /// Stop after this much work, summed over threads.
    pub work: u64,
    /// Stop after this many improving solutions.
    pub solution_count: u64,
    /// Ignore solutions whose objective value is worse than this.
    pub cutoff: Option<f64>,
    /// Stop at a solution whose objective value is at least this good.
    pub objective_stop: Option<f64>,
    /// Stop once no solution can be better than this value.
    pub bound_stop: Option<f64>,
}

/// Which solutions the pool keeps.
#[derive(Clone, Copy, Debug)]
pub struct PoolSettings {
    /// The maximum number of solutions, including the best.
    pub size: usize,
    /// No solution is kept that is worse than the best by more than this fraction.
    pub relative_gap: f64,
    /// No solution is kept that is worse than the best by more than this value.
    pub absolute_gap: f64,
}

impl SolveRequest {
    /// Whether a solution makes all solutions that are no better irrelevant, so that dual
    /// reductions are valid. A lazy row could reject the solution that such a reduction keeps.
    pub fn allows_dual_reductions(&self) -> bool {
        self.goal == Goal::Optimize && !self.has_lazy_rows
    }

    /// Whether presolve may run. Lazy rows are stated in the original variables.
    pub fn allows_presolve(&self) -> bool {
        self.is_presolve_enabled && !self.has_lazy_rows
    }

    /// Whether a search may discard solutions in favour of symmetric ones.
    pub fn allows_symmetry(&self) -> bool {
        self.is_symmetry_enabled && self.allows_dual_reductions()
    }

    /// The subproblems that a tree search starts from, if they are not the full problem.
    pub fn get_resumed_subproblems(&self) -> Option<&OpenSubproblems> {
        let subproblems = &self.start.open_subproblems;
        (subproblems.is_split() && subproblems.russian_doll.is_none()).then_some(subproblems)
    }
}

impl Default for SolveRequest {
    fn default() -> Self {
        Self {
            goal: Goal::Optimize,
            purpose: Purpose::Answer,
            limits: SearchLimits::default(),
            pool: PoolSettings::default(),
            hints: Hints::default(),
            start: Snapshot::default(),
            takes_snapshots: false,
            has_lazy_rows: false,
            is_presolve_enabled: true,
            is_symmetry_enabled: true,
            heuristic_fraction: 0.05,
            seed: 0,
            thread_pool: ThreadPool::default(),
        }
    }
}

impl Default for SearchLimits {
    fn default() -> Self {
        Self {
            relative_gap: 0.0,
            absolute_gap: 0.0,
            node_count: u64::MAX,
            iteration_count: u64::MAX,
            work: u64::MAX,
            solution_count: u64::MAX,
            cutoff: None,
            objective_stop: None,
            bound_stop: None,
        }
    }
}

impl Default for PoolSettings {
    fn default() -> Self {
        Self { size: 1, relative_gap: f64::INFINITY, absolute_gap: f64::INFINITY }
    }
}
