//! What one search passes to the next, after a restart or in a sub-MIP.

use orbitope_base::{IndexVec, TrackedSum};
use orbitope_model::{Basis, Col};
use orbitope_presolve::Postsolve;

use crate::branching::Pseudocosts;
use crate::cuts::Cut;
use crate::heuristics::HeuristicRecords;
use crate::worker::Worker;

#[derive(Clone)]
pub(crate) struct WarmStartData {
    pub pseudocosts: Pseudocosts,
    pub priorities: IndexVec<Col, i32>,
    pub heuristic_records: HeuristicRecords,
    /// The cuts that were tight, and the basis of the model's own rows.
    pub cuts: Vec<Cut>,
    pub basis: Option<Basis>,
    /// See [`Worker::separation_level`].
    pub separation_level: u32,
}

impl WarmStartData {
    /// Creates the data of a first search. Variables that are not in `priorities` have priority 0.
    pub fn new(column_count: usize, priorities: &[(Col, i32)]) -> Self {
        let mut all_priorities = IndexVec::from(vec![0; column_count]);
        priorities.iter().for_each(|&(col, priority)| all_priorities[col] = priority);
        Self {
            pseudocosts: Pseudocosts::new(column_count),
            priorities: all_priorities,
            heuristic_records: HeuristicRecords::default(),
            cuts: Vec::new(),
            basis: None,
            separation_level: 0,
        }
    }

    pub fn for_restart(worker: &Worker) -> Self {
        let (basis, tight_cuts) = worker.solver.lp.get_basis_and_tight_cuts();
        Self {
            pseudocosts: worker.brancher.pseudocosts.clone(),
            priorities: worker.brancher.priorities.clone(),
            heuristic_records: worker.heuristics.records,
            cuts: tight_cuts.into_iter().cloned().collect(),
            basis: Some(basis),
            separation_level: worker.separation_level,
        }
    }

    pub fn for_sub_mip(worker: &Worker) -> Self {
        let heuristic_records = HeuristicRecords::default();
        Self { separation_level: 0, heuristic_records, ..Self::for_restart(worker) }
    }

    /// Translates the data to the presolved problem. The basis may then have too many or too few
    /// basic variables, which the simplex repairs.
    pub fn apply_presolve(&mut self, postsolve: &Postsolve) {
        self.priorities =
            postsolve.original_columns().iter().map(|&col| self.priorities[col]).collect();
        self.pseudocosts = self.pseudocosts.restrict_to_columns(postsolve.original_columns());
        let rewritten = self.cuts.iter().filter_map(|cut| {
            let (terms, constant) = postsolve.map_terms_to_reduced(cut.terms())?;
            let mut limit = TrackedSum { value: -constant.value, ..constant };
            limit.add(cut.limit());
            // Integer data add up exactly, and a margin would hide that the row is integral.
            let is_exact = limit.value.fract() == 0.0 && limit.error_bound() < 1e-9;
            Some((terms, limit.value + if is_exact { 0.0 } else { limit.error_bound() }))
        });
        self.cuts = rewritten
            .filter(|(terms, _)| !terms.is_empty())
            .map(|(terms, limit)| Cut::new(terms, limit))
            .collect();
        self.basis = self.basis.as_ref().map(|basis| Basis {
            cols: postsolve.original_columns().iter().map(|&col| basis.cols[col]).collect(),
            rows: postsolve.original_rows().iter().map(|&row| basis.rows[row]).collect(),
        });
    }
}
