//! Orbital fixing, for any group of symmetries of binary variables.
//!
//! Take the symmetries that map the variables branched to 1 onto each other. If one variable of an
//! orbit is fixed in a node, then a solution of the node in which another differs has a symmetric
//! solution further left in the tree, where a variable branched to 0 here was 1. So the entire
//! orbit is fixed.
//!
//! Source: Ostrowski, Linderoth, Rossi and Smriglio, "Orbital branching" (2011).

use std::sync::Arc;

use orbitope_base::{Idx, Stop};
use orbitope_model::{Bounds, Col};
use orbitope_propagate::{Literal, View};
use orbitope_symmetry::{Orbits, Symmetries, detect_problem_symmetries};

use super::DETECTION_WORK;
use crate::node_solver::{Exit, NodeSolver};
use orbitope_search::PresolvedProblem;

/// Stabilisers may take `STABILISER_WORK_FRACTION` of all work, and `STABILISER_WORK` each.
const STABILISER_WORK_FRACTION: f64 = 0.2;
const STABILISER_WORK: u64 = 10_000_000;

#[derive(Clone)]
pub(crate) struct OrbitalFixing {
    group: Arc<Symmetries>,
    /// The binary variables that some symmetry moves, with their lower bounds.
    moved: Vec<(Col, f64)>,
    is_moved: Vec<bool>,
    /// The most recently stabilised set, and the orbits of its stabiliser.
    cached_stabiliser: Option<(Vec<u32>, Orbits)>,
    work: u64,
}

impl OrbitalFixing {
    /// Handles the binary variables that `group` moves, except for those in `exempt`.
    pub fn new(
        group: Symmetries,
        presolved: &PresolvedProblem,
        exempt: impl Iterator<Item = Col>,
    ) -> Option<Self> {
        let mut is_moved = vec![false; presolved.column_count()];
        for &(item, _) in group.generators().iter().flat_map(|generator| generator.moves()) {
            is_moved.get_mut(item as usize).into_iter().for_each(|is_moved| *is_moved = true);
        }
        exempt.for_each(|col| is_moved[col.index()] = false);
        let bounds =
            presolved.integers.iter().map(|&col| (col, presolved.problem.variables()[col].bounds));
        let binaries = bounds
            .filter(|(col, bounds)| is_moved[col.index()] && bounds.upper - bounds.lower == 1.0);
        let moved: Vec<_> = binaries.map(|(col, bounds)| (col, bounds.lower)).collect();
        let group = Arc::new(group);
        (!moved.is_empty()).then_some(Self {
            group,
            moved,
            is_moved,
            cached_stabiliser: None,
            work: 0,
        })
    }

    pub fn is_moved(&self, col: Col) -> bool {
        self.is_moved[col.index()]
    }

    /// Switches to `group`, a subgroup of the problem's symmetries.
    pub fn use_group(&mut self, group: &Arc<Symmetries>) {
        if !Arc::ptr_eq(&self.group, group) {
            (self.group, self.cached_stabiliser) = (Arc::clone(group), None);
        }
    }

    /// Fixes what symmetry allows in the current node. Returns whether there is any symmetry left.
    pub fn fix_orbits(&mut self, solver: &mut NodeSolver, stop: &Stop) -> Result<bool, Exit> {
        let work_budget = STABILISER_WORK_FRACTION * solver.work() as f64;
        let mut ones = Vec::new();
        for decision in solver
            .path
            .iter()
            .filter_map(|changes| changes.decision())
            .filter(|decision| self.is_moved(decision.view.col()))
        {
            let bounds = solver.presolved.problem.variables()[decision.view.col()].bounds;
            if bounds.upper - bounds.lower != 1.0 {
                return Ok(false);
            }
            ones.extend(
                (!decision.view.is_negated()).then_some(decision.view.col().index() as u32),
            );
        }
        let before = self.work;
        if self.cached_stabiliser.as_ref().is_none_or(|(set, _)| *set != ones) {
            if self.work as f64 > work_budget {
                return Ok(true);
            }
            let orbits =
                self.group.compute_stabiliser_orbits(&ones, STABILISER_WORK, stop, &mut self.work);
            self.cached_stabiliser = Some((ones, orbits));
        }
        let Some((_, orbits)) = &self.cached_stabiliser else { return Ok(false) };
        let (mut literals, mut has_symmetry) = (Vec::new(), false);
        for &(representative, lower) in self
            .moved
            .iter()
            .filter(|(col, _)| orbits.representative(col.index() as u32) == col.index() as u32)
        {
            let orbit = orbits
                .orbit(representative.index() as u32)
                .iter()
                .map(|&item| Col::new(item as usize));
            let unfixed = orbit.clone().filter(|&col| !solver.domain.is_fixed(col));
            match orbit.clone().find(|&col| solver.domain.is_fixed(col)) {
                Some(fixed) => {
                    let is_one = solver.domain.lower(View::from_col(fixed)) > lower;
                    literals.extend(unfixed.map(|col| {
                        if is_one {
                            Literal::at_least(col, lower + 1.0)
                        } else {
                            Literal::at_most(col, lower)
                        }
                    }));
                }
                None => has_symmetry |= orbit.len() > 1,
            }
        }
        solver.other_work += self.work - before + 10 * self.moved.len() as u64;
        solver.add_deductions(literals, "orbital fixing")?;
        Ok(has_symmetry)
    }
}

/// Returns the symmetries that keep the bounds on the path to the current node. A resumed node may use
/// no others, since nothing is known of the tree to its left.
pub(super) fn detect_node_symmetries(solver: &mut NodeSolver, stop: &Stop) -> Arc<Symmetries> {
    let (mut problem, pass_work) = (solver.presolved.problem.clone(), solver.presolved.pass_work());
    for &Literal { view, value } in solver.path.iter().flat_map(|changes| changes.literals()) {
        let Bounds { lower, upper } = &mut problem.variable_mut(view.col()).bounds;
        if view.is_negated() { *upper = upper.min(-value) } else { *lower = lower.max(value) }
    }
    solver.other_work += 50 * pass_work;
    Arc::new(detect_problem_symmetries(
        &problem,
        STABILISER_WORK + DETECTION_WORK * pass_work,
        stop,
    ))
}
