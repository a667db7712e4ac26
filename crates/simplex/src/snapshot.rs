//! Restores an earlier state without refactoring, for strong branching and diving.

use orbitope_model::Bounds;

use crate::Simplex;
use crate::dual::SteepestEdge;
use crate::factor::Factor;
use crate::point::Point;
use crate::reduced_costs::ReducedCosts;

/// The bounds, basis and solution of a [`Simplex`] at one moment.
#[derive(Clone, Debug)]
pub struct SimplexSnapshot {
    bounds: Vec<Bounds>,
    factor: Factor,
    point: Point,
    duals: ReducedCosts,
    edges: SteepestEdge,
    drift: f64,
}

impl Simplex {
    /// Saves the current state.
    pub fn save_snapshot(&mut self) -> SimplexSnapshot {
        self.apply_pending_edits();
        SimplexSnapshot {
            bounds: self.program.bounds.clone(),
            factor: self.factor.copy(),
            point: self.point.clone(),
            duals: self.duals.clone(),
            edges: self.edges.clone(),
            drift: self.drift,
        }
    }

    /// Returns to a saved state. Only bounds and the basis may have changed since.
    pub fn restore_snapshot(&mut self, snapshot: &SimplexSnapshot) {
        assert_eq!(snapshot.bounds.len(), self.program.variable_count());
        self.program.bounds.clone_from(&snapshot.bounds);
        self.factor.restore(&snapshot.factor);
        self.point.clone_from(&snapshot.point);
        self.duals.clone_from(&snapshot.duals);
        self.edges.clone_from(&snapshot.edges);
        (self.is_factored, self.drift) = (true, snapshot.drift);
        self.work += 4 * self.program.variable_count() as u64;
    }
}
