//! The first path from the root to a leaf, with which every other node is compared.

use rustc_hash::FxHashMap;

use super::Partition;
use super::refine::Refiner;
use crate::Permutation;
use crate::budget::{Budget, BudgetExhausted};

/// The target cell is chosen among `MAX_TARGET_CANDIDATES` cells, which keeps deep paths from
/// taking quadratic time.
const MAX_TARGET_CANDIDATES: usize = 256;

/// A node of the first path, and the step to its child.
pub struct Level {
    /// The number of cells at the node.
    pub cell_count: u32,
    /// The cell whose vertices give the children.
    pub target: u32,
    /// The vertex that the first path individualises.
    pub base: u32,
    pub trace: Vec<u64>,
    /// How many children fail in each way. It is filled in when the search finishes this level.
    pub failures: FxHashMap<u64, u32>,
}

pub struct FirstPath {
    pub levels: Vec<Level>,
    /// Cells only ever split in place, so the leaf also tells what each cell held further up.
    pub leaf: Partition,
}

impl FirstPath {
    /// Descends from the refined root and leaves `refiner` at the leaf.
    pub fn descend(refiner: &mut Refiner, budget: &mut Budget) -> Result<Self, BudgetExhausted> {
        let mut levels = Vec::new();
        let mut first_open = 0;
        while let Some(target) = choose_target(&refiner.partition, &mut first_open) {
            let cell_count = refiner.partition.cell_count();
            budget.charge_work(100 + MAX_TARGET_CANDIDATES.min(cell_count as usize))?;
            let base = refiner.partition.members(target)[0];
            refiner.partition.individualise(base);
            let trace = refiner.refine(budget)?;
            levels.push(Level { cell_count, target, base, trace, failures: FxHashMap::default() });
        }
        Ok(Self { levels, leaf: refiner.partition.clone() })
    }

    /// The vertex at a position of the leaf.
    pub fn vertex_at(&self, position: usize) -> u32 {
        self.leaf.vertices()[position]
    }

    /// The permutation that would take the first path to `node`, whose path left it at level
    /// `fork` and has had the same trace since.
    ///
    /// At a leaf this is the only candidate. Higher up it is a guess that the vertices in larger
    /// cells can stay fixed, which spares the descent when symmetries are local, as in saucy.
    pub fn guess_automorphism(&self, node: &Partition, fork: usize) -> Option<Permutation> {
        let new_cells = self.levels[fork].cell_count..node.cell_count();
        let appears_unmoved = |cell| match node.members(cell) {
            [vertex, _, ..] => node.span(cell).contains(&self.leaf.position(*vertex)),
            _ => true,
        };
        if !new_cells.clone().rev().all(appears_unmoved) {
            return None;
        }
        let old_cells = new_cells.clone().map(|cell| node.parent(cell));
        let mut old_cells: Vec<u32> = old_cells.filter(|&cell| cell < new_cells.start).collect();
        old_cells.sort_unstable();
        old_cells.dedup();
        let mut moves: Vec<(u32, u32)> = (new_cells.chain(old_cells))
            .map(|cell| node.span(cell))
            .filter(|span| span.len() == 1)
            .map(|span| (self.vertex_at(span.start), node.vertices()[span.start]))
            .filter(|(vertex, image)| vertex != image)
            .collect();

        // The moves form cycles and open chains. Send the end of each chain back to its start.
        let is_singleton = |vertex| node.members(node.cell_of(vertex)).len() == 1;
        let image = |vertex| {
            Some(node.vertices()[self.leaf.position(vertex)]).filter(|&image| is_singleton(image))
        };
        for index in 0..moves.len() {
            let (start, mut end) = moves[index];
            if !is_singleton(start) {
                while let Some(next) = image(end) {
                    end = next;
                }
                moves.push((end, start));
            }
        }
        Some(Permutation::new(moves))
    }
}

/// Picks a largest cell. In a Steiner system, small cells lie in the subsystem that the path has
/// already spanned, and splitting them refines little. No cell before `first_open` can split.
fn choose_target(partition: &Partition, first_open: &mut u32) -> Option<u32> {
    let size = |cell| partition.span(cell).len();
    *first_open = (*first_open..partition.cell_count()).find(|&cell| size(cell) > 1)?;
    (*first_open..partition.cell_count()).take(MAX_TARGET_CANDIDATES).max_by_key(|&cell| size(cell))
}
