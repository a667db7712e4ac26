//! Sparse permutations.

/// A permutation, stored as the points that it moves: large groups have many small generators.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permutation {
    moves: Vec<(u32, u32)>,
}

impl Permutation {
    pub(crate) fn new(moves: Vec<(u32, u32)>) -> Self {
        Self { moves }
    }

    /// Sends each of two or more points to the next, and the last to the first.
    pub(crate) fn cycle(points: &[u32]) -> Self {
        Self::new(points.iter().copied().zip(points.iter().copied().cycle().skip(1)).collect())
    }

    /// Each point that moves, with its image, in no particular order.
    pub fn moves(&self) -> &[(u32, u32)] {
        &self.moves
    }
}
