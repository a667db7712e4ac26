//! The debug check: a known optimum must survive every deduction that applies to it.
//!
//! An invalid cut or bound otherwise shows only as a wrong result at the end of the solve. The idea
//! is
//! that of SCIP's and HiGHS's debug solutions.

use std::sync::Arc;

use orbitope_base::Idx;
use orbitope_propagate::Domain;

use crate::Settings;
use crate::cuts::Cut;
use crate::tree::BoundChanges;
use orbitope_search::PresolvedProblem;

/// How far a deduction may exclude the debug solution.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug)]
pub(crate) struct DebugSolution {
    values: Vec<f64>,
    objective: f64,
    /// Whether the decisions that lead to the current node all hold for the debug solution.
    is_in_node: bool,
}

impl DebugSolution {
    /// Returns `None` if linearization has added variables, whose values are not known.
    pub fn new(presolved: &PresolvedProblem, settings: &Settings) -> Option<Self> {
        let values = settings.debug_solution.as_ref()?.to_vec();
        let objective = presolved.compute_objective(&values);
        (values.len() == presolved.column_count()).then_some(Self {
            values,
            objective,
            is_in_node: true,
        })
    }

    /// Records whether the solution lies in the node whose path ends with `last_changes`.
    pub fn enter_node(&mut self, last_changes: Option<&Arc<BoundChanges>>) {
        let path = std::iter::successors(last_changes, |changes| changes.parent());
        let mut decisions = path.filter_map(|changes| changes.decision());
        self.is_in_node = decisions.all(|decision| decision.violation(&self.values) <= 0.0);
    }

    pub fn check_cut(&self, cut: &Cut, separator_name: &str, cutoff: f64) {
        assert!(
            self.objective > cutoff || cut.compute_efficacy(&self.values) <= TOLERANCE,
            "a cut of the {separator_name} separator excludes the debug solution: {cut:?}"
        );
    }

    pub fn check_bounds(
        &self,
        presolved: &PresolvedProblem,
        domain: &Domain,
        step: &str,
        cutoff: f64,
    ) {
        for col in presolved.cols().filter(|_| self.objective <= cutoff) {
            let (value, bounds) = (
                self.values[col.index()],
                if self.is_in_node { domain.bounds(col) } else { domain.global_bounds(col) },
            );
            assert!(
                bounds.lower - TOLERANCE <= value && value <= bounds.upper + TOLERANCE,
                "{step} excludes the debug solution: {col:?} = {value} is outside {bounds:?}"
            );
        }
    }

    pub fn check_pruning(&self, step: &str, cutoff: f64) {
        assert!(self.objective > cutoff || !self.is_in_node, "{step} prunes the debug solution");
    }
}
