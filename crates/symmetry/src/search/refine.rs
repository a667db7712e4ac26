//! Colour refinement: splitting cells until their vertices cannot be told apart by counting.
//!
//! Each round computes the signatures and splits every cell by them; the new cells are the input of
//! the next round. The hashes of the rounds form the *trace*. Nodes that an automorphism relates
//! have equal traces, so a comparison can stop at the first difference.

use super::Partition;
use super::signatures::Signatures;
use crate::budget::{Budget, BudgetExhausted};
use crate::graph::Graph;
use crate::hash::mix_bits;

/// Work for a round that touches nothing, and for each vertex that it touches.
const ROUND_WORK: usize = 40;
const VERTEX_WORK: usize = 10;

/// A partition, with the buffers for its refinement.
pub struct Refiner<'a> {
    graph: &'a Graph,
    pub partition: Partition,
    signatures: Signatures,
    /// The index of the first cell that has not yet contributed to its neighbours' signatures.
    first_unprocessed: u32,
    touched_cells: Vec<u32>,
    /// For each cell, how many touched vertices have been gathered at its end.
    gathered: Vec<u32>,
    sorted: Vec<(u64, u32)>,
    cuts: Vec<u32>,
}

impl<'a> Refiner<'a> {
    /// Starts from a partition that needs no refinement.
    pub fn new(graph: &'a Graph, partition: Partition) -> Self {
        Self {
            graph,
            signatures: Signatures::new(graph),
            first_unprocessed: partition.cell_count(),
            partition,
            touched_cells: Vec::new(),
            gathered: vec![0; graph.vertex_count()],
            sorted: Vec::new(),
            cuts: Vec::new(),
        }
    }

    /// Starts from the partition by vertex colour, which is not yet refined.
    pub fn from_colours(graph: &'a Graph) -> Self {
        Self { first_unprocessed: 0, ..Self::new(graph, Partition::new(&graph.colours)) }
    }

    /// Splits the cells by a further colour for each vertex.
    pub fn recolour(&mut self, colours: &[u64]) {
        self.signatures.set(colours);
        self.split_cells();
    }

    /// Returns to an earlier, refined partition.
    pub fn undo(&mut self, cell_count: u32) {
        self.partition.undo(cell_count);
        self.first_unprocessed = cell_count;
    }

    /// Refines to the end, and returns the trace.
    pub fn refine(&mut self, budget: &mut Budget) -> Result<Vec<u64>, BudgetExhausted> {
        std::iter::from_fn(|| self.run_round(budget).transpose()).collect()
    }

    /// Refines while the trace is as expected. Returns a hash of the first deviation, if any.
    pub fn refine_along(
        &mut self,
        trace: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<u64>, BudgetExhausted> {
        for expected in trace.iter().copied().map(Some).chain([None]) {
            let found = self.run_round(budget)?;
            if found != expected {
                return Ok(Some(mix_bits(expected.unwrap_or(0)) ^ found.unwrap_or(0)));
            }
        }
        Ok(None)
    }

    /// Runs a round and returns its hash, unless refinement is over.
    fn run_round(&mut self, budget: &mut Budget) -> Result<Option<u64>, BudgetExhausted> {
        let unprocessed = self.first_unprocessed..self.partition.cell_count();
        self.first_unprocessed = unprocessed.end;
        if unprocessed.is_empty() || self.partition.is_discrete() {
            return Ok(None);
        }
        let work = self.signatures.compute(self.graph, &self.partition, unprocessed);
        budget.charge_work(ROUND_WORK + work + VERTEX_WORK * self.signatures.touched().len())?;
        Ok(Some(self.split_cells()))
    }

    /// Splits every cell by signature, in time that depends on the touched vertices alone.
    fn split_cells(&mut self) -> u64 {
        for &vertex in self.signatures.touched() {
            let cell = self.partition.cell_of(vertex);
            let span = self.partition.span(cell);
            if span.len() > 1 {
                let gathered = &mut self.gathered[cell as usize];
                if *gathered == 0 {
                    self.touched_cells.push(cell);
                }
                *gathered += 1;
                self.partition.move_to(vertex, span.end - *gathered as usize);
            }
        }
        // New cells must be numbered in an order that does not depend on the names of vertices.
        let mut cells = std::mem::take(&mut self.touched_cells);
        cells.sort_unstable();
        let hash = cells.drain(..).fold(0, |hash, cell| self.split_cell(cell, hash));
        self.touched_cells = cells;
        hash
    }

    /// Splits `cell` by signature, and returns `hash` combined with the signatures and sizes of the
    /// pieces.
    fn split_cell(&mut self, cell: u32, mut hash: u64) -> u64 {
        let span = self.partition.span(cell);
        let first_touched = span.end - std::mem::take(&mut self.gathered[cell as usize]) as usize;
        let touched = &self.partition.vertices()[first_touched..span.end];
        self.sorted.clear();
        self.sorted
            .extend(touched.iter().map(|&vertex| (self.signatures.get_signature(vertex), vertex)));
        self.sorted.sort_unstable_by_key(|&(signature, _)| signature);
        self.partition.write_vertices(first_touched, self.sorted.iter().map(|&(_, vertex)| vertex));

        let mut cut = first_touched as u32;
        self.cuts.clear();
        self.cuts.extend([span.start as u32, cut]);
        self.cuts.dedup();
        for piece in self.sorted.chunk_by(|a, b| a.0 == b.0) {
            cut += piece.len() as u32;
            self.cuts.push(cut);
            hash =
                mix_bits(mix_bits(hash ^ piece[0].0) ^ (u64::from(cut) << 32) ^ piece.len() as u64);
        }
        self.partition.split(cell, &self.cuts);
        hash
    }
}
