//! The problem of a search, with the derived forms that several subsolvers need.

use std::sync::{Arc, OnceLock};

use orbitope_model::{Problem, ProblemFeatures};
use orbitope_presolve::{LinearizedProblem, PostsolveStack};

use crate::Unsupported;

/// The first LP bound takes about `FIRST_LP_WORK`, plus `FIRST_LP_WORK_PER_NONZERO` for each nonzero.
const FIRST_LP_WORK: u64 = 2_000_000;
const FIRST_LP_WORK_PER_NONZERO: u64 = 500;

/// What is solved. Derived forms are computed on first use, so a short solve does not pay for them.
pub struct SearchModel<'a> {
    /// The problem as the caller stated it. Every solution is checked against it.
    pub original: &'a Problem,
    /// The features that `original` uses.
    pub features: ProblemFeatures,
    /// The number of nonzeros in `original`.
    pub nonzero_count: usize,
    linearized: OnceLock<Arc<LinearizedProblem>>,
}

impl<'a> SearchModel<'a> {
    /// Creates the model of `original`.
    pub fn new(original: &'a Problem) -> Self {
        Self {
            original,
            features: original.detect_features(),
            nonzero_count: original.nonzero_count(),
            linearized: OnceLock::new(),
        }
    }

    /// Creates the model of a sub-MIP, which is linearized already.
    pub fn from_linearized(linearized: &'a Arc<LinearizedProblem>) -> Self {
        Self { linearized: Arc::clone(linearized).into(), ..Self::new(&linearized.problem) }
    }

    /// Fails with the first feature that [`Self::linearize`] does not support.
    pub fn check_linearizable(&self) -> Result<(), Unsupported> {
        let supported = LinearizedProblem::SUPPORTED_FEATURES;
        self.features.check_supported(supported).map_err(Unsupported::Feature)
    }

    /// Returns the problem as a minimisation without indicators, sets and semi-continuous variables.
    pub fn linearize(&self) -> &Arc<LinearizedProblem> {
        self.linearized.get_or_init(|| Arc::new(LinearizedProblem::new(self.original)))
    }

    /// Returns the postsolve stack of the linearized problem before any presolve.
    pub fn create_postsolve_stack(&self) -> PostsolveStack {
        PostsolveStack::new(Arc::clone(self.linearize()), self.original.variables().len())
    }

    /// Converts a minimised objective value to the sense of the original problem.
    pub fn to_original_sense(&self, objective: f64) -> f64 {
        self.original.sense.sign() * objective + 0.0
    }

    /// Returns the work that presolve and the first LP are assumed to need.
    pub fn estimate_first_lp_work(&self) -> u64 {
        FIRST_LP_WORK + FIRST_LP_WORK_PER_NONZERO * self.nonzero_count as u64
    }

    /// The work of checking one solution.
    pub fn check_work(&self) -> u64 {
        (3 * self.nonzero_count + 40 * self.original.variables().len()) as u64
    }
}
