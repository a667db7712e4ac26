//! Matrices of items whose columns can be put in any order, such as identical bins or colours.
//!
//! Generators that share no item act independently, so each connected part of the group is examined
//! alone. It is a matrix if its orbits, the rows, are all permuted identically, by the full
//! symmetric group.

use orbitope_base::{CsrStorage, DisjointSets};
use rustc_hash::FxHashMap;

use crate::Permutation;

/// A matrix of items, stored by row. The group acts on these items as the symmetric group on the
/// columns.
pub type OrbitopeMatrix = Vec<Vec<u32>>;

/// The matrices among the first `items` items, which the generators must map to each other.
pub(crate) fn find_matrices(generators: &[Permutation], items: usize) -> Vec<OrbitopeMatrix> {
    let (mut orbits, mut parts) = (DisjointSets::new(items), DisjointSets::new(items));
    let mut all_moves = Vec::new();
    for (index, generator) in generators.iter().enumerate() {
        let moves = generator.moves().iter().copied().filter(|&(item, _)| (item as usize) < items);
        orbits.union_pairs(moves.clone());
        parts.union_pairs(
            moves.clone().zip(moves.clone().skip(1)).map(|(one, next)| (one.0, next.0)),
        );
        all_moves.extend(moves.map(|(item, image)| (item as usize, (index, image))));
    }
    let action = Action(CsrStorage::from_pairs(items, all_moves.into_iter()));
    let by_orbit = (0..items as u32).map(|item| (orbits.find_root(item) as usize, item));
    let orbits = CsrStorage::from_pairs(items, by_orbit);
    let moved = orbits.iter().filter(|orbit| orbit.len() > 1);
    let parts = CsrStorage::from_pairs(
        items,
        moved.map(|orbit| (parts.find_root(orbit[0]) as usize, orbit)),
    );
    parts.iter().filter_map(|orbits| action.build_matrix(orbits)).collect()
}

/// For each item, the generators that move it, in order, and where to.
struct Action(CsrStorage<(usize, u32)>);

impl Action {
    fn build_matrix(&self, orbits: &[&[u32]]) -> Option<OrbitopeMatrix> {
        let first_orbit = *orbits.first()?;
        let swap = self.find_transposition(first_orbit)?;
        let pair = self.find_moved_pair(swap, first_orbit)?;
        if !self.are_swaps_connected(first_orbit, pair) {
            return None;
        }
        let row = |orbit: &&[u32]| {
            let candidates =
                self.find_moved_pair(swap, orbit).filter(|_| orbit.len() == first_orbit.len())?;
            let partners =
                candidates.into_iter().find_map(|item| self.find_equivariant_map(pair[0], item))?;
            Some(first_orbit.iter().map(|item| partners[item]).collect())
        };
        orbits.iter().map(row).collect()
    }

    fn moves(&self, item: u32) -> &[(usize, u32)] {
        &self.0[item as usize]
    }

    fn image(&self, item: u32, generator: usize) -> u32 {
        let moves = self.moves(item);
        moves.binary_search_by_key(&generator, |step| step.0).map_or(item, |found| moves[found].1)
    }

    /// A generator that moves just two items of an orbit.
    fn find_transposition(&self, orbit: &[u32]) -> Option<usize> {
        let mut generator_indices: Vec<_> =
            orbit.iter().flat_map(|&item| self.moves(item)).map(|step| step.0).collect();
        generator_indices.sort_unstable();
        generator_indices.chunk_by(|a, b| a == b).find(|run| run.len() == 2).map(|run| run[0])
    }

    fn find_moved_pair(&self, generator: usize, orbit: &[u32]) -> Option<[u32; 2]> {
        let moved = orbit.iter().copied().filter(|&item| self.image(item, generator) != item);
        moved.collect::<Vec<_>>().try_into().ok()
    }

    /// If a pair can be swapped, so can its image. Swaps that connect an orbit generate every
    /// permutation of it. This is Atkinson's test for a block (1975).
    fn are_swaps_connected(&self, orbit: &[u32], pair: [u32; 2]) -> bool {
        let (mut joined, mut pending) = (DisjointSets::new(orbit.len()), vec![pair]);
        while let Some(pair) = pending.pop() {
            let [a, b] = pair.map(|item| orbit.partition_point(|&other| other < item) as u32);
            if joined.find_root(a) != joined.find_root(b) {
                joined.union_pairs([(a, b)]);
                let generator_indices = pair.iter().flat_map(|&item| self.moves(item));
                pending.extend(
                    generator_indices.map(|step| pair.map(|item| self.image(item, step.0))),
                );
            }
        }
        joined.get_set_size(0) as usize == orbit.len()
    }

    /// Gives each item in the orbit of `source` a partner that every generator moves with it,
    /// starting with `partner`, if that can be done.
    fn find_equivariant_map(&self, source: u32, partner: u32) -> Option<FxHashMap<u32, u32>> {
        let (mut partners, mut pending) = (FxHashMap::default(), vec![(source, partner)]);
        while let Some((source, partner)) = pending.pop() {
            let (source_moves, partner_moves) = (self.moves(source), self.moves(partner));
            match partners.insert(source, partner) {
                Some(known) if known == partner => {}
                None if source_moves
                    .iter()
                    .map(|step| step.0)
                    .eq(partner_moves.iter().map(|step| step.0)) =>
                {
                    pending.extend(source_moves.iter().zip(partner_moves).map(|(a, b)| (a.1, b.1)));
                }
                _ => return None,
            }
        }
        Some(partners)
    }
}
