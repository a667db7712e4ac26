//! Saves and restores the state of a Russian doll search for a checkpoint.

use orbitope_model::{Col, RussianDollSnapshot};
use orbitope_symmetry::Symmetries;

use super::{Batch, Dolls};
use crate::VectorPath;
use crate::frontier::Frontier;
use crate::packing::{Item, Packing, Weight, compute_positions};
use crate::rounds::Work;

impl<'a> Dolls<'a> {
    /// Resumes from `snapshot`, which took `work`. `unit` is the objective gain per unit of weight.
    pub fn from_snapshot(
        packing: &'a Packing,
        (snapshot, order): (&RussianDollSnapshot, Vec<Item>),
        (unit, work): (f64, Work),
        symmetries: Option<&Symmetries>,
        vector_path: VectorPath,
    ) -> Self {
        let mut dolls = Self::with_order(packing, order, symmetries, vector_path);
        let state = &mut dolls.state;
        let weight = |gain: f64| ((gain / unit).round() as Weight).clamp(0, packing.total_weight());
        snapshot.optima.iter().for_each(|&gain| state.record_optimum(weight(gain)));
        let best = snapshot.best.1.iter().map(|&position| state.order[position as usize]);
        dolls.statistics.best = packing.build_solution(best);
        let first = state.unsolved_count() - 1;
        let open = snapshot
            .open_assignments
            .iter()
            .map(|open| Batch::from_prefixes(open, first, &state.weights));
        dolls.frontier = Some(Frontier::from_subproblems(open.collect()));
        dolls.nodes_by_doll.extend(&snapshot.node_counts);
        dolls.earlier.nodes = dolls.nodes_by_doll.pop().unwrap_or(0);
        dolls.earlier.work = work;
        dolls
    }

    /// The state of the search, which must have a doll left to solve.
    pub fn to_snapshot(&self, unit: f64, col_of: impl Fn(Item) -> Col) -> RussianDollSnapshot {
        let positions = compute_positions(&self.state.order, self.state.order.len());
        let best = self.statistics.best.items.iter().map(|&item| positions[item as usize]);
        RussianDollSnapshot {
            order: self.state.order.iter().map(|&item| col_of(item)).collect(),
            optima: self.state.optima().map(|optimum| unit * optimum as f64).collect(),
            node_counts: self.nodes_by_doll[1..]
                .iter()
                .copied()
                .chain([self.total_node_count()])
                .collect(),
            best: (unit * self.statistics.best.weight as f64, best.collect()),
            open_assignments: match &self.frontier {
                Some(frontier) => frontier.open().map(Batch::prefixes).collect(),
                None => vec![self.state.root().prefixes()],
            },
        }
    }
}
