//! An open node of the tree.

use std::sync::Arc;

use orbitope_propagate::View;

use super::BoundChanges;
use crate::packed_basis::PackedBasis;
use crate::symmetry::NodeSymmetry;

#[derive(Clone)]
pub(crate) struct Node {
    /// No solution in the node is better than `bound`, and the best is guessed to be `estimate`.
    pub bound: f64,
    pub estimate: f64,
    pub depth: u32,
    /// The last entry of the path from the root.
    pub bound_changes: Option<Arc<BoundChanges>>,
    /// The optimal basis of the parent.
    pub basis: Option<PackedBasis>,
    pub origin: Option<BranchingOrigin>,
    pub symmetry: NodeSymmetry,
}

/// The branching that created a node, until its effect on the LP bound is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BranchingOrigin {
    pub view: View,
    pub distance: f64,
    pub parent_objective: f64,
}

impl Node {
    /// Creates the root or, with `bound_changes`, a node of a resumed search.
    pub fn new(bound_changes: Option<Arc<BoundChanges>>, bound: f64, depth: u32) -> Self {
        let symmetry = NodeSymmetry::default();
        Self { bound, estimate: bound, depth, bound_changes, basis: None, origin: None, symmetry }
    }
}
