//! Symmetry in the tree: of several symmetric solutions, the search need keep only one.
//!
//! The parts of the group that permute the columns of a matrix are `orbitopes`, which are cheap and
//! work for any integer variables. The rest goes to `orbital` fixing.

mod orbital;
mod orbitopes;

use std::sync::Arc;

use orbitope_base::Stop;
use orbitope_model::{Col, Engine, Event, LogEntry};
use orbitope_propagate::Domain;
use orbitope_search::TaskContext;
use orbitope_symmetry::{Symmetries, detect_problem_symmetries};

use crate::node_solver::{Exit, NodeSolver};
use orbital::{OrbitalFixing, detect_node_symmetries};
use orbitopes::{OrbitopeOrdering, Orbitopes};

/// The work limit of detection is `DETECTION_WORK` per nonzero, plus the work of the root.
const DETECTION_WORK: u64 = 1000;

/// The symmetry state of a node.
#[derive(Clone, Default)]
pub(crate) struct NodeSymmetry {
    ordering: OrbitopeOrdering,
    /// Whether orbital fixing has found no symmetry left in an ancestor.
    is_trivial: bool,
    /// Below a resumed node, that node's own group, once it has been visited.
    group: Option<Arc<Symmetries>>,
}

#[derive(Clone, Default)]
pub(crate) struct SymmetryHandler {
    orbital: Option<OrbitalFixing>,
    orbitopes: Arc<Orbitopes>,
}

impl SymmetryHandler {
    /// All deductions of the root hold for every solution within the cutoff, so the symmetries of
    /// the presolved problem still apply.
    pub fn detect_symmetries(&mut self, solver: &mut NodeSolver, context: &mut TaskContext) {
        let presolved = &*solver.presolved;
        if !solver.settings.allows_symmetry(context.request)
            || !presolved.indicator_bounds.is_empty()
        {
            return;
        }
        let work_limit = DETECTION_WORK * presolved.pass_work() + solver.work();
        let group = detect_problem_symmetries(&presolved.problem, work_limit, context.stop);
        solver.other_work += 50 * presolved.pass_work();
        // A resumed node may hold a solution and none of its sorted images.
        if context.request.get_resumed_subproblems().is_none() {
            let matrices = group.find_orbitope_matrices(presolved.column_count());
            self.orbitopes = Arc::new(Orbitopes::new(matrices, presolved));
        }
        let (log10_order, is_complete, count) =
            (group.log10_order(), group.is_complete(), self.orbitopes.count());
        self.orbital = OrbitalFixing::new(group, presolved, self.orbitopes.cols());
        if self.orbital.is_some() || count > 0 {
            let engine = Engine::BranchAndCut;
            context
                .emit_event(|| Event::Log(LogEntry::Symmetry { engine, log10_order, is_complete }));
        }
        if count > 0 {
            context.emit_event(|| Event::Log(LogEntry::Orbitopes { count }));
        }
    }

    /// Whether symmetry handling may tighten the bounds of the integer variable `col`.
    pub fn may_tighten(&self, col: Col) -> bool {
        self.orbital.iter().any(|orbital| orbital.is_moved(col)) || self.orbitopes.contains(col)
    }

    /// Applies orbital fixing and the orbitopes to the current node of `solver`.
    pub fn propagate(
        &mut self,
        node: &mut NodeSymmetry,
        is_resumed: bool,
        solver: &mut NodeSolver,
        stop: &Stop,
    ) -> Result<(), Exit> {
        if let Some(orbital) = &mut self.orbital {
            if is_resumed && node.group.is_none() {
                node.group = Some(detect_node_symmetries(solver, stop));
            }
            node.group.iter().for_each(|group| orbital.use_group(group));
            node.is_trivial = node.is_trivial || !orbital.fix_orbits(solver, stop)?;
        }
        self.orbitopes.propagate(&node.ordering, solver)
    }

    /// Returns the state of the children of `parent` that branch on `col`.
    pub fn create_child_state(
        &self,
        parent: &NodeSymmetry,
        col: Col,
        domain: &Domain,
    ) -> NodeSymmetry {
        NodeSymmetry {
            ordering: self.orbitopes.extend_ordering(&parent.ordering, col, domain),
            is_trivial: parent.is_trivial,
            group: parent.group.clone().filter(|_| !parent.is_trivial),
        }
    }
}
