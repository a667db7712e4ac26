//! The exact test that every generator passes before it is used.

use crate::budget::{Budget, BudgetExhausted};
use crate::graph::Graph;
use crate::{Permutation, hash};

/// Tests permutations of one graph, looking only at the edges of the vertices that move.
pub struct Verifier<'a> {
    graph: &'a Graph,
    /// The permutation under test; the identity between tests.
    images: Vec<u32>,
    /// Zero between tests of hyperedges.
    multiplicities: Vec<i32>,
    /// Current marks are distinguished from stale ones by their stamp, so they never need clearing.
    vertex_marks: Vec<u64>,
    hyperedge_marks: Vec<u64>,
    stamp: u64,
    work: usize,
}

impl<'a> Verifier<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let vertices = graph.vertex_count();
        Self {
            graph,
            images: (0..vertices as u32).collect(),
            multiplicities: vec![0; vertices],
            vertex_marks: vec![0; vertices],
            hyperedge_marks: vec![0; graph.hyperedges.len()],
            stamp: 0,
            work: 0,
        }
    }

    pub fn is_automorphism(
        &mut self,
        permutation: &Permutation,
        budget: &mut Budget,
    ) -> Result<bool, BudgetExhausted> {
        let moves = permutation.moves();
        let colours = &self.graph.colours;
        self.work = 4 * moves.len();
        moves.iter().for_each(|&(vertex, image)| self.images[vertex as usize] = image);
        let is_automorphism =
            moves.iter().all(|&(v, image)| colours[v as usize] == colours[image as usize])
                && moves.iter().all(|&(vertex, image)| self.preserves_edges(vertex, image))
                && self.preserves_hyperedges(moves);
        moves.iter().for_each(|&(vertex, _)| self.images[vertex as usize] = vertex);
        budget.charge_work(self.work)?;
        Ok(is_automorphism)
    }

    fn preserves_edges(&mut self, vertex: u32, image: u32) -> bool {
        let sources = &self.graph.neighbours[vertex as usize];
        let targets = &self.graph.neighbours[image as usize];
        self.work += sources.len() + targets.len();
        self.stamp += 1;
        let (marks, stamp) = (&mut self.vertex_marks[..], self.stamp);
        targets.iter().for_each(|&target| marks[target as usize] = stamp);
        sources.iter().all(|&source| marks[self.images[source as usize] as usize] == stamp)
    }

    fn preserves_hyperedges(&mut self, moves: &[(u32, u32)]) -> bool {
        let graph = self.graph;
        self.stamp += 1;
        let hyperedges = moves.iter().flat_map(|&(vertex, _)| &graph.incidence[vertex as usize]);
        hyperedges.map(|&hyperedge| hyperedge as usize).all(|hyperedge| {
            std::mem::replace(&mut self.hyperedge_marks[hyperedge], self.stamp) == self.stamp
                || self.has_image(hyperedge)
        })
    }

    fn has_image(&mut self, hyperedge: usize) -> bool {
        let graph = self.graph;
        let (members, colour) = (&graph.hyperedges[hyperedge], graph.hyperedge_colours[hyperedge]);
        self.work += 8 + 3 * members.len();
        let images = members.iter().map(|&member| self.images[member as usize]);
        let Some(target) = graph.find_hyperedge(hash::hash_multiset(colour, images.clone())) else {
            return false;
        };
        let targets = &graph.hyperedges[target];
        if graph.hyperedge_colours[target] != colour || targets.len() != members.len() {
            return false;
        }
        // The lengths agree, so the multisets are equal unless some target has too few images.
        let counts = &mut self.multiplicities[..];
        targets.iter().for_each(|&target| counts[target as usize] += 1);
        images.clone().for_each(|image| counts[image as usize] -= 1);
        let is_equal = targets.iter().all(|&target| counts[target as usize] == 0);
        if !is_equal {
            counts.fill(0);
        }
        is_equal
    }
}
