//! Automorphisms of a coloured graph, by individualisation and refinement.
//!
//! A node of the search tree is a partition of the vertices that refinement cannot split further.
//! Its children each individualise one vertex of a target cell and refine again. At a leaf every
//! vertex is a singleton cell, so two leaves define a permutation; and every automorphism maps the
//! first leaf to some leaf.
//!
//! The vertices individualised on the first path are the *bases*. From the deepest level up, the
//! search finds the images of the base while the bases above it stay fixed. One automorphism for
//! each image generates the group, and the group's order is the product of the image counts.
//!
//! Sources: McKay and Piperno, "Practical graph isomorphism, II" (the tree, orbit pruning, traces);
//! Darga, Sakallah and Markov's saucy (early guesses); Junttila and Kaski's bliss (failures).

mod first_path;
mod partition;
mod refine;
mod signatures;
mod tree;

pub use partition::Partition;
use refine::Refiner;
use tree::Tree;

use orbitope_base::DisjointSets;

use crate::Permutation;
use crate::budget::{Budget, BudgetExhausted};
use crate::graph::Graph;

/// A group of verified automorphisms.
pub struct Group {
    pub generators: Vec<Permutation>,
    pub orbits: DisjointSets,
    /// Their product is the order.
    pub order_factors: Vec<u32>,
    /// Whether it holds every automorphism.
    pub is_complete: bool,
}

impl Group {
    fn trivial(graph: &Graph) -> Self {
        Self {
            generators: Vec::new(),
            orbits: DisjointSets::new(graph.vertex_count()),
            order_factors: Vec::new(),
            is_complete: false,
        }
    }

    fn add_generator(&mut self, automorphism: Permutation) {
        self.orbits.union_pairs(automorphism.moves().iter().copied());
        self.generators.push(automorphism);
    }
}

/// The automorphism group, or the subgroup found when the budget ran out.
pub fn find_automorphisms(graph: &Graph, budget: &mut Budget) -> Group {
    let mut group = Group::trivial(graph);
    let mut search = || -> Result<(), BudgetExhausted> {
        budget.charge_work(0)?;
        let mut refiner = Refiner::from_colours(graph);
        refiner.refine(budget)?;
        Tree::new(graph, refiner, budget)?.search_generators(&mut group, budget)
    };
    group.is_complete = search().is_ok();
    group
}

/// The orbits of the automorphisms that keep each cell of the refined partition `start`, and the
/// further `colours`; or those of a subgroup, if the budget runs out.
pub fn compute_orbits(
    graph: &Graph,
    start: Partition,
    colours: &[u64],
    budget: &mut Budget,
) -> DisjointSets {
    let (mut probed, mut searched) = (Group::trivial(graph), Group::trivial(graph));
    let search = || -> Result<(), BudgetExhausted> {
        let mut refiner = Refiner::new(graph, start);
        refiner.recolour(colours);
        refiner.refine(budget)?;
        if refiner.partition.is_discrete() {
            return Ok(());
        }
        let mut tree = Tree::new(graph, refiner, budget)?;
        if tree.probe_random_paths(&mut probed, budget)? {
            return Ok(());
        }
        tree.return_to_first_leaf();
        tree.search_generators(&mut searched, budget)
    };
    // Whatever was found before the budget ran out is sound.
    _ = search();
    searched
        .generators
        .iter()
        .for_each(|generator| probed.orbits.union_pairs(generator.moves().iter().copied()));
    probed.orbits
}
