//! The search that a proof records.
//!
//! Each node ends in the clause that one of the items on its path is excluded. Given those items,
//! unit propagation excludes whatever conflicts with them, and the clauses of earlier siblings and
//! of children exclude the items branched on. The node's `sum` shows that the rest have too little
//! weight. Items are ordered anew at every node: that is slow, but checking is slower, and it gives
//! the smallest tree.

use orbitope_base::{CsrStorage, Stop};

use super::log::{Id, Literal, ProofWriter};
use super::{ProofError, sum};
use crate::cover::BoundCertificate;
use crate::packing::{Item, Packing, Part, Weight};

/// The candidates of a node, and the rows that are left among them.
pub(super) struct Node {
    pub packing: Packing,
    pub rows_by_item: CsrStorage<u32>,
    /// For each item, the literal that it is excluded.
    pub excluded: Vec<Literal>,
    /// For each row, the clause from which the row was derived.
    pub clauses: Vec<Id>,
}

impl Node {
    pub fn new(packing: Packing, excluded: Vec<Literal>, clauses: Vec<Id>) -> Self {
        Self { rows_by_item: packing.build_rows_by_item(), packing, excluded, clauses }
    }

    /// The rows that hold `item`, each with its clause.
    pub fn iter_rows_containing(&self, item: Item) -> impl Iterator<Item = (&[Item], Id)> {
        let indices = self.rows_by_item[item as usize].iter().map(|&index| index as usize);
        indices.map(|index| (&self.packing.rows[index], self.clauses[index]))
    }

    /// The node that chooses the last of `branched` and excludes the others.
    fn build_child(&self, branched: &[Item]) -> Self {
        let item = branched[branched.len() - 1];
        let mut candidates = self.packing.build_item_set(branched.iter().copied());
        candidates.toggle_range(..);
        for (pair, _) in self.iter_rows_containing(item).filter(|(row, _)| row.len() == 2) {
            pair.iter().for_each(|&conflicting_item| candidates.remove(conflicting_item as usize));
        }
        let Part { packing, origins } =
            self.packing.restrict_to_candidates(&self.packing.build_item_set([item]), &candidates);
        let is_live =
            |row: &[Item]| row.iter().all(|&other| other == item || candidates[other as usize]);
        let rows = self.packing.rows.iter().zip(&self.clauses);
        let clauses = rows.filter(|(row, _)| is_live(row)).map(|(_, &clause)| clause).collect();
        let excluded = origins.iter().map(|&origin| self.excluded[origin as usize]).collect();
        Self::new(packing, excluded, clauses)
    }
}

/// Refutes the assumption that some solution of a component is heavier than its optimum.
pub(super) struct Refutation<'a, 'out> {
    pub log: &'a mut ProofWriter<'out>,
    pub stop: &'a Stop,
    /// The constraint that a solution is heavier than the optimum.
    pub improvement_constraint: Id,
    /// The negation of the assumption, then the negation of each item chosen so far.
    pub path: Vec<Literal>,
}

impl Refutation<'_, '_> {
    /// Shows that the candidates of `node` cannot add more than `weight_gap`. Returns its clause.
    pub fn refute_node(&mut self, node: &Node, weight_gap: Weight) -> Result<Id, ProofError> {
        self.stop.check().map_err(ProofError::Stopped)?;
        if weight_gap < 0 {
            return Err(ProofError::Inexact);
        }
        let certificate = BoundCertificate::find(&node.packing, weight_gap);
        let mut premises = Vec::new();
        for (rank, &item) in certificate.branching.iter().enumerate() {
            let child = node.build_child(&certificate.branching[..=rank]);
            self.path.push(node.excluded[item as usize]);
            premises
                .push(self.refute_node(&child, weight_gap - node.packing.weights[item as usize])?);
            self.path.pop();
        }
        premises.push(sum::derive_bound(
            node,
            &certificate,
            self.improvement_constraint,
            self.log,
        )?);
        let clause = self.log.add_rup_clause(self.path.iter().copied())?;
        self.log.delete_constraints(&premises)?;
        Ok(clause)
    }
}
