//! The numerical tolerances of the simplex method. They all apply to the scaled program.

use orbitope_model::{self as model, Problem};

/// A result with at most this absolute value is roundoff error, and is dropped.
pub(crate) const NEGLIGIBLE: f64 = 1e-14;

/// The values for a problem with the default tolerances. `primal` and `dual` are a tenth of those,
/// which leaves a margin for unscaling.
const DEFAULT_TOLERANCES: Tolerances = Tolerances { primal: 1e-7, dual: 1e-7, pivot: 1e-9 };

/// The allowed primal and dual infeasibility of a solution, after scaling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerances {
    /// The maximum violation of a variable's bounds.
    pub primal: f64,
    /// The maximum violation of the sign of a reduced cost.
    pub dual: f64,
    /// A tableau entry with at most this absolute value is never a pivot.
    pub pivot: f64,
}

impl Tolerances {
    /// Derives the tolerances from `problem.tolerances`. A value above its default has no effect:
    /// the ratio tests use the full tolerance, which would make solutions needlessly inexact.
    pub fn from_problem(problem: &Problem) -> Self {
        let (requested, default) = (problem.tolerances, model::Tolerances::DEFAULT);
        let Self { primal, dual, pivot } = DEFAULT_TOLERANCES;
        Self {
            primal: primal * (requested.feasibility / default.feasibility).min(1.0),
            dual: dual * (requested.optimality / default.optimality).min(1.0),
            pivot,
        }
    }

    /// Multiplies `primal` and `dual` by `factor`, down to the level of roundoff error, and `pivot`
    /// by its square root.
    pub fn tighten_by(self, factor: f64) -> Self {
        Self {
            primal: (factor * self.primal).max(NEGLIGIBLE),
            dual: (factor * self.dual).max(NEGLIGIBLE),
            pivot: factor.sqrt() * self.pivot,
        }
    }
}
