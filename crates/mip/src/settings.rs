//! The settings that only branch-and-cut reads. The others are in the `SolveRequest`.

use orbitope_base::IndexVec;
use orbitope_model::Col;
use orbitope_search::{Goal, SolveRequest};

/// The settings of [`BranchAndCut`](crate::BranchAndCut).
#[derive(Clone, Debug)]
pub struct Settings {
    /// Whether to add cutting planes.
    pub cuts: bool,
    /// The search ends with `WorkLimit` once its tree has done this much work, and at least ten
    /// times the work of its root, which a resumed search repeats.
    pub tree_work_limit: u64,
    /// For debugging: an optimal solution. The solve panics at the first cut, bound or pruning that
    /// wrongly excludes it, and names that step. It disables presolve and symmetry handling, which
    /// may rightly exclude it.
    pub debug_solution: Option<IndexVec<Col, f64>>,
    /// The number of searches that this one is a sub-MIP of.
    pub depth: u32,
    /// Whether this is a sub-MIP that starts with the cuts and pseudocosts of the outer search.
    pub has_warm_start: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cuts: true,
            tree_work_limit: u64::MAX,
            debug_solution: None,
            depth: 0,
            has_warm_start: false,
        }
    }
}

impl Settings {
    pub(crate) fn allows_presolve(&self, request: &SolveRequest) -> bool {
        request.allows_presolve() && self.debug_solution.is_none()
    }

    pub(crate) fn allows_symmetry(&self, request: &SolveRequest) -> bool {
        request.allows_symmetry() && self.debug_solution.is_none()
    }

    /// A restart gains nothing without presolve, and an enumeration would visit solutions twice.
    pub(crate) fn allows_restarts(&self, request: &SolveRequest) -> bool {
        self.allows_presolve(request) && request.goal != Goal::Enumerate
    }
}
