//! Signatures: hashes of the cells adjacent to each vertex.
//!
//! An edge contributes the cell of its other endpoint. A hyperedge contributes its colour and the
//! cells of all its members. Only changed cells need hashing, since the vertices of a cell already
//! agree on the rest; but if many have changed, a sweep over the full graph is faster.

use std::ops::Range;

use super::Partition;
use crate::graph::Graph;
use crate::hash::mix_bits;

/// All edges are swept if the changed vertices have more than `1 / EDGE_SWEEP_DIVISOR` of the edge
/// endpoints.
const EDGE_SWEEP_DIVISOR: usize = 3;
/// All hyperedges are swept if the changed vertices' memberships exceed the hyperedge count divided
/// by this.
const HYPEREDGE_SWEEP_DIVISOR: usize = 2;

/// A signature for each vertex. Zero means that no adjacent cell has changed.
pub struct Signatures {
    values: Vec<u64>,
    /// The vertices whose signature is not zero.
    touched: Vec<u32>,
    /// The last round in which each hyperedge was hashed.
    hashed_in: Vec<u64>,
    round: u64,
}

/// Shortens a hash to a term that is never zero, and whose sums cannot overflow.
#[inline]
fn to_term(hash: u64) -> u64 {
    (hash >> 32) | 1
}

#[inline]
fn hyperedge_term(members: &[u32], colour: u64, labels: &[u64]) -> u64 {
    let labels = members.iter().map(|&member| labels[member as usize]);
    to_term(mix_bits(labels.fold(colour, u64::wrapping_add)))
}

impl Signatures {
    pub fn new(graph: &Graph) -> Self {
        Self {
            values: vec![0; graph.vertex_count()],
            touched: Vec::with_capacity(graph.vertex_count()),
            hashed_in: vec![0; graph.hyperedges.len()],
            round: 0,
        }
    }

    pub fn get_signature(&self, vertex: u32) -> u64 {
        self.values[vertex as usize]
    }

    pub fn touched(&self) -> &[u32] {
        &self.touched
    }

    /// Sets the signatures to `values`.
    pub fn set(&mut self, values: &[u64]) {
        self.values.copy_from_slice(values);
        self.find_touched();
    }

    /// Computes the signatures that the `changed` cells contribute. Returns the work done.
    pub fn compute(&mut self, graph: &Graph, partition: &Partition, changed: Range<u32>) -> usize {
        self.touched.drain(..).for_each(|vertex| self.values[vertex as usize] = 0);
        let changed = changed.flat_map(|cell| partition.members(cell)).map(|&v| v as usize);
        let (ends, memberships) = changed.clone().fold((0, 0), |(ends, memberships), vertex| {
            (ends + graph.neighbours[vertex].len(), memberships + graph.incidence[vertex].len())
        });
        let sweep_edges = ends * EDGE_SWEEP_DIVISOR > graph.neighbours.entries().len();
        let sweep_hyperedges = memberships * HYPEREDGE_SWEEP_DIVISOR > graph.hyperedges.len();

        let labels = partition.labels();
        let mut work = if sweep_edges {
            self.sweep_edges(graph, partition)
        } else {
            for vertex in changed.clone() {
                self.add_term(&graph.neighbours[vertex], to_term(labels[vertex]));
            }
            2 * ends
        };
        work += if sweep_hyperedges {
            self.sweep_hyperedges(graph, labels)
        } else {
            self.hash_incident_hyperedges(graph, labels, changed)
        };
        if sweep_edges || sweep_hyperedges {
            self.find_touched();
            work += 2 * labels.len();
        }
        work
    }

    #[inline]
    fn add_term(&mut self, vertices: &[u32], term: u64) {
        for &vertex in vertices {
            let value = &mut self.values[vertex as usize];
            if *value == 0 {
                self.touched.push(vertex);
            }
            *value += term;
        }
    }

    fn hash_incident_hyperedges(
        &mut self,
        graph: &Graph,
        labels: &[u64],
        changed: impl Iterator<Item = usize>,
    ) -> usize {
        self.round += 1;
        let mut work = 0;
        for vertex in changed {
            for hyperedge in graph.incidence[vertex].iter().map(|&h| h as usize) {
                if std::mem::replace(&mut self.hashed_in[hyperedge], self.round) != self.round {
                    let members = &graph.hyperedges[hyperedge];
                    let colour = graph.hyperedge_colours[hyperedge];
                    self.add_term(members, hyperedge_term(members, colour, labels));
                    work += 4 + members.len();
                }
            }
        }
        work
    }

    fn sweep_edges(&mut self, graph: &Graph, partition: &Partition) -> usize {
        let labels = partition.labels();
        let cells = (0..partition.cell_count()).map(|cell| partition.members(cell));
        let mut ends = 0;
        for &vertex in cells.filter(|members| members.len() > 1).flatten() {
            let neighbours = &graph.neighbours[vertex as usize];
            let labels = neighbours.iter().map(|&neighbour| labels[neighbour as usize]);
            self.values[vertex as usize] = to_term(labels.fold(0, u64::wrapping_add));
            ends += neighbours.len();
        }
        ends / 2
    }

    fn sweep_hyperedges(&mut self, graph: &Graph, labels: &[u64]) -> usize {
        let values = &mut self.values[..];
        for (members, &colour) in graph.hyperedges.iter().zip(&graph.hyperedge_colours) {
            let term = hyperedge_term(members, colour, labels);
            members.iter().for_each(|&member| values[member as usize] += term);
        }
        graph.hyperedges.len() + graph.hyperedges.entries().len()
    }

    fn find_touched(&mut self) {
        self.touched.clear();
        self.touched.extend((0..).zip(&self.values).filter(|v| *v.1 != 0).map(|v| v.0));
    }
}
