//! The numerical tolerances that define what counts as a solution of a problem.

/// The values of the parameters `FeasibilityTol`, `IntFeasTol` and `OptimalityTol`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// The maximum absolute violation of a row or a bound.
    pub feasibility: f64,
    /// An LP value within this distance of an integer is not branched on, unless rounding it
    /// gives an infeasible point. Reported integer values are always exact.
    pub integrality: f64,
    /// The maximum absolute violation of the sign of a reduced cost in an optimal basis.
    pub optimality: f64,
}

impl Tolerances {
    /// The customary values of MIP solvers.
    pub const DEFAULT: Self = Self { feasibility: 1e-6, integrality: 1e-6, optimality: 1e-6 };
}

impl Default for Tolerances {
    fn default() -> Self {
        Self::DEFAULT
    }
}
