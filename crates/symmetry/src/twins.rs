//! Twins: items that can be exchanged while all others stay fixed.
//!
//! A class of k twins contributes k! symmetries and would cost the search k levels on every query.
//! So each class is merged into one vertex. The full group is made of the permutations within
//! classes and the automorphisms of this quotient.
//!
//! Hashing finds the usual kinds of twin, each as a complete class. The search finds any others,
//! such as the items of a system that holds every triple.

use orbitope_base::CsrStorage;
use rustc_hash::FxHashMap;

use crate::Permutation;
use crate::budget::{Budget, BudgetExhausted};
use crate::graph::Graph;
use crate::hash::{self, key, mix_bits};
use crate::verify::Verifier;

/// A partition of the items into classes of twins, most often of one item each.
pub struct Twins {
    pub classes: CsrStorage<u32>,
    pub class_of: Vec<u32>,
}

impl Twins {
    /// Finds as many classes as the budget allows.
    pub fn find(graph: &Graph, budget: &mut Budget) -> Self {
        let items = graph.vertex_count();
        let mut representatives: Vec<u32> = (0..items as u32).collect();
        // The classes verified so far are valid, and an exhausted budget stays exhausted.
        _ = find_representatives(graph, &mut representatives, budget);
        let members_by_representative =
            CsrStorage::from_pairs(items, representatives.iter().map(|&l| l as usize).zip(0_u32..));
        let classes: CsrStorage<u32> = members_by_representative
            .iter()
            .filter(|class| !class.is_empty())
            .map(|c| c.iter().copied())
            .collect();
        let mut class_of = vec![0; items];
        for (members, class) in classes.iter().zip(0..) {
            members.iter().for_each(|&item| class_of[item as usize] = class);
        }
        Self { classes, class_of }
    }

    pub fn is_trivial(&self) -> bool {
        self.classes.len() == self.class_of.len()
    }

    /// Generators of the permutations within classes.
    pub fn generators(&self) -> impl Iterator<Item = Permutation> {
        self.classes.iter().flat_map(generate_symmetric_group)
    }

    /// Numbers whose product is the order of the group within classes.
    pub fn order_factors(&self) -> impl Iterator<Item = u32> {
        self.classes.iter().flat_map(|class| 2..=class.len() as u32)
    }

    /// The graph on the classes. A row names a class once for each member that it holds: by
    /// symmetry, every other choice of as many members is a row too.
    pub fn build_quotient(
        &self,
        colours: &[u64],
        rows: &CsrStorage<u32>,
        row_colours: &[u64],
    ) -> Graph {
        let mut colour_indices = FxHashMap::default();
        let class_colours = self.classes.iter().map(|class| {
            let unused = colour_indices.len() as u64;
            *colour_indices.entry((colours[class[0] as usize], class.len())).or_insert(unused)
        });
        let mut class_rows = CsrStorage::default();
        let mut classes = Vec::new();
        for row in rows.iter() {
            classes.extend(row.iter().map(|&item| self.class_of[item as usize]));
            classes.sort_unstable();
            class_rows.push(classes.drain(..));
        }
        Graph::new(class_colours.collect(), &class_rows, row_colours)
    }

    /// Turns a permutation of the classes into one of the items.
    pub fn lift_permutation(&self, permutation: &Permutation) -> Permutation {
        let members = |class: u32| self.classes[class as usize].iter().copied();
        let moves = permutation.moves().iter();
        Permutation::new(moves.flat_map(|&(from, to)| members(from).zip(members(to))).collect())
    }
}

/// A swap and a full cycle generate all permutations of `items`.
fn generate_symmetric_group(items: &[u32]) -> impl Iterator<Item = Permutation> {
    let swap = (items.len() >= 2).then(|| Permutation::cycle(&items[..2]));
    swap.into_iter().chain((items.len() > 2).then(|| Permutation::cycle(items)))
}

/// Points each member of a verified class at its smallest member.
fn find_representatives(
    graph: &Graph,
    representatives: &mut [u32],
    budget: &mut Budget,
) -> Result<(), BudgetExhausted> {
    budget.charge_work(2 * graph.size() + 50 * graph.vertex_count())?;
    let mut verifier = Verifier::new(graph);
    let mut items: Vec<u32> = representatives.to_vec();
    for fingerprints in compute_fingerprints(graph) {
        let fingerprint = |item: u32| fingerprints[item as usize];
        items.sort_unstable_by_key(|&item| (fingerprint(item), item));
        'classes: for class in items.chunk_by(|&a, &b| fingerprint(a) == fingerprint(b)) {
            // Classes stay disjoint, though one may be of several kinds.
            if class.iter().any(|&item| representatives[item as usize] != item) {
                continue;
            }
            for generator in generate_symmetric_group(class) {
                if !verifier.is_automorphism(&generator, budget)? {
                    continue 'classes;
                }
            }
            class.iter().for_each(|&item| representatives[item as usize] = class[0]);
        }
    }
    Ok(())
}

/// For each vertex, a hash that it shares with twins that lie in (0) no row together,
/// (1) the same hyperedges, and (2) the same hyperedges and an edge.
fn compute_fingerprints(graph: &Graph) -> [Vec<u64>; 3] {
    let hyperedges = graph.hyperedges.iter().zip(&graph.hyperedge_colours);
    let hashes: Vec<u64> = hyperedges
        .map(|(members, &colour)| hash::hash_multiset(colour, members.iter().copied()))
        .collect();
    let fingerprint = |vertex: usize| {
        let vertex_key = key(vertex as u32);
        let edges =
            hash::hash_multiset(graph.colours[vertex], graph.neighbours[vertex].iter().copied());
        let (mut disjoint_hash, mut shared_hash) = (edges, edges);
        for &hyperedge in &graph.incidence[vertex] {
            disjoint_hash = disjoint_hash
                .wrapping_add(mix_bits(hashes[hyperedge as usize].wrapping_sub(vertex_key)));
            shared_hash = shared_hash.wrapping_add(mix_bits(hashes[hyperedge as usize]));
        }
        (disjoint_hash, shared_hash, shared_hash.wrapping_add(vertex_key))
    };
    let (disjoint_hash, shared_hash, adjacent_hash) =
        (0..graph.vertex_count()).map(fingerprint).collect();
    [disjoint_hash, shared_hash, adjacent_hash]
}
