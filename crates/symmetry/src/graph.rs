//! Coloured graphs with hyperedges.
//!
//! The textbook way to represent a row is as a vertex joined to its members. Keeping it as a
//! hyperedge gives the same refinement, but spares the search from sorting and splitting cells of
//! rows, which often outnumber the true vertices fifty to one.

use std::collections::hash_map::Entry;

use orbitope_base::CsrStorage;
use rustc_hash::FxHashMap;

use crate::hash;

/// Coloured vertices, joined by ordinary edges and by coloured hyperedges.
pub struct Graph {
    pub colours: Vec<u64>,
    /// The ordinary edges at each vertex.
    pub neighbours: CsrStorage<u32>,
    /// The members of each hyperedge, sorted. A member may repeat.
    pub hyperedges: CsrStorage<u32>,
    pub hyperedge_colours: Vec<u64>,
    /// The hyperedges at each vertex.
    pub incidence: CsrStorage<u32>,
    hyperedge_by_hash: FxHashMap<u64, u32>,
}

impl Graph {
    /// The graph of coloured, sorted rows; a repeated row counts once. Pairs of the majority colour
    /// become ordinary edges, and all other rows hyperedges.
    pub fn new(colours: Vec<u64>, rows: &CsrStorage<u32>, row_colours: &[u64]) -> Self {
        let rows = rows.iter().zip(row_colours.iter().copied());
        let is_pair = |row: &[u32]| row.len() == 2 && row[0] != row[1];
        let edge_colour =
            find_majority_colour(rows.clone().filter(|row| is_pair(row.0)).map(|row| row.1));

        let mut edges = Vec::new();
        let mut hyperedges = CsrStorage::default();
        let mut hyperedge_colours = Vec::new();
        let mut hyperedge_by_hash = FxHashMap::default();
        for (row, colour) in rows {
            if is_pair(row) && colour == edge_colour {
                edges.extend([(row[0], row[1]), (row[1], row[0])]);
                continue;
            }
            match hyperedge_by_hash.entry(hash::hash_multiset(colour, row.iter().copied())) {
                Entry::Vacant(entry) => _ = entry.insert(hyperedges.len() as u32),
                Entry::Occupied(entry) => {
                    let earlier = *entry.get() as usize;
                    if hyperedge_colours[earlier] == colour && hyperedges[earlier] == *row {
                        continue;
                    }
                }
            }
            hyperedges.push(row.iter().copied());
            hyperedge_colours.push(colour);
        }

        let memberships = hyperedges.iter().zip(0..).flat_map(|(members, hyperedge)| {
            members.iter().map(move |&member| (member as usize, hyperedge))
        });
        let incidence = CsrStorage::from_pairs(colours.len(), memberships);
        let neighbours = build_adjacency_lists(colours.len(), &edges);
        Self { colours, neighbours, hyperedges, hyperedge_colours, incidence, hyperedge_by_hash }
    }

    pub fn vertex_count(&self) -> usize {
        self.colours.len()
    }

    /// The number of vertices, ends of edges and members of hyperedges.
    pub fn size(&self) -> usize {
        self.vertex_count() + self.neighbours.entries().len() + self.hyperedges.entries().len()
    }

    /// The hyperedge whose [`hash::hash_multiset`] is `hash`.
    pub fn find_hyperedge(&self, hash: u64) -> Option<usize> {
        self.hyperedge_by_hash.get(&hash).map(|&hyperedge| hyperedge as usize)
    }
}

/// The colour with an absolute majority, if there is one, or else any (Boyer and Moore's vote).
fn find_majority_colour(colours: impl Iterator<Item = u64>) -> u64 {
    let vote = |(candidate, margin), colour| match margin {
        0 => (colour, 1),
        _ if colour == candidate => (candidate, margin + 1),
        _ => (candidate, margin - 1),
    };
    colours.fold((0, 0_usize), vote).0
}

fn build_adjacency_lists(vertex_count: usize, arcs: &[(u32, u32)]) -> CsrStorage<u32> {
    let with_duplicates =
        CsrStorage::from_pairs(vertex_count, arcs.iter().map(|&(v, w)| (v as usize, w)));
    let mut last_seen_from = vec![usize::MAX; vertex_count];
    let mut distinct = CsrStorage::default();
    for (vertex, neighbours) in with_duplicates.iter().enumerate() {
        distinct.push(neighbours.iter().copied().filter(|&neighbour| {
            std::mem::replace(&mut last_seen_from[neighbour as usize], vertex) != vertex
        }));
    }
    distinct
}
