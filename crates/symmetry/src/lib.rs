//! Automorphism groups of models, with their orbits and stabilisers.
//!
//! [`Symmetries`] is the entry point for set systems. It merges interchangeable items (`twins`),
//! hands the coloured graph that is left (`graph`) to an individualisation-refinement search
//! (`search`), enumerates the group if it is small (`elements`), and finds interchangeable columns
//! (`matrices`). The graph and the search do not depend on items, so any model that can be
//! represented as a coloured graph can use them.

mod budget;
mod elements;
mod graph;
mod hash;
mod matrices;
mod orbits;
mod permutation;
mod problem_graph;
mod search;
mod solution_orbit;
mod symmetries;
mod twins;
mod verify;

pub use matrices::OrbitopeMatrix;
pub use orbits::Orbits;
pub use permutation::Permutation;
pub use problem_graph::detect_problem_symmetries;
pub use solution_orbit::visit_orbit;
pub use symmetries::Symmetries;
